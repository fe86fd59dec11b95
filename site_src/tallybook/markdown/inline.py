"""Resolves the inline tokens of a paragraph, heading or table cell: value references, math, links and footnotes."""

import re
from copy import copy
from itertools import islice, pairwise
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token

from tallybook import limits
from tallybook.course.localization import has_rtl_letter
from tallybook.course.translations import Translations
from tallybook.diagnostics import ContentError, Diagnostics
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.formatting.interval_text import NamedInterval, describe_intervals
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.prose_lint.metric_mentions import convert_tex_to_prose
from tallybook.lesson.prose_lint.stale_numbers import StaleNumberChecker
from tallybook.lesson.resolution.values import FormattedReference, format_reference, is_reference_in_math
from tallybook.markdown.citations import CitationRegistry
from tallybook.markdown.deferred import DeferredHtml
from tallybook.markdown.figure_numbers import FigureNumbers
from tallybook.markdown.footnotes import FootnoteRegistry
from tallybook.markdown.links import LinkResolver
from tallybook.markdown.masking import unmask_text, unmask_url
from tallybook.markdown.math import MathRenderer
from tallybook.markdown.parser import MARKDOWN_PARSER
from tallybook.markdown.plain_text import extract_plain_text, find_bold_terms
from tallybook.markdown.source_map import InlinePosition, SnippetOccurrence
from tallybook.markdown.syntax_errors import find_syntax_errors
from tallybook.schema.parsers import split_reference
lazy from tallybook.lesson.prose_lint.undefined_values import is_pinned_undefined

_LITERAL_BRACES_HINT = "For literal braces, use `backticks`."
_STRING_LITERAL_PATTERN = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)')\s*""")
_UNSIGNED_NUMBER_PATTERN = re.compile(r"\d+(?:[.,]\d+)*")
"""The bidirectional algorithm never reorders these, and isolating them would reverse `{{ a }}/{{ b }}`."""


