"""A points score: a few conditions with round thresholds, each worth some whole points.

It is stored as trees of one split each, whose sum is the total. A column's lines add up to the
points of its bands.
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
from antsift.targets.links import Affine, Step, Steps

MOST_CONDITIONS = 8
_CANDIDATES = 600
# The rows that a band, or a pool of totals, needs in a table of ordinary size.
_ENOUGH_ROWS = 30
_QUANTILES = np.r_[0.005, 0.03, np.linspace(0.08, 0.92, 13), 0.97, 0.995]


@dataclass(frozen=True)
class Line:
    """A line of the card: a test of one place among the codes, which a missing value fails."""

    place: int
    test: Literal["<", ">=", "=", "missing"]
    value: float = 0.0
    points: int = 0

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        column = codes[:, self.place]
        if self.test == "missing":
            return np.isnan(column)
        compare = {"<": np.less, ">=": np.greater_equal, "=": np.equal}[self.test]
        return compare(column, self.value)


@dataclass(frozen=True)
class Stairs(Step):
    """A step function of the outputs' whole sum, which rises just after each of its `edges`.

    `rises` has a row for each edge, and a column for each output.
    """

    edges: tuple[float, ...]
    rises: tuple[tuple[float, ...], ...]

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        rises = np.array(self.rises)
        beyond = outputs @ np.ones(rises.shape[::-1]) - np.array(self.edges)
        return np.minimum(np.maximum(beyond, 0.0), 1.0) @ rises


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
    lines, met = [lines[each] for each in tried], met[:, tried]

    rng, rivals = np.random.default_rng(training.seed), _rivals(lines, codes)
    chosen = choose_conditions(met, outcomes, most, rng, rivals) if lines else []
    while chosen and _smallest_band([lines[i] for i in chosen], codes) < fewest_rows(len(rows)):
        chosen.pop()
    points = whole_points(met[:, chosen], outcomes).tolist()
    scored = [replace(lines[each], points=n) for each, n in zip(chosen, points, strict=True) if n]

    places = dict.fromkeys(line.place for line in scored)
    card = [line for place in places for line in _column_lines(scored, place, codes)]
    scoring = _scoring(total_of(card, codes), outcomes, np.arange(width) == output)
    return _as_trees(card, output, width).then(*scoring, *target.link)


def fewest_rows(rows: int) -> int:
    """Return how many of so many rows a band must hold."""
    return max(int(np.clip(rows // 20, 10, _ENOUGH_ROWS)), rows // 200)


def total_of(lines: list[Line], codes: np.ndarray) -> np.ndarray:
    return sum((line.points * line(codes) for line in lines), np.zeros(len(codes), dtype=int))


def _rivals(lines: list[Line], codes: np.ndarray) -> np.ndarray:
    """Mark the pairs of thresholds that have too few rows between them."""
    places = np.array([line.place for line in lines])
    is_cut = np.array([line.test in ("<", ">=") for line in lines], dtype=bool)
    below = np.array([np.count_nonzero(codes[:, line.place] < line.value) for line in lines])
    between = np.abs(below[:, None] - below)
    is_same_cut = np.equal.outer(*[[line.value for line in lines]] * 2)
    is_thin = (between < fewest_rows(len(codes))) & ~is_same_cut
    return is_thin & (places[:, None] == places) & is_cut[:, None] & is_cut


def _smallest_band(lines: list[Line], codes: np.ndarray) -> int:
    """Count the rows in the smallest band of known values that the lines make."""
    smallest = len(codes)
    for place in {line.place for line in lines}:
        bands = sum(line(codes) << bit for bit, line in enumerate(lines) if line.place == place)
        sizes = np.bincount(np.asarray(bands)[~np.isnan(codes[:, place])])
        smallest = min(smallest, sizes[sizes > 0].min())
    return smallest


def _column_lines(scored: list[Line], place: int, codes: np.ndarray) -> list[Line]:
    """Return one column's lines without "<", and with points for a missing value.

    A missing value never gets the fewest. Unless enough rows show what it is worth, it gets the
    column's average, and if possible not the most either.
    """
    own = [line for line in scored if line.place == place]
    # "Under 7" is "7 or more" with the other sign, once all the column's points are shifted.
    lines = [
        replace(line, test=">=", points=-line.points) if line.test == "<" else line
        for line in own
        if line.test != "missing"
    ]
    gaps = np.isnan(codes[:, place])
    known = total_of(lines, codes)[~gaps]
    least, most = known.min(), known.max()
    if gaps.sum() >= fewest_rows(len(codes)):
        shift = sum(line.points for line in own if line.test == "<")
        worth = total_of(own, codes)[gaps][0] - shift
    else:
        worth = min(round(known.mean()), most - 1)
    if least == most and worth <= least:
        return []
    return [*lines, Line(place, "missing", points=int(max(worth, least + 1)))]


def _scoring(totals: np.ndarray, outcomes: Outcomes, is_output: np.ndarray) -> Steps:
    """Return the way from a total to a score. Sparse totals are pooled, and share their mean's."""
    distinct, sizes = np.unique(totals, return_counts=True)
    fewest = min(fewest_rows(len(totals)), _ENOUGH_ROWS)
    edges, pooled, left = [], 0, len(totals)
    for total, size in zip(distinct.tolist(), sizes.tolist(), strict=True):
        pooled, left = pooled + size, left - size
        if min(pooled, left) >= fewest:
            edges.append(total)
            pooled = 0
    pools = np.searchsorted(edges, totals)
    means = np.bincount(pools, outcomes.trials * totals) / np.bincount(pools, outcomes.trials)
    slope, intercept = outcomes.regress(means[pools, None])[0]
    rises = np.outer(np.diff(means) if edges else [0.0], is_output)
    stairs = Stairs(tuple(edges or [0]), tuple(map(tuple, rises.tolist())))
    offsets = (intercept + slope * means[0]) * is_output
    return stairs, Affine(max(float(slope), 1e-3), tuple(offsets.tolist()))


def candidate_lines(codes: np.ndarray, parts: np.ndarray, sources: np.ndarray) -> list[Line]:
    """Return the lines that enough rows meet, and enough rows with a value do not."""
    lines: list[Line] = []
    fewest = fewest_rows(len(codes))
    # A date with several parts belongs on no card.
    for place in np.flatnonzero(np.bincount(sources)[sources] == 1).tolist():
        column = codes[:, place]
        known = column[~np.isnan(column)]
        if parts[place] not in ("category", "number") or len(known) < fewest:
            continue
        has_gaps = len(column) - len(known) >= fewest
        if parts[place] == "category":
            own = [Line(place, "=", code) for code in np.unique(known[known < MOST_CODES])]
        else:
            thresholds = _round_thresholds(known)
            own = [Line(place, ">=", each) for each in thresholds]
            own += [Line(place, "<", each) for each in thresholds if has_gaps]
        lines += [line for line in own if fewest <= line(codes).sum() <= len(known) - fewest]
        lines += [Line(place, "missing")] * has_gaps
    return lines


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
    for node, points in enumerate(trees.values.reshape(-1, 2).sum(axis=1).astype(int).tolist()):
        place, threshold = int(trees.feature[node]), float(trees.threshold[node])
        if trees.category_set[node] >= 0:
            lines.append(Line(place, "=", threshold, points))
        elif np.isfinite(threshold):
            lines.append(Line(place, ">=", float(np.nextafter(threshold, np.inf)) + 0.0, points))
        else:
            lines.append(Line(place, "missing", points=points))
    return lines
