import re
import zipfile
from types import SimpleNamespace
from urllib.error import URLError

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.reading import read_table
from tests.tables.findings import read_noted, refused
from tests.tables.patients import patients

CLEAN = patients()
TEXT = CLEAN.to_csv(index=False)
HEADER, *LINES = TEXT.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def csv_of(frame=CLEAN, **options):
    return frame.to_csv(index=False, **options)


def saved(tmp_path, content, name="t.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(tmp_path, content, name="t.csv", **options):
    return read_table(saved(tmp_path, content, name), **options)


def column(tmp_path, cells, **options):
    path = saved(tmp_path, lines("x\tk", *(f"{cell}\t1" for cell in cells)))
    frame, notes = read_noted(path, **options)
    return frame["x"].tolist(), notes


SUMS = f"{CLEAN.age.sum()},{CLEAN.dose.sum():.2f},{CLEAN.income.sum():.2f}"
GROUPED = CLEAN.income.map("{:,.2f}".format)
# Each spelling of the clean file, and the code of its note.
SPELLINGS = {
    "plain": (TEXT, None),
    "decimal commas": (csv_of(sep=";", decimal=","), None),
    "thousands": (csv_of(CLEAN.assign(income=GROUPED)), None),
    "thousands points": (
        csv_of(
            CLEAN.assign(income=GROUPED.str.translate({44: ".", 46: ","})), sep=";", decimal=","
        ),
        None,
    ),
    "currency": (csv_of(CLEAN.assign(income="$" + GROUPED)), None),
    "units in cells": (csv_of(CLEAN.assign(dose=CLEAN.dose.astype(str) + " mg")), "unit_dropped"),
    "tabs": (csv_of(sep="\t"), None),
    "spaces between": (csv_of(sep=" "), None),
    "aligned": (CLEAN.to_string(index=False), None),
    "survey questions": (
        lines(HEADER, "How old?,How much?,Earnings,Where?,When?,Do you?,Well?", *LINES),
        "long_header",
    ),
    "dashes for units": (lines(HEADER, "-,-,-,,,,", *LINES), "long_header"),
    "group names": (lines("Person,,,Place,,Health,", HEADER, *LINES), "rows_above_header"),
    "quotes": (csv_of(quoting=1), None),
    "byte-order mark": (TEXT.encode("utf-8-sig"), None),
    "utf-16": (TEXT.encode("utf-16"), None),
    "code page": (TEXT.encode("cp1254"), "code_page"),
    "crlf": (TEXT.replace("\n", "\r\n"), None),
    "cr": (TEXT.replace("\n", "\r"), None),
    "spaces": (TEXT.replace(",", " , "), None),
    "trailing separators": (TEXT.replace("\n", ",,\n"), None),
    "trailing separators in rows": (lines(HEADER, *(line + "," for line in LINES)), None),
    "empty rows": (lines(HEADER, "", *LINES[:9], ",,,,,,", "  ", *LINES[9:], ""), None),
    "title": (lines("Ward 3, spring", "Target,outcome", "", HEADER, *LINES), "rows_above_header"),
    "label case": (TEXT.replace(",ill", ",ILL ", 2), "spellings_joined"),
    "day first": (csv_of(date_format="%d/%m/%Y"), None),
    "month first": (csv_of(date_format="%m/%d/%y"), None),
    "dotted dates": (csv_of(date_format="%d.%m.%Y"), None),
    "named months": (csv_of(date_format="%d %b %Y"), None),
    "long months": (csv_of(date_format="%B %d, %Y"), None),
    "times": (csv_of(date_format="%Y-%m-%dT%H:%M:%SZ"), None),
    "units": (lines(HEADER, "years,mg,TL,,,,", *LINES), "long_header"),
    "totals": (
        lines(HEADER, *LINES, f"Total,{SUMS.partition(',')[2]},,,,"),
        "totals_row",
    ),
    "unnamed totals": (lines(HEADER, *LINES, f"{SUMS},,,,"), "totals_row"),
    "subtotals": (
        lines(HEADER, *LINES[:9], "Subtotal,44.5,9000,,,,", *LINES[9:]),
        "inner_totals",
    ),
    "footnote": (lines(HEADER, *LINES, "Source: ward 3,,,,,,"), "footnote"),
    "joined files": (lines(HEADER, *LINES[:9], HEADER, *LINES[9:]), "repeated_header"),
}


@pytest.mark.slow
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_messy_export_gives_the_clean_table(tmp_path, spelling):
    content, code = SPELLINGS[spelling]
    frame, notes = read_noted(saved(tmp_path, content), "OUTCOME")
    pd.testing.assert_frame_equal(frame, CLEAN)
    assert code in notes if code else not notes


def test_a_row_that_is_left_out_is_named_by_its_number(tmp_path):
    content = lines("Ward 3", HEADER, *LINES[:9], "Subtotal,44.5,,,,,", *LINES[9:], "Total,9,,,,,")
    assert read_noted(saved(tmp_path, content))[1] == {
        "rows_above_header": {"row": 2, "rows": 1},
        "totals_row": {"row": 64},
        "inner_totals": {"rows": 1, "first": 12},
    }


def test_a_title_is_passed_over_without_a_target(tmp_path):
    pd.testing.assert_frame_equal(read(tmp_path, lines("Ward 3", HEADER, *LINES)), CLEAN)


def test_rows_can_keep_their_numbers_in_the_file(tmp_path):
    frame = read(tmp_path, lines("Ward 3", HEADER, LINES[0], "", *LINES[1:]), numbered=True)
    assert frame.index[:3].tolist() == [3, 5, 6]


def test_parquet_gives_the_clean_table(tmp_path):
    CLEAN.astype({"city": "category"}).assign(nested=[[1]] * 60).to_parquet(tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(frame, CLEAN)
    assert frame.attrs["notes"][0].columns == ["nested"]


def test_the_sheet_with_the_target_is_read_wherever_its_table_starts(tmp_path):
    path = tmp_path / "t.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"about": range(99), "us": 1}).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    pd.testing.assert_frame_equal(read_table(path, target="outcome"), CLEAN)
    assert list(read_table(path, sheet="notes")) == ["about", "us"]
    with refused("unknown_sheet"):
        read_table(path, sheet="Date")


def test_a_workbooks_true_decimals_are_not_taken_for_thousands(tmp_path):
    pd.DataFrame({"a": [1.234, 2.345], "b": ["1,5", "2,5"]}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    assert read_table(tmp_path / "t.xlsx").to_numpy().tolist() == [[1.234, 1.5], [2.345, 2.5]]


def test_the_encoding_can_be_named(tmp_path):
    assert list(read(tmp_path, "şehir,y\na,b\n".encode("cp1254"), encoding="cp1254")) == [
        "şehir",
        "y",
    ]
    with refused("wrong_encoding", encoding="utf-8"):
        read(tmp_path, "şehir,y\na,b\n".encode("cp1254"), encoding="utf-8")
    with refused("unknown_encoding"):
        read(tmp_path, TEXT, encoding="klingon")


@pytest.mark.parametrize("name", ["Größe", "résultat", "temp °C"])
def test_one_western_word_is_enough_to_read_a_code_page(tmp_path, name):
    frame = CLEAN.drop(columns="city").rename(columns={"dose": name})
    pd.testing.assert_frame_equal(read(tmp_path, csv_of(frame).encode("cp1252")), frame)


def test_a_byte_order_mark_is_dropped_under_a_named_encoding(tmp_path):
    frame = read(tmp_path, csv_of(quoting=1).encode("utf-8-sig"), encoding="utf-8")
    pd.testing.assert_frame_equal(frame, CLEAN)


def test_labels_that_only_look_like_something_else_stay_labels(tmp_path):
    for cells in (["3G", "4G", "5G"], ["(1)", "(2)"], ["total", "partial", "partial", "none"] * 5):
        assert column(tmp_path, cells) == (cells, {})


def test_brackets_are_minus_signs_and_curly_quotes_are_straight(tmp_path):
    assert column(tmp_path, ["($1,200.50)", "3.25"])[0] == [-1200.5, 3.25]
    assert column(tmp_path, ["Mary's", "Mary’s", "Mary's"])[0] == ["Mary's"] * 3


def test_one_frequent_word_among_many_numbers_is_a_gap(tmp_path):
    values, notes = column(tmp_path, [*range(30), *["unknown"] * 40])
    assert np.array_equal(values, [*range(30), *[np.nan] * 40], equal_nan=True)
    assert notes["stray_cells"]["cells"] == 40


def test_gaps_are_gaps_in_silence(tmp_path):
    values, notes = column(tmp_path, ["1.5", "?", "NA", "", " n/a ", "NaN", "-", "2"])
    assert np.array_equal(values, [1.5, *[np.nan] * 6, 2], equal_nan=True)
    assert not notes


def test_none_is_an_answer_among_words(tmp_path):
    assert column(tmp_path, ["None", "mild", "-"])[0] == ["None", "mild", "-"]


def test_a_stray_word_leaves_numbers_as_numbers_and_is_named(tmp_path):
    values, notes = column(tmp_path, [1, 2, "pending", 4, 5, 6])
    assert np.array_equal(values, [1, 2, np.nan, 4, 5, 6], equal_nan=True)
    assert notes["stray_cells"]["first"] == 4


def test_a_frequent_word_among_few_numbers_makes_categories_and_says_so(tmp_path):
    values, notes = column(tmp_path, [1, 2, 3, "more"] * 10)
    assert values[:4] == ["1", "2", "3", "more"]
    assert "numbers_and_words" in notes


def test_an_ambiguous_date_is_named_and_can_be_settled(tmp_path):
    cells = ["01/02/2024", "03/04/2024"]
    values, notes = column(tmp_path, cells)
    assert values[0] == pd.Timestamp("2024-02-01")
    assert notes["ambiguous_dates"]["first"] == 2
    assert column(tmp_path, cells, date_order="month-first") == (
        [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-03-04")],
        {},
    )
    with refused("two_date_orders", "x"):
        column(tmp_path, ["13/02/2024", "02/13/2024"])


def test_an_ambiguous_number_is_named_and_can_be_settled(tmp_path):
    values, notes = column(tmp_path, ["1,234", "950"])
    assert values == [1234, 950]
    assert notes["doubtful_decimal"] == {"first": 2, "written": ",", "mark": "."}
    assert column(tmp_path, ["1,234", "950"], decimal=",") == ([1.234, 950], {})


def test_case_that_means_something_is_kept(tmp_path):
    assert column(tmp_path, ["hid", "hId", "hid"])[0] == ["hid", "hId", "hid"]
    assert column(tmp_path, ["AA", "Aa", "aa"], keep_case=True)[0] == ["AA", "Aa", "aa"]


def test_long_codes_keep_every_digit(tmp_path):
    codes = ["12345678901234567891", "12345678901234567892"]
    assert column(tmp_path, codes)[0] == codes


def test_a_last_row_of_sparse_data_is_not_taken_for_totals(tmp_path):
    rows = ["1,1,a", *["0,0,a"] * 50, "1,1,b"]
    assert len(read(tmp_path, lines("p,q,y", *rows))) == 52


def test_repeated_and_blank_names_become_distinct(tmp_path):
    assert list(read(tmp_path, ",a,a,y\n0,1,2,3\n")) == ["Unnamed: 0", "a", "a (3)", "y"]
    assert list(read(tmp_path, "1,2\n3,4\n", header=False)) == ["column_1", "column_2"]


ARFF = """% a comment
@RELATION r
@ATTRIBUTE legs\tINTEGER [0,9]
@attribute 'the state' {'?', A, a}
@attribute seen date "yyyy-MM-dd"
@data
2,'?',2024-01-31
?,?,?
{0 4, 1 a, 2 2024-02-01}
"""


def test_arff_keeps_declared_categories_and_reads_ranges_dates_and_sparse_rows(tmp_path):
    frame = read(tmp_path, ARFF, "t.arff")
    assert frame.isna().sum(axis=1).tolist() == [0, 3, 0]
    assert frame.dropna().to_numpy().tolist() == [
        [2, "?", pd.Timestamp("2024-01-31")],
        [4, "a", pd.Timestamp("2024-02-01")],
    ]


@pytest.mark.slow
def test_wekas_collection_loads_with_its_published_counts(shared_data):
    section = (shared_data / "README.md").read_text(encoding="utf-8").split("\n## ")[2]
    listed = re.findall(r"\| `(\S+)` \| (\d+) \| (\d+) \| (\d+) \| (\d+)", section)
    assert len(listed) == 34
    for name, *counts in listed:
        frame = read_table(shared_data / "weka" / name)
        found = [
            len(frame),
            frame.shape[1] - 1,
            frame.iloc[:, -1].nunique(),
            frame.isna().sum().sum(),
        ]
        assert found == list(map(int, counts)), name


def test_openml_comes_through_scikit_learn_with_its_target_last(monkeypatch):
    def fetch(*, data_id, **_):
        if data_id != 61:
            raise URLError("no route")
        frame = CLEAN[["outcome", "age"]].astype({"outcome": "category"})
        return SimpleNamespace(frame=frame, feature_names=["age"], target_names=["outcome"])

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch)
    pd.testing.assert_frame_equal(read_table("openml:61"), CLEAN[["age", "outcome"]])
    with refused("openml_unreachable", table="openml:62"):
        read_table("openml:62")
    with refused("openml_number"):
        read_table("openml:iris")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("t.csv", "", "empty_file"),
        ("t.csv", "\n,,\n", "empty_file"),
        ("t.csv", "a,b\n", "header_only"),
        ("t.csv", "a,b\n1,2\n1,2,3\n", "long_row"),
        ("t.csv", 'a,b,c\n1,"2,3\n4,5,6\n', "open_quote"),
        ("t.csv", b"PK\x03\x04" + bytes(range(256)) * 9, "not_text"),
        ("t.xlsx", TEXT, "damaged_workbook"),
        ("t.xls", TEXT, "damaged_workbook"),
        ("t.parquet", TEXT, "damaged_parquet"),
        ("t.arff", TEXT, "invalid_arff"),
        ("t.arff", ARFF + "1,100%,?\n", "invalid_arff"),
        ("t.docx", TEXT, "unknown_format"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_file_that_is_no_table_gets_one_line(tmp_path, name, content, code):
    with refused(code):
        read(tmp_path, content, name)


def test_a_missing_file_is_met_with_its_nearest_neighbour(tmp_path):
    (tmp_path / "patients.csv").touch()
    with pytest.raises(InputError, match=r"no file .* Did you mean 'patients\.csv'"):
        read_table(tmp_path / "patient.csv")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_too_many_cells_are_refused(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"t.{suffix}"
    getattr(CLEAN, f"to_{suffix}".replace("xlsx", "excel"))(path, index=False)
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    with refused("too_many", limit=100, unit="cells"):
        read_table(path)


def test_too_large_a_file_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "t.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_TEXT_BYTES + 2**20)
    with refused("file_too_large"):
        read_table(tmp_path / "t.csv")
    # Parsing would stumble over the third cell first.
    with refused("too_many", limit=10_000_000, unit="rows"):
        read(tmp_path, "a,y\n1,2,3\n" + "1,2\n" * (limits.MAX_ROWS + 1000))


def test_a_small_workbook_that_unpacks_to_something_huge_is_refused(tmp_path):
    path = tmp_path / "t.xlsx"
    CLEAN.to_excel(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/padding.xml", " " * 2**25)
    assert path.stat().st_size < 2**16
    with refused("workbook_unpacks_too_far"):
        read_table(path)


def test_a_cell_in_a_sheets_far_corner_fills_no_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a", "y"])
    book.active["XFD200000"] = 1
    book.save(tmp_path / "t.xlsx")
    assert len(read_table(tmp_path / "t.xlsx", target="y")) == 1


def test_a_small_parquet_file_of_one_long_repeated_value_is_refused(tmp_path, monkeypatch):
    repeated = pa.DictionaryArray.from_arrays(np.zeros(1000, dtype=np.int32), ["x" * 10_000])
    pq.write_table(pa.table({"a": repeated}), tmp_path / "t.parquet", store_schema=False)
    monkeypatch.setattr(limits, "MAX_PARQUET_BYTES", 2**20)
    with refused("file_too_large"):
        read_table(tmp_path / "t.parquet")


def test_a_row_that_holds_the_targets_name_is_not_taken_for_the_header(tmp_path):
    frame = read(tmp_path, lines(",size,spam", "0,3,spam", "1,4,ham"), target="spam")
    assert frame.to_dict("list") == {"Unnamed: 0": [0, 1], "size": [3, 4], "spam": ["spam", "ham"]}


def test_accountants_negative_numbers_are_negative(tmp_path):
    assert column(tmp_path, ["1.50", "2.25-", "(3.75)"]) == ([1.5, -2.25, -3.75], {})
