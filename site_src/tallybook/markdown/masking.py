"""Preprocesses Markdown before parsing.

markdown-it splits blocks and table cells before it parses inline content. So comments are stripped, and the newlines,
pipes and spaces inside a formula, value reference or path are replaced with placeholders until rendering.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from tallybook.documents.nodes import compute_line_offsets
from tallybook.markdown.math_delimiters import (
    MathSpan,
    get_line_prefix,
    is_alone_on_line,
    is_at_line_end,
    is_at_line_start,
    match_math_span,
)
from tallybook.markdown.parser import MARKDOWN_PARSER

_PIPE_PLACEHOLDER, _NEWLINE_PLACEHOLDER, _SPACE_PLACEHOLDER = "\ufdd0", "\ufdd1", "\ufdd2"  # noncharacters
_URL_ENCODED_SPACE_PLACEHOLDER = "%EF%B7%92"
_CODE_SPAN = r"(?P<code>(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?![ \t>]*(?:\n|```|[-*+] |\|)))+?(?<!`)(?P=ticks)(?!`))"
_COMMENT_OR_CODE = re.compile(rf"\\.|{_CODE_SPAN}|(?P<opening><!--)")
_MATH_OR_CODE = re.compile(rf"(?=[$\\`])(?:(?P<opening>\$|\\[(\[]|\\begin\{{)|\\.|{_CODE_SPAN})")
_NEXT_COMMENT = re.compile(r" *<!(?=--)")
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_REFERENCE = re.compile(r"\{\{[^{}\n]*\}\}")
_LINK_DESTINATION = r"(?<=\]\()(?![ <])(?:[^()\[\]\"\n]|\([^()\n]*\)){1,300}?\.[a-zA-Z]\w{0,7}(?=[)#]| +[\"'])"
_IMAGE_REFERENCE_DEFINITION = re.compile(
    r"^(\[(?!\^)[^\[\]\n]+\]: +)([^<\"\s][^\"\n]{0,300}\.(?:png|jpe?g|gif|svg|webp))$", re.MULTILINE
)
_TABLE_DELIMITER_ROW = r"[ \t>]*(?:\|[ \t]*)?:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*(?:\|[ \t]*)?"
_MAX_REPARSE_COUNT = 20


class CommentStrippedText(NamedTuple):
    text: str
    removed_offsets: list[tuple[int, int]]
    """For each comment: its offset in `text`, and the cumulative number of characters removed."""


class _CodeBlockIndex:
    """Tests whether an offset is in a code block. The text is parsed lazily, and only if it may contain one."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _code_mask(self) -> bytearray:
        mask, tokens = bytearray(len(self._text)), list[Token]()
        if re.search(r"```|~~~|    |\t", self._text):
            MARKDOWN_PARSER.block.parse(self._text, MARKDOWN_PARSER, {}, tokens)
            starts = compute_line_offsets(self._text)
            for token in tokens:
                if token.map and token.type in ("fence", "code_block"):
                    start, end = starts[token.map[0]], starts[token.map[1]]
                    mask[start:end] = b"\1" * (end - start)
        return mask

    def __contains__(self, index: int) -> bool:
        return bool(self._code_mask[index])


def strip_comments(text: str) -> CommentStrippedText:
    """Remove comments. One that fills its lines is removed with them, so it does not split a table or list."""
    if "<!--" not in text:
        return CommentStrippedText(text, [])
    parts: list[str] = []
    removals = []
    position = removed_count = 0
    for start, end in _find_comment_spans(text):
        if is_alone_on_line(text, start, end) and not get_line_prefix(text, start).strip(" \t>"):
            start, end = start - len(get_line_prefix(text, start)), text.find("\n", end) + 1 or len(text)
        elif is_at_line_start(text, start) and text.startswith(" ", end):
            end += 1
        parts.append(text[position:start])
        removals.append((start - removed_count, removed_count + end - start))
        position, removed_count = end, removals[-1][1]
    return CommentStrippedText("".join(parts) + text[position:], removals)


def _find_comment_spans(text: str) -> Iterator[tuple[int, int]]:
    code_blocks, position, reparse_count = _CodeBlockIndex(text), 0, 0
    while match := _COMMENT_OR_CODE.search(text, position):
        start, position = match.span()
        if start in code_blocks:
            position = start + len(match["ticks"] or match[0])
        elif match["opening"]:
            if (closing := text.find("-->", start + 2)) < 0:
                return
            position = closing + len("-->")
            while (adjacent := _NEXT_COMMENT.match(text, position)) and (
                closing := text.find("-->", adjacent.end())
            ) >= 0:
                position = closing + len("-->")
            yield start, position
            if (
                position - 1 in code_blocks and reparse_count < _MAX_REPARSE_COUNT
            ):  # the code block began inside the comment
                text = text[:start] + "x" * (position - start) + text[position:]
                code_blocks, reparse_count = _CodeBlockIndex(text), reparse_count + 1


