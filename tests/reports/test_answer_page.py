from pathlib import Path

import numpy as np
import pytest

from antsift.findings import Finding
from antsift.reports.answer.figures import curve_figure
from antsift.reports.answer.page import answer_page
from antsift.reports.answer.terminal import terminal_lines
from antsift.reports.answer.text import follow_up, headline, score_text
from antsift.reports.options import for_terminal
from antsift.reports.page import told_apart
from antsift.results.reading import read_result
from antsift.results.selection import Answer
from tests.reports.answers import AWKWARD, answer_of
from tests.reports.pages import check_page

RELEASED = Path(__file__).parents[1] / "fixtures/format-1/selection/result.json"
FOR_NEW_PEOPLE = {"metric": "r2", "score": 0.031, "low": -0.102, "high": 0.164, "baseline": 0.0}
FOR_NEW_PEOPLE |= {"useful": False, "vague": False}


def changed(answer, part, **facts):
    content = answer.model_dump()
    return Answer.model_validate(content | {part: content[part] | facts})


@pytest.fixture(scope="module")
def released():
    return read_result(RELEASED).answer


@pytest.fixture(scope="module")
def warned():
    values = {"second": FOR_NEW_PEOPLE}
    warning = Finding(code="group", columns=["name"], values=values, option="group", headline=True)
    notes = [Finding.of("text", text="A plain note.")]
    return changed(answer_of("prices"), "findings", warnings=[warning], notes=notes)


@pytest.mark.slow
def test_every_kind_of_answer_fits_both_widths_and_agrees_with_itself(
    browser_page, released, warned
):
    nothing = changed(released, "scores", verdict="nothing")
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
        if answer.scores.verdict == "predicts":
            assert "{} (95% interval {})".format(*chosen[0]) in headline(answer)
        if answer.scores.models:
            assert (
                chosen[0][0] == browser_page.locator("#steps .chosen .number").nth(1).text_content()
            )
            assert (
                chosen[0][0] == browser_page.locator("#models .chosen .number").first.text_content()
            )
            assert browser_page.locator("#all-columns tbody tr").count() == len(
                answer.explanation.all_columns
            )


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
    scored = [row for row in answer.explanation.all_columns if row.score_alone is not None]
    rising = [row.name for row in sorted(scored, key=lambda row: row.score_alone)]
    for expected in (rising, rising[::-1]):
        browser_page.click("#all-columns button:has-text('alone')")
        names = browser_page.locator("#all-columns tbody td:first-child").all_inner_texts()
        assert names == [*expected, "agent"]
    assert (problems, browser_page.blocked) == ([], [])


def test_a_rare_class_leads_with_ranking_quality_and_lift():
    answer = answer_of("churn")
    assert f"ROC AUC of {answer.scores.by_metric['roc_auc']:.3f}" in headline(answer)
    assert "ccuracy" not in headline(answer)
    lift, accuracy = follow_up(answer)
    assert lift.startswith("Of the 10% of rows rated highest")
    assert accuracy.startswith(f"Accuracy is {answer.scores.by_metric['accuracy']:.1%}")


def test_a_warning_follows_the_headline_and_is_said_once(warned):
    lines = terminal_lines(warned)
    assert "for new rows of known values of 'name' expect R²" in lines[2]
    assert ". " not in lines[2]
    assert "0.031" not in lines[2]
    assert lines[3] == f"Warning: {warned.findings.warnings[0]}"
    assert [line for line in lines if line.startswith("Note")] == ["Note: A plain note."]
    assert answer_page(warned).count("group=&#39;name&#39;") == 1
    with for_terminal():
        html = answer_page(warned)
    assert html.count("--group name") == 1
    assert html.index("--group name") < html.index("<table")


def test_the_next_lines_admit_that_all_columns_do_better_or_that_many_are_needed(released):
    worse = {"value": -0.1, "low": -0.15, "high": -0.05, "p": 0.01}
    answer = changed(
        released, "scores", differences=released.scores.differences | {"all_features": worse}
    )
    assert follow_up(answer) == [
        f"All columns do better, at {answer.scores.heldout['all_features']:.1%}."
    ]
    curve = [dict(released.scores.curve[0]) | {"size": 5, "score": 0.5}]
    many = changed(changed(released, "source", candidates=10), "scores", curve=curve)
    many = changed(many, "selection", selected=list("abcdefgh"))
    assert "no small subset does as well" in follow_up(many)[0]
    assert not follow_up(changed(many, "scores", curve=[curve[0] | {"score": 1.0}]))


def test_only_a_perfect_score_looks_perfect(released):
    assert [score_text(released, value) for value in (0.9998, 1.0)] == ["99.9%", "100.0%"]


def test_the_first_screen_names_the_drivers_and_explains_the_metric():
    lead = answer_page(answer_of("churn")).partition('id="answer"')[2].partition("</div>")[0]
    assert "rest most on contract" in lead
    assert "0.5 is guessing" in lead


def test_ranges_of_different_widths_are_given_as_bands():
    bands = [{"prediction": at, "half_width": at / 5} for at in (70_000, 160_000, 345_000)]
    (sentence,) = follow_up(changed(answer_of("prices"), "model", range_bands=bands))[-1:]
    assert sentence.endswith("from ±14,000 around 70,000 to ±69,000 around 345,000.")


def test_an_axis_of_nearly_equal_scores_shows_them_whole():
    answer = answer_of("churn")
    scores = (0.99997 + 1e-5 * np.linspace(0, 1, len(answer.scores.curve))).tolist()
    curve = [
        point.model_copy(update={"score": score, "fold_scores": []})
        for point, score in zip(answer.scores.curve, scores, strict=True)
    ]
    heldout = answer.scores.heldout | {"all_features": scores[-1]}
    figure = curve_figure(changed(answer, "scores", curve=curve, heldout=heldout))
    figure.draw_without_rendering()
    assert all(label.get_text().startswith("0.9999") for label in figure.axes[0].get_yticklabels())


def test_long_labels_stay_apart():
    labels = ["One_Story_1946_and_Newer_All_Styles", "One_Story_1946_and_Newer_PUD", "Duplex"]
    short = told_apart([*labels, labels[0] + "_2"], 21)
    assert len(set(short)) == 4
    assert max(map(len, short)) <= 21


def test_printing_unfolds_the_page_and_options_stay_on_one_line(browser_page, warned):
    with for_terminal():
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
