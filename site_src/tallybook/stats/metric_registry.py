"""Compiled metrics of a binary confusion matrix: the built-in ones, and the class that custom metrics share."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from tallybook.expressions import quantities
from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr, find_names, match_operands
from tallybook.expressions.evaluator import apply_operator, evaluate_tree
from tallybook.expressions.formatter import build_expression_template, split_fraction
from tallybook.expressions.numbers import Number, Ratio, RootRatio, Undefined, assign_unit
from tallybook.expressions.parser import parse_expression
from tallybook.stats.intervals import WILSON
from tallybook.stats.metric_definitions import METRIC_DEFINITIONS, MetricDefinition

CELLS = ("tp", "fn", "fp", "tn")
"""In row-major order: rows are actual classes, columns are predicted classes, positive first."""

_UNDEFINED_REASONS_BY_CELLS = {
    frozenset(CELLS): "total",
    frozenset({"tp", "fp"}): "flagged",
    frozenset({"tn", "fn"}): "unflagged",
    frozenset({"tp", "fn"}): "positives",
    frozenset({"tn", "fp"}): "negatives",
    frozenset({"tp", "fp", "fn"}): "positive_or_flagged",
}


class Costs(NamedTuple):
    fp_cost: Fraction
    fn_cost: Fraction


class Metric:
    """A `formula`, with `inputs` mapping each name in it to a metric. A cell or a parameter has no formula."""

    def __init__(
        self,
        name: str,
        formula: Expression | None = None,
        inputs: Mapping[str, Metric] | None = None,
        *,
        title: str = "",
        meaning: str = "",
    ) -> None:
        self.name, self.formula, self.inputs = name, formula, inputs or {}
        self.title, self.meaning = title, meaning  # of a custom metric; the theme has those of a built-in one

    @cached_property
    def evaluation_order(self) -> list[Metric]:
        """Its transitive inputs in topological order, then itself."""
        return [*dict.fromkeys(step for metric in self.inputs.values() for step in metric.evaluation_order), self]

    @cached_property
    def canonical_name(self) -> str:
        """The first built-in metric with an identical formula, such as `recall` for `sensitivity`, or else empty."""
        if self.formula is None:
            return self.name
        template = build_expression_template(self.formula)
        for name, other in METRICS.items():
            if other.formula and other.inputs == self.inputs and build_expression_template(other.formula) == template:
                return name
        return ""

    @cached_property
    def definition(self) -> MetricDefinition:
        """The built-in definition with this formula, or else one inferred from the formula."""
        if self.canonical_name in METRIC_DEFINITIONS:
            return METRIC_DEFINITIONS[self.canonical_name]
        if self.is_proportion:
            return MetricDefinition(self.name, quantities.PROPORTION, interval=WILSON)
        if self.formula is None:
            return MetricDefinition(self.name, quantities.UNBOUNDED)
        quantity = quantities.infer_quantity(self.formula, lambda name: [self.inputs[name.text].quantity])
        return MetricDefinition(self.name, quantity)

    @cached_property
    def quantity(self) -> quantities.Quantity:
        """A sum of cells lists them in `terms`, so that `tp / positives` is inferred to be a proportion."""
        quantity = self.definition.quantity
        return quantity._replace(terms=quantity.terms.union(self.cell_weights or ()))

    @cached_property
    def cell_weights(self) -> Counter[str] | None:
        """The coefficient of each cell, if this metric is a sum of cells."""
        if self.formula is None:
            return Counter([self.name]) if self.name in CELLS else None
        return self._compute_cell_weights(self.formula)

    @cached_property
    def is_proportion(self) -> bool:
        """Whether it is a binomial proportion: a sum of cells over a larger one that counts each cell once."""
        numerator, denominator = self._fraction_weights
        return bool(numerator and denominator and numerator < denominator and max(denominator.values()) == 1)

    @cached_property
    def fraction_coefficients(self) -> list[list[int]]:
        """The coefficients of `CELLS` in the numerator and the denominator, or empty unless both are sums of cells."""
        sums = [[weights[cell] for cell in CELLS] for weights in self._fraction_weights if weights]
        return sums if len(sums) == 2 else []

    @cached_property
    def undefined_reason(self) -> str:
        """The `Undefined.reason` for a zero denominator, or empty if the denominator has no name."""
        denominator_cells = frozenset(self._fraction_weights[1] or ())
        return _UNDEFINED_REASONS_BY_CELLS.get(denominator_cells) or self.definition.undefined_reason

    @cached_property
    def has_only_cell_inputs(self) -> bool:
        return not self.depends_on(*METRIC_PARAMETERS)

    @cached_property
    def uses_costs(self) -> bool:
        return self.depends_on(*Costs._fields)

    @cached_property
    def fraction_parts(self) -> tuple[Expression, Expression | None, bool]:
        """The numerator, the denominator, and whether the denominator is under a square root."""
        return split_fraction(self.formula or parse_expression(self.name))

    def find_cells(self, subtree: Expression | None) -> tuple[str, ...]:
        """Return the cells that `subtree`, a part of `formula`, depends on."""
        names = find_names(subtree) if subtree else []
        steps = (step for name in names for step in self.inputs.get(name.text, self).evaluation_order)
        return tuple(dict.fromkeys(step.name for step in steps if step.formula is None and step.name in CELLS))

    def depends_on(self, *names: str) -> bool:
        """Return whether it uses any of `names`, which are cells or parameters."""
        return not self._leaf_names.isdisjoint(names)

    def evaluate_formula(self, input_values: Mapping[Metric, Number], is_observed: bool = False) -> Number:
        """`is_observed` says that the cells in `input_values` count observed rows."""

        def get_input(name: NameExpr) -> Number:
            return input_values[self.inputs[name.text]]

        numerator_tree, denominator_tree, is_root = self.fraction_parts
        numerator = evaluate_tree(numerator_tree, get_input)
        if denominator_tree is None or isinstance(numerator, Undefined):
            return assign_unit(numerator, self.quantity.unit)
        denominator = evaluate_tree(denominator_tree, get_input)
        if is_root:
            if isinstance(numerator, int | Fraction) and isinstance(denominator, int | Fraction) and denominator > 0:
                return RootRatio(numerator, denominator)
            denominator = apply_operator("sqrt", [denominator])
        value = apply_operator("/", [numerator, denominator])
        if isinstance(value, Ratio):
            return Ratio(value.numerator, value.denominator, self.is_proportion and is_observed, self.quantity.unit)
        if isinstance(value, Undefined) and not isinstance(denominator, Undefined) and self.undefined_reason:
            return Undefined(self.undefined_reason)
        return assign_unit(value, self.quantity.unit)

    @cached_property
    def _leaf_names(self) -> frozenset[str]:
        return frozenset(step.name for step in self.evaluation_order if step.formula is None)

    @cached_property
    def _fraction_weights(self) -> tuple[Counter[str] | None, Counter[str] | None]:
        numerator, denominator, is_root = self.fraction_parts
        if denominator is None or is_root:
            return None, None
        return self._compute_cell_weights(numerator), self._compute_cell_weights(denominator)

    def _compute_cell_weights(self, tree: Expression) -> Counter[str] | None:
        if isinstance(tree, NameExpr):
            return self.inputs[tree.text].cell_weights
        if addends := match_operands(tree, "+"):
            left, right = map(self._compute_cell_weights, addends)
            return left + right if left and right else None
        factor, operand = match_operands(tree, "*") or (None, tree)
        if isinstance(factor, LiteralExpr) and isinstance(coefficient := factor.value, int) and coefficient:
            weights = self._compute_cell_weights(operand)
            return weights and Counter({cell: weight * coefficient for cell, weight in weights.items()})
        return None


THRESHOLD = Metric("threshold")
METRIC_PARAMETERS = {"threshold": THRESHOLD, "fp_cost": Metric("fp_cost"), "fn_cost": Metric("fn_cost")}
"""What a formula can use besides metrics."""


def _compile_metrics() -> dict[str, Metric]:
    formulas = {name: entry.formula for name, entry in METRIC_DEFINITIONS.items() if entry.formula}
    aliased = (METRIC_DEFINITIONS["recall"], *METRIC_DEFINITIONS.values())  # the order in `tallybook values`
    formulas |= {alias: entry.formula for entry in aliased for alias in entry.aliases.split()}
    metrics: dict[str, Metric] = {}
    for name, formula in formulas.items():
        tree, available = parse_expression(formula), METRIC_PARAMETERS | metrics
        if name in CELLS:
            metrics[name] = Metric(name)
        else:
            metrics[name] = Metric(name, tree, {each.text: available[each.text] for each in find_names(tree)})
    return metrics


METRICS = _compile_metrics()
