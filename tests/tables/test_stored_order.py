"""The order that a file stores for a column's labels."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from antsift.tables.loading import load_table

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "misread"
SCALE = ["low", "fair, at best", "high"]
GRADES = ["high", "high", "fair, at best", "low"] * 5
SIZES = [1.5, 2.0, 3.0, 7.0] * 5


@pytest.mark.parametrize(
    ("file", "order"),
    [
        ("ordered_labels.sav", ["No, never", "Yes, sometimes", "Yes, always"]),
        ("ordered_category.parquet", ["low", "medium", "high"]),
    ],
)
def test_a_file_gives_its_order(file, order):
    assert load_table(CASES / file, "grade").form("grade").order == order


@pytest.mark.parametrize("ordered", [True, False])
def test_only_an_ordered_category_has_an_order(ordered, tmp_path):
    frame = pd.DataFrame({"size": SIZES, "grade": pd.Categorical(GRADES, SCALE, ordered)})
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=2)
    for table in (frame, tmp_path / "t.parquet"):
        assert load_table(table, "grade").form("grade").order == SCALE * ordered


def test_a_polars_enum_has_an_order(tmp_path):
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame({"size": SIZES, "grade": pl.Series(GRADES, dtype=pl.Enum(SCALE))})
    frame.write_parquet(tmp_path / "t.parquet", row_group_size=2)
    for table in (frame, frame.to_arrow(), tmp_path / "t.parquet"):
        assert load_table(table, "grade").form("grade").order == SCALE


def test_value_labels_that_are_not_ordinal_have_only_the_order_of_their_codes(tmp_path):
    frame = pd.DataFrame({"size": SIZES, "grade": [10, 10, 2, 1] * 5})
    labels = {"grade": dict(zip([1, 2, 10], SCALE, strict=True))}
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_value_labels=labels)
    form = load_table(tmp_path / "t.dta", "grade").form("grade")
    assert (form.order, form.code_order) == ([], SCALE)
