"""Loads a lesson file into checked variants."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tallybook.blocks.body_checker import BodyChecker
from tallybook.blocks.checked_blocks import CheckedBlock
from tallybook.blocks.lesson_spec import LessonFileSpec
from tallybook.blocks.quiz.options import find_ambiguous_options
from tallybook.course.discovery import Course, PageSource
from tallybook.course.filenames import get_stem, is_markdown_lesson
from tallybook.course.inputs import PageInputs
from tallybook.course.translations import Translations
from tallybook.diagnostics import Diagnostics
from tallybook.documents.nodes import Document, Node
from tallybook.documents.yaml_tree import read_yaml
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.resolution.claims import check_expectations
from tallybook.lesson.resolution.resolver import build_dependency_graph, evaluate_lesson
from tallybook.loading.lesson_cache import ACTIVE_LESSON_CACHE, ResolvedVariant
from tallybook.schema.lesson import validate_record
lazy from tallybook.loading.markdown_lesson import read_markdown_lesson
lazy from tallybook.loading.variant_sampling import VariantSampler


class CheckedLesson(NamedTuple):
    lesson: Lesson
    body: list[CheckedBlock]
    variant: int = 1
    bibliography: Sequence[str] = ()
    """The names of the course's BibTeX files, then the lesson's."""


def read_lesson_tree(document: Document, diagnostics: Diagnostics) -> Node:
    """Parse a YAML or Markdown lesson. Later stages see only the node tree."""
    read = read_markdown_lesson if is_markdown_lesson(document.path) else read_yaml
    return read(document, diagnostics)


def load_lesson_file(
    course: Course, source: PageSource, inputs: PageInputs, diagnostics: Diagnostics
) -> Generator[None, None, Iterator[CheckedLesson]]:
    """Read `source` and call `load_variants`."""
    document = Document.from_bytes(course.directory.get_display_path(source.name), course.read_source(source.name).data)
    return load_variants(course, source, document, inputs, diagnostics)


def load_variants(
    course: Course, source: PageSource, document: Document, inputs: PageInputs, diagnostics: Diagnostics
) -> Generator[None, None, Iterator[CheckedLesson]]:
    """Return the variants in order: one, without `sample` or `random`. Yields between stages, for `map_in_parallel`."""
    root = read_lesson_tree(document, diagnostics)
    yield
    spec, translations = validate_record(LessonFileSpec, root, diagnostics), course.theme.translations
    if spec.words:
        translations = translations.with_overrides(translations.parse_overrides(spec.words, diagnostics))
    _reject_references_in_titles(spec, diagnostics)
    bibliography = list(course.settings.bibliography)
    for path in spec.bibliography:
        with diagnostics.collect_errors(path):
            bibliography.append(inputs.register_file(path))
    yield
    variants = _resolve_variants(course, source, spec, inputs, translations, diagnostics)
    if cache := ACTIVE_LESSON_CACHE.get():
        variants = cache.load_variants(course, spec, inputs, diagnostics, variants)
    variants = chain([next(variants)], variants)  # the others are drawn on demand
    yield
    return (CheckedLesson(lesson, body, number, bibliography) for number, (lesson, body) in enumerate(variants, 1))


def _resolve_variants(
    course: Course,
    source: PageSource,
    spec: LessonFileSpec,
    inputs: PageInputs,
    translations: Translations,
    diagnostics: Diagnostics,
) -> Iterator[ResolvedVariant]:
    site_format = course.settings.format
    if spec.drawn_names:
        name = get_stem(source.url_path)  # has no numeric prefix, so reordering lessons keeps their draws
        sampler = VariantSampler(spec, name, inputs, translations, site_format, course.settings.actual_axis)
        for variant in range(1, spec.variants + 1):
            yield sampler.draw_variant(variant, diagnostics)
        return
    if spec.variants > 1 and spec.is_valid:
        hint = "Sample rows, as in `mine: {from: pool, sample: 8}`, or draw a value, as in `cost: {random: [2, 5]}`."
        diagnostics.add_error(
            spec.get_node("variants"), "no dataset has `sample`, so all the variants would be the same", hint
        )
    lesson = Lesson(spec, inputs, translations, site_format, course.settings.actual_axis)
    build_dependency_graph(lesson, diagnostics)
    evaluate_lesson(lesson, diagnostics)
    check_expectations(lesson, diagnostics)
    body = BodyChecker(lesson, diagnostics).check_blocks(spec.body or [])
    diagnostics.extend(find_ambiguous_options(lesson, body))
    yield lesson, body


def _reject_references_in_titles(spec: LessonFileSpec, diagnostics: Diagnostics) -> None:
    """Reject `{{ }}` in titles, since other pages show a lesson's title without resolving its values."""
    names = {*spec.data, *spec.rules, *spec.measures, *spec.values, *spec.tables}
    definitions = (*spec.data.values(), *spec.rules.values(), *spec.measures.values(), *spec.metrics.values())
    tables = [table for table in spec.tables.values() if table and table.is_valid]
    columns = [column for table in tables for column in table.columns.values()]
    meanings = (metric.meaning for metric in spec.metrics.values() if metric)
    for text in filter(
        None,
        (spec.title, *(definition.title for definition in (*definitions, *tables, *columns) if definition), *meanings),
    ):
        if (reference := re.search(r"\{\{\s*([\w-]+)", text)) and reference[1] in names:
            message = "this is plain text and cannot look up values"
            diagnostics.add_error(text.get_position(reference.start()), message, "Remove the `{{ }}` reference.")
