"""The prevalence lab, the group lab and the other figures of tests and groups, in a browser."""

import random

import pytest
from playwright.sync_api import expect

from browser.fonts import FONTS, SET_FONTS_JS
from browser.layout import assert_readable
from browser.locators import locate_threshold
from browser.test_lab import PHONE, dispatch_touches, get_center
from browser.test_quiz_figures import FIND_OVERFLOWING_TEXT_JS, GET_COMPUTED_STYLES_JS
from project import Project, format_body, run

LESSON_HEADER = """\
title: Figures
data:
  loans: {file: loans.csv, columns: {group: region}, labels: {positive: in default, negative: repaid}}
  folds: {file: loans.csv, columns: {group: fold}}
  six: {actual: [1, 0, 1, 0, 1, 0], scores: [0.9, 0.8, 0.6, 0.4, 0.3, 0.1], groups: [a, a, a, b, b, b]}
measures:
  screen: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}, labels: {positive: ill, negative: well}}
  half: {data: loans, threshold: 0.5}
  long:
    counts: {tp: 1234567, fp: 7654321, fn: 22, tn: 999999999999}
    labels: {positive: needs urgent follow-up by a specialist, negative: Donaudampfschifffahrtsgesellschaftskapitän}
"""
FIGURES = {"tree": "screen", "calibration": "[loans, six]", "roc": "folds.groups", "strip": "half.groups"}
LAB_BLOCKS = format_body(
    "lab: {of: screen, vary: prevalence, id: prevalence}",
    "lab: {of: half.groups, id: four}",
    "lab: {of: six.groups, try: [0.2, 0.35, 0.5, 0.7, 0.85, 1], start: 0.5, id: two}",
    "lab: {of: long, vary: prevalence}",
    "lab: {of: [six, loans], show: [mcc, flagged, recall, precision, specificity]}",
)
STATIC_BLOCKS = format_body(
    *(f"{kind}: {{of: {source}, id: {kind}}}" for kind, source in FIGURES.items()),
    *("tree: long", "calibration: folds.groups", "pr: half.groups"),
    *("details: {title: Why, body: Because.}", "video: {of: talk.webm, captions: talk.vtt}"),
)
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PAGE = "en/lessons/labs.html"

MEASURE_STOPS_JS = """lab => {
  const slider = lab.querySelector("[type=range]"), getBox = (element) => element.getBoundingClientRect();
  const getCenterX = (element) => getBox(element).left + getBox(element).width / 2;
  return Array.from({ length: +slider.max + 1 }, (_, stop) => {
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    const stages = [...lab.querySelectorAll(".stage")];
    return {
      height: getBox(lab.querySelector(".screen, .groups")).height,
      offset: Math.max(...stages.map((element) => Math.abs(getCenterX(element.querySelector(".cut")) - getCenterX(element.querySelector("input"))))),
    };
  });
}"""


@pytest.fixture(scope="module", autouse=True)
def localized_sites(sites_directory, tmp_path_factory):
    project, rng = Project(tmp_path_factory.mktemp("more")), random.Random(1)
    regions = ["north", "south", "east", "the far west"]
    rows = [(rng.random() ** (1 + index % 4 / 2), index) for index in range(2000)]
    lines = (f"{int(rng.random() < score)},{score:.4f},{regions[index % 4]},{index % 10}\n" for score, index in rows)
    project.write("lessons/loans.csv", "actual,score,region,fold\n" + "".join(lines))
    project.write("lessons/talk.webm", b"film")
    project.write("lessons/talk.vtt", "WEBVTT\n")
    project.write_lesson(LESSON_HEADER + LAB_BLOCKS, "labs")
    project.write_lesson(LESSON_HEADER + STATIC_BLOCKS, "still")
    for language in ("en", "he"):
        project.write("site.yaml", f"language: {language}\n")
        result = run("build", project.content, "-o", sites_directory / language)
        assert result.status == 0, result.stderr


@pytest.mark.parametrize("name", ["labs", "still"])
@pytest.mark.parametrize(
    ("language", "scheme", "width"), [("en", "light", 1366), ("en", "dark", 360), ("he", "light", 360)]
)
def test_accessible_without_overlap_or_overflow(open_page, name, language, scheme, width):
    page = open_page(f"{language}/lessons/{name}.html", color_scheme=scheme, viewport={"width": width, "height": 900})
    assert_readable(page)


@pytest.mark.parametrize("device", [LAPTOP, PHONE])
def test_each_lab_has_constant_height_fits_the_viewport_and_aligns_its_thumb(open_page, device):
    page = open_page(PAGE, **device)
    for fonts in FONTS:
        page.evaluate(SET_FONTS_JS, fonts)
        for name in ("#prevalence", "#four", "#two"):
            stops = page.locator(name).evaluate(MEASURE_STOPS_JS)
            [height] = {round(stop["height"]) for stop in stops}
            assert height <= device["viewport"]["height"], (name, fonts)
            assert max(stop["offset"] for stop in stops) < 1.5


def test_false_positives_dominate_the_bar_as_the_prevalence_falls(open_page):
    lab = open_page(PAGE).locator("#prevalence")
    bar = lab.locator(".shares > div > svg").last

    def measure_tp_proportion():
        bar_box, tp_box = bar.bounding_box(), bar.locator("[data-cell=tp] rect").bounding_box()
        return (tp_box["x"] + tp_box["width"] - bar_box["x"]) / bar_box["width"]

    slider, prevalence = lab.get_by_role("slider"), lab.locator("[data-field=prevalence]")
    for _ in range(2):
        assert measure_tp_proportion() == pytest.approx(10 / 109, abs=0.002)
        slider.press("End")
        lab.get_by_role("button", name="Raise the prevalence").click()
        expect(prevalence).to_have_text("90%")
        assert measure_tp_proportion() == pytest.approx(90 / 91, abs=0.002)
        slider.press("Home")
        lab.get_by_role("button", name="Lower the prevalence").click()
        slider.press("ArrowRight")
        expect(prevalence).to_have_text("0.02%")
        assert measure_tp_proportion() < 0.004
        expect(lab.get_by_role("status")).to_contain_text("False alarms outnumber right flags by ≈500 to 1")
        lab.get_by_role("button", name="Reset").click()
        expect(lab.locator("[data-field=ppv]").first).to_have_text("≈0.092")