def mask_markdown(text: str) -> str:
    """Insert placeholders. The result has the same length as `text`, so offsets are preserved."""
    if "\n" in text and ("$$" in text or "\\[" in text or "\\begin{" in text):
        text = _mask_display_math(text)
    if "|" in text:
        text = _REFERENCE.sub(lambda match: match[0].replace("|", _PIPE_PLACEHOLDER), text)
        text = _mask_pipes_in_tables(text) if "|" in text else text
    if "](" in text:
        text = re.sub(_LINK_DESTINATION, lambda match: match[0].replace(" ", _SPACE_PLACEHOLDER), text)
    if "]: " in text:
        text = _IMAGE_REFERENCE_DEFINITION.sub(lambda match: match[1] + match[2].replace(" ", _SPACE_PLACEHOLDER), text)
    return text


def unmask_text(text: str) -> str:
    return text.replace(_PIPE_PLACEHOLDER, "|").replace(_NEWLINE_PLACEHOLDER, "\n").replace(_SPACE_PLACEHOLDER, " ")


def unmask_url(url: str) -> str:
    return url.replace(_URL_ENCODED_SPACE_PLACEHOLDER, "%20")


def _mask_display_math(text: str) -> str:
    """Join each display formula into one line, so that a leading `-`, `+` or `>` does not start a block."""
    code_blocks, parts, position, copied_end = _CodeBlockIndex(text), [], 0, 0
    while match := _MATH_OR_CODE.search(text, position):
        start, position = match.span()
        if start in code_blocks:
            position = start + len(match["ticks"] or match[0])
        elif match["opening"] and (formula := match_math_span(text, start, len(text))):
            if "\n" not in formula.tex:
                position = formula.end
            elif formula.is_display and _is_math_block(text, start, formula):
                parts += [
                    text[copied_end:start],
                    _mask_math_block(text[start : formula.end], get_line_prefix(text, start)),
                ]
                position = copied_end = formula.end
    return "".join(parts) + text[copied_end:]


def _is_math_block(text: str, start: int, formula: MathSpan) -> bool:
    """Return False for unpaired `$$` delimiters in different paragraphs or table rows."""
    if _BLANK_LINE.search(formula.tex):
        return is_alone_on_line(text, start, formula.end)
    if formula.tex_start == start or is_at_line_start(text, start):
        return True
    return is_at_line_end(text, formula.tex_start) and is_at_line_start(text, formula.tex_start + len(formula.tex))


def _mask_math_block(formula: str, line_prefix: str) -> str:
    depth = line_prefix[: len(line_prefix) - len(line_prefix.lstrip(" \t>"))].count(">")
    quote_markers = re.compile(rf"\n(?:[ \t]*>){{0,{depth}}}")
    formula = quote_markers.sub(lambda match: _NEWLINE_PLACEHOLDER.ljust(len(match[0])), formula)
    return formula.replace("|", _PIPE_PLACEHOLDER)


def split_table_row(row: str) -> list[str]:
    """Split `row` into cells as markdown-it does."""
    cells = escapedSplit(row.strip().lstrip("> \t"))
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def count_delimiter_columns(line: str) -> int:
    """Return the column count if `line` is a table's delimiter row, otherwise 0."""
    return len(split_table_row(line)) if "|" in line and re.fullmatch(_TABLE_DELIMITER_ROW, line) else 0


def _mask_pipes_in_tables(text: str) -> str:
    """Mask pipes in math and code, only in rows whose cell count differs from the column count."""
    lines, column_count = text.split("\n"), 0
    for index, (line, next_line) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        column_count = count_delimiter_columns(next_line) or (column_count if line.strip() else 0)
        if column_count and ("$" in line or "`" in line or "\\" in line) and len(split_table_row(line)) != column_count:
            lines[index] = _mask_pipes_in_row(line)
    return "\n".join(lines)


def _mask_pipes_in_row(row: str) -> str:
    parts, position, copied_end = [], 0, 0
    while match := _MATH_OR_CODE.search(row, position):
        start, position = match.span()
        formula = match_math_span(row, start, len(row)) if match["opening"] else None
        if formula or match["code"]:
            position = formula.end if formula else position
            parts += [row[copied_end:start], re.sub(r"(?<!\\)\|", _PIPE_PLACEHOLDER, row[start:position])]
            copied_end = position
    return "".join(parts) + row[copied_end:]
