from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from antsift.commands.running import run_pipeline
from antsift.errors import InputError
from antsift.evaluation.splits import shuffled_folds
from antsift.learning.heldout import HeldOut, Predictions
from antsift.pipelines.mepar import DEFAULT_DATASETS, Parameters, nodes
from antsift.rules.stored import stored_rules
from antsift.studies.mepar.claims import judge_claim, printed_accuracy
from antsift.tables.builtin import load_builtin
from tests.reports.pages import check_page
from tests.rules.samples import planted
from tests.runtime.previews import check_previews

SHORT_SEARCH = {"population_size": 20, "n_generations": 15}
QUICK = {"folds": 3, "published": SHORT_SEARCH, "covering": SHORT_SEARCH}


def miner(strategy):
    parameters = Parameters(**QUICK)
    return nodes.make_miner(getattr(parameters, strategy), parameters.max_conditions, strategy)


def run_mepar(folder, settings=(), **parameters):
    parameters |= {"n_jobs": 1, "mepar": QUICK | dict(settings)}
    return run_pipeline("mepar", parameters, folder).catalog


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    """The default data sets, with an empty folder for downloads."""
    downloads = tmp_path_factory.mktemp("downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANTSIFT_DATA", str(downloads))
        patch.setattr("pooch.retrieve", lambda *_, **__: pytest.fail("a download was tried"))
        return run_mepar(tmp_path_factory.mktemp("mepar"))


@pytest.mark.slow
def test_the_summary_sets_both_strategies_beside_the_baselines(catalog):
    summary = catalog.load("mepar_summary").set_index(["dataset", "method"])
    assert len(summary) == 8
    nursery = summary.loc["nursery"]
    assert nursery["mean"].sort_values().index.tolist() == [
        "majority",
        "published",
        "tree",
        "covering",
    ]
    assert nursery.loc["majority", "mean"] == pytest.approx(1 / 3)
    assert nursery.loc[["published", "tree", "majority"], "rules"].tolist() == [5, 8, 0]
    assert summary.loc[("wisconsin-complete", "published"), "mean"] > 0.92


@pytest.mark.slow
def test_every_entry_previews_and_predictions_are_labelled(catalog):
    check_previews(catalog)
    shown = pd.DataFrame(**catalog["nursery.tree.mepar_predictions"].preview())[:-1]
    assert set(shown["predicted"]) <= set(catalog["nursery.table"].load().y)
    assert (shown["predicted"] == shown["truth"]).mean() > 0.7


def test_the_summary_describes_the_folds(catalog):
    folds = catalog.load("nursery.covering.mepar_scores")["accuracy"].to_numpy()
    row = catalog.load("mepar_summary").query("dataset == 'nursery' and method == 'covering'")
    figures = row[["mean", "minimum", "maximum", "standard_deviation"]].iloc[0].tolist()
    assert figures == pytest.approx([folds.mean(), folds.min(), folds.max(), folds.std(ddof=1)])
    assert (catalog.load("nursery.mepar_splits")["test"].sum(axis=0) == 1).all()


@pytest.mark.slow
def test_the_page_has_every_rule_and_the_curves(catalog, browser_page):
    check_page(browser_page, catalog.load("mepar_report"))
    browser_page.goto(catalog["mepar_report"].path.as_uri())
    text = browser_page.text_content("body")
    for strategy in ("published", "covering"):
        mined = catalog.load(f"nursery.{strategy}.mepar_rules")
        assert all(rule.text in text for rule in stored_rules(mined))
        assert {len(curve["fitness"]) for curve in mined["curves"]} == {15}
        assert all(f"{rates['specificity']:.1%}" in text for rates in mined["rates"])
    assert "health = not_recom" in text
    assert browser_page.locator("[aria-label^='The best fitness']").count() == 2
    assert catalog.load("nursery.mepar_verdict")["evidence"] in text
    assert browser_page.blocked == []


