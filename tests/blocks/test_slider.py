import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from project import UNEVEN, format_body, get_table_rows, get_text, run
from slider_lessons import STOPS, decode_stops, make_lesson

HEAD = """\
title: Costs
data:
  d: {actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0], scores: [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]}
  test: {actual: [1, 0, 1, 0, 0], scores: [9.5, 8.5, 6.5, 4.5, 1.5], role: test}
values: {miss_cost: 2, floor: 50%}
metrics: {loss: fp + miss_cost * fn}
rules:
  best: {data: d, require: [precision >= floor], choose: lowest loss}
measures:
  final: {data: test, threshold: best}
"""


def format_slider(*body, vary="miss_cost", stops="[0.5, 5]", options=""):
    return f"slider:\n  vary: {vary}\n  try: {stops}\n  {options}\n  " + format_body(*body).replace("\n", "\n  ")


def make_slider_lesson(*body, **options):
    return HEAD + format_body(format_slider(*body, **options))


def parse_stops(page):
    return [BeautifulSoup(html, "html.parser") for html in decode_stops(page.select_one(".slider"))]


def get_headings(page):
    return [get_text(cell) for cell in page.select(".without-script thead th")]


def test_ticks_are_labelled_at_the_smallest_stride_that_fits(project):
    page = project.render_lesson(make_slider_lesson("Loss {{ best.loss }}", stops="{from: 1, to: 10, step: 0.5}"))
    assert [label.text for label in page.select(".slider-control text")] == list(map(str, range(1, 11)))


@pytest.mark.parametrize("seed", range(4))
def test_each_stop_equals_a_build_with_that_value_typed_in(project, seed):
    page = project.render_lesson(make_lesson(seed))
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))
    stops = parse_stops(page)
    for value, actual in zip(STOPS, stops, strict=True):
        expected = project.render_lesson(make_lesson(seed, value, has_slider=False)).select_one(".takeaway")
        expected.select_one(".label").decompose()
        assert actual.decode().split() == expected.decode_contents().split()
    assert len(set(map(str, stops))) == len(STOPS)


def test_the_start_is_a_stop_and_stops_ascend(project):
    page = project.render_lesson(make_slider_lesson("Cut at {{ best.threshold }}.", stops="[5, 0.50, 0.5]"))
    assert (page.select_one(".slider input")["value"], get_text(page.select_one(".slider-body"))) == ("1", "Cut at 7.")
    assert get_table_rows(page.select_one(".without-script")) == [["0.5", "9"], ["2", "7"], ["5", "4"]]


def test_the_table_has_what_changes_in_prose_and_figures(project):
    page = project.render_lesson(
        make_slider_lesson("It finds {{ best.recall | percent }} of {{ best.total }}.", "grid: best")
    )
    assert get_headings(page) == ["Miss cost", "Recall", "Threshold", "TP", "FN", "FP", "TN"]
    assert get_table_rows(page.select_one(".without-script"))[2] == ["5", "100.0%", "4", "4", "0", "3", "3"]


def test_show_sets_the_columns_and_a_long_table_is_sampled(project):
    options = {"vary": "floor", "stops": "{from: 0%, to: 100%, step: 1%}", "options": "show: [best.fp + 1]"}
    page = project.render_lesson(make_slider_lesson("grid: best", **options))
    rows = get_table_rows(page.select_one(".without-script"))
    assert (get_headings(page), rows[0], rows[-1], len(rows)) == (
        ["Floor", "best.fp + 1"],
        ["0%", "2"],
        ["100%", "1"],
        11,
    )
    assert "90" in get_text(page.select_one(".without-script .remark"))


def test_a_figure_without_a_matrix_is_described_in_the_table(project):
    page = project.render_lesson(make_slider_lesson("sweep: {of: d, try: [9], show: [loss]}"))
    assert [row[1].split()[-1] for row in get_table_rows(page.select_one(".without-script"))] == ["1", "4", "10"]


def test_the_page_stores_only_differences(project):
    stops = "{from: 0, to: 20, step: 0.1}"
    page = project.render_lesson(make_slider_lesson("roc: d", "grid: best", "A loss of {{ best.loss }}.", stops=stops))
    assert len(page.select_one(".slider script").string) < 3 * len(str(page.select_one(".slider-body")))


