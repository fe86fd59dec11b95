"""Expressions in the `costs` of rules and measures."""

import pytest

from project import format_body, get_table_rows

HEAD = """\
title: Costs
data:
  d: {actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0], scores: [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]}
  labelled: {actual: [1, 1, 0, 0], predicted: [1, 0, 1, 1]}
  test: {role: test, actual: [1, 0, 0], scores: [9, 2, 7]}
values: {price: 5}
"""


def test_costs_follow_a_varied_value(project):
    definitions = """\
rules:
  best: {data: d, costs: &costs {fp: 1, fn: price}, choose: lowest cost}
measures:
  scored: {data: d, threshold: 6, costs: *costs}
  predicted: {data: labelled, costs: *costs}
  typed: {counts: {tp: 1, fp: 3, fn: 2, tn: 4}, costs: {fp: 1, fn: 2 * price}}
tables:
  t:
    for: {price: [1, 5]}
    columns: {threshold: best.threshold, a: best.cost, b: scored.cost, c: predicted.cost, d: typed.cost}
"""
    page = project.render_lesson(HEAD + definitions + format_body("table: t"))
    assert get_table_rows(page.figure) == [["1", "9", "2", "3", "3", "7"], ["5", "4", "3", "7", "7", "23"]]


@pytest.mark.parametrize("section", ["rules", "measures"])
@pytest.mark.parametrize(
    ("cost", "expected"),
    [
        ("1 - price", "is not a valid cost"),
        ("sqrt(price)", "is not exact"),
        ("prise", "Did you mean `price`?"),
        ("test.auc", "comes from test rows, so it may not set a cost"),
    ],
)
def test_invalid_cost_is_rejected(project, section, cost, expected):
    option = "choose: lowest cost" if section == "rules" else "threshold: 5"
    definition = f"{section}:\n  x: {{data: d, {option}, costs: {{fp: 1, fn: {cost}}}}}\n"
    assert expected in project.get_single_error(HEAD + definition + format_body("Text."))


def test_dataset_cost_error_names_where_expressions_are_valid(project):
    head = HEAD.replace("d: {actual", "d: {costs: {fp: 1, fn: price}, actual", 1)
    assert "put `costs` on the rule or measure" in project.get_single_error(head + format_body("Text."))


@pytest.mark.parametrize(("data", "field"), [("labelled", "cost"), ("animals", "macro.cost")])
def test_measure_of_predicted_classes_has_the_provenance_of_its_costs(project, data, field):
    """Resampling `d` changes the cost, and through it the threshold of a measure on other rows."""
    datasets = """\
  animals: {actual: [cat, dog, fox, fox], predicted: [dog, dog, cat, fox]}
  other: {actual: [1, 0, 1, 0, 0], scores: [0.5, 2.5, 4.5, 6.5, 8.5]}
values:"""
    definitions = f"""\
measures:
  m: {{data: {data}, costs: {{fp: 0, fn: d.positives}}}}
  n: {{data: other, threshold: m.{field}}}
tables: {{t: {{resample: d, iterations: 100, columns: {{cost: m.{field}, threshold: n.threshold}}}}}}
expect: [sd(t.threshold) > 0, max(abs(t.threshold - t.cost)) < 0.000001]
"""
    project.write_lesson(HEAD.replace("values:", datasets) + definitions + format_body("Text."))
    project.build_successfully()
