"""Warnings about unstable or non-portable filenames, and about files that the build ignores."""

import os
import re
from collections.abc import Set
from itertools import chain
from pathlib import Path

from tallybook.course.discovery import Course
from tallybook.course.filenames import (
    find_similar_filename,
    get_file_url_path,
    get_stem,
    get_suffix,
    is_invalid_on_windows,
    is_markdown_lesson,
    is_yaml,
    suggest_stable_stem,
)
from tallybook.course.theme import DEFAULT_THEME_DIRECTORY
from tallybook.diagnostics import ContentError, Diagnostics, SourceLocation, find_closest_match
from tallybook.documents.nodes import read_small_file
from tallybook.schema.site import SiteSpec

_IGNORED_FILE_MESSAGE = "this file is ignored where it is"
_HIDE_FILE_HINT = "To exclude it deliberately, begin its name with a dot."
_LESSON_BODY_PATTERN = rb"^body *:"
_MARKDOWN_LESSON_PATTERN = rb"^(?:(?:```|:::)+\{[a-z]+\}|(?:data|measures): *\r?$)"
_SETTINGS_KEY = rf"^(?:{'|'.join(SiteSpec.declared_fields)}) *:".encode()
_MISTYPED_YAML_SUFFIXES = (".ymal", ".yalm", ".yam", ".ylm", ".yamll")
_BACKUP_SUFFIXES = ("~", "#", ".bak", ".old", ".orig", ".tmp")
_DYNAMIC_INCLUDE = re.compile(r"""\{%[-+]?\s*(?:include|import|extends|from)\s++(?!["'][^"']*["']\s*[-%a-z])""")


def lint_filenames(course: Course, copied_files: Set[str], diagnostics: Diagnostics) -> None:
    """Warn about unstable and non-portable URL paths. `copied_files` are the content files that are published."""
    for source in () if course.is_standalone_lesson else course.lessons:
        if stable_stem := suggest_stable_stem(get_stem(source.name)):
            diagnostics.add_warning(
                course.directory.get_location(source.name),
                f"renumbering this lesson would change its URL, {source.url_path}, and orphan readers' progress",
                f"Name it `{stable_stem}{get_suffix(source.name)}` to keep that URL, then reorder it by the first "
                "number only. If it is not published yet, use an integer, a dash and a word.",
            )
    url_paths = {source.name: source.url_path for source in course.sources}
    url_paths |= {name: get_file_url_path(name) for name in copied_files}
    for name, url_path in url_paths.items():
        if is_invalid_on_windows(url_path):
            hint = 'Rename it. Windows reserves names such as aux, con, nul, prn and com1, and the characters <>:"|?*'
            diagnostics.add_warning(course.directory.get_location(name), f"{url_path} cannot exist on Windows", hint)


def lint_misplaced_files(course: Course, used_files: Set[str], diagnostics: Diagnostics) -> None:
    """Warn about files in locations that the build ignores. `used_files` are the pages' inputs."""
    if course.theme_directory:
        _lint_theme_files(course, course.theme_directory, diagnostics)
    if course.is_single_lesson:
        return
    _warn_about_siblings(course.directory.root, diagnostics)
    known_files = {*used_files, *course.excluded_sources, *(source.name for source in course.sources)}
    theme = course.theme_directory and os.path.abspath(course.theme_directory)
    for name in course.directory.files:
        if name not in known_files and (hint := _get_relocation_hint(course, name)):
            path = course.directory.get_display_path(name)
            if not theme or not os.path.abspath(path).startswith(theme + os.sep):
                diagnostics.add_warning(SourceLocation(path), _IGNORED_FILE_MESSAGE, hint)


def _warn_about_siblings(content_directory: Path, diagnostics: Diagnostics) -> None:
    """Warn about settings and lessons beside `content_directory`, unless its parent is another course."""
    parent = Path(os.path.normpath(content_directory / ".."))
    if os.path.isdir(parent / "lessons") and content_directory.resolve().name != "content":
        return
    settings = [path for path in (parent / "site.yaml", parent / "site.yml") if _search_file(_SETTINGS_KEY, path)]
    lessons = [path for path in parent.glob("lessons/**/*.y*ml") if _search_file(_LESSON_BODY_PATTERN, path)]
    for path in (*settings, *lessons, *parent.glob("lessons/**/*.lesson.md")):
        if "/." not in (relative_path := path.relative_to(parent).as_posix()):
            hint = f"It belongs inside the content directory, as `{content_directory / relative_path}`."
            diagnostics.add_warning(SourceLocation(str(path)), _IGNORED_FILE_MESSAGE, f"{hint} {_HIDE_FILE_HINT}")


