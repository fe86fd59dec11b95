"""The unit and range of an expression, inferred from those of its operands and never from the data."""

import decimal
from collections.abc import Callable, Collection, Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from tallybook import limits
from tallybook.diagnostics import ContentError
from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr
from tallybook.expressions.functions import REAL_FUNCTIONS, REDUCERS, RealFunction
from tallybook.expressions.numbers import COMPARISONS, Undefined, Unit, to_integer_ratio

INFINITY = Decimal("Infinity")
ALL_ROWS = "*"
"""In `Quantity.terms`: a total, of which every count is a part."""
_MIN_RATE_BASE = 10
"""A proportion multiplied by this or more is a rate, as in "per 1,000"."""
_CONTEXT = decimal.Context(prec=100, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])

type _Bound = Decimal | int


class Quantity(NamedTuple):
    """A unit, and a closed range that contains the value whenever it is defined."""

    unit: Unit = Unit.NUMBER
    low: _Bound = -INFINITY
    high: _Bound = INFINITY
    terms: frozenset[Hashable] = frozenset()
    """The names and constants that it is a sum or product of. They distinguish `a / (a + b)` from the odds `a / b`."""
    length: int | None = None
    """Set for a vector, each of whose elements has this unit and range."""
    is_constant: bool = False
    """Whether it derives from typed numbers alone. Its range may still be wider than a point."""

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high

    def format_range(self) -> str:
        low = "(-∞" if self.low == -INFINITY else f"[{float(self.low) + 0.0:g}"
        return f"{low}, ∞)" if self.high == INFINITY else f"{low}, {float(self.high) + 0.0:g}]"


COUNT = Quantity(Unit.COUNT, 0)
TOTAL = COUNT._replace(terms=frozenset({ALL_ROWS}))
PROPORTION = Quantity(Unit.PROPORTION, 0, 1)
PROPORTION_DIFFERENCE = Quantity(Unit.PROPORTION, -1, 1)
NON_NEGATIVE = Quantity(Unit.NUMBER, 0)
UNIT_INTERVAL = Quantity(Unit.NUMBER, 0, 1)
CORRELATION = Quantity(Unit.NUMBER, -1, 1)
UNBOUNDED = Quantity()
_INDICATOR = Quantity(Unit.COUNT, 0, 1)
"""The result of a comparison."""


def infer_quantity(tree: Expression, get_quantities: Callable[[NameExpr], Sequence[Quantity]]) -> Quantity:
    """`get_quantities` returns one item for a name, or one for each match of a wildcard path."""

    def infer_operands(node: Expression) -> list[Quantity]:
        if isinstance(node, NameExpr):
            return [_assign_term(quantity, node.text) for quantity in get_quantities(node)]
        if isinstance(node, LiteralExpr):
            return [infer_literal_quantity(node)]
        operands = [quantity for operand in node.operands for quantity in infer_operands(operand)]
        quantity = _apply_vector_operator(node.operator, operands) if operands else UNBOUNDED
        is_constant = operands and all(operand.is_constant for operand in operands)
        return [quantity._replace(is_constant=True) if is_constant else quantity]

    with decimal.localcontext(_CONTEXT):
        return infer_operands(tree)[0]


def merge_quantities(quantities: Collection[Quantity]) -> Quantity:
    """Return the unit that `quantities` share, and a range that contains all of theirs."""
    if not quantities:
        return UNBOUNDED
    units, lows, highs, *_ = zip(*quantities, strict=True)
    unit = units[0] if len(set(units)) == 1 else Unit.NUMBER
    return Quantity(unit, min(lows), max(highs), is_constant=all(each.is_constant for each in quantities))


def is_always_true(left: Quantity, comparison: str, right: Quantity) -> bool:
    """Return whether `comparison` holds for every pair of values in the two ranges."""
    if comparison == "!=":
        return left.high < right.low or right.high < left.low
    compare = COMPARISONS[comparison]
    return bool(compare(left.low, right.high) and compare(left.high, right.low))


def _assign_term(quantity: Quantity, name: str) -> Quantity:
    """A name is a term of its own unless it expands to others. Two named constants differ even if they are equal."""
    is_atomic = not quantity.terms or ((quantity.is_fixed or quantity.is_constant) and len(quantity.terms) == 1)
    return quantity._replace(terms=frozenset({name})) if is_atomic else quantity


def infer_literal_quantity(literal: LiteralExpr) -> Quantity:
    if isinstance(literal.value, Undefined):
        return UNBOUNDED
    value = _CONTEXT.divide(*to_integer_ratio(literal.value))
    unit = Unit.PROPORTION if literal.text.endswith("%") else Unit.CONSTANT
    return Quantity(unit, value, value, frozenset({value}), is_constant=True)


def _apply_vector_operator(operator: str, operands: Sequence[Quantity]) -> Quantity:
    if operator == "quantile":
        operands = operands[:-1] or [UNBOUNDED]
    quantity = _apply_operator(operator, operands)
    length = next((operand.length for operand in operands if operand.length is not None), None)
    if length is None:
        return quantity
    if operator not in REDUCERS or len(operands) > 1:
        return quantity._replace(length=length)
    if operator == "sum":
        low, high = _multiply_ranges((Decimal(quantity.low), Decimal(quantity.high)), (Decimal(length),) * 2)
        return Quantity(quantity.unit, low, high)
    is_indicator_mean = operator == "mean" and quantity[:3] == _INDICATOR[:3]
    return PROPORTION if is_indicator_mean else quantity


