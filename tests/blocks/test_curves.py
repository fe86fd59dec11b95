"""Curves, read back from their own axes and compared with independent counts."""

import random
import re
from itertools import pairwise

import pytest
from sklearn import metrics

from blocks.chart_reader import ChartReader
from project import UNEVEN, format_body, get_text

ACTUAL, SCORES = [1, 1, 0, 1, 0, 0, 1, 0, 0, 0], [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]


def read_curve_points(svg, index=0):
    """Return the points of a curve, without the corners of its steps."""
    is_stepped = "V" in svg.select(".curve")[index]["d"]
    return list(map(tuple, ChartReader(svg.parent).read_points(index=index)[:: 1 + is_stepped]))


def approximate_points(points):
    return [pytest.approx(point, abs=0.005) for point in points]


def read_marked_point(svg):
    return tuple(ChartReader(svg.parent).read_markers()[0])


def test_the_roc_curve_has_false_positive_rate_across_and_recall_up(project):
    figure = project.render_lesson(UNEVEN + format_body("roc: m")).select_one("figure")
    fprs, tprs, _ = metrics.roc_curve(ACTUAL, SCORES, drop_intermediate=False)
    assert read_curve_points(figure.svg) == approximate_points(zip(fprs, tprs, strict=True))
    assert [read_marked_point(figure.svg)] == approximate_points([(2 / 6, 3 / 4)])
    titles = {"rotate" in item.get("transform", ""): get_text(item) for item in figure.select(".axis-title")}
    assert titles == {False: "False positive rate", True: "Recall"}


def test_the_pr_curve_has_recall_across_and_precision_up(project):
    figure = project.render_lesson(UNEVEN + format_body("pr: m")).select_one("figure")
    tprs, fprs, _ = metrics.precision_recall_curve(ACTUAL, SCORES)
    assert read_curve_points(figure.svg) == approximate_points(list(zip(fprs, tprs, strict=True))[-2::-1])
    assert [read_marked_point(figure.svg)] == approximate_points([(3 / 4, 3 / 5)])


def test_each_curve_names_its_own_area(project):
    roc, pr = project.render_lesson(UNEVEN + format_body("roc: d", "pr: d")).select("figure .legend")
    assert (metrics.roc_auc_score(ACTUAL, SCORES), metrics.average_precision_score(ACTUAL, SCORES)) == pytest.approx(
        (5 / 6, 93 / 112)
    )
    assert "AUC 5/6" in get_text(roc)
    assert "Average precision 93/112" in get_text(pr)


def test_the_tradeoff_gives_each_metric_at_each_threshold(project):
    figure = project.render_lesson(UNEVEN + format_body("tradeoff: d")).select_one("figure")
    assert [get_text(item) for item in figure.select(".legend li")] == ["Precision", "Recall"]
    for index, oracle in enumerate((metrics.precision_score, metrics.recall_score)):
        heights = {round(x, 1): y for x, y in read_curve_points(figure.svg, index)}
        for threshold in SCORES:
            expected = oracle(ACTUAL, [int(score >= threshold) for score in SCORES])
            assert heights[threshold] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("options", "scale", "flag", "expected_ends"),
    [
        ("show: fpr, x_axis: {scale: probit, from: 0.01, to: 0.99}", "probit", "high", [(0.01, 1), (0.99, 0)]),
        ("show: npv", "linear", "high", [(0.1, 1), (1, 3 / 5)]),
        ("show: npv", "linear", "low", [(0.9, 0), (0, 3 / 5)]),
    ],
)
def test_steps_span_every_threshold_at_which_the_metric_is_defined(project, options, scale, flag, expected_ends):
    data = f"data: {{d: {{actual: [1, 0, 1, 0, 0], scores: [0.9, 0.7, 0.6, 0.5, 0.1], flag: {flag}}}}}\n"
    page = project.render_lesson("title: A\n" + data + format_body(f"tradeoff: {{of: d, {options}}}"))
    first, *_, last = ChartReader(page.figure, x_scale=scale).read_points()
    assert [tuple(first), tuple(last)] == approximate_points(expected_ends)


