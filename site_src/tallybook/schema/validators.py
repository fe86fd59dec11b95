"""Validators: each converts a node to a typed value, and generates its own JSON Schema.

No validation library is used: these report every error in a file, with a location and a hint, from untyped scalars.
"""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from tallybook.diagnostics import AlreadyReportedError, ContentError, Diagnostics, format_suggestion, quote_code
from tallybook.documents import yaml_errors
from tallybook.documents.decimal_commas import reject_decimal_commas
from tallybook.documents.nodes import InvalidNode, MappingNode, Node, ScalarNode, SequenceNode
from tallybook.schema import parsers

type JsonSchema = dict[str, Any]
_SCALAR_JSON_TYPES = ["string", "number", "boolean"]
_TRUE_LITERALS, _FALSE_LITERALS = ("true", "yes", "on"), ("false", "no", "off")


class Validator(Protocol):
    def validate_node(self, node: Node, diagnostics: Diagnostics) -> Any: ...

    def to_json_schema(self) -> JsonSchema: ...


def try_validate(validator: Validator, node: Node, diagnostics: Diagnostics) -> Any:
    """Return the validated value of `node`, or None after reporting its error."""
    try:
        return None if isinstance(node, InvalidNode) else validator.validate_node(node, diagnostics)
    except ContentError as error:
        if isinstance(node, ScalarNode) and error.offset is not None:
            error.origin = error.origin or node.get_position(error.offset)
        diagnostics.add_error(error.origin or node, error.message, error.hint)
    except AlreadyReportedError:
        pass
    return None


def build_type_error(node: Node, expected: str, hint: str = "") -> ContentError:
    if node.is_empty:
        return ContentError(f"this is empty, but should be {expected}", hint or "Fill it in or remove it.")
    collection = "a list" if isinstance(node, SequenceNode) else "a mapping"
    actual = quote_code(node) if isinstance(node, ScalarNode) else collection
    return ContentError(f"this should be {expected}, not {actual}", hint)


class ScalarValidator:
    def __init__(self, expected: str, parse: Callable[[ScalarNode], Any] = lambda text: text, **schema: Any) -> None:
        self.expected, self._parse, self._schema = expected, parse, schema

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> Any:
        if not isinstance(node, ScalarNode) or not node:
            raise build_type_error(node, self.expected)
        return self._parse(node)

    def to_json_schema(self) -> JsonSchema:
        """A string also accepts booleans and numbers, since editors parse `no` and `2024` as those."""
        schema = dict(self._schema)
        if choices := schema.pop("enum", None):
            return schema | {"anyOf": [{"enum": choices}, _build_case_insensitive_schema(choices)]}
        return schema | {"type": _SCALAR_JSON_TYPES} if schema.get("type") == "string" else schema


def _build_case_insensitive_schema(choices: Iterable[str]) -> JsonSchema:
    """Match `choices` in any letter case, with spaces for `_`. JSON Schema has no case-insensitive flag."""

    def build_letter_pattern(letter: str) -> str:
        return "(_| +)" if letter == "_" else f"[{letter}{letter.upper()}]" if letter.isalpha() else f"[{letter}]"

    alternatives = "|".join("".join(map(build_letter_pattern, choice)) for choice in choices)
    return {"type": "string", "pattern": f"^({alternatives})$"}


class TextValidator:
    """Reader-facing text. Rejects YAML syntax that would silently alter it."""

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> ScalarNode:
        if isinstance(node, MappingNode) and not node.source_text.startswith("{"):
            raise ContentError(yaml_errors.COLON_MESSAGE, yaml_errors.QUOTING_HINT)
        if not isinstance(node, ScalarNode):
            raise build_type_error(node, "text", yaml_errors.QUOTING_HINT)
        if diagnosis := yaml_errors.detect_comment_truncation(node):
            raise ContentError(diagnosis.message, diagnosis.hint, node.document.get_location(diagnosis.start))
        if not node.strip():
            raise ContentError("this text is empty", "Fill it in or remove it.")
        return node

    def to_json_schema(self) -> JsonSchema:
        return {"type": _SCALAR_JSON_TYPES}


class PlainTextValidator(TextValidator):
    """A title or label. It is not Markdown, so an HTML comment would be displayed."""

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> ScalarNode:
        text = super().validate_node(node, diagnostics)
        if "<!--" in text:
            hint = "Delete it, or make it a YAML comment: two spaces and `# ` after the text."
            origin = text.get_position(text.find("<!--"))
            raise ContentError("this is plain text, so readers would see the comment", hint, origin)
        return text