class InlineResolver:
    def __init__(
        self,
        lesson: Lesson | None,
        links: LinkResolver,
        translations: Translations,
        diagnostics: Diagnostics,
        is_export: bool,
    ) -> None:
        self._lesson, self._links, self._diagnostics, self._is_export = lesson, links, diagnostics, is_export
        self.environment: dict[str, Any] = {"is_lesson": lesson is not None}
        self._translations = translations
        self.deferred = DeferredHtml()
        self.math_renderer = MathRenderer(self.deferred, diagnostics, emits_latex=is_export)
        self.footnotes = FootnoteRegistry(translations, self.deferred, diagnostics)
        self.citations = CitationRegistry(links, translations, self.deferred)
        self.figure_numbers = FigureNumbers(links, translations, self.deferred)
        self.defined_terms: list[str] = []
        self.sample_reference_count = 0
        self._stale_number_checker = StaleNumberChecker(lesson) if lesson else None
        self._has_leakage = False
        self._intervals: list[NamedInterval] = []
        self.recorded_references: dict[str, FormattedReference] | None = None
        self._is_fork = False

    def fork(self, lesson: Lesson, diagnostics: Diagnostics) -> InlineResolver:
        fork = copy(self)
        fork._lesson, fork._diagnostics, fork._is_fork, fork.defined_terms = lesson, diagnostics, True, []
        fork.math_renderer, fork.footnotes = self.math_renderer.fork(diagnostics), self.footnotes.fork(diagnostics)
        fork._stale_number_checker = StaleNumberChecker(lesson)
        return fork

    def resolve_children(self, parent: Token, start: InlinePosition, headers: tuple[str, ...] = ()) -> None:
        """Fill in the `meta` of each child of `parent`. `headers` are a table cell's column and row headers."""
        self._lint_text(parent, start, headers)
        children, is_link_hidden = parent.children or [], False
        has_rtl_text = has_rtl_letter(parent.content)
        self._convert_empty_links(children, start)
        for token in children:
            if token.type == "link_open":
                token.hidden = is_link_hidden = not self._resolve_link(token, start)
            elif token.type == "link_close":
                token.hidden = is_link_hidden
            elif "offset" in token.meta:
                self._resolve_token(token, start)
            if token.type == "reference" and (
                self._translations.is_rtl or has_rtl_text or has_rtl_letter(token.meta["text"])
            ):
                token.meta["is_bidi_isolated"] = not _UNSIGNED_NUMBER_PATTERN.fullmatch(token.meta["text"])
        self.defined_terms += find_bold_terms(children)
        has_leakage, self._has_leakage = self._has_leakage, False  # one badge, however many values leak
        if "is_math_block" in parent.meta and children[0].type == "display_math":
            children[0].type, children[0].meta["has_leakage"] = "block_math", has_leakage
        elif has_leakage:
            children.append(Token("leakage_badge", "", 0))
        if self._intervals and (notes := describe_intervals(self._intervals, self._translations)):
            children.append(Token("interval_note", "", 0, content=" ".join(notes)))
        self._intervals = []

    def _convert_empty_links(self, tokens: list[Token], start: InlinePosition) -> None:
        """Convert each `[](#ID)` of a lesson to a figure reference, and warn about any other link without text."""
        for opening, closing in pairwise(tokens):
            if opening.type != "link_open" or closing.type != "link_close":
                continue
            target = unquote(str(opening.attrs["href"]))
            if self._lesson and target.startswith("#"):
                opening.type, opening.content, closing.type = "figure_reference", target[1:], "text"
            else:
                position = start.add_offset(opening.meta.get("offset", 0))
                self._diagnostics.add_warning(position, "this link has no text", "Write it between the brackets.")

    def _lint_text(self, parent: Token, start: InlinePosition, headers: tuple[str, ...]) -> None:
        if self._stale_number_checker and start.inline_map.source_map.is_claim:
            text = extract_literal_text(parent)
            stale_numbers = self._stale_number_checker.find_stale_numbers(text, headers)
            for stale in islice(stale_numbers, limits.MAX_DIAGNOSTICS_PER_FILE):
                position = SnippetOccurrence(start, stale.text, text.count(stale.text, 0, stale.start))
                self._diagnostics.add_warning(position, stale.message, stale.hint)
        for snippet, message, hint in find_syntax_errors(parent, self._lesson):
            self._diagnostics.add_error(SnippetOccurrence(start, snippet), message, hint)

    def _resolve_token(self, token: Token, start: InlinePosition) -> None:
        source, position = unmask_text(token.content), start.add_offset(token.meta["offset"])
        match token.type:
            case "reference":
                token.meta["text"] = self._format_reference(source, position)
            case "inline_math" | "display_math":
                self._resolve_math(token, source, position)
            case "image":
                self._resolve_image(token, start)
            case "footnote_mark":
                self._resolve_footnote_reference(token, source, position)
            case "inline_footnote":
                self._resolve_inline_footnote(token, position)
            case "citation":
                with self._diagnostics.collect_errors(position):
                    token.meta["text"], token.meta["html"] = self.citations.add_citation(source, token.meta["form"])
            case "figure_reference":
                with self._diagnostics.collect_errors(position):
                    token.meta["text"], token.meta["html"] = self.figure_numbers.add_reference(source)
            case "unclosed_reference":
                hint = f"Close it with `}}}}`. {_LITERAL_BRACES_HINT}"
                self._diagnostics.add_error(position, "this `{{` is never closed", hint)
            case "unclosed_comment":
                hint = "Close it with `-->` in the same Markdown block. For literal text, use `backticks`."
                self._diagnostics.add_error(position, "this comment is never closed", hint)

    def _format_reference(self, source: str, position: InlinePosition) -> str:
        """Return the text for `{{source}}`, or "0" after reporting an error."""
        if literal := _STRING_LITERAL_PATTERN.fullmatch(source):
            return literal[1] or literal[2] or ""
        with self._diagnostics.collect_errors(position):
            if (lesson := self._lesson) is None:
                raise ContentError("`{{ }}` references are valid only in a lesson", _LITERAL_BRACES_HINT)
            source = source.replace("\\|", " |")
            try:
                reference = format_reference(lesson, source)
            except ContentError as error:
                if error.origin is None and error.offset is not None:
                    error.origin = position.add_offset(len("{{") + error.offset)
                raise
            expression, is_claim = reference.undefined_expression, position.inline_map.source_map.is_claim
            if expression and is_claim and not is_pinned_undefined(lesson, parse_expression(expression)):
                self._diagnostics.add_warning(
                    position,
                    f"`{expression}` is undefined, so this sentence prints “{reference.text}” in place of a number",
                    "Remove that stop from `try`, or show the value in a figure, which gives the reason."
                    if self._is_fork
                    else f"If that is intended, add `{expression} is undefined` under `expect`. Otherwise fix the "
                    f"rows or the sentence; with `sample`, the claim `{expression} is defined` rejects such draws.",
                )
            if lesson.sample_dependent_names:
                self.sample_reference_count += lesson.is_sample_dependent(parse_expression(split_reference(source)[0]))
            if self.recorded_references is not None:
                self.recorded_references[source] = reference
            self._has_leakage = self._has_leakage or reference.peeked
            if reference.bootstrap_interval is not None:
                self._intervals = [*self._intervals, ("", reference.bootstrap_interval)]
            return reference.text
        return "0"

    def _resolve_math(self, token: Token, tex: str, position: InlinePosition) -> None:
        texts: dict[str, str] = {}

        def resolve_reference(source: str, offset: int) -> str | None:
            if _STRING_LITERAL_PATTERN.fullmatch(source) or is_reference_in_math(self._lesson, source):
                texts[source] = self._format_reference(source, position.add_offset(offset))
            return texts.get(source)

        is_display = token.type == "display_math"
        token.meta["formula"] = self.math_renderer.render_formula(tex, is_display, position, resolve_reference)
        token.meta["text"] = re.sub(r"\{\{([^{}]*)\}\}", lambda match: texts.get(match[1], match[0]), tex)

    def _resolve_link(self, token: Token, start: InlinePosition) -> bool:
        """Rewrite `href`. Return False if the target is invalid or is not built."""
        position = start.add_offset(token.meta.get("offset", 0))
        with self._diagnostics.collect_errors(position):
            if (url := self._links.resolve_link(unmask_url(str(token.attrs["href"])), position)) is not None:
                token.attrs["href"] = url
                return True
        return False

    def _resolve_image(self, token: Token, start: InlinePosition) -> None:
        for child in token.children or ():
            if "offset" in child.meta:
                self._resolve_token(child, start.add_offset(token.meta["text_offset"]))
        token.children = [Token("text", "", 0, content=extract_plain_text(token.children or ()))]
        with self._diagnostics.collect_errors(start.add_offset(token.meta["offset"])):
            token.attrs["src"] = self._links.resolve_image(unmask_url(str(token.attrs["src"])))

    def _resolve_footnote_reference(self, token: Token, label: str, position: InlinePosition) -> None:
        token.meta["is_first"] = label not in self.footnotes.references
        token.meta["number"] = self.footnotes.add_reference(label, position)
        if self._is_export:
            token.meta["inline_note"] = self.deferred.add_placeholder(
                lambda: self.footnotes.render_inline_note(label), is_footnote=True
            )

    def _resolve_inline_footnote(self, token: Token, position: InlinePosition) -> None:
        label = f" {token.content}"  # explicit labels have no spaces; identical inline footnotes share a number
        self._resolve_footnote_reference(token, label, position)
        if token.meta["is_first"]:
            has_leakage, self._has_leakage = self._has_leakage, False
            [inline] = MARKDOWN_PARSER.parseInline(token.content, self.environment)
            self.resolve_children(inline, position)
            paragraph = [Token("paragraph_open", "p", 1), inline, Token("paragraph_close", "p", -1)]
            self.footnotes.add_definition(label, paragraph, position)
            self._has_leakage = has_leakage


def extract_literal_text(inline: Token) -> str:
    """Return the text for the stale-number check, with `…` in place of code spans and value references."""
    return unmask_text("".join(map(_extract_token_literal_text, inline.children or ())))


def _extract_token_literal_text(token: Token) -> str:
    if token.type == "text":
        return token.content
    if token.type.endswith("math"):
        return convert_tex_to_prose(token.content)
    return " " if token.type.endswith("break") else "…" if token.content and "footnote" not in token.type else ""
