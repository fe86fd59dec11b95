"""The binary confusion matrix: the positive class first, and by default the actual class in rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from tallybook.blocks.common.stats_types import CELLS, BinaryConfusionMatrix
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.grid.model import GridFigure
from tallybook.charts.text_layout import estimate_max_word_width, estimate_text_width, wrap_text
from tallybook.course.translations import Translations
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.dataset import ClassLabels
from tallybook.lesson.model.results import Measure

_MAX_MARKERS, _MAX_COUNT_FONT_SIZE = 24, 28
_MAX_WORD_WIDTH = 150
"""Cells and margins grow to keep a word of up to this many pixels whole."""
_CELL_WIDTH, _GAP, _LINE_HEIGHT, _MARKER_SPACING, _MARKERS_PER_ROW = 128, 4, 15, 14, 8
_MARKER_POSITIONS = tuple(
    (15 + index % _MARKERS_PER_ROW * _MARKER_SPACING, index // _MARKERS_PER_ROW * _MARKER_SPACING)
    for index in range(_MAX_MARKERS)
)


class GridCellView(NamedTuple):
    name: str
    rows: int | str
    font_size: int
    marks: tuple[tuple[int, int], ...]


class GridLabelView(NamedTuple):
    """The class label of a row or column."""

    x: int
    y: int
    lines: list[str]
    notes: Sequence[str] = ()


class GridCellLayout(NamedTuple):
    x: int
    y: int
    title: list[str]


@dataclass(eq=False)
class GridLayout:
    """Hashed by identity, so that the template can cache its output. Grids with equal labels share one."""

    labels: ClassLabels
    width: int
    height: int
    middle_x: int
    middle_y: int
    cell_width: int
    cell_height: int
    count_y: int
    count_width: float
    """The space for a count, beside its cell's label."""
    places: dict[str, GridCellLayout]
    columns: list[GridLabelView]
    rows: list[GridLabelView]
    has_actual_columns: bool


class GridView(NamedTuple):
    id: str
    cells: list[GridCellView]
    layout: GridLayout
    live: bool
    threshold: str
    counts: str


class CellDefinitionView(NamedTuple):
    cell: str
    meaning: str


def build_grid_block_view(context: PageContext, figure: GridFigure) -> TemplateVariables:
    spec, measure = figure.spec, figure.measure
    terms = [
        CellDefinitionView(cell, context.translations.translate(f"metric.{cell}.meaning", **measure.labels._asdict()))
        for cell in CELLS
        if spec.define
    ]
    grid = build_grid_view(context, measure.confusion_matrix, measure.labels, figure.formatter, actual_axis=spec.actual)
    return {"grid": grid, "terms": terms}


def build_grid_view(
    context: PageContext,
    matrix: BinaryConfusionMatrix,
    labels: ClassLabels,
    formatter: NumberFormatter,
    live: bool = False,
    siblings: Sequence[Measure] = (),
    actual_axis: str | None = None,
) -> GridView:
    """With `live`, each cell has capacity for every row of its class. `siblings` are drawn at the same size."""
    counts = matrix.cells
    capacities = (matrix.tp + matrix.fn,) * 2 + (matrix.fp + matrix.tn,) * 2 if live else counts
    has_markers = _has_markers(matrix) and not formatter.has_redacted_cells
    marker_counts = [int(capacity) * has_markers for capacity in capacities]
    sibling_matrices = filter(_has_markers, (measure.confusion_matrix for measure in siblings))
    marker_row_count = math.ceil(
        max(*marker_counts, *(max(each.cells) for each in sibling_matrices)) / _MARKERS_PER_ROW
    )
    sibling_labels = frozenset(label for measure in siblings for label in measure.labels)
    has_actual_columns = resolve_actual_columns(context, actual_axis, "parts/grid.html")
    layout = _compute_layout(labels, sibling_labels, marker_row_count, has_actual_columns, context.translations)
    count_em_width = max(estimate_text_width(formatter.format_count(count), 1, bold=True) for count in capacities)
    font_size = min(_MAX_COUNT_FONT_SIZE, int(layout.count_width / count_em_width))
    texts = formatter.format_cells(matrix)
    cells = [
        GridCellView(name, int(count) if marker_count else texts[name], font_size, _MARKER_POSITIONS[:marker_count])
        for name, count, marker_count in zip(CELLS, counts, marker_counts, strict=True)
    ]
    return GridView(context.generate_id(), cells, layout, live, *describe_confusion_matrix(matrix, texts, formatter))


