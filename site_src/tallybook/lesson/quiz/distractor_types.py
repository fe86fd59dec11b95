"""The input and the output of a distractor generator."""

from typing import NamedTuple

from tallybook.expressions.ast import Expression
from tallybook.expressions.numbers import Number
from tallybook.lesson.formatting.metric_labels import format_metric_name
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ResolvedValue
from tallybook.stats.metric_registry import Metric


class QuestionContext(NamedTuple):
    lesson: Lesson
    formula: Expression
    answer: ResolvedValue

    def describe_mistake(self, key: str, metric: Metric | None = None, **values: str) -> str:
        """Translate the message `key` under `quiz.mistake`, where `{metric}` is the name of `metric`."""
        name = format_metric_name(metric, self.lesson.translations) if metric else ""
        return self.lesson.translations.translate(f"quiz.mistake.{key}", metric=name, **values)


class Distractor[Value: Number = Number](NamedTuple):
    """A likely wrong answer and its feedback."""

    value: Value
    message: str
    """Must be true of any answer equal to `value`, however it was derived."""
    fraction_message: str = ""
    """Replaces `message` if the typed numerator and denominator are exactly those of `value`."""
