"""How much each row adds to a cell. Weights are fixed-point integers, so sums are exact and independent of order."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from tallybook.stats.confusion_matrix import CellCount, CountKind


class WeightScale(NamedTuple):
    """Converts a sum of `RowWeights.units` to a cell."""

    unit: Fraction | None = None
    """The weight of one unit. None if a unit is one observation."""

    @property
    def is_weighted(self) -> bool:
        return self.unit is not None

    @property
    def count_kind(self) -> CountKind:
        return CountKind.OBSERVED if self.unit is None else CountKind.WEIGHTED

    def to_cell(self, units: int) -> CellCount:
        return units if self.unit is None else Fraction(units * self.unit.numerator, self.unit.denominator)


OBSERVATIONS: WeightScale = WeightScale()


class RowWeights(NamedTuple):
    units: Sequence[int] | None = None
    """A non-negative integer for each row. None means 1 for every row."""
    scale: WeightScale = OBSERVATIONS


UNWEIGHTED: RowWeights = RowWeights()
