"""Round thresholds. All are stepped as exact decimals and only then converted to doubles."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import overload

lazy import numpy as np

from tallybook.expressions.numbers import to_float, to_fraction


class ThresholdRange(Sequence[float]):
    """A lazy sequence of each of `numerators` divided by `denominator`, in constant memory."""

    def __init__(self, numerators: range, denominator: int) -> None:
        self._numerators, self._denominator = numerators, denominator

    def __len__(self) -> int:
        return len(self._numerators)

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> ThresholdRange: ...
    def __getitem__(self, index: int | slice) -> float | ThresholdRange:
        if isinstance(index, slice):
            return ThresholdRange(self._numerators[index], self._denominator)
        return self._numerators[index] / self._denominator  # int / int is correctly rounded

    def __array__(self, dtype: object = None, copy: object = None) -> object:
        return np.arange(self._numerators.start, self._numerators.stop, self._numerators.step) / self._denominator


def build_threshold_range(start: Fraction, step: Fraction, count: int) -> Sequence[float]:
    """Return `count` thresholds from `start`, without those that are equal as doubles."""
    denominator = math.lcm(start.denominator, step.denominator)
    first, stride = int(start * denominator), int(step * denominator)
    steps = ThresholdRange(range(first, first + count * stride, stride), denominator)
    is_exact_in_doubles = max(abs(first) + count * abs(stride), denominator) < 2**50
    return steps if is_exact_in_doubles else list(dict.fromkeys(steps))


def compute_nice_values(low: float, high: float, max_steps: int) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, from `low` to `high`."""
    start, end = to_fraction(low), to_fraction(high)
    if start == end:
        return [low]
    min_step = (end - start) / max_steps
    step = next(
        magnitude for factor in (1, 2, 5, 10) if (magnitude := factor * _floor_to_power_of_ten(min_step)) >= min_step
    )
    first = math.ceil(start / step)
    return sorted(set(build_threshold_range(first * step, step, math.floor(end / step) - first + 1)))


def find_nice_value_above(low: float, high: float) -> float:
    """1 for scores from 0.1 to 0.95; 6 for scores from 1 to 5. Infinite only above the largest double."""
    end = to_fraction(high)
    step = _floor_to_power_of_ten((end - to_fraction(low)) / 2 or abs(end) or Fraction(1))
    above = to_float((math.floor(end / step) + 1) * step)
    return above if high < above < math.inf else math.nextafter(high, math.inf)


def sample_evenly[T](items: Sequence[T], max_count: int) -> list[T]:
    """At most `max_count` items, evenly spaced by index, with the first and the last."""
    if len(items) <= max_count:
        return list(items)
    return [items[index * (len(items) - 1) // (max_count - 1)] for index in range(max_count)]


def _floor_to_power_of_ten(magnitude: Fraction) -> Fraction:
    power = Fraction(10) ** (len(str(magnitude.numerator)) - len(str(magnitude.denominator)))
    return power if power <= magnitude else power / 10
