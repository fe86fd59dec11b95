"""Renders any figure as a self-contained SVG file: leakage badge, plots, legends, caption and credits.

The layout is independent of the figure kind: it stacks the figure's HTML elements vertically in document order.
"""

import re
from itertools import groupby
from typing import NamedTuple

from markupsafe import escape

from tallybook.backends.svg.serialization import INVALID_XML_CHARACTERS, render_element, serialize_svg
from tallybook.backends.svg.styled_element import StyledElement, flatten_text
from tallybook.charts.text_layout import estimate_text_width, wrap_text

_MARGIN, _GAP = 16, 8
_DEFAULT_SVG_WIDTH, _FLUID_SVG_WIDTH = 440, 640
_SWATCH_WIDTH, _LEGEND_FONT_SIZE = 28, 13
_BLOCK_TAGS = {"div", "p", "figure", "figcaption", "ul", "ol", "li", "dl", "dt", "dd", "table", "svg", "section"}


class StandaloneSvg(NamedTuple):
    svg: str
    width: int
    height: int
    description: str


def find_svg_elements(node: StyledElement) -> list[StyledElement]:
    """Return the plots under `node`, excluding legend swatches and icons in tables."""
    if node.tag == "svg":
        return [node]
    if node.tag in ("table", "details") or node.has_class("legend", "spoken"):
        return []
    return [svg for child in node.child_elements for svg in find_svg_elements(child)]


def render_standalone_svg(figure: StyledElement) -> StandaloneSvg:
    svgs = find_svg_elements(figure)
    width = _measure_width(figure)
    layout = _ColumnLayout(_MARGIN, _MARGIN, width)
    layout.add_element(figure)
    width, height = round(width + 2 * _MARGIN), round(layout.y + _MARGIN - _GAP)
    titles = dict.fromkeys(_get_child_text(element, "title") for element in svgs)
    description = " ".join(
        f"{_get_child_text(element, 'title')}. {_get_child_text(element, 'desc')}" for element in svgs
    ).strip()
    root = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"0 0 {width} {height}",
        "width": width,
        "height": height,
        "role": "img",
        "font-family": next((element.style.get("font-family") for element in svgs), None) or "sans-serif",
        "color": figure.color,
    }
    parts = [
        render_element("title", {}, escape("; ".join(titles))),
        render_element("desc", {}, escape(description)),
        render_element("rect", {"width": width, "height": height, "fill": "#ffffff"}),
        *layout.fragments,
    ]
    svg = INVALID_XML_CHARACTERS.sub("", render_element("svg", root, "\n".join(parts)))
    return StandaloneSvg(svg + "\n", width, height, description)


