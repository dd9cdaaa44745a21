import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from antsift.commands.main import main
from antsift.reports.decisions import decision_views
from antsift.reports.findings import findings_json
from antsift.reports.rules import warnings_about
from antsift.rules import RuleList
from antsift.rules.stored import stored_rules
from antsift.storage.files import read_json
from antsift.workflows.result import load
from antsift.workflows.rules import workflow
from tests.reports.pages import check_page
from tests.rules.databases import everywhere, in_sqlite
from tests.rules.samples import planted, risky

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1" / "rules"


def antsift(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def rules(table, *arguments):
    result = antsift("rules", table, "--workers", 1, "--folds", 3, "--json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def mined_in_python(table, target=None, **options):
    """The stored result and its warnings, without the time that a page costs."""
    result = workflow.mine_rules(
        table, target, workers=1, progress=False, folds=3, **options
    ).stored
    content = result.model_dump() | findings_json(result.findings)
    return content | {"warnings": warnings_about(result), "rules": result.rules}


def applied(result, frame, *arguments):
    frame.to_csv("new.csv", index=False)
    outcome = antsift("apply", result, "new.csv", "--json", *arguments)
    assert outcome.exit_code == 0, outcome.output
    return pd.read_csv(json.loads(outcome.stdout)["predictions"])


def ward_table(rows=400, seed=0):
    X, y = planted(rows, seed)
    return X.assign(smoker=X["smoker"] == "yes", chart=[f"C{n}" for n in range(rows)], risk=y)


def noise(rows, share=0.5):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.random((rows, 3))).add_prefix("x").assign(y=rng.random(rows) < share)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module", autouse=True)
def without_plots():
    """They take a third of a run; the test of the page draws them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("antsift.reports.rules.decision_views", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mined")
    ward_table().to_csv(folder / "wards.csv", index=False)
    return folder, rules(folder / "wards.csv", "--target", "risk", "--out", folder / "out")


def test_the_planted_list_comes_back_with_its_score_and_its_sql(mined):
    _, answer = mined
    assert [(rule["then"], rule["precision"]) for rule in answer["rules"]] == [
        ("moved", 1),
        ("high", 1),
        ("low", 1),
    ]
    assert (answer["n_conditions"], list(answer["ignored"])) == (3, ["chart"])
    assert answer["heldout"]["score"] > 0.98
    assert (answer["heldout"]["trivial"], answer["warnings"]) == (199 / 400, [])
    new = ward_table(seed=1)
    assert in_sqlite(Path(answer["sql"]).read_text(), new) == new["risk"].tolist()


def test_the_same_command_again_prints_the_list_without_a_second_folder(mined):
    folder, answer = mined
    arguments = ("--target", "risk", "--out", folder / "out", "--folds", 3, "--workers", 1)
    printed = antsift("rules", folder / "wards.csv", *arguments)
    assert "1. if ward = east\n   then moved  [covers 127 rows, precision 100.0%]" in printed.stdout
    assert f"a score of {answer['heldout']['score']:.1%}" in printed.stdout
    assert "Left out 'chart'" in printed.stderr
    assert [path.name for path in (folder / "out").glob("result-*")] == ["result-1"]


def test_apply_names_the_rule_behind_each_row_despite_missing_values_and_new_categories(mined):
    new = pd.DataFrame(
        {
            "SMOKER": ["yes", "yes", "yes", None, "no"],
            "Ward": ["EAST", "south", None, "west", "west"],
            "age": [70, 70, None, 70, 70],
        }
    )
    predicted = applied(mined[0] / "out", new)
    assert predicted["prediction"].tolist() == ["moved", "high", "low", "low", "low"]
    assert predicted["rule"].tolist() == [1, 2, 3, 3, 3]
    assert predicted["probability"].between(0.9, 0.9999).all()
    chances = predicted[["probability_high", "probability_low", "probability_moved"]]
    assert chances.to_numpy().argmax(axis=1).tolist() == [2, 0, 1, 1, 1]
    assert (chances > 0).all(axis=None)


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("segments")
    X, y, _ = risky(2000, 0)
    X.assign(left=y).to_csv(folder / "customers.csv", index=False)
    arguments = (folder / "customers.csv", "--metric", "log_loss", "--out", folder / "out")
    return arguments, rules(*arguments)


def test_risk_segments_give_their_metric_then_ranking_and_lift(segments, browser_page, monkeypatch):
    arguments, answer = segments
    heldout = answer["heldout"]
    assert (answer["positive"], answer["warnings"], heldout["beats_trivial"]) == ("yes", [], True)
    assert heldout["score"] < heldout["trivial"]
    assert {rule["then"] for rule in answer["rules"]} == {"no"}
    lift = next(row["lift"] for row in heldout["decisions"]["lift"] if row["share"] == 0.1)
    assert lift > 3
    printed = antsift("rules", *arguments, "--folds", 3, "--workers", 1).stdout.splitlines()
    assert f"a score of {heldout['score']:.2f}" in printed[1]
    assert f"{lift * heldout['decisions']['base_rate']:.0%} do" in printed[3]
    monkeypatch.setattr("antsift.reports.rules.decision_views", decision_views)
    html = load(answer["result"]).to_html()
    check_page(browser_page, html)
    assert printed[1] in html
    riskiest = max(answer["rules"], key=lambda rule: rule["probability_yes"])
    for text in (printed[0], html):
        assert f"The riskiest segment is {riskiest['rule']}, where" in text
    assert "2. else if" in html
    assert f"{riskiest['rows_yes']} yes ({riskiest['low_yes']:.1%} to " in html


def test_the_threshold_table_says_what_apply_flags(segments):
    (table, *_), answer = segments
    steps = answer["heldout"]["decisions"]["thresholds"]
    assert len(steps) == len(answer["rules"]) - 1
    rows = pd.read_csv(table)
    chances = applied(answer["result"], rows)["probability_yes"]
    for step in steps:
        flagged = chances >= step["threshold"]
        assert step["flagged"] == pytest.approx(flagged.mean())
        assert step["precision"] == pytest.approx(chances[flagged].mean())


def test_apply_and_sql_rank_the_riskiest_first_and_a_threshold_flags_them(segments):
    answer, (new, _, risk) = segments[1], risky(500, 1)
    predicted = applied(answer["result"], new, "--threshold", 0.1)
    chances = predicted["probability_yes"]
    assert np.corrcoef(chances, risk)[0, 1] > 0.8
    assert (predicted["prediction"] == "yes").tolist() == (chances >= 0.1).tolist()
    assert 0 < (chances >= 0.1).sum() < 150
    assert in_sqlite(Path(answer["probability_sql"]).read_text(), new) == pytest.approx(chances)


def test_weights_reach_the_rules_and_the_scores_and_zero_leaves_a_row_out():
    frame = noise(400).assign(w=np.repeat([30, 1, 1, 0], 100))
    frame["y"] = np.where(frame["w"] == 30, frame["x0"] > 0.5, frame["x1"] > 0.5)
    frame = frame.sample(frac=1, random_state=0)
    frame.to_csv("all.csv", index=False)
    frame.query("w > 0").to_csv("fewer.csv", index=False)
    whole, fewer = (
        rules("all.csv", "--target", "y", "--weight", "w"),
        mined_in_python("fewer.csv", "y", weight="w"),
    )
    assert whole["heldout"] == json.loads(json.dumps(fewer["heldout"]))
    assert whole["rules"][0]["if"] == fewer["rules"][0].text
    assert whole["rules"][0]["if"].startswith("x0")
    assert whole["heldout"]["score"] > 0.9


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases"


def test_the_sql_agrees_with_apply_on_other_spellings_and_missing_marks(cases):
    answer = rules(cases / "applying" / "members.csv")
    sql = Path(answer["sql"]).read_text(encoding="utf-8")
    for name in ("members_sql_case.csv", "members_sql_gaps.csv"):
        path = cases / "applying" / name
        expected = applied(answer["result"], pd.read_csv(path, dtype=str, keep_default_na=False))
        found = everywhere(sql, path)
        assert found == dict.fromkeys(found, expected["prediction"].tolist())


def test_rules_that_list_people_are_scored_on_new_people(cases):
    answer = rules(cases / "misleading" / "repeated_people.csv")
    (assumed,) = answer["assumed"]
    assert (assumed["code"], assumed["columns"]) == ("subjects", ["name"])
    assert answer["heldout"]["score"] < 0.7 < assumed["score"]["score"]
    said = antsift("apply", answer["result"], cases / "misleading" / "repeated_people.csv").output
    assert "Warning:" in said


def test_rules_that_follow_a_random_walk_are_scored_on_later_rows(cases):
    frame = pd.read_csv(cases / "misleading" / "random_walk.csv")
    target = frame.pop(frame.columns[-1])
    frame.assign(high=target > target.median()).to_csv("t.csv", index=False)
    answer = mined_in_python("t.csv")
    (assumed,) = answer["assumed"]
    assert (assumed["code"], assumed["columns"]) == ("drift", ["date"])
    assert answer["heldout"]["score"] < 0.7 < assumed["score"]["score"]


def test_near_copies_do_not_flatter_the_rules(cases):
    assert not mined_in_python(cases / "misleading" / "near_copies.csv")["heldout"]["beats_trivial"]


@pytest.mark.parametrize(
    ("case", "column"), [("tick_or_blank", "has_garden"), ("sorted_by_income", "income")]
)
def test_a_tick_or_a_sorted_measurement_gets_its_rule(cases, case, column):
    answer = mined_in_python(cases / "misleading" / f"{case}.csv")
    assert column in answer["rules"][0].text
    assert answer["heldout"]["beats_trivial"]


def test_a_wild_cell_and_a_missing_code_are_read_as_missing(cases):
    frame = pd.read_csv(cases / "misleading" / "one_wild_cell.csv")
    frame.iloc[100::10, 1] = -999
    frame.to_csv("t.csv", index=False)
    found, declared = mined_in_python("t.csv"), mined_in_python("t.csv", na_values=["-999"])
    assumed = {each["code"]: each["columns"] for each in found["assumed"]}
    assert assumed == {"missing_code": ["x1"], "wild_value": ["x0"]}
    assert [each["code"] for each in declared["assumed"]] == ["wild_value"]
    assert found["heldout"]["score"] == declared["heldout"]["score"] > 0.8


def test_a_result_of_format_1_still_opens():
    new = ward_table(seed=1)
    assert applied(FIXTURE, new)["prediction"].tolist() == new["risk"].tolist()
    content = read_json(FIXTURE / "result.json")
    assert "ward = east" in load(FIXTURE).to_html()
    exported = RuleList.from_json((FIXTURE / "rule_list.json").read_text(encoding="utf-8"))
    assert exported == stored_rules(content)


def test_a_damaged_result_is_refused():
    content = json.loads((FIXTURE / "result.json").read_text(encoding="utf-8"))
    del content["rule_list"]["default"]
    Path("result.json").write_text(json.dumps(content))
    ward_table().to_csv("new.csv", index=False)
    result = antsift("apply", "result.json", "new.csv")
    assert result.exit_code == 1
    assert "damaged" in result.stderr


def test_noise_gets_no_rule_and_a_warning_and_can_still_be_applied():
    noise(300, share=0.2).to_csv("t.csv", index=False)
    answer = rules("t.csv")
    assert (answer["n_conditions"], answer["heldout"]["beats_trivial"]) == (0, False)
    assert "only guesses" in answer["warnings"][0]
    assert "--metric balanced_accuracy" in answer["warnings"][-1]
    assert "--metric log_loss" in answer["warnings"][-1]
    assert applied(answer["result"], noise(4))["prediction"].tolist() == [False] * 4


def test_copies_of_a_row_do_not_flatter_the_score():
    pd.concat([noise(60)] * 10).to_csv("t.csv", index=False)
    answer = mined_in_python("t.csv")
    assert min(rule.precision for rule in answer["rules"]) > 0.9
    assert answer["heldout"]["score"] < 0.7
    assert "Do not rely on them" in answer["warnings"][0]


def test_a_group_is_never_scored_by_rules_that_saw_it():
    people = noise(40).rename_axis("person").reset_index()
    visits = pd.concat([people] * 10)
    visits.assign(x2=np.random.default_rng(1).random(400)).to_csv("t.csv", index=False)
    mixed = mined_in_python("t.csv", independent_rows=True)
    apart = rules("t.csv", "--group", "person")
    assert mixed["heldout"]["score"] > 0.9
    assert apart["heldout"]["score"] < 0.7


def test_with_a_time_column_the_score_shows_a_rule_going_stale():
    frame = noise(300).assign(day=pd.date_range("2024-01-01", periods=300))
    frame["y"] = (frame["x0"] > 0.5) == (frame.index < 225)
    frame.sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    answer = rules("t.csv", "--target", "y", "--time", "day")
    # The last 200 rows are tested, and the rule holds for the first 125 of them.
    assert answer["heldout"]["score"] == pytest.approx(125 / 200, abs=0.03)
    assert sum(each["rows"] for each in answer["heldout"]["classes"]) == 200


def test_the_options_reach_every_list_and_number_labels_stay_numbers():
    frame = ward_table()
    frame["risk"] = frame["risk"].map({"low": -1, "high": 10, "moved": 2})
    frame.to_csv("t.csv", index=False)
    options = ("--strategy", "published", "--max-conditions", 3, "--metric", "balanced_accuracy")
    answer = rules("t.csv", *options, "--ignore", "ward")
    assert sorted(rule["then"] for rule in answer["rules"][:-1]) == [-1, 2, 10]
    assert max(answer["n_conditions"], *answer["heldout"]["fold_conditions"]) <= 3
    assert answer["heldout"]["trivial"] == pytest.approx(1 / 3)
    assert "ward" not in Path(answer["sql"]).read_text()


def test_a_run_that_was_cut_short_resumes_with_the_same_result(mined, monkeypatch):
    table = mined[0] / "wards.csv"

    def interrupted(*arguments, **keywords):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(workflow, "score_rules", interrupted)
        cut = antsift("rules", table, "--target", "risk", "--folds", 3, "--workers", 1)
    assert cut.exit_code != 0
    assert not list(Path().rglob("result.json"))
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "mine_list", interrupted)
        resumed = rules(table, "--target", "risk")
    assert Path(resumed["report"]).read_bytes() == Path(mined[1]["report"]).read_bytes()


def test_a_scheduler_gets_the_folds_and_gives_the_same_result(mined):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )
    with cluster:
        options = ("--target", "risk", "--folds", 3, "--scheduler", cluster.scheduler_address)
        result = antsift("rules", mined[0] / "wards.csv", *options, "--json")
        assert result.exit_code == 0, result.output
        assert any("fit_and_predict" in str(step.key) for step in cluster.scheduler.transition_log)
    remote = json.loads(result.stdout)
    assert (remote["rules"], remote["heldout"]) == (mined[1]["rules"], mined[1]["heldout"])


def test_a_folder_gets_a_list_for_each_table():
    Path("tables").mkdir()
    ward_table(150).to_csv("tables/wards.csv", index=False)
    noise(150).to_parquet("tables/noise.parquet")
    tables = rules("tables")["tables"]
    assert {name: each["n_conditions"] for name, each in tables.items()} == {"noise": 0, "wards": 3}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "no file"),
        (["t.csv", "--target", "risc"], "Did you mean 'risk'?"),
        (["t.csv", "--target", "noise"], "is a quantity"),
        (["t.csv", "--target", "age"], "--as-classes"),
        (["few.csv"], "too few rows"),
        (["t.xlsx"], "not an Excel workbook"),
        (["t.csv", "--max-conditions", 0], "conditions"),
        (["t.csv", "--strategy", "greedy"], "'covering' or 'published'"),
        (["t.csv", "--positive", "hihg"], "Did you mean 'high'?"),
        (["t.csv", "--weight", "noise"], "negative"),
        (["t.csv", "--out", "t.csv"], "Cannot write"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    ward_table().to_csv("t.csv", index=False)
    ward_table(8).to_csv("few.csv", index=False)
    shutil.copy("t.csv", "t.xlsx")
    result = antsift("rules", *arguments, "--json", "--workers", 1)
    assert (result.exit_code, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr
    assert not list(Path().rglob("result*"))


def test_awkward_names_stay_text_in_the_page_and_the_sql(browser_page):
    script = "<script>alert('\"1\"')</script>"
    frame = ward_table(150).rename(columns={"ward": script}).replace("east", "O'Hara <b>")
    frame = frame.replace("moved", "<img src=x>")
    frame.to_csv("t.csv", index=False)
    answer = rules("t.csv")
    assert in_sqlite(Path(answer["sql"]).read_text(), frame) == frame["risk"].tolist()
    browser_page.goto(Path(answer["report"]).as_uri())
    shown = browser_page.locator("table").first.inner_text()
    assert all(text in shown for text in ("<script>alert(", "O'Hara <b>", "<img src=x>"))
    assert browser_page.locator("script").count() == 1  # the page's own
    assert (browser_page.locator("img, b").count(), browser_page.blocked) == (0, [])
