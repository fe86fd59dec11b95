"""Quizzes."""

from typing import NamedTuple

from markupsafe import Markup, escape

from tallybook.blocks.common.metric_views import MetricCalculationView, build_metric_calculation_views
from tallybook.blocks.common.stats_types import METRIC_PARAMETERS
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.metrics.model import ClassAverage
from tallybook.blocks.metrics.multiclass_view import (
    CalculationView,
    build_average_calculation_view,
    build_overall_calculation_view,
)
from tallybook.blocks.quiz.key_serialization import build_input_vocabulary, serialize_answer_key
from tallybook.blocks.quiz.model import QuizBlock, compute_multiclass_calculation
from tallybook.course.translations import Translations
from tallybook.documents.nodes import ScalarNode
from tallybook.lesson.formatting.metric_text import ValueView, build_value_view
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ResolvedValue
from tallybook.lesson.quiz.answer_key import AnswerKey
from tallybook.lesson.quiz.numeric_answer import NumericAnswer
from tallybook.lesson.quiz.solution_steps import SolutionStep, build_solution_steps
lazy from tallybook.lesson.quiz.multipart_answer import GridTable, MultipartAnswer


class OptionView(NamedTuple):
    text: Markup
    correct: bool
    why: Markup


class AnswerView(NamedTuple):
    value: ValueView
    working: list[MetricCalculationView]
    over_classes: CalculationView | None
    lines: list[SolutionStep]
    """The evaluation steps of an expression."""
    peeked: bool
    formats: str
    key: dict[str, object]
    """For quiz.js."""


class PartView(NamedTuple):
    label: Markup
    answer_text: str
    answer: AnswerView | None
    """The worked solution. None for a cell."""
    formats: str


class MultipartView(NamedTuple):
    parts: list[PartView]
    table: GridTable | None
    peeked: bool
    assets: str
    key: dict[str, object]
    """For quiz-parts.js."""


class QuizView(NamedTuple):
    id: str
    task: str
    ask: Markup
    why: Markup
    options: list[OptionView]
    several: bool
    has_variants: bool
    answer: AnswerView | None
    multipart: MultipartView | None


def build_quiz_block_view(context: PageContext, quiz: QuizBlock) -> TemplateVariables:
    return build_quiz_view(context, quiz)._asdict()


def build_quiz_view(context: PageContext, quiz: QuizBlock) -> QuizView:
    renderer, spec = context.markdown_renderer, quiz.spec
    ask = context.render_blocks(quiz.prompt)
    texts = [renderer.render_inline(option.text, is_claim=option.correct) for option in spec.options or ()]
    multipart = _build_multipart_view(context, quiz.multipart) if quiz.multipart else None
    options = []

    def render_explanations() -> Markup:
        for text, option in zip(texts, spec.options or (), strict=True):
            why = renderer.render_inline(option.why, is_claim=option.correct) if option.why else Markup()
            options.append(OptionView(text, option.correct, why))
        return renderer.render_inline(spec.why) if spec.why else Markup()

    why = renderer.render_collapsed(render_explanations)  # their footnotes are collapsed with the answer
    return QuizView(
        id=context.generate_id(),
        task=quiz.task_id,
        ask=ask,
        why=why,
        options=options,
        several=sum(option.correct for option in options) > 1,
        has_variants=context.lesson.spec.variants > 1,
        answer=_build_answer_view(context, quiz.answer) if quiz.answer else None,
        multipart=multipart,
    )


def _build_multipart_view(context: PageContext, multipart: MultipartAnswer) -> MultipartView:
    translations = context.translations
    parts = [
        PartView(
            label=context.markdown_renderer.render_inline(label) if isinstance(label, ScalarNode) else escape(label),
            answer_text=answer_text,
            answer=_build_answer_view(context, answer) if answer else None,
            formats=_describe_input_formats(key, translations),
        )
        for label, key, answer_text, answer in multipart.parts
    ]
    return MultipartView(
        parts=parts,
        table=multipart.table,
        peeked=any(part.key.leakage_notice for part in multipart.parts),
        assets=context.assets_url,
        key={
            "parts": [serialize_answer_key(part.key, translations) for part in multipart.parts],
            "mistakes": [mistake._asdict() for mistake in multipart.mistakes],
            **build_input_vocabulary(translations),
        },
    )


def _describe_input_formats(key: AnswerKey, translations: Translations) -> str:
    name = "formats" if key.accepts_percent else "formats_count" if key.is_count else "formats_amount"
    return translations.translate(f"quiz.{name}")


def _build_answer_view(context: PageContext, answer: NumericAnswer) -> AnswerView:
    owner, metric, key = answer.resolved_value.owner, answer.resolved_value.metric, answer.key
    calculations = []
    if isinstance(owner, Measure) and metric and metric.name not in METRIC_PARAMETERS:
        calculations = build_metric_calculation_views(
            [metric], owner.confusion_matrix, owner.labels, context.lesson.create_formatter([owner])
        )
    return AnswerView(
        value=build_value_view(answer.value, answer.formatter),
        working=calculations,
        over_classes=_build_multiclass_calculation_view(context, answer.resolved_value),
        lines=build_solution_steps(context.lesson, answer.formula, answer.formatter),
        peeked=answer.resolved_value.provenance.peeked,
        formats=_describe_input_formats(key, context.translations),
        key=serialize_answer_key(key, context.translations) | build_input_vocabulary(context.translations),
    )


def _build_multiclass_calculation_view(context: PageContext, resolved: ResolvedValue) -> CalculationView | None:
    if not isinstance(resolved.owner, MulticlassMeasure):
        return None
    calculation = compute_multiclass_calculation(context.lesson, resolved)
    formatter = context.lesson.create_formatter([resolved.owner])
    if isinstance(calculation, ClassAverage):
        return build_average_calculation_view(calculation, formatter)
    return build_overall_calculation_view(calculation, formatter) if calculation else None
