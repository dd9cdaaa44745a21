"""Cells that could mean two things: a case, NA, a missing code, a date in digits."""

import json

import numpy as np
import pandas as pd
import pytest

from antsift.tables.loading import load_table
from antsift.tables.loading_options import LoadingOptions
from antsift.tables.new_rows import NewRows
from antsift.tables.parsing.dates import digits_to_seconds, from_digits
from antsift.tables.reading import read_table
from antsift.workflows.label.sheets import tidy_labels
from tests.tables.findings import read_noted, refused
from tests.tables.test_layouts import CASES
from tests.tables.test_new_rows import matched, pair

DEFAULTS, MISREAD = CASES.with_name("defaults"), CASES.with_name("misread")
SIZES = [f"{size:.2f}" for size in np.random.default_rng(0).normal(size=60)]


def saved(tmp_path, quoting=0, **columns):
    """A file of 60 rows, in which each column's cells come round again."""
    frame = pd.DataFrame({name: np.resize(cells, 60) for name, cells in columns.items()})
    frame.to_csv(tmp_path / "t.csv", index=False, quoting=quoting)
    return tmp_path / "t.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("first", ["BMI", "BMW", "MZ_twin", "ID3", "OTTO", "PAR1", "GIF89a", "dex"])
def test_no_first_name_is_taken_for_another_formats_signature(tmp_path, first, encoding):
    (tmp_path / "t.csv").write_text(f"{first},Größe\n1,groß\n2,für Kinder\n", encoding=encoding)
    frame, notes = read_noted(tmp_path / "t.csv")
    assert frame.to_dict("list") == {first: [1, 2], "Größe": ["groß", "für Kinder"]}
    assert ("code_page" in notes) == (encoding == "cp1252")


def test_a_table_of_body_mass_is_text():
    assert read_table(MISREAD / "bmi_first.csv").shape == (60, 3)


@pytest.mark.parametrize("na_values", ["mood=9", ["MOOD = 9.0"], {"mood": 9}, {"mood": [9, 99]}])
def test_a_code_is_missing_only_in_its_column_and_in_new_rows(na_values):
    path = DEFAULTS / "code_in_one_column.csv"
    new, table = matched(path, path, **LoadingOptions(na_values=na_values).reading_options())
    for rows in (table.X, new.rows):
        assert rows.isna().sum().to_dict() == {"age": 0, "mood": 25, "visits": 0}
    assert table.unlabelled_rows == 0


def test_a_columns_code_holds_for_new_rows_though_training_had_none(tmp_path):
    assert pair(tmp_path, [1, 2, 3], [9, 2], na_values=["x=9"])[0] == [None, 2]
    assert pair(tmp_path, ["a", "b"], ["Lost", "a"], na_values=["x=lost"])[0] == [None, "a"]


def test_new_rows_may_have_a_code_of_their_own(tmp_path):
    path = saved(tmp_path, a=[9, 1], b=[9, 1])
    columns = [{"name": name, "kind": "number"} for name in "ab"]
    assert NewRows(path, columns, na_values=["b=9"]).rows.count().tolist() == [60, 30]


def test_a_code_for_an_unknown_column_is_refused_but_a_value_may_hold_the_sign(tmp_path):
    path = saved(tmp_path, **{"mood": ["<=5", "9=Refused", "ok"], "a=b": [1, 2]})
    with refused("unknown_column", wanted="mod"):
        read_table(path, na_values=["mod=9"])
    frame = read_table(path, na_values=["<=5", "9=Refused", "a=b=2"])
    assert frame.count().tolist() == [20, 30]


@pytest.mark.parametrize(
    ("cells", "distinct"),
    [
        (["AA", "Aa", "aa"], 3),
        (["RR"] * 50 + ["Rr"] * 9 + ["rr"], 3),
        (["AaBb", "AABB", "aabb", "Aabb"], 4),
        (["T/T", "T/t", "t/t"], 3),
        (["A", "a", "B", "b"], 4),
        (["CO", "Co", "Ni"], 3),
        (["A"] * 29 + ["a"] + ["B"] * 30, 2),
        (["Male", "MALE", "male", "Female"], 2),
        (["Yes", "yes", "No", "no", "NO"], 2),
        (["M", "m", "F", "f"], 2),
        (["Y", "y", "N"], 2),
        (["NY", "ny", "CA", "ca"], 2),
    ],
)
def test_cases_are_joined_only_if_they_spell_one_label(tmp_path, cells, distinct):
    assert read_table(saved(tmp_path, x=cells))["x"].nunique() == distinct


