"""Encode predictions that are classes, not scores."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tallybook import limits
from tallybook.datasets import arrays
from tallybook.datasets import category_validation as validation
from tallybook.datasets.categorical import CategoricalColumn, CategoryIndex, is_number, normalize_category
from tallybook.datasets.errors import DatasetError, InvalidRowError
from tallybook.datasets.labels import (
    BinaryLabels,
    LabelConfig,
    attribute_to_listed_typo,
    build_classes,
    find_known_pair,
    make_invalid_label_error,
    read_labels,
    resolve_binary_labels,
)
from tallybook.diagnostics import format_suggestion, quote_code
lazy from tallybook.datasets.label_combinations import reject_label_combinations

_INVERT_MASK_TABLE = bytes.maketrans(b"\0\1", b"\1\0")


class ViewKey(NamedTuple):
    """The model key of binary rows whose labels are computed from another model's predictions."""

    view: Hashable
    model_key: Hashable


class PredictedClasses(NamedTuple):
    class_names: tuple[str, ...]
    actual: bytes
    predicted: bytes
    """`actual` and `predicted` hold an index into `class_names` for each row."""
    is_binary: bool
    """If so, class 0 is the positive one."""
    cells: CategoricalColumn | None = None
    """With two classes, the predictions as written, since class 1 may combine several negative labels.

    With abstentions too, which all have the index `len(class_names)` in `predicted`.
    """
    can_abstain: bool = False
    is_ordered: bool = True
    """Whether the order of `class_names` is declared or numeric, and not merely alphabetical."""
    scores: tuple[Sequence[float], ...] = ()
    """A column for each class, if the predictions are class scores."""
    positive_index: int | None = None
    """With abstentions, the class that is `positive`, or the first of a pair such as yes and no."""
    confidence: Sequence[float] | None = None
    """The `confidence` column, or each row's highest class score. NaN for an abstention that has none."""

    def count_class_pairs(self, units: Sequence[int] | None = None) -> dict[tuple[int, int], int]:
        """Return the total `units`, or else the row count, of each (actual, predicted) pair that occurs."""
        return arrays.count_code_pairs(self.actual, self.predicted, len(self.class_names) + 1, units)

    def take(self, indexes: Sequence[int]) -> PredictedClasses:
        actual, prediction = arrays.take_bytes(self.actual, indexes), arrays.take_bytes(self.predicted, indexes)
        return self._replace(
            actual=actual,
            predicted=prediction,
            cells=self.cells.take(indexes) if self.cells else None,
            scores=tuple(arrays.take(column, indexes) for column in self.scores),
            confidence=None if self.confidence is None else arrays.take(self.confidence, indexes),
        )

    def compute_class_masks(self, class_index: int) -> tuple[bytes, bytes]:
        """Return whether each row's actual class, and its predicted class, is the one at `class_index`."""
        table = bytes(code == class_index for code in range(256))
        return self.actual.translate(table), self.predicted.translate(table)

    def compute_correct_mask(self) -> bytes:
        return arrays.compare_columns(self.actual, self.predicted)

    def get_predicted_cells(self) -> CategoricalColumn:
        return self.cells or CategoricalColumn(self.predicted, self.class_names)

    def get_row_labels(self, row: int) -> tuple[str, str]:
        """Return the actual class, and the predicted class or the text of an abstention."""
        names, code = self.class_names, self.predicted[row]
        return names[self.actual[row]], names[code] if code < len(names) else self.get_predicted_cells().get_value(row)


def encode_predicted_classes(
    label_cells: CategoricalColumn, predicted_cells: CategoricalColumn, config: LabelConfig
) -> tuple[PredictedClasses, BinaryLabels | None]:
    """Return the encoded classes, and the binary labels unless the dataset is multiclass."""
    if config.abstentions:
        return _encode_with_abstentions(label_cells, predicted_cells, config), None
    labels, predicted = _index_columns(label_cells, predicted_cells, config)
    listed = list(map(config.matcher.get_key, config.classes))
    row_counts = Counter(listed) or Counter(labels.row_counts) + Counter(predicted.row_counts)
    pair = find_known_pair(row_counts)
    if config.positive is None and not row_counts.keys() <= set(pair):
        return _encode_multiclass(labels, predicted, config), None

    positive_key, negatives = resolve_binary_labels(labels, config) if config.positive else (pair[0], {pair[1]})
    classes = build_classes(labels, config, positive_key, negatives)
    with _attribute_to_predictions():
        if not negatives:
            validation.reject_ambiguous_spellings(predicted, "output")
        _reject_unknown_predictions(predicted, {positive_key, *negatives}, config)
    names = (config.positive or positive_key, classes.negative_name or ", ".join(config.negatives or sorted(negatives)))
    actual_codes = classes.actual.translate(_INVERT_MASK_TABLE)
    predicted_codes = bytes(predicted.recode_rows({positive_key: 1})).translate(_INVERT_MASK_TABLE)
    return PredictedClasses(names, actual_codes, predicted_codes, True, predicted_cells), classes


def encode_multiclass(
    label_cells: CategoricalColumn, predicted_cells: CategoricalColumn, config: LabelConfig
) -> PredictedClasses:
    """Encode the classes with no positive one, even if they are a pair such as yes and no."""
    return _encode_multiclass(*_index_columns(label_cells, predicted_cells, config), config)


