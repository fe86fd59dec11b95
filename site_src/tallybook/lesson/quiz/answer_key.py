"""The rules that grade a typed answer. The page's script and Moodle apply them in order, and add none."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from tallybook.course.translations import Translations
from tallybook.expressions.numbers import DefinedNumber, Ratio, to_fraction
from tallybook.lesson.quiz import tolerance
from tallybook.lesson.quiz.distractor_types import Distractor
from tallybook.lesson.quiz.tolerance import DEFAULT_DECIMAL_PLACES, ToleranceRange


class FeedbackRule(NamedTuple):
    """Feedback for a set of typed answers. The field names are the keys that `quiz.js` reads."""

    says: str
    decimals: Sequence[ToleranceRange] = ()
    fractions: Sequence[tuple[int | None, int | None]] = ()
    """Unreduced `(numerator, denominator)` pairs. None matches any integer."""
    percent: bool | None = None
    """Whether the decimal must, or must not, have a percent sign."""
    under_places: int | None = None
    """The decimal must have fewer places than this."""
    moodle_message: str = ""
    """Replaces `says`, since Moodle reads neither fractions nor percentages."""


class AnswerKey(NamedTuple):
    value: float | None
    """None if the answer is undefined."""
    exact_ranges: list[ToleranceRange]
    """The correct values for a typed fraction."""
    accepted_ranges: list[ToleranceRange]
    """The correct values for a typed decimal."""
    feedback_rules: list[FeedbackRule]
    default_feedback: str
    decimal_places: int = DEFAULT_DECIMAL_PLACES
    is_count: bool = False
    accepts_percent: bool = True
    is_ratio: bool = False
    leakage_notice: str = ""
    totals: Sequence[int] = ()
    """For a count, the sizes of the sets that it is part of: the 7 in a typed `3 of 7`."""


def build_wrong_answer_rules(distractors: list[Distractor[DefinedNumber]]) -> Iterator[FeedbackRule]:
    """Among equal distractors the first wins, unless the typed numerator and denominator match another."""
    by_fraction: dict[tuple[int, int], str] = {}
    by_value: dict[Fraction, Distractor[DefinedNumber]] = {}
    for distractor in distractors:
        value = distractor.value
        by_value.setdefault(to_fraction(value), distractor)
        if isinstance(value, Ratio) and _is_typable_fraction(value.numerator, value.denominator):
            by_fraction.setdefault(
                (value.numerator, value.denominator), distractor.fraction_message or distractor.message
            )
    for fraction, message in by_fraction.items():
        yield FeedbackRule(message, fractions=[fraction])
    for exact, distractor in by_value.items():
        reduced = exact.as_integer_ratio()
        is_new = isinstance(distractor.value, Ratio) and reduced not in by_fraction and _is_typable_fraction(*reduced)
        ranges = tolerance.compute_accepted_ranges(exact, tolerance.compute_required_places(exact))
        yield FeedbackRule(distractor.message, ranges, [reduced] if is_new else [])


def _is_typable_fraction(numerator: int, denominator: int) -> bool:
    """An exact average precision can have thousands of digits."""
    return max(abs(numerator), denominator) < 10**15


def build_rounding_rules(
    value: Fraction, decimal_places: int, wrong_answer_rules: Sequence[FeedbackRule], translations: Translations
) -> Iterator[FeedbackRule]:
    """Yield feedback for the correct `value` given to fewer than `decimal_places`.

    A rounding that one of `wrong_answer_rules` also matches gets that diagnosis first. Moodle cannot distinguish
    0.1 from 0.10, so its message does not mention decimal places.
    """
    roundings = dict.fromkeys(
        rounded for count in range(decimal_places) for rounded in tolerance.list_roundings(value, count)
    )
    # An integer is a plausible rounding of 0.998 or 91.3, but not of 0.6.
    max_distance = max(Fraction(1), abs(value)) / 20
    ranges_by_diagnosis: dict[str, list[ToleranceRange]] = {}
    for rounded in roundings:
        if rounded != float(value) and abs(Fraction(repr(rounded)) - value) <= max_distance:
            matches = (rule.says for rule in wrong_answer_rules if tolerance.is_in_ranges(rounded, rule.decimals))
            ranges_by_diagnosis.setdefault(next(matches, ""), []).append(ToleranceRange(rounded))
    for diagnosis, ranges in ranges_by_diagnosis.items():
        if decimal_places > DEFAULT_DECIMAL_PLACES:
            advice = translations.translate("quiz.places", count=decimal_places - 2)
            yield FeedbackRule(f"{diagnosis} {advice}".strip(), ranges, percent=True, under_places=decimal_places)
        advice = translations.translate(
            "quiz.close" if decimal_places == DEFAULT_DECIMAL_PLACES else "quiz.places", count=decimal_places
        )
        moodle_message = diagnosis or translations.translate("quiz.imprecise")
        yield FeedbackRule(
            f"{diagnosis} {advice}".strip(), ranges, under_places=decimal_places, moodle_message=moodle_message
        )


def build_near_value_rules(value: Fraction, decimal_places: int, translations: Translations) -> Iterator[FeedbackRule]:
    if (value * 10**decimal_places).denominator != 1:
        max_distance = min(10.0**-decimal_places, abs(float(value)) / 10)
        nearby = ToleranceRange(float(value), float(f"{max_distance:.3g}"))
        yield FeedbackRule(translations.translate("quiz.nearly"), [nearby])


def build_percent_sign_rules(accepted: list[ToleranceRange], translations: Translations) -> Iterator[FeedbackRule]:
    """Yield feedback for a missing or extra percent sign: 60 or 0.6% for 60%."""
    larger = [ToleranceRange(*(float(f"{number * 100:.15g}") for number in pair)) for pair in accepted]
    smaller = [ToleranceRange(*(float(f"{number / 100:.15g}") for number in pair)) for pair in accepted]
    translate = translations.translate
    moodle_message = translate("moodle.percentage")
    yield FeedbackRule(translate("quiz.mistake.no_sign"), larger, percent=False, moodle_message=moodle_message)
    yield FeedbackRule(translate("quiz.mistake.stray_sign"), smaller, percent=True)


def build_partial_fraction_rules(ratio: Ratio, translations: Translations) -> Iterator[FeedbackRule]:
    """Yield feedback for answers with only the numerator or only the denominator correct."""
    if (numerator := ratio.numerator) > 1:  # a bare 1 is as likely to mean 100%
        yield FeedbackRule(translations.translate("quiz.mistake.undivided"), [ToleranceRange(numerator)], percent=False)
        yield FeedbackRule(translations.translate("quiz.mistake.bottom"), fractions=[(numerator, None)])
    yield FeedbackRule(translations.translate("quiz.mistake.top"), fractions=[(None, ratio.denominator)])
