import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, mean_absolute_error, roc_auc_score

from antsift.evaluation.metrics import METRICS
from antsift.models.effort import SCORING
from antsift.reports.answer.flat import answer_json
from antsift.reports.answer.summary import summary
from antsift.reports.answer.text import headline
from antsift.results.options import SelectOptions
from antsift.workflows.select import selection
from antsift.workflows.select.folds import fit_fold
from antsift.workflows.select.planning import plan_selection
from tests.workflows.select.answering import (
    answer_for,
    concluded,
    noise,
    planted,
    steps_for,
    table_of,
)


@pytest.fixture(scope="module")
def steps():
    return steps_for(planted(300, 12), folds=3)


@pytest.fixture(scope="module")
def answer(steps):
    return concluded(steps)


def test_planted_columns_are_found_in_every_fold(answer):
    assert answer.selection.selected[:2] in (["x0", "x1"], ["x1", "x0"])
    assert len(answer.selection.selected) <= 4
    assert [column.folds for column in answer.selection.columns[:2]] == [3, 3]
    assert answer.scores.verdict == "predicts"
    low, high = answer.scores.intervals["selected"]
    assert 0.85 < low < answer.scores.heldout["selected"] < high <= 1
    json.dumps(answer_json(answer), allow_nan=False, default=lambda value: value.tolist())


def test_the_curve_and_the_menu_hold_the_headlines_figures(answer):
    kept = len(answer.selection.selected)
    for points in (answer.scores.curve, answer.scores.menu):
        by_size = {point.size: point.score for point in points}
        assert by_size[kept] == answer.scores.heldout["selected"] > by_size.get(1, 0) + 0.1
        assert by_size[12] == answer.scores.heldout["all_features"]
    assert [point.size for point in answer.scores.menu if point.recommended] == [kept]
    assert answer.selection.ranking[:kept] == answer.selection.selected
    assert len(set(answer.selection.ranking)) == 12


def test_every_candidate_and_every_metric_is_scored(answer):
    assert set(answer.scores.models) == {
        "auto",
        "linear",
        "boosting",
        "forest",
        "kernel",
        "boosted_linear",
    }
    assert (
        answer.scores.models["auto"]
        == answer.scores.by_metric["accuracy"]
        == answer.scores.heldout["selected"]
    )
    assert min(answer.scores.models.values()) > 0.8
    assert sum(answer.model.model_weights.values()) == pytest.approx(1)
    assert set(answer.scores.by_metric) == {
        k for k, m in METRICS.items() if m.task == "classification"
    }


def test_a_fold_never_sees_the_labels_that_it_is_tested_on(steps):
    plan, before, folds = steps
    y, tested = plan.data.y.copy(), plan.splits[0][1]
    y[tested] = 1 - y[tested]
    changed = replace(plan, data=replace(plan.data, target=replace(plan.data.target, values=y)))
    after = selection.select_in_folds(changed)
    assert after.folds[0] == before.folds[0]
    assert after.folds[1] != before.folds[1]
    again = fit_fold(changed, after, 0).predictions
    for name in ("selected", "all_features"):
        assert np.array_equal(again[name].probabilities, folds[0].predictions[name].probabilities)


def test_scores_are_those_of_a_plain_loop(steps, answer):
    plan, choices, folds = steps
    predicted, areas = np.zeros(len(plan.data)), []
    for (train, test), choice, fold in zip(plan.splits, choices.folds, folds, strict=True):
        known = plan.data.with_columns(sorted(choice.kept)).take(train)
        known = replace(known, formulas=choice.formulas)
        found = plan.settings.learner(SCORING).fit(known).predict_typed(plan.data.X.iloc[test])
        stored = fold.predictions["selected"]
        assert np.array_equal(found.probabilities, stored.probabilities)
        predicted[test] = found.values
        areas.append(roc_auc_score(plan.data.y[test], found.probabilities[:, 1]))
    assert answer.scores.by_metric["accuracy"] == pytest.approx(
        accuracy_score(plan.data.y, predicted)
    )
    assert answer.scores.by_metric["f1"] == pytest.approx(
        f1_score(plan.data.y, predicted, average="macro")
    )
    assert answer.scores.by_metric["roc_auc"] == pytest.approx(np.mean(areas), abs=0.01)


@pytest.mark.parametrize(
    ("on_all_rows", "expected"),
    [([0, 1, 2], [0, 1, 2]), ([0], [0, 1]), ([0, 1, 2, 3, 4], [0, 1, 2]), ([0, 5], [0, 1])],
)
def test_the_final_list_is_like_the_folds(monkeypatch, on_all_rows, expected):
    plan = plan_selection(table_of(planted()), SelectOptions(folds=2), 0)
    lists = iter([on_all_rows, [0, 1], [0, 2, 1]])

    def scripted(data, settings, size=None, n_jobs=1):
        kept = list(range(size)) if size else next(lists)
        order = list(dict.fromkeys([*kept, *range(6)]))
        return selection.Choice(order, kept, [1] * len(kept), 1, 1.0, [])

    monkeypatch.setattr(selection, "select_columns", scripted)
    final = selection.select_in_folds(plan).final
    assert final.kept == final.order[: len(expected)] == expected
    assert sorted(final.order) == list(range(6))


