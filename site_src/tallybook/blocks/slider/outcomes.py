"""A slider's table of outcomes, which replaces the control on paper, without JavaScript and in the export."""

from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from typing import NamedTuple

from tallybook.blocks.common.lab_states import prepend_cell_metrics
from tallybook.blocks.common.model import MAX_TABLE_ROWS, TRUNCATED_ROW_COUNT
from tallybook.blocks.common.stats_types import THRESHOLD, Metric, sample_evenly
from tallybook.blocks.slider.model import SliderBlock, SliderStop
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.formatting.metric_labels import format_metric_label
from tallybook.lesson.resolution.values import FormattedReference, evaluate_expression, format_reference
from tallybook.schema.parsers import split_reference


class OutcomeColumn(NamedTuple):
    label: str
    owner: str = ""
    """The title of the result that the value belongs to. The table omits it if every column has the same one."""
    is_code: bool = False
    """Whether `label` is the source of an expression."""
    is_numeric: bool = True


class _Cell(NamedTuple):
    text: str
    peeked: bool


class OutcomeTable(NamedTuple):
    columns: list[OutcomeColumn]
    rows: list[list[str]]
    """The stop, then a cell for each of `columns`."""
    start: int
    """The index in `rows` of the stop that the body shows."""
    left_out: int
    peeked: bool


class _DescriptionParser(HTMLParser):
    """Collects the text of a fragment, and separately the text alternatives of its SVG."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self.descriptions: list[str] = []

    def handle_data(self, data: str) -> None:
        (self.descriptions if (self.get_starttag_text() or "").startswith("<desc") else self.texts).append(data)


def build_outcome_table(
    slider: SliderBlock, references: list[dict[str, FormattedReference]], fragments: Sequence[Sequence[str]]
) -> OutcomeTable:
    """`references` has each stop's `{{ }}` values, and `fragments` each block's HTML at each stop.

    Unless `show` is given, only columns that change are kept. If none does, each block that changes is described.
    """
    stops, show = slider.stops, slider.spec.show
    if show:
        references = [{span.text: format_reference(stop.lesson, span.text) for span in show} for stop in stops]
    sources = references[slider.start_index]
    reference_keys = {source: key for source in sources if (key := _build_column_key(slider, source))}
    cells: list[dict[OutcomeColumn, _Cell]] = [{} for _ in stops]
    for stop, stop_references, row in zip(stops, references, cells, strict=True):
        for source, key in reference_keys.items():
            if reference := stop_references.get(source):
                row.setdefault(key, _Cell(reference.text, reference.peeked))
        for key, cell in () if show else _iter_figure_cells(stop):
            row.setdefault(key, cell)
    keys = list(dict.fromkeys(key for row in cells for key in row))
    keys = [key for key in keys if show or len({row.get(key) for row in cells}) > 1]
    for block, versions in () if keys else zip(slider.children, fragments, strict=False):
        is_changing_figure = block.kind != "prose" and len(set(versions)) > 1
        descriptions = list(map(_describe_fragment, versions)) if is_changing_figure else []
        if len(set(descriptions)) > 1:
            label = slider.lesson.translations.translate("slider.description")
            keys.append(key := OutcomeColumn(label, str(len(keys) + 1), is_numeric=False))
            for stop, row, description in zip(stops, cells, descriptions, strict=True):
                row[key] = _Cell(description, any(figure.peeked for figure in stop.list_figures()))
    has_one_owner = len({key.owner for key in keys} - {""}) < 2
    max_row_count = MAX_TABLE_ROWS if len(stops) <= MAX_TABLE_ROWS else TRUNCATED_ROW_COUNT - 1
    indexes = sorted({*sample_evenly(range(len(stops)), max_row_count), slider.start_index})
    return OutcomeTable(
        columns=[key._replace(owner="") if has_one_owner else key for key in keys],
        rows=[[stops[i].text, *(cells[i][key].text if key in cells[i] else "" for key in keys)] for i in indexes],
        start=indexes.index(slider.start_index),
        left_out=len(stops) - len(indexes),
        peeked=any(row[key].peeked for row in cells for key in keys if key in row),
    )


def _build_column_key(slider: SliderBlock, source: str) -> OutcomeColumn | None:
    """Return the heading for the reference `{{source}}`, or None if it is the slider's own value."""
    lesson, (expression, number_format) = slider.lesson, split_reference(source)
    if (expression := expression.strip()) == slider.spec.vary:
        return None
    if number_format and number_format.name == "interval":
        return OutcomeColumn(source.strip(), is_code=True)
    resolved = evaluate_expression(lesson, parse_expression(expression))
    is_numeric = not isinstance(resolved.value, str)
    if expression in lesson.spec.values:
        return OutcomeColumn(expression.replace("_", " "), is_numeric=is_numeric)
    metric = THRESHOLD if resolved.field_name == "threshold" else resolved.metric
    if metric and resolved.owner and expression.count(".") == 1:
        return OutcomeColumn(format_metric_label(metric, lesson.translations), resolved.owner.title)
    return OutcomeColumn(expression, is_code=True, is_numeric=is_numeric)


def _describe_fragment(html: str) -> str:
    parser = _DescriptionParser()
    parser.feed(str(html))
    return " ".join(" ".join(parser.descriptions or parser.texts).split())


def _iter_figure_cells(stop: SliderStop) -> Iterator[tuple[OutcomeColumn, _Cell]]:
    """For each confusion matrix in a figure, yield its threshold, then the figure's metrics or else its counts."""
    for figure in stop.list_figures():
        metrics: list[Metric] = getattr(figure, "metrics", None) or prepend_cell_metrics([])
        for result in () if figure.in_question else figure.displayed_results:  # a question may hide any of them
            if matrix := result.binary_matrix:
                for metric in [*[THRESHOLD] * (result.threshold is not None), *metrics]:
                    key = OutcomeColumn(format_metric_label(metric, stop.lesson.translations), result.title)
                    yield key, _Cell(figure.formatter.format_metric(metric, matrix), figure.peeked)
