"""Applies a theme's CSS to HTML, for output without style sheets. Slow to import.

The result matches light mode without JavaScript. At-rules such as `@media` are ignored.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import cssselect2  # type: ignore[import-untyped]
import tinycss2  # type: ignore[import-untyped]
import tinyhtml5  # type: ignore[import-untyped]
from tinycss2.color3 import parse_color  # type: ignore[import-untyped]

from tallybook.backends.svg.styled_element import StyledElement
from tallybook.course.theme import Theme
from tallybook.diagnostics import Diagnostics

_STYLE_SHEET_CASCADE = ("style.css", "custom.css", "figures.css", "charts.css")
_ROOT_FONT_SIZE = 16
_SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
_PATH_BY_SWATCH_CLASS = {
    "key-curve": {"class": "curve", "d": "M0 8H28"},
    "key-baseline": {"class": "baseline", "d": "M1 8H28"},
    "key-line": {"class": "threshold-line", "d": "M14 0V16"},
}
_FONT_SHORTHAND_PATTERN = re.compile(r"(?P<prefix>.*?)(?P<size>[\d.]+(?:px|r?em|%))(?:\s*/\s*\S+)?\s+(?P<family>.+)")


class StyleResolver:
    def __init__(self, theme: Theme) -> None:
        self._matcher = cssselect2.Matcher()
        sheets = (theme.static_files.get(name, b"") for name in _STYLE_SHEET_CASCADE)
        for sheet in [*sheets, b":root { --paper: #ffffff }"]:
            for rule in tinycss2.parse_stylesheet_bytes(sheet, skip_comments=True, skip_whitespace=True)[0]:
                if rule.type == "qualified-rule":
                    self._add_rule(rule)

    def apply_styles(self, html: str) -> StyledElement:
        """Return the styled `<body>` that contains `html`, without `display: none` elements."""
        root = tinyhtml5.parse(f"<!doctype html><body>{html}", namespace_html_elements=False)
        _convert_swatches_to_svg(root)
        page = self._style_element(cssselect2.ElementWrapper.from_html_root(root), {}, _ROOT_FONT_SIZE)
        return page.child_elements[-1]

    def _add_rule(self, rule: Any) -> None:
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except cssselect2.SelectorError:  # browsers also skip a rule with an unknown selector
            return
        declarations = [node for node in tinycss2.parse_blocks_contents(rule.content) if node.type == "declaration"]
        for selector in selectors:
            if not selector.pseudo_element:
                self._matcher.add_selector(selector, declarations)

    def _style_element(self, wrapper: Any, inherited: dict[str, str], parent_size: float) -> StyledElement:
        element: Element = wrapper.etree_element
        matched = [declaration for *_, declarations in self._matcher.match(wrapper) for declaration in declarations]
        matched.sort(key=lambda declaration: declaration.important)
        variables = dict(inherited)
        for declaration in matched:
            if declaration.name.startswith("--"):
                variables[declaration.name] = _resolve_css_value(declaration.value, variables)
        style: dict[str, str] = {}
        for declaration in matched:
            if not declaration.name.startswith("--"):
                value = _resolve_css_value(declaration.value, variables)
                style.update(_expand_shorthand(declaration.lower_name, value))
        variables["color"] = style.get("color") or variables.get("color", "black")
        size = _convert_to_pixels(style.get("font-size", ""), parent_size)
        if "font-size" in style:
            style["font-size"] = f"{size:g}px"
        if (weight := style.get("font-weight", "")).isdigit():  # SVG 1.1 has no weights between the hundreds
            style["font-weight"] = "bold" if int(weight) > 500 else "normal"

        children: list[StyledElement | str] = [element.text or ""]
        elements = wrapper.iter_children()
        for child in element:
            if isinstance(child.tag, str):  # not a comment
                styled = self._style_element(next(elements), variables, size)
                children += [styled] if styled.style.get("display") != "none" else []
            children.append(child.tail or "")
        style = {name: value for name, value in style.items() if value}
        return StyledElement(wrapper.local_name, dict(element.attrib), style, children, size, variables["color"])


@lru_cache(maxsize=2)
def get_style_resolver(theme: Theme) -> StyleResolver:
    """Use the CSS of `theme`, or of the default theme if its text color is too light for a white background."""
    resolver = StyleResolver(theme)
    text_color = parse_color(resolver.apply_styles("").color)
    is_pale = isinstance(text_color, tuple) and sum(text_color[:3]) > 1.8
    return StyleResolver(Theme(None, Diagnostics())) if is_pale else resolver


def _convert_swatches_to_svg(root: Element) -> None:
    """Replace the legend's CSS line swatches with SVG paths that have the plot's own classes."""
    for element in root.findall(".//i[@class]"):
        if path_attributes := _PATH_BY_SWATCH_CLASS.get(element.attrib["class"]):
            element.tag, element.attrib = f"{_SVG_NAMESPACE}svg", {"viewBox": "0 0 28 16"}
            SubElement(element, f"{_SVG_NAMESPACE}path", path_attributes)


def _resolve_css_value(tokens: list[Any], variables: dict[str, str]) -> str:
    """Serialize `tokens`, resolving each `var()` and taking the first argument of each `light-dark()`."""
    parts = []
    for token in tokens:
        if token.type != "function":
            parts.append(token.serialize())
            continue
        comma_index = token.arguments.index(",") if "," in token.arguments else len(token.arguments)
        first_argument, other_arguments = token.arguments[:comma_index], token.arguments[comma_index + 1 :]
        if token.lower_name == "var":
            name = tinycss2.serialize(first_argument).strip()
            parts.append(variables.get(name) or _resolve_css_value(other_arguments, variables))
        elif token.lower_name == "light-dark":
            parts.append(_resolve_css_value(first_argument, variables))
        else:
            parts.append(f"{token.name}({_resolve_css_value(token.arguments, variables)})")
    return "".join(parts).strip()


def _expand_shorthand(name: str, value: str) -> Iterator[tuple[str, str]]:
    if name == "font" and (font := _FONT_SHORTHAND_PATTERN.fullmatch(value)):
        weight = re.search(r"\d+|bold", font["prefix"])
        yield "font-weight", weight[0] if weight else "normal"
        yield "font-style", "italic" if "italic" in font["prefix"] else "normal"
        yield "font-size", font["size"]
        yield "font-family", font["family"]
    elif name == "background":
        yield "background-color", value if parse_color(value) else ""
    else:
        yield name, value


def _convert_to_pixels(length: str, parent_size: float) -> float:
    match = re.fullmatch(r"(\d*\.?\d+)(px|r?em|%)", length)
    units = {"px": 1, "rem": _ROOT_FONT_SIZE, "em": parent_size, "%": parent_size / 100}
    return float(match[1]) * units[match[2]] if match else parent_size
