import csv
import gc
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antsift.tables.forms import TEXT
from antsift.tables.reading import read_table
from antsift.tables.writing import write_table
from tests.tables.findings import refused
from tests.tables.patients import patients

AWKWARD = pd.DataFrame(
    {
        "=1+1": ["=SUM(A1)", "@cmd", "+x", "-"],
        "şehir": ["<script>", "$x$", "a/b", "+"],
        "n": [-1.5, 2, 3, 4],
    }
).astype({"=1+1": TEXT, "şehir": TEXT})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
@pytest.mark.parametrize("frame", [AWKWARD, patients()], ids=["awkward", "patients"])
def test_what_is_written_reads_back(tmp_path, frame, suffix):
    write_table(frame, tmp_path / f"t.{suffix}")
    pd.testing.assert_frame_equal(read_table(tmp_path / f"t.{suffix}"), frame)


def test_no_cell_is_a_formula(tmp_path):
    write_table(AWKWARD, tmp_path / "t.csv")
    rows = list(csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[0] for row in rows] == ["'=1+1", "'=SUM(A1)", "'@cmd", "'+x", "-"]
    assert rows[1][2] == "-1.5"
    write_table(AWKWARD, tmp_path / "t.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]} == {
        "s"
    }


def test_an_unknown_extension_is_refused(tmp_path):
    with refused("unknown_output_format"):
        write_table(AWKWARD, tmp_path / "t.pdf")


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=3), st.sampled_from(".,"))
def test_numbers_survive_either_decimal_mark(tmp_path_factory, values, mark):
    path = tmp_path_factory.mktemp("numbers") / "t.csv"
    pd.DataFrame({"x": values, "half": 0.5}).to_csv(path, sep=";", decimal=mark, index=False)
    assert read_table(path)["x"].tolist() == values


def test_a_small_negative_number_is_no_formula(tmp_path):
    write_table(pd.DataFrame({"x": ["-5e-05", "+1E3", "-5e"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == ["x", "-5e-05", "+1E3", "'-5e"]


def test_a_long_table_reads_back_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("antsift.tables.writing._LONG_TABLE", 8)
    frame = pd.DataFrame(
        {"x": [0.1 + 0.2, -5e-05, None, 1e22] * 3, "z": [*"abcdefghij", "=1", "ş"]}
    )
    frame = frame.assign(on=[True, False] * 6, at=pd.date_range("2024", periods=12, freq="9h"))
    write_table(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbfx,z,on,at\n")
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "t.csv"), frame, check_dtype=False, check_exact=True
    )


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on a file's size")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("rows", [2, 3000])
def test_a_workbook_that_cannot_be_written_is_one_error(tmp_path, rows):
    import resource

    frame, usual = pd.DataFrame({"x": range(rows)}), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, usual[1]))
    try:
        with refused("disk_full"):
            write_table(frame, tmp_path / "t.xlsx")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    gc.collect()
    assert not list(tmp_path.iterdir())
