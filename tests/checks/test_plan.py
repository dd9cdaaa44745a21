from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from antsift.errors import InputError
from antsift.findings import Finding
from antsift.results.options import SelectOptions
from antsift.runtime.datasets import RecordDataset
from antsift.tables.preprocessing import Coding
from antsift.workflows.select.planning import plan_selection
from tests.workflows.select.answering import noise, planted, table_of


def plan_for(frame, **options):
    return plan_selection(table_of(frame), SelectOptions(**options), seed=0)


def test_copies_never_straddle_folds_even_across_groups():
    frame = pd.concat([noise(60), noise(60)[:10]], ignore_index=True)
    frame["ward"] = np.arange(70) // 2
    plan = plan_for(frame, group="WARD")
    assert "ward" not in plan.data.X
    assert plan.duplicate_rows == 10
    for train, test in plan.splits:
        for name in ("x0", "ward"):
            assert not set(frame[name][train]) & set(frame[name][test])


def test_repeats_among_few_possible_rows_are_separate_cases():
    frame = noise(200, 2)
    plan = plan_for(frame.assign(x0=frame.x0 > 0, x1=frame.x1 > 0))
    assert len(set(plan.data.groups)) == 200
    assert [each.code for each in plan.notes] == ["chance_repeats"]


def test_rows_are_put_in_time_order_and_undated_ones_counted():
    frame = noise().assign(when=lambda rows: pd.to_datetime(rows.x0.where(rows.x1 < 1), unit="D"))
    plan = plan_for(frame, time="when")
    assert plan.data.X["x0"].is_monotonic_increasing
    assert plan.notes[0] == Finding.of("undated", "when", rows=frame.when.isna().sum())


def test_a_sample_is_reported_and_keeps_a_rare_class():
    frame = noise(2000)
    frame.loc[:7, "y"] = "rare"
    plan = plan_for(frame, max_rows=200)
    assert 200 <= len(plan.data.X) <= 210
    assert (plan.data.y == plan.settings.classes.index("rare")).sum() == 8
    assert (plan.notes[0].code, plan.notes[0].values["rows"]) == ("sampled", 2000)


def test_the_order_and_names_of_columns_make_no_difference():
    frame = planted()
    shuffled = frame.iloc[:, ::-1].rename(columns={"x0": "z"})
    assert np.array_equal(plan_for(frame).data.X, plan_for(shuffled).data.X)


def test_a_positive_class_is_found_however_it_is_typed():
    assert plan_for(noise(), positive="YES ").settings.positive == "yes"
    numbered = noise().assign(y=lambda rows: (rows.y == "yes") * 1)
    assert plan_for(numbered, positive="1").settings.positive_code == 1


def refusal(frame, **options):
    with pytest.raises(InputError) as raised:
        plan_for(frame, **options)
    assert str(raised.value).endswith((".", "?"))
    return raised.value.finding


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"positive": "yess"}, "Did you mean 'yes'"),
        ({"group": "sites"}, "Did you mean 'site'"),
        ({"costs": {"xx0": 3}}, "Did you mean 'x0'"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(options, cause):
    with pytest.raises(InputError, match=cause):
        plan_for(noise().assign(site=["a", "b"] * 60), **options)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"metric": "mae"}, "metric_unsuited_to_task"),
        ({"kernel": "rbf"}, "kernel_without_svm"),
        ({"max_conditions": 3}, "conditions_without_points"),
        ({"horizon": 3}, "horizon_without_event"),
        ({"task": "regression", "order": "no,yes"}, "conflicting_tasks"),
        ({"group": "site"}, "too_few_groups"),
        ({"group": "site", "keep": ["site"]}, "role_taken"),
        ({"event": "site", "group": "site"}, "role_taken"),
        ({"group": "year", "weight": "year"}, "splits_and_weighs"),
        ({"by": ["y"]}, "cannot_group_by"),
        ({"time": "site"}, "time_is_text"),
        ({"time": "year"}, "too_few_later_rows"),
        ({"keep": ["x0", "x1"], "max_features": 1}, "keeps_too_many"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(options, code):
    assert refusal(noise().assign(site=["a", "b"] * 60, year=2024), **options).code == code


def test_a_second_class_needs_a_few_rows():
    found = refusal(noise().assign(y=["a"] * 118 + ["b"] * 2))
    assert (found.code, found.values["label"], found.values["rows"]) == ("class_too_small", "b", 2)


def test_a_weight_of_zero_equals_leaving_the_row_out():
    frame = planted().assign(w=np.tile([2.0, 0.0, 1.0], 50), flat=np.tile([1, 7, 1], 50))
    frame.loc[1, "y"] = "only among the weightless"
    weighted = plan_for(frame, weight="W")
    without = plan_for(frame[frame.w > 0].drop(columns="flat"), weight="w")
    pd.testing.assert_frame_equal(weighted.data.X, without.data.X)
    assert weighted.settings == without.settings
    assert weighted.data.weights.tolist() == [2.0, 1.0] * 50
    np.testing.assert_equal(weighted.splits, without.splits)


@pytest.mark.parametrize(
    ("weights", "code", "values"),
    [
        ([1.0, -1.0] * 60, "bad_weights", {"fault": "negative", "rows": 60, "first": 2}),
        ([1.0] * 119 + [np.nan], "bad_weights", {"fault": "missing", "rows": 1, "first": 120}),
        (["a", "b"] * 60, "weights_not_numbers", {}),
        (0, "all_weights_zero", {}),
    ],
)
def test_bad_weights_are_refused(weights, code, values):
    found = refusal(noise().assign(w=weights), weight="w")
    assert (found.code, found.columns, found.values) == (code, ["w"], values)


def test_weights_that_the_file_declares_count_unless_ignored():
    table = replace(table_of(noise().assign(w=[1, 2] * 60)), weight="w", ignored={"w": "weights"})
    assert plan_selection(table, SelectOptions(), 0).settings.weight == "w"
    assert plan_selection(table, SelectOptions(ignore=["w"]), 0).data.weights is None


def test_a_time_column_of_dates_gives_its_calendar_but_no_trend():
    plan = plan_for(noise().assign(day=pd.date_range("2023-12-01", periods=120)), time="day")
    encoded = Coding.of(plan.data.X[["day"]], plan.data.trend_free)(plan.data.X[["day"]])
    assert any((column == plan.data.X["day"].dt.day_of_week).all() for column in encoded.T)
    assert not any((np.diff(column) > 0).all() for column in encoded.T)
    counted = plan_for(noise().assign(day=range(120)), time="day").data
    assert not Coding.of(counted.X[["day"]], counted.trend_free)(counted.X[["day"]]).any()


@pytest.mark.filterwarnings("ignore:Save version")
def test_a_plan_survives_its_catalog_entries(tmp_path):
    frame = noise().assign(day=pd.date_range("2024-01-01", periods=120), w=[1, 2] * 60)
    frame.loc[3, "x0"] = 1e6
    plan = plan_for(frame, time="day", weight="w")
    kind = "antsift.workflows.select.planning.SelectionPlan"
    entry = RecordDataset(filepath=str(tmp_path / "plan.zip"), record=kind)
    entry.save(plan)
    loaded = entry.load()
    assert loaded.settings == plan.settings
    assert [(each.code, each.undo) for each in loaded.assumed] == [
        ("wild_value", {"number": ["x0"]})
    ]
    assert loaded.data.trend_free == ("day",)
    pd.testing.assert_frame_equal(loaded.data.X, plan.data.X)
    np.testing.assert_array_equal(loaded.data.weights, plan.data.weights)
