"""Models of `chart`: the columns to draw, the rows of each series, and histogram counts."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from tallybook import limits
from tallybook.blocks.chart.spec import ChartSpec
from tallybook.blocks.common.plot_model import PlotFigure, enforce_label_length, to_finite_float
from tallybook.diagnostics import ContentError, format_suggestion, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ResolvedValue
from tallybook.lesson.model.table import Table, TableColumn, Vector
from tallybook.lesson.resolution.paths import try_resolve_paths
from tallybook.stats import histogram
from tallybook.stats.intervals import ConfidenceInterval
lazy from tallybook.charts.ranges import fit_range, sample_axis

_MAX_UNIT_BINS = 40
"""Integers with at most this span get one bin each."""


def get_cell_float(column: TableColumn, row: int) -> float | None:
    value = column.cells[row].value
    return None if isinstance(value, str) else to_finite_float(value)


class _TableChartFigure(PlotFigure[ChartSpec]):
    sweeps_thresholds = False  # the table itself has passed the guard

    series_columns: Sequence[TableColumn] = ()

    def _resolve_subject(self) -> Table | Vector:
        result_types: tuple[type[Table | Vector], ...] = (Table, Vector)
        subject = self.resolve_result(self.spec.of, *result_types)
        if isinstance(subject, Table):
            self.displayed_results += subject.input_results
        return subject

    def _find_column(self, table: Table, name: ScalarNode, must_be_numeric: bool = False) -> TableColumn:
        if (column := table.columns.get(name)) is None:
            message = f"{quote_code(table.name)} has no column {quote_code(name)}"
            raise ContentError(message, format_suggestion(name, table.columns), name)
        if must_be_numeric and not column.is_numeric:
            hint = format_suggestion("", [key for key, other in table.columns.items() if other.is_numeric])
            raise ContentError(f"the column {quote_code(name)} holds names, but this needs numbers", hint, name)
        return column

    def _group_rows(self, table: Table, series_per_group: int, limit: int) -> list[list[int]]:
        """Return the rows that share a value in each of `series_columns`."""
        groups: dict[tuple[object, ...], list[int]] = {}
        for row in range(len(table.row_keys)):
            key = tuple(
                get_cell_float(column, row) if column.is_numeric else column.cells[row].value
                for column in self.series_columns
            )
            groups.setdefault(key, []).append(row)
        if (series_count := len(groups) * series_per_group) > limit:
            names = " and ".join(quote_code(column.name) for column in self.series_columns)
            cause = f", split by {names}" if names else ""
            message = f"this chart's limit is {limit} series, and it has {series_count:,}{cause}"
            hint = "List fewer columns in `y`, or put the variable with the most values in `x`."
            raise ContentError(message, hint, self.spec.get_node("series" if self.spec.series else "y"))
        return list(groups.values())


class ChartFigure(_TableChartFigure):
    def resolve_spec(self) -> None:
        spec, table = self.spec, self._resolve_subject()
        if isinstance(table, Vector):
            message = f"a `{spec.type}` chart needs a table, but {quote_code(spec.of)} is a vector"
            raise ContentError(message, "Write `type: histogram`, or name a table and give `x` and `y`.", spec.of)
        spec.reject_keys("bins", reason="unless `type` is `histogram`")
        self.table = table
        if not (spec.x or table.variables):
            message = f"{quote_code(table.name)} has no variable, so the chart needs `x`"
            raise ContentError(message, f"Add `x: {next(iter(table.columns))}`, or `type: histogram`.", spec.of)
        self.x_column = self._find_column(table, spec.x) if spec.x else table.variables[0]
        self.chart_type = spec.type or ("line" if self.x_column.is_numeric else "bar")
        self.series_columns = self._select_series_columns()
        self.y_columns = self._select_y_columns()
        for column in (self.x_column, *self.y_columns):
            enforce_label_length(column.title, spec.of)
        is_filled = self.chart_type in ("bar", "scatter")
        limit = limits.MAX_FILLED_SERIES if is_filled else limits.MAX_CURVES
        self.groups = self._group_rows(table, len(self.y_columns), limit)
        if (point_count := len(table.row_keys) * len(self.y_columns)) > limits.MAX_CHART_POINTS:
            message = f"a chart's limit is {limits.MAX_CHART_POINTS:,} points, and this has {point_count:,}"
            raise ContentError(message, "Use a larger `step` in the table, or fewer columns in `y`.", spec.of)
        self.categories: list[str] = []
        if self.x_column.is_numeric:
            self._resolve_numeric_x()
        else:
            self._resolve_categorical_x()

    def _select_series_columns(self) -> list[TableColumn]:
        """A line or a bar has one value at each x, so every other variable splits the rows too."""
        columns = [self._find_column(self.table, self.spec.series)] if self.spec.series else []
        if self.chart_type == "scatter":
            return columns
        others = [variable for variable in self.table.variables if variable not in (*columns, self.x_column)]
        if others and not self.x_column.is_variable:  # a parametric curve, traced by one of the variables
            others.remove(([variable for variable in others if variable.is_numeric] or others)[-1])
        return [*columns, *others]

    def _select_y_columns(self) -> list[TableColumn]:
        if self.spec.y:
            return list(dict.fromkeys(self._find_column(self.table, name, True) for name in self.spec.y))
        used = (self.x_column, *self.series_columns, *self.table.variables)
        if columns := [column for column in self.table.columns.values() if column.is_numeric and column not in used]:
            return columns
        message = f"{quote_code(self.table.name)} has no other computed column to draw"
        raise ContentError(message, "Add a column to the table, or name one in `y`.", self.spec.of)

    def _resolve_numeric_x(self) -> None:
        self.x_values = [get_cell_float(self.x_column, row) for row in range(len(self.table.row_keys))]
        for rows in self.groups:
            if self.x_column.is_variable:
                rows.sort(key=lambda row: self.x_values[row] or 0)
            defined = [value for row in rows if (value := self.x_values[row]) is not None]
            if self.chart_type == "bar" and len(set(defined)) < len(defined):
                message = f"several rows have the same {quote_code(self.x_column.name)}, so their bars would overlap"
                raise ContentError(message, "Write `type: scatter`, or change `x`.", self.spec.get_node("x"))

    def _resolve_categorical_x(self) -> None:
        """Rows with the same name share a category, unless they are in one series of a chart that is no scatter."""
        reason = f"to an axis of names, such as {quote_code(self.x_column.name)}"
        if self.spec.x_axis:
            self.spec.x_axis.reject_keys("from", "to", "scale", reason=reason)
        for annotation in self.spec.annotations:
            annotation.reject_keys("x", reason=reason)
        indexes: dict[tuple[str, int], int] = {}
        self.x_values = [None] * len(self.table.row_keys)
        for rows in self.groups:
            repeat_counts: dict[str, int] = {}
            for row in rows:
                name = str(self.x_column.cells[row].value)
                repeat_counts[name] = repeat_counts.get(name, 0) + (self.chart_type != "scatter")
                self.x_values[row] = indexes.setdefault((name, repeat_counts[name]), len(indexes))
        self.categories = [name for name, _ in indexes]
        if len(indexes) > limits.MAX_CHART_CATEGORIES:
            message = f"a chart's limit is {limits.MAX_CHART_CATEGORIES} categories, and this has {len(indexes):,}"
            raise ContentError(message, "Write `type: histogram` to show how a column is distributed.", self.spec.of)

    @cached_property
    def intervals(self) -> dict[str, list[ConfidenceInterval | None]]:
        """Each row's interval, for the columns that have any."""
        if not self.spec.interval:
            return {}
        node = self.spec.get_node("interval")
        try:
            intervals = {
                column.name: list(map(self._compute_cell_interval, column.cells))
                for column in self.y_columns
                if any(cell.compute_interval for cell in column.cells)
            }
        except ContentError as error:
            error.origin = node
            raise
        if not intervals:
            raise ContentError("no column that this chart draws has a confidence interval", "Remove `interval`.", node)
        for name, rows in intervals.items():
            self.named_intervals += [(self.table.columns[name].title, interval) for interval in rows if interval]
        return {
            name: [interval if isinstance(interval, ConfidenceInterval) else None for interval in rows]
            for name, rows in intervals.items()
        }

    def _compute_cell_interval(self, cell: ResolvedValue) -> ConfidenceInterval | Undefined | None:
        if cell.compute_interval is None or isinstance(cell.value, Undefined):
            return None
        interval, point_count = cell.compute_interval(), len(self.table.row_keys) * len(self.y_columns)
        is_resampled = isinstance(interval, ConfidenceInterval) and interval.method == "bootstrap"
        if is_resampled and point_count > (limit := limits.MAX_CHART_BOOTSTRAP_POINTS):
            message = f"a chart's limit is {limit} points with bootstrap intervals, and this has {point_count:,}"
            raise ContentError(message, "Use a larger `step` in the table, or remove `interval`.")
        return interval


