"""Prevents data leakage: within a lesson, each test row is measured at one threshold per model.

Each error explains the leak, since that is what the lessons teach.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple

from tallybook import limits
from tallybook.datasets.row_identity import RowUsageIndex, normalize_id
from tallybook.datasets.rows import RowSet
from tallybook.diagnostics import ContentError, Diagnostics, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.lesson.formatting.number_formats import format_shortest_float
from tallybook.lesson.leakage.row_reuse import (
    PEEK_HINT,
    classify_overlap,
    describe_test_row_reuse,
    have_copied_content,
    reject_duplicate_test_rows,
)
from tallybook.lesson.model.dataset import Dataset
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE

_CLASS_COUNT_FIELDS = ("total", "positives", "negatives", "prevalence", "groups", "classes")
"""The fields of a dataset that read no prediction."""


class _ThresholdUsage(NamedTuple):
    measure_name: str
    threshold: float
    flags_low: bool
    is_top_count: bool = False
    """If so, `threshold` is the K of `top.K`."""

    def __str__(self) -> str:
        if self.is_top_count:
            return f"the top {self.threshold:.0f}"
        return format_shortest_float(self.threshold) + (" with `flag: low`" if self.flags_low else "")


class _DatasetIdIndex:
    """Finds datasets by declared row id. It indexes the small ones, which may be many, and scans the large ones."""

    def __init__(self) -> None:
        self._datasets: list[Dataset] = []
        self._small_dataset_indexes_by_id: dict[str, list[int]] = defaultdict(list)
        self._large_dataset_indexes: list[int] = []

    def add_dataset(self, dataset: Dataset) -> None:
        if ids := dataset.rows.sample_columns.ids:
            if dataset.rows.row_count > MAX_PURE_PYTHON_SIZE:
                self._large_dataset_indexes.append(len(self._datasets))
            else:
                for row_id in filter(None, ids.to_list()):
                    self._small_dataset_indexes_by_id[normalize_id(row_id)].append(len(self._datasets))
            self._datasets.append(dataset)

    def find_datasets_sharing_ids(self, rows: RowSet) -> list[Dataset]:
        if not (ids := rows.sample_columns.ids):
            return []
        candidates = self._datasets
        if rows.row_count <= MAX_PURE_PYTHON_SIZE:
            indexes = set(self._large_dataset_indexes)
            for row_id in ids.to_list():
                indexes.update(self._small_dataset_indexes_by_id.get(normalize_id(row_id), ()))
            candidates = [self._datasets[index] for index in sorted(indexes)]
        return [dataset for dataset in candidates if len(rows.match_rows_by_id(dataset.rows)[0])]


class LeakageGuard:
    """Tracks the use of test rows in one lesson. Callers skip validation for results marked `peek`."""

    def __init__(self) -> None:
        self._test_datasets: list[Dataset] = []
        self._id_index = _DatasetIdIndex()
        self._test_row_index = RowUsageIndex()
        """Maps each test row to the 1-based index of its dataset in `_test_datasets`."""
        self._threshold_usages: list[_ThresholdUsage] = []
        self._usage_index_by_model: dict[Hashable, RowUsageIndex] = defaultdict(RowUsageIndex)
        """Per model, maps each test row to a 1-based index into `_threshold_usages`."""
        self._usages_by_root: dict[RowSet, list[tuple[RowSet, _ThresholdUsage]]] = defaultdict(list)
        """The measured test rows, keyed by the rows of their root dataset."""
        self._have_copied_rows, self.classify_overlap = cache(have_copied_content), cache(classify_overlap)
        self._validated_measures: set[tuple[RowSet, float, bool, bool]] = set()
        self._test_dataset_cache: dict[RowSet, Dataset | None] = {}
        self._count_only_roots: dict[str, tuple[str, str, ScalarNode]] = {}
        """The error for each root dataset that selects test rows of its file, raised if their predictions are read."""
        self._deferred_uses: list[Dataset] | None = []
        """The datasets whose predictions were read before `validate_datasets`, as by `from: all.bins.1`."""

    def validate_datasets(self, datasets: Mapping[ScalarNode, Dataset], diagnostics: Diagnostics) -> None:
        """Register and validate the datasets under `data`. Call this before any other method."""
        root_datasets = {name: dataset for name, dataset in datasets.items() if dataset.root_name == name}
        for name, dataset in root_datasets.items():
            if dataset.role == "test":
                with diagnostics.collect_errors(name):
                    self._register_test_dataset(dataset)
        self._test_dataset_cache.clear()
        for name, dataset in root_datasets.items():
            if (
                dataset.role != "test"
                and not dataset.peeked
                and (test_dataset := self._find_overlapping_test_dataset(dataset.rows))
            ):
                allows_counts = dataset.role == "example" and self._shares_only_file_rows(dataset.rows)
                message, hint = describe_test_row_reuse(dataset, test_dataset, allows_counts)
                if allows_counts:
                    self._count_only_roots[name] = message, hint, name
                else:
                    diagnostics.add_error(name, message, hint)
        uses, self._deferred_uses = self._deferred_uses or [], None
        for dataset in uses + [dataset for dataset in datasets.values() if self._is_filtered_by_predictions(dataset)]:
            if error := self._find_prediction_use_error(dataset):
                diagnostics.add_error(error[2], *error[:2])

    def validate_prediction_use(self, dataset: Dataset) -> None:
        """Reject reading the scores or predicted classes of test rows through a dataset with another role."""
        if self._deferred_uses is not None:
            self._deferred_uses.append(dataset)
        elif error := self._find_prediction_use_error(dataset):
            raise ContentError(*error)

    def validate_field_use(self, dataset: Dataset, field: str) -> None:
        if field not in _CLASS_COUNT_FIELDS:
            self.validate_prediction_use(dataset)

    def _find_prediction_use_error(self, dataset: Dataset) -> tuple[str, str, ScalarNode] | None:
        error = self._count_only_roots.get(dataset.root_name)
        return error if error and not dataset.peeked and self.has_test_rows(dataset) else None

    def _shares_only_file_rows(self, rows: RowSet) -> bool:
        """Whether every overlap with test rows is by row key, so that it is exact for any subset of `rows`."""
        return bool(
            rows.sample_columns.table
            and self._test_row_index.find_ids(rows.sample_columns.row_keys)
            and not any(self._have_copied_rows(rows, dataset.rows) for dataset in self._test_datasets)
        )

    def _is_filtered_by_predictions(self, dataset: Dataset) -> bool:
        """Whether `where` reads a model's column, which makes the class counts cells of a confusion matrix."""
        samples = dataset.rows.sample_columns
        if dataset.root_name not in self._count_only_roots or not samples.table:
            return False
        models = [dataset.rows, dataset.root_rows, *(each.rows for each in self._test_datasets)]
        keys = [rows.predictions.model_key for rows in models if rows.sample_columns.table is samples.table]
        indexes = {index for key in keys for index in (key if isinstance(key, tuple) else [key])}
        return any(samples.table.get_column_index(condition.column) in indexes for condition in samples.filters)

    def has_test_rows(self, dataset: Dataset) -> bool:
        """Return whether any row is a test row, even if `dataset` has another role and `peek`."""
        return dataset.role == "test" or self._find_overlapping_test_dataset(dataset.rows) is not None

    def is_sweep_allowed(self, dataset: Dataset) -> bool:
        """Return whether `dataset` may be evaluated at several thresholds without `peek`."""
        return dataset.role != "test" and not self._find_prediction_use_error(dataset)

    def validate_sweep(self, dataset: Dataset, caller_name: str) -> None:
        self.validate_prediction_use(dataset)
        if not self.is_sweep_allowed(dataset):
            raise ContentError(
                f"{caller_name} looks at many thresholds, but {quote_code(dataset.name)} holds test rows, "
                "which are measured once",
                "A threshold chosen on test results is data leakage: it biases those results upwards. "
                f"Use validation rows here, then freeze the choice in one measure on the test rows. {PEEK_HINT}",
            )

    def validate_measure(
        self, name: str, dataset: Dataset, threshold: float | None, is_top_count: bool = False
    ) -> None:
        """Reject a second threshold on any test row. `threshold` is None for predicted classes."""
        rows = dataset.rows
        if (
            dataset.role != "test"
            or threshold is None
            or (rows, threshold, dataset.flags_low, is_top_count) in self._validated_measures
        ):
            return
        usage = _ThresholdUsage(name, threshold, dataset.flags_low, is_top_count)
        usage_index = self._usage_index_by_model[rows.predictions.model_key]
        previous_usages = [
            self._threshold_usages[usage_id - 1] for usage_id in usage_index.find_ids(rows.sample_columns.row_keys)
        ]
        for previous in previous_usages + self._find_usages_of_copies(dataset):
            if previous._replace(measure_name=name) != usage:
                raise ContentError(
                    f"{quote_code(name)} measures the test rows {quote_code(dataset.name)} at {usage}, but "
                    f"{quote_code(previous.measure_name)} has measured some or all of them at {previous}, "
                    "and they are measured once",
                    "Keeping the better of two results is data leakage: it turns the test rows into validation rows. "
                    f"Compare thresholds on validation rows and keep one measure here. {PEEK_HINT}",
                )
        self._threshold_usages.append(usage)
        self._usages_by_root[dataset.root_rows].append((rows, usage))
        usage_index.assign_id(rows.sample_columns.row_keys, len(self._threshold_usages))
        self._validated_measures.add((rows, threshold, dataset.flags_low, is_top_count))

    def _find_usages_of_copies(self, dataset: Dataset) -> list[_ThresholdUsage]:
        """Return the earlier measures of the same rows and scores, read from another source."""
        return [
            usage
            for root_rows, usages in self._usages_by_root.items()
            if self._have_copied_rows(dataset.root_rows, root_rows)
            for rows, usage in usages
            if have_copied_content(dataset.rows, rows, same_model=True)
        ]

    def _register_test_dataset(self, dataset: Dataset) -> None:
        self._test_datasets.append(dataset)
        self._test_row_index.assign_id(dataset.rows.sample_columns.row_keys, len(self._test_datasets))
        overlapping = self._id_index.find_datasets_sharing_ids(dataset.rows)
        if len(overlapping) >= limits.MAX_TEST_SETS_SHARING_IDS:  # each pair of them is compared
            message = f"more than the limit of {limits.MAX_TEST_SETS_SHARING_IDS} test datasets have ids in common"
            raise ContentError(message, f"Take the rows of each further model with `from: {overlapping[0].name}`.")
        self._id_index.add_dataset(dataset)
        for other in overlapping:
            if not (dataset.peeked or other.peeked):
                reject_duplicate_test_rows(dataset, other)

    def _find_overlapping_test_dataset(self, rows: RowSet) -> Dataset | None:
        if rows not in self._test_dataset_cache:
            if dataset_ids := self._test_row_index.find_ids(rows.sample_columns.row_keys):
                self._test_dataset_cache[rows] = self._test_datasets[dataset_ids[0] - 1]
            else:
                copies = (
                    test_dataset
                    for test_dataset in self._test_datasets
                    if self._have_copied_rows(rows, test_dataset.rows)
                )
                overlapping = chain(self._id_index.find_datasets_sharing_ids(rows), copies)
                self._test_dataset_cache[rows] = next(overlapping, None)
        return self._test_dataset_cache[rows]
