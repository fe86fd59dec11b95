from fractions import Fraction

import pytest
from playwright.sync_api import expect

from browser.fonts import FONTS, SET_FONTS_JS
from browser.locators import locate_threshold

SIX_ROWS = [(1, 0.95), (0, 0.8), (1, 0.65), (0, 0.4), (1, 0.3), (0, 0.1)]
TEN_ROWS = list(zip([1, 1, 0, 1, 0, 0, 1, 0, 0, 0], range(10, 0, -1), strict=True))
LABS_PAGE = "trials/lessons/labs.html"
CELLS = {"tp": (1, True), "fn": (1, False), "fp": (0, True), "tn": (0, False)}

READ_STATE_JS = """lab => {
  const queryAll = (selector) => [...lab.querySelectorAll(selector)];
  const fields = {};
  for (const element of queryAll("[data-field]")) (fields[element.dataset.field] ??= []).push(element.textContent);
  const getMarkCells = (picture) => queryAll(`${picture} .mark`).filter((mark) => mark.getBoundingClientRect().width)
    .map((mark) => mark.closest("[data-cell]").dataset.cell).sort();
  return { fields, grid: getMarkCells(".grid-picture"), strip: getMarkCells(".strip-picture"),
    valueText: queryAll("input")[0].getAttribute("aria-valuetext"), point: queryAll(".point:not(.absent)").length,
    layout: queryAll(".metric, svg:not(svg svg), button, .standing").map((element) => {
      const box = element.getBoundingClientRect();
      return [box.x, box.width, box.height];
    }) };
}"""


PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

MEASURE_STOPS_JS = """lab => {
  const slider = lab.querySelector("input"), getBox = (element) => element.getBoundingClientRect();
  const getBoxes = (selector) => [...lab.querySelectorAll(selector)].map(getBox);
  const getCenterX = ({ left, right }) => (left + right) / 2;
  const intersects = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left) && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 1;
  return Array.from({ length: +slider.max + 1 }, (_, stop) => {
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    const requiredBoxes = getBoxes(".readout, input, button:not(.embed *), .strip-picture, .strip-picture [data-field], .standing");
    return {
      height: Math.max(...requiredBoxes.map((element) => element.bottom)) - Math.min(...requiredBoxes.map((element) => element.top)),
      offset: Math.max(...getBoxes(".cut").map((cut) => Math.abs(getCenterX(cut) - getCenterX(getBox(slider))))),
      overlapsText: getBoxes(".cut, input").some((cut) => getBoxes(".strip-picture text").some((text) => intersects(cut, text))),
    };
  });
}"""


def get_highlighted_cells(lab):
    script = "(elements) => elements.filter(element => getComputedStyle(element).opacity == 1).map(element => element.dataset.cell)"
    return set(lab.locator(".strip-picture [data-cell]").evaluate_all(script))


def dispatch_touches(page, *frames):
    """Dispatch one touch event per frame, a list of active (x, y) touch points, followed by touchEnd."""
    session = page.context.new_cdp_session(page)
    for index, touch_points in enumerate([*frames, []]):
        event_type = (
            "touchEnd"
            if not touch_points
            else "touchStart"
            if not index or len(touch_points) > len(frames[index - 1])
            else "touchMove"
        )
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(touch_points)]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})
    wait_for_frames(page)


