"""Diagnose the YAML errors that are common in prose, and suggest a fix for each."""

import re
from bisect import bisect_left
from typing import NamedTuple

import yaml

from tallybook import limits
from tallybook.diagnostics import quote_code
from tallybook.documents.nodes import MappingNode, ScalarNode

QUOTING_HINT = "Put the whole text in 'single quotes', or write `|` here and the text, indented, on the next line."
COLON_MESSAGE = "this text contains `: `, which YAML reads as a key and its value"
MISSING_SPACE_ERROR = ("this colon has no ordinary space after it", "Type a space after the colon.")
NESTING_LIMIT_ERROR = (f"this is nested deeper than the limit of {limits.MAX_NESTING_DEPTH} levels", "Flatten it.")
_LATEX_MESSAGE = "double quotes turn a backslash into a special character, which corrupts LaTeX"
_LATEX_HINT = "Use 'single quotes' or a `|` block, where a backslash stays a backslash."

_LINE_PREFIX_PATTERN = r" *(?:- +)*(?P<key>[\w-]+: +)?"
_INVALID_INDENT_PATTERN = re.compile(r" *(?:- *)?(\t|\xa0)")
_NO_SPACE_AFTER_COLON_PATTERN = re.compile(r"^[ -]*[a-z_]+:(?:\xa0|(?!//)\S)", re.MULTILINE)
_CONTROL_CHARACTER_PATTERN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]"
_ESCAPE_PATTERN = r"\\(?:(?P<latex>[abefv0LNP]|[rt][a-zA-Z])|(?P<maybe>[ _]|n(?:eq?|u|ot|otin|abla|eg)\b)|.)"


class YamlDiagnosis(NamedTuple):
    start: int
    message: str
    hint: str
    length: int = 0
    """Length of the invalid value if parsing can resume after it, else 0."""


def describe_leading_indicator(indicator: str) -> tuple[str, str]:
    return f"text that begins with {quote_code(indicator)} is not read as text", QUOTING_HINT


def diagnose_yaml_error(error: yaml.YAMLError, text: str) -> YamlDiagnosis:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        match = re.search(_CONTROL_CHARACTER_PATTERN, text)
        index = match.start() if match else 0
        return YamlDiagnosis(index, "there is an invisible control character here", "Delete it.")
    index = error.problem_mark.index
    context_index = error.context_mark.index if error.context_mark else index
    reason, context = error.problem or "", error.context or ""
    line_start = text.rfind("\n", 0, index) + 1
    line, _, following_text = text[line_start:].partition("\n")

    if diagnosis := detect_invalid_indent(text, index):
        return diagnosis
    if line.startswith("```"):
        return YamlDiagnosis(line_start, "a Markdown code fence is not part of a lesson", "Delete this line.")
    if unspaced_colon := _NO_SPACE_AFTER_COLON_PATTERN.search(
        text, text.rfind("\n", 0, max(line_start - 1, 0)) + 1, index
    ):
        return YamlDiagnosis(unspaced_colon.end() - 1, *MISSING_SPACE_ERROR)
    if "nesting" in reason:
        return YamlDiagnosis(index, *NESTING_LIMIT_ERROR)
    if "escape" in reason or "hexdecimal" in reason:
        quoted = re.match(r'"(?:[^"\\\n]|\\.)*"', text[context_index:])
        return YamlDiagnosis(context_index, _LATEX_MESSAGE, _LATEX_HINT, quoted.end() if quoted else 0)
    if "quoted scalar" in context:
        return YamlDiagnosis(context_index, "this quote is never closed", "Add the closing quote.")
    if "simple key" in context:
        hint = "Write `key: value`, with a space after the colon. If the line belongs to the text above, indent it."
        return YamlDiagnosis(context_index, "this line is not a `key: value` pair", hint)

    prefix = re.match(_LINE_PREFIX_PATTERN, line)
    assert prefix
    value, start = line[prefix.end() :], line_start + prefix.end()
    is_multiline = len(following_text) - len(following_text.lstrip(" ")) > (
        prefix.start("key") if prefix["key"] else prefix.end() - 1
    )
    length = 0 if is_multiline else len(value)
    is_flow = "flow" in context
    if prefix[0].strip() and index >= start:
        if value.startswith("{{") or (not is_flow and re.match(r"""[\[{*&!@`%>|'"?,\]}-]""", value)):
            return YamlDiagnosis(start, *_describe_value_prefix(value), length)
        if "mapping values" in reason:
            return YamlDiagnosis(start, COLON_MESSAGE, QUOTING_HINT, length)
    if is_flow:
        return _diagnose_flow_collection(text, context_index, index, line_start)
    if "mapping values" in reason and " " in text[start:index].strip():
        return YamlDiagnosis(index, COLON_MESSAGE, "Begin the text with `|` and put it, indented, on the lines below.")
    hint = "Align it with its sibling keys or list items, and check that the line above has its `: `."
    return YamlDiagnosis(index, "this line's indentation does not match the lines above", hint)


