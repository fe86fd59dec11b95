"""Moodle XML, as Moodle's importer (question/format/xml/format.php) reads it."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from tallybook.backends.export.model import (
    FIELD_PLACEHOLDER,
    LessonQuizzes,
    NumericField,
    Question,
    Quiz,
    RichText,
)
from tallybook.backends.export.output_file import EXPORT_SIGNATURE
from tallybook.backends.svg.serialization import INVALID_XML_CHARACTERS
from tallybook.diagnostics import Diagnostics
from tallybook.lesson.quiz.tolerance import ToleranceRange, is_in_ranges

_XML_HEADER = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {EXPORT_SIGNATURE} -->\n'.encode()
_MAX_CORRECT_OPTIONS = 20
"""Moodle's smallest grade is 5%."""
_MAX_NAME_LENGTH = 200
_COUNT_INPUT_WIDTH, _DECIMAL_INPUT_WIDTH = 6, 18
_SUFFIX_SCALE, _MAX_REJECTED_DENOMINATOR = -1e6, 100
"""See `_list_rejected_suffixes`. The scale is negative, so that no plausible response is scaled to a correct one."""
_TEX_OR_BRACE_PATTERN = re.compile(r"(?P<tex>\\\([^<]*?\\\)|\\\[[^<]*?\\\])|\{")
_TEX_LITERAL_BRACE_PATTERN = re.compile(r"(?<=\\)\{|\{(?=\d*:|#)")
_CLOZE_ESCAPES = str.maketrans({character: f"&#{ord(character)};" for character in "{}~\\"})


class _NumericalAnswer(NamedTuple):
    range: ToleranceRange | None
    """None matches any number."""
    grade_percent: int
    feedback_html: str


def check_quiz(quiz: Quiz, diagnostics: Diagnostics) -> list[str]:
    """Report what Moodle cannot grade, and return the features of `quiz` that it omits."""
    question = quiz.variants[0]
    if len(question.choices) == 1:
        diagnostics.add_error(quiz.location, "Moodle needs two options or more", "Add one.")
    if len(question.correct_choices) > _MAX_CORRECT_OPTIONS:
        message = f"Moodle can grade at most {_MAX_CORRECT_OPTIONS} right options"
        diagnostics.add_error(quiz.location, message, "Split the quiz.")
    has_joint_mistakes = any(variant.has_joint_mistakes for variant in quiz.variants)
    return ["feedback on mistakes that span several inputs"] if has_joint_mistakes else []


def serialize_quizzes(course_title: str, lessons: Iterable[LessonQuizzes]) -> bytes:
    """Write one category per quiz, with one question per variant, so that Moodle can pick one at random."""
    lines = ["<quiz>"]
    for lesson in lessons:
        for quiz in lesson.quizzes:
            lines.append(_serialize_category([course_title, lesson.title, quiz.name]))
            for question in quiz.variants:
                lines += _serialize_question(question)
    return _XML_HEADER + "\n".join([*lines, "</quiz>\n"]).encode()


def _serialize_category(names: Sequence[str]) -> str:
    escaped = (f" {name[:_MAX_NAME_LENGTH].replace('/', '//')} " for name in names)  # `//` escapes a slash
    path = "/".join(name if "/" in name else name.strip() for name in escaped)
    return f'<question type="category"><category>{_serialize_text(f"$course$/top/{path}")}</category></question>'


def _serialize_question(question: Question) -> Iterator[str]:
    question_type = "cloze" if question.is_multipart else "numerical" if question.fields else "multichoice"
    yield f'<question type="{question_type}">'
    yield f"<name>{_serialize_text(question.name[:_MAX_NAME_LENGTH])}</name>"
    yield _serialize_html("questiontext", question.prompt, question.fields if question.is_multipart else ())
    yield _serialize_html("generalfeedback", question.solution)
    if question.choices:
        yield from _serialize_choices(question)
    elif not question.is_multipart:
        yield from _serialize_numerical_answers(question.fields[0])
    yield "</question>"


def _serialize_choices(question: Question) -> Iterator[str]:
    count = len(question.correct_choices)
    # Moodle accepts only listed grades, which exclude 1/11 to 1/19.
    grades = iter([100 / count] * count if count <= 10 else [10.0] * (20 - count) + [5.0] * (2 * count - 20))
    incorrect_grade = -100 if count > 1 else 0  # otherwise selecting every option would score 100%
    yield f"<defaultgrade>1</defaultgrade><single>{str(count == 1).lower()}</single>"
    yield "<shuffleanswers>false</shuffleanswers><answernumbering>abc</answernumbering>"
    for text, is_correct, feedback in question.choices:
        grade = next(grades) if is_correct else incorrect_grade
        content = _serialize_text(_disable_filters(text.html)) + _serialize_files(text)
        yield f'<answer fraction="{grade:.7g}" format="html">{content}{_serialize_html("feedback", feedback)}</answer>'