def test_typed_answers_are_joined_in_any_case_unless_they_are_genotypes():
    assert tidy_labels(pd.Series(list("AAaBBb")), False).tolist() == list("AAABBB")
    assert tidy_labels(pd.Series(["AA", "Aa", "aa"]), False).nunique() == 3


def test_new_rows_keep_their_genotypes(tmp_path):
    new, table = matched(DEFAULTS / "genotypes.csv", DEFAULTS / "genotypes.csv")
    for rows in (table.X, new.rows):
        assert rows["genotype"].value_counts().to_dict() == {"Aa": 158, "aa": 73, "AA": 69}
    slipped = ["AA", "Aa", "aa"] * 9 + ["Aa."]
    assert pair(tmp_path, slipped, ["Aa.", "aa.", "AA."])[0] == ["Aa", "aa", "AA"]
    assert pair(tmp_path, ["AA", "Aa", "BB"], ["aa", "bb", " Aa"])[0] == ["aa", "bb", "Aa"]


def test_north_america_is_a_class_and_a_category_unless_declared_missing(tmp_path):
    path = DEFAULTS / "region_na.csv"
    assert load_table(path, "region").y.value_counts()["NA"] == 118
    assert load_table(path, "region", na_values=["region=NA"]).unlabelled_rows == 118
    assert pair(tmp_path, ["EU", "NA", "AS"] * 9, ["NA", ""])[0] == ["NA", None]


@pytest.mark.parametrize(
    ("classes", "sizes", "rows"),
    [
        (["Europe", "Asia", "NA"], SIZES, 60),
        (["HA", "NP", "NA", ""], SIZES, 45),
        (["yes", "no", "NA"], SIZES, 40),
        (["setosa", "virginica", "NA"], SIZES, 40),
        (["A", "B", "NA"], SIZES, 40),
        (["Europe", "Asia", "North America", "NA"], SIZES, 45),
        (["CR", "PD", "NA"], [*SIZES[1:], "NA"], 40),
    ],
)
def test_the_data_decide_what_na_is(tmp_path, classes, sizes, rows):
    assert len(load_table(saved(tmp_path, size=sizes, kind=classes), "kind").y) == rows


def test_a_bare_na_among_quoted_words_is_missing_as_in_r(tmp_path):
    path = saved(tmp_path, quoting=1, size=SIZES, kind=["CR", "PD", "NA"])
    path.write_text(path.read_text().replace('"NA"', "NA"))
    assert load_table(path, "kind").unlabelled_rows == 20


@pytest.mark.parametrize(
    ("classes", "sizes"),
    [
        (["HA", "NP", "NA"], SIZES),
        (["EU", "Other", "NA"], SIZES),
        (["EU", "AS", "NA"], [*SIZES[1:], "NA"]),
    ],
)
def test_a_class_that_may_be_missing_stops_until_it_is_settled(tmp_path, classes, sizes):
    path = saved(tmp_path, size=sizes, kind=classes)
    with refused("target_na_in_doubt", "kind"):
        load_table(path, "kind")
    assert len(load_table(path, "kind", keep_na=True).y) == 60
    assert len(load_table(path, "kind", na_values=["kind=NA"]).y) == 40


@pytest.mark.parametrize(
    ("step", "form", "digits"),
    [
        ("MS", "%Y%m", "YYYYMM"),
        ("W-MON", "%G%V", "YYYYWW"),
        ("D", "%Y%m%d", "YYYYMMDD"),
        ("7h", "%Y%m%d%H", "YYYYMMDDhh"),
        ("999min", "%Y%m%d%H%M", "YYYYMMDDhhmm"),
        ("99999s", "%Y%m%d%H%M%S", "YYYYMMDDhhmmss"),
    ],
)
def test_digits_that_follow_the_calendar_are_dates(tmp_path, step, form, digits):
    times = pd.date_range("2030-12-01", periods=70, freq=step)
    cells = times.strftime(form)
    assert pair(tmp_path, cells[:60], cells[60:])[0] == times[60:].tolist()
    for typed in (cells.astype("int64"), cells.astype(float)):
        assert read_table({"x": typed})["x"].tolist() == times.tolist()
    pd.DataFrame({"x": cells}).to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["x"].tolist() == times.tolist()

    numbers = cells.to_numpy(float)
    seconds = from_digits(numbers, digits).astype("datetime64[s]").astype(float)
    assert digits_to_seconds(seconds, digits).tolist() == seconds.tolist()
    if digits != "YYYYMMDDhh":
        assert digits_to_seconds(numbers, digits).tolist() == seconds.tolist()


