"""The stages of `comparison`."""

from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.evaluation.ranking import compare_methods
from antsift.pipelines.comparison.parameters import Parameters
from antsift.reports.comparison import Contest, comparison_page
from antsift.runtime.previews import FEATURE_NAMES
from antsift.selection.problem import Arrays, Strategy
from antsift.studies import rivals
from antsift.studies.classes import class_codes
from antsift.tables.table import Table

_ALL = "all"
# Fixed before any result is seen. Eight data sets can pass Holm's test for at most six pairs.
_PLANNED = [
    ("guided", "cosine"),
    ("guided", "random"),
    ("cosine", "random"),
    *(("cosine", rival) for rival in rivals.THESIS_RIVALS),
]


def choose_subsets(
    table: Table,
    colonies: dict[str, Strategy],
    parameters: Parameters,
    seed: int,
    *,
    published_size: int | None,
) -> Arrays:
    """Let every method choose on each split's training rows, and store the splits alongside."""
    y, n_features = class_codes(table)[0], table.X.shape[1]
    size = parameters.size or published_size or rivals.default_size(n_features)
    if size > n_features:
        raise InputError(
            f"comparison.size is {size}, and {table.name} has {n_features} features. Ask for fewer."
        )
    methods, splits = list(dict.fromkeys(parameters.methods)), parameters.holdout_splits(y, seed)
    choosers = [parameters.filter(m) if m in rivals.FILTERS else colonies.get(m) for m in methods]
    return {
        "methods": np.array(methods),
        "is_train": np.array([np.isin(np.arange(len(y)), train) for train, _ in splits]),
        "supports": rivals.choose_subsets(table.X, y, choosers, splits, size, seed),
        FEATURE_NAMES: table.X.columns.to_numpy(dtype=str),
    }


def score_subsets(
    table: Table, subsets: Arrays, classifiers: dict[str, Any], scale: bool, *, dataset: str
) -> pd.DataFrame:
    """Score every subset, and all the features, on its split's test rows."""
    supports = dict(zip(subsets["methods"].tolist(), subsets["supports"], strict=True))
    scores = rivals.score_subsets(
        table.X,
        class_codes(table)[0],
        supports | {_ALL: np.ones_like(subsets["supports"][0])},
        classifiers,
        [(np.flatnonzero(train), np.flatnonzero(~train)) for train in subsets["is_train"]],
        scale=scale,
    )
    return scores.assign(dataset=dataset)


def summarise(scores: list[pd.DataFrame]) -> pd.DataFrame:
    """Return each method's mean and spread over the splits, by data set and classifier."""
    grouped = pd.concat(scores).groupby(["dataset", "classifier", "method"], sort=False)
    return grouped.agg(
        k=("k", "mean"),
        accuracy=("accuracy", "mean"),
        accuracy_spread=("accuracy", "std"),
        f1=("f1", "mean"),
        f1_spread=("f1", "std"),
    ).reset_index()


def write_report(
    summary: pd.DataFrame,
    by_dataset: list[pd.DataFrame],
    tables: dict[str, Table],
    colonies: dict[str, Strategy],
    estimators: dict[str, Any],
    parameters: Parameters,
    seed: int,
) -> str:
    """Rank the methods under each classifier, and make the page."""
    scores = pd.concat(by_dataset, ignore_index=True)
    methods = set(scores["method"])
    planned = [
        (rivals.LABELS.get(first, first), rivals.LABELS.get(second, second))
        for first, second in _PLANNED
        if {first, second} <= methods
    ]
    contests = []
    for classifier, rows in scores.groupby("classifier", sort=False):
        is_all = rows["method"] == _ALL
        chosen = rows[~is_all].replace({"method": rivals.LABELS})
        every_pair = compare_methods(chosen, score=parameters.metric)
        contests.append(
            Contest(
                classifier=classifier,
                planned=compare_methods(chosen, score=parameters.metric, pairs=planned or None),
                every_pair=every_pair,
                all_features=rows[is_all].groupby("dataset")[parameters.metric].mean(),
            )
        )
    sizes = summary[summary["method"] != _ALL].replace({"method": rivals.LABELS})
    return comparison_page(
        contests,
        sizes.pivot_table("k", "dataset", "method", sort=False),
        tables,
        {name: dict(colony) for name, colony in colonies.items()} | parameters.filters | estimators,
        parameters.model_dump() | {"seed": seed},
    )
