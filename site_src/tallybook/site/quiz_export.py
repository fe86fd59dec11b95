"""The quiz export pipeline: check the course, collect its quizzes, and write them for Moodle or Canvas."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tallybook.backends.export import canvas, canvas_grading, moodle
from tallybook.backends.export.output_file import open_atomically, write_zip
from tallybook.backends.export.quizzes import collect_quizzes
from tallybook.backends.export.report import QuizSummary, summarize_quiz
from tallybook.course.discovery import discover_course
from tallybook.diagnostics import Diagnostics, SourceLocation
from tallybook.site.assembly import assemble_site
from tallybook.site.pages import ProgressReporter


class ExportReport(NamedTuple):
    diagnostics: Diagnostics
    summaries: Sequence[QuizSummary] = ()


def export_quizzes(
    path: Path, output_path: Path, platform: str, progress: ProgressReporter | None = None
) -> ExportReport:
    """`platform` is `moodle` or `canvas`."""
    diagnostics, render_diagnostics = Diagnostics(), Diagnostics()
    course, site = assemble_site(discover_course(path, diagnostics), None, diagnostics, progress, include_drafts=True)
    if diagnostics.error_count:
        return ExportReport(diagnostics.sort_unique())
    quiz_sources = {job.source for job, manifest in site.completed_jobs if manifest.quiz_ids}
    sources = [source for source in course.lesson_schema_sources if source in quiz_sources]
    lessons = collect_quizzes(course, sources, render_diagnostics)
    # `assemble_site` has already reported the warnings.
    diagnostics += [diagnostic for diagnostic in render_diagnostics if diagnostic.severity == "error"]
    if not lessons and not diagnostics.error_count:
        diagnostics.add_error(
            SourceLocation(str(path)), "there is no quiz to export", "Add a `quiz` block to a lesson."
        )
    check_quiz = moodle.check_quiz if platform == "moodle" else canvas_grading.check_quiz
    summaries = [
        summarize_quiz(lesson.title, quiz, check_quiz(quiz, diagnostics), diagnostics)
        for lesson in lessons
        for quiz in lesson.quizzes
    ]
    if diagnostics.error_count:
        return ExportReport(diagnostics.sort_unique())
    if platform == "moodle":
        with open_atomically(output_path) as file:
            file.write(moodle.serialize_quizzes(course.settings.title, lessons))
    else:
        write_zip(output_path, canvas.build_package(course.settings.title, lessons))
    return ExportReport(diagnostics.sort_unique(), summaries)
