import hashlib

import pytest

from antsift.tables.builtin import THESIS_SETS, describe, descriptions, load_builtin
from tests.tables.findings import refused

# Rows, columns and classes.
SHAPES = {
    "wine": (178, 13, 3),
    "hepatitis": (155, 19, 2),
    "wdbc": (569, 30, 2),
    "ionosphere": (351, 34, 2),
    "dermatology": (366, 34, 6),
    "spambase": (4601, 57, 2),
    "arrhythmia": (452, 279, 13),
    "madelon": (2600, 500, 2),
}


@pytest.mark.parametrize("name", descriptions())
def test_a_set_loads_with_named_columns_and_its_credit(name, request, monkeypatch):
    files = [*describe(name).uci, *describe(name).uci_labels]
    if files:
        monkeypatch.setenv("ANTSIFT_DATA", str(request.getfixturevalue("shared_data") / "uci"))
    for file in files:
        assert hashlib.sha256(file.local_path.read_bytes()).hexdigest() == file.sha256
    table = load_builtin(name)
    if name in THESIS_SETS:
        assert (*table.X.shape, table.y.nunique()) == SHAPES[name]
    assert table.X.columns.is_unique
    assert table.y.name not in table.X
    assert table.y.dtype == "str"
    assert table.credit


def test_a_file_with_other_content_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTSIFT_DATA", str(tmp_path))
    (tmp_path / "spambase").mkdir()
    (tmp_path / "spambase/spambase.data").write_text("<html>Not found</html>\n")
    with refused("builtin_damaged", width=58):
        load_builtin("spambase")
