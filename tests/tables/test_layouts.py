"""Headers, and tables that lie on their side."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antsift.tables.loading import load_table
from antsift.tables.reading import read_table
from tests.tables.findings import refused

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "reading"
PLANT = ["height", "leaves", "water", "alive"]
QUESTIONS = ["Dose?", "Age?", "Well?"]
OWNED = ["Which do you own? Bicycle", "Which do you own? Car"]
ROWS = [f"{n * 7 % 11}.5,{n * 5 % 13},{'ab'[n % 2]}" for n in range(30)]


def saved(tmp_path, *lines):
    (tmp_path / "t.csv").write_text("\n".join(lines))
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    ("file", "target", "names", "notes"),
    [
        ("survey_two_headers.csv", None, ["Do you cycle?", *OWNED, "Do you wear a helmet?"], 2),
        ("survey_three_headers.csv", "Q4", ["Q1", "Q2", "Q3", "Q4"], 1),
        ("spaces.data", "alive", PLANT, 0),
        ("r_write_table.tsv", "alive", PLANT, 1),
        ("merged_header.xlsx", "y", ["Blood x", "Blood z", "y"], 1),
        ("hidden_sheet.xlsx", "y", ["x", "z", "y"], 0),
        ("pandas_index.parquet", None, ["x", "z", "y"], 1),
    ],
)
def test_sixty_rows_of_two_classes_are_found_under_their_names(file, target, names, notes):
    table = load_table(CASES / file, target)
    assert [*table.X, table.y.name] == names
    assert (len(table.y), table.y.nunique(), len(table.notes)) == (60, 2, notes)


@pytest.mark.parametrize(
    ("header", "target", "names"),
    [
        (["Sales,,y", "2020,2021,"], "y", ["Sales 2020", "Sales 2021", "y"]),
        (["Blood,Blood,y", "x,z,"], None, ["Blood x", "Blood z", "y"]),
        (["Blood,,y", "x,z,"], "x", ["x", "Blood z", "y"]),
        (["Q1,Q2,Q3", "Dose?,Age?,Well?", "id one,id two,id three"], "Well?", QUESTIONS),
        (["a,b,y", "1/min,100g,", ",,class"], "y", ["a", "b", "y"]),
        (["Blood,Blood,y", "am,am,", "x,z,"], "y", ["Blood am x", "Blood am z", "y"]),
        (["Q1,Q1,y", "a,b,Well?", "id one,id two,id three"], "y", ["Q1 a", "Q1 b", "y"]),
        (["Some,remarks,", "or,,more", "x,z,y"], None, ["x", "z", "y"]),
        (["a,,y"], "y", ["a", "Unnamed: 1", "y"]),
        ([" a, b ,y"], "y", ["a", "b", "y"]),
    ],
)
def test_names_come_from_as_many_rows_as_the_header_has(tmp_path, header, target, names):
    frame = read_table(saved(tmp_path, *header, *ROWS), target=target)
    assert (list(frame), len(frame)) == (names, 30)


def test_a_first_row_with_missing_values_or_a_stray_word_is_data(tmp_path):
    for first in ("?,?,a", "pending,3,c", "-,-,b"):
        assert len(read_table(saved(tmp_path, "x,z,y", first, *ROWS))) == 31


@pytest.mark.parametrize(
    ("header", "row", "last"),
    [
        ("a b y", '{n} 2.5 "x, y" 1', [2.5, "x, y", 1]),
        ("a b y", "2,5 3,{n} 1", [2.5, 3.9, 1]),
        ("# a b y", "2.5\t{n}  1", [2.5, 9, 1]),
        ("a\tb\ty", "2.5\t{tab}{n}\t1", [2.5, 9, 1]),
        ("a,b,y", "New York City,{n},1", ["New York City", 9, 1]),
        ("Ward 3 report\na,b,y", "New York City,{n},1", ["New York City", 9, 1]),
    ],
)
def test_spaces_separate_cells_only_where_no_other_mark_will_do(tmp_path, header, row, last):
    rows = (row.format(n=n, tab="\t" * (n == 3)) for n in range(10))
    assert read_table(saved(tmp_path, header, *rows))[["a", "b", "y"]].iloc[-1].tolist() == last


def test_a_header_is_remembered_as_it_was_written(tmp_path):
    table = load_table(saved(tmp_path, "dose  , age,y", *ROWS), "y")
    assert [table.form(name).header for name in ("dose", "age", "y")] == ["dose  ", " age", None]


def test_a_file_without_a_header_is_not_read_as_if_it_had_one(tmp_path):
    for path in (CASES / "no_header.csv", saved(tmp_path, *ROWS)):
        with refused("header_is_data"):
            load_table(path, None)
    assert len(load_table(CASES / "no_header.csv", None, header=False).y) == 60


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,y", "400.5,402,label", "1st,2nd,3rd"])
def test_numbers_may_be_names(tmp_path, header):
    assert len(load_table(saved(tmp_path, header, *ROWS), None).y) == 30


def test_cases_in_columns_are_refused_until_they_are_transposed():
    with refused("sideways"):
        load_table(CASES / "genes_in_rows.csv", "status")
    table = load_table(CASES / "genes_in_rows.csv", "status", transpose=True)
    assert table.X.shape == (30, 40)
    assert (table.X["g3"][:2].tolist(), table.y[:2].tolist()) == ([3.04, -3.11], ["sick", "well"])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_target_in_the_last_of_many_rows_is_found(tmp_path, suffix):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 12)).round(2)).add_prefix("s")
    genes.index = [*(f"g{number}" for number in range(149)), "age"]
    path = tmp_path / f"t.{suffix}"
    getattr(genes, f"to_{suffix}")(path)
    with refused("sideways"):
        load_table(path, "age")
    table = load_table(path, "age", transpose=True)
    assert table.y.tolist() == genes.loc["age"].tolist()
    assert table.X["g7"].tolist() == genes.loc["g7"].tolist()


def test_a_wide_table_is_typed_as_a_narrow_one_is(tmp_path):
    kinds = [["1.5", "NA", " 2"], ["1", "2", "3"], ["01", "2", "3"], ["-999", "4", "5"]]
    columns = [*kinds * 70, ["a", "b", "a"]]
    header = ",".join(f"c{number}" for number in range(len(columns)))
    path = saved(tmp_path, header, *map(",".join, zip(*columns, strict=True)))
    frame = read_table(path, na_values=["-999"])
    for start in (0, 276):  # the first block is all numbers, the last has a word
        found = frame.iloc[:, start : start + 4].astype(object).where(frame.notna(), None)
        assert found.T.to_numpy().tolist() == [[1.5, None, 2], [1, 2, 3], kinds[2], [None, 4, 5]]
