"""The files of a figure with an `id`: an embed page for an iframe, and a standalone SVG."""

import posixpath
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from markupsafe import Markup

from tallybook.course.discovery import Course
from tallybook.course.filenames import get_stem
from tallybook.markdown.links import build_href, get_url_directory
from tallybook.templating import TemplateRenderer
lazy from tallybook.backends.svg.standalone import find_svg_elements, render_standalone_svg
lazy from tallybook.backends.svg.styled_element import StyledElement
lazy from tallybook.backends.svg.styles import get_style_resolver
lazy from tallybook.backends.svg.url_rewriting import rewrite_urls

_KINDS_WITHOUT_SVG_FILE = ("lab", "protocol")


class FigureFiles:
    def __init__(self, course: Course, templates: TemplateRenderer, lesson_url_path: str, title: str) -> None:
        self._course, self._lesson_url_path, self._title = course, lesson_url_path, title
        self._templates = templates
        self._directory = f"figures/{get_stem(lesson_url_path)}/" if get_url_directory(lesson_url_path) else "figures/"
        self._embed_pages: dict[str, tuple[str, str, Markup]] = {}
        self._svg_figures: dict[str, tuple[Markup, StyledElement]] = {}

    def add_svg(self, figure_id: str, kind: str, html: Markup) -> str | None:
        """Return the URL path of the SVG file, or None if the figure has no SVG content."""
        if kind in _KINDS_WITHOUT_SVG_FILE or "<svg" not in html:
            return None
        if not find_svg_elements(styled := self._apply_styles(html)):
            return None
        url_path = f"{self._directory}{figure_id}.svg"
        self._svg_figures[url_path] = html, styled
        return url_path

    def add_embed_page(self, figure_id: str, kind: str, html: Markup) -> str:
        """Return the URL path of the page."""
        url_path = f"{self._directory}{figure_id}.html"
        self._embed_pages[url_path] = figure_id, kind, html
        return url_path

    def render_files(self, resolve_placeholders: Callable[[Markup], Markup]) -> Iterator[tuple[str, bytes]]:
        """Yield (URL path, content) pairs. `resolve_placeholders` resolves forward references in captions."""
        for url_path, (figure_id, kind, html) in self._embed_pages.items():
            yield url_path, self._render_embed_page(figure_id, kind, resolve_placeholders(html)).encode()
        for url_path, (html, styled) in self._svg_figures.items():
            resolved_html = resolve_placeholders(html)
            figure = styled if resolved_html == html else self._apply_styles(resolved_html)
            yield url_path, render_standalone_svg(figure).svg.encode()

    def _apply_styles(self, html: Markup) -> StyledElement:
        return get_style_resolver(self._course.theme).apply_styles(html)

    def _render_embed_page(self, figure_id: str, kind: str, html: Markup) -> str:
        return self._templates.render_template(
            "figure-page.html",
            site=self._course.settings,
            title=self._title,
            lesson=f"{build_href(self._lesson_url_path, self._directory)}#{figure_id}",
            base=self._directory,
            kind=kind,
            figure=rewrite_urls(html, self._rebase_url),
        )

    def _rebase_url(self, url: str) -> str:
        """Convert a `url` that is relative to the lesson page into one that is relative to the embed page."""
        if urlsplit(url).scheme or url.startswith("//"):
            return url
        lesson_url = build_href(self._lesson_url_path, self._directory)
        if url.startswith("#"):
            return lesson_url + url
        return posixpath.normpath(posixpath.join(posixpath.dirname(lesson_url), url))
