"""The evaluation protocol of a frozen measure: rule, selected threshold, counts and metrics."""

from tallybook.blocks.common.metric_views import build_metric_calculation_views
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.grid.view import build_grid_view
from tallybook.blocks.protocol.model import ProtocolFigure
from tallybook.blocks.rows.view import build_rows_table_view
from tallybook.blocks.thresholds.view import build_rule_view


def build_protocol_view(context: PageContext, figure: ProtocolFigure) -> TemplateVariables:
    measure, formatter = figure.measure, figure.formatter
    return {
        "focus": figure.spec.focus,
        "rule": build_rule_view(figure.threshold_selection, figure.candidate_matrices, figure.rule_metrics, formatter),
        "chosen_on": figure.threshold_selection.dataset.role,
        "counted_on": figure.dataset.role,
        "rows": build_rows_table_view(context, measure, figure.row_indexes, formatter),
        "total": figure.dataset.distinct_row_count,  # excludes copies made by `repeat`
        "grid": build_grid_view(context, measure.confusion_matrix, measure.labels, formatter),
        "metrics": build_metric_calculation_views(figure.metrics, measure.confusion_matrix, measure.labels, formatter),
        "is_clean": figure.is_leakage_free,
        "is_unverified": figure.is_unverified,  # no row is known to be shared with the selection, but some may be
        "has_copies": figure.dataset.has_copies,
        "peeked": measure.peeked,
    }
