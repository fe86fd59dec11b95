"""The export, read back and graded by the rules of Moodle's importer and question types."""

import base64
import html
import json
import re
from fractions import Fraction
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from project import ROOT, UNEVEN, format_body, get_table_rows, get_text, read_tree, run

# Moodle refuses any other grade: p/q up to sixths, tenths, 1/q up to tenths, and 1/20; or the negative of one.
GRADES = {Fraction(p, q) for q in (1, 2, 3, 4, 5, 6, 10) for p in range(q + 1)} | {
    Fraction(1, q) for q in (7, 8, 9, 20)
}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def import_questions(path):
    """Return (category path, question) pairs. Fails on anything that Moodle would reject or drop."""
    questions, category = [], None
    for question in ElementTree.parse(path).getroot():
        if question.get("type") == "category":
            names = re.split(r"(?<!/)/(?!/)", question.findtext("category/text"))
            category = tuple(name.replace("//", "/").strip() for name in names)
            continue
        assert 0 < len(question.findtext("name/text")) <= 255
        if question.get("type") == "cloze":
            assert parse_cloze_fields(question)
            questions.append((category, question))
            continue
        grades = [float(answer.get("fraction")) / 100 for answer in question.findall("answer")]
        assert all(any(abs(abs(grade) - item) < 0.00001 for item in GRADES) for grade in grades)
        is_multiple_choice = question.findtext("single") == "false"
        assert round(sum(grade for grade in grades if grade > 0) if is_multiple_choice else max(grades), 2) == 1
        for area in question.iter():
            if area.get("format") == "html":
                referenced_names = set(map(unquote, re.findall(r'@@PLUGINFILE@@/([^"#]+)', area.findtext("text"))))
                assert sorted(referenced_names) == sorted(file.get("name") for file in area.findall("file"))
        questions.append((category, question))
    return questions


def apply_first_match(answers, response, units=frozendict()):
    """Return the grade and feedback. Moodle drops commas, parses the numeric prefix, and stores 14 digits.

    If the rest of `response` is one of `units`, an answer also matches the number divided by that unit's multiplier.
    """
    number = re.fullmatch(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)(.*)", re.sub("[, ]", "", response))
    for text, tolerance, grade, feedback in answers if number else ():
        center = 0 if text == "*" else float(f"{float(text):.14g}")
        distance = min(abs(float(number[1]) / multiplier - center) for multiplier in (1, units.get(number[2], 1)))
        if text == "*" or distance <= tolerance + 1e-14 * max(tolerance, abs(center), 1e-14):
            return grade, get_text(BeautifulSoup(feedback, "html.parser"))
    return 0, ""


def grade_response(question, response):
    answers = [
        (
            each.findtext("text"),
            float(each.findtext("tolerance")),
            float(each.get("fraction")),
            each.findtext("feedback/text"),
        )
        for each in question.findall("answer")
    ]
    units = {unit.findtext("unit_name"): float(unit.findtext("multiplier")) for unit in question.findall("units/unit")}
    return apply_first_match(answers, response, units)


def parse_cloze_fields(question):
    """Return each field's alternatives, by the syntax `{weight:TYPE:=answer:tolerance#feedback~%0%...}`."""
    fields = []
    for field_type, code in re.findall(r"\{\d*:([A-Z_]+):(.*?)(?<!\\)\}", question.findtext("questiontext/text")):
        assert field_type == "NUMERICAL"
        alternatives = [re.fullmatch(r"(=|%0%)([^:#]+):?([^#]*)#?(.*)", each).groups() for each in code.split("~")]
        fields.append(
            [
                (text, float(tolerance or 0), 100 * (mark == "="), html.unescape(feedback))
                for mark, text, tolerance, feedback in alternatives
            ]
        )
    return fields


def parse_question_html(question, area="questiontext"):
    return BeautifulSoup(question.findtext(f"{area}/text"), "html.parser")


def decode_files(question):
    return {file.get("name"): base64.b64decode(file.text) for file in question.findall("questiontext/file")}


def run_export(project, output="quiz.xml"):
    return run("export", project.content, "-o", project.root / output)


def export_questions(project, *blocks, head=UNEVEN):
    project.write_lesson(head + format_body(*blocks))
    result = run_export(project)
    assert result.status == 0, result.stderr
    return [question for _, question in import_questions(project.root / "quiz.xml")]


def test_the_whole_course_imports_with_a_category_for_each_quiz(tmp_path):
    assert run("export", ROOT / "content", "-o", tmp_path / "quiz.xml").status == 0
    questions = import_questions(tmp_path / "quiz.xml")
    quizzes = sum(len(re.findall(r"- quiz:|`{quiz}", path.read_text())) for path in ROOT.glob("content/lessons/*/*"))
    assert len({category for category, _ in questions}) == quizzes < len(questions)
    assert {category[:2] for category, _ in questions} == {("$course$", "top")}


