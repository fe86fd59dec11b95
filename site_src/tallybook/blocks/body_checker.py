"""Builds the model of each block in a lesson's body, so that the backends only render it."""

from collections import Counter

from tallybook import limits
from tallybook.blocks.checked_blocks import CheckedBlock
from tallybook.blocks.common.spec import FigureSpec
from tallybook.blocks.registry import BLOCKS
from tallybook.blocks.validator import ParsedBlock
from tallybook.course.content_directory import hash_bytes
from tallybook.diagnostics import ContentError, Diagnostics
from tallybook.lesson.model.lesson import Lesson


class BodyChecker:
    def __init__(self, lesson: Lesson, diagnostics: Diagnostics) -> None:
        self.lesson, self.diagnostics = lesson, diagnostics
        self._block_count = 0
        self._task_digest_counts: Counter[str] = Counter()

    def check_blocks(
        self, blocks: list[ParsedBlock], answer_fields: frozenset[str] | None = None
    ) -> list[CheckedBlock]:
        """Report and omit invalid blocks. `answer_fields` is None outside a question."""
        checked_blocks = []
        for block in blocks:
            self._block_count += 1
            if self._block_count > limits.MAX_BLOCKS:
                message = f"`body` exceeds the limit of {limits.MAX_BLOCKS:,} blocks"
                raise ContentError(message, "Split the lesson.", self.lesson.spec.get_node("body"))
            if checked_block := self._check_block(block, answer_fields):
                checked_blocks.append(checked_block)
        return checked_blocks

    def allocate_task_id(self, blocks: list[ParsedBlock]) -> str:
        """Return a digest of the text of `blocks`, so that moving a task preserves readers' saved progress."""
        text = " ".join(block.spec if block.kind == "prose" else block.kind for block in blocks)
        digest = hash_bytes(" ".join(text.split()).encode())[:10]
        self._task_digest_counts[digest] += 1
        return digest if self._task_digest_counts[digest] == 1 else f"{digest}-{self._task_digest_counts[digest]}"

    def _check_block(self, block: ParsedBlock, answer_fields: frozenset[str] | None) -> CheckedBlock | None:
        if not isinstance(block.spec, FigureSpec):
            return self._build_model(block, answer_fields)
        with self.diagnostics.collect_errors(block.node):
            return self._build_model(block, answer_fields)
        # Keep an invalid figure's caption, so that the same run also reports the errors in it.
        return CheckedBlock("prose", block.spec.caption, block.node) if block.spec.caption else None

    def _build_model(self, block: ParsedBlock, answer_fields: frozenset[str] | None) -> CheckedBlock:
        kind, spec, node = block
        if kind == "prose":
            return CheckedBlock(kind, spec, node)
        model = next(form for form in BLOCKS[kind].forms if form.matches_spec(spec, self.lesson)).get_model()
        return CheckedBlock(kind, model(kind, spec, self, answer_fields), node)
