from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import antsift
from antsift.errors import InputError
from antsift.learning.dataset import Dataset
from antsift.models.learner import Learner
from antsift.models.onnx import to_onnx
from antsift.models.points_search import MOST_POINTS, Outcomes, choose_conditions, whole_points
from antsift.reports.answer.page import answer_page
from antsift.reports.card import card_sql
from antsift.results.model_summary import CardLine
from antsift.targets import as_target
from antsift.workflows.export import export
from antsift.workflows.select.card import card_bands, risk_by_total
from tests.models.test_onnx import assert_agrees, run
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


def holds(line, rows):
    cells, value = rows[line["column"]], line["value"]
    if line["test"] == "between":
        low, high = value
        return cells.ge(-np.inf if low is None else low) & cells.lt(
            np.inf if high is None else high
        )
    if line["test"] == "missing":
        return ~cells.isin(value) if value else cells.isna()
    return cells.notna() & (cells.isin(value) == (line["test"] == "in"))


def total_by_hand(found, rows):
    return sum(line["points"] * holds(line, rows) for line in found["points"])


def added_by_hand(found, rows):
    pools = pd.DataFrame(found["risk_by_total"])
    return pools.iloc[pools["highest_total"][:-1].searchsorted(total_by_hand(found, rows))]


def with_gaps(seed, rows):
    """Return patients who lack values that nobody lacked in training, or are in a new ward."""
    rng, table = np.random.default_rng(seed), patients(seed, rows)
    table.loc[rng.random(rows) < 0.1, "ward"] = "south"
    for name in ("age", "ward"):
        table[name] = table[name].mask(rng.random(rows) < 0.2)
    return table


@pytest.fixture(scope="module")
def result():
    return antsift.select(patients(0), "outcome", max_conditions=3, **QUICK)


def test_the_card_finds_the_planted_conditions_with_round_thresholds(result):
    found = result.to_dict()
    scoring = [line for line in found["points"] if line["points"] and line["test"] != "missing"]
    assert {line["column"]: line["value"] for line in scoring} == {
        "age": [65, None],
        "urea": [7, None],
        "ward": ["O'Neill"],
    }
    assert all(line["points"] <= MOST_POINTS for line in scoring)
    assert {*found["selected"]} == {"age", "urea", "ward"}
    assert found["valid_ranges"]["age"] == [20, 89]


def test_one_line_of_each_column_holds_and_missing_is_never_the_best_case(result):
    lines, new = result.to_dict()["points"], with_gaps(1, 300)
    for name in ("age", "urea", "ward"):
        assert (sum(holds(line, new) for line in lines if line["column"] == name) == 1).all()
    best = pd.DataFrame({"age": [30], "urea": [3.0], "ward": ["north"]})
    lacking = pd.concat([best, *(best.assign(**{name: np.nan}) for name in best)])
    least, *others = result.predict(lacking)["probability_died"]
    assert min(others) > least


def test_each_total_has_its_observed_risk_and_an_interval_around_the_true_one(result):
    found, table, new = result.to_dict(), patients(0), patients(1, 40_000)
    assert sum(pool["rows"] for pool in found["risk_by_total"]) == len(table)
    covered = []
    for pool in found["risk_by_total"]:
        own, true = (
            rows["outcome"][
                total_by_hand(found, rows).between(pool["total"], pool["highest_total"])
            ]
            for rows in (table, new)
        )
        observed = pool["observed"]["probability_died"]
        assert pool["rows"] == len(own) >= 30
        assert observed["value"] == pytest.approx((own == "died").mean())
        covered.append(observed["low"] <= (true == "died").mean() <= observed["high"])
    assert sum(covered) >= len(covered) - 1


def test_a_handful_of_rows_earns_no_band_and_sparse_totals_are_pooled():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 4)), columns=[*"abcd"])
    X["rare"] = np.arange(600) < 8
    X["site"] = np.where(np.arange(600) < 4, np.arange(600).astype(str), rng.choice([*"xyz"], 600))
    score = 2 * X[[*"abcd"]].sum(axis=1) + 3 * (X["site"] == "x") + 30 * X["rare"] - 4
    data = Dataset(X, as_target((rng.random(600) < expit(score)).to_numpy() * 1))
    model = Learner("points").fit(data)
    bands, totals = card_bands(model, data)
    pools = risk_by_total(model, data, totals, 1)
    assert min(band.rows for band in bands if band.test != "missing") >= 30
    assert min(pool["rows"] for pool in pools) >= 30 and len(pools) < len({*totals})
    assert {pool[end] for pool in pools for end in ("total", "highest_total")} <= {*totals}
    found = {"points": [band.model_dump() for band in bands], "risk_by_total": pools}
    new = X.assign(site=rng.choice(["x", "y", "new", None], 600), a=X["a"].mask(X["b"] > 1))
    by_hand = added_by_hand(found, new)["probability_1"].to_numpy()
    assert by_hand == pytest.approx(model.predict_typed(new).probabilities[:, 1])


