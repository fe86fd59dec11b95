"""Blocks side by side."""

from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.panels.model import PanelsFigure


def build_panels_view(context: PageContext, figure: PanelsFigure) -> TemplateVariables:
    return {"panels": [context.render_blocks([child]) for child in figure.children]}