def test_numbers_are_graded_and_diagnosed(project):
    (question,) = export_questions(project, "quiz: {ask: Specificity?, answer: m.specificity, why: It is *so*.}")
    assert question.get("type") == "numerical"
    assert "not a fraction or a percentage" in get_text(parse_question_html(question))
    for response in ("0.67", "0.667", "0.666", "0.6666667", "6.7e-1"):
        assert grade_response(question, response) == (100, "Right.")
    for response, message in {
        "0.33": "That is the false positive rate.",
        "0.75": "That is the recall.",
        "0.70": "That is the accuracy.",
        "0.66": "Check the last digit",
        "67%": "Give it as a decimal.",
        "4/6": "That is the top of the fraction.",
        "0.123": "Count again",
    }.items():
        assert grade_response(question, response)[0] == 0
        assert message in grade_response(question, response)[1], response
    assert re.search(
        r"Answer: 2/3\..*TN / \(TN \+ FP\) = 4 / \(4 \+ 2\) = 2/3 It is so\.",
        get_text(parse_question_html(question, "generalfeedback")),
    )


def test_a_fraction_or_percentage_that_begins_with_the_answer_earns_nothing(project):
    answers = ("none.specificity", "m.fp", "m.specificity", "none.recall")
    one, two, two_thirds, zero = export_questions(project, *(f"quiz: {{ask: Q, answer: {each}}}" for each in answers))
    for question, response in (one, "1/2"), (one, "1 / 100"), (one, "1%"), (two, "2/7"), (two_thirds, "0.67%"):
        assert grade_response(question, response) == (0, "Give a number, not a fraction or a percentage."), response
    for question, response in (one, "1"), (one, "1.00"), (one, "1/1"), (two, "2"), (zero, "0"), (zero, "0/4"):
        assert grade_response(question, response)[0] == 100, response


def test_moodle_and_page_accept_same_decimals(project):
    head = UNEVEN + "  big: {counts: {tp: 1795, fp: 2, fn: 805, tn: 498}}\n"
    answers = [
        f"{name}.{metric}" for name in ("m", "big") for metric in ("precision", "fpr", "mcc", "lift", "fn", "f1")
    ]
    questions = export_questions(project, *(f"quiz: {{ask: Q, answer: {item}}}" for item in answers), head=head)
    project.build_successfully()
    for question, quiz in zip(questions, project.parse_page().select(".quiz"), strict=True):
        key = json.loads(quiz["data-key"])
        responses = [
            f"{key['value'] + step / 10**decimal_places:.{decimal_places}f}"
            for decimal_places in range(9)
            for step in (-1, 0, 1)
        ]
        on_page = [
            item
            for item in responses
            if any(abs(float(item) - center) <= tolerance + center * 1e-15 for center, tolerance in key["right"])
        ]
        assert [item for item in responses if grade_response(question, item)[0]] == on_page
        assert 0 < len(on_page) < len(responses)


def test_undefined_answer_is_indistinguishable_from_a_number(project):
    undefined, defined = export_questions(
        project, *(f"quiz: {{ask: Precision?, answer: {name}.precision}}" for name in ("none", "m"))
    )
    assert undefined.get("type") == defined.get("type") == "numerical"
    assert undefined.findtext("questiontext/text") == defined.findtext("questiontext/text")
    response = re.search("write “(.*)”", defined.findtext("questiontext/text"))[1]
    assert grade_response(undefined, response) == (100, "Right.")
    assert grade_response(defined, response) == (0, "There is something to divide by here, so the answer is a number.")
    assert grade_response(undefined, "0") == (
        0,
        "No number fits here: nothing is flagged, so there is nothing to divide by.",
    )


def test_decimal_comma_is_named_in_the_prompt_and_the_feedback(project):
    third, cost = export_questions(project, "quiz: {ask: Q, answer: m.specificity}", "quiz: {ask: Q, answer: m.lift}")
    assert "not a comma" in get_text(parse_question_html(third))
    for question, response in (third, "0,67"), (third, "0,666"), (third, ",6667"), (cost, "1,5"), (cost, "1,50"):
        grade, feedback = grade_response(question, response)
        assert (grade, "comma" in feedback) == (0, True), response
    assert "comma" not in grade_response(third, "0.33")[1]


def test_rounding_advice_does_not_hide_a_diagnosis(project):
    head = "title: A\nmeasures:\n  m: {counts: {tp: 3, fn: 27, fp: 22, tn: 48}}\n"
    (question,) = export_questions(project, "quiz: {ask: Q, answer: m.precision}", head=head)
    assert "That is the recall" in grade_response(question, "0.10")[1]  # precision is 0.12


