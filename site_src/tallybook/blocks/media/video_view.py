"""A video from the content directory."""

import posixpath
import re

from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.media.model import VideoBlock
from tallybook.diagnostics import ContentError, format_quoted_list, quote_code
from tallybook.documents.nodes import Document, ScalarNode, read_small_file
from tallybook.schema.parsers import SourceSpan

_VIDEO_EXTENSIONS = (".mp4", ".m4v", ".mov", ".webm", ".ogv")
_WEBVTT_SIGNATURE = re.compile(r"WEBVTT(?:[ \t\n]|$)")
_TIMESTAMP_PATTERN = r"(?:\d+:)?[0-5]\d:[0-5]\d\.\d{3}"
_CUE_TIMING_PATTERN = re.compile(rf"\s*{_TIMESTAMP_PATTERN}\s*-->\s*{_TIMESTAMP_PATTERN}(?!\d)")


def build_video_view(context: PageContext, block: VideoBlock) -> TemplateVariables:
    spec = block.spec
    frame = context.build_figure_frame(spec.caption, [], False)
    href = _publish_local_file(context, spec.of)
    if not spec.of.lower().endswith(_VIDEO_EXTENSIONS):
        extensions = format_quoted_list(_VIDEO_EXTENSIONS)
        hint = f"Convert it to MP4, or offer it as a download with `file:`. These play: {extensions}."
        raise ContentError(f"{quote_code(spec.of)} is not a video format that browsers play", hint, spec.of)
    captions = ""
    if spec.captions:
        captions = _publish_local_file(context, spec.captions)
        with SourceSpan(spec.captions, spec.captions).locate_errors():
            _require_webvtt(context, spec.captions)
    name = posixpath.basename(context.links.inputs.register_file(spec.of))
    return {"frame": frame, "name": name, "href": href, "captions": captions}


def _publish_local_file(context: PageContext, path_node: ScalarNode) -> str:
    with SourceSpan(path_node, path_node).locate_errors():
        if "://" in path_node or path_node.startswith("//"):
            hint = "Save it in the content directory and give its path, or link to it in a sentence."
            raise ContentError(f"{quote_code(path_node)} would make every reader's browser request another site", hint)
        return context.links.publish_file(path_node)


def _require_webvtt(context: PageContext, path_node: str) -> None:
    """Validate the captions, since a browser silently ignores a file or cue that it cannot parse."""
    inputs = context.links.inputs
    name = inputs.register_file(path_node)
    document = Document.from_bytes(
        inputs.directory.get_display_path(name), read_small_file(inputs.directory.get_real_path(name))
    )
    if not _WEBVTT_SIGNATURE.match(document.text):
        hint = "Its first line must be `WEBVTT`. To convert SubRip: `ffmpeg -i talk.srt talk.vtt`."
        raise ContentError(f"{quote_code(path_node)} is not WebVTT, the only kind of captions that browsers read", hint)
    for line in re.finditer("^.*-->.*", document.text, re.MULTILINE):
        if not _CUE_TIMING_PATTERN.match(line[0]):
            hint = "Write them as in `00:01.000 --> 00:04.500`, with a point and three digits."
            raise ContentError("browsers cannot parse this cue's timestamps", hint, document.get_location(line.start()))
