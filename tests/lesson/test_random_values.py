"""Random values, and the leakage guard in tables and across variants."""

import hashlib
import json
import random

import pytest

from project import format_body, get_text, run

HEAD = """\
title: Random
data:
  val: {actual: [1, 1, 0, 1, 0, 0, 1, 0], scores: [9, 8, 7, 6, 5, 4, 3, 2], role: validation}
  test: {actual: [1, 0, 1, 1, 0, 0], scores: [9.5, 7.5, 6.5, 3.5, 2.5, 1.5], role: test}
"""
BODY = "body: [Text.]\n"


def read_variants(project, lesson, count):
    project.render_lesson(lesson)
    url_paths = ["lessons/a.html", *(f"lessons/a/{number}.html" for number in range(2, count + 1))]
    return [get_text(project.parse_page(url_path).select("article > p")[-1]).split()[1:] for url_path in url_paths]


@pytest.mark.parametrize("seed", range(4))
def test_each_variant_equals_a_build_with_its_values_typed_in(project, seed):
    def format_lesson(cost, cutoff, variants=""):
        return (
            f"{HEAD}{BODY}{variants}seed: {seed}\nvalues:\n  miss_cost: {cost}\n  cutoff: {cutoff}\n"
            "metrics: {loss: fp + miss_cost * fn}\nrules:\n  best: {data: val, choose: lowest loss}\n"
            "measures:\n  m: {data: val, threshold: cutoff}\n"
            "tables:\n  t: {for: {cutoff: [3, 7]}, columns: {loss: m.loss}}\n"
        )

    lesson = format_lesson("{random: [0.5, 2, 7]}", "{random: {from: 2, to: 9, step: 0.5}}", "variants: 4\n")
    draws = set()
    for variant in range(1, 5):
        values = json.loads(run("values", project.write_lesson(lesson), "--variant", variant, "--json").out)
        assert values == project.list_values(format_lesson(values["miss_cost"], values["cutoff"]))
        draws.add((values["miss_cost"], values["cutoff"]))
    assert len(draws) == 4


def test_a_draw_is_a_fixed_function_of_the_lesson_name_seed_and_variant(project):
    lesson = "title: T\nvariants: 3\nseed: s\nvalues:\n  x: {random: {from: 0, to: 999999, step: 1}}\n"
    seeds = (hashlib.sha256(f"a\ns\n{variant}\n1\nrandom value\n1".encode()).digest() for variant in (1, 2, 3))
    expected = [int.from_bytes(hashlib.sha256(seed + (999_999).to_bytes(8)).digest()) % 10**6 for seed in seeds]
    actual = read_variants(project, lesson + format_body("a {{ x }}"), 3)
    assert [int(text.replace(",", "")) for (text,) in actual] == expected


def test_variants_use_every_valid_combination_before_they_repeat_one(project):
    lesson = "title: T\nvariants: 7\nvalues:\n  x: {random: [1, 2, 3, 4]}\nexpect: x != 2\n" + format_body("a {{ x }}")
    draws = [text for (text,) in read_variants(project, lesson, 7)]
    assert sorted(draws[:3]) == sorted(draws[3:6]) == ["1", "3", "4"]


def test_a_random_value_leaves_the_first_sample_unchanged(project):
    lesson = HEAD + "  mine: {from: val, sample: 4}\n" + BODY
    values = project.list_values(lesson)
    assert project.list_values(lesson + "values:\n  x: {random: [5]}\n") == values | {"x": "5"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{random: []}", "this list is empty"),
        ("{random: [val]}", "`val` is not one value"),
        ("{rando: [1]}", "Did you mean `random`?"),
        ("{random: {from: 0, to: 1, step: 1e-30}}", "more than the limit"),
        ("{random: [1, 2]}\nexpect: x > 2", "give `random` a value that satisfies it"),
    ],
)
def test_invalid_random_values_are_located_errors(project, text, expected):
    assert expected in project.get_single_error(f"{HEAD}{BODY}variants: 2\nvalues:\n  x: {text}\n")


