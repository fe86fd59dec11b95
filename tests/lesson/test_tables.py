"""Tables, against separate builds, scikit-learn and hand calculations."""

import random
from fractions import Fraction

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve, recall_score

from project import UNEVEN, format_body, get_table_rows, get_text, run
from tallybook import limits
from tallybook.stats.scores import Scores

HEAD = """\
title: Tables
data:
  d:
    actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0]
    scores: [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    groups: [north, south, north, north, south, north, south, south, north, far east]
values: {cutoff: 6, level: 50%, prior: 1%}
rules:
  best: {data: d, require: [recall >= level], choose: highest precision}
measures:
  m: {data: d, threshold: cutoff}
  fixed: {data: d, threshold: 9}
  frozen: {data: d, threshold: best}
  screen: {rates: {prevalence: prior, sensitivity: 90%, specificity: 91%}}
"""


def format_table(variables, columns, *blocks, head=HEAD):
    table = f"tables:\n  t:\n    for: {{{variables}}}\n    columns: {{{columns}}}\n"
    return head + format_body(*blocks or ["Text."]) + table


def get_column(values, name):
    return [text for path, text in values.items() if path.startswith("t.rows.") and path.endswith(f".{name}")]


def generate_rows(rng, row_count):
    actual = [1, 0, *(int(rng.random() < 0.35) for _ in range(row_count - 2))]
    return actual, [round(rng.random() + 0.4 * label, 1) for label in actual]


@pytest.mark.parametrize("seed", range(8))
def test_each_row_equals_a_separate_build_with_its_values_typed_in(project, seed):
    rng = random.Random(seed)
    actual, scores = generate_rows(rng, rng.randint(8, 25))
    groups = ["a", "b", *rng.choices("ab", k=len(actual) - 2)]
    choices = {
        "cutoff": ["0.3", "0.75", "1", "2"],
        "miss_cost": ["1", "2.5", "10"],
        "prior": ["0%", "2.5%", "1/3"],
        "level": ["0", "1/2", "90%"],
    }
    expressions = [
        *("m.precision", "m.loss", "m.groups.a.recall", "best.threshold", "best.loss", "frozen.f1", "screen.ppv"),
        *("moved.ppv", "m.vs.frozen.p", "gap", "probit(m.recall) - gap", "mean(m.groups.*.accuracy)", "d.auc * prior"),
        *("max(inner.benefit)", "inner.rows.2.benefit"),
    ]

    def format_lesson(typed, extra_values=""):
        return (
            f"title: T\nbody: [Text.]\ndata:\n  d: {{actual: {actual}, scores: {scores}, groups: {groups}, flag: high}}\n"
            "metrics: {loss: fp + miss_cost * fn}\n"
            "rules:\n  best: {data: d, require: [recall >= level], choose: lowest loss}\n"
            "measures:\n  m: {data: d, threshold: cutoff}\n  frozen: {data: d, threshold: best}\n"
            "  screen: {rates: {prevalence: prior, sensitivity: 90%, specificity: 91%}}\n"
            "  moved: {from: m, prevalence: prior}\n"
            "values:\n  gap: m.recall - frozen.recall\n"
            + "".join(f"  {name}: {value}\n" for name, value in typed.items())
            + extra_values
            + "tables:\n  inner: {for: {cutoff: [0.2, 0.9]}, columns: {benefit: m.tp - m.loss * prior}}\n"
        )

    defaults = {name: rng.choice(values) for name, values in choices.items()}
    first, second = rng.sample(sorted(choices), 2)
    variables = ", ".join(f"{name}: [{', '.join(choices[name])}]" for name in (first, second))
    named = [f"c{index}: {expression}" for index, expression in enumerate(expressions)]
    table = project.list_values(
        format_lesson(defaults) + f"  t: {{for: {{{variables}}}, columns: {{{', '.join(named)}}}}}\n"
    )
    combinations = [(one, other) for one in choices[first] for other in choices[second]]
    assert len(get_column(table, "c0")) == len(combinations)
    for number, (one, other) in enumerate(combinations, 1):
        extra_values = "".join(f"  {line}\n" for line in named)
        separate = project.list_values(format_lesson(defaults | {first: one, second: other}, extra_values))
        for name in (first, second, *(f"c{index}" for index in range(len(expressions)))):
            assert table[f"t.rows.{number}.{name}"] == separate[name], (number, name)


