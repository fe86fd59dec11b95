"""The schema of rules, measures and custom metrics, and the keys common to all definitions."""

from collections.abc import Sequence
from fractions import Fraction

from tallybook import limits
from tallybook.diagnostics import AlreadyReportedError, ContentError, Diagnostics, format_quoted_list, quote_code
from tallybook.documents.nodes import Node, ScalarNode
from tallybook.schema import parsers
from tallybook.schema.parsers import SourceSpan
from tallybook.schema.records import Record, key
from tallybook.schema.validators import (
    BOOLEAN,
    PLAIN_TEXT,
    ListValidator,
    MappingOrValidator,
    NumberListValidator,
    ScalarValidator,
)
from tallybook.stats.metric_registry import Costs
from tallybook.stats.thresholds import build_threshold_range


def _parse_range_number(text: ScalarNode) -> Fraction:
    parsers.parse_float(text)
    return parsers.parse_exact_number(text)


def _parse_dataset_cost(text: ScalarNode) -> Fraction:
    if text[:1].isalpha():
        hint = "A dataset's costs are numbers. To use a value or an expression, put `costs` on the rule or measure."
        raise ContentError(f"{quote_code(text)} is not a number", hint)
    return parsers.parse_cost(text)


_EXACT_NUMBER = ScalarValidator("a number", _parse_range_number, type=["number", "string"])
_COST = ScalarValidator("a number", _parse_dataset_cost, type=["number", "string"])
PATH = ScalarValidator("a path", type="string")
EXPRESSION = ScalarValidator("a number or an expression", parsers.parse_expression_span, type=["number", "string"])
RESULT_NAME = ScalarValidator("a name", type="string")
"""The name of a dataset, rule or measure, or a path to one."""
FORMAT = ScalarValidator(
    "a format",
    lambda text: parsers.parse_number_format(text.lower(), parsers.DEFAULT_FORMATS),
    type="string",
    examples=["fraction", "decimal", "decimal(2)", "percent", "percent(0)"],
)
FORMAT_DESCRIPTION = "The default number format for ratios."
COSTS_DESCRIPTION = "Misclassification costs. Defines the metric `cost`."
PEEK_DESCRIPTION = "Allow test set reuse, to teach data leakage. The results carry a warning."


class RangeSpec(Record):
    from_: Fraction = key(_EXACT_NUMBER, "The first threshold.", required=True)
    to: Fraction = key(_EXACT_NUMBER, "The last threshold, included if a step lands on it.", required=True)
    step: Fraction = key(_EXACT_NUMBER, "The exact increment between thresholds.", required=True)

    @classmethod
    def validate_node(cls, node: Node, diagnostics: Diagnostics) -> Sequence[float]:  # type: ignore[override]
        spec: RangeSpec = super().validate_node(node, diagnostics)
        if not spec.is_valid:
            raise AlreadyReportedError
        if not spec.step or (spec.step < 0 and spec.to > spec.from_):
            raise ContentError("`step` never reaches `to`", "Give a step above 0.", spec.get_node("step"))
        count = abs(spec.to - spec.from_) // abs(spec.step) + 1
        if count > limits.MAX_RANGE_CANDIDATES:
            message = f"this range exceeds the limit of {limits.MAX_RANGE_CANDIDATES:,} thresholds"
            raise ContentError(message, "Use a larger step, or omit `try` to try every distinct score.")
        return build_threshold_range(spec.from_, abs(spec.step) if spec.to >= spec.from_ else -abs(spec.step), count)


THRESHOLDS = MappingOrValidator(RangeSpec, NumberListValidator(expect_monotonic=True))


class CostsSpec(Record):
    fp: Fraction = key(_COST, "The cost of a false positive.", required=True)
    fn: Fraction = key(_COST, "The cost of a false negative.", required=True)

    @classmethod
    def validate_node(cls, node: Node, diagnostics: Diagnostics) -> Costs:  # type: ignore[override]
        costs: CostsSpec = super().validate_node(node, diagnostics)
        return Costs(costs.fp, costs.fn)


class CostExpressionsSpec(Record):
    """The costs of a rule or measure. A dataset's are numbers, since datasets are loaded before any value."""

    fp: SourceSpan = key(EXPRESSION, "The cost of a false positive.", required=True)
    fn: SourceSpan = key(EXPRESSION, "The cost of a false negative.", required=True)


class LabelsSpec(Record):
    positive: ScalarNode | None = key(PLAIN_TEXT, "The display name of the positive class.")
    negative: ScalarNode | None = key(PLAIN_TEXT, "The display name of the negative class.")


class DefinitionSpec(Record):
    title: ScalarNode | None = key(PLAIN_TEXT, "The title in figures. Defaults to the name.")
    peek: bool = key(BOOLEAN, PEEK_DESCRIPTION, False)


