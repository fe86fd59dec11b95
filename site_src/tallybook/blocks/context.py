"""State that the blocks of one lesson page share during rendering."""

import posixpath
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, NamedTuple, Protocol

from markupsafe import Markup

from tallybook import limits
from tallybook.blocks.checked_blocks import CheckedBlock
from tallybook.blocks.common.model import Figure
from tallybook.course.filenames import is_invalid_on_windows
from tallybook.diagnostics import ContentError, Diagnostics, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.lesson.model.lesson import Lesson
from tallybook.markdown.links import LinkResolver
from tallybook.markdown.plain_text import slugify
from tallybook.markdown.renderer import MarkdownRenderer
from tallybook.templating import TemplateRenderer

type TemplateVariables = dict[str, object]
"""What a view returns. Every block's template also has `kind` and `assets`, and a figure's has `frame`."""


class FigureFrame(NamedTuple):
    """The caption, credits and links around a figure."""

    caption: Markup
    sources: list[Markup]
    """The credits that no earlier figure on the page has shown."""
    all_sources: list[Markup]
    peeked: bool
    id: str = ""
    picture: str = ""
    """The URL of its SVG file, if it has one."""
    is_slide: bool = False
    """True while rendering that SVG file."""
    notes: Sequence[str] = ()
    """Sentences on how the numbers were derived from the rows."""
    embed_page: str = ""
    embed_script: str = ""
    """For a lab with an `id`, in its lesson: the URLs of its standalone page and of embed-code.js."""
    result_names: Sequence[str] = ()
    """The names of the results that it shows. The preview identifies a lab by them."""


class FigureExporter(Protocol):
    """Writes the files of each figure that has an `id`. A backend supplies it."""

    def add_svg(self, figure_id: str, kind: str, html: Markup, /) -> str | None: ...

    def add_embed_page(self, figure_id: str, kind: str, html: Markup, /) -> str: ...


