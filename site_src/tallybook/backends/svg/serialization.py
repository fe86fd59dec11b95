"""Serializes a styled SVG element with its CSS as presentation attributes, which any SVG editor supports."""

import re
from collections.abc import Mapping

from markupsafe import escape

from tallybook.backends.svg.styled_element import StyledElement

INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PRESENTATION_ATTRIBUTES = re.compile(
    r"(fill|stroke|marker|stop)(-.+)?|font-(family|size|style|weight)|r[xy]?|color|opacity|overflow|visibility"
    r"|text-anchor|text-decoration|dominant-baseline|letter-spacing|direction|clip-path|shape-rendering"
)
_HTML_ONLY_ATTRIBUTES = re.compile(r"class|role|tabindex|aria-.+|data-.+")
_TRANSLATE_PATTERN = re.compile(r"translate([XY]?)\((-?[\d.]+)(?:px)?(?:, *(-?[\d.]+)(?:px)?)?\)")


def render_element(tag: str, attributes: Mapping[str, object], content: str = "") -> str:
    attribute_text = "".join(f' {key}="{escape(_format_attribute_value(value))}"' for key, value in attributes.items())
    return f"<{tag}{attribute_text}>{content}</{tag}>" if content else f"<{tag}{attribute_text}/>"


def serialize_svg(
    node: StyledElement, placement: Mapping[str, object] | None = None, is_uppercase: bool = False
) -> str:
    attributes = _build_svg_attributes(node) | dict(placement or {})
    is_uppercase = is_uppercase or node.style.get("text-transform") == "uppercase"
    content = "".join(
        escape(child.upper() if is_uppercase else child)
        if isinstance(child, str)
        else serialize_svg(child, None, is_uppercase)
        for child in node.children
    )
    if node.style.get("paint-order", "").startswith("stroke"):
        # Presentation programs ignore `paint-order`, so draw the text's halo as a separate element first.
        halo = render_element(node.tag, attributes | {"aria-hidden": "true"}, content)
        return halo + render_element(node.tag, attributes | {"stroke": "none"}, content)
    return render_element(node.tag, attributes, content)


def _build_svg_attributes(node: StyledElement) -> dict[str, object]:
    attributes: dict[str, object] = {
        name.rpartition("}")[2]: value
        for name, value in node.attributes.items()
        if not _HTML_ONLY_ATTRIBUTES.fullmatch(name)
    }
    attributes.pop("xmlns", None)
    attributes |= {name: value for name, value in node.style.items() if _PRESENTATION_ATTRIBUTES.fullmatch(name)}
    if translation := _TRANSLATE_PATTERN.match(node.style.get("transform", "")):  # rotation is dropped
        x, y = ("0", translation[2]) if translation[1] == "Y" else (translation[2], translation[3] or "0")
        attributes["transform"] = f"translate({x} {y})"
    return attributes


def _format_attribute_value(value: object) -> str:
    return f"{round(value, 1):g}" if isinstance(value, float) else str(value)
