"""Preview state: the last valid site, and the current diagnostics."""

import os
import threading
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from markupsafe import escape

from tallybook import console
from tallybook.course.content_directory import hash_bytes
from tallybook.course.discovery import NOT_FOUND_URL_PATH, Course, discover_course, find_content_root
from tallybook.diagnostics import ContentError, Diagnostics, SourceLocation
from tallybook.loading.lesson_cache import ACTIVE_LESSON_CACHE, LessonCache
from tallybook.serve.redirects import SourcePages, compute_redirects, list_source_pages
from tallybook.serve.source_cache import SourceCache
from tallybook.site import search
from tallybook.site.assembly import assemble_site
from tallybook.site.pages import PreviousBuild, ProgressReporter, Site
from tallybook.site.single_page_rebuild import rebuild_single_page

_MISSING_FILE_TIMEOUT_SECONDS = 1.0
"""Some editors save by moving or deleting the file and then creating it again."""
_MISSING_FILE_POLL_SECONDS = 0.01


class ReloadStatus(NamedTuple):
    """The JSON response to reload.js's long poll."""

    version: str
    url_path: str
    """The polling page's current URL path, after redirects."""
    heading: str
    diagnostics: str
    has_errors: bool
    diagnostics_digest: str
    """The client sends this back in its next poll."""


