"""`weight`: cells are sums of weights, and metrics are scikit-learn's with `sample_weight`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from precise_values import evaluate_expressions

LESSON = """\
title: Weights
data:
  d: {file: d.csv, columns: {weight: w, group: site}, flag: high, bins: 2}
  rare: {from: d, repeat: {negative: 50}}
  c: {file: d.csv, columns: {actual: kind, predicted: guess, weight: w}, classes: [w, x, y, z]}
rules:
  best: {data: d, choose: highest f1}
measures:
  m: {data: d, threshold: 0.5}
  k: {data: c}
"""


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("row_count", "score_steps"), [(25, 8), (300, 30), (1900, 500), (9000, 4000)])
@pytest.mark.parametrize("scale", [1e-9, 3e5])
def test_metrics_agree_with_scikit_learn(project, row_count, score_steps, scale):
    rng = np.random.default_rng(row_count)
    scores = rng.integers(1, score_steps, row_count) / score_steps
    actual = (rng.random(row_count) < scores).astype(int)
    labels, predictions = rng.choice(list("xyz"), row_count), rng.choice(list("wxyz"), row_count)
    weights = rng.lognormal(size=row_count) * scale * (rng.random(row_count) > 0.2) * (labels != "z")
    sites = rng.choice(["north", "south"], row_count)
    columns = {"actual": actual, "score": scores, "w": weights, "site": sites, "kind": labels, "guess": predictions}
    project.write("lessons/d.csv", pd.DataFrame(columns).to_csv(index=False))

    weighted, flagged, is_north, is_low = {"sample_weight": weights}, scores >= 0.5, sites == "north", scores <= 0.5
    precision, recall, _ = metrics.precision_recall_curve(actual, scores, **weighted)
    cells = metrics.confusion_matrix(actual, flagged, **weighted).ravel()
    errors = (scores - actual) * weights
    expected = {
        **dict(zip(("m.tn", "m.fp", "m.fn", "m.tp"), cells, strict=True)),
        "d.total": weights.sum(),
        "d.auc": metrics.roc_auc_score(actual, scores, **weighted),
        "d.average_precision": metrics.average_precision_score(actual, scores, **weighted),
        "d.brier": metrics.brier_score_loss(actual, scores, **weighted),
        "d.log_loss": metrics.log_loss(actual, scores, **weighted),
        "d.mean_score": np.average(scores, weights=weights),
        "d.calibration_error": (abs(errors[is_low].sum()) + abs(errors[~is_low].sum())) / weights.sum(),
        "d.bins.1.total": weights[is_low].sum(),
        "d.groups.north.auc": metrics.roc_auc_score(
            actual[is_north], scores[is_north], sample_weight=weights[is_north]
        ),
        "rare.average_precision": metrics.average_precision_score(
            actual, scores, sample_weight=weights * np.where(actual, 1, 50)
        ),
        "best.f1": np.max(2 * precision * recall / np.maximum(precision + recall, 1e-300)),
        "m.mcc": metrics.matthews_corrcoef(actual, flagged, **weighted),
        "m.kappa": metrics.cohen_kappa_score(actual, flagged, **weighted),
        "k.accuracy": metrics.accuracy_score(labels, predictions, **weighted),
        "k.mcc": metrics.matthews_corrcoef(labels, predictions, **weighted),
        "k.kappa": metrics.cohen_kappa_score(labels, predictions, **weighted),
    }
    for average in ("macro", "micro", "weighted"):
        expected[f"k.{average}.f1"] = metrics.f1_score(labels, predictions, average=average, **weighted)
    assert evaluate_expressions(project, LESSON, expected) == pytest.approx(expected, rel=1e-9, abs=0)


def test_decimal_weights_are_exact(project):
    head = "title: T\ndata:\n  d: {actual: [1, 1, 0], scores: [3, 2, 1], weights: [0.1, 0.2, 0.3]}\n"
    page = project.render_markdown("Total {{ d.positives }}, {{ d.prevalence }}.", head)
    assert "Total 0.3, 1/2." in page.get_text()


@pytest.mark.parametrize("row_count", [3, 3000])
@pytest.mark.parametrize(
    ("role", "cell", "message"),
    [
        ("weight", "-0.5", "the weight -0.5 is negative"),
        ("weight", "", "this row's weight is missing"),
        ("weight", "NaN", "this row's weight is missing"),
        ("weight", "inf", "the weight `inf` is not a finite number"),
        ("weight", "1e300", "is too large"),
        ("count", "2.5", "the count 2.5 is not a whole number"),
        ("count", "-1", "the count -1 is negative"),
    ],
)
def test_invalid_cell_is_located(project, row_count, role, cell, message):
    project.write("lessons/d.csv", "actual,score,w\n" + "0,0.1,2\n" * row_count + f"1,0.9,{cell}\n1,0.8,1\n")
    stderr = project.get_single_error(f"title: T\ndata:\n  d: {{file: d.csv, columns: {{{role}: w}}}}\nbody: [Text.]\n")
    assert f"d.csv:{row_count + 2}:" in stderr
    assert message in stderr


@pytest.mark.parametrize(
    ("keys", "block", "message"),
    [
        ("weights: [1, -2, 1]", "Text.", "a.yaml:3:58: error: the weight -2 is negative"),
        ("weights: [0, 0, 0]", "Text.", "every weight is 0"),
        ("weights: [1, 2]", "Text.", "`actual` has 3 items but `weights` has 2"),
        ("weights: [1, 2, 1], counts: [1, 1, 1]", "Text.", "both a `count` and a `weight`"),
        ("weights: [1, 2, 1]", "pairs: d", "cannot show weights"),
        ("weights: [1, 2, 1]", '"{{ d.vs.d.p }}"', "tests do not apply"),
        ("weights: [1, 2, 1]", "paired: [d, d]", "tests do not apply"),
    ],
)
def test_invalid_lesson(project, keys, block, message):
    lesson = f"title: T\ndata:\n  d: {{actual: [1, 1, 0], scores: [3, 2, 1], {keys}}}\nbody:\n  - {block}\n"
    assert message in project.get_single_error(lesson)
