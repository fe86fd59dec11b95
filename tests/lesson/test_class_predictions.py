"""Class scores, abstentions and label sets: worked examples, input errors, and every block."""

import json
import math
import subprocess
import sys

import pyarrow.parquet
import pytest

from project import format_body, get_table_rows, get_text

JOBS_CSV = """\
"",obs,site,.pred_class,.pred_fast,.pred_slow,.pred_idle
r1,fast,x,fast,0.7,0.2,0.1
r2,fast,x,fast,0.4,0.4,0.2
r3,slow,x,idle,0.1,0.3,0.6
r4,idle,x,idle,0.2,0.2,0.6
r5,slow,y,slow,0.1,0.8,0.1
r6,idle,y,slow,0.3,0.5,0.2
r7,fast,y,slow,0.3,0.6,0.1
"""
JOBS = '{file: jobs.csv, columns: {actual: obs, scores: .pred_*, group: site, id: ""}}'
JUDGE = "{actual: [a, b, c, a], predicted: [a, b, c, cannot say], abstain: [cannot say], confidence: [.9, .6, .6, .9]}"
TAGS = '{actual: [news|sport, news, sport, sport], predicted: [news, news, news|sport, sport], multilabel: "|"}'


@pytest.fixture(autouse=True)
def write_jobs(project):
    project.write("lessons/jobs.csv", JOBS_CSV)


def format_lesson(dataset, *blocks, extra_data=""):
    head = f"title: t\ndata:\n  d: {dataset}\n{extra_data}measures: {{m: {{data: d}}}}\n"
    return head + format_body(*blocks or ["Text"])


def assert_claims(project, dataset, *claims, extra_data=""):
    project.write_lesson(format_lesson(dataset, extra_data=extra_data) + f"expect: {json.dumps(claims)}\n")
    result = project.check()
    assert result.status == 0, result.stderr


def test_label_sets_are_counted_per_label(project):
    assert_claims(project, TAGS, "m.micro.f1 == 0.8", "m.accuracy == 1/2", "m.classes.news.fp == 1", "m.total == 4")


def test_an_abstention_is_a_false_negative_and_no_false_positive(project):
    claims = ("m.accuracy == 3/4", "m.macro.f1 == 8/9", "m.coverage == 3/4", "m.micro.fp == 0", "m.classes.a.fn == 1")
    assert_claims(project, JUDGE, *claims, "d.confidence.calibration_error == 0.4")


def test_an_abstention_is_not_a_true_negative_of_binary_labels(project):
    dataset = "{actual: [yes, no, no, no], predicted: [yes, no, Unsure, yes], abstain: unsure}"
    assert_claims(project, dataset, "m.accuracy == 1/2", "m.classes.no.recall == 1/3", "m.coverage == 3/4")


def test_confidence_is_read_from_nested_json_and_may_be_empty_for_an_abstention(project):
    verdicts = [("yes", 0.9), ("no", 0.9), ("yes", 0.6), ("yes", 0.6), ("cannot say", None)]
    lines = [{"gold": "yes", "verdict": {"label": label, "p": p}} for label, p in verdicts]
    project.write("lessons/j.jsonl", "\n".join(map(json.dumps, lines)))
    columns = "{actual: gold, predicted: verdict.label, confidence: verdict.p}"
    dataset = f"{{file: j.jsonl, columns: {columns}, abstain: [cannot say]}}"
    assert_claims(project, dataset, "d.confidence.calibration_error == 0.4", "d.confidence.total == 4", "m.total == 5")


def test_class_scores_work_with_groups_from_and_where(project):
    assert_claims(
        project,
        JOBS,
        "m.accuracy == 4/7",
        "m.cells.fast.fast == 2",
        "d.top.2.accuracy == 6/7",
        "d.classes.fast.auc == 11.5/12",
        "d.groups.x.top.1.accuracy == 3/4",
        "d.classes.slow.groups.y.auc == 1",
        "y.weighted.auc == d.groups.y.macro.auc",
        "fast.positives == 1",
        "d.classes.idle.rows.r3.score == 0.6",
        extra_data="  y: {from: d, where: {site: y}}\n  fast: {from: d.classes.fast, where: {site: y}}\n",
    )


