"""Mistakes that change a whole confusion matrix, and so every value that is computed from it."""

from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix

type MistakenMatrices = dict[str, BinaryConfusionMatrix]
"""The matrix that each mistake gives, likeliest first, by the mistake's key under `quiz.mistake` in words.yaml."""


def compute_mistaken_matrices(lesson: Lesson, measure: Measure) -> MistakenMatrices:
    matrix = measure.confusion_matrix
    tp, fn, fp, tn = matrix.cells
    return {
        "transposed": matrix.replace_cells(tp, fp, fn, tn),
        "swapped_classes": matrix.replace_cells(tn, fp, fn, tp),
        **compute_threshold_mistakes(lesson, measure),
        "swapped_outputs": matrix.replace_cells(fn, tp, tn, fp),
        "swapped_labels": matrix.replace_cells(fp, tn, tp, fn),
    }


def compute_threshold_mistakes(lesson: Lesson, measure: Measure) -> MistakenMatrices:
    """Return the matrices from a strict comparison with the threshold and, for `flag: low`, a reversed one."""
    dataset, threshold, matrix = measure.dataset, measure.threshold, measure.confusion_matrix
    if dataset is None or threshold is None or measure.has_expected_counts:
        return {}
    if not lesson.leakage_guard.is_sweep_allowed(dataset):  # these are results at a second threshold
        return {}
    if (scores := dataset.scores).is_ranked:  # the feedback for these mistakes is about scores
        return {}
    tp, fn, fp, tn = scores.compute_confusion_matrix(scores.get_next_stricter_threshold(threshold)).cells
    matrices = {"strict": matrix.replace_cells(tp, fn, fp, tn)}
    if scores.flags_low:
        matrices["side"] = matrix.replace_cells(fn, tp, tn, fp)
    return matrices
