"""`loans.columns.age`: a numeric column of a dataset's file, as a vector."""

from tallybook import limits
from tallybook.datasets import arrays
from tallybook.datasets.errors import ColumnError
from tallybook.datasets.rows import RowSet
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.parser import quote_path_segment
from tallybook.expressions.quantities import UNBOUNDED
from tallybook.lesson.formatting.number_formats import capitalize_first_letter
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.table import Vector
from tallybook.lesson.resolution.namespace import PathNamespace
lazy from tallybook.stats.float_vectors import FloatVector


def build_columns_namespace(lesson: Lesson, dataset: Dataset) -> PathNamespace:
    """It lists no fields, so that a column is read, and published, only where a lesson names it."""
    rows, table = dataset.rows, dataset.rows.sample_columns.table
    if table is None:
        message = f"{quote_code(dataset.name)} is an inline dataset, so it has no `columns`"
        raise ContentError(message, "Put its rows in a data file, and name that with `file`.")
    if rows.is_weighted:
        message = f"{quote_code(dataset.name)} has weights, which a vector of its `columns` would ignore"
        hint = "Use a dataset without `weight`, as in `sum(d.columns.w * d.columns.x) / sum(d.columns.w)`."
        raise ContentError(message, hint)

    def resolve_column(name: str) -> Vector | PathNamespace:
        path = f"{dataset.name}.columns.{quote_path_segment(name)}"
        try:
            values = lesson.get_or_compute(("data column", (rows, name)), lambda: _read_column(rows, name))
        except ContentError:  # `name` may be only the start of a dotted column name
            prefix = f"{name}."
            if fields := [each.removeprefix(prefix) for each in table.column_names if each.startswith(prefix)]:
                return PathNamespace(path, fields, lambda field: resolve_column(prefix + field))
            raise
        title = capitalize_first_letter(name.replace("_", " "))
        return Vector(path, title, values, UNBOUNDED, lesson.get_provenance(dataset), dataset=dataset)

    return PathNamespace(f"{dataset.name}.columns", (), resolve_column)


def _read_column(rows: RowSet, name: str) -> FloatVector:
    table = rows.sample_columns.table
    assert table
    try:
        table.load_columns([], [name])
    except ColumnError as error:  # located in the lesson, which has the misspelt name
        raise ContentError(error.message, error.hint) from None
    try:
        values = table.get_numeric_column(name, rows.sample_columns.row_keys.keys, "value")
    except ContentError as error:
        line = f" (line {error.origin.location.line:,} of {table.display_name})" if error.origin else ""
        message = f"the column {quote_code(name)} is not numeric: {error.message}{line}"
        raise ContentError(message, "Name a column of numbers, or exclude the other rows with `where`.") from None
    doubles = arrays.as_numpy(values)
    if rows.counts is None:
        return FloatVector.from_column(doubles)
    if rows.observation_count > limits.MAX_ROWS:
        message = f"this vector has {rows.observation_count:,} elements, past the limit of {limits.MAX_ROWS:,}"
        raise ContentError(message, "Read the file with `columns: {count: false}`, and multiply by the counts.")
    return FloatVector.from_column(doubles.repeat(arrays.as_numpy(rows.counts)))
