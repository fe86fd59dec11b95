"""Curves, strips and the lab of a set's groups."""

import random
from fractions import Fraction

import pytest
from sklearn.metrics import roc_auc_score

from project import format_body, get_text, parse_lab_states

_RANDOM = random.Random(5)
SCORES = [round(_RANDOM.random(), 2) for _ in range(200)]
ACTUAL = [int(_RANDOM.random() < score) for score in SCORES]
SMALL = {"a": [(1, 9), (1, 7), (0, 6), (1, 4), (0, 2)], "b": [(1, 8), (0, 5), (0, 5), (0, 3), (1, 1)]}
HEAD = f"""\
title: Groups
data:
  folds: {{actual: {ACTUAL}, scores: {SCORES}, groups: {[index % 10 for index in range(200)]}}}
  crowd: {{actual: {ACTUAL}, scores: {SCORES}, groups: {[index % 20 for index in range(200)]}}}
  d:
    actual: {[actual for rows in SMALL.values() for actual, _ in rows]}
    scores: {[score for rows in SMALL.values() for _, score in rows]}
    groups: {[name for name, rows in SMALL.items() for _ in rows]}
  rival: {{from: d, title: Rival, scores: {list(range(10))}}}
  low: {{from: d, flag: low}}
  held: {{role: test, actual: [1, 0, 1, 0], scores: [4, 3, 2, 1], groups: [x, x, y, y]}}
measures:
  half: {{data: folds, threshold: 0.5}}
  five: {{data: d, threshold: 5}}
  seven: {{data: d, threshold: 7}}
"""


def get_legend_labels(figure):
    return [get_text(item.span) for item in figure.select(".legend li")]


def test_ten_folds_each_have_their_own_line_and_area(project):
    figure = project.render_lesson(HEAD + format_body("roc: {of: folds.groups, format: decimal}")).figure
    assert get_legend_labels(figure)[:10] == [
        f"{position}: AUC {roc_auc_score(ACTUAL[position::10], SCORES[position::10]):.3f}" for position in range(10)
    ]
    styles = [tuple(curve.parent["class"]) for curve in figure.select(".curve")]
    assert styles == [tuple(item["class"]) for item in figure.select("li[class]")]
    assert len({(style[0], style[-1][-1]) for style in styles}) == 10


def test_ten_folds_at_one_threshold_get_a_dot_each_and_a_short_key(project):
    figure = project.render_lesson(HEAD + format_body("pr: half.groups")).figure
    assert (len(get_legend_labels(figure)), len(figure.select(".dot")), figure.select(".point, .baseline")) == (
        10,
        10,
        [],
    )
    proportions = [Fraction(sum(ACTUAL[position::10]), 20) for position in range(10)]
    assert "threshold 0.5" in get_text(figure.p)
    assert f"from {min(proportions)} to {max(proportions)} here" in get_text(figure.p)


def test_groups_of_two_parents_are_told_apart(project):
    sets, measures, one = project.render_lesson(
        HEAD + format_body("roc: [d.groups, rival.groups]", "roc: [five.groups.a, seven.groups.a]", "roc: d.groups")
    ).select("figure")
    assert [key.partition(":")[0] for key in get_legend_labels(sets)[:4]] == [
        "a (d)",
        "b (d)",
        "a (Rival)",
        "b (Rival)",
    ]
    assert [key.partition(".")[0] for key in get_legend_labels(measures)[2:]] == ["a (five)", "a (seven)"]
    assert [key.partition(":")[0] for key in get_legend_labels(one)[:2]] == ["a", "b"]


def test_strips_share_one_axis(project):
    figure = project.render_lesson(HEAD + format_body("strip: {of: five.groups, id: both}")).figure
    assert [get_text(title) for title in figure.select(".side-title")] == ["a", "b"]
    for strip, rows in zip(figure.select(".strip-picture"), SMALL.values(), strict=True):
        marks = [(float(mark.parent.title.text), mark.get("cx") or mark["x"]) for mark in strip.select(".mark")]
        assert sorted(marks) == sorted((score, f"{4 + 92 * (score - 1) / 8}%") for _, score in rows)
        assert strip.select_one(".cut")["x"] == "50.0%"
    assert [get_text(item) for item in figure.select(".cell-label[data-cell=fp]")] == ["FP 1", "FP 2"]
    assert get_text(project.parse_page("figures/a/both.svg")).count("threshold 5") == 2