def test_grid_is_a_cloze_question_with_a_field_in_each_cell(project):
    (question,) = export_questions(project, "quiz: {ask: [rows: d, Fill it in.], grid: m}")
    fields = parse_cloze_fields(question)
    grades = [[apply_first_match(field, response)[0] for response in "3124"] for field in fields]
    assert grades == [[100, 0, 0, 0], [0, 100, 0, 0], [0, 0, 100, 0], [0, 0, 0, 100]]
    without_fields = re.sub(r"\{1:.*?\}", "FIELD", question.findtext("questiontext/text"))
    rows = get_table_rows(BeautifulSoup(without_fields, "html.parser").select("table")[-1])
    assert [row[1:] for row in rows] == [["FIELD", "FIELD"]] * 2
    assert "positive" in rows[0][0]
    assert [row[1:] for row in get_table_rows(parse_question_html(question, "generalfeedback"))] == [
        ["3", "1"],
        ["2", "4"],
    ]


def test_parts_are_graded_separately_in_inputs_of_equal_width(project):
    head = UNEVEN + "  odd: {counts: {tp: 1, fn: 6, fp: 2, tn: 9}, title: 'a}b~c#d'}\n"
    parts = "{'P {1:SA:=x}': none.precision, S: m.specificity, R: m.recall}"
    (question,) = export_questions(project, f"quiz: {{ask: Q, parts: {parts}}}", head=head)
    precision, specificity, recall = fields = parse_cloze_fields(question)
    assert apply_first_match(precision, "-999") == apply_first_match(specificity, "0.67") == (100, "Right.")
    assert apply_first_match(specificity, "0.33") == (0, "That is the false positive rate.")
    assert apply_first_match(recall, "0.75")[0] == 100
    assert "a}b~c#d" in apply_first_match(recall, "0.14")[1]
    (padding,) = {field[-1][0] for field in fields}
    assert all(len(f"{float(text):.14g}") <= len(padding) for field in fields for text, *_ in field[:-2])


def test_text_survives_the_importer_and_the_filters(project):
    ask = r"'`len(y)` and {**a**} with $\left\{ x \right.$ **b** *c* $y^{2}$'"
    (question,) = export_questions(project, f"quiz: {{ask: {ask}, answer: m.fp}}")
    text = question.findtext("questiontext/text")
    assert f"<![CDATA[{text}]]>" in (project.root / "quiz.xml").read_text()
    assert re.fullmatch(r'<span class="nolink">.*</span>', text, re.DOTALL)
    assert not re.search(r"\{[^}]*<", text)  # the MathJax filter escapes a tag between braces
    assert r"len(y) and {a} with \(\left\{ x \right.\) b c \(y^{2}\)" in get_text(parse_question_html(question))


@pytest.mark.parametrize("tex", [r"\bm{x}", r"\R", r"\argmax_t", r"a \coloneqq b", r"\textsc{Auc}", r"\text{5\%}"])
def test_formula_that_mathjax_lacks_is_exported_as_mathml(project, tex):
    (question,) = export_questions(project, f"quiz: {{ask: 'See ${tex}$.', answer: m.fp}}")
    page = parse_question_html(question)
    assert page.math.get_text()
    assert "\\" not in page.get_text()


def test_rule_formula_is_exported_as_mathml(project):
    (question,) = export_questions(project, "quiz: {ask: [rule: r], answer: r.threshold}")
    assert [get_text(each) for each in parse_question_html(question).select("math msup > *")] == ["t", "*"]


@pytest.mark.parametrize("correct_count", [1, 2, 3, 7, 11, 19, 20])
def test_options_get_grades_from_moodles_list(project, correct_count):
    options = "{text: R, correct: true, why: Yes.}, " * correct_count + "{text: 'a < b', why: No.}"
    (question,) = export_questions(project, f"quiz: {{ask: Which?, options: [{options}]}}")
    incorrect = question.findall("answer")[-1]
    assert (question.findtext("single"), incorrect.get("fraction")) == (
        ("true", "0") if correct_count == 1 else ("false", "-100")
    )
    assert (incorrect.findtext("text"), incorrect.findtext("feedback/text")) == ("a &lt; b", "No.")


