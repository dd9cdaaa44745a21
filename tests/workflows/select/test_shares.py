from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antsift.reports.answer import explanation as words
from antsift.reports.answer.page import answer_page
from antsift.workflows.select.conclusions import draw_conclusions
from antsift.workflows.select.final import fit_final
from tests.reports.answers import answer_of
from tests.workflows.select.answering import answer_for, steps_for
from tests.workflows.select.planted_importance import draw, exact_shares, refitted_losses, shuffled

CASES = Path(__file__).parents[2] / "fixtures/cases/explaining"


@cache
def case(name, target="y", **options):
    dates = ["date"] if name == "flag_and_date" else None
    return answer_for(pd.read_csv(CASES / f"{name}.csv", parse_dates=dates), target, **options)


def figures(answer, measure):
    return {column.name: getattr(column, measure).value for column in answer.explanation.columns}


@pytest.mark.parametrize("name", ["churn", "prices", "species"])
def test_the_shares_add_up_to_the_headlines_lead(name):
    answer = answer_of(name)
    rest = answer.explanation.explained.other_columns
    lead = answer.scores.heldout["selected"] - answer.scores.heldout["trivial"]
    total = sum(figures(answer, "shapley").values()) + (rest.value if rest else 0)
    assert total == pytest.approx(-lead if answer.scores.metric == "log_loss" else lead)


@pytest.mark.slow
def test_three_columns_that_matter_only_together_get_the_credit():
    answer, three = case("three_way"), ["x1", "x2", "x3"]
    shares, losses = figures(answer, "shapley"), figures(answer, "importance")
    assert [losses[name] for name in three] == pytest.approx([0.7] * 3, abs=0.1)
    assert sum(shares[name] for name in three) > 2 * shares["x0"]
    assert sorted(answer.explanation.interaction.columns) == three


@pytest.mark.slow
def test_overlapping_columns_are_one_set_and_every_list_follows_the_ranking():
    answer = case("overlapping", model="linear")
    (gauges,) = answer.explanation.overlaps
    assert sorted(gauges.columns) == ["gauge_a", "gauge_b", "gauge_c"]
    assert gauges.low < 0.86 < gauges.high
    ranked, html = answer.selection.ranking[: len(answer.selection.selected)], answer_page(answer)
    firsts = [names[0] for names, _ in words.percentages(answer) if names]
    assert firsts == [name for name in ranked if name not in gauges.columns[1:]]
    assert sorted(ranked, key=lambda name: html.index(f"<h3>{name}</h3>")) == ranked


@pytest.mark.slow
def test_a_flag_keeps_its_share_beside_the_date_that_carries_it():
    answer = case("flag_and_date", "sold", model="linear", folds=3)
    assert figures(answer, "shapley")["weekend"] > 0.1


@pytest.mark.slow
def test_both_measures_are_what_the_delivered_model_gives_on_fresh_rows():
    rng = np.random.default_rng(0)
    table, fresh = draw("interaction", rng, 1_000), draw("interaction", rng, 3_000)
    steps = steps_for(table[["x0", "x1", "x2", "y"]], no_construct=True)
    model = fit_final(*steps)
    answer, X = draw_conclusions(*steps, model), fresh[model.names]
    shares = exact_shares(lambda X: model.predict_typed(X).values, X, fresh["y"], shuffled(X, rng))
    assert figures(answer, "shapley") == pytest.approx(shares, abs=0.08)
    losses = refitted_losses(table, fresh, model.names)
    assert figures(answer, "importance") == pytest.approx(losses, abs=0.08)
    assert answer.explanation.explained.score == pytest.approx(
        answer.scores.heldout["selected"], abs=0.02
    )
    assert sorted(answer.explanation.interaction.columns) == ["x1", "x2"]
    assert "depends on" in words.interaction_sentence(answer)


@pytest.mark.slow
def test_a_long_list_has_one_share_for_its_tail():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 60))).add_prefix("x")
    answer = answer_for(X.assign(y=X.sum(axis=1)), model="linear", folds=2, keep=list(X))
    assert sum(figures(answer, "shapley").values()) == pytest.approx(
        answer.scores.heldout["selected"]
    )
    assert [column.shared_with > 0 for column in answer.explanation.columns] == [False] * 40 + [
        True
    ] * 20
    assert sum(column.dropped_with > 0 for column in answer.explanation.columns) == 28


@pytest.mark.slow
def test_a_linear_model_gives_coefficients_in_the_columns_units():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(50, 10, 1_000), "pay": rng.normal(4e4, 8e3, 1_000)})
    X["plan"] = rng.choice(["basic", "gold"], 1_000, p=[0.7, 0.3])
    y = 2 * X["age"] - X["pay"] / 400 + 30 * (X["plan"] == "gold") + rng.normal(0, 5, 1_000)
    answer = answer_for(X.assign(y=y), model="linear", folds=2, keep=list(X))
    found = {column.name: column.coefficients[0] for column in answer.explanation.columns}
    assert (found["age"]["per"], found["age"]["value"]) == pytest.approx((1, 2), rel=0.1)
    assert found["pay"]["value"] / found["pay"]["per"] == pytest.approx(-1 / 400, rel=0.1)
    assert (found["plan"]["level"], found["plan"]["against"]) == ("gold", "basic")
    assert found["plan"]["value"] == pytest.approx(30, rel=0.1)


@pytest.mark.slow
def test_columns_that_matter_by_their_difference_have_one_share_and_a_useless_one_none():
    rng = np.random.default_rng(0)
    common, gap, other, useless, noise = rng.normal(size=(5, 1_000))
    X = pd.DataFrame({"sales": 3 * common + gap, "costs": 3 * common})
    X = X.assign(other=other, useless=useless)
    y = 2 * gap + other + 0.3 * noise
    answer = answer_for(X.assign(y=y), model="linear", folds=2, keep=list(X))
    shown = {frozenset(names): amount for names, amount in words.percentages(answer)}
    planted = {("sales", "costs"): 80, ("other",): 20, ("useless",): 0}
    assert shown == pytest.approx({frozenset(key): each for key, each in planted.items()}, abs=5)
    assert sum(shown.values()) == 100
    assert all(0 <= each.shapley.low <= each.shapley.value for each in answer.explanation.columns)
