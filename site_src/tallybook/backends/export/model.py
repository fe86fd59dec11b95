"""The platform-independent question model, which the Moodle and Canvas serializers read."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tallybook.diagnostics import SourceLocation
from tallybook.lesson.quiz.tolerance import ToleranceRange

FILE_URL_PREFIX = "@@PLUGINFILE@@/"
FIELD_PLACEHOLDER = "\U0010ffff"
"""Marks each input in a multipart question's HTML. A Unicode noncharacter, reserved for internal use."""
UNDEFINED_CODE = -999
"""The response that means "undefined". Numerical questions accept no word, and another type would reveal the answer."""
_LISTED_DECIMAL_PLACES = 6


class RichText(NamedTuple):
    html: str
    files: dict[str, bytes]
    """The files that `html` references as `FILE_URL_PREFIX` and a name."""


class Mistake(NamedTuple):
    range: ToleranceRange
    feedback: str


class NumericField(NamedTuple):
    """One input. The first range that contains a response decides its feedback. All feedback is plain text."""

    value: float
    accepted_ranges: list[ToleranceRange]
    mistakes: list[Mistake]
    correct_feedback: str
    default_feedback: str
    comma_feedback: str
    """For a correct decimal whose comma was parsed as a digit group separator."""
    suffix_feedback: str
    """For a fraction or a percentage that begins with a correct number."""
    decimal_places: int
    is_count: bool

    def accepts_number(self, number: float) -> bool:
        """Unlike `is_in_ranges`, this allows for floating-point error at a bound, as the graders do."""
        return any(abs(number - center) <= margin + abs(center) * 1e-15 for center, margin in self.accepted_ranges)

    def list_accepted_decimals(self) -> list[str]:
        """Return the accepted roundings and truncations of `value`, shortest first, and then `value` itself."""
        max_decimal_places = 2 if self.is_count else max(_LISTED_DECIMAL_PLACES, self.decimal_places + 2)
        value = Decimal(repr(self.value))
        decimals = [
            Decimal(f"{round_units(value.scaleb(decimal_places))}e-{decimal_places}")
            for decimal_places in range(max_decimal_places + 1)
            for round_units in (round, math.floor, math.ceil)
        ]
        return list(dict.fromkeys(f"{each:f}" for each in (*decimals, value) if self.accepts_number(float(each))))


class Choice(NamedTuple):
    text: RichText
    is_correct: bool
    feedback: RichText


class Question(NamedTuple):
    """One variant of a quiz. It has either `choices` or `fields`."""

    name: str
    prompt: RichText
    solution: RichText
    choices: Sequence[Choice] = ()
    fields: Sequence[NumericField] = ()
    is_multipart: bool = False
    """If true, `prompt` has a `FIELD_PLACEHOLDER` for each of `fields`, in order."""
    has_joint_mistakes: bool = False
    """True if the page diagnoses mistakes from all fields together, which no platform can."""

    @property
    def correct_choices(self) -> list[Choice]:
        return [choice for choice in self.choices if choice.is_correct]


class Quiz(NamedTuple):
    name: str
    location: SourceLocation
    variants: list[Question]


class LessonQuizzes(NamedTuple):
    title: str
    url_path: str
    quizzes: list[Quiz]