@pytest.mark.parametrize(
    "dataset",
    [
        "{actual: [b, a, b], scores: {b: [.5, .5, .25], a: [.5, .5, .75]}}",
        "{actual: [b, a, b], scores: {a: [.5, .5, .75], b: [.5, .5, .25]}, classes: [b, a]}",
        "{rows: [{actual: b, scores: {b: .5, a: .5}}, {actual: a, scores: {a: .5, b: .5}},"
        " {actual: b, scores: {b: .25, a: .75}}]}",
    ],
)
def test_inline_class_scores_give_a_tie_to_the_first_class(project, dataset):
    claims = ("m.cells.b.b == 1", "m.cells.a.b == 1", "d.brier == (1/4 + 1/4 + 9/16) / 3", "b.top.1.accuracy == 1/2")
    assert_claims(project, dataset, *claims, extra_data="  b: {from: d, where: {actual: b}}\n")


@pytest.mark.parametrize("scores", ["[0, 0.5]", "{1: [0, 0.5], 0: [1, 0.5]}"])
def test_clip_applies_only_to_log_loss(project, scores):
    lesson = (
        f"title: t\ndata:\n  d: {{actual: [1, 0], scores: {scores}}}\n  c: {{from: d, clip: 1e-15}}\nbody: [Text]\n"
    )
    values = project.list_values(lesson + "values: {loss: 'round(c.log_loss * 1000000, 0)'}")
    assert int(values["loss"]) == round(-(math.log(1e-15) + math.log(0.5)) / 2 * 1e6)
    assert (values["d.log_loss"], values["c.brier"]) == ("undefined", values["d.brier"])


def test_multiclass_brier_score_may_exceed_one(project):
    assert_claims(project, "{actual: [a], scores: {a: [0], b: [1], c: [0]}}", "d.brier > 1.5")


def test_a_class_column_of_test_rows_has_one_threshold(project):
    lesson = f"title: t\ndata:\n  d: {JOBS[:-1]}, role: test}}\nbody: [Text]\nmeasures:\n"
    lesson += "  a: {data: d.classes.fast, threshold: 0.5}\n  b: {data: d.classes.slow, threshold: 0.4}\n"
    assert project.list_values(lesson)["a.tp"] == "1"
    assert "measured once" in project.get_single_error(lesson + "  c: {data: d.classes.fast, threshold: 0.4}\n")


@pytest.mark.parametrize(
    ("dataset", "block", "expected"),
    [
        (TAGS.replace(', multilabel: "|"', ""), "Text", 'multilabel: "|"'),
        ("{actual: [a, b], predicted: [a, a+b]}", "Text", 'multilabel: "+"'),
        ("{actual: [a, b, c], predicted: [a, b, cannot say]}", "Text", 'abstain: ["cannot say"]'),
        ("{actual: [a, b, c], predicted: [a, b, c], abstain: c}", "Text", "is listed in `abstain`"),
        ("{actual: [a, b], predicted: [a, c], positive: a, abstain: c}", "'{{ m.specificity }}'", "It is per class"),
        ("{actual: [1, 0], scores: [1, 0], abstain: c}", "Text", "`abstain` does not apply"),
        ("{actual: [1, 0], scores: [1, 0], confidence: [1, 1]}", "Text", "`confidence` does not apply"),
        ("{actual: [a, b], scores: {a: [1, 0], b: [0]}}", "Text", "has 1"),
        ("{actual: [a, b, c], scores: {a: [1, 0, 0], b: [0, 1, 1]}}", "Text", "`c` has no scores"),
        ("{actual: [a, b], scores: {a: [3, 0], b: [0, 1]}}", "It is {{ d.log_loss }}.", "row `1`"),
        ("{actual: [a, b], scores: {a: [1, .5], b: [0, .2]}}", "It is {{ d.brier }}.", "sum to 0.7"),
        ("{actual: [low, mid, high], predicted: [low, low, mid]}", "It is {{ m.linear_kappa }}.", "`classes`"),
        ('{actual: [a|b, NA], predicted: [a, b], multilabel: "|"}', "Text", "missing value"),
        (JOBS.replace(".pred_*", "q_*"), "Text", "matches the columns of 0"),
        (JOBS.replace(".pred_*", ".pred_fast"), "Text", "one `*`"),
        (JOBS, "It is {{ d.auc }}.", "`d.macro.auc`"),
        (JOBS, "It is {{ d.top.4.accuracy }}.", "from 1 to 3"),
        (JOBS, "roc: d", "`d.classes`"),
        (JUDGE, "calibration: d", "`d.confidence`"),
        (TAGS, "grid: m", "`m.classes.news`"),
        (TAGS, "quiz: {ask: Fill it in., grid: m}", "`m.classes.news`"),
        (JUDGE + "\n  e: {from: d.confidence, scores: [1, 2, 3, 4]}", "Text", "remove `.confidence`"),
        (JOBS.replace('id: ""', "id: index"), "Text", '`id: ""`'),
        (TAGS, "It is {{ m.kappa }}.", "multilabel"),
    ],
)
def test_invalid_input_is_reported_with_a_fix(project, dataset, block, expected):
    assert expected in project.get_single_error(format_lesson(dataset, block))


