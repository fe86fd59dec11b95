"""The content directory. Lessons cannot read files outside it."""

import hashlib
import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
lazy from difflib import get_close_matches

from tallybook import limits
from tallybook.course.filenames import get_stem, is_lesson_or_settings
from tallybook.diagnostics import ContentError, SourceLocation, find_closest_match, quote_code
lazy from tallybook.course.drafts import is_draft_file


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_file(path: Path | str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(2**16):  # `hashlib.file_digest` zeroes 256 kB per call, which dominates a small file
            digest.update(chunk)
    return digest.hexdigest()


def list_visible_files(root: Path) -> list[str]:
    """Return the sorted POSIX paths, relative to `root`, of all non-hidden files under it."""
    paths: list[str] = []
    for path, directories, names in os.walk(root):
        directories[:] = [name for name in directories if not name.startswith(".")]
        prefix = "".join(part + "/" for part in Path(path).relative_to(root).parts)
        paths += [prefix + name for name in names if not name.startswith(".")]
    return sorted(paths)


def resolve_relative_path(relative_path: str, source_name: str) -> str:
    """Resolve `relative_path` against the file `source_name`, or against the content root if it starts with `/`.

    The result may be outside the content root.
    """
    path = posixpath.join(posixpath.dirname(source_name), relative_path.replace("\\", "/"))
    return posixpath.normpath(path.lstrip("/"))


def enforce_size_limit(name: str, size_bytes: int) -> None:
    if size_bytes > limits.MAX_DATA_FILE_BYTES:
        message = f"{quote_code(name)} is larger than the limit of {limits.MAX_DATA_FILE_BYTES // 2**30} GiB"
        raise ContentError(message, "Keep only the rows and columns that the lesson needs.")


class MissingFileError(ContentError):
    def __init__(self, message: str, suggested_path: str | None, base_hint: str) -> None:
        super().__init__(message, f"Did you mean `{suggested_path}`? {base_hint}" if suggested_path else base_hint)
        self.suggested_path, self.base_hint = suggested_path, base_hint


class ContentDirectory:
    """File access for one build. A file's `name` is its POSIX path relative to `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_root = os.path.realpath(root)
        self._display_prefix = str(root / "x")[:-1]
        self.digests: dict[str, str] = {}
        """The digest of each file when this build first read it."""
        self._similar_files: dict[str, list[str]] = {}

    def get_display_path(self, name: str) -> str:
        """Return the path of `name` for diagnostics, relative to the working directory."""
        return self._display_prefix + name.replace("/", os.sep)

    def get_location(self, name: str) -> SourceLocation:
        return SourceLocation(self.get_display_path(name))

    def resolve_name(self, relative_path: str, source_name: str) -> str:
        """Return the name of the file at `relative_path`. A suggested path has the same base as `relative_path`."""
        name = resolve_relative_path(relative_path, source_name)
        base = None if relative_path.startswith("/") else posixpath.dirname(source_name)
        if re.match(r"[A-Za-z]:|\.\.(/|$)", name) or re.match(r"[A-Za-z]:", relative_path):
            base_hint = "The file must be in the content directory. Give its path from this file, or from `/`."
            message = f"{quote_code(relative_path)} is outside the content directory"
            raise MissingFileError(message, self._suggest_path(name, source_name, base), base_hint)
        try:
            self.get_real_path(name)
        except MissingFileError as error:
            suggested_path = self._suggest_path(name, source_name, base)
            raise MissingFileError(error.message, suggested_path, error.base_hint) from None
        return name

    def get_real_path(self, name: str) -> Path:
        try:
            real_path = Path(os.path.realpath(self.root / name))
            exists = real_path.is_file()
        except OSError, ValueError:
            raise ContentError(f"invalid path {quote_code(name)}", "Check it for control characters.") from None
        if not real_path.is_relative_to(self._real_root):
            message = f"{quote_code(name)} is a symlink to outside the content directory"
            raise ContentError(message, "Replace it with the file.")
        if not exists and os.path.islink(self.root / name):
            raise ContentError(f"{quote_code(name)} is a broken symlink", "Replace it with the file.")
        if not exists:
            base_hint = "Paths are relative to the file that they are in. A leading `/` is the content directory."
            raise MissingFileError(f"there is no file {quote_code(name)} in the content directory", None, base_hint)
        return real_path

    def get_digest(self, name: str) -> str:
        """A `name` that ends in `/` is a Parquet directory, whose digest covers its part files and their names."""
        if name not in self.digests and name.endswith("/"):
            parts = [(part, self.get_digest(name + part)) for part in self.list_parquet_parts(name)]
            self.digests[name] = hash_bytes(ascii(parts).encode())
        if name not in self.digests:
            path = self.get_real_path(name)
            enforce_size_limit(name, path.stat().st_size)
            try:
                self.digests[name] = hash_file(path)
            except OSError as error:
                raise ContentError(f"cannot read {quote_code(name)}: {error.strerror}") from None
        return self.digests[name]

    def list_parquet_parts(self, directory: str) -> list[str]:
        """List the part files under `directory`, relative to it. Spark's metadata and staging names start with `_`."""
        path = Path(os.path.realpath(self.root / directory))
        names = list_visible_files(path) if path.is_relative_to(self._real_root) else []
        return [name for name in names if name.endswith(".parquet") and "/_" not in f"/{name}"]

    def get_file_size(self, name: str) -> int:
        """Return the size in bytes, or 0 if `name` is unreadable. The reader reports that error."""
        try:
            return os.path.getsize(os.path.join(self.root, name))
        except OSError:
            return 0

    @cached_property
    def files(self) -> list[str]:
        return list_visible_files(self.root)

    def _suggest_path(self, name: str, source_name: str, base: str | None) -> str | None:
        """Return the path of a file with the same or a similar stem and an equivalent extension.

        The path is relative to the directory `base`, or a root path if `base` is None.
        Lessons, settings and drafts are excluded: following the suggestion would publish their source.
        """
        basename = posixpath.basename(name)
        if basename not in self._similar_files:  # cached, since every lesson may reference one moved file
            extension_key = _get_extension_key(basename)
            stems = {
                path: get_stem(path) or posixpath.basename(path)
                for path in self.files
                if _get_extension_key(path) == extension_key and path.isprintable() and not is_lesson_or_settings(path)
            }
            match = find_closest_match(get_stem(basename) or basename, stems.values())
            self._similar_files[basename] = [
                path
                for path, stem in stems.items()
                if stem == match and not os.path.islink(self.root / path) and not is_draft_file(self.root / path)
            ]
        candidates = [path for path in self._similar_files[basename] if path != source_name]
        closest = get_close_matches(name, candidates, n=1, cutoff=0)
        if not closest:
            return None
        return "/" + closest[0] if base is None else posixpath.relpath("/" + closest[0], "/" + base)


def _get_extension_key(name: str) -> set[str]:
    """Return a key that is equal for all image extensions, and for anagrams such as `.csv` and `.cvs`."""
    extension = posixpath.splitext(name)[1].lower()
    return set(".png" if extension in (".jpg", ".jpeg", ".gif", ".svg", ".webp") else extension)
