from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import antsift
from antsift.errors import InputError
from antsift.models.points_search import MOST_POINTS, Outcomes, choose_conditions, whole_points
from antsift.workflows.export import export
from tests.rules.databases import everywhere

QUICK = {"folds": 2, "progress": False, "workers": 1, "model": "points"}


def patients(seed, rows=1500):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows),
            "urea": rng.lognormal(1.8, 0.5, rows).round(2),
            "ward": rng.choice(["north", "O'Neill", "<b>east</b>"], rows),
            "noise": rng.normal(size=rows),
        }
    )
    table.loc[rng.random(rows) < 0.15, "urea"] = np.nan
    score = 2 * (table["age"] >= 65) + 2 * (table["urea"] >= 7) + 1.5 * (table["ward"] == "O'Neill")
    return table.assign(outcome=np.where(rng.random(rows) < expit(score - 3), "died", "lived"))


def added_by_hand(found, rows):
    tests = {"<=": pd.Series.le, ">=": pd.Series.ge, "=": pd.Series.eq}
    tests["missing"] = lambda column, _: column.isna()
    lines = found["points"]
    total = sum(
        each["points"] * tests[each["test"]](rows[each["column"]], each["value"]) for each in lines
    )
    return pd.DataFrame(found["risk_by_total"]).set_index("total").loc[total]


@pytest.fixture(scope="module")
def result():
    return antsift.select(patients(0), "outcome", max_conditions=3, **QUICK)


def test_the_card_finds_the_planted_conditions_with_round_thresholds(result):
    lines = {line["column"]: line for line in result.to_dict()["points"]}
    assert {name: line["value"] for name, line in lines.items()} == {
        "age": 65,
        "urea": 7,
        "ward": "O'Neill",
    }
    assert all(0 < line["points"] <= MOST_POINTS for line in lines.values())
    assert {*result.to_dict()["selected"]} == {*lines}


def test_adding_up_by_hand_gives_the_models_risk(result):
    new = patients(1, 300)
    by_hand = added_by_hand(result.to_dict(), new)["probability_died"]
    assert by_hand.to_numpy() == pytest.approx(result.predict(new)["probability_died"].to_numpy())


def test_the_sql_gives_the_models_risk(result, tmp_path):
    new = patients(2, 200)
    new.to_csv(tmp_path / "new.csv", index=False)
    export(result, tmp_path / "card.sql")
    risks = result.predict(new)["probability_died"].tolist()
    for found in everywhere((tmp_path / "card.sql").read_text(), tmp_path / "new.csv").values():
        assert [*map(float, found)] == pytest.approx(risks)


def test_the_page_and_the_terminal_show_the_card_beside_auto(result):
    page = result.to_html()
    assert 'id="card"' in page and "<b>east" not in page
    assert "age >= 65" in str(result) and "reaches" in str(result)


@pytest.mark.slow
def test_a_card_for_survival_gives_the_risk_by_each_horizon():
    rng, table = np.random.default_rng(0), patients(3, 800).drop(columns="outcome")
    months = rng.exponential(np.where(table["age"] >= 65, 8, 40))
    table = table.assign(months=months.clip(max=36).round(1) + 0.1, died=(months < 36) * 1)
    result = antsift.select(table, "months", event="died", horizon=[6, 24], **QUICK)
    by_hand, given = added_by_hand(result.to_dict(), table), result.predict(table)
    assert result.to_dict()["points"][0]["condition"] == "age >= 65"
    for name in ("risk_at_6", "risk_at_24"):
        assert by_hand[name].to_numpy() == pytest.approx(given[name].to_numpy())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "age"}, "for two classes"),
        ({"target": "ward"}, "for two classes"),
        ({"model": "auto", "max_conditions": 3}, "Only a points score"),
        ({"max_conditions": 9}, "8"),
    ],
)
def test_what_no_card_can_do_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        antsift.select(patients(0, 200), **QUICK | options)


def overlapping_conditions(seed):
    rng = np.random.default_rng(seed)
    met = rng.normal(size=(800, 4)) @ rng.normal(size=(4, 12)) + rng.normal(size=(800, 12)) > 0
    y = rng.random(800) < expit(met[:, :4] @ [2, -2, 1.5, 1.5] - 1.5)
    return met, y, Outcomes(y * 1.0, np.ones(800), True)


@pytest.mark.parametrize("seed", range(4))
def test_the_ants_find_what_trying_every_set_does(seed):
    met, _, outcomes = overlapping_conditions(seed)
    best = min(combinations(range(12), 3), key=lambda each: outcomes.regress(met[:, each])[1])
    assert choose_conditions(met, outcomes, 3, np.random.default_rng(0)) == list(best)


def test_the_fit_on_merged_rows_is_logistic_regression_on_all():
    met, y, outcomes = overlapping_conditions(0)
    patterns, merged = outcomes.by_pattern(met[:, :5])
    plain = LogisticRegression(tol=1e-8).fit(met[:, :5], y)
    expected = np.r_[plain.coef_[0], plain.intercept_]
    assert merged.regress(patterns)[0] == pytest.approx(expected, abs=1e-3)
    points, (slope, _) = whole_points(met[:, :5], outcomes)
    assert slope * points == pytest.approx(plain.coef_[0], abs=slope)
