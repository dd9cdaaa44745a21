"""The kind of a target for which no option names one: classes, grades, a count or a quantity."""

import re

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression, RidgeCV

from antsift.checks.quick_model import FOLDS, ROWS
from antsift.findings import Finding
from antsift.learning.splitter import Splitter, draw_rows
from antsift.tables.encoding import is_categorical
from antsift.tables.names import match_key
from antsift.tables.parsing.labels import match_labels
from antsift.tables.preprocessing import ScaledEncoder
from antsift.tables.table import Table
from antsift.tables.target import Task, infer_task
from antsift.targets.grades import Grades
from antsift.targets.links import through
from antsift.targets.rates import LEAST_EVENTS

_SCALES = (
    "none, very low, low, medium, moderate, middle, mid, high, very high",
    "none, mild, moderate, severe",
    "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "never, rarely, seldom, sometimes, often, usually, always",
)
_COLUMNS = 30
_MOST_GRADES = 20
# The share of the unordered model's gain that the ordered one, with far fewer terms, must reach.
_ORDERED_SHARE = 0.85
# A long tail of counts is seldom a list of codes, so classes must also gain this much log loss.
_LONG_TAIL, _COUNT_MARGIN = 6, 0.1


def infer_kind(
    table: Table, X: pd.DataFrame, rng: np.random.Generator
) -> tuple[Task, list[str], list[Finding]]:
    """Return the task, the order of its grades if it has any, and what was assumed.

    `X` has the candidate columns.
    """
    y, by_type = table.y, infer_task(table.y)

    def assumed(kind: str, **values: object) -> list[Finding]:
        return [Finding(code=kind, columns=[str(y.name)], values=values, undo={"task": by_type})]

    if y.nunique() < 3 or y.dtype.kind in "mM":
        return by_type, [], []
    if stored := table.form(str(y.name)).order:
        present = match_labels(stored, [str(label) for label in y.unique()])
        order = [label for label in present.values() if label]
        if len(order) == y.nunique():
            return "ordinal", order, assumed("rating", evidence="stored")
    if is_categorical(y):
        order = _order_of_words(list(map(str, y.unique())))
        return (
            ("ordinal", order, assumed("rating", evidence="words")) if order else (by_type, [], [])
        )

    values = y.to_numpy(float)
    count = assumed("count", whole=not (values % 1).any())
    if by_type == "regression":
        return ("count", [], count) if _has_long_tail_from_zero(values) else (by_type, [], [])
    is_count = _thins_out_like_a_count(values)
    # Any three classes lie roughly in some order.
    if y.nunique() == 3 and not is_count:
        return by_type, [], []
    margin = _COUNT_MARGIN if is_count and y.nunique() >= _LONG_TAIL else 0.0
    is_ordered = _fits_in_order(X, Grades.of(y), margin, rng)
    if is_ordered is False:
        return by_type, [], []
    if is_count:
        return "count", [], count
    if y.nunique() > _MOST_GRADES:
        return "regression" if is_ordered else by_type, [], []
    if is_ordered or _is_shared_like_a_scale(values):
        return "ordinal", [], assumed("rating", evidence="fit" if is_ordered else "shares")
    return by_type, [], []


def _order_of_words(labels: list[str]) -> list[str]:
    by_word = {re.sub("[_-]", " ", match_key(label)): label for label in labels}
    for scale in _SCALES:
        if by_word.keys() <= set(words := scale.split(", ")) and len(by_word) == len(labels):
            return [by_word[word] for word in words if word in by_word]
    return []


