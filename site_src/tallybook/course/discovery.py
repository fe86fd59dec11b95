"""Discover a content directory's settings, theme, and ordered lessons and pages."""

import os
import unicodedata
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import unquote

from tallybook import limits
from tallybook.course.content_directory import ContentDirectory, hash_bytes
from tallybook.course.filenames import (
    casefold_path,
    derive_title,
    get_lesson_url_path,
    get_natural_sort_key,
    has_lesson_suffix,
    strip_number_prefix,
)
from tallybook.course.theme import DEFAULT_THEME_DIRECTORY, Theme
from tallybook.diagnostics import ContentError, Diagnostics, SourceLocation, format_suggestion, quote_code
from tallybook.documents.nodes import Document, ScalarNode, read_small_file
from tallybook.schema.lesson import read_record
from tallybook.schema.parsers import NumberFormat
from tallybook.schema.site import SiteSpec

HOME_URL_PATH = "index.html"
NOT_FOUND_URL_PATH = "404.html"
SETUP_FILENAME = "setup.md"
_HOME_FILENAMES = ("index.md", "index.yaml", "index.yml", "index.lesson.md")


class PageSource(NamedTuple):
    name: str
    """Path relative to the content directory."""
    url_path: str
    kind: str
    """`lesson`, `page` or `home`, or a generated page: `footer`, `sitemap` or `404`."""
    module: str = ""


class HashedContent(NamedTuple):
    data: bytes = b""
    digest: str = ""


class SiteSettings(NamedTuple):
    title: str
    description: str
    url: str
    language: str
    search: bool
    direction: str
    format: NumberFormat | None
    bibliography: tuple[str, ...] = ()
    """File names in the content directory."""
    actual_axis: str = "rows"


class Course(NamedTuple):
    directory: ContentDirectory
    settings: SiteSettings
    footer: ScalarNode | None
    theme: Theme
    theme_directory: Path | None
    theme_search_paths: list[Path]
    lessons: list[PageSource]
    pages: list[PageSource]
    home: PageSource
    """Its `name` is empty if the course has no index file."""
    excluded_sources: list[str]
    """Sources that this build does not publish."""
    is_single_lesson: bool
    drafts: frozenset[str] = frozenset()
    """Set after the sources are read."""

    @property
    def sources(self) -> list[PageSource]:
        return [*self.lessons, *self.pages, self.home]

    @property
    def lesson_schema_sources(self) -> list[PageSource]:
        """The lessons, in YAML or Markdown, preceded by the home page if it is written as one."""
        return [self.home, *self.lessons] if has_lesson_suffix(self.home.name) else self.lessons

    @property
    def is_standalone_lesson(self) -> bool:
        """Whether the only lesson is outside any `lessons` directory, so its siblings may be unrelated files."""
        return any("/" not in lesson.name for lesson in self.lessons[:1])

    def read_source(self, name: str) -> HashedContent:
        data = read_small_file(f"{self.directory.root}/{name}")
        return HashedContent(data, hash_bytes(data))

    def exclude_sources(self, names: Set[str]) -> Course:
        return self._replace(
            lessons=[source for source in self.lessons if source.name not in names],
            pages=[source for source in self.pages if source.name not in names],
            home=self.home._replace(name="") if self.home.name in names else self.home,
            excluded_sources=[*self.excluded_sources, *sorted(names)],
        )


def find_content_root(path: Path) -> Path:
    if path.is_dir():
        return path
    parent = path.parent
    for depth, directory in enumerate(Path(os.path.abspath(path)).parents, 1):
        if directory.name == "lessons":
            return Path(os.path.normpath(parent.joinpath(*[".."] * depth)))
    return parent


def discover_course(path: Path, diagnostics: Diagnostics) -> Course:
    directory = ContentDirectory(find_content_root(path))
    spec = _read_site_spec(directory, diagnostics)
    search_paths = _list_theme_search_paths(spec, directory)
    theme_directory = _find_theme_directory(spec, search_paths, diagnostics)
    theme = Theme(theme_directory, diagnostics, spec.direction == "rtl")
    title = str(spec.title or theme.translations.translate("site.title"))
    settings = SiteSettings(
        title, str(spec.description or ""), spec.url, spec.language, spec.search, spec.direction, spec.format
    )
    settings = settings._replace(bibliography=tuple(_resolve_bibliography(spec, directory, diagnostics)))
    if spec.grid and spec.grid.actual:
        settings = settings._replace(actual_axis=spec.grid.actual)

    top_level_names = list(_iter_source_files(directory, "", diagnostics))
    lesson_names = [name for name in _iter_source_files(directory, "lessons/", diagnostics) if has_lesson_suffix(name)]
    page_names = [name for name in top_level_names if not has_lesson_suffix(name) or name.lower() in _HOME_FILENAMES]
    excluded: list[str] = []
    if path.is_dir():
        _validate_module_names(spec, directory, diagnostics)
        if not lesson_names and not {*_HOME_FILENAMES, "lessons"} & set(os.listdir(path)):
            hint = "Pass the parent of `lessons`, usually `content`, or create a project with `tallybook new`."
            diagnostics.add_error(SourceLocation(str(path)), "this directory has no lessons", hint)
    else:
        lesson_name = Path(os.path.relpath(path, directory.root)).as_posix()
        if "/" not in lesson_name:
            page_names = _find_mentioned_pages(path, top_level_names)
            excluded = [name for name in top_level_names if name not in (lesson_name, *page_names)]
        excluded += [name for name in lesson_names if name != lesson_name]
        lesson_names = [lesson_name] if _validate_source_path(directory, lesson_name, diagnostics) else []

    homes = sorted((name for name in page_names if name.lower() in _HOME_FILENAMES), reverse=True)
    for name in homes[1:]:
        message = f"this file and {homes[0]} would both be the home page"
        diagnostics.add_error(directory.get_location(name), message, "Keep one of them.")
    home = PageSource(homes[0] if homes else "", HOME_URL_PATH, "home")
    lessons = [
        PageSource(name, get_lesson_url_path(name), "lesson", _get_module_title(name, spec))
        for name in sorted(lesson_names, key=get_natural_sort_key)
    ]
    pages = [
        PageSource(name, name[:-3] + ".html", "page")
        for name in sorted(page_names, key=get_natural_sort_key)
        if name not in homes
    ]
    course = Course(
        directory,
        settings,
        spec.footer,
        theme,
        theme_directory,
        search_paths,
        lessons,
        pages,
        home,
        excluded,
        path.is_file(),
    )
    _validate_unique_url_paths(course, diagnostics)
    return course