class RuleSpec(DefinitionSpec):
    data: ScalarNode = key(RESULT_NAME, "The dataset on which to select the threshold.", required=True)
    try_: Sequence[float] | None = key(
        THRESHOLDS, "Candidate thresholds: a list or range. Defaults to every distinct score."
    )
    require: list[parsers.RequirementSpec] = key(
        ListValidator(
            ScalarValidator("a requirement", parsers.parse_requirement, type="string"),
            allow_single=True,
            allow_empty=True,
        ),
        "Constraints on a candidate, such as `recall >= 2/3`. The right side may be an expression.",
        [],
    )
    costs: CostExpressionsSpec | None = key(CostExpressionsSpec, COSTS_DESCRIPTION)
    choose: list[parsers.PreferenceSpec] = key(
        ListValidator(ScalarValidator("a choice", parsers.parse_preference, type="string"), allow_single=True),
        "`highest` or `lowest`, then `threshold` or a metric. Later entries break ties.",
        required=True,
    )

    @property
    def expressions(self) -> list[SourceSpan]:
        return [clause.bound for clause in self.require] + ([self.costs.fp, self.costs.fn] if self.costs else [])


class CountsSpec(Record):
    tp: SourceSpan = key(EXPRESSION, "True positives.", required=True)
    fp: SourceSpan = key(EXPRESSION, "False positives.", required=True)
    fn: SourceSpan = key(EXPRESSION, "False negatives.", required=True)
    tn: SourceSpan = key(EXPRESSION, "True negatives.", required=True)


class RatesSpec(Record):
    prevalence: SourceSpan = key(EXPRESSION, "The proportion of rows that are positive.", required=True)
    sensitivity: SourceSpan = key(EXPRESSION, "The true positive rate.", required=True)
    specificity: SourceSpan = key(EXPRESSION, "The true negative rate.", required=True)


class MeasureSpec(DefinitionSpec):
    data: ScalarNode | None = key(RESULT_NAME, "The dataset to evaluate.")
    threshold: SourceSpan | None = key(
        EXPRESSION, "A number, an expression, or a rule whose threshold to use. Not for `predicted`."
    )
    counts: CountsSpec | list[list[SourceSpan]] | None = key(
        MappingOrValidator(CountsSpec, ListValidator(ListValidator(EXPRESSION))),
        "A confusion matrix: four cells or, with `classes`, a list per actual class, indexed by predicted class.",
    )
    classes: list[ScalarNode] | None = key(ListValidator(PLAIN_TEXT), "With `counts`: the classes, in order.")
    rates: RatesSpec | None = key(RatesSpec, "Rates from which to compute a confusion matrix of expected counts.")
    from_: ScalarNode | None = key(RESULT_NAME, "A measure whose sensitivity and specificity to apply at `prevalence`.")
    prevalence: SourceSpan | None = key(EXPRESSION, "With `from`: the proportion of rows that are positive.")
    total: SourceSpan | None = key(EXPRESSION, "With `rates` or `from`: the population size. Defaults to 1000.")
    labels: LabelsSpec | None = key(LabelsSpec, "Display names for the two classes.")
    costs: CostExpressionsSpec | None = key(CostExpressionsSpec, COSTS_DESCRIPTION)

    def validate_fields(self) -> None:
        source_key = self.require_one_of("data", "counts", "rates", "from")
        if source_key != "data":
            self.reject_keys("threshold", reason=f"with `{source_key}`, where there are no scores")
        if isinstance(self.counts, list):
            self._validate_multiclass_counts(self.counts)
        else:
            self.reject_keys("classes", reason="unless `counts` is a list of lists")
        if source_key != "from":
            self.reject_keys("prevalence", reason="without `from`")
        elif self.prevalence is None:
            raise ContentError("`prevalence` is missing", "Add the target prevalence, such as `prevalence: 30%`.")
        if source_key in ("data", "counts"):
            self.reject_keys("total", reason=f"with `{source_key}`, where the rows are counted")

    def _validate_multiclass_counts(self, rows: list[list[SourceSpan]]) -> None:
        self.reject_keys("labels", reason="with `classes`, which names them")
        if not self.classes:
            raise ContentError("`classes` is missing", "Name the classes in order, as in `classes: [cat, dog]`.")
        class_count = len(self.classes)
        if not 2 <= len(set(self.classes)) == class_count <= limits.MAX_CLASSES:
            labels = format_quoted_list(self.classes)
            message = f"`classes` must list 2 to {limits.MAX_CLASSES} distinct labels; got {labels}"
            raise ContentError(message, "List each class once.", self.get_node("classes"))
        if {len(rows), *map(len, rows)} != {class_count}:
            hint = "Give a list for each actual class, with a count for each predicted class."
            raise ContentError(
                f"{class_count} classes need {class_count} lists of {class_count} counts", hint, self.get_node("counts")
            )

    @property
    def expressions(self) -> list[SourceSpan]:
        spans = [self.threshold, self.prevalence, self.total]
        if isinstance(counts := self.counts, CountsSpec):
            spans += [counts.tp, counts.fn, counts.fp, counts.tn]
        elif counts:
            spans += [span for row in counts for span in row]
        if rates := self.rates:
            spans += [rates.prevalence, rates.sensitivity, rates.specificity]
        if costs := self.costs:
            spans += [costs.fp, costs.fn]
        return [span for span in spans if span]


class MetricSpec(Record):
    shorthand_key = "formula"
    formula: SourceSpan = key(
        EXPRESSION,
        "An expression in tp, fp, fn, tn, other metrics, `threshold` and values.",
        required=True,
    )
    title: ScalarNode | None = key(PLAIN_TEXT, "The title in figures. Defaults to the name.")
    meaning: ScalarNode | None = key(PLAIN_TEXT, "A plain-text explanation, shown beside the formula.")
