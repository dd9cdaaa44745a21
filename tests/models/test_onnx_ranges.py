"""An exported graph widens its ranges with time as its model does."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from antsift.learning.dataset import Dataset, Schema
from antsift.learning.inputs import Inputs
from antsift.models.onnx import to_onnx
from antsift.models.ranges import RangeRule, Widening
from antsift.tables.encoding import as_numbers
from antsift.tables.forms import ColumnForm
from antsift.targets import Quantity
from tests.models.test_onnx import assert_agrees, fitted, run


@pytest.mark.parametrize("written", ["date", "digits", "number"])
def test_ranges_widen_with_a_time_that_the_model_does_not_otherwise_use(written):
    days = pd.Series(pd.date_range("2030-11-01", periods=90))
    digits = days.dt.strftime("%Y%m%d").astype(float)
    X = pd.DataFrame({"x": np.arange(90.0) % 7, "day": digits if written == "number" else days})
    forms = {"day": ColumnForm(date_digits="YYYYMMDD")} if written == "digits" else {}
    data = Dataset(X, Quantity.of(X["x"] * 2.5), schema=Schema(forms=forms))
    model = replace(
        fitted(X[["x"]], data.target, name="linear"),
        inputs=Inputs.of(data, ["x", "day"]),
        ranges=(RangeRule([0.0, 20.0], [1.0, 1.0], (0.9,), (1.0,)),),
        widening=Widening("day", as_numbers(X["day"])[45], 0.1),
    )
    new = X.assign(day=(days if written == "date" else digits).mask(X.index == 80))
    expected = model.predict(new)
    widths = expected["prediction_high"] - expected["prediction"]
    assert widths[[0, 55, 80]].tolist() == pytest.approx([1, 2, 1])
    assert_agrees(run(to_onnx(model), new), expected)
