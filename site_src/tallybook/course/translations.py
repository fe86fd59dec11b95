"""All reader-facing messages: the default words.yaml, overridden by a theme's and then by a lesson's `words`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from string import Formatter

import yaml

from tallybook.course.localization import (
    DECIMAL_SEPARATORS,
    GROUP_SEPARATORS,
    RTL_MARK,
    NumberSeparators,
    has_rtl_letter,
    isolate_text,
)
from tallybook.diagnostics import (
    ContentError,
    Diagnostics,
    format_quoted_list,
    format_suggestion,
    quote_code,
)
from tallybook.documents.nodes import Document, Node, ScalarNode
from tallybook.schema.validators import MARKDOWN_TEXT, try_validate

_GROUP_KEY, _DECIMAL_KEY = "separator.group", "separator.decimal"
_KEY_REFERENCE = re.compile(r"\{\{|\{(\w+(?:\.\w+)+)\}")
_PLAIN_LABEL = re.compile(r"[^\W\d]{2}[^'’]*")


class Translations:
    """Immutable messages by dotted key, with `{placeholders}`. `count` selects the plural form `one` or `other`.

    A dotted placeholder, such as `{metric.recall.name}`, is another message, so that a term is overridden once.
    """

    def __init__(self, default: Document, is_rtl: bool = False, overrides: Mapping[str, str] = frozendict()) -> None:
        self._default_document, self.is_rtl, self.overrides = default, is_rtl, frozendict(overrides)
        self._defaults = _load_default_messages(default)
        self._sources = self._defaults | dict(overrides)
        self._messages = {key: self._expand_references(source) for key, source in self._sources.items()}
        self.separators = NumberSeparators(self._messages[_GROUP_KEY], self._messages[_DECIMAL_KEY])
        self.localize_numbers = self.separators.localize_numbers
        self._hash = hash((self.overrides, is_rtl))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Translations) and (other._sources, other.is_rtl) == (self._sources, self.is_rtl)

    def with_overrides(self, overrides: Mapping[str, str]) -> Translations:
        return Translations(self._default_document, self.is_rtl, {**self.overrides, **overrides})

    def parse_overrides(self, root: Node, diagnostics: Diagnostics) -> dict[str, str]:
        """Return the valid messages under `root`. Omitted keys keep their defaults, so themes survive new keys."""
        overrides, nodes = {}, dict(_iter_leaves(root, ""))
        for key, node in nodes.items():
            with diagnostics.collect_errors(node):
                self._validate_key(key)
                if key in (_GROUP_KEY, _DECIMAL_KEY):
                    overrides[key] = _parse_separator(key, node)
                elif (message := try_validate(MARKDOWN_TEXT, node, diagnostics)) is not None:
                    self._validate_placeholders(key, message)
                    overrides[key] = str(message)
        group, decimal = (overrides.get(key, self._messages[key]) for key in (_GROUP_KEY, _DECIMAL_KEY))
        if group == decimal:
            diagnostics.add_error(
                nodes[_DECIMAL_KEY if _DECIMAL_KEY in overrides else _GROUP_KEY],
                f"`{_GROUP_KEY}` and `{_DECIMAL_KEY}` are both {quote_code(group)}",
                'Set both, as in `separator: {group: ".", decimal: ","}`.',
            )
            overrides |= {_GROUP_KEY: self.separators.group, _DECIMAL_KEY: self.separators.decimal}
        return dict(self._derive_metric_terms(overrides)) | overrides

    def translate(self, key: str, /, **values: object) -> str:
        """An int in `values` is localized. Where there is right-to-left text, each value is isolated."""
        message = self._messages.get(key)
        if message is None:
            message = self._messages.get(f"{key}.{'one' if values.get('count') == 1 else 'other'}")
            if message is None:
                raise LookupError(f"words.yaml has no {quote_code(key)}")
        if "{" not in message:
            return message
        for name, value in values.items():
            if type(value) is int:
                values[name] = self.localize_numbers(str(value))
        if has_rtl_letter(text := message.format_map(values)):
            return message.format_map({name: isolate_text(str(value)) for name, value in values.items()})
        return text

    def spell_number(self, value: int) -> str:
        return self._messages.get(f"numbers.{value}") or self.localize_numbers(str(value))

    def join_list(self, items: Sequence[str]) -> str:
        if len(items) < 2:
            return "".join(items)
        first_items = items[:-1]
        if has_rtl_letter(self._messages["list.last"]) or any(map(has_rtl_letter, items)):
            first_items = list(map(isolate_text, first_items))
        first = self.translate("list.between").join(first_items)
        if len(first_items) > 1 and has_rtl_letter(self._messages["list.last"]):
            first = RTL_MARK + first  # a list of numbers has no direction of its own
        return self.translate("list.last", first=first, last=items[-1])

    def _expand_references(self, source: str) -> str:
        def expand_match(match: re.Match[str]) -> str:
            if not (key := match[1]):
                return match[0]
            message = self._expand_references(self._sources[key.lower()])
            return message[:1].upper() + message[1:] if key[0].isupper() else message

        return _KEY_REFERENCE.sub(expand_match, source) if "{" in source else source

    def _derive_metric_terms(self, overrides: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """Yield a metric's `name` from its new `label`, and conversely, if their defaults differ only in case."""
        for key, message in overrides.items():
            prefix, _, field = key.rpartition(".")
            label, name = (self._defaults.get(f"{prefix}.{each}", "").lower() for each in ("label", "name"))
            if prefix.startswith("metric.") and label and label == name:
                if field == "label":
                    yield f"{prefix}.name", convert_label_to_name(message)
                elif field == "name":
                    yield f"{prefix}.label", message[:1].upper() + message[1:]

    def _validate_key(self, key: str) -> None:
        if key in self._defaults or key.startswith("own."):
            return
        if children := [each.removeprefix(f"{key}.") for each in self._defaults if each.startswith(f"{key}.")]:
            hint = f"Write the keys under it, such as {format_quoted_list(children[:4])}."
            raise ContentError(f"{quote_code(key)} is a section of words.yaml, not a phrase", hint)
        raise ContentError(f"unknown key {quote_code(key)}", format_suggestion(key, self._defaults))

    def _validate_placeholders(self, key: str, message: ScalarNode) -> None:
        try:
            placeholders = _find_placeholders(message)
        except ValueError:
            raise ContentError("unmatched brace", "Write `{{` and `}}` for literal braces.") from None
        if default := self._defaults.get(key.removesuffix(".one") + ".other") or self._defaults.get(key):
            known_names = _find_placeholders(default)
            if key.endswith(".meaning") and key.startswith("metric."):
                known_names |= {"positive", "negative"}
        else:
            known_names = {name for name in placeholders if "." not in name}
        if not key.startswith("term."):  # a term could refer to itself
            terms = [name for name in self._defaults if name.startswith("term.")]
            placeholders -= {*terms, *map(str.capitalize, terms)}
        if unknown := sorted(placeholders - known_names):
            known = format_quoted_list(f"{{{name}}}" for name in sorted(known_names)) or "none"
            raise ContentError(
                f"unknown placeholder {quote_code('{' + unknown[0] + '}')}", f"Its placeholders: {known}."
            )


