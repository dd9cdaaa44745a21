"""Verdicts on made-up measurements, whose truth is known."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.studies import published
from antsift.studies.replication.analysis import gain, published_cells, run_controls
from antsift.studies.replication.claims import iteration_claims, judge, tuning_claims
from antsift.studies.replication.experiments import Measurements
from antsift.studies.replication.page import conclusions
from antsift.studies.tuning.factorial import THESIS_LEVELS, cells_of

SETS = list(published.fixed_sizes())


def seeded(frame, *scores):
    runs = frame.merge(pd.DataFrame({"seed": range(6)}), how="cross")
    for number, score in enumerate(scores):
        runs[score] += np.random.default_rng(number).normal(0, 0.002, len(runs))
    return runs


def crossed(**columns):
    return pd.DataFrame(product(*columns.values()), columns=list(columns))


@pytest.fixture(scope="module")
def faithful():
    """What a world in which the published figures are right would measure."""
    thesis = published.sweep_results().drop(columns="table")
    worse = thesis.assign(best_score=thesis["best_score"] - 0.05)
    orders = [
        thesis.assign(order="cosine"),
        *(worse.assign(order=o) for o in ("inverse", "random")),
    ]
    holdout = thesis.query("protocol == 'holdout'")
    honest = holdout.assign(
        heldout_score=holdout["best_score"],
        heldout_all_features=holdout["all_features"],
        heldout_k=5,
    )
    sizes = published.fixed_size_results().rename(columns=lambda c: c.removesuffix("_accuracy"))
    sizes = sizes.melt("dataset", ["knn", "svm"], "classifier", "accuracy")
    paper = published.ufsaco_errors().melt(["dataset", "method"], ["smo", "j48"], "classifier")
    others = ["ufsaco", "rsm", "mutual_correlation", "random"]
    fixed = [
        *(sizes.assign(method=method) for method in ("cosine", "single_list")),
        *(sizes.assign(method=method, accuracy=0.5) for method in others),
        paper.assign(accuracy=1 - paper["value"] / 100).drop(columns="value"),
    ]
    added = ["nothing", "row number", "shuffled row number"]
    whole = crossed(dataset=SETS, classifier=["knn", "svm"], added=added)
    return Measurements(
        SETS,
        sweeps=seeded(pd.concat(orders), "all_features", "best_score"),
        held_out=seeded(honest, "heldout_score"),
        fixed_sizes=seeded(pd.concat(fixed), "accuracy"),
        whole_table=seeded(whole.assign(accuracy=0.8, f1_macro=0, f1_weighted=0, f1_largest=0)),
    )


def judged(measured):
    return {claim["id"]: claim for claim in judge(measured, published_cells(measured))}


def verdicts(claims):
    return {claim["id"]: claim["verdict"] for claim in claims}


def test_every_published_figure_has_a_cell_that_finds_its_own_measurement(faithful):
    cells = published_cells(faithful)
    assert len(cells) == 48 * 3 + 8 * 2 + 47 * 2 + 2 + 4
    assert cells["agrees"].value_counts().to_dict() == {"yes": len(cells) - 6, "not run": 6}
    np.testing.assert_allclose(cells["ours"][:-6], cells["published"][:-6], atol=0.005)


def test_in_a_faithful_world_the_claims_hold(faithful):
    doubted = {name for name, claim in judged(faithful).items() if claim["verdict"] != HOLDS}
    # The thesis's lead over mutual correlation rests on an error that it quotes as an accuracy.
    misquoted = {"lead_over_mutual_correlation"}
    assert doubted == {"no_factor", "leading_factor", "iterations", "fewer_features"} | misquoted


@pytest.mark.slow
def test_a_stated_gain_is_measured_on_the_sets_that_the_thesis_averages(faithful):
    found = judged(faithful)
    # Worked out from its tables 4.5 and 4.8.
    for name, expected in {"knn": (11.85, 8.38), "svm": (3.15, 2.53)}.items():
        figures = re.findall(r"\+([\d.]+)", found[f"gain_{name}_holdout_accuracy"]["evidence"][0])
        assert list(map(float, figures)) == pytest.approx(expected, abs=0.2)
    assert "madelon" not in found["gain_svm_holdout_accuracy"]["evidence"][0]
    some = judged(replace(faithful, published_sets=["wine", "wdbc"]))
    assert {some[name]["verdict"] for name in ("gain_svm_holdout_f1", "lead_over_rsm")} == {UNCLEAR}


@pytest.mark.slow
def test_the_lead_follows_the_verdicts(faithful):
    def lead(measured):
        return " ".join(conclusions(list(judged(measured).values()), run_controls(measured)))

    assert "list beats a random order: +5.0 points" in lead(faithful)
    assert "gains from selection we reach 6, and fall short of none" in lead(faithful)
    idle = lead(replace(faithful, sweeps=faithful.sweeps.assign(all_features=0.8, best_score=0.8)))
    assert "no better than a random order" in idle
    assert "gains from selection we reach none, and fall short of 6" in idle
    assert "Spambase cannot be repeated." in idle


def test_a_figure_within_a_wide_spread_is_not_called_close(faithful):
    sweeps = faithful.sweeps.copy()
    sweeps["best_score"] += np.where(sweeps["seed"] % 2, -0.25, -0.05)
    measured = replace(faithful, sweeps=sweeps)
    cells = published_cells(measured).query("study == 'sweep' and quantity == 'best_score'")
    assert set(cells["agreement"]) == {"within our spread"}
    assert set(cells["agrees"]) == {"no"}
    assert judged(measured)["best_scores"]["verdict"] == UNCLEAR


def test_only_what_the_thesis_says_is_put_down_to_it(faithful):
    controls = {name for name, claim in judged(faithful).items() if claim["source"] == "control"}
    assert {"similarity_knn", "similarity_svm", "matches_ufsaco_knn"} <= controls
    assert {"matches_rsm_svm", "matches_mutual_correlation_knn"} <= controls
    assert not {"beats_ufsaco_on_four", "svm_beats_knn", "iterations"} & controls


def test_in_a_worse_world_they_do_not(faithful):
    sweeps, fixed = faithful.sweeps.copy(), faithful.fixed_sizes.copy()
    sweeps.loc[sweeps["order"] == "cosine", ["all_features", "best_score"]] -= 0.1
    fixed.loc[fixed["method"].isin(["cosine", "single_list", "ufsaco"]), "accuracy"] -= 0.4
    held_out = faithful.held_out.assign(heldout_score=0.3)
    found = verdicts(
        judged(replace(faithful, sweeps=sweeps, fixed_sizes=fixed, held_out=held_out)).values()
    )
    # Both ends of each sweep fell alike, so its gain stands.
    assert {n for n, verdict in found.items() if verdict == HOLDS and "gain_" not in n} == {
        "matches_ufsaco_knn",
        "matches_ufsaco_svm",
        "rival_errors",
        "svm_beats_knn",
    }
    assert found["f_scores_many_classes"] == UNCLEAR
    assert {found[name] for name in ("f_scores", "beats_ufsaco_on_four", "best_scores")} == {FAILS}


@pytest.mark.parametrize("with_row_number", [0.998, 0.8])
def test_the_leak_is_inferred_only_if_the_row_number_explains_the_score(faithful, with_row_number):
    whole = faithful.whole_table.copy()
    whole.loc[whole["added"] == "row number", "accuracy"] = with_row_number
    sweeps = faithful.sweeps.assign(all_features=0.8, best_score=0.8)
    claim = judged(replace(faithful, sweeps=sweeps, whole_table=whole))["spambase"]
    assert claim["verdict"] == FAILS
    assert ("We infer" in claim["evidence"][-1]) == (with_row_number > 0.99)


def test_a_users_table_of_the_same_name_is_not_set_beside_the_thesis(faithful):
    own = replace(faithful, published_sets=[])
    assert set(published_cells(own)["agrees"]) == {"not run"}
    assert not {"best_scores", "spambase", "ufsaco_errors"} & judged(own).keys()


@pytest.mark.parametrize(
    ("factor", "expected"),
    [(None, (HOLDS, UNCLEAR)), ("alpha", (FAILS, HOLDS)), ("rho", (FAILS, FAILS))],
)
def test_the_tuning_claims_follow_a_planted_effect(factor, expected):
    runs = seeded(pd.DataFrame(cells_of(THESIS_LEVELS)).assign(score=0.9), "score")
    # Noise that cancels within each setting raises no false alarm.
    runs["score"] += 0.9 - runs.groupby(list(THESIS_LEVELS))["score"].transform("mean")
    runs["score"] += 0.02 * runs[factor] if factor else 0
    assert tuple(verdicts(tuning_claims(runs)).values()) == expected


@pytest.mark.parametrize(
    ("scores", "counts", "expected"),
    [([0.9, 0.93, 0.93], [20, 14, 5], HOLDS), ([0.9, 0.93, 0.9], [9, 9, 14], FAILS)],
)
def test_the_iteration_claims_follow_the_scores_and_counts(scores, counts, expected):
    runs = pd.DataFrame({"iterations": [10, 100, 1000], "k": counts, "score": scores})
    found = verdicts(iteration_claims(seeded(runs.assign(dataset="d"), "score")))
    assert found == {"iterations": expected, "fewer_features": expected}


@pytest.mark.parametrize(
    ("mean", "spread", "positive", "no_loss"),
    [
        (0.02, 0.001, HOLDS, HOLDS),
        (0.0, 0.001, FAILS, HOLDS),
        (-0.02, 0.001, FAILS, FAILS),
        (0.01, 0.1, UNCLEAR, UNCLEAR),
    ],
)
def test_a_gain_is_judged_by_its_interval(mean, spread, positive, no_loss):
    runs = pd.MultiIndex.from_product([["a"], range(5)], names=["dataset", "seed"])
    differences = pd.Series(mean + spread * np.arange(-2, 3), runs)
    found = gain(0.8 + differences, pd.Series(0.8, runs))
    assert (found.is_positive(), found.is_no_loss()) == (positive, no_loss)
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    assert found.margin == pytest.approx((high - low) / 2)
