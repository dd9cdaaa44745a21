"""Counts, grades and times to an event: from the options to predictions for new rows."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import antsift
from antsift.commands.main import main
from antsift.errors import InputError
from antsift.findings import Finding
from antsift.inspection.relevance import q_values
from antsift.models.effort import SCORING
from antsift.models.learner import Learner
from antsift.models.onnx import to_onnx
from antsift.tables.bins import Features
from antsift.targets.events import event_values
from antsift.workflows.calling import SelectParameters, read_with_options
from antsift.workflows.select.planning import plan_selection
from tests.models.test_onnx import assert_agrees, run
from tests.targets.cohorts import GRADES, cohort, policies, reviews

KINDS = {
    "survival": (cohort, {"event": "died", "horizon": [12, 30]}),
    "count": (policies, {"exposure": "years"}),
    "ordinal": (reviews, {"order": GRADES}),
}


def planned(table, target=None, **options):
    return plan_selection(*read_with_options(table, target, SelectParameters, options), 0)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Each kind's result, as stored and opened again."""
    found = {}
    for task, (make, options) in KINDS.items():
        folder = tmp_path_factory.mktemp(task)
        make(600).to_parquet(table := folder / "table.parquet")
        antsift.select(table, folds=2, workers=1, progress=False, **options).save(folder)
        found[task] = antsift.load(folder)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("task", KINDS)
def test_the_planted_columns_are_found_and_the_score_holds(results, task, tmp_path):
    result, new = results[task], KINDS[task][0](2_000, seed=1)
    answer = result.to_dict()
    assert (answer["task"], answer["verdict"], answer["warnings"]) == (task, "predicts", [])
    assert result.selected[:2] == ["dose", "arm"]
    assert answer["candidates"] == 4
    assert set(new.columns[4:]) < set(pd.read_csv(result.folder / "reduced.csv"))
    new.to_csv(tmp_path / "new.csv", index=False)
    arguments = ["apply", result.folder, tmp_path / "new.csv", "--out", tmp_path / "out.csv"]
    for more in ([], ["--features", "3"]):
        applied = CliRunner().invoke(main, [*map(str, arguments), "--json", *more])
        low, high = answer["intervals"]["selected"]
        assert low < json.loads(applied.stdout)["score"] < high
        (tmp_path / "out.csv").unlink()


@pytest.mark.slow
@pytest.mark.parametrize("task", KINDS)
def test_exported_models_and_reasons_agree_with_the_predictions(results, task, tmp_path):
    result, new = results[task], KINDS[task][0](50, seed=1)
    predicted = result.predict(new)
    result.model.save(tmp_path / "model.antsift")
    pd.testing.assert_frame_equal(
        antsift.load_model(tmp_path / "model.antsift").predict(new), predicted
    )
    assert_agrees(run(to_onnx(result.model), new), predicted)
    reasons = result.explain(new)
    total = reasons.sum(axis=1) + reasons.attrs["average"]
    np.testing.assert_allclose(total, predicted[reasons.attrs["output"]], atol=1e-6)


@pytest.mark.slow
def test_risks_and_hazard_ratios_are_the_true_ones(results):
    result, new = results["survival"], cohort(500, seed=1)
    hazard = np.exp(0.8 * new["dose"] - 0.7 * (new["arm"] == "treated")) / 30
    predicted = result.predict(new.drop(columns=["died", "months"]))
    assert list(predicted) == ["risk", "risk_at_12", "risk_at_30", "unfamiliar"]
    for horizon in (12, 30):
        errors = predicted[f"risk_at_{horizon}"] + np.expm1(-hazard * horizon)
        assert errors.abs().mean() < 0.06
    ratios = {row["column"]: row["value"] for row in result.to_dict()["ratios"]}
    assert np.log([ratios["dose"], ratios["arm"]]) == pytest.approx([0.8, -0.7], abs=0.3)
    assert "Kaplan–Meier curves" in result.to_html()


@pytest.mark.slow
def test_exposure_scales_counts_whose_ranges_are_whole(results):
    result, new = results["count"], policies(2_000, seed=1)
    predicted, doubled = result.predict(new), result.predict(new.assign(years=2 * new["years"]))
    np.testing.assert_allclose(doubled["prediction"], 2 * predicted["prediction"])
    ends = predicted[["prediction_low", "prediction_high"]].to_numpy()
    assert not (ends % 1).any() and not np.signbit(ends).any()
    assert 0.87 < new["claims"].between(*ends.T).mean() < 0.98
    assert all(row["low"] < row["value"] < row["high"] for row in result.to_dict()["ratios"])
    assert 'id="rates"' in result.to_html() and 'id="ratios"' in result.to_html()
    with pytest.raises(InputError) as refusal:
        result.predict(new.assign(years=-1.0))
    assert refusal.value.finding.code == "amount_negative"


@pytest.mark.slow
def test_grades_keep_their_order_and_the_median_is_predicted(results):
    predicted = results["ordinal"].predict(reviews(200, seed=1))
    chances = predicted[[f"probability_{grade}" for grade in GRADES]].to_numpy()
    median = (chances.cumsum(axis=1) >= 0.5).argmax(axis=1)
    assert predicted["prediction"].tolist() == [GRADES[code] for code in median]
    np.testing.assert_allclose(chances @ [1, 2, 3, 4], predicted["mean_grade"], atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["linear", "boosting", "forest", "neighbours"])
