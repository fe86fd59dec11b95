"""An HTML element with its computed style, and its conversion to plain text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tallybook.course.localization import DECIMAL_SEPARATORS, GROUP_SEPARATORS, ISOLATE_CHARACTERS

_MATHML_TEXT_FORMATS = {"mfrac": "{}/{}", "msup": "{}^{}", "msub": "{}_{}", "msubsup": "{}_{}^{}", "mroot": "{}^(1/{})"}
_SIMPLE_OPERAND_PATTERN = re.compile(rf"[\w%≈{GROUP_SEPARATORS}{DECIMAL_SEPARATORS}{ISOLATE_CHARACTERS}]*")


class StyledElement(NamedTuple):
    tag: str
    attributes: dict[str, str]
    style: dict[str, str]
    """The element's own declarations, with CSS variables resolved."""
    children: list[StyledElement | str]
    font_size: float
    color: str

    @property
    def child_elements(self) -> list[StyledElement]:
        return [child for child in self.children if isinstance(child, StyledElement)]

    def has_class(self, *classes: str) -> bool:
        return any(name in classes for name in self.attributes.get("class", "").split())

    def find_elements(self, *tags: str) -> Iterator[StyledElement]:
        """Yield the outermost descendants that have one of `tags`."""
        for child in self.child_elements:
            yield from [child] if child.tag in tags else child.find_elements(*tags)

    @property
    def text(self) -> str:
        """The text on one line; a stacked fraction becomes "(3 + 4) / 10"."""
        return " ".join(flatten_text(self).split())


def flatten_text(node: StyledElement | str) -> str:
    if isinstance(node, str):
        return node
    if node.tag in ("annotation", "svg") or node.has_class("spoken", "footnote-mark"):
        return ""
    if node.has_class("fraction"):
        return " / ".join(_format_operand(child) for child in node.child_elements if not child.has_class("spoken"))
    if node.tag in _MATHML_TEXT_FORMATS:
        return _MATHML_TEXT_FORMATS[node.tag].format(*map(_format_operand, node.child_elements))
    text = "".join(map(flatten_text, node.children))
    if node.tag == "msqrt":
        return f"√({text})"
    if node.tag == "mo" and text in "=+−×<>≤≥≈":
        return f" {text} "
    if node.has_class("stamp", "size", "remark", "range") and text.strip():
        return f" ({text})"
    return f" {text} " if node.tag == "br" or node.has_class("step") else text


def _format_operand(node: StyledElement) -> str:
    text = node.text
    return text if _SIMPLE_OPERAND_PATTERN.fullmatch(text) else f"({text})"
