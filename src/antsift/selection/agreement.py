"""The safeguard on the count: a list is long enough once it predicts as the longest one does.

Rows flatter the score of the columns that they chose, but not that agreement.
"""

import numpy as np
import pandas as pd

from antsift.selection.feedback.base import paired_error
from antsift.selection.problem import Problem

# The squared difference between predictions that agree, as a share of the baseline's loss.
_DIFFERENCE = 0.02
# A win by so many standard errors is clear.
_CLEAR = 3.0
_MOST_ROWS, _MOST_COLUMNS = 1000, 1000


def agree(short: np.ndarray, longest: np.ndarray, guess: np.ndarray, tolerance: float) -> bool:
    """Tell from the weighted errors of two lists, and the baseline's, whether the lists agree.

    `tolerance` is the share of the longest list's lead over the baseline that may differ too.
    """
    baseline = np.sum(guess**2)
    lead = max(baseline - np.sum(longest**2), 0)
    return bool(np.sum((short - longest) ** 2) <= _DIFFERENCE * baseline + tolerance * lead)


def beats(short: np.ndarray, longest: np.ndarray, *, clearly: bool = False) -> bool:
    """Tell from the weighted errors of two lists whether the short one has the lower loss."""
    own, other = (short**2).sum(axis=1), (longest**2).sum(axis=1)
    return bool(own.sum() + clearly * _CLEAR * paired_error(own, other) < other.sum())


def are_mostly_noise(
    problem: Problem, features: np.ndarray, rows: np.ndarray, predicted: np.ndarray
) -> bool:
    """Tell whether the typical feature follows the rows' predictions no more than by chance.

    Features that share their signal with the kept ones do follow them, and steady a model.
    """
    rng = problem.rng()
    sample = rng.permutation(len(rows))[:_MOST_ROWS]
    columns = problem.columns_of(rng.permutation(features)[:_MOST_COLUMNS])
    X = _standardised(problem.standardised(rows[sample], columns))
    # By chance each has a mean of 1, and a median under a half.
    chi_squares = ((X.T @ _standardised(predicted[sample])) ** 2).mean(axis=1) / len(sample)
    by_feature = pd.Series(chi_squares).groupby(problem.features[columns]).mean()
    return bool(by_feature.median() < 1 + 4 / len(by_feature))


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
