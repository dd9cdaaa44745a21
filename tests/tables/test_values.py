"""Dates, times, codes, units and missing values, and what a table remembers of them."""

import pandas as pd
import pytest

from antsift.tables.loading import load_table
from tests.tables.findings import by_code, read_noted, refused
from tests.tables.test_layouts import CASES


def column(tmp_path, cells, **options):
    rows = (f"{cell}\t{'ab'[number % 2]}\n" for number, cell in enumerate(cells))
    (tmp_path / "t.tsv").write_text("x\ty\n" + "".join(rows), encoding="utf-8")
    table = load_table(tmp_path / "t.tsv", "y", keep=["x"], **options)
    values = [None if pd.isna(value) else value for value in table.X["x"]]
    return values, by_code(table.notes), table.form("x")


@pytest.mark.parametrize(
    ("file", "name", "first", "code"),
    [
        ("far_date.csv", "valid_to", pd.Timestamp("9999-12-31"), "far_dates"),
        ("two_digit_years.csv", "born", pd.Timestamp("1991-10-03"), "century_assumed"),
        ("declared_date.arff", "d", pd.Timestamp("2013-01-01"), ""),
        ("leading_zeros.csv", "zip", "00501", "na_label"),
        ("mixed_units.csv", "amt", "$500", "mixed_units"),
        ("thousands_point.tsv", "count", 1.25, "doubtful_decimal"),
        ("time_of_day.xlsx", "e", 2.7, "read_as_hours"),
    ],
)
def test_a_value_is_read_rightly_or_with_a_note(file, name, first, code):
    frame, notes = read_noted(CASES / file)
    assert frame[name][0] == first
    assert code in notes if code else not notes


def test_formulas_without_results_are_named_with_the_remedy():
    assert load_table(CASES / "unsaved_formulas.xlsx", "y").ignored["e"].values == {"unsaved": True}
    with refused("target_unsaved", "e"):
        load_table(CASES / "unsaved_formulas.xlsx", "e")


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["9999-12-31", "0001-01-01", "2024-01-31 10:00"], [9999, 1, 2024]),
        (["31 Dec 9999", "31 Jan 1500"], [9999, 1500]),
        (["13/01/38", "13/01/70", "13/01/04 10:30"], [1938, 1970, 2004]),
        (["13/01/24", "13/01/41"], [2024, 2041]),
    ],
)
def test_years_fall_in_their_century(tmp_path, cells, years):
    assert [value.year for value in column(tmp_path, cells)[0]] == years


def test_times_of_day_and_durations_are_hours(tmp_path):
    cells = ["9:30", "12:15 AM", "1:30:00 pm", "1 day, 2:00:00", "-0:45", "PT1H30M", "2h 15m"]
    values, _, form = column(tmp_path, cells)
    assert (values, form.unit) == ([9.5, 0.25, 13.5, 26, -0.75, 1.5, 2.25], "hours")


def test_two_units_are_not_one_quantity_but_one_slip_is_a_missing_value(tmp_path):
    kilograms = [f"{number} kg" for number in range(30)]
    values, notes, _ = column(tmp_path, [*kilograms, *(f"{number} g" for number in range(9))])
    assert values[1] == "1 kg"
    assert notes["mixed_units"]["units"] == ["kg", "g"]
    values, notes, form = column(tmp_path, [*kilograms, "5 KG", "500 g"])
    assert (values[-2:], form.unit) == ([5, None], "kg")
    assert notes["stray_cells"]["first"] == 33


def test_padded_digits_are_codes_but_padded_fractions_are_numbers(tmp_path):
    assert column(tmp_path, ["01", "12", "?"])[0] == ["01", "12", None]
    assert column(tmp_path, ["01", "02.5", "0"])[0] == [1, 2.5, 0]


@pytest.mark.parametrize(
    ("cells", "declared", "values"),
    [
        (["1.5", "-999.0", "-999"], "-999", [1.5, None, None]),
        (["1,5", "-999,0", "2"], "-999", [1.5, None, 2]),
        (["1", "More", "more ", "2"], "more", [1, None, None, 2]),
        (["a", "99", "b"], "99.0", ["a", None, "b"]),
        (["31/01/2024", "31/12/9999"], "9999-12-31", [pd.Timestamp("2024-01-31"), None]),
    ],
)
def test_a_declared_missing_value_is_missing_however_it_is_spelt(tmp_path, cells, declared, values):
    found, notes, form = column(tmp_path, cells, na_values=[declared])
    assert (found, notes) == (values, {})
    assert form.missing == [cell for cell, value in zip(cells, values, strict=True) if not value]


def test_a_declared_value_that_never_occurs_is_named(tmp_path):
    notes = column(tmp_path, [1, -999], na_values=["-99"])[1]
    assert notes == {"unused_na_values": {"unused": ["-99"]}}


def test_a_table_remembers_how_each_column_was_written(tmp_path):
    form = column(tmp_path, ["Leeds", "LEEDS ", "Leeds", "?"])[2]
    assert form.stored() == {"spellings": {"LEEDS ": "Leeds"}, "missing": ["?"]}
    form = column(tmp_path, ["$1,200.50", "$3.00", "$4.00"])[2]
    assert (form.unit, form.plain, form.examples) == ("$", False, ["$0,000.00", "$0.00"])
    values, _, form = column(tmp_path, ["2024-01-31T02:00:00+02:00"] * 2)
    assert (values[0], form.time_zone) == (pd.Timestamp("2024-01-31"), "UTC")
