import math
import statistics
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tallybook.diagnostics import ContentError
from tallybook.expressions.evaluator import evaluate_tree
from tallybook.expressions.formatter import build_expression_template, fill_expression_template
from tallybook.expressions.numbers import (
    Approximate,
    Ratio,
    RootRatio,
    Undefined,
    evaluate_comparison,
    to_float,
    to_fraction,
)
from tallybook.expressions.parser import parse_expression

NAMES = {"a.tp": 3, "share": Ratio(2, 6), "score": 0.1, "cost-2": Fraction(5, 2), "zero": 0}
EXACT = {"a.tp": 3, "share": Fraction(1, 3), "score": Fraction(1, 10), "cost-2": Fraction(5, 2), "zero": 0}
LEAVES = {**EXACT, "7": 7, "0.3": Fraction(3, 10), "90%": Fraction(9, 10), "1e-2": Fraction(1, 100), ".5": 0.5}


def evaluate_text(text):
    return evaluate_tree(parse_expression(text), lambda name: NAMES.get(name.text, RootRatio(1, 2)))


def extend_expressions(parts):
    """Build (expression, equivalent Python) pairs, with parentheses inserted at random."""
    pair = st.tuples(parts, parts)
    return (
        st.builds(lambda p, s: tuple(f"{a} {s} {b}" for a, b in zip(*p, strict=True)), pair, st.sampled_from("+-*/"))
        | st.builds(lambda p, shape: tuple(map(shape.format, p)), parts, st.sampled_from(["({})", "-{}", "abs({})"]))
        | st.builds(lambda p, n: (f"({p[0]})^{n}", f"({p[1]})**{n}"), parts, st.integers(-2, 3))
        | st.builds(
            lambda p, name: tuple(f"{name}({a}, {b})" for a, b in zip(*p, strict=True)),
            pair,
            st.sampled_from(["min", "max", "sum", "mean"]),
        )
    )


expressions = st.recursive(
    st.sampled_from([(text, f"F('{Fraction(value)}')") for text, value in LEAVES.items()]), extend_expressions
)


@settings(max_examples=500)
@given(expressions)
def test_expressions_agree_with_pythons_fractions(texts):
    expression_text, python_text = texts
    functions = {"F": Fraction, "sum": lambda *each: sum(each), "mean": lambda *each: statistics.mean(each)}
    try:
        expected = eval(python_text, functions)
    except ZeroDivisionError:
        assert evaluate_text(expression_text) == Undefined("zero")
        return
    assert to_fraction(evaluate_text(expression_text)) == expected
    # The text that readers see means the same.
    shown = fill_expression_template(
        build_expression_template(parse_expression(expression_text)), {name: name for name in NAMES}
    )
    assert to_fraction(evaluate_text(shown)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.3 - 0.1", "0.2"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2^-1", "1/2"),
        ("1-a.tp", "-2"),
        ("round(2.675, 2)", "2.68"),
        ("round(-5/2, 0)", "-3"),
        ("round(1250, -2)", "1300"),
        ("sqrt(4/9)", "2/3"),
        ("sd(1, 3, 5)", "2"),
        ("ln(1)", "0"),
        ("3 × 2 ÷ 4 − 1", "1/2"),
    ],
)
def test_exact_values(text, expected):
    value = evaluate_text(text)
    assert not isinstance(value, Approximate)
    assert to_fraction(value) == Fraction(expected)


@given(st.lists(st.integers(1, 999), min_size=2, max_size=6))
def test_roots_logarithms_and_spreads(numbers):
    listed = ", ".join(map(str, numbers))
    assert to_float(evaluate_text(f"sd({listed})")) == pytest.approx(statistics.stdev(numbers), rel=1e-14)
    expected = math.log(numbers[0]) / math.sqrt(numbers[1])
    assert to_float(evaluate_text(f"ln({numbers[0]}) / sqrt({numbers[1]})")) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("text", ["sqrt(2)^2 - 2", "ln(6) - ln(2) - ln(3)", "mcc * mcc - 1/2", "sqrt(8) / sqrt(2) - 2"])
def test_rounding_never_makes_an_inequality_true(text):
    assert [evaluate_comparison(evaluate_text(text), sign, 0) for sign in ("<", "==", ">")] == [False, True, False]
    assert evaluate_comparison(evaluate_text(text + " + 1e-40"), ">", 0)
    assert evaluate_text(f"1 / ({text})") == Undefined("zero")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0 * (1 / zero)", "zero"),
        ("0^-1", "zero"),
        ("sqrt(-1)", "negative_root"),
        ("ln(0)", "logarithm"),
        ("sd(1)", "spread"),
    ],
)
def test_undefined_values_keep_their_reason(text, reason):
    assert evaluate_text(f"max(1, {text})") == Undefined(reason)


@pytest.mark.parametrize(
    ("text", "offset", "message"),
    [
        ("9^9^9", 1, "larger than the limit"),
        ("(9^999)^999", 7, "limit"),
        ("(0.123456789^999)^999", 17, "limit"),
        ("round(2, 0.5)", 0, "whole number"),
        ("1 + * 2", 4, "a number or a name"),
        ("(1 + 2", 5, "closing bracket"),
        ("2 a.tp", 2, "an operator"),
        ("0,5", 1, "an operator"),
        ("max(1,000, 2)", 5, "thousands"),
        ("log(2)", 0, "no function"),
        ("1 + sqrt(1, 2)", 4, "cannot take 2"),
        ("(" * 60 + "1" + ")" * 60, 41, "nested deeper"),
        ("1+" * 150 + "1", None, "limit of 200"),
    ],
)
def test_an_error_points_inside_the_expression(text, offset, message):
    with pytest.raises(ContentError, match=message) as raised:
        evaluate_text(text)
    assert raised.value.offset == offset


TOKENS = [*"0129.,+-*/^()%e \"'|_ٱ²", "a.tp", "sqrt(", "round(", "ln(", "sd(", ".*", ".rows.", ".score", "999", "zero"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join) | st.text(max_size=20))
def test_any_text_gives_a_value_or_a_content_error(text):
    with suppress(ContentError):
        assert isinstance(evaluate_text(text), int | float | Fraction | Ratio | RootRatio | Approximate | Undefined)


def test_numbers_are_not_tuples():
    with pytest.raises(TypeError):
        Ratio(1, 2) < Ratio(1, 3)  # noqa: B015