@pytest.mark.parametrize("task", KINDS)
def test_each_named_model_beats_the_baseline(task, model):
    make, options = KINDS[task]
    plan = planned(make(900), folds=2, **options)
    (train, test), learner = plan.splits[0], Learner(model, effort=SCORING)
    heldout = replace(plan.heldout, splits=plan.splits[:1])
    predicted = learner.fit(plan.data.take(train)).predict_typed(plan.data.X.iloc[test])
    assert heldout.beats(predicted, heldout.baseline)


def test_predicted_amounts_add_up_to_the_observed_total():
    table = policies(800)
    sizes = np.random.default_rng(0).lognormal(5, 1.2, 800)
    data = planned(table.assign(claims=table["claims"] * sizes), exposure="years").data
    rates = Learner("boosting").fit(data).predict_typed(data.X).values
    assert rates @ data.target.exposure == pytest.approx(data.y.sum(), rel=0.1)


@pytest.mark.parametrize("task", ["survival", "count"])
def test_a_column_that_only_moves_the_exposure_is_not_related(task):
    make, options = KINDS[task]
    data = planned(make(3_000), ignore=["dose"], **options).data
    q = dict(zip(data.X, q_values(data, Features.of(data.X)), strict=True))
    assert q["arm"] < 1e-6 and q["height"] > 0.01


def test_the_selector_takes_a_structured_y():
    table = cohort(500)
    y, X = np.rec.fromarrays([table["died"] == "dead", table["months"]]), table.iloc[:, :4]
    selector = antsift.AntColonySelector(n_features_to_select=2, random_state=0).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["dose", "arm"]


@pytest.mark.parametrize(
    ("values", "event"),
    [
        ([0, 1], "1"),
        ([1.0, 2.0], "2"),
        ([False, True], "True"),
        (["N", "Y"], "Y"),
        (["Alive", "Dead"], "Dead"),
        (["0:LIVING", "1:DECEASED"], "1:DECEASED"),
        (["no recurrence", "recurrence"], "recurrence"),
        (["censored", "stroke"], "stroke"),
    ],
)
def test_the_usual_spellings_of_an_event(values, event):
    assert event_values(pd.Series(values)) == [event]


def test_positive_names_the_event_and_rows_without_one_are_left_out():
    table = cohort(90).assign(died=[0, 1, 2, 2, None] * 18)
    plan = planned(table, event="died", positive=2)
    assert (len(plan.data), plan.data.target.events.sum()) == (72, 36)
    assert Finding.of("no_event_value", "died", rows=18) in plan.origin.notes


def test_amounts_are_scored_by_tweedies_deviance():
    table = policies(200)
    for factor, metric in ((1, "poisson"), (0.37, "tweedie"), (1_250, "tweedie")):
        plan = planned(table.assign(claims=table["claims"] * factor), task="count")
        assert plan.settings.metric == f"{metric}_deviance"


@pytest.mark.parametrize(
    ("table", "options", "code"),
    [
        (cohort(60).assign(months=np.arange(-1, 59)), {"event": "died"}, "amount_negative"),
        (cohort(60).assign(died="alive"), {"event": "died"}, "few_events"),
        (cohort(60).assign(died=[0, 1, 2] * 20), {"event": "died"}, "event_words_unclear"),
        (cohort(60), {"event": "died", "horizon": 9_000}, "horizon_outside_follow_up"),
        (cohort(60), {"event": "died", "model": "svm"}, "svm_for_task"),
        (cohort(60), {"event": "died", "task": "count"}, "conflicting_tasks"),
        (cohort(60), {"event": "died", "metric": "r2"}, "metric_unsuited_to_task"),
        (cohort(60), {"horizon": 12}, "horizon_without_event"),
        (cohort(60), {"task": "survival"}, "survival_needs_event"),
        (policies(60).assign(years=-1), {"exposure": "years"}, "amount_negative"),
        (policies(60).assign(years=0), {"exposure": "years"}, "count_without_exposure"),
        (policies(60), {"exposure": "years", "keep": "years"}, "role_taken"),
        (policies(60), {"exposure": "arm"}, "amount_not_numbers"),
        (reviews(60), {"task": "count"}, "amount_not_numbers"),
        (reviews(60), {"order": "poor,good,excellent"}, "order_omits_grades"),
        (reviews(60), {"order": [*GRADES, "poor"]}, "order_repeats_grades"),
        (reviews(60), {"task": "ordinal"}, "grades_need_order"),
    ],
)
def test_bad_input_gets_one_message(table, options, code):
    with pytest.raises(InputError) as refusal:
        planned(table, **options)
    assert refusal.value.finding.code == code
    assert "--" not in str(refusal.value)


def test_the_target_cannot_mark_its_own_event():
    with pytest.raises(InputError, match="'months' is the target"):
        planned(cohort(60), event="months")


@pytest.mark.slow
def test_no_rare_class_leads():
    table = policies(400)[["dose"]].sort_values("dose").reset_index(drop=True)
    table = table.assign(claims=np.repeat(range(4), [330, 34, 30, 6])).sample(400, random_state=0)
    options = {"task": "classification", "folds": 2, "model": "linear", "workers": 1}
    answer = antsift.select(table, progress=False, **options).to_dict()
    assert (table["claims"] == answer["decisions"][0]["class"]).sum() >= 25