def test_group_sliders_are_synchronized_until_unlinked(open_page):
    page = open_page(PAGE)
    lab = page.locator("#two")
    unlink_checkbox, reset = lab.get_by_role("checkbox"), lab.get_by_role("button", name="Reset")
    for _ in range(2):
        lab.get_by_role("button", name="Raise the threshold for b").click()
        expect(locate_threshold(lab)).to_have_text(["0.7", "0.7"])
        unlink_checkbox.check()
        for _ in range(5):  # past the end
            lab.get_by_role("button", name="Lower the threshold for b").click()
        expect(locate_threshold(lab)).to_have_text(["0.7", "0.2"])
        expect(lab.locator("[data-field=fnr]")).to_have_text(["1/2", "0"])
        lab.get_by_role("slider", name="a: Threshold").press("End")
        expect(lab.locator("[data-field=precision]")).to_have_text(["undefined", "1/2"])
        unlink_checkbox.uncheck()
        expect(locate_threshold(lab)).to_have_text(["1", "1"])
        unlink_checkbox.check()
        reset.dblclick()
        expect(locate_threshold(lab)).to_have_text(["0.5", "0.5"])
        expect(unlink_checkbox).not_to_be_checked()
    expect(locate_threshold(page.locator("#four"))).to_have_text(["0.5"] * 4)


@pytest.mark.parametrize(("name", "field"), [("#prevalence", "prevalence"), ("#four", "threshold")])
def test_touch_drag_and_tap_move_the_slider_but_a_swipe_scrolls(open_page, name, field):
    page = open_page(PAGE, **PHONE)
    stage, values = page.locator(f"{name} .stage").first, page.locator(f"{name} [data-field={field}]")
    stage.evaluate("stage => stage.scrollIntoView({ block: 'center' })")
    (x, y), start = get_center(stage), values.all_inner_texts()
    dispatch_touches(page, *([(x + step * 10, y)] for step in range(7)))
    [dragged] = set(values.all_inner_texts())
    dispatch_touches(page, [(x - 60, y)])
    tapped = values.all_inner_texts()
    assert len({start[0], dragged, *tapped}) == 3
    page.mouse.click(x + 40, y, button="right")
    initial_scroll_y = page.evaluate("scrollY")
    dispatch_touches(page, *([(x + 60, y - step * 15)] for step in range(8)))
    page.wait_for_function("initialY => scrollY > initialY", arg=initial_scroll_y)
    assert values.all_inner_texts() == tapped


def test_printing_shows_the_initial_state_and_then_restores_the_sliders(open_page):
    page = open_page(PAGE)
    lab = page.locator("#two")
    lab.get_by_role("slider").last.press("End")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(locate_threshold(lab)).to_have_text(["0.5", "0.5"])
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(locate_threshold(lab)).to_have_text(["1", "1"])


def test_without_scripts_tables_replace_the_labs(open_page):
    page = open_page(PAGE, java_script_enabled=False)
    assert [page.locator(f"{name} table:visible").count() for name in ("#prevalence", "#four")] == [1, 4]
    expect(page.locator("figure :is(input, .reset, [data-step]):visible")).to_have_count(0)


def test_the_group_lab_works_on_its_own_page(open_page):
    page = open_page("en/figures/labs/two.html")
    page.get_by_role("slider").first.press("Home")
    expect(locate_threshold(page)).to_have_text(["0.2", "0.2"])


def test_a_video_loads_nothing_and_details_print_open(open_page):
    page = open_page("en/lessons/still.html")
    page.wait_for_load_state("networkidle")
    assert (
        page.evaluate("performance.getEntriesByType('resource').filter((element) => element.name.includes('talk'))")
        == []
    )
    texts = [page.get_by_text("Because."), page.get_by_text("There is a video here")]
    assert [text.is_visible() for text in texts] == [False, False]
    page.emulate_media(media="print")
    assert [text.evaluate("element => element.checkVisibility()") for text in texts] == [True, True]
    expect(page.locator("video")).to_be_hidden()


def test_hovering_over_a_legend_entry_highlights_its_curve(open_page):
    figure = open_page("en/lessons/still.html").locator("#roc")
    figure.locator(".legend li").nth(6).hover()
    opacities = figure.locator("g:has(> .curve)").evaluate_all(
        "(elements) => elements.map((g) => getComputedStyle(g).opacity)"
    )
    assert [index for index, opacity in enumerate(opacities) if opacity == "1"] == [6]


@pytest.mark.parametrize("kind", FIGURES)
def test_an_svg_file_has_the_same_computed_styles_as_the_page(open_page, sites_directory, kind):
    page = open_page("en/lessons/still.html")
    page.evaluate("document.documentElement.style.setProperty('--paper', '#fff')")
    file = open_page((sites_directory / f"en/figures/still/{kind}.svg").as_uri())
    assert file.evaluate(GET_COMPUTED_STYLES_JS, ":root > svg:has(> title)") == page.evaluate(
        GET_COMPUTED_STYLES_JS, f"#{kind} svg[role=img]"
    )
    assert file.evaluate(FIND_OVERFLOWING_TEXT_JS) == []
