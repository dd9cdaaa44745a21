import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

import antsift
from antsift.learning.dataset import Dataset
from antsift.results.options import SelectOptions
from antsift.selection.codes import find_codes
from antsift.tables.loading import load_table
from antsift.tables.words import learn_words, spaced_words
from antsift.targets import as_target
from antsift.workflows.select.naive import naive_forecasts
from antsift.workflows.select.planning import plan_selection
from antsift.workflows.select.transforms import Transforms
from tests.workflows.select.answering import noise, table_of

CASES = Path(__file__).parents[2] / "fixtures" / "cases" / "modelling"
QUICK = {"folds": 2, "progress": False, "workers": 1}


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("levels", [12, 70])
def test_only_numbers_whose_order_says_nothing_are_codes(levels, classes):
    rng = np.random.default_rng(0)
    names = ["code", "slope", "wave", "step", "noise"]
    X = pd.DataFrame(rng.integers(0, levels, (3000, 5)), columns=names)
    y = 2 * rng.permutation(np.linspace(-1, 1, levels))[X["code"]] + 3 * X["slope"] / levels
    y += np.sin(6 * X["wave"] / levels) + 2 * (X["step"] > 4) + rng.normal(0, 0.5, 3000)
    y = (y > y.median()) * 1 if classes else y
    assert find_codes(Dataset(X, as_target(y.to_numpy()))) == ("code",)


@pytest.mark.parametrize("seed", range(5))
def test_a_grade_with_a_steep_effect_is_no_code(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"grade": rng.normal(7, 1.2, 3000).round()})
    y = np.exp(0.35 * X["grade"] + rng.normal(0, 0.3, 3000))
    assert find_codes(Dataset(X, as_target(y.to_numpy()))) == ()


def test_a_number_that_a_groups_rows_share_is_no_code():
    rng, person = np.random.default_rng(0), np.arange(1000) // 10
    X, y = pd.DataFrame({"age": rng.integers(20, 50, 100)[person]}), rng.normal(size=100)[person]
    assert find_codes(Dataset(X, as_target(y))) == ("age",)
    assert find_codes(Dataset(X, as_target(y), groups=person)) == ()


@pytest.mark.slow
def test_codes_are_taken_as_categories_unless_declared_numbers():
    table = pd.read_csv(CASES / "coded_category.csv")
    result = antsift.select(table[:400], **QUICK)
    assert result.to_dict()["codes"] == ["branch"]
    assert "number='branch' overrides" in " ".join(result.to_dict()["notes"])
    for new in (table[400:], table[400:].astype(float), table[400:].astype(str)):
        assert result.predict(new)["prediction"].corr(table["sales"]) ** 2 > 0.88
    plan = plan_selection(load_table(table, None, number=["branch"]), SelectOptions(), 0)
    assert find_codes(plan.data) == ()


def test_word_scores_are_those_of_scikit_learns_tf_idf_and_ridge():
    table = pd.read_csv(CASES / "comments.csv").drop_duplicates("comment")
    y, rows = (table["y"] == "stays").to_numpy(float), np.arange(len(table))
    scores = learn_words(table["comment"], y[:, None], np.ones(len(y)), rows)[0]
    options = {"ngram_range": (1, 2), "min_df": 5, "sublinear_tf": True, "smooth_idf": False}
    X = TfidfVectorizer(**options).fit_transform(table["comment"])
    plain = (X @ Ridge(alpha).fit(X, y).coef_ for alpha in (0.5, 2, 8))
    assert min(np.abs(each - scores(table["comment"])[:, 0]).max() for each in plain) < 0.01


def test_words_are_found_in_any_script():
    texts = ["Très BIEN, l’été!", "बहुत अच्छा है।", "很好吃", "ok👍", None]
    words = [["très", "bien", "l’été"], ["बहुत", "अच्छा", "है"], [*"很好吃"], ["ok", "👍"], []]
    assert [text.split() for text in spaced_words(texts)] == words