def format_threshold_chain(rng, source, peek):
    """Return a lesson whose test threshold depends on the value `x` through a random chain of definitions."""
    values, name = [f"x: {source}"], "x"
    for index in range(rng.randint(0, 3)):
        values.append(f"v{index}: " + rng.choice(["{} + 0", "max({}, 0)", "{} * (val.auc > 0)"]).format(name))
        name = f"v{index}"
    definitions, threshold = rng.choice(
        [
            ("", name),
            (f"rules:\n  r: {{data: val, require: threshold >= {name}, choose: lowest threshold}}\n", "r"),
            (f"metrics: {{gap: abs(threshold - {name})}}\nrules:\n  r: {{data: val, choose: lowest gap}}\n", "r"),
            (f"tables:\n  inner: {{for: {{k: [1]}}, columns: {{y: k * {name}}}}}\n", "max(inner.y)"),
        ]
    )
    dataset = rng.choice(["test", "alias"])
    return (
        f"{HEAD}  alias: {{from: test}}\nvalues:\n"
        + "".join(f"  {line}\n" for line in values)
        + f"measures:\n  m: {{data: {dataset}, threshold: '{threshold}', peek: {peek}}}\n"
        + definitions
        + "tables:\n" * ("tables" not in definitions)
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_leakage_guard_sees_through_a_table(project, seed):
    rng = random.Random(seed)
    series = rng.choice(["[3, 7]", "[7]", "{from: 3, to: 7, step: 2}"])
    variables, column = rng.choice([("", "m.recall"), (", model: [m]", "model.tp - 1")])
    table = f"  t: {{for: {{x: {series}{variables}}}, columns: {{y: {column}}}}}\n" + format_body("table: t")
    stderr = project.get_single_error(format_threshold_chain(random.Random(seed), 3, False) + table)
    assert "of `t`, where x = " in stderr
    assert "data leakage" in stderr
    assert project.render_lesson(format_threshold_chain(random.Random(seed), 3, True) + table).select("figure .stamp")
    table = table.replace("columns:", "peek: true, columns:")
    assert project.render_lesson(format_threshold_chain(random.Random(seed), 3, False) + table).select("figure .stamp")


@pytest.mark.parametrize("seed", range(8))
def test_the_leakage_guard_sees_through_a_slider(project, seed):
    block = random.Random(seed).choice(["grid: m", "metrics: m", "'a {{ m.recall }}'"])
    body = format_body(f"slider: {{vary: x, try: [7], body: [{block}]}}")
    stderr = project.get_single_error(format_threshold_chain(random.Random(seed), 3, False) + body)
    assert "at the stop x = 7" in stderr
    assert "data leakage" in stderr
    assert project.render_lesson(format_threshold_chain(random.Random(seed), 3, True) + body).select(".slider .stamp")


@pytest.mark.parametrize("seed", range(8))
def test_the_leakage_guard_sees_through_a_random_value(project, seed):
    body = "variants: 2\n" + format_body("a {{ m.recall }}")
    lesson = format_threshold_chain(random.Random(seed), "{random: [3, 7]}", False)
    assert "`m`, whose threshold is random, looks at many thresholds" in project.get_single_error(lesson + body)
    lesson = format_threshold_chain(random.Random(seed), "{random: [3, 7]}", True)
    assert project.render_lesson(lesson + body).select("article .stamp")


@pytest.mark.parametrize("threshold", ["t.rows.test.y", "max(t.y)", "sum(t.y > 0)", "mean(u.x)"])
def test_a_cell_from_test_rows_cannot_set_a_threshold(project, threshold):
    tables = (
        "tables:\n  t: {for: {d: [test]}, columns: {y: d.auc}}\n  u: {for: {x: {from: 0, to: test.auc, step: 1}}}\n"
    )
    lesson = HEAD + BODY + tables + "measures:\n"
    lesson += f"  m: {{data: val, threshold: {threshold}}}\n"
    assert "comes from test rows" in project.get_single_error(lesson)


def test_a_table_may_vary_other_values_at_one_test_threshold(project):
    lesson = HEAD + BODY + "values: {k: 1}\nmetrics: {loss: fp + k * fn}\n"
    lesson += "measures:\n  m: {data: test, threshold: 5}\n"
    values = project.list_values(lesson + "tables:\n  t: {for: {k: [2, 5]}, columns: {loss: m.loss}}\n")
    assert [values["t.rows.1.loss"], values["t.rows.2.loss"]] == ["3", "6"]


TEST_FILE_LESSON = """title: T
data:
  test: {file: ../t.csv, role: test, where: {split: t}}
  val: {file: ../t.csv, role: validation, where: {split: v}}
  hits: {from: test, where: {actual: 1}}
"""
SWEEPS = {
    "table": 'tables: {t: {for: {x: [0.5, 0.7]}, columns: {y: "EXPRESSION"}}}\nbody: [table: t]',
    "slider": 'values: {x: 0.5}\nbody: [slider: {vary: x, try: [0.5, 0.7], body: ["{{ EXPRESSION }}"]}]',
    "random": 'variants: 2\nvalues: {x: {random: [0.5, 0.7]}}\nbody: ["{{ EXPRESSION }}"]',
}


@pytest.fixture
def split_project(project):
    project.write("t.csv", "split,actual,score,rival\nt,1,.9,.6\nt,0,.2,.5\nt,1,.6,.1\nv,1,.8,.7\nv,0,.3,.4\n")
    return project


@pytest.mark.parametrize("sweep", SWEEPS)
def test_unread_column_of_test_rows_cannot_be_swept(split_project, sweep):
    lesson = TEST_FILE_LESSON + SWEEPS[sweep].replace("EXPRESSION", "sum(hits.columns.rival >= x)")
    assert "can apply any threshold to `hits.columns.rival`" in split_project.get_single_error(lesson)
    page = split_project.render_lesson(lesson.replace("{from: test,", "{from: test, peek: true,"))
    assert "not a clean test result" in page.get_text().lower()


@pytest.mark.parametrize(
    "expression",
    [
        "sum(test.columns.Score >= x)",
        "sum(shifted > x)",
        "sum(round(test.columns.rival - x + 0.5, 0))",
        "sum(max(test.columns.rival, x))",
        "mean(abs(test.columns.rival - x))",
        "quantile(hits.columns.rival, x)",
    ],
)
def test_no_operation_applies_a_threshold_to_test_rows(split_project, expression):
    lesson = TEST_FILE_LESSON + "values: {shifted: 2 * test.columns.rival}\n" + SWEEPS["table"]
    assert "can apply any threshold" in split_project.get_single_error(lesson.replace("EXPRESSION", expression))


def test_columns_of_test_rows_can_be_summarized(split_project):
    claims = [
        "mean(test.columns.rival) == 0.4",
        "sum(test.columns.rival * test.columns.actual) == 0.7",
        "max(hits.columns.score) == 0.9",
        "mean(val.columns.rival > median(test.columns.rival)) == 1/2",
    ]
    body = "body: [chart: {of: test.columns.rival, type: histogram}]"
    page = split_project.render_lesson(f"{TEST_FILE_LESSON}expect: {claims}\n{body}")
    assert "not a clean test result" not in page.get_text().lower()


def test_cutoff_score_of_test_rows_sets_no_threshold(split_project):
    rule = "rules: {r: {data: val, require: [threshold >= test.top.2.threshold], choose: highest f1}}\nbody: [Text.]"
    assert "comes from test rows" in split_project.get_single_error(TEST_FILE_LESSON + rule)
