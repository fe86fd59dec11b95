"""Model of `rows`."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import compress, count

from tallybook import limits
from tallybook.blocks.common.model import MAX_TABLE_ROWS, TRUNCATED_ROW_COUNT, Figure, require_dataset
from tallybook.blocks.common.spec import SingleResultSpec
from tallybook.diagnostics import quote_code
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.results import Measure, MulticlassMeasure


class RowsFigure(Figure[SingleResultSpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        result_types: tuple[type[Dataset | Measure | MulticlassMeasure], ...] = (Dataset, Measure, MulticlassMeasure)
        self.subject = self.resolve_result(self.spec.of, *result_types)
        self.dataset = require_dataset(self.subject)
        self.subject.require_row_predictions()
        self.row_indexes = select_row_indexes(self.dataset, self.subject.threshold, self.in_question)
        shown_count, row_count = len(self.row_indexes), len(self.dataset.rows.observed_indexes)
        if self.in_question and shown_count < row_count:
            self.diagnostics.add_warning(
                self.spec.of,
                f"this question shows only {shown_count} of the {row_count:,} rows of {quote_code(self.spec.of)}",
                f"A question lists up to {limits.MAX_QUESTION_ROWS} rows. Select fewer with `sample` or `where`. "
                f"If an excerpt is enough, write `rows: {{of: {self.spec.of}, reveal: true}}`.",
            )


def select_row_indexes(dataset: Dataset, threshold: float | None, in_question: bool = False) -> Sequence[int]:
    """Return all rows of a short table. Of a long one, return those nearest `threshold`, or else the first rows."""
    indexes = dataset.rows.observed_indexes
    if len(indexes) <= (limits.MAX_QUESTION_ROWS if in_question else MAX_TABLE_ROWS):
        return indexes
    return indexes[:TRUNCATED_ROW_COUNT] if threshold is None else _find_rows_near_threshold(dataset, threshold)


def _find_rows_near_threshold(dataset: Dataset, threshold: float) -> list[int]:
    """Return the indexes of the rows nearest `threshold`, half on each side, predicted positives first."""
    scores, half = dataset.rows.scores, TRUNCATED_ROW_COUNT // 2
    ranking, oriented_threshold = dataset.scores.ranking, dataset.scores.sign * threshold
    nearby_scores: list[float] = []
    for sorted_scores in (ranking.positives, ranking.negatives):
        position = bisect_left(sorted_scores, oriented_threshold)
        nearby_scores += sorted_scores[max(0, position - half) : position + half]
    nearby_scores.sort()
    position = bisect_left(nearby_scores, oriented_threshold)
    remaining_scores = Counter(dataset.scores.orient_scores(nearby_scores[max(0, position - half) : position + half]))
    row_indexes, row_count = [], remaining_scores.total()
    for index in compress(count(), map(remaining_scores.__contains__, scores)):
        if not dataset.rows.get_row_weight(index):
            continue
        row_indexes.append(index)
        remaining_scores[scores[index]] -= 1
        remaining_scores += Counter()  # removes the scores whose count is zero
        if len(row_indexes) == row_count:
            break
    return sorted(row_indexes, key=scores.__getitem__, reverse=not dataset.scores.flags_low)
