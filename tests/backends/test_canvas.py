"""The QTI package, read back and graded by the rules of Canvas's importer and Classic Quizzes."""

import json
import re
from decimal import Decimal, InvalidOperation
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

from project import ROOT, UNEVEN, format_body, get_table_rows, run

SAMPLED_LESSON = UNEVEN.replace("rules:", "  s: {from: d, sample: 7}\nvariants: 6\nrules:")
SAMPLED_LESSON += "  drawn: {data: s, threshold: 6}\n"


def parse_without_namespaces(content):
    return ElementTree.fromstring(re.sub(rb' xmlns="[^"]*"', b"", content, count=1))


def import_assessments(path):
    """Fail if the manifest and the archive disagree, an identifier repeats or an attachment is missing."""
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = parse_without_namespaces(files.pop("imsmanifest.xml"))
    assert sorted(file.get("href") for file in manifest.iter("file")) == sorted(files)
    resources = manifest.findall(".//resource[@type='imsqti_xmlv1p2']/file")
    assessments = [parse_without_namespaces(files[each.get("href")]).find("assessment") for each in resources]
    item_ids = [item.get("ident") for each in assessments for item in each.iter("item")]
    assert len(item_ids) == len(set(item_ids))
    for text in (text.text for each in assessments for text in each.iter("mattext")):
        assert "@@PLUGINFILE@@" not in text
        assert {unquote(name) for name in re.findall(r'\$IMS-CC-FILEBASE\$/([^"#]+)', text)} <= files.keys()
    return assessments


def get_question_type(item):
    return item.findtext(".//qtimetadatafield[fieldlabel='question_type']/fieldentry")


def grade_response(item, response):
    """Every listed answer is correct, whatever its score. A numerical input rounds to 4 places; other text is 0."""
    if get_question_type(item) == "short_answer_question":
        return response.strip().lower() in [each.text for each in item.iter("varequal")]
    assert get_question_type(item) == "numerical_question"
    try:
        number = round(Decimal(response.replace(",", "")), 4)
    except InvalidOperation:
        number = 0
    pairs = [(Decimal(each.findtext("varequal")), Decimal(each.findtext("and/varlte"))) for each in item.iter("or")]
    return any(abs(number - center) <= upper - center for center, upper in pairs)


def grade_blanks(item, responses):
    """Grade `responses` in the order in which the blanks appear."""
    blank_ids = re.findall(r"\[(\w+)\]", item.findtext("presentation/material/mattext"))
    return [
        response in [text.text for text in item.findall(f".//response_lid[@ident='response_{blank}']/*/*/*/mattext")]
        for blank, response in zip(blank_ids, responses, strict=True)
    ]


def export_items(project, *blocks, head=UNEVEN):
    project.write_lesson(head + format_body(*blocks))
    result = run("export", project.content, "--format", "canvas", "-o", project.root / "quiz.zip")
    assert result.status == 0, result.stderr
    (assessment,) = import_assessments(project.root / "quiz.zip")
    return result, list(assessment.iter("item"))


def test_course_has_a_quiz_per_lesson_and_a_group_per_question(tmp_path):
    assert run("export", ROOT / "content", "--format", "canvas", "-o", tmp_path / "quiz.zip").status == 0
    groups = [each.findall("section/section") for each in import_assessments(tmp_path / "quiz.zip")]
    counts = [len(re.findall(r"- quiz:|`{quiz}", path.read_text())) for path in ROOT.glob("content/lessons/*/*")]
    assert sorted(map(len, groups)) == sorted(filter(None, counts))
    assert {group.findtext(".//selection_number") for lesson in groups for group in lesson} == {"1"}
    assert max(len(group.findall("item")) for lesson in groups for group in lesson) > 1


def test_canvas_accepts_the_pages_decimals_and_no_diagnosed_mistake_or_unreadable_text(project):
    head = UNEVEN + "  big: {counts: {tp: 1795, fp: 2, fn: 805, tn: 99498}}\n"
    metrics = ("precision", "recall", "fpr", "mcc", "lift", "fp", "f1")
    answers = [f"{name}.{metric}" for name in ("m", "big", "none") for metric in metrics]
    _, items = export_items(project, *(f"quiz: {{ask: Q, answer: {each}}}" for each in answers), head=head)
    project.build_successfully()
    for item, quiz in zip(items, project.parse_page().select(".quiz"), strict=True):
        key = json.loads(quiz["data-key"])
        assert not any(grade_response(item, text) for text in ("undefined", "no idea", "?"))
        assert grade_response(item, "-999") == (key["value"] is None)
        responses = [f"{center:.12f}" for rule in key["slips"] for center, _ in rule.get("decimals", ())]
        responses = [response for response in responses if float(response) != round(key["value"] or 0, 12)]
        if key["value"] is not None:
            decimal_place_counts = range(3 if key["value"].is_integer() else 5)
            responses += [f"{key['value'] + step / 10**n:.{n}f}" for n in decimal_place_counts for step in (-1, 0, 1)]
            assert any(grade_response(item, f"{key['value']:.{decimal_places}f}") for decimal_places in (2, 4, 6))
        for response in responses:
            expected = any(
                abs(float(response) - value) <= tolerance + abs(value) * 1e-15 for value, tolerance in key["right"]
            )
            assert grade_response(item, response) == expected, (key["value"], response)


