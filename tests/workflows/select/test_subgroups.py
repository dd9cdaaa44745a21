import json

import numpy as np
import pandas as pd
import pytest

from antsift.errors import InputError
from antsift.learning.heldout import Predictions
from antsift.reports.answer import explanation as words
from antsift.reports.answer.page import answer_page
from antsift.reports.answer.terminal import terminal_lines
from antsift.workflows.select.folds import SELECTED, pool
from antsift.workflows.select.subgroups import segments_of, worst_segment
from tests.workflows.select.answering import answer_for, concluded, steps_for


@pytest.fixture(scope="module")
def clinics():
    """The marker tells nothing in the north, a fifth of the rows."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1_000, 6))).add_prefix("x")
    frame["site"] = rng.choice(["north", "south", "west"], 1_000, p=[0.2, 0.4, 0.4])
    frame["sex"] = ["<x>"] * 5 + ["rare"] * 4 + [*rng.choice(["f", "m"], 1_000)[9:]]
    signal = np.where(frame["site"] == "north", rng.normal(size=1_000), frame["x0"])
    frame["y"] = np.where(4 * signal + rng.logistic(size=1_000) > 1, "ill", "well")
    roles = {"by": ["site", "SEX"], "ignore": ["sex"], "keep": ["site"]}
    steps = steps_for(frame, model="linear", folds=3, **roles)
    return frame, steps, concluded(steps)


def test_each_value_gets_the_figures_of_its_own_held_out_rows(clinics):
    frame, (plan, _, folds), answer = clinics
    selected, tested = pool(folds)[SELECTED], frame.iloc[plan.heldout.rows]
    called, ill = selected.values == 0, (tested["y"] == "ill").to_numpy()
    for part in answer.explanation.subgroups["site"]:
        own = (tested["site"] == part.value).to_numpy()
        assert (part.rows, part.score) == (
            own.sum(),
            pytest.approx((called == ill)[own].mean()),
        )
        assert part.low < part.score < part.high
        rates, calibration = part.rates, part.calibration
        assert rates["false_positive_rate"].value == pytest.approx(called[own & ~ill].mean())
        assert rates["false_negative_rate"].value == pytest.approx(1 - called[own & ill].mean())
        misses = part.mistakes["misses"]
        assert (misses.rows, misses.elsewhere) == pytest.approx(
            ((own & ill).sum(), 1 - called[~own & ill].mean())
        )
        assert calibration.predicted == pytest.approx(selected.probabilities[own, 0].mean())
        assert calibration.observed.value == pytest.approx(ill[own].mean())


def test_a_column_that_is_no_feature_is_shown_but_no_value_of_four_rows(clinics):
    answer = clinics[2]
    parts = answer.explanation.subgroups["sex"]
    json.dumps([part.model_dump() for part in parts], allow_nan=False)
    assert [part.value for part in parts] == ["<x>", "f", "m"]
    assert parts[0].high - parts[0].low > 0.3
    assert ">&lt;x&gt;</td>" in answer_page(answer)
    assert any(line.split()[:2] == ["sex", "Rows"] for line in terminal_lines(answer))
    with pytest.raises(InputError, match="cannot be grouped by 'y'"):
        steps_for(clinics[0], by=["y"])


def test_the_segment_that_does_worse_is_named_and_chance_seldom_names_one(clinics):
    _, (plan, choices, _), answer = clinics
    assert (answer.explanation.worst_segment.column, answer.explanation.worst_segment.value) == (
        "site",
        "north",
    )
    rng, truth = np.random.default_rng(0), plan.heldout.truth
    guesses = (Predictions(truth ^ (rng.random(len(truth)) < 0.05)) for _ in range(40))
    assert sum(bool(worst_segment(plan, each, 0, choices.final)) for each in guesses) <= 4


@pytest.mark.slow
def test_a_segment_of_few_cases_all_missed_is_named_although_it_is_seldom_wrong():
    rng = np.random.default_rng(0)
    contract = rng.choice(["monthly", "yearly"], 2_000)
    left = rng.random(2_000) < np.where(contract == "monthly", 0.7, 0.08)
    frame = pd.DataFrame({"contract": contract, "y": np.where(left, "left", "stayed")})
    answer = answer_for(frame.assign(x=rng.random(2_000)), model="linear", folds=2, by=["contract"])
    worst, missed = answer.explanation.worst_segment, (left & (contract == "yearly")).sum()
    assert (worst.value, worst.worse, worst.error) == ("yearly", ["misses"], 1)
    assert f"{missed} of {missed}" in words.worst_segment(answer)[0]
    assert words.subgroup_rows(answer, "contract")[2][2].startswith(f"{missed} of {missed}")


@pytest.mark.parametrize(("extra_noise", "named"), [(0, None), (3, "north")])
@pytest.mark.slow
def test_errors_are_compared_among_like_predictions(extra_noise, named):
    rng = np.random.default_rng(0)
    size, site = rng.uniform(1, 10, 1_500), rng.choice(["north", "south", "west"], 1_500)
    noise = rng.normal(0, 0.05 * size) * (1 + extra_noise * (site == "north"))
    frame = pd.DataFrame({"size": size, "site": site, "y": size + noise})
    answer = answer_for(frame, model="linear", folds=2, keep=["size", "site"])
    assert getattr(answer.explanation.worst_segment, "value", None) == named


@pytest.mark.slow
def test_a_segment_is_not_blamed_for_holding_the_hard_class():
    rng = np.random.default_rng(0)
    site = rng.choice(["north", "south"], 1_500)
    is_hard = rng.random(1_500) < np.where(site == "north", 0.6, 0.1)
    y = np.where(is_hard, "hard", rng.choice(["a", "b"], 1_500))
    frame = pd.DataFrame({"site": site, "x": rng.random(1_500), "y": y})
    plan, choices, _ = steps_for(frame, model="linear", folds=2, keep=["site"])
    truth, in_north = plan.heldout.truth, site[plan.heldout.rows] == "north"

    def worst(chances):
        guesses = np.where(rng.random(len(truth)) < chances, (truth + 1) % 3, truth)
        return worst_segment(plan, Predictions(guesses), None, choices.final)

    assert worst(np.where(truth == 2, 0.6, 0.05)) is None
    assert worst(np.where(in_north, 0.4, 0.1)).value == "north"


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([0.0, 1.0, np.nan], [0, 1, "(missing)"]),
        (range(1, 101), ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]),
        (
            pd.to_datetime(["2024-01-01", "2024-03-01", None]),
            ["2024-01-01", "2024-03-01", "(missing)"],
        ),
        ([f"v{n:02}" for n in range(22)], [*(f"v{n:02}" for n in range(20)), "(other values)"]),
    ],
)
def test_segments_hold_every_row_once(values, names):
    found = segments_of(pd.Series(values).repeat(5))
    assert list(found) == names
    assert (np.sum(list(found.values()), axis=0) == 1).all()


def test_segments_name_no_rare_value_and_no_extreme():
    assert list(segments_of(pd.Series([*"aaaaabbbccc", None]))) == ["a", "(other values)"]
    quarters = segments_of(pd.Series(range(1, 101)))
    assert list(quarters) == ["up to 25", "26 to 50", "51 to 75", "from 76"]
