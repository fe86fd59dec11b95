"""A numeric quiz's answer and its answer key."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from tallybook.course.translations import Translations
from tallybook.diagnostics import ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.ast import Expression, LiteralExpr, find_names, match_operands
from tallybook.expressions.numbers import (
    DefinedNumber,
    Number,
    Ratio,
    Undefined,
    Unit,
    evaluate_comparison,
    get_error_bound,
    get_unit,
    to_fraction,
    to_integer_ratio,
)
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ResolvedValue
from tallybook.lesson.quiz import answer_key, tolerance
from tallybook.lesson.quiz.answer_key import AnswerKey
from tallybook.lesson.quiz.distractor_types import Distractor, QuestionContext
from tallybook.lesson.quiz.distractors import generate_distractors
from tallybook.lesson.quiz.tolerance import DEFAULT_DECIMAL_PLACES, ToleranceRange
from tallybook.lesson.resolution.values import evaluate_expression
from tallybook.schema.parsers import SourceSpan
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix

_MAX_ANSWER_MAGNITUDE = 10**300
_MARGINS = ({"tp", "fn"}, {"fp", "tn"}, {"tp", "fp"}, {"fn", "tn"})


class NumericAnswer(NamedTuple):
    value: Number
    formula: Expression
    resolved_value: ResolvedValue
    formatter: NumberFormatter
    key: AnswerKey


def resolve_numeric_answer(lesson: Lesson, node: ScalarNode) -> NumericAnswer:
    span = SourceSpan(node.strip("{} "), node, len(node) - len(node.lstrip("{ ")))
    with span.locate_errors():
        formula = span.tree
        resolved = evaluate_expression(lesson, formula)
    value = resolved.value
    if all(isinstance(operand, LiteralExpr) for operand in match_operands(formula, "/") or [formula]):
        hint = "Name the value, such as `half.precision`, so it cannot go stale."
        raise ContentError(f"{quote_code(node)} is a literal, not computed from the lesson", hint, node)
    if isinstance(value, str):
        raise ContentError(f"{quote_code(node)} is text, not a number", "Ask for it with `options`.", node)
    if not isinstance(value, Undefined) and not _is_within_input_range(value):
        raise ContentError(f"{quote_code(node)} is too large or too small to type", "Ask for it with `options`.", node)

    formatter = lesson.create_formatter([resolved.owner] if resolved.owner else [], in_figure=False)
    distractors = generate_distractors(QuestionContext(lesson, formula, resolved))
    key = build_answer_key(resolved, distractors, formatter)
    if key.is_count and resolved.owner is None:  # such as `half.fp + half.fn`
        operands = (lesson.results.get(name.path[0] or "") for name in find_names(formula))
        key = key._replace(totals=sorted({round(result.size) for result in operands if isinstance(result, Result)}))
    return NumericAnswer(value, formula, resolved, formatter, key)


def build_answer_key(
    resolved: ResolvedValue, candidates: Iterable[Distractor], formatter: NumberFormatter
) -> AnswerKey:
    """Of `candidates`, only those that are defined, can be typed and differ from the answer get feedback."""
    answer, translations = resolved.value, formatter.translations
    assert not isinstance(answer, str)
    distractors = [
        Distractor(value, message, fraction_message)
        for value, message, fraction_message in candidates
        if not isinstance(value, Undefined)
        and _is_within_input_range(value)
        and not evaluate_comparison(value, "==", answer)
    ]
    if isinstance(answer, Undefined):
        rules = list(answer_key.build_wrong_answer_rules(distractors))
        key = AnswerKey(None, [], [], rules, translations.translate("quiz.recount"))
    else:
        key = _build_defined_key(answer, resolved, distractors, formatter)
    return key._replace(leakage_notice=translations.translate("stamp") if resolved.provenance.peeked else "")


def _build_defined_key(
    value: DefinedNumber,
    resolved: ResolvedValue,
    distractors: list[Distractor[DefinedNumber]],
    formatter: NumberFormatter,
) -> AnswerKey:
    exact, translations = to_fraction(value), formatter.translations
    if abs(exact - round(exact)) <= get_error_bound(value):
        exact = Fraction(round(exact))
    is_count = isinstance(value, int)
    is_amount = is_count or (isinstance(value, Fraction) and (abs(value) > 1 or resolved.metric is not None))
    may_be_proportion = isinstance(value, Fraction) or get_unit(value) is Unit.PROPORTION
    is_proportion = may_be_proportion and abs(exact) <= 1 and not is_amount

    wrong_answer_rules = list(answer_key.build_wrong_answer_rules(distractors))
    decimal_places = _get_required_decimal_places(value, resolved, formatter)
    if decimal_places is None:
        accepted, rules = [ToleranceRange(float(exact))], wrong_answer_rules
    else:
        decimal_places = tolerance.compute_required_places(exact, decimal_places)
        accepted = tolerance.compute_accepted_ranges(
            exact, decimal_places, [to_fraction(distractor.value) for distractor in distractors]
        )
        rules = list(answer_key.build_percent_sign_rules(accepted, translations)) if is_proportion and exact else []
        rules += answer_key.build_rounding_rules(exact, decimal_places, wrong_answer_rules, translations)
        rules += wrong_answer_rules
        if isinstance(value, Ratio) and value.is_row_proportion:
            rules += answer_key.build_partial_fraction_rules(value, translations)
        rules += answer_key.build_near_value_rules(exact, decimal_places, translations)
    exact_ranges = [ToleranceRange(float(number)) for number in (exact, *_compute_from_rounded_counts(exact, resolved))]
    return AnswerKey(
        value=float(exact),
        exact_ranges=exact_ranges,
        accepted_ranges=accepted,
        feedback_rules=rules,
        default_feedback=_get_default_feedback(value, resolved, translations),
        decimal_places=decimal_places or 0,
        is_count=is_count,
        accepts_percent=not is_amount,
        is_ratio=isinstance(value, Ratio) and resolved.owner is not None,
        totals=_list_totals(resolved) if is_amount else (),
    )


def _list_totals(resolved: ResolvedValue) -> list[int]:
    """Return the size of the owner of a count, and each marginal total that includes all of the count's cells."""
    owner, cells = resolved.owner, resolved.metric.cell_weights if resolved.metric else None
    if owner is None or not (cells or isinstance(resolved.value, int)):
        return []
    totals = {owner.size}
    if cells and (matrix := owner.binary_matrix):
        totals |= {sum(getattr(matrix, cell) for cell in margin) for margin in _MARGINS if cells.keys() <= margin}
    return sorted(set(map(round, totals)))


