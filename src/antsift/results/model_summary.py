"""What a selection's model is made of, as far as a reader is told."""

from typing import Any

from pydantic import BaseModel


class CardLine(BaseModel):
    """A band of one column on a points score, in words and in parts.

    The `test` is "between" the first `value` and just under the second, where None is no limit;
    "in" or "not in" some categories; or "missing", which also takes any category that is not in
    `value`, if that is a list. Cards of format 3 have "<=", ">=" and "=" instead, which overlap.
    """

    condition: str
    points: int
    column: str
    kind: str
    test: str
    value: list[bool | float | str | None] | bool | float | str | None
    #: The training rows in the band.
    rows: int | None = None


class RangeBand(BaseModel):
    """How far the range reaches on either side of a prediction."""

    prediction: float
    half_width: float


class ModelSummary(BaseModel):
    """A list is empty unless the model is of the kind that has it."""

    #: Each candidate's mean share in the folds' blends, and whether most learnt logarithms.
    model_weights: dict[str, float]
    log_target: bool
    #: For a low, a middling and a high prediction of a quantity.
    range_bands: list[RangeBand]
    #: Hazard, rate or odds ratios: see `inspection.ratios.column_ratios`.
    ratios: list[dict[str, Any]]
    #: A points score's bands. Totals from "total" to "highest_total" share their risks, and have
    #: their training "rows" and "events", and under "observed" each risk's value and interval.
    points: list[CardLine]
    risk_by_total: list[dict[str, Any]]
    #: The least and the greatest training value of each number on the card, rounded.
    valid_ranges: dict[str, list[float]] = {}
