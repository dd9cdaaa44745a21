"""`rules.sql` gives what `apply` does, however SQLite or DuckDB came to hold the user's file."""

import csv
import sqlite3
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from antsift.learning.dataset import Dataset, Schema
from antsift.learning.inputs import Inputs
from antsift.rules import RuleList
from antsift.rules._json import Line
from antsift.rules._terminals import Terminals
from antsift.rules.columns import Cells
from antsift.rules.expressions import ALWAYS, MISSING, Condition, negate
from antsift.rules.stored import predict_rules, sql_findings, stored_rules, stored_sql
from antsift.tables.loading import load_table
from antsift.tables.new_rows import NewRows
from antsift.targets import Classes
from tests.rules.databases import everywhere, in_duckdb, in_sqlite

ROWS = 60
rng = np.random.default_rng(0)
AMOUNTS = (rng.normal(size=ROWS) * 3000).round(2)
MOMENTS = pd.Timestamp("2024-03-30", tz="UTC") + pd.to_timedelta(
    rng.integers(96, size=ROWS) * 1800, "s"
)
ZONES = ["Europe/Paris", "Asia/Kolkata", "America/St_Johns", "Pacific/Kiritimati", "UTC"]


def mixed(cells, *strays):
    """A column of `ROWS` cells, that ends in the strays."""
    return [*np.resize(list(cells), ROWS - len(strays)).tolist(), *strays]


# For each kind: the column that is learnt from, further cells for new rows, and reading options.
COLUMNS = {
    "case": (
        mixed(["Leeds", "New York", "Bath"], " leeds", "BATH.", "?", "", " NA"),
        ["LEEDS ", "new  york", "\tBath\u00a0", "Hull", "null", "#N/A"],
    ),
    "accents": (mixed(["İzmir", "Évry", "Омск", "O'Hara"], "izmir"), ["ÉVRY", "омск", "ОМСК"]),
    "deliberate case": (mixed(["hid", "hId", "had"]), ["HAD", " hId", "HID"]),
    "a label like a mark": (mixed(["Na", "K", "Cl"], "NA"), ["na", "NaN"]),
    "yes and no": (mixed(["yes", "no"], ""), ["TRUE", "No", "0"]),
    "booleans": (mixed(["True", "False"]), ["yes", "FALSE", "", "1"]),
    "ticks": (mixed(["1", ""]), ["?"]),
    "zero or one": (mixed("01"), ["TRUE", "False", "yes", "no"]),
    "codes": (mixed(["01", "02", "A4"]), ["2", "1.0", "a4"]),
    "zeros": (mixed(["01", "02", "10"]), ["02"]),
    "numbers": (
        mixed(
            map(repr, (AMOUNTS / 7).tolist()), "?", "-", "pending", "10-20", "1.2.3", " 5 ", "1e-7"
        ),
        ["NA", "", "+3", "1E3", ".5", "none"],
    ),
    "money": (
        mixed((f"${each:,.2f}" for each in abs(AMOUNTS)), "($5.00)", "-$7.50", "n/a"),
        ["12"],
    ),
    "unit": (mixed(f"{each} kg" for each in abs(AMOUNTS)), ["7kg", ""]),
    "percent": (mixed(f"{each}%" for each in range(ROWS)), ["7.5%"]),
    "decimal comma": (
        mixed(f"{each:,.2f}".translate(str.maketrans(",.", ".,")) for each in AMOUNTS),
        ["3,5", "?"],
    ),
    "declared": (mixed(map(str, AMOUNTS), "-999", "-999.0"), ["-999.00"], {"na_values": ["-999"]}),
    "declared label": (mixed("abc", "Unknown"), ["UNKNOWN"], {"na_values": ["unknown"]}),
    "declared for it": (mixed(map(str, AMOUNTS)), ["9", "9.0"], {"na_values": {"when": 9}}),
    "label declared for it": (
        mixed("abc", "Unknown"),
        ["UNKNOWN"],
        {"na_values": ["when=unknown"]},
    ),
    "genotypes": (mixed(["AABB", "AaBB", "AABb", "aabb", "AAbb"]), ["aaBB", " AaBB"]),
    "one pair of genes": (mixed(["AA", "Aa", "BB"]), ["aa", "bb"]),
    "days in digits": (
        mixed(pd.date_range("2030-12-27", periods=9).strftime("%Y%m%d"), "", "0"),
        ["20310102", "20320101"],
    ),
    "months in digits": (
        mixed(pd.date_range("2030-01-01", periods=15, freq="MS").strftime("%Y%m")),
        ["203101", "203212"],
    ),
    "days": (
        mixed(pd.date_range("2024-01-01", periods=9).strftime("%Y-%m-%d"), "?", "0000-00-00"),
        ["2024-01-03 00:00:00", "2024-01-03T00:00:01", "2024-01-05 00:00", ""],
    ),
    "times": (mixed(MOMENTS.strftime("%Y-%m-%dT%H:%M")), MOMENTS.strftime("%Y-%m-%d %H:%M:%S.%f")),
    "zones": (
        [each.tz_convert(ZONES[row % 5]).isoformat() for row, each in enumerate(MOMENTS)],
        [
            *MOMENTS.tz_convert("America/Lima").strftime("%Y-%m-%d %H:%M:%S%z"),
            *MOMENTS.strftime("%Y-%m-%dT%H:%M:%S.25Z"),
            "",
        ],
    ),
}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(path, header, cells):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        rows = ([cell, "ab"[row % 2]] for row, cell in enumerate(cells))
        csv.writer(file).writerows([[header, "y"], *rows])


