"""The pipelines `rules` and `label` give the files of their commands."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from antsift.commands.main import main
from antsift.commands.running import run_pipeline
from tests.tables.patients import patients

ENTRIES = {
    "rules": {"rules_sql": "rules.sql", "rules_page": "report.html"},
    "label": {"label_questions": "to_label.csv", "label_predictions": "predictions.csv"},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ENTRIES)
def test_a_pipeline_stores_what_its_command_writes(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = patients(80)
    frame.loc[60:, "outcome"] = None
    frame.to_csv("t.csv", index=False)
    arguments = [name, "t.csv", "--target", "outcome", "--workers", "1", "--json"]
    printed = CliRunner().invoke(main, arguments, catch_exceptions=False).stdout
    parameters = {"table": "t.csv", "target": "outcome", "n_jobs": 1}
    catalog = run_pipeline(name, parameters, tmp_path).catalog
    for entry, file in ENTRIES[name].items():
        written = Path(json.loads(printed)["result"], file)
        assert catalog[f"t.{entry}"].path.read_bytes() == written.read_bytes()