def _apply_operator(operator: str, operands: Sequence[Quantity]) -> Quantity:
    if operator in COMPARISONS:
        return _INDICATOR
    if operator == "sum":
        return reduce(lambda total, operand: _apply_operator("+", [total, operand]), operands)
    low, high = _infer_range(operator, operands)
    unit = _infer_unit(operator, operands)
    factors = [operand for operand in operands if operand.unit is not Unit.CONSTANT] or operands
    terms = frozenset[Hashable]().union(*(operand.terms for operand in (operands if operator == "+" else factors)))
    if operator not in ("+", "*") and unit is not Unit.COUNT:
        terms = frozenset({(operator, terms)})  # `1 - p` does not contain `p`
    return Quantity(unit, low, high, terms)


def _infer_unit(operator: str, operands: Sequence[Quantity]) -> Unit:
    if operator == "/":
        return _infer_quotient_unit(*operands)
    units = {operand.unit for operand in (operands[:1] if operator in ("^", "round") else operands)} - {Unit.CONSTANT}
    function_unit = REAL_FUNCTIONS[operator].unit if operator in REAL_FUNCTIONS else None
    if function_unit is Unit.PROPORTION:
        return function_unit
    if not units:
        return Unit.NUMBER if operator == "^" and operands[1].unit is not Unit.CONSTANT else Unit.CONSTANT
    if function_unit or (operator == "^" and operands[1].low < 0):
        return Unit.NUMBER
    if operator == "*":
        scale = max(abs(Decimal(operand.high if operand.unit is Unit.CONSTANT else 0)) for operand in operands)
        if units == {Unit.COUNT, Unit.PROPORTION}:
            return Unit.COUNT
        if scale >= _MIN_RATE_BASE or (scale > 1 and units == {Unit.COUNT}):
            return Unit.NUMBER
    return units.pop() if len(units) == 1 else Unit.NUMBER


def _infer_quotient_unit(numerator: Quantity, denominator: Quantity) -> Unit:
    """A part divided by its whole is a proportion. Any other quotient, such as odds, is a plain number."""
    if numerator.unit is denominator.unit is Unit.CONSTANT:
        is_typed_fraction = numerator.low == Decimal(numerator.low).to_integral() < denominator.low
        return Unit.PROPORTION if is_typed_fraction or numerator.terms < denominator.terms else Unit.CONSTANT
    if denominator.unit is Unit.CONSTANT:
        return numerator.unit
    is_part = numerator.terms <= denominator.terms
    if denominator.unit is Unit.COUNT:
        is_part = numerator.unit in (Unit.COUNT, Unit.CONSTANT) and (is_part or ALL_ROWS in denominator.terms)
    return Unit.PROPORTION if is_part else Unit.NUMBER


def _infer_range(operator: str, operands: Sequence[Quantity]) -> tuple[_Bound, _Bound]:
    """Interval arithmetic. The result may be wider than the true range, but is never narrower."""
    lows, highs = [Decimal(each.low) for each in operands], [Decimal(each.high) for each in operands]
    low, high = lows[0], highs[0]
    if operator in REAL_FUNCTIONS:
        return _infer_function_range(REAL_FUNCTIONS[operator], low, high)
    match operator:
        case "+":
            return sum(lows), sum(highs)
        case "-":
            return (low - highs[1], high - lows[1]) if len(operands) == 2 else (-high, -low)
        case "*":
            return _multiply_ranges((low, high), (lows[1], highs[1]))
        case "/" if lows[1] >= 0 or highs[1] < 0:
            return _multiply_ranges((low, high), (1 / highs[1], 1 / lows[1] if lows[1] else INFINITY))
        case "^" if operands[1].is_fixed and 0 < lows[1] == lows[1].to_integral():
            powers = [bound ** lows[1].to_integral() for bound in (low, high, max(low, min(high, Decimal())))]
            return min(powers), max(powers)
        case "^" if low >= 0:
            exponents = _multiply_ranges((low.ln(), high.ln()), (lows[1], highs[1]))
            return _infer_function_range(REAL_FUNCTIONS["exp"], *map(Decimal, exponents))
        case "abs":
            return max(low, -high, Decimal()), max(-low, high)
        case "round" if lows[1] >= 0:
            return low.to_integral(decimal.ROUND_FLOOR), high.to_integral(decimal.ROUND_CEILING)
        case "min":
            return min(lows), min(highs)
        case "max":
            return max(lows), max(highs)
        case "mean" | "median" | "quantile":
            return min(lows), max(highs)
        case "sd":
            return 0, max(highs) - min(lows)
    return -INFINITY, INFINITY


def _infer_function_range(function: RealFunction, low: Decimal, high: Decimal) -> tuple[_Bound, _Bound]:
    domain, bounds = function.domain, []
    for point in {low, high, max(low, min(high, Decimal()))}:
        is_upper_half = point > max(domain.low, 0)
        limit = Decimal(function.limits[is_upper_half])
        if not domain.low < point < domain.high:
            bounds.append(limit)
            continue
        try:
            if abs(point.adjusted()) > limits.MAX_MAGNITUDE_DIGITS:
                return -INFINITY, INFINITY
            value, error = function.compute(Fraction(point))
        except ContentError:  # too large to compute
            return -INFINITY, INFINITY
        bounds += [_CONTEXT.divide(*bound.as_integer_ratio()) for bound in (value - error, value + error)]
    is_never_defined = high < domain.low or (min(bounds) == max(bounds) and bounds[0].is_infinite())
    return (-INFINITY, INFINITY) if is_never_defined else (min(bounds), max(bounds))


def _multiply_ranges(left: tuple[Decimal, Decimal], right: tuple[Decimal, Decimal]) -> tuple[_Bound, _Bound]:
    products = [a * b if a and b else Decimal() for a in left for b in right]  # 0 × ∞ is 0 here
    return min(products), max(products)
