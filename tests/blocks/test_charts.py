"""`chart`, `panels`, and the axes and annotations that every chart takes."""

import json
import tarfile
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binomtest

from blocks.chart_reader import ChartReader, parse_subpaths
from project import ROOT, UNEVEN, format_body, get_text, run

ACTUAL, SCORES = [1, 1, 0, 1, 0, 0, 1, 0, 0, 0], [0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
HEAD = f"""\
title: Charts
data:
  d: {{actual: {ACTUAL}, scores: {SCORES}, groups: [a, b, a, a, b, a, b, b, a, b]}}
  e: {{from: d, scores: {SCORES[3:] + SCORES[:3]}, flag: high}}
  held: {{actual: [1, 0, 1], scores: [.9, .8, .1], role: test}}
metrics: {{benefit: tp / total - fp / total * threshold / (1 - threshold)}}
values: {{k: 2}}
measures:
  m: {{data: d, threshold: 0.5}}
  paper: {{counts: {{tp: 7, fn: 3, fp: 2, tn: 18}}, title: Paper}}
  peeked: {{data: held, threshold: 0.5, peek: true}}
tables:
  t: {{for: {{x: {{from: 0, to: 6, step: 1}}}}, columns: {{square: k * x^2, pole: 1 / (x - 3)}}}}
  groups: {{for: {{g: m.groups}}, columns: {{recall: g.recall, fp: g.fp}}}}
  pairs: {{for: {{x: [1, 2, 3], slope: [1, 5]}}, columns: {{y: slope * x}}}}
  wide: {{for: {{x: [1, 2], n: {{from: 1, to: 17, step: 1}}}}, columns: {{y: n * x}}}}
"""


def render_figure(project, block, head=HEAD):
    return project.render_lesson(head + format_body(block)).select_one("figure")


def list_legend_entries(figure):
    return [get_text(item) for item in figure.select(".legend span")]


def test_an_undefined_value_is_a_gap(project):
    subpaths = ChartReader(render_figure(project, "chart: {of: t, y: pole}")).read_subpaths()
    assert [[round(x) for x, _ in subpath] for subpath in subpaths] == [[0, 1, 2], [4, 5, 6]]


def test_the_default_y_range_fits_the_x_range(project):
    reader = ChartReader(render_figure(project, "chart: {of: t, y: square, x_axis: {to: k + 0.5}}"))
    assert reader.read_range(0) == pytest.approx([0, 2.5], abs=0.01)
    assert reader.read_range(1) == pytest.approx([0, 14], abs=0.05)
    assert reader.read_points()[-1] == pytest.approx((2.5, 13), abs=0.02)


def test_a_second_variable_splits_the_rows_into_series(project):
    figure = render_figure(project, "chart: pairs")
    assert list_legend_entries(figure) == ["Slope = 1", "Slope = 5"]
    np.testing.assert_allclose(ChartReader(figure).read_points(index=1), [(1, 5), (2, 10), (3, 15)], atol=0.02)


def test_bars_of_names_have_their_categories_and_wilson_intervals(project):
    figure = render_figure(project, "chart: {of: groups, y: recall, interval: true}")
    reader = ChartReader(figure)
    assert [get_text(label) for label in figure.select(".category")] == ["a", "b"]
    bars, whiskers = (parse_subpaths(figure.select_one(selector)) for selector in (".bars", ".whiskers"))
    for bar, whisker, label, hits in zip(bars, whiskers, figure.select(".category tspan"), (2, 1), strict=True):
        assert np.mean(bar, axis=0)[0] == pytest.approx(float(label["x"]), abs=0.1)
        assert reader.read_value(1, bar[1][1]) == pytest.approx(hits / 2, abs=0.002)
        expected = binomtest(hits, 2).proportion_ci(method="wilson")
        assert [reader.read_value(1, y) for _, y in whisker] == pytest.approx(expected, abs=0.002)
    assert "b: 1/2 (0.09 to 0.91)" in get_text(figure.desc)


def test_long_category_names_turn_the_bars_sideways(project):
    head = HEAD.replace("[a, b, a, a, b, a, b, b, a, b]", str(["Donaudampfschifffahrtsgesellschaft"] * 3 + ["b"] * 7))
    figure = render_figure(project, "chart: {of: groups, y: fp}", head)
    bar_ends = [ChartReader(figure).read_value(0, max(bar)[0]) for bar in parse_subpaths(figure.select_one(".bars"))]
    assert sorted(bar_ends) == pytest.approx([1, 2], abs=0.01)


def test_truncated_bars_and_hidden_points_are_stated(project):
    text = get_text(render_figure(project, "chart: {of: t, type: bar, y: square, y_axis: {from: 5, to: 40}}"))
    assert "axis does not start at 0" in text and "4 values are outside the axes" in text


def test_a_histogram_counts_only_the_values_within_its_limits(project):
    head = HEAD + "  sevenths: {for: {n: {from: 0, to: 20, step: 1}}, columns: {y: n / 7}}\n"
    figure = render_figure(project, "chart: {of: sevenths, type: histogram, x_axis: {from: 0.2, to: 2.2}}", head)
    assert sum(round(bar[1][1]) for bar in ChartReader(figure).read_subpaths(".bars")) == 14
    assert get_text(figure.select_one(".plot-notes")) == "7 values are outside the axes."


def test_many_bootstrap_intervals_are_rejected(project):
    head = HEAD + "  many: {for: {n: {from: 1, to: 101, step: 1}}, columns: {y: n * m.f1}}\n"
    stderr = project.get_single_error(head + format_body("chart: {of: many, interval: true}"))
    assert "limit is 100 points with bootstrap intervals" in stderr


def test_a_long_line_has_a_confidence_band(project):
    head = HEAD + "  flat: {for: {n: {from: 1, to: 13, step: 1}}, columns: {y: m.recall}}\n"
    band = ChartReader(render_figure(project, "chart: {of: flat, interval: true}", head)).read_points(".region")
    low, high = binomtest(3, 4).proportion_ci(method="wilson")
    np.testing.assert_allclose(band[:, 1], [low] * 13 + [high] * 13, atol=0.002)


def test_a_broken_axis_says_so(project):
    head = "title: t\ndata: {far: {actual: [1, 1, 0, 1, 0, 0], scores: [1000000, 0.9, 0.7, 0.5, 0.3, 0.1]}}\n"
    page = project.render_lesson(head + format_body("tradeoff: far", "tradeoff: {of: far, x_axis: {to: 1}}"))
    figures = page.select("figure")
    assert [("the axis jumps" in get_text(each), bool(each.select(".gap"))) for each in figures] == [
        (True,) * 2,
        (False,) * 2,
    ]


def test_no_two_legend_entries_differ_only_in_color(project):
    head = HEAD.replace("to: 17", "to: 16")
    lines = render_figure(project, "chart: wide", head).select(".legend li")
    assert len({(item["class"][0], str(item.select(".symbols"))) for item in lines}) == 16
    head = HEAD.replace("to: 17", "to: 8")
    assert (
        len(
            {
                str(item.svg)
                for item in render_figure(project, "chart: {of: wide, type: scatter, series: n}", head).select("li")
            }
        )
        == 8
    )
    assert (
        len({each["d"] for each in render_figure(project, "chart: {of: wide, type: bar}", head).select(".hatch")}) == 7
    )


@pytest.mark.parametrize(
    "block",
    [
        "roc: {of: d",
        "pr: {of: d",
        "tradeoff: {of: d",
        "calibration: {of: d",
        "chart: {of: t",
        "lab: {of: d",
        "lab: {of: m, vary: prevalence",
    ],
)
def test_every_chart_takes_axes_and_annotations(project, block):
    options = (
        "x_axis: {from: 0.1, to: 0.9, scale: log, title: Across}, y_axis: {from: 0.2, to: 0.8, title: Up}, "
        "annotations: [{x: m.threshold, label: 'At {{ m.threshold }}'}, {y: m.recall}, {x: 1/4, y: 30%}, {x: 2, label: Far}]"
    )
    figure = render_figure(project, f"{block}, {options}}}")
    reader = ChartReader(figure, "log")
    assert [get_text(title) for title in reader.svg.select(".axis-title")] == ["Across (log scale)", "Up"]
    np.testing.assert_allclose(reader.read_points(".annotation-line"), [(0.5, 0.2), (0.5, 0.8)], atol=0.002)
    np.testing.assert_allclose(reader.read_points(".annotation-line", 1), [(0.1, 0.75), (0.9, 0.75)], atol=0.002)
    np.testing.assert_allclose(reader.read_points(".annotation-point"), [(0.25, 0.3)], atol=0.002)
    assert [get_text(label) for label in figure.select(".annotation text")] == ["At 0.5", "", "", ""]
    assert "Far: outside the axes." in get_text(figure)


def test_decision_curves_have_vickers_net_benefit(project):
    figure = render_figure(project, "tradeoff: {of: [d, e], show: benefit, x_axis: {from: 0, to: 0.35}}")
    assert list_legend_entries(figure) == ["d", "e", "Treat all", "Treat none"]
    reader, actual = ChartReader(figure), np.array(ACTUAL)
    assert reader.read_range(1) == pytest.approx([-0.05, 0.4], abs=0.051)
    for index, scores in enumerate([SCORES, SCORES[3:] + SCORES[:3], [1] * 10, [-1] * 10]):
        for threshold in (0.01, 0.15, 0.25, 0.34):
            flagged = actual[np.array(scores) >= threshold]
            expected = (flagged.sum() - (1 - flagged).sum() * threshold / (1 - threshold)) / 10
            assert np.interp(threshold, *reader.read_points(index=index).T) == pytest.approx(expected, abs=0.002)


def test_a_decision_curve_of_many_scores_has_no_saw_tooth(project):
    rng = np.random.default_rng(1)
    scores = rng.random(600).round(5)
    actual = (rng.random(600) < scores).astype(int)
    head = HEAD.replace("  held:", f"  many: {{actual: {actual.tolist()}, scores: {scores.tolist()}}}\n  held:")
    figure = render_figure(project, "tradeoff: {of: many, show: benefit, x_axis: {from: 0, to: 0.35}}", head)
    points = ChartReader(figure).read_points()
    assert np.median(np.diff(points[:, 0])) > 0.004
    for threshold in np.arange(5, 35, 5) / 100:
        flagged = actual[scores >= threshold]
        expected = (flagged.sum() - (1 - flagged).sum() * threshold / (1 - threshold)) / 600
        assert np.interp(threshold, *points.T) == pytest.approx(expected, abs=0.002)


def test_end_labels_are_centered_on_their_ticks(project):
    figure = render_figure(project, "roc: {of: d, format: percent, x_axis: {scale: log, from: 0.1%}}")
    anchors = {label.text: label["text-anchor"] for label in figure.select("text.quiet:not([dy])")}
    assert anchors == dict.fromkeys(["0.1%", "1%", "10%", "100%"], "middle")


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        ("{from: -0.1, to: 0.15}", "−0.10 −0.05 0 0.05 0.10 0.15"),
        ("{from: -0.5%, to: 1.5%}", "−0.5% 0% 0.5% 1.0% 1.5%"),
        ("{from: 0.001, to: 1, scale: log}", "0.001 0.01 0.1 1"),
        ("{from: 0.001, to: 0.999, scale: probit}", "0.01 0.1 0.5 0.9 0.99"),
    ],
)
def test_tick_labels_have_minus_signs_and_equal_decimals_on_a_linear_axis(project, axis, expected):
    figure = render_figure(project, f"chart: {{of: t, y: square, x_axis: {axis}}}")
    assert [label.text for label in figure.select("text.quiet:not([dy])")] == expected.split()


