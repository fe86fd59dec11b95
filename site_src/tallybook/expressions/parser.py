"""A recursive-descent expression parser. No text is passed to `eval`."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from tallybook import limits
from tallybook.diagnostics import ContentError, format_suggestion, quote_code
from tallybook.expressions.ast import WILDCARD, Expression, LiteralExpr, NameExpr, OperationExpr
from tallybook.expressions.functions import FUNCTIONS
from tallybook.expressions.numbers import COMPARISONS, Number, to_ratio

NAME_PATTERN = r"[^\W\d][\w-]*"

_SEGMENT_PATTERN = re.compile(r"""\.(?:([\w-]+)|"([^"]*)"|'([^']*)'|“([^”]*)”|\*)""")
_PATH_PATTERN = rf"{NAME_PATTERN}(?:{_SEGMENT_PATTERN.pattern})*"
_ROW_FIELD_PATTERN = r"\.(score|actual|output|cell)(?![\w.-])"
# A row's id may hold dots, spaces or anything else, without quotes: the field after it marks its end.
# A table's cell followed by an operator, as in `t.rows.1.x - mean(d.columns.score)`, starts no such id.
_TABLE_CELL_PATTERN = r"[\w-]+\.[\w-]+(?:\)|\s+[-+*/^<>=!×÷−·]|[,+*/^<>]\s*[\w-]+\()"
_ROW_ID_PATTERN = rf"(?![\"'“]|{_TABLE_CELL_PATTERN})((?:(?!\.rows\.).)+?)"
_ROW_PATH_PATTERN = rf"({_PATH_PATTERN}?)\.rows\.{_ROW_ID_PATTERN}{_ROW_FIELD_PATTERN}"  # compiled on first use
_UNQUOTED_SEGMENT_PATTERN = re.compile(r"[\w-]+")
_TOKEN_PATTERN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?:\s?%)?)|(?P<name>{_PATH_PATTERN})|(?P<sign>\*\*|[<>=!]=|\S)"
)
_OPERATOR_ALIASES = {"−": "-", "×": "*", "·": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="}
_DECIMAL_PATTERN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE](?P<exponent>[-+]?\d+))?", re.ASCII)
_THOUSANDS_SEPARATOR_PATTERN = re.compile(r"(?<=[0-9]),[0-9]{3}(?![0-9])")
_DECIMAL_POINT_HINT = "Write decimals with a point, and no thousands separator."


class _Token(NamedTuple):
    kind: str
    """Empty at the end of the text; `value` for a number or a name."""
    start: int
    value: LiteralExpr | NameExpr | None = None


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expression:
    """A `ContentError` raised here carries its offset in `text`."""
    if len(text) > limits.MAX_EXPRESSION_LENGTH:
        message = f"this expression is longer than the limit of {limits.MAX_EXPRESSION_LENGTH:,} characters"
        raise ContentError(message, "Name its parts under `values`.")
    parser = _ExpressionParser(_tokenize_expression(text))
    tree = parser.parse_comparison(0)
    parser.expect_token("")
    return tree


def quote_path_segment(segment: str) -> str:
    """Return `segment` as it must be typed in a path."""
    if _UNQUOTED_SEGMENT_PATTERN.fullmatch(segment):
        return segment
    return f"'{segment}'" if '"' in segment else f'"{segment}"'


def validate_decimal(text: str, source_text: str) -> str:
    """Return `text` as Python parses it, if it is a decimal within the limits. Errors quote `source_text`."""
    text = text.strip().replace("−", "-")
    if len(text) > limits.MAX_NUMBER_LENGTH:
        message = f"this number is longer than the limit of {limits.MAX_NUMBER_LENGTH} characters"
        raise ContentError(message, "Round it.")
    if not (match := _DECIMAL_PATTERN.fullmatch(text)):
        hint = _DECIMAL_POINT_HINT if "," in text else "Write a finite number such as 3, 0.5 or 1e-3."
        raise ContentError(f"{quote_code(source_text)} is not a number", hint)
    if abs(int(match["exponent"] or 0)) > limits.MAX_DECIMAL_EXPONENT:
        message = f"the exponent in {quote_code(source_text)} exceeds the limit of ±{limits.MAX_DECIMAL_EXPONENT}"
        raise ContentError(message, "Rescale the numbers.")
    return text


