"""All that views may use from `stats`: types, constants and two helpers. Nothing here computes a statistic."""

# mypy: implicit-reexport
# ruff: noqa: F401

from tallybook.stats.class_counts import ClassCounts
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount, get_cell_name
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_registry import CELLS, METRIC_PARAMETERS, METRICS, THRESHOLD, Costs, Metric
from tallybook.stats.scores import Scores
from tallybook.stats.thresholds import sample_evenly
lazy from tallybook.stats.calibration import CalibrationBin
