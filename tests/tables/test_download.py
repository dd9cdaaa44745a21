import hashlib
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from antsift.errors import InputError
from antsift.tables.builtin import UCI_URL, UciFile, descriptions, fetch, load_builtin
from tests.tables.findings import refused

CONTENT = b"1,2,a\n3,4,b\n" * 500
FILE = UciFile(path="tiny/tiny.data", sha256=hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTSIFT_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path


@pytest.fixture
def server(data_folder, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = [], 200, CONTENT
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ANTSIFT_UCI_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_fetched_once_with_a_progress_bar(server, data_folder, capsys):
    assert fetch(FILE) == fetch(FILE) == data_folder / "tiny/tiny.data"
    assert FILE.local_path.read_bytes() == CONTENT
    assert server.requests == ["/tiny/tiny.data"]
    assert "100%" in capsys.readouterr().err


def test_a_file_that_is_there_is_used_as_it_is(server):
    FILE.local_path.parent.mkdir()
    FILE.local_path.write_bytes(b"edited")
    assert fetch(FILE).read_bytes() == b"edited"
    assert server.requests == []


@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (200, CONTENT[:1000], "cut_short"),
        (200, CONTENT[::-1], "checksum"),
        (404, CONTENT, "refused"),
    ],
    ids=["cut", "altered", "gone"],
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(
    server, data_folder, status, body, failure
):
    server.status, server.body = status, body
    with refused("download_failed", failure=failure):
        fetch(FILE)
    assert files_in(data_folder) == []
    server.status, server.body = 200, CONTENT
    assert fetch(FILE).read_bytes() == CONTENT


def test_with_no_network_the_message_says_which_file_to_put_where(data_folder, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("ANTSIFT_UCI_URL", address)
        with pytest.raises(InputError) as refusal:
            load_builtin("spambase")
    assert f"{address}/spambase/spambase.data: there is no connection" in str(refusal.value)
    assert f"Save that file as {data_folder}/spambase/spambase.data" in str(refusal.value)


def test_a_folder_that_cannot_be_written_is_named(server, data_folder):
    (data_folder / "tiny").write_text("a file where the folder should be")
    with refused("data_folder_unwritable"):
        fetch(FILE)


def test_every_url_and_checksum_is_the_one_on_record(shared_data):
    record = (shared_data / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| \S+ \| https\S+ \| (https\S+) \| ([^|]+) \|", record)
    urls = {folder + name for folder, names in rows for name in re.findall("`(.+?)`", names)}
    files = [file for each in descriptions().values() for file in (*each.uci, *each.uci_labels)]
    assert len(files) > 10
    for file in files:
        assert f"{UCI_URL}/{file.remote or file.path}" in urls
        assert re.search(rf"`{re.escape(file.path)}`.*`{file.sha256}`", record)
