"""The stages of the rule study."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline

from antsift.checks.plan import plan_evaluation
from antsift.checks.roles import PlanOptions
from antsift.evaluation.splits import Split, shuffled_folds
from antsift.learning.heldout import HeldOut, Predictions
from antsift.pipelines.mepar.parameters import Parameters
from antsift.pipelines.study import page_and_figures, stack_datasets
from antsift.pipelines.wiring import by_namespace, within
from antsift.rules import MeparClassifier
from antsift.rules.heldout import predict_splits, small_tree
from antsift.rules.settings import CoveringSettings, PublishedSettings, Strategy
from antsift.selection.problem import Arrays
from antsift.semi_supervised import PrunedTreeClassifier
from antsift.studies.mepar.claims import judge_claim, rule_rates
from antsift.studies.mepar.page import mepar_page
from antsift.studies.protocol import class_codes
from antsift.tables.encoding import TableEncoder
from antsift.tables.table import Table
from antsift.tables.target import encode_labels


def make_miner(
    settings: PublishedSettings | CoveringSettings, max_conditions: int | None, strategy: Strategy
) -> MeparClassifier:
    """Return the unfitted rule learner of a strategy."""
    return MeparClassifier(strategy=strategy, max_conditions=max_conditions, **dict(settings))


def make_baselines(tree_leaves: int) -> tuple[BaseEstimator, BaseEstimator]:
    """Return a small decision tree, and the majority class."""
    return small_tree(tree_leaves), DummyClassifier(strategy="most_frequent")


def split_rows(table: Table, folds: int, seed: int) -> Arrays:
    """Return the mask of each run's test rows, and what the page should say about them.

    A set with its own test rows has those in every run, so its runs differ only in the seed.
    """
    rows, notes = np.arange(len(table.y)), [str(note) for note in table.notes]
    if table.test_rows:
        tests = [rows[-table.test_rows :]] * folds
    elif table.source:
        # The study compares methods on the table as it is.
        as_it_is: dict = {"independent_rows": True, "keep": table.X.columns.tolist()}
        options = PlanOptions(task="classification", folds=folds, seed=seed, **as_it_is)
        plan = plan_evaluation(table, options, [])
        tests = [test for _, test in plan.splits]
        leaks = [each.columns[0] for each in plan.warnings if each.code == "kept_leak"]
        notes = [
            *map(str, (*plan.origin.notes, *plan.notes)),
            *(f"Left out {name!r}: {why}." for name, why in plan.origin.ignored.items()),
            *(f"Check {name!r}: it gives the target away." for name in leaks),
        ]
        if plan.hidden:
            notes.append(
                "The rows seem to form groups or to drift, which flatters these folds. "
                "`antsift rules` tests that, and takes --group and --time."
            )
    else:
        tests = [test for _, test in shuffled_folds(class_codes(table)[0], folds, seed)]
    masks = np.array([np.isin(rows, test) for test in tests])
    return {"test": masks, "notes": np.array(notes, dtype=str)}


def _heldout(table: Table, layout: Arrays, seed: int) -> HeldOut:
    splits: list[Split] = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in layout["test"]]
    return HeldOut(class_codes(table)[0], splits, seed=seed)


def score_method(
    table: Table, layout: Arrays, model: BaseEstimator, seed: int, method: str
) -> tuple[pd.DataFrame, Arrays]:
    """Return one method's accuracy and size in each run, and its held-out predictions."""
    heldout = _heldout(table, layout, seed)
    predicted, scores = predict_splits(model, table.X, class_codes(table)[0], heldout.splits, seed)
    scores.insert(0, "accuracy", heldout.fold_scores(predicted))
    protocol = "own split" if table.test_rows else f"{len(scores)}-fold"
    scores = scores.assign(method=method, protocol=protocol, run=scores.index + 1)
    (runs, rows), (codes, classes) = np.nonzero(layout["test"]), class_codes(table)
    truth, labels = np.array(classes)[codes[rows]], np.array(classes)[predicted.values]
    named = {"run": runs + 1, "row": rows + 1, "truth": truth, "predicted": labels}
    return scores, named | {"values": predicted.values}


def judge_published(table: Table, layout: Arrays, published: Arrays, seed: int) -> dict[str, Any]:
    """Judge the paper's claim about one data set, with a pruned tree standing in for C4.5."""
    heldout = _heldout(table, layout, seed)
    tree = make_pipeline(TableEncoder(scale=False), PrunedTreeClassifier())
    rival, _ = predict_splits(tree, table.X, class_codes(table)[0], heldout.splits, seed)
    return judge_claim(table, heldout, Predictions(published["values"]), rival)


def mine_rules(table: Table, miner: MeparClassifier, seed: int) -> dict[str, Any]:
    """Return the list that a strategy mines from all training rows, with its curves and rates."""
    train = slice(len(table.y) - table.test_rows)
    model = clone(miner).set_params(random_state=seed)
    # scikit-learn would refuse labels such as 0.5 and 1.5 as a quantity.
    codes, labels = encode_labels(table.y)
    classes = labels.tolist()
    model.fit(table.X.iloc[train], codes[train])
    rules = model.rules_.renamed([classes[code] for code in model.classes_])
    curves = [{"class": classes[code], "fitness": curve} for code, curve in model.fitness_curves_]
    rates = rule_rates(model.rules_, table.X.iloc[train], codes[train])
    return {"rule_list": rules.to_dict(), "curves": curves, "rates": rates}


def summarise(**scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each data set and method."""
    runs = stack_datasets(**scores)
    return runs.groupby(["dataset", "method", "protocol"], sort=False, as_index=False).agg(
        runs=("accuracy", "size"),
        mean=("accuracy", "mean"),
        minimum=("accuracy", "min"),
        maximum=("accuracy", "max"),
        standard_deviation=("accuracy", "std"),
        rules=("rules", "mean"),
        conditions=("conditions", "mean"),
    )


def write_report(
    summary: pd.DataFrame, parameters: Parameters, seed: int, figures: list[str], **entries: Any
) -> list[Any]:
    """Render the study as one page."""
    findings = []
    for dataset, table in by_namespace(entries, "table").items():
        results = within(entries, dataset)
        mined = by_namespace(results, "mepar_rules")
        findings.append({"table": table, "layout": results["mepar_splits"], "mined": mined})
    verdicts = list(by_namespace(entries, "mepar_verdict").values())
    page = mepar_page(summary, findings, verdicts, parameters.model_dump() | {"seed": seed})
    return page_and_figures(page, figures)
