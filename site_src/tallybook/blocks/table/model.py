"""Model of `table`."""

from functools import cached_property

from tallybook import limits
from tallybook.blocks.common.model import TRUNCATED_ROW_COUNT, Figure
from tallybook.blocks.table.spec import TableFigureSpec
from tallybook.diagnostics import ContentError, format_suggestion, quote_code
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.model.table import Table, TableColumn
from tallybook.stats.intervals import ConfidenceInterval


class TableFigure(Figure[TableFigureSpec]):
    sweeps_thresholds = False  # the leakage guard has validated each row

    def resolve_spec(self) -> None:
        self.table = self.resolve_result(self.spec.of, Table)
        self.displayed_results += self.table.input_results
        self.columns = self._select_columns()
        row_count = len(self.table.row_keys)
        self.displayed_row_count = row_count if row_count <= limits.MAX_DISPLAYED_TABLE_ROWS else TRUNCATED_ROW_COUNT

    def _select_columns(self) -> list[TableColumn]:
        """A variable that `show` omits still comes first, since it identifies the rows."""
        columns = self.table.columns
        for name in self.spec.show or ():
            if name not in columns:
                message = f"{quote_code(self.table.name)} has no column called {quote_code(name)}"
                raise ContentError(message, format_suggestion(name, columns), name)
        selected = [columns[name] for name in dict.fromkeys(self.spec.show or columns)]
        return [variable for variable in self.table.variables if variable not in selected] + selected

    @cached_property
    def intervals(self) -> dict[tuple[str, int], ConfidenceInterval | Undefined]:
        """Keyed by column name and row index."""
        if not self.spec.interval:
            return {}
        try:
            intervals = {
                (column.name, index): cell.compute_interval()
                for column in self.columns
                for index, cell in enumerate(column.cells[: self.displayed_row_count])
                if cell.compute_interval and not column.is_variable and not isinstance(cell.value, Undefined)
            }
        except ContentError as error:
            error.origin = self.spec.get_node("interval")
            raise
        if not intervals:
            message = f"no column of {quote_code(self.table.name)} that is shown has a confidence interval"
            raise ContentError(message, "Remove `interval`.", self.spec.get_node("interval"))
        self.named_intervals += [
            (self.table.columns[name].title, interval) for (name, _), interval in intervals.items()
        ]
        return intervals
