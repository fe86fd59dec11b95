import json
import random
import re

import pytest

from project import UNEVEN, format_body, get_table_rows, get_text


def test_the_grid_is_actual_down_and_output_across(project):
    svg = project.render_lesson(UNEVEN + format_body("grid: m")).select_one("figure svg")
    cells = sorted(
        svg.select("[data-cell]"), key=lambda cell: [int(n) for n in re.findall(r"\d+", cell["transform"])][::-1]
    )
    assert list(map(get_text, cells)) == [
        "True positive TP 3",
        "False negative FN 1",
        "False positive FP 2",
        "True negative TN 4",
    ]
    assert [len(cell.select(".mark")) for cell in cells] == [3, 1, 2, 4]
    assert [item["data-field"] for item in svg.select("[data-field]")] == ["tp", "fn", "fp", "tn"]
    assert "True positives: 3. False negatives: 1. False positives: 2. True negatives: 4." in svg.desc.text


def test_metrics_are_shown_with_calculations(project):
    page = project.render_lesson(
        UNEVEN
        + format_body(
            "metrics: {of: m, show: [precision], interval: true}",
            "metrics: {of: m, show: [youden, f2]}",
            "metrics: {of: none, show: precision}",
        )
    )
    assert list(map(get_text, page.select(".working"))) == [
        "TP divided by TP + FP = 3 divided by 3 + 2 = 3/5 95% interval: 0.23 to 0.88",
        "Recall + Specificity − 1 = 3/4 + 2/3 − 1 = 5/12",
        "5 × TP divided by 5 × TP + FP + 4 × FN = 5 × 3 divided by 5 × 3 + 2 + 4 × 1 = 5/7",
        "TP divided by TP + FP = 0 divided by 0 + 0 = undefined nothing is flagged, so there is nothing to divide by",
    ]


def test_compare_gives_the_size_of_fractions_that_are_hard_to_rank(project):
    measures = "measures:\n  a: {counts: {tp: 1, fn: 0, fp: 4, tn: 95}}\n  b: {counts: {tp: 0, fn: 1, fp: 0, tn: 99}}\n"
    page = project.render_lesson("title: T\n" + measures + format_body("compare: {of: [a, b], show: [accuracy, fp]}"))
    assert get_table_rows(page.select_one(".compare")) == [
        ["Accuracy", "24/25 = 0.96", "99/100 = 0.99"],
        ["FP", "4", "0"],
    ]


def test_compare_sweep_and_pairs(project):
    page = project.render_lesson(
        UNEVEN + format_body("compare: {of: [m, r], show: precision}", "sweep: {of: d, try: [11, 6]}", "pairs: d")
    )
    assert get_table_rows(page.select_one(".compare")) == [["Precision", "3/5", "3/4"]]
    assert get_table_rows(page.select_one(".sweep")) == [
        ["11", "0", "4", "0", "6", "undefined", "0"],
        ["6", "3", "1", "2", "4", "3/5", "3/4"],
    ]
    assert (len(page.select("td.won")), len(page.select("td.lost"))) == (20, 4)


def test_the_pr_curve_is_steps_with_a_baseline_and_no_invented_end(project):
    svg = project.render_lesson(UNEVEN + format_body("pr: m")).select_one("figure svg")
    left, top, bottom, right = map(float, re.findall(r"[\d.]+", svg.select_one(".axis")["d"]))
    path = svg.select_one(".curve")["d"]
    assert set(re.findall("[A-Z]", path)) == {"M", "V", "H"}
    assert path.startswith(f"M{left + (right - left) / 4:g} {top:g}V")  # recall 1/4, precision 1
    assert svg.select_one(".baseline")["d"] == f"M{left:g} {bottom - (bottom - top) * 0.4:.1f}H{right:g}"


def test_every_figure_has_a_name_its_numbers_and_unique_ids(project):
    blocks = ["grid: m", "strip: m", "roc: [m, r]", "pr: d", "tradeoff: m", "lab: d", "compare: [m, m]"]
    page = project.render_lesson(UNEVEN + format_body(*blocks, *blocks))
    ids = [item["id"] for item in page.select("[id]")]
    assert len(ids) == len(set(ids))
    svgs = page.select("svg:not(svg svg)")
    assert len(svgs) == 20
    for svg in svgs:
        assert page.find(id=svg["aria-labelledby"]).text
        assert re.search(r"\d", page.find(id=svg["aria-describedby"]).text)


def test_a_large_set_gets_windows_a_histogram_and_exact_stops(project):
    rng = random.Random(3)
    rows = [(actual, rng.gauss(actual, 1)) for actual in (int(rng.random() < 0.3) for _ in range(30_000))]
    project.write("s.csv", "actual,score\n" + "".join(f"{actual},{score!r}\n" for actual, score in rows))
    page = project.render_lesson(
        "title: t\ndata: {d: {file: ../s.csv}}\nrules: {r: {data: d, require: recall >= 0.9, choose: highest precision}}\n"
        + format_body("rule: r", "rows: r", "grid: r", "roc: r", "pr: r", "lab: {of: d, rule: r}")
    )
    assert (project.out / "lessons/a.html").stat().st_size < 200_000
    rule, window = page.select_one("figure.rule"), get_table_rows(page.select_one("figure.rows"))
    assert f"{30_001 - len(get_table_rows(rule)):,} more rows are not shown" in get_text(rule)
    chosen = float(project.list_values((project.content / "lessons/a.yaml").read_text())["r.threshold"])
    assert float(rule.select_one(".chosen th").text.removeprefix("≈")) == pytest.approx(chosen, abs=1e-4)
    ranked = sorted((score for _, score in rows), reverse=True)
    assert len({row[2] for row in window}) == 12
    assert [float(row[2].removeprefix("≈")) for row in window] == pytest.approx(
        ranked[ranked.index(chosen) - 5 :][:12], abs=1e-4
    )
    assert page.select(".lab .bar")
    states = json.loads(page.select_one(".lab")["data-states"])
    assert 100 < len(states["stops"]) < 400
    for stop in states["stops"][::20]:
        state = dict(zip(states["fields"], stop, strict=True))
        threshold = (
            min(ranked, key=lambda score: abs(score - float(state["threshold"][1:])))
            if "≈" in state["threshold"]
            else float(state["threshold"])
        )
        assert int(state["tp"]) == sum(actual for actual, score in rows if score >= threshold)


def test_a_file_is_offered_whole_and_listed_if_short_text(project):
    project.write("a.py", "x = 1\n")
    project.write("b.bin", b"\0\1\2")
    listed, unlisted = project.render_lesson(UNEVEN + format_body("file: ../a.py", "file: ../b.bin")).select("figure")
    assert (listed.pre.text, unlisted.pre) == ("x = 1\n", None)
    assert (project.out / "lessons" / unlisted.a["href"]).read_bytes() == b"\0\1\2"
