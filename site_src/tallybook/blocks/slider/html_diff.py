"""Encodes the versions of an HTML fragment as differences, which slider.js applies. It knows no markup."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from markupsafe import Markup
from rapidfuzz.distance import Levenshtein

_TOKEN_PATTERN = re.compile(r'[^<>" ]+| +|.', re.DOTALL)
_MIN_COPY_LENGTH = 8
"""An unchanged run shorter than this takes less space as part of a replacement."""

type _Patch = list[tuple[int, int, str]]
"""Edits as (length to copy, length to skip, text to insert). Lengths are in UTF-16 code units, as in JavaScript."""


def serialize_versions(fragments: Iterable[tuple[str, ...]]) -> Markup:
    """Return JSON for a `<script>` element: for each fragment, its first version and a patch to each next one."""
    return Markup(f"[{','.join(map(_serialize_fragment, fragments))}]")


@lru_cache(maxsize=16)  # in `serve`, an edit leaves most fragments unchanged
def _serialize_fragment(versions: tuple[str, ...]) -> str:
    tokens = {version: _TOKEN_PATTERN.findall(version) for version in set(versions)}
    if len(tokens) == 1:
        return "null"
    patches = [[] if old == new else _compute_patch(tokens[old], tokens[new]) for old, new in pairwise(versions)]
    text = json.dumps({"html": versions[0], "patches": patches}, ensure_ascii=False, separators=(",", ":"))
    return re.sub(r"<(?=!|/?script)", r"\\u003c", text, flags=re.IGNORECASE)


def _compute_patch(old_tokens: list[str], new_tokens: list[str]) -> _Patch:
    patch: _Patch = []
    copy_length = 0
    for tag, old_start, old_end, new_start, new_end in Levenshtein.opcodes(old_tokens, new_tokens).as_list():
        old_length = len("".join(old_tokens[old_start:old_end]).encode("utf-16-le")) // 2
        new_text = "".join(new_tokens[new_start:new_end])
        if tag == "equal" and (old_length >= _MIN_COPY_LENGTH or not patch):
            copy_length = old_length
        elif copy_length or not patch:
            patch.append((copy_length, old_length, new_text))
            copy_length = 0
        else:
            last_copy_length, skip_length, text = patch.pop()
            patch.append((last_copy_length, skip_length + old_length, text + new_text))
    return patch
