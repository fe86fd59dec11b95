"""The results of `tables`, and vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.numbers import Number, Undefined, to_float
from tallybook.expressions.parser import quote_path_segment
from tallybook.expressions.quantities import Quantity, merge_quantities
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.base import Provenance, Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.results import ResolvedValue
from tallybook.schema.parsers import NumberFormat
lazy from tallybook.lesson.quiz.redaction import get_field_key
lazy from tallybook.stats.float_vectors import FloatVector

type VectorValues = list[Number] | FloatVector
"""Exact numbers, or doubles if they derive from a data column."""


@dataclass(eq=False, repr=False)
class Vector(Result):
    """A numeric column of a table or a data file, or the result of elementwise arithmetic on one."""

    description = "a vector"

    name: str
    title: str
    values: VectorValues
    quantity: Quantity
    provenance: Provenance = Result.provenance
    number_format: NumberFormat | None = None
    dataset: Dataset | None = None
    """Set for a data column, for its `source`."""

    def __post_init__(self) -> None:
        self.peeked, self.costs, self.size = self.provenance.peeked, None, len(self.values)
        self.quantity = self.quantity._replace(length=len(self.values))

    def to_floats(self) -> Sequence[float]:
        """Return a list or a NumPy array, with NaN for each undefined element."""
        if not isinstance(self.values, list):
            doubles: Sequence[float] = self.values.estimate.value
            return doubles
        return [math.nan if isinstance(value, Undefined) else to_float(value) for value in self.values]


@dataclass(eq=False, repr=False)
class TableColumn:
    name: str
    title: str
    cells: list[ResolvedValue]
    """One for each row. A variable that ranges over results has their titles, as text."""
    number_format: NumberFormat | None = None
    is_variable: bool = False

    @cached_property
    def is_numeric(self) -> bool:
        return not any(isinstance(cell.value, str) for cell in self.cells)

    @cached_property
    def numbers(self) -> list[Number]:
        return [cell.value for cell in self.cells if not isinstance(cell.value, str)]

    @cached_property
    def quantity(self) -> Quantity:
        """The unit that the defined cells share, and a range that contains all of theirs."""
        return merge_quantities({cell.quantity for cell in self.cells if not isinstance(cell.value, Undefined)})

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance.merge_all(cell.provenance for cell in self.cells)

    def get_field_key(self, cell: ResolvedValue) -> str:
        """Return the key under which a question that asks for `cell` redacts this column."""
        return (
            get_field_key(cell.metric, cell.average_kind) if cell.metric else cell.field_name or f"column {self.name}"
        )

    def is_redacted(self, formatter: NumberFormatter) -> bool:
        if self.is_variable or not formatter.in_question:
            return False
        return any(map(formatter.is_redacted, {f"column {self.name}", *map(self.get_field_key, self.cells)}))


@dataclass(eq=False, repr=False)
class Table(Result):
    description = "a table"

    name: str
    title: str
    row_keys: list[str]
    """The `KEY` in `table.rows.KEY.column`."""
    columns: dict[str, TableColumn]
    """The variables, then the computed columns."""
    input_results: Sequence[Result] = ()
    """The datasets and measures that the cells derive from, for a figure's credits and number format."""
    is_substituted: bool = True
    """Whether the rows were evaluated in lessons of their own."""

    def __post_init__(self) -> None:
        self.provenance = Provenance.merge_all(column.provenance for column in self.columns.values())
        self.peeked, self.dataset, self.costs, self.size = self.provenance.peeked, None, None, 0

    @property
    def variables(self) -> list[TableColumn]:
        return [column for column in self.columns.values() if column.is_variable]

    @property
    def is_resampled(self) -> bool:
        return not self.variables

    @cached_property
    def row_indexes(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.row_keys)}

    def get_cell(self, row_index: int, column_name: str) -> ResolvedValue:
        """Return a cell as a value of the lesson. It has no owner if that is a measure of a substituted lesson."""
        column = self.columns[column_name]
        cell = column.cells[row_index]
        if cell.owner and not self.is_substituted:
            return cell
        field_name = "" if column.is_variable else column.get_field_key(cell)
        return cell._replace(
            owner=None, metric=None, average_kind="", field_name=field_name, inferred_quantity=cell.quantity
        )

    def get_vector(self, column_name: str) -> Vector:
        column, path = self.columns[column_name], f"{self.name}.{column_name}"
        if not column.is_numeric:
            example = f"{self.name}.rows.{quote_path_segment(self.row_keys[0])}.{column_name}"
            raise ContentError(f"{quote_code(path)} is text, not a vector", f"Name one cell, such as `{example}`.")
        return Vector(path, column.title, column.numbers, column.quantity, column.provenance, column.number_format)
