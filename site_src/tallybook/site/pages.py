"""Incremental page builds: reuse a page, rerender only its frame, or render it in full."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from tallybook.backends.html.jobs import PageManifest, RenderJob, RenderResult
from tallybook.backends.workers import Stages, map_in_parallel
from tallybook.course.content_directory import hash_bytes
from tallybook.course.discovery import Course
from tallybook.course.page_index import PageIndex
from tallybook.diagnostics import ContentError
from tallybook.site.cache import BuildCache, compute_body_key, compute_shared_key
lazy from tallybook.backends.html import frames  # a no-op build imports neither Jinja nor markdown-it
lazy from tallybook.backends.html.pages import PageRenderer

type ProgressReporter = Callable[[Iterable[RenderResult], int], Iterable[RenderResult]]


class OutputStore(Protocol):
    """Read access to the previous build's files."""

    def has_file(self, url_path: str, digest: str) -> bool: ...

    def read_file(self, url_path: str) -> bytes: ...


class Site:
    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        """The digest of every file, by URL path."""
        self.pending_files: dict[str, bytes | Path] = {}
        """The files not reused from the store, as bytes or as a path to copy."""
        self.completed_jobs: list[tuple[RenderJob, PageManifest]] = []
        self.cache = BuildCache.create_empty()
        self.rendered_count = 0
        """The number of sources rendered in full."""

    def add_file(self, url_path: str, content: bytes) -> None:
        self.digests[url_path], self.pending_files[url_path] = hash_bytes(content), content


class PreviousBuild(NamedTuple):
    cache: BuildCache
    store: OutputStore

    def find_reusable_manifest(self, key: str, course: Course) -> PageManifest | None:
        if not (manifest := self.cache.manifests.get(key)):
            return None
        try:
            if any(course.directory.get_digest(name) != digest for name, digest in manifest.input_digests.items()):
                return None
        except ContentError:  # an input is missing; rendering the page reports it
            return None
        return manifest if all(self.store.has_file(*output) for output in manifest.output_digests.items()) else None


def render_jobs(course: Course, jobs: list[RenderJob]) -> Iterator[RenderResult]:
    return map_in_parallel(_create_job_renderer, course, jobs, [job.source for job in jobs])


def _create_job_renderer(course: Course) -> Callable[[RenderJob], Stages[RenderResult]]:
    return PageRenderer(course).render_job


class IncrementalPageBuilder:
    def __init__(self, course: Course, previous_build: PreviousBuild | None, site: Site) -> None:
        self._course, self._previous_build, self._site = course, previous_build, site
        self._shared_key = compute_shared_key(course)

    def build_pages(self, jobs: list[RenderJob], progress: ProgressReporter | None = None) -> list[PageManifest]:
        """Add the outputs of `jobs` to the site, and return their manifests."""
        site = self._site
        keys = [compute_body_key(job, self._shared_key) for job in jobs]
        reused = [self._try_reuse_page(job, key) for job, key in zip(jobs, keys, strict=True)]
        stale = [job for job, manifest in zip(jobs, reused, strict=True) if manifest is None]
        results: Iterable[RenderResult] = render_jobs(self._course, stale)
        results = progress(results, len(stale)) if progress else results
        rendered_manifests = iter(
            [self._store_result(job, rendered) for job, rendered in zip(stale, results, strict=True)]
        )
        manifests = [manifest or next(rendered_manifests) for manifest in reused]
        site.rendered_count += len(stale)
        for key, manifest in zip(keys, manifests, strict=True):
            site.digests |= manifest.output_digests
            if all(diagnostic.severity != "error" for diagnostic in manifest.diagnostics):
                site.cache.manifests[key] = manifest
        site.completed_jobs += zip(jobs, manifests, strict=True)
        return manifests

    def _store_result(self, job: RenderJob, rendered: RenderResult) -> PageManifest:
        for url_path, content in rendered.contents.items():
            output = content if isinstance(content, bytes) else self._course.directory.get_real_path(content)
            self._site.pending_files[url_path] = output
        return rendered.manifest._replace(frame_key=job.frame.cache_key, source_name=job.source.name)

    def _try_reuse_page(self, job: RenderJob, key: str) -> PageManifest | None:
        if not self._previous_build or not (manifest := self._previous_build.find_reusable_manifest(key, self._course)):
            return None
        if manifest.diagnostics and manifest.source_name != job.source.name:
            return None
        lookups = manifest.link_lookups.items()
        if any(repr(self._page_index.find_page(path, job.source.name)) != page for path, page in lookups):
            return None
        if manifest.frame_key == job.frame.cache_key:
            return manifest
        manifest = manifest._replace(frame_key=job.frame.cache_key)
        try:
            return self._rerender_frame(job, manifest, self._previous_build.store)
        except ContentError:  # a template fails; rendering the page reports it
            return None

    def _rerender_frame(self, job: RenderJob, manifest: PageManifest, store: OutputStore) -> PageManifest:
        outputs, bodies = dict(manifest.output_digests), {}
        for url_path, body in manifest.serialized_bodies.items():
            values = frames.deserialize_body(body, store.read_file(url_path).decode())
            page = frames.PageFrameRenderer(self._course).render_page(job, url_path, values)
            self._site.add_file(url_path, page.encode())
            outputs[url_path], bodies[url_path] = self._site.digests[url_path], frames.serialize_body(values, page)
        return manifest._replace(output_digests=outputs, serialized_bodies=bodies)

    @cached_property
    def _page_index(self) -> PageIndex:
        return PageIndex(self._course)