def _find_mentioned_pages(lesson: Path, sibling_names: list[str]) -> list[str]:
    """Return the sibling pages whose names occur in `lesson`. Only rendering shows which of them are linked."""
    with lesson.open("rb") as file:
        text = unquote(file.read(limits.MAX_TEXT_FILE_BYTES).decode(errors="replace"))
    return [name for name in sibling_names if not has_lesson_suffix(name) and (name == SETUP_FILENAME or name in text)]


def _get_module_title(name: str, spec: SiteSpec) -> str:
    return " / ".join(
        str(spec.modules.get(strip_number_prefix(part)) or derive_title(part)) for part in name.split("/")[1:-1]
    )


def _validate_module_names(spec: SiteSpec, directory: ContentDirectory, diagnostics: Diagnostics) -> None:
    walk = os.walk(directory.root / "lessons") if spec.modules else ()
    module_names = sorted({strip_number_prefix(name) for _, names, _ in walk for name in names})
    for name in spec.modules:
        if name not in module_names:
            fallback = "Create that directory in `lessons`, or remove this key."
            hint = format_suggestion(strip_number_prefix(name), module_names, fallback)
            diagnostics.add_error(cast(ScalarNode, name), f"there is no module called {quote_code(name)}", hint)


def _validate_unique_url_paths(course: Course, diagnostics: Diagnostics) -> None:
    owners = {HOME_URL_PATH: "the home page"}
    if course.settings.url:
        owners[NOT_FOUND_URL_PATH] = "the 404 page"
    for source in (*course.lessons, *course.pages):
        other = owners.setdefault(casefold_path(source.url_path), source.name)
        if other != source.name:
            message = f"this file and {other} would both be published as {source.url_path}"
            hint = "Rename one. Number prefixes and letter case are ignored."
            diagnostics.add_error(course.directory.get_location(source.name), message, hint)


def _iter_source_files(directory: ContentDirectory, prefix: str, diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the non-hidden sources under `prefix`, recursively unless `prefix` is empty."""
    path = directory.root / prefix
    if prefix and path.is_symlink():
        diagnostics.add_error(
            SourceLocation(str(path)), "symlinked directories are not followed", "Replace it with the directory."
        )
    elif path.is_dir():
        for entry in list(os.scandir(path)):
            name, is_symlink = prefix + entry.name, entry.is_symlink()
            if entry.name.startswith("."):
                continue
            if os.path.isdir(entry) if is_symlink else entry.is_dir():  # `entry.is_dir` raises on a symlink loop
                yield from _iter_source_files(directory, name + "/", diagnostics) if prefix else ()
            elif has_lesson_suffix(name) or name.lower().endswith(".md"):
                is_regular = name.isprintable() and not is_symlink
                if is_regular or _validate_source_path(directory, name, diagnostics):
                    yield name


def _validate_source_path(directory: ContentDirectory, name: str, diagnostics: Diagnostics) -> bool:
    with diagnostics.collect_errors(directory.get_location(name)):
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
            raise ContentError("this filename has a character that is invalid in a URL", "Rename it.")
        directory.get_real_path(name)
        return True
    return False


def _read_site_spec(directory: ContentDirectory, diagnostics: Diagnostics) -> SiteSpec:
    for name in ("site.yaml", "site.yml"):
        if os.path.lexists(directory.root / name):
            path = directory.get_display_path(name)
            with diagnostics.collect_file_errors(path):
                document = Document.from_bytes(path, read_small_file(directory.get_real_path(name)))
                return read_record(SiteSpec, document, diagnostics)
    return SiteSpec()


def _resolve_bibliography(spec: SiteSpec, directory: ContentDirectory, diagnostics: Diagnostics) -> list[str]:
    names = []
    for path in spec.bibliography:
        with diagnostics.collect_errors(path):
            names.append(directory.resolve_name(path, "site.yaml"))
    return names


def _list_theme_search_paths(spec: SiteSpec, directory: ContentDirectory) -> list[Path]:
    if not spec.theme:
        return []
    parent = directory.root / ".."
    return [directory.root / spec.theme.lstrip("/"), parent / "themes" / spec.theme, parent / spec.theme]


def _find_theme_directory(spec: SiteSpec, search_paths: list[Path], diagnostics: Diagnostics) -> Path | None:
    for path in search_paths:
        if os.path.isdir(path):
            return None if path.resolve() == DEFAULT_THEME_DIRECTORY else Path(os.path.normpath(path))
    if spec.theme and spec.theme != "default":
        hint = "Give its path relative to this file, or its name in a `themes` directory beside the content directory."
        diagnostics.add_error(spec.theme, f"there is no theme directory {quote_code(spec.theme)}", hint)
    return None
