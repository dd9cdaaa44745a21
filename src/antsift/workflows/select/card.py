"""The card of `--model points`: its bands in the user's terms, and the risk of each total."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np

from antsift.errors import InputError
from antsift.evaluation.observed import observed_share
from antsift.learning.dataset import Dataset
from antsift.learning.rare import coarsened
from antsift.models.effort import FINAL, SKETCH
from antsift.models.model import Model
from antsift.models.points import Line, card_of_all_rows, lines_of, total_of
from antsift.models.training import Training
from antsift.reports.card import band_text
from antsift.results.model_summary import CardLine
from antsift.results.options import Settings
from antsift.results.scores import Score
from antsift.rules.columns import CATEGORY, NUMBER, describe_columns
from antsift.tables.encoding import as_numbers
from antsift.tables.preprocessing import MOST_CODES, OTHER_VALUES
from antsift.targets import Survival
from antsift.workflows.select.rates import observed_risk

#: A `CardLine`'s test and value, and which rows are in the band.
Band = tuple[str, Any, np.ndarray]
_TWO_CLASSES = ("classification", 2)


def columns_on_card(data: Dataset, settings: Settings, among: list[int]) -> list[int]:
    """Return the columns that a card uses, those with most points first.

    The search is repeated among those, as the model's fit will, until it needs them all.
    """
    if settings.task != "survival" and (settings.task, len(settings.classes)) != _TWO_CLASSES:
        raise InputError.of("points_need_two_classes")
    most = settings.learner().most_conditions
    effort = replace(SKETCH, category_rows=FINAL.category_rows)
    while True:
        training = Training.of(data.with_columns(among), settings.seed, effort)
        training = replace(training, target=training.target.scales()[0].target)
        card = card_of_all_rows(training, most, settings.positive_code)
        sources = (training.coding.sources[line.place] for line in lines_of(card))
        used = [*dict.fromkeys(among[source] for source in sources)] or among[:1]
        if len(used) == len(among):
            return used
        among = used


def card_bands(model: Model, data: Dataset) -> tuple[list[CardLine], np.ndarray]:
    """Return each column's bands, of which the lowest has 0 points, and each row's total."""
    lines, codes = lines_of(model.predictor), model.encode(data.X)
    columns = describe_columns(data.X[model.names])
    items, totals = [], np.zeros(len(codes), dtype=int)
    for place in dict.fromkeys(line.place for line in lines):
        own = [line for line in lines if line.place == place]
        source, cells = int(model.coding.sources[place]), codes[:, place]
        column, gaps = columns[source], np.isnan(cells)
        points = total_of(own, codes)
        least = points[~gaps].min()
        totals += points - least

        bands, known = _number_bands(own, cells), None
        if column.kind == CATEGORY:
            names = model.coding.categories.get(source, [False, True])
            bands = _category_bands(names, cells, points)
            # Unless rare categories were pooled, the model takes a new one for missing.
            known = None if OTHER_VALUES in names else names
        item = [
            (test, value, points[rows][0], rows, np.unique(cells[rows]))
            for test, value, rows in bands
        ]
        gap_points = sum(line.points for line in own if line.test == "missing")
        item.append(("missing", known, gap_points, gaps, np.empty(0)))
        items.append(
            [
                CardLine(
                    condition=band_text(column, test, value, held.tolist()),
                    points=worth - least,
                    column=column.name,
                    kind=column.kind,
                    test=test,
                    value=value,
                    rows=rows.sum(),
                )
                for test, value, worth, rows, held in item
            ]
        )
    items.sort(key=lambda item: -max(line.points for line in item))
    return [line for item in items for line in item], totals


def _number_bands(lines: list[Line], cells: np.ndarray) -> Iterator[Band]:
    cuts = sorted({line.value for line in lines if line.test == ">="})
    for low, high in pairwise([-np.inf, *cuts, np.inf]):
        limits = [each if np.isfinite(each) else None for each in (low, high)]
        yield "between", limits, (cells >= low) & (cells < high)


def _category_bands(names: list[Any], cells: np.ndarray, points: np.ndarray) -> Iterator[Band]:
    """Categories with equal points share a band, and the one with rare ones is "all the others"."""
    is_known = ~np.isnan(cells)
    for worth in np.unique(points[is_known]):
        rows = is_known & (points == worth)
        is_rest = MOST_CODES in cells[rows]
        listed = np.unique(cells[is_known & ~rows if is_rest else rows])
        yield "not in" if is_rest else "in", [names[int(code)] for code in listed], rows


def valid_ranges(bands: list[CardLine], data: Dataset) -> dict[str, list[float]]:
    """Return the least and the greatest value of each number, rounded so as to point to no row."""
    numbers = {
        band.column: as_numbers(data.X[band.column]) for band in bands if band.kind == NUMBER
    }
    return {
        name: coarsened(np.r_[np.nanmin(values), np.nanmax(values)]).tolist()
        for name, values in numbers.items()
    }


def risk_by_total(
    model: Model, data: Dataset, totals: np.ndarray, positive: int | None
) -> list[dict[str, Any]]:
    """Return the totals that rows had, in the model's own pools, with the risks of each pool."""
    target, weights, units = data.target, data.row_weights, data.group_codes
    distinct, examples, places = np.unique(totals, return_index=True, return_inverse=True)
    predicted = model.predict_typed(data.X.iloc[examples])
    given = model.target.columns(predicted.values, predicted.probabilities)
    if isinstance(target, Survival):
        names, events = target.risk_columns, target.events
    else:
        names, events = [f"probability_{target.labels[positive or 0]}"], target.values == positive
    risks = np.column_stack([given[name] for name in names])
    pools = np.r_[0, (np.abs(np.diff(risks, axis=0)) > 1e-12).any(axis=1).cumsum()]

    def observed(rows: np.ndarray) -> list[Score | None]:
        if isinstance(target, Survival):
            return [observed_risk(target, weights, units, rows, each) for each in target.horizons]
        return [Score(*observed_share(events[rows], weights[rows], units[rows]))]

    def describe(pool: int) -> dict[str, Any]:
        own, rows = distinct[pools == pool].tolist(), np.flatnonzero(pools[places] == pool)
        seen = [asdict(each) if each else None for each in observed(rows)]
        return {
            "total": own[0],
            "highest_total": own[-1],
            "rows": len(rows),
            "events": int(events[rows].sum()),
            **dict(zip(names, risks[pools == pool][0].tolist(), strict=True)),
            "observed": dict(zip(names, seen, strict=True)),
        }

    return [describe(pool) for pool in range(pools[-1] + 1)]
