"""Forward references: HTML that depends on a later part of the page, such as the number of an equation."""

from collections.abc import Callable
from functools import cache

from markupsafe import Markup

_PLACEHOLDER_START, _PLACEHOLDER_END = "<!--deferred ", "-->"  # user text is escaped, so it cannot contain these


def has_placeholder(html: str) -> bool:
    return _PLACEHOLDER_START in html


class DeferredHtml:
    def __init__(self) -> None:
        self._callbacks: list[tuple[Callable[[], str], bool]] = []

    def add_placeholder(self, render: Callable[[], str], is_footnote: bool = False) -> Markup:
        """Return a placeholder for `render()`, which is called at most once, after the whole page is rendered."""
        self._callbacks.append((cache(render), is_footnote))
        return Markup(f"{_PLACEHOLDER_START}{len(self._callbacks) - 1}{_PLACEHOLDER_END}")

    def resolve_placeholders(self, html: str, with_footnotes: bool = True) -> Markup:
        """Replace each placeholder in `html`, and those in its replacement."""
        prefix, *segments = str(html).split(_PLACEHOLDER_START)
        parts = [prefix]
        for segment in segments:
            index, _, suffix = segment.partition(_PLACEHOLDER_END)
            render, is_footnote = self._callbacks[int(index)]
            parts += [self.resolve_placeholders(render()) if with_footnotes or not is_footnote else "", suffix]
        return Markup("".join(parts))
