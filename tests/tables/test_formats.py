"""What each kind of file declares, and the kinds beyond plain CSV."""

import bz2
import gzip
import lzma
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from scipy import sparse

from antsift.tables.formats import limits
from antsift.tables.loading import list_tables, load_table
from antsift.tables.reading import read_table
from tests.tables.findings import refused
from tests.tables.patients import patients

CLEAN = patients()
BYTES = CLEAN.to_csv(index=False).encode()


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def workbook(path, rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for letter, number_format in formats.items():
        for cell in book.active[letter]:
            cell.number_format = number_format
    book.save(path)
    return path


def values(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_a_packed_file_is_its_table_under_the_tables_name(tmp_path, suffix, module):
    path = tmp_path / f"ward.csv.{suffix}"
    path.write_bytes(module.compress(BYTES))
    pd.testing.assert_frame_equal(read_table(path), CLEAN)
    assert list(list_tables(path)) == list(list_tables(tmp_path)) == ["ward"]
    path.write_bytes(module.compress(BYTES)[:-40])
    with refused("damaged_archive"):
        read_table(path)


def test_an_archives_one_table_is_found_and_a_choice_is_left_to_the_user(tmp_path):
    extras = {"README.txt": "Hello", "__MACOSX/d/._a.csv": "\0"}
    one = zipped(tmp_path / "one.zip", **{"d/a.csv": BYTES}, **extras)
    pd.testing.assert_frame_equal(read_table(one), CLEAN)
    two = zipped(tmp_path / "two.zip", **{"a.csv": BYTES, "b.csv": "x,y\n1,2\n"})
    with refused("archive_with_several", tables=["a.csv", "b.csv"]):
        read_table(two)
    assert list(read_table(two, sheet="b.csv")) == ["x", "y"]


def test_a_packed_file_is_held_to_the_limit_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 2**20)
    content = b"a,y\n" + b"1,2\n" * 2**19
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(content))
    for path in (tmp_path / "t.csv.gz", zipped(tmp_path / "t.zip", **{"t.csv": content})):
        with refused("unpacks_too_large"):
            read_table(path)


def test_one_row_too_many_is_refused_before_any_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 200)
    path = tmp_path / "t.csv"
    path.write_text("A title\n\na,y\n" + "1,2\n\n" * 200)
    assert len(read_table(path)) == 200
    # Parsing would stumble over the third cell first.
    path.write_text("a,y\n1,2,3\n" + "1,2\n" * 200)
    with refused("too_many", limit=200, unit="rows"):
        read_table(path)


def test_a_named_separator_opens_any_text_file(tmp_path):
    (tmp_path / "t.log").write_text("a~y\n1,5~b c\n")
    assert read_table(tmp_path / "t.log", sep="~").to_dict("list") == {"a": [1.5], "y": ["b c"]}
    with refused("bad_separator"):
        read_table(tmp_path / "t.log", sep="::")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_become_categories_unless_they_name_only_a_few_numbers(tmp_path, suffix):
    frame = pd.DataFrame({"sex": [1, 2, np.nan], "pain": [1, 3, 5], "zip": ["007", "NA", ""]})
    frame["seen"] = pd.to_datetime(["2024-01-31", None, "2024-03-01"])
    labels = {"sex": {1: "male", 2: "female"}, "pain": {1: "none", 5: "worst"}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, tmp_path / f"t.{suffix}", variable_value_labels=labels)
    read = read_table(tmp_path / f"t.{suffix}")
    assert {name: values(column) for name, column in read.items()} == {
        "sex": ["male", "female", None],
        "pain": [1, 3, 5],
        "zip": ["007", "NA", None],
        "seen": values(frame["seen"]),
    }
    assert read.attrs["notes"][0].code == "partly_labelled"


def test_declared_missing_values_are_missing_and_remembered(tmp_path):
    frame = pd.DataFrame({"age": [30, 99, -2, 41.0], "y": list("abab")})
    ranges = {"age": [99, {"lo": -9, "hi": -1}]}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", missing_ranges=ranges)
    table = load_table(tmp_path / "t.sav", "y")
    assert values(table.X["age"]) == [30, None, None, 41]
    assert sorted(table.form("age").missing) == ["-2", "99"]
    frame["age"] = [30, "a", 35, 41]
    pyreadstat.write_dta(frame, tmp_path / "t.dta", missing_user_values={"age": ["a"]})
    assert values(read_table(tmp_path / "t.dta")["age"]) == [30, None, 35, 41]


def test_statas_single_precision_gives_the_numbers_as_they_were_typed(tmp_path):
    pd.DataFrame({"x": np.float32([5.1, np.nan])}).to_stata(tmp_path / "t.dta", write_index=False)
    assert values(read_table(tmp_path / "t.dta")["x"]) == [5.1, None]


def test_sas_transport_files_are_read_and_damaged_ones_refused(tmp_path):
    frame = CLEAN[["dose", "outcome"]]
    pyreadstat.write_xport(frame, tmp_path / "t.xpt")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.xpt"), frame)
    (tmp_path / "t.sas7bdat").write_bytes(BYTES)
    with refused("damaged_statistical", program="SAS"):
        read_table(tmp_path / "t.sas7bdat")


