from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tallybook.diagnostics import Diagnostics
from tallybook.documents.nodes import Document
from tallybook.markdown.renderer import MarkdownRenderer

COMMONMARK = [
    "\n",
    "\n",
    "\n\n",
    " ",
    "    ",
    "\t",
    "a",
    "1",
    "- ",
    "1. ",
    "> ",
    "# ",
    "`",
    "```",
    "*",
    "---",
    "]",
    ")",
]
EXTENSION_TOKENS = [
    "|",
    "|-|-|",
    "$",
    "$$",
    "\\(",
    "\\)",
    "\\[",
    "\\]",
    "\\",
    "%",
    "{{",
    "}}",
    "[",
    "![",
    "](",
    "b.png",
    "^[",
    "[^a]",
]
EXTENSION_TOKENS += [
    "[^a]: ",
    "<!--",
    "-->",
    "\\begin{align}",
    "\\end{align}",
    "\\label{a}",
    "\\eqref{a}",
    "{",
    "}",
    "'",
]


class StubCollaborator:
    """Stubs both the link resolver and the translations."""

    def __getattr__(self, _):
        return lambda first, *_, **__: first


def build_text_strategy(fragments):
    return st.lists(st.sampled_from(fragments), max_size=25).map("".join)


def render_markdown(text):
    diagnostics = Diagnostics()
    renderer = MarkdownRenderer(None, StubCollaborator(), StubCollaborator(), diagnostics)
    return renderer.finalize_body(renderer.render_blocks(Document("a.md", text).to_scalar_node())), diagnostics


def extract_code(html):
    return [item.text for item in BeautifulSoup(html, "html.parser").select("pre")]


@settings(max_examples=500, derandomize=True)
@given(build_text_strategy(COMMONMARK + EXTENSION_TOKENS))
def test_any_text_is_rendered_or_rejected_without_leaking_placeholders(text):
    html, diagnostics = render_markdown(text)
    assert all(1 <= item.location.line <= text.count("\n") + 1 for item in diagnostics)
    assert diagnostics or not any(mark in html for mark in ("\ufdd0", "\ufdd1", "\ufdd2", "%EF%B7"))


@settings(max_examples=500, derandomize=True)
@given(
    build_text_strategy(COMMONMARK + EXTENSION_TOKENS),
    build_text_strategy([item for item in COMMONMARK + EXTENSION_TOKENS if item != "-->"]),
    build_text_strategy(COMMONMARK + EXTENSION_TOKENS),
)
def test_a_comment_is_published_only_as_code(before, inside, after):
    html, diagnostics = render_markdown(f"{before} <!-- SECRET {inside} --> {after}")
    page = BeautifulSoup(html, "html.parser")
    for code in page.select("code"):
        code.extract()
    assert diagnostics or "SECRET" not in str(page)


@settings(max_examples=300, derandomize=True)
@given(build_text_strategy([item for item in COMMONMARK + EXTENSION_TOKENS if item != "```"]))
def test_fenced_code_is_unchanged(code):
    text = f"~~~\n{code}\n~~~\n\n$$\na\n$$ <!-- b -->"
    html, diagnostics = render_markdown(text)
    assert (extract_code(html), diagnostics) == (extract_code(MarkdownIt().render(text)), [])
