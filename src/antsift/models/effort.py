"""How much work goes into one fit."""

from dataclasses import dataclass

from antsift.tables.forms import FEWEST_ROWS_NAMED


@dataclass(frozen=True)
class Effort:
    """The size of a fit. The learners, and the way of choosing among them, stay the same.

    Inner folds are fitted until there are `folds`, or they have validated `validated_rows`. The
    forest has `trees` in each, and 0 leaves a blend its quick candidates. `threads` of them are
    fitted at once, which does not change the result.
    """

    folds: int
    validated_rows: int
    trees: int
    landmarks: int
    #: If set, the kernel model predicts by one fit on all rows with so many, not by the folds'.
    final_landmarks: int = 0
    threads: int = 1
    #: Categories with fewer rows are pooled. In a fold, the row that is tested makes up the number.
    category_rows: int = FEWEST_ROWS_NAMED - 1


# The model that is stored. The held-out score comes from smaller fits, so it errs low.
FINAL = Effort(
    folds=5,
    validated_rows=10_000,
    trees=20,
    landmarks=400,
    final_landmarks=1_500,
    category_rows=FEWEST_ROWS_NAMED,
)
# The selection and all columns, in each outer fold.
SCORING = Effort(folds=3, validated_rows=750, trees=12, landmarks=400)
# Whether a list of columns predicts as all do.
AGREEMENT = Effort(folds=5, validated_rows=80, trees=0, landmarks=150)
# Other numbers of columns.
SKETCH = Effort(folds=2, validated_rows=40, trees=0, landmarks=150)