def test_bar_and_annotation_labels_have_minus_signs(project):
    head = "title: T\ntables: {t: {for: {x: [1, 2, 3]}, columns: {y: 11 - 4 * x^2 + x}}}\n"
    block = "chart: {of: t, type: bar, y_axis: {from: -40, to: 20}, annotations: {y: 15, label: 'top-5 at {{ -7 }}'}}"
    labels = set(map(get_text, project.render_lesson(head + format_body(block)).select("svg text")))
    assert {"8", "−3", "−22", "top-5 at −7"} <= labels


def test_a_bar_that_reaches_the_frame_has_its_label_inside(project):
    head = "title: T\ntables: {t: {for: {x: [1, 2, 3]}, columns: {y: 11 * x^2}}}\n"
    page = project.render_lesson(head + format_body("chart: {of: t, type: bar, y_axis: {to: 99}}"))
    reader = ChartReader(page)
    heights = {get_text(label): reader.read_value(1, float(label["y"])) for label in page.select(".chart-label")}
    assert heights.keys() == {"11", "44", "99"}
    assert heights["44"] > 44
    assert 90 < heights["99"] < 99


@pytest.mark.parametrize(
    ("axis", "is_hidden"),
    [("x_axis: {from: 30}", True), ("y_axis: {scale: probit}", True), ("y_axis: {from: 3, to: 4}", False)],
)
def test_a_note_names_a_line_that_is_wholly_outside_the_axes(project, axis, is_hidden):
    figure = render_figure(project, f"chart: {{of: t, y: square, {axis}}}")
    assert ("Square (outside the axes)" in get_text(figure)) == is_hidden


