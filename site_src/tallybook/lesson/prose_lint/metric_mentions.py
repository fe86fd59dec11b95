"""Finds numbers that English prose states as a metric's value, such as "PPV is 9%" or "55 false positives"."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

TermKind = Literal["proportion", "magnitude", "cell", "common word"]
"""A proportion is never a bare integer, a magnitude may be, and a cell must be.

A common word counts only before `=` or as a heading.
"""


class MetricTerm(NamedTuple):
    field_names: tuple[str, ...]
    kind: TermKind


class MetricMention(NamedTuple):
    number_text: str
    start: int
    term_name: str
    term: MetricTerm
    is_percent: bool


_MAX_TERM_WORDS = 6
_CONTEXT_WINDOW_CHARS = 200
_NUMBER = re.compile(
    r"(?=[-−\d.])(?<![\w./,−-])[-−]?(?:\d{1,15}/[1-9]\d{0,14}|(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,15})?|\.\d{1,15})"
    r"(?:\s?%| per ?cent\b)?(?![\w/%]|[.,]\d)",
    re.ASCII,
)
# `re` compiles these on first use: together they take milliseconds, and many pages type no number.
_QUALIFIER_PATTERN = r"(?:(?: (?:only|just|now|still|about|around|exactly|roughly|then))* ?[≈~]? ?[$€£]?)$"
_VERBS = r"is|are|was|were|equals|reaches|becomes|stays at|(?:come|rise|fall|drop|climb)s? to"
_CONNECTIVE_PATTERN = rf"(?: (?:(?:of|for) (?:the|this|our) \w+|here|now|then|still))?(?: ?[:=≈(]| (?:of|{_VERBS}))$"
_VERB_LINK = rf" (?:{_VERBS})$"
# A prepositional phrase between a name and its verb: "precision at 0.5 is", "recall on the test rows is".
_QUALIFIER = (
    r"(?=,? (?:at|on|in|of|for|with|under|among|after|above|below)"
    r"(?: (?!(?:and|or|but|so|when|where|while|that|which|is|are|was|were)\b)\S*[^\s,;:]){0,10},?$)"
)
_THRESHOLD_PHRASE = r"\b(?:at|threshold(?: of)?) [-−]?[\d.]+ ?$"
_TERM_SUFFIX_PATTERN = r"(?: \([^()]*\)| score| value)$"
_ARITHMETIC_CONTEXT_PATTERN = (
    r"(?:[+×*/·−]| -|\d|\b(?:minus|plus|times|over|(?:difference|change|gain|gap|drop) in|effect on)) ?$"
)
_HYPOTHETICAL_PATTERN = (
    r"\b(?:if|suppose|imagine|would|could|might|whether|guessing|mean(?! score)"
    r"|(?<!this )(?<!that )(?<!which )(?<!\bit )means"
    r"|(?:at|by) (?:random|chance)|chance (?:level|alone)"
    r"|random (?:guess|classifier|model|score|rank|flag|baseline|order|choice|coin)\w*)\b"
    r"|(?:^|[,;:] |let's |let us )say\b"
    r"|\b(?:at least|at most|above|below)(?: an?)?(?: +of)? *$"
)
_NON_VALUE_SUFFIX_PATTERN = (
    r" ?[+×*/·^]| [-−] | (?:means|would|or (?:more|less|fewer|better)|higher|lower|more|less|better|worse|above|below"
    r"|points?|percentage|ci|confidence|interval|in \d+|out of)\b"
    r"| is\b.*\b(?:chance|random|guessing|perfect)\b"
)
_NON_COUNT_PREFIX_PATTERN = (
    r"\b(?:each|every|per|another|extra|further|additional|worth|as|by|for|than"
    r"|(?:add|avoid|remove|save|trade|cost)s?) ?$"
)
_NON_COUNT_SUFFIX_PATTERN = (
    r" (?:costs?|per|for(?! (?:this|the|our) (?:model|rule|classifier|test))|more|fewer|less|rate|(?:is|are) worth)\b"
)
_NON_PROPORTION_SUFFIX_PATTERN = r"[- ](?:gain|drop|loss|target|floor)"
# "21% recall the answer" has a verb. "21% recall at 0.5" has not.
_NOUN_SUFFIX_PATTERN = r"$|[^\w ]| (?:\W|(?:and|or|but|at|on|in|with|for|is|was|to|from|while|here|now|against)\b)"
_EXCLUDED_HEADING_PATTERN = r"\b(?:targets?|goal|floor|minimum|maximum|change|difference|gain|weight|cost|range|best)\b"
_TEX_REFERENCE = re.compile(r"\{\{[^{}]*\}\}")
_TEX_FRACTION = re.compile(r"\\[dt]?frac\s*\{\s*(\d+)\s*\}\s*\{\s*(\d+)\s*\}")
_TEX_SYMBOLS = {r"\approx": "≈", r"\times": "×", r"\cdot": "×", r"\_": " ", "^+": "+", "^-": "-"}
_TEX_MARKUP_PATTERN = re.compile(r"\\(?:text|mathrm|operatorname)\b|\\,|[{}_\\]")


def convert_tex_to_prose(tex: str) -> str:
    tex = _TEX_FRACTION.sub(r"\1/\2", _TEX_REFERENCE.sub("…", tex))
    for command, sign in _TEX_SYMBOLS.items():
        tex = tex.replace(command, sign)
    return _TEX_MARKUP_PATTERN.sub("", tex)


def normalize_phrase(text: str) -> str:
    """Map `False-positive  rate` and `false_positive_rate` to one key."""
    return re.sub(r"\s+|(?<=[^\W\d])[-_](?=[^\W\d])", " ", text.lower().replace("’", "'"))


def find_metric_mentions(prose: str, terms: Mapping[str, MetricTerm]) -> Iterator[MetricMention]:
    """The keys of `terms` are normalized by `normalize_phrase`."""
    for number in _NUMBER.finditer(prose):
        context = prose[max(0, number.start() - _CONTEXT_WINDOW_CHARS) : number.start()]
        before = normalize_phrase(re.split(r"[.?!]\s", context)[-1]).rstrip()
        after = normalize_phrase(re.split(r"[.?!]\s", prose[number.end() : number.end() + _CONTEXT_WINDOW_CHARS])[0])
        number_text = number[0]
        name = _find_preceding_term(before, number_text, after, terms) or _find_following_term(
            before, number_text, after, terms
        )
        if name and not re.search(_HYPOTHETICAL_PATTERN, before.replace(name, "")):
            yield MetricMention(number_text, number.start(), name, terms[name], _is_percent(number_text))


def find_mention_in_cell(cell: str, headings: tuple[str, ...], terms: Mapping[str, MetricTerm]) -> MetricMention | None:
    """Match a `cell` that is only a number, where one of its `headings` is only a metric name."""
    number = _NUMBER.search(cell)
    if number is None or cell[: number.start()].strip("≈~$€£ ") or cell[number.end() :].strip()[:1] not in ("", "("):
        return None
    for heading, other_heading in zip(headings, headings[::-1], strict=True):
        name = _strip_term_suffix(normalize_phrase(heading).strip(" ,%"), terms)
        if name in terms and not re.search(_EXCLUDED_HEADING_PATTERN, other_heading.lower()):
            is_percent = _is_percent(number[0]) or "%" in heading
            if terms[name].kind != "cell" or not is_percent:
                return MetricMention(number[0], number.start(), name, terms[name], is_percent)
    return None


def _find_preceding_term(before: str, number_text: str, after: str, terms: Mapping[str, MetricTerm]) -> str:
    ending = before[-100:]
    text = re.sub(_QUALIFIER_PATTERN, "", ending, count=1)
    connective = re.search(_CONNECTIVE_PATTERN, text)
    subjects = [text[: connective.start()] if connective else text]
    if verb := re.search(_VERB_LINK, text):
        subjects += [text[: match.start()] for match in re.finditer(_QUALIFIER, text[: verb.start()])][::-1]
    prefix, name = next(filter(None, (_split_trailing_name(subject, terms) for subject in subjects)), ("", ""))
    is_operand = re.search(_ARITHMETIC_CONTEXT_PATTERN, re.sub(_THRESHOLD_PHRASE, "", prefix))
    if not name or is_operand or re.match(_NON_VALUE_SUFFIX_PATTERN, after):
        return ""
    connective_text = connective[0].strip() if connective else "=" * ending.endswith("≈")
    if connective_text.endswith("(") and not after.startswith(")"):
        return ""
    matches_kind = {
        "proportion": not _is_integer_text(number_text),
        "magnitude": bool(connective_text) and number_text not in ("0", "1"),
        "cell": _is_integer_text(number_text) and connective_text not in ("", "of"),
        "common word": connective_text == "=",
    }
    return name if matches_kind[terms[name].kind] else ""


def _split_trailing_name(subject: str, terms: Mapping[str, MetricTerm]) -> tuple[str, str] | None:
    """Split `subject` into a prefix and the longest name in `terms` that ends it."""
    text = _strip_term_suffix(subject, terms)
    starts = [word.start() for word in re.finditer(r"(?<!\w)\w", text)][-_MAX_TERM_WORDS:]
    return next(((text[:start], text[start:]) for start in starts if text[start:] in terms), None)


def _find_following_term(before: str, number_text: str, after: str, terms: Mapping[str, MetricTerm]) -> str:
    ends = [word.end() for word in re.finditer(r"\w+", after[:100])][:_MAX_TERM_WORDS] if after.startswith(" ") else []
    name = next((after[1:end] for end in reversed(ends) if after[1:end] in terms), "")
    if not name:
        return ""
    kind, suffix = terms[name].kind, after[len(name) + 1 :]
    if kind == "cell":
        is_count = " " in name and _is_integer_text(number_text) and not re.search(_ARITHMETIC_CONTEXT_PATTERN, before)
        is_excluded = re.search(_NON_COUNT_PREFIX_PATTERN, before) or re.match(_NON_COUNT_SUFFIX_PATTERN, suffix)
        return name if is_count and not (is_excluded or re.match(_NON_VALUE_SUFFIX_PATTERN, suffix)) else ""
    is_noun = name != "recall" or re.match(_NOUN_SUFFIX_PATTERN, suffix)
    is_proportion = (
        kind == "proportion" and _is_percent(number_text) and not re.match(_NON_PROPORTION_SUFFIX_PATTERN, suffix)
    )
    return name if is_proportion and is_noun else ""


def _strip_term_suffix(text: str, terms: Mapping[str, MetricTerm]) -> str:
    """Strip the suffix of `F1 score` or `precision (PPV)`, but not of a term such as `mean score`."""
    return text if " ".join(text.split()[-2:]) in terms else re.sub(_TERM_SUFFIX_PATTERN, "", text)


def _is_percent(number_text: str) -> bool:
    return number_text.endswith(("%", "cent"))


def _is_integer_text(number_text: str) -> bool:
    return number_text.lstrip("-−").replace(",", "").isdigit()
