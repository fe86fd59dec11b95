"""Converts a page fragment to self-contained HTML, with no style sheets, scripts or site-relative URLs."""

import base64
import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote as url_quote
from urllib.parse import unquote, urlsplit

from markupsafe import escape

from tallybook.backends.export.model import FILE_URL_PREFIX, RichText
from tallybook.backends.svg.standalone import render_standalone_svg
from tallybook.backends.svg.styled_element import StyledElement
from tallybook.backends.svg.styles import StyleResolver

_EXCLUDED_TAGS = ("button", "input", "select", "output", "svg", "link", "script")
_EXCLUDED_CLASSES = ("spoken", "anchor", "solution", "take-away", "footnotes")
_TAG_REPLACEMENTS = {"figure": "div", "figcaption": "div", "section": "div", "label": "span", "samp": "code"}
_VOID_TAGS = ("br", "hr", "img", "source", "track", "wbr", "col")
_ALLOWED_ATTRIBUTES = ("alt", "title", "colspan", "rowspan", "scope", "start", "controls", "kind", "srclang", "label")
_ALLOWED_CSS_PROPERTIES = ("color", "background-color", "font-weight", "font-style", "text-align")
_STYLE_BY_TEXT_TAG = {"b": "font-weight: bold", "i": "font-style: italic", "code": "font-family: monospace"}
_TABLE_CELL_STYLE = "border: 1px solid #bbbbbb; padding: 0.3em 0.7em"
_DEFAULT_STYLE_BY_TAG = {
    "table": "border-collapse: collapse; margin: 1em 0",
    "th": _TABLE_CELL_STYLE,
    "td": _TABLE_CELL_STYLE,
    "figure": "margin: 1em 0",
}
_IMAGE_DATA_URL_PATTERN = re.compile(
    r"data:image/(\w+);base64,((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)"
)


class PortableHtmlConverter(NamedTuple):
    styles: StyleResolver
    read_file: Callable[[str], bytes | None]
    """Returns the content of the file at a URL path, or None for a page."""
    resolve_url: Callable[[str], str | None]
    """Returns the absolute URL of a page link, or None."""
    direction: str

    def convert_html(self, html: str) -> RichText:
        """URLs in `html` must be relative to the site root."""
        writer = _PortableHtmlWriter(self)
        content = writer.render_children(self.styles.apply_styles(html)).strip()
        is_rtl = content and self.direction == "rtl"
        return RichText(f'<div dir="rtl">{content}</div>' if is_rtl else content, writer.files)