@pytest.mark.parametrize("seed", range(3))
def test_eleven_point_precision_comes_from_one_rule(project, seed):
    actual, scores = generate_rows(random.Random(seed), 30)
    head = (
        f"title: T\ndata:\n  d: {{actual: {actual}, scores: {scores}}}\nvalues: {{level: 0}}\n"
        "rules:\n  best: {data: d, require: [recall >= level], choose: highest precision}\n"
    )
    values = project.list_values(format_table("level: {from: 0, to: 1, step: 0.1}", "p: best.precision", head=head))
    precision, recall, _ = precision_recall_curve(actual, scores)
    expected = [precision[:-1][recall[:-1] >= tenths / 10].max() for tenths in range(11)]
    assert [float(Fraction(text)) for text in get_column(values, "p")] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        ("{from: 0.1, to: 0.35, step: 0.1}", ["0.1", "0.2", "0.3"]),
        ("{from: 2, to: -2, step: 2}", ["2", "0", "-2"]),
        ("{from: 0%, to: 50%, step: 25%}", ["0", "1/4", "1/2"]),
        ("{from: 1, to: m.tp, step: 1}", ["1", "2", "3"]),
        ("[1, m.recall, best.threshold + 1]", ["1", "3/4", "10"]),
        ("5", ["5"]),
    ],
)
def test_a_variable_takes_a_list_or_a_range(project, series, expected):
    assert get_column(project.list_values(format_table(f"x: {series}", "y: x")), "y") == expected


def test_groups_classes_bins_and_names_are_the_row_keys(project):
    values = project.list_values(format_table("g: m.groups", "r: g.recall"))
    assert [values[f"t.rows.{key}.r"] for key in ('"far east"', "north", "south")] == ["undefined", "1", "1/2"]
    values = project.list_values(format_table("model: [m, fixed, best]", "r: model.recall"))
    assert [values[f"t.rows.{key}.r"] for key in ("m", "fixed", "best")] == ["3/4", "1/2", "1/2"]
    head = "title: T\ndata:\n  d: {actual: [1, 0, 1, 1, 0], scores: [.9, .1, .8, .2, .3], bins: 2}\n"
    assert get_column(project.list_values(format_table("b: d.bins", "n: b.total", head=head)), "n") == ["3", "2"]
    actual, predicted = list("aabbccc"), list("abbbcac")
    head = f"title: T\ndata:\n  d: {{actual: {actual}, predicted: {predicted}}}\nmeasures:\n  m: {{data: d}}\n"
    values = project.list_values(format_table("c: m.classes", "r: c.recall", head=head))
    recalls = [float(Fraction(values[f"t.rows.{key}.r"])) for key in "abc"]
    assert recalls == pytest.approx(recall_score(actual, predicted, average=None))


def test_other_paths_have_row_numbers_as_keys(project):
    values = project.list_values(format_table("cut: [d.top.5, d.top.1]", "tp: cut.tp"))
    assert [values["t.rows.1.tp"], values["t.rows.2.tp"]] == ["3", "1"]


def test_a_loop_variable_follows_the_value_that_another_variable_changes(project):
    values = project.list_values(format_table("model: [m, fixed], cutoff: [4, 10]", "tp: model.tp"))
    assert get_column(values, "model") == ["m", "m", "fixed", "fixed"]
    assert [values[f"t.rows.{number}.tp"] for number in range(1, 5)] == ["4", "1", "2", "2"]
    values = project.list_values(format_table("cutoff: [4, 10], g: m.groups", "tp: g.tp"))
    assert get_column(values, "tp") == ["0", "2", "2", "0", "1", "0"]
    assert values["m.tp"] == "3"


def test_a_column_hides_a_value_from_later_columns_only(project):
    values = project.list_values(format_table("x: [1]", "before: cutoff, cutoff: 10, after: cutoff, tp: m.tp"))
    assert [values[f"t.rows.1.{name}"] for name in ("before", "after", "tp")] == ["6", "10", "3"]