def test_a_dot_plot_centers_its_last_tick_label(project):
    head = f"title: T\ndata: {{d: {{actual: {ACTUAL}, predicted: {ACTUAL[::-1]}, groups: {list('aabbccddee')}}}}}\n"
    block = "compare: {of: m.groups, show: accuracy, format: percent}"
    page = project.render_lesson(head + "measures: {m: {data: d}}\n" + format_body(block))
    assert page.find("text", string="100%")["text-anchor"] == "middle"


def test_the_top_of_a_rounded_y_axis_has_a_label(project):
    reader = ChartReader(render_figure(project, "chart: {of: t, y: x, x: square, y_axis: {to: 7}}"))
    assert [value for _, value in reader.ticks[1]] == list(range(8))


def test_datasets_of_different_prevalence_each_get_treat_all(project):
    head = HEAD.replace("a, b, a, a, b, a, b, b, a, b", "a, a, a, a, b, a, b, b, b, b")
    entries = list_legend_entries(render_figure(project, "tradeoff: {of: d.groups, show: benefit}", head))
    assert entries == ["a", "b", "Treat all (a)", "Treat all (b)", "Treat none"]


def test_a_measure_without_rows_is_a_point(project):
    figure = render_figure(project, "pr: paper")
    np.testing.assert_allclose(ChartReader(figure).read_markers(), [(0.7, 7 / 9)], atol=0.002)
    assert "Paper. Recall 7/10 and precision 7/9" in get_text(figure.desc)


