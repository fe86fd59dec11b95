"""Quiz grading in a browser: correct, incorrect and repeated answers."""

import pytest
from playwright.sync_api import expect

from browser.locators import locate_quiz
from project import ROOT, UNEVEN, Project, format_body, run

PAGE, SIX_ROW_PAGE = "quiz/lessons/a.html", "quiz/lessons/six.html"
CORRECT = "Right."
UNUSUAL_NOTATIONS = ["٤/٦", "٠٫٦٧", "۶۷٪", "४/६", "０．６７", "๖๗%", "about 0.67.", "\u200f0.67", "6.7E-1"]  # noqa: RUF001

LESSON = (
    UNEVEN.replace("rules:", "  held: {actual: [1, 0, 1, 0], scores: [4, 3, 2, 1], role: test}\nrules:")
    + """\
  days: {counts: {tp: 5, fp: 1, fn: 1, tn: 1}, costs: {fp: 1, fn: 5}}
  dear: {counts: {tp: 5, fp: 3, fn: 1, tn: 1}, costs: {fp: 0.5, fn: 1502}}
  real: {counts: {tp: 1795, fp: 2, fn: 805, tn: 498}}
  missed: {counts: {tp: 58, fp: 1, fn: 5, tn: 99}}
  screen: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}}
  peeked: {data: held, threshold: 2, peek: true}
metrics:
  profit: {formula: 50 * tp - 80 * fp, title: Profit}
values:
  odds: 1/99 * screen.lr_positive
  after: odds / (1 + odds)
"""
)
ANSWERS = {
    "m.specificity": {  # 4/6
        **dict.fromkeys(["2/3", "4 / 6", "0.67", "0,67", ".667", "67%", "66,7 %", "≈0.667", "0.666...", "⅔"], CORRECT),
        **dict.fromkeys(["~0.67", "0.6666…", "4÷6", "%67", "two in three", "4 out of 6 rows", "67 per cent"], CORRECT),
        **dict.fromkeys(UNUSUAL_NOTATIONS, CORRECT),
        "0.7": "That is the accuracy. If you rounded, keep two places",
        **dict.fromkeys(["two thirds", "4/6 = 2/3", "2/3 (66.7%)", "67% (4 of 6)", "2/3 = 0.67 = 67%"], CORRECT),
        **dict.fromkeys(["approx. 67%", "TN/(TN + FP) = 4/6", "F1 ≈ .67", "4/6 ≈ 0.7", "4 of the 6 rows"], CORRECT),
        **dict.fromkeys(["2/3 = 0.5", "0.5 = 2/3", "2/3 (67)", "2/3 = 1", "4/6 = 3/4", "half = 0.67"], "do not agree"),
        **dict.fromkeys(
            ["0.67 or more", "p <= 0.67", "less than about 0.67", "0, 67", "2/3 = 0.6.7"], "cannot be read"
        ),
        **dict.fromkeys(["67% of 6", "2:3", "4/n", "half of 6", "≈", "()", "0..67", "minus about 1"], "cannot be read"),
        "7/10 = 70%": "That is accuracy: you divided by all the rows.",
        "0.70": "That is the accuracy.",
        "0.66": "Check the last digit",
        "0.664": "Check the last digit",
        "1/3": "That is the false positive rate.",
        "3/2": "upside down",
        "4": "Now divide",
        "4/9": "The top is right",
        "67": "the % sign is missing",
        "0.67%": "Check the % sign",
        "0.12": "Count again, then check what you divided by.",
        "undefined": "the answer is a number",
        **dict.fromkeys(["1/0", "two fifths", "1,2,3", "2 or 3", "1/2/3", "what", "1e999", "6 7"], "cannot be read"),
        " ": "Give an answer",
    },
    "m.precision": {  # 3/5
        **dict.fromkeys(["0.6", "60%", "3÷5", "6/10"], CORRECT),
        "60": "the % sign is missing",
        "0.59": "Not quite. Count again",
        "0.601": "Not quite. Count again",
        "7/10": "That is accuracy: you divided by all the rows.",
        "0.7": "That is the accuracy.",
        "2/5": "you counted the other rows",
    },
    "m.fp": {  # 2
        **dict.fromkeys(["2", "two", "Two.", "2 messages", "fp = 2", "= 2", "2×", "2.0", "२", "2e0"], CORRECT),
        **dict.fromkeys(["FP: 2", "2 of 10", "2 out of 6", "2 of 5 rows", "2 (false alarms)", "2 of them"], CORRECT),
        **dict.fromkeys(["2 of 9", "2/10", "4 of 2", "1..2", "2 or 3"], "cannot be read"),
        "2 of 5 (40%)": CORRECT,
        "4 of 10": "That is the number of true negatives.",
        "200%": "Not quite. The answer is not a percentage.",
        "1": "A score equal to the threshold is flagged too.",
        "4": "That is the number of true negatives.",
        **dict.fromkeys(["2.004", "2,000", "twenty-two", "twenty two", "one hundred"], "Not quite. Count again. "),
        **dict.fromkeys(["two hundred", "2 million", "2k"], "cannot be read"),
        "undefined": "Not quite. The answer is a number.",
    },
    "m.fn": {"1 of 4": CORRECT, "4 of 4": "Not quite"},
    "m.fp + m.fn": {"3 of 10": CORRECT},
    "m.fnr": {"a quarter": CORRECT, "half": "Not quite", "three quarters": "That is the recall."},
    "m.flagged / m.total": dict.fromkeys(["half", "One half.", "3/6 = 1/2", "half of the rows"], CORRECT),
    "none.precision": {
        "0/0 = undefined": CORRECT,
        "undefined (nothing is flagged)": CORRECT,
        "undefined = 0": "do not agree",
        "Undefined": CORRECT,
        "0/0": CORRECT,
        "N/A": CORRECT,
        "0": "nothing is flagged",
        "100%": "nothing is",
    },
    "days.cost": {
        "6 days": CORRECT,
        "6 days of work": CORRECT,
        "6 in total": CORRECT,
        "$6": CORRECT,
        "six": CORRECT,
        "7": "Work it through",
        "600%": "not a percentage",
    },
    "dear.cost": dict.fromkeys(["1,503.50", "1.503,5", "1 503,5", "1503½", "1503 1/2", "1503.5 €"], CORRECT),
    "missed.fnr": {
        **dict.fromkeys(["7.9e-2", "5 of 63", "0.08", "7.94%"], CORRECT),
        **dict.fromkeys(["5/63≈0.079", "5/63~0.079", "approx 8%", "p ≈ 0.079"], CORRECT),
        "0.1": "keep two places",
        "0.10": "Not quite. Count again",
    },
    "real.fpr": {  # 0.004
        **dict.fromkeys(["0.004", "0.4%", "1 in 250"], CORRECT),
        **dict.fromkeys(["0.00", "0"], "at least 3 decimal places"),
        "0%": "at least one decimal place",
    },
    "real.precision": {"1,795/1,797": CORRECT, "0.999": CORRECT, "1.00": "at least 3 decimal places"},
    "screen.prevalence": {"1 in 100": CORRECT, "1": "the % sign is missing"},
    "screen.ppv": {"10/109": CORRECT, "9/98": CORRECT, "9%": CORRECT, "0.9": "That is the sensitivity."},
    "screen.fp": {"89.1": CORRECT, "≈89": CORRECT, "90": "Not quite", "9": "number of true positives"},
    "screen.lr_positive": {"10": CORRECT, "0.1": "upside down", "1000": "Work it through"},
    "m.mcc": {"0.41": CORRECT, "0.40824829": CORRECT, "0.43": "Not quite"},  # 10/√600
    "m.profit": {"-10": CORRECT, "−10": CORRECT, "minus ten": CORRECT, "10": "Not quite"},
    "after": {"10/109": CORRECT, "0.0917": CORRECT, "10/99": "a step on the way: odds."},
    "1 - m.accuracy": {"0.3": CORRECT, "0.7": "That is one minus the answer."},
    "peeked.precision": {"2/3": "Right. not a clean test result", "1": "That is the recall. not a clean test result"},
}
CHOICES = (
    "quiz: {ask: Which cell, options: [{text: False positive, why: An alarm with no fire.}, {text: False negative, correct: true, why: A fire with no alarm.}, {text: True negative, why: All quiet.}]}",
    "quiz: {ask: Several, options: [{text: a, correct: true, why: First.}, {text: b, correct: true, why: Second.}, {text: c, why: Third.}]}",
    "quiz: {ask: [quiz: {ask: Inner, answer: m.tn}, Outer], answer: m.tp}",
    "quiz: {ask: [lab: d, With a lab], answer: m.recall}",
)


