"""The files that one page reads."""

import io
import os
from collections.abc import Callable
lazy import zipfile

from tallybook import limits
from tallybook.course.content_directory import ContentDirectory, enforce_size_limit, hash_bytes, resolve_relative_path
from tallybook.diagnostics import ContentError, quote_code

type ContentLoader = Callable[[], bytes]
"""Returns the bytes that have the recorded digest, or raises `FileChangedError`."""


class FileChangedError(ContentError):
    """A file no longer has its recorded digest. This error must never be cached under that digest."""


class PageInputs:
    """Records the digest of each file that the page `source` reads, for cache invalidation."""

    def __init__(self, directory: ContentDirectory, source: str) -> None:
        self.directory, self.source = directory, source
        self.digests: dict[str, str] = {}

    def register_file(self, relative_path: str) -> str:
        """Record a dependency on `relative_path`, and return its name in the content directory."""
        name = self.directory.resolve_name(relative_path, self.source)
        self.digests.setdefault(name, self.directory.get_digest(name))
        return name

    def register_data_file(self, relative_path: str) -> tuple[str, ContentLoader]:
        """Like `register_file`, but also return a loader for the content.

        The name of a Parquet directory ends in `/`, and its content is a ZIP archive of its part files.
        """
        directory = resolve_relative_path(relative_path, self.source) + "/"
        if os.path.isdir(self.directory.root / directory) and (parts := self.directory.list_parquet_parts(directory)):
            return directory, self._register_parquet_directory(directory, parts)
        name = self.directory.resolve_name(relative_path, self.source)
        preloaded = []  # the loader returns this first, so that a new file is read and hashed only once
        if name not in self.directory.digests and (content := self._try_read(name)) is not None:
            self.directory.digests[name] = hash_bytes(content)
            preloaded.append(content)
        self.digests.setdefault(name, self.directory.get_digest(name))  # reports an unreadable or oversized file
        return name, lambda: preloaded.pop() if preloaded else self._read_verified(name)

    def _register_parquet_directory(self, directory: str, parts: list[str]) -> ContentLoader:
        if (self.directory.root / directory / "_delta_log").exists():
            message = f"{quote_code(directory)} is a Delta table, whose part files may include deleted rows"
            raise ContentError(message, "Export its current rows as plain Parquet.")
        enforce_size_limit(directory, sum(self.directory.get_file_size(directory + part) for part in parts))
        self.digests[directory] = self.directory.get_digest(directory)
        self.digests |= {directory + part: self.directory.get_digest(directory + part) for part in parts}

        def read_archive() -> bytes:
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as archive:
                for part in parts:
                    archive.writestr(part, self._read_verified(directory + part))
            return buffer.getvalue()

        return read_archive

    def _try_read(self, name: str) -> bytes | None:
        try:
            path = self.directory.get_real_path(name)
            return path.read_bytes() if path.stat().st_size <= limits.MAX_DATA_FILE_BYTES else None
        except ContentError, OSError:
            return None

    def _read_verified(self, name: str) -> bytes:
        if (content := self._try_read(name)) is not None and hash_bytes(content) == self.digests[name]:
            return content
        message = f"{quote_code(name)} changed while the build was reading it"
        raise FileChangedError(message, "Build again when it has been written in full.")
