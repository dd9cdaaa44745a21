"""The gains that the thesis states: over its rivals' published figures, and from selection.

It gives them in "%". We read that as a share of the other score, because its own tables bear out
that reading and not the one in points. It is also the reading that favours the thesis.
"""

from collections.abc import Iterator, Sequence

import pandas as pd

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.studies import published
from antsift.studies.comparison.rivals import LABELS
from antsift.studies.replication.gains import gain
from antsift.studies.replication.verdicts import CLASSIFIER_LABELS, Judged, claim, not_run

_NUMBERS = {4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight"}
_SCORES = {
    ("holdout", "accuracy"): "accuracy over five splits",
    ("holdout", "f1"): "F-score over five splits",
    ("10fold", "accuracy"): "ten-fold accuracy",
}


def over_rivals(svm: pd.Series, ran_on: list[str]) -> Iterator[Judged]:
    """Judge the leads of the `svm` at fixed sizes, which is indexed by data set and seed."""
    errors = published.ufsaco_errors().set_index(["method", "dataset"])[["smo", "j48"]]
    datasets = svm.index.get_level_values("dataset")
    for rival, names in published.AHEAD_OF.items():
        theirs = 1 - errors.loc[rival].reindex(datasets).set_axis(svm.index) / 100
        label, number = LABELS[rival], _NUMBERS[len(names)]
        yield claim(
            f"beats_{rival}_on_{number}",
            "thesis",
            f"At fixed sizes the colony's SVM is more accurate than the published SVM of {label} "
            f"on {number} of the eight sets: {', '.join(names)}.",
            *_ahead_on_each(svm, theirs["smo"], names, ran_on),
        )
        stated, classifier, names = published.LEADS[rival]
        yield claim(
            f"lead_over_{rival}",
            "thesis",
            f"It leads the published {'SVM' if classifier == 'smo' else 'tree'} of {label} by "
            f"{100 * stated:g}% on average, on {_NUMBERS[len(names)]} sets.",
            *_reaches(svm, theirs[classifier], stated, names, ran_on),
        )


def from_selection(sweeps: pd.DataFrame, ran_on: list[str]) -> Iterator[Judged]:
    """Judge the gains of a sweep's best, on the sets that gain most in the thesis's tables."""
    setting = ["classifier", "protocol", "metric"]
    tables = published.sweep_results().set_index("dataset").groupby(setting)
    ours = sweeps.query("order == 'cosine'").set_index(["dataset", "seed"]).groupby(setting)
    for key, (stated, n_sets) in published.SWEEP_GAINS.items():
        table, runs = tables.get_group(key), ours.get_group(key)
        names = (table["best_score"] - table["all_features"]).nlargest(n_sets).index.tolist()
        yield claim(
            "_".join(("gain", *key)),
            "thesis",
            f"With {CLASSIFIER_LABELS[key[0]]}, the best of a sweep raises the {_SCORES[key[1:]]} "
            f"by {100 * stated:g}% on average, on the {_NUMBERS[n_sets]} sets that gain.",
            *_reaches(runs["best_score"], runs["all_features"], stated, names, ran_on),
        )


def _ahead_on_each(
    ours: pd.Series, theirs: pd.Series, names: Sequence[str], ran_on: list[str]
) -> tuple[str, ...]:
    ran, needs = _ran(names, ran_on)
    if not ran:
        return UNCLEAR, *needs
    each = gain(ours.loc[ran], theirs).by_dataset.loc[ran]
    behind, clear = each["mean"] + each["margin"] < 0, each["mean"] - each["margin"] > 0
    return (
        FAILS if behind.any() else HOLDS if clear.all() and not needs else UNCLEAR,
        *(f"{n}: {100 * m:+.1f} ± {100 * e:.1f} points." for n, m, e in each.itertuples()),
        *needs,
    )


def _reaches(
    ours: pd.Series, other: pd.Series, stated: float, names: Sequence[str], ran_on: list[str]
) -> tuple[str, ...]:
    ran, needs = _ran(names, ran_on)
    if not ran:
        return UNCLEAR, *needs
    share, points = gain(ours.loc[ran] / other, other / other), gain(ours.loc[ran], other)
    evidence = (
        f"{100 * share.mean:+.1f}% ± {100 * share.margin:.1f}%, or {100 * points.mean:+.1f} "
        f"points, on {', '.join(ran)}."
    )
    return UNCLEAR if needs else share.reaches(stated), evidence, *needs


def _ran(names: Sequence[str], ran_on: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """Return the sets that were run, and a sentence on the others if there are any."""
    missing = ", ".join(name for name in names if name not in ran_on)
    return [name for name in names if name in ran_on], not_run(missing)[1:] if missing else ()