@pytest.mark.parametrize(
    "text",
    [",actual,score\nr1,1,0.9\nr2,0,0.2\n", '"actual" "score"\n"r1" 1 0.9\n"r2" 0 0.2\n'],
    ids=["pandas", "write.table"],
)
def test_an_unnamed_column_can_be_the_id(project, text):
    project.write("lessons/i.csv", text)
    values = project.list_values('title: t\ndata: {d: {file: i.csv, columns: {id: ""}}}\nbody: [Text]')
    assert values["d.rows.r2.score"] == "0.2"


def test_a_shuffled_copy_of_test_rows_with_class_scores_is_detected(project):
    header, *lines = JOBS_CSV.splitlines(keepends=True)
    project.write("lessons/copy.csv", "".join([header, *lines[::-1]]))
    columns = "columns: {actual: obs, scores: .pred_*}"
    lesson = format_lesson(
        f"{{file: jobs.csv, {columns}, role: test}}", extra_data=f"  v: {{file: copy.csv, {columns}}}\n"
    )
    assert "has the same content" in project.get_single_error(lesson)


def test_a_pattern_ignores_letter_case_and_spaces(project):
    project.write("lessons/p.csv", "actual,P A,P B\na,0.8,0.2\nb,0.7,0.3\n")
    assert_claims(project, "{file: p.csv, columns: {scores: p_*}}", "m.cells.b.a == 1")


def test_rows_show_each_class_score(project):
    figure = project.render_lesson(format_lesson(JOBS, "rows: m")).figure
    assert [get_text(cell) for cell in figure.select("thead th")][3:5] == ["Score (fast)", "Score (slow)"]
    assert get_table_rows(figure)[2] == ["r3", "x", "slow", "0.1", "0.3", "0.6", "idle"]


def test_a_table_loops_over_the_classes_of_class_scores(project):
    lesson = format_lesson(JOBS) + "tables: {t: {for: {c: d.classes}, columns: {auc: c.auc}}}\n"
    project.write_lesson(lesson + "expect: [mean(t.auc) == d.macro.auc, t.rows.fast.auc == 23/24]\n")
    assert project.check().diagnostics == []


def test_a_pattern_does_not_silently_omit_a_class_that_has_no_rows(project):
    project.write("lessons/p.csv", "actual,p_a,p_b,p_c\na,0.2,0.1,0.7\nb,0.1,0.8,0.1\n")
    assert "`classes: [a, b, c]`" in project.get_single_error(format_lesson("{file: p.csv, columns: {scores: p_*}}"))
    assert_claims(project, "{file: p.csv, columns: {scores: p_*}, classes: [a, b, c]}", "m.accuracy == 1/2")


def test_a_line_of_two_empty_label_sets_is_not_silently_dropped(project):
    dataset = '{file: t.csv, columns: {predicted: guess}, multilabel: "|"}'
    project.write("lessons/t.csv", "actual,guess\na|b,a\n,\nb,\n")
    assert "t.csv:3:" in project.get_single_error(format_lesson(dataset))
    project.write("lessons/t.csv", "id,actual,guess\n1,a|b,a\n2,,\n3,b,\n")
    assert_claims(project, dataset, "m.accuracy == 1/3")


def test_the_matrix_has_a_column_of_abstentions(project):
    figure = project.render_lesson(format_lesson(JUDGE, "grid: m")).figure
    rows = [[get_text(text) or "0" for text in row.select("text, th, td")] for row in figure.select("[data-class]")]
    assert rows == [["a", "1", "0", "0", "1", "2"], ["b", "0", "1", "0", "0", "1"], ["c", "0", "0", "1", "0", "1"]]
    assert "1 of 4" in get_text(figure)


