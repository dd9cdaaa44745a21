import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from antsift import MeparClassifier
from antsift.errors import InputError
from antsift.evaluation.splits import shuffled_folds
from antsift.learning.heldout import HeldOut
from antsift.rules.heldout import predict_splits
from antsift.tables.builtin import load_builtin
from tests.rules import naive
from tests.rules.samples import STRATEGIES, awkward, planted, quick

each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@pytest.mark.slow
@parametrize_with_checks(
    [quick(), quick(strategy="published", n_generations=40), quick(metric="log_loss")],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "a weight of 2 is not twice the evidence"
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_covering_finds_a_planted_list_and_nothing_else():
    X, y = planted(1500)
    model, rows = MeparClassifier(random_state=0).fit(X, y), y.value_counts()
    assert str(model.rules_).splitlines() == [
        "1. if ward = east",
        f"   then moved  [covers {rows['moved']} rows, precision 100.0%]",
        "2. else if age >= 50 and smoker = yes",
        f"   then high  [covers {rows['high']} rows, precision 100.0%]",
        f"3. else low  [covers {rows['low']} rows, precision 100.0%]",
    ]
    assert model.n_conditions_ == 3
    assert model.score(*planted(seed=1)) == 1


def test_covering_gives_a_class_several_rules():
    boards = pd.DataFrame(itertools.product("xo", repeat=12)).sample(1500, random_state=0)
    y = (boards.to_numpy().reshape(-1, 4, 3) == "x").all(axis=2).any(axis=1)
    model = MeparClassifier(random_state=0).fit(boards[:1000], y[:1000])
    assert [(rule.label, rule.n_conditions) for rule in model.rules_] == [(True, 3)] * 4
    assert model.score(boards[1000:], y[1000:]) == 1


def test_covering_finds_no_rule_in_noise():
    rng = np.random.default_rng(0)
    model = MeparClassifier(random_state=0).fit(rng.normal(size=(300, 20)), rng.random(300) < 0.4)
    assert model.n_conditions_ == 0
    assert str(model.rules_).startswith("1. always False")


def test_covering_places_a_threshold_exactly_among_many_rows():
    X = np.random.default_rng(0).uniform(0, 1000, (80_000, 2))
    model = quick().fit(X, X[:, 1] > 123.4)
    assert (model.n_conditions_, model.score(X, X[:, 1] > 123.4)) == (1, 1)


def test_a_missing_value_can_be_what_decides():
    X, _ = planted()
    X.loc[::3, "noise"] = None
    rules = quick().fit(X, X["noise"].isna()).rules_
    assert [rule.text for rule in rules] == ["noise is missing"]


def test_balanced_accuracy_gives_a_rare_class_its_rule():
    rng = np.random.default_rng(0)
    X = rng.integers(10, size=(4000, 3))
    y = (X[:, 0] >= 8) & (rng.random(4000) < 0.25)
    plain, balanced = (quick(metric=name).fit(X, y) for name in ("accuracy", "balanced_accuracy"))
    assert not plain.predict(X).any()
    assert balanced_accuracy_score(y, balanced.predict(X)) > 0.9


def test_a_higher_min_gain_gives_a_shorter_list():
    X, y = awkward(1000, 3, 0)
    assert 0 < quick(min_gain=0.1).fit(X, y).n_conditions_ < quick().fit(X, y).n_conditions_ / 2


@pytest.mark.parametrize(
    "options", [{}, {"crossover": "two_point"}, {"crossover": "uniform"}, {"mutation": "redraw"}]
)
def test_published_has_a_rule_for_each_class_by_sensitivity_and_specificity(options):
    X, y = awkward(200, 3, 1)
    y[:20] = "else"
    model = MeparClassifier(strategy="published", random_state=0, **options).fit(X, y)
    assert sorted(rule.label for rule in model.rules_) == model.classes_.tolist()
    assert model.rules_.default.label == "else"
    precisions, curves = [], dict(model.fitness_curves_)
    for rule in model.rules_:
        covered, own = naive.matches(rule.expression, X), y == rule.label
        assert len(curves[rule.label]) == 250
        assert curves[rule.label][-1] == pytest.approx(
            covered[own].mean() * (~covered[~own]).mean()
        )
        precisions.append(own[covered].mean())
    assert precisions == sorted(precisions, reverse=True)


@pytest.mark.parametrize(
    ("strategy", "default", "others"),
    [
        ("published", {"crossover": "one_point"}, {"crossover": "two_point"}),
        ("published", {"crossover": "one_point"}, {"crossover": "uniform"}),
        ("published", {"mutation": "published"}, {"mutation": "redraw"}),
        ("covering", {"mutation": "redraw"}, {"mutation": "published"}),
    ],
)
def test_the_breeding_options_and_their_defaults_reach_the_search(strategy, default, others):
    def curves(**options):
        model = quick(strategy=strategy, **options)
        return [
            curve.tolist()
            for seed in range(3)
            for _, curve in model.fit(*awkward(200, 3, seed)).fitness_curves_
        ]

    assert curves() == curves(**default) != curves(**others)


@given(st.integers(0, 2**31), st.sampled_from(STRATEGIES), st.integers(2, 4), st.integers(1, 9))
def test_max_conditions_is_never_exceeded(seed, strategy, n_classes, limit):
    model = quick(strategy=strategy, max_conditions=limit).fit(*awkward(200, n_classes, seed))
    assert 0 < model.n_conditions_ <= limit
    assert model.n_conditions_ == model.rules_.to_json().count('"operator"')


@given(st.integers(0, 2**31), st.sampled_from(STRATEGIES))
def test_coverage_and_precision_count_the_rows_that_each_rule_decides(seed, strategy):
    X, y = awkward(120, 3, seed)
    model = quick(strategy=strategy).fit(X, y)
    left = np.ones(len(y), dtype=bool)
    for rule in [*model.rules_, model.rules_.default]:
        decided = left & naive.matches(rule.expression, X)
        left &= ~decided
        assert rule.coverage == decided.sum()
        if decided.any():
            assert rule.precision == pytest.approx(np.mean(y[decided] == rule.label))
            assert set(model.predict(X[decided])) == {rule.label}
    probabilities = model.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert ((probabilities > 0) & (probabilities < 1)).all()


@each_strategy
@pytest.mark.parametrize(
    ("labels", "dtype"),
    [([7, -1], "int64"), ([7, -1], "Int8"), ([True, False], "bool"), (["b", "a"], "category")],
)
def test_the_original_labels_come_back(strategy, labels, dtype):
    X = pd.DataFrame({"x": [0, 1] * 20})
    predicted = quick(strategy=strategy).fit(X, pd.Series(labels * 20, dtype=dtype)).predict(X[:2])
    assert [(type(label), label) for label in predicted.tolist()] == [(type(x), x) for x in labels]


@each_strategy
def test_an_unseen_category_is_none_of_the_known_ones(strategy):
    X, y = planted()
    model = quick(strategy=strategy).fit(X.astype({"ward": "category"}), y)
    unseen, missing = (model.predict_proba(X.assign(ward=ward)) for ward in ("south", None))
    np.testing.assert_array_equal(unseen, missing)
    assert not np.array_equal(unseen, model.predict_proba(X.assign(ward="east")))


@each_strategy
def test_one_seed_gives_one_list_whatever_holds_the_table(strategy):
    X, y = planted()
    X.columns = [f"x{position}" for position in range(5)]
    forms = [
        X,
        X.convert_dtypes(),
        X.astype({"x2": "category"}),
        X.to_numpy(),
        X.to_numpy().tolist(),
    ]
    assert len({quick(strategy=strategy).fit(form, y).rules_.to_json() for form in forms}) == 1


@each_strategy
@pytest.mark.parametrize("column", [[1.0] * 5, [None] * 5, ["a"] * 5])
def test_a_table_that_says_nothing_still_fits(strategy, column):
    X = pd.DataFrame({"x": column})
    assert quick(strategy=strategy).fit(X, list("aaabb")).predict(X).tolist() == ["a"] * 5


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({"strategy": "greedy"}, {}, "strategy.*'covering' or 'published'"),
        ({"max_conditions": 0}, {}, "max_conditions"),
        ({"mutation_rate": 1.5}, {}, "mutation_rate"),
        ({}, {"age": np.inf}, "'age' holds infinity"),
    ],
)
def test_bad_input_is_named(settings, change, message):
    X, y = planted()
    with pytest.raises(InputError, match=message):
        quick(**settings).fit(X.assign(**change), y)


