"""Files that were once misread in silence, or refused, and what they hold."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from antsift.findings import Finding
from antsift.tables.loading import load_table
from antsift.tables.reading import read_table
from tests.tables.findings import read_noted, refused
from tests.tables.test_layouts import CASES
from tests.tables.test_new_rows import matched, pair

FORMATS = CASES.with_name("formats")


def column(tmp_path, cells, **options):
    (tmp_path / "t.tsv").write_text("x\ty\n" + "".join(f"{cell}\ta\n" for cell in cells))
    frame, notes = read_noted(tmp_path / "t.tsv", **options)
    return frame["x"].tolist(), notes


def test_months_with_a_full_stop_keep_their_order_even_once_they_are_floats():
    path = FORMATS / "month_dot_year.csv"
    months = pd.to_datetime(pd.read_csv(path, dtype=str)["month"], format="%m.%Y").tolist()
    assert read_table(path)["month"].tolist() == months
    assert read_table(pd.read_csv(path))["month"].tolist() == months
    assert read_table(path, number=["month"])["month"][0] == 1.2021


@pytest.mark.parametrize("form", ["{}.{}", "{:02}.{}", "{:02}/{}", "{}-{}"])
def test_one_new_month_is_read_as_the_training_tables_were(tmp_path, form):
    old = [form.format(month, year) for year in (2020, 2021) for month in range(1, 13)]
    assert pair(tmp_path, old, [form.format(10, 2030)])[0] == [pd.Timestamp("2030-10-01")]


def test_decimals_stay_and_short_months_are_not_ordered_as_decimals(tmp_path):
    assert column(tmp_path, ["1.2", "2.2", "3.19"])[0] == [1.2, 2.2, 3.19]
    assert column(tmp_path, ["01.5", "02.25", "11.0"])[0] == [1.5, 2.25, 11]
    values, notes = column(tmp_path, ["11.20", "12.20", "01.21"])
    assert values == ["11.20", "12.20", "01.21"]
    assert "leading_zeros" in notes


def test_new_rows_take_their_training_tables_code_page_unless_they_are_unicode(tmp_path):
    new, table = matched(FORMATS / "cities_1252.csv", FORMATS / "cities_1252_new.csv")
    assert new.rows["city"][0] == new.rows["city"][2] == table.X["city"][5]
    text = (FORMATS / "cities_1252_new.csv").read_text("cp1252")
    for encoding in ("utf-8", "utf-16", "mac-roman"):
        old = (FORMATS / "cities_1252.csv").read_text("cp1252")
        (tmp_path / "old.csv").write_text(old, "mac-roman")
        (tmp_path / "new.csv").write_text(text, encoding)
        new, _ = matched(tmp_path / "old.csv", tmp_path / "new.csv", encoding="mac-roman")
        assert new.rows["city"].tolist() == ["Genève", "Zürich", "Genève"]


def test_both_pieces_of_advice_for_a_broken_letter_work(tmp_path):
    path = FORMATS / "one_broken_letter.csv"
    with refused("wrong_encoding", line=42):
        read_table(path)
    assert read_table(path, encoding="latin-1").shape == (80, 3)
    lines = path.read_bytes().splitlines()
    lines[41] = b"Mug,1,2"
    (tmp_path / "t.csv").write_bytes(b"\n".join(lines))
    assert read_table(tmp_path / "t.csv")["item"][0] == "Tea – large"


def test_spss_durations_declared_dates_and_self_labelled_numbers():
    frame = read_table(FORMATS / "long_durations.sav")
    assert frame["stay"][:4].tolist() == [1, 26, 50, 2]
    assert frame["seen"][:4].dt.year.fillna(0).tolist() == [2020, 2020, 2020, 0]
    assert read_table(FORMATS / "self_labelled.sav")["years"][:2].tolist() == [13, 17]


@pytest.mark.parametrize(
    ("suffix", "display", "stored", "meant"),
    [
        ("dta", "%tdDD/NN/CCYY", 366, "1961-01-01"),
        ("dta", "%tm", 14, "1961-03-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 3, "1961-07-01"),
        ("dta", "%tw", 53, "1961-01-08"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 90_000_000, "1960-01-02 01:00"),
        ("dta", "%tcHH:MM:SS", 5_400_000, 1.5),
        ("dta", "%9.0g", 14, 14),
        ("sav", "MOYR8", 86_400 * 18, "1582-11-01"),
        ("sav", "TIME8", 93_600, 26),
        ("xpt", "MONYY7.", 31, "1960-02-01"),
        ("xpt", "DDMMYYS10.", 31, "1960-02-01"),
        ("xpt", "DATETIME20.", 3_600, "1960-01-01 01:00"),
        ("xpt", "TIME8.", 180_000, 50),
        ("xpt", "DAYFMT.", 3, 3),
    ],
)
def test_a_statistical_files_display_format_says_what_it_counts(
    tmp_path, suffix, display, stored, meant
):
    write = getattr(pyreadstat, f"write_{suffix}".replace("xpt", "xport"))
    frame = pd.DataFrame({"x": [stored, np.nan], "y": [1.0, 2.0]})
    write(frame, tmp_path / f"t.{suffix}", variable_format={"x": display})
    first, second = read_table(tmp_path / f"t.{suffix}")["x"]
    assert first == (pd.Timestamp(meant) if isinstance(meant, str) else meant)
    assert pd.isna(second)


@pytest.mark.parametrize("version", [5, 8])
@pytest.mark.parametrize("lost", [1, 160, 803])
def test_a_cut_transport_file_is_refused(tmp_path, version, lost):
    path, frame = tmp_path / "t.xpt", pd.DataFrame({"a": 1.1 * np.arange(99), "b": "abc", "c": 0.7})
    pyreadstat.write_xport(frame, path, file_format_version=version)
    assert read_table(path).shape == (99, 3)
    path.write_bytes(path.read_bytes()[:-lost])
    with refused("file_cut_short"):
        read_table(path)


def test_whole_hours_are_durations_among_durations(tmp_path):
    trips = read_table(FORMATS / "whole_hours.csv")["trip"]
    assert trips[5] == 9
    assert trips.notna().all()
    assert column(tmp_path, ["1 hr 30 mins", "45m", "2 days", "1.5h"])[0] == [1.5, 0.75, 48, 1.5]
    assert pair(tmp_path, ["1h 30m", "2h 5m"], ["9h"])[0] == [9]


def test_a_spreadsheets_trailing_commas_are_no_column_and_no_rows():
    frame = read_table(FORMATS / "trailing_commas.csv")
    assert frame.shape == (60, 3)
    assert frame.iloc[1].tolist() == [2, 19.4, 6.7]


def test_records_are_a_table():
    assert read_table(FORMATS / "records.json").shape == (60, 2)


def test_a_header_row_settles_a_stacked_header_for_new_rows_too():
    path = FORMATS / "stacked_header_total.csv"
    for target, code in ((None, "header_is_data"), ("Yield", "unknown_target")):
        with refused(code) as refusal:
            load_table(path, target)
        assert "header_row=" in str(refusal.value)
    assert read_table(path, header_row=3).columns[:2].tolist() == ["Height band", "North Trees"]
    new, table = matched(path, path, header_row=5)
    assert new.rows["Error"].tolist() == table.X["Error"].tolist()
    assert len(table.X) == 41
    with refused("empty_header_row", row=900):
        read_table(path, header_row=900)


def test_a_header_row_is_taken_at_its_word_however_far_down(tmp_path):
    (tmp_path / "t.csv").write_text("remark; with; marks\n" * 150 + "a,b\nkg,cm\n" + "1,2\n" * 9)
    frame = read_table(tmp_path / "t.csv", header_row=151)
    assert (frame.columns.tolist(), len(frame)) == (["a", "b"], 10)


def test_flagged_numbers_are_named_and_can_be_declared():
    path = FORMATS / "flagged_numbers.tsv"
    assert load_table(path, None).notes[0].code == "numbers_and_words"
    frame = read_table(path, number=["2031", "2029"])
    np.testing.assert_array_equal(frame.loc[:1, ["2031", "2029"]], [[38.8, np.nan], [55.1, 54.6]])


def test_columns_of_flags_are_no_cases():
    frame, notes = read_noted(FORMATS / "probes_with_flags.csv", transpose=True)
    assert frame.shape == (38, 301)
    assert set(frame.dtypes) == {np.dtype("int64")}
    assert notes["annotation_columns"]["names"] == ["code", "flag"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_error_cells_are_counted(tmp_path, suffix):
    frame = pd.DataFrame({"x": [1.5, 2.5, *["#NAME?"] * 48], "z": ["#REF!", *["a"] * 49], "y": 1})
    save = frame.to_csv if suffix == "csv" else frame.to_excel
    save(tmp_path / f"t.{suffix}", index=False)
    assert load_table(tmp_path / f"t.{suffix}", "y", keep=["x", "z"]).notes == [
        Finding.of("error_cells", "x", errors=["#NAME?"], cells=48, rows=50),
        Finding.of("error_cells", "z", errors=["#REF!"], cells=1, rows=50),
    ]
