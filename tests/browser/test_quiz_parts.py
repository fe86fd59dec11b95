"""`grid` and `parts` quizzes in a browser."""

import pytest
from playwright.sync_api import expect

from browser.layout import assert_readable
from browser.locators import locate_quiz
from project import UNEVEN, Project, format_body, run

PAGE = "parts/lessons/a.html"
CELL_NAMES = ("True positive", "False negative", "False positive", "True negative")
LESSON = (
    UNEVEN
    + "  pets: {classes: [cat, dog, bird], counts: [[8, 1, 0], [3, 1, 0], [2, 5, 4]]}\n"
    + "  screen: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}}\n"
    + format_body(
        "quiz: {ask: [rows: d, Binary], grid: m}",  # TP 3, FN 1, FP 2, TN 4; a negative scores exactly 6
        "quiz: {ask: Parts, parts: {Precision: m.precision, Recall: m.recall, Unflagged: none.precision}}",
        "quiz: {ask: Multiclass, grid: pets}",
        "quiz: {ask: Expected, grid: screen}",
    )
)


@pytest.fixture(scope="module", autouse=True)
def parts_site(sites_directory, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("parts"))
    project.write_lesson(LESSON)
    result = run("build", project.content, "-o", sites_directory / "parts")
    assert result.status == 0, result.stderr


def submit_answers(quiz, *answers):
    """Return the overall feedback, and the `data-right` of each part."""
    for textbox, answer in zip(quiz.get_by_role("textbox").all(), answers, strict=True):
        textbox.fill(str(answer))
    quiz.get_by_role("button", name="Check").click()
    verdicts = quiz.locator(".part-entry").evaluate_all("entries => entries.map((entry) => entry.dataset.right ?? '')")
    return quiz.locator(".feedback").text_content(), " ".join(verdicts)


def test_each_cell_gets_a_verdict_and_the_matrix_a_diagnosis(open_page):
    quiz = locate_quiz(open_page(PAGE), "Binary")
    for answers, expected_feedback, expected_verdicts in [
        ((3, 2, 1, 4), "2 of 4 right. That is what you get with the matrix transposed.", "true false false true"),
        ((4, 2, 1, 3), "0 of 4 right. That is what you get with the two classes swapped.", "false false false false"),
        ((3, 1, 1, 5), "2 of 4 right. A score equal to the threshold is flagged too.", "true true false false"),
        ((3, 1, 2, 9), "3 of 4 right.  True negative: Not quite. Count again.", "true true true false"),
        ((3, "", "some", 4), "False positive: That cannot be read", "true null null true"),
        (("three", "1 of 4", 2, 4), "Right.", "true true true true"),
    ]:
        feedback, verdicts = submit_answers(quiz, *answers)
        assert expected_feedback in feedback
        assert verdicts == expected_verdicts
    assert "transposed" not in submit_answers(quiz, 3, 2, 1, 9)[0]


def test_each_part_has_its_own_key(open_page):
    quiz = locate_quiz(open_page(PAGE), "Parts")
    assert submit_answers(quiz, "", "", "")[0].strip() == "Give an answer first."
    assert submit_answers(quiz, "7/10", "75%", "undefined")[1] == "false true true"
    expect(quiz.get_by_label("Precision")).to_have_accessible_description(
        "Not quite. That is accuracy: you divided by all the rows. "
        "A fraction, a decimal, a percentage, or “undefined”.",
    )
    assert submit_answers(quiz, "0.6", "3/4", "n/a")[0].strip() == "Right."


def test_multiclass_and_expected_counts(open_page):
    page = open_page(PAGE)
    quiz = locate_quiz(page, "Multiclass")
    assert "transposed" in submit_answers(quiz, 8, 3, 2, 1, 1, 5, 0, 0, 4)[0]
    assert submit_answers(quiz, 8, 1, 0, 3, 1, 0, 2, 5, 4)[0].strip() == "Right."
    expect(quiz.get_by_label("Actually bird, output as dog")).to_have_value("5")
    assert "transposed" in submit_answers(locate_quiz(page, "Expected"), 9, 89, 1, 901)[0]
    assert submit_answers(locate_quiz(page, "Expected"), 9, 1, 89.1, 901)[0].strip() == "Right."


def test_the_keyboard_completes_a_grid_and_only_all_cells_count_as_progress(open_page):
    page = open_page(PAGE)
    quiz = locate_quiz(page, "Binary")
    quiz.get_by_label(CELL_NAMES[0]).focus()
    for key in ("3", "Tab", "1", "Tab", "2", "Tab", "5", "Enter"):
        page.keyboard.press(key)
    expect(quiz.get_by_label(CELL_NAMES[3])).to_have_attribute("aria-invalid", "true")
    expect(page.locator("progress")).to_have_attribute("value", "0")
    page.keyboard.press("Backspace")
    expect(quiz.locator(".feedback")).to_be_empty()
    expect(quiz.locator("[aria-invalid]")).to_have_count(0)
    page.keyboard.type("4\n")
    expect(page.locator("progress")).to_have_attribute("value", "1")
    page.reload()
    expect(quiz.locator(".feedback")).to_have_text("You have answered this correctly.")


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_verdicts_are_readable_on_a_phone(open_page, color_scheme):
    page = open_page(PAGE, viewport={"width": 360, "height": 700}, color_scheme=color_scheme)
    submit_answers(locate_quiz(page, "Binary"), 3, 7, "", "x")
    submit_answers(locate_quiz(page, "Parts"), 0.6, 0.6, "")
    assert_readable(page, tables_may_scroll=False)


def test_a_worksheet_has_blanks_and_an_answer_key_has_the_counts(open_page):
    page = open_page(PAGE)
    quiz = locate_quiz(page, "Binary")
    submit_answers(quiz, 3, 1, 2, 4)
    page.emulate_media(media="print")
    for name in CELL_NAMES:
        expect(quiz.get_by_label(name)).to_be_visible()
        expect(quiz.get_by_label(name)).to_have_css("color", "rgba(0, 0, 0, 0)")
    expect(quiz.locator(".solution")).to_be_hidden()
    page.evaluate("document.getElementById('tb--answer-key').checked = true; onbeforeprint()")
    expect(quiz.get_by_label(CELL_NAMES[0])).to_be_hidden()
    assert quiz.locator(".solution td b").all_inner_texts() == ["3", "1", "2", "4"]
