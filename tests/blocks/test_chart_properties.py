"""Seeded property tests: the marks in a chart's SVG give the values that it was drawn from."""

import random
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from sklearn import metrics

from blocks.chart_reader import TRANSFORMS, ChartReader, parse_subpaths
from project import format_body, get_text

SCALES = list(TRANSFORMS)
PIXEL_TOLERANCE = 0.4
"""Marks and ticks are each rounded to 0.1 px, and the error grows beyond the outermost ticks."""


def draw_values(rng, scale, count):
    magnitude = 10.0 ** rng.randint(-4, 6)
    draw = {
        "linear": lambda: rng.uniform(-1, 2) * magnitude,
        "log": lambda: 10 ** rng.uniform(-2, 2) * magnitude,
        "probit": lambda: rng.uniform(0.002, 0.998),
    }[scale]
    return list({float(f"{draw():.3g}") for _ in range(count)})


def format_table(xs, ys):
    """Return a lesson whose table `t` has the rows (`x`, `y`)."""
    formula = " + ".join(f"({y!r}) * (x == {x!r})" for x, y in zip(xs, ys, strict=True))
    return f"title: t\ntables:\n  t: {{for: {{x: {xs}}}, columns: {{y: {formula}}}}}\n"


def format_scored_lesson(rng, row_count):
    actual = [int(rng.random() < 0.3) for _ in range(row_count)]
    scores = [round(rng.gauss(label, 1), 1 if row_count < 100 else 6) for label in actual]
    return actual, scores, f"title: t\ndata: {{d: {{actual: {actual}, scores: {scores}, flag: high}}}}\n"


@pytest.mark.parametrize(("x_scale", "y_scale"), list(product(SCALES, SCALES)))
@pytest.mark.parametrize("seed", range(2))
def test_each_type_of_mark_is_at_the_table_values(project, x_scale, y_scale, seed):
    rng = random.Random(f"{x_scale}{y_scale}{seed}")
    xs, ys = zip(*zip(draw_values(rng, x_scale, 8), draw_values(rng, y_scale, 8), strict=False), strict=True)
    axes = f"x_axis: {{scale: {x_scale}}}, y_axis: {{scale: {y_scale}}}"
    blocks = (f"chart: {{of: t, type: {kind}, {axes}}}" for kind in ("line", "step", "area", "scatter", "bar"))
    figures = project.render_lesson(format_table(list(xs), ys) + format_body(*blocks)).select("figure")
    line, step, area, scatter, bar = (ChartReader(figure, x_scale, y_scale) for figure in figures)

    def assert_at_values(reader, positions):
        expected = [(reader.locate_value(0, x), reader.locate_value(1, y)) for x, y in sorted(zip(xs, ys, strict=True))]
        np.testing.assert_allclose(positions, expected, atol=PIXEL_TOLERANCE)

    assert_at_values(line, *parse_subpaths(line.svg.select_one(".curve")))
    assert_at_values(area, *parse_subpaths(area.svg.select_one(".curve")))
    [corners] = parse_subpaths(step.svg.select_one(".curve"))
    assert_at_values(step, corners[::2])
    assert corners[1::2] == [(after[0], before[1]) for before, after in pairwise(corners[::2])]
    assert_at_values(scatter, [center for [center] in parse_subpaths(scatter.svg.select_one(".symbols"))])
    bar_ends = []
    for polygon, (_, y) in zip(
        parse_subpaths(bar.svg.select_one(".bars")), sorted(zip(xs, ys, strict=True)), strict=True
    ):
        (left, top), (right, bottom) = np.min(polygon, axis=0), np.max(polygon, axis=0)
        bar_ends.append(((left + right) / 2, top if y > 0 else bottom))
    assert_at_values(bar, bar_ends)


@pytest.mark.parametrize("seed", range(6))
def test_a_clipped_line_is_the_part_of_the_line_inside_the_frame(project, seed):
    rng = random.Random(seed)
    xs, ys = list(range(10)), [rng.randint(-30, 30) * 2 + 1 for _ in range(10)]
    block = "chart: {of: t, x_axis: {from: 0.5, to: 8.5}, y_axis: {from: -20, to: 20}}"
    reader = ChartReader(project.render_lesson(format_table(xs, ys) + format_body(block)))
    subpaths = reader.read_subpaths()
    for x in np.linspace(0.51, 8.49, 400):
        expected = np.interp(x, xs, ys)
        drawn = [np.interp(x, *zip(*path, strict=True)) for path in subpaths if path[0][0] <= x <= path[-1][0]]
        if abs(abs(expected) - 20) > 1:
            assert drawn == ([pytest.approx(expected, abs=0.5)] if abs(expected) < 20 else [])


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("row_count", [60, 3000])
def test_a_histogram_has_numpy_counts(project, scale, row_count):
    rng = random.Random(row_count)
    values = [round(rng.betavariate(2, 5), 2) or 0.01 for _ in range(row_count)]
    project.write("v.csv", "actual,score,v\n" + "".join(f"{n % 2},{n % 2},{v}\n" for n, v in enumerate(values)))
    block = f"chart: {{of: d.columns.v, x_axis: {{scale: {scale}}}}}"
    page = project.render_lesson("title: t\ndata: {d: {file: /v.csv}}\n" + format_body(block))
    descriptions = [description.split(": ") for description in get_text(page.desc).split(". ")[1:]]
    bars = ChartReader(page, scale).read_subpaths(".bars")
    assert sum(int(count.rstrip(".")) for _, count in descriptions) == row_count
    for bar, (interval, count) in zip(bars, descriptions, strict=True):
        low, high = map(float, interval.split(" to "))
        is_last = bar is bars[-1]
        expected = np.histogram(values, [low, high] if is_last else [low, high, np.inf])[0][0]
        assert int(count.rstrip(".")) == expected
        assert [*np.min(bar, axis=0), *np.max(bar, axis=0)][::2] == pytest.approx([low, high], abs=0.003)
        assert np.max(bar, axis=0)[1] == pytest.approx(expected, abs=row_count / 2000)


