"""Every metric in every block that takes `show`."""

import pytest

from project import UNEVEN, format_body, get_text
from tallybook.lesson.resolution.metric_values import DATASET_FIELDS
from tallybook.stats.metric_registry import METRIC_PARAMETERS, METRICS

HEAD = """\
title: Show
data:
  d: {actual: [1, 1, 0, 1, 0, 0], scores: [.9, .8, .7, .4, .3, .1], costs: {fp: 1, fn: 5}}
  e: {actual: [1, 0, 0, 1], scores: [.9, .6, .5, .2], costs: {fp: 1, fn: 5}}
  labels: {actual: [a, b, c, a], predicted: [a, c, c, b]}
metrics: {profit: 3 * tp - fp, hits: tp, constant: 2}
rules: {r: {data: d, try: [.8, .4], choose: highest f1}}
measures:
  m: {data: d, threshold: .5}
  frozen: {data: e, threshold: r}
  multiclass: {data: labels}
  rates: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}, costs: {fp: 1, fn: 5}}
"""
BLOCKS = [
    "metrics: {of: m, interval: true",
    "metrics: {of: rates",
    "metrics: {of: multiclass, interval: true",
    "compare: {of: [m, frozen], interval: true",
    "compare: {of: multiclass.classes, interval: true",
    "compare: {of: [multiclass], interval: true",
    "rule: {of: r",
    "sweep: {of: e",
    "protocol: {of: frozen",
    "tradeoff: {of: m",
    "lab: {of: d, try: [.4, 1]",
    "lab: {of: d, try: [.4, 1], rule: r",
    "lab: {of: [d, e], try: [.4, 1]",
    "lab: {of: m, vary: prevalence, try: [0, .5]",
    "script: {of: e",
    "script: {of: labels",
]
METRIC_NAMES = [*METRICS, "profit", "hits", "constant"]


@pytest.mark.parametrize("block", BLOCKS)
def test_every_metric_renders_alone_and_together(project, block):
    has_costs = "multiclass" not in block and "labels" not in block
    metric_names = [name for name in METRIC_NAMES if has_costs or name != "cost"]
    selections = [*metric_names, ", ".join(metric_names)]
    project.write_lesson(HEAD + format_body(*(f"{block}, show: [{names}]}}" for names in selections)))
    project.build_successfully()
    assert (project.out / "lessons/a.html").read_text().count("<figure") == len(selections)


@pytest.mark.parametrize("block", [*BLOCKS, "compare: {of: [d, e]"])
def test_other_field_names_render_or_give_a_located_error(project, block):
    names = sorted({*DATASET_FIELDS, *METRIC_PARAMETERS, "nonsense"} - METRICS.keys())
    project.write_lesson(HEAD + format_body(*(f"{block}, show: [{name}]}}" for name in names)))
    diagnostics = project.check().diagnostics
    assert any("nonsense" in diagnostic for diagnostic in diagnostics)
    assert all("a.yaml:" in diagnostic for diagnostic in diagnostics)


def test_a_lab_shows_a_cell(project):
    page = project.render_lesson(UNEVEN + format_body("lab: {of: d, start: 6, show: [fp, recall]}"))
    assert [get_text(tile) for tile in page.select(".tiles button")] == ["FP 2", "Recall 3/4"]
