"""A table of every (positive, negative) pair of rows."""

import math

from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.pairs.model import PairsFigure
from tallybook.lesson.formatting.metric_text import build_value_view, redact_value


def build_pairs_view(context: PageContext, figure: PairsFigure) -> TemplateVariables:
    ranking, formatter = figure.ranking, figure.formatter
    not_retrieved = context.translations.translate("ranked.not_retrieved")
    positives = [not_retrieved if math.isinf(score) else formatter.format_score(score) for score in figure.positives]
    return {
        "labels": figure.dataset.labels,
        "negatives": list(map(formatter.format_score, figure.negatives)),
        "rows": list(zip(positives, figure.outcomes, strict=True)),
        "won": formatter.redact_conclusion(formatter.format_count(ranking.pairs_won)),
        "tied": formatter.redact_conclusion(formatter.format_count(ranking.pairs_tied)),
        "pairs": formatter.redact_field("pairs", formatter.format_count(ranking.pair_count))
        if ranking.pair_count
        else 0,
        "auc": redact_value(formatter) if formatter.in_question else build_value_view(ranking.auc, formatter),
        "flags_low": figure.dataset.flags_low,
        "is_ranked": figure.dataset.rows.is_ranked,
    }
