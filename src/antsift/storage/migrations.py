"""What older releases stored, brought to today's shape as it is loaded.

No other module knows an old shape. What a release did not measure is None or empty, and what it
stored as a sentence becomes a finding with the code "text".
"""

import hashlib
import json
import re
import zipfile
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from antsift._utils.unicode import folded
from antsift.storage.records import Fields, Files

Json = dict[str, Any]

_UNIX, _WINDOWS = 3, 0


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


def _sentence(text: str, **values: Any) -> Json:
    return {"code": "text", "values": {"text": text, **values}}


def _reason(name: str, text: str) -> Json:
    """A reason for leaving a column out began with its kind, such as "identifier:"."""
    codes = {
        "identifier: it holds": "person",
        "identifier": "identifier",
        "row number": "row_number",
    }
    values = {
        "text": text,
        "kind": text.split(":", maxsplit=1)[0].removeprefix("left out "),
        "requested": bool(re.match(r"left out on request|the \w+ column:", text)),
        "recurs": text.endswith(("--group", "once or twice", "which recur")),
    }
    code = next((code for start, code in codes.items() if text.startswith(start)), "text")
    return {"code": code, "columns": [name], "values": values}


def upgrade_table(facts: Json) -> Json:
    """Up to format 3, a stored table's notes and reasons were sentences."""
    notes, reasons = facts.get("notes", []), facts.get("details", {}).get("ignored", {})
    notes[:] = [_sentence(note) if isinstance(note, str) else note for note in notes]
    reasons |= {name: _reason(name, why) for name, why in reasons.items() if isinstance(why, str)}
    return facts


def upgrade_run_record(content: Json) -> Json:
    """Return the content of a record in `data/runs` of any release, as today's would have it."""
    # Format 1 had no fingerprints. Its colony took the shortest route, with no parameter for it.
    parameters = content.get("parameters", {})
    parameters.get("replication", {}).setdefault("route", "shortest")
    for section in parameters.values():
        if isinstance(section, dict) and isinstance(section.get("cosine"), dict):
            section["cosine"].setdefault("route", "shortest")
    if "fingerprints" not in content:
        content["implied"] = {"aco_fs": {"cosine": {"route": "shortest"}}}
    return content


def upgrade_model(fields: Fields, arrays: dict[str, np.ndarray], version: int) -> None:
    """Change the fields and arrays of a model file of that `version` to what today's would hold."""
    if version < 4:
        for words in fields.get("coding", {}).get("words", {}).values():
            _fold_terms(words, arrays)


def has_format_3_identifier(fields: Fields, files: Files) -> bool:
    """Tell whether the identifier is the hash of a zip file of these parts, as it was then."""
    blank = fields | {"format_version": 3, "identifier": ""}
    members = {"record.json": json.dumps(blank).encode()} | files
    return any(_zip_hash(members, system) == fields["identifier"] for system in (_UNIX, _WINDOWS))


def _zip_hash(members: Files, system: int) -> str:
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, data in members.items():
            info = zipfile.ZipInfo(name)
            info.create_system = system
            archive.writestr(info, data)
    return hashlib.sha256(packed.getbuffer()).hexdigest()[:16]


def _fold_terms(words: Fields, arrays: dict[str, np.ndarray]) -> None:
    """Format 3 had terms in lower case, and composed or not as the version of pyarrow had it.

    Terms that are now one share their texts, and take the mean of their weights.
    """
    # Where letters were decomposed, the mark on a voiced kana became a word of its own.
    terms = [folded(re.sub(" (?=[\u3099\u309a])", "", term)) for term in words["terms"]]
    places, distinct = pd.factorize(np.array(terms, dtype=object))
    words["terms"] = distinct.tolist()
    if len(distinct) == len(terms):
        return
    idf, weights = arrays[words["idf"]], arrays[words["weights"]]
    if not (idf.shape == weights.shape[:-1] == places.shape and weights.dtype == float):
        raise ValueError("These arrays are not those of the terms.")
    shares = np.exp(1 - idf)
    totals = np.bincount(places, shares)
    merged = np.zeros((len(distinct), weights.shape[1]))
    np.add.at(merged, places, weights * (shares / totals[places])[:, None])
    arrays[words["idf"]], arrays[words["weights"]] = 1 - np.log(totals), merged
