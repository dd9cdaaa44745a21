"""`antsift rules`: from a table to a list of if-then rules and its held-out score."""

import json
import shlex
from pathlib import Path
from typing import Any

import click

from antsift.commands.folders import RESULT_FILE
from antsift.commands.options import column_options, reading_options, say, warn
from antsift.commands.running import worker_options
from antsift.commands.table_command import TableCommand
from antsift.storage import read_json

_SQL_FILE, _REPORT_FILE = "rules.sql", "report.html"
_FILES = {_SQL_FILE: "rules_sql", _REPORT_FILE: "rules_page", RESULT_FILE: "rules_result"}
_JSON_KEYS = ("rows", "target", "metric", "heldout", "ignored", "suspicious", "notes")


@click.command("rules")
@click.argument("table")
@click.option("--target", metavar="COLUMN", help="The column of classes.  [default: the last]")
@click.option("--out", metavar="DIR", help="Where results go.  [default: antsift-TABLE-rules]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
@click.option("--max-conditions", type=int, metavar="N", help="The most conditions in the list.")
@click.option(
    "--metric",
    metavar="NAME",
    help="accuracy (the default), or balanced_accuracy for rare classes.",
)
@click.option("--strategy", metavar="NAME", help="covering (the default), or published.")
@click.option(
    "--min-gain",
    type=float,
    metavar="SHARE",
    help="The share of guessing's errors that each condition must put right.  [default: 0.0005]",
)
@click.option("--as-classes", is_flag=True, help="Take a target of many numbers as classes.")
@column_options
@click.option("--group", metavar="COLUMN", help="Never test on a group that was trained on.")
@click.option("--time", metavar="COLUMN", help="Predict later rows from earlier ones.")
@click.option("--folds", type=int, metavar="N", help="Held-out folds.  [default: 5]")
@reading_options
@worker_options
def command(
    table: str, out: str | None, as_json: bool, reading: dict[str, Any], **options: Any
) -> None:
    """Mine a short list of if-then rules from TABLE, and score it on held-out rows.

    TABLE is a CSV, TSV, Excel, Parquet or ARFF file, a folder of them, or openml:ID. The list is
    stored for `antsift apply`, and as SQL. Run the same command again to resume.
    """
    _RULES.run(table, out, as_json, options | reading)


def _json_object(folder: Path) -> dict[str, Any]:
    from antsift.reports.rules import warnings_about
    from antsift.rules.stored import stored_rules

    content = read_json(folder / RESULT_FILE)
    rules = stored_rules(content)
    paths = {"report": folder / _REPORT_FILE, "sql": folder / _SQL_FILE, "result": folder}
    return {
        **{key: content[key] for key in _JSON_KEYS},
        "warnings": warnings_about(content),
        "n_conditions": rules.n_conditions,
        "rules": json.loads(rules.to_frame().to_json(orient="records")),
        **{key: str(path.absolute()) for key, path in paths.items()},
    }


def _print_result(folder: Path) -> None:
    from antsift.reports.rules import headline, notes_about, score_sentences, warnings_about
    from antsift.rules.stored import stored_rules

    content = read_json(folder / RESULT_FILE)
    for note in notes_about(content):
        warn(note)
    say(f"{headline(content)}. The first rule that matches decides.\n")
    say(f"{stored_rules(content)}\n")
    for sentence in score_sentences(content):
        say(sentence)
    for warning in warnings_about(content):
        say(f"Warning: {warning}")
    say(f"\nReport:        {folder / _REPORT_FILE}")
    say(f"SQL:           {folder / _SQL_FILE}")
    say(f"For new rows:  antsift apply {shlex.quote(str(folder))} NEW_TABLE")


_RULES = TableCommand("rules", "-rules", _FILES, _json_object, _print_result)
