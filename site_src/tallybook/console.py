"""Terminal output: diagnostics and summaries."""

import os
import sys
from collections.abc import Iterable
from itertools import groupby

from tallybook.diagnostics import Diagnostics
lazy from tallybook.backends.export.report import QuizSummary


def print_diagnostics(diagnostics: Diagnostics, annotate: bool = True) -> None:
    use_color = sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for diagnostic in diagnostics:
        print(diagnostic.format_text(use_color), end="\n\n", file=sys.stderr)
        if annotate and os.environ.get("GITHUB_ACTIONS") == "true":
            print(diagnostic.format_github_annotation(_get_repository_path(diagnostic.location.path)))


def summarize_diagnostics(diagnostics: Diagnostics) -> str:
    counts = {"error": diagnostics.error_count, "warning": len(diagnostics) - diagnostics.error_count}
    return " and ".join(format_count(count, severity) for severity, count in counts.items() if count) or "no problems"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_quiz_summaries(summaries: Iterable[QuizSummary]) -> list[str]:
    lines = []
    for lesson_title, quizzes in groupby(summaries, lambda quiz: quiz.lesson_title):
        lines.append(lesson_title)
        for quiz in quizzes:
            counts = (
                format_count(quiz.variant_count, "variant"),
                format_count(quiz.distinct_question_count, "distinct question"),
                format_count(quiz.distinct_answer_count, "distinct answer"),
            )
            lines += [f"  {quiz.name}", f"      {', '.join(counts)}"]
            lines += [f"      not exported: {feature}" for feature in quiz.omitted_features]
    return ["".join(filter(str.isprintable, line)) for line in lines]


def _get_repository_path(path: str) -> str:
    absolute, root = os.path.abspath(path), os.path.abspath(os.environ.get("GITHUB_WORKSPACE", "."))
    return absolute.removeprefix(root + os.sep).replace(os.sep, "/")
