import pytest

from antsift.commands.publishing import publish
from antsift.storage.files import is_whole

FILES = {
    "report.html": b"<html>an answer</html>",
    "reduced.csv": b"a,b\n1,2\n3,4\n",
    "result.json": b'{"format_version": 3, "kind": "selection"}',
}


@pytest.fixture
def republish(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return lambda: publish(tmp_path / "out", "request", {n: tmp_path / n for n in FILES})


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("kept", [0, 5])
def test_a_file_full_of_zeros_is_restored(republish, name, kept):
    file = republish() / name
    file.write_bytes(FILES[name][:kept].ljust(len(FILES[name]), b"\0"))
    assert not is_whole(file)
    assert republish() == file.parent and file.read_bytes() == FILES[name]


def test_an_empty_object_is_restored_and_an_edited_sheet_is_kept(republish):
    folder, typed = republish(), "a,b\n1,9\n".encode("utf-16")
    (folder / "result.json").write_text("{}")
    (folder / "reduced.csv").write_bytes(typed)
    assert republish() == folder
    assert (folder / "result.json").read_bytes() == FILES["result.json"]
    assert (folder / "reduced.csv").read_bytes() == typed


@pytest.mark.parametrize(
    ("name", "edited"),
    [
        ("reduced.csv", b"a,b\n1,2\n"),
        ("reduced.csv", b"a,b\n1,2"),
        ("reduced.csv", b"a,b\n"),
        ("reduced.csv", "a,b\n1,9\n".encode("utf-32")),
        ("reduced.csv", b"a,b\n1,9\n\0\0\0\0"),
        ("report.html", b"<html>my remarks"),
    ],
)
def test_no_edit_is_undone(republish, name, edited):
    file = republish() / name
    file.write_bytes(edited)
    assert republish() == file.parent
    assert file.read_bytes() == edited
