"""The answer of `select`, in parts. A part's fields have the names that `--json` prints."""

from pydantic import BaseModel

from antsift.evaluation.intervals import Estimate
from antsift.learning.dataset import Trend
from antsift.results.explanation import Explanation
from antsift.results.findings import Findings
from antsift.results.model_summary import ModelSummary
from antsift.results.options import Settings
from antsift.results.scores import Scores
from antsift.tables.formulas import Operator


class Source(BaseModel):
    """The table that was asked about, and how much of it was used."""

    table: str
    credit: str
    target: str
    rows: int
    rows_used: int
    rows_tested: int
    unlabelled_rows: int
    duplicate_rows: int
    candidates: int


class KeptColumn(BaseModel):
    """`folds` and `frequency` count the folds, and the share of colony runs, that chose it."""

    name: str
    folds: int
    frequency: float
    forced: bool
    cost: float | None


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


class Selection(BaseModel):
    """The columns to keep, how they are taken, and what the folds kept."""

    selected: list[str]
    ranking: list[str]
    columns: list[KeptColumn]
    constructed: list[Constructed]
    #: If columns have costs, the total for "selected" and for "all_features".
    cost: dict[str, float] | None
    #: The "size" and "score" at the top of the selector's own sweep, which is not held out.
    sweep_best: dict[str, int | float]

    #: The kept columns of whole numbers that are taken as categories.
    codes: list[str]
    #: For each kept column of free text, the words that tell most of each class, or either way.
    words: dict[str, dict[str, list[str]]]
    trend: Trend | None

    folds: int
    fold_columns: list[list[str]]
    fold_sizes: list[int]
    #: The mean Jaccard overlap of the folds' lists.
    stability: float | None

    def column(self, name: str) -> KeptColumn:
        return self.columns[self.selected.index(name)]


class Answer(BaseModel):
    """All that `select` found out about one table."""

    source: Source
    question: Settings
    selection: Selection
    scores: Scores
    model: ModelSummary
    explanation: Explanation
    findings: Findings