class _ColumnLayout:
    """Stacks elements vertically; `y` is the next free coordinate."""

    def __init__(self, x: float, y: float, width: float, has_title: bool = False) -> None:
        self.x, self.y, self.width, self._has_title = x, y, width, has_title
        self.fragments: list[str] = []
        self._last_paragraph = ""

    def add_element(self, node: StyledElement) -> None:
        if node.tag == "details" or node.has_class("spoken", "take-away"):
            return
        if node.tag == "svg":
            self._add_svg(node)
        elif node.tag == "table":
            self._add_table(node)
        elif node.has_class("legend"):
            self._add_legend(node)
        elif node.has_class("sides"):
            self._add_panels(node.child_elements)
        else:
            is_bold = node.tag == "dt" or node.has_class("stamp", "side-title")
            for is_block, nodes in groupby(node.children, _is_block):
                if is_block:
                    for child in nodes:
                        assert isinstance(child, StyledElement)
                        self.add_element(child)
                elif text := "".join(map(flatten_text, nodes)).strip():
                    self._add_paragraph(text, node.font_size, node.color, is_bold)

    def _add_paragraph(self, text: str, size: float, color: str, is_bold: bool = False) -> None:
        self._last_paragraph = text
        self.y += self._draw_text(text, self.x, self.width, size, color, is_bold) + _GAP

    def _draw_text(
        self,
        text: str,
        x: float,
        width: float,
        size: float,
        color: str,
        is_bold: bool = False,
        is_centered: bool = True,
    ) -> float:
        """Draw wrapped `text` at `self.y`, and return its height."""
        lines = wrap_text(text, width, size, is_bold)
        text_style = {"font-size": size, "fill": color, "font-weight": "bold" if is_bold else "normal"}
        placement = {"x": x + width / 2, "text-anchor": "middle"} if is_centered else {"x": x}
        for index, line in enumerate(lines):
            y = self.y + size * (1 + 1.35 * index)
            self.fragments.append(render_element("text", {**placement, "y": y, **text_style}, escape(line)))
        return len(lines) * size * 1.35

    def _add_svg(self, svg: StyledElement) -> None:
        leading_texts = (element.text for element in svg.child_elements[:3] if element.tag == "text")
        visible_titles = ("", self._last_paragraph, *leading_texts)
        if not self._has_title and (title := _get_child_text(svg, "title")) not in visible_titles:
            self._add_paragraph(title, 15, svg.color, is_bold=True)
        if box := _parse_view_box_size(svg):
            width = min(self.width, _measure_width(svg))
            height = width * box[1] / box[0]
        else:
            width = self.width
            height = _parse_pixel_length(svg.attributes.get("height") or svg.style.get("height", ""), 300)
        placement = {"x": self.x + (self.width - width) / 2, "y": self.y, "width": width, "height": height}
        self.fragments.append(serialize_svg(svg, placement))
        self.y += height + _GAP

    def _add_legend(self, legend: StyledElement) -> None:
        entries = [(item, _get_legend_label(item)) for item in legend.child_elements]
        indent = _SWATCH_WIDTH + _GAP
        text_width = max((estimate_text_width(text, _LEGEND_FONT_SIZE) + 1 for _, text in entries), default=0)
        width = min(self.width, indent + text_width)
        x = self.x + (self.width - width) / 2
        for item, text in entries:
            if item.child_elements and item.child_elements[0].tag in ("i", "svg"):
                self.fragments.append(_render_swatch(item.child_elements[0], x, self.y))
            height = self._draw_text(text, x + indent, width - indent, _LEGEND_FONT_SIZE, item.color, is_centered=False)
            self.y += height + 3
        self.y += _GAP

    def _add_panels(self, panels: list[StyledElement]) -> None:
        width = (self.width - _MARGIN) / 2 if len(panels) > 1 else self.width
        for start in range(0, len(panels), 2):
            top = self.y
            for index, panel in enumerate(panels[start : start + 2]):
                has_title = any(element.has_class("side-title") for element in panel.child_elements)
                column = _ColumnLayout(self.x + index * (width + _MARGIN), top, width, has_title)
                column.add_element(panel)
                self.fragments += column.fragments
                self.y = max(self.y, column.y)

    def _add_table(self, table: StyledElement) -> None:
        rows = [row.child_elements for row in table.find_elements("tr")]
        width = self.width / max((sum(map(_get_colspan, row)) for row in rows), default=1)
        for row in rows:
            x, height = self.x, 0.0
            for cell in row:
                cell_width = width * _get_colspan(cell)
                text_height = self._draw_text(cell.text, x + 2, cell_width - 4, 13, cell.color, cell.tag == "th")
                height = max(height, text_height)
                self.fragments += [_render_icon(svg, x, self.y, cell_width) for svg in cell.find_elements("svg")]
                x += cell_width
            self.y += height + _GAP
            border = {"d": f"M{self.x:g} {self.y - _GAP / 2:.1f}h{self.width:g}", "stroke": table.color, "opacity": 0.2}
            self.fragments.append(render_element("path", border))
        self.y += _GAP


def _measure_width(node: StyledElement) -> float:
    if node.tag == "svg":
        box = _parse_view_box_size(node)
        return max(_DEFAULT_SVG_WIDTH, box[0]) if box else _FLUID_SVG_WIDTH
    widths = [_measure_width(child) for child in node.child_elements if find_svg_elements(child)]
    if node.has_class("sides") and len(widths) > 1:
        return 2 * max(widths) + _MARGIN
    return max(widths, default=_DEFAULT_SVG_WIDTH)


def _render_swatch(swatch: StyledElement, x: float, y: float) -> str:
    """Render an SVG `swatch` unchanged, and a CSS one as a filled circle or square."""
    if swatch.tag == "svg":
        return _render_icon(swatch, x, y, _SWATCH_WIDTH)
    radius = 8 if swatch.style.get("border-radius") == "50%" else 2
    fill = swatch.style.get("background-color", swatch.color)
    box = render_element("rect", {"x": x + 6, "y": y, "width": 16, "height": 16, "rx": radius, "fill": fill})
    label = {"x": x + 14, "y": y + 12, "font-size": 11, "text-anchor": "middle", "fill": swatch.color}
    return box + (render_element("text", label, escape(swatch.text)) if swatch.text else "")


def _render_icon(svg: StyledElement, x: float, y: float, width: float) -> str:
    return serialize_svg(svg, {"x": x, "y": y, "width": width, "height": 16})


def _get_legend_label(item: StyledElement) -> str:
    nodes = (child for child in item.children if isinstance(child, str) or child.tag not in ("i", "svg"))
    return " ".join(map(flatten_text, nodes))


def _is_block(node: StyledElement | str) -> bool:
    return isinstance(node, StyledElement) and (
        node.tag in {*_BLOCK_TAGS, "details"} or node.style.get("display") == "block"
    )


def _get_child_text(svg: StyledElement, tag: str) -> str:
    return next((child.text for child in svg.child_elements if child.tag == tag), "")


def _parse_view_box_size(svg: StyledElement) -> list[float]:
    return [float(number) for number in svg.attributes.get("viewBox", "").replace(",", " ").split()[2:]]


def _get_colspan(cell: StyledElement) -> int:
    return int(cell.attributes.get("colspan", 1))


def _parse_pixel_length(text: str, default: float) -> float:
    match = re.fullmatch(r"([\d.]+)(px)?", text)
    return float(match[1]) if match else default
