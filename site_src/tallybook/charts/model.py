"""The description of a chart in data units."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from tallybook.charts.options import ChartOptions
from tallybook.stats.scores import Scores

type Point = tuple[float, float]
type Range = tuple[float, float]


class Mark(Enum):
    LINE = auto()
    STEP_BEFORE = auto()
    """Each y value extends back to the previous x."""
    STEP_AFTER = auto()
    """Each y value holds until the next x."""
    AREA = auto()
    BAR = auto()
    SCATTER = auto()


STEP_COMMANDS = {Mark.STEP_BEFORE: "VH", Mark.STEP_AFTER: "HV"}
"""The order of the vertical and the horizontal part of a step."""


class Axis(NamedTuple):
    title: str
    values: Sequence[float] = ()
    """The default range covers these values as well as the data."""
    is_percent: bool = False
    is_integer: bool = False
    """Whether to omit fractional ticks."""
    is_rounded: bool = False
    """Whether the default range extends to round numbers."""
    categories: Sequence[str] = ()
    """The labels of a categorical x axis. A point's x is then an index into them."""
    scores: Scores | None = None
    """For a threshold axis: the default range has a break before outliers among these scores."""


class ReferenceLine(NamedTuple):
    value: float
    text: str


class Series(NamedTuple):
    title: str
    points: Sequence[Point | None]
    """None is a gap."""
    mark: Mark = Mark.LINE
    summary: str = ""
    readings: Sequence[str] = ()
    """Sentences for the text alternative."""
    dots: Sequence[Point] = ()
    """Points of a line to emphasize."""
    intervals: Sequence[tuple[float, float] | None] = ()
    """If nonempty, the confidence interval of each point's y."""
    labels: Sequence[str] = ()
    """If nonempty, a label for each point. They are drawn only if all of them fit."""
    spans: Sequence[tuple[float, float]] = ()
    """For bars: the x extent that each shares with the bars of other series."""
    is_histogram: bool = False
    baseline: ReferenceLine | None = None
    is_reference: bool = False
    """A reference series is thin, and does not extend the default y range downward."""
    is_thin: bool = False


class Marker(NamedTuple):
    """A numbered point with a legend entry. `point` is None if a coordinate is undefined."""

    point: Point | None
    text: str


class SharedAxes(NamedTuple):
    """Replaces what a chart would fit, so that its axes are the same at every stop of a slider."""

    x_range: Range
    y_range: Range
    x_values: frozenset[float]
    """They determine where a score axis breaks."""


class Chart(NamedTuple):
    kind: str
    title: str
    x_axis: Axis
    y_axis: Axis
    series: Sequence[Series]
    options: ChartOptions = ChartOptions()
    markers: Sequence[Marker] = ()
    diagonal: str = ""
    """If nonempty, the legend text of the dotted line y = x on [0, 1]."""
    vertical_line: ReferenceLine | None = None
    notes: Sequence[str] = ()
    """Sentences under the chart."""
    shared_axes: SharedAxes | None = None
