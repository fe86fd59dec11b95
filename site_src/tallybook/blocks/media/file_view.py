"""A download link, with a listing of a short text file."""

import posixpath

from markupsafe import Markup

from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.media.model import FileBlock
from tallybook.markdown.highlighting import highlight_code

_MAX_LISTING_BYTES, _MAX_LISTING_LINES = 8_000, 100


def build_file_view(context: PageContext, block: FileBlock) -> TemplateVariables:
    spec = block.spec
    frame = context.build_figure_frame(spec.caption, [], False)
    inputs = context.links.inputs
    href = context.links.publish_file(spec.of)
    name = inputs.directory.resolve_name(spec.of, inputs.source)
    path = inputs.directory.get_real_path(name)
    size = path.stat().st_size
    text = path.read_bytes().decode("utf-8-sig", errors="replace") if size <= _MAX_LISTING_BYTES else ""
    is_short_text = text.count("\n") <= _MAX_LISTING_LINES and "\0" not in text and "\ufffd" not in text
    return {
        "frame": frame,
        "name": posixpath.basename(name),
        "href": href,
        "kilobytes": -(-size // 1000),
        "listing": highlight_code(text, posixpath.splitext(name)[1].lstrip("."))
        if text and is_short_text
        else Markup(),
    }
