"""Detects malformed Markdown that would otherwise be dropped or rendered as literal text."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it.token import Token

from tallybook.expressions.parser import NAME_PATTERN
from tallybook.lesson.model.lesson import Lesson
from tallybook.markdown.masking import count_delimiter_columns, split_table_row
from tallybook.markdown.math_delimiters import LATEX_ENVIRONMENT_PATTERN

_UNPARSED_DOLLAR_MATH = re.compile(r"^\$\$(?!\$)|\$[^$]{0,200}\\[a-z]+\{")
_UNPARSED_LATEX = re.compile(rf"\\(?:begin|end)\{{{LATEX_ENVIRONMENT_PATTERN}\}}|(?:^\[|\()[^()]{{0,200}}?\\[a-z]+\{{")
_SINGLE_BRACES = re.compile(rf"\{{ ?({NAME_PATTERN})\.[^{{}}]{{1,80}}\}}")
_MISINDENTED_BLOCK = re.compile(rf"(\w+): (?:\{{of: )?({NAME_PATTERN})(?:[,}}].*)?")
_UNPARSED_IMAGE = re.compile(r"!\[[^\[\]]*\]\(")
_LITERAL_PIPE_HINT = r"For a literal pipe in a cell, write `\|`."


def find_syntax_errors(inline: Token, lesson: Lesson | None) -> Iterator[tuple[str, str, str]]:
    """Yield (snippet, message, hint) for each error in `inline`. A backslash escape suppresses the check."""
    source, names = inline.content, lesson.results if lesson else ()
    block = _MISINDENTED_BLOCK.fullmatch(source)
    if lesson and block and block[1] in lesson.spec.block_kinds and block[2] in names:
        yield source, "this block is inside the text above it", "Align its dash with the dash before `|`."
    if "|" in source:
        yield from _find_table_header_mismatch(source.split("\n"))
    if "$" not in source and "{" not in source and "![" not in source:
        return
    escapes_dollar, escapes_brace, escapes_image = "\\$" in source, "\\{" in source, "\\!" in source or "!\\[" in source
    has_opening = "\\(" in source or "\\[" in source
    for text in (child.content for child in inline.children or () if child.type == "text"):
        if "$" in text and not escapes_dollar and (math := _UNPARSED_DOLLAR_MATH.search(text)):
            hint = r"Close it with `$` or `$$`, with no space just inside a single `$`. For a dollar sign, write `\$`."
            yield math[0], "this looks like maths, but is not parsed as maths", hint
        elif "\\" in text and (math := _UNPARSED_LATEX.search(text)) and (has_opening or math[0].startswith("\\")):
            hint = r"Pair each `\(`, `\[` or `\begin` with its `\)`, `\]` or `\end`. To show LaTeX, use `backticks`."
            yield math[0], "this looks like maths, but is not parsed as maths", hint
        if not escapes_brace and (reference := _SINGLE_BRACES.search(text)) and reference[1] in names:
            yield reference[0], "a value reference needs two braces on each side", f"Write `{{{reference[0]}}}`."
        if not escapes_image and (image := _UNPARSED_IMAGE.search(text)):
            hint = "Write `![what it shows](<the path>)`, with the path between `<` and `>`."
            yield image[0], "this looks like an image, but is not parsed as one", hint


def _find_table_header_mismatch(lines: list[str]) -> Iterator[tuple[str, str, str]]:
    for header_row, delimiter_row in pairwise(lines):
        column_count, header_count = count_delimiter_columns(delimiter_row), len(split_table_row(header_row))
        if column_count and "|" in header_row and column_count != header_count:
            message = f"this table has {header_count} headers, but its delimiter row has {column_count} columns"
            yield header_row, message, f"Give each header its own `---`. {_LITERAL_PIPE_HINT}"
            return


def check_excess_cells(row: str, column_count: int) -> tuple[str, str] | None:
    """Return (message, hint) if `row` has nonempty cells beyond `column_count`, which markdown-it would drop."""
    cells = split_table_row(row)
    if not "".join(cells[column_count:]).strip():
        return None
    message = f"this row has {len(cells)} cells, but the table has {column_count} columns"
    return message, f"Add a column header. {_LITERAL_PIPE_HINT}"