def test_words_cannot_predict_noise_for_the_rows_that_they_learnt_from():
    texts = pd.read_csv(CASES / "comments.csv")["comment"]
    y = np.random.default_rng(0).normal(size=(600, 1))
    scores, held_out = learn_words(texts, y, np.ones(600), np.arange(600))
    assert np.corrcoef(held_out.T, y.T)[0, 1] < 0.15 < np.corrcoef(scores(texts).T, y.T)[0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("script", ["Latin", "Han"])
def test_free_text_is_kept_with_its_words_but_no_name_or_rare_word(script, tmp_path):
    table = pd.read_csv(CASES / "comments.csv")
    words = {word: word for word in table["comment"].str.split().explode().unique()}
    if script == "Han":
        words = {word: chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n) for n, word in enumerate(words)}
        table["comment"] = table["comment"].map(lambda text: "".join(map(words.get, text.split())))
    table.loc[:3, "comment"] += " Zebedee"
    table.insert(0, "name", [f"Ann Lee{number}" for number in range(len(table))])
    result = antsift.select(table, **QUICK)
    found = result.to_dict()
    assert result.selected[0] == "comment"
    assert found["heldout"]["selected"] > 0.85
    assert found["ignored"]["name"].startswith("identifier")
    assert any(words["broken"][0] in term for term in found["words"]["comment"]["leaves"])
    result.model.save(tmp_path / "m.antsift")
    with zipfile.ZipFile(tmp_path / "m.antsift") as file:
        assert b"ebedee" not in file.read("record.json")
    table.to_csv(tmp_path / "new.csv", index=False)
    for rows in (table, tmp_path / "new.csv"):
        predicted = antsift.load_model(tmp_path / "m.antsift").predict(rows)
        assert (predicted["prediction"] == table["y"]).mean() > 0.85
        assert not predicted["unfamiliar"].any()


@pytest.mark.slow
def test_a_trend_is_carried_into_later_rows():
    result = antsift.select(CASES / "growing_sales.csv", time="day", metric="mae", **QUICK)
    new, found = pd.read_csv(CASES / "growing_sales_new.csv"), result.to_dict()
    assert (result.predict(new)["prediction"] - new["sold"]).abs().mean() < 7
    assert all(each["difference"]["high"] < 0 for each in found["naive"].values())


@pytest.mark.slow
def test_each_series_follows_its_own_trend():
    rng, week = np.random.default_rng(0), np.arange(400) // 4
    shop, offer = np.arange(400) % 4, rng.normal(size=400)
    y = 100 + np.array([2, -0.5, 0, 1])[shop] * week + 5 * offer + rng.normal(size=400)
    table = pd.DataFrame({"week": week, "shop": 10 * shop + 7, "offer": offer, "y": y})
    result = antsift.select(table[:320], time="week", group="shop", **QUICK)
    assert (result.to_dict()["series"], result.to_dict()["group"]) == ("shop", None)
    assert (result.predict(table[320:])["prediction"] - y[320:]).abs().mean() < 3


def test_a_steady_target_gets_no_trend():
    carried = []
    for seed in range(3):
        frame = noise(300, 2, seed).assign(day=range(300))
        frame["y"] = frame["x0"] + frame.pop("x1")
        plan = plan_selection(table_of(frame), SelectOptions(time="day"), 0)
        carried.append(Transforms.of(plan.data, plan.settings, None).trend)
    assert carried.count(None) >= 2


def test_naive_forecasts_repeat_the_last_training_value_and_week():
    frame = noise(70, 1).assign(day=pd.date_range("2024-01-01", periods=70), y=np.arange(70.0))
    plan = plan_selection(table_of(frame), SelectOptions(time="day", folds=2), 0)
    found = {name: each.values.tolist() for name, each in naive_forecasts(plan).items()}
    pairs = [(train[-1], row) for train, test in plan.splits for row in test]
    assert found["last_value"] == [last for last, _ in pairs]
    assert found["last_season"] == [last - (last - row) % 7 for last, row in pairs]