def detect_invalid_indent(text: str, index: int) -> YamlDiagnosis | None:
    """Text pasted from a web page is often indented with non-breaking spaces."""
    indent = _INVALID_INDENT_PATTERN.match(text, text.rfind("\n", 0, index) + 1)
    if indent is None:
        return None
    name = "a tab" if indent[1] == "\t" else "a non-breaking space"
    return YamlDiagnosis(indent.start(1), f"this line is indented with {name}", "Indent with ordinary spaces.")


def _describe_value_prefix(value: str) -> tuple[str, str]:
    if value[0] in "'\"":
        hint = "Write `|` here and the text, indented, on the next line: it needs no quotes there."
        return "the text continues after its closing quote", hint
    return describe_leading_indicator("{{" if value.startswith("{{") else value[0])


def _diagnose_flow_collection(text: str, bracket_index: int, index: int, line_start: int) -> YamlDiagnosis:
    if bracket_index >= line_start and index < len(text):
        hint = "Inside brackets, separate items with commas, and quote any text that has `{{`, `: `, `?` or brackets."
        return YamlDiagnosis(index, "invalid YAML inside these brackets", hint)
    hint = "Close it, and check the commas. A ` #` inside brackets comments out the rest of its line."
    return YamlDiagnosis(
        bracket_index, f"this {quote_code(text[bracket_index : bracket_index + 1])} is not closed", hint
    )


def detect_latex_escape(node: ScalarNode) -> YamlDiagnosis | None:
    r"""YAML accepts "\frac" and "\text" in double quotes, as a form feed and a tab."""
    source = node.source_text
    dollar_offsets = [match.start() for match in re.finditer(r"\$+", source)] if "\\" in source else []
    for escape in re.finditer(_ESCAPE_PATTERN, source):
        if escape["latex"] or (escape["maybe"] and _is_inside_math(source, escape.start(), dollar_offsets)):
            return YamlDiagnosis(node.start + escape.start(), _LATEX_MESSAGE, _LATEX_HINT)
    return None


def _is_inside_math(source: str, index: int, dollar_offsets: list[int]) -> bool:
    starts_line = source[max(0, index - 200) : index].rpartition("\n")[2].isspace()  # `\ ` there is YAML line folding
    dollar_count = bisect_left(dollar_offsets, index)
    return not starts_line and dollar_count % 2 == 1 and dollar_count < len(dollar_offsets)


def detect_stray_comma(key: ScalarNode, mapping: MappingNode) -> YamlDiagnosis | None:
    """In `{score: 0,5}` and `{text: Yes, often}`, what follows the comma becomes a key with no colon."""
    text = key.document.text
    if text[key.end : key.end + 1] == ":" or text[mapping.start - 1 : mapping.start] == "{":  # `{{ name }}`
        return None
    previous = next(reversed(mapping.values()), None)
    if isinstance(previous, ScalarNode) and key[:1].isdigit() and previous.end + 1 == key.start:
        message = f"the comma splits {quote_code(f'{previous},{key}')} in two"
        hint = f"Write decimals with a point: {quote_code(f'{previous}.{key}')}."
        return YamlDiagnosis(previous.start, message, hint)
    hint = "Write `key: value`, with a space after the colon. Text with a comma in it needs quotes here."
    return YamlDiagnosis(key.start, f"{quote_code(key)} has no value inside these braces", hint)


def detect_comment_truncation(node: ScalarNode) -> YamlDiagnosis | None:
    """Report an ambiguous ` #`. After two spaces or the end of a sentence, it is accepted as a comment."""
    following_text = node.document.text[node.end : node.end + 40]
    comment = re.match(r"( +)#(\S?)", following_text) if not node.style else None
    if comment is None or (not comment[2] and (len(comment[1]) > 1 or node.endswith((".", "?", "!")))):
        return None
    hint = "Put the whole text in quotes. If it is a comment, put two spaces before the `#` and one after."
    return YamlDiagnosis(node.end + len(comment[1]), "` #` starts a comment, which truncates this text", hint)
