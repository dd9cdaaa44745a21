import numpy as np
import pandas as pd
import pytest

from antsift.assessment.plan import plan_selection
from antsift.assessment.question import SelectOptions
from antsift.errors import InputError
from antsift.tables.loading import load_table
from tests.assessment.answering import noise, planted, table_of


def plan_for(frame, **options):
    return plan_selection(table_of(frame), SelectOptions(**options), seed=0)


def test_copies_never_straddle_folds_even_across_groups():
    frame = pd.concat([noise(60), noise(60)[:10]], ignore_index=True)
    frame["ward"] = np.arange(70) // 2
    plan = plan_for(frame, group="WARD")
    assert "ward" not in plan.sample.X
    assert plan.duplicate_rows == 10
    for train, test in plan.splits:
        for name in ("x0", "ward"):
            assert not set(frame[name][train]) & set(frame[name][test])


def test_repeats_among_few_possible_rows_are_separate_cases():
    frame = noise(200, 2)
    plan = plan_for(frame.assign(x0=frame.x0 > 0, x1=frame.x1 > 0))
    assert len(set(plan.units)) == 200
    assert "by chance" in plan.sample.notes[0]


def test_rows_are_put_in_time_order_and_undated_ones_counted():
    frame = noise().assign(when=lambda rows: pd.to_datetime(rows.x0.where(rows.x1 < 1), unit="D"))
    plan = plan_for(frame, time="when")
    assert plan.sample.X["x0"].is_monotonic_increasing
    assert f"{frame.when.isna().sum()} rows without a value for 'when'" in plan.sample.notes[0]


def test_a_sample_is_reported_and_keeps_a_rare_class():
    frame = noise(2000)
    frame.loc[:7, "y"] = "rare"
    plan = plan_for(frame, max_rows=200)
    assert 200 <= len(plan.sample.X) <= 210
    assert (plan.sample.y == plan.question.classes.index("rare")).sum() == 8
    assert "of the 2,000 rows" in plan.sample.notes[0]


def test_the_order_and_names_of_columns_make_no_difference():
    frame = planted()
    shuffled = frame.iloc[:, ::-1].rename(columns={"x0": "z"})
    assert np.array_equal(plan_for(frame).sample.X, plan_for(shuffled).sample.X)


def test_a_positive_class_is_found_however_it_is_typed():
    assert plan_for(noise(), positive="YES ").question.positive == "yes"
    numbered = noise().assign(y=lambda rows: (rows.y == "yes") * 1)
    assert plan_for(numbered, positive="1").question.positive_code == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"metric": "mae"}, "not a metric for classification"),
        ({"positive": "yess"}, "Did you mean 'yes'"),
        ({"kernel": "rbf"}, "--model svm"),
        ({"group": "sites"}, "Did you mean 'site'"),
        ({"group": "site"}, "too few groups in 'site': 2"),
        ({"group": "site", "keep": ["site"]}, "splits the rows"),
        ({"time": "site"}, "holds text"),
        ({"time": "year"}, "Too few rows"),
        ({"keep": ["x0", "x1"], "max_features": 1}, "must be kept"),
        ({"costs": {"xx0": 3}}, "Did you mean 'x0'"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        plan_for(noise().assign(site=["a", "b"] * 60, year=2024), **options)


def test_a_second_class_needs_a_few_rows():
    with pytest.raises(InputError, match="too few rows of class 'b': 2"):
        plan_for(noise().assign(y=["a"] * 118 + ["b"] * 2))


def test_a_recurring_identifier_prompts_for_a_group(tmp_path):
    visits = noise().assign(**{"Patient No": np.random.default_rng(0).integers(0, 40, 120)})
    visits.to_csv(tmp_path / "t.csv", index=False)
    sample = plan_selection(load_table(tmp_path / "t.csv", "y"), SelectOptions(), seed=0).sample
    assert "Patient No" not in sample.X
    assert "--group 'Patient No'" in sample.notes[0]
