"""The tree of natural frequencies, and the prevalence lab."""

from fractions import Fraction

import pytest

from project import UNEVEN, format_body, get_table_rows, get_text, parse_lab_states

HEAD = UNEVEN + (
    "  screen: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}, labels: {positive: ill, negative: well}}\n"
    "  well: {counts: {tp: 0, fn: 0, fp: 2, tn: 5}}\n"
)
WITH_TEST_SET = HEAD.replace("rules:", "  t: {role: test, actual: [1, 0, 1, 0], scores: [4, 3, 2, 1]}\nrules:") + (
    "  once: {data: t, threshold: 2}\n"
)


def get_node_texts(figure):
    """Each box's texts, from the top: its share, its count and its name."""
    return [[get_text(text) for text in box.select("text")] for box in figure.select(".tree-picture > g")]


def get_bar_transforms(figure):
    return [rect["transform"] for rect in figure.select(".tree-picture .solid")]


def test_a_tree_goes_from_everyone_to_what_a_flag_means(project):
    figure = project.render_lesson(HEAD + format_body("tree: {of: screen, format: percent(0)}")).figure
    assert get_node_texts(figure) == [
        ["1000", "in all"],
        ["1%", "10", "actually ill"],
        ["99%", "990", "actually well"],
        ["90%", "9", "flagged", "TP"],
        ["10%", "1", "not flagged", "FN"],
        ["9%", "≈89", "flagged", "FP"],
        ["91%", "≈901", "not flagged", "TN"],
    ]
    assert get_bar_transforms(figure) == ["translate(9.17)", "translate(90.83)"]
    assert "Of the ≈98 flagged, 9 are actually ill. So the share of flags that are right is 9%." in get_text(figure)
    assert "Actually well: 990, with ≈89 flagged and ≈901 not flagged." in figure.desc.text
    assert "rounded" in get_text(figure)


def test_a_tree_of_rows_ignores_a_lessons_own_precision(project):
    figure = project.render_lesson(HEAD + "metrics: {precision: tn}\n" + format_body("tree: m")).figure
    assert [box[:2] for box in get_node_texts(figure)[3:]] == [["3/4", "3"], ["1/4", "1"], ["1/3", "2"], ["2/3", "4"]]
    assert "that are right is 3/5." in get_text(figure)
    assert "rounded" not in get_text(figure)


def test_a_tree_says_less_where_a_share_is_undefined(project):
    none, well = project.render_lesson(HEAD + format_body("tree: none", "tree: well")).select("figure")
    assert "Nothing is flagged" in get_text(none)
    assert get_bar_transforms(none) == ["translate(0)", "translate(0)"]
    assert [box[0] for box in get_node_texts(well)[3:]] == ["", "", "2/7", "5/7"]


def test_a_tree_stands_alone_with_its_conclusion_and_stamp(project):
    project.render_lesson(HEAD + format_body("tree: {of: screen, id: why, peek: true}"))
    svg_text = get_text(project.parse_page("figures/a/why.svg"))
    assert all(text in svg_text for text in ("≈901", "Of the ≈98 flagged", "not a clean test result"))


def test_every_stop_follows_bayes_rule(project):
    lab = project.render_lesson(HEAD + format_body("lab: {of: screen, vary: prevalence, format: decimal(6)}")).figure
    states = parse_lab_states(lab)
    assert [states[position]["prevalence"] for position in (0, int(lab.input["value"]), -1)] == [
        "0.0001",
        "0.01",
        "0.9",
    ]
    for state in states:
        prevalence = Fraction(state["prevalence"])
        tp, fp = prevalence * 9 / 10, (1 - prevalence) * 9 / 100
        assert float(state["ppv"]) == pytest.approx(tp / (tp + fp), abs=1e-6)
        assert float(state["@right-length"]) == pytest.approx(100 * tp / (tp + fp), abs=0.006)
        assert float(state["@fp-length"]) == pytest.approx(100 * fp, abs=0.006)
        assert state["verdict"].startswith("False alarms outnumber" if fp > tp else "Right flags outnumber")
        times = float(state["verdict"].split()[-3].lstrip("≈"))
        assert times == pytest.approx(max(tp / fp, fp / tp), rel=0.03)
    assert ["0.01", "9", "1", "≈89", "≈901", "0.091743", "0.998891"] in get_table_rows(lab.table)


@pytest.mark.parametrize("stops", ["", ", try: {from: 0, to: 1, step: 10%}"])
def test_the_chart_has_the_precision_at_each_stop(project, stops):
    lab = project.render_lesson(
        HEAD + format_body(f"lab: {{of: screen, vary: prevalence, format: decimal{stops}}}")
    ).figure
    curve = lab.select_one(".stage [data-cell=tp] path")["d"][1:].partition("V")[0]
    heights = dict(point.split() for point in curve.split("L"))
    for state in parse_lab_states(lab):
        assert 1 - float(heights[state["@x"]]) / 100 == pytest.approx(float(state["ppv"]), abs=0.003)
    ticks = {text.text: float(text["x"][:-1]) for text in lab.select(".stage text.quiet[x]")}
    assert {state["prevalence"]: float(state["@x"]) for state in parse_lab_states(lab)}.items() >= ticks.items()
    assert len(ticks) > 2


def test_try_start_and_show_are_about_prevalence(project):
    block = "lab: {of: screen, vary: prevalence, try: [0, 1/11, 0.5, 100%], start: 2.5%, show: gain}"
    lab = project.render_lesson(HEAD + "metrics: {gain: 10 * tp - fp}\n" + format_body(block)).figure
    assert lab.input["aria-valuetext"] == "2.5%"
    assert [(state["prevalence"], state["gain"], state["verdict"]) for state in parse_lab_states(lab)] == [
        ("0%", "-90", "Every flag is a false alarm"),
        ("2.5%", "137.25", "False alarms outnumber right flags by 3.9 to 1"),
        ("≈9.09%", "8100/11", "There are as many false alarms as right flags"),
        ("50%", "4455", "Right flags outnumber false alarms by 10 to 1"),
        ("100%", "9000", "Every flag is right"),
    ]


def test_a_lab_that_flags_nothing_has_no_precision(project):
    [state, *_] = parse_lab_states(
        project.render_lesson(HEAD + format_body("lab: {of: none, vary: prevalence}")).figure
    )
    assert (state["ppv"], state["verdict"]) == ("undefined", "Nothing is flagged")


def test_both_are_allowed_on_test_rows(project):
    page = project.render_lesson(WITH_TEST_SET + format_body("tree: once", "lab: {of: once, vary: prevalence}"))
    assert (len(page.select("figure")), page.select(".stamp")) == (2, [])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("of: d, vary: prevalence", "needs a measure"),
        ("of: well, vary: prevalence", "the sensitivity of `well` is undefined"),
        ("of: screen, vary: prevalence, start: 30", "`30` is not a prevalence"),
        ("of: screen, vary: prevalence, try: {from: 0, to: 1, step: 0.0001}", "limit is 1,001 stops"),
        ("of: screen, vary: prevalence, rule: r", "unknown key `rule`"),
        ("of: screen, vary: prevalance, start: 1%", "Did you mean `prevalence`"),
    ],
)
def test_errors_in_a_prevalence_lab(project, keys, message):
    assert message in project.get_single_error(HEAD + format_body(f"lab: {{{keys}}}"))
