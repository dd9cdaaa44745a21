"""Why a model cannot be read, applied or exported as was asked."""

from antsift.errors import suggest
from antsift.findings import Finding
from antsift.reports.wording import fill

_EXPORT_WHOLE = "Export to a .antsift file instead."
_NAME_ANOTHER = "Name a file that antsift wrote."


def _unknown_class(finding: Finding, label: str, classes: list[str]) -> str:
    return f"The target has no class {label!r}. {suggest(label, classes)}"


def _level_out_of_reach(finding: Finding, level: float, least: float, most: float) -> str:
    return fill(
        "This result's held-out rows vouch for a {--level} {span}, not {level:g}. For a higher "
        "one, select again with more rows.",
        span=f"from {least:g} to {most:g}" if least < most else f"of {most:g}",
        level=level,
    )


WORDING = {
    "record_unreadable": "Cannot read {path}: {reason}.",
    "record_damaged": "{path} is damaged, or antsift did not write it. Make or copy it again.",
    "record_too_large": (
        "{path} unpacks to {mebibytes:,.0f} MiB, more than the limit of {limit:,.0f}. "
        + _NAME_ANOTHER
    ),
    "record_too_complex": "{path} describes far more than such a file can hold. " + _NAME_ANOTHER,
    "rows_without_names": "New rows need the names of their columns. Give a frame or a dict.",
    "rows_of_unequal_columns": "The new rows' columns differ in length. Make them alike.",
    "no_rows_to_predict": "There are no rows to predict. Give at least one.",
    "model_has_no_classes": "This result predicts no classes. Drop {--positive}.",
    "model_lacks_class": _unknown_class,
    "model_has_no_range": "This result gives no range around a prediction. Drop {--level}.",
    "level_out_of_reach": _level_out_of_reach,
    "model_has_no_reasons": (
        "This result gives no reasons: a rule list's reason is the rule that matched, and a "
        "selection by an earlier antsift needs antsift select to be run again."
    ),
    "model_file_exists": "{path} exists already, and is never overwritten. Name another file.",
    "threshold_out_of_range": "{--threshold} must be a number from 0 to 1, not {given}.",
    "positive_without_threshold": "{--positive} names the class of a {--threshold}. Add one.",
    "model_holds_rows": (
        "A model of {--model:{model}} is made of training rows, so it is not exported. Select "
        "again with {--model:auto}."
    ),
    "onnx_output_name": (
        "The column {column!r} has the name of an ONNX output. Rename it and select again, or "
        "export to a .antsift file."
    ),
    "onnx_column_part": "ONNX cannot express the {part} of the column {column!r}. " + _EXPORT_WHOLE,
    "onnx_model_step": "ONNX cannot express the model's step {step}. " + _EXPORT_WHOLE,
    "onnx_model_part": "ONNX cannot express the model's part {part}. " + _EXPORT_WHOLE,
}
