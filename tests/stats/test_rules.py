import operator
import random
import sys
import tracemalloc
from array import array
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tallybook.expressions.ast import find_names
from tallybook.expressions.numbers import RootRatio, evaluate_comparison
from tallybook.expressions.parser import parse_expression
from tallybook.stats import threshold_selection
from tallybook.stats.float_estimates import apply_to_estimates, build_cell_estimate, build_constant_estimate
from tallybook.stats.metric_registry import METRIC_PARAMETERS, METRICS, Costs, Metric
from tallybook.stats.scores import Scores
from tallybook.stats.threshold_selection import MetricConstraint, SelectionObjective, SelectionRule
from tallybook.stats.thresholds import build_threshold_range, find_nice_value_above

COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt, "==": operator.eq}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
METRIC_NAMES = ["threshold", "flagged", "fp", "precision", "recall", "accuracy", "npv", "f1", "youden", "mcc", "cost"]
CUSTOM_FORMULAS = {
    "net": "tp / total - fp / total * threshold / (1 - threshold)",
    "nested": "(precision - 0.5) ^ -2 * 30%",
    "flat": "(recall + 0.1) / (recall + 0.1) - tp ^ 0",
}
METRIC_NAMES += ["lift", *CUSTOM_FORMULAS]
ALL_METRICS = METRICS | METRIC_PARAMETERS
for name, tree in zip(CUSTOM_FORMULAS, map(parse_expression, CUSTOM_FORMULAS.values()), strict=True):
    ALL_METRICS[name] = Metric(name, tree, {each.text: ALL_METRICS[each.text] for each in find_names(tree)})
any_metric = st.sampled_from([ALL_METRICS[name] for name in METRIC_NAMES])
COSTS = Costs(Fraction(1, 10), Fraction(3, 10))


def compute_expected_metrics(rows, threshold, sign):
    """Textbook definitions. MCC is given as its signed square."""
    tp, fn, fp, tn = (
        sum((a, sign * s >= sign * threshold) == cell for a, s in rows) for cell in ((1, 1), (1, 0), (0, 1), (0, 0))
    )

    def divide(numerator, denominator):
        return Fraction(numerator, denominator) if denominator else None

    covariance = tp * tn - fp * fn
    exact, precision = Fraction(repr(threshold)), divide(tp, tp + fp)
    return {
        "net": None if exact == 1 else (tp - fp * exact / (1 - exact)) / len(rows),
        "nested": None if precision in (None, 0.5) else Fraction(3, 10) / (precision - Fraction(1, 2)) ** 2,
        "flat": 0 if tp + fn else None,
        "lift": divide(tp * len(rows), (tp + fp) * (tp + fn)),
        "threshold": threshold,
        "flagged": tp + fp,
        "fp": fp,
        "cost": Fraction(fp + 3 * fn, 10),
        "precision": divide(tp, tp + fp),
        "recall": divide(tp, tp + fn),
        "npv": divide(tn, tn + fn),
        "accuracy": divide(tp + tn, len(rows)),
        "f1": divide(2 * tp, 2 * tp + fp + fn),
        "youden": divide(covariance, (tp + fn) * (tn + fp)),
        "mcc": divide(covariance * abs(covariance), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    }


def select_by_brute_force(rows, candidates, constraints, objectives, flags_low):
    remaining = [compute_expected_metrics(rows, threshold, -1 if flags_low else 1) for threshold in candidates]
    for metric, comparison, bound, _ in constraints:
        name = metric.name
        bound = float(bound) if name == "threshold" else bound * abs(bound) if name == "mcc" else bound
        remaining = [
            each for each in remaining if each[name] is not None and COMPARISONS[comparison](each[name], bound)
        ]
    feasible_count = len(remaining)
    remaining = [each for each in remaining if each[objectives[0].metric.name] is not None]
    for metric, is_maximized in objectives:
        name = metric.name
        if values := [each[name] for each in remaining if each[name] is not None]:
            remaining = [each for each in remaining if each[name] == (max if is_maximized else min)(values)]
    return feasible_count, sorted((each["threshold"] for each in remaining), reverse=not flags_low)


bounds = st.builds(Fraction, st.integers(-1, 6), st.integers(1, 6))
bounds |= st.builds(operator.add, bounds, st.sampled_from([Fraction(1, 10**20), Fraction(-1, 10**20)]))


@pytest.mark.parametrize("is_filtered", [False, True])
@settings(max_examples=400)
@given(
    rows=st.lists(st.tuples(st.integers(0, 1), st.integers(-9, 9).map(lambda n: n / 10)), min_size=1, max_size=20),
    flags_low=st.booleans(),
    explicit_candidates=st.none() | st.permutations([n / 20 for n in range(-20, 21)]),
    constraints=st.lists(
        st.builds(MetricConstraint, any_metric, st.sampled_from(list(COMPARISONS)), bounds, st.just("")), max_size=2
    ),
    objectives=st.lists(st.builds(SelectionObjective, any_metric, st.booleans()), min_size=1, max_size=3),
)
def test_a_rule_agrees_with_brute_force(is_filtered, rows, flags_low, explicit_candidates, constraints, objectives):
    scores = Scores(bytes(actual for actual, _ in rows), array("d", (score for _, score in rows)), flags_low)
    candidates = explicit_candidates or scores.candidates
    with patch.multiple(threshold_selection, MAX_PURE_PYTHON_SIZE=0 if is_filtered else 100, _FILTER_BATCH_SIZE=17):
        choice = SelectionRule(scores, candidates, constraints, objectives, COSTS).select_threshold()
    feasible_count, optimal_thresholds = select_by_brute_force(rows, candidates, constraints, objectives, flags_low)
    assert (choice.feasible_count, choice.tie_count, choice.tied_thresholds) == (
        feasible_count,
        len(optimal_thresholds),
        optimal_thresholds[: threshold_selection.MAX_REPORTED_TIES],
    )
    assert (choice.best_matrix and choice.best_matrix.threshold) == (
        optimal_thresholds[0] if optimal_thresholds else None
    )


def test_a_root_compares_exactly():
    below, above = (Fraction(f"0.70710678118654752440084436210{last}") for last in (4, 5))  # around 1/sqrt(2)
    assert evaluate_comparison(RootRatio(1, 2), ">", below)
    assert evaluate_comparison(RootRatio(1, 2), "<", above)
    assert evaluate_comparison(RootRatio(-3, 81), "==", Fraction(-1, 3))


def test_a_range_is_stepped_exactly():
    steps = build_threshold_range(Fraction(0), Fraction(1, 10), 11)
    assert list(steps) == np.asarray(steps).tolist() == [float(f"{tenths}e-1") for tenths in range(11)]


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0.1, 0.95, 1), (1, 5, 6), (0, 1, 1.1), (0.1, 0.3, 0.4), (-3, -1, 0), (2, 2, 3), (1e-8, 3e-8, 4e-8)],
)
def test_the_next_round_value(low, high, expected):
    assert find_nice_value_above(float(low), float(high)) == expected


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_stops_include_every_score_and_end_with_no_predicted_positives(values):
    scores = Scores(bytes(len(values)), array("d", values))
    stops = scores.compute_stops()
    assert set(values) <= set(stops)
    assert scores.compute_confusion_matrix(stops[-1]).fp == 0 or max(values) == sys.float_info.max


