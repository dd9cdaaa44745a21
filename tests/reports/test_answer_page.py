import json
from pathlib import Path

import numpy as np
import pytest

from antsift.reports.answer_figures import curve_figure
from antsift.reports.answer_page import answer_page
from antsift.reports.answer_terminal import terminal_lines
from antsift.reports.answer_text import follow_up, headline, score_text
from antsift.reports.page import told_apart
from antsift.results.selection import Answer
from antsift.storage.migrations import upgrade_result
from tests.reports.answers import AWKWARD, answer_of
from tests.reports.pages import check_page

RELEASED = Path(__file__).parents[1] / "fixtures/format-1/selection/result.json"
PEOPLE = {
    "rows": "new values of 'name'",
    "usual_rows": "new rows of known values of 'name'",
    "metric": "r2",
    "score": 0.031,
    "low": -0.102,
    "high": 0.164,
    "baseline": 0.0,
}


def changed(answer, **facts):
    return Answer(**answer.model_dump(exclude_unset=True) | facts)


@pytest.fixture(scope="module")
def released():
    return Answer(**json.loads(RELEASED.read_text(encoding="utf-8"))["answer"])


@pytest.fixture(scope="module")
def warned():
    warning = "Rows with the same 'name' are alike: run again with --group name."
    notes = [warning, "A plain note."]
    checks = {"warnings": [{"kind": "group", "text": warning, "score": PEOPLE}]}
    others = [PEOPLE | {"trivial": 0.0}]
    return changed(
        answer_of("prices"), checks=checks, other_scores=others, warnings=[warning], notes=notes
    )


@pytest.mark.slow
def test_every_kind_of_answer_fits_both_widths_and_agrees_with_itself(
    browser_page, released, warned
):
    nothing = changed(released, verdict="nothing")
    for answer in (answer_of("churn"), answer_of("species"), warned, released, nothing):
        html = answer_page(answer)
        check_page(browser_page, html)
        browser_page.set_content(html)
        assert headline(answer) in browser_page.text_content("#answer")
        chosen = [
            browser_page.locator(f"#{table} .chosen td.number").all_text_contents()
            for table in ("menu", "scores")
        ]
        assert chosen[0] == chosen[1]
        if answer.verdict == "predicts":
            assert "{} (95% interval {})".format(*chosen[0]) in headline(answer)
        if answer.menu:
            assert (
                chosen[0][0] == browser_page.locator("#steps .chosen .number").nth(1).text_content()
            )
            assert (
                chosen[0][0] == browser_page.locator("#models .chosen .number").first.text_content()
            )
            assert browser_page.locator("#all-columns tbody tr").count() == len(answer.all_columns)


@pytest.mark.slow
def test_names_stay_text_and_the_table_of_columns_sorts(browser_page, tmp_path):
    problems, path = [], tmp_path / "report.html"
    browser_page.on("console", lambda message: problems.append(message.text))
    browser_page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    path.write_text(answer_page(answer_of("species")), encoding="utf-8")
    browser_page.goto(path.as_uri())
    kept = browser_page.locator("#kept tbody td:first-child").all_text_contents()
    assert sorted(kept) == sorted(AWKWARD)
    assert browser_page.locator("#confusion tbody th").all_text_contents() == sorted(AWKWARD)
    assert browser_page.locator("script").count() == 1

    answer = answer_of("prices")
    path.write_text(answer_page(answer), encoding="utf-8")
    browser_page.goto(path.as_uri())
    browser_page.click("#every-column summary")
    scored = [row for row in answer.all_columns if row["score_alone"] is not None]
    rising = [row["name"] for row in sorted(scored, key=lambda row: row["score_alone"])]
    for expected in (rising, rising[::-1]):
        browser_page.click("#all-columns button:has-text('alone')")
        names = browser_page.locator("#all-columns tbody td:first-child").all_inner_texts()
        assert names == [*expected, "agent"]
    assert (problems, browser_page.blocked) == ([], [])


def test_a_rare_class_leads_with_ranking_quality_and_lift():
    answer = answer_of("churn")
    assert f"ROC AUC of {answer.scores['roc_auc']:.3f}" in headline(answer)
    assert "ccuracy" not in headline(answer)
    lift, accuracy = follow_up(answer)
    assert lift.startswith("Of the 10% of rows rated highest")
    assert accuracy.startswith(f"Accuracy is {answer.scores['accuracy']:.1%}")


