"""Converts one variant of a quiz to the question model."""

from collections.abc import Callable

from markupsafe import Markup

from tallybook.backends.export.model import (
    FIELD_PLACEHOLDER,
    UNDEFINED_CODE,
    Choice,
    Mistake,
    NumericField,
    Question,
    RichText,
)
from tallybook.blocks.quiz.model import QuizBlock
from tallybook.blocks.quiz.view import AnswerView, MultipartView, QuizView
from tallybook.course.translations import Translations
from tallybook.diagnostics import ContentError
from tallybook.lesson.quiz.answer_key import AnswerKey
from tallybook.lesson.quiz.tolerance import ToleranceRange
from tallybook.templating import TemplateRenderer


class QuestionBuilder:
    def __init__(
        self, translations: Translations, templates: TemplateRenderer, convert_html: Callable[[str], RichText]
    ) -> None:
        self._translate, self._templates, self._convert_html = translations.translate, templates, convert_html

    def build_question(self, name: str, quiz: QuizBlock, view: QuizView) -> Question:
        solution = self._convert_html(self._templates.render_template("export/solution.html", quiz=view))
        if quiz.multipart and view.multipart:
            keys = [part.key for part in quiz.multipart.parts]
            prompt, fields = self._build_multipart_prompt(view.ask, keys, view.multipart)
            return Question(name, prompt, solution, (), fields, True, bool(quiz.multipart.mistakes))
        if quiz.answer:
            instruction = Markup("<p><em>{}</em></p>").format(self._format_input_instruction(quiz.answer.key))
            field = self._build_field(quiz.answer.key, view.answer)
            return Question(name, self._convert_html(view.ask + instruction), solution, fields=[field])
        choices = [
            Choice(self._convert_html(option.text), option.correct, self._convert_html(option.why))
            for option in view.options
        ]
        return Question(name, self._convert_html(view.ask), solution, choices)

    def _build_multipart_prompt(
        self, ask: Markup, keys: list[AnswerKey], multipart: MultipartView
    ) -> tuple[RichText, list[NumericField]]:
        """Return the prompt, and its fields in document order."""
        indexes = []

        def render_field(index: int) -> str:
            indexes.append(index)
            return FIELD_PLACEHOLDER

        html = self._templates.render_template(
            "export/parts.html",
            ask=ask,
            multipart=multipart,
            instructions=list(map(self._format_input_instruction, keys)),
            render_field=render_field,
        )
        fields = [self._build_field(keys[index], multipart.parts[index].answer) for index in indexes]
        prompt = self._convert_html(html)
        if (input_count := prompt.html.count(FIELD_PLACEHOLDER)) != len(keys):
            hint = "Remove the character U+10FFFF from its text, or compare the theme's templates with the default."
            raise ContentError(f"the exported quiz has {input_count} inputs for {len(keys)} parts", hint)
        return prompt, fields

    def _format_input_instruction(self, key: AnswerKey) -> str:
        """The platforms parse neither fractions nor percentages, so the prompt must state the input format."""
        translate = self._translate
        if key.is_count:
            return translate("moodle.count")
        number = translate("moodle.decimal", count=key.decimal_places) if key.decimal_places else ""
        suffix = translate("moodle.or_undefined", undefined=UNDEFINED_CODE)  # unconditional, so it is no hint
        return f"{number or translate('moodle.number')} {translate('moodle.point')} {suffix}"

    def _build_field(self, key: AnswerKey, answer: AnswerView | None) -> NumericField:
        def add_leakage_notice(message: str) -> str:
            return f"{message} ({key.leakage_notice})" if key.leakage_notice else message

        translate, undefined = self._translate, ToleranceRange(UNDEFINED_CODE)
        if key.value is None:
            assert answer
            value, accepted, mistakes = undefined.center, [undefined], []
            default_feedback = translate("quiz.mistake.defined", reason=answer.value.reason)
        else:
            value, accepted, default_feedback = key.value, key.accepted_ranges, key.default_feedback
            mistakes = [
                Mistake(decimal, add_leakage_notice(rule.moodle_message or rule.says))
                for rule in key.feedback_rules
                if not rule.percent
                for decimal in rule.decimals
            ]
            if not key.is_count:
                message = translate("quiz.is_defined" if key.is_ratio else "quiz.is_a_number")
                mistakes.append(Mistake(undefined, add_leakage_notice(message)))
        return NumericField(
            value=value,
            accepted_ranges=accepted,
            mistakes=mistakes,
            correct_feedback=add_leakage_notice(translate("quiz.right")),
            default_feedback=add_leakage_notice(default_feedback),
            comma_feedback=add_leakage_notice(translate("moodle.comma")),
            suffix_feedback=add_leakage_notice(translate("moodle.number")),
            decimal_places=key.decimal_places,
            is_count=key.is_count,
        )
