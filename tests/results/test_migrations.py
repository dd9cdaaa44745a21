"""Results of older formats open in today's shape, and are shown by today's reports."""

import json
from pathlib import Path

import pytest

from antsift.errors import InputError
from antsift.reports.printed import json_of, lines_of, page_of, stored_json
from antsift.results.reading import read_result
from antsift.storage.files import write_json

FIXTURES = Path(__file__).parents[1] / "fixtures"
RESULTS = [
    path.relative_to(FIXTURES).as_posix()
    for path in sorted(FIXTURES.glob("format-*/**/result.json"))
    if json.loads(path.read_bytes())["kind"] != "labels"
]


def content_of(name):
    return json.loads((FIXTURES / name).read_bytes())


def reopened(content, folder):
    (folder / "result.json").write_text(json.dumps(content))
    return read_result(folder / "result.json")


@pytest.mark.parametrize("name", RESULTS)
def test_an_old_result_keeps_its_scores_and_its_words(name):
    content, stored = content_of(name), read_result(FIXTURES / name)
    old, new = content.get("answer", content), json_of(stored)
    for key in ("selected", "intervals", "scores", "model_label", "notes", "ignored", "suspicious"):
        assert key not in old or new[key] == old[key]
    assert set(old.get("warnings", [])) <= set(new["warnings"])
    assert stored.target in "\n".join(lines_of(stored))


@pytest.mark.slow
@pytest.mark.parametrize("name", RESULTS)
def test_an_old_result_has_a_page(name):
    stored = read_result(FIXTURES / name)
    assert stored.inputs.names[0] in page_of(stored)


@pytest.mark.parametrize("name", RESULTS)
def test_what_is_written_opens_as_it_was(name, tmp_path):
    stored = read_result(FIXTURES / name)
    write_json(tmp_path / "result.json", stored_json(stored))
    again = read_result(tmp_path / "result.json")
    assert again.findings == stored.findings
    assert json.dumps(json_of(again)) == json.dumps(json_of(stored))


def test_a_suspicious_column_of_format_1_becomes_a_warning(tmp_path):
    content = content_of("format-1/selection/result.json")
    content["answer"]["suspicious"] = {"dose": "it predicts every row"}
    (warning,) = reopened(content, tmp_path).findings.headlines
    assert (warning.values["kind"], warning.columns) == ("leak", ["dose"])


@pytest.mark.parametrize(
    "name", ["format-2/two_classes/result-1/result.json", "format-3/selection/result.json"]
)
def test_a_headline_in_roc_auc_becomes_the_metric(name, tmp_path):
    content = content_of(name)
    heldout = {"selected": 0.9, "all_features": 0.9, "trivial": 0.5}
    content["answer"]["leading"] = {"metric": "roc_auc", "heldout": heldout}
    expected = reopened(content, tmp_path).expectation
    assert (expected.metric, expected.score.value) == ("roc_auc", 0.9)


@pytest.mark.parametrize("key", ["answer", "question"])
def test_an_old_result_that_lacks_a_part_is_called_damaged(key, tmp_path):
    content = content_of("format-2/timed/result-1/result.json")
    del content[key]
    with pytest.raises(InputError) as caught:
        reopened(content, tmp_path)
    assert caught.value.finding.code == "damaged_result"
