"""Model of `quiz`."""

from tallybook import limits
from tallybook.blocks.checked_blocks import BlockModel
from tallybook.blocks.quiz.spec import QuizSpec
from tallybook.blocks.validator import walk_parsed_blocks
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import MulticlassMeasure, ResolvedValue
from tallybook.lesson.resolution.paths import try_resolve_paths
from tallybook.stats.multiclass import MULTICLASS_METRICS
lazy from tallybook.blocks.metrics.model import ClassAverage, OverallMetric
lazy from tallybook.lesson.quiz.grid_answer import resolve_grid_answer
lazy from tallybook.lesson.quiz.multipart_answer import MultipartAnswer, build_parts_answer
lazy from tallybook.lesson.quiz.numeric_answer import NumericAnswer, resolve_numeric_answer
lazy from tallybook.lesson.quiz.redaction import CELL_FIELDS, find_referenced_expressions, get_answer_fields


class QuizBlock(BlockModel[QuizSpec]):
    answer: NumericAnswer | None = None
    """None unless the quiz has `answer`."""
    multipart: MultipartAnswer | None = None
    """None unless the quiz has `grid` or `parts`."""

    def resolve_spec(self) -> None:
        self.answers_by_node: list[tuple[ScalarNode, NumericAnswer]] = []
        """Each expression under `answer` or `parts`, with its answer."""
        answer_fields = self._resolve_answers()
        self.task_id = self.checker.allocate_task_id(self.spec.ask)
        self.prompt = self.check_children(self.spec.ask, answer_fields)

    @property
    def has_sample_dependent_answer(self) -> bool:
        formulas = [answer.formula for _, answer in self.answers_by_node]
        if self.spec.grid and self.multipart and self.multipart.parts:
            formulas.append(parse_expression(self.spec.grid))
        return any(map(self.lesson.is_sample_dependent, formulas))

    def _resolve_answers(self) -> frozenset[str]:
        """Store the answers, and return the fields that the figures in `ask` must hide."""
        spec = self.spec
        self.answer = self._resolve_expression(spec.answer)
        answers: list[str] = [spec.answer] if spec.answer else []
        for option in spec.options or ():
            answers += find_referenced_expressions(option.text) if option.correct else []
        return get_answer_fields(self.lesson, answers, self._shows_row_predictions)

    def _shows_row_predictions(self, measure: Result) -> bool:
        """Return whether `ask` lists every row of `measure` with its prediction, so that its cells can be counted."""
        dataset = measure.dataset
        if not dataset or measure.has_expected_counts or len(dataset.rows.observed_indexes) > limits.MAX_QUESTION_ROWS:
            return False
        specs = (block.spec for block in walk_parsed_blocks(self.spec.ask) if block.kind == "rows")
        shown = try_resolve_paths(self.lesson, [spec.of for spec in specs if spec.is_valid and not spec.reveal])
        names = [measure.name, dataset.name] if measure.threshold is None else [measure.name]
        return any(isinstance(result, Result) and result.name in names for result in shown)

    def _resolve_expression(self, node: ScalarNode | None) -> NumericAnswer | None:
        """Return None if `node` is absent, or after reporting its error."""
        if node:
            with self.diagnostics.collect_errors(node):
                answer = resolve_numeric_answer(self.lesson, node)
                self.answers_by_node.append((node, answer))
                return answer
        return None


class MultipartQuizBlock(QuizBlock):
    template_name = "quiz-parts"

    @classmethod
    def matches_spec(cls, spec: QuizSpec, lesson: Lesson) -> bool:
        return bool(spec.grid or spec.parts)

    def _resolve_answers(self) -> frozenset[str]:
        spec, lesson = self.spec, self.lesson
        if spec.grid:
            self.multipart = MultipartAnswer([], [])  # after an error, the question is still rendered and checked
            with self.diagnostics.collect_errors(spec.grid):
                self.multipart = resolve_grid_answer(lesson, spec.grid)
            return CELL_FIELDS
        nodes = spec.parts or {}
        answers = {label: answer for label, node in nodes.items() if (answer := self._resolve_expression(node))}
        self.multipart = build_parts_answer(lesson, answers)
        return get_answer_fields(lesson, filter(None, nodes.values()), hides_cells=lambda _: True)


def compute_multiclass_calculation(lesson: Lesson, resolved: ResolvedValue) -> ClassAverage | OverallMetric | None:
    """Return the calculation of an answer that is a metric or an average of a multiclass measure."""
    if not isinstance(measure := resolved.owner, MulticlassMeasure):
        return None
    if resolved.average_kind and resolved.metric:
        return ClassAverage(measure.matrix, resolved.average_kind, resolved.metric)
    is_overall = resolved.field_name in MULTICLASS_METRICS
    return OverallMetric(lesson, measure, resolved.field_name) if is_overall else None
