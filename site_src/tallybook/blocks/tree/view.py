"""A natural frequency tree: all rows, each actual class, each prediction, then the predicted positives."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import batched
from typing import NamedTuple

from tallybook.blocks.common.lab_states import LabState, build_segment_fields, find_longest_texts
from tallybook.blocks.common.stats_types import CELLS, METRICS, BinaryConfusionMatrix
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.tree.model import BRANCHES, TreeFigure, compute_tree_values
from tallybook.charts.text_layout import estimate_max_word_width, estimate_text_width, wrap_text
from tallybook.course.translations import Translations
from tallybook.expressions.numbers import Number, Undefined
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.formatting.operand_text import Operand, build_division, refine_complements, refine_operands
from tallybook.lesson.model.dataset import ClassLabels

_MIN_LEAF_WIDTH, _MAX_LEAF_WIDTH, _GAP, _LINE_HEIGHT, _BRANCH_HEIGHT, _BAR_HEIGHT = 84, 108, 4, 15, 38, 22


class TreeNodeView(NamedTuple):
    name: str
    x: int
    y: int
    width: int
    height: int
    lines: list[str]
    font_size: int

    @property
    def middle(self) -> int:
        return self.x + self.width // 2

    @property
    def bottom(self) -> int:
        return self.y + self.height


class TreeView(NamedTuple):
    id: str
    width: int
    height: int
    boxes: list[TreeNodeView]
    branches: str
    joins: dict[str, str]
    """The paths from TP and FP to the node of predicted positives."""
    flagged: TreeNodeView
    state: LabState
    labels: ClassLabels

    @property
    def counts(self) -> dict[str, str]:
        return {box.name: self.state[f"@{box.name}"] for box in self.boxes}


def build_tree_block_view(context: PageContext, figure: TreeFigure) -> TemplateVariables:
    matrix, labels = figure.measure.confusion_matrix, figure.measure.labels
    state = build_tree_state(matrix, labels, figure.formatter)
    is_rounded = not figure.measure.has_decimal_cells and any(cell % 1 for cell in matrix.cells)
    return {"tree": build_tree_view(context, [state], 0, labels), "is_rounded": is_rounded}


def build_tree_state(matrix: BinaryConfusionMatrix, labels: ClassLabels, formatter: NumberFormatter) -> LabState:
    """Return the texts and positions that depend on `matrix`. The `@` prefix avoids clashes with metric names."""
    flagged, values = matrix.tp + matrix.fp, compute_tree_values(matrix)
    precision, proportions = (
        formatter.format_value(values.precision),
        _format_proportions(values.proportions, formatter),
    )
    counts = {
        name: Operand(count, formatter.format_metric(METRICS[name], matrix)) for name, count in values.counts.items()
    }
    calculations = [build_division(name, parent, proportions[name]) for name, (parent, _) in BRANCHES.items()]
    calculations.append(build_division("tp", "flagged", precision))
    state = {f"@{name}": text for name, text in refine_operands(counts, calculations, formatter).items()}
    for name, (_, metric) in BRANCHES.items():
        state[f"@{name}-share"] = formatter.redact_field(metric, proportions[name])
    right, wrong = (Fraction(cell, flagged or 1) for cell in (matrix.tp, matrix.fp))
    state |= build_segment_fields("@right", 0, right) | build_segment_fields("@wrong", right, wrong)
    meaning = formatter.translations.translate(
        "tree.meaning" if flagged else "tree.no_flags",
        count=matrix.tp,
        tp=state["@tp"],
        flagged=state["@flagged"],
        positive=labels.positive,
        share=precision,
    )
    return state | {"@meaning": "" if formatter.in_question else meaning}


def _format_proportions(proportions: dict[str, Number], formatter: NumberFormatter) -> dict[str, str]:
    """The texts of two siblings sum to 1."""
    texts: dict[str, str] = {}
    for siblings in batched(proportions.items(), 2, strict=True):
        operands = {
            name: Operand(value, "" if isinstance(value, Undefined) else formatter.format_value(value))
            for name, value in siblings
        }
        texts |= refine_complements(operands, formatter)
    return texts


def build_tree_view(context: PageContext, states: Sequence[LabState], start: int, labels: ClassLabels) -> TreeView:
    """Size the nodes to fit the numbers of all `states`."""
    longest, titles = find_longest_texts(states), _build_node_titles(labels, context.translations)
    min_widths = [estimate_max_word_width(titles[cell]) for cell in CELLS]
    min_widths += [estimate_max_word_width(titles[name]) / 2 for name in ("positives", "negatives")]
    min_widths += [estimate_text_width(longest[f"@{cell}"], 11, bold=True) for cell in CELLS]
    min_widths += [estimate_text_width(longest[f"@{cell}-share"]) for cell in CELLS]
    leaf = min(_MAX_LEAF_WIDTH, max(_MIN_LEAF_WIDTH, math.ceil(max(min_widths)) + 10))
    half = 2 * leaf + _GAP
    second = half + 3 * _GAP
    width = second + half

    def layout_level(y: int, lefts: dict[str, int], node_width: int, under_title: int = 0) -> dict[str, TreeNodeView]:
        lines = {name: wrap_text(titles[name], node_width - 10) for name in lefts}
        height = 36 + _LINE_HEIGHT * max(map(len, lines.values())) + under_title
        size = min(
            22, *(int((node_width - 10) / estimate_text_width(longest[f"@{name}"], 1, bold=True)) for name in lefts)
        )
        return {name: TreeNodeView(name, x, y, node_width, height, lines[name], size) for name, x in lefts.items()}

    boxes = layout_level(0, {"total": second // 2}, half)
    boxes |= layout_level(boxes["total"].bottom + _BRANCH_HEIGHT, {"positives": 0, "negatives": second}, half)
    lefts = dict(zip(CELLS, (0, leaf + _GAP, second, second + leaf + _GAP), strict=True))
    boxes |= layout_level(boxes["positives"].bottom + _BRANCH_HEIGHT, lefts, leaf, under_title=_LINE_HEIGHT + 2)
    bar_space = _BAR_HEIGHT + _LINE_HEIGHT + 6
    [flagged] = layout_level(boxes["tp"].bottom + 18, {"flagged": 0}, width, under_title=bar_space).values()
    return TreeView(
        id=context.generate_id(),
        width=width,
        height=flagged.bottom,
        boxes=list(boxes.values()),
        branches="".join(_build_branch_path(boxes[parent], boxes[name]) for name, (parent, _) in BRANCHES.items()),
        joins={cell: f"M{boxes[cell].middle} {boxes[cell].bottom + 2}v8h-5l5 6 5-6h-5" for cell in ("tp", "fp")},
        flagged=flagged,
        state=states[start],
        labels=labels,
    )


def _build_node_titles(labels: ClassLabels, translations: Translations) -> dict[str, str]:
    prediction_labels = [translations.translate("grid.flagged"), translations.translate("grid.not_flagged")]
    return {
        "total": translations.translate("tree.everyone"),
        "positives": translations.translate("tree.actually", label=labels.positive),
        "negatives": translations.translate("tree.actually", label=labels.negative),
        **dict(zip(CELLS, prediction_labels * 2, strict=True)),
        "flagged": translations.translate("tree.flagged"),
    }


def _build_branch_path(parent: TreeNodeView, child: TreeNodeView) -> str:
    """The path ends above `child`, to leave space for its proportion."""
    return f"M{parent.middle} {parent.bottom}v10H{child.middle}v9"
