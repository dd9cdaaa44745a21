"""A model file opens only as it was written, and in bounded memory."""

import json
import shutil
import tracemalloc
import zipfile
from dataclasses import make_dataclass, replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antsift
from antsift.errors import InputError
from antsift.models.predictors import Linear, Mix
from antsift.storage import records
from antsift.storage.migrations import upgrade_model
from antsift.tables.words import WordScores

FIXTURES = Path(__file__).parents[1] / "fixtures"
OLD = FIXTURES / "format-3"


@pytest.fixture(params=[3, 4], ids="format {}".format)
def file(request, tmp_path):
    path = tmp_path / "m.antsift"
    if request.param == 3:
        shutil.copy(OLD / "trend.antsift", path)
    else:
        replace(antsift.load_model(OLD / "trend.antsift")).save(path)
    assert json.loads(members(path)["record.json"])["format_version"] == request.param
    return path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changed, method=zipfile.ZIP_DEFLATED):
    files = members(path) | changed
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in reversed(files.items()):
            archive.writestr(name, data)


def test_packing_a_file_again_changes_nothing(file):
    identifier = antsift.load_model(file).identifier
    rewrite(file, {})
    assert antsift.load_model(file).identifier == identifier


def test_an_edit_of_any_array_is_refused(file):
    original = members(file)
    for name, data in original.items():
        if name.endswith(".npy") and np.load(BytesIO(data)).size:
            rewrite(file, original | {name: data[:-1] + bytes([data[-1] ^ 1])})
            with pytest.raises(InputError) as refusal:
                antsift.load_model(file)
            assert refusal.value.finding.code == "record_damaged"


@pytest.mark.parametrize(
    "edit", [{"target_name": "other"}, {"time_column": "other"}, {"identifier": ""}, {"more": 1}]
)
def test_an_edit_of_a_field_is_refused(file, edit):
    content = json.loads(members(file)["record.json"])
    content["model"] |= edit
    rewrite(file, {"record.json": json.dumps(content)})
    with pytest.raises(InputError) as refusal:
        antsift.load_model(file)
    assert refusal.value.finding.code == "record_damaged"


def test_a_field_that_a_later_release_adds_does_not_matter(tmp_path):
    def release(*fields):
        return make_dataclass("Grown", fields, bases=(Linear,), frozen=True)

    earlier, model = release(), antsift.load_model(OLD / "trend.antsift")
    replace(model, predictor=earlier(np.ones((1, 1)), np.ones(1))).save(tmp_path / "m.antsift")
    later = release(("added", int, 7))
    found = antsift.load_model(tmp_path / "m.antsift").predictor
    assert (type(found), found.added) == (later, 7)


def test_a_changed_model_is_saved_under_another_identifier(file, tmp_path):
    model = antsift.load_model(file)
    replace(model, target_name="other").save(tmp_path / "other.antsift")
    assert antsift.load_model(tmp_path / "other.antsift").identifier != model.identifier


@pytest.mark.parametrize("name", ["selection", "rules"])
def test_an_older_result_exports_under_its_own_identifier(name, tmp_path):
    result = antsift.load(OLD / name)
    result.model.save(tmp_path / "m.antsift")
    assert antsift.load_model(tmp_path / "m.antsift").identifier == result.stored.provenance.model


def test_saving_replaces_no_file(file, tmp_path):
    model, data = antsift.load_model(file), tmp_path / "data.csv"
    data.write_text("a,b\n1,2\n")
    (tmp_path / "link").symlink_to(tmp_path / "nowhere")
    for path in (str(data), file, tmp_path, tmp_path / "link"):
        with pytest.raises(InputError) as refusal:
            model.save(path)
        assert refusal.value.finding.code == "model_file_exists"
    assert data.read_text() == "a,b\n1,2\n"


def peak_in_mib(path):
    """Return the memory that opening takes, and whether the file was refused."""
    tracemalloc.start()
    try:
        antsift.load_model(path)
        refused = False
    except InputError:
        refused = True
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return peak, refused


def many_lists(path):
    rewrite(path, {"record.json": b"[" + b"[]," * 2_000_000 + b"[]]"})


def long_text(path):
    rewrite(path, {"record.json": b'"' + b"a" * 2**26 + b'"'})


def false_size(path, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "a", method) as archive:
        archive.writestr("99.npy", bytes(2**26))
        archive.getinfo("99.npy").file_size = 100


def other_method(path):
    false_size(path, zipfile.ZIP_BZIP2)


@pytest.mark.parametrize("spoil", [many_lists, long_text, false_size, other_method])
def test_a_small_file_cannot_take_much_memory(spoil, tmp_path):
    spoil(path := Path(shutil.copy(OLD / "trend.antsift", tmp_path)))
    peak, refused = peak_in_mib(path)
    assert refused
    assert peak < 20


@pytest.mark.parametrize(
    ("kind", "shape"), [("<f8", (2**28,)), ("<f8", (0, 2**28)), ("<U0", (2**15, 2**15))]
)
def test_an_array_cannot_claim_more_than_it_holds(kind, shape):
    header = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := BytesIO(), header)
    with pytest.raises(ValueError, match="another size"):
        records.arrays_in({"0.npy": file.getvalue()})


def test_arrays_that_multiply_out_take_no_memory_to_open(tmp_path):
    model = antsift.load_model(OLD / "trend.antsift")
    square = Linear(np.zeros((len(model.scaling.order), 5_000)), np.zeros((5_000, 1)))
    replace(model, predictor=Mix((square,), (1.0,))).save(tmp_path / "m.antsift")
    assert peak_in_mib(tmp_path / "m.antsift")[0] < 20


def test_a_model_with_long_repeated_lists_opens(tmp_path):
    model = antsift.load_model(OLD / "trend.antsift")
    replace(model, members=[("linear", "", 1.0)] * 70_000).save(tmp_path / "m.antsift")
    assert len(antsift.load_model(tmp_path / "m.antsift").members) == 70_000


@pytest.mark.parametrize("letters", ["composed", "decomposed"])
def test_the_terms_of_format_3_match_small_letters_as_before_and_capitals_too(letters):
    model = antsift.load_model(OLD / "turkish" / f"{letters}.antsift")
    before = pd.read_json(OLD / "turkish" / "predictions.json", orient="split")
    found = model.predict(FIXTURES / "cases" / "misread" / "turkish_text.csv")
    np.testing.assert_allclose(found[before.columns][:20], before, atol=1e-6)
    capitals = pd.read_csv(FIXTURES / "cases" / "misread" / "turkish_text_new_upper.csv")
    assert model.predict(capitals)["prediction"].equals(capitals["memnun"])


def test_stored_terms_that_are_now_one_are_merged():
    words = {"terms": ["sıcak", "か \u3099", "sicak"], "idf": "0.npy", "weights": "1.npy"}
    arrays = {"0.npy": 1 - np.log([0.3, 0.5, 0.1]), "1.npy": np.array([[4.0], [-1.0], [8.0]])}
    upgrade_model({"coding": {"words": {"0": words}}}, arrays, 3)
    scores = WordScores(words["terms"], arrays["0.npy"], arrays["1.npy"])
    assert scores(["SICAK", "sıcak", "が"]).ravel().tolist() == pytest.approx([5, 5, -1])
    assert scores.idf.tolist() == pytest.approx(1 - np.log([0.4, 0.5]))
