"""A dataset: its rows and their settings in a lesson."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from tallybook import limits
from tallybook.course.inputs import PageInputs
from tallybook.course.translations import Translations
from tallybook.datasets.loading import derive_rows, read_rows
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.datasets.rows import RowSet, make_missing_scores_error
from tallybook.diagnostics import ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.parser import quote_path_segment
from tallybook.lesson.model.base import Result, RowSubset
from tallybook.schema.bins import BinsSpec
from tallybook.schema.datasets import DatasetSpec
from tallybook.schema.definitions import LabelsSpec
from tallybook.stats.metric_registry import Costs
from tallybook.stats.scores import Scores
lazy from tallybook.datasets import sampling
lazy from tallybook.datasets.oversampling import repeat_by_class


class ClassLabels(NamedTuple):
    positive: str
    negative: str


@dataclass(eq=False, repr=False)
class Dataset(Result):
    description = "a dataset"

    name: str
    title: str
    role: str
    rows: RowSet
    costs: Costs | None
    labels: ClassLabels
    source: ScalarNode | None
    root_name: str
    """The dataset at the start of the `from` chain, which may be this one."""
    root_rows: RowSet
    peeked: bool
    flag: str | None
    bins: BinsSpec
    is_group: bool = False
    requires_flag: bool = False
    """Whether the last scores on these rows had `flag: low`, so that new scores must state their `flag`."""
    clip: float | None = None

    def __post_init__(self) -> None:
        self.size = self.rows.total

    @property
    def dataset(self) -> Dataset:  # type: ignore[override]  # an attribute would be a reference cycle
        return self

    @property
    def flags_low(self) -> bool:
        return self.flag == "low"

    @property
    def has_scores(self) -> bool:
        return self.rows.predicted_classes is None

    @property
    def has_class_scores(self) -> bool:
        return isinstance(classes := self.rows.predicted_classes, PredictedClasses) and bool(classes.scores)

    @property
    def has_confidence(self) -> bool:
        return isinstance(classes := self.rows.predicted_classes, PredictedClasses) and classes.confidence is not None

    @cached_property
    def scores(self) -> Scores:
        if self.has_class_scores and (classes := self.rows.predicted_classes):
            path = f"{self.name}.classes"
            hint = f"Name one class, as in `{path}.{quote_path_segment(classes.class_names[0])}`. "
            hint += f"`roc`, `pr` and `calibration` also take `{path}` and `{self.name}.confidence`."
            raise ContentError(f"{quote_code(self.name)} has a score for each class, and no positive class", hint)
        if self.has_confidence:
            hint = f"For the confidence against being correct, write `{self.name}.confidence`."
            raise ContentError(make_missing_scores_error(quote_code(self.name)).message, hint)
        if not self.has_scores:
            raise make_missing_scores_error(quote_code(self.name))
        return self.rows.get_sorted_scores(self.flags_low)

    @property
    def distinct_row_count(self) -> int:
        """The number of observations, without the copies that `repeat` makes."""
        if self.rows.counts is None:
            return self.rows.distinct_count
        if not self.has_copies:
            return self.rows.observation_count
        return sum(dict(zip(self.rows.sample_columns.row_keys.keys, self.rows.counts, strict=True)).values())

    @property
    def row_subset(self) -> RowSubset:
        return RowSubset(self.rows, self.root_rows)

    @property
    def has_copies(self) -> bool:
        return self.rows.distinct_count < self.rows.row_count

    @cached_property
    def groups(self) -> dict[str, Dataset]:
        """The non-empty groups, in natural order. A group has no groups of its own."""
        if self.is_group:
            return {}
        prefix = f"{self.name}.groups."
        return {
            name: replace(self, name=prefix + quote_path_segment(name), title=name, rows=rows, is_group=True)
            for name, rows in self.rows.groups.items()
        }

    def select_rows(self, name: str, title: str, indexes: Sequence[int]) -> Dataset:
        """Return the rows at ascending `indexes`, which may be empty. They keep their row keys."""
        return replace(self, name=name, title=title, rows=self.rows.take(indexes))


def merge_class_labels(labels: LabelsSpec | None, default: ClassLabels) -> ClassLabels:
    if labels is None:
        return default
    return ClassLabels(str(labels.positive or default.positive), str(labels.negative or default.negative))


def get_default_class_labels(translations: Translations) -> ClassLabels:
    return ClassLabels(translations.translate("class.positive"), translations.translate("class.negative"))


class DatasetLoader:
    """Loads the datasets of one lesson. `sample_seed` determines the rows of each `sample`."""

    def __init__(self, inputs: PageInputs, translations: Translations, sample_seed: str = "") -> None:
        self._inputs, self._translations, self._sample_seed = inputs, translations, sample_seed
        self._repeated_row_count = 0
        self._key_space_sizes: dict[Hashable, int] = {}
        self._sample_counts: Counter[str] = Counter()

    def load_dataset(self, name: str, spec: DatasetSpec, parent: Dataset | None) -> Dataset:
        """`parent` is the dataset that `from` names."""
        dataset = self._load_derived_dataset(name, spec, parent) if parent else self._load_root_dataset(name, spec)
        if dataset.has_scores:
            spec.reject_keys("classes", reason="to rows with scores, which have two classes")
        elif dataset.has_class_scores:
            spec.reject_keys("flag", reason="to class scores, of which the highest is predicted")
        else:
            keys = ["flag"] if dataset.has_confidence else ["flag", "bins", "clip"]
            spec.reject_keys(*keys, reason="to rows with `predicted`, which have no scores")
        if dataset.has_scores or dataset.has_class_scores:
            spec.reject_keys("abstain", "multilabel", reason="without `predicted`")
        if dataset.rows.is_ranked:
            spec.reject_keys("flag", "bins", reason="to a ranked list, which has no scores")
        if dataset.rows.predictions.binary_labels is None:
            spec.reject_keys("labels", "costs", reason="to rows with no positive class")
        return dataset

    def _infer_class_labels(self, rows: RowSet) -> ClassLabels:
        binary_labels = rows.predictions.binary_labels
        if binary_labels is None or binary_labels.positive_name is None:
            return get_default_class_labels(self._translations)
        default_negative = self._translations.translate("class.not", positive=binary_labels.positive_name)
        return ClassLabels(binary_labels.positive_name, binary_labels.negative_name or default_negative)

    def _load_root_dataset(self, name: str, spec: DatasetSpec) -> Dataset:
        rows = read_rows(spec, self._inputs)
        source, size, _ = rows.sample_columns.row_keys
        if self._key_space_sizes.setdefault(source, size) != size:  # the leakage guard keys rows by index
            message = "another dataset reads this file with a different header, so their rows cannot be matched"
            raise ContentError(message, "Give both datasets the same `header`.", spec.get_node("file"))
        return Dataset(
            name=name,
            title=str(spec.title or name),
            role=spec.role or "example",
            rows=rows,
            costs=spec.costs,
            labels=merge_class_labels(spec.labels, self._infer_class_labels(rows)),
            source=spec.source,
            root_name=name,
            root_rows=rows,
            peeked=spec.peek,
            flag="low" if rows.is_ranked else spec.flag,
            requires_flag=spec.flag == "low",
            bins=spec.bins or BinsSpec(),
            clip=spec.clip,
        )

    def _load_derived_dataset(self, name: str, spec: DatasetSpec, parent: Dataset) -> Dataset:
        if spec.role not in (None, parent.role):
            message = f"rows taken from {quote_code(parent.name)} keep their role, which is {parent.role}"
            hint = "Remove `role`: a dataset with `from` inherits it."
            if spec.where and parent.rows.sample_columns.table and parent.role != "test":
                hint = "To split a file, give each part its own `file`, `where` and `role`, in place of `from`."
            raise ContentError(message, hint, spec.get_node("role"))
        rows = derive_rows(spec, parent.rows)
        is_same_model = rows.predictions.model_key == parent.rows.predictions.model_key
        flag = spec.flag or (parent.flag if is_same_model else None)
        if parent.requires_flag and flag is None and rows.predicted_classes is None:
            message = f"{quote_code(name)} gives new scores to rows with `flag: low`, so it must state its own `flag`"
            hint = "Add `flag: low` if a low score means positive in this model too, or else `flag: high`."
            raise ContentError(message, hint, spec.get_node("scores" if spec.scores else "columns"))
        has_same_labels = rows.predictions.label_config.has_same_labels(parent.rows.predictions.label_config)
        labels = parent.labels if has_same_labels else self._infer_class_labels(rows)
        if spec.sample:
            rows = self._sample_rows(rows, spec.sample, spec)
        if spec.repeat:
            rows = repeat_by_class(rows, spec.repeat, limits.MAX_ROWS - self._repeated_row_count)
            self._repeated_row_count += rows.row_count
        return replace(
            parent,
            name=name,
            title=str(spec.title or name),
            rows=rows,
            costs=spec.costs or parent.costs,
            labels=merge_class_labels(spec.labels, labels),
            source=spec.source or parent.source,
            peeked=spec.peek or parent.peeked,
            flag=flag,
            requires_flag=flag == "low" if flag and not rows.is_ranked else parent.requires_flag,
            bins=spec.bins or parent.bins,
            clip=spec.clip or parent.clip,
            is_group=parent.is_group and not (spec.groups or (spec.columns and spec.columns.group)),
        )

    def _sample_rows(self, rows: RowSet, sample_size: int, spec: DatasetSpec) -> RowSet:
        if sample_size > rows.observation_count:
            message = f"a sample of {sample_size:,} cannot be drawn from {rows.observation_count:,} rows"
            raise ContentError(message, "Reduce `sample`: it draws without replacement.", spec.get_node("sample"))
        shape = f"{sample_size} of {rows.observation_count}"
        self._sample_counts[shape] += 1  # gives samples of one shape different seeds, independent of their names
        seed = f"{self._sample_seed}\n{shape}\n{self._sample_counts[shape]}"
        return rows.take_observations(sampling.sample_indexes(seed, sample_size, rows.observation_count))
