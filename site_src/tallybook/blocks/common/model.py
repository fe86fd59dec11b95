"""The base model of figures: name resolution, the leakage check, the leakage notice and source credits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from tallybook.blocks.body_checker import BodyChecker
from tallybook.blocks.checked_blocks import BlockModel
from tallybook.blocks.common.spec import FigureSpec, OverlaySpec, SingleResultSpec
from tallybook.diagnostics import AlreadyReportedError, ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.formatting.interval_text import NamedInterval, describe_intervals
from tallybook.lesson.formatting.metric_labels import format_metric_label
from tallybook.lesson.formatting.metric_text import MetricIntervals
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, NamedValue, ResolvedValue
from tallybook.lesson.resolution.metric_values import resolve_metric_value
from tallybook.lesson.resolution.paths import resolve_results, resolve_single_result, try_resolve_paths
from tallybook.lesson.resolution.value_intervals import compute_field_intervals
from tallybook.schema.parsers import SourceSpan
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_registry import Costs, Metric
from tallybook.stats.scores import Scores
from tallybook.stats.threshold_selection import SelectionRule
lazy from tallybook.lesson.resolution.class_datasets import describe_class_ties

DEFAULT_METRICS = ("accuracy", "precision", "recall")
DEFAULT_CLASS_METRICS = ("precision", "recall", "f1")
MAX_TABLE_ROWS, TRUNCATED_ROW_COUNT = 30, 12
"""A table of more than the first number of rows is truncated to the second."""


class Figure[Spec: FigureSpec](BlockModel[Spec]):
    """A validated figure. Its `formatter` applies its `format`, and redacts answers inside a question."""

    sweeps_thresholds: ClassVar[bool] = True
    """Whether it displays results at many thresholds, which the leakage guard forbids on test rows."""
    reads_predictions: ClassVar[bool] = True
    """False if it reads a dataset only through `resolve_dataset_value`, where the leakage guard checks each field."""
    concluded_fields: ClassVar[frozenset[str]] = frozenset()
    """Fields that it redacts in any question, whatever the answer is."""
    has_peeked_input = False
    """Whether a metric, an axis or an annotation uses a peeked value."""

    def __init__(self, kind: str, spec: Spec, checker: BodyChecker, answer_fields: frozenset[str] | None) -> None:
        self.in_question = answer_fields is not None and not spec.reveal
        self.displayed_results: list[Result] = []
        """The results that its numbers derive from."""
        self.named_intervals: list[NamedInterval] = []
        """The intervals that its view has read, for the note on their methods."""
        super().__init__(kind, spec, checker, answer_fields)
        if not spec.is_valid:
            raise AlreadyReportedError
        with self.lesson.override_format(spec.format):
            self.formatter = self.lesson.create_formatter(self.displayed_results)
        if self.in_question:
            self.formatter.enable_redaction(self.concluded_fields.union(answer_fields or ()))

    @property
    def peeked(self) -> bool:
        return self.spec.peek or self.has_peeked_input or any(result.peeked for result in self.displayed_results)

    @property
    def sources(self) -> list[ScalarNode]:
        datasets = (result.dataset for result in self.displayed_results)
        return list(dict.fromkeys(dataset.source for dataset in datasets if dataset and dataset.source))

    def list_notes(self) -> list[str]:
        """Return the sentences under the figure, which say how its numbers were derived from the rows."""
        datasets = (result.dataset for result in self.displayed_results)
        notes = [describe_class_ties(self.lesson, each) for each in datasets if each and each.has_class_scores]
        notes += describe_intervals(self.named_intervals, self.lesson.translations) if self.named_intervals else []
        return list(dict.fromkeys(filter(None, notes))) + self._describe_cells()

    def _describe_cells(self) -> list[str]:
        """Return a sentence for each way in which its cells are not plain numbers of rows."""
        translate, results = self.lesson.translations.translate, self.displayed_results
        notes = [translate("weights.note")] * any(result.is_weighted for result in results)
        notes += [translate("ranked.ties")] * any(result.tied_proportion != 1 for result in results)
        counts = list({data.rows: data.rows.unretrieved_count for each in results if (data := each.dataset)}.values())
        if any(counts):
            key = "ranked.unretrieved" if len(counts) == 1 else "ranked.unretrieved_several"
            notes.append(translate(key, count=counts[0]))
        return notes

    def compute_intervals(
        self, values: Sequence[ResolvedValue], names: Sequence[str]
    ) -> list[ConfidenceInterval | Undefined | None]:
        """Return the interval of each of `values` that has one, and record its method under its entry in `names`."""
        intervals = compute_field_intervals(self.lesson, values)
        pairs = zip(names, intervals, strict=True)
        self.named_intervals += [(name, interval) for name, interval in pairs if interval is not None]
        return intervals

    def compute_metric_intervals(self, measure: Measure, metrics: Sequence[Metric]) -> MetricIntervals:
        values = [resolve_metric_value(self.lesson, measure, metric) for metric in metrics]
        labels = [format_metric_label(metric, self.lesson.translations) for metric in metrics]
        intervals = zip(metrics, self.compute_intervals(values, labels), strict=True)
        return {metric: interval for metric, interval in intervals if interval is not None}

    def resolve_result[R: Result](self, name: ScalarNode, *result_types: type[R]) -> R:
        return self._register_result(resolve_single_result(self.lesson, name, result_types, f"`{self.kind}`"), name)

    def resolve_all_results[R: Result](self, names: Sequence[ScalarNode], *result_types: type[R]) -> list[R]:
        """Resolve `names`, expanding a path such as `loans.groups` to one result per group."""
        groups: list[list[R]] = []
        for name in names:
            with self.diagnostics.collect_errors(name):
                results = resolve_results(self.lesson, name, result_types, f"`{self.kind}`")
                groups.append([self._register_result(result, name) for result in results])
        if len(groups) < len(names):
            raise AlreadyReportedError
        return _disambiguate_titles(self.lesson, [result for group in groups for result in group])

    def resolve_scored_results(self, names: Sequence[ScalarNode]) -> list[Dataset | Measure]:
        """Resolve `names` to datasets with scores, or measures on such datasets."""
        results: list[Dataset | Measure] = self.resolve_all_results(names, Dataset, Measure)
        for result in results:
            require_scores(result)
        return results

    def enforce_result_limit(self, limit: int, results: Sequence[Result], names: Sequence[ScalarNode]) -> None:
        if len(results) > limit:
            message = f"`{self.kind}` can show at most {limit} at once, and this names {len(results):,}"
            example_names = ", ".join(result.name for result in results[:2])
            hint = f"List some of them, as in `of: [{example_names}]`. `compare` can show them all."
            raise ContentError(message, hint, names[0])

    def select_metrics(
        self,
        show: list[SourceSpan] | None,
        default_names: Iterable[str],
        costs: Costs | None,
        rule: SelectionRule | None = None,
    ) -> list[Metric]:
        """Resolve `show`, or else `default_names` plus `cost`. Defaults use the alias in `rule`, such as `ppv`."""
        if show:
            metrics = [self.lesson.resolve_metric(span, costs) for span in show]
        else:
            metrics = [self.lesson.get_metric(name) for name in (*default_names, *["cost"] * bool(costs))]
            rule_aliases = {
                metric.canonical_name: metric for metric in (rule.metrics if rule else ()) if metric.canonical_name
            }
            metrics = [rule_aliases.get(metric.canonical_name, metric) for metric in metrics]
        self.record_peeked_metrics(metrics)
        return list(dict.fromkeys(metrics))

    def record_peeked_metrics(self, metrics: Iterable[Metric]) -> None:
        """Set `peeked` if the formula of any of `metrics` uses a peeked value."""
        provenances = self.lesson.metric_provenance
        self.has_peeked_input |= any(provenances[metric].peeked for metric in metrics if metric in provenances)

    def _register_result[R: Result](self, result: R, name: ScalarNode) -> R:
        if not (self.spec.peek or result.peeked) and (dataset := result.dataset):
            with SourceSpan(name, name).locate_errors():
                if self.reads_predictions:
                    self.lesson.leakage_guard.validate_prediction_use(dataset)
                if self.sweeps_thresholds:
                    self.lesson.leakage_guard.validate_sweep(dataset, f"`{self.kind}`")
        self.displayed_results.append(result)
        return result


def has_multiple_subjects(spec: OverlaySpec, lesson: Lesson) -> bool:
    return len(spec.of) > 1 or len(try_resolve_paths(lesson, spec.of)) > 1


def _disambiguate_titles[R: Result](lesson: Lesson, results: list[R]) -> list[R]:
    """If `results` have different parents, qualify their titles: `north` becomes `north (loans)`."""

    def get_root_name(result: Result) -> str:
        return result.name.partition(".")[0]

    def qualify_title(result: Any, peers: Sequence[Result]) -> Any:
        if "." not in result.name or all(get_root_name(peer) == get_root_name(result) for peer in peers):
            return result
        parent = lesson.get_result(get_root_name(result))
        assert not isinstance(parent, NamedValue)
        return replace(result, title=lesson.translations.translate("part_of", whole=parent.title, part=result.title))

    root_results = list({get_root_name(result): result for result in results}.values())
    datasets = list({get_root_name(dataset): dataset for result in results if (dataset := result.dataset)}.values())
    qualified = [qualify_title(result, root_results) for result in results]
    return [
        replace(result, dataset=qualify_title(result.dataset, datasets))
        if isinstance(result, Measure) and result.dataset
        else result  # type: ignore[misc]
        for result in qualified
    ]


def require_scores(result: Dataset | Measure) -> Scores:
    return require_dataset(result).scores


def require_dataset(result: Result) -> Dataset:
    if (dataset := result.dataset) is None:
        hint = "Name a measure that has `data`, or show this one with `grid` or `metrics`."
        raise ContentError(f"{quote_code(result.name)} has only counts, so it has no rows to show", hint)
    return dataset


def has_multiclass_subject(spec: SingleResultSpec, lesson: Lesson) -> bool:
    return any(isinstance(qualified, MulticlassMeasure) for qualified in try_resolve_paths(lesson, [spec.of]))


def get_declared_title(lesson: Lesson, result: Result | None) -> str:
    """Return an empty string if `result` has only its name."""
    if result is None:
        return ""
    spec = lesson.spec.data.get(result.name) or lesson.spec.measures.get(result.name)  # type: ignore[call-overload]
    return result.title if result.title != result.name or (spec and spec.title) else ""