@pytest.mark.parametrize(("name", "sign"), [("d", 1), ("low", -1)])
def test_every_state_of_the_group_lab_is_counted_from_its_group(project, name, sign):
    groups = project.render_lesson(HEAD + format_body(f"lab: {name}.groups")).select(".group")
    positions = [[(state["threshold"], state["@x"]) for state in parse_lab_states(group)] for group in groups]
    assert positions[0] == positions[1]
    assert {str(score) for score in range(1, 10)} <= dict(positions[0]).keys()
    for group, rows in zip(groups, SMALL.values(), strict=True):
        for state in parse_lab_states(group):
            outcomes = [(actual, sign * score >= sign * float(state["threshold"])) for actual, score in rows]
            tp, fn, fp, tn = map(outcomes.count, [(1, True), (1, False), (0, True), (0, False)])
            assert [int(state[cell]) for cell in ("tp", "fn", "fp", "tn")] == [tp, fn, fp, tn]
            assert (Fraction(state["fpr"]), Fraction(state["fnr"])) == (Fraction(fp, fp + tn), Fraction(fn, tp + fn))
            assert state["precision"] == (str(Fraction(tp, tp + fp)) if tp + fp else "undefined")
            assert float(state["@fnr-length"]) == pytest.approx(100 * fn / (tp + fn), abs=0.01)
        assert "undefined" in [state["precision"] for state in parse_lab_states(group)]


def test_an_own_metrics_bars_share_a_scale_and_a_zero(project):
    block = "lab: {of: d.groups, try: [5], show: gain}"
    a, b = project.render_lesson(HEAD + "metrics: {gain: 2 * tp - 3 * fp + 2}\n" + format_body(block)).select(".group")
    bars = [
        [parse_lab_states(group)[0][field] for field in ("gain", "@gain-start", "@gain-length")] for group in (a, b)
    ]
    assert bars == [["3", "40", "60"], ["-2", "0", "40"]]


def test_measures_start_at_their_own_thresholds(project):
    linked, unlinked, explicit = project.render_lesson(
        HEAD
        + format_body("lab: five.groups", "lab: [five.groups.a, seven.groups.b]", "lab: {of: five.groups, start: 2.25}")
    ).select("figure")
    starts = [[item["aria-valuetext"] for item in lab.select("[type=range]")] for lab in (linked, unlinked, explicit)]
    assert starts == [["5", "5"], ["5", "7"], ["2.25", "2.25"]]
    assert [lab.input.has_attr("checked") for lab in (linked, unlinked, explicit)] == [False, True, False]


def test_what_is_said_of_prevalence_follows_the_rows(project):
    unequal, equal, empty = project.render_lesson(
        HEAD.replace("measures:", "  two: {from: d, bins: [0, 0.5, 9]}\nmeasures:")
        + format_body("lab: d.groups", "lab: [d, rival]", "lab: two.bins")
    ).select("figure")
    assert "Prevalence: 3/5 in a and 2/5 in b." in get_text(unequal)
    assert "Two groups whose prevalences differ" in get_text(unequal.details)
    assert "With the same prevalence" in get_text(equal)
    assert "same prevalence" not in get_text(empty)
    assert "differ" not in get_text(empty)


def test_a_peeking_group_lab_is_stamped(project):
    assert project.render_lesson(HEAD + format_body("lab: {of: held.groups, peek: true}")).select_one("figure > .stamp")


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("lab: held.groups", "holds test rows"),
        ("lab: [d, held.groups.x]", "holds test rows"),
        ("lab: folds.groups", "at most 4 at once, and this names 10"),
        ("lab: [d, low]", "flag opposite sides"),
        ("lab: {of: d.groups, curve: roc}", "`curve` does not apply"),
        ("lab: {of: d.groups, show: cost}", "requires `costs`"),
        ("roc: crowd.groups", "at most 16 at once"),
        ("strip: crowd.groups", "at most 12 at once"),
    ],
)
def test_what_a_figure_of_groups_rejects(project, block, message):
    assert message in project.get_single_error(HEAD + format_body(block))


def test_the_suggested_fix_for_too_many_groups_works(project):
    suggested_fix = (
        project.get_single_error(HEAD + format_body("lab: folds.groups")).partition("as in `")[2].partition("`")[0]
    )
    assert len(project.render_lesson(HEAD + format_body(f"lab: {{{suggested_fix}}}")).select(".group")) == 2


def test_small_groups_have_a_mark_for_each_row(project):
    small, mixed = project.render_lesson(HEAD + format_body("lab: five.groups", "lab: [d, folds]")).select("figure")
    cells = [sorted(mark.parent["data-cell"] for mark in group.select(".mark")) for group in small.select(".group")]
    assert cells == [["fn", "fp", "tn", "tp", "tp"], ["fn", "fp", "fp", "tn", "tp"]]
    assert (len(mixed.select(".mark")), len(mixed.select(".bar"))) == (0, 4)


def test_the_grids_of_one_compare_have_one_scale(project):
    head = (
        "title: Pets\ndata: {d: {actual: [ox, ox, long-haired cat, dog], predicted: [ox, dog, long-haired cat, ox]}}\n"
    )
    grids = project.render_lesson(head + "measures: {m: {data: d}}\n" + format_body("compare: m.classes")).select(
        ".grid-picture"
    )
    assert (len(grids), len({grid["viewbox"] for grid in grids})) == (3, 1)