@pytest.fixture(scope="module", autouse=True)
def quiz_site(sites_directory, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("quiz"))
    project.write_lesson(
        LESSON
        + format_body(
            *(f"quiz: {{ask: 'Give `{expression}`', answer: {expression}}}" for expression in ANSWERS), *CHOICES
        )
    )
    six_row_header = (
        next(ROOT.glob("content/lessons/*/*precision-and-recall.yaml")).read_text("utf-8").partition("\nbody:")[0]
    )
    project.write_lesson(six_row_header + "\n" + format_body("quiz: {ask: Low, answer: low.precision}"), "six")
    result = run("build", project.content, "-o", sites_directory / "quiz")
    assert result.status == 0, result.stderr


def locate_feedback(quiz):
    return quiz.locator(".feedback")


def submit_answer(quiz, text):
    quiz.get_by_role("textbox").fill(text)
    quiz.get_by_role("textbox").press("Enter")
    return locate_feedback(quiz).text_content()


def submit_choice(quiz, name):
    quiz.get_by_label(name, exact=True).check()
    quiz.get_by_role("button", name="Check").click()
    return locate_feedback(quiz).text_content().strip()


@pytest.mark.parametrize("expression", ANSWERS)
def test_typed_answers_are_accepted_or_diagnosed(open_page, expression):
    quiz = locate_quiz(open_page(PAGE), expression)
    actual = {typed: submit_answer(quiz, typed) for typed in ANSWERS[expression]}
    assert {typed: text for typed, text in actual.items() if ANSWERS[expression][typed] not in text} == {}


