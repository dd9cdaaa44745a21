"""A points score: a few conditions with round thresholds, each worth some whole points.

It is stored as trees of one split each, whose sum is the total.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from antsift.models.points_search import Outcomes, choose_conditions, whole_points
from antsift.models.predictors import Predictor
from antsift.models.training import MOST_SLOW_ROWS, Fit, Training, largest
from antsift.models.trees import Trees
from antsift.tables.preprocessing import MOST_CODES
from antsift.targets.links import Affine

MOST_CONDITIONS = 8
_CANDIDATES = 600
_QUANTILES = np.r_[0.005, 0.03, np.linspace(0.08, 0.92, 13), 0.97, 0.995]


@dataclass(frozen=True)
class Line:
    """A line of the card: a test of one place among the codes, which a missing value fails."""

    place: int
    test: Literal["<=", ">=", "=", "missing"]
    value: float = 0.0
    points: int = 0

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        column = codes[:, self.place]
        if self.test == "missing":
            return np.isnan(column)
        compare = {"<=": np.less_equal, ">=": np.greater_equal, "=": np.equal}[self.test]
        return compare(column, self.value)


def fit_points(training: Training, most: int, positive: int | None) -> Fit:
    """Make a card from all rows. Each inner fold makes its own, to calibrate the risks."""
    folds = training.folds
    cards = (_card(training, train, most, positive) for train, _ in folds)
    outputs = [card(training.X.take(rows)) for card, (_, rows) in zip(cards, folds, strict=True)]
    return Fit(card_of_all_rows(training, most, positive), np.concatenate(outputs))


def card_of_all_rows(training: Training, most: int, positive: int | None) -> Predictor:
    rows = np.random.default_rng(training.seed).permutation(len(training.target))
    return _card(training, rows, most, positive)


def _card(training: Training, rows: np.ndarray, most: int, positive: int | None) -> Predictor:
    rows = rows[:MOST_SLOW_ROWS]
    codes, target = training.X.codes[rows], training.target.take(rows)
    output, width = training.target.positive_code(positive) or 0, target.matrix.shape[1]
    trials = training.weights[rows] * target.exposure
    outcomes = Outcomes(trials * target.matrix[:, output], trials, logistic=target.has_classes)

    lines = candidate_lines(codes, training.coding.parts, training.coding.sources)
    met = np.array([line(codes) for line in lines], dtype=bool).reshape(-1, len(rows)).T
    residuals = outcomes.events - trials * outcomes.events.sum() / trials.sum()
    shares = met.mean(axis=0)
    merits = (residuals @ met) ** 2 / (shares * (1 - shares))
    # In order of merit, so that the order of the columns makes no difference.
    tried = largest(merits, _CANDIDATES)
    tried = tried[np.argsort(-merits[tried], kind="stable")]
    rng = np.random.default_rng(training.seed)
    chosen = tried[choose_conditions(met[:, tried], outcomes, most, rng)] if lines else tried
    points, (slope, intercept) = whole_points(met[:, chosen], outcomes)

    card = []
    for line, worth in zip((lines[each] for each in chosen), points.tolist(), strict=True):
        if worth < 0 and (opposite := _opposite(line, codes)):
            line, worth, intercept = opposite, -worth, intercept + slope * worth
        card += [replace(line, points=worth)] * bool(worth)
    card.sort(key=lambda line: -abs(line.points))
    scoring = Affine(float(slope), tuple(float(intercept) * (np.arange(width) == output)))
    return _as_trees(card, output, width).then(scoring, *target.link)


def candidate_lines(codes: np.ndarray, parts: np.ndarray, sources: np.ndarray) -> list[Line]:
    lines: list[Line] = []
    # A date has several parts, and belongs on no card.
    for place in np.flatnonzero(np.bincount(sources)[sources] == 1).tolist():
        column = codes[:, place]
        known = column[~np.isnan(column)]
        if parts[place] == "category":
            lines += [Line(place, "=", code) for code in np.unique(known[known < MOST_CODES])]
        elif parts[place] == "number" and len(known):
            thresholds = _round_thresholds(known)
            lines += [Line(place, ">=", each) for each in thresholds]
            if len(known) < len(column):
                lines += [Line(place, "missing"), *(Line(place, "<=", each) for each in thresholds)]
    fewest = max(3, len(codes) // 200)
    return [line for line in lines if fewest <= line(codes).sum() <= len(codes) - fewest]


def _round_thresholds(values: np.ndarray) -> list[float]:
    """Return the values if they are few, and else the roundest numbers between quantiles."""
    if len(distinct := np.unique(values)) <= len(_QUANTILES) and not (distinct * 100 % 1).any():
        return distinct.tolist()
    found = set()
    for low, high in pairwise(np.quantile(values, _QUANTILES)):
        if low == high:
            # A value that many rows share is parted from the next one.
            found.add(float(f"{low:.3g}"))
            high = distinct[min(distinct.searchsorted(high) + 1, len(distinct) - 1)]
            low += (high - low) / 100
        power = np.ceil(np.log10(max(abs(low), abs(high), 1e-300)))
        steps = np.outer(10.0 ** (power - np.arange(12)), [1, 0.5]).ravel()
        rounded = np.ceil(low / steps) * steps
        fits = rounded <= high
        taken = fits & ((fits.cumsum() == 1) | (steps >= (high - low) / 2))
        found |= {float(f"{each:.12g}") + 0.0 for each in rounded[taken]}
    is_whole = not (distinct % 1).any()
    return sorted({float(np.ceil(each)) if is_whole else each for each in found})


def _opposite(line: Line, codes: np.ndarray) -> Line | None:
    """Return the line that just the other rows meet, if there is a simple one."""
    column = codes[:, line.place]
    others = column[~line(codes)]
    if np.isnan(column).any():
        return None
    if line.test == "=":
        is_one_category = np.ptp(others) == 0 and others[0] < MOST_CODES
        return replace(line, value=others[0]) if is_one_category else None
    if not (column % 1).any():
        return replace(line, test="<=", value=line.value - 1)
    return None if line.value in column else replace(line, test="<=")


def _as_trees(card: list[Line], output: int, width: int) -> Trees:
    """Each line is a node. Its first leaf has the points, unless the test is "at least"."""
    count, is_set = len(card), np.array([line.test == "=" for line in card], dtype=bool)
    above = np.array([line.test == ">=" for line in card], dtype=bool)
    missing = np.array([line.test == "missing" for line in card], dtype=bool)
    values = np.array([line.value for line in card], dtype=float)
    leaves = np.zeros((count, 2))
    leaves[np.arange(count), above * 1] = [line.points for line in card]
    return Trees(
        roots=np.arange(count, dtype=np.int32),
        first_output=np.full(count, output, np.int32),
        feature=np.array([line.place for line in card], np.int32),
        threshold=np.select([missing, above], [-np.inf, np.nextafter(values, -np.inf)], values),
        missing_left=missing | above,
        category_set=np.where(is_set, is_set.cumsum() - 1, -1).astype(np.int32),
        category_sets=values[is_set, None] == np.arange(MOST_CODES + 1),
        children=~np.arange(2 * count, dtype=np.int32).reshape(count, 2),
        values=leaves.reshape(-1, 1),
        n_outputs=width,
        scaled=False,
    )


def lines_of(card: Predictor) -> list[Line]:
    """Read the lines back from a card's trees."""
    (trees,) = card.leaves()
    assert isinstance(trees, Trees)
    lines = []
    for node, (first, second) in enumerate(trees.values.reshape(-1, 2).astype(int).tolist()):
        line = Line(int(trees.feature[node]), "<=", float(trees.threshold[node]), first + second)
        if trees.category_set[node] >= 0:
            line = replace(line, test="=")
        elif second:
            line = replace(line, test=">=", value=float(np.nextafter(line.value, np.inf)) + 0.0)
        elif trees.missing_left[node]:
            line = replace(line, test="missing", value=0.0)
        lines.append(line)
    return lines