def convert_label_to_name(label: str) -> str:
    """For use in a sentence: `Net benefit` loses its capital, but `NNT` and `F3` keep theirs."""
    return label.lower() if _PLAIN_LABEL.fullmatch(label) and label[1:].islower() else label


def _parse_separator(key: str, node: Node) -> str:
    """A space becomes a no-break space, so that a number never wraps. An empty `group` disables grouping."""
    choices = ["", *GROUP_SEPARATORS] if key == _GROUP_KEY else list(DECIMAL_SEPARATORS)
    if isinstance(node, ScalarNode):
        separator = {" ": "\u00a0", "\u2009": "\u202f"}.get(node, str(node))
        if separator in choices:
            return separator
    listed = format_quoted_list(f'"{each}"' for each in dict.fromkeys(" " if c.isspace() else c for c in choices))
    raise ContentError(f"this is not a valid `{key}`", f"Write one of {listed}.")


@lru_cache(maxsize=1)
def _load_default_messages(document: Document) -> dict[str, str]:
    return dict(_iter_leaves(yaml.load(document.text, yaml.CBaseLoader), ""))


def _find_placeholders(message: str) -> set[str]:
    parts = Formatter().parse(message)
    return {
        name + (f":{spec}" if spec or conversion else "") for _, name, spec, conversion in parts if name is not None
    }


def _iter_leaves[T](node: T, key: str) -> Iterator[tuple[str, T]]:
    if isinstance(node, dict | list):
        for name, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _iter_leaves(child, f"{key}.{name}" if key else str(name))
    else:
        yield key, node