def build_enum_validator(*choices: str) -> ScalarValidator:
    def parse(text: ScalarNode) -> str:
        if text.lower() not in choices:
            raise ContentError(f"{quote_code(text)} is not one of the choices here", format_suggestion(text, choices))
        return text.lower()

    return ScalarValidator(" or ".join(choices), parse, enum=list(choices))


def _parse_boolean(text: ScalarNode) -> bool:
    if text.lower() not in (*_TRUE_LITERALS, *_FALSE_LITERALS):
        raise build_type_error(text, "true or false", "Write `true` or `false`.")
    return text.lower() in _TRUE_LITERALS


MARKDOWN_TEXT = TextValidator()
PLAIN_TEXT = PlainTextValidator()
ANY_SCALAR = ScalarValidator("a word or number", type=[*_SCALAR_JSON_TYPES, "null"])
BOOLEAN = ScalarValidator(
    "true or false",
    _parse_boolean,
    anyOf=[{"type": "boolean"}, _build_case_insensitive_schema(_TRUE_LITERALS + _FALSE_LITERALS)],
)
NAME = ScalarValidator("a name", parsers.parse_name, type="string")
FLOAT = ScalarValidator("a number", parsers.parse_float, type=["number", "string"])
COUNT = ScalarValidator("a count", parsers.parse_count, type=["integer", "string"], minimum=0)


class ListValidator:
    """Invalid items are reported and omitted. With `allow_single`, a non-list value is a one-item list."""

    def __init__(self, item: Validator, *, allow_single: bool = False, allow_empty: bool = False) -> None:
        self._item_validator, self._allows_single_item, self._allows_empty = item, allow_single, allow_empty

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> list[Any]:
        if not isinstance(node, SequenceNode):
            if self._allows_single_item:
                return [self._item_validator.validate_node(node, diagnostics)]
            raise build_type_error(node, "a list", "Begin each item with `- ` on its own line, or write `[a, b]`.")
        if not node and not self._allows_empty:
            raise ContentError("this list is empty", "Add an item to it.")
        return [value for item in node if (value := try_validate(self._item_validator, item, diagnostics)) is not None]

    def to_json_schema(self) -> JsonSchema:
        array_schema = {"type": "array", "items": self._item_validator.to_json_schema()}
        return (
            {"anyOf": [self._item_validator.to_json_schema(), array_schema]}
            if self._allows_single_item
            else array_schema
        )


class NumberListValidator(ListValidator):
    """With `expect_monotonic`, a list that is monotonic only when read with decimal commas is rejected."""

    def __init__(self, item: Validator = FLOAT, *, expect_monotonic: bool = False) -> None:
        super().__init__(item, allow_single=True)
        self._expects_monotonic = expect_monotonic

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> list[Any]:
        reject_decimal_commas(node, self._expects_monotonic)
        return super().validate_node(node, diagnostics)


class MappingValidator:
    """A mapping with arbitrary keys. An invalid value becomes None, so that its uses report no further errors."""

    def __init__(self, value: Validator, key: Validator = NAME) -> None:
        self._key_validator, self._value_validator = key, value

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> dict[ScalarNode, Any]:
        if not isinstance(node, MappingNode):
            raise build_type_error(node, "a mapping", "Write each as `name:`, with no dash before it.")
        return {
            key: try_validate(self._value_validator, value, diagnostics)
            if try_validate(self._key_validator, key, diagnostics)
            else None
            for key, value in node.items()
        }

    def to_json_schema(self) -> JsonSchema:
        return {"type": "object", "additionalProperties": self._value_validator.to_json_schema()}


class MappingOrValidator:
    """Applies `mapping_validator` to a mapping, and `fallback_validator` to any other node."""

    def __init__(self, mapping_validator: Validator, fallback_validator: Validator) -> None:
        self._mapping_validator, self._fallback_validator = mapping_validator, fallback_validator

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> Any:
        validator = self._mapping_validator if isinstance(node, MappingNode) else self._fallback_validator
        return validator.validate_node(node, diagnostics)

    def to_json_schema(self) -> JsonSchema:
        return {"anyOf": [self._fallback_validator.to_json_schema(), self._mapping_validator.to_json_schema()]}