class PageContext:
    def __init__(
        self,
        lesson: Lesson,
        links: LinkResolver,
        templates: TemplateRenderer,
        diagnostics: Diagnostics,
        render_block: Callable[[PageContext, CheckedBlock], Markup],
        figure_files: FigureExporter | None = None,
        is_export: bool = False,
    ) -> None:
        self.lesson, self.links, self.templates, self.diagnostics = lesson, links, templates, diagnostics
        self.translations, self.assets_url = lesson.translations, links.build_relative_url("assets/")
        self.markdown_renderer = MarkdownRenderer(lesson, links, lesson.translations, diagnostics, is_export)
        self.downloads: dict[str, bytes] = {}
        self.block_kinds: set[str] = set()
        self.figure_ids: dict[str, ScalarNode] = {}
        self.variant = 1
        self.is_export = self.repeats_credits = is_export
        """True if figures are displayed separately, so that each needs its credits."""
        self.render_block, self._figure_files = render_block, figure_files
        self.id_count = self._script_count = 0
        self._credited_sources: set[str] = set()
        self._picture_urls: dict[str, str] = {}
        self._file_suffix = ""

    def fork(self, lesson: Lesson, diagnostics: Diagnostics, file_suffix: str = "") -> PageContext:
        """Return a copy that renders `lesson` at this point of the page, with the same ids and numbering.

        It links to the page's figure files, and writes none. `file_suffix` distinguishes its scripts.
        """
        fork = copy(self)
        fork.lesson, fork.diagnostics, fork._file_suffix, fork._figure_files = lesson, diagnostics, file_suffix, None
        fork.markdown_renderer = self.markdown_renderer.fork(lesson, diagnostics)
        fork.figure_ids, fork._credited_sources = self.figure_ids.copy(), self._credited_sources.copy()
        return fork

    def join_fork(self, fork: PageContext) -> None:
        """Reserve the ids that `fork` used, and resolve its forward references against this page."""
        self.id_count = max(self.id_count, fork.id_count)
        self.markdown_renderer.join_fork(fork.markdown_renderer)

    def render_blocks(self, blocks: list[CheckedBlock]) -> Markup:
        parts = []
        for block in blocks:
            self.block_kinds.add(block.kind)
            with self.diagnostics.collect_errors(block.node):
                parts.append(self.render_block(self, block))
        return Markup("".join(parts))

    def render_collapsed_blocks(self, blocks: list[CheckedBlock], is_indexed: bool = False) -> Markup:
        """Render `blocks` that are collapsed until the reader expands them."""
        credited = set(self._credited_sources)
        html = self.markdown_renderer.render_collapsed(lambda: self.render_blocks(blocks), is_indexed)
        self._credited_sources = credited  # a reader may never open it
        return html

    def build_figure_frame(self, caption: ScalarNode | None, sources: list[ScalarNode], peeked: bool) -> FigureFrame:
        caption_html = self.markdown_renderer.render_inline(caption) if caption else Markup()
        credits = {source: self.markdown_renderer.render_inline(source) for source in sources}
        new_credits = [
            html for source, html in credits.items() if self.repeats_credits or source not in self._credited_sources
        ]
        self._credited_sources.update(sources)
        return FigureFrame(caption_html, new_credits, list(credits.values()), peeked)

    def render_figure(self, figure: Figure[Any], render: Callable[[FigureFrame], Markup]) -> Markup:
        """Render `figure` in its frame. With an `id`, also render it with all credits for its standalone files."""
        with self.lesson.override_format(figure.spec.format):
            frame = self.build_figure_frame(figure.spec.caption, figure.sources, figure.peeked)
            result_names = [result.name for result in figure.displayed_results]
            frame = frame._replace(notes=figure.list_notes(), result_names=result_names)
        if (name := figure.spec.id) is None:
            return render(frame)
        _validate_figure_id(name)
        if first := self.figure_ids.get(name):
            alias_hint = "Replace the YAML alias with a copy that has another `id`."
            hint = alias_hint if first is name else "Rename one of them."
            raise ContentError(f"the id {quote_code(name)} is already used on line {first.location.line}", hint, name)
        self.figure_ids[name] = name
        frame = frame._replace(id=name, picture=self._picture_urls.get(name, ""))
        if files := self._figure_files:
            standalone_frame = frame._replace(sources=frame.all_sources)
            if url_path := files.add_svg(name, figure.kind, render(standalone_frame._replace(is_slide=True))):
                self._picture_urls[name] = picture = self.links.build_relative_url(url_path)
                frame, standalone_frame = frame._replace(picture=picture), standalone_frame._replace(picture=picture)
            embed_path = files.add_embed_page(name, figure.kind, render(standalone_frame))
            if figure.kind == "lab":
                page_url = self.links.build_relative_url(embed_path)
                frame = frame._replace(embed_page=page_url, embed_script=f"{self.assets_url}embed-code.js")
        return render(frame._replace(caption=self.markdown_renderer.figure_numbers.label_caption(name, frame.caption)))

    def add_script(self, code: str) -> str:
        """Publish `code` under `scripts/`, and return its filename."""
        self._script_count += 1
        number = f"-{self._script_count}" if self._script_count > 1 else ""
        variant = f".{self.variant}" if self.variant > 1 else ""
        stem = posixpath.basename(self.links.url_path).removesuffix(".html")
        name = f"{stem}{variant}-script{number}{self._file_suffix}.py"
        self.downloads[f"scripts/{name}"] = code.encode()
        return name

    def generate_id(self) -> str:
        self.id_count += 1
        return f"tb--{self.id_count}"


def _validate_figure_id(name: ScalarNode) -> None:
    """Require that `name` is a valid filename and URL fragment on every platform."""
    if len(name) > limits.MAX_ID_LENGTH:
        raise ContentError(f"`id` is longer than the limit of {limits.MAX_ID_LENGTH} characters", "Shorten it.", name)
    if is_invalid_on_windows(slug := slugify(name)):
        raise ContentError(f"Windows cannot have a file called {quote_code(slug)}", f"Write `id: {slug}-figure`.", name)
    if name != slug:
        hint = f"Use lowercase letters, digits and single hyphens, as in `id: {slug}`."
        raise ContentError(f"{quote_code(name)} cannot be part of a URL", hint, name)
