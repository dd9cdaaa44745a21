"""Results of older formats, brought to today's shape as they are loaded."""

from typing import Any

Json = dict[str, Any]


def upgrade_result(content: Json) -> Json:
    """Return the content of a `result.json` of any release, as today's would have it."""
    if content.get("kind") == "selection" and "assumed" not in content.get("answer", ["assumed"]):
        _upgrade_selection(content)
    if content.get("kind") == "rules" and "heldout" in content and "mined_for" not in content:
        _upgrade_rules(content)
    return content


def _upgrade_selection(content: Json) -> None:
    """Up to format 3, `metric` stayed accuracy where the headline was in ROC AUC."""
    answer = content["answer"]
    parts = [*answer.get("constructed", []), *answer.get("other_scores", [])]
    parts += [part for each in answer.get("subgroups", {}).values() for part in each]
    for part in [*parts, *_second_scores(content), *_second_scores(answer)]:
        part.setdefault("metric", answer["metric"])
    answer |= answer.pop("leading", None) or {}
    answer.setdefault("warnings", [each["text"] for each in _leak_warnings(answer)])


def _upgrade_rules(content: Json) -> None:
    heldout, metric = content["heldout"], content["metric"]
    content["mined_for"], heldout["decides"] = metric, heldout["beats_trivial"]
    content.setdefault("checks", {"warnings": _leak_warnings(content)})
    for score in _second_scores(content):
        score["metric"] = metric
    area = heldout.get("scores", {}).get("roc_auc")
    if metric == "accuracy" and heldout.get("skewed") and area:
        predicts = heldout["verdict"] != "nothing"
        content["metric"] = "roc_auc"
        heldout |= {
            "score": area["value"],
            "interval": [area["low"], area["high"]],
            "trivial": area["baseline"],
            "beats_trivial": predicts,
            "verdict": "predicts" if predicts else "nothing",
        }


def _second_scores(holder: Json) -> list[Json]:
    warnings = holder.get("checks", {}).get("warnings", [])
    return [warning["score"] for warning in warnings if warning.get("score")]


def _leak_warnings(holder: Json) -> list[Json]:
    """Format 1 had no warnings, only its suspicious columns."""
    return [
        {
            "kind": "leak",
            "columns": [name],
            "headline": True,
            "text": f"Column {name!r} is suspicious, as {reason}. If it is only known once the "
            "target is, these scores will not hold on new rows: run again with --ignore.",
        }
        for name, reason in holder.get("suspicious", {}).items()
    ]