class _PortableHtmlWriter:
    def __init__(self, converter: PortableHtmlConverter) -> None:
        self._converter = converter
        self.files: dict[str, bytes] = {}

    def render_children(self, parent: StyledElement) -> str:
        svgs = [child for child in parent.child_elements if child.tag == "svg" and any(child.find_elements("title"))]
        legends = [element for element in parent.child_elements if element.has_class("legend")]
        parts = []
        for child in parent.children:
            if isinstance(child, str):
                parts.append(str(escape(child)))
            elif any(child is element for element in svgs):
                parts.append(self._render_image(parent, [child, *legends] if child is svgs[-1] else [child]))
            elif not child.has_class("legend"):
                parts.append(self._render_element(child))
            elif not svgs:  # a legend shared by several plots
                parts.append(self._render_image(parent, [child]))
        is_spaced_by_css = parent.style.get("display", "").endswith(("flex", "grid"))
        return (" " if is_spaced_by_css else "").join(parts)

    def _render_element(self, node: StyledElement) -> str:
        if node.tag in _EXCLUDED_TAGS or node.has_class(*_EXCLUDED_CLASSES) or node.style.get("visibility") == "hidden":
            return ""
        if node.tag == "math":
            return _render_mathml(node)
        if node.has_class("fraction"):
            return str(escape(node.text))
        if node.tag == "i" and not node.text and (color := node.style.get("background-color")):
            return f'<span style="color: {escape(color)}">■</span>'  # an inline legend swatch
        tag = _TAG_REPLACEMENTS.get(node.tag, node.tag)
        attributes = {key: value for key, value in node.attributes.items() if key in _ALLOWED_ATTRIBUTES}
        for key in ("href", "src"):
            if key in node.attributes and (url := self._rewrite_url(node.attributes[key])):
                attributes[key] = url
        direction = node.style.get("direction") or node.attributes.get("dir")
        if direction and (self._converter.direction == "rtl" or node.tag == "bdi"):
            attributes["dir"] = direction  # a formula stays left to right
        if style := _build_inline_style(node):
            attributes["style"] = style
        opening = _format_tag(tag, attributes)
        if tag in _VOID_TAGS:
            return f"<{opening}>"
        content = self.render_children(node)
        if node.tag == "span" and node.has_class("size", "stamp") and content.strip():
            content = f"({content})"
        if opening in ("span", "i") or (tag == "a" and "href" not in attributes):
            return content
        html = f"<{opening}>{content}</{tag}>"
        return f"<div>{html}</div>" if tag == "span" and node.style.get("display") == "block" else html

    def _render_image(self, parent: StyledElement, parts: list[StyledElement]) -> str:
        image = render_standalone_svg(parent._replace(tag="div", attributes={}, children=[*parts]))
        description = " ".join([image.description, *(part.text for part in parts)]).strip()
        source = self._embed_file("figure.svg", image.svg.encode())
        size = f'width="{image.width}" height="{image.height}"'
        return f'<p><img src="{source}" alt="{escape(description)}" {size} class="img-fluid"></p>'

    def _rewrite_url(self, url: str) -> str | None:
        if image := _IMAGE_DATA_URL_PATTERN.fullmatch(url):
            return self._embed_file(f"image.{image[1]}", base64.b64decode(image[2]))
        parts = urlsplit(url)
        if parts.scheme or parts.netloc:
            return url
        url_path = unquote(parts.path)
        if (content := self._converter.read_file(url_path)) is None:
            return self._converter.resolve_url(url)
        fragment = f"#{parts.fragment}" if parts.fragment else ""
        return self._embed_file(posixpath.basename(url_path), content) + fragment

    def _embed_file(self, name: str, content: bytes) -> str:
        stem, extension = posixpath.splitext(re.sub(r"[^\w.-]", "_", name))  # Moodle strips punctuation from file names
        name, copy_count = stem + extension, 1
        while self.files.setdefault(name, content) != content:
            copy_count += 1
            name = f"{stem}-{copy_count}{extension}"
        return f"{FILE_URL_PREFIX}{url_quote(name)}"


def _render_mathml(node: StyledElement | str) -> str:
    """Write MathML that both browsers and MathJax render. MathJax rejects HTML elements inside a formula."""
    if isinstance(node, str):
        return str(escape(node))
    content = "".join(map(_render_mathml, node.children))
    if not node.tag.startswith("m") and node.tag != "none":
        return content
    attributes = {name: value for name, value in node.attributes.items() if name not in ("class", "id")}
    for child in node.child_elements if node.tag == "mtext" else ():
        attributes["style"] = child.attributes.get("style") or _STYLE_BY_TEXT_TAG.get(child.tag, "")
    if node.tag == "mtd" and (alignment := node.style.get("text-align")):
        attributes |= {"columnalign": alignment, "style": f"text-align: {alignment}"}
    return f"<{_format_tag(node.tag, attributes)}>{content}</{node.tag}>"


def _format_tag(tag: str, attributes: dict[str, str]) -> str:
    return tag + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())


def _build_inline_style(node: StyledElement) -> str:
    """Keep only cosmetic properties, so that the text stays readable if a platform's sanitizer drops them."""
    properties = () if node.tag in ("a", "figure") else _ALLOWED_CSS_PROPERTIES
    style = {name: node.style[name] for name in properties if name in node.style}
    if align := style.get("text-align"):
        style["text-align"] = {"start": "left", "end": "right"}.get(align, align)
    if node.has_class("remark", "source") or node.tag == "figcaption":
        style.pop("text-align", None)
    declarations = [f"{name}: {value}" for name, value in style.items() if (name, value) != ("font-style", "normal")]
    default_style = "overflow: auto" if node.has_class("scroll") else _DEFAULT_STYLE_BY_TAG.get(node.tag)
    return "; ".join(filter(None, (default_style, *declarations)))
