"""Evaluates a list or range of numbers: the values of a table's variable, a slider's stops, or random choices."""

import math
from collections.abc import Sequence
from fractions import Fraction

from tallybook import limits
from tallybook.datasets.sampling import sample_indexes
from tallybook.diagnostics import AlreadyReportedError, ContentError
from tallybook.expressions.ast import LiteralExpr
from tallybook.expressions.numbers import (
    Ratio,
    assign_unit,
    get_error_bound,
    to_fraction,
    to_ratio,
)
from tallybook.expressions.quantities import Quantity, infer_literal_quantity, merge_quantities
from tallybook.lesson.formatting import number_formats
from tallybook.lesson.model.base import Provenance
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue, ResolvedValue
from tallybook.lesson.resolution.values import ROUNDING_HINT, evaluate_number, make_span_error
from tallybook.schema.tables import RandomValueSpec, SeriesSpec, ValueRangeSpec, list_series_spans


class _ValueRange(Sequence[NamedValue]):
    """Each element has the type that it would have if typed in: a percentage, a count or a decimal."""

    def __init__(self, lesson: Lesson, name: str, spec: ValueRangeSpec, is_column: bool) -> None:
        self._lesson, self._name = lesson, name
        numbers, bounds = zip(*(evaluate_number(lesson, span) for span in list_series_spans(spec)), strict=True)
        for span, number in ((spec.from_, numbers[0]), (spec.step, numbers[2])):
            if get_error_bound(number):
                predicate = "is not exact, and a range's `from` and `step` must be"
                raise make_span_error(span, predicate, ROUNDING_HINT)
        start, stop, step = map(to_fraction, numbers)
        if not step or (step < 0 and stop > start):
            raise ContentError("`step` never reaches `to`", "Give a step above 0.", spec.get_node("step"))
        self._denominator = math.lcm(start.denominator, step.denominator)
        self._start = int(start * self._denominator)
        self._step = int(abs(step) * self._denominator) * (1 if stop >= start else -1)
        self.element_count = abs(stop - start) // abs(step) + 1
        self._is_percent = any(span.text.endswith("%") for span in list_series_spans(spec))
        self._is_ratio = self._is_percent or isinstance(numbers[0], Ratio) or isinstance(numbers[2], Ratio)
        self._provenance = Provenance.merge_all(bound.provenance for bound in bounds)
        self._quantities = self._merge_quantities() if is_column else {}

    def __len__(self) -> int:
        return self.element_count

    def __getitem__(self, index: int) -> NamedValue:  # type: ignore[override]  # it has no slices
        exact = self._compute_element(range(self.element_count)[index])
        literal = self._build_literal(exact)
        quantity = self._quantities.get(exact.denominator == 1) or infer_literal_quantity(literal)
        number = assign_unit(literal.value, quantity.unit)
        return NamedValue(self._name, literal, ResolvedValue(number, self._provenance, inferred_quantity=quantity))

    def _compute_element(self, index: int) -> Fraction:
        return Fraction(self._start + index * self._step, self._denominator)

    def _build_literal(self, exact: Fraction) -> LiteralExpr:
        number = to_ratio(exact) if self._is_ratio else int(exact) if exact.denominator == 1 else exact
        displayed = exact * 100 if self._is_percent else number
        text = number_formats.format_value(displayed, self._lesson.translations)
        return LiteralExpr(number, text + "%" * self._is_percent)

    def _merge_quantities(self) -> dict[bool, Quantity]:
        """Return a quantity for the integer elements, under True, and one for the others.

        They are separate because `k / 10` is a proportion only if `k` is an integer.
        """
        indexes = range(self.element_count)
        ends = map(self._compute_element, (*indexes[:2], *indexes[-2:]))
        quantities = {exact: infer_literal_quantity(self._build_literal(exact)) for exact in ends}
        fractional = [quantity for exact, quantity in quantities.items() if exact.denominator > 1]
        return {True: merge_quantities(quantities.values()), False: merge_quantities(fractional)}


def evaluate_series(
    lesson: Lesson, name: str, spec: SeriesSpec, limit: int, is_column: bool = False
) -> Sequence[NamedValue]:
    """Return each number as a value called `name`. A range is lazy, and is rejected if it is longer than `limit`.

    With `is_column`, a range's elements share their quantities, so a table need not infer them again in each row.
    """
    if isinstance(spec, ValueRangeSpec):
        if not spec.is_valid:
            raise AlreadyReportedError
        values = _ValueRange(lesson, name, spec, is_column)
        if values.element_count > limit:
            message = f"this range has more than the limit of {limit:,} values"
            raise ContentError(message, "Use a larger `step`.", spec.node)
        return values
    if len(spec) > limit:
        raise ContentError(f"this list has more than the limit of {limit:,} values", "Shorten it.", spec[limit].node)
    return [NamedValue(name, span.tree, evaluate_number(lesson, span)[1]) for span in spec]


def describe_value(lesson: Lesson, value: NamedValue) -> str:
    """Return a number as it was typed, or else the value of the expression."""
    if isinstance(value.formula, LiteralExpr):
        return value.formula.text
    return number_formats.format_value(value.resolved_value.value, lesson.translations)


def draw_random_value(lesson: Lesson, name: str, spec: RandomValueSpec) -> NamedValue:
    """The draw depends on the value's position among the random values, so renaming it changes nothing."""
    choices = evaluate_series(lesson, name, spec.random, limits.MAX_RANDOM_CHOICES)
    seed = f"{lesson.draw_seed}\nrandom value\n{list(lesson.spec.random_values).index(name) + 1}"
    return choices[sample_indexes(seed, 1, len(choices))[0]]


def count_random_combinations(lesson: Lesson) -> int:
    random_values = lesson.spec.random_values.items()
    return math.prod(
        len(evaluate_series(lesson, name, spec.random, limits.MAX_RANDOM_CHOICES)) for name, spec in random_values
    )
