"""An entry of the registry. Its type parameters let mypy check a spec against its models, and each model's view."""

from collections.abc import Callable
from typing import Any, Protocol

from tallybook.diagnostics import Diagnostics
from tallybook.documents.nodes import Node
from tallybook.schema.validators import JsonSchema
lazy from tallybook.blocks.body_checker import BodyChecker
lazy from tallybook.blocks.checked_blocks import BlockModel
lazy from tallybook.blocks.context import PageContext, TemplateVariables
lazy from tallybook.lesson.model.lesson import Lesson

type ViewBuilder[Model] = Callable[[PageContext, Model], TemplateVariables]


class _SpecValidator[Spec](Protocol):
    def validate_node(self, node: Node, diagnostics: Diagnostics) -> Spec: ...

    def to_json_schema(self) -> JsonSchema: ...


class _ModelType[Spec, Model](Protocol):
    """A subclass of `BlockModel[Spec]`, which the bound of a type parameter cannot express."""

    def __call__(self, kind: str, spec: Spec, checker: BodyChecker, answer_fields: frozenset[str] | None) -> Model: ...

    def matches_spec(self, spec: Spec, lesson: Lesson) -> bool: ...


class BlockForm[Spec]:
    """One rendering of a block kind, such as the multiclass form of `grid`."""

    def __init__[Model: BlockModel[Any]](
        self, get_model: Callable[[], _ModelType[Spec, Model]], get_view_builder: Callable[[], ViewBuilder[Model]]
    ) -> None:
        self.get_model: Callable[[], _ModelType[Spec, BlockModel[Any]]] = get_model
        self.get_view_builder: Callable[[], ViewBuilder[Any]] = get_view_builder
        self._get_spec_type: Callable[[], type] = lambda: object

    def restrict_to(self, get_spec_type: Callable[[], type[Spec]]) -> BlockForm[Any]:
        """For a validator that returns a union. The form then accepts any spec, and matches only this type."""
        self._get_spec_type = get_spec_type
        return self

    def matches_spec(self, spec: Spec, lesson: Lesson) -> bool:
        return isinstance(spec, self._get_spec_type()) and self.get_model().matches_spec(spec, lesson)


class BlockDefinition:
    def __init__[Spec](
        self,
        description: str,
        get_validator: Callable[[], _SpecValidator[Spec]],
        *forms: BlockForm[Spec],
        synonyms: str = "",
    ) -> None:
        """A block takes the first of `forms` that matches its spec. `description` is for the JSON Schema.

        `synonyms` are space-separated. They select a suggestion in an error message, and are not valid keys.
        """
        self.description: str = description
        self.synonyms: list[str] = synonyms.split()
        self.get_validator: Callable[[], _SpecValidator[Any]] = get_validator
        self.forms: tuple[BlockForm[Any], ...] = forms
