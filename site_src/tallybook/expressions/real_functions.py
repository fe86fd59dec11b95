"""Irrational functions of an exact argument. Each returns an `Estimate`, whose error is zero if it is exact."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache
lazy from statistics import NormalDist

from tallybook import limits
from tallybook.diagnostics import ContentError
from tallybook.expressions.numbers import EPSILON, VANISHING_EXPONENT
from tallybook.expressions.precision import DECIMAL_CONTEXT, build_magnitude_error, to_decimal

type Estimate = tuple[Fraction, Fraction]
"""A value and a bound on its absolute error."""

NORMAL_PRECISION_DIGITS = 12
"""The significant digits of the normal distribution's functions, which are computed in doubles."""
_NORMAL_RELATIVE_ERROR = Fraction(1, 10**NORMAL_PRECISION_DIGITS)
_ZERO, _HALF = Fraction(), Fraction(1, 2)
_MAX_ERFC_Z = 37  # beyond it, erfc leaves the normal range of a double
_MIN_PROBIT_TAIL = 1e-300
_MIN_EXPONENT = math.floor(VANISHING_EXPONENT * math.log(10))
_MAX_EXPONENT = math.ceil((limits.MAX_MAGNITUDE_DIGITS + 1) * math.log(10))


def find_rational_root(x: Fraction, degree: int) -> Fraction | None:
    """Return the `degree`th root of `x` >= 0 if it is rational, and small enough to find."""
    if degree == 2:
        root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
    elif degree <= limits.MAX_POWER and max(x.numerator, x.denominator) < 1e300:
        root = Fraction(round(x.numerator ** (1 / degree)), round(x.denominator ** (1 / degree)))
    else:
        return None
    return root if root**degree == x else None


def compute_sqrt(x: Fraction) -> Estimate:
    if (exact := find_rational_root(x, 2)) is not None:
        return exact, _ZERO
    root = Fraction(to_decimal(x).sqrt(DECIMAL_CONTEXT))
    return root, root * EPSILON


def compute_exp(x: Fraction) -> Estimate:
    if x > _MAX_EXPONENT:
        raise build_magnitude_error()
    if x < _MIN_EXPONENT:
        return _ZERO, Fraction(10) ** VANISHING_EXPONENT
    value = Fraction(to_decimal(x).exp(DECIMAL_CONTEXT))
    return value, value * EPSILON if x else _ZERO


def compute_ln(x: Fraction) -> Estimate:
    return Fraction(to_decimal(x).ln(DECIMAL_CONTEXT)), _ZERO if x == 1 else EPSILON


def compute_logarithm(x: Fraction, base: int) -> Estimate:
    value = DECIMAL_CONTEXT.divide(to_decimal(x).ln(DECIMAL_CONTEXT), _compute_ln_of_base(base))
    return (Fraction(round(value)), _ZERO) if Fraction(base) ** round(value) == x else (Fraction(value), EPSILON)


@cache
def _compute_ln_of_base(base: int) -> Decimal:
    return Decimal(base).ln(DECIMAL_CONTEXT)


def compute_normal_pdf(z: Fraction) -> Estimate:
    numerator, denominator = z.as_integer_ratio()
    if abs(numerator) <= _MAX_ERFC_Z * denominator:
        density = Fraction(math.exp(-(numerator**2) / (2 * denominator**2)) / math.sqrt(math.tau))
        return density, density * _NORMAL_RELATIVE_ERROR
    kernel, error = compute_exp(-z * z / 2)
    value = kernel / Fraction(math.sqrt(math.tau))
    return value, error + value * _NORMAL_RELATIVE_ERROR


def compute_normal_cdf(z: Fraction) -> Estimate:
    """The error is relative to the smaller tail, so `1 - normal_cdf(z)` loses no precision."""
    if not z:
        return _HALF, _ZERO
    if abs(z) <= _MAX_ERFC_Z:
        tail = Fraction(math.erfc(abs(z) / math.sqrt(2))) / 2
        error = tail * _NORMAL_RELATIVE_ERROR
    else:  # the asymptotic series of Mills' ratio
        density, error = compute_normal_pdf(z)
        step = float(1 / (z * z))
        tail = density / abs(z) * Fraction(1 - step + 3 * step**2 - 15 * step**3 + 105 * step**4)
    return tail if z < 0 else 1 - tail, error


def compute_probit(p: Fraction) -> Estimate:
    """Computed from the smaller tail, so `probit(1 - p)` is exactly `-probit(p)`."""
    if p == _HALF:
        return _ZERO, _ZERO
    tail = float(min(p, 1 - p))
    if tail < _MIN_PROBIT_TAIL:
        message = f"`probit` cannot be computed within {_MIN_PROBIT_TAIL} of 0 or 1"
        raise ContentError(message, "Bound its argument with `min` or `max`.")
    distance = -Fraction(NormalDist().inv_cdf(tail))
    return distance if p > _HALF else -distance, (distance + Fraction(1, 1000)) * _NORMAL_RELATIVE_ERROR