def test_text_where_numbers_were_and_missing_values_in_the_target_are_refused():
    X, y = planted()
    with pytest.raises(InputError, match="'age' held numbers"):
        quick().fit(X, y).predict(X.assign(age="old"))
    with pytest.raises(InputError, match="missing values"):
        quick().fit(X, y.mask(y == "low"))


def test_on_tic_tac_toe_only_covering_learns_the_game(shared_data, monkeypatch):
    monkeypatch.setenv("ANTSIFT_DATA", str(shared_data / "uci"))
    table = load_builtin("tic-tac-toe")
    y = table.y.factorize()[0]
    heldout = HeldOut(y, shuffled_folds(y, 5, 0))
    covering, published = (
        heldout.score(
            predict_splits(MeparClassifier(strategy=name), table.X, y, heldout.splits, 0)[0]
        )
        for name in STRATEGIES
    )
    assert covering > 0.97
    assert published == pytest.approx(0.707, abs=0.04)


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({}, [(1, 0, 83), (1, 6, 112), (1, 0, 18), (3, 1, 20), (0, 437, 6)]),
        ({"strategy": "published"}, [(3, 426, 6), (4, 18, 233), (0, 0, 0)]),
        ({"metric": "balanced_accuracy"}, [(6, 13, 238), (0, 431, 1)]),
    ],
)
def test_a_seed_gives_the_list_that_it_gave_in_the_first_release(options, lines):
    table = load_builtin("wisconsin-complete")
    rules = MeparClassifier(random_state=0, **options).fit(table.X, table.y).rules_
    assert [(rule.n_conditions, *rule.counts) for rule in [*rules, rules.default]] == lines
