import json
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from scipy.spatial.distance import cdist

import antsift
from antsift.commands.main import main
from antsift.errors import InputError
from antsift.models.kernel import Kernel, centres_of_three
from antsift.models.learner import Learner
from antsift.models.predictors import Encoded
from tests.models.test_learner import columns, dataset
from tests.workflows.shop import KEPT, customers, result_for

NEW = customers(40, seed=1)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def applied(*arguments):
    result = run("apply", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout), pd.read_csv(json.loads(result.stdout)["predictions"])


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)


@pytest.fixture
def exported():
    result_for("left").model.save("m.antsift")
    return Path("m.antsift")


@pytest.mark.parametrize("target", ["left", "spend"])
def test_apply_needs_no_training_rows_and_agrees_with_the_exported_file(target, monkeypatch):
    result_for(target).save("result")
    for table in [*Path("result").glob("*.parquet"), Path("result/reduced.csv")]:
        table.unlink()
    monkeypatch.delattr(Learner, "fit_each")
    assert run("export", "result", "--out", "m.antsift").exit_code == 0
    assert "never overwritten" in run("export", "result", "--out", "m.antsift").stderr
    assert "Use .antsift or .onnx" in run("export", "result", "--out", "m.sql").stderr
    predicted = antsift.load_model("m.antsift").predict(NEW)
    for source in ("result", "m.antsift"):
        written = applied(source, "new.csv")[1]
        pd.testing.assert_frame_equal(written[predicted.columns], predicted, check_dtype=False)


def test_rows_in_any_form_get_one_prediction(exported):
    model = antsift.load_model(exported)
    expected = model.predict("new.csv")
    as_typed = pd.read_csv("new.csv", dtype=str).assign(town=NEW["town"].str.upper())
    for rows in (NEW, pl.from_pandas(NEW), NEW.to_dict("list"), NEW.to_dict("records"), as_typed):
        pd.testing.assert_frame_equal(model.predict(rows), expected)
    for number in (0, int(NEW["income"].isna().argmax())):
        for row in (NEW.iloc[number], as_typed.iloc[number], pd.read_csv("new.csv").iloc[number]):
            found = model.predict(row.to_dict())["probability_y"].item()
            assert found == pytest.approx(expected["probability_y"][number], abs=1e-7)
    assert model.predict(NEW[::-1]).index.equals(NEW.index[::-1])
    with pytest.raises(InputError, match="lacks 1 column that the result needs: 'age'"):
        model.predict(NEW.drop(columns="age"))


def test_only_the_unfamiliar_rows_are_flagged(exported):
    rows = customers()[:4].assign(town=["Ayr", "Paris", None, "Ely"], age=[30, 30, 30, 300])
    found = antsift.load_model(exported).predict(rows)
    assert found["unfamiliar"].tolist() == [False, True, False, True]
    assert found.attrs["unfamiliar"] == {"town": 1, "age": 1}


def test_ranges_have_their_level_and_never_go_below_zero():
    new, result = customers(3000, seed=2), result_for("spend")
    widths = []
    for level in (0.5, 0.9, 0.98):
        found = result.predict(new, level=level)
        assert found["prediction_low"].min() == found["prediction"].min() == 0
        within = new["spend"].between(found["prediction_low"], found["prediction_high"])
        assert within.mean() > level - 0.05
        widths.append((found["prediction_high"] - found["prediction"]).mean())
    assert widths[0] * 2 < widths[1] < widths[2]
    with pytest.raises(InputError, match=r"vouch for a level= from 0\.1 to 0\.99,"):
        result.predict(new, level=0.9999)
    with pytest.raises(InputError, match="gives no range"):
        result_for("left").predict(new, level=0.5)


def test_any_number_of_the_first_columns_can_be_used():
    result = result_for("spend")
    result.save("result")
    customers().to_parquet("old.parquet")
    options = ("--features", 1, "--level", 0.8, "--training-table", "old.parquet")
    said, written = applied("result", "new.csv", *options)
    assert set(KEPT) & set(written) == set(result.to_dict()["ranking"][:1])
    assert said["promised"] is None
    assert "from 1 to 6" in run("apply", "result", "new.csv", "--features", 7).stderr


@pytest.mark.parametrize("values", ["normal", "binary"])
def test_no_landmark_is_a_training_row(values):
    X, rng = columns(150, 8)
    X = pd.concat([X if values == "normal" else (X > 0) * 1.0] * 3, ignore_index=True)
    model = Learner().fit_each(dataset(X, X.x0 * X.x1 + rng.normal(size=450)))["kernel"]
    (kernel,) = (part for part in model.predictor.leaves() if isinstance(part, Kernel))
    ranks = kernel.ranking(Encoded(model.encode(X), model.scaling).scaled)
    for fit in kernel.expansions:
        assert 20 < len(fit.landmarks) <= 75
        assert cdist(fit.landmarks, ranks * fit.stretch).min() > 0.01


def test_centres_are_those_of_a_plain_search():
    X = columns(40)[0].to_numpy()
    plain = {tuple(X[np.sort(np.argsort(cdist([row], X)[0])[:3])].mean(axis=0)) for row in X[:10]}
    np.testing.assert_allclose(sorted(map(tuple, centres_of_three(X, 10))), sorted(plain))


def test_a_model_made_of_rows_is_refused_by_name():
    X, _ = columns(40)
    for name in ("neighbours", "svm"):
        with pytest.raises(InputError, match=f"model='{name}' is made of training rows"):
            Learner(name).fit(dataset(X, X.x0)).save("m.antsift")


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    change(files)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def in_fields(old, new):
    return lambda files: files.update({"record.json": files["record.json"].replace(old, new)})


def other_array(files):
    np.save(file := BytesIO(), np.arange(2) + 99)
    files["2.npy"] = file.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files.pop("3.npy"), "is damaged"),
        (other_array, "is damaged"),
        (in_fields(b'"class": "Mix"', b'"class": "Popen"'), "is damaged"),
        (in_fields(b'"format_version": 4', b'"format_version": 99'), "Upgrade antsift"),
    ],
)
def test_a_damaged_file_gets_a_clear_error(exported, change, message):
    rewritten(exported, change)
    with pytest.raises(InputError, match=message):
        antsift.load_model(exported)


def test_a_file_that_unpacks_too_far_is_refused_unread(exported):
    with zipfile.ZipFile(exported, "a") as archive:
        archive.writestr("more.npy", b"")
        archive.getinfo("more.npy").file_size = 2**30
    with pytest.raises(InputError, match="more than the limit of 512"):
        antsift.load_model(exported)
