"""The model of `slider`: its body, checked once for each stop."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple

from tallybook import limits
from tallybook.blocks.body_checker import BodyChecker
from tallybook.blocks.checked_blocks import BlockModel, CheckedBlock, walk_blocks
from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.spec import FigureSpec
from tallybook.blocks.slider.spec import SliderSpec
from tallybook.blocks.validator import ParsedBlock
from tallybook.diagnostics import AlreadyReportedError, ContentError, Diagnostics, format_suggestion, quote_code
from tallybook.documents.node_snapshot import NodeSnapshot
from tallybook.expressions.ast import LiteralExpr
from tallybook.expressions.numbers import DefinedNumber, Undefined, evaluate_comparison, to_fraction
from tallybook.lesson.formatting.number_formats import format_value
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue
from tallybook.lesson.resolution.claims import TrivialClaimError, check_claim
from tallybook.lesson.resolution.series import evaluate_series
from tallybook.lesson.resolution.substitution import SubstitutedLesson
from tallybook.lesson.resolution.values import evaluate_span
lazy from tallybook.charts.model import SharedAxes

_INTERACTIVE_KINDS = ("lab", "slider", "quiz", "practice")


class SliderStop(NamedTuple):
    text: str
    """The value of `vary`, formatted."""
    lesson: Lesson
    body: list[CheckedBlock]

    def list_figures(self) -> list[Figure[Any]]:
        return [model for block in self.body for _, model, _ in walk_blocks(block) if isinstance(model, Figure)]


class RenderedFigure(NamedTuple):
    inputs: object
    html: str
    id_count: int
    """The page's, after this figure."""


class FigureStops:
    """One figure at every stop. In `serve`, what its view derives outlives an edit to the slider's other blocks."""

    def __init__(self) -> None:
        self.models: list[Figure[Any]] = []
        self.axes: SharedAxes | None = None
        self.renderings: dict[int, RenderedFigure] = {}
        """By stop index."""


class _StopChecker(BodyChecker):
    """Rejects interactive blocks at any depth, before it evaluates them."""

    def check_blocks(
        self, blocks: list[ParsedBlock], answer_fields: frozenset[str] | None = None
    ) -> list[CheckedBlock]:
        for block in blocks:
            if block.kind in _INTERACTIVE_KINDS:
                message = f"a slider's `body` cannot hold a `{block.kind}` block"
                self.diagnostics.add_error(block.node, message, "Move it out of the slider.")
        return super().check_blocks([block for block in blocks if block.kind not in _INTERACTIVE_KINDS], answer_fields)


