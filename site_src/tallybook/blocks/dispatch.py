"""Renders a checked block: builds its view, then passes those variables to its template."""

from collections.abc import Callable
from functools import partial
from typing import Any

from markupsafe import Markup

from tallybook.blocks.checked_blocks import BlockModel, CheckedBlock
from tallybook.blocks.common.definition import ViewBuilder
from tallybook.blocks.common.model import Figure
from tallybook.blocks.context import PageContext
from tallybook.blocks.registry import BLOCKS
from tallybook.documents.nodes import ScalarNode


def get_view_builder(model: BlockModel[Any]) -> ViewBuilder[Any]:
    return next(form for form in BLOCKS[model.kind].forms if form.get_model() is type(model)).get_view_builder()


def bind_template(context: PageContext, model: BlockModel[Any]) -> Callable[..., Markup]:
    """Build the view of `model`, and return a function that renders its template with any further variables."""
    variables = {"kind": model.kind, "assets": context.assets_url} | get_view_builder(model)(context, model)
    return partial(context.templates.render_template, f"blocks/{model.template_name or model.kind}.html", **variables)


def render_block(context: PageContext, block: CheckedBlock) -> Markup:
    if isinstance(model := block.content, ScalarNode):
        return context.markdown_renderer.render_blocks(model)
    render = bind_template(context, model)
    return context.render_figure(model, lambda frame: render(frame=frame)) if isinstance(model, Figure) else render()
