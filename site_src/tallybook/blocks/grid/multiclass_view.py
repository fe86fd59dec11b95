"""The multiclass confusion matrix: an SVG if it fits a phone, and otherwise a scrollable table."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from tallybook.blocks.common.stats_types import CELLS, CellCount
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.grid.model import MulticlassMatrixFigure
from tallybook.blocks.grid.view import resolve_actual_columns
from tallybook.charts.text_layout import estimate_max_word_width, estimate_text_width, wrap_text
from tallybook.course.translations import Translations

_MAX_INLINE_SVG_WIDTH, _LABEL_WIDTH, _CELL_HEIGHT, _LINE_HEIGHT = 380, 84, 44, 15
_MAX_STANDALONE_SVG_WIDTH = 1000
_SHADE_COUNT = 8
_MAX_LISTED_MISCLASSIFICATIONS = 5


class MatrixRowView(NamedTuple):
    name: str
    counts: Sequence[int | str]
    shades: list[int]
    """From 0 for no rows to `_SHADE_COUNT` for all rows of the cell's actual class."""
    total: int | str
    cells: str
    """The one-vs-rest TP, FN, FP and TN. Empty for the row of abstentions."""


class MatrixLayout(NamedTuple):
    left: int
    top: int
    cell_width: int
    cell_height: int
    width: int
    height: int
    labels: list[list[str]]
    """Each column's label, wrapped into lines."""
    row_labels: list[list[str]]


def build_matrix_view(context: PageContext, figure: MulticlassMatrixFigure) -> TemplateVariables:
    def format_cell(cell: CellCount) -> int | str:
        """Zero stays falsy, since the template leaves such cells blank."""
        return int(cell) if cell.denominator == 1 else figure.formatter.format_count(cell)

    matrix = figure.measure.matrix
    column_names, cells, output_totals = matrix.classes, matrix.counts, matrix.predicted_totals
    if matrix.can_abstain:
        column_names = [*column_names, context.translations.translate("matrix.abstained")]
        cells = [[*counts, count] for counts, count in zip(cells, matrix.abstention_counts, strict=True)]
        output_totals = [*output_totals, matrix.abstention_count]
    rows = [
        MatrixRowView(
            name=name,
            counts=list(map(format_cell, counts)),
            shades=[-(-count * _SHADE_COUNT // total) if count else 0 for count in counts],
            total=format_cell(total),
            cells=" ".join(map(figure.formatter.format_count, matrix.one_vs_rest[name].cells)),
        )
        for name, counts, total in zip(matrix.classes, cells, matrix.actual_totals, strict=True)
    ]
    description = _describe_matrix(rows, column_names, context.translations)
    column_totals = list(map(format_cell, output_totals))
    if has_actual_columns := resolve_actual_columns(context, figure.spec.actual, "blocks/matrix.html"):
        rows, column_totals = _transpose_rows(rows, column_names, column_totals), [row.total for row in rows]
        column_names = matrix.classes
    row_names = [row.name for row in rows]
    total_label = context.translations.translate("matrix.total")
    totals = [matrix.total, *matrix.actual_totals]
    widest_cell = max(map(figure.formatter.format_count, chain(totals, *cells)), key=len)
    picture = _compute_layout(row_names, column_names, total_label, widest_cell, _MAX_INLINE_SVG_WIDTH)
    slide_picture = picture or _compute_layout(
        row_names, column_names, total_label, widest_cell, _MAX_STANDALONE_SVG_WIDTH
    )
    mistakes = [] if picture else figure.find_top_misclassifications(_MAX_LISTED_MISCLASSIFICATIONS)
    view: TemplateVariables = {
        "id": context.generate_id(),
        "rows": rows,
        "column_names": column_names,  # with `abstain`, the last column or row is the abstentions
        "has_actual_columns": has_actual_columns,
        "output_totals": column_totals,
        "total": format_cell(matrix.total),
        "picture": picture,
        "slide_picture": slide_picture,  # for its SVG file, which need not fit a phone
        "description": description if slide_picture else "",
        "first": dict(zip(CELLS, map(format_cell, matrix.one_vs_rest[matrix.classes[0]].cells), strict=True)),
        "mistakes": [(actual, predicted, format_cell(count)) for actual, predicted, count in mistakes],
    }
    if figure.formatter.has_redacted_cells:
        view |= _redact_counts(rows, figure.formatter.redact_conclusion(""))
    return view


def _transpose_rows(rows: list[MatrixRowView], names: list[str], totals: list[int | str]) -> list[MatrixRowView]:
    """Return a row for each predicted class, given their `names` and `totals`."""
    return [
        MatrixRowView(
            name=name,
            counts=[row.counts[index] for row in rows],
            shades=[row.shades[index] for row in rows],
            total=totals[index],
            cells=rows[index].cells if index < len(rows) else "",
        )
        for index, name in enumerate(names)
    ]


def _redact_counts(rows: list[MatrixRowView], placeholder: str) -> TemplateVariables:
    """Return replacements for the variables that show a cell. The totals stay."""
    cells = " ".join([placeholder] * len(CELLS))
    rows = [
        row._replace(counts=[placeholder] * len(row.counts), shades=[0] * len(row.counts), cells=row.cells and cells)
        for row in rows
    ]
    return {"rows": rows, "description": "", "first": dict.fromkeys(CELLS, placeholder), "mistakes": []}


def _compute_layout(
    row_names: list[str], column_names: list[str], total_label: str, widest_cell: str, max_width: int
) -> MatrixLayout | None:
    size = len(column_names)
    max_word_width = max(estimate_max_word_width(name, 13, bold=True) for name in (*column_names, total_label))
    min_cell_width = max(max_word_width + 6, estimate_text_width(widest_cell, 16, bold=True) + 10, 34)
    row_word_width = max(estimate_max_word_width(name, 13, bold=True) for name in (*row_names, total_label))
    left = 30 + math.ceil(
        max(row_word_width, min(_LABEL_WIDTH, max(estimate_text_width(name, 13, bold=True) for name in row_names)))
    )
    cell_width = min(max(_LABEL_WIDTH, math.ceil(min_cell_width)), (max_width - left) // (size + 1))
    if cell_width < min_cell_width:
        return None
    class_count = min(size, len(row_names))
    labels = [wrap_text(name, min(cell_width - 6, left - 30), 13, bold=True) for name in row_names[:class_count]]
    row_labels = labels + [wrap_text(name, left - 30, 13, bold=True) for name in row_names[class_count:]]
    labels += [wrap_text(name, cell_width - 6, 13, bold=True) for name in column_names[class_count:]]
    lines = max(map(len, labels + row_labels))
    top, cell_height = 30 + _LINE_HEIGHT * lines, max(_CELL_HEIGHT, _LINE_HEIGHT * lines + 8)
    width, height = left + cell_width * (size + 1), top + cell_height * len(row_names) + 28
    return MatrixLayout(left, top, cell_width, cell_height, width, height, labels, row_labels)


def _describe_matrix(rows: list[MatrixRowView], column_names: list[str], translations: Translations) -> str:
    translate, sentences = translations.translate, []
    for row in rows:
        pairs = zip(column_names, row.counts, strict=True)
        outputs = translations.join_list(
            [translate("matrix.output_as", count=count, output=name) for name, count in pairs]
        )
        sentences.append(translate("matrix.row", actual=row.name, total=row.total, outputs=outputs))
    return " ".join(sentences)