def test_question_html_is_self_contained(project):
    project.write("lessons/my photo.png", PNG)
    project.write("lessons/rows.csv", "a,b\n")
    ask = r"""[rows: m, roc: m, lab: d, file: rows.csv, '![A pump](<my photo.png>) Is $x < {{ m.recall }}$?']"""
    head = UNEVEN.replace("    scores", "    source: Our *own* rows.\n    scores")
    (question,) = export_questions(project, "grid: m", f"quiz: {{ask: {ask}, answer: m.recall}}", head=head)
    page, files = parse_question_html(question), decode_files(question)
    assert not page.select("svg, math, input, button, script, style, [id], [data-states]")
    assert "var(" not in str(page)
    assert get_table_rows(page.table)[0][:3] == ["1", "positive", "10"]
    assert r"\(x < {\frac{3}{4}}\)" in page.get_text()
    assert "Data: Our own rows." in get_text(page)
    assert (files["my_photo.png"], files["rows.csv"]) == (PNG, b"a,b\n")
    assert "ROC curve" in page.img["alt"]
    svg_text = "".join(ElementTree.fromstring(files["figure.svg"]).itertext())
    assert "Scores that say nothing about the class" in svg_text  # the legend
    assert "AUC" not in svg_text


def test_figure_scripts_and_style_sheets_are_excluded(project):
    head = "title: A\nmeasures:\n  m: {classes: [cat, dog, bird], counts: [[8, 1, 1], [3, 1, 0], [1, 1, 4]]}\n"
    (question,) = export_questions(project, "quiz: {ask: [grid: m], answer: m.macro.recall}", head=head)
    assert not parse_question_html(question).select("link, script")
    assert list(decode_files(question)) == ["figure.svg"]
    assert "(4/5 + 1/4 + 2/3) / 3" in get_text(parse_question_html(question, "generalfeedback"))


def test_quiz_resolves_definitions_outside_it(project):
    project.write("site.yaml", "title: A/B tests/\nurl: https://example.org/c/\n")
    project.write_lesson("title: B\nbody: [Hello.]\n", "b")
    notes = "|\n  [^n]: A *note*.\n\n  [other]: b.yaml"
    (question,) = export_questions(project, notes, "quiz: {ask: 'See [that][other].[^n]', answer: m.fp}")
    assert get_text(parse_question_html(question).p) == "See that. (A note.)"
    assert parse_question_html(question).a["href"] == "https://example.org/c/lessons/b.html"
    assert import_questions(project.root / "quiz.xml")[0][0][2:4] == ("A/B tests/", "Uneven (a)")


def test_drafts_nested_quizzes_and_single_lessons_are_exported(project):
    nested = "practice: {task: T, solution: [note: [quiz: {ask: Inner, answer: m.tp}]]}"
    questions = export_questions(project, nested, "quiz: {ask: Inner, answer: m.fp}", head="draft: true\n" + UNEVEN)
    assert [question.findtext("answer[@fraction='100']/text") for question in questions] == ["3", "2"]
    other = project.write_lesson(UNEVEN + format_body("quiz: {ask: Q, answer: m.tn}"), "b")
    assert run("export", other, "-o", project.root / "one.xml").status == 0
    assert [
        question.findtext("answer[@fraction='100']/text") for _, question in import_questions(project.root / "one.xml")
    ] == ["4"]


def test_leaked_answer_always_has_leakage_badge(project):
    head = "title: A\ndata:\n  d: {actual: [1, 0], scores: [2, 1], role: test}\nmeasures:\n  m: {data: d, threshold: 1, peek: true}\n"
    (question,) = export_questions(project, "quiz: {ask: [grid: m], answer: m.precision}", head=head)
    areas = [question.find("questiontext"), question.find("generalfeedback"), *question.findall("answer/feedback")]
    assert all("not a clean test result" in area.findtext("text") for area in areas)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("'{{ m.nothing }}'", "no value called"),
        ('quiz: {ask: "\\U0010FFFF", grid: m}', "5 inputs for 4 parts"),
        ("Only words.", "no quiz to export"),
        ("quiz: {ask: Q, options: [{text: A, correct: true}]}", "two options"),
        ("quiz: {ask: Q, options: [" + "{text: A, correct: true}, " * 21 + "B]}", "at most 20"),
    ],
)
def test_error_preserves_previous_export(project, block, message):
    export_questions(project, "quiz: {ask: Q, answer: m.fp}")
    project.write_lesson(UNEVEN + format_body(block))
    before = read_tree(project.root)
    result = run_export(project)
    assert (result.status, len(result.diagnostics)) == (1, 1)
    assert message in result.stderr
    assert read_tree(project.root) == before


def test_no_source_is_overwritten_but_an_earlier_export_is(project):
    project.write_lesson(UNEVEN + format_body("quiz: {ask: Q, answer: m.fp}"))
    project.write("notes.xml", "<mine/>")
    before = read_tree(project.root)
    for output in ("content/lessons/a.yaml", "content/notes.xml", "content"):
        assert run_export(project, output).status == 2
    assert read_tree(project.root) == before
    assert [run_export(project, "content/quiz.xml").status for _ in range(2)] == [0, 0]