def _serialize_numerical_answers(field: NumericField) -> Iterator[str]:
    yield "<defaultgrade>1</defaultgrade><showunits>3</showunits><unitgradingtype>0</unitgradingtype>"
    units = (
        f"<unit><multiplier>{1 / _SUFFIX_SCALE:f}</multiplier><unit_name>{suffix}</unit_name></unit>"
        for suffix in _list_rejected_suffixes(field)
    )
    yield f"<units>{''.join(units)}</units>"
    scaled_answers = [
        _NumericalAnswer(
            ToleranceRange(center * _SUFFIX_SCALE, abs(tolerance * _SUFFIX_SCALE)),
            0,
            escape(field.suffix_feedback, quote=False),
        )
        for center, tolerance in field.accepted_ranges
        if center
    ]
    for answer_range, grade, feedback in (*scaled_answers, *_list_numerical_answers(field)):
        center, tolerance = map(_format_number, answer_range) if answer_range else ("*", "0")
        content = f"<text>{center}</text>{_serialize_html('feedback', RichText(feedback, {}))}"
        yield f'<answer fraction="{grade}">{content}<tolerance>{tolerance}</tolerance></answer>'


def _list_rejected_suffixes(field: NumericField) -> list[str]:
    """Return the units that stop `1%` and `1/2` from being graded as 1.

    Moodle ignores unknown text after a number, and its importer drops an empty unit, so "no unit" cannot be required.
    It does scale a response by a known unit, and the scaled value then matches an earlier answer with no credit.
    """
    integer = round(field.value)
    denominators = range(2, _MAX_REJECTED_DENOMINATOR + 1) if integer and field.accepts_number(integer) else ()
    return ["%", *(f"/{denominator}" for denominator in denominators)]


def _list_numerical_answers(field: NumericField) -> list[_NumericalAnswer]:
    """Moodle applies the first answer that matches a response."""
    outcomes = [(accepted, 100, field.correct_feedback) for accepted in field.accepted_ranges]
    for number in _list_comma_misreadings(field):
        diagnoses = [mistake.feedback for mistake in field.mistakes if is_in_ranges(number, [mistake.range])]
        outcomes.append((ToleranceRange(number), 0, " ".join([*diagnoses[:1], field.comma_feedback])))
    outcomes += [(mistake.range, 0, mistake.feedback) for mistake in field.mistakes]
    answers: dict[ToleranceRange, _NumericalAnswer] = {}
    for answer_range, grade, feedback in outcomes:
        answers.setdefault(answer_range, _NumericalAnswer(answer_range, grade, escape(feedback, quote=False)))
    return [*answers.values(), _NumericalAnswer(None, 0, escape(field.default_feedback, quote=False))]


def _list_comma_misreadings(field: NumericField) -> list[float]:
    """Return what Moodle parses, in English, from the correct decimals typed with a comma: 67 from 0,67."""
    decimals = [] if field.is_count else field.list_accepted_decimals()
    numbers = (float(decimal.replace(".", "")) for decimal in decimals if "." in decimal)
    return [number for number in numbers if abs(number) < 1e14]  # Moodle stores 14 digits


def _format_cloze_field(field: NumericField, input_width: int) -> str:
    alternatives = []
    for answer_range, grade, feedback in _list_numerical_answers(field):
        response = ":".join(map(_format_number, answer_range)) if answer_range else "*"
        # Moodle decodes entities once when it parses the field.
        escaped = escape(_disable_filters(feedback)).translate(_CLOZE_ESCAPES)
        alternatives.append(f"{'=' if grade else '%0%'}{response}#{escaped}")
    # An input is as wide as its longest alternative, which would hint at the answer. This one follows `*`.
    alternatives.append(f"%0%{'9' * input_width}")
    return f"{{1:NUMERICAL:{'~'.join(alternatives)}}}"


def _embed_cloze_fields(html: str, fields: Sequence[NumericField]) -> str:
    digit_count = max(len(_format_number(field.value)) for field in fields)
    is_all_counts = all(field.is_count for field in fields)
    width = max(_COUNT_INPUT_WIDTH, digit_count + 1) if is_all_counts else _DECIMAL_INPUT_WIDTH
    codes = (_format_cloze_field(field, width) for field in fields)
    return re.sub(FIELD_PLACEHOLDER, lambda _: next(codes), html)


def _format_number(number: float) -> str:
    return repr(number).removesuffix(".0")


def _disable_filters(html: str) -> str:
    """Keep Moodle's text filters and its cloze parser from interpreting ordinary text.

    The MathJax filter escapes any tag between braces, so only TeX groups keep a literal `{`.
    The emoticon filter skips a `nolink` span. Each of its default emoticons contains a parenthesis or a hyphen.
    """
    html = _TEX_OR_BRACE_PATTERN.sub(
        lambda match: _TEX_LITERAL_BRACE_PATTERN.sub("&#123;", match[0]) if match["tex"] else "&#123;", html
    )
    return f'<span class="nolink">{html}</span>' if re.search(r"[()-]", html) else html


def _serialize_html(tag: str, text: RichText, cloze_fields: Sequence[NumericField] = ()) -> str:
    html = _disable_filters(text.html)
    if cloze_fields:
        html = _embed_cloze_fields(html, cloze_fields)
    return f'<{tag} format="html">{_serialize_text(html)}{_serialize_files(text)}</{tag}>'


def _serialize_text(text: str) -> str:
    """Outside CDATA, Moodle's parser drops whitespace between two entities, as in `&gt; &lt;`."""
    return f"<text><![CDATA[{INVALID_XML_CHARACTERS.sub('', text).replace(']]>', ']]]]><![CDATA[>')}]]></text>"


def _serialize_files(text: RichText) -> str:
    return "".join(
        f'<file name="{escape(name)}" path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'
        for name, content in text.files.items()
    )
