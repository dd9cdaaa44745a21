"""What the selector sampled, and why it kept many columns, in words."""

from collections.abc import Callable

from antsift.findings import Finding


def _selected_on_sample(finding: Finding, used: int, rows: int, by_class: bool) -> str:
    rare = ", in which rare classes have more than their share" if by_class else ""
    return f"Columns were chosen on a sample of {used:,} of the {rows:,} rows{rare}."


WORDING: dict[str, str | Callable[..., str]] = {
    "selected_on_sample": _selected_on_sample,
    "interactions_on_sample": (
        "Columns that matter only together were sought in {rows:,} sampled rows."
    ),
    "interactions_on_shortlist": (
        "Only the {tested:,} columns that do best alone were also tested together with others."
    ),
    "kept_default_limit": (
        "No small subset will do: shorter lists scored worse, or changed with the rows. "
        "So {kept:,} columns were kept, the default limit for a table with more columns "
        "than rows. A maximum number of features replaces that limit."
    ),
    "kept_many": (
        "No small subset will do: fewer than {kept:,} columns scored worse. A larger "
        "tolerance trades score for fewer columns."
    ),
}