def test_an_infeasible_rule_gives_undefined_cells_and_expect_ignores_the_rows(project):
    columns = "p: best.precision, double: 2 * p, tp: frozen.tp, n: best.qualified, other: m.tp"
    lesson = format_table("level: [1, 1.5]", columns, "table: t") + "expect: [best.recall == 1/2]\n"
    page = project.render_lesson(lesson)
    assert get_table_rows(page)[1] == ["1.5", "undefined", "undefined", "undefined", "0", "3"]
    assert "no threshold meets the rule" in get_text(page.select_one("figure .remark"))
    values = project.list_values(format_table("level: [1.5], model: [frozen, m]", "tp: model.tp"))
    assert get_column(values, "tp") == ["undefined", "3"]


def test_cells_and_vectors_work_in_claims_prose_and_definitions(project):
    claims = "expect:\n  - t.rows.2.r == 1/2\n  - mean(t.r > 0.4) == 2/3\n  - t.rows.1.r + d.rows.1.score == 11\n"
    lesson = format_table("cutoff: [4, 9, 10]", "r: m.recall", "a {{ max(t.r - 1/4) }} {{ t.rows.2.r | interval }}")
    assert get_text(project.render_lesson(lesson + claims).select_one("article p")) == "a 3/4 0.15 to 0.85"
    assert "is false: mean(t.r > 0.4) is 2/3" in project.get_single_error(lesson + "expect: mean(t.r > 0.4) > 0.9")
    assert "cannot fail" in project.get_single_error(lesson + "expect: mean(t.r > 0.4) <= 1")
    project.render_lesson(lesson + "expect: sum(t.r > 0.4) <= 2")  # a sum can exceed the range of its elements


def test_a_claim_may_pin_a_column_of_typed_constants(project):
    claims = "expect:\n  - max(t.density) < 0.4\n  - t.rows.2.density < 0.4\n  - max(t.x) <= 1\n"
    project.render_lesson(format_table("x: [-1, 0, 1]", "density: normal_pdf(x)") + claims)


def test_the_block_shows_titles_formats_and_intervals(project):
    columns = "ppv: screen.ppv, odds: {formula: ppv / (1 - ppv), title: <b>Odds</b>, format: decimal(2)}"
    page = project.render_lesson(format_table("prior: [0.5%, 10%]", columns, "table: t", "table: {of: t, show: odds}"))
    full, selected = page.select("figure.table")
    assert full.link["href"] == "../assets/table.css"
    assert [get_text(heading) for heading in full.select("thead th")] == ["Prior", "PPV", "<b>Odds</b>"]
    assert get_table_rows(full) == [["0.5%", "≈0.048", "0.05"], ["10.0%", "≈0.526", "1.11"]]
    assert get_table_rows(selected) == [["0.5%", "0.05"], ["10.0%", "1.11"]]
    page = project.render_lesson(format_table("model: [fixed]", "r: model.recall", "table: {of: t, interval: true}"))
    assert get_table_rows(page) == [["fixed", "1/2 0.15 to 0.85"]]


def test_a_quiz_on_a_cell_hides_its_column(project):
    columns = "r: m.recall, gap: m.recall - m.fpr, tp: m.tp"
    quizzes = [f"quiz: {{ask: [table: t, Find {name}.], answer: t.rows.1.{name}}}" for name in ("r", "gap")]
    page = project.render_lesson(format_table("cutoff: [6]", columns, *quizzes))
    assert [get_table_rows(figure) for figure in page.select("figure.table")] == [
        [["6", "?", "5/12", "3"]],
        [["6", "3/4", "?", "3"]],
    ]


def test_a_long_table_counts_its_omitted_rows(project):
    lesson = format_table("x: {from: 1, to: 1500, step: 1}", "y: x", "table: t")
    assert "1488 more rows" in get_text(project.render_lesson(lesson).select_one(".remark"))
    assert project.list_values(lesson)["t.rows.1500.y"] == "1500"


def test_rows_share_the_sorted_scores_and_skip_unused_definitions(project, monkeypatch):
    sorted_sizes, initialize = [], Scores.__init__
    monkeypatch.setattr(
        Scores, "__init__", lambda *arguments, **options: sorted_sizes.append(initialize(*arguments, **options))
    )
    head = UNEVEN + "  varied: {data: d, threshold: cutoff}\n"
    head += "  unused: {rates: {prevalence: cutoff / 6, sensitivity: 1, specificity: 1}}\nvalues: {cutoff: 6}\n"
    values = project.list_values(format_table("cutoff: {from: 1, to: 10, step: 1}", "n: varied.flagged", head=head))
    assert get_column(values, "n") == [str(count) for count in np.arange(10, 0, -1)]
    assert len(sorted_sizes) == 1


