"""A slider: its body at the start, the differences between stops, and its table of outcomes."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from markupsafe import Markup

from tallybook.blocks.checked_blocks import CheckedBlock
from tallybook.blocks.common.lab_states import serialize_states
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.slider.figures import render_stop_block, share_axis_ranges
from tallybook.blocks.slider.html_diff import serialize_versions
from tallybook.blocks.slider.model import SliderBlock
from tallybook.blocks.slider.outcomes import OutcomeTable, build_outcome_table
from tallybook.diagnostics import AlreadyReportedError, Diagnostics
from tallybook.lesson.resolution.values import FormattedReference
from tallybook.markdown.deferred import has_placeholder
from tallybook.markdown.renderer import Heading

_MAX_TICK_CHARACTERS = 36
"""The total width of the tick labels that fit at 360 px."""
_MAX_UNLABELLED_TICKS = 41


class SliderTick(NamedTuple):
    at: float
    """A percentage of the track."""
    label: str


class _RenderedBody(NamedTuple):
    parts: list[Markup]
    """Each block, then the footnotes that it defines."""
    references: dict[str, FormattedReference]
    headings: list[Heading]


class _RenderedStops(NamedTuple):
    serialize_versions: Callable[[], Markup]
    table: OutcomeTable
    final_context: PageContext
    """A fork that has used the ids of every stop."""


def build_slider_view(context: PageContext, slider: SliderBlock) -> TemplateVariables:
    spec, stops, markdown = slider.spec, slider.stops, context.markdown_renderer
    label = markdown.render_inline(spec.label) if spec.label else Markup.escape(spec.vary.replace("_", " "))
    start_body, rendered = _render_stops(context, slider)
    context.block_kinds.add("lab")  # loads lab.js, which handles the control's input
    positions = [round(100 * index / (len(stops) - 1), 2) for index in range(len(stops))]
    texts = [stop.text for stop in stops]
    return {
        "id": context.generate_id(),
        "label": label,
        "states": serialize_states([{"value": text, "@x": f"{x:g}"} for text, x in zip(texts, positions, strict=True)]),
        "start": slider.start_index,
        "value": texts[slider.start_index],
        "widest": max(texts, key=len),
        "peeked": any(stop.lesson.get_result(spec.vary).peeked for stop in stops),
        "ticks": _build_ticks(texts, positions),
        "parts": start_body.parts,
        "versions": Markup() if context.is_export else markdown.deferred.add_placeholder(rendered.serialize_versions),
        "table": rendered.table,
    }


def _render_stops(context: PageContext, slider: SliderBlock) -> tuple[_RenderedBody, _RenderedStops]:
    """Render the start on the page. If it is as in the previous rendering of `slider`, so are the other stops."""
    snapshot = context.fork(context.lesson, context.diagnostics)
    if not slider.has_errors:
        share_axis_ranges(slider)
    first_diagnostic = len(context.diagnostics)
    start_body = _render_body(context, slider.children)
    reported = Diagnostics(context.diagnostics[first_diagnostic:])
    if reported.error_count or slider.has_errors or len({len(stop.body) for stop in slider.stops}) > 1:
        raise AlreadyReportedError
    key = snapshot.id_count, *start_body.parts
    if cached := slider.view_cache.get(key):
        context.join_fork(cached.final_context.fork(context.lesson, context.diagnostics))
        return start_body, cached

    side_effect_counts = len(context.diagnostics), len(context.downloads)
    bodies = _render_other_stops(context, slider, snapshot, start_body, reported)
    fragments = list(zip(*(body.parts for body in bodies), strict=True))
    resolve = context.markdown_renderer.deferred.resolve_placeholders
    rendered = _RenderedStops(
        cache(lambda: serialize_versions([tuple(map(resolve, versions)) for versions in fragments])),
        build_outcome_table(slider, [body.references for body in bodies], fragments),
        context.fork(context.lesson, context.diagnostics),
    )
    has_side_effects = side_effect_counts != (len(context.diagnostics), len(context.downloads))
    if not has_side_effects and not any(has_placeholder(html) for versions in fragments for html in versions):
        slider.view_cache = {key: rendered}
    return start_body, rendered


def _render_other_stops(
    context: PageContext, slider: SliderBlock, snapshot: PageContext, start_body: _RenderedBody, reported: Diagnostics
) -> list[_RenderedBody]:
    """Return every stop's body, rendering each but the start on a fork of `snapshot`: the page before the slider."""
    bodies = [start_body] * len(slider.stops)
    for index, stop in enumerate(slider.stops):
        if index == slider.start_index:
            continue
        with slider.collect_stop_diagnostics(stop.text, stop.lesson, reported, context.diagnostics) as diagnostics:
            fork = snapshot.fork(stop.lesson, diagnostics, file_suffix=f"-stop{index + 1}")
            fork.render_block = partial(render_stop_block, slider, index)
            fork.markdown_renderer.reuse_anchors(start_body.headings)
            bodies[index] = _render_body(fork, stop.body)
            context.join_fork(fork)
    if reported.error_count:
        raise AlreadyReportedError
    return bodies


def _render_body(context: PageContext, blocks: list[CheckedBlock]) -> _RenderedBody:
    renderer, heading_count = context.markdown_renderer, len(context.markdown_renderer.headings)
    with renderer.record_section() as section:
        parts = [context.render_blocks([block]) for block in blocks]
    return _RenderedBody([*parts, *section.footnotes], section.references, renderer.headings[heading_count:])


def _build_ticks(texts: list[str], positions: list[float]) -> list[SliderTick]:
    """Label the first stop, the last, and as many evenly spaced ones as fit."""
    interval_count = len(texts) - 1

    def fit_labels(labels: list[str]) -> bool:
        return len(labels) * (max(map(len, labels)) + 1) <= _MAX_TICK_CHARACTERS

    strides = (stride for stride in range(1, interval_count) if interval_count % stride == 0)
    stride = next((stride for stride in strides if fit_labels(texts[::stride])), interval_count)
    return [
        SliderTick(position, "" if index % stride else text)
        for index, (text, position) in enumerate(zip(texts, positions, strict=True))
        if index % stride == 0 or len(texts) <= _MAX_UNLABELLED_TICKS
    ]