@pytest.mark.slow
def test_a_claim_is_judged_only_where_its_rival_has_a_stand_in(catalog):
    nursery, wisconsin = (catalog.load(f"{name}.mepar_verdict") for name in DEFAULT_DATASETS[::-1])
    assert (nursery["verdict"], wisconsin["verdict"]) == ("holds", "cannot be told")
    summary = catalog.load("mepar_summary").set_index(["dataset", "method"])["mean"]
    assert f"MEPAR-Miner scores {summary['nursery', 'published']:.1%}" in nursery["evidence"]


@pytest.mark.parametrize(
    ("ours", "verdict"), [(0.7, "does not hold"), (0.85, "cannot be told"), (1, "holds")]
)
def test_the_verdict_follows_the_paired_difference(ours, verdict):
    table = replace(load_builtin("wisconsin-complete"), name="crx")
    y = table.y.factorize()[0]
    heldout, place = HeldOut(y, shuffled_folds(y, 3, 0)), np.linspace(0, 1, len(y))
    mined, tree = (Predictions(heldout.truth ^ (place > right)) for right in (ours, 0.85))
    assert judge_claim(table, heldout, mined, tree)["verdict"] == verdict


@pytest.mark.parametrize(
    ("name", "accuracy", "lenient"),
    [
        ("wisconsin", 96.63, 99.27),
        ("ljubljana", 60.14, 90.56),
        ("tic-tac-toe", 70.46, 93.32),
        ("nursery", 54.22, 98.06),
    ],
)
def test_the_papers_own_lists_are_scored_by_first_match_and_leniently(
    name, accuracy, lenient, shared_data, monkeypatch
):
    monkeypatch.setenv("ANTSIFT_DATA", str(shared_data / "uci"))
    assert 100 * printed_accuracy(load_builtin(name)) == pytest.approx(accuracy, abs=0.005)
    found = printed_accuracy(load_builtin(name), lenient=True)
    assert 100 * found == pytest.approx(lenient, abs=0.005)


def test_a_published_rules_rates_multiply_to_the_fitness_of_its_search():
    table = load_builtin("wisconsin-complete")
    mined = nodes.mine_rules(table, miner("published"), 0)
    rules, fitness = stored_rules(mined), {c["class"]: c["fitness"][-1] for c in mined["curves"]}
    for rule, rates in zip(rules, mined["rates"], strict=True):
        assert rates["sensitivity"] * rates["specificity"] == pytest.approx(fitness[rule.label])
    first = rules[0].counts[rules.classes.index(rules[0].label)] / sum(table.y == rules[0].label)
    assert mined["rates"][0]["sensitivity"] == pytest.approx(first)


def test_a_set_with_its_own_test_rows_never_learns_from_them():
    table = load_builtin("wisconsin-complete")
    y = table.y.copy()
    y.iloc[-400:] = y.iloc[-400:].map({"benign": "malignant", "malignant": "benign"})
    table = replace(table, y=y, test_rows=400)
    layout = nodes.split_rows(table, Parameters(**QUICK).folds, 0)
    scores, _ = nodes.score_method(table, layout, miner("covering"), 0, "covering")
    assert scores["protocol"].tolist() == ["own split"] * 3
    assert scores["accuracy"].max() < 0.15
    mined = stored_rules(nodes.mine_rules(table, miner("covering"), 0))
    assert mined.to_frame()["coverage"].sum() == len(y) - 400


@pytest.mark.slow
def test_on_a_users_table_copies_stay_in_one_fold(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((60, 3))).add_prefix("x").assign(y=rng.choice(["a", "b"], 60))
    pd.concat([frame] * 10).to_csv(tmp_path / "t.csv", index=False)
    found = run_mepar(tmp_path, {"strategies": "covering"}, table=str(tmp_path / "t.csv"))
    summary = found.load("mepar_summary").set_index("method")
    assert summary.index.tolist() == ["covering", "tree", "majority"]
    assert summary["mean"].max() < 0.7
    assert "Duplicate rows" in found.load("mepar_report")


def test_a_quantity_is_refused(tmp_path):
    planted()[0].to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="needs classes"):
        run_mepar(tmp_path, table=str(tmp_path / "t.csv"), target="noise")
