import json

import numpy as np
import pandas as pd
import pytest

from antsift.reports.answer.flat import answer_json
from tests.reports.answers import answer_of, customers
from tests.workflows.select.answering import answer_for


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["churn", "prices", "species"])
def test_the_keys_have_their_promised_shapes(name):
    answer = json.loads(json.dumps(answer_json(answer_of(name)), allow_nan=False))
    assert sorted(answer["q_values"]) == sorted(answer["ranking"])
    assert [column["name"] for column in answer["columns"]] == answer["selected"]
    for column in answer["columns"]:
        importance, values = column["importance"], [each["value"] for each in column["effect"]]
        assert importance["low"] <= importance["value"] <= importance["high"]
        assert values == sorted(values)
        assert all(np.isfinite(each["prediction"]) for each in column["effect"])
    assert sorted(by_name(answer["all_columns"])) == sorted(
        [*answer["ranking"], *answer["ignored"]]
    )


def test_a_rare_class_is_explained_by_ranking_quality():
    answer = answer_json(answer_of("churn"))
    assert (answer["metric"], answer["explained"]["metric"]) == ("roc_auc", "roc_auc")
    assert answer["heldout"]["selected"] == answer["scores"]["roc_auc"]
    contract = by_name(answer["columns"])["contract"]
    assert contract["importance"]["low"] > 0
    assert "highest for 'monthly'" in contract["effect_sentence"]
    (decisions,) = answer["decisions"]
    assert decisions["base_rate"] == pytest.approx((customers()["y"] == "left").mean())


def test_each_column_gets_the_role_that_it_earned():
    answer = answer_json(answer_of("prices"))
    rows, area = by_name(answer["all_columns"]), by_name(answer["columns"])["area"]
    assert {name: row["role"] for name, row in rows.items()} == {
        "area": "kept",
        "age": "kept",
        "size class": "stand-in",
        "rooms": "related but not needed",
        "door": "no evidence",
        "agent": "left out",
    }
    assert [name for name, _ in area["stand_ins"]] == ["size class"]
    swaps, promised = by_name(area["swaps"]), answer["heldout"]["selected"]
    assert swaps["size class"]["score"] == pytest.approx(promised, abs=0.04)
    assert swaps["rooms"]["score"] < promised - 0.1
    assert rows["rooms"]["covered_by"] == "area"
    assert rows["door"]["missing"] == pytest.approx(0.1)
    assert rows["area"]["score_alone"] > rows["rooms"]["score_alone"] > rows["door"]["score_alone"]
    assert "falls as age increases" in by_name(answer["columns"])["age"]["effect_sentence"]


@pytest.mark.parametrize("as_classes", [False, True])
@pytest.mark.slow
def test_only_a_column_that_adds_nothing_is_covered_and_by_the_column_that_is_why(as_classes):
    rng = np.random.default_rng(1)
    age, habit, *noise = rng.normal(size=(6, 2_000))
    X = pd.DataFrame({"age": age, "habit": habit, "grey hair": age + noise[0]})
    X["pressure"] = age + noise[1]
    X["both"] = age + habit + noise[2]
    y = 2 * age + 2 * habit + 0.6 * X["pressure"] + noise[3]
    options = {"keep": ["age", "habit"], "max_features": 2, "model": "linear", "folds": 2}
    answer = answer_for(X.assign(y=y > 0 if as_classes else y), **options)
    found = {each.name: each.covered_by for each in answer.explanation.all_columns}
    assert (found["grey hair"], found["pressure"], found["both"]) == ("age", None, None)


def test_the_columns_of_one_role_follow_the_ranking():
    answer = answer_json(answer_of("churn"))
    for role in ("kept", "no evidence"):
        listed = [row["name"] for row in answer["all_columns"] if row["role"] == role]
        assert listed == [name for name in answer["ranking"] if name in listed]
