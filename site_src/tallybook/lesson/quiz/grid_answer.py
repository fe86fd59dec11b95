"""The parts of a `grid` quiz: one for each cell, by actual class and then by predicted class."""

from collections.abc import Sequence
from itertools import batched, product

from tallybook import limits
from tallybook.diagnostics import ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.numbers import Number
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ResolvedValue
from tallybook.lesson.quiz.distractor_types import Distractor
from tallybook.lesson.quiz.matrix_mistakes import compute_threshold_mistakes
from tallybook.lesson.quiz.multipart_answer import (
    GridTable,
    MultipartAnswer,
    QuizPart,
    generate_joint_mistake,
    generate_matrix_mistakes,
)
from tallybook.lesson.quiz.numeric_answer import build_answer_key
from tallybook.lesson.resolution.metric_values import require_single_matrix, resolve_metric_value
from tallybook.lesson.resolution.paths import resolve_single_result
from tallybook.stats.metric_registry import CELLS, METRICS

_TRANSPOSED_CELLS = {"fn": "fp", "fp": "fn"}


def resolve_grid_answer(lesson: Lesson, node: ScalarNode) -> MultipartAnswer:
    result_types: tuple[type[Measure | MulticlassMeasure], ...] = (Measure, MulticlassMeasure)
    measure = resolve_single_result(lesson, node, result_types, "`grid`")
    if isinstance(measure, Measure):
        return _build_binary_answer(lesson, measure)
    require_single_matrix(measure, "`grid`")
    class_count = len(measure.matrix.classes)
    if (cell_count := class_count * (class_count + measure.matrix.can_abstain)) > limits.MAX_QUIZ_PARTS:
        message = (
            f"{quote_code(node)} has {class_count} classes, and so {cell_count:,} cells, "
            f"but a quiz can have at most {limits.MAX_QUIZ_PARTS} parts"
        )
        raise ContentError(message, "Ask for some of its values with `parts`.", node)
    return _build_multiclass_answer(lesson, measure)


def _build_grid_table(lesson: Lesson, classes: Sequence[str], outputs: Sequence[str]) -> GridTable:
    """Return the orientation and headings of a `grid` quiz, for the page and for every export."""
    actual_title, output_title = map(lesson.translations.translate, ("grid.actual", "grid.output"))
    part_indexes = list(batched(range(len(classes) * len(outputs)), len(outputs), strict=True))
    if lesson.actual_axis == "columns":
        return GridTable(output_title, actual_title, outputs, classes, list(zip(*part_indexes, strict=True)))
    return GridTable(actual_title, output_title, classes, outputs, part_indexes)


def _build_binary_answer(lesson: Lesson, measure: Measure) -> MultipartAnswer:
    translate, matrix = lesson.translations.translate, measure.confusion_matrix
    resolved_values = [resolve_metric_value(lesson, measure, METRICS[cell]) for cell in CELLS]
    threshold_mistakes, parts = compute_threshold_mistakes(lesson, measure), []
    formatter = lesson.create_formatter([measure], in_figure=False)
    for cell, count, resolved in zip(CELLS, matrix.cells, resolved_values, strict=True):
        distractors = [
            Distractor(mistaken.compute_metric(cell), translate(f"quiz.mistake.{name}"))
            for name, mistaken in threshold_mistakes.items()
        ]
        if other := _TRANSPOSED_CELLS.get(cell):
            message = translate("quiz.mistake.other", metric=translate(f"metric.{other}.name"))
            distractors.append(Distractor(matrix.compute_metric(other), message))
        key = build_answer_key(resolved, distractors, formatter)
        parts.append(QuizPart(translate(f"cell.{cell}"), key, formatter.format_count(count)))
    mistakes = list(generate_matrix_mistakes(lesson, parts, resolved_values))
    return MultipartAnswer(parts, mistakes, _build_grid_table(lesson, measure.labels, measure.labels))


def _build_multiclass_answer(lesson: Lesson, measure: MulticlassMeasure) -> MultipartAnswer:
    translate, matrix = lesson.translations.translate, measure.matrix
    classes, outputs = matrix.classes, [*matrix.classes, *[translate("matrix.abstained")] * matrix.can_abstain]
    counts = [[*row, count] for row, count in zip(matrix.counts, matrix.abstention_counts, strict=True)]
    provenance, parts, transposed_counts = lesson.get_provenance(measure), [], []
    formatter = lesson.create_formatter([measure], in_figure=False)
    for actual, predicted in product(range(len(classes)), range(len(outputs))):
        count = counts[actual][predicted]
        transposed_count = counts[predicted][actual] if predicted < len(classes) else count
        label = translate("quiz.cell", actual=classes[actual], output=outputs[predicted])
        message = translate("quiz.mistake.other_cell", actual=outputs[predicted], output=classes[actual])
        distractors = [Distractor[Number](transposed_count, message)] if transposed_count else []  # 0 is too common
        resolved = ResolvedValue(count, provenance, measure, metric=METRICS["tp"])  # graded as any binary cell is
        parts.append(QuizPart(label, build_answer_key(resolved, distractors, formatter), formatter.format_count(count)))
        transposed_counts.append(transposed_count)
    mistakes = list(generate_joint_mistake(lesson, "transposed", parts, transposed_counts))
    return MultipartAnswer(parts, mistakes, _build_grid_table(lesson, classes, outputs))
