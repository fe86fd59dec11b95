"""A numeric quiz's answer key: accepted ranges, feedback rules and solution steps."""

import json
import random
import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest

from project import UNEVEN, format_body, get_text
from tallybook.lesson.quiz.tolerance import compute_accepted_ranges, compute_required_places


def is_in_ranges(ranges, response):
    return any(abs(float(response) - center) <= tolerance + abs(center) * 1e-15 for center, tolerance in ranges)


def build_answer_key(project, head, answer):
    return json.loads(
        project.render_lesson(head + format_body(f"quiz: {{ask: A, answer: {answer}}}")).select_one(".quiz")["data-key"]
    )


def get_feedback(key, response):
    """Return the feedback for `response`, a decimal with enough decimal places."""
    rules = (rule for rule in key["slips"] if "under_places" not in rule)
    return next((rule["says"] for rule in rules if is_in_ranges(rule.get("decimals", []), response)), None)


def test_roundings_are_accepted_and_adjacent_decimals_are_not():
    rng = random.Random(5)
    for _ in range(2000):
        denominator = rng.choice([7, 8, 63, 400, 2600, 999_983])
        value = Fraction(rng.randint(-denominator, 3 * denominator), denominator)
        exact, decimal_places = Decimal(value.numerator) / value.denominator, compute_required_places(value)
        ranges = compute_accepted_ranges(value, decimal_places)
        for count in range(decimal_places, 12):
            unit = Decimal(10) ** -count
            assert is_in_ranges(ranges, exact.quantize(unit, ROUND_HALF_UP)), (value, count)
            assert count == decimal_places or is_in_ranges(ranges, exact.quantize(unit, ROUND_DOWN)), (value, count)
        unit = Decimal(10) ** -decimal_places
        nearest = exact.quantize(unit, ROUND_HALF_UP)
        for response in (nearest - unit, nearest + unit):
            assert is_in_ranges(ranges, response) == (
                abs(response - exact) * 2 == unit and abs(response) not in (0, 1)
            ), value
        assert [is_in_ranges(ranges, end) for end in (0, 1)] == [value == 0, value == 1]


@pytest.mark.parametrize(
    ("value", "decimal_places"), [("2/3", 2), ("1/200", 2), ("1/250", 3), ("199/200", 3), ("1e-7", 7), ("1", 2)]
)
def test_more_decimals_are_required_where_two_round_to_zero_or_one(value, decimal_places):
    assert compute_required_places(Fraction(value)) == decimal_places


def test_a_close_distractor_is_not_accepted(project):
    key = build_answer_key(
        project, "title: A\nmeasures:\n  m: {counts: {tp: 20000, fp: 10000, fn: 9990, tn: 5}}\n", "m.precision"
    )
    assert all(is_in_ranges(key["right"], response) for response in ("0.67", "0.667", "0.6667", "0.66667"))
    assert not is_in_ranges(key["right"], "0.6669")
    assert get_feedback(key, "0.6669") == "That is the recall."


def test_the_lessons_own_format_is_accepted(project):
    assert not is_in_ranges(build_answer_key(project, UNEVEN, "m.specificity")["right"], "0.7")
    assert is_in_ranges(build_answer_key(project, "format: decimal(1)\n" + UNEVEN, "m.specificity")["right"], "0.7")
    assert "Answer: 0.7." in get_text(project.parse_page().select_one(".solution"))


def test_a_long_score_counts_as_it_is_shown_and_a_short_one_only_exactly(project):
    head = "title: A\ndata:\n  d: {actual: [1, 0], scores: [0.06849534533093296, 0.031]}\nmeasures:\n"
    head += "  long: {data: d, threshold: 0.06849534533093296}\n  short: {data: d, threshold: 0.031}\n"
    right = build_answer_key(project, head, "long.threshold")["right"]
    assert [is_in_ranges(right, response) for response in ("0.0685", "0.06849534533093296", "0.07")] == [
        True,
        True,
        False,
    ]
    assert build_answer_key(project, head, "short.threshold")["right"] == [[0.031, 0]]


