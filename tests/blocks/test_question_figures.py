"""A figure inside a question prints the given data, and neither its own conclusion nor the answer."""

import pytest

from project import UNEVEN, format_body, get_table_rows, get_text, run

HEAD = """\
title: Questions
format: decimal(4)
data:
  d:
    actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 1]
    scores: [.95, .9, .8, .7, .65, .6, .45, .3, .2, .1, .62]
  e: {from: d, scores: [.9, .2, .8, .7, .1, .6, .5, .3, .4, .1, .7], flag: high}
  holdout: {actual: [1, 0, 1], scores: [.9, .8, .1], role: test}
  labels: {actual: [a, a, a, b, b, c, c], predicted: [a, a, b, b, c, c, b]}
rules:
  r: {data: d, try: [.85, .55, .35], require: [recall >= 3/4], choose: highest accuracy}
measures:
  m: {data: d, threshold: .55}
  other: {data: e, threshold: .55}
  frozen: {data: holdout, threshold: r}
  multiclass: {data: labels}
values:
  gap: m.recall - m.precision
tables:
  repeats: {for: {scale: [1, 2]}, columns: {difference: gap}}
  t: {for: {model: [m, other]}, columns: {p: model.precision, margin: p - 1/2}}
  retyped:
    for: {model: [m, other]}
    columns: {hits: model.tpr, difference: hits - model.ppv, purity: model.tp / (model.fp + model.tp)}
"""
PRECISION, AUC = "0.5714", "0.8000"
CASES = [
    # A conclusion is hidden whatever the question asks for.
    ("tree: {of: m", "m.tp", "share of flags that are right"),
    ("roc: {of: m", "m.tp", "AUC"),
    ("pr: {of: [d, e]", "m.tp", "average precision"),
    ("pairs: {of: d", "m.tp", AUC),
    ("calibration: {of: d", "m.tp", "Brier"),
    ("paired: {of: [m, other]", "m.tp", "p = 1"),
    ("paired: {of: [d, e]", "m.tp", "p ≈"),
    ("rule: {of: r", "m.tp", "Chosen threshold: 0"),
    ("rule: {of: r", "m.tp", "Chosen:"),
    ("lab: {of: d, rule: r", "m.tp", "Chosen threshold: 0"),
    ("lab: {of: d, rule: r", "m.tp", "Chosen:"),
    ("lab: {of: m, vary: prevalence", "m.tp", "share of flags that are right"),
    ("protocol: {of: frozen", "m.tp", "frozen at 0"),
    ("protocol: {of: frozen", "m.tp", "threshold 0.35"),
    # So is the field that is asked for, under any alias.
    ("tree: {of: m", "m.prevalence", "0.4545"),
    ("metrics: {of: m, interval: true", "m.ppv", PRECISION),
    ("metrics: {of: m, interval: true", "m.ppv", "0.25 to 0.84"),
    ("metrics: {of: m", "'round(m.precision, 2)'", PRECISION),
    ("metrics: {of: multiclass", "multiclass.accuracy", PRECISION),
    ("metrics: {of: multiclass", "multiclass.macro.recall", "0.5556"),
    ("compare: {of: [m, other]", "m.precision", PRECISION),
    ("compare: {of: [d, e]", "d.auc", AUC),
    ("compare: {of: [multiclass]", "multiclass.accuracy", PRECISION),
    ("compare: {of: [multiclass], show: macro recall", "multiclass.balanced_accuracy", "0.5556"),
    ("paired: {of: [d, e]", "d.auc", AUC),
    ("sweep: {of: d", "m.precision", PRECISION),
    ("table: {of: t, interval: true", "m.ppv", PRECISION),
    ("table: {of: t, interval: true", "t.rows.m.p", "0.25 to 0.84"),
    ("table: {of: repeats", "gap", "0.2286"),
    ("table: {of: repeats", "'round(gap, 2)'", "0.2286"),
    ("table: {of: t", "t.rows.m.margin", "0.0714"),
    # A column or a metric with the answer's formula is the answer.
    ("table: {of: retyped", "gap", "0.2286"),
    ("table: {of: retyped", "m.recall - m.precision", "0.2286"),
    ("table: {of: retyped", "m.precision", PRECISION),
    ("table: {of: repeats", "m.recall - m.precision", "0.2286"),
    ("table: {of: t", "m.tp / (m.tp + m.fp)", PRECISION),
    ("metrics: {of: m", "m.tp / (m.tp + m.fp)", PRECISION),
    ("rule: {of: r", "m.precision", PRECISION),
    ("pr: {of: m", "m.precision", PRECISION),
    ("pr: {of: m", "d.prevalence", "Prevalence 0.4545"),
    ("tradeoff: {of: m", "m.precision", PRECISION),
    ("lab: {of: d, start: .55", "m.precision", PRECISION),
    ("lab: {of: [m, other]", "m.precision", PRECISION),
    ("lab: {of: m, vary: prevalence", "m.precision", PRECISION),
    ("script: {of: d", "m.precision", "precision=4/7"),
    *((f"{kind}: {{of: m", "m.threshold", "0.55") for kind in ("grid", "strip", "rows", "roc")),
]