def test_the_histogram_follows_the_counts(project):
    piles = {1: {0: 10, 5: 40, 10: 80}, 0: {0: 300, 5: 150, 10: 30}}
    rows = [(actual, score) for actual, pile in piles.items() for score, count in pile.items() for _ in range(count)]
    random.Random(1).shuffle(rows)
    actual, scores = map(list, zip(*rows, strict=True))
    page = project.render_lesson(
        f"title: t\ndata: {{d: {{actual: {actual}, scores: {scores}}}}}\n" + format_body("strip: d")
    )
    for strip, pile in zip(page.select("figure svg svg"), piles.values(), strict=True):
        bars = strip.select(".bar")
        heights = [float(bar["height"]) for bar in bars]
        assert [height / max(heights) for height in heights] == pytest.approx(
            [count / max(pile.values()) for count in pile.values()], abs=0.02
        )
        assert all(left < right for left, right in pairwise(float(bar["x"].rstrip("%")) for bar in bars))


def test_gains_and_lift_are_drawn_against_the_flagged_rate(project):
    blocks = (f"tradeoff: {{of: m, against: flagged_rate, show: {name}}}" for name in ("recall", "lift"))
    gains, lift = project.render_lesson(UNEVEN + format_body(*blocks)).select("figure")
    assert read_curve_points(gains.svg) == approximate_points(
        [(n / 10, sum(ACTUAL[:n]) / 4) for n in range(10, -1, -1)]
    )
    assert read_curve_points(lift.svg) == approximate_points(
        [(n / 10, sum(ACTUAL[:n]) / n / 0.4) for n in range(10, 0, -1)]
    )
    assert "At threshold 6: flagged rate 1/2 and recall 3/4" in get_text(gains.select_one(".legend"))


def test_a_metric_of_the_threshold_slopes_between_scores(project):
    head = UNEVEN + "metrics: {net: tp - threshold / 2}\n"
    points = read_curve_points(
        project.render_lesson(head + format_body("tradeoff: {of: d, show: net}")).select_one("figure svg")
    )
    assert pytest.approx((4, 4 - 2), abs=0.02) in points
    assert pytest.approx((4, 3 - 2), abs=0.02) in points
    assert pytest.approx((5, 3 - 2.5), abs=0.02) in points


def test_a_cost_lab_charts_the_cost_and_no_lab_names_an_area(project):
    head = UNEVEN.replace("data:\n", "data:\n  dear: {from: d, costs: {fp: 1, fn: 5}}\n")
    cost, *others = project.render_lesson(
        head + format_body("lab: {of: dear, start: 7}", "lab: d", "lab: {of: d, curve: roc}")
    ).select(".lab")
    svg = cost.select_one(".plot-picture")
    heights = {round(x, 1): round(y) for x, y in read_curve_points(svg)}
    assert [heights[score] for score in SCORES] == [5 * ACTUAL[n:].count(1) + ACTUAL[:n].count(0) for n in range(1, 11)]
    assert read_marked_point(svg) == pytest.approx((7, 6), abs=0.02)
    for lab in others:
        assert not re.search("AUC|verage precision", str(lab))
        assert "This threshold" in get_text(lab.select_one(".legend"))


def test_long_labels_wrap_at_words_and_lose_nothing(project):
    label = "needs urgent follow-up by a specialist in the outpatient department of the teaching hospital"
    head = UNEVEN.replace("    scores", f"    labels: {{positive: {label}, negative: Unbedenklichkeit}}\n    scores")
    for svg in project.render_lesson(head + format_body("grid: m", "strip: m")).select("figure > svg"):
        names = [get_text(item).replace("- ", "-") for item in svg.select(".class-name")]
        assert any(label in name for name in names)
        assert any("Unbedenklichkeit" in name for name in names)
        assert "…" not in get_text(svg)


def test_the_areas_in_a_key_share_one_format(project):
    data = {"a": ([1, 0, 1], [3, 2, 1]), "b": ([n % 2 for n in range(70)], [n**3 % 101 for n in range(70)])}
    sets = ", ".join(
        f"{name}: {{actual: {actual}, scores: {scores}, flag: high}}" for name, (actual, scores) in data.items()
    )
    key = project.render_lesson(f"title: t\ndata: {{{sets}}}\n" + format_body("roc: [a, b]")).select_one(".legend").text
    assert "AUC 0.500" in key and "/" not in key
