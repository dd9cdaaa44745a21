"""What the active-learning study shows, and whether it bears out the source."""

from dataclasses import dataclass, replace

import pandas as pd

from antsift.evaluation.pair_claims import Claim, judge_pairs
from antsift.evaluation.ranking import HOLDS, UNCLEAR, Comparison, compare_methods
from antsift.studies.co_training.protocol import ARCHITECTURES, DEFAULT, Setting
from antsift.studies.co_training.simulation import area

_RIVALS = [("ceal", "coactive"), ("ceal", "sslca")]
_BASELINES = [("ceal", "random"), ("ceal", "uncertainty")]


@dataclass(frozen=True)
class FactorComparison:
    """Several settings compared by area.

    `curves` has a column of mean accuracy for each, indexed by data set and labels spent.
    `means` has each one's mean `area`, `final` accuracy and `all_features_area`.
    """

    comparison: Comparison
    curves: pd.DataFrame
    means: pd.DataFrame


@dataclass(frozen=True)
class Findings:
    """The comparisons, each strategy's area in each condition, and the claims."""

    by_factor: dict[str, FactorComparison]
    conditions: pd.DataFrame
    claims: list[Claim]


def curve_areas(curves: pd.DataFrame) -> pd.DataFrame:
    """Return `area`, `final` and `all_features_area` for each data set, split and `Setting`."""
    keys = ["dataset", "split", *Setting._fields]
    rows = []
    for key, curve in curves.groupby(keys, sort=False):
        spent, own, whole = curve[["spent", "accuracy", "all_features"]].to_numpy().T
        rows.append((*key, area(spent, own), own[-1], area(spent, whole)))
    return pd.DataFrame(rows, columns=[*keys, "area", "final", "all_features_area"])


def find(curves: pd.DataFrame, areas: pd.DataFrame, splitter: str, learner: str) -> Findings:
    """Analyse a study in which `splitter` and `learner` were held while the other varied."""

    def compared(
        factor: str, rows: str, pairs: list[tuple[str, str]] | None = None
    ) -> FactorComparison:
        held = {"splitter": splitter, "learner": learner, "default": DEFAULT}
        chosen = areas.query(rows, local_dict=held | {"architectures": ARCHITECTURES})
        shown = curves.merge(chosen[list(Setting._fields)].drop_duplicates())
        by_split = chosen.groupby(["dataset", "split", factor], sort=False, as_index=False)
        return FactorComparison(
            compare_methods(by_split["area"].mean(), method=factor, score="area", pairs=pairs),
            shown.pivot_table("accuracy", ["dataset", "spent"], factor, sort=False),
            chosen.groupby(factor, sort=False)[["area", "final", "all_features_area"]].mean(),
        )

    two_views = "strategy in @architectures and "
    by_factor = {
        "default": compared("strategy", "learner == @default"),
        "architecture": compared(
            "strategy", "splitter == @splitter and learner == @learner", _RIVALS + _BASELINES
        ),
        "splitter": compared("splitter", two_views + "learner == @learner"),
        "learner": compared("learner", two_views + "splitter == @splitter and learner != @default"),
    }
    published = areas[areas["learner"] != DEFAULT]
    conditions = published.pivot_table("area", ["learner", "splitter"], "strategy", sort=False)
    with_baselines = published[published["splitter"] == splitter]
    claims = [
        _best_in_most_conditions(published, conditions),
        _best_splitter(by_factor["splitter"].comparison),
        *(
            judge_pairs(
                f"CEAL beats {baseline} sampling, averaged over the learners (our check).",
                with_baselines.rename(columns={"strategy": "method"}),
                [(ceal, baseline)],
                score="area",
            )
            for ceal, baseline in _BASELINES
        ),
    ]
    return Findings(by_factor, conditions, claims)


def _best_in_most_conditions(published: pd.DataFrame, conditions: pd.DataFrame) -> Claim:
    text = "CEAL is the best of the three architectures in most conditions."
    scores = published.rename(columns={"strategy": "method"})
    claim = judge_pairs(text, scores, _RIVALS, score="area")
    wins = conditions["ceal"] > conditions[[rival for _, rival in _RIVALS]].max(axis=1)
    note = f"CEAL has the largest mean area in {wins.sum()} of {len(wins)} conditions."
    in_few = claim.verdict == HOLDS and wins.mean() <= 0.5
    return replace(claim, verdict=UNCLEAR if in_few else claim.verdict, notes=[note])


def _best_splitter(by_splitter: Comparison) -> Claim:
    means = by_splitter.means.rename_axis(index="dataset", columns="method")
    others = means.columns.drop("information_gain", errors="ignore")
    return judge_pairs(
        "Information gain is the best splitting score, by a small margin.",
        means.stack().rename("area").reset_index(),
        [("information_gain", other) for other in others],
        score="area",
    )
