import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import antsift
from antsift.errors import InputError
from antsift.workflows.apply.workflow import resized

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format-1" / "selection"
# What the first release predicted from that result, with each of its models.
RELEASED = json.loads((FORMAT_1.parent / "selection_predictions.json").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("case", RELEASED["cases"], ids=lambda case: str(case["question"]))
def test_a_result_of_format_1_predicts_as_it_did(case, tmp_path):
    path = shutil.copytree(FORMAT_1, tmp_path / "selection") / "result.json"
    content = json.loads(path.read_text(encoding="utf-8"))
    content["question"] |= case["question"]
    path.write_text(json.dumps(content), encoding="utf-8")
    found = antsift.load(path.parent).model.added_columns(pd.DataFrame(RELEASED["rows"]))
    pd.testing.assert_frame_equal(
        found.drop(columns="unfamiliar"), pd.DataFrame(case["predicted"]), atol=1e-4
    )


def test_format_1_has_no_other_sizes():
    with pytest.raises(InputError) as raised:
        resized(antsift.load(FORMAT_1), 1, None)
    assert raised.value.finding.code == "old_result_has_one_size"
