from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antsift.reports.answer import explanation as words
from antsift.reports.answer.page import answer_page
from antsift.reports.answer.terminal import terminal_lines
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
def test_overlapping_columns_lead_and_are_named_in_one_order():
    answer = case("overlapping", model="linear")
    ordered = [column.name for column in words.by_importance(answer)]
    assert sorted(ordered[:3]) == ["gauge_a", "gauge_b", "gauge_c"]
    (gauges,) = answer.explanation.overlaps
    assert gauges.columns == ordered[:3]
    assert gauges.low < 0.86 < gauges.high
    printed = [line.split()[0] for line in terminal_lines(answer) if " folds, " in line]
    assert printed == ordered
    html = answer_page(answer)
    for before in ("<tr><td>{}</td>\n", "<h3>{}</h3>"):
        assert sorted(ordered, key=lambda name: html.index(before.format(name))) == ordered
    assert "overlap, and cover for each other" in html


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
def test_a_long_list_shares_its_tail_in_blocks():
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
def test_a_linear_model_gives_odds_ratios_in_the_columns_units():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(50, 10, 4_000), "pay": rng.normal(4e4, 8e3, 4_000)})
    X["plan"] = rng.choice(["basic", "gold"], 4_000, p=[0.7, 0.3])
    odds = (
        np.log(1.1) * (X["age"] - 60) + np.log(0.9) * (X["pay"] - 4e4) / 1e3 + (X["plan"] == "gold")
    )
    y = np.where(odds + rng.logistic(size=4_000) > 0, "left", "stayed")
    answer = answer_for(X.assign(y=y), model="linear", folds=2, keep=list(X))
    found = {column.name: column.coefficients[0] for column in answer.explanation.columns}
    assert (found["age"]["per"], found["age"]["value"]) == pytest.approx((1, 1.1), abs=0.015)
    assert found["pay"]["value"] ** (1e3 / found["pay"]["per"]) == pytest.approx(0.9, abs=0.015)
    assert (found["plan"]["level"], found["plan"]["against"]) == ("gold", "basic")
    assert found["plan"]["value"] == pytest.approx(np.e, rel=0.25)
    assert "the odds of &#39;left&#39; to &#39;stayed&#39;" in answer_page(answer)


def test_alike_columns_that_matter_by_their_difference_are_not_said_to_cover_for_each_other():
    rng = np.random.default_rng(0)
    common, gap, noise = rng.normal(size=(3, 300)) * [[3], [1], [0.3]]
    table = pd.DataFrame({"sales": common + gap, "costs": common, "y": gap + noise})
    (sentence,) = words.share_sentences(answer_for(table, model="linear", folds=2))
    assert "each is needed" in sentence