def test_a_warning_follows_the_headline_and_is_said_once(warned):
    lines = terminal_lines(warned)
    assert "for new rows of known values of 'name' expect R²" in lines[2]
    assert ". " not in lines[2]
    assert "0.031" not in lines[2]
    assert lines[3] == f"Warning: {warned.warnings[0]}"
    assert [line for line in lines if line.startswith("Note")] == ["Note: A plain note."]
    html = answer_page(warned)
    assert html.count("--group name") == 1
    assert html.index("--group name") < html.index("<table")


def test_an_answer_of_format_1_keeps_its_warning():
    content = json.loads(RELEASED.read_text(encoding="utf-8"))
    content["answer"]["suspicious"] = {"dose": "it predicts every row"}
    lines = terminal_lines(Answer(**upgrade_result(content)["answer"]))
    assert lines[3].startswith("Warning: Column 'dose' is suspicious")


def test_the_next_lines_admit_that_all_columns_do_better_or_that_many_are_needed(released):
    worse = {"value": -0.1, "low": -0.15, "high": -0.05, "p": 0.01}
    answer = changed(released, differences=released.differences | {"all_features": worse})
    assert follow_up(answer) == [f"All columns do better, at {answer.heldout['all_features']:.1%}."]
    curve = [{"size": 5, "score": 0.5, "low": 0, "high": 1}]
    many = changed(released, candidates=10, selected=list("abcdefgh"), curve=curve)
    assert "no small subset does as well" in follow_up(many)[0]
    assert not follow_up(changed(many, curve=[curve[0] | {"score": 1.0}]))


def test_only_a_perfect_score_looks_perfect(released):
    assert [score_text(released, value) for value in (0.9998, 1.0)] == ["99.9%", "100.0%"]


def test_the_first_screen_names_the_drivers_and_explains_the_metric():
    lead = answer_page(answer_of("churn")).partition('id="answer"')[2].partition("</div>")[0]
    assert "rest most on contract" in lead
    assert "0.5 is guessing" in lead


def test_ranges_of_different_widths_are_given_as_bands():
    bands = [{"prediction": at, "half_width": at / 5} for at in (70_000, 160_000, 345_000)]
    (sentence,) = follow_up(changed(answer_of("prices"), range_bands=bands))[-1:]
    assert sentence.endswith("from ±14,000 around 70,000 to ±69,000 around 345,000.")


def test_an_axis_of_nearly_equal_scores_shows_them_whole():
    answer = answer_of("churn")
    scores = (0.99997 + 1e-5 * np.linspace(0, 1, len(answer.curve))).tolist()
    curve = [
        point.model_copy(update={"score": score, "fold_scores": []})
        for point, score in zip(answer.curve, scores, strict=True)
    ]
    heldout = answer.heldout | {"all_features": scores[-1]}
    figure = curve_figure(answer.model_copy(update={"curve": curve, "heldout": heldout}))
    figure.draw_without_rendering()
    assert all(label.get_text().startswith("0.9999") for label in figure.axes[0].get_yticklabels())


def test_long_labels_stay_apart():
    labels = ["One_Story_1946_and_Newer_All_Styles", "One_Story_1946_and_Newer_PUD", "Duplex"]
    short = told_apart([*labels, labels[0] + "_2"], 21)
    assert len(set(short)) == 4
    assert max(map(len, short)) <= 21


def test_printing_unfolds_the_page_and_options_stay_on_one_line(browser_page, warned):
    browser_page.set_content(answer_page(warned))
    folded = browser_page.locator("#all-columns")
    assert not folded.evaluate("table => table.checkVisibility()")
    browser_page.emulate_media(media="print")
    assert folded.evaluate("table => table.checkVisibility()")
    browser_page.emulate_media(media="screen")
    option = browser_page.locator(".warning .option")
    heights = set()
    for width in range(300, 700, 40):
        browser_page.set_viewport_size({"width": width, "height": 800})
        heights.add(option.bounding_box()["height"])
    assert len(heights) == 1