def test_numerator_and_denominator_select_among_feedback_rules_of_equal_value(open_page):
    quiz = open_page(SIX_ROW_PAGE).locator(".quiz")
    for typed, expected in {
        "2/4": "A score equal to the threshold is flagged too.",
        "3/6": "you divided by all the rows",
        "1/2": "A score equal to the threshold is flagged too.",
        "0.5": "A score equal to the threshold is flagged too.",
        "4/8": "Count again",
        "2/3": "That is the precision at 0.5.",
        "3/3": "That is recall: you divided by the actual positives.",
    }.items():
        assert expected in submit_answer(quiz, typed), typed


def test_each_choice_gets_its_own_explanation_every_time(open_page):
    quiz = locate_quiz(open_page(PAGE), "Which cell")
    quiz.get_by_role("button").click()
    expect(locate_feedback(quiz)).to_have_text("Give an answer first.")
    for _ in range(2):
        assert submit_choice(quiz, "False positive") == "Not quite. An alarm with no fire."
        assert submit_choice(quiz, "False negative") == "Right. A fire with no alarm."
        assert submit_choice(quiz, "True negative") == "Not quite. All quiet."


def test_every_correct_option_is_required(open_page):
    quiz = locate_quiz(open_page(PAGE), "Several")
    assert submit_choice(quiz, "a") == "Not quite. There is more to choose."
    assert submit_choice(quiz, "b") == "Right. First. Second."
    assert submit_choice(quiz, "c") == "Not quite. Third."


def test_a_lab_in_the_question_is_not_read_as_the_answer_input(open_page):
    quiz = locate_quiz(open_page(PAGE), "With a lab")
    assert CORRECT in submit_answer(quiz, "3/4")
    quiz.get_by_role("slider").press("ArrowRight")
    expect(locate_feedback(quiz)).to_have_text(CORRECT)


