"""Under onnxruntime, an exported graph predicts what its model does."""

import json
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from click.testing import CliRunner

from antsift import load_model
from antsift.commands.main import main
from antsift.errors import InputError
from antsift.learning.dataset import Dataset, Schema, Trend
from antsift.learning.inputs import Inputs
from antsift.models.effort import SCORING
from antsift.models.learner import Learner
from antsift.models.onnx import to_onnx
from antsift.models.points import lines_of
from antsift.models.predictors import Linear
from antsift.tables.forms import ColumnForm
from antsift.tables.formulas import Formula
from antsift.targets import Classes, Quantity
from antsift.targets.links import Step
from antsift.workflows.select.transforms import Transforms


def run(content, frame):
    onnx.checker.check_model(content, full_check=True)
    session, feed = onnxruntime.InferenceSession(content), {}
    for each in session.get_inputs():
        column = frame[each.name]
        if column.dtype.kind == "M":
            column = (column - pd.Timestamp(0)).dt.total_seconds()
        is_text = each.type == "tensor(string)"
        feed[each.name] = column.fillna("").to_numpy(object) if is_text else column.to_numpy(float)
    names = [each.name for each in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


def assert_agrees(found, expected):
    if "probabilities" in found:
        chances = expected.filter(like="probability_")
        np.testing.assert_allclose(found.pop("probabilities"), chances, atol=1e-7)
        assert found.pop("prediction").tolist() == expected["prediction"].tolist()
    for name, values in found.items():
        np.testing.assert_allclose(values, expected[name], rtol=1e-6, atol=1e-7)


def visits(rows, seed):
    """Every kind of column, with gaps, and an amount that depends on them all."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            # Single precision cannot tell these apart.
            "meter": 1e9 + rng.integers(8, size=rows),
            "dose mg": rng.standard_t(2, rows).round(1),
            "Städt": rng.choice(["İzmir", "Van", "a/b"], rows),
            "ward": [f"w{n}" for n in rng.zipf(1.3, rows) % 90],
            "seen": pd.Timestamp("2019-06-01") + pd.to_timedelta(rng.integers(2e4, size=rows), "h"),
            "smokes": rng.random(rows) < 0.3,
        }
    )
    amount = X["meter"] % 2 + np.tanh(X["dose mg"]) + (X["Städt"] == "Van") + X["smokes"]
    amount += X["ward"].str[1:].astype(int) % 3 + X["seen"].dt.day_of_week / 4
    amount += np.cos(X["seen"].dt.day_of_year / 58) + rng.normal(0, 0.3, rows)
    return X.mask((rng.random(X.shape) < 0.05) & (X.dtypes != "bool").to_numpy()), amount


def fitted(X, target, transforms=None, roles=None, **options):
    data = Dataset(X, target, **roles or {})
    model = Learner(effort=SCORING, **options).fit(transforms(data) if transforms else data)
    return replace(model, inputs=Inputs.of(data, model.names))


TARGETS = {
    "two": lambda amount: Classes.of(amount > 4),
    "three": lambda amount: Classes.of(pd.qcut(amount, 3, ["low", "mid", "ü"]).astype(str)),
    "skewed": lambda amount: Quantity.of(np.exp(amount)),
}


@pytest.mark.parametrize("kind", TARGETS)
def test_every_candidate_agrees_on_gaps_unseen_categories_and_far_values(kind):
    (X, amount), (new, _) = visits(400, 0), visits(300, 1)
    new.loc[:9, "Städt"], new.loc[10:19, "dose mg"] = "Bursa", -1e6
    data = Dataset(X, TARGETS[kind](amount))
    learner = Learner(metric="mae" if kind == "skewed" else "balanced_accuracy", effort=SCORING)
    models = learner.fit_each(data)
    assert models.keys() == {"auto", "linear", "boosting", "forest", "kernel", "boosted_linear"}
    for model in models.values():
        model = replace(model, inputs=Inputs.of(data, model.names))
        for rows in (new, new[:1]):
            assert_agrees(run(to_onnx(model), rows), model.added_columns(rows))


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("as_text", [True, False])
def test_effects_of_many_levels_agree_and_survive_a_file(kind, as_text, tmp_path):
    rng = np.random.default_rng(0)
    shop = rng.integers(300, size=1200)
    amount = pd.Series(4 + rng.normal(size=300)[shop] + rng.normal(0, 0.3, 1200))
    X = pd.DataFrame({"shop": np.where(shop < 5, np.nan, shop)})
    new = pd.DataFrame({"shop": [np.nan, *range(310)]})
    if as_text:
        X, new = (each.map("shop {:.0f}".format, na_action="ignore") for each in (X, new))
    model = fitted(X, TARGETS[kind](amount), None if as_text else Transforms(("shop",)))
    model.identified().save(tmp_path / "model.antsift")
    expected = load_model(tmp_path / "model.antsift").added_columns(new)

    assert len(model.coding.effects[0].levels) > 200
    assert_agrees(run(to_onnx(model), new), expected)


def test_a_fit_of_collinear_columns_agrees_on_wild_cells():
    rng = np.random.default_rng(0)
    shapes, amounts = np.vander(np.linspace(1, 2, 12), 5).T, rng.normal(size=(100, 5))
    X = pd.DataFrame(amounts @ shapes + rng.normal(0, 1e-4, (100, 12))).add_prefix("x")
    model = fitted(X, Quantity(amounts[:, 2]), name="linear")
    new = X + np.eye(100, 12) * np.logspace(-4, 2, 12)
    assert len(list(model.predictor.leaves())) == 2
    assert_agrees(run(to_onnx(model), new), model.predict(new))


def test_the_calendar_is_right_in_any_century():
    X, amount = visits(200, 0)
    model = fitted(X[["seen"]], Quantity.of(amount), name="linear")
    assert set(model.coding.parts) >= {"number", "day_of_week", "hour", "month", "day_of_year"}
    # Whatever was learnt, a wrong part must show.
    slopes = np.random.default_rng(0).normal(size=(len(model.scaling.order), 1))
    model = replace(model, predictor=Linear(slopes, np.zeros(1)))
    years = [
        pd.date_range(f"{year}-01-01", periods=1200, freq="23h") for year in (1899, 1968, 1999)
    ]
    new = pd.DataFrame({"seen": np.concatenate(years)})
    assert_agrees(run(to_onnx(model), new), model.predict(new))


@pytest.mark.parametrize("signal", [True, False])
def test_a_points_score_agrees_even_with_no_line_on_its_card(signal):
    (X, amount), (new, _) = visits(400, 0), visits(200, 1)
    X = X if signal else X[["meter"]].fillna(0) * 0
    model = fitted(X, TARGETS["two"](amount), name="points")
    assert bool(lines_of(model.predictor)) == signal
    assert_agrees(run(to_onnx(model), new), model.predict(new))


def test_formulas_agree_where_they_divide_by_zero():
    (X, amount), (new, _) = visits(300, 0), visits(200, 1)
    formulas = (Formula(("meter", "dose mg"), ("/",)), Formula(("dose mg",) * 3, ("*", "-")))
    target = Quantity.of(amount + np.tanh(1 / X["dose mg"]).fillna(0))
    model = fitted(X, target, roles={"formulas": formulas})
    assert model.formulas == formulas and (new["dose mg"] == 0).any()
    assert_agrees(run(to_onnx(model), new), model.predict(new))


@pytest.mark.parametrize("kind", [None, "level", "line", "growth"])
@pytest.mark.parametrize("series", [None, "shop"])
def test_a_trend_is_carried_in_shops_that_have_numbers_for_names(kind, series):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"week": np.arange(200.0), "shop": rng.choice([7, 12, 1e9 + 1], 200)})
    target = Quantity.of(50 + X["week"] * (X["shop"] % 4) + rng.normal(size=200))
    roles = {"times": np.arange(200), "trend_free": ("week",), "series": series}
    model = fitted(X, target, Transforms(("shop",), kind and Trend(kind, "week")), roles)
    new = pd.DataFrame(
        product([-900, 210, np.nan], [7, 12, 1e9, 1e9 + 1, np.nan]), columns=X.columns
    )
    assert_agrees(run(to_onnx(model), new), model.predict(new))


@pytest.mark.parametrize("name", ["boosting", "forest"])
def test_trees_that_never_split(name):
    X = pd.DataFrame({"same": np.ones(40), "town": "Van"})
    model = fitted(X, Classes.of(pd.Series(np.arange(40) % 3)), name=name)
    assert_agrees(run(to_onnx(model), X), model.predict(X))


@pytest.mark.slow
def test_the_command_exports_what_apply_predicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, amount = visits(200, 0)
    X = X.drop(columns=["meter", "ward"]).fillna({"dose mg": -999})
    X.loc[::7, "Städt"] = "VAN"
    X.assign(cost=np.exp(amount)).to_csv("visits.csv", index=False)
    for line in (
        "select visits.csv --na-values -999 --keep Städt --folds 2 --workers 1 --out out",
        "export out --out model.onnx",
        "apply out visits.csv --out predicted.csv",
    ):
        arguments = line.split() + ["--keep", "dose mg"] * line.startswith("select")
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    found = run(Path("model.onnx").read_bytes(), X)
    assert list(found) == ["prediction", "prediction_low", "prediction_high"]
    assert_agrees(found, pd.read_csv("predicted.csv"))


def test_the_file_names_its_classes_and_its_inputs_may_have_any_name():
    X, amount = visits(100, 0)
    X = X[["dose mg"]].set_axis(["antsift/constant_0"], axis=1)
    model = fitted(X, TARGETS["three"](amount), name="linear")
    content = to_onnx(model)
    assert_agrees(run(content, X), model.predict(X))
    about = {entry.key: entry.value for entry in onnx.load_from_string(content).metadata_props}
    assert json.loads(about["classes"]) == ["low", "mid", "ü"]


@dataclass(frozen=True)
class Sorted(Step):
    def __call__(self, outputs):
        return np.sort(outputs, axis=1)


def test_what_it_cannot_express_is_refused_by_name():
    X, amount = visits(60, 0)
    X, target = X[["dose mg"]], Quantity.of(amount)
    model = fitted(X, target, name="linear")
    notes = pd.DataFrame({"note": np.where(amount > 4, "a long stay", "sent home early")})
    as_text = {"schema": Schema(forms={"note": ColumnForm(declared="text")})}
    refused = {
        "onnx_column_part": fitted(notes, target, roles=as_text, name="linear"),
        "model_holds_rows": fitted(X, target, name="neighbours"),
        "onnx_model_step": replace(model, predictor=model.predictor.then(Sorted())),
        "onnx_output_name": fitted(X.set_axis(["prediction"], axis=1), target, name="linear"),
    }
    for code, model in refused.items():
        with pytest.raises(InputError) as refusal:
            to_onnx(model)
        assert refusal.value.finding.code == code
