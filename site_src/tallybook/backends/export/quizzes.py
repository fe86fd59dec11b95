"""Collects a course's quizzes, rendered with the same templates as their pages."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from markupsafe import Markup

from tallybook.backends.export.model import LessonQuizzes, Question, Quiz, RichText
from tallybook.backends.export.portable_html import PortableHtmlConverter
from tallybook.backends.export.questions import QuestionBuilder
from tallybook.backends.html.lesson_body import render_lesson
from tallybook.backends.svg.styles import get_style_resolver
from tallybook.backends.workers import Stages, map_in_parallel
from tallybook.blocks.checked_blocks import CheckedBlock, walk_blocks
from tallybook.blocks.context import PageContext
from tallybook.blocks.dispatch import render_block
from tallybook.blocks.quiz.model import QuizBlock
from tallybook.blocks.quiz.view import QuizView, build_quiz_view
from tallybook.course.discovery import Course, PageSource
from tallybook.course.filenames import get_stem
from tallybook.course.inputs import PageInputs
from tallybook.course.page_index import PageIndex
from tallybook.diagnostics import Diagnostics, SourceLocation
from tallybook.loading.lesson_loader import CheckedLesson, load_lesson_file
from tallybook.markdown.links import LinkResolver
from tallybook.templating import get_template_renderer

_MAX_QUESTION_NAME_LENGTH = 70


def collect_quizzes(course: Course, sources: list[PageSource], diagnostics: Diagnostics) -> list[LessonQuizzes]:
    lessons = []
    with diagnostics.collect_errors(SourceLocation(str(course.directory.root))):
        for lesson, lesson_diagnostics in map_in_parallel(_create_lesson_collector, course, sources, sources):
            lessons.append(lesson)
            diagnostics += lesson_diagnostics
    return lessons


def _create_lesson_collector(course: Course) -> Callable[[PageSource], Stages[tuple[LessonQuizzes, Diagnostics]]]:
    return partial(_collect_lesson_quizzes, course, PageIndex(course))


def _collect_lesson_quizzes(
    course: Course, page_index: PageIndex, source: PageSource
) -> Stages[tuple[LessonQuizzes, Diagnostics]]:
    diagnostics, title, quizzes = Diagnostics(), "", []
    with diagnostics.collect_file_errors(course.directory.get_display_path(source.name)):
        inputs = PageInputs(course.directory, source.name)
        questions_by_variant = []
        for variant in (yield from load_lesson_file(course, source, inputs, diagnostics)):
            title = f"{variant.lesson.spec.title} ({get_stem(source.url_path)})"
            links = LinkResolver(inputs, source.url_path, page_index).copy_with_base("", is_whole_page=False)
            questions_by_variant.append(_QuizCollector(course, variant, links, diagnostics).build_questions())
        for variants in zip(*questions_by_variant, strict=False):  # lengths differ only after an error
            locations, questions = zip(*variants, strict=True)
            quizzes.append(Quiz(questions[0].name, locations[0], _number_variants(questions)))
    return LessonQuizzes(title, source.url_path, quizzes), diagnostics


def _number_variants(variants: tuple[Question, ...]) -> list[Question]:
    if len(variants) == 1:
        return list(variants)
    return [question._replace(name=f"{question.name} [{number}]") for number, question in enumerate(variants, 1)]


class _QuizCollector:
    """Renders the whole lesson, since a quiz may use a link or footnote that is defined outside it."""

    def __init__(self, course: Course, checked: CheckedLesson, links: LinkResolver, diagnostics: Diagnostics) -> None:
        self._course, self._links, self._diagnostics = course, links, diagnostics
        self._is_draft = checked.lesson.spec.draft
        self._quizzes: list[tuple[CheckedBlock, QuizBlock, QuizView]] = []
        self._prose_html: dict[int, Markup] = {}  # by the block's id()
        templates = get_template_renderer(course.theme, checked.lesson.translations)
        self._context = PageContext(checked.lesson, links, templates, diagnostics, self._render_block, is_export=True)
        render_lesson(self._context, checked)

    def build_questions(self) -> list[tuple[SourceLocation, Question]]:
        builder = QuestionBuilder(self._context.translations, self._context.templates, self._convert_html)
        questions = []
        for number, (block, quiz, view) in enumerate(self._quizzes, 1):
            with self._diagnostics.collect_errors(block.node):
                name = f"{number:02}. {self._build_question_name(quiz)}".strip()
                questions.append((block.node.location, builder.build_question(name, quiz, view)))
        return questions

    def _build_question_name(self, quiz: QuizBlock) -> str:
        """Return the start of the prompt's prose, which identifies the question in a question bank."""
        blocks = (descendant for block in quiz.prompt for descendant in walk_blocks(block))
        html = Markup(" ").join(self._prose_html.get(id(block), "") for block in blocks)
        text = self._context.markdown_renderer.deferred.resolve_placeholders(html, with_footnotes=False).striptags()
        name = re.sub(r"\\[][()]|[<>]", "", text)  # LaTeX delimiters and angle brackets
        return name if len(name) <= _MAX_QUESTION_NAME_LENGTH else name[:_MAX_QUESTION_NAME_LENGTH].rstrip() + "…"

    def _render_block(self, context: PageContext, block: CheckedBlock) -> Markup:
        if block.kind == "prose":
            self._prose_html[id(block)] = render_block(context, block)
            return self._prose_html[id(block)]
        if not isinstance(block.content, QuizBlock):
            return render_block(context, block)
        index = len(self._quizzes)  # before any nested quiz
        self._quizzes.insert(index, (block, block.content, build_quiz_view(context, block.content)))
        return Markup()

    def _convert_html(self, html: str) -> RichText:
        styles, direction = get_style_resolver(self._course.theme), self._course.settings.direction
        converter = PortableHtmlConverter(styles, self._read_file, self._resolve_url, direction)
        return converter.convert_html(self._context.markdown_renderer.deferred.resolve_placeholders(html))

    def _read_file(self, url_path: str) -> bytes | None:
        if name := self._links.published_files.get(url_path):
            return Path(self._course.directory.get_real_path(name)).read_bytes()
        return self._context.downloads.get(url_path)

    def _resolve_url(self, url: str) -> str | None:
        lesson_url = self._links.build_relative_url(self._links.url_path)
        is_unpublished = self._is_draft and url.partition("#")[0] in ("", lesson_url)
        return self._course.settings.url + url if self._course.settings.url and not is_unpublished else None
