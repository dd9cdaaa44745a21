"""Results and models that were stored in format 3 open, and predict as they did.

Each model was fitted on an invented table. Beside it are its predictions for `new.csv`.
"""

from pathlib import Path

import pandas as pd
import pytest

import antsift

FIXTURES = Path(__file__).parent / "fixtures" / "format-3"

# One of the new rows is far out of range.
pytestmark = pytest.mark.filterwarnings("ignore::antsift.errors.DataWarning")


def assert_predicts(model, name):
    found = model.predict(FIXTURES / "new.csv")
    expected = pd.read_json(FIXTURES / f"{name}.json", orient="split", dtype=False)
    pd.testing.assert_frame_equal(
        found[expected.columns].astype(object).fillna(""),
        expected.astype(object).fillna(""),
        check_dtype=False,
        rtol=1e-6,
    )


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.antsift")), ids=lambda path: path.stem)
def test_an_exported_model_predicts_as_it_did(path):
    assert_predicts(antsift.load_model(path), path.stem)


@pytest.mark.parametrize("name", ["selection", "rules"])
def test_a_result_opens_whole(name):
    result = antsift.load(FIXTURES / name)
    assert_predicts(result, name)
    assert result.to_dict()["target"] == "outcome"
    assert "outcome" in result.to_html()