@pytest.mark.parametrize("option", ["annotations: {y: peeked.recall}", "y_axis: {title: '{{ peeked.recall }}'}"])
def test_a_peeked_value_stamps_the_chart(project, option):
    assert render_figure(project, f"chart: {{of: t, {option}}}").select(".stamp")


def test_a_chart_in_a_question_omits_the_answer(project):
    chart = "chart: {of: groups, y: recall, annotations: {y: 3/8}, reveal: %s}"
    quizzes = (f"quiz: {{ask: [{{{chart % reveal}}}], answer: groups.rows.b.recall}}" for reveal in ("false", "true"))
    hidden, revealed = map(get_text, project.render_lesson(HEAD + format_body(*quizzes)).select("figure"))
    assert ["1/2" in revealed, "3/8" in revealed, "1/2" in hidden, "3/8" in hidden] == [True, True, False, False]


def test_a_slider_keeps_the_axes_still(project):
    page = project.render_lesson(
        HEAD + format_body("slider: {vary: k, try: [1, 2, 10], body: [chart: {of: t, y: square}]}")
    )
    assert ChartReader(page).read_range(1) == pytest.approx([0, 400], abs=0.5)
    patches = json.loads(page.select_one(".slider script").string)[0]["patches"]
    assert not any("<" in text for patch in patches for *_, text in patch)


