"""`tallybook values`: list every value at full precision, ignoring `format`."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tallybook.backends.workers import Stages, map_in_parallel
from tallybook.course.discovery import Course, PageSource, discover_course
from tallybook.course.filenames import get_stem
from tallybook.course.inputs import PageInputs
from tallybook.diagnostics import Diagnostic, Diagnostics, SourceLocation, UsageError
from tallybook.lesson.formatting.number_formats import format_value
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue
from tallybook.lesson.model.table import Table
from tallybook.lesson.resolution.value_listing import MAX_LISTED_MEMBERS, summarize_columns, walk_values
from tallybook.loading.lesson_loader import load_lesson_file


class _LessonListing(NamedTuple):
    diagnostics: list[Diagnostic]
    variant_count: int
    values: dict[str, str | dict[str, str]]
    """The text or the JSON object, under the lesson's name. Empty if the lesson is invalid or lacks the variant."""


def list_values(path: Path, as_json: bool, diagnostics: Diagnostics, variant: int = 1) -> str:
    """Format the values of `variant`. A lesson without variants is listed for any `variant`."""
    course = discover_course(path, diagnostics)
    lessons: dict[str, str | dict[str, str]] = {}
    max_variant_count = 1
    sources = course.lesson_schema_sources
    with diagnostics.collect_errors(SourceLocation(str(path))):
        jobs = [(source, variant, as_json) for source in sources]
        for listing in map_in_parallel(_create_value_lister, course, jobs, sources):
            diagnostics += listing.diagnostics
            max_variant_count = max(max_variant_count, listing.variant_count)
            lessons |= listing.values
    if variant > max_variant_count and not diagnostics.error_count:
        raise UsageError(
            f"there is no variant {variant}: {path} has {'only one' if max_variant_count == 1 else max_variant_count}."
        )
    is_directory = path.is_dir()
    if as_json:
        output = lessons if is_directory else next(iter(lessons.values()), {})
        return json.dumps(output, indent=2, ensure_ascii=False) + "\n"
    return "\n".join(f"[{name}]\n{text}" if is_directory else str(text) for name, text in lessons.items())


def _create_value_lister(course: Course) -> Callable[[tuple[PageSource, int, bool]], Stages[_LessonListing]]:
    return lambda job: _list_lesson_values(course, *job)


def _list_lesson_values(course: Course, source: PageSource, variant: int, as_json: bool) -> Stages[_LessonListing]:
    diagnostics, variant_count = Diagnostics(), 1
    values: dict[str, str | dict[str, str]] = {}
    with diagnostics.collect_file_errors(course.directory.get_display_path(source.name)):
        variants = yield from load_lesson_file(course, source, PageInputs(course.directory, source.name), diagnostics)
        *_, last = islice(variants, variant)
        yield
        variant_count = last.lesson.spec.variants
        if last.variant == variant or variant_count == 1:
            name = "index.yaml" if source.kind == "home" else get_stem(source.url_path)
            values[name] = _build_json_object(last.lesson) if as_json else _build_text(last.lesson)
    return _LessonListing(diagnostics, variant_count, values)


def _build_json_object(lesson: Lesson) -> dict[str, str]:
    return {
        path: format_value(value, lesson.translations)
        for name, result in sorted(lesson.results.items())
        for path, value in (walk_values(lesson, name, result) if result else ())
        if value is not None
    }


def _build_text(lesson: Lesson) -> str:
    lines = []
    for name, result in sorted(lesson.results.items()):
        lines += _format_result(lesson, name, result) if result else []
    return "".join([line.replace("\n", " ") + "\n" for line in lines])


def _format_result(lesson: Lesson, name: str, result: Result | NamedValue) -> list[str]:
    """Return the comments on `result`, then a line for each of its values."""
    translations, lines = lesson.translations, []
    comments = [f"# {name}: {translations.translate('stamp')}"] if result.peeked else []
    if isinstance(result, Table) and result.is_resampled and len(result.row_keys) > MAX_LISTED_MEMBERS:
        comments.append(f"# {name}.rows: {len(result.row_keys):,} resamples, which only --json lists")
        return comments + [f"{key} = {format_value(value, translations)}" for key, value in summarize_columns(result)]
    for path, value in walk_values(lesson, name, result):
        if value is not None:
            lines.append(f"{path} = {format_value(value, translations)}")
        else:
            comments.append(f"# {path}: more than {MAX_LISTED_MEMBERS:,}, so not listed")
    return comments + lines
