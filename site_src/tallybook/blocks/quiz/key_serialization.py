"""Converts an answer key to the JSON that quiz.js reads."""

from functools import lru_cache

from tallybook.course.translations import Translations
from tallybook.lesson.quiz.answer_key import AnswerKey, FeedbackRule

_SYMBOL_BY_KEYWORD = {
    "refused": "?",
    "of": "÷",
    "over": "/",
    "percent": "%",
    "minus": "-",
    "about": "≈",
    # The parentheses keep "2 half days" from being read as a mixed number.
    "half": "(1/2)",
    "third": "(1/3)",
    "two_thirds": "(2/3)",
    "quarter": "(1/4)",
    "three_quarters": "(3/4)",
}
_MAX_NUMBER_WORD = 100


def serialize_answer_key(key: AnswerKey, translations: Translations) -> dict[str, object]:
    group_separator = _get_group_separator(translations)
    is_large = key.value is not None and abs(key.value) >= 1000
    return {
        "value": key.value,
        "exact": key.exact_ranges,
        "right": key.accepted_ranges,
        "slips": list(map(_serialize_feedback_rule, key.feedback_rules)),
        "otherwise": key.default_feedback,
        "stamp": key.leakage_notice,
        "thousands": ",." if is_large else group_separator if key.is_count else "",
        "no_percent": "" if key.accepts_percent else translations.translate("quiz.no_percent"),
        "is_defined": translations.translate("quiz.is_defined" if key.is_ratio else "quiz.is_a_number"),
        "totals": key.totals,
        "inconsistent": translations.translate("quiz.inconsistent"),
        "unreadable": translations.translate("quiz.unreadable" if key.accepts_percent else "quiz.unreadable_amount"),
    } | ({"group": group_separator} if group_separator != "," else {})


def _get_group_separator(translations: Translations) -> str:
    """Return which of `,` and `.` is not the decimal separator. quiz.js always ignores spaces and apostrophes."""
    return "." if translations.separators.decimal == "," or translations.separators.group == "." else ","


@lru_cache(maxsize=1)
def build_input_vocabulary(translations: Translations) -> dict[str, object]:
    """Return the words that quiz.js accepts in an answer, with the number or symbol that each means."""
    symbols = {
        word: symbol
        for keyword, symbol in _SYMBOL_BY_KEYWORD.items()
        for word in _translate_list(translations, f"quiz.typed.{keyword}")
    }
    undefined = [translations.translate("undefined").lower(), *_translate_list(translations, "quiz.typed.undefined")]
    return {
        "numbers": [translations.spell_number(number).lower() for number in range(_MAX_NUMBER_WORD + 1)],
        "words": symbols | dict.fromkeys(undefined, "0/0"),
    }


def _translate_list(translations: Translations, key: str) -> list[str]:
    """Split the comma-separated translation of `key`, which a theme may give any number of items."""
    return [word for item in translations.translate(key).lower().split(",") if (word := item.strip())]


def _serialize_feedback_rule(rule: FeedbackRule) -> dict[str, object]:
    return {
        name: value for name, value in rule._asdict().items() if name != "moodle_message" and (value or value is False)
    }
