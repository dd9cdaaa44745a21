import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from antsift.evaluation.metrics import METRICS
from antsift.findings import Finding
from antsift.reports.answer.figures import curve_figure
from antsift.reports.answer.page import answer_page
from antsift.reports.answer.summary import summary
from antsift.reports.answer.terminal import terminal_lines
from antsift.reports.answer.text import follow_up, headline, score_text
from antsift.reports.metrics import meaning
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
def test_every_kind_of_answer_fits_every_width_and_agrees_with_itself(
    browser_page, released, warned
):
    nothing = changed(released, "scores", verdict="nothing")
    for answer in (answer_of("churn"), answer_of("species"), warned, released, nothing):
        html = answer_page(answer)
        check_page(browser_page, html, widths=(390, 768, 1400))
        browser_page.set_content(html)
        assert headline(answer) in browser_page.text_content("#answer")
        score = browser_page.text_content("#ranking .chosen .score")
        detail = browser_page.locator("#scores .chosen td.number").all_text_contents()
        assert score == detail[0]
        assert "{} (very likely {})".format(*detail) in headline(answer)
        for link in browser_page.locator("nav a").all():
            assert browser_page.text_content(link.get_attribute("href")) == link.text_content()
        assert browser_page.locator("nav a").count() == browser_page.locator("h2").count()
        if answer.scores.models:
            assert score == browser_page.locator("#models .chosen .number").first.text_content()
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
    kept = browser_page.text_content("#ranking .chosen .adds")
    assert all(name in kept for name in AWKWARD)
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


def test_a_rare_class_is_described_by_the_rows_most_likely_to_have_it():
    answer = answer_of("churn")
    assert "'y = left'" in headline(answer)
    assert f"{answer.scores.by_metric['roc_auc']:.2f}" in headline(answer)
    top, accuracy = follow_up(answer)
    tenth = next(row for row in answer.explanation.decisions[0]["lift"] if row["share"] == 0.1)
    assert f"{tenth['precision']:.0%} do" in top
    assert f"{answer.scores.by_metric['accuracy']:.0%}" in accuracy


def test_a_warning_follows_the_headline_and_is_said_once(warned):
    lines = terminal_lines(warned)
    assert "For new rows of known values of 'name', expect" in lines[2]
    assert "0.031" not in lines[2]
    assert lines[3] == f"Warning: {warned.findings.warnings[0]}"
    assert [line for line in lines if line.startswith("Note")] == ["Note: A plain note."]
    assert answer_page(warned).count("group=&#39;name&#39;") == 1
    with for_terminal():
        html = answer_page(warned)
    assert html.count("--group name") == 1
    assert html.index("--group name") < html.index("<table")


def with_curve(scores, kept, all_gain=0.0):
    """The churn answer, as if its sizes had scored so, and all columns gained that much surely."""
    answer = answer_of("churn")
    names = [f"c{place}" for place in range(len(scores))]
    curve = [
        answer.scores.curve[0].model_copy(update={"size": size, "score": score})
        for size, score in enumerate(scores, 1)
    ]
    difference = {"value": -all_gain, "low": -all_gain, "high": -all_gain, "p": 0.0}
    answer = changed(answer, "selection", selected=names[:kept], ranking=names)
    return changed(
        changed(answer, "source", candidates=len(names)),
        "scores",
        curve=curve,
        menu=[],
        heldout={"selected": scores[kept - 1], "all_features": scores[-1], "trivial": 0.5},
        differences=answer.scores.differences | {"all_features": difference},
    )


@pytest.mark.parametrize(
    ("scores", "all_gain", "said"),
    [
        ([0.6, 0.7, 0.8, 0.8], 0, "Each shorter list below scored worse"),
        ([0.6, 0.799, 0.8, 0.8], 0, "The first 2 scored about as well"),
        ([0.6, 0.85, 0.8, 0.8], 0, "The first 2 scored best, at 0.85"),
        ([0.6, 0.7, 0.8, 0.9, 0.8], 0, "The first 4 scored best, at 0.90"),
        ([0.6, 0.7, 0.8, 0.9], 0.1, "All 4 columns do better, at 0.90"),
        ([0.6, 0.7, 0.8, 0.802], 0.002, "All 4 columns do slightly better"),
        ([0.6, 0.7, 0.8, 0.83], 0, "0.83, which is not clearly better"),
    ],
)
def test_the_first_screen_admits_what_speaks_against_the_size(scores, all_gain, said):
    assert said in summary(with_curve(scores, 3, all_gain))["How few?"]


