"""The card of `--model points`: its conditions in the user's terms, and the risk of each total."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from antsift.errors import InputError
from antsift.learning.dataset import Dataset
from antsift.models.effort import FINAL, SKETCH
from antsift.models.model import Model
from antsift.models.points import Line, card_of_all_rows, lines_of
from antsift.models.predictors import Mix, Predictor
from antsift.models.training import Training
from antsift.models.trees import Trees
from antsift.results.model_summary import CardLine
from antsift.results.options import Settings
from antsift.rules.columns import CATEGORY, Column, describe_columns
from antsift.rules.expressions import Condition
from antsift.rules.formatting import TextFormatter
from antsift.targets.links import through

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


def card_conditions(model: Model, data: Dataset) -> list[CardLine]:
    """Return the card's conditions, with their points."""
    columns = describe_columns(data.X[model.names])
    return [_in_words(line, model, columns) for line in lines_of(model.predictor)]


def risk_by_total(model: Model, data: Dataset) -> list[dict[str, Any]]:
    """Return each possible total, with its training rows and its risks."""
    lines, codes = lines_of(model.predictor), model.encode(data.X)
    totals = sum((line.points * line(codes) for line in lines), np.zeros(len(codes), dtype=int))
    possible = _possible_totals(lines)
    found = model.predictions(through(model.decision.steps, _outputs(model.predictor, possible)))
    given = model.target.columns(found.values, found.probabilities)
    if labels := model.target.labels:
        (trees,) = model.predictor.leaves()
        about = labels[trees.first_output[0] if isinstance(trees, Trees) and lines else -1]
        given = {f"probability_{about}": given[f"probability_{about}"]}
    risks = {name: column.tolist() for name, column in given.items() if name != "risk"}
    return [
        {"total": total, "rows": int((totals == total).sum())}
        | {name: column[place] for name, column in risks.items()}
        for place, total in enumerate(possible)
    ]


def _possible_totals(lines: list[Line]) -> list[int]:
    """A column's lines are tried at each of their own values, beside those, and on a gap."""
    by_place = []
    for place in {line.place for line in lines}:
        own = [line for line in lines if line.place == place]
        values = np.array([line.value for line in own])
        values = np.r_[values, np.nextafter(values, np.inf), np.nextafter(values, -np.inf), np.nan]
        codes = np.broadcast_to(values[:, None], (len(values), place + 1))
        by_place.append({*np.sum([line.points * line(codes) for line in own], axis=0).tolist()})
    return sorted({sum(points) for points in product(*by_place)})


def _outputs(predictor: Predictor, totals: list[int]) -> np.ndarray:
    if isinstance(predictor, Mix):
        return through(predictor.steps, _outputs(predictor.members[0], totals))
    assert isinstance(predictor, Trees)
    return np.outer(totals, np.isin(np.arange(predictor.n_outputs), predictor.first_output))


def _in_words(line: Line, model: Model, columns: tuple[Column, ...]) -> CardLine:
    source = int(model.coding.sources[line.place])
    column, test = columns[source], line.test
    value: Any = None if test == "missing" else line.value
    if test == "=":
        value = model.coding.categories[source][int(line.value)]
    elif column.kind == CATEGORY and test != "missing":  # true or false
        test, value = "=", test == ">="
    text = TextFormatter([column]).expression(Condition(0, test, value))
    about = {"column": column.name, "kind": column.kind, "test": test, "value": value}
    return CardLine(condition=text, points=line.points, **about)
