"""The answer of a quiz with several labelled parts, each with its own answer key: `parts`, or the cells of `grid`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.numbers import Number, Undefined, to_fraction
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, ResolvedValue
from tallybook.lesson.quiz.answer_key import AnswerKey
from tallybook.lesson.quiz.matrix_mistakes import compute_mistaken_matrices
from tallybook.lesson.quiz.numeric_answer import NumericAnswer
from tallybook.lesson.quiz.tolerance import ToleranceRange, compute_accepted_ranges, compute_required_places


class QuizPart(NamedTuple):
    label: str
    """Markdown for an entry of `parts`; plain text for a cell."""
    key: AnswerKey
    answer_text: str
    answer: NumericAnswer | None = None
    """None for a cell, which has no worked solution."""


class JointMistake(NamedTuple):
    """A mistake that is diagnosed only if it explains the answers to all parts."""

    message: str
    ranges: list[list[ToleranceRange]]
    """For each part, the values that the mistake gives. Empty if it gives an undefined value."""


class GridTable(NamedTuple):
    """The arrangement of the parts as a confusion matrix."""

    row_title: str
    column_title: str
    row_headings: Sequence[str]
    column_headings: Sequence[str]
    part_indexes: Sequence[Sequence[int]]
    """For each row, the index in `parts` of each of its cells."""


class MultipartAnswer(NamedTuple):
    parts: list[QuizPart]
    mistakes: list[JointMistake]
    """Likeliest first."""
    table: GridTable | None = None
    """None for `parts`, which is a list."""


def build_parts_answer(lesson: Lesson, answers: Mapping[ScalarNode, NumericAnswer]) -> MultipartAnswer:
    parts = [
        QuizPart(label, answer.key, answer.formatter.format_value(answer.value), answer)
        for label, answer in answers.items()
    ]
    resolved_values = [answer.resolved_value for answer in answers.values()]
    return MultipartAnswer(parts, list(generate_matrix_mistakes(lesson, parts, resolved_values)))


def generate_matrix_mistakes(
    lesson: Lesson, parts: Sequence[QuizPart], resolved_values: Sequence[ResolvedValue]
) -> Iterator[JointMistake]:
    """Yield nothing unless there are several parts, and each is a metric of a binary measure."""
    values_by_part = []
    for resolved in resolved_values:
        if not (len(parts) > 1 and isinstance(resolved.owner, Measure) and resolved.metric):
            return
        matrices = compute_mistaken_matrices(lesson, resolved.owner)
        values_by_part.append({name: matrix.compute_metric(resolved.metric) for name, matrix in matrices.items()})
    for name in values_by_part[0] if values_by_part else ():
        if all(name in values for values in values_by_part):
            yield from generate_joint_mistake(lesson, name, parts, [values[name] for values in values_by_part])


def generate_joint_mistake(
    lesson: Lesson, name: str, parts: Sequence[QuizPart], values: Sequence[Number]
) -> Iterator[JointMistake]:
    """Yield the mistake `name`, unless its `values` are the correct answers."""
    exact_values = [None if isinstance(value, Undefined) else to_fraction(value) for value in values]
    if [None if exact is None else float(exact) for exact in exact_values] == [part.key.value for part in parts]:
        return
    ranges = [
        [] if exact is None else compute_accepted_ranges(exact, compute_required_places(exact, part.key.decimal_places))
        for part, exact in zip(parts, exact_values, strict=True)
    ]
    yield JointMistake(lesson.translations.translate(f"quiz.mistake.{name}"), ranges)
