"""A lesson's results and metrics, by name."""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from tallybook.course.filenames import get_lesson_url_path, get_stem
from tallybook.course.inputs import PageInputs
from tallybook.course.translations import Translations
from tallybook.diagnostics import AlreadyReportedError, ContentError, format_suggestion, quote_code
from tallybook.expressions.ast import Expression, find_names
from tallybook.lesson.formatting.metric_labels import suggest_metric_name
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.leakage.guard import LeakageGuard
from tallybook.lesson.model.base import Provenance, Result
from tallybook.lesson.model.dataset import DatasetLoader
from tallybook.lesson.model.dependency_graph import METRIC_KEY_PREFIX, DependencyGraph
from tallybook.lesson.model.results import NamedValue, require_costs
from tallybook.schema.lesson import LessonSpec
from tallybook.schema.parsers import NumberFormat, SourceSpan
from tallybook.stats.metric_registry import METRICS, THRESHOLD, Costs, Metric
from tallybook.stats.score_metrics import SCORE_METRICS

MINUS_HINT = "A name may contain `-`, so a minus needs a space on each side."


class Lesson:
    def __init__(
        self,
        spec: LessonSpec,
        inputs: PageInputs,
        translations: Translations,
        site_format: NumberFormat | None,
        site_actual_axis: str = "rows",
    ) -> None:
        self.spec, self.inputs, self.translations = spec, inputs, translations
        self.draw_seed = ""
        """Determines each `sample` and random value."""
        self.graph = DependencyGraph({})
        self.number_format = spec.format or site_format
        self.actual_axis = (spec.grid and spec.grid.actual) or site_actual_axis
        """`rows` or `columns`: the default axis of the actual classes in a confusion matrix."""
        self.leakage_guard = LeakageGuard()
        self.results: dict[str, Result | NamedValue | None] = {}
        """None for a name whose definition has a reported error."""
        self.metrics: dict[str, Metric | None] = METRICS | dict.fromkeys(map(str, spec.metrics))
        """The built-in metrics, overridden or followed by the custom ones."""
        self.metric_provenance: dict[Metric, Provenance] = {}
        """The provenance of the values in each custom metric's formula."""
        self.sample_dependent_names: frozenset[str] = frozenset()
        """The names whose values depend on a `sample` or a random value."""
        self.substituted_names: frozenset[str] = frozenset()
        """The names whose results a `SubstitutedLesson` was given, and so does not compute."""
        self.repetition_count = 1
        """How many table rows or slider stops evaluate a lesson like this one. It bounds nested tables."""
        self._cache: dict[Hashable, Any] = {}
        self._loader: DatasetLoader | None = None

    @property
    def name(self) -> str:
        """The file's name without its number, so that reordering lessons changes no draw."""
        return get_stem(get_lesson_url_path(self.inputs.source))

    @property
    def loader(self) -> DatasetLoader:
        self._loader = self._loader or DatasetLoader(self.inputs, self.translations, self.draw_seed)
        return self._loader

    def evaluate_definition(self, key: str) -> None:
        """Evaluate and store the definition `key`, whose dependencies must have been evaluated."""
        result = self.graph.definitions[key].evaluate(self)
        if isinstance(result, Metric):
            self.metrics[key.removeprefix(METRIC_KEY_PREFIX)] = result
        else:
            self.results[key] = result

    def has_cached(self, key: Hashable) -> bool:
        return key in self._cache

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Memoize `compute`, typically a pass over the rows, under `key`."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: T = self._cache[key]
        return value

    def get_result(self, name: str, types: tuple[type, ...] = (object,)) -> Result | NamedValue:
        """Return the result called `name`. If there is none, the error suggests only results of `types`."""
        if name not in self.results:
            if not self.spec.has_all_definitions:
                raise AlreadyReportedError
            raise ContentError(f"nothing in this lesson is called {quote_code(name)}", self._suggest_name(name, types))
        if (result := self.results[name]) is None:
            raise AlreadyReportedError
        return result

    def get_metric(self, name: str) -> Metric:
        if (metric := self.metrics[name]) is None:
            raise AlreadyReportedError
        return metric

    def resolve_metric(self, span: SourceSpan, costs: Costs | None, or_threshold: bool = False) -> Metric:
        """Return the metric that `span` names under `show` or in a rule, ignoring case."""
        with span.locate_errors():
            name = normalize_metric_name(span.text, self.metrics)
            if name == "threshold" and or_threshold:
                return THRESHOLD
            if name in self.metrics:
                require_costs(self.get_metric(name), costs)
                return self.get_metric(name)
            if not self.spec.has_all_definitions:
                raise AlreadyReportedError
            if name in SCORE_METRICS:
                hint = f"It is a field of the dataset: `{{{{ name.{name} }}}}`."
                raise ContentError(f"{quote_code(span.text)} is the same at every threshold", hint)
            hint = suggest_metric_name(name, [*self.metrics, *["threshold"] * or_threshold])
            raise ContentError(f"there is no metric called {quote_code(span.text)}", hint)

    def get_provenance(self, result: Result, *metrics: Metric) -> Provenance:
        """Return the provenance of a value computed from `result` and `metrics`."""
        provenance = result.field_provenance
        if result.dataset and self.leakage_guard.has_test_rows(result.dataset):
            provenance = provenance._replace(is_from_test_rows=True)
        for metric in metrics:
            if metric in self.metric_provenance:
                provenance = Provenance.merge_all([provenance, self.metric_provenance[metric]])
        return provenance

    def is_sample_dependent(self, formula: Expression) -> bool:
        return any(name.path[0] in self.sample_dependent_names for name in find_names(formula))

    def create_formatter(self, results: Collection[Result], in_figure: bool = True) -> NumberFormatter:
        """Return a formatter for numbers computed from `results`."""
        max_size = max((result.size for result in results), default=0) if in_figure else 0
        scores = [dataset.scores for result in results if (dataset := result.dataset) and dataset.has_scores]
        thresholds = [result.threshold for result in results if result.threshold is not None]
        has_decimal_cells = any(result.has_decimal_cells for result in results)
        return NumberFormatter(self.translations, self.number_format, max_size, scores, thresholds, has_decimal_cells)

    @contextmanager
    def override_format(self, number_format: NumberFormat | None) -> Iterator[None]:
        """Apply `number_format`, if given, while a figure and its caption are rendered."""
        previous_format, self.number_format = self.number_format, number_format or self.number_format
        try:
            yield
        finally:
            self.number_format = previous_format

    def _suggest_name(self, name: str, types: tuple[type, ...]) -> str:
        prefix = name.partition("-")[0]
        if prefix in self.results:
            return MINUS_HINT
        if prefix in self.metrics:
            measures = (
                key for key, result in self.results.items() if isinstance(result, Result) and result.binary_matrix
            )
            return f"A metric belongs to a measure, as in `{next(measures, 'half')}.{prefix}`."
        candidates = [key for key, result in self.results.items() if result is None or isinstance(result, types)]
        return format_suggestion(name, candidates, fallback="Define it under `data`, `rules`, `measures` or `values`.")


def normalize_metric_name(text: str, names: Collection[str]) -> str:
    """Return the entry of `names` that `text` spells: `Balanced Accuracy` is `balanced_accuracy`."""
    normalized = "_".join(text.lower().split())
    if text in names:
        return text
    matches = [name for name in names if name.lower() == normalized]
    return matches[-1] if matches else normalized