def test_the_abstention_heading_wraps_between_words(project):
    figure = project.render_lesson(format_lesson("{actual: [y, n], predicted: [y, x], abstain: x}", "grid: m")).figure
    assert list(figure.select_one("[font-style]").stripped_strings) in (["No answer"], ["No", "answer"])


def test_figures_state_the_tie_rule_only_if_a_row_is_tied(project):
    page = project.render_lesson(format_lesson(JOBS, "grid: m", "metrics: m", "grid: m.groups.y", "roc: d.classes"))
    assert ["tie" in get_text(figure) for figure in page.select("figure")] == [True, True, False, False]


def test_rows_show_label_sets_and_abstentions(project):
    assert get_table_rows(project.render_lesson(format_lesson(TAGS, "rows: m")))[2] == ["3", "sport", "news|sport"]
    assert get_table_rows(project.render_lesson(format_lesson(JUDGE, "rows: m")))[3] == ["4", "a", "cannot say", "0.9"]


@pytest.mark.parametrize("dataset", [JOBS, JUDGE, TAGS])
def test_the_script_prints_what_the_page_says(project, dataset):
    page = project.render_lesson(format_lesson(dataset, "script: m"))
    script = next((project.out / "scripts").iterdir())
    output = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    assert output.strip() == page.select("pre")[-1].get_text().strip()


@pytest.mark.parametrize(
    ("dataset", "class_name", "paths"),
    [
        (JOBS, "fast", ["d.macro.auc", "d.log_loss", "d.top.2.accuracy", "d.classes.fast.auc", "m.quadratic_kappa"]),
        (JUDGE, "a", ["m.coverage", "d.confidence.auc"]),
        (TAGS, "news", []),
    ],
)
def test_every_block_works_or_reports_an_error_with_a_hint(project, dataset, class_name, paths):
    kinds = [
        "grid",
        "metrics",
        "rows",
        "compare",
        "script",
        "tree",
        "roc",
        "pr",
        "strip",
        "calibration",
        "pairs",
        "lab",
        "sweep",
        "tradeoff",
        "protocol",
    ]
    subjects = ("d", "m", f"m.classes.{class_name}", f"d.classes.{class_name}", "d.confidence")
    blocks = [f"{kind}: {subject}" for kind in kinds for subject in subjects]
    blocks += [f"paired: [{subject}, {subject}]" for subject in subjects]
    project.write_lesson(format_lesson(dataset, *blocks))
    result = project.build()
    assert result.status == 1
    assert "Traceback" not in result.stderr
    failed = {blocks[int(line.split(":")[1]) - 6] for line in result.diagnostics}
    assert failed.isdisjoint(["metrics: m", "rows: m", "compare: m", "paired: [m, m]", f"tree: m.classes.{class_name}"])
    answers = [*paths, "m.accuracy", "m.micro.f1", f"m.classes.{class_name}.recall"]
    quizzes = [f"quiz: {{ask: Question {index}, answer: {path}}}" for index, path in enumerate(answers)]
    working = [block for block in blocks if block not in failed]
    assert len(project.render_lesson(format_lesson(dataset, *working, *quizzes)).select("figure")) >= len(working)


def test_compare_shows_the_metrics_of_class_scores(project):
    blocks = (
        "compare: {of: d.groups, show: [macro.auc, brier, pairwise_auc]}",
        "compare: {of: m, show: [linear_kappa]}",
    )
    first, second = project.render_lesson(format_lesson(JOBS, *blocks)).select("figure")
    headings = [get_text(cell) for cell in first.select("thead th")]
    assert headings[2:] == ["Macro AUC", "Brier score", "Pairwise AUC"]
    assert "Linear kappa" in get_text(second)


@pytest.mark.parametrize(
    ("positive", "negative", "keys"),
    [("yes", "no", ""), ("yes", "no", "classes: [no, yes], "), ("spam", "ham", "positive: Spam, ")],
)
def test_abstaining_rows_have_the_metrics_of_their_positive_class(project, positive, negative, keys):
    actual = ", ".join([positive] * 4 + [negative] * 3)
    predicted = ", ".join([positive, positive, negative, "x", positive, negative, "x"])
    project.render_lesson(
        f"title: T\ndata:\n  d: {{{keys}actual: [{actual}], predicted: [{predicted}], abstain: x}}\n"
        "measures: {m: {data: d}}\n"
        f"expect: [m.recall == 1/2, m.precision == 2/3, m.accuracy == 3/7, m.classes.{positive}.coverage == 5/7]\n"
        + format_body("grid: m", "'{{ m.f1 | interval }}'", "quiz: {ask: Recall?, answer: m.recall}")
    )