def result_of(table, rules):
    """A stored result in which each rule's class is its position."""
    size = len(rules) + 1
    lines = [
        Line(rule, n, [0] * size, [1 / size] * size) for n, rule in enumerate([*rules, ALWAYS])
    ]
    listed = RuleList(Cells.of(table.X).columns, list(range(size)), lines)
    about = {"kind": "rules", "source": table.label, "target": "class"}
    data = Dataset(table.X, Classes.of(table.y), schema=Schema(table.conventions, table.forms))
    return about | vars(Inputs.of(data, table.X)) | {"rule_list": listed.to_dict()}


def applied(content, path):
    rows = NewRows(path, content["columns"], content["conventions"]).rows
    return predict_rules(stored_rules(content), rows)["prediction"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("kind", COLUMNS)
def test_every_condition_agrees_with_apply(kind):
    cells, new, *options = COLUMNS[kind]
    save("t.csv", "when", cells)
    save("new.csv", "when", [*cells, *new])
    table = load_table("t.csv", "y", keep=["when"], **dict(*options))
    tests = Terminals.of(Cells.of(table.X), 4, published=True).conditions
    at_most = [test for test in tests if test.operator != ">="]
    at_least = [test for test in reversed(tests) if test.operator != "<="]
    missing = Condition(0, MISSING)
    for rules in ([*at_most, missing], [*at_least[1:], negate(missing)], [negate(at_least[0])]):
        content = result_of(table, rules)
        assert sql_findings(content) == []
        expected = applied(content, "new.csv")
        for path, rows in (("t.csv", expected[:ROWS]), ("new.csv", expected)):
            found = everywhere(stored_sql(content), path)
            assert found == dict.fromkeys(found, rows)


@pytest.mark.parametrize(
    "header", [" Age ", "two\nlines", 'it\'s */ "a" /* `b`', "*/*/ --", "年齢"]
)
def test_the_files_own_header_is_used_and_its_absence_is_an_error(header):
    save("t.csv", header, AMOUNTS)
    table = load_table("t.csv", "y")
    content = result_of(table, [Condition(0, "<=", 0.0)])
    sql, frame = stored_sql(content), pd.DataFrame({header: AMOUNTS})
    assert in_sqlite(sql, frame) == in_duckdb(sql, "cases", frame) == applied(content, "t.csv")
    other = frame.set_axis(["other"], axis="columns")
    for query in (sql, RuleList.from_dict(content["rule_list"]).to_sql()):
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            in_sqlite(query, other)
        with pytest.raises(duckdb.BinderException):
            in_duckdb(query, "cases", other)


def test_a_typed_file_agrees_with_apply():
    frame = pd.DataFrame(
        {"at": MOMENTS.tz_convert("Asia/Tokyo"), "dose": AMOUNTS.astype("float32")}
    )
    frame.assign(y=mixed("ab")).to_parquet("t.parquet")
    table = load_table("t.parquet", "y")
    content = result_of(table, Terminals.of(Cells.of(table.X), 2, published=True).conditions[::2])
    sql, expected = stored_sql(content), applied(content, "t.parquet")
    assert in_duckdb(sql, "'t.parquet'") == in_sqlite(sql, frame) == expected


def test_a_workbooks_percentages_are_read_as_fractions_or_as_text():
    shares = pd.DataFrame({"share": np.arange(ROWS) * 7 % ROWS / 100, "y": mixed("ab")})
    with pd.ExcelWriter("t.xlsx") as book:
        shares.to_excel(book, index=False)
        for cell in book.sheets["Sheet1"]["A"]:
            cell.number_format = "0%"
    table = load_table("t.xlsx", "y", keep=["share"])
    content = result_of(table, Terminals.of(Cells.of(table.X), 30, published=True).conditions[::2])
    sql, expected = stored_sql(content), applied(content, "t.xlsx")
    for frame in (shares, shares.assign(share=shares["share"].map("{:.0%}".format))):
        assert in_sqlite(sql, frame) == in_duckdb(sql, "cases", frame) == expected


@pytest.mark.parametrize(("form", "code"), [("%d/%m/%Y", "sql_dates"), ("%H:%M", "sql_numbers")])
def test_what_sql_cannot_read_is_said_at_the_head_and_gives_no_class(form, code):
    save("t.csv", "when", mixed(MOMENTS.strftime(form), "?"))
    table = load_table("t.csv", "y")
    content = result_of(table, Terminals.of(Cells.of(table.X), 1, published=True).conditions[:1])
    (note,), sql = sql_findings(content), stored_sql(content)
    head = " ".join(line[3:] for line in sql[: sql.index("\nCASE")].splitlines())
    assert (note.code, note.columns) == (code, ["when"])
    assert str(note) in head
    text = pd.read_csv("t.csv", dtype=str)
    assert in_sqlite(sql, text) == in_duckdb(sql, "cases", text) == [*[None] * (ROWS - 1), 1]


def test_what_only_begins_like_a_number_is_missing():
    save("t.csv", "when", AMOUNTS)
    table = load_table("t.csv", "y")
    content = result_of(table, [Condition(0, "<=", 2.5), Condition(0, MISSING)])
    cells = ["2 500", "1.2.3", "2e", "2e+", "--1", "1-2", "nan", "", None, " 2.5 ", "-1e3", "+3."]
    sql, frame = stored_sql(content), pd.DataFrame({"when": cells})
    assert in_sqlite(sql, frame) == in_duckdb(sql, "cases", frame) == [*[1] * 9, 0, 0, 2]