def test_footnotes_follow_the_slider_only_if_it_defines_them(project):
    slider = format_slider("A^[Cut at {{ best.threshold }}.] B[^later] C[^first] D[^own]", "'[^own]: {{ best.fp }} FP'")
    before, after = "|\nStart[^first]\n\n[^first]: One", "|\nEnd^[Last]\n\n[^later]: {{ best.tp }} TP"
    page = project.render_lesson(HEAD + format_body(before, slider, after))
    last_stop = parse_stops(page)[-1]
    assert [get_text(mark) for mark in last_stop.select(".footnote-mark")] == ["2", "3", "1", "4"]
    assert [get_text(note) for note in last_stop.select(".footnotes li")] == ["Cut at 4. ↑", "3 FP ↑"]
    assert [get_text(note) for note in page.select("article > .footnotes li")] == ["One ↑", "3 TP ↑", "Last ↑"]


def test_figure_numbers_are_the_same_at_every_stop(project):
    slider = format_slider("grid: {of: best, id: inner}", "See @fig-inner and @fig-last.")
    page = project.render_lesson(HEAD + format_body("roc: {of: d, id: first}", slider, "pr: {of: d, id: last}"))
    for stop in parse_stops(page):
        assert "2" in get_text(stop.select_one(".figure-number"))
        assert get_text(stop.select("p")[-1]) == "See Figure 2 and Figure 3."


def test_a_heading_is_listed_once_and_keeps_its_anchor(project):
    page = project.render_lesson(HEAD + format_body(format_slider("'## At {{ miss_cost }}'"), "'## At 5'"))
    assert [(stop.h2["id"], get_text(stop.h2)) for stop in parse_stops(page)] == [
        ("at-2", f"At {value}") for value in (0.5, 2, 5)
    ]
    assert [heading["id"] for heading in page.select("article h2")] == ["at-2", "at-5"]


def test_each_stop_links_to_its_own_script(project):
    page = project.render_lesson(make_slider_lesson("script: {of: d, try: [9], show: [loss]}"))
    for stop, loss in zip(parse_stops(page), (1, 4, 10), strict=True):
        script = project.out / "lessons" / stop.select_one("a[download]")["href"]
        assert f"loss={loss}\n" in subprocess.check_output([sys.executable, script], text=True)


def test_a_typed_number_is_checked_at_every_stop(project):
    project.write_lesson(make_slider_lesson("The loss is 8."))
    (warning,) = project.check().diagnostics
    assert "warning: at the stop miss_cost = 0.5: loss is typed as 8" in warning


@pytest.mark.parametrize(
    ("body", "options", "expected"),
    [
        ("a", {"options": "expect: [best.recall > 1/2]"}, "15:16: error: at the stop miss_cost = 0.5: the claim"),
        ("a", {"options": "expect: [best.recall <= 1]"}, "cannot fail"),
        ("a", {"options": "show: [best.recal]"}, "Did you mean `best.recall`"),
        ("A {{ miss_cost | words }}", {}, "17:13: error: at the stop miss_cost = 0.5: `| words` needs a whole"),
        ("A {{ bets.tp }}", {}, "error: nothing in this lesson is called `bets`"),
        ("grid: bets", {}, "error: nothing in this lesson is called `bets`"),
        ("grid: best", {"vary": "floor", "stops": "[2, 3]"}, "at the stop floor = 200%: "),
        ("a", {"vary": "miss_cots"}, "Did you mean `miss_cost`"),
        ("a", {"vary": "best"}, "must be a name under `values`"),
        ("a", {"stops": "[2]"}, "needs a stop besides"),
        ("a", {"stops": "[1/0]"}, "is undefined"),
        ("a", {"stops": "{from: 0, to: 1e300, step: 1}"}, "limit of 201"),
        (f"note: {['a'] * 30}", {"stops": "{from: 0, to: 200, step: 1}"}, "limit of 4,000 blocks"),
        ("lab: d", {}, "cannot hold a `lab`"),
        ("note: [quiz: {ask: a, answer: best.tp}]", {}, "cannot hold a `quiz`"),
        ("practice: {task: a}", {}, "cannot hold a `practice`"),
        (format_slider("a"), {}, "cannot hold a `slider`"),
    ],
)
def test_an_error_is_reported_once(project, body, options, expected):
    assert expected in project.get_single_error(make_slider_lesson(body, **options))


