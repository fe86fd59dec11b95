"""Keys and models of the blocks that only hold other blocks."""

from tallybook.blocks.checked_blocks import BlockModel
from tallybook.blocks.validator import BLOCK_LIST, ParsedBlock
from tallybook.diagnostics import Diagnostics
from tallybook.documents.nodes import MappingNode, Node, ScalarNode
from tallybook.schema.records import Record, key
from tallybook.schema.validators import MARKDOWN_TEXT, JsonSchema


class DetailsSpec(Record):
    title: ScalarNode = key(MARKDOWN_TEXT, "A line of Markdown that shows while it is folded.", required=True)
    body: list[ParsedBlock] = key(BLOCK_LIST, "What it holds: Markdown or a list of blocks.", required=True)


class CalloutSpec(Record):
    title: ScalarNode | None = key(MARKDOWN_TEXT, "A line of Markdown that replaces the call-out's label.")
    body: list[ParsedBlock] = key(BLOCK_LIST, "What it holds: Markdown or a list of blocks.", required=True)


class CalloutValidator:
    """A `CalloutSpec`, or only its `body`, which may be a single block and so a mapping too."""

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> CalloutSpec:
        if isinstance(node, MappingNode) and ("title" in node or "body" in node):
            return CalloutSpec.validate_node(node, diagnostics)
        spec = CalloutSpec()
        spec.body = BLOCK_LIST.validate_node(node, diagnostics)
        return spec

    def to_json_schema(self) -> JsonSchema:
        return {"anyOf": [BLOCK_LIST.to_json_schema(), CalloutSpec.to_json_schema()]}


CALLOUT: CalloutValidator = CalloutValidator()


class PracticeSpec(Record):
    task: list[ParsedBlock] = key(BLOCK_LIST, "What to do: Markdown or a list of blocks.", required=True)
    hint: list[ParsedBlock] = key(BLOCK_LIST, "A hint that opens on request.", [])
    solution: list[ParsedBlock] = key(BLOCK_LIST, "The worked answer, which opens on request.", [])


class AsideBlock(BlockModel[CalloutSpec | DetailsSpec]):
    def resolve_spec(self) -> None:
        self.check_children(self.spec.body)


class PracticeBlock(BlockModel[PracticeSpec]):
    def resolve_spec(self) -> None:
        self.task_id = self.checker.allocate_task_id(self.spec.task)
        self.task = self.check_children(self.spec.task, asks_for=frozenset())
        self.hint = self.check_children(self.spec.hint)
        self.solution = self.check_children(self.spec.solution)
