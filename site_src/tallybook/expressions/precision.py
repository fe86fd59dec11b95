"""Size limits of exact results, and the working precision of inexact ones."""

import decimal
import math
from collections.abc import Sequence
from fractions import Fraction

from tallybook import limits
from tallybook.diagnostics import ContentError
from tallybook.expressions.numbers import EPSILON, PRECISION_DIGITS, Approximate, DefinedNumber, Ratio, to_ratio

MAX_EXACT_BITS = round(limits.MAX_EXACT_DIGITS * math.log2(10))
DECIMAL_CONTEXT = decimal.Context(prec=PRECISION_DIGITS + 10, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
_MAX_UNROUNDED_BITS = 512
_MAX_MAGNITUDE_BITS = round(limits.MAX_MAGNITUDE_DIGITS * math.log2(10))


def coerce_result(operands: Sequence[DefinedNumber], exact: Fraction) -> DefinedNumber:
    """Return an `Approximate` or `Ratio` if any operand is one, an int if all are, or else a `Fraction`."""
    types = set(map(type, operands))
    if Approximate in types:
        return Approximate(exact)
    if Ratio in types:
        return to_ratio(exact)
    return exact.numerator if types <= {int} and exact.denominator == 1 else exact


def build_approximation(value: Fraction, error: Fraction) -> Approximate:
    """Round long fractions to the working precision, so that chains of operations stay fast."""
    if not error or max(value.denominator, error.denominator).bit_length() <= _MAX_UNROUNDED_BITS:
        return Approximate(require_within_limits(value), error)
    require_within_limits(int(value))
    rounded = Fraction(to_decimal(value))
    return Approximate(rounded, Fraction(to_decimal(error)) + abs(rounded) * EPSILON)


def to_decimal(exact: Fraction) -> decimal.Decimal:
    if exact.denominator.bit_length() > 2 * MAX_EXACT_BITS:
        raise build_digit_limit_error()
    return DECIMAL_CONTEXT.divide(exact.numerator, exact.denominator)


def require_within_limits[Exact: int | Fraction](exact: Exact) -> Exact:
    numerator, denominator = exact.as_integer_ratio()
    if numerator.bit_length() - denominator.bit_length() > _MAX_MAGNITUDE_BITS:
        raise build_magnitude_error()
    if denominator.bit_length() > MAX_EXACT_BITS:
        raise build_digit_limit_error()
    return exact


def build_magnitude_error() -> ContentError:
    message = f"this number is larger than the limit of {limits.MAX_MAGNITUDE_DIGITS:,} digits"
    return ContentError(message, "Use smaller numbers.")


def build_digit_limit_error() -> ContentError:
    message = f"this exact fraction exceeds the limit of {limits.MAX_EXACT_DIGITS:,} digits"
    return ContentError(message, "Use a smaller power, or `round(x, 12)` on a part of it.")