@pytest.mark.parametrize(
    ("variables", "columns", "expected"),
    [
        ("prior: [1%, 150%]", "p: screen.ppv", ":14:32: error: in row 2 of `t`, where prior = 150%: `prior` is not a"),
        ("g: m.groups", "p: g.recal", "in row far east of `t`, where g = far east: "),
        ("x: [1]", "a: b, b: 1", "`a` uses `b`, which is not an earlier column"),
        ("x: [1]", "x: 2", "`x` is a variable"),
        ("x: [1]", "rows: 2", "`rows` is reserved"),
        ("x: [1, m]", "y: 1", "mixes numbers with"),
        ("cutoff: [m]", "y: 1", "`cutoff` is under `values`, so it takes numbers"),
        ("x: d.rows", "y: 1", "cannot range over `d.rows`"),
        ("x: [missing]", "y: 1", "nothing in this lesson is called `missing`"),
        ("x: [1 / 0]", "y: 1", "`1 / 0` is undefined"),
        ("x: {from: 0, to: 1, step: 0}", "y: 1", "`step` never reaches `to`"),
        ("x: {from: 0, to: 1}", "y: 1", "`step` is missing"),
        ("x: {from: 0, to: 1e300, step: 1e-300}", "y: 1", f"limit of {limits.MAX_TABLE_ROWS:,} values"),
        ("x: {from: 1, to: 20000, step: 1}, y: {from: 1, to: 20000, step: 1}", "z: 1", "= 400,000,000 rows"),
        ("x: [1]", "y: sum(t.x)", "circular dependency"),
        ("", "y: 1", "`for` has no variable"),
    ],
)
def test_invalid_tables_are_located_errors(project, variables, columns, expected):
    assert expected in project.get_single_error(format_table(variables, columns, "table: t"))


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("table: m", "`table` needs a table, but `m` is a measure"),
        ("grid: t", "but `t` is a table"),
        ("table: {of: t, show: [recal]}", "Did you mean `recall`?"),
        ("a {{ t.recall }}", "`t.recall` is a vector of 3 values"),
        ("a {{ t.rows.nort.recall }}", "Did you mean `north`?"),
        ("a {{ mean(t.g) }}", "`t.g` is text, not a vector"),
        ("a {{ 1 < m.tp < 5 }}", "comparisons cannot be chained"),
    ],
)
def test_invalid_uses_are_located_errors(project, block, expected):
    assert expected in project.get_single_error(format_table("g: m.groups", "recall: g.recall", block))


def test_nested_tables_share_the_cell_limit(project):
    lesson = format_table("x: {from: 1, to: 1000, step: 1}", "y: x * cutoff")
    lesson += "  outer: {for: {cutoff: {from: 1, to: 1000, step: 1}}, columns: {total: sum(t.y)}}\n"
    assert "1,000 cells for each of 1,000 rows or stops" in project.get_single_error(lesson)


def test_values_stamps_a_table_that_comes_from_a_peek(project):
    head = HEAD.replace("threshold: 9}", "threshold: 9, peek: true}")
    lesson = format_table("x: [1, 2]", "y: x * fixed.tp, z: x", "a {{ sum(t.y) }}", "b {{ sum(t.z) }}", head=head)
    assert "# t: " in run("values", project.write_lesson(lesson)).out
    assert len(project.render_lesson(lesson).select("article .stamp")) == 1


def test_a_cell_of_a_redefined_metric_has_that_metrics_range(project):
    head = HEAD + "metrics: {accuracy: 100 * (tp + tn) / total}\nexpect: [t.rows.1.a > 5, t.rows.1.a < 90]\n"
    assert get_column(project.list_values(format_table("cutoff: [6]", "a: m.accuracy", head=head)), "a") == ["70"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("probit(normal_cdf(1.5 - x)) - probit(normal_cdf(0 - x))", "≈1.500"),  # d-prime, at each criterion
        ("{formula: sqrt(x)^2 / x / 8, format: decimal(2)}", "0.13"),
    ],
)
def test_equal_inexact_cells_print_alike(project, column, expected):
    page = project.render_lesson(format_table("x: [0.2, 0.3, 0.7, 1.1, 2, 3]", f"y: {column}", "table: t"))
    assert [cell.text for cell in page.select("tbody td")] == [expected] * 6
