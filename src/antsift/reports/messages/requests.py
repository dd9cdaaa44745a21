"""What a workflow cannot do with a target of some kind."""

_QUANTITY = (
    "The target {column!r} of {source} is a quantity, with {count:,} different values, and rules "
    "need classes. Group it into classes, or use `antsift select`."
)

WORDING = {
    "points_need_two_classes": "A points score is for two classes, or a time to an event. "
    "Drop {--model}.",
    "rules_of_quantity": _QUANTITY,
    "rules_of_numbers": _QUANTITY + " If the numbers are classes, add {--as-classes}.",
}
