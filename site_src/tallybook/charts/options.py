"""A figure's `x_axis`, `y_axis` and `annotations`, with their expressions evaluated."""

from typing import NamedTuple


class AxisOptions(NamedTuple):
    low: float | None = None
    high: float | None = None
    title: str | None = None
    scale: str | None = None
    """`linear`, `log` or `probit`. None is the figure's default."""
    is_percent: bool = False
    """Whether `from` or `to` is written as a percentage."""

    @property
    def has_limits(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def is_nonlinear(self) -> bool:
        return self.scale in ("log", "probit")

    def is_in_domain(self, value: float) -> bool:
        return 0 < value < 1 if self.scale == "probit" else value > 0 or self.scale != "log"

    def is_within_limits(self, value: float) -> bool:
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


class Annotation(NamedTuple):
    """A line or a point. A coordinate is None if it is not given, and both are if one is undefined."""

    x: float | None
    y: float | None
    label: str
    description: str
    """A sentence for the text alternative."""
    is_point: bool

    @property
    def is_defined(self) -> bool:
        return self.x is not None or self.y is not None


class ChartOptions(NamedTuple):
    x: AxisOptions = AxisOptions()
    y: AxisOptions = AxisOptions()
    annotations: tuple[Annotation, ...] = ()

    @property
    def is_nonlinear(self) -> bool:
        return self.x.is_nonlinear or self.y.is_nonlinear

    def is_in_domain(self, point: tuple[float, float]) -> bool:
        return self.x.is_in_domain(point[0]) and self.y.is_in_domain(point[1])