def test_panels_make_one_svg_file_and_export_each_chart(project):
    panels = "panels: {of: [roc: m, chart: groups], id: both, caption: Two views.}"
    project.render_lesson(HEAD + format_body(panels, "quiz: {ask: [panels: [roc: m, chart: groups]], answer: m.fp}"))
    root = ElementTree.parse(project.out / "figures/a/both.svg").getroot()
    plots = [element for element in root if element.get("viewBox", "").startswith("0 0 340")]
    assert len(plots) == 2 and plots[0].get("y") == plots[1].get("y")
    assert root.find(".//{*}pattern/{*}path").get("stroke") == "#00796b"
    assert run("export", project.content, "-o", project.root / "quiz.xml").status == 0
    assert (project.root / "quiz.xml").read_text().count('.svg" alt="') == 2


def test_a_copy_of_the_released_plot_template_draws_the_same_curves(project):
    lesson = UNEVEN + format_body("roc: m", "pr: m", "tradeoff: m", "lab: d")

    def list_marks():
        marks = project.render_lesson(lesson).select(".plot-picture :is(.curve, .baseline, .point, .rule-line, .dot)")
        return list(map(str, marks))

    expected = list_marks()
    with tarfile.open(ROOT / "tests/releases/0.2.0.tar.xz") as archive:
        template = archive.extractfile("themes/default/templates/parts/plot.html").read()
    project.write("../themes/mine/templates/parts/plot.html", template.replace(b"<ul ", b'<ul id="copy" '))
    project.write("site.yaml", "theme: mine\n")
    assert list_marks() == expected
    assert project.parse_page().select("#copy")


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("chart: {of: t, y: sqare}", "has no column `sqare`"),
        ("chart: {of: groups, y: g}", "holds names"),
        ("chart: {of: groups, x_axis: {scale: log}}", "does not apply to an axis of names"),
        ("chart: {of: t, x_axis: {from: 0, scale: log}}", "must be above 0"),
        ("chart: {of: t, x_axis: {from: 2, to: 1}}", "`from` must be less than `to`"),
        ("chart: {of: t, x_axis: {to: 1 / 0}}", "must be a finite number"),
        ("chart: {of: t, annotations: {label: x}}", "needs `x`, `y` or both"),
        ("chart: {of: t, annotations: {x: t.square}}", "vector"),
        ("chart: {of: t, annotations: {x: 1, label: '{{ nothing }}'}}", "`nothing`"),
        (f"chart: {{of: t, annotations: {[{'x': 1}] * 13}}}", "limit is 12 annotations"),
        ("chart: {of: t, interval: true}", "has a confidence interval"),
        ("chart: {of: t, type: histogram}", "needs `x`"),
        ("chart: {of: t.square, type: line}", "is a vector"),
        ("chart: wide", "limit is 16 series, and it has 17"),
        ("chart: m", "a table"),
        ("pr: {of: paper, interpolated: true}", "needs a curve"),
        ("tradeoff: {of: d, baselines: true}", "exactly one metric"),
        ("tradeoff: [d, held]", "test"),
        ("lab: {of: d.groups, x_axis: {to: 1}}", "has no x-y chart"),
        ("panels: [lab: d]", "cannot hold `lab`"),
    ],
)
def test_invalid_input_gets_one_located_error(project, block, message):
    stderr = project.get_single_error(HEAD + format_body(block))
    assert message in stderr and f"a.yaml:{HEAD.count('\n') + 2}:" in stderr


@pytest.mark.parametrize(
    "xs", ["[5]", "[0]", "[-1.7e308, 1.7e308]", "[1e-320, 2e-320]", "[1, 1.0000000000000002]", "[1e400, 1]"]
)
def test_extreme_and_degenerate_values_build(project, xs):
    blocks = [
        f"chart: {{of: t, type: {kind}, x_axis: {{scale: {scale}}}, y_axis: {{scale: {scale}}}, annotations: {{x: 0.5, label: A}}}}"
        for kind in ("area", "bar", "scatter", "histogram")
        for scale in ("linear", "log", "probit")
    ]
    page = project.render_lesson(
        f"title: t\ntables: {{t: {{for: {{x: {xs}}}, columns: {{y: x}}}}}}\n" + format_body(*blocks)
    )
    assert not [path for path in page.select("path") if "n" in path["d"]]  # inf or nan
