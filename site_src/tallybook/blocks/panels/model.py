"""Keys and model of `panels`."""

from tallybook import limits
from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.spec import FigureSpec
from tallybook.blocks.validator import BLOCK_LIST, ParsedBlock
from tallybook.diagnostics import ContentError
from tallybook.documents.nodes import ScalarNode
from tallybook.schema.records import key

_FULL_WIDTH_KINDS = ("lab", "slider", "quiz", "practice", "panels")


class PanelsSpec(FigureSpec):
    of: list[ParsedBlock] = key(BLOCK_LIST, "The blocks, one for each panel.", required=True)

    def validate_fields(self) -> None:
        self.reject_keys("format", "peek", "reveal", reason="to `panels`, only to the figures in it")
        if len(self.of) > limits.MAX_PANELS:
            message = f"the limit of `panels` is {limits.MAX_PANELS} blocks, and this has {len(self.of):,}"
            raise ContentError(message, "Split it in two.", self.get_node("of"))
        for block in self.of:
            if block.kind in _FULL_WIDTH_KINDS:
                raise ContentError(f"`panels` cannot hold `{block.kind}`", "Move it before or after.", block.node)


class PanelsFigure(Figure[PanelsSpec]):
    """Each figure in it carries its own leakage notice."""

    def resolve_spec(self) -> None:
        self.check_children(self.spec.of)

    @property
    def sources(self) -> list[ScalarNode]:
        """The standalone files need every panel's credits, even those that the page has already shown."""
        figures = (child.content for child in self.children if isinstance(child.content, Figure))
        return list(dict.fromkeys(source for figure in figures for source in figure.sources))