def wait_for_frames(page):
    """Wait two animation frames, because a tap's click event fires after touchEnd."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def get_center(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize(
    ("url_path", "rows"), [("trials/lessons/precision-and-recall.html", SIX_ROWS), (LABS_PAGE, TEN_ROWS)]
)
def test_every_stop_equals_an_independent_count(open_page, url_path, rows, width):
    page = open_page(url_path, viewport={"width": width, "height": 900})
    lab = page.locator(".lab").first
    slider = lab.get_by_role("slider")
    slider.press("Home")
    thresholds, layouts = [], []
    for _ in range(int(slider.get_attribute("max")) + 1):
        state = lab.evaluate(READ_STATE_JS)
        actual_fields = {field: set(texts) for field, texts in state["fields"].items()}
        thresholds.append(float(state["valueText"]))
        counts = {
            cell: [(label, score >= thresholds[-1]) for label, score in rows].count(pair)
            for cell, pair in CELLS.items()
        }
        tp, fn, fp, _ = counts.values()
        expected = {"flagged": tp + fp, "recall": Fraction(tp, tp + fn), "threshold": state["valueText"], **counts}
        expected["precision"] = Fraction(tp, tp + fp) if tp + fp else "undefined"
        if rows is TEN_ROWS:
            expected["cost"] = fp + 5 * fn
        assert {field: actual_fields[field] for field in expected} == {
            field: {str(value)} for field, value in expected.items()
        }
        assert state["grid"] == state["strip"] == sorted(cell for cell, count in counts.items() for _ in range(count))
        assert state["point"] == (rows is TEN_ROWS or tp + fp > 0)  # a cost is never undefined
        meets_requirements = tp + fp <= 3 if rows is SIX_ROWS else 4 * tp >= 3 * (tp + fn)
        assert state["fields"]["verdict"][0].startswith("Fails") != meets_requirements
        layouts.append(state["layout"])
        slider.press("ArrowRight")
    assert {score for _, score in rows} < set(thresholds)
    assert layouts == [layouts[0]] * len(layouts)
    expect(lab.get_by_text("nothing is flagged").first).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (360, 740)])
@pytest.mark.parametrize(
    "url_path",
    [LABS_PAGE, "trials/lessons/awkward.html", "trials/lessons/own.html", "course/lessons/a-real-model.html"],
)
def test_one_screen_and_one_handle_at_every_stop(open_page, url_path, width, height):
    page = open_page(url_path, viewport={"width": width, "height": height})
    page.evaluate(SET_FONTS_JS, FONTS[0])
    for lab in page.locator(".lab").all():
        stops = lab.evaluate(MEASURE_STOPS_JS)
        assert max(stop["height"] for stop in stops) <= height - 60  # allow for the browser's toolbars
        assert max(stop["offset"] for stop in stops) <= 1
        assert not any(stop["overlapsText"] for stop in stops)
        assert lab.bounding_box()["width"] >= min(width, 1000)


def test_dragging_stepping_resetting_and_two_labs_on_a_page(open_page):
    page = open_page(LABS_PAGE)
    first, second, _ = page.locator(".lab").all()
    start, end = get_center(first.get_by_role("slider")), get_center(first.locator(".strip-picture circle").last)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()
    page.mouse.move(*start)
    assert (locate_threshold(first).text_content(), locate_threshold(second).text_content()) == ("10", "5")
    page.keyboard.press("ArrowLeft")  # the drag has left the slider in focus
    page.mouse.click(*start, button="right")
    expect(locate_threshold(first)).to_have_text("9.5")
    for name, expected in [
        ("Lower", "9"),
        ("Raise", "9.5"),
        ("Raise", "10"),
        ("Raise", "11"),
        ("Raise", "11"),
        ("choice", "7"),
        ("Reset", "6"),
    ]:
        first.get_by_role("button", name=name).click()
        expect(locate_threshold(first)).to_have_text(expected)


def test_a_drag_snaps_to_the_selected_threshold_among_dense_stops(open_page):
    page = open_page("course/lessons/a-real-model.html")
    lab = page.locator(".lab").first
    lab.scroll_into_view_if_needed()
    x, y = get_center(lab.locator(".choice"))
    for offset, is_chosen in ((6, True), (40, False), (-6, True)):
        page.mouse.click(x + offset, y)
        assert lab.locator("[data-field=verdict]").text_content().startswith("Chosen") == is_chosen


def test_touch_drag_and_tap_move_the_threshold(open_page):
    page = open_page(LABS_PAGE, **PHONE)
    lab = page.locator(".lab").first
    x, y = get_center(lab.get_by_role("slider"))
    dispatch_touches(page, [(x, y)], [(140, y)], [(90, y + 5)], [(28, y)])
    expect(locate_threshold(lab)).to_have_text("1")
    dispatch_touches(page, [get_center(lab.locator(".strip-picture circle").last)])
    expect(locate_threshold(lab)).to_have_text("10")


@pytest.mark.parametrize("start", [".strip-picture circle", "input"])
def test_a_swipe_scrolls_and_a_pinch_zooms_and_neither_moves_the_threshold(open_page, start):
    page = open_page(LABS_PAGE, **PHONE)
    lab = page.locator(".lab").first
    x, y = get_center(lab.locator(start).last)
    dispatch_touches(page, *([(x - step / 5, y - step)] for step in range(0, 150, 15)))
    page.wait_for_function("() => scrollY > 50")
    expect(locate_threshold(lab)).to_have_text("6")
    page = open_page(LABS_PAGE, **PHONE)
    dispatch_touches(page, [(x, y)], *([(x + step / 4, y), (x - 40 - step, y)] for step in range(0, 120, 15)))
    page.wait_for_function("() => visualViewport.scale > 1")
    expect(locate_threshold(page.locator(".lab").first)).to_have_text("6")


def test_a_tap_highlights_cells_in_view_and_a_second_tap_clears_them(open_page):
    lab = open_page(LABS_PAGE, **PHONE).locator(".lab").first
    for name, cells in (("Recall", {"tp", "fn"}), ("Precision", {"tp", "fp"}), ("Precision", set(CELLS))):
        lab.get_by_role("button", name=name).tap()
        wait_for_frames(lab.page)
        assert get_highlighted_cells(lab) == cells
        expect(lab.locator(".strip-picture")).to_be_in_viewport(ratio=1)


def test_custom_metrics_may_have_any_name(open_page):
    lab = open_page("trials/lessons/own.html").locator(".lab").first
    lab.get_by_role("slider").press("Home")
    expect(lab.locator(".tiles .value")).to_have_text(["104", "200", "304", "406", "500", "0"])
    expect(lab.locator(".working").last).to_contain_text("= 1 + 0 − 1")  # Youden's J keeps the built-in recall
    expect(lab.locator(".standing")).to_contain_text("Loses: tied")
    expect(lab.locator(".point")).to_have_count(1)


def test_a_metric_highlights_its_cells_and_rows(open_page):
    lab = open_page(LABS_PAGE).locator(".lab").first

    lab.get_by_role("button", name="Precision").focus()
    lab.page.keyboard.press("Tab")
    assert get_highlighted_cells(lab) == {"tp", "fn"}
    lab.get_by_role("button", name="Precision").hover()
    assert get_highlighted_cells(lab) == {"tp", "fp"}


def test_a_move_is_announced_once(open_page):
    lab = open_page(LABS_PAGE).locator(".lab").first
    status = lab.get_by_role("status")
    status.evaluate(
        "node => new MutationObserver(() => (window.announcementCount = (window.announcementCount ?? 0) + 1)).observe(node, {childList: true})"
    )
    lab.get_by_role("slider").evaluate(
        "slider => [0, 1].forEach(() => { slider.stepUp(); slider.dispatchEvent(new Event('input')) })"
    )
    expect(status).to_contain_text("Precision: 3/4. Recall: 3/4. Cost: 6. Chosen")
    assert status.evaluate("() => window.announcementCount") == 1


def test_without_scripts_and_in_print_a_table_replaces_the_lab(open_page):
    print_page = open_page(LABS_PAGE)
    expect(print_page.locator(".lab table").first).to_be_hidden()
    print_page.locator(".lab input").first.press("End")
    print_page.emulate_media(media="print")
    print_page.evaluate("dispatchEvent(new Event('beforeprint'))")
    for page in (print_page, open_page(LABS_PAGE, java_script_enabled=False)):
        lab = page.locator(".lab").first
        expect(lab.locator("input")).to_be_hidden()
        expect(lab.locator("tr.chosen")).to_be_visible()
        expect(lab.locator(".grid-picture [data-field]")).to_have_text(["3", "1", "2", "4"])
