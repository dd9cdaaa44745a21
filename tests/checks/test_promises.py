"""Tables on which a score, a q-value or a warning once said more than it knew."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from antsift.checks import near_copies
from antsift.checks.near_copies import find_loose_copies
from antsift.checks.plan import plan_evaluation
from antsift.checks.rescoring import _falls_short
from antsift.checks.roles import PlanOptions
from antsift.evaluation.intervals import Estimate
from antsift.evaluation.splits import forward_folds, shuffled_folds
from antsift.inspection import relevance_q_values
from antsift.learning.heldout import HeldOut, Predictions
from antsift.reports.answer.text import headline
from antsift.targets import as_target
from benchmarks import misleading_tables as invented
from tests.checks.scoring import checked
from tests.workflows.select.answering import answer_for, planted, table_of

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "promising"


def plan_of(frame, **options):
    task = "regression" if frame["y"].dtype.kind == "f" else "classification"
    return plan_evaluation(
        table_of(frame), PlanOptions(task=task, independent_rows=True, **options), []
    )


def nearest_neighbours_score(plan):
    return cross_val_score(KNeighborsClassifier(1), plan.data.X, plan.data.y, cv=plan.splits).mean()


def test_loose_copies_give_the_nearest_neighbour_nothing():
    plan = plan_of(pd.read_csv(FILES / "loose_copies.csv"))
    assert nearest_neighbours_score(plan) < 0.65
    assert {note.code for note in plan.notes} & {"near_copies", "loose_copies"}


@pytest.mark.parametrize("jitter", [0.1, 0.2, 0.3, 0.4])
def test_no_jitter_lets_copies_of_noise_look_like_signal(jitter):
    rng, case = np.random.default_rng(0), np.random.default_rng(1).permutation(800) % 400
    X = rng.normal(size=(400, 12))[case] + rng.normal(0, jitter, (800, 12))
    frame = pd.DataFrame(X).add_prefix("x").assign(y=rng.integers(0, 2, 400)[case])
    assert nearest_neighbours_score(plan_of(frame)) < 0.6


@pytest.mark.parametrize("columns", [2, 4, 10])
def test_neighbours_that_agree_through_a_real_effect_are_no_copies(columns):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, columns)))
    for y in (np.sin(2 * X[0]) * X[1], (X[0] * X[1] > 0).astype(int)):
        assert find_loose_copies(X, as_target(y.to_numpy()), rng).max() == 599


def test_copies_in_one_corner_of_a_large_table_cluster_nothing(monkeypatch):
    monkeypatch.setattr(near_copies, "_BLOCK_ROWS", 300)
    rng, case = np.random.default_rng(0), np.r_[np.arange(300) % 150, np.arange(300, 1200)]
    X = rng.normal(size=(1200, 8))[case] + rng.normal(0, 0.2, (1200, 8)) + 9 * (case < 300)[:, None]
    y = as_target(rng.integers(0, 2, 1200)[case])
    assert find_loose_copies(pd.DataFrame(X[:300]), y.take(np.arange(300)), rng).max() < 150
    assert find_loose_copies(pd.DataFrame(X), y, rng).max() == 1199


def test_few_duplicates_share_a_fold_without_a_note():
    frame = planted()
    plan = plan_of(pd.concat([frame, frame[:1]], ignore_index=True))
    assert (plan.duplicate_rows, plan.notes) == (1, [])
    assert plan.data.groups[0] == plan.data.groups[-1]


def test_rows_of_different_times_are_no_duplicates():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"price": rng.integers(0, 120, 300), "day": range(300)})
    plan = plan_of(frame.assign(y=rng.normal(size=300)), time="day")
    assert (plan.duplicate_rows, sum(len(test) for _, test in plan.splits)) == (0, 200)


def test_a_wild_value_is_named_behind_a_long_tail():
    (found,) = plan_of(pd.read_csv(FILES / "wild_behind_tail.csv")).assumed
    assert (found.code, found.columns) == ("wild_value", ["level"])
    assert found.values["cells"] == [["level", 401]]


@pytest.mark.slow
def test_large_values_left_out_get_a_score_of_their_own():
    answer = answer_for(pd.read_csv(FILES / "large_claims.csv"), folds=3)
    other = answer.findings.assumed[0].values["second"]
    assert answer.scores.heldout["selected"] > 0.9
    assert abs(other["score"]) < 0.1


@pytest.mark.slow
def test_a_heavy_tail_gets_no_interval_in_the_headline():
    frame = planted(400, 3, quantity=True)
    frame["y"] += 10 * np.random.default_rng(0).lognormal(0, 1.5, 400) * np.tile([-1, 1], 200)
    answer = answer_for(frame, folds=3, model="linear")
    assert "no reliable interval" in headline(answer)
    assert "no_interval" in [each.code for each in answer.findings.warnings]


def test_heavy_rows_get_a_note_and_no_discovery():
    frame = pd.read_csv(FILES / "heavy_rows.csv")
    note = plan_of(frame, weight="w").notes[0]
    assert (note.code, round(note.values["effective"])) == ("few_effective_rows", 14)
    X = frame.drop(columns=["w", "y"])
    assert relevance_q_values(X, frame["y"], sample_weight=frame["w"]).min() > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("heavy", [3, 10, 40])
def test_noise_is_seldom_discovered_under_uneven_weights(heavy):
    rng, weights = np.random.default_rng(0), np.where(np.arange(200) < heavy, 100, 1)
    tables = [(rng.normal(size=(200, 10)), rng.integers(0, 2, 200)) for _ in range(50)]
    found = [relevance_q_values(*each, sample_weight=weights).min() <= 0.1 for each in tables]
    assert np.mean(found) <= 0.1


@pytest.mark.parametrize(
    ("name", "days", "suspected"), [("sold", 1, True), ("DOB", 1, False), ("since", 60, False)]
)
def test_a_birth_date_is_no_time(name, days, suspected):
    rng = np.random.default_rng(0)
    place = rng.permutation(300)
    dates = pd.Timestamp("1950-01-01") + pd.to_timedelta(place * days, "D")
    frame = pd.DataFrame({name: dates, "x": rng.normal(size=300)})
    plan = plan_of(frame.assign(y=place / 30 + rng.normal(size=300)))
    assert ("time" in plan.hidden) == suspected


@pytest.mark.parametrize(
    ("first", "second", "margin", "warned"),
    [(0.4, 0.36, 0.01, False), (0.8, 0.5, 0.4, False), (0.8, 0.5, 0.1, True)],
)
def test_a_second_score_must_be_clearly_and_materially_worse(first, second, margin, warned):
    y = np.arange(20.0)
    usual, pooled = HeldOut(y, shuffled_folds(y, 2, 0), "r2"), (second - margin, second + margin)
    facts = {"score": second, "low": pooled[0], "high": pooled[1]}
    assert _falls_short(usual, first, Estimate(second, *pooled, 0), facts) == warned


def test_an_interval_that_spans_the_scale_is_not_shown():
    frame = invented.dated_trend(np.random.default_rng(0))[0]
    frame["y"] += 20 * frame["date"].rank(pct=True)
    (warning,) = checked(frame, "r2")[0]
    second = warning.values["second"]
    assert second["high"] - second["low"] > 0.5
    assert "very roughly" in str(warning)
    assert "interval" not in str(warning)


def test_following_a_trend_is_signal():
    rng, times = np.random.default_rng(0), np.arange(300)
    y = times // 40 * 10 + rng.normal(size=300)
    heldout = HeldOut(y, forward_folds(times, times, 5), "mae", ordered=True)
    levels = np.concatenate([np.full(len(test), y[test].mean()) for _, test in heldout.splits])
    assert heldout.assess(Predictions(levels)).verdict == "predicts"
