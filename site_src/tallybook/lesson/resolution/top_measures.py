"""`dataset.top.K`: the measure that predicts positive the K highest-ranked rows."""

from fractions import Fraction

from tallybook.diagnostics import ContentError, quote_code
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure
from tallybook.lesson.resolution.namespace import PathNamespace

_MAX_DIGITS = 13


def build_top_namespace(lesson: Lesson, dataset: Dataset) -> PathNamespace:
    def resolve_cutoff(field: str) -> Measure:
        if not (field.isascii() and field.isdigit() and len(field) <= _MAX_DIGITS and int(field)):
            message = f"`top` must be followed by a whole number from 1, not {quote_code(field)}"
            raise ContentError(message, f"Give the number of rows to flag, as in `{dataset.name}.top.10.precision`.")
        return _build_top_measure(lesson, dataset, int(field))

    return PathNamespace(f"{dataset.name}.top", ["10"], resolve_cutoff)


def _build_top_measure(lesson: Lesson, dataset: Dataset, top_count: int) -> Measure:
    name, scores = f"{dataset.name}.top.{top_count}", dataset.scores
    threshold, tied_proportion = _find_cutoff(dataset, top_count)
    if not dataset.peeked:
        lesson.leakage_guard.validate_measure(name, dataset, top_count, is_top_count=not dataset.rows.is_ranked)
    return Measure(
        name=name,
        title=lesson.translations.translate("ranked.top", title=dataset.title, count=top_count),
        confusion_matrix=scores.interpolate_confusion_matrix(threshold, tied_proportion, dataset.costs),
        dataset=dataset,
        labels=dataset.labels,
        peeked=dataset.peeked,
        provenance=lesson.get_provenance(dataset),  # the threshold is one of its scores
        tied_proportion=tied_proportion,
    )


def _find_cutoff(dataset: Dataset, top_count: int) -> tuple[float, Fraction]:
    """Return the score of the last flagged row, and the proportion of the rows with that score that are flagged.

    `top_count` is in observations, whatever their weights.
    """
    rows = dataset.rows
    scores = (rows.unweighted_rows if rows.is_weighted else rows).get_sorted_scores(dataset.flags_low)
    if not scores.row_count:
        return scores.candidates[0], Fraction(1)
    flagged_count = min(top_count, scores.row_count)
    threshold = scores.find_score_at(scores.row_count - flagged_count)
    matrices = map(scores.compute_confusion_matrix, (scores.get_next_stricter_threshold(threshold), threshold))
    above, at_least = (matrix.tp + matrix.fp for matrix in matrices)
    return threshold, Fraction(flagged_count - above, at_least - above)
