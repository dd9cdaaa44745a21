"""A stored result of either kind as the commands give it: JSON, lines and a page."""

import json
from typing import Any

from antsift.reports import rules as rules_text
from antsift.reports.answer_page import answer_page
from antsift.reports.answer_terminal import terminal_lines
from antsift.reports.findings import assumed_lines
from antsift.results.rules import StoredRules
from antsift.results.stored import Stored, StoredSelection

_OF_RULES = {"rows", "target", "metric", "positive", "heldout", "checks", "ignored", "assumed"}


def json_of(stored: Stored) -> dict[str, Any]:
    """Return the facts, without those that only the plots need."""
    if isinstance(stored, StoredRules):
        return json.loads(
            stored.model_dump_json(include={*_OF_RULES, "mined_for", "suspicious", "notes"})
        ) | {
            "warnings": rules_text.warnings_about(stored),
            "n_conditions": stored.rules.n_conditions,
            "rules": json.loads(stored.rules.to_frame().to_json(orient="records")),
        }
    assert isinstance(stored, StoredSelection)
    answer = json.loads(json.dumps(stored.answer.model_dump(), default=lambda v: v.tolist()))
    for plotted in ("points", "roc"):
        answer["errors"].pop(plotted, None)
    for decision in answer["decisions"]:
        decision.pop("curve", None)
    return answer


def stored_json(stored: Stored) -> dict[str, Any]:
    """Return the content of `result.json`."""
    return stored.model_dump(exclude={"reserve", "unit_column"})


def lines_of(stored: Stored) -> list[str]:
    if isinstance(stored, StoredSelection):
        return terminal_lines(stored.answer)
    assert isinstance(stored, StoredRules)
    return [
        f"{rules_text.headline(stored)}.",
        *rules_text.score_sentences(stored),
        *assumed_lines(stored.assumed),
        *(f"Warning: {warning}" for warning in rules_text.warnings_about(stored)),
        f"\n{stored.rules.to_text(stored.positive)}\n",
        f"The first rule that matches decides. {rules_text.method_sentence(stored)}",
    ]


def page_of(stored: Stored) -> str:
    if isinstance(stored, StoredSelection):
        return answer_page(stored.answer)
    assert isinstance(stored, StoredRules)
    return rules_text.rules_page(stored)
