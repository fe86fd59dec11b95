"""Work that is repeated for each row of a table, or for each resample."""

from unittest.mock import Mock

import numpy as np
import pytest

from project import UNEVEN, get_text, run
from tallybook import limits
from tallybook.lesson.resampling import intervals
from tallybook.lesson.resolution import values, vectors

TABLES = """\
title: Reductions
values: {k: 1}
tables:
  squares: {for: {x: [1, 2, 6]}, columns: {y: k * x * x}}
  t: {for: {%s: [1, 2, 3]}, columns: {z: sum(squares.y * %s)}}
body: [x]
"""
CLASSES = """\
title: Classes
data:
  d: {file: ../classes.csv, columns: {scores: p_*}}
measures: {m: {data: d}}
"""
CLASS_ROWS = "actual,p_a,p_b,p_c\n" + "a,.5,.3,.2\nb,.2,.5,.3\nc,.1,.2,.7\nb,.6,.3,.1\nc,.2,.5,.3\n" * 4


def list_cells(project, lesson):
    lines = run("values", project.write_lesson(lesson)).out.splitlines()
    return [line.partition(" = ")[2] for line in lines if line.startswith("t.rows.") and ".z " in line]


def test_reduction_follows_its_operands_in_each_row(project):
    assert list_cells(project, TABLES % ("n", "n")) == ["41", "82", "123"]
    assert list_cells(project, TABLES % ("k", "2")) == ["82", "164", "246"]


def test_constant_reduction_is_computed_once(project, monkeypatch):
    monkeypatch.setattr(vectors, "apply_operator", spy := Mock(wraps=vectors.apply_operator))
    assert list_cells(project, TABLES % ("n", "2")) == ["82"] * 3
    assert [call.args[0] for call in spy.call_args_list].count("sum") == 1


@pytest.mark.parametrize(
    ("series", "formula", "expected"),
    [
        ("{from: 1, to: 9, step: 1}", "x / 10", "20.0%"),
        ("{from: 0, to: 0.4, step: 0.2}", "x / (1 - x)", "0.25"),  # odds, although the first row is an integer
        ("{from: 0.4, to: 0, step: 0.2}", "x * m.recall", "15.0%"),
        ("{from: 0%, to: 40%, step: 20%}", "1 - x", "80.0%"),
    ],
)
def test_a_column_over_a_range_has_the_unit_of_its_typed_formula(project, series, formula, expected):
    table = f"tables: {{t: {{for: {{x: {series}}}, columns: {{y: {formula}}}}}}}\n"
    page = project.render_lesson(UNEVEN + table + "format: percent\nbody: ['Cell {{ t.rows.2.y }}.']\n")
    assert f"Cell {expected}." in get_text(page.article)


def test_a_column_over_a_range_infers_its_quantity_once(project, monkeypatch):
    monkeypatch.setattr(values, "infer_quantity", spy := Mock(wraps=values.infer_quantity))
    table = "tables: {t: {for: {x: {from: 1, to: 50, step: 1}}, columns: {z: 17 * x + 23}}}\n"
    assert list_cells(project, f"title: Line\n{table}body: [x]\n") == [str(17 * x + 23) for x in range(1, 51)]
    assert spy.call_count == 1


def test_values_summarizes_a_long_table_of_resamples(project):
    lesson = UNEVEN + "tables: {boot: {resample: d, iterations: 1001, columns: {n: m.flagged}}}\nbody: [x]\n"
    cells = [int(text) for path, text in project.list_values(lesson).items() if path.startswith("boot.rows.")]
    lines = [line for line in run("values", project.write_lesson(lesson)).out.splitlines() if "boot" in line]
    assert len(cells) == 1001
    assert lines == [
        "# boot.rows: 1,001 resamples, which only --json lists",
        *(f"quantile(boot.n, {level}) = {np.quantile(cells, level):g}" for level in (0.025, 0.5, 0.975)),
    ]


def test_multiclass_metrics_share_one_pass_over_the_resamples(project, monkeypatch):
    monkeypatch.setattr(intervals, "DEFAULT_RESAMPLE_COUNT", 50)
    monkeypatch.setattr(intervals, "evaluate_resamples", spy := Mock(wraps=intervals.evaluate_resamples))
    project.write("classes.csv", CLASS_ROWS)
    project.write_lesson(CLASSES + "body: [metrics: {of: m, interval: true}]\n")
    assert run("check", project.content).status == 0 and spy.call_count == 1


def test_a_sliders_stops_count_against_the_limit_of_resamples(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RESAMPLED_VALUES", 5_000)
    lesson = """\
title: Stops
data: {d: {actual: [1, 1, 0, 1, 0, 0], scores: [6, 5, 4, 3, 2, 1]}}
values: {cutoff: 3}
measures: {moving: {data: d, threshold: cutoff}, fixed: {data: d, threshold: 3}}
body: [slider: {vary: cutoff, try: [2, 3, 4], body: ['{{ moving.tp }} and {{ %s.f1 | interval }}']}]
"""
    project.render_lesson(lesson % "fixed")
    assert "would compute 6,000 values, past the limit of 5,000" in project.get_single_error(lesson % "moving")


def test_resampled_pairwise_auc_counts_each_pair_against_the_limit(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RESAMPLED_VALUES", 10_000)
    project.write("classes.csv", CLASS_ROWS)
    error = project.get_single_error(CLASSES + "body: ['{{ d.pairwise_auc | interval }}']\n")
    assert "would compute 14,000 values" in error  # 2,000 resamples of the path and of 6 ordered pairs