@pytest.mark.slow
def test_noise_is_called_nothing_even_when_its_rows_are_copied():
    answer = answer_for(pd.concat([noise(100, 3)] * 3, ignore_index=True), metric="f1", folds=2)
    assert answer.source.duplicate_rows == 200
    assert answer.scores.verdict == "nothing"
    assert headline(answer).startswith("Nothing here predicts 'y")
    assert (
        min(answer.selection.fold_sizes)
        <= len(answer.selection.selected)
        <= max(answer.selection.fold_sizes)
    )
    assert all(column.folds for column in answer.selection.columns)


@pytest.mark.slow
def test_a_group_column_stops_patients_being_recognised():
    visits = pd.concat([noise(60, 3).assign(patient=range(60))] * 4, ignore_index=True)
    visits.iloc[:, :3] += np.random.default_rng(1).normal(0, 0.05, (240, 3))
    assert answer_for(visits, group="patient", folds=2).scores.heldout["selected"] < 0.72


@pytest.mark.slow
def test_a_time_column_gives_its_weekday_but_not_its_trend():
    frame = noise(280, 2).assign(day=pd.date_range("2024-01-01", periods=280))
    frame["y"] = 5.0 * (frame["day"].dt.day_of_week == 2) + frame["x0"]
    frame["y"] += np.random.default_rng(1).normal(0, 0.2, 280)
    answer = answer_for(frame, time="day", folds=2, metric="mae")
    assert {"day", "x0"} <= set(answer.selection.selected)
    assert answer.scores.heldout["selected"] < 0.3 * answer.scores.heldout["trivial"]
    points = answer.scores.errors.points
    assert answer.scores.heldout["selected"] == pytest.approx(
        mean_absolute_error(*points.values()), abs=0.01
    )


@pytest.mark.slow
def test_signal_that_accuracy_cannot_show_is_not_called_nothing():
    frame = noise(1200, 1)
    frame["y"] = np.random.default_rng(1).random(1200) < np.where(frame.x0 > 0.8, 0.3, 0.02)
    answer = answer_for(frame, folds=2)
    assert (answer.scores.metric, answer.scores.verdict) == ("roc_auc", "predicts")
    assert answer_for(frame, folds=2, metric="accuracy").scores.verdict == "weak"
    assert answer.scores.positive_class is True


def selected(frame, **options):
    plan = plan_selection(table_of(frame), SelectOptions(**options), 0)
    return set(plan.data.X.columns[selection.select_columns(plan.data, plan.settings).kept])


@pytest.mark.slow
def test_cap_keep_tolerance_and_costs_shape_the_selection():
    frame = planted(200)
    assert len(selected(frame, max_features=1)) == 1
    assert len(selected(planted(1000), tolerance=0.9)) == 1
    assert "x5" in selected(frame, keep=["x5"])
    frame["twin"] = frame["x0"] + np.random.default_rng(2).normal(0, 0.02, 200)
    for dear, cheap in (("x0", "twin"), ("twin", "x0")):
        assert selected(frame, costs={dear: 100}) & {dear, cheap} == {cheap}


@pytest.mark.slow
@pytest.mark.parametrize(
    "metric", [k for k, m in METRICS.items() if m.task in ("classification", "regression")]
)
def test_every_metric_can_lead_the_search(metric):
    frame = planted(120, 3, quantity=METRICS[metric].task == "regression")
    assert {"x0", "x1"} <= selected(frame, metric=metric)


@pytest.mark.slow
def test_a_named_model_that_is_beaten_is_told_so():
    frame = noise(600, 3)
    frame["y"] = frame.x0 + 2 * frame.x1 * frame.x2
    answer = answer_for(frame, model="linear", folds=2)
    assert answer.scores.beaten_by.score > answer.scores.heldout["selected"] + 0.3
    assert [each.code for each in answer.findings.headlines] == ["model_beaten"]


@pytest.mark.slow
def test_weights_decide_the_columns_and_the_score_and_zero_leaves_a_row_out():
    frame = noise(240, 3).assign(w=np.tile([1.0, 0.001, 0.001, 0.0], 60))
    frame["y"] = np.where(frame["w"] == 1, frame["x0"], frame["x1"])
    answer = answer_for(frame, weight="w", folds=2)
    assert answer.selection.selected[0] == "x0"
    assert answer.scores.heldout["selected"] > 0.8
    without = answer_for(frame[frame["w"] > 0].reset_index(drop=True), weight="w", folds=2)
    assert without.scores.heldout == answer.scores.heldout


def test_the_answer_admits_what_a_cap_costs():
    answer = answer_for(planted(300, 2), max_features=1, folds=2)
    better = f"columns do better, at {answer.scores.heldout['all_features']:.0%}."
    assert better in summary(answer)["How few?"]