class SliderBlock(BlockModel[SliderSpec]):
    def resolve_spec(self) -> None:
        if not self.spec.is_valid:
            raise AlreadyReportedError
        start = self._resolve_start()
        values, self.start_index = self._merge_stop_values(start)
        texts = self._format_stop_values(values)
        self.view_cache: dict[Hashable, Any] = {}
        """What the view derives from all stops. `serve` renders one model again after each edit."""
        self._reported = Diagnostics()
        start_stop = self._check_stop(texts[self.start_index], self.lesson)
        self.children = start_stop.body
        self._enforce_block_limit(len(values))
        # A string key, since a variant would share a tuple's entry with the lesson that it is drawn from.
        key = f"slider {self.spec.vary} {NodeSnapshot.from_roots([self.spec.get_node('try')]).fingerprint}"
        lessons = self.lesson.get_or_compute(
            key, lambda: [SubstitutedLesson(self.lesson, {self.spec.vary: value}) for value in values]
        )
        for lesson in lessons:
            lesson.repetition_count = len(lessons)
        self.stops = [
            start_stop if index == self.start_index else self._check_stop(text, lesson)
            for index, (text, lesson) in enumerate(zip(texts, lessons, strict=True))
        ]
        self.figure_stops = self._group_figures(self.lesson.get_or_compute(f"figures of {key}", dict))
        self.has_errors = bool(self._reported.error_count)
        self._check_claims()

    @contextmanager
    def collect_stop_diagnostics(
        self, text: str, lesson: Lesson, reported: Diagnostics, output: Diagnostics
    ) -> Iterator[Diagnostics]:
        """Yield a list whose entries go to `output`, naming the stop. A location in `reported` is not repeated."""
        diagnostics = Diagnostics()
        with diagnostics.collect_errors(self.spec.node):
            yield diagnostics
        known = {(each.location, each.severity) for each in reported}
        prefix = "" if lesson is self.lesson else f"at the stop {self.spec.vary} = {text}: "
        for each in diagnostics:
            if (each.location, each.severity) not in known:
                reported.append(each)
                output.append(each._replace(message=prefix + each.message))

    def _resolve_start(self) -> NamedValue:
        name, lesson = self.spec.vary, self.lesson
        if name not in lesson.spec.values:
            if not lesson.spec.has_all_definitions:
                raise AlreadyReportedError
            hint = format_suggestion(name, lesson.spec.values, "Define a number there, and use it in the lesson.")
            raise ContentError(f"`vary` must be a name under `values`, and {quote_code(name)} is not", hint, name)
        start = lesson.get_result(name)
        if not isinstance(start, NamedValue) or isinstance(start.resolved_value.value, str | Undefined):
            message = f"a slider cannot start at {quote_code(name)}, whose value is not a number"
            raise ContentError(message, "Give it a number under `values`.", name)
        return start

    def _merge_stop_values(self, start: NamedValue) -> tuple[list[NamedValue], int]:
        """Return the distinct values of `try` and `start` in ascending order, and the index of `start`."""
        series = evaluate_series(self.lesson, self.spec.vary, self.spec.try_, limits.MAX_SLIDER_STOPS)
        values = {to_fraction(_get_number(value)): value for value in series}
        start_number = _get_number(start)
        equal_keys = (key for key in values if evaluate_comparison(key, "==", start_number))
        start_key = next(equal_keys, to_fraction(start_number))
        values.setdefault(start_key, start)
        if len(values) < 2:
            message = f"a slider needs a stop besides the value of {quote_code(self.spec.vary)}"
            raise ContentError(message, "Add values to `try`.", self.spec.get_node("try"))
        keys = sorted(values)
        return [values[key] for key in keys], keys.index(start_key)

    def _format_stop_values(self, values: list[NamedValue]) -> list[str]:
        """Format them all as percentages if one was typed so."""
        translations = self.lesson.translations
        if any(isinstance(value.formula, LiteralExpr) and value.formula.text.endswith("%") for value in values):
            numbers = (format_value(to_fraction(_get_number(value)) * 100, translations) for value in values)
            return [translations.translate("percent", number=translations.localize_numbers(each)) for each in numbers]
        formatter = self.lesson.create_formatter([], in_figure=False)
        return [formatter.format_value(value.resolved_value.value) for value in values]

    def _enforce_block_limit(self, stop_count: int) -> None:
        block_count = sum(1 for child in self.children for _ in walk_blocks(child))
        if stop_count * block_count > limits.MAX_SLIDER_BLOCKS:
            message = (
                f"{stop_count} stops of {block_count} blocks each exceed the limit of "
                f"{limits.MAX_SLIDER_BLOCKS:,} blocks for a slider"
            )
            raise ContentError(message, "Use fewer stops, or move blocks out of `body`.", self.spec.get_node("try"))

    def _check_stop(self, text: str, lesson: Lesson) -> SliderStop:
        body: list[CheckedBlock] = []
        with self.collect_stop_diagnostics(text, lesson, self._reported, self.diagnostics) as diagnostics:
            body = _StopChecker(lesson, diagnostics).check_blocks(self.spec.body, self.answer_fields)
            for span in self.spec.show or ():
                with diagnostics.collect_errors(span.node):
                    evaluate_span(lesson, span)
        return SliderStop(text, lesson, body)

    def _group_figures(self, stored: dict[Hashable, FigureStops]) -> dict[FigureSpec, FigureStops]:
        """Take over the entries of `stored` whose figures are unchanged, and replace the others."""
        previous, groups = stored.copy(), {}
        stored.clear()
        for figure in (figure for stop in self.stops for figure in stop.list_figures()):
            if figure.spec not in groups:
                key = figure.kind, figure.answer_fields, NodeSnapshot.from_roots([figure.spec.node]).fingerprint
                groups[figure.spec] = stored[key] = copy(previous.pop(key, None)) or FigureStops()
                groups[figure.spec].models = []
            groups[figure.spec].models.append(figure)
        return groups

    def _check_claims(self) -> None:
        """A claim may be unable to fail at some stops, as `best.loss >= miss_cost` is at 0, but not at all of them."""
        for claim in self.spec.expect:
            trivial_errors = []
            for stop in (self.stops[self.start_index], *self.stops):
                with self.diagnostics.collect_errors(claim.text):
                    try:
                        check_claim(stop.lesson, claim)
                    except TrivialClaimError as error:
                        trivial_errors.append(error)
                    except ContentError as error:
                        error.message = f"at the stop {self.spec.vary} = {stop.text}: {error.message}"
                        raise
                    continue
                break  # one error for each claim
            if len(trivial_errors) > len(self.stops):
                self.diagnostics.add_error(claim.text, trivial_errors[0].message, trivial_errors[0].hint)


def _get_number(value: NamedValue) -> DefinedNumber:
    number = value.resolved_value.value
    assert not isinstance(number, str | Undefined)
    return number