def test_a_hive_folder_is_one_table_with_its_partitions_as_columns(tmp_path):
    CLEAN.to_parquet(tmp_path / "ward", partition_cols=["city", "smoker"], index=False)
    (tmp_path / "ward" / "_SUCCESS").touch()
    assert list(list_tables(tmp_path / "ward")) == ["ward"]
    read = read_table(tmp_path / "ward")
    assert read.columns[-1] == "outcome"
    by_income = [f.sort_values("income", ignore_index=True)[list(CLEAN)] for f in (read, CLEAN)]
    pd.testing.assert_frame_equal(*by_income)


def test_sparks_parts_are_joined_in_order_but_separate_tables_are_not(tmp_path):
    for number in (2, 10):
        part = pd.DataFrame({"x": [number], "y": [None if number == 2 else "a"]})
        part.to_parquet(tmp_path / f"part.{number}.parquet")
    assert read_table(tmp_path).fillna("").to_dict("list") == {"x": [2, 10], "y": ["", "a"]}
    (tmp_path / "part.11.parquet").write_bytes(BYTES)
    with refused("damaged_parquet", part="part.11.parquet"):
        read_table(tmp_path)
    (tmp_path / "part.11.parquet").rename(tmp_path / "sales.parquet")
    assert len(list_tables(tmp_path)) == 3


def test_parquets_strings_index_zones_and_far_dates_are_honoured(tmp_path):
    frame = pd.DataFrame({"code": ["10", "NA", None], "y": [1, 2, 3]})
    frame["at"] = pd.date_range("2024-01-01 01:00", periods=3, tz="Europe/Berlin")
    frame["took"] = pd.to_timedelta([30, 90, None], "min")
    frame.set_axis(pd.Index(list("abc"), name="chart")).to_parquet(tmp_path / "t.parquet")
    read = read_table(tmp_path / "t.parquet")
    assert list(read) == ["chart", "code", "y", "at", "took"]
    assert values(read["code"]) == ["10", "NA", None]
    assert (read["at"][0], values(read["took"])) == (datetime(2024, 1, 1), [0.5, 1.5, None])
    far = pa.table({"until": pa.array([datetime(9999, 12, 31)], pa.timestamp("us"))})
    pq.write_table(far, tmp_path / "far.parquet", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "far.parquet")["until"][0].year == 9999


ARFF = """@relation r % the ward
@attribute x numeric % in mg
@attribute seen date "dd MMM yyyy 'at' HH:mm"
@attribute code string
@attribute y {'5 %', b} % the class
@data
1,'03 Feb 2024 at 10:30',010,'5 %',{2.5} % weighed
% a whole line
2,?,NA,b
{0 3, 1 ?, 2 7, 3 b}, {0.5}
"""


def test_arffs_date_formats_weights_and_comments_are_honoured(tmp_path):
    (tmp_path / "t.arff").write_text(ARFF)
    table = load_table(tmp_path / "t.arff", None, keep=["seen"], keep_ignored=True)
    assert table.y.tolist() == ["5 %", "b", "b"]
    assert table.X[table.weight].tolist() == [2.5, 1, 0.5]
    assert values(table.X["seen"]) == [datetime(2024, 2, 3, 10, 30), None, None]
    assert table.X["code"].tolist() == ["010", "NA", "7"]
    assert table.weight not in load_table(tmp_path / "t.arff", None).X
    (tmp_path / "t.arff").write_text(ARFF.replace("03 Feb", "Feb 03"))
    with refused("arff_date"):
        read_table(tmp_path / "t.arff")


def test_a_workbooks_formats_and_errors_are_honoured(tmp_path):
    rows = [
        ["rate", "zip", "at", "took", "kind"],
        [0.07, 501, time(6, 30), timedelta(hours=26), "#N/A"],
        ["#DIV/0!", 90210, time(18), timedelta(minutes=90), "a"],
    ]
    read = read_table(workbook(tmp_path / "t.xlsx", rows, A="0.0%", B="00000"), keep_na=True)
    assert {name: values(column) for name, column in read.items()} == {
        "rate": [7, None],
        "zip": ["00501", "90210"],
        "at": [6.5, 18],
        "took": [26, 1.5],
        "kind": [None, "a"],
    }


def test_an_old_workbook_is_read_though_excel_put_a_zipped_theme_in_it(tmp_path):
    plain = (Path(__file__).parents[1] / "fixtures" / "ward.xls").read_bytes()
    (tmp_path / "t.xls").write_bytes(plain + zipped(tmp_path / "theme", a="b").read_bytes())
    assert read_table(tmp_path / "t.xls").to_dict("list") == {
        "rate": [7, 80],
        "zip": ["00501", "90210"],
        "seen": [datetime(2024, 2, 3), datetime(2024, 12, 31)],
        "at": [6.5, 18],
        "smoker": [True, False],
    }


def test_a_sparse_openml_set_is_read_and_only_the_network_is_blamed_on_it(monkeypatch):
    def fetch(*, data_id, as_frame, **_):
        if as_frame is True or data_id == 2:
            raise ValueError("This set cannot be loaded.")
        return SimpleNamespace(
            frame=None,
            data=sparse.csr_array([[0, 1.0], [2.5, 0]]),
            target=np.array(["-1", "1"], dtype=object),
            categories={"kind": ["a", "b"]},
            feature_names=["x", "kind"],
            target_names=["y"],
        )

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch)
    expected = {"x": [0, 2.5], "kind": ["b", "a"], "y": ["-1", "1"]}
    assert read_table("openml:1").to_dict("list") == expected
    with refused("openml_unusable"):
        read_table("openml:2")
