"""The claims that published figures can be repeated."""

from collections.abc import Iterator

import pandas as pd

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.studies import published
from antsift.studies.comparison.rivals import LABELS
from antsift.studies.replication.cells import CLOSE, COUNTS, TOLERANCE, WITHIN_SPREAD
from antsift.studies.replication.controls import Controls
from antsift.studies.replication.gains import gain
from antsift.studies.replication.verdicts import CLASSIFIER_LABELS, Judged, all_of, claim, not_run

# A table counts as repeated if the first share of its cells is close, and as not repeated if
# less than the second is even within our spread.
MOSTLY, SELDOM = 0.8, 0.5
_SPAMBASE = "spambase"
LEAK = (
    "The file is sorted by label. We infer that an index column reached the thesis's "
    "classifiers; we have not seen its code or its copy of the data."
)


def _agreement(
    cells: pd.DataFrame, *, may_fail: bool = True, needs: str = "wine"
) -> tuple[str, ...]:
    """Return the verdict on a group of published scores, and its evidence."""
    if cells.empty:
        return not_run(needs)
    close, wide = (cells["agreement"] == kind for kind in (CLOSE, WITHIN_SPREAD))
    offsets = 100 * (cells["ours"] - cells["published"])
    fails = may_fail and (close | wide).mean() < SELDOM
    return (
        HOLDS if close.mean() >= MOSTLY else FAILS if fails else UNCLEAR,
        f"{close.sum()} of {len(cells)} cells are close, and {wide.sum()} more only within our "
        f"spread. Ours are {offsets.abs().mean():.1f} points away on average, and "
        f"{abs(offsets.mean()):.1f} {'higher' if offsets.mean() > 0 else 'lower'}.",
    )


def thesis_tables(ran: pd.DataFrame) -> Iterator[Judged]:
    """Judge the thesis's tables by the cells that `ran`."""
    scores = ran[(ran["dataset"] != _SPAMBASE) & ~ran["quantity"].isin(COUNTS)]
    swept = scores.query("study == 'sweep' and metric == 'accuracy'")
    groups = {
        "all_features": ("accuracies with all features", swept.query("quantity == 'all_features'")),
        "best_scores": ("best accuracies of a sweep", swept.query("quantity == 'best_score'")),
        "fixed_sizes": ("accuracies at fixed sizes", scores.query("study == 'fixed size'")),
    }
    for name, (what, cells) in groups.items():
        text = f"The {what} can be repeated, Spambase aside."
        yield claim(name, "thesis", text, *_agreement(cells))
    f1 = scores.query("metric == 'f1'")
    two_classes = f1["dataset"].isin(published.TWO_CLASS_SETS)
    yield claim(
        "f_scores",
        "thesis",
        "With two classes the F-scores, as the larger class's F1, can be repeated, Spambase aside.",
        *_agreement(f1[two_classes], needs="wdbc"),
    )
    yield claim(
        "f_scores_many_classes",
        "thesis",
        "With more classes the F-scores can be repeated.",
        *_agreement(f1[~two_classes], may_fail=False),
        "Ours are means over the classes. The thesis does not give its averaging, so a "
        "difference proves nothing.",
    )


def spambase(ran: pd.DataFrame, controls: Controls) -> Judged:
    """Judge the Spambase figures, and try the row number as their explanation."""
    text = "Spambase can be classified almost without error from its 57 features."
    cells = ran[ran["dataset"] == _SPAMBASE].query(
        "study in ('sweep', 'fixed size') and metric == 'accuracy' and quantity not in @COUNTS"
    )
    if cells.empty:
        return claim("spambase", "thesis", text, *not_run(_SPAMBASE))
    means = 100 * controls.row_number.xs(_SPAMBASE, level="dataset").groupby("classifier").mean()
    evidence = [
        f"Published: at least {100 * cells['published'].min():.1f}%. The highest of all our "
        f"runs: {100 * cells['highest'].max():.1f}%.",
        *(
            f"With the row number as one more column, {CLASSIFIER_LABELS[name]} goes from "
            f"{row['nothing']:.1f}% to {row['row number']:.1f}%; with that column shuffled, to "
            f"{row['shuffled row number']:.1f}%."
            for name, row in means.iterrows()
        ),
    ]
    verdict = _agreement(cells)[0]
    explained = (cells["published"].min() - means["row number"] / 100 < TOLERANCE).all()
    if verdict == FAILS and explained:
        evidence.append(LEAK)
    return claim("spambase", "thesis", text, verdict, *evidence)


def ufsaco_paper(ran: pd.DataFrame, controls: Controls) -> Iterator[Judged]:
    """Judge the errors in UFSACO's paper, and the ranking that they show."""
    paper = ran.query("study == 'UFSACO paper'")
    is_own = paper["method"] == "ufsaco"
    text = "UFSACO's published errors can be repeated."
    yield claim("ufsaco_errors", "ufsaco", text, *_agreement(paper[is_own]))
    text = "The errors of its five rivals can be repeated."
    yield claim("rival_errors", "ufsaco", text, *_agreement(paper[~is_own]))
    rivals = paper.loc[~is_own, "method"].unique().tolist()
    for name, label in {"smo": "an SVM", "j48": "a pruned tree"}.items():
        scores = controls.fixed_sizes.loc[name]
        gains = {rival: gain(scores["ufsaco"], scores[rival]) for rival in rivals}
        yield claim(
            f"ufsaco_wins_{name}",
            "ufsaco",
            f"UFSACO beats each of those rivals, with {label}.",
            all_of(each.is_positive() for each in gains.values()),
            *(f"Against {LABELS[rival]}: {each.describe()}" for rival, each in gains.items()),
        )
