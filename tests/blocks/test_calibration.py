"""The reliability diagram, read back off its own axes."""

import random
import re

import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss
from statsmodels.stats.proportion import proportion_confint

from project import format_body, get_table_rows, get_text

_RANDOM = random.Random(3)
SCORES = [round(_RANDOM.random(), 3) for _ in range(300)]
ACTUAL = [int(_RANDOM.random() < score**2) for score in SCORES]
HEAD = f"""\
title: Calibration
data:
  d: {{actual: {ACTUAL}, scores: {SCORES}, groups: {[index % 5 for index in range(300)]}, role: test, bins: 4}}
  few: {{actual: [1, 0, 0, 1], scores: [0.9, 0.8, 0.1, 0.25], bins: 4, labels: {{positive: ill}}}}
  copies: {{from: few, repeat: {{positive: 5}}}}
  wide: {{actual: [1, 0], scores: [3, -1]}}
  low: {{actual: [1, 0], scores: [0.1, 0.9], flag: low}}
"""


def get_axis_inverses(svg):
    """Functions from a position to its value, across and up."""
    left, top, bottom, right = map(float, re.findall(r"[\d.]+", svg.select_one("path.axis")["d"]))
    return (lambda x: (float(x) - left) / (right - left)), (lambda y: (bottom - float(y)) / (bottom - top))


def test_dots_intervals_and_counts_agree_with_other_libraries(project):
    figure = project.render_lesson(HEAD + format_body("calibration: d")).figure
    read_x, read_y = get_axis_inverses(figure.svg)
    proportions, means = calibration_curve(ACTUAL, SCORES, n_bins=4, strategy="uniform")
    dots = figure.select("circle.dot")
    assert [read_x(dot["cx"]) for dot in dots] == pytest.approx(means, abs=0.001)
    assert [read_y(dot["cy"]) for dot in dots] == pytest.approx(proportions, abs=0.001)
    counts = [
        sum(position / 4 < score <= (position + 1) / 4 or score == position == 0 for score in SCORES)
        for position in range(4)
    ]
    assert [(text["x"], int(text.text)) for text in figure.select(".series-0 text")] == [
        (dot["cx"], count) for dot, count in zip(dots, counts, strict=True)
    ]
    whiskers = re.findall(r"M\S+ ([\d.]+)m.*?V([\d.]+)", figure.select_one(".whiskers")["d"])
    for ends, proportion, count in zip(whiskers, proportions, counts, strict=True):
        wilson = proportion_confint(round(proportion * count), count, method="wilson")
        assert list(map(read_y, ends)) == pytest.approx(wilson, abs=0.001)
    assert get_text(figure.li) == f"Brier score ≈{brier_score_loss(ACTUAL, SCORES):.3f}"
    assert not figure.select(".stamp")


def test_an_empty_bin_has_a_line_in_the_table_but_no_dot(project):
    figure = project.render_lesson(HEAD + format_body("calibration: {of: few, format: percent(0)}")).figure
    assert get_table_rows(figure.table) == [
        ["0 to 0.25", "2", "18%", "50% 9% to 91%"],
        ["0.25 to 0.5", "0", "undefined", "undefined"],
        ["0.5 to 0.75", "0", "undefined", "undefined"],
        ["0.75 to 1", "2", "85%", "50% 9% to 91%"],
    ]
    assert len(figure.select("circle.dot")) == 2
    assert "Scores from 0.75 to 1: mean score 85%, and 1 of 2 actually ill." in figure.desc.text


def test_repeated_rows_get_no_interval(project):
    both, single = project.render_lesson(
        HEAD + format_body("calibration: [copies, few]", "calibration: copies")
    ).select("figure")
    assert [path.parent["class"] for path in both.select(".whiskers")] == [["series-1"]]
    assert [len(table.select(".range")) for table in both.select("table")] == [0, 2]
    assert "95%" not in get_text(single)
    assert "repeated" in get_text(single)


def test_more_than_four_groups_each_get_a_diagram(project):
    figure = project.render_lesson(HEAD + format_body("calibration: {of: d.groups, id: groups}")).figure
    assert [get_text(title) for title in figure.select(".side-title")] == list("01234")
    for svg in figure.select("svg"):
        assert sum(int(text.text) for text in svg.select(".series-0 text")) == 60
    assert get_text(project.parse_page("figures/a/groups.svg")).count("Rows in each bin") == 5


def test_counts_that_do_not_fit_open_the_table(project):
    figure = project.render_lesson(
        HEAD.replace("test, bins: 4", "test, bins: 100") + format_body("calibration: d")
    ).figure
    assert (figure.select(".series-0 text"), figure.details.has_attr("open")) == ([], True)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("[d, wide]", "for `wide`, this needs scores from 0 to 1"),
        ("low", "with `flag: low` the scores are not probabilities of the positive class, which this needs"),
        ("[d.groups, d.bins, few.bins]", "at most 12 at once, and this names 13"),
    ],
)
def test_what_cannot_be_drawn_is_rejected(project, names, message):
    assert message in project.get_single_error(HEAD + format_body(f"calibration: {names}"))
