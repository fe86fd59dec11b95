import math
import random
from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from scipy.stats.contingency import odds_ratio
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tallybook.expressions.numbers import Approximate, Ratio, Undefined, to_float_or_none
from tallybook.stats import vectorized
from tallybook.stats.calibration import compute_bins, compute_uniform_edges
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE
from tallybook.stats.intervals import compute_wilson_interval
from tallybook.stats.metric_registry import METRICS
from tallybook.stats.score_metrics import BIN_METRICS, SCORE_METRICS
from tallybook.stats.scores import Scores

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

score = st.integers(-4, 4).map(lambda n: n / 2) | st.floats(-1e9, 1e9)  # the halves make ties common
rows = st.lists(st.tuples(st.integers(0, 1), score), min_size=1, max_size=25)


def build_scores(pairs):
    return Scores(bytes(actual for actual, _ in pairs), array("d", (value for _, value in pairs)))


def compute_expected_metrics(actual, predicted):
    tn, fp, fn, tp = metrics.confusion_matrix(actual, predicted, labels=[0, 1]).ravel()
    options = {"labels": [0, 1], "zero_division": np.nan}
    (npv, precision), (specificity, recall), (_, f1), _ = metrics.precision_recall_fscore_support(
        actual, predicted, average=None, **options
    )
    both = len(set(actual)) == 2
    lr_positive, lr_negative = (
        metrics.class_likelihood_ratios(actual, predicted, labels=[0, 1]) if both else [math.nan] * 2
    )
    return {
        "sensitivity": recall,
        "tpr": recall,
        "ppv": precision,
        "tnr": specificity,
        "error_rate": metrics.zero_one_loss(actual, predicted),
        "flagged_rate": np.mean(predicted),
        "fdr": 1 - precision,
        "jaccard": metrics.jaccard_score(actual, predicted) if tn < len(actual) else math.nan,
        "lift": precision / np.mean(actual),
        "kappa": metrics.cohen_kappa_score(actual, predicted, labels=[0, 1]),
        "lr_positive": lr_positive,
        "lr_negative": lr_negative,
        "odds_ratio": odds_ratio([[tp, fn], [fp, tn]], kind="sample").statistic if fp and fn else math.nan,
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "total": len(actual),
        "flagged": sum(predicted),
        "positives": sum(actual),
        "negatives": actual.count(0),
        "prevalence": np.mean(actual),
        "precision": precision,
        "npv": npv,
        "recall": recall,
        "specificity": specificity,
        "f1": f1,
        "fpr": 1 - specificity,
        "fnr": 1 - recall,
        "accuracy": metrics.accuracy_score(actual, predicted),
        "f2": metrics.fbeta_score(actual, predicted, beta=2, **options),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted) if both else math.nan,
        "youden": metrics.balanced_accuracy_score(actual, predicted, adjusted=True) if both else math.nan,
        "mcc": metrics.matthews_corrcoef(actual, predicted) if both and len(set(predicted)) == 2 else math.nan,
    }


@given(rows, score)
def test_counts_and_metrics(pairs, threshold):
    expected = compute_expected_metrics(
        [actual for actual, _ in pairs], [int(value >= threshold) for _, value in pairs]
    )
    assert set(expected) == set(METRICS) - {"cost"}
    confusion = build_scores(pairs).compute_confusion_matrix(threshold)
    for name, value in expected.items():
        quantity = METRICS[name].quantity
        assert math.isnan(value) or float(quantity.low) - 1e-9 <= value <= float(quantity.high) + 1e-9, name
        assert to_float_or_none(confusion.compute_metric(name)) == (
            None if math.isnan(value) else pytest.approx(value)
        ), name


