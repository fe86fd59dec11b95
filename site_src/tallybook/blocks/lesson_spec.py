"""The complete schema of a lesson file: the keys of `LessonSpec`, and a `body` of registered blocks."""

import json

from tallybook.blocks.registry import BLOCKS
from tallybook.blocks.validator import BLOCK_LIST, ParsedBlock
from tallybook.schema.lesson import LessonSpec
from tallybook.schema.records import key


class LessonFileSpec(LessonSpec):
    block_kinds = frozenset(BLOCKS)

    body: list[ParsedBlock] | None = key(
        BLOCK_LIST, "The lesson itself: a list of Markdown and figures.", required=True
    )


def dump_lesson_schema() -> str:
    properties = {
        kind: {"description": definition.description, **definition.get_validator().to_json_schema()}
        for kind, definition in BLOCKS.items()
    }
    prose = {"type": ["string", "number", "boolean"], "description": "Markdown."}
    block = {"type": "object", "properties": properties, "additionalProperties": False}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Tallybook lesson",
        **LessonFileSpec.to_json_schema(),
        "$defs": {"block": {"anyOf": [prose, block | {"minProperties": 1, "maxProperties": 1}]}},
    }
    return json.dumps(schema, indent=2) + "\n"