def test_a_claim_may_be_certain_at_some_stops(project):
    project.render_lesson(
        make_slider_lesson("a", stops="[0, 1]", options="expect: [best.fp + best.fn >= miss_cost / 2]")
    )


@pytest.mark.parametrize(
    ("body", "options"),
    [("grid: final", ""), ("A {{ final.recall }}", ""), ("a", "show: [final.tp]"), ("a", "expect: [final.tp > 0]")],
)
def test_the_guard_rejects_a_second_threshold_on_test_rows(project, body, options):
    error = project.get_single_error(make_slider_lesson(body, options=options))
    assert "at the stop miss_cost = 0.5: `final` measures the test rows" in error


def test_the_guard_rejects_a_stop_that_comes_from_test_rows(project):
    assert "test" in project.get_single_error(make_slider_lesson("grid: best", stops="[test.auc]"))


def test_a_peek_is_stamped_in_the_table(project):
    text = make_slider_lesson("A {{ final.fp }}").replace("threshold: best}", "threshold: best, peek: true}")
    assert project.render_lesson(text).select_one(".without-script .stamp")


def test_a_question_hides_its_answer_at_every_stop(project):
    ask = "[slider: {vary: miss_cost, try: [5], body: [metrics: {of: best, show: [recall, fp]}]}]"
    page = project.render_lesson(HEAD + format_body(f"quiz: {{ask: {ask}, answer: best.recall}}"))
    assert "3/4" not in str(page.select_one(".slider"))


def test_the_export_has_the_start_and_the_table(project, tmp_path):
    ask = "[slider: {vary: miss_cost, try: [5], label: Cost, body: ['Cut at {{ best.threshold }}.^[A note.]']}]"
    project.write_lesson(HEAD + format_body(f"quiz: {{ask: {ask}, answer: best.recall}}"))
    assert run("export", project.content, "-o", tmp_path / "quiz.xml").status == 0
    text = ElementTree.parse(tmp_path / "quiz.xml").findtext(".//questiontext/text")
    question = BeautifulSoup(text, "html.parser")
    assert get_text(question).startswith("Cost: 2 Cut at 7. (A note.)")
    assert get_table_rows(question) == [["2", "7"], ["5", "4"]]


def test_a_slider_follows_each_variant(project):
    head = UNEVEN.replace("rules:", "  mine: {from: d, sample: 6}\nvalues: {cut: 3}\nvariants: 2\nrules:")
    slider = format_slider("Flags {{ drawn.flagged }}.", "rows: mine", vary="cut", stops="[6]")
    project.render_lesson(head + "  drawn: {data: mine, threshold: cut}\n" + format_body(slider))
    for path in (project.out / "lessons").rglob("*.html"):
        stop = parse_stops(BeautifulSoup(path.read_text(), "html.parser"))[1]
        flagged_count = sum(int(row[-1]) >= 6 for row in get_table_rows(stop))
        assert get_text(stop.p) == f"Flags {flagged_count}."


def test_the_stops_use_each_variants_random_value(project):
    head = "title: T\nvariants: 4\nvalues: {k: 1, base: {random: {from: 10, to: 90, step: 1}}, total: base + k}\n"
    project.render_lesson(head + format_body(format_slider("Is {{ base }} {{ total }}", vary="k", stops="[2]")))
    pages = (BeautifulSoup(path.read_text(), "html.parser") for path in (project.out / "lessons").rglob("*.html"))
    pairs = [tuple(map(int, get_text(stop).split()[1:])) for page in pages for stop in parse_stops(page)]
    assert len(set(pairs)) == 8
    assert pairs[1::2] == [(base, base + 2) for base, _ in pairs[::2]]


def test_a_broken_axis_is_the_same_at_every_stop(project):
    head = "title: A\ndata: {d: {actual: [1, 1, 0, 1, 0, 0], scores: [900, 9, 7, 5, 3, 1]}}\n"
    head += "values: {cutoff: 6}\nmeasures: {m: {data: d, threshold: cutoff}}\n"
    page = project.render_lesson(head + format_body(format_slider("tradeoff: m", vary="cutoff", stops="[3, 14, 200]")))
    first, *others = ([(tick.text, tick["x"]) for tick in stop.select("svg text.quiet")] for stop in parse_stops(page))
    assert "the axis jumps" in get_text(page.figure)
    assert others == [first] * 3
