"""Vectors and reducers, against NumPy and SciPy."""

import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import norm

from project import format_body, get_text, read_tree

HEAD = "title: Vectors\ndata:\n  d: {file: ../d.csv, flag: high}\n"
BODY = "body: [Text.]\n"
ORACLES = {
    "mean(X)": lambda x, y: x.mean(),
    "sum(X * Y - 2)": lambda x, y: (x * y - 2).sum(),
    "sd(X)": lambda x, y: x.std(ddof=1),
    "median(Y)": lambda x, y: np.median(y),
    "quantile(X, 0.9)": lambda x, y: np.quantile(x, 0.9),
    "quantile(Y / 3, 1/3)": lambda x, y: np.quantile(y / 3, 1 / 3),
    "quantile(X, 0) + quantile(X, 100%)": lambda x, y: x.min() + x.max(),
    "min(-X) + max(abs(Y))": lambda x, y: -x.max() + np.abs(y).max(),
    "mean(X > Y)": lambda x, y: (x > y).mean(),
    "sum(X >= median(X))": lambda x, y: (x >= np.median(x)).sum(),
    "sum((X <= 3) * (Y != 0))": lambda x, y: ((x <= 3) & (y != 0)).sum(),
    "mean(max(X - Y, 1))": lambda x, y: np.maximum(x - y, 1).mean(),
    "mean(ln(X) + sqrt(X) + X ^ 1.5 + 2 ^ Y)": lambda x, y: (np.log(x) + np.sqrt(x) + x**1.5 + 2**y).mean(),
    "sum(sqrt(X - min(X)) + (X - min(X)) ^ 0.5)": lambda x, y: 2 * np.sqrt(x - x.min()).sum(),
    "sum((-2) ^ (X > Y) + round(Y / 7, 1))": lambda x, y: ((-2) ** (x > y) + np.round(y / 7 + 1e-12 * y, 1)).sum(),
    "sd(probit(X / 10) * normal_cdf(Y))": lambda x, y: (norm.ppf(x / 10) * norm.cdf(y)).std(ddof=1),
}


def write_rows(project, **columns):
    rows = zip(*columns.values(), strict=True)
    lines = (f"{index % 2},{index},{','.join(map(str, row))}\n" for index, row in enumerate(rows))
    project.write("d.csv", f"actual,score,{','.join(columns)}\n" + "".join(lines))


def format_values(*expressions):
    return "values:\n" + "".join(f"  v{index}: {text}\n" for index, text in enumerate(expressions)) + BODY


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", ["d.columns.{}", "t.{}"])
def test_elementwise_operations_and_reducers_agree_with_numpy(project, seed, source):
    rng = random.Random(seed)
    size, decimal_places = rng.randint(2, 40), rng.choice([0, 2, 17])
    x = [round(rng.uniform(1, 9), decimal_places) for _ in range(size)]
    y = [round(rng.gauss(1, 3), decimal_places) for _ in range(size)]
    write_rows(project, x=x, y=y, n=range(size))
    selection = "sum(d.columns.y * (d.columns.n == {}))"
    table = f"tables:\n  t:\n    for: {{n: {list(range(size))}}}\n"
    table += f"    columns: {{x: {selection.format('n').replace('.y', '.x')}, y: {selection.format('n')}}}\n"
    expressions = [text.replace("X", source.format("x")).replace("Y", source.format("y")) for text in ORACLES]
    body = format_body(*(f"a {{{{ {text} | decimal(12) }}}}" for text in expressions))
    page = project.render_lesson(HEAD + table + body)
    actual = [float(get_text(paragraph)[2:]) for paragraph in page.select("article > p")]
    assert actual == pytest.approx([oracle(np.array(x), np.array(y)) for oracle in ORACLES.values()], abs=1e-9)


def test_decimal_columns_give_exact_results(project):
    write_rows(project, x=[0.1, 0.2, 0.3, 0.7], big=[10**15 - 1] * 4)
    expressions = ("sum(d.columns.x)", "sum(d.columns.x * 3 == 0.9)", "median(d.columns.x)", "sum(d.columns.big)")
    values = project.list_values(HEAD + format_values(*expressions, "mean(d.columns.x * d.columns.x)"))
    assert [values[f"v{index}"] for index in range(5)] == ["1.3", "1", "0.25", str(4 * 10**15 - 4), "0.1575"]


def test_an_undefined_element_makes_the_reduction_undefined(project):
    write_rows(project, x=[0, 1, 2])
    table = "tables:\n  t: {for: {x: [0, 1, 2]}}\n"
    for source in ("d.columns.x", "t.x"):
        for expression, reason in (("mean(1 / X > 0)", "divides by zero"), ("median(ln(X))", "has a logarithm")):
            claim = f"expect:\n  - {expression.replace('X', source)} == 0\n"
            assert reason in project.get_single_error(HEAD + table + claim + BODY)
        assert project.list_values(HEAD + table + format_values(f"quantile({source}, 2)"))["v0"] == "undefined"


def test_a_column_follows_where_groups_and_counts(project):
    write_rows(project, x=[1, 2, 4, 8], side=["a", "a", "b", "b"], copies=[1, 0, 3, 2])
    head = HEAD.replace("flag:", "columns: {group: side, count: copies}, flag:")
    head += "  part: {from: d, where: {side: b}}\n"
    expressions = (
        "mean(d.columns.x)",
        "sum(part.columns.x)",
        "max(d.groups.a.columns.x)",
        "sum(v4)",
        "d.columns.x - 4",
    )
    values = project.list_values(head + format_values(*expressions))
    assert [Fraction(values[f"v{index}"]) for index in range(4)] == [Fraction(29, 6), 28, 1, 5]


def test_a_data_column_reaches_the_site_only_where_it_is_shown(project):
    write_rows(project, salary=[48151, 62342, 71717])
    quiz = "quiz: {ask: What is it?, answer: sum(d.columns.salary) / 10}"
    lesson = HEAD + "values: {pay: d.columns.salary}\n" + format_body("a {{ sum(pay) }}", quiz, "rows: d")
    project.render_lesson(lesson)
    published = b"".join(read_tree(project.out).values()).decode(errors="ignore").replace(",", "")
    assert "182210" in published
    assert "62342" not in published + str(project.list_values(lesson))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("mean(d.columns.agee)", "Did you mean `age`?"),
        ("mean(d.columns.name)", "the column `name` is not numeric"),
        ("mean(d.columns.gaps)", "(line 3 of "),
        ("sum(d.columns.age + t.x)", "needs vectors of one length; got 2 and 3"),
        ("quantile(0.5, d.columns.age)", "`quantile` reduces one vector"),
        ("quantile(d.columns.age)", "Write `quantile(x, 0.9)`"),
        ("mean(d.columns)", "is not one value"),
        ("mean(typed.columns.age)", "`typed` is an inline dataset"),
        ("mean(weighted.columns.age)", "has weights"),
    ],
)
def test_invalid_vectors_are_located_errors(project, expression, expected):
    write_rows(project, age=[30, 40, 50], name=["a", "b", "c"], gaps=[1, "", 3])
    head = HEAD + "  typed: {actual: [1, 0], scores: [2, 1]}\n"
    head += "  weighted: {file: ../d.csv, columns: {weight: age}, flag: high}\ntables:\n  t: {for: {x: [1, 2]}}\n"
    stderr = project.get_single_error(head + format_values(expression))
    assert "a.yaml:9:" in stderr
    assert expected in stderr
