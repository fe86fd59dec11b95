"""Keys and models of `file` and `video`. Their paths are resolved with the page's other links, during rendering."""

from tallybook.blocks.checked_blocks import BlockModel
from tallybook.blocks.common.spec import CAPTION_FIELD
from tallybook.documents.nodes import ScalarNode
from tallybook.schema.definitions import PATH
from tallybook.schema.records import Record, key


class FileSpec(Record):
    shorthand_key = "of"
    of: ScalarNode = key(PATH, "The file's path, relative to this lesson.", required=True)
    caption: ScalarNode | None = CAPTION_FIELD


class VideoSpec(Record):
    shorthand_key = "of"
    of: ScalarNode = key(PATH, "The video's path, relative to this lesson.", required=True)
    captions: ScalarNode | None = key(PATH, "The path of its captions, a WebVTT file.")
    caption: ScalarNode | None = CAPTION_FIELD


class FileBlock(BlockModel[FileSpec]):
    pass


class VideoBlock(BlockModel[VideoSpec]):
    pass