def resolve_actual_columns(context: PageContext, actual_axis: str | None, template_name: str) -> bool:
    """Return whether the actual classes are columns. The figure's `actual_axis` overrides the lesson's."""
    if (actual_axis or context.lesson.actual_axis) == "rows":
        return False
    context.templates.require_template_variable(template_name, "has_actual_columns", "`actual: columns`")
    return True


def _has_markers(matrix: BinaryConfusionMatrix) -> bool:
    return matrix.total <= _MAX_MARKERS and matrix.is_observed


def describe_confusion_matrix(
    matrix: BinaryConfusionMatrix, cell_texts: dict[str, str], formatter: NumberFormatter
) -> tuple[str, str]:
    """Return the threshold and the four counts as text, for a figure's title and text alternative."""
    counts = formatter.translations.translate("grid.counts", **cell_texts)
    if matrix.threshold is None:
        return "", counts
    return formatter.redact_field("threshold", formatter.format_score(matrix.threshold)), counts


@lru_cache(maxsize=64)
def _compute_layout(
    labels: ClassLabels,
    sibling_labels: frozenset[str],
    marker_row_count: int,
    has_actual_columns: bool,
    translations: Translations,
) -> GridLayout:
    """Size the cells and margins to fit `sibling_labels` as well as `labels`."""
    all_labels = [*labels, *sibling_labels]
    notes = [translations.translate(key) for key in ("grid.flagged", "grid.not_flagged")]
    titles = [translations.translate(f"cell.{cell}") for cell in CELLS]
    class_word_width = min(_MAX_WORD_WIDTH, max(estimate_max_word_width(label, 13, bold=True) for label in all_labels))
    other_word_width = min(_MAX_WORD_WIDTH, max(map(estimate_max_word_width, [*notes, *titles])))
    width = max(_CELL_WIDTH, math.ceil(class_word_width) + 8, math.ceil(other_word_width) + 16)
    row_labels = [wrap_text(label, max(100, class_word_width), 13, bold=True) for label in all_labels]
    column_labels = [wrap_text(label, width - 8, 13, bold=True) for label in all_labels]
    column_notes = [[] if has_actual_columns else wrap_text(note, width - 8) for note in notes]
    row_notes = [wrap_text(note, max(100, other_word_width)) if has_actual_columns else [] for note in notes]
    names = [wrap_text(title, width - 16) for title in titles]
    label_widths = [estimate_text_width(line, 13, bold=True) for lines in row_labels for line in lines]
    left = 30 + round(max(label_widths + [estimate_text_width(line) for lines in row_notes for line in lines]))
    heading_lines = [len(lines) + len(note) for lines, note in zip(column_labels[:2], column_notes, strict=True)]
    heading_line_count = (
        max(map(len, column_labels)) + max(map(len, column_notes)) if sibling_labels else max(heading_lines)
    )
    top = 29 + _LINE_HEIGHT * heading_line_count
    count_y = 38 + _LINE_HEIGHT * max(map(len, names))
    row_line_count = max(map(len, row_labels)) + max(map(len, row_notes))
    height = max(count_y + 16 + _MARKER_SPACING * marker_row_count, 4 + _LINE_HEIGHT * row_line_count)
    cell_label_width = max(
        estimate_text_width(translations.translate(f"metric.{cell}.label"), 15, True) for cell in CELLS
    )
    xs, ys = (left, left + width + _GAP), (top, top + height + _GAP)
    positions = [pair[::-1] if has_actual_columns else pair for pair in product(range(2), repeat=2)]
    return GridLayout(
        labels=labels,
        width=xs[1] + width + 2,
        height=ys[1] + height + 2,
        middle_x=xs[1] - _GAP // 2,
        middle_y=ys[1] - _GAP // 2,
        cell_width=width,
        cell_height=height,
        count_y=count_y,
        count_width=max(width - 22 - cell_label_width, 40),
        places={
            cell: GridCellLayout(x=xs[column], y=ys[row], title=name)
            for cell, name, (row, column) in zip(CELLS, names, positions, strict=True)
        },
        columns=[
            GridLabelView(x=x + width // 2, y=top + 7 - _LINE_HEIGHT * count, lines=lines, notes=note)
            for x, count, lines, note in zip(xs, heading_lines, column_labels[:2], column_notes, strict=True)
        ],
        rows=[
            GridLabelView(left - 8, y + height // 2 + 12 - _LINE_HEIGHT * len(lines + note) // 2, lines, note)
            for y, lines, note in zip(ys, row_labels[:2], row_notes, strict=True)
        ],
        has_actual_columns=has_actual_columns,
    )
