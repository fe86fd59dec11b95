"""Builds the search index by running Pagefind on the rendered pages."""

import html
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from pagefind_bin_extended import get_executable  # the plain build cannot segment Chinese or Japanese

from tallybook.backends.html.jobs import PageManifest
from tallybook.course.content_directory import hash_bytes
from tallybook.course.discovery import Course
from tallybook.diagnostics import ContentError
from tallybook.site.pages import PreviousBuild, Site

INDEX_DIRECTORY = "pagefind"
_ROOT_TAG = "tallybook-page"
_EXCLUDED_SELECTORS = "math, figure table, .working, .legend"  # an excerpt would show the fraction 2/3 as 23


def is_index_file(url_path: str) -> bool:
    return url_path.startswith(f"{INDEX_DIRECTORY}/")


def add_search_index(site: Site, course: Course, previous_build: PreviousBuild | None) -> None:
    pages = {source.url_path: site.digests[source.url_path] for source in course.sources}
    key = hash_bytes(ascii(pages).encode())
    manifest = previous_build.find_reusable_manifest(key, course) if previous_build else None
    if manifest is None:
        contents = {
            url_path: content for url_path in pages if isinstance(content := site.pending_files.get(url_path), bytes)
        }
        if previous_build:
            contents |= {url_path: previous_build.store.read_file(url_path) for url_path in pages.keys() - contents}
        terms = {job.source.url_path: page.defined_terms for job, page in site.completed_jobs}
        files = _run_pagefind(
            {url_path: _annotate_defined_terms(contents[url_path], terms[url_path]) for url_path in pages}
        )
        site.pending_files |= files
        digests = {url_path: hash_bytes(content) for url_path, content in files.items()}
        manifest = PageManifest({}, digests, None, [], [], "")
    site.digests |= manifest.output_digests
    site.cache.manifests[key] = manifest


def _run_pagefind(pages: dict[str, bytes]) -> dict[str, bytes]:
    with TemporaryDirectory() as name:
        directory = Path(name)
        for url_path, content in pages.items():
            (directory / url_path).parent.mkdir(parents=True, exist_ok=True)
            (directory / url_path).write_bytes(content)
        # Run in the temporary directory, so that the author's pagefind.yml is not read.
        command = [str(get_executable()), "--site", ".", "--output-subdir", INDEX_DIRECTORY, "--keep-index-url"]
        command += ["--silent", "--root-selector", _ROOT_TAG, "--exclude-selectors", _EXCLUDED_SELECTORS]
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace", check=False)
        if result.returncode:
            raise ContentError(f"Pagefind could not index the site: {result.stderr.strip()}", "Set `search: false`.")
        return {
            path.relative_to(directory).as_posix(): path.read_bytes()
            for path in sorted((directory / INDEX_DIRECTORY).rglob("*"))
            if path.is_file() and "-ui." not in path.name and "highlight" not in path.name  # the theme has its own UI
        }


def _annotate_defined_terms(page: bytes, terms: Sequence[str]) -> bytes:
    """List `terms` so that search.js ranks their page first. Wrapping `page` needs no knowledge of its markup."""
    content = html.escape(" | ".join(" ".join(term.lower().split()) for term in terms))
    # Metadata, because Pagefind writes filters in a nondeterministic order.
    meta_tag = f'<meta data-pagefind-meta="defines[content]" content="{content}">'
    return f"<{_ROOT_TAG}>{meta_tag}".encode() + page + f"</{_ROOT_TAG}>".encode()
