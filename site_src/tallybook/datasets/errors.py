"""Errors in a dataset, and the two steps that locate them.

Column checks raise `InvalidRowError` with a row index. `locate_row_errors` converts it to a `DatasetError` at the
cell. That holds no lesson node if the cell is in a file, so it can be cached; `locate_error` attaches it to a lesson.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tallybook.diagnostics import ContentError, HasLocation, SourceLocation, quote_code
from tallybook.documents.nodes import MappingNode, Node, ScalarNode, SequenceNode
from tallybook.schema.datasets import DatasetSpec

type KeyPath = tuple[str, ...]
"""A dataset key, then keys or values nested under it. It is non-empty if the lesson is at fault, not the cell."""


class InvalidRowError(Exception):
    """An error at `row_index` of a column. `role` names the column if the check reads more than one."""

    def __init__(self, row_index: int, message: str, hint: str, key_path: KeyPath = (), role: str = "") -> None:
        self.row_index, self.message, self.hint, self.key_path, self.role = row_index, message, hint, key_path, role


class DatasetError(ContentError):
    def __init__(self, message: str, hint: str = "", key_path: KeyPath = (), cell: HasLocation | None = None) -> None:
        super().__init__(message, hint, cell)
        self.key_path = key_path


class ColumnError(ContentError):
    """The file lacks `column`, or its type is unsupported. It is reported at the key that names the column."""

    def __init__(self, message: str, hint: str = "", column: str = "", header: SourceLocation | None = None) -> None:
        super().__init__(message, hint, header)
        self.column = column


@contextmanager
def locate_row_errors(
    locate_cell: Callable[[str, int], HasLocation | None], column: str, rows: Sequence[int]
) -> Iterator[None]:
    """Locate an `InvalidRowError` whose `row_index` is an index into `rows`."""
    try:
        yield
    except InvalidRowError as error:
        cell = locate_cell(error.role or column, rows[error.row_index])
        raise DatasetError(error.message, error.hint, error.key_path, cell) from None


def locate_error(error: DatasetError, spec: DatasetSpec) -> ContentError:
    """Return `error` at its key in `spec`, or else at its cell. A cell in a data file is then quoted in the hint."""
    node, cell, hint = _find_node(spec, error.key_path), error.origin, error.hint
    if error.key_path and isinstance(cell, SourceLocation):
        excerpt = f", which reads {quote_code(cell.excerpt)}" if cell.excerpt else ""
        hint = f"{hint} See {cell.path}:{cell.line}:{cell.column}{excerpt}.".strip()
        node = node or spec.get_node("file")
    return ContentError(error.message, hint, node or cell)


def _find_node(spec: DatasetSpec, key_path: Sequence[str]) -> Node | None:
    """Return the deepest node of `spec` along `key_path`."""
    if not key_path or key_path[0] not in spec.field_nodes:
        return None
    node = subtree = spec.field_nodes[key_path[0]]
    for step in key_path[1:]:
        node, subtree = next(_search_scalars(subtree, step), (node, subtree))
    return node


def _search_scalars(node: Node, text: str) -> Iterator[tuple[Node, Node]]:
    """Yield each key or value equal to `text`, with its subtree. A mapping's own keys come first."""
    if isinstance(node, ScalarNode) and node == text:
        yield node, node
    elif isinstance(node, MappingNode):
        yield from ((key, value) for key, value in node.items() if key == text)
        for value in node.values():
            yield from _search_scalars(value, text)
    elif isinstance(node, SequenceNode):
        for item in node:
            yield from _search_scalars(item, text)