def test_adding_up_by_hand_gives_the_models_risk(result):
    new = with_gaps(1, 300)
    by_hand = added_by_hand(result.to_dict(), new)["probability_died"]
    assert by_hand.to_numpy() == pytest.approx(result.predict(new)["probability_died"].to_numpy())


def test_the_sql_gives_the_models_risk(result, tmp_path):
    new = with_gaps(2, 200)
    new.to_csv(tmp_path / "new.csv", index=False)
    export(result, tmp_path / "card.sql")
    risks = result.predict(new)["probability_died"].tolist()
    for found in everywhere((tmp_path / "card.sql").read_text(), tmp_path / "new.csv").values():
        assert [*map(float, found)] == pytest.approx(risks)


@pytest.mark.slow
def test_flags_dates_and_rare_categories_score_alike_everywhere(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"smokes": rng.random(600) < 0.4, "site": rng.choice([*"xyz"], 600)})
    table["seen"] = pd.Timestamp("2020-01-06") + pd.to_timedelta(rng.integers(0, 40, 600), "W")
    table.loc[:3, "site"] = [*"abcd"]
    is_late = table["seen"] > "2020-06-01"
    score = 2.5 * table["smokes"] - 2.5 * (table["site"] == "x") + 2.5 * is_late - 2
    labelled = table.assign(ill=rng.random(600) < expit(score))
    result = antsift.select(labelled, "ill", independent_rows=True, **QUICK)
    assert {line["column"] for line in result.to_dict()["points"]} == {*table}

    new = table[:150].assign(site=rng.choice([*"xya", "new"], 150))
    new.mask(rng.random(new.shape) < 0.2).to_csv(tmp_path / "new.csv", index=False)
    export(result, tmp_path / "card.sql")
    risks = result.predict(pd.read_csv(tmp_path / "new.csv"))["probability_True"].tolist()
    for found in everywhere((tmp_path / "card.sql").read_text(), tmp_path / "new.csv").values():
        assert [*map(float, found)] == pytest.approx(risks)


def test_a_card_of_format_3_keeps_its_own_rules(result, tmp_path):
    about = {"condition": "", "column": "age", "kind": "number"}
    lines = [
        CardLine(**about, test=">=", value=65.0, points=2),
        CardLine(**about, test="<=", value=30.0, points=-1),
    ]
    risks = {-1: 0.1, 0: 0.2, 2: 0.6}
    totals = [{"total": at, "rows": 9, "probability_died": risk} for at, risk in risks.items()]
    stored, new = result.stored.model_copy(deep=True), with_gaps(1, 50)
    stored.answer.model.points, stored.answer.model.risk_by_total = lines, totals
    new.to_csv(tmp_path / "new.csv", index=False)
    expected = (2 * (new["age"] >= 65) - (new["age"] <= 30)).map(risks).tolist()
    for found in everywhere(card_sql(stored), tmp_path / "new.csv").values():
        assert [*map(float, found)] == pytest.approx(expected)
    assert 'id="card"' in answer_page(stored.answer)


def test_onnx_gives_the_models_risk(result):
    new = with_gaps(2, 200)
    assert_agrees(run(to_onnx(result.model), new), result.predict(new))


def test_the_page_and_the_terminal_show_the_card_beside_auto(result):
    page = result.to_html()
    assert 'id="card"' in page and "<b>east" not in page
    assert "age is 65 or more" in str(result) and "reaches" in str(result)


@pytest.mark.slow
def test_a_card_for_survival_gives_the_risk_by_each_horizon():
    rng, table = np.random.default_rng(0), patients(3, 800).drop(columns="outcome")
    months = rng.exponential(np.where(table["age"] >= 65, 8, 40))
    table = table.assign(months=months.clip(max=36).round(1) + 0.1, died=(months < 36) * 1)
    result = antsift.select(table, "months", event="died", horizon=[6, 24], **QUICK)
    by_hand, given = added_by_hand(result.to_dict(), table), result.predict(table)
    assert result.to_dict()["points"][1]["value"] == [65, None]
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
    points = whole_points(met[:, :5], outcomes)
    slope = outcomes.regress((met[:, :5] @ points)[:, None])[0][0]
    assert slope * points == pytest.approx(plain.coef_[0], abs=slope)
