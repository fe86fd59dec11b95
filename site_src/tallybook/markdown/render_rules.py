"""Tokens to HTML, with one markdown-it render rule per token type.

Rules have no side effects: they read `token.meta`, which `MarkdownRenderer` and `InlineResolver` have filled in.
"""

from collections.abc import Callable, Sequence
from html import escape

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from tallybook.course.localization import is_rtl_text
from tallybook.course.translations import Translations
from tallybook.markdown.highlighting import highlight_code
from tallybook.markdown.masking import unmask_text
from tallybook.markdown.parser import MARKDOWN_PARSER

type RenderRule = Callable[[Token, Translations], str]


def render_tokens(tokens: Sequence[Token], translations: Translations) -> str:
    return unmask_text(_RENDERER.render(tokens, MARKDOWN_PARSER.options, {"translations": translations}))


def _render_reference(token: Token, _: Translations) -> str:
    text = token.meta.get("text", "")
    if not token.meta.get("is_bidi_isolated"):
        return escape(text)
    return f'<bdi dir="{"rtl" if is_rtl_text(text) else "ltr"}">{escape(text)}</bdi>'


def _render_math_block(token: Token, translations: Translations) -> str:
    badge = _render_leakage_badge(token, translations) if token.meta["has_leakage"] else ""
    return f'<div class="maths" tabindex="0">{token.meta["formula"]}{badge}</div>\n'


def _render_leakage_badge(_: Token, translations: Translations) -> str:
    return f'<span class="stamp">{escape(translations.translate("stamp"))}</span>'


def _render_footnote_reference(token: Token, translations: Translations) -> str:
    if "inline_note" in token.meta:
        return str(token.meta["inline_note"])
    number = token.meta["number"]
    anchor = f' id="tb--note-mark-{number}"' if token.meta["is_first"] else ""
    label = escape(translations.translate("footnotes.mark", number=number))
    link = f'<a{anchor} href="#tb--note-{number}" role="doc-noteref" aria-label="{label}">{number}</a>'
    return f'<sup class="footnote-mark">{link}</sup>'


def _render_code_block(token: Token, _: Translations) -> str:
    code = highlight_code(unmask_text(token.content), "".join(token.info.split()[:1]))
    return f'<pre class="code" tabindex="0"><code>{code}</code></pre>\n'


def _render_heading_close(token: Token, translations: Translations) -> str:
    label = escape(translations.translate("page.anchor"))
    link = f'<a class="anchor" href="#{token.meta["anchor"]}" aria-label="{label}"></a>' if token.tag != "h1" else ""
    return f"{link}</{token.tag}>\n"


_RENDER_RULES: dict[str, RenderRule] = {
    "reference": _render_reference,
    "inline_math": lambda token, _: token.meta["formula"],
    "display_math": lambda token, _: f'<span class="maths" tabindex="0">{token.meta["formula"]}</span>',
    "block_math": _render_math_block,
    "leakage_badge": lambda token, translations: " " + _render_leakage_badge(token, translations),
    "interval_note": lambda token, _: f' <small class="method">({escape(token.content)})</small>',
    "footnote_mark": _render_footnote_reference,
    "inline_footnote": _render_footnote_reference,
    "citation": lambda token, _: str(token.meta.get("html", "")),
    "citation_locator": lambda token, _: escape(token.content),
    "figure_reference": lambda token, _: token.meta.get("html", ""),
    "strong_open": lambda *_: '<strong data-pagefind-weight="10">',  # a defined term has the highest search weight
    "fence": _render_code_block,
    "code_block": _render_code_block,
    "heading_close": _render_heading_close,
    "table_open": lambda *_: '<div class="scroll" tabindex="0"><table>\n',
    "table_close": lambda *_: "</table></div>\n",
}


def _adapt_rule(rule: RenderRule) -> Callable[..., str]:
    return lambda tokens, index, _options, environment: rule(tokens[index], environment["translations"])


_RENDERER = RendererHTML()
_RENDERER.rules |= {token_type: _adapt_rule(rule) for token_type, rule in _RENDER_RULES.items()}  # type: ignore[misc]
