"""The tree of checked blocks, and the base class of their models."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from tallybook.documents.nodes import Node, ScalarNode
lazy from tallybook.blocks.body_checker import BodyChecker
lazy from tallybook.blocks.validator import ParsedBlock
lazy from tallybook.lesson.model.lesson import Lesson


class BlockModel[Spec]:
    """A block's spec, resolved against its lesson. It holds every result that the view formats."""

    template_name: ClassVar[str] = ""
    """The template under `blocks/`, if it is not named after the block kind."""

    @staticmethod
    def matches_spec(spec: Spec, lesson: Lesson) -> bool:
        """Return whether this form applies to `spec`. Only a block kind with several forms overrides it."""
        return True

    def __init__(self, kind: str, spec: Spec, checker: BodyChecker, answer_fields: frozenset[str] | None) -> None:
        """`answer_fields` names the fields that the enclosing question asks for. It is None outside a question."""
        self.kind, self.spec, self.checker, self.answer_fields = kind, spec, checker, answer_fields
        self.lesson, self.diagnostics = checker.lesson, checker.diagnostics
        self.children: list[CheckedBlock] = []
        self.resolve_spec()

    def resolve_spec(self) -> None:
        """Resolve the names in `spec`, and store what the view needs as attributes."""

    def check_children(self, blocks: list[ParsedBlock], asks_for: frozenset[str] | None = None) -> list[CheckedBlock]:
        """Check nested `blocks` and add them to `children`. With `asks_for`, they are a question about those fields."""
        answer_fields = self.answer_fields if asks_for is None else asks_for.union(self.answer_fields or ())
        checked_blocks = self.checker.check_blocks(blocks, answer_fields)
        self.children += checked_blocks
        return checked_blocks


class CheckedBlock(NamedTuple):
    kind: str
    content: ScalarNode | BlockModel[Any]
    """Markdown text if `kind` is `prose`."""
    node: Node


def walk_blocks(block: CheckedBlock) -> Iterator[CheckedBlock]:
    """Yield `block` and its descendants in document order."""
    yield block
    if isinstance(block.content, BlockModel):
        for child in block.content.children:
            yield from walk_blocks(child)
