"""Callouts, collapsible details and practice exercises."""

from markupsafe import Markup

from tallybook.blocks.containers.model import AsideBlock, PracticeBlock
from tallybook.blocks.context import PageContext, TemplateVariables


def build_aside_view(context: PageContext, aside: AsideBlock) -> TemplateVariables:
    title = context.markdown_renderer.render_inline(aside.spec.title) if aside.spec.title else Markup()
    if aside.kind == "details":
        return {"title": title, "content": context.render_collapsed_blocks(aside.children, is_indexed=True)}
    return {"title": title, "content": context.render_blocks(aside.children)}


def build_practice_view(context: PageContext, practice: PracticeBlock) -> TemplateVariables:
    return {
        "id": practice.task_id,
        "task": context.render_blocks(practice.task),
        "hint": context.render_collapsed_blocks(practice.hint),
        "solution": context.render_collapsed_blocks(practice.solution),
    }
