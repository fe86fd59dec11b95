"""Keeps resolved lessons between the rebuilds of `serve`, so that an edit recomputes only what it can change.

A lesson is reused while its definitions and input files are unchanged, and with it the model of each unchanged figure
or slider. Their nodes are given their new positions in the file, so that warnings have the right lines.
"""

from collections.abc import Hashable, Iterator
from contextvars import ContextVar
from typing import NamedTuple

from tallybook.blocks.body_checker import BodyChecker
from tallybook.blocks.checked_blocks import CheckedBlock
from tallybook.blocks.common.model import Figure
from tallybook.blocks.lesson_spec import LessonFileSpec
from tallybook.blocks.quiz.options import find_ambiguous_options
from tallybook.blocks.validator import ParsedBlock
from tallybook.course.discovery import Course
from tallybook.course.inputs import PageInputs
from tallybook.diagnostics import ContentError, Diagnostics
from tallybook.documents.node_snapshot import NodeSnapshot
from tallybook.lesson.model.lesson import Lesson
lazy from tallybook.lesson.resolution.value_listing import uses_bins

_MAX_LESSONS = 4
_NON_DEFINITION_KEYS = ("title", "summary", "objectives", "references", "body")

type ResolvedVariant = tuple[Lesson, list[CheckedBlock]]


class _CacheEntry(NamedTuple):
    key: Hashable
    definitions: NodeSnapshot
    input_digests: dict[str, str]
    variants: list[ResolvedVariant]

    def has_current_inputs(self, inputs: PageInputs) -> bool:
        try:
            return all(inputs.directory.get_digest(name) == digest for name, digest in self.input_digests.items())
        except ContentError, OSError:  # an input is missing; resolving the lesson reports it
            return False


class LessonCache:
    def __init__(self) -> None:
        self._entries: dict[str, _CacheEntry] = {}
        """By source name, with the most recently used entry last."""
        self._reused_names: set[str] = set()
        self._bypassed_names: set[str] = set()

    def load_variants(
        self,
        course: Course,
        spec: LessonFileSpec,
        inputs: PageInputs,
        diagnostics: Diagnostics,
        uncached_variants: Iterator[ResolvedVariant],
    ) -> Iterator[ResolvedVariant]:
        """Yield the cached variants with the body of `spec`, or else `uncached_variants`, which is lazy."""
        definitions, name = _snapshot_definitions(spec), inputs.source
        key = definitions.fingerprint, uses_bins(spec), course.theme.digest, ascii(course.settings)
        entry, can_reuse = self._entries.get(name), name not in self._bypassed_names and not diagnostics.error_count
        self._reused_names.discard(name)
        self._bypassed_names.discard(name)
        variants = uncached_variants
        if entry and can_reuse and entry.key == key and entry.has_current_inputs(inputs):
            entry.definitions.copy_positions(definitions)
            inputs.digests |= entry.input_digests
            self._reused_names.add(name)
            definitions = entry.definitions
            variants = (_replace_body(variant, spec, inputs, diagnostics) for variant in entry.variants)

        loaded: list[ResolvedVariant] = []
        input_digests: dict[str, str] = {}
        is_cacheable, diagnostic_count = not diagnostics.error_count, len(diagnostics)
        for variant in variants:
            is_cacheable &= len(diagnostics) == diagnostic_count  # a reused lesson would not repeat a warning
            if not loaded:  # before rendering adds the files that the body links to
                input_digests = inputs.digests.copy()
            loaded.append(variant)
            if is_cacheable and len(loaded) == spec.variants:
                self._store_entry(name, _CacheEntry(key, definitions, input_digests, loaded))
            yield variant
            diagnostic_count = len(diagnostics)

    def bypass_if_reused(self, name: str) -> bool:
        """Return whether the last load of the source `name` reused it. If so, its next load does not."""
        if name in self._reused_names:
            self._bypassed_names.add(name)
        return name in self._reused_names

    def _store_entry(self, name: str, entry: _CacheEntry) -> None:
        self._entries.pop(name, None)
        self._entries[name] = entry
        if len(self._entries) > _MAX_LESSONS:
            del self._entries[next(iter(self._entries))]


ACTIVE_LESSON_CACHE: ContextVar[LessonCache | None] = ContextVar("ACTIVE_LESSON_CACHE", default=None)
"""Set only during a rebuild of `serve`."""


class _ReusingBodyChecker(BodyChecker):
    """Reuses the top-level figures and sliders of `old_body`. Other blocks affect task ids or the block count."""

    def __init__(
        self, lesson: Lesson, diagnostics: Diagnostics, old_body: list[CheckedBlock], new_body: list[ParsedBlock]
    ) -> None:
        super().__init__(lesson, diagnostics)
        self._old_blocks = {
            NodeSnapshot.from_roots([block.node]).fingerprint: block
            for block in old_body
            if block.kind == "slider" or (isinstance(block.content, Figure) and not block.content.children)
        }
        self._top_level_ids = set(map(id, new_body))

    def _check_block(self, block: ParsedBlock, answer_fields: frozenset[str] | None) -> CheckedBlock | None:
        if id(block) in self._top_level_ids:
            snapshot = NodeSnapshot.from_roots([block.node])
            if old_block := self._old_blocks.pop(snapshot.fingerprint, None):
                NodeSnapshot.from_roots([old_block.node]).copy_positions(snapshot)
                return old_block
        return super()._check_block(block, answer_fields)


def _snapshot_definitions(spec: LessonFileSpec) -> NodeSnapshot:
    """With `sample` or `random`, include every block but prose, since an error in a block rejects a draw."""
    sections = {str(name): node for name, node in spec.field_nodes.items() if name not in _NON_DEFINITION_KEYS}
    nodes = list(sections.values())
    if spec.drawn_names:
        nodes += [block.node for block in spec.body or [] if block.kind != "prose"]
    snapshot = NodeSnapshot.from_roots(nodes)
    return snapshot._replace(fingerprint=(tuple(sections), snapshot.fingerprint))


def _replace_body(
    variant: ResolvedVariant, spec: LessonFileSpec, inputs: PageInputs, diagnostics: Diagnostics
) -> ResolvedVariant:
    lesson, old_body = variant
    lesson.spec, lesson.inputs = spec, inputs
    body = _ReusingBodyChecker(lesson, diagnostics, old_body, spec.body or []).check_blocks(spec.body or [])
    diagnostics.extend(find_ambiguous_options(lesson, body))
    return lesson, body