class Preview:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._site = Site()
        self._source_cache, self._lesson_cache = SourceCache(), LessonCache()
        self._course: Course | None = None
        self._files: dict[str, bytes] = {}
        self._source_names: set[str] = set()
        """The sources found by the last discovery, even if that build failed."""
        self._source_pages: dict[str, SourcePages] = {}
        self._redirects: dict[str, str] = {}
        self._rebuild_condition = threading.Condition()  # held during a rebuild, so a request waits for the new page
        self.diagnostics = Diagnostics()
        self.watched_directories = [find_content_root(path)]
        self.version = ""

    def has_file(self, url_path: str, digest: str) -> bool:
        return self._site.digests.get(url_path) == digest

    def read_file(self, url_path: str) -> bytes:
        return self._files[url_path]

    def rebuild_site(self, changed_paths: Collection[str], progress: ProgressReporter | None = None) -> bool:
        """Rebuild, and return whether the site's version or its diagnostics changed."""
        with self._rebuild_condition, ACTIVE_LESSON_CACHE.set(self._lesson_cache):
            old_state = (self.version, self.diagnostics)
            diagnostics, location = Diagnostics(), SourceLocation(str(self._path))
            self._source_cache.invalidate_paths(changed_paths)
            try:
                if self._try_single_page_rebuild(changed_paths):
                    diagnostics += self.diagnostics
                elif self._path.exists():
                    self._run_full_build(diagnostics, progress)
                else:
                    diagnostics.add_error(location, "this path no longer exists", "Restore it, or restart.")
            except (OSError, ContentError) as error:  # a file was deleted mid-build; the next save rebuilds
                diagnostics.add_error(location, f"the content could not be read: {error}")
            self.diagnostics = diagnostics.sort_unique()
            self._rebuild_condition.notify_all()
            return (self.version, self.diagnostics) != old_state

    def get_file(self, url_path: str) -> tuple[bytes | None, str]:
        """Return the content at `url_path`, or None, and the site's version."""
        with self._rebuild_condition:
            course = self._course
            needs_index = search.is_index_file(url_path) and url_path not in self._files
            if needs_index and course and course.settings.search:  # built on demand: too slow for every save
                published = course.exclude_sources(course.drafts)
                search.add_search_index(self._site, published, PreviousBuild(self._site.cache, self))
                self._store_files(self._site)
            content = self._files.get(url_path)
            if content and url_path == NOT_FOUND_URL_PATH and course and course.settings.url:
                # The 404 page links to the production URL.
                content = content.replace(f'="{escape(course.settings.url)}'.encode(), b'="/')
            return content, self.version

    def wait_for_reload_status(
        self, url_path: str, version: str, diagnostics_digest: str, timeout: float
    ) -> ReloadStatus:
        """Block until `version` or `diagnostics_digest` is out of date, or for `timeout` seconds."""

        def has_changed() -> bool:
            status = self._get_reload_status(url_path)
            return status.version != version or status.diagnostics_digest != diagnostics_digest

        with self._rebuild_condition:
            self._rebuild_condition.wait_for(has_changed, timeout)
            return self._get_reload_status(url_path)

    def _get_reload_status(self, url_path: str) -> ReloadStatus:
        errors_first = sorted(self.diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
        text = "\n\n".join(diagnostic.format_text() for diagnostic in errors_first)
        has_errors = bool(self.diagnostics.error_count)
        heading = f"{'Not built' if has_errors else 'Built'}: {console.summarize_diagnostics(self.diagnostics)}."
        url_path = url_path if url_path in self._files else self._redirects.get(url_path, url_path)
        digest = hash_bytes(text.encode()) if text else ""
        return ReloadStatus(self.version, url_path, heading, text, has_errors, digest)

    def _run_full_build(self, diagnostics: Diagnostics, progress: ProgressReporter | None) -> None:
        course = self._discover_course(diagnostics)
        theme_paths = [course.theme_directory] if course.theme_directory else course.theme_search_paths
        self.watched_directories = [course.directory.root, *theme_paths]
        previous_build = PreviousBuild(self._site.cache, self)
        course, site = assemble_site(
            course, previous_build, diagnostics, progress, self._source_cache.read_source, include_drafts=True
        )
        if not diagnostics.error_count:
            self._activate_site(course, site)

    def _discover_course(self, diagnostics: Diagnostics) -> Course:
        """Discover the course. If a source has disappeared, wait for it to reappear, and discover again."""
        discovery_diagnostics = Diagnostics()
        course = discover_course(self._path, discovery_diagnostics)
        if missing_names := self._source_names - {source.name for source in course.sources}:
            _wait_for_files([course.directory.root / name for name in missing_names])
            course = discover_course(self._path, diagnostics)
        else:
            diagnostics.extend(discovery_diagnostics)
        self._source_names = {source.name for source in course.sources if source.name}
        return course

    def _try_single_page_rebuild(self, changed_paths: Collection[str]) -> bool:
        """Return whether the fast path applied. The watcher's rescan later triggers a full build."""
        course, paths = self._course, set(changed_paths)
        if not course or self.diagnostics.error_count or len(paths) != 1:
            return False
        path = paths.pop()
        name = path.removeprefix(os.path.realpath(course.directory.root) + os.sep).replace(os.sep, "/")
        if os.path.islink(path) or all(source.name != name for source in course.sources):
            return False
        try:
            site = rebuild_single_page(course, self._site, name, self._source_cache.read_source(course, name))
        except OSError, ContentError:  # the full build reports the error
            return False
        if site:
            self._activate_site(course, site)
        return site is not None

    def _activate_site(self, course: Course, site: Site) -> None:
        source_pages = list_source_pages(site, self._source_cache)
        moves = compute_redirects(self._source_pages, source_pages)
        self._redirects = {old: moves.get(new, new) for old, new in self._redirects.items()} | moves
        self._source_pages = source_pages
        self._store_files(site)
        self._course = course
        self.version = hash_bytes("".join(sorted(map("".join, site.digests.items()))).encode())

    def _store_files(self, site: Site) -> None:
        files = {}
        for url_path, content in site.pending_files.items():
            files[url_path] = content if isinstance(content, bytes) else content.read_bytes()
            if isinstance(content, Path):  # it may have changed since it was hashed
                site.digests[url_path] = hash_bytes(files[url_path])
        self._files = {path: files[path] if path in files else self._files[path] for path in site.digests}
        self._site, site.pending_files = site, {}


def _wait_for_files(paths: list[Path]) -> None:
    deadline = time.monotonic() + _MISSING_FILE_TIMEOUT_SECONDS
    while not all(path.exists() for path in paths) and time.monotonic() < deadline:
        time.sleep(_MISSING_FILE_POLL_SECONDS)