class HistogramFigure(_TableChartFigure):
    has_unit_bins = False
    """Whether each bin is centered on one integer."""

    @classmethod
    def matches_spec(cls, spec: ChartSpec, lesson: Lesson) -> bool:
        if spec.type:
            return spec.type == "histogram"
        return any(isinstance(result, Vector) for result in try_resolve_paths(lesson, [spec.of]))

    def resolve_spec(self) -> None:
        spec, subject = self.spec, self._resolve_subject()
        spec.reject_keys("y", "interval", reason="to a histogram, which counts the values of `x`")
        self.groups: list[list[int]] = [[]]
        if isinstance(subject, Vector):
            spec.reject_keys("x", "series", reason="to a histogram of a vector")
            self.vector, samples = subject, [subject.to_floats()]
        else:
            self.vector = subject.get_vector(self._select_column(subject).name)
            self.series_columns = [self._find_column(subject, spec.series)] if spec.series else []
            self.groups = self._group_rows(subject, 1, limits.MAX_FILLED_SERIES)
            values = self.vector.to_floats()
            samples = [[values[row] for row in rows] for rows in self.groups]
        sorted_samples = list(map(histogram.sort_finite_values, samples))
        self.defined_count = sum(map(len, sorted_samples))
        self.undefined_count = sum(map(len, samples)) - self.defined_count
        self.edges = self._compute_edges(sorted_samples)
        self.counts = [histogram.count_bin_values(sample, self.edges) for sample in sorted_samples]

    def _select_column(self, table: Table) -> TableColumn:
        if self.spec.x:
            return self._find_column(table, self.spec.x, must_be_numeric=True)
        computed = [column for column in table.columns.values() if column.is_numeric and not column.is_variable]
        if len(computed) != 1:
            hint = f"Add, for example, `x: {list(table.columns)[-1]}`."
            raise ContentError("a histogram of this table needs `x`, the column to count", hint, self.spec.of)
        return computed[0]

    def _compute_edges(self, sorted_samples: list[Sequence[float]]) -> list[float]:
        """Bins are equally wide on the axis. Without `bins`, a linear axis has round edges."""
        options, bin_count = self.options.x, self.spec.bins
        extremes = []
        for sample in sorted_samples:
            start = bisect_right(sample, 0) if options.is_nonlinear else 0
            end = bisect_right(sample, math.nextafter(1, 0)) if options.scale == "probit" else len(sample)
            extremes += [sample[start], sample[end - 1]] if start < end else []
        max_count = histogram.suggest_bin_count(max(map(len, sorted_samples)))
        if bin_count or options.is_nonlinear:
            return sorted(set(sample_axis(extremes, options, bin_count or max_count * 2 // 3)))
        low, high = fit_range(extremes, options)
        if high - low <= _MAX_UNIT_BINS and abs(low) < 2**50 and all(map(histogram.are_all_integers, sorted_samples)):
            self.has_unit_bins = True
            return [value - 0.5 for value in range(math.ceil(low), max(math.floor(high), math.ceil(low)) + 2)]
        edges = histogram.compute_round_edges(low, high, max_count)
        # A bin ends at a limit, so that it counts no value that the axis excludes.
        first, last = edges[0] if options.low is None else low, edges[-1] if options.high is None else high
        return [first, *(edge for edge in edges if first < edge < last), last]
