"""How much work goes into one fit of the blend."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """The size of a fit. The candidates, and the way of choosing among them, stay the same.

    Attributes
    ----------
    folds, validated_rows : int
        Inner folds are fitted until there are so many, or they have validated so many rows.
    trees : int
        The forest's, in each inner fold; 0 leaves the forest out.
    landmarks : int
        The kernel model's.
    threads : int
        How many inner folds are fitted at once. The result does not depend on it.
    """

    folds: int
    validated_rows: int
    trees: int
    landmarks: int
    threads: int = 1


# The model that `apply` uses. The held-out score comes from smaller fits, so it errs low.
FINAL = Effort(folds=5, validated_rows=10_000, trees=20, landmarks=700)
# The selection and all columns, in each outer fold.
SCORING = Effort(folds=3, validated_rows=750, trees=12, landmarks=400)
# Other numbers of columns.
SKETCH = Effort(folds=2, validated_rows=40, trees=0, landmarks=150)
