"""Constructed features, from the kernel to a stored model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import antsift
from antsift import AntSiftRegressor, FeatureConstructor
from antsift.learning.dataset import Dataset
from antsift.selection.formula_search import binned_chi_squares, find_formulas, formula_of
from antsift.tables.formulas import Formula
from antsift.targets import as_target

DEBTS = Path(__file__).parents[1] / "fixtures/cases/modelling/debt_ratio.csv"


def amounts(seed, rows=800, columns=8):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.lognormal(size=(rows, columns))).add_prefix("x"), rng.normal(size=rows)


def found(X, y, n_kept, **options):
    formulas = find_formulas(Dataset(X, as_target(np.asarray(y))), n_kept, 0, **options)
    return [sorted(formula.columns) for formula in formulas]


@pytest.mark.parametrize("chain", [(0,), (0, 0, 1), (1, 1, 2), (0, 2, 1, 3, 2)])
def test_the_kernel_equals_its_twin(chain):
    rng = np.random.default_rng(0)
    # Small whole numbers are exact in single precision, and tie.
    values = 2.0 ** rng.integers(5, size=(3, 400))
    values[1, ::9] = np.nan
    residuals = rng.normal(size=(400, 2))
    result = formula_of(chain, "abc")(values[list(chain[::2])])
    sample = np.sort(result[:128][~np.isnan(result[:128])])
    bins = np.zeros(400, dtype=int)
    for step in range(1, 16):
        edge, later = sample[step * len(sample) // 16], sample[(step + 1) * (len(sample) - 1) // 16]
        bins += result >= edge if edge == later else result > edge
    expected = sum(
        each[bins == b].sum() ** 2 / max((each[bins == b] ** 2).sum(), (each**2).sum() / 32)
        for each in residuals.T
        for b in range(16)
    )
    given = values.astype(np.float32), np.array([[*chain, -1, -1]]), residuals.astype(np.float32)
    assert binned_chi_squares(*given)[0] == pytest.approx(expected, rel=1e-4)


def test_a_formula_is_written_as_it_is_computed():
    formula = Formula(("a", "net pay", "c"), ("-", "/"))
    assert str(formula) == "(a - [net pay]) / c"
    values = [np.array(each) for each in ([5, 1, 1], [1, 0, np.nan], [2, 0, 1])]
    np.testing.assert_array_equal(formula(values), [2, np.nan, np.nan])


def test_a_chain_of_three_is_found():
    X, noise = amounts(0, rows=1500)
    assert found(X, np.sign(X.x0 * X.x1 / X.x2 - 1) + 0.3 * noise, 4) == [["x0", "x1", "x2"]]


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_plain_sums_give_no_formula(seed):
    X, noise = amounts(seed, rows=400)
    assert found(X, noise, 4) == found(X, (noise > 1).astype(int), 4) == []
    assert found(np.log(X), np.log(X).iloc[:, :3].sum(axis=1) + noise, 3) == []


def test_a_ratio_brings_in_a_column_that_is_useless_alone_if_there_is_room():
    X, noise = amounts(0)
    X["x0"] = X.x5 * np.exp(0.3 * np.log(X.x0))
    y = np.log(X.x0 / X.x5) + 0.1 * noise
    assert found(X, y, 2)[0] == ["x0", "x5"]
    assert found(X, y, 2, room=0) == []


def test_the_transformer_adds_a_named_column():
    X, noise = amounts(0, columns=3)
    X["town"] = np.resize(["Ely", "Ayr"], len(X))
    constructor = FeatureConstructor(random_state=0).fit(X, np.sign(X.x0 - 2 * X.x1) + 0.2 * noise)
    wider = constructor.transform(X.iloc[:, ::-1])
    assert wider.iloc[:, :4].equals(X) and wider.columns[4] in ("x0 / x1", "x1 / x0")
    np.testing.assert_allclose(wider.iloc[:, 4], X.eval(wider.columns[4]))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_transformer_passes_scikit_learns_checks():
    check_estimator(FeatureConstructor())


def test_a_saved_model_computes_its_formula(tmp_path):
    (X, noise), (new, _) = amounts(0, 500, 3), amounts(1, 500, 3)
    model = AntSiftRegressor(random_state=0).fit(X, np.sign(X.x0 - X.x1) + 0.05 * noise)
    assert model.model_.formulas and model.score(new, np.sign(new.x0 - new.x1)) > 0.95
    model.model_.save(tmp_path / "m.antsift")
    new.loc[0, ["x0", "x1"]] = 0
    loaded = antsift.load_model(tmp_path / "m.antsift").predict(new)["prediction"]
    assert np.isfinite(loaded).all()
    np.testing.assert_array_equal(loaded, model.predict(new))


@pytest.mark.slow
def test_select_shows_the_debt_ratio_unless_told_not_to():
    result = antsift.select(DEBTS, folds=3)
    (ratio,) = result.to_dict()["constructed"]
    assert (ratio["formula"], ratio["columns"]) == ("debt / income", ["debt", "income"])
    assert ratio["folds"] == 3 and ratio["adds"]["value"] > 0
    assert "debt / income" in result.to_html()
    assert antsift.select(DEBTS, folds=2, no_construct=True).to_dict()["constructed"] == []