def test_a_score_equal_to_the_threshold_is_flagged_under_flag_low(project):
    head = "title: A\ndata:\n  d: {actual: [1, 1, 1, 1, 0, 1, 0], scores: [1, 2, 3, 4, 5, 6, 7], flag: low}\n"
    key = build_answer_key(project, head + "measures:\n  m: {data: d, threshold: 4}\n", "m.recall")
    assert key["value"] == 4 / 5
    assert get_feedback(key, 3 / 5) == "A score equal to the threshold is flagged too."
    assert get_feedback(key, 2 / 5) == "Here it is the low scores that are flagged."


@pytest.mark.parametrize(("role", "is_revealed"), [("validation", True), ("test", False)])
def test_no_second_threshold_is_revealed_on_test_rows(project, role, is_revealed):
    head = (
        f"title: A\ndata:\n  d: {{actual: [1, 1, 1, 0, 1, 0], scores: [6, 5, 4, 3, 2, 1], role: {role}}}\nmeasures:\n"
    )
    head += f"  m: {{data: d, threshold: 4}}\n  again: {{data: d, threshold: 2, peek: {not is_revealed}}}\n"
    key_json = json.dumps(build_answer_key(project, head, "m.f1"))
    assert ("equal to the threshold" in key_json, "F1 at 2" in key_json) == (is_revealed, is_revealed)


def test_a_peeked_value_is_no_distractor_for_an_unpeeked_answer(project):
    head = "title: A\ndata:\n  d: {actual: [1, 1, 0], scores: [3, 2, 1], role: test}\nmeasures:\n"
    head += "  m: {counts: {tp: 3, fp: 2, fn: 1, tn: 4}}\n  sly: {data: d, threshold: 3, peek: true, title: Sly}\n"
    key = build_answer_key(
        project, head + "metrics:\n  tainted: {formula: tp * sly.recall / 7, title: Tainted}\n", "m.recall"
    )
    assert key["stamp"] == ""
    assert "sly" not in json.dumps(key).lower()
    assert "tainted" not in json.dumps(key).lower()


def test_a_key_does_not_grow_with_the_lessons_measures(project):
    def get_key_size(measures):
        head = f"title: A\ndata:\n  d: {{actual: {[1, 0, 0] * 100}, scores: {list(range(300))}}}\nmeasures:\n"
        head += "".join(f"  m{n}: {{data: d, threshold: {n}}}\n" for n in range(measures))
        return len(build_answer_key(project, head, "m10.precision")["slips"])

    assert get_key_size(300) == get_key_size(20)


def test_a_fraction_of_thousands_of_digits_stays_out_of_the_key(project):
    project.write("d.csv", "actual,score\n" + "".join(f"{int(n * 7919 % 11 < 4)},{n}\n" for n in range(15_000)))
    key = build_answer_key(project, "title: A\ndata:\n  d: {file: ../d.csv}\n", "d.average_precision")
    assert is_in_ranges(key["right"], "0.36")
    assert len(json.dumps(key)) < 4000


PETS = "title: A\nmeasures:\n  m: {classes: [cat, dog, bird], counts: [[8, 1, 1], [3, 1, 0], [1, 1, 4]]}\n"


def test_feedback_distinguishes_averages_and_classes(project):
    key = build_answer_key(project, PETS, "m.macro.recall")
    assert key["value"] == pytest.approx((8 / 10 + 1 / 4 + 4 / 6) / 3)
    assert get_feedback(key, 13 / 20).startswith("That is the micro average of the recall.")
    assert get_feedback(key, (8 / 12 + 1 / 3 + 4 / 5) / 3).startswith("That is the macro average of the precision.")
    assert get_feedback(key, 0.25) == "That is the recall for “dog”."
    assert "4/5 + 1/4 + 2/3" in get_text(project.parse_page().select_one(".solution .working"))
    key = build_answer_key(project, PETS, "m.classes.dog.recall")
    assert get_feedback(key, 0.8) == "That is the recall for “cat”."
    assert get_feedback(key, 0.57).startswith("That is the macro average of the recall.")
    assert get_feedback(build_answer_key(project, PETS, "m.accuracy"), 0.57) == "That is the balanced accuracy."


