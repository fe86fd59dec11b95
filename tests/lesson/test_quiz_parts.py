"""`grid` and `parts` quizzes: their keys, errors, variants, and the figures in their questions."""

import json

import pytest

from project import UNEVEN, format_body, get_text

COUNTED = """\
title: A
data:
  d: {file: ../d.csv}
measures:
  m: {data: d, threshold: .5}
  pets: {classes: [cat, dog, owl], counts: [[137, 41, 7], [59, 263, 5], [3, 2, 11]]}
"""
CELL_COUNTS = {"1,0.9": 137, "1,0.2": 43, "0,0.8": 59, "0,0.1": 263}


def read_key(page):
    return json.loads(page.select_one(".quiz")["data-key"])


def test_the_cells_are_under_their_headings(project):
    page = project.render_lesson(UNEVEN + format_body("quiz: {ask: A, grid: m}"))
    rows = page.select(".part-inputs tbody tr")
    values = [key["value"] for key in read_key(page)["parts"]]
    assert [[values[int(box["data-part"])] for box in row.select("input")] for row in rows] == [[3, 1], [2, 4]]
    assert [get_text(label) for label in rows[0].select("label")] == ["True positive", "False negative"]


@pytest.mark.parametrize(
    ("axis", "expected"),
    [("rows", {"a": [2, 1, 3], "b": [0, 1, 4]}), ("columns", {"a": [2, 0], "b": [1, 1], "No answer": [3, 4]})],
)
def test_abstentions_have_their_own_cells(project, axis, expected):
    rows = "actual: [a, a, a, b, b], predicted: [a, b, pass, b, pass], counts: [2, 1, 3, 1, 4], abstain: [pass]"
    head = f"title: A\ngrid: {{actual: {axis}}}\ndata: {{d: {{{rows}}}}}\nmeasures: {{m: {{data: d}}}}\n"
    page = project.render_lesson(head + format_body("quiz: {ask: A, grid: m}"))
    key = read_key(page)
    actual = {
        get_text(row.th): [key["parts"][int(box["data-part"])]["value"] for box in row.select("input")]
        for row in page.select(".part-inputs tbody tr")
    }
    assert actual == expected
    [transposed] = key["mistakes"]
    assert [ranges[0][0] for ranges in transposed["ranges"]] == [2, 0, 3, 1, 1, 4]


@pytest.mark.parametrize("figure", ["grid: m", "strip: m", "tree: m", "metrics: m", "lab: d", "sweep: d", "grid: pets"])
def test_a_figure_in_the_question_hides_the_cells(project, figure):
    project.write("d.csv", "actual,score\n" + "".join(f"{row}\n" * count for row, count in CELL_COUNTS.items()))
    kind, name = figure.split(": ")
    quizzes = (f"quiz: {{ask: [{kind}: {{of: {name}, reveal: {reveal}}}], grid: m}}" for reveal in (False, True))
    hidden, revealed = project.render_lesson(COUNTED + format_body(*quizzes)).select(".quiz figure")
    assert "137" in revealed.get_text(" ").split()
    assert "137" not in hidden.get_text(" ").replace(".", " ").split()


def test_parts_hide_only_what_they_ask_for(project):
    quiz = "quiz: {ask: [grid: m, metrics: m, rows: m], parts: {Misses: m.fn, Precision: m.ppv}}"
    page = project.render_lesson(UNEVEN + format_body(quiz))
    assert [get_text(count) for count in page.select("figure .count")] == ["3", "?", "2", "4"]
    assert [get_text(value) for value in page.select("figure .value")] == ["7/10", "?", "3/4"]
    assert not page.select("figure [data-pile], figure .chip")


def test_a_grid_on_test_rows_reveals_no_second_threshold(project):
    head = "title: A\ndata:\n  d: {actual: [1, 1, 1, 0], scores: [4, 3, 1, 0], role: test}\n"
    page = project.render_lesson(
        head + "measures:\n  m: {data: d, threshold: 3}\n" + format_body("quiz: {ask: A, grid: m}")
    )
    assert "transposed" in json.dumps(read_key(page))
    assert "equal to the threshold" not in json.dumps(read_key(page))


def test_a_label_is_markdown_and_a_class_name_is_text(project):
    head = UNEVEN + "  tags: {classes: [<b>, '*a*', c], counts: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}\n"
    body = format_body(
        "quiz: {ask: A, parts: {'*Recall* at {{ m.threshold }}': m.recall}}", "quiz: {ask: B, grid: tags}"
    )
    parts, grid = project.render_lesson(head + body).select(".part-inputs")
    assert (get_text(parts.label), get_text(parts.label.em)) == ("Recall at 6", "Recall")
    assert get_text(grid.select("label")[1]) == "Actually <b>, output as *a*"


def test_a_variant_is_redrawn_until_every_part_is_defined(project):
    head = (
        f"title: A\nvariants: 4\ndata:\n  pool: {{actual: {[1, 0] * 6}, scores: {[9, 8, 7] + [1] * 9}, flag: high}}\n"
    )
    head += "  mine: {from: pool, sample: 3}\nmeasures:\n  m: {data: mine, threshold: 5}\n"
    project.render_lesson(head + format_body("Text.", "quiz: {ask: A, parts: {A: m.precision, B: m.recall}}"))
    pages = [project.parse_page(path) for path in project.out.glob("lessons/**/*.html")]
    assert len(pages) == 4
    assert None not in [key["value"] for page in pages for key in read_key(page)["parts"]]
    assert "quiz" in pages[0].select_one(".variants").find_next_sibling()["class"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("grid: d", "a dataset"),
        ("grid: m.recall", "`grid`"),
        ("grid: mm", "`mm`"),
        ("grid: seven", "at most 36 parts"),
        ("grid: m, answer: m.tp", "mutually exclusive"),
        ("parts: {}", "`parts`"),
        ("parts: [m.recall]", "a mapping"),
        ("parts: {A: 0.5}", "is a literal"),
        ("parts: {A: m.recal, B: m.tp}", "`m.recall`"),
        ("parts: {A: }", "empty"),
        ("parts: {" + ", ".join(f"P{index}: m.tp" for index in range(37)) + "}", "from 1 to 36"),
    ],
)
def test_invalid_keys_are_reported(project, keys, expected):
    head = UNEVEN + f"  seven: {{classes: [a, b, c, d, e, f, g], counts: {[[1] * 7] * 7}}}\n"
    assert expected in project.get_single_error(head + format_body(f"quiz: {{ask: A, {keys}}}"))


@pytest.mark.parametrize(("decimal", "group"), [(".", ","), (",", ".")])
def test_a_weighted_cell_keeps_its_decimals(project, decimal, group):
    page = project.render_lesson(
        f"title: A\nwords: {{separator: {{decimal: '{decimal}', group: '{group}'}}}}\n"
        "data: {d: {actual: [1, 1, 0, 0], scores: [.923456789, .4, .6, .3], weights: [28.57, 1.43, 19.26, 80.1]}}\n"
        "measures: {m: {data: d, threshold: .5}}\nrules: {r: {data: d, choose: highest precision}}\n"
        + format_body("quiz: {ask: A, grid: m}", "quiz: {ask: B, answer: r.threshold}")
    )
    assert f"28{decimal}57" in page.select_one(".quiz").text
    ranges = read_key(page)["parts"][0]["right"]
    assert [value for value in (28.57, 28.6, 29) if any(abs(value - mid) <= width for mid, width in ranges)] == [28.57]
