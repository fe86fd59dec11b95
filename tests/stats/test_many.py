"""Classes, calibration, pairs and intervals, against scikit-learn, SciPy, statsmodels and direct sums."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.stats.contingency_tables import Table2x2, mcnemar

from tallybook.expressions.numbers import Undefined, Underflow, to_float_or_none
from tallybook.stats import calibration
from tallybook.stats.averages import AVERAGING_METHODS, compute_average
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.intervals import compute_confidence_interval
from tallybook.stats.metric_registry import METRICS
from tallybook.stats.multiclass import MULTICLASS_METRICS, MulticlassConfusionMatrix
from tallybook.stats.paired_tests import McNemarTable, run_delong_test
from tallybook.stats.scores import Scores

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


def compute_metric_interval(metric, matrix):
    return compute_confidence_interval(metric.definition, matrix.compute_metric(metric), matrix)


def approximate_or_none(value):
    return None if math.isnan(value) else pytest.approx(value, rel=1e-9, abs=1e-12)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), min_size=1, max_size=25))
def test_multiclass_metrics(rows):
    actual, predicted, labels = *zip(*rows, strict=True), list("abcd")
    matrix = MulticlassConfusionMatrix.from_counts(
        labels, metrics.confusion_matrix(actual, predicted, labels=labels).tolist()
    )
    expected = {
        "total": len(rows),
        "accuracy": metrics.accuracy_score(actual, predicted),
        "error_rate": metrics.zero_one_loss(actual, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted) if len(set(actual)) == 4 else math.nan,
        "kappa": metrics.cohen_kappa_score(actual, predicted, labels=labels),
        "linear_kappa": metrics.cohen_kappa_score(actual, predicted, labels=labels, weights="linear"),
        "quadratic_kappa": metrics.cohen_kappa_score(actual, predicted, labels=labels, weights="quadratic"),
        "coverage": 1,
        "mcc": metrics.matthews_corrcoef(actual, predicted)
        if min(len(set(actual)), len(set(predicted))) > 1
        else math.nan,
    }
    assert {name: to_float_or_none(value(matrix)) for name, value in MULTICLASS_METRICS.items()} == {
        name: approximate_or_none(value) for name, value in expected.items()
    }
    cells = metrics.multilabel_confusion_matrix(actual, predicted, labels=labels)
    assert [binary_matrix.cells for binary_matrix in matrix.one_vs_rest.values()] == [
        tuple(each.ravel()[::-1]) for each in cells
    ]
    options = {"labels": labels, "zero_division": np.nan}
    *per_class, support = metrics.precision_recall_fscore_support(actual, predicted, average=None, **options)
    for kind in AVERAGING_METHODS:
        averaged = metrics.precision_recall_fscore_support(actual, predicted, average=kind, **options)
        for name, each, value in zip(("precision", "recall", "f1"), per_class, averaged, strict=False):
            result = compute_average(kind, METRICS[name], matrix.one_vs_rest)
            undefined = [
                labels[index] for index in range(4) if np.isnan(each[index]) and (kind == "macro" or support[index])
            ]
            if undefined and kind != "micro":  # scikit-learn leaves such a class out
                assert result.subject == undefined[0]
            else:
                assert to_float_or_none(result) == approximate_or_none(value)


def generate_rows(seed, count, digits):
    rng = random.Random(seed)
    scores = [min(0.99, max(0.01, round(rng.random() ** 2, digits))) for _ in range(count)]
    return [1, 1, 0, 0, *(int(rng.random() < score) for score in scores[4:])], scores


SIZES = [(seed, count, digits) for seed, count in enumerate((5, 12, 41, 300, 5000)) for digits in (1, 2, 17)]


@pytest.mark.parametrize("size", SIZES)
def test_calibration(size):
    actual, values = generate_rows(*size)
    scores = Scores(bytes(actual), values)
    assert to_float_or_none(calibration.compute_mean_score(scores)) == approximate_or_none(np.mean(values))
    assert to_float_or_none(calibration.compute_brier_score(scores)) == approximate_or_none(
        metrics.brier_score_loss(actual, values)
    )
    assert to_float_or_none(calibration.compute_log_loss(scores)) == approximate_or_none(
        metrics.log_loss(actual, values)
    )
    for strategy, edges in (
        ("uniform", calibration.compute_uniform_edges(10)),
        ("quantile", calibration.compute_quantile_edges(scores, 4)),
    ):
        bins = calibration.compute_bins(scores, edges)
        proportions, means = calibration_curve(actual, values, n_bins=len(bins), strategy=strategy)
        filled = [each for each in bins if each.total]
        assert [to_float_or_none(each.prevalence) for each in filled] == list(map(approximate_or_none, proportions))
        assert [to_float_or_none(each.mean_score) for each in filled] == list(map(approximate_or_none, means))
        error = np.average(abs(proportions - means), weights=[each.total for each in filled])
        assert to_float_or_none(calibration.compute_calibration_error(bins)) == approximate_or_none(error)
        numbers = np.array(calibration.assign_bins(values, edges))
        members = [np.flatnonzero(numbers == number) for number in range(len(bins))]
        assert [(len(each), sum(actual[index] for index in each)) for each in members] == [
            (b.total, b.positives) for b in bins
        ]


@pytest.mark.parametrize(("actual", "score"), [(1, 0.0), (0, 1.0)])
def test_a_certain_wrong_score_is_never_clipped(actual, score):
    assert calibration.compute_log_loss(Scores(bytes([actual, 1]), [score, 1.0])) == Undefined("certain_and_wrong")


@given(st.integers(0, 30) | st.integers(450, 800), st.integers(0, 30) | st.integers(450, 800))
def test_mcnemar(wins, losses):
    expected = mcnemar([[5, wins], [losses, 2]], exact=True).pvalue
    assert to_float_or_none(McNemarTable(5, wins, losses, 2).p) == pytest.approx(expected, rel=1e-8, abs=0)


def test_mcnemar_on_many_rows():
    assert to_float_or_none(McNemarTable(0, 250_900, 249_100, 0).p) == pytest.approx(
        stats.binomtest(250_900, 500_000).pvalue
    )
    assert isinstance(McNemarTable(0, 400_000, 9, 0).p, Underflow)


def compare_all_pairs(actual, values):
    positives, negatives = (np.array([v for a, v in zip(actual, values, strict=True) if a == c]) for c in (1, 0))
    return (np.sign(positives[:, None] - negatives[None, :]) + 1) / 2


def compute_variance(won):
    return won.mean(axis=1).var(ddof=1) / won.shape[0] + won.mean(axis=0).var(ddof=1) / won.shape[1]


@pytest.mark.parametrize("flags_low", [False, True])
@pytest.mark.parametrize("size", SIZES[3:])
def test_delong(size, flags_low):
    actual, first = generate_rows(*size)
    second = [
        round(score + noise, size[2]) for score, noise in zip(first, generate_rows(99, *size[1:])[1], strict=True)
    ]
    one, other = compare_all_pairs(actual, first), compare_all_pairs(actual, second)
    second = [-score for score in second] if flags_low else second
    scores = Scores(bytes(actual), first)
    low, high = stats.norm.interval(0.95, one.mean(), math.sqrt(compute_variance(one)))
    assert scores.ranking.auc_interval == pytest.approx((max(low, 0), min(high, 1)))
    gap = run_delong_test(bytes(actual), [(scores, first), (Scores(bytes(actual), second, flags_low), second)])
    difference, spread = (one - other).mean(), math.sqrt(compute_variance(one - other))
    assert gap.interval == pytest.approx(np.clip(stats.norm.interval(0.95, difference, spread), -1, 1))
    assert list(map(to_float_or_none, (gap.auc_gap, gap.z, gap.p))) == [
        approximate_or_none(difference),
        approximate_or_none(difference / spread),
        approximate_or_none(2 * stats.norm.sf(abs(difference / spread))),
    ]


def test_rows_without_variation_give_no_interval():
    assert Scores(bytes([1, 1, 0, 0]), [4, 3, 2, 1]).ranking.auc_interval == Undefined("variation")
    assert compute_metric_interval(METRICS["lr_negative"], BinaryConfusionMatrix(5, 0, 2, 3)) == Undefined("empty_cell")


@settings(max_examples=40)
@given(st.tuples(*[st.integers(1, 300)] * 4))
def test_the_log_method(cells):
    tp, fn, fp, tn = cells
    table, mirrored = Table2x2([[tp, fn], [fp, tn]]), Table2x2([[fn, tp], [tn, fp]])
    expected = [table.riskratio_confint(), mirrored.riskratio_confint(), table.oddsratio_confint()]
    for name, interval in zip(("lr_positive", "lr_negative", "odds_ratio"), expected, strict=True):
        assert compute_metric_interval(METRICS[name], BinaryConfusionMatrix(*cells)) == pytest.approx(interval)
