from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from antsift.checks.kinds import infer_kind
from antsift.tables.loading import load_table
from tests.workflows.select.answering import table_of

FILES = Path(__file__).parents[1] / "fixtures" / "cases"
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(600, 4)), columns=list("abcd"))
SIGNAL = X["a"].to_numpy()
GRADE = np.digitize(SIGNAL + RNG.normal(0, 0.7, 600), [-1.2, -0.4, 0.4, 1.2])


def kind_of(table):
    return infer_kind(table, table.X, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("y", "task"),
    [
        pytest.param(RNG.poisson(np.exp(0.7 * SIGNAL)), "count", id="few events"),
        pytest.param(RNG.poisson(3, 600), "count", id="events that nothing predicts"),
        pytest.param(RNG.poisson(np.exp(2 + 0.2 * SIGNAL)), "count", id="never zero"),
        pytest.param(RNG.poisson(np.exp(2 + SIGNAL)), "count", id="many events"),
        pytest.param(RNG.poisson(np.exp(0.5 * SIGNAL**2).clip(0, 9)), "count", id="at both ends"),
        pytest.param((SIGNAL > 0.5) * RNG.lognormal(5, 1, 600), "count", id="often zero"),
        pytest.param(np.repeat([0, 1, 2], [530, 65, 5]), "count", id="rare events"),
        pytest.param(np.exp(10 + SIGNAL).round(), "regression", id="prices"),
        pytest.param((40 + 10 * SIGNAL).round(), "regression", id="ages"),
        pytest.param(np.r_[999_999, RNG.integers(0, 90, 599)], "regression", id="one typing error"),
        pytest.param(SIGNAL.argsort().argsort() // 12, "regression", id="fifty even ranks"),
        pytest.param(GRADE + 1, "ordinal", id="stars"),
        pytest.param(np.array([3, 1, 5, 2, 4])[GRADE], "classification", id="codes out of order"),
        pytest.param(RNG.integers(0, 6, 600), "classification", id="codes that nothing predicts"),
        pytest.param(GRADE // 2, "classification", id="three codes"),
        pytest.param(np.array(list("abcde"))[GRADE], "classification", id="names"),
    ],
)
def test_the_kind_follows_the_values_and_the_fit(y, task):
    found, _, findings = kind_of(table_of(X.assign(y=y)))
    assert found == task
    assert [bool(str(each)) for each in findings] == [True] * (task in ("count", "ordinal"))


def test_codes_that_thin_out_like_a_count_stay_classes_if_the_columns_say_so():
    codes = np.repeat(range(7), [260, 150, 90, 50, 28, 14, 8])
    centres = RNG.normal(0, 1.5, (7, 4))
    assert kind_of(table_of((X + centres[codes]).assign(y=codes)))[0] == "classification"


def test_digits_stay_classes():
    assert (
        kind_of(table_of(load_digits(as_frame=True).frame[:500], "target"))[0] == "classification"
    )


def test_the_words_of_a_scale_give_their_order():
    scale = ["Very low", "low", "medium", "high", "very_high"]
    task, order, (found,) = kind_of(table_of(X.assign(y=np.array(scale)[GRADE])))
    assert (task, order, found.undo) == ("ordinal", scale, {"task": "classification"})


@pytest.mark.parametrize("file", ["ordered_category.parquet", "ordered_labels.sav"])
def test_a_stored_order_makes_the_target_ordinal(file):
    table = load_table(FILES / "misread" / file, "grade")
    task, order, _ = kind_of(table)
    assert (task, order) == ("ordinal", table.form("grade").order)
    assert order != sorted(order)
