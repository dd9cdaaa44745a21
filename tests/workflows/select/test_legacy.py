import json
from pathlib import Path

import pandas as pd
import pytest

from antsift.errors import InputError
from antsift.results.stored import StoredSelection
from antsift.storage.files import read_json
from antsift.workflows.apply.old_selections import refit, resized

FIXTURES = Path(__file__).parents[2] / "fixtures"
FORMAT_1 = FIXTURES / "format-1" / "selection"
# What the first release predicted from that result, with each of its models.
RELEASED = json.loads((FORMAT_1.parent / "selection_predictions.json").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("case", RELEASED["cases"], ids=lambda case: str(case["question"]))
def test_a_result_of_format_1_predicts_as_it_did(case):
    content = read_json(FORMAT_1 / "result.json")
    content["question"] |= case["question"]
    found = refit(FORMAT_1, StoredSelection(**content)).added_columns(
        pd.DataFrame(RELEASED["rows"])
    )
    pd.testing.assert_frame_equal(
        found.drop(columns="unfamiliar"), pd.DataFrame(case["predicted"]), atol=1e-4
    )


def test_format_1_has_no_other_sizes():
    with pytest.raises(InputError, match="run antsift select again"):
        resized(StoredSelection(**read_json(FORMAT_1 / "result.json")), None, FORMAT_1, 1)
