"""A table of rows. A long table is truncated and counts its omitted rows."""

from collections.abc import Sequence
from typing import NamedTuple

from tallybook.blocks.common.model import get_declared_title, require_dataset
from tallybook.blocks.common.stats_types import get_cell_name
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.rows.model import RowsFigure
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.base import Result
from tallybook.lesson.resolution.row_values import classify_row, create_row_reader

_MAX_SCORE_COLUMNS = 12
"""With more classes, the table has only the highest score."""
_COLUMN_ORDER = ("group", "rank", "actual", "score", "output", "confidence", "cell", "frequency", "weight")


class RowView(NamedTuple):
    id: str
    cell_name: str
    group: str
    actual: str
    score: str = ""
    output: str = ""
    confidence: str = ""
    cell: str = ""
    rank: str = ""
    frequency: str = ""
    weight: str = ""
    class_scores: Sequence[str] = ()


class RowsTableView(NamedTuple):
    rows: list[RowView]
    left_out: int
    threshold: str
    flags_low: bool
    fields: list[str]
    """The columns after the row's name."""
    score_classes: Sequence[str] = ()
    """The classes whose scores follow the `actual` column."""
    title: str = ""

    @property
    def has_rank_ids(self) -> bool:
        """Whether each row's id is its rank, so that one column shows both."""
        return "rank" in self.fields and all(row.id == row.rank for row in self.rows)


def build_rows_block_view(context: PageContext, figure: RowsFigure) -> TemplateVariables:
    table = build_rows_table_view(context, figure.subject, figure.row_indexes, figure.formatter, with_groups=True)
    title, dataset_title = (get_declared_title(context.lesson, each) for each in (figure.subject, figure.dataset))
    if title and dataset_title and title != dataset_title:
        title = context.translations.translate("part_of", part=title, whole=dataset_title)
    return {"table": table._replace(title=title or dataset_title)}


def build_rows_table_view(
    context: PageContext, result: Result, indexes: Sequence[int], formatter: NumberFormatter, with_groups: bool = False
) -> RowsTableView:
    dataset = require_dataset(result)
    total, threshold = len(dataset.rows.observed_indexes), result.threshold
    rows, read_row = [], create_row_reader(context.lesson, result)
    classes, score_columns = dataset.rows.predicted_classes, {}
    if isinstance(classes, PredictedClasses) and 0 < len(classes.scores) <= _MAX_SCORE_COLUMNS:
        score_columns = dict(zip(classes.class_names, classes.scores, strict=True))
    for index in indexes:
        texts = {field: formatter.format_value(resolved.value) for field, resolved in read_row(index).items()}
        cell = get_cell_name(*map(bool, classify_row(result, index))) if result.binary_matrix else ""
        if dataset.rows.row_weights.units is not None:
            texts["weight" if dataset.is_weighted else "frequency"] = formatter.format_count(
                dataset.rows.get_row_weight(index)
            )
        group = dataset.rows.get_group_name(index) if with_groups and not dataset.is_group else None
        scores = [formatter.format_score(column[index]) for column in score_columns.values()]
        if scores:
            texts.pop("confidence", None)
        rows.append(RowView(dataset.rows.get_row_id(index), cell, group or "", **texts, class_scores=scores))
    fields = [field for field in _COLUMN_ORDER if any(getattr(row, field) for row in rows)]
    if formatter.has_redacted_cells and "cell" in fields:
        fields.remove("cell")
    threshold_text = "" if threshold is None else formatter.redact_field("threshold", formatter.format_score(threshold))
    return RowsTableView(rows, total - len(rows), threshold_text, dataset.flags_low, fields, list(score_columns))