def _get_required_decimal_places(
    value: DefinedNumber, resolved: ResolvedValue, formatter: NumberFormatter
) -> int | None:
    """Return 2, or fewer if the lesson shows fewer decimal places. None if the answer must be exact."""
    if isinstance(value, int):
        return None
    delocalize_number = formatter.translations.separators.delocalize_number
    if isinstance(value, float):  # a score, which is shown rounded only if it is long
        text = delocalize_number(formatter.format_score(value))
        return max(0, -int(Decimal(text[1:]).as_tuple().exponent)) if text.startswith("≈") else None
    if resolved.owner and resolved.owner.has_decimal_cells and isinstance(value, Fraction):
        return min(len(delocalize_number(formatter.format_count(value)).partition(".")[2]), DEFAULT_DECIMAL_PLACES)
    if resolved.metric and resolved.metric.cell_weights and not resolved.average_kind:
        return 0  # an expected count, which figures show as ≈89
    number_format = formatter.number_format
    if number_format and number_format.name == "decimal" and number_format.decimal_places is not None:
        return min(number_format.decimal_places, DEFAULT_DECIMAL_PLACES)
    return DEFAULT_DECIMAL_PLACES


def _compute_from_rounded_counts(exact: Fraction, resolved: ResolvedValue) -> list[Fraction]:
    """Return the value from rounded expected counts, as figures show them: 9/98 for 9/98.1."""
    owner = resolved.owner
    if not (owner and owner.binary_matrix and owner.has_expected_counts and resolved.metric) or owner.has_decimal_cells:
        return []
    tp, fn, fp, tn = (int(cell + Fraction(1, 2)) for cell in owner.binary_matrix.cells)
    value = BinaryConfusionMatrix(tp, fn, fp, tn, None, owner.costs).compute_metric(resolved.metric)
    if isinstance(value, Undefined) or abs(to_fraction(value) - exact) > abs(exact) / 20:
        return []
    return [to_fraction(value)]


def _get_default_feedback(value: DefinedNumber, resolved: ResolvedValue, translations: Translations) -> str:
    if isinstance(value, Ratio) and value.is_row_proportion:
        return translations.translate("quiz.recount")
    return translations.translate("quiz.count_again" if isinstance(value, int) and resolved.owner else "quiz.try_again")


def _is_within_input_range(value: DefinedNumber) -> bool:
    numerator, denominator = map(abs, to_integer_ratio(value))
    return numerator == 0 or max(numerator, denominator) < min(numerator, denominator) * _MAX_ANSWER_MAGNITUDE