@pytest.mark.parametrize("seed", range(4))
def test_the_hull_is_scipys_and_interpolated_precision_is_the_running_maximum(project, seed):
    actual, scores, head = format_scored_lesson(random.Random(seed), 50)
    head += "measures: {paper: {counts: {tp: 7, fn: 3, fp: 2, tn: 18}}}\n"
    page = project.render_lesson(
        head + format_body("roc: {of: [d, paper], hull: true}", "pr: {of: d, interpolated: true}")
    )
    roc, pr = map(ChartReader, page.select("figure"))
    fpr, tpr, _ = metrics.roc_curve(actual, scores)
    points = np.array([*zip(fpr, tpr, strict=True), (0.1, 0.7), (1, 0)])
    expected = sorted(map(tuple, points[[i for i in ConvexHull(points).vertices if i < len(points) - 1]]))
    np.testing.assert_allclose(roc.read_points(index=1), expected, atol=0.002)
    np.testing.assert_allclose(roc.read_markers(), [(0.1, 0.7)], atol=0.002)

    precision, recall = (values[:-1] for values in metrics.precision_recall_curve(actual, scores)[:2])
    steps = [(start, end) for start, end in pairwise(pr.read_points(index=1)) if start[0] != end[0]]
    for level in np.arange(0.5, sum(actual)) / sum(actual):
        [height] = [start[1] for start, end in steps if start[0] < level < end[0]]
        assert height == pytest.approx(precision[recall >= level].max(), abs=0.002)


@pytest.mark.parametrize("flag", ["high", "low"])
@pytest.mark.parametrize(("row_count", "is_weighted"), [(1500, False), (3000, True), (40_000, False)])
def test_the_envelopes_of_a_sampled_curve_cover_every_threshold(project, row_count, is_weighted, flag):
    rng = np.random.default_rng(row_count)
    actual, weights = rng.random(row_count) < 0.6, rng.integers(1, 60 if is_weighted else 2, row_count)
    scores = rng.normal(actual, 1.0)
    rows = zip(actual * 1, scores if flag == "high" else -scores, weights, strict=True)
    project.write("rows.csv", "actual,score,w\n" + "".join(f"{a},{s},{w}\n" for a, s, w in rows))
    columns = ", columns: {weight: w}" * is_weighted
    head = f"title: T\ndata: {{d: {{file: ../rows.csv, flag: {flag}{columns}}}}}\n"
    page = project.render_lesson(head + format_body("roc: {of: d, hull: true}", "pr: {of: d, interpolated: true}"))
    roc, pr = map(ChartReader, page.select("figure"))

    fpr, tpr, _ = metrics.roc_curve(actual, scores, sample_weight=weights)
    points = np.array([*zip(fpr, tpr, strict=True), (1, 0)])
    expected = sorted(map(tuple, points[[i for i in ConvexHull(points).vertices if i < len(points) - 1]]))
    np.testing.assert_allclose(roc.read_points(index=1), expected, atol=0.001)

    precision, recall, _ = metrics.precision_recall_curve(actual, scores, sample_weight=weights)
    steps = [(start, end) for start, end in pairwise(pr.read_points(index=1)) if end[0] - start[0] > 0.001]
    assert 50 < len(steps) < 1000
    for start, end in steps:
        for level in (start[0] + 0.0004, end[0] - 0.0004):
            assert start[1] == pytest.approx(precision[:-1][recall[:-1] >= level].max(), abs=0.003)


@pytest.mark.parametrize(("axis", "scale"), [("{to: 0.02}", "linear"), ("{scale: log}", "log")])
def test_a_magnified_roc_curve_of_many_rows_keeps_its_detail(project, axis, scale):
    actual, scores, head = format_scored_lesson(random.Random(0), 6000)
    reader = ChartReader(project.render_lesson(head + format_body(f"roc: {{of: d, x_axis: {axis}}}")), scale)
    fpr, tpr, _ = metrics.roc_curve(actual, scores, drop_intermediate=False)
    drawn = reader.read_points()
    for level in (np.arange(1, 30) + 0.5) / actual.count(0):
        assert np.interp(level, *drawn.T) == pytest.approx(np.interp(level, fpr, tpr), abs=0.004)