def test_a_quiz_inside_a_question_is_graded_separately(open_page):
    outer = locate_quiz(open_page(PAGE), "Outer")
    for index, typed, expected in ((0, "4", [CORRECT, ""]), (1, "3", [CORRECT, CORRECT])):
        outer.get_by_role("textbox").nth(index).fill(typed)
        outer.get_by_role("textbox").nth(index).press("Enter")
        expect(locate_feedback(outer)).to_have_text(expected)


def test_feedback_is_cleared_when_the_answer_changes(open_page):
    page = open_page(PAGE)
    numeric_quiz, choice_quiz = locate_quiz(page, "m.fp"), locate_quiz(page, "Which cell")
    for _ in range(2):
        assert CORRECT in submit_answer(numeric_quiz, "2")
        numeric_quiz.get_by_role("textbox").press("5")
        expect(locate_feedback(numeric_quiz)).to_be_empty()
        assert CORRECT in submit_choice(choice_quiz, "False negative")
        choice_quiz.get_by_label("True negative").check()
        expect(locate_feedback(choice_quiz)).to_be_empty()


def test_feedback_follows_progress_in_another_tab(open_page):
    page = open_page(SIX_ROW_PAGE)
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    for _ in range(2):
        assert CORRECT in submit_answer(page.locator(".quiz"), "3/5")
        expect(locate_feedback(other_tab)).to_have_text("You have answered this correctly for one set of numbers.")
        expect(locate_feedback(page)).to_have_text(CORRECT)
        other_tab.evaluate("localStorage.clear()")
        expect(locate_feedback(page)).to_be_empty()
        other_tab.reload()


def test_without_scripts_enter_does_nothing_and_the_answer_can_be_revealed(open_page):
    page = open_page(PAGE, java_script_enabled=False)
    requests = []
    page.on("request", requests.append)
    option = page.get_by_label("False negative", exact=True)
    option.check()
    option.press("Enter")
    quiz = locate_quiz(page, "after")
    expect(quiz.get_by_text("Answer: 10/109")).to_be_hidden()
    quiz.get_by_text("Show the answer").click()
    expect(quiz.get_by_text("Answer: 10/109")).to_be_visible()
    expect(option).to_be_checked()
    assert [request.url for request in requests if request.is_navigation_request()] == []


def test_a_theme_translates_the_accepted_answer_words(open_page, sites_directory, project):
    project.write("site.yaml", "title: Kurs\ntheme: ../theme\n")
    (project.root / "theme").mkdir()
    translations = "undefined: nicht definiert\nnumbers: [null, eins, zwei, drei, vier, fünf]\nquiz: {typed: {over: 'von, durch (geteilt)'}}\n"
    (project.root / "theme" / "words.yaml").write_text(translations.replace("null", "'null'"), encoding="utf-8")
    project.write_lesson(
        UNEVEN + format_body("quiz: {ask: A, answer: m.precision}", "quiz: {ask: B, answer: none.precision}")
    )
    result = run("build", project.content, "-o", sites_directory / "kurs")
    assert result.status == 0, result.stderr
    page = open_page("kurs/lessons/a.html")
    assert CORRECT in submit_answer(locate_quiz(page, "A"), "Drei von FÜNF")
    assert "cannot be read" in submit_answer(locate_quiz(page, "A"), "three")
    assert CORRECT in submit_answer(locate_quiz(page, "B"), "Nicht definiert")


@pytest.mark.parametrize("sandbox", ["allow-scripts", "allow-scripts allow-same-origin"])
def test_check_works_in_an_iframe_without_allow_forms(open_page, sites_directory, sandbox):
    (sites_directory / "sandbox.html").write_text(
        f'<link rel="icon" href="quiz/assets/icon.svg"><iframe sandbox="{sandbox}" src="{PAGE}" width="900" height="900"></iframe>'
    )
    frame = open_page("sandbox.html").frames[1]
    assert CORRECT in submit_answer(locate_quiz(frame, "m.fp"), "2")
    quiz = locate_quiz(frame, "Which cell")
    assert CORRECT in submit_choice(quiz, "False negative")
    quiz.get_by_label("True negative").check()
    quiz.get_by_label("True negative").press("Enter")
    expect(locate_feedback(quiz)).to_contain_text("All quiet.")