def test_a_binary_measure_has_coverage_and_weighted_kappa(project):
    project.render_lesson(
        "title: T\nmeasures: {m: {counts: {tp: 40, fn: 10, fp: 5, tn: 45}}}\n"
        "expect: [m.coverage == 1, m.linear_kappa == 0.7, m.quadratic_kappa == 0.7]\n"
        + format_body("'{{ m.coverage | interval }}'", "quiz: {ask: Coverage?, answer: m.coverage}")
    )


def write_label_lists(project, name, predicted):
    rows = [{"actual": actual, "guess": prediction} for actual, prediction in zip(LABEL_LISTS, predicted, strict=True)]
    path = project.write(f"lessons/{name}", "\n".join(map(json.dumps, rows)))
    if name.endswith(".parquet"):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return format_lesson(f'{{file: {name}, columns: {{predicted: guess}}, multilabel: "|"}}', "metrics: m")


LABEL_LISTS = [["news", "sport"], ["news"], ["sport"], []]


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
def test_a_list_cell_is_a_label_set(project, name):
    lesson = write_label_lists(project, name, [["sport", "news"], [], ["news"], []])
    project.render_lesson(lesson + "expect: [m.micro.precision == 2/3, m.micro.recall == 1/2, m.accuracy == 1/2]\n")


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
@pytest.mark.parametrize(("item", "message"), [("news|sport", "contains the `multilabel`"), (None, "is not a label")])
def test_an_invalid_list_item_is_located(project, name, item, message):
    error = project.get_single_error(write_label_lists(project, name, [["news"], [], [item], []]))
    assert f"{name}:3:" in error
    assert message in error


def test_a_binary_model_is_compared_with_one_that_abstains(project):
    page = project.render_lesson(
        "title: T\ndata:\n  d: {actual: [yes, no, yes, no, no], predicted: [yes, yes, no, no, no]}\n"
        "  e: {from: d, predicted: [yes, x, yes, x, x], abstain: x}\nmeasures: {m: {data: d}, n: {data: e}}\n"
        "expect: [m.vs.n.wins == 2, m.vs.n.losses == 1, m.macro.recall == 7/12]\n"
        + format_body("compare: {of: [m, n], show: [error_rate, coverage, macro.f1], interval: true}", "paired: [m, n]")
    )
    first, second = (" ".join(row) for row in get_table_rows(page.figure)[:2])
    assert "2/5" in first
    assert "3/5" in second


def test_a_nested_confidence_is_a_vector_except_on_test_rows(project):
    rows = [{"actual": "a", "verdict": {"label": "a", "p": 0.9}}, {"actual": "b", "verdict": {"label": "a", "p": 0.4}}]
    project.write("lessons/j.jsonl", "\n".join(map(json.dumps, rows)))
    lesson = (
        "title: T\ndata: {d: {file: j.jsonl, columns: {predicted: verdict.label, confidence: verdict.p}}}\n"
        "expect: [mean(d.columns.verdict.p > 0.5) == 1/2]\nbody: [Text.]\n"
    )
    project.render_lesson(lesson)
    assert "holds a column of test rows" in project.get_single_error(lesson.replace("{file", "{role: test, file"))


def test_two_complementary_scores_have_one_auc(project):
    lesson = """title: T
data:
  d: {actual: [a, a, b, b, b], scores: {a: [.9, .4, .6, .3, .2], b: [.1, .6, .4, .7, LAST]}}
  binary: {actual: [1, 1, 0, 0, 0], scores: [.9, .4, .6, .3, .2]}
tables: {boot: {resample: d, stratify: true, iterations: 50, columns: {gap: d.auc - d.classes.b.auc}}}
expect: [d.auc == 5/6, max(abs(boot.gap)) == 0]
body: ["Class scores: {{ d.auc | interval }}", "Binary: {{ binary.auc | interval }}"]
"""
    page = project.render_lesson(lesson.replace("LAST", ".8"))
    first, second = (
        text.partition(": ")[2] for text in map(get_text, page.select("p")) if text.startswith(("Class", "Binary"))
    )
    assert first == second
    project.write_lesson(lesson.replace("LAST", ".05"))
    assert "`auc` is per class" in project.check().stderr