def _index_columns(
    label_cells: CategoricalColumn, predicted_cells: CategoricalColumn, config: LabelConfig
) -> tuple[CategoryIndex, CategoryIndex]:
    labels, predicted = read_labels(label_cells, config), CategoryIndex(predicted_cells, config.matcher)
    with _attribute_to_predictions():
        validation.reject_missing_values(predicted, "output")
    if not (config.positive or config.separator):
        reject_label_combinations(labels, predicted)
    listed = set(map(config.matcher.get_key, config.classes))
    if listed and (invalid_keys := labels.row_counts.keys() - listed):
        error = make_invalid_label_error(
            labels, invalid_keys, "is not one of `classes`", "Correct the label, or add it to `classes`."
        )
        raise attribute_to_listed_typo(error, labels, config)
    return labels, predicted


def _encode_with_abstentions(
    label_cells: CategoricalColumn, predicted_cells: CategoricalColumn, config: LabelConfig
) -> PredictedClasses:
    """Validate the other predictions as if each abstention were a class, and then give abstentions their own index."""
    get_key, labels = config.matcher.get_key, read_labels(label_cells, config)
    abstention_keys = set(map(get_key, config.abstentions))
    if invalid_keys := abstention_keys.intersection([*labels.row_counts, *map(get_key, config.classes)]):
        message = f"the class {quote_code(min(invalid_keys))} is listed in `abstain`"
        hint = "An abstention is no class. Remove it from `abstain`, or from `classes` and the actual labels."
        raise DatasetError(message, hint, ("abstain",))
    is_answer = bytes(get_key(cell) not in abstention_keys for cell in predicted_cells.categories)
    cells = zip(predicted_cells.categories, is_answer, strict=True)
    answers = predicted_cells._replace(
        categories=[cell if is_kept else label_cells.get_value(0) for cell, is_kept in cells]
    )
    row_counts = Counter(labels.row_counts) + Counter(CategoryIndex(answers, config.matcher).row_counts)
    row_counts = Counter(map(get_key, config.classes)) or row_counts
    positive_key, keys = None, list[str]()
    if config.positive:
        positive_key, negatives = resolve_binary_labels(labels, config)
        keys = [positive_key, *sorted(negatives)]
    elif row_counts.keys() <= set(pair := find_known_pair(row_counts)):
        positive_key, keys = pair[0], list(pair)
    if keys and not config.classes:
        names = (labels.get_display_name(key) if key in labels.row_counts else key for key in keys)
        config = config._replace(classes=tuple(names), matcher=config.matcher.resolve_values(keys))
    classes = encode_multiclass(label_cells, answers, config)
    if positive_key is not None:
        classes = classes._replace(positive_index=list(map(get_key, config.classes)).index(positive_key))
    answer_mask = arrays.take_bytes(is_answer, predicted_cells.codes)
    predicted = bytes(arrays.replace_where_zero(classes.predicted, answer_mask, len(classes.class_names)))
    return classes._replace(predicted=predicted, cells=predicted_cells, can_abstain=True)


@contextmanager
def _attribute_to_predictions() -> Iterator[None]:
    try:
        yield
    except InvalidRowError as error:
        error.role = "predicted"
        raise


def _encode_multiclass(labels: CategoryIndex, predicted: CategoryIndex, config: LabelConfig) -> PredictedClasses:
    if config.classes:
        names = {config.matcher.get_key(name): name for name in config.classes}
    else:
        if len(labels.row_counts) > limits.MAX_CLASSES:
            message = f"these rows have {len(labels.row_counts):,} classes, over the limit of {limits.MAX_CLASSES}"
            hint = "Check that this is the column of true classes, or keep some with `where`."
            raise InvalidRowError(0, message, hint, ("columns", "actual"))
        validation.reject_ambiguous_spellings(labels, "label", predicted.used_spellings)
        validation.reject_punctuation_variants(labels, "label")
        names = {key: labels.get_display_name(key) for key in labels.list_sorted_categories()}
    with _attribute_to_predictions():
        _reject_unknown_predictions(predicted, set(names), config)
        validation.reject_ambiguous_spellings(predicted, "output", labels.used_spellings)
    codes = {key: code for code, key in enumerate(names)}
    actual_codes, predicted_codes = bytes(labels.recode_rows(codes)), bytes(predicted.recode_rows(codes))
    is_ordered = bool(config.classes) or len(names) <= 2 or all(map(is_number, names))
    return PredictedClasses(tuple(names.values()), actual_codes, predicted_codes, False, is_ordered=is_ordered)


def _reject_unknown_predictions(predicted: CategoryIndex, class_keys: set[str], config: LabelConfig) -> None:
    if invalid_keys := predicted.row_counts.keys() - class_keys:
        cell = predicted.column.get_value(predicted.find_first_row(invalid_keys))
        is_score = is_number(cell) and "." in normalize_category(cell)
        if is_score:
            hint = "If these are scores, give them as `scores`, or as `score` in `columns`, in place of `predicted`."
        else:
            hint = f"{format_suggestion(cell, sorted(class_keys))} If it is a class too, list every class in `classes`."
            if not config.separator:
                abstain = f"`abstain: [{validation.format_yaml_items([*config.abstentions, cell])}]`"
                hint += f" If it means no answer, write {abstain}."
        reason = "is not one of `classes`" if config.classes else "is no row's true class"
        error = make_invalid_label_error(predicted, invalid_keys, reason, hint, "output")
        if len(invalid_keys) == len(predicted.row_counts) or (is_score and len(invalid_keys) > 1):
            error.key_path = ("columns", "predicted")  # the lesson names the wrong column
        raise error
