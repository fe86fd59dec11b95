"""Keys and model of `protocol`."""

from tallybook.blocks.common.model import DEFAULT_METRICS, Figure, require_dataset
from tallybook.blocks.common.spec import MetricFigureSpec
from tallybook.blocks.rows.model import select_row_indexes
from tallybook.blocks.thresholds.model import compute_candidate_matrices
from tallybook.diagnostics import ContentError, quote_code
from tallybook.lesson.model.results import Measure
from tallybook.schema.records import key
from tallybook.schema.validators import build_enum_validator


class ProtocolSpec(MetricFigureSpec):
    focus: str | None = key(build_enum_validator("rule", "choice", "count", "result"), "The step to highlight.")


class ProtocolFigure(Figure[ProtocolSpec]):
    sweeps_thresholds = False
    concluded_fields = frozenset({"threshold"})

    def resolve_spec(self) -> None:
        self.measure = measure = self.resolve_result(self.spec.of, Measure)
        if measure.threshold_selection is None:
            hint = "Name a measure whose `threshold` is a rule, such as `final: {data: test, threshold: pick}`."
            message = f"`protocol` needs a frozen measure, but {quote_code(measure.name)} is not one"
            raise ContentError(message, hint, self.spec.of)
        self.threshold_selection, self.dataset = measure.threshold_selection, require_dataset(measure)
        self.displayed_results.append(self.threshold_selection)
        rule = self.threshold_selection.rule
        self.metrics = self.select_metrics(self.spec.show, DEFAULT_METRICS, measure.confusion_matrix.costs, rule)
        if not self.spec.show:
            self.metrics = list(dict.fromkeys([*self.metrics, *rule.metrics]))
        self.rule_metrics = self.select_metrics(None, ("precision", "recall"), None, rule)
        selection_subsets = self.lesson.get_provenance(self.threshold_selection).graph.collect_row_subsets()
        overlaps = {
            self.lesson.leakage_guard.classify_overlap(rows, self.dataset.row_subset) for rows in selection_subsets
        }
        self.is_leakage_free = overlaps == {"disjoint"} and not measure.peeked
        self.is_unverified = "unknown" in overlaps and "shared" not in overlaps and not measure.peeked

        self.candidate_matrices = compute_candidate_matrices(self.threshold_selection, self.in_question)

        self.row_indexes = select_row_indexes(self.dataset, measure.threshold)