@pytest.mark.parametrize("flags_low", [False, True])
@pytest.mark.parametrize("digits", [1, 4, 17])
def test_every_score_of_a_large_dataset_is_a_candidate(digits, flags_low):
    rng = random.Random(digits)
    rows = [(actual, round(rng.gauss(actual * (-1) ** flags_low, 1), digits)) for actual in rng.choices([0, 1], k=2600)]
    scores = Scores(bytes(actual for actual, _ in rows), array("d", (score for _, score in rows)), flags_low)
    assert list(scores.candidates[1:]) == sorted({score for _, score in rows}, reverse=not flags_low)
    matrices = [scores.compute_confusion_matrix(threshold) for threshold in scores.candidates]
    assert list(zip(scores.cumulative_counts.tp, scores.cumulative_counts.fp, strict=True)) == [
        (matrix.tp, matrix.fp) for matrix in matrices
    ]
    rule = SelectionRule(
        scores,
        scores.candidates,
        [MetricConstraint(ALL_METRICS["recall"], ">=", Fraction(1, 2), "")],
        [SelectionObjective(ALL_METRICS["youden"], True)],
    )
    with patch.multiple(threshold_selection, MAX_PURE_PYTHON_SIZE=10**6, _MIN_FILTERED_CANDIDATES=10**6):
        unfiltered = rule.select_threshold()
    assert rule.select_threshold() == unfiltered


def test_a_range_uses_constant_memory():
    tracemalloc.start()
    ranges = [build_threshold_range(Fraction(0), Fraction(1, 10**6), 10**6 + 1) for _ in range(60)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6
    choice = SelectionRule(
        Scores(b"\1\0", [0.9, 0.3]), ranges[0], [], [SelectionObjective(ALL_METRICS["f1"], True)]
    ).select_threshold()
    assert (choice.tied_thresholds[0], choice.tie_count) == (0.9, 600_000)


@pytest.mark.parametrize("magnitude", [Fraction(1, 10**200), Fraction(1, 3 * 10**19), Fraction(1, 7), 10**19, 10**200])
@pytest.mark.parametrize("symbols", ["*" * 18, "/" * 18, "+*/" * 6, "+" * 18, "*+-/*", "/-+"])
def test_error_bound_covers_the_exact_value(magnitude, symbols):
    rng, units = random.Random(symbols), np.array([0, 1, 3, 10**9 + 7])
    estimate, expected = build_cell_estimate(units, 10**10, Fraction(1, 10)), [Fraction(int(x), 10) for x in units]
    for symbol in symbols:
        constant = magnitude * Fraction(rng.randrange(1, 100), 97)
        expected = [OPERATORS[symbol](value, constant) for value in expected]
        with np.errstate(all="ignore"):
            estimate = apply_to_estimates(symbol, [estimate, build_constant_estimate(constant)])
        for signed, sign in ((estimate, 1), (apply_to_estimates("-", [estimate]), -1)):
            for value, error, exact in zip(signed.value, signed.compute_error_bound(), expected, strict=True):
                assert error == np.inf or abs(Fraction(value) - sign * exact) <= Fraction(error)
