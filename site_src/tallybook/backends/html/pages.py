"""Renders one source: a lesson, a Markdown page, the home page, the footer or a generated file."""

from collections.abc import Iterator
from typing import Any

from tallybook.backends.html.frames import BASE_URL_PLACEHOLDER, PageFrameRenderer, serialize_body
from tallybook.backends.html.jobs import PageManifest, RenderJob, RenderResult
from tallybook.backends.html.lesson_body import PageBody
from tallybook.backends.html.variants import render_variant_bodies
from tallybook.backends.workers import Stages
from tallybook.course.content_directory import hash_bytes
from tallybook.course.discovery import Course
from tallybook.course.filenames import has_lesson_suffix
from tallybook.course.inputs import PageInputs
from tallybook.course.page_index import PageIndex
from tallybook.diagnostics import Diagnostics
from tallybook.documents.nodes import Document, MappingNode, Node, ScalarNode, SequenceNode
from tallybook.loading.lesson_cache import ACTIVE_LESSON_CACHE
from tallybook.loading.lesson_loader import load_variants, read_lesson_tree
from tallybook.markdown.links import LinkResolver
from tallybook.markdown.renderer import MarkdownRenderer
lazy from tallybook.backends.html.redirects import parse_aliases, render_redirects
lazy from tallybook.course.front_matter import split_front_matter

_DEFAULT_TEMPLATE_VARIABLES = {
    "description": "",
    "summary": "",
    "objectives": [],
    "references": [],
    "blocks": set(),
    "has_title": False,
}


class PageRenderer:
    def __init__(self, course: Course) -> None:
        self._course, self._translations = course, course.theme.translations
        self._page_index, self._frame_renderer = PageIndex(course), PageFrameRenderer(course)

    def render_job(self, job: RenderJob) -> Stages[RenderResult]:
        result = yield from self._render_source(job)
        cache = ACTIVE_LESSON_CACHE.get()
        has_errors = any(diagnostic.severity == "error" for diagnostic in result.manifest.diagnostics)
        if has_errors and cache and cache.bypass_if_reused(job.source.name):
            result = yield from self._render_source(job)  # the reused leakage guard has seen text that is now deleted
        return result

    def _render_source(self, job: RenderJob) -> Stages[RenderResult]:
        source, directory = job.source, self._course.directory
        diagnostics = Diagnostics()
        links = LinkResolver(PageInputs(directory, source.name), source.url_path, self._page_index, job.anchors)
        contents: dict[str, bytes] = {}
        bodies: dict[str, str] = {}
        aliases: list[str] = []
        anchors, summary, main_body = None, "", PageBody([], {}, {}, [])
        with diagnostics.collect_file_errors(display_path := directory.get_display_path(source.name)):
            if source.kind == "footer":
                summary = self._render_footer(links, diagnostics)
            else:
                document = Document.from_bytes(display_path, job.content.data)
                page_bodies = yield from self._render_bodies(job, document, links, diagnostics)
                yield
                main_body = page_bodies[source.url_path]
                anchors = [*(heading.anchor for heading in main_body.headings), *links.anchors]
                if diagnostics.error_count and has_lesson_suffix(source.name):
                    anchors += _find_declared_ids(read_lesson_tree(document, Diagnostics()), set())
                summary = main_body.template_variables.get("description", "")
                for url_path, body in page_bodies.items():
                    contents |= body.downloads
                    variables = _build_template_variables(body)
                    page = self._frame_renderer.render_page(job, url_path, variables)
                    contents[url_path], bodies[url_path] = page.encode(), serialize_body(variables, page)
                if main_body.aliases and source.kind == "lesson":
                    aliases = parse_aliases(main_body.aliases)
                    title = job.frame.entry.title
                    contents |= dict(render_redirects(self._course, source.url_path, title, aliases, contents))
        input_digests = links.inputs.digests
        output_digests = {url_path: hash_bytes(content) for url_path, content in contents.items()}
        output_digests |= {url_path: input_digests[name] for url_path, name in links.published_files.items()}
        manifest = PageManifest(
            input_digests,
            output_digests,
            anchors,
            sorted(links.linked_anchors),
            diagnostics,
            summary,
            links.lookups,
            bodies,
            main_body.task_ids,
            main_body.defined_terms,
            quiz_ids=main_body.quiz_ids,
            aliases=aliases,
        )
        return RenderResult(manifest, {**contents, **links.published_files})

    def _render_bodies(
        self, job: RenderJob, document: Document, links: LinkResolver, diagnostics: Diagnostics
    ) -> Stages[dict[str, PageBody]]:
        """Return the body of each page of this source, by URL path."""
        if not has_lesson_suffix(job.source.name):
            return {links.url_path: self._render_markdown_page(document, links, diagnostics)}
        variants = yield from load_variants(self._course, job.source, document, links.inputs, diagnostics)
        return render_variant_bodies(variants, links, self._course, diagnostics)

    def _render_markdown_page(self, document: Document, links: LinkResolver, diagnostics: Diagnostics) -> PageBody:
        _, markdown = split_front_matter(document, diagnostics)
        renderer = MarkdownRenderer(None, links, self._translations, diagnostics)
        body = renderer.finalize_body(renderer.render_blocks(markdown))
        has_title = any(heading.level == 1 for heading in renderer.headings)
        return PageBody(renderer.headings, {"body": body, "has_title": has_title}, {}, renderer.defined_terms)

    def _render_footer(self, links: LinkResolver, diagnostics: Diagnostics) -> str:
        links = links.copy_with_base(BASE_URL_PLACEHOLDER, is_whole_page=False)
        renderer = MarkdownRenderer(None, links, self._translations, diagnostics)
        return str(renderer.finalize_body(renderer.render_inline(self._course.footer))) if self._course.footer else ""


def _find_declared_ids(node: Node, visited: set[int]) -> Iterator[str]:
    """Yield each `id` under `node`. An invalid figure is not rendered, but a link to it is not a second error."""
    if id(node) in visited:  # a YAML alias
        return
    visited.add(id(node))
    if isinstance(node, MappingNode):
        yield from (str(value) for key, value in node.items() if key == "id" and isinstance(value, ScalarNode))
    for child in node.values() if isinstance(node, MappingNode) else node if isinstance(node, SequenceNode) else ():
        yield from _find_declared_ids(child, visited)


def _build_template_variables(body: PageBody) -> dict[str, Any]:
    listed_headings = [heading for heading in body.headings if heading.level == 2 and heading.is_listed]
    return _DEFAULT_TEMPLATE_VARIABLES | body.template_variables | {"headings": listed_headings}