@pytest.mark.parametrize(("figure", "answer", "hidden_text"), CASES)
def test_it_is_hidden_on_the_page_and_in_the_export(project, figure, answer, hidden_text):
    quizzes = (f"quiz: {{ask: [{{{figure}{extra}}}}}], answer: {answer}}}" for extra in ("", ", reveal: true"))
    hidden, revealed = project.render_lesson(HEAD + format_body(*quizzes)).select(".quiz figure")
    assert hidden_text in get_text(revealed)
    assert hidden_text not in get_text(hidden) + str(hidden)
    export_path = project.root / "quiz.xml"
    assert run("export", project.content, "-o", export_path).status == 0
    assert hidden_text not in export_path.read_text().partition("<questiontext")[2].partition("</questiontext>")[0]


def test_a_task_hides_conclusions_at_any_depth_and_its_solution_does_not(project):
    page = project.render_lesson(HEAD + format_body("practice: {task: [note: [tree: m]], solution: [tree: m]}"))
    assert [PRECISION in get_text(figure) for figure in page.select("figure")] == [False, True]


def test_a_correct_option_names_the_answer_and_other_metrics_stay(project):
    quiz = "quiz: {ask: [metrics: m], options: [{text: '{{ m.precision }}', correct: true}, '{{ m.recall }}']}"
    values = project.render_lesson(HEAD + format_body(quiz)).select("figure .value")
    assert [get_text(value) for value in values] == ["0.6364", "?", "0.8000"]


def test_a_lab_neither_starts_at_nor_marks_the_choice(project):
    lab = "lab: {of: d, rule: r, try: [.35, .55, .85]}"
    page = project.render_lesson(HEAD + format_body(f"quiz: {{ask: [{lab}], answer: r.threshold}}", lab))
    hidden, shown = page.select("figure")
    assert [get_text(figure.select_one("[data-field=threshold]")) for figure in (hidden, shown)] == ["0.55", "0.35"]
    assert not hidden.select(".choice, .chosen, [data-stop]") and not hidden.has_attr("data-snap")


def test_an_invalid_column_beside_a_quiz_is_one_error(project):
    table = "tables: {t: {for: {k: [1, 2]}, columns: {a: {title: A}}}}\n"
    assert "`formula` is missing" in project.get_single_error(
        UNEVEN + table + format_body("quiz: {ask: x, answer: m.fp}")
    )


def test_a_column_that_is_an_operand_of_the_answer_stays(project):
    page = project.render_lesson(HEAD + format_body("quiz: {ask: [table: retyped], answer: gap}"))
    assert get_table_rows(page.figure)[0] == ["m", "0.8000", "?", PRECISION]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Read it off.", "2"),
        ("rows: d", "2"),
        ("rows: none", "2"),
        ("rows: m", "?"),
        ("panels: {of: [rows: m, Count.]}", "?"),
        ("details: {title: Rows, body: [note: [rows: m]]}", "?"),
    ],
)
def test_a_cell_is_hidden_only_if_the_rows_shown_give_it(project, rows, expected):
    page = project.render_lesson(UNEVEN + format_body(f"quiz: {{ask: [{rows}, grid: m], answer: m.fp}}"))
    assert [get_text(count) for count in page.select("figure .count")] == ["3", "1", expected, "4"]
    assert not (expected == "?" and page.select("figure .chip"))


@pytest.mark.parametrize(
    ("row_count", "rows", "shown_count", "warning_count"),
    [(100, "d", 100, 0), (101, "d", 12, 1), (101, "{of: d, reveal: true}", 12, 0)],
)
def test_a_question_lists_all_rows_or_warns(project, row_count, rows, shown_count, warning_count):
    project.write("d.csv", "actual,score\n1,0.9\n" + "0,0.1\n" * (row_count - 1))
    quiz = f"quiz: {{ask: [rows: {rows}], answer: d.prevalence}}"
    project.write_lesson("title: A\ndata: {d: {file: ../d.csv}}\n" + format_body(quiz))
    warnings = project.build_successfully().diagnostics
    assert ["only 12 of the 101 rows of `d`" in warning for warning in warnings] == [True] * warning_count
    assert len(get_table_rows(project.parse_page().figure)) == shown_count
