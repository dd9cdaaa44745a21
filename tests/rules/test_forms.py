"""The simplified, printed, stored and SQL forms of a list say what the model does."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antsift.errors import InputError
from antsift.rules import RuleList
from antsift.rules._json import Line
from antsift.rules._simplification import simplify
from antsift.rules._thresholds import round_between
from antsift.rules.columns import Cells, describe_columns
from antsift.rules.expressions import (
    ALWAYS,
    AND,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    NEVER,
    OR,
    Condition,
    Junction,
    length,
    negate,
)
from antsift.rules.formatting import TextFormatter
from tests.rules import naive
from tests.rules.databases import in_sqlite
from tests.rules.samples import (
    STRATEGIES,
    awkward,
    every_row,
    expressions,
    planted,
    quick,
)

ROWS = every_row()
YOUNG, OLD = Condition(1, AT_MOST, 30.0), Condition(1, AT_LEAST, 60.0)
EAST, WEST = Condition(2, EQUALS, "east"), Condition(2, EQUALS, "west")


def both(*parts):
    return Junction(AND, parts)


def either(*parts):
    return Junction(OR, parts)


def numbered_list(rules, frame=ROWS):
    """A list in which each rule's class is its position."""
    size = len(rules) + 1
    lines = [
        Line(rule, label, [0] * size, [1 / size] * size)
        for label, rule in enumerate([*rules, ALWAYS])
    ]
    return RuleList(describe_columns(frame), list(range(size)), lines)


@pytest.fixture(scope="module")
def mined():
    return quick().fit(*planted()).rules_


@settings(max_examples=150)
@given(expressions)
def test_simplifying_keeps_the_rows_and_never_lengthens(expression):
    simple = simplify(expression)
    np.testing.assert_array_equal(Cells.of(ROWS).matches(simple), naive.matches(expression, ROWS))
    assert length(simple) <= length(expression)


@settings(max_examples=50)
@given(st.lists(expressions | st.sampled_from([ALWAYS, NEVER]), max_size=3))
def test_any_list_gives_the_first_match_in_every_form(rules):
    expected = np.argmax([naive.matches(rule, ROWS) for rule in [*rules, ALWAYS]], axis=0).tolist()
    listed = numbered_list(rules)
    assert listed.predict(ROWS).tolist() == expected
    assert RuleList.from_json(listed.to_json()).predict(ROWS).tolist() == expected
    assert in_sqlite(listed.to_sql(), ROWS) == expected


@settings(max_examples=12)
@given(st.integers(0, 2**31), st.sampled_from(STRATEGIES), st.integers(2, 4))
def test_a_mined_list_predicts_as_its_model_in_every_form(seed, strategy, n_classes):
    model = quick(strategy=strategy).fit(*awkward(150, n_classes, seed))
    stored, expected = RuleList.from_json(model.rules_.to_json()), model.predict(ROWS).tolist()
    lines = [*model.rules_, model.rules_.default]
    first = np.argmax([naive.matches(rule.expression, ROWS) for rule in lines], axis=0)
    assert [lines[position].label for position in first] == expected
    assert stored.predict(ROWS).tolist() == expected
    assert in_sqlite(stored.to_sql(), ROWS) == expected
    np.testing.assert_array_equal(stored.predict_proba(ROWS), model.predict_proba(ROWS))
    assert str(stored) == str(model.rules_)
    assert all(simplify(rule.expression) == rule.expression for rule in lines)


@pytest.mark.parametrize("operator", [AT_MOST, AT_LEAST])
def test_in_sqlite_a_row_on_a_threshold_stays_on_its_side(operator):
    # SQLite 3.40 reads the shortest spelling of each of these as a neighbouring float.
    for value in (0.152878, 0.195368, -0.152878, -0.195368):
        frame = pd.DataFrame({"x": [value]})
        assert in_sqlite(numbered_list([Condition(0, operator, value)], frame).to_sql(), frame) == [
            0
        ]


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (both(YOUNG, Condition(1, AT_MOST, 45.5)), "age <= 30"),
        (either(YOUNG, both(YOUNG, EAST)), "age <= 30"),
        (both(YOUNG, OLD), "never"),
        (either(EAST, negate(EAST)), "always"),
        (both(EAST, negate(WEST)), "ward = east"),
        (negate(either(WEST, EAST)), "ward not in {east, west}"),
        (either(both(OLD, EAST), both(WEST, OLD)), "age >= 60 and ward in {east, west}"),
        (negate(YOUNG), "(age > 30 or missing)"),
        (both(negate(Condition(1, MISSING)), OLD), "age >= 60"),
        (both(EAST, either(OLD, YOUNG)), "ward = east and (age >= 60 or age <= 30)"),
        (Condition(2, EQUALS, "a and b"), 'ward = "a and b"'),
        (Condition(2, EQUALS, "\x1b[2J"), r'ward = "\u001b[2J"'),
        (Condition(2, EQUALS, "Ağrı\u200cDağı"), r'ward = "Ağrı\u200cDağı"'),
    ],
)
def test_rules_read_simply(expression, words):
    assert TextFormatter(describe_columns(planted()[0])).expression(simplify(expression)) == words


def test_a_column_named_by_a_number_does_not_read_as_one():
    assert TextFormatter(describe_columns(pd.DataFrame([[1, 2]]))).expression(YOUNG) == '"1" <= 30'


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_rounded_threshold_parts_its_two_values(pair):
    for low, high in (pair, (pair[0], math.nextafter(pair[0], math.inf))):
        assert low <= round_between(low, high, AT_MOST) < high
        assert low < round_between(low, high, AT_LEAST) <= high


def test_thresholds_are_round():
    assert round_between(0.4871, 0.5203, AT_MOST) == 0.5
    assert (round_between(2.0, 3.0, AT_MOST), round_between(2.0, 3.0, AT_LEAST)) == (2, 3)


def test_a_list_finds_its_columns_by_name(mined):
    X, y = planted(seed=1)
    assert mined.predict(X[["smoker", "ward", "age"]]).tolist() == y.tolist()
    with pytest.raises(InputError, match="the column 'age'"):
        mined.predict(X.drop(columns="age"))
    with pytest.raises(InputError, match="learnt on 5 columns"):
        mined.predict(X.to_numpy()[:, 1:])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content.update(format_version=99), "Upgrade antsift"),
        (lambda content: content.pop("default"), "'default' is absent"),
        (lambda content: content["classes"].append("new"), "one figure for each class"),
        (lambda content: content["rules"][0].update({"if": {"column": "gone"}}), "damaged"),
    ],
)
def test_a_damaged_or_newer_list_is_refused(mined, damage, message):
    content = json.loads(mined.to_json())
    damage(content)
    with pytest.raises(InputError, match=message):
        RuleList.from_json(json.dumps(content))
