from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import antsift
from antsift.errors import InputError
from antsift.learning.dataset import Dataset
from antsift.learning.inputs import Inputs
from antsift.models.learner import Learner
from antsift.models.reasons import Background, Explainer
from antsift.tables.preprocessing import Coding
from antsift.targets import Classes, Quantity


def table(rows=500):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["a", "b", "c", "noise"])
    X["plan"] = rng.choice(["basic", "plus", "gold"], rows, p=[0.5, 0.3, 0.2])
    amount = 2 * X["a"] + X["a"] * X["b"] + X["c"].abs() + 2 * (X["plan"] == "gold")
    X.loc[::11, "c"] = np.nan
    return X, (amount + rng.normal(0, 0.3, rows)).rename("y")


@cache
def fitted(kind):
    X, y = table()
    target = {
        "quantity": Quantity.of(y),
        "two": Classes.of((y > 2).map({True: "high", False: "low"})),
        "three": Classes.of(pd.qcut(y, 3, labels=["low", "middle", "high"]).astype(str)),
    }[kind]
    data = Dataset(X, target)
    model = Learner().fit(data)
    return replace(model, inputs=Inputs.of(data, model.names))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["quantity", "two"])
def test_contributions_agree_with_the_shap_package(kind):
    shap = pytest.importorskip("shap")
    model, X = fitted(kind), table()[0]
    codes = model.encode(X)
    # With five columns it tries every coalition, and so is exact.
    exact = shap.KernelExplainer(lambda rows: model.outputs(rows)[:, 0], codes[100:])
    expected, found = exact.shap_values(codes[:6], silent=True), model.explain(X[:6]).to_numpy()
    assert np.linalg.norm(found - expected) < 0.2 * np.linalg.norm(expected)


def test_columns_that_act_alone_in_pairs_or_in_threes_get_their_shapley_values():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (4_000, 5)))
    data = Dataset(X, Quantity(np.zeros(len(X))))

    def formula(codes):
        return (codes[:, 0] ** 2 + 3 * codes[:, 1] * codes[:, 2] * codes[:, 3])[:, None]

    background = Background.of(formula, Coding.of(X), data, None, 0)
    rows = X.to_numpy()[:300]
    found = Explainer.of(formula, np.arange(5), background)(rows)[:, :, 0]
    third = rows[:, 1:4].prod(axis=1)
    assert found[:, 0] == pytest.approx(rows[:, 0] ** 2 - 1 / 3, abs=0.03)
    assert min(np.corrcoef(found[:, column], third)[0, 1] for column in (1, 2, 3)) > 0.95
    assert found[:, 4] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", ["quantity", "two", "three"])
def test_contributions_add_up_and_survive_export(kind, tmp_path):
    model, X = fitted(kind), table()[0]
    predicted, effects = model.predict(X), model.explain(X[:40])
    if kind == "three":
        names = "probability_" + predicted["prediction"][:40]
        moved = [predicted.at[row, name] - predicted[name].mean() for row, name in names.items()]
    else:
        assert effects.attrs["class"] == (None if kind == "quantity" else "high")
        column = predicted["prediction" if kind == "quantity" else "probability_high"]
        assert effects.attrs["average"] == pytest.approx(column.mean())
        moved = (column[:40] - column.mean()).tolist()
    assert effects.sum(axis=1).tolist() == pytest.approx(moved, abs=1e-5)
    model.save(tmp_path / "m.antsift")
    alone = antsift.load_model(tmp_path / "m.antsift").explain(X.iloc[7].to_dict())
    assert alone.iloc[0].tolist() == pytest.approx(effects.iloc[7].tolist(), abs=1e-5)


def test_another_class_can_be_named():
    model, X = fitted("two"), table()[0][:5]
    assert model.explain(X, positive="low").to_numpy() == pytest.approx(
        -model.explain(X).to_numpy(), abs=1e-6
    )
    with pytest.raises(InputError) as refusal:
        model.explain(X, positive="lwo")
    assert refusal.value.finding.code == "model_lacks_class"


def test_the_background_holds_no_training_value():
    model, X = fitted("quantity"), table()[0]
    stored = np.vstack([model.background.rows, *model.background.references])
    assert not np.isin(stored[:, :4], X.iloc[:, :4]).any()
