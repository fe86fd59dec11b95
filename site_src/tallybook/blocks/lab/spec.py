"""Keys of `lab`."""

from fractions import Fraction

from tallybook.blocks.common.plot_spec import OverlayPlotSpec, PlotSpec
from tallybook.blocks.common.spec import SHOW_FIELD, TRY_FIELD, MetricFigureSpec
from tallybook.diagnostics import ContentError, Diagnostics, quote_code
from tallybook.documents.nodes import MappingNode, Node, ScalarNode
from tallybook.schema import parsers
from tallybook.schema.definitions import RESULT_NAME, RangeSpec
from tallybook.schema.records import key
from tallybook.schema.validators import (
    FLOAT,
    JsonSchema,
    MappingOrValidator,
    NumberListValidator,
    ScalarValidator,
    build_enum_validator,
)


def _parse_prevalence(text: ScalarNode) -> Fraction:
    value = parsers.parse_exact_number(text)
    if not 0 <= value <= 1:
        raise ContentError(
            f"{quote_code(text)} is not a prevalence", "Give a number in [0, 1], or a percentage such as `2%`."
        )
    return value


_PREVALENCE = ScalarValidator("a prevalence", _parse_prevalence, type=["number", "string"])
_VARY = build_enum_validator("threshold", "prevalence")
_VARY_DESCRIPTION = "What the slider moves: the threshold, or a measure's prevalence."


class LabSpec(OverlayPlotSpec):
    show: list[parsers.SourceSpan] | None = SHOW_FIELD
    try_: list[float] | None = TRY_FIELD
    vary: str | None = key(_VARY, _VARY_DESCRIPTION)
    start: float | None = key(FLOAT, "The threshold at which the slider starts.")
    rule: ScalarNode | None = key(RESULT_NAME, "A rule on the same rows. Each stop says whether it meets it.")
    curve: str | None = key(
        build_enum_validator("pr", "roc"), "The curve to draw. Without it, the one that suits `show`."
    )


class PrevalenceRangeSpec(RangeSpec):
    from_: Fraction = key(_PREVALENCE, "The first prevalence.", required=True)
    to: Fraction = key(_PREVALENCE, "The last prevalence, included if a step lands on it.", required=True)
    step: Fraction = key(_PREVALENCE, "The exact gap between prevalences.", required=True)


class PrevalenceLabSpec(MetricFigureSpec, PlotSpec):
    vary: str = key(_VARY, _VARY_DESCRIPTION, required=True)
    try_: list[Fraction | float] | None = key(
        MappingOrValidator(PrevalenceRangeSpec, NumberListValidator(_PREVALENCE, expect_monotonic=True)),
        "The prevalences: a list or a range.",
    )
    start: Fraction | None = key(_PREVALENCE, "The prevalence at which the slider starts.")


class LabValidator:
    """`vary` says whether `try` and `start` are thresholds or prevalences."""

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> LabSpec | PrevalenceLabSpec:
        keys = node.items() if isinstance(node, MappingNode) else ()
        is_threshold = all(str(value).lower() == "threshold" for name, value in keys if name == "vary")
        return (LabSpec if is_threshold else PrevalenceLabSpec).validate_node(node, diagnostics)

    def to_json_schema(self) -> JsonSchema:
        return {"anyOf": [LabSpec.to_json_schema(), PrevalenceLabSpec.to_json_schema()]}