@pytest.mark.parametrize(
    ("answer", "reason", "response"), [("none.fp", "answer is 0", "0"), ("rare.fpr", "4 decimal places", "0.00002")]
)
def test_text_grading_is_reported_by_name(project, answer, reason, response):
    head = UNEVEN + "  rare: {counts: {tp: 5, fp: 2, fn: 8, tn: 99998}}\n"
    result, (item,) = export_items(project, f"quiz: {{ask: Which value?, answer: {answer}}}", head=head)
    (warning,) = result.diagnostics
    assert re.search(rf"a\.yaml:13:\d+: warning: .*01\. Which value\?.*{reason}", warning)
    assert grade_response(item, response)
    assert "not exported: feedback on specific wrong answers" in result.out


def test_choices_have_feedback_and_partial_credit_is_reported(project):
    options = "{text: 'a < b', why: No.}, {text: B, correct: true}"
    result, (single, multiple) = export_items(
        project,
        f"quiz: {{ask: One?, why: Because., options: [{options}]}}",
        f"quiz: {{ask: Several?, options: [{options}, {{text: C, correct: true}}]}}",
    )
    assert list(map(get_question_type, (single, multiple))) == ["multiple_choice_question", "multiple_answers_question"]
    for item, path, expected in (single, "varequal", ["B"]), (multiple, "and/varequal", ["B", "C"]):
        texts = {label.get("ident"): label.findtext(".//mattext") for label in item.iter("response_label")}
        assert [texts[each.text] for each in item.findall(f".//respcondition[setvar]/conditionvar/{path}")] == expected
    feedback = {each.get("ident"): each.findtext(".//mattext") for each in single.iter("itemfeedback")}
    assert feedback == {
        "general_fb": "<div>Because.</div>",
        f"{single.find('.//response_label').get('ident')}_fb": "No.",
    }
    (warning,) = result.diagnostics
    assert re.search("partial credit.*02. Several", warning)


def test_grid_and_parts_are_blanks(project):
    result, (grid, parts) = export_items(
        project,
        "quiz: {ask: Cells?, grid: m}",
        "quiz: {ask: Both?, parts: {S: m.specificity, P: none.precision, R: none.recall}}",
    )
    table = BeautifulSoup(grid.findtext("presentation/material/mattext"), "html.parser")
    assert [len(row) for row in get_table_rows(table)] == [3, 3]
    assert grade_blanks(grid, "3124") == [True] * 4
    assert grade_blanks(grid, "3214") == [True, False, False, True]
    for response in ("0.67", ".67", "0.666", "0.6667"):
        assert grade_blanks(parts, [response, "-999", "0"]) == [True] * 3
    assert grade_blanks(parts, ["0.66", "0", "zilch"]) == [False] * 3
    (warning,) = result.diagnostics
    assert re.search("02. Both.* as text", warning)


def test_blank_accepts_a_truncation_at_the_edge_of_the_tolerance(project):
    head = "title: A\nmeasures:\n  m: {counts: {tp: 3, fn: 13, fp: 2, tn: 4}}\n"
    _, (item,) = export_items(project, "quiz: {ask: Q, parts: {R: m.recall, N: m.tn}}", head=head)
    responses = ("0.19", "0.187", "0.188", "0.1875", "0.18")
    assert [grade_blanks(item, [response, "4"])[0] for response in responses] == [True] * 4 + [False]


def test_images_are_packaged(project):
    _, (item,) = export_items(project, "quiz: {ask: [roc: m, pr: m], answer: m.fp}")
    images = BeautifulSoup(item.findtext("presentation/material/mattext"), "html.parser").select("img")
    with ZipFile(project.root / "quiz.zip") as archive:
        roc, precision_recall = (archive.read(each["src"].removeprefix("$IMS-CC-FILEBASE$/")) for each in images)
    assert b"ROC" in roc
    assert b"ROC" not in precision_recall


def test_report_counts_distinct_questions_and_answers(project):
    quizzes = [
        f"quiz: {{ask: [rows: s, Q], answer: {each}}}"
        for each in ("drawn.tp + drawn.fn + drawn.fp + drawn.tn", "drawn.f1")
    ]
    result, items = export_items(project, *quizzes, "quiz: {ask: Fixed?, answer: m.fp}", head=SAMPLED_LESSON)
    expected = [
        (
            "6",
            str(len({item.findtext("presentation/material/mattext") for item in group})),
            str(len({item.findtext(".//varequal") for item in group})),
        )
        for group in (items[:6], items[6:12], items[12:])
    ]
    assert re.findall(r"(\d+) variants, (\d+) distinct questions?, (\d+) distinct answer", result.out) == expected
    assert expected[0][1:] != expected[2][1:] == ("1", "1")
    assert expected[1][2] != "1"
    assert re.findall(r"6 of the 6 variants of .(\d+)", result.stderr) == ["01", "03"]
