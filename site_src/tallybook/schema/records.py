"""Records: mappings with a fixed set of keys, declared as class attributes."""

from typing import Any, ClassVar, NamedTuple, Self

from tallybook.diagnostics import (
    AlreadyReportedError,
    ContentError,
    Diagnostics,
    find_closest_match,
    format_suggestion,
    quote_code,
)
from tallybook.documents.nodes import MappingNode, Node, ScalarNode, SequenceNode
from tallybook.schema.validators import (
    JsonSchema,
    ScalarValidator,
    TextValidator,
    Validator,
    build_type_error,
    try_validate,
)

_REQUIRED = sentinel("_REQUIRED")


class RecordField(NamedTuple):
    validator: Validator
    description: str
    default: Any

    @property
    def is_nullable(self) -> bool:
        return self.default is not _REQUIRED and not isinstance(self.validator, TextValidator | ScalarValidator)

    def to_json_schema(self) -> JsonSchema:
        schema = self.validator.to_json_schema()
        return {"description": self.description, **(_make_nullable(schema) if self.is_nullable else schema)}


def key(validator: Validator, description: str, default: Any = None, *, required: bool = False) -> Any:
    return RecordField(validator, description, _REQUIRED if required else default)


class Record:
    """Base class for records. A trailing `_` is dropped from an attribute's name: `try_` reads the key `try`."""

    declared_fields: ClassVar[dict[str, tuple[str, RecordField]]] = {}
    shorthand_key: ClassVar[str | None] = None
    """The key to which a non-mapping value is assigned."""
    allows_missing_keys: ClassVar[bool] = False
    """Whether a missing required key is set to None after its error, so that validation continues."""

    node: Node
    field_nodes: dict[str, Node]
    is_valid: bool
    """False if any field has a diagnostic."""

    def __init_subclass__(cls) -> None:
        declared = {name: value for name, value in vars(cls).items() if isinstance(value, RecordField)}
        fields = {name.rstrip("_"): (name, field) for name, field in declared.items()}
        inherited = (base.declared_fields for base in cls.__bases__ if issubclass(base, Record))
        cls.declared_fields = {name: field for mapping in (*inherited, fields) for name, field in mapping.items()}
        for name, value in declared.items():
            setattr(cls, name, None if value.default is _REQUIRED else value.default)

    @classmethod
    def validate_node(cls, node: Node, diagnostics: Diagnostics) -> Self:
        record, initial_count = cls(), len(diagnostics)
        record.node, record.field_nodes = node, cls._collect_field_nodes(node, diagnostics)
        are_fields_valid = has_required_fields = True
        for name, (attribute, field) in cls.declared_fields.items():
            required = field.default is _REQUIRED
            child = record.field_nodes.get(name)
            if child is None:
                if required:
                    has_required_fields = False
                    diagnostics.add_error(node, f"`{name}` is missing", f"Add `{name}:`. {field.description}")
            elif child.is_empty and field.is_nullable:
                del record.field_nodes[name]
            elif (value := try_validate(field.validator, child, diagnostics)) is not None:
                setattr(record, attribute, value)
                are_fields_valid = are_fields_valid and not (diagnostics and _has_invalid_node(child))
            else:
                are_fields_valid, has_required_fields = False, has_required_fields and not required
        if not has_required_fields and not cls.allows_missing_keys:
            raise AlreadyReportedError
        record.is_valid = are_fields_valid and len(diagnostics) == initial_count
        if record.is_valid:
            record.validate_fields()
        return record

    @classmethod
    def _collect_field_nodes(cls, node: Node, diagnostics: Diagnostics) -> dict[str, Node]:
        if not isinstance(node, MappingNode):
            if cls.shorthand_key is None:
                hint = f"Write `key: value` for each. The keys are {', '.join(cls.declared_fields)}."
                raise build_type_error(node, "a mapping", hint)
            return {cls.shorthand_key: node}
        field_nodes: dict[str, Node] = {}
        for name, value in node.items():
            field_name: str | None = name
            if name not in cls.declared_fields:
                diagnostics.add_error(
                    name, f"unknown key {quote_code(name)}", format_suggestion(name, cls.declared_fields)
                )
                field_name = find_closest_match(name, [known for known in cls.declared_fields if known not in node])
            if field_name:  # using the closest match avoids a second error for a missing key
                field_nodes[field_name] = value
        return field_nodes

    def validate_fields(self) -> None:
        """Raise `ContentError` if individually valid fields are inconsistent."""

    def get_node(self, name: str) -> Node:
        return self.field_nodes.get(name, self.node)

    def require_one_of(self, *names: str) -> str:
        present = [name for name in names if name in self.field_nodes]
        choices = ", ".join(f"`{name}`" for name in names)
        if len(present) > 1:
            message = f"`{present[0]}` and `{present[1]}` are mutually exclusive"
            raise ContentError(message, f"Keep just one of {choices}.", self.get_node(present[1]))
        if not present:
            raise ContentError(f"this needs one of {choices}", "Add the one that you mean.")
        return present[0]

    def reject_keys(self, *names: str, reason: str) -> None:
        for name in names:
            if name in self.field_nodes:
                raise ContentError(f"`{name}` does not apply {reason}", "Remove it.", self.get_node(name))

    @classmethod
    def to_json_schema(cls) -> JsonSchema:
        fields = {name: field for name, (_, field) in cls.declared_fields.items()}
        schema = {
            "type": "object",
            "properties": {name: field.to_json_schema() for name, field in fields.items()},
            "required": [name for name, field in fields.items() if field.default is _REQUIRED],
            "additionalProperties": False,
        }
        return (
            {"anyOf": [fields[cls.shorthand_key].validator.to_json_schema(), schema]} if cls.shorthand_key else schema
        )


def _has_invalid_node(node: Node) -> bool:
    """Search for an `InvalidNode`. The YAML reader reported it, so the diagnostic count does not reveal it."""
    if isinstance(node, ScalarNode):
        return False
    children = node.values() if isinstance(node, MappingNode) else node if isinstance(node, SequenceNode) else None
    return children is None or any(map(_has_invalid_node, children))


def _make_nullable(schema: JsonSchema) -> JsonSchema:
    if isinstance(schema.get("type"), str):
        return schema | {"type": [schema["type"], "null"]}
    return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
