"""Logarithmic and probit scales."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
lazy from statistics import NormalDist

from tallybook.charts.scales import AxisTick, LinearScale, Margins, TickFormatter
from tallybook.stats.thresholds import compute_nice_values

_MIN_LABEL_GAP = 8


class NonlinearScale(LinearScale):
    """Linear in `transform_value`. A value outside that function's domain raises `ValueError`."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        super().__init__(values, start, end)
        self._linear = LinearScale(map(self.transform_value, (self.low, self.high)), start, end)

    def __call__(self, value: float) -> float:
        return self._linear(self.transform_value(value))

    def list_tick_tiers(self) -> list[list[float]]:
        """Return round values around the range, grouped by priority."""
        raise NotImplementedError

    def round_range(self) -> tuple[float, float]:
        values = [value for tier in self.list_tick_tiers() for value in tier]
        if sum(self.low <= value <= self.high for value in values) < 2 and self.low < self.high:
            return self.low, self.high
        is_single_value = self.low == self.high
        values = [value for value in values if not (is_single_value and value == self.low)]
        return (
            max((value for value in values if value <= self.low), default=self.low),
            min((value for value in values if value >= self.high), default=self.high),
        )

    def select_tick_values(self, fit_labels: Callable[[list[float]], bool]) -> list[float]:
        """Return as many tiers as fit, after thinning the first. A narrow range gets linear ticks."""
        first_tier, *tiers = (
            [value for value in tier if self.low <= value <= self.high] for tier in self.list_tick_tiers()
        )
        strides = range(1, len(first_tier) + 1)
        values = next((first_tier[::stride] for stride in strides if fit_labels(first_tier[::stride])), [])
        for tier in tiers if values == first_tier else ():
            if fit_labels(extended := sorted([*values, *tier])):
                values = extended
        for end in (self.high, self.low):
            if end == float(f"{end:.1g}") and fit_labels(extended := sorted({*values, end})):
                values = extended
        for max_count in (5, 3, 2) if len(values) < 3 else ():
            linear_values = compute_nice_values(self.low, self.high, max_count)
            if len(linear_values) > len(values) and fit_labels(linear_values):
                return linear_values
        return values or [self.low]

    def format_labels(self, values: Sequence[float], format_ticks: TickFormatter) -> list[str]:
        """Format each tick alone, since `0.001` and `1` need different numbers of decimals."""
        return [format_ticks([value])[0] for value in values]

    def compute_ticks(self, axis_length: float, margins: Margins, format_ticks: TickFormatter) -> list[AxisTick]:
        def build_ticks(values: list[float]) -> list[AxisTick]:
            return self._build_ticks(values, self.format_labels(values, format_ticks), axis_length, margins)

        def fit_labels(values: list[float]) -> bool:
            return all(left.right + _MIN_LABEL_GAP < right.left for left, right in pairwise(build_ticks(values)))

        return build_ticks(self.select_tick_values(fit_labels))


class LogScale(NonlinearScale):
    @staticmethod
    def transform_value(value: float) -> float:
        return math.log10(value)

    @staticmethod
    def restore_value(transformed: float) -> float:
        return math.pow(10, min(transformed, sys.float_info.max_10_exp))

    def list_tick_tiers(self) -> list[list[float]]:
        exponents = range(math.floor(self._linear.low) - 1, math.ceil(self._linear.high) + 2)
        tiers = [[float(f"{digit}e{power}") for power in exponents for digit in digits] for digits in ([1], [2, 5])]
        return [[value for value in tier if 0 < value < math.inf] for tier in tiers]


class ProbitScale(NonlinearScale):
    @staticmethod
    def transform_value(value: float) -> float:
        return NormalDist().inv_cdf(value)

    @staticmethod
    def restore_value(transformed: float) -> float:
        return NormalDist().cdf(transformed)

    def list_tick_tiers(self) -> list[list[float]]:
        """Each tier is a value and its complement, so the ticks are symmetric about 0.5."""
        lower_half = [0.5, *(float(f"1e-{power}") for power in range(1, 16)), 0.3, 0.03, 0.003]
        return [sorted({value, round(1 - value, 15)}) for value in lower_half]


def get_scale_type(name: str | None) -> type[LinearScale]:
    return LogScale if name == "log" else ProbitScale if name == "probit" else LinearScale