@pytest.mark.parametrize(
    "numbers",
    [
        range(200_001, 200_013),
        range(200_001, 200_300),
        range(20_240_001, 20_240_900),
        range(180_000, 220_000, 500),
        np.random.default_rng(0).integers(19_000_000, 21_000_000, 30),
    ],
)
def test_codes_and_amounts_stay_numbers(numbers):
    assert read_table({"x": list(numbers)})["x"].tolist() == list(numbers)


def test_a_few_digits_are_dates_if_they_are_the_time_and_never_if_declared_numbers():
    table = {"t": [203011, 203012, 203101], "y": [1, 2, 3]}
    options = LoadingOptions(time="T").loading_options()
    assert load_table(table, "y", **options).X["t"][2] == pd.Timestamp("2031-01-01")
    assert read_table(table)["t"][2] == 203101
    assert read_table(MISREAD / "compact_dates.csv", number=["day"])["day"][0] == 20300101


@pytest.mark.parametrize("target", ["state", None])
def test_numbers_above_the_names_are_no_part_of_them(tmp_path, target):
    frame = read_table(MISREAD / "numbers_above_names.xlsx", target=target)
    assert {"pattern", "flagA", "pulse", "state"} <= set(frame)
    (tmp_path / "t.csv").write_text("1,2,3\nage,size,state\n" + "5,2.5,1\n7,1.5,0\n" * 5)
    frame = read_table(tmp_path / "t.csv", target=target)
    assert (list(frame), len(frame)) == (["age", "size", "state"], 10)


@pytest.mark.parametrize(
    ("first", "last", "rows"),
    [("7", "```", 5), ("ok", "```", 5), ("7", "Source: a survey", 5), ("ok", "not so good", 6)],
)
def test_a_footnote_of_two_columns_is_told_from_a_row(tmp_path, first, last, rows):
    (tmp_path / "t.csv").write_text("x,y\n" + f"{first},1\n" * 5 + last)
    assert len(read_table(tmp_path / "t.csv")) == rows


def test_copied_numbers_have_the_predictions_decimal_mark(tmp_path):
    lines = ["x;price;mass;day;host", "1,5;1.234.567,5;2,5 kg;01.02.2031;10.120.200.101"]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    new = NewRows(tmp_path / "t.csv", [{"name": "x", "kind": "number"}])
    copied = new.copy_of(new.names).iloc[0].tolist()
    assert copied == [1.5, "1234567.5", "2.5 kg", "01.02.2031", "10.120.200.101"]


def test_no_note_or_form_repeats_a_rare_cell(tmp_path):
    planted = {
        "paid": ("$7,431.19", [f"${size}" for size in range(59)]),
        "dose": ("ask Quillfeather", SIZES[1:]),
        "born": ("07/03/1961", ["01/02/1990"] * 59),
        "phone": ("07700900431", [f"0770090{number:04}" for number in range(59)]),
        "took": ("17:43", ["1:30"] * 59),
        "until": ("2961-03-07", ["2030-01-01"] * 59),
        "rooms": ("Marchbanks", ["1", "2", "more"] * 20),
        "declared": ("12 Thistlewood", SIZES[1:]),
    }
    path = saved(
        tmp_path, **{name: [rare, *rest] for name, (rare, rest) in planted.items()}, y=[0, 1]
    )
    path.write_text(path.read_text() + "Checked by Ottoline Fairweather\n")
    table = load_table(path, "y", number=["declared"], keep=list(planted))
    stored = json.dumps(table.stored_facts())
    assert len(table.notes) >= len(planted)
    for rare in (*(rare.split()[-1] for rare, _ in planted.values()), "Fairweather"):
        assert rare not in stored