def _skew(values: np.ndarray) -> float:
    """The skewness, to which a few wild values add nothing."""
    tamed = np.minimum(values, np.sort(values)[-1 - min(5, len(values) // 100 + 1)])
    return float(stats.skew(tamed)) if np.ptp(tamed) else 0.0


def _has_long_tail_from_zero(values: np.ndarray) -> bool:
    """Whole numbers that start at 0 or 1, or amounts that are often 0, with a long tail."""
    if values.min() < 0 or np.count_nonzero(values) < LEAST_EVENTS or _skew(values) < 1:
        return False
    if np.mean(values == 0) > 0.2:
        return True
    # A price or a wage may be whole too, but hardly ever a handful.
    return bool(not (values % 1).any() and values.min() <= 1 and np.mean(values <= 10) > 0.05)


def _thins_out_like_a_count(values: np.ndarray) -> bool:
    """Few whole numbers that lean to the right, and peter out where a scale would end."""
    distinct, sizes = np.unique(values, return_counts=True)
    if distinct[0] < 0 or np.count_nonzero(values) < LEAST_EVENTS or stats.skew(values) < 0.1:
        return False
    if not _are_mostly_consecutive(distinct[:_LONG_TAIL]) or sizes[-1] > max(2, len(values) / 50):
        return False
    if len(distinct) == 3:
        return bool(distinct.tolist() == [0, 1, 2] and sizes[0] > sizes[1] > sizes[2])
    # Scales run from 1 to 10 at most, and a count's variance is about its mean, or more.
    is_spread = distinct[-1] > 10 and values.var() > values.mean() / 2
    return bool(distinct[0] == 0 or (is_spread and _have_one_peak(sizes)))


def _is_shared_like_a_scale(values: np.ndarray) -> bool:
    """Five or more numbers whose shares rise to a peak and fall again, as codes' seldom do."""
    distinct, sizes = np.unique(values, return_counts=True)
    if len(distinct) < 5 or not _are_mostly_consecutive(distinct):
        return False
    is_uneven = stats.chisquare(sizes).pvalue < 0.001
    return bool(is_uneven and 0 < sizes.argmax() < len(sizes) - 1 and _have_one_peak(sizes))


def _are_mostly_consecutive(distinct: np.ndarray) -> bool:
    return bool(np.mean(np.diff(distinct) == 1) >= 0.5)


def _have_one_peak(sizes: np.ndarray) -> bool:
    """Tell whether the sizes rise to their largest and then fall, but for chance."""
    towards_peak = np.where(np.arange(len(sizes) - 1) < sizes.argmax(), 1, -1)
    return bool((np.diff(sizes) * towards_peak > -2.5 * np.sqrt(sizes[1:] + sizes[:-1])).all())


def _fits_in_order(
    X: pd.DataFrame, grades: Grades, margin: float, rng: np.random.Generator
) -> bool | None:
    """Tell whether proportional odds predict held-out rows about as well as unordered classes do.

    Those must be better by more than `margin` in log loss. Return None if the columns cannot tell.
    """
    if X.empty:
        return None
    rows = draw_rows(grades, ROWS, rng)
    ordered, unordered = _held_out_gains(X.iloc[rows], grades.take(rows), rng)
    falls_short = ordered.mean() < _ORDERED_SHARE * unordered.mean()
    if falls_short and _exceeds(unordered, 0) and _exceeds(unordered - ordered, margin):
        return False
    return True if _exceeds(ordered, 0) and not falls_short else None


def _exceeds(gains: np.ndarray, margin: float) -> bool:
    """Tell whether the mean is above `margin`, and above 0 beyond chance."""
    return bool(gains.mean() > max(margin, 2 * stats.sem(gains)))


def _held_out_gains(X: pd.DataFrame, grades: Grades, rng: np.random.Generator) -> np.ndarray:
    """Return each row's gain in log likelihood over the shares: with an order, and without."""
    encoded = ScaledEncoder().fit_transform(X)
    gains = np.zeros((2, len(grades)))
    for train, test in Splitter(int(rng.integers(2**31))).split(grades, FOLDS):
        known, truth = grades.take(train), grades.values[test]
        if not known.varies:
            continue
        features = encoded[:, _strongest(encoded[train], known)]
        shares = (known.matrix.sum(axis=0) + 0.5) / (len(train) + grades.n_classes / 2)
        for gain, model in zip(gains, (_ordered, _unordered), strict=True):
            chances = model(features[train], known, features[test])[np.arange(len(test)), truth]
            # A little of the shares keeps one confident mistake from deciding.
            gain[test] = np.log(0.95 * chances / shares[truth] + 0.05)
    return gains


def _strongest(features: np.ndarray, grades: Grades) -> np.ndarray:
    """Return the columns whose means differ most between the grades."""
    sums = grades.matrix.T @ (features - features.mean(axis=0))
    between = (sums**2 / np.maximum(grades.matrix.sum(axis=0), 1)[:, None]).sum(axis=0)
    return np.argsort(-between / (features.var(axis=0) + 1e-12), kind="stable")[:_COLUMNS]


def _ordered(features: np.ndarray, grades: Grades, new: np.ndarray) -> np.ndarray:
    latent = grades.scales()[1]
    ridge = RidgeCV(np.logspace(0, 4, 5)).fit(features, latent.target.values)
    rows = np.arange(len(grades))
    steps = latent.back(ridge.predict(features)[:, None], rows, np.ones(len(rows)))
    return through(steps, ridge.predict(new)[:, None])


def _unordered(features: np.ndarray, grades: Grades, new: np.ndarray) -> np.ndarray:
    model = LogisticRegression(C=0.3, tol=1e-3, max_iter=1000).fit(features, grades.values)
    chances = np.zeros((len(new), grades.n_classes))
    chances[:, model.classes_] = model.predict_proba(new)
    return chances
