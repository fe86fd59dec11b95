"""Paired tests of two measures, or two datasets, on the same rows."""

from tallybook.datasets import arrays
from tallybook.datasets.categorical import normalize_category
from tallybook.datasets.row_mismatch import describe_mismatch
from tallybook.datasets.rows import RowSet
from tallybook.diagnostics import ContentError, quote_code
from tallybook.lesson.model.base import Provenance, Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ResolvedValue, ThresholdSelection
from tallybook.lesson.resolution.metric_values import defer_interval, require_observed_sample
from tallybook.lesson.resolution.namespace import PathNamespace
from tallybook.stats.paired_tests import DeLongResult, McNemarTable, run_delong_test


def build_paired_namespace(lesson: Lesson, first: Result, name: str) -> PathNamespace:
    """Return the fields of `first.vs.name`."""
    second, path = lesson.get_result(name), f"{first.name}.vs.{name}"
    second = second.to_measure() if isinstance(second, ThresholdSelection) else second
    if isinstance(first, Dataset) and isinstance(second, Dataset):
        delong = compute_delong_result(lesson, first, second)
        values = {"auc_gap": delong.auc_gap, "z": delong.z, "p": delong.p}
        interval = defer_interval(first, lambda: delong.interval)
    elif isinstance(first, Measure | MulticlassMeasure) and isinstance(second, Measure | MulticlassMeasure):
        mcnemar = compute_mcnemar_table(lesson, first, second)
        values, interval = {**mcnemar._asdict(), "p": mcnemar.p}, None
    else:
        message = f"{quote_code(path)} pairs results of different types"
        raise ContentError(message, "Pair two measures, or two datasets.")
    provenance = Provenance.merge_all([lesson.get_provenance(first), lesson.get_provenance(second)])

    def resolve_statistic(field: str) -> ResolvedValue | None:
        if field in ("z", "p"):
            require_observed_sample(first)
        if field not in values:
            return None
        compute_interval = interval if field == "auc_gap" else None
        return ResolvedValue(values[field], provenance, None, field, compute_interval=compute_interval)

    return PathNamespace(path, values, resolve_statistic)


def compute_mcnemar_table(lesson: Lesson, first: Result, second: Result) -> McNemarTable:
    """`first` and `second` are measures, binary or multiclass."""

    def count_outcomes() -> McNemarTable:
        first_rows, second_rows = _align_rows(first, second)
        if _get_positive_class_key(first, first_rows) != _get_positive_class_key(second, second_rows):
            raise _make_pairing_error(first, second, "they have different positive classes")
        masks = _compute_correct_mask(first, first_rows), _compute_correct_mask(second, second_rows)
        table = McNemarTable.from_correctness(*masks, first_rows.sum_units)
        return table._replace(neither=table.neither + first_rows.unretrieved_count)

    return lesson.get_or_compute(("mcnemar", first.name, second.name), count_outcomes)


def compute_delong_result(lesson: Lesson, first: Dataset, second: Dataset) -> DeLongResult:
    def run_test() -> DeLongResult:
        first_rows, second_rows = _align_rows(first, second)
        models = [(first.scores, first_rows.scores), (second.scores, second_rows.scores)]
        return run_delong_test(first_rows.binary_labels.actual, models, first_rows.counts)

    lesson.leakage_guard.validate_prediction_use(second)
    return lesson.get_or_compute(("delong", first.name, second.name), run_test)


def _get_positive_class_key(measure: Result, rows: RowSet) -> tuple[str, bytes] | None:
    """Return the class's name, since class order varies by model, and its row mask, since `C` may differ from `c`."""
    if (index := measure.positive_class_index) is None:
        return None
    classes = rows.predicted_classes
    assert classes
    return normalize_category(classes.class_names[index]), classes.compute_class_masks(index)[0]


def _align_rows(first: Result, second: Result) -> tuple[RowSet, RowSet]:
    """Return the rows of both, with those of `second` reordered by id. Raise unless they are the same rows."""
    if first.dataset is None or second.dataset is None:
        name = (second if first.dataset else first).name
        raise _make_pairing_error(first, second, f"{quote_code(name)} has only counts, and no rows")
    first_rows, second_rows = first.dataset.rows, second.dataset.rows
    for result in (first, second):
        result.require_row_predictions()
        if result.is_weighted:
            message = f"{quote_code(result.name)} has weights, to which McNemar's and DeLong's tests do not apply"
            raise ContentError(message, "If each weight is a number of identical observations, give it as `count`.")
    reason = describe_mismatch(first_rows, second_rows)
    if reason and first_rows.row_count == second_rows.row_count:
        indexes = first_rows.match_rows_by_id(second_rows)[1]
        if len(arrays.count_codes(indexes)) == second_rows.row_count:
            second_rows = second_rows.take(indexes)
            reason = describe_mismatch(first_rows, second_rows)
    if reason:
        raise _make_pairing_error(first, second, reason)
    return first_rows, second_rows


def _make_pairing_error(first: Result, second: Result, reason: str) -> ContentError:
    message = f"{quote_code(first.name)} and {quote_code(second.name)} cannot be paired, as they are not the same rows"
    hint = "Give the second model the first one's rows, as in `b: {from: a, columns: {score: other}}`, "
    hint += "or give both datasets `columns: {id: ...}` to pair their rows by id."
    return ContentError(f"{message}: {reason}", hint)


def _compute_correct_mask(measure: Result, rows: RowSet) -> bytes:
    """Return one byte per row: 1 if the predicted class equals the actual class."""
    dataset = measure.dataset
    assert dataset
    if classes := rows.predicted_classes:
        if (index := measure.positive_class_index) is None:
            return classes.compute_correct_mask()
        actual, predicted = classes.compute_class_masks(index)
    else:
        assert measure.threshold is not None
        actual, operator = rows.binary_labels.actual, "<=" if dataset.flags_low else ">="
        predicted = arrays.compare_elementwise(rows.scores, operator, measure.threshold)
    return arrays.compare_columns(actual, predicted)
