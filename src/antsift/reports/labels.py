"""What `antsift label` says about its result."""

from typing import Any

from antsift.reports.options import option
from antsift.tables.names import counted, listing

_CLASSES_SHOWN = 8
_ROWS_SHOWN = 30
_MANY_LABELS = 20


def label_lines(result: dict[str, Any]) -> list[str]:
    """Return the state of the labels, the predictions and the next rows, a sentence to a line."""
    given, asked = result["given"], result["rows_to_label"]
    n_given = sum(given.values())
    classes = [f"{name[:40]} {rows:,}" for name, rows in given.items()]
    lines = [
        f"{result['source']}: {n_given:,} of {counted(result['rows'], 'row')} have a label for "
        f"{result['target']!r}" + (f" ({_first(classes, _CLASSES_SHOWN)})." if given else ".")
    ]
    if result["answers"]:
        lines.append(f"{result['answers']:,} of those came from the sheets of earlier runs.")
    if result["ignored"]:
        left_out = [f"{name!r} ({kind})" for name, kind in result["ignored_kinds"].items()]
        listed = _first(left_out, _CLASSES_SHOWN)
        lines.append(f"Not learnt from: {listed}. {option('keep')} brings one back.")
    once = [name for name, rows in given.items() if rows == 1]
    if once and n_given >= _MANY_LABELS:
        lines.append(f"Used only once, so check the spelling: {listing(once)}.")
    if n_given == result["rows"]:
        lines.append("No label is blank, so there is nothing to ask or predict.")
    elif len(given) < 2:
        lines.append("Nothing is predicted until two classes have a label.")
    else:
        lines.append(f"Predicted {counted(result['predicted'], 'blank')}.")
    if result["check"]:
        lines += _check_lines(**result["check"])
    if asked:
        lines.append(f"Label next, by row number: {_first(list(map(str, asked)), _ROWS_SHOWN)}.")
    return lines


def _check_lines(rows: int, right: int, commonest: int, beats_baseline: bool = True) -> list[str]:
    if right <= commonest:
        caution = "Warning: that is no better. Label more rows before you trust the predictions."
    elif not beats_baseline:
        caution = "Warning: that lead may be chance. Label more rows to be sure of it."
    else:
        caution = "Labelled rows are no random sample, so the blanks may fare better or worse."
    return [
        f"Held out, {right:,} of {rows:,} labelled rows are predicted rightly; "
        f"always naming the commonest class gets {commonest:,}.",
        caution,
    ]


def _first(items: list[str], most: int) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