@pytest.mark.parametrize("row_count", [40, MAX_PURE_PYTHON_SIZE + 1])
def test_every_threshold_free_metric(row_count):
    rng = np.random.default_rng(row_count)
    values = rng.integers(1, 33, row_count) / 33
    actual = (rng.random(row_count) < values**2).astype(int)
    differences = np.subtract.outer(values[actual == 1], values[actual == 0])
    observed, predicted = calibration_curve(actual, values, n_bins=4, strategy="uniform")
    expected = {
        "total": row_count,
        "positives": actual.sum(),
        "negatives": row_count - actual.sum(),
        "prevalence": actual.mean(),
        "auc": metrics.roc_auc_score(actual, values),
        "average_precision": metrics.average_precision_score(actual, values),
        "pairs": differences.size,
        "pairs_won": (differences > 0).sum(),
        "pairs_tied": (differences == 0).sum(),
        "mean_score": values.mean(),
        "brier": metrics.brier_score_loss(actual, values),
        "log_loss": metrics.log_loss(actual, values),
        "calibration_error": np.average(abs(observed - predicted), weights=np.histogram(values, 4, (0, 1))[0]),
    }
    scores = Scores(bytes(actual.tolist()), values.tolist())
    results = {name: metric.compute_value(scores) for name, metric in SCORE_METRICS.items()}
    results |= {name: compute(compute_bins(scores, compute_uniform_edges(4))) for name, compute in BIN_METRICS.items()}
    assert {name: to_float_or_none(value) for name, value in results.items()} == pytest.approx(expected)


def check_threshold_free(pairs):
    actual, values = zip(*pairs, strict=True)
    scores = build_scores(pairs)
    if 1 not in actual:
        assert scores.ranking.average_precision == Undefined("positives")
    else:
        assert to_float_or_none(scores.ranking.average_precision) == pytest.approx(
            metrics.average_precision_score(actual, values)
        )
    if len(set(actual)) == 1:
        assert scores.ranking.auc == Undefined("pairs")
        return
    assert to_float_or_none(scores.ranking.auc) == pytest.approx(metrics.roc_auc_score(actual, values))
    curve = scores.compute_curve(max_points=10**6)
    fpr, tpr, _ = metrics.roc_curve(actual, values, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(actual, values)

    def compute_column(name):
        return [to_float_or_none(confusion.compute_metric(name)) for confusion in curve]

    assert (compute_column("fpr"), compute_column("recall")) == (pytest.approx(list(fpr)), pytest.approx(list(tpr)))
    # scikit-learn adds an end point at precision 1, where nothing is flagged.
    assert compute_column("precision") == [None, *map(pytest.approx, precision[-2::-1])]
    assert compute_column("recall") == pytest.approx(list(recall[::-1]))


@given(rows)
def test_auc_average_precision_and_curves(pairs):
    check_threshold_free(pairs)


@pytest.mark.parametrize(("prevalence", "digits"), [(0.1, 1), (0.6, 2), (0.6, 17), (0, 1), (1, 1)])
@pytest.mark.parametrize("min_parallel_size", [2, 10**6])
def test_large_sets(monkeypatch, prevalence, digits, min_parallel_size):
    monkeypatch.setattr(vectorized, "_MIN_PARALLEL_SIZE", min_parallel_size)
    monkeypatch.setattr(vectorized, "_BATCH_SIZE", 400)
    rng = random.Random(digits)
    classes = [int(rng.random() < prevalence) for _ in range(MAX_PURE_PYTHON_SIZE + 500)]
    check_threshold_free([(actual, round(rng.gauss(actual, 1), digits)) for actual in classes])


@given(rows)
def test_pairs_are_counted(pairs):
    gaps = [(p > n) - (p < n) for is_p, p in pairs if is_p for is_n, n in pairs if not is_n]
    scores = build_scores(pairs)
    assert (scores.ranking.pair_count, scores.ranking.pairs_won, scores.ranking.pairs_tied) == (
        len(gaps),
        gaps.count(1),
        gaps.count(0),
    )


@given(rows, st.randoms())
def test_row_order_changes_nothing(pairs, rng):
    one, other = build_scores(pairs), build_scores(rng.sample(pairs, len(pairs)))
    assert (one.compute_curve(), one.compute_stops()) == (other.compute_curve(), other.compute_stops())
    assert all(
        SCORE_METRICS[name].compute_value(one) == SCORE_METRICS[name].compute_value(other)
        for name in SCORE_METRICS.keys() - {"brier", "log_loss"}
    )


@pytest.mark.parametrize(("positives", "kind"), [(1000, Ratio), (1001, Approximate)])
def test_average_precision_is_exact_up_to_a_thousand_positives(positives, kind):
    assert type(build_scores([(0, 5.5), *((1, n) for n in range(positives))]).ranking.average_precision) is kind


@settings(max_examples=40)
@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_interval(hits, misses):
    expected = binomtest(hits, hits + misses + 1).proportion_ci(method="wilson")
    assert compute_wilson_interval(Ratio(hits, hits + misses + 1)) == pytest.approx(tuple(expected))
