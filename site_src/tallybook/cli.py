"""The command line. Imports are lazy, so that each command loads only the modules that it uses."""

import argparse
import atexit
import gc
import io
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from tallybook import __version__, console
from tallybook.course.filenames import has_lesson_suffix
from tallybook.diagnostics import Diagnostics, UsageError
from tallybook.progress import track_progress
lazy from tallybook.backends.export.output_file import validate_output_path
lazy from tallybook.blocks.lesson_spec import dump_lesson_schema
lazy from tallybook.scaffold import create_project
lazy from tallybook.serve import serve_preview
lazy from tallybook.site.build import build_site, check_course
lazy from tallybook.site.quiz_export import export_quizzes
lazy from tallybook.site.scorm_export import export_scorm_package
lazy from tallybook.site.value_listing import list_values

_DEFAULT_OUTPUT_BY_FORMAT = {"moodle": "quiz.xml", "canvas": "quiz.zip", "scorm": "course.zip"}
_EPILOG = """\
quick start:
  tallybook new my-course
  cd my-course
  tallybook serve

exit status: 0 success, 1 content errors, 2 usage error"""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _build_argument_parser()
    options = parser.parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    atexit.register(gc.freeze)  # skips the final garbage collection at exit
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no BLAS routine is used, so skip its thread pool
    gc.set_threshold(200_000)  # a build allocates many small objects and few reference cycles
    try:
        return int(options.handler(options))
    except UsageError as error:
        print(f"tallybook: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `tallybook values content | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"tallybook: error: {error.filename or 'system error'}: {error.strerror}", file=sys.stderr)
        return 1


def _build_argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tallybook",
        description="Build lessons on classifier evaluation, with every number computed from the datasets.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tallybook {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add_command(name: str, handler: object, help_text: str, takes_path: bool = True) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=help_text, description=help_text[0].upper() + help_text[1:] + ".")
        subparser.set_defaults(handler=handler)
        if takes_path:
            path_help = "a content directory or one lesson file (default: content)"
            subparser.add_argument(
                "path", metavar="PATH", nargs="?", default="content", type=_parse_content_path, help=path_help
            )
        return subparser

    new = add_command("new", _run_new, "create a project with a lesson, a CSV file and a CI workflow", False)
    new.add_argument("directory", metavar="DIR", type=Path, help="project directory; no file is overwritten")
    serve = add_command("serve", _run_serve, "preview on 127.0.0.1, reloading the browser on each save")
    serve.add_argument("--port", metavar="N", type=_parse_port, default=8000, help="default: 8000; 0 picks a free port")
    build = add_command("build", _run_build, "check the lessons and write the site")
    build.add_argument(
        "-o", "--output", metavar="OUT", type=Path, default="_site", help="output directory (default: _site)"
    )
    check = add_command("check", _run_check, "validate the content without writing any output")
    check.add_argument("--strict", action="store_true", help="fail on warnings too")
    values = add_command("values", _run_values, "list every value that a {{ reference }} can name")
    values.add_argument("--variant", metavar="N", type=_parse_variant, default=1, help="variant number (default: 1)")
    values.add_argument("--json", action="store_true", help="print JSON")
    export = add_command("export", _run_export, "write the quizzes or the site for a learning platform")
    format_help = "moodle (default) or canvas: every quiz, drafts included; scorm: the site, without drafts"
    export.add_argument("--format", choices=_DEFAULT_OUTPUT_BY_FORMAT, default="moodle", help=format_help)
    output_help = "output file (default: quiz.xml, quiz.zip or course.zip, by format)"
    export.add_argument("-o", "--output", metavar="FILE", type=Path, help=output_help)
    add_command("schema", _run_schema, "print the JSON Schema of a lesson, for editors", False)
    return parser


def _parse_content_path(text: str) -> Path:
    path = Path(text)
    if not os.path.exists(path):
        raise argparse.ArgumentTypeError(f"there is no file or directory {text}. To start a project: tallybook new DIR")
    if not path.is_dir() and (not has_lesson_suffix(path.name) or path.stem == "site"):
        raise argparse.ArgumentTypeError(
            f"{text} is not a lesson. Name a .yaml or .lesson.md file, or a content directory"
        )
    return path


def _parse_variant(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"invalid variant {text}: expected an integer of 1 or more")
    return int(text)


def _parse_port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"invalid port {text}: expected an integer from 0 to 65535")
    return int(text)


def _run_build(options: argparse.Namespace) -> int:
    start_time = time.perf_counter()
    diagnostics, lesson_count, _ = build_site(options.path, options.output, track_progress)
    console.print_diagnostics(diagnostics)
    summary = console.summarize_diagnostics(diagnostics)
    if diagnostics.error_count:
        print(f"Not built: {summary}. {options.output} is unchanged.", file=sys.stderr)
        return 1
    seconds = time.perf_counter() - start_time
    warnings = f", with {summary}" if diagnostics else ""
    print(f"Built {console.format_count(lesson_count, 'lesson')} into {options.output} in {seconds:.2f} s{warnings}.")
    return 0


def _run_check(options: argparse.Namespace) -> int:
    diagnostics, lesson_count, _ = check_course(options.path, track_progress)
    console.print_diagnostics(diagnostics)
    failed = bool(diagnostics.error_count or (options.strict and diagnostics))
    summary = f"Checked {console.format_count(lesson_count, 'lesson')}: {console.summarize_diagnostics(diagnostics)}."
    print(summary, file=sys.stderr if failed else None)
    return int(failed)


def _run_values(options: argparse.Namespace) -> int:
    diagnostics = Diagnostics()
    print(list_values(options.path, options.json, diagnostics, options.variant), end="", flush=True)
    console.print_diagnostics(diagnostics.sort_unique(), annotate=False)  # annotations would mix with stdout
    return int(bool(diagnostics.error_count))


def _run_export(options: argparse.Namespace) -> int:
    default_path = Path(_DEFAULT_OUTPUT_BY_FORMAT[options.format])
    output_path = options.output or default_path
    hint = f"`--format {options.format}` needs one, as in -o {default_path}. Change -o or --format."
    validate_output_path(output_path, default_path.suffix, hint)
    if options.format == "scorm":
        diagnostics, lesson_count, _ = export_scorm_package(options.path, output_path, track_progress)
        contents = console.format_count(lesson_count, "lesson")
        details, reminder = [], "The package holds its answers, so use it for practice, not for assessment."
    else:
        diagnostics, quizzes = export_quizzes(options.path, output_path, options.format, track_progress)
        contents = console.format_count(sum(quiz.variant_count for quiz in quizzes), "question")
        details = console.format_quiz_summaries(quizzes)
        platform = options.format.capitalize()
        reminder = f"{platform} shows each question without its lesson, so check that every `ask` is self-contained."
    console.print_diagnostics(diagnostics)
    summary = console.summarize_diagnostics(diagnostics)
    if diagnostics.error_count:
        print(f"Not exported: {summary}. {output_path} is unchanged.", file=sys.stderr)
        return 1
    warnings = f", with {summary}" if diagnostics else ""
    print(*details, f"Exported {contents} to {output_path}{warnings}.", reminder, sep="\n")
    return 0


def _run_schema(options: argparse.Namespace) -> int:
    print(dump_lesson_schema(), end="", flush=True)
    return 0


def _run_new(options: argparse.Namespace) -> int:
    create_project(options.directory)
    print(f"Created a project in {options.directory}. Change to that directory and run: tallybook serve")
    return 0


def _run_serve(options: argparse.Namespace) -> int:
    serve_preview(options.path, options.port)
    return 0