def test_a_small_gain_is_only_a_rough_guide():
    uses = [summary(with_curve([score], 1))["Can it be used?"] for score in (0.55, 0.8)]
    assert [use.split()[0] for use in uses] == ["Only", "Yes,"]


@pytest.mark.parametrize("verdict", ["weak", "needs_more_columns", "nothing"])
def test_a_poor_result_still_gives_its_score_and_whom_it_is_for(warned, verdict):
    answer = changed(warned, "scores", verdict=verdict)
    assert score_text(answer, answer.scores.heldout["selected"]) in headline(answer)
    assert "known values of 'name'" in headline(answer)
    assert not summary(answer)["Can it be used?"].startswith("Yes")


def test_an_interval_that_is_disowned_is_shown_nowhere():
    answer = answer_of("prices")
    interval = " to ".join(score_text(answer, end) for end in answer.scores.intervals["selected"])
    warning = Finding(code="no_interval", option="metric", values={"metric": "r2"})
    unsure = changed(answer, "findings", warnings=[warning])
    assert interval in answer_page(answer)
    assert interval not in answer_page(unsure) + "".join(terminal_lines(unsure))


@pytest.mark.parametrize(
    ("margin", "value", "written"),
    [(0.04, 0.8312, "83%"), (0.004, 0.8312, "83.1%"), (0.04, 0.9998, "99.9%"), (0.04, 1, "100%")],
)
def test_a_score_has_the_digits_that_its_interval_supports(released, margin, value, written):
    intervals = released.scores.intervals | {"selected": [0.8 - margin, 0.8 + margin]}
    assert score_text(changed(released, "scores", intervals=intervals), value) == written


@pytest.mark.parametrize("name", ["churn", "prices"])
def test_the_first_screen_has_the_one_order_and_no_word_of_the_trade(name):
    answer = answer_of(name)
    with for_terminal():
        said = " ".join([headline(answer), *summary(answer).values()])
    jargon = r"\b(credit|lead|share|held-out|folds?|blend|kernel|lift|baseline|model)\b|--"
    assert not re.search(jargon, said)
    places = [summary(answer)["Which columns?"].index(each) for each in answer.selection.selected]
    assert places == sorted(places)


def test_every_metric_has_a_meaning():
    assert all(map(meaning, METRICS))


def test_ranges_of_different_widths_are_given_as_bands():
    bands = [{"prediction": at, "half_width": at / 5} for at in (70_000, 160_000, 330_000)]
    (sentence,) = follow_up(changed(answer_of("prices"), "model", range_bands=bands))[-1:]
    assert re.findall(r"\d[\d,]*\d", sentence) == ["14,000", "70,000", "66,000", "330,000"]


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


@pytest.mark.slow
def test_each_figure_can_be_saved_as_an_svg_file(browser_page, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(answer_page(answer_of("species")), encoding="utf-8")
    browser_page.goto(path.as_uri())
    links = browser_page.locator(".save:visible").all()
    assert len(links) > 1
    for link in (links[0], links[-1]):
        with browser_page.expect_download() as saving:
            link.click()
        picture = ElementTree.parse(saving.value.path())
        assert picture.findall(".//{http://www.w3.org/2000/svg}text")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")
@pytest.mark.parametrize(("paper", "pixels"), [("Letter", 703), ("A4", 680)])
def test_print_cuts_no_table_and_strands_no_heading(browser_page, tmp_path, paper, pixels):
    for name in ("churn", "prices", "species"):
        browser_page.set_content(answer_page(answer_of(name)))
        browser_page.emulate_media(media="print")
        browser_page.set_viewport_size({"width": pixels, "height": 900})
        edges = "tables => tables.map(table => table.getBoundingClientRect().right)"
        assert max(browser_page.locator("table").evaluate_all(edges)) <= pixels + 1
        browser_page.pdf(path=tmp_path / "report.pdf", format=paper)
        command = ["pdftotext", "-layout", tmp_path / "report.pdf", "-"]
        sheets = subprocess.check_output(command, text=True).split("\f")
        last_lines = {sheet.strip().splitlines()[-1].strip() for sheet in sheets if sheet.strip()}
        assert not last_lines & set(browser_page.locator("h2, h3, summary").all_text_contents())
