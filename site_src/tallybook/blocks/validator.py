"""Validates a list of blocks against the registry."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tallybook.blocks.registry import BLOCK_SYNONYMS, BLOCKS
from tallybook.diagnostics import (
    AlreadyReportedError,
    ContentError,
    Diagnostics,
    find_closest_match,
    format_suggestion,
    quote_code,
)
from tallybook.documents import yaml_errors
from tallybook.documents.nodes import InvalidNode, MappingNode, Node, ScalarNode
from tallybook.schema.validators import MARKDOWN_TEXT, JsonSchema, ListValidator


class ParsedBlock(NamedTuple):
    kind: str
    spec: Any
    node: Node


def walk_parsed_blocks(items: Iterable[object]) -> Iterator[ParsedBlock]:
    """Yield each block among `items`, followed by the blocks under its keys."""
    for block in items:
        if isinstance(block, ParsedBlock):
            yield block
            for value in vars(block.spec).values() if block.kind != "prose" else ():
                yield from walk_parsed_blocks(value if isinstance(value, list) else ())


class BlockValidator:
    def validate_node(self, node: Node, diagnostics: Diagnostics) -> ParsedBlock:
        if node.is_empty:
            hint = "Remove it. To begin a block with a `#` heading, write `- |` and put the heading on the next line."
            raise ContentError("this block is empty", hint)
        if isinstance(node, ScalarNode) and not node.style and (match := _BLOCK_WITHOUT_COLON_PATTERN.fullmatch(node)):
            message = f"this would show as text, not as a `{match[1]}` block"
            raise ContentError(message, f"Write `{match[1]}: ` and then the rest.")
        if not isinstance(node, MappingNode):
            return ParsedBlock("prose", MARKDOWN_TEXT.validate_node(node, diagnostics), node)
        if not node:
            raise ContentError("this block is empty", "Remove it.")
        (kind, value), *extra_items = node.items()
        if kind not in BLOCKS:
            is_sentence = isinstance(value, ScalarNode) and " " in value
            synonyms = {} if is_sentence else BLOCK_SYNONYMS
            if (is_sentence or " " in kind) and not find_closest_match(kind, BLOCKS, synonyms):
                raise ContentError(yaml_errors.COLON_MESSAGE, yaml_errors.QUOTING_HINT)
            hint = format_suggestion(kind, BLOCKS, synonyms=BLOCK_SYNONYMS)
            raise ContentError(f"there is no block called {quote_code(kind)}", hint)
        if extra_items:
            extra = extra_items[0][0]
            hint = f"Put options inside it, as in `{kind}: {{of: name, {extra}: ...}}`, or begin a new block with `- `."
            raise ContentError(f"{quote_code(extra)} is beside `{kind}`, but a block has only one key", hint, extra)
        if isinstance(value, InvalidNode):
            raise AlreadyReportedError
        try:
            return ParsedBlock(str(kind), BLOCKS[kind].get_validator().validate_node(value, diagnostics), node)
        except ContentError as error:
            error.origin = error.origin or value
            raise

    def to_json_schema(self) -> JsonSchema:
        return {"$ref": "#/$defs/block"}


BLOCK_LIST: ListValidator = ListValidator(BlockValidator(), allow_single=True)
_BLOCK_WITHOUT_COLON_PATTERN = re.compile(rf"({'|'.join(BLOCKS)})(?:[:;][^ ].*|;? [\w-]+)")
