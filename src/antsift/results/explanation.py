"""What the kept columns do for a selection's model, and where that model fails."""

from typing import Any

from pydantic import BaseModel

from antsift.results.scores import Score

#: A column is related to the target if its q-value is at most this.
RELATED_AT = 0.1
ROLES = ("kept", "stand-in", "related but not needed", "no evidence", "left out")


class Interval(BaseModel):
    """A difference in score, with its 95% interval."""

    value: float
    low: float
    high: float


class Share(Interval):
    """A part of the selection's lead over the baseline, and its `fraction`, from 0 to 1."""

    fraction: float


class Overlap(Share):
    """The share of kept columns that count as one set."""

    columns: list[str]


class Swap(BaseModel):
    """Another column in a kept one's place. It `passes` if it wins back what is lost."""

    name: str
    similarity: float
    score: float
    loss: Interval
    passes: bool


class ColumnExplanation(BaseModel):
    """What one kept column does. What was not measured is None or empty."""

    name: str
    #: Its share of the lead: an equal part of its set's, if it is `shared_with` others.
    shapley: Share | None = None
    shared_with: int = 0
    #: What is lost when it is dropped, together with `dropped_with` others.
    importance: Interval | None = None
    dropped_with: int = 0
    score_without: float | None = None
    swaps: list[Swap] = []
    #: The name and similarity of each swap that passes.
    stand_ins: list[tuple[str, float]] = []
    #: The `points`, the `sentence` and the other fields of its `antsift.inspection.Effect`.
    effect: list[dict[str, Any]] = []
    effect_sentence: str = ""
    effect_details: dict[str, Any] = {}
    #: For a linear model, its `slopes`, each with its "scale".
    coefficients: list[dict[str, Any]] = []


class ColumnRole(BaseModel):
    """A column of the table, with one of the `ROLES`.

    It is `covered_by` a kept one if it adds nothing to the kept columns, and that one is why.
    """

    name: str
    role: str
    missing: float | None
    score_alone: float | None = None
    q_value: float | None = None
    covered_by: str | None = None


class Method(BaseModel):
    """The refits that measured losses and swaps, and the share of columns that few folds kept."""

    metric: str
    model: str
    score: float | None
    folds: int
    rows: int
    rows_trained: int
    rows_tested: int | None
    other_columns: Share | None


class Interaction(BaseModel):
    """Columns that act together. For two, `table` has the mean prediction by their `labels`."""

    columns: list[str]
    target: str
    labels: list[list[str]] | None
    table: list[list[float]] | None


class Calibration(BaseModel):
    """The mean prediction beside what was observed."""

    predicted: float
    observed: Score


class Mistakes(BaseModel):
    """The mean `error` of some `rows`, and that of like rows `elsewhere`, if there are any."""

    rows: int
    error: float
    elsewhere: float | None


class Subgroup(BaseModel):
    """The held-out figures of the rows with one `value` of a column."""

    value: Any
    rows: int
    metric: str
    score: float | None
    low: float | None
    high: float | None
    rates: dict[str, Score | None]
    calibration: Calibration | None
    #: The "misses" and "false_alarms" if one class is sought, or else the "errors".
    mistakes: dict[str, Mistakes] = {}


class WorstSegment(BaseModel):
    """The rows with one `value` of a kept column, which are clearly `worse` in some `mistakes`.

    `error` and `error_elsewhere` are those of the first of them.
    """

    column: str
    value: Any
    rows: int
    error: float
    error_elsewhere: float
    segments_tried: int
    mistakes: dict[str, Mistakes] = {}
    worse: list[str] = []


class Explanation(BaseModel):
    """`columns` is in the order of the selection."""

    columns: list[ColumnExplanation]
    overlaps: list[Overlap]
    interaction: Interaction | None
    explained: Method | None
    q_values: dict[str, float]
    all_columns: list[ColumnRole]
    #: For each "class" of interest, the fields of its `antsift.inspection.DecisionCurves`.
    decisions: list[dict[str, Any]]
    subgroups: dict[str, list[Subgroup]]
    worst_segment: WorstSegment | None
