"""Summarizes how much each quiz varies between its variants."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tallybook.backends.export.model import Quiz
from tallybook.diagnostics import Diagnostics, quote_code


class QuizSummary(NamedTuple):
    lesson_title: str
    name: str
    variant_count: int
    distinct_question_count: int
    distinct_answer_count: int
    omitted_features: Sequence[str]
    """What the page has and the platform cannot express."""


def summarize_quiz(
    lesson_title: str, quiz: Quiz, omitted_features: Sequence[str], diagnostics: Diagnostics
) -> QuizSummary:
    """Also warn if more than half of the variants share one answer."""
    variant_count = len(quiz.variants)
    question_count = len({repr((each.prompt, [choice.text for choice in each.choices])) for each in quiz.variants})
    counts_by_answer = Counter(
        repr(([field.value for field in each.fields], [choice.text for choice in each.correct_choices]))
        for each in quiz.variants
    )
    shared_count = max(counts_by_answer.values())
    is_constant_choice = question_count == 1 and bool(quiz.variants[0].choices)  # not meant to vary
    if shared_count > max(1, variant_count / 2) and not is_constant_choice:
        message = f"{shared_count} of the {variant_count} variants of {quote_code(quiz.name)} share one answer"
        hint = "Students can pass it on. Ask for a value that depends on the sample, or sample more rows."
        diagnostics.add_warning(quiz.location, message, hint)
    return QuizSummary(lesson_title, quiz.name, variant_count, question_count, len(counts_by_answer), omitted_features)
