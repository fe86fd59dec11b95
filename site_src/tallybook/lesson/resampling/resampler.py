"""Evaluates a `ResamplingPlan` on each resample. Only one resample's rows are in memory at a time."""

from collections.abc import Sequence
from typing import Any

from tallybook import limits
from tallybook.diagnostics import AlreadyReportedError, ContentError
from tallybook.expressions.ast import Expression
from tallybook.expressions.numbers import Number, Undefined
from tallybook.lesson.leakage.guard import LeakageGuard
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import InfeasibleRuleError, NamedValue, ResolvedValue
from tallybook.lesson.model.table import Table
from tallybook.lesson.resampling.plan import ResamplingPlan
from tallybook.lesson.resampling.samples import Sample
from tallybook.lesson.resampling.sources import build_leaf_function, build_result_function
from tallybook.lesson.resolution.substitution import ScopedLesson, SubstitutedLesson
from tallybook.lesson.resolution.values import evaluate_value_or_vector
from tallybook.progress import track_progress

_RESULT_COST = 10
"""The cost of rebuilding a dataset from a resample's counts, relative to that of a `DirectLeaf`."""


def evaluate_resamples(
    plan: ResamplingPlan, samples: Sequence[Sample], step_names: Sequence[str], iteration_count: int
) -> list[list[Number]]:
    """Return, for each of `step_names`, its value in every resample."""
    _enforce_limits(plan, samples, iteration_count)
    leaf_functions, result_functions = [], []
    for index, sample in enumerate(samples):
        for name, leaf in plan.leaves.items():
            if leaf.root_name in sample.names and sample.partition:
                leaf_functions.append((name, index, build_leaf_function(leaf, sample.partition)))
        for name in sample.names.intersection(plan.substituted):
            result_functions.append((name, index, build_result_function(plan.substituted[name], sample.partition)))
    tree = next(iter(plan.steps.values()))
    local_names: dict[str, Any] = {name: NamedValue(name, tree, leaf.resolved) for name, leaf in plan.leaves.items()}
    scope, columns = ScopedLesson(plan.lesson, local_names), [list[Number]() for _ in step_names]
    for _ in track_progress(range(iteration_count), iteration_count, "resamples"):
        counts = [sample.draw_counts() for sample in samples]
        if result_functions:
            results = {name: rebuild(counts[index]) for name, index, rebuild in result_functions}
            lesson = SubstitutedLesson(plan.lesson, plan.substituted | results)
            lesson.leakage_guard = LeakageGuard()  # the original rows have passed the guard, which would keep these
            scope = ScopedLesson(lesson, local_names)
        for name, index, compute in leaf_functions:
            resolved = plan.leaves[name].resolved._replace(value=compute(counts[index]))
            local_names[name] = NamedValue(name, tree, resolved)
        for name, step in plan.steps.items():
            local_names[name] = NamedValue(name, step, _evaluate_step(scope, step))
        for column, name in zip(columns, step_names, strict=True):
            column.append(local_names[name].resolved_value.value)
    return columns


def _evaluate_step(scope: Lesson, step: Expression) -> ResolvedValue:
    """The step has no error on the original rows, so an error here is the resample's, such as a group with no rows."""
    try:
        resolved = evaluate_value_or_vector(scope, step)
    except InfeasibleRuleError:
        return ResolvedValue(Undefined("infeasible"))
    except ContentError, AlreadyReportedError:
        return ResolvedValue(Undefined("resample"))
    assert isinstance(resolved, ResolvedValue)
    return resolved


def _enforce_limits(plan: ResamplingPlan, samples: Sequence[Sample], iteration_count: int) -> None:
    resample_count = iteration_count * plan.lesson.repetition_count
    tables = (result for result in plan.reevaluated.values() if isinstance(result, Table))
    table_cells = sum(len(table.row_keys) * len(table.columns) for table in tables)
    evaluation_count = resample_count * (len(plan.steps) + table_cells + plan.class_pair_count)
    if evaluation_count > limits.MAX_RESAMPLED_VALUES:
        message = (
            f"resampling would compute {evaluation_count:,} values, past the limit of {limits.MAX_RESAMPLED_VALUES:,}"
        )
        raise ContentError(message, "Use fewer `iterations`, or fewer rows, stops or columns with an interval.")
    leaf_count = sum(leaf.root_name not in plan.substituted for leaf in plan.leaves.values())
    cost_per_cell = max(1, leaf_count + _RESULT_COST * len(plan.substituted))
    row_count = resample_count * sum(sample.cell_count for sample in samples) * cost_per_cell
    if row_count > limits.MAX_RESAMPLED_ROWS:
        message = f"resampling would read {row_count:,} rows, past the limit of {limits.MAX_RESAMPLED_ROWS:,}"
        raise ContentError(message, "Use a `sample` of the rows, or a `resample` table with fewer `iterations`.")
