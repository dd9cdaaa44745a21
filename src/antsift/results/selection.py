"""The facts of an answer, under the keys that `antsift select --json` prints.

A field with a default is absent from older results, or filled in by a later step.
"""

from typing import Any, Literal

from pydantic import BaseModel

from antsift.checks.findings import Assumption, DataChecks
from antsift.evaluation.intervals import Estimate
from antsift.learning.dataset import Trend
from antsift.models.ranges import RangeRule
from antsift.tables.formulas import Operator
from antsift.targets import Label

Verdict = Literal["predicts", "weak", "needs_more_columns", "nothing"]
Json = dict[str, Any]


class SizeScore(BaseModel):
    """The held-out score with so many columns."""

    size: int
    score: float
    low: float = float("nan")
    high: float = float("nan")


class MenuEntry(SizeScore):
    recommended: bool = False


class CurvePoint(SizeScore):
    """`added` has the first few columns that this size adds."""

    added: list[str] = []
    fold_scores: list[float] = []
    range: RangeRule | None = None


class Scores(BaseModel):
    """Held-out figures in one metric: of the selection, all columns and the baseline, "trivial"."""

    metric: str
    verdict: Verdict
    heldout: dict[str, float]
    intervals: dict[str, list[float]]
    differences: dict[str, Estimate]
    curve: list[CurvePoint]
    menu: list[MenuEntry] = []
    #: On the selection: of each candidate, of "auto" and of a named model.
    models: dict[str, float] = {}


class NaiveScore(BaseModel):
    score: float
    difference: Estimate


class KeptColumn(BaseModel):
    """`folds` and `frequency` count the folds, and the share of colony runs, that chose it."""

    name: str
    folds: int
    frequency: float
    forced: bool
    cost: float | None
    stand_ins: list[tuple[str, float]] = []
    #: Its share of the lead over the baseline, which it has alike with `shared_with` others.
    shapley: dict[str, float] | None = None
    shared_with: int = 0
    importance: dict[str, float] | None = None
    dropped_with: int = 0
    score_without: float | None = None
    effect: list[Json] = []
    effect_sentence: str = ""
    effect_details: Json = {}
    swaps: list[Json] = []
    coefficients: list[Json] = []


class Constructed(BaseModel):
    """A formula of the model, and how many `folds` found one of the same columns.

    `adds` is what the folds gain by it in the held-out `metric`; None if none found it.
    """

    formula: str
    columns: list[str]
    operators: list[Operator]
    folds: int
    metric: str
    adds: Estimate | None


class CardLine(BaseModel):
    """A condition of a points score, in words and in parts."""

    condition: str
    points: int
    column: str
    kind: str
    test: str
    value: bool | float | str | None


class Answer(Scores):
    table: str
    credit: str
    target: str
    rows: int
    rows_used: int
    rows_tested: int
    unlabelled_rows: int
    duplicate_rows: int
    candidates: int
    task: str
    task_inferred: bool
    metric_named: bool = False
    positive: Label | None
    positive_class: Label | None = None
    model: str
    strategy: str
    tolerance: float | None = None
    seed: int
    folds: int
    group: str | None
    time: str | None
    weight: str | None = None
    event: str | None = None
    exposure: str | None = None

    selected: list[str]
    ranking: list[str] = []
    columns: list[KeptColumn]
    constructed: list[Constructed] = []
    fold_columns: list[list[str]] = []
    fold_sizes: list[int]
    stability: float | None = None
    cost: dict[str, float] | None
    sweep_best: dict[str, int | float]

    trivial_answer: Label
    scores: dict[str, float] = {}
    all_scores: dict[str, float] = {}
    score_intervals: dict[str, list[float]] = {}
    errors: Json
    #: The linear model's rate ratios or hazard ratios.
    ratios: list[Json] = []
    points: list[CardLine] = []
    risk_by_total: list[Json] = []
    range: dict[str, float] | None = None
    #: Each candidate's mean share in the folds' blends.
    model_weights: dict[str, float] = {}
    log_target: bool = False
    #: The score by which "auto" beats a named model by more than noise, and on which columns.
    beaten_by: Json | None = None

    #: The kept columns of whole numbers that are taken as categories.
    codes: list[str] = []
    #: For each kept column of free text, the words that tell most of each class, or either way.
    words: dict[str, dict[str, list[str]]] = {}
    trend: Trend | None = None
    series: str | None = None
    #: Under --time, the score of each forecast that needs no model, and the selection's lead.
    naive: dict[str, NaiveScore] = {}

    q_values: dict[str, float] = {}
    all_columns: list[Json] = []
    decisions: list[Json] = []
    explained: Json | None = None
    overlaps: list[Json] = []
    interaction: Json | None = None
    subgroups: dict[str, list[Json]] = {}
    worst_segment: Json | None = None
    range_bands: list[dict[str, float]] = []

    model_label: str = ""
    ignored: dict[str, str]
    suspicious: dict[str, str]
    checks: DataChecks = DataChecks()
    assumed: list[Assumption] = []
    other_scores: list[Json] = []
    warnings: list[str] = []
    notes: list[str] = []
    search_notes: list[str] = []