@pytest.mark.parametrize("parent", ["m", "r"])
def test_feedback_distinguishes_a_group_from_its_siblings_and_parent(project, parent):
    head = "title: A\ndata:\n  d:\n    actual: [1, 1, 1, 1, 1, 1, 1, 0]\n    scores: [9, 1, 1, 9, 9, 9, 1, 9]\n"
    head += "    groups: [far north, far north, far north, b, b, b, b, b]\n"
    head += "rules:\n  r: {data: d, try: [5], choose: highest recall}\nmeasures:\n  m: {data: d, threshold: 5}\n"
    key = build_answer_key(project, head, f"'{parent}.groups.\"far north\".recall'")
    assert get_feedback(key, 3 / 4) == "That is the recall for another group."
    assert get_feedback(key, 4 / 7) == "That is the recall for all the groups together."


def test_every_number_of_a_lesson_can_be_asked_for(project):
    head = """title: A
data:
  d: {actual: [1, 0, 1, 0, 1], scores: [.9, .8, .6, .4, .1], groups: [a, a, a, b, b], bins: 2, costs: {fp: 0.5, fn: 3}}
  pets: {actual: [cat, dog, owl, cat], predicted: [cat, owl, owl, dog], groups: [x, x, y, y]}
rules:
  r: {data: d, choose: lowest cost}
measures:
  m: {data: pets}
  s: {rates: {prevalence: 0.1%, sensitivity: 90%, specificity: 91%}}
"""
    values = project.list_values(head + format_body("Hello."))
    paths = [path for path, text in values.items() if re.fullmatch(r"≈?-?[\d./]+|undefined", text)]
    paths = [path for path in paths if not path.endswith(".tried")]
    chosen = random.Random(3).sample(paths, 150)
    page = project.render_lesson(head + format_body(*(f"quiz: {{ask: A, answer: {path}}}" for path in chosen)))
    for path, quiz in zip(chosen, page.select(".quiz"), strict=True):
        key, shown = json.loads(quiz["data-key"]), values[path].lstrip("≈")
        if shown == "undefined":
            assert key["value"] is None, path
        else:
            assert is_in_ranges(key["exact" if "/" in shown else "right"], Fraction(shown)), path


def test_an_expression_shows_its_solution_steps(project):
    head = UNEVEN + "values:\n  odds: m.tp / m.fp\n  after: odds / (1 + odds)\n"
    page = project.render_lesson(
        head + format_body("quiz: {ask: A, answer: after}", "quiz: {ask: B, answer: '{{ m.tp - m.fn }}'}")
    )
    assert [[get_text(line) for line in each.select("p")] for each in page.select(".solution")] == [
        ["Answer: 3/5.", "odds = 3 ÷ 2 = 3/2", "after = 3/2 ÷ (1 + 3/2) = 3/5"],
        ["Answer: 2.", "3 − 1 = 2"],
    ]


def test_an_answer_outside_the_input_range_is_rejected(project):
    assert "too large or too small" in project.get_single_error(
        UNEVEN + "values: {big: 1e300}\n" + format_body("quiz: {ask: A, answer: big * m.tp}")
    )


def test_a_part_of_the_formula_is_named(project):
    head = "title: t\nmeasures: {m: {counts: {tp: 3, fn: 2, fp: 7, tn: 88}}}\n"
    assert get_feedback(build_answer_key(project, head, "m.lift"), 0.3) == "That is the precision."


def test_a_quiz_names_no_group_that_it_does_not_ask_about(project):
    head = UNEVEN.replace("    scores", f"    groups: [{'open, SECRET, ' * 5}]\n    scores")
    assert "another group" in (key := json.dumps(build_answer_key(project, head, "m.groups.open.precision")))
    assert "SECRET" not in key


def test_an_answer_of_one_is_not_attributed_to_an_unrelated_metric(project):
    head = "title: t\nmeasures: {m: {counts: {tp: 3, fn: 0, fp: 2, tn: 4}}}\n"
    assert get_feedback(build_answer_key(project, head, "m.accuracy"), 1) is None
