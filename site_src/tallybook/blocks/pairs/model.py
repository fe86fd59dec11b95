"""Model of `pairs`."""

import math

from tallybook import limits
from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.spec import SingleResultSpec
from tallybook.diagnostics import ContentError
from tallybook.lesson.model.dataset import Dataset


class PairsFigure(Figure[SingleResultSpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        self.dataset = self.resolve_result(self.spec.of, Dataset)
        scores = self.dataset.scores
        classes, limit = (scores.ranking.positive_counts, scores.ranking.negative_counts), limits.MAX_PAIRS_PER_CLASS
        if self.dataset.is_weighted:
            message = "`pairs` draws every pair alike, so it cannot show weights"
            raise ContentError(message, f"Use `roc: {self.dataset.name}` for the weighted AUC.", self.spec.of)
        if max(counts.total for counts in classes) > limit:
            message = f"`pairs` draws every pair, so its limit is {limit} rows of each class"
            raise ContentError(message, f"Use `roc: {self.dataset.name}` for a dataset this large.", self.spec.of)
        self.ranking = scores.ranking
        # In this order, the concordant pairs have the shape of the area under the ROC curve.
        # An unretrieved positive has an infinite score, which loses every pair.
        self.positives = scores.orient_scores([-math.inf] * scores.unretrieved_count + classes[0].sample_scores(limit))
        self.negatives = scores.orient_scores(classes[1].sample_scores(limit)[::-1])
        self.outcomes = [
            [scores.compare_pair(positive, negative) for negative in self.negatives] for positive in self.positives
        ]
