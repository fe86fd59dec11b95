"""Renders a theme's Jinja templates, and reports their errors with file and line."""

import operator
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any
lazy import traceback

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from tallybook.course.content_directory import hash_bytes
from tallybook.course.localization import strip_isolates
from tallybook.course.program_digest import compute_program_digest
from tallybook.course.theme import Theme
from tallybook.course.translations import Translations
from tallybook.diagnostics import ContentError, SourceLocation
from tallybook.expressions.formatter import needs_parentheses
from tallybook.lesson.formatting.number_formats import capitalize_first_letter
from tallybook.markdown.links import build_href
from tallybook.template_text import TEXT_NODE_FILTER, TextNodeExtension, localize_text_node


class _TemplateBytecodeCache(jinja2.FileSystemBytecodeCache):
    """Bytecode is executable, so it is stored in Jinja's temporary directory, which only this user can write to."""

    def __init__(self, prefix: str, version: str) -> None:
        super().__init__(pattern=f"{prefix}-%s.cache")
        self._version = version

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return super().get_cache_key(name)  # one file per template name, for any number of themes

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._version + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a corrupt file can raise any exception; treat it as a cache miss
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _create_bytecode_cache(theme: Theme, has_lesson_words: bool) -> _TemplateBytecodeCache | None:
    """The cache version covers what bytecode embeds: template paths and filter results."""
    paths = [document.path for document in theme.templates.values()]
    version = hash_bytes(ascii((compute_program_digest(), theme.digest, theme.translations.is_rtl, paths)).encode())
    try:
        return _TemplateBytecodeCache("tallybook-words" if has_lesson_words else "tallybook", version)
    except OSError, RuntimeError:  # no private temporary directory
        return None


def _prevent_constant_folding(function: Callable[..., object]) -> Callable[..., object]:
    """Keep the results of the filter `function` out of bytecode, which lessons with different `words` share."""
    return jinja2.pass_context(lambda _, /, *arguments, **values: function(*arguments, **values))


class _JinjaEnvironment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Return a plain dict: the globals are constant, and Jinja's ChainMap is slow to copy for each block."""
        return {**self.globals, **(d or {})}


class TemplateRenderer:
    def __init__(self, theme: Theme, translations: Translations) -> None:
        self._documents = theme.templates
        has_lesson_words = translations != theme.translations
        self._environment = _JinjaEnvironment(
            loader=jinja2.FunctionLoader(self._load_source),
            extensions=[TextNodeExtension],
            autoescape=jinja2.select_autoescape(["html", "xml"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            cache_size=-1,
            bytecode_cache=_create_bytecode_cache(theme, has_lesson_words),
            optimized=False,  # the optimizer costs more compile time than it saves
        )
        self._environment.globals |= {"assets": frozenset(theme.static_files)}
        say, localize = translations.translate, partial(localize_text_node, translations)
        self._environment.filters |= {
            "say": _prevent_constant_folding(say) if has_lesson_words else say,
            TEXT_NODE_FILTER: _prevent_constant_folding(localize) if has_lesson_words else localize,
            "capitalised": capitalize_first_letter,
            "link": build_href,
            "needs_parentheses": needs_parentheses,
            "python": repr,
            "remembered": lru_cache(maxsize=4096)(operator.call),  # memoizes a macro call
        }

    def render_template(self, name: str, /, **variables: object) -> Markup:
        try:
            text = self._environment.get_template(name).render(variables)
            return Markup(strip_isolates(text) if name.endswith(".py.jinja") else text)
        except Exception as error:  # a theme's expression can raise anything
            frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            documents_by_path = {document.path: document for document in self._documents.values()}
            path, line = next(
                ((path, line or 1) for path, line in reversed(frames) if path in documents_by_path), ("", 0)
            )
            if not path:
                raise
            line_text = "".join(documents_by_path[path].text.split("\n")[line - 1 : line])
            reason = f"there is no template called {error}" if isinstance(error, jinja2.TemplateNotFound) else error
            hint = "Compare it with the default theme's template, which shows the available variables."
            raise ContentError(
                f"this template fails: {reason}", hint, SourceLocation.from_line(path, line, 1, line_text)
            ) from None

    def require_template_variable(self, name: str, variable: str, feature: str) -> None:
        """Raise if the template `name` ignores `variable`, as a theme's copy of an older template does."""
        if variable not in (document := self._documents[name]).text:
            hint = f"Update it from the default theme's `{name}`, or delete it."
            raise ContentError(f"{document.path} does not support {feature}", hint)

    def _load_source(self, name: str) -> tuple[str, str, None] | None:
        document = self._documents.get(name)
        return (document.text, document.path, None) if document else None


_get_cached_renderer = lru_cache(maxsize=8)(TemplateRenderer)


def get_template_renderer(theme: Theme, translations: Translations | None = None) -> TemplateRenderer:
    """`translations` are a lesson's, and default to the theme's."""
    return _get_cached_renderer(theme, translations or theme.translations)
