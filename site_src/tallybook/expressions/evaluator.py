"""Exact evaluation of an expression. An irrational result carries an error bound."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce

from tallybook import limits
from tallybook.diagnostics import ContentError
from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr
from tallybook.expressions.functions import REAL_FUNCTIONS
from tallybook.expressions.numbers import (
    COMPARISONS,
    VANISHING_EXPONENT,
    Approximate,
    DefinedNumber,
    Number,
    Ratio,
    RootRatio,
    Undefined,
    Underflow,
    evaluate_comparison,
    exponentiate,
    find_equal_integer,
    get_error_bound,
    to_float,
    to_fraction,
    to_integer_ratio,
    to_ratio,
)
from tallybook.expressions.precision import (
    MAX_EXACT_BITS,
    build_approximation,
    build_digit_limit_error,
    coerce_result,
    require_within_limits,
)
from tallybook.expressions.real_functions import find_rational_root

_BASIC_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_PLAIN_TYPES = frozenset({int, Fraction})
_SPECIAL_TYPES = frozenset({Undefined, RootRatio, Underflow})


def evaluate_tree(tree: Expression, get_value: Callable[[NameExpr], Number]) -> Number:
    """An undefined operand makes the result undefined."""
    if isinstance(tree, NameExpr):
        return get_value(tree)
    if isinstance(tree, LiteralExpr):
        return tree.value
    values = [get_value(each) if type(each) is NameExpr else evaluate_tree(each, get_value) for each in tree.operands]
    try:
        return apply_operator(tree.operator, values)
    except ContentError as error:
        error.offset = tree.start
        raise


def apply_operator(symbol: str, values: Sequence[Number]) -> Number:
    """`apply_operator("/", [2, 4])` is `Ratio(2, 4)`, and `apply_operator("mean", [])` is undefined."""
    left, right = values if len(values) == 2 else (None, None)
    if type(left) in _PLAIN_TYPES and type(right) in _PLAIN_TYPES and symbol in _BASIC_OPERATORS:
        result: int | Fraction = _BASIC_OPERATORS[symbol](left, right)  # the fast path for counts and costs
        return result if type(result) is int and result.bit_length() < 64 else require_within_limits(result)
    if _SPECIAL_TYPES.isdisjoint(map(type, values)):
        return _OPERATORS[symbol](*values)
    defined: list[DefinedNumber] = []
    for value in values:
        if isinstance(value, Undefined):
            return value
        defined.append(_evaluate_root_ratio(value) if isinstance(value, RootRatio) else value)
    if Underflow in map(type, defined) and symbol not in COMPARISONS:
        return _apply_in_log_space(symbol, defined)
    return _OPERATORS[symbol](*defined)


def _apply_in_log_space(symbol: str, values: Sequence[DefinedNumber]) -> Number:
    """Apply `symbol` when an operand is an `Underflow`, whose upper bound must not be used as its value."""
    if symbol == "ln":
        return _compute_ln(values[0])
    if symbol in ("log2", "log10"):
        return apply_operator("/", [_compute_ln(values[0]), _compute_ln(int(symbol.removeprefix("log")))])
    if symbol in ("min", "max"):
        comparison = "<" if symbol == "min" else ">"
        return reduce(lambda best, value: value if evaluate_comparison(value, comparison, best) else best, values)
    if symbol in ("*", "/") and all(evaluate_comparison(value, ">", 0) for value in values):
        logarithm = apply_operator("+" if symbol == "*" else "-", [_compute_ln(value) for value in values])
        if isinstance(logarithm, Approximate) and logarithm.value <= 0:
            return exponentiate(logarithm)
    raise ContentError(
        f"`{symbol}` cannot be computed for a p-value below 1e{VANISHING_EXPONENT}",
        "Use its logarithm, as in `log10(p)`. It can also be compared, or multiplied by a positive number.",
    )


def round_to_units(exact: Fraction, decimals: int) -> int:
    """Return abs(`exact`) × 10 ** `decimals`, rounded half up."""
    return round_ratio_to_units(exact.numerator, exact.denominator, decimals)


def round_ratio_to_units(numerator: int, denominator: int, decimals: int) -> int:
    scale: int = 10**decimals
    return (2 * abs(numerator) * scale + denominator) // (2 * denominator)


def _apply_basic_operator(symbol: str, left: DefinedNumber, right: DefinedNumber) -> DefinedNumber:
    (a, b), (c, d) = to_integer_ratio(left), to_integer_ratio(right)
    exact = Fraction(a * c if symbol == "*" else _BASIC_OPERATORS[symbol](a * d, c * b), b * d)
    if not (_is_inexact(left) or _is_inexact(right)):
        return coerce_result((left, right), require_within_limits(exact))
    left_error, right_error = get_error_bound(left), get_error_bound(right)
    if symbol == "*":
        left_error, right_error = left_error * (Fraction(abs(c), d) + right_error), right_error * Fraction(abs(a), b)
    return build_approximation(exact, left_error + right_error)


def _is_inexact(value: DefinedNumber) -> bool:
    return isinstance(value, Approximate) and bool(value.error)


def _subtract(left: DefinedNumber, right: DefinedNumber | None = None) -> DefinedNumber:
    """Negate `left` if it is the only operand."""
    return _apply_basic_operator("-", 0, left) if right is None else _apply_basic_operator("-", left, right)


def _divide(left: DefinedNumber, right: DefinedNumber) -> Number:
    if type(left) is int and type(right) is int and right > 0:
        return Ratio(left, right)
    (a, b), (c, d) = to_integer_ratio(left), to_integer_ratio(right)
    if not c or (isinstance(right, Approximate) and evaluate_comparison(right, "==", 0)):
        return Undefined("zero")
    exact = Fraction(a * d, b * c)
    if isinstance(left, Approximate) or isinstance(right, Approximate):
        left_error, right_error = get_error_bound(left), get_error_bound(right)
        if not (left_error or right_error):
            return Approximate(require_within_limits(exact))
        return build_approximation(exact, (left_error + abs(exact) * right_error) / (Fraction(abs(c), d) - right_error))
    require_within_limits(exact)
    is_amount = isinstance(right, int) and isinstance(left, (float, Fraction))  # like the mean of two costs
    return exact if is_amount else to_ratio(exact)


def _raise_to_power(base: DefinedNumber, exponent: DefinedNumber) -> Number:
    power, degree = to_fraction(exponent).as_integer_ratio()
    if get_error_bound(exponent) or abs(power) > limits.MAX_POWER:
        return _raise_to_real_power(base, exponent)
    if degree > 1:
        is_exact = not get_error_bound(base) and to_fraction(base) >= 0
        root = find_rational_root(to_fraction(base), degree) if is_exact else None
        if root is None:
            return _raise_to_real_power(base, exponent)
        base = coerce_result([base], root)
    if power < 0:
        return apply_operator("/", [1, _raise_to_power(base, -power)])
    exact = to_fraction(base)
    if _is_inexact(base):
        return reduce(partial(_apply_basic_operator, "*"), [1, *[base] * power])
    if (max(exact.numerator.bit_length(), exact.denominator.bit_length()) - 1) * power > MAX_EXACT_BITS:
        raise build_digit_limit_error()
    return coerce_result([base], require_within_limits(exact**power))


def _raise_to_real_power(base: DefinedNumber, exponent: DefinedNumber) -> Number:
    """Return exp(`exponent` × ln |`base`|), with the sign of the power."""
    if evaluate_comparison(base, "==", 0):
        if evaluate_comparison(exponent, "<", 0):
            return Undefined("zero")
        return 1 if evaluate_comparison(exponent, "==", 0) else 0
    integer, is_negative = find_equal_integer(exponent), to_fraction(base) < 0
    if is_negative and integer is None:
        return Undefined("negative_base")
    logarithm = apply_operator("ln", [apply_operator("abs", [base])])
    magnitude = apply_operator("exp", [apply_operator("*", [exponent, logarithm])])
    return apply_operator("-", [magnitude]) if is_negative and integer and integer % 2 else magnitude


def _round_half_up(value: DefinedNumber, decimals: DefinedNumber) -> Number:
    if (digits := find_equal_integer(decimals)) is None:
        raise ContentError("the number of places must be a whole number", "Write `round(x, 2)`.")
    if abs(digits) > limits.MAX_DECIMAL_PLACES:
        raise ContentError(f"`round` exceeds the limit of {limits.MAX_DECIMAL_PLACES} decimal places", "Use fewer.")
    exact, unit = to_fraction(value), Fraction(10) ** -digits
    # A value within its error bound of a half counts as a half.
    magnitude = round_to_units((abs(exact) + get_error_bound(value)) / unit, 0) * unit
    signed = -magnitude if exact < 0 else magnitude
    return int(signed) if digits <= 0 else signed


def _evaluate_root_ratio(root: RootRatio) -> DefinedNumber:
    value = apply_operator("/", [root.numerator, apply_operator("sqrt", [root.radicand])])
    assert not isinstance(value, Undefined)
    return value


def _compute_ln(value: DefinedNumber) -> Number:
    return value.logarithm if isinstance(value, Underflow) else REAL_FUNCTIONS["ln"].evaluate(value)


def _compute_sum(*values: DefinedNumber) -> DefinedNumber:
    if any(map(_is_inexact, values)):
        return reduce(partial(_apply_basic_operator, "+"), values)
    total = Fraction()
    for value in values:
        total = require_within_limits(total + to_fraction(value))
    return coerce_result(values, total)


def _compute_mean(*values: DefinedNumber) -> Number:
    return _divide(_compute_sum(*values), len(values))


def _compute_standard_deviation(*values: DefinedNumber) -> Number:
    if len(values) < 2:
        return Undefined("spread")
    mean = _compute_mean(*values)
    squares = [apply_operator("^", [apply_operator("-", [value, mean]), 2]) for value in values]
    return apply_operator("sqrt", [apply_operator("/", [apply_operator("sum", squares), len(values) - 1])])


def locate_quantile(size: int, probability: DefinedNumber) -> Fraction | None:
    """Return the fractional index of a quantile among `size` sorted values, or None if it has none."""
    exact = to_fraction(probability)
    return exact * (size - 1) if 0 <= exact <= 1 else None


def _compute_quantile(values: Sequence[DefinedNumber], probability: DefinedNumber) -> Number:
    """Interpolate linearly between order statistics: NumPy's default, and Hyndman and Fan's type 7."""
    if not values:
        return Undefined("total")
    if (position := locate_quantile(len(values), probability)) is None:
        return Undefined("quantile")
    index, weight = divmod(position, 1)
    low, *higher = sorted(values, key=lambda value: (to_float(value), to_fraction(value)))[index : index + 2]
    if not weight:
        return low
    return apply_operator("+", [low, apply_operator("*", [weight, apply_operator("-", [higher[0], low])])])


def _compare(symbol: str, left: DefinedNumber, right: DefinedNumber) -> int:
    return int(evaluate_comparison(left, symbol, right))


_OPERATORS: dict[str, Callable[..., Number]] = {
    **{symbol: partial(_compare, symbol) for symbol in COMPARISONS},
    **{name: function.evaluate for name, function in REAL_FUNCTIONS.items()},
    "+": partial(_apply_basic_operator, "+"),
    "-": _subtract,
    "*": partial(_apply_basic_operator, "*"),
    "/": _divide,
    "^": _raise_to_power,
    "abs": lambda value: _subtract(value) if to_integer_ratio(value)[0] < 0 else value,
    "round": _round_half_up,
    "min": lambda *values: min(values, key=to_fraction, default=Undefined("zero")),
    "max": lambda *values: max(values, key=to_fraction, default=Undefined("zero")),
    "sum": _compute_sum,
    "mean": _compute_mean,
    "sd": _compute_standard_deviation,
    "median": lambda *values: _compute_quantile(values, Fraction(1, 2)),
    "quantile": lambda *values: _compute_quantile(values[:-1], values[-1]),
}
