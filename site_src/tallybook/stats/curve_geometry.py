"""Curves derived from ROC and precision-recall points, and the sampling of a zoomed curve."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

lazy import numpy as np

from tallybook.stats.thresholds import sample_evenly
lazy from tallybook.stats.scores import Scores

type _Point = tuple[float, float]

_SAMPLES_PER_PASS, _ZOOM_PASSES, _TAIL_SAMPLES = 200, 3, 100
_MAX_HULL_PASSES = 100
_ENVELOPE_BAND_COUNT = 400
"""An envelope with very many vertices is thinned to two in each of this many horizontal bands."""


def compute_roc_hull(points: Iterable[_Point]) -> list[_Point]:
    """Return the vertices of the upper convex hull of (FPR, TPR) `points`, from (0, 0) to (1, 1)."""
    hull: list[_Point] = []
    for x, y in sorted({(0.0, 0.0), *points, (1.0, 1.0)}):
        while len(hull) > 1:
            (first_x, first_y), (middle_x, middle_y) = hull[-2:]
            if (middle_y - first_y) * (x - first_x) > (y - first_y) * (middle_x - first_x) + 1e-15:
                break
            hull.pop()
        hull.append((x, y))
    return hull


def interpolate_precision(points: Iterable[_Point]) -> list[_Point]:
    """Return the corners of the highest precision at each recall or above, from recall 0 up."""
    corners: list[_Point] = []
    for recall, precision in sorted(points, reverse=True):
        if not corners or precision > corners[-1][1]:
            corners.append((recall, precision))
    return [(0.0, corners[-1][1]), *reversed(corners)] if corners else []


def find_envelope_thresholds(scores: Scores, kind: str, drawn_thresholds: Sequence[float]) -> list[float]:
    """Return the thresholds of the whole curve's convex hull (`roc`) or interpolated precision (`pr`).

    Thinning keeps the vertices on both sides of each of `drawn_thresholds`, which are dense where an axis magnifies.
    """
    thresholds, tp, fp = (np.asarray(column, np.float64) for column in scores.cumulative_counts)
    if kind == "roc":
        heights, indexes = tp / max(tp[-1], 1), _find_convex_indexes(fp, tp)
    else:
        heights = tp / np.maximum(tp + fp, 1)
        highest_later = np.maximum.accumulate(np.append(heights, -1)[:0:-1])[::-1]
        indexes = np.flatnonzero(heights > highest_later)
    if len(indexes) > 2 * _ENVELOPE_BAND_COUNT:
        band_starts = np.flatnonzero(np.diff(np.floor(heights[indexes] * _ENVELOPE_BAND_COUNT))) + 1
        next_vertices = np.searchsorted(-thresholds[indexes], -scores.sign * np.asarray(drawn_thresholds))
        kept = np.concatenate([[0, len(indexes)], band_starts, next_vertices])
        indexes = indexes.take(np.append(kept - 1, kept), mode="clip")
    return list(scores.orient_scores(thresholds[indexes].tolist()))


def _find_convex_indexes(x: Any, y: Any) -> Any:
    """Repeatedly drop each point that is not above the chord of its neighbours. No vertex of the hull is dropped."""
    indexes = np.arange(len(x))
    for _ in range(_MAX_HULL_PASSES):
        dx, dy = np.diff(x[indexes]), np.diff(y[indexes])
        if (is_convex := dy[:-1] * dx[1:] > dy[1:] * dx[:-1]).all():
            break
        indexes = indexes[np.concatenate([[True], is_convex, [True]])]
    return indexes


def sample_visible_thresholds(
    candidates: Sequence[float], is_visible: Callable[[float], bool], expands_tails: bool
) -> list[float]:
    """Sample `candidates` densely where `is_visible`. With `expands_tails`, also geometrically from both ends."""
    last = len(candidates) - 1
    indexes = set(sample_evenly(range(last + 1), _SAMPLES_PER_PASS))
    if expands_tails:
        offsets = [int(last ** (step / _TAIL_SAMPLES)) for step in range(1, _TAIL_SAMPLES)]
        indexes.update(offsets, (last - offset for offset in offsets))
    is_visible = cache(is_visible)
    for _ in range(_ZOOM_PASSES):
        ordered = sorted(indexes)
        positions = [position for position, index in enumerate(ordered) if is_visible(candidates[index])]
        if not positions or len(positions) > _SAMPLES_PER_PASS * 0.75:
            break
        start, end = ordered[max(positions[0] - 1, 0)], ordered[min(positions[-1] + 1, len(ordered) - 1)]
        indexes.update(sample_evenly(range(start, end + 1), _SAMPLES_PER_PASS))
    return [float(candidates[index]) for index in sorted(indexes)]