def _tokenize_expression(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    position = 0
    while match := _TOKEN_PATTERN.search(text, position):
        start, position = match.span()
        if match["number"]:
            tokens.append(_Token("value", start, LiteralExpr(_parse_number(match[0], start), match[0], start)))
        elif match["name"]:
            name = _parse_name(text, match[0], start)
            tokens.append(_Token("value", start, name))
            position = start + len(name.text)
        elif _THOUSANDS_SEPARATOR_PATTERN.match(text, start) and isinstance(tokens[-1].value, LiteralExpr):
            hint = "Write numbers without a thousands separator, and put a space after a comma between values."
            raise ContentError("this comma may be a thousands separator", hint, offset=start)
        else:
            tokens.append(_Token(_OPERATOR_ALIASES.get(match[0], match[0]), start))
    if len(tokens) > limits.MAX_EXPRESSION_TOKENS:
        message = f"this expression has more than the limit of {limits.MAX_EXPRESSION_TOKENS} tokens"
        raise ContentError(message, "Name its parts under `values`.")
    return [*tokens, _Token("", max(len(text.rstrip()) - 1, 0))]


def _parse_number(lexeme: str, start: int) -> Number:
    try:
        exact = Fraction(validate_decimal(lexeme.removesuffix("%"), lexeme))
    except ContentError as error:
        error.offset = start
        raise
    if lexeme.endswith("%"):
        return to_ratio(exact / 100)
    return int(exact) if lexeme.isdigit() else exact


def _parse_name(text: str, lexeme: str, start: int) -> NameExpr:
    if ".rows." in text and (row := re.compile(_ROW_PATH_PATTERN).match(text, start)) and len(row[1]) < len(lexeme):
        *_, row_id, field = row.groups()
        return NameExpr((*_split_path(row[1]), "rows", row_id, field), row[0], start)
    return NameExpr(_split_path(lexeme), lexeme, start)


def _split_path(path: str) -> tuple[str | None, ...]:
    segments = (match[match.lastindex] if match.lastindex else WILDCARD for match in _SEGMENT_PATTERN.finditer(path))
    return (path.partition(".")[0], *segments)


class _ExpressionParser:
    """One method for each level of precedence, lowest first."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens[::-1]

    def parse_comparison(self, depth: int) -> Expression:
        tree = self._parse_sum(depth)
        if token := self._accept_token(*COMPARISONS):
            tree = OperationExpr(token.kind, (tree, self._parse_sum(depth)), token.start)
        if token := self._accept_token(*COMPARISONS):
            hint = "For a range, multiply two of them: `(0 < x) * (x < 1)`."
            raise ContentError("comparisons cannot be chained", hint, offset=token.start)
        return tree

    def expect_token(self, expected: str) -> None:
        if not self._accept_token(expected):
            raise self._build_syntax_error("a closing bracket" if expected else "an operator such as `+` or `*`")

    def _parse_sum(self, depth: int) -> Expression:
        tree = self._parse_product(depth)
        while token := self._accept_token("+", "-"):
            tree = OperationExpr(token.kind, (tree, self._parse_product(depth)), token.start)
        return tree

    def _parse_product(self, depth: int) -> Expression:
        tree = self._parse_unary(depth)
        while token := self._accept_token("*", "/"):
            tree = OperationExpr(token.kind, (tree, self._parse_unary(depth)), token.start)
        return tree

    def _parse_unary(self, depth: int) -> Expression:
        if depth > limits.MAX_NESTING_DEPTH:
            message = f"this is nested deeper than the limit of {limits.MAX_NESTING_DEPTH} levels"
            raise ContentError(message, "Name its parts under `values`.", offset=self._tokens[-1].start)
        if token := self._accept_token("+", "-"):
            operand = self._parse_unary(depth + 1)
            return OperationExpr("-", (operand,), token.start) if token.kind == "-" else operand
        base = self._parse_atom(depth)
        if token := self._accept_token("^"):
            return OperationExpr("^", (base, self._parse_unary(depth + 1)), token.start)
        return base

    def _parse_atom(self, depth: int) -> Expression:
        if self._accept_token("("):
            tree = self.parse_comparison(depth + 1)
            self.expect_token(")")
            return tree
        token = self._accept_token("value")
        if token is None or token.value is None:
            raise self._build_syntax_error("a number or a name")
        if isinstance(token.value, NameExpr) and self._accept_token("("):
            return self._parse_call(token.value, depth)
        return token.value

    def _parse_call(self, name: NameExpr, depth: int) -> Expression:
        function = name.text.lower()
        if function not in FUNCTIONS:
            hint = (
                "The logarithms are `ln`, `log2` and `log10`."
                if "log" in function
                else format_suggestion(function, FUNCTIONS)
            )
            raise ContentError(f"there is no function called {quote_code(name.text)}", hint, offset=name.start)
        arguments = [self.parse_comparison(depth + 1)]
        while self._accept_token(","):
            arguments.append(self.parse_comparison(depth + 1))
        self.expect_token(")")
        if function == "round" and len(arguments) == 1:
            arguments.append(LiteralExpr(0, "0", name.start))
        if len(arguments) != (FUNCTIONS[function].arity or len(arguments)):
            example = {"round": "round(x, 2)", "quantile": "quantile(x, 0.9)"}.get(function, f"{function}(x)")
            message = f"`{function}` cannot take {len(arguments)} arguments"
            raise ContentError(message, f"Write `{example}`, and decimals with a point.", offset=name.start)
        return OperationExpr(function, tuple(arguments), name.start)

    def _accept_token(self, *kinds: str) -> _Token | None:
        return self._tokens.pop() if self._tokens[-1].kind in kinds else None

    def _build_syntax_error(self, expected: str) -> ContentError:
        kind, start, value = self._tokens[-1]
        if not kind:
            return ContentError(
                f"this expression ends early: expected {expected}", "Complete the expression.", offset=start
            )
        hints = {
            ",": _DECIMAL_POINT_HINT,
            "=": "Write an equality with `==`.",
            "**": "Write a power with `^`.",
            "%": "To show a value as a percentage, write `| percent` after it.",
            ".": 'After a dot comes a name, such as `half.recall` or `half.groups."north east"`.',
        }
        hint = hints.get(kind, "An expression has numbers, names, `+ - * / ^`, brackets and functions.")
        message = f"expected {expected}, but got {quote_code(value.text if value else kind)}"
        return ContentError(message, hint, offset=start)