def _get_relocation_hint(course: Course, name: str) -> str | None:
    directory, _, basename = name.lower().rpartition("/")
    top_directory = directory.partition("/")[0]
    if basename.endswith(_BACKUP_SUFFIXES):
        return None
    if basename in ("site.yaml", "site.yml") and _is_duplicate_site_config(course, name):
        return "The settings go in one `site.yaml`, at the root of the content directory."
    if not directory and basename in ("custom.css", "words.yaml", "words.yml"):
        expected_path = "static/custom.css" if basename == "custom.css" else "words.yaml"
        return f"It belongs in a theme's directory, as `{expected_path}`. Set `theme:` in `site.yaml`."
    if top_directory in ("templates", "static") and os.path.isfile(DEFAULT_THEME_DIRECTORY / name):
        return f"It belongs in a theme's directory, as `{name}`. Set `theme:` in `site.yaml`."
    if is_markdown_lesson(name):
        return f"A lesson goes in the `lessons` directory. {_HIDE_FILE_HINT}"
    if top_directory == "lessons" and basename != "readme.md" and _resembles_markdown_lesson(course, name):
        return f"A Markdown lesson's name ends in `.lesson.md`. {_HIDE_FILE_HINT}"
    if top_directory in ("lessons", "pages") and basename.endswith(".md") and basename != "readme.md":
        return (
            "A Markdown page goes at the root of the content directory, and a lesson's name ends in `.lesson.md`. "
            + _HIDE_FILE_HINT
        )
    if not directory and (hint := _suggest_top_level_name(course, name)):
        return f"{hint} {_HIDE_FILE_HINT}"
    if is_yaml(name) and _has_lesson_body(course, name):
        return f"A lesson goes in the `lessons` directory. {_HIDE_FILE_HINT}"
    has_yaml_typo = any(find_closest_match(extension, ["yaml", "yml"]) for extension in basename.split(".")[1:])
    if (top_directory == "lessons" or has_yaml_typo) and _has_lesson_body(course, name):
        return f"A lesson's name ends in `.yaml`, and it goes in the `lessons` directory. {_HIDE_FILE_HINT}"
    if top_directory == "lessons" and basename.endswith(_MISTYPED_YAML_SUFFIXES):
        return f"A lesson's name ends in `.yaml`. {_HIDE_FILE_HINT}"
    return None


def _suggest_top_level_name(course: Course, filename: str) -> str | None:
    """Return a hint if `filename` is a mistyped name of the settings, the home page or a Markdown page."""
    if filename in ("site.yaml", "site.yml"):
        return None
    without_txt = filename.lower().removesuffix(".txt")
    match = find_similar_filename(without_txt, ["site.yaml", "site.yml", "index.yaml", "index.yml"])
    if match and _search_file(_SETTINGS_KEY, course.directory.root / filename):  # a lesson's `title` matches too
        return f"Rename it to `{get_stem(match)}.yaml`."
    if without_txt.endswith((".md", ".markdown", ".mdown", ".mkd", ".mdd", ".dm")):
        return "A page's name ends in `.md`."
    return None


def _is_duplicate_site_config(course: Course, name: str) -> bool:
    return name != "site.yaml" and (name != "site.yml" or "site.yaml" in course.directory.files)


def _resembles_markdown_lesson(course: Course, name: str) -> bool:
    extensions, path = name.lower().rpartition("/")[2].split(".")[1:], course.directory.root / name
    if any(find_closest_match(extension, ["lesson"]) for extension in extensions):
        return True
    is_markdown = bool({"md", "markdown", "qmd", "rmd"}.intersection(extensions))
    return is_markdown and not os.path.islink(path) and _search_file(_MARKDOWN_LESSON_PATTERN, path)


def _has_lesson_body(course: Course, name: str) -> bool:
    path = course.directory.root / name
    return not os.path.islink(path) and _search_file(_LESSON_BODY_PATTERN, path)


def _search_file(pattern: bytes, path: Path) -> bool:
    try:
        return bool(re.search(pattern, read_small_file(path), re.MULTILINE))
    except ContentError:
        return False


def _lint_theme_files(course: Course, theme: Path, diagnostics: Diagnostics) -> None:
    default_paths = {"custom.css": ["static/custom.css"], "words.yaml": ["words.yaml"], "words.yml": ["words.yaml"]}
    for default in sorted(DEFAULT_THEME_DIRECTORY.glob("*/**/*.*")):
        default_paths.setdefault(default.name, []).append(default.relative_to(DEFAULT_THEME_DIRECTORY).as_posix())
    templates = "".join(template.text for template in course.theme.templates.values())
    for path in sorted([*theme.glob("*.*"), *theme.glob("*/*.*"), *theme.glob("*/*/*.*")]):
        name, expected = path.relative_to(theme).as_posix(), default_paths.get(path.name.lower(), [])
        subdirectory, _, template_name = name.partition("/")
        is_included = subdirectory == "templates" and (
            f'"{template_name}"' in templates or f"'{template_name}'" in templates
        )
        is_own_asset = subdirectory == "static" and path.suffix not in (".yaml", ".yml") and path.name != "custom.css"
        location = SourceLocation(str(path))
        if expected and name not in expected and not (is_included or is_own_asset or "/." in f"/{name}"):
            diagnostics.add_warning(location, _IGNORED_FILE_MESSAGE, f"Move it to `{theme / expected[0]}`.")
        elif not expected and (hint := _suggest_theme_filename(course, theme, name, default_paths)):
            diagnostics.add_warning(location, "this file is ignored: it overrides no file of the default theme", hint)


def _suggest_theme_filename(course: Course, theme: Path, name: str, default_paths: dict[str, list[str]]) -> str | None:
    """Return a hint if the theme file `name` is unreferenced, and is a template or misspells a default filename."""
    filename = name.rpartition("/")[2]
    if "/." in f"/{name}" or filename.endswith(_BACKUP_SUFFIXES):
        return None
    templates = [template.text for template in course.theme.templates.values()]
    reference = re.compile(rf"(?<![\w-]){re.escape(filename)}(?!\w)")
    assets = (content.decode(errors="replace") for content in course.theme.static_files.values())
    if match := find_similar_filename(filename, default_paths):
        hint = f"Did you mean `{theme / default_paths[match][0]}`?"
    elif name.startswith("templates/") and filename.endswith((".html", ".jinja")):
        if any(map(_DYNAMIC_INCLUDE.search, templates)):
            return None
        hint = f"Give it the name of a default template, or include it from one. {_HIDE_FILE_HINT}"
    else:
        return None
    return None if any(map(reference.search, chain(templates, assets))) else hint
