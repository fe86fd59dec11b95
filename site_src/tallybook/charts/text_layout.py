"""Estimates text width and wraps text, neither of which SVG does."""

import re
import unicodedata

DEFAULT_FONT_SIZE = 12
_EM_WIDTH_BY_GROUP = {" .,:;'|/ijlIJ": 0.33, "ftr!()-[]": 0.43, "csz": 0.55, "w+<=>≈−ю": 0.85, "mMW@%…жшщЖШЩЮ": 1.02}
_EM_WIDTH_BY_CHARACTER = {character: width for group, width in _EM_WIDTH_BY_GROUP.items() for character in group}
_HYPHEN_AS_SIGN = re.compile(r"(?<![\w)%-])-(?=\.?\d)")


def typeset_minus_signs(text: str) -> str:
    """Replace the hyphen of each negative number in `text` with U+2212. `top-5` and `1-2` are unchanged."""
    return _HYPHEN_AS_SIGN.sub("−", text)


def estimate_text_width(text: str, size: float = DEFAULT_FONT_SIZE, bold: bool = False) -> float:
    """Return an upper estimate of the width in DejaVu Sans, the widest common system font."""
    return size * (1.14 if bold else 1) * sum(map(_estimate_character_width, text))


def _estimate_character_width(character: str) -> float:
    if character in _EM_WIDTH_BY_CHARACTER:
        return _EM_WIDTH_BY_CHARACTER[character]
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.82 if character.isupper() else 0.64 if character.isascii() else 0.7


def wrap_text(text: str, width: float, size: float = DEFAULT_FONT_SIZE, bold: bool = False) -> list[str]:
    """Wrap `text` to `width` at spaces and hyphens. A word is split only if it exceeds `width`."""
    lines = [""]
    for word in re.findall(r" ?[^ -]+-*| ?-+", " ".join(text.split())):
        is_too_long = estimate_text_width(word.strip(), size, bold) > width
        for segment in re.findall(" ?.", word) if is_too_long else [word]:
            if lines[-1] and estimate_text_width(lines[-1] + segment, size, bold) > width:
                lines.append(segment.strip())
            else:
                lines[-1] += segment
    return lines


def estimate_max_word_width(text: str, size: float = DEFAULT_FONT_SIZE, bold: bool = False) -> float:
    """Return the minimum width at which `wrap_text` splits no word."""
    return max((estimate_text_width(word, size, bold) for word in re.findall(r"[^\s-]+-*", text)), default=0)
