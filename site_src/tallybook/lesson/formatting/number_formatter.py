"""Selects the format of a number from the innermost `format`, the dataset size and the adjacent values."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from tallybook.course.translations import Translations
from tallybook.expressions.numbers import (
    Approximate,
    DefinedNumber,
    Number,
    Ratio,
    RootRatio,
    Undefined,
    Unit,
    evaluate_comparison,
    get_unit,
    to_float,
    to_fraction,
    to_integer_ratio,
)
from tallybook.lesson.formatting import number_formats
from tallybook.lesson.formatting.number_formats import ScalarValue
from tallybook.schema.parsers import NumberFormat
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_registry import CELLS, METRICS, Metric
from tallybook.stats.scores import Scores

MAX_ROWS_FOR_FRACTIONS = 100
_MAX_UNROUNDED_SCORE_DIGITS = 6
_MIN_SCORE_DIGITS = 3


class NumberFormatter:
    """For one figure, or one value in prose. Its results have the separators of `translations`."""

    def __init__(
        self,
        translations: Translations,
        number_format: NumberFormat | None = None,
        row_count: CellCount = 0,
        scores: Sequence[Scores] = (),
        thresholds: Sequence[float] = (),
        has_decimal_cells: bool = False,
    ) -> None:
        """`row_count` is the largest matrix total. A rounded score stays distinct from `scores` and `thresholds`."""
        self.translations, self.number_format = translations, number_format
        self._localize = translations.localize_numbers
        self._is_large_dataset = row_count > MAX_ROWS_FOR_FRACTIONS
        self._scores, self._thresholds = scores, thresholds
        self._has_decimal_cells = has_decimal_cells
        """True for weights and for ties in `top.K`, whose fractional parts matter, unlike those of expected counts."""
        self.in_question = False
        self._redacted_fields: frozenset[str] = frozenset()

    def enable_redaction(self, fields: frozenset[str]) -> None:
        """For a figure inside a question: hide its conclusions, and every value of `fields`."""
        self.in_question, self._redacted_fields = True, fields

    def is_redacted(self, field: Metric | str) -> bool:
        """A table's thresholds are given data. So are the cells, unless `grid` or `parts` asks for them."""
        if isinstance(field, str):
            return field in self._redacted_fields
        if field.formula is None:
            return f"cell {field.name}" in self._redacted_fields
        return self.in_question and (field.canonical_name or field.name) in self._redacted_fields

    @property
    def has_redacted_cells(self) -> bool:
        return self.in_question and any(self.is_redacted(METRICS[cell]) for cell in CELLS)

    def format_cells(self, matrix: BinaryConfusionMatrix) -> dict[str, str]:
        """Return the count or the placeholder of each cell, by its name."""
        counts = zip(CELLS, matrix.cells, strict=True)
        return {cell: self.redact_field(METRICS[cell], self.format_count(count)) for cell, count in counts}

    def redact_field(self, field: Metric | str, text: str) -> str:
        """Return `text`, or a placeholder if it is a value of a `field` that the question asks for."""
        return self.redact_conclusion(text) if self.is_redacted(field) else text

    def redact_conclusion(self, text: str) -> str:
        """Return `text`, or a placeholder inside any question. For results such as an area or a rule's choice."""
        return self.translations.translate("figure.redacted") if self.in_question else text

    def format_value(self, value: ScalarValue) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, float):
            return self.format_score(value)
        if isinstance(value, Fraction) and self._has_decimal_cells:
            return self.format_count(value)
        if isinstance(value, (Ratio, RootRatio, Approximate)):
            if self.number_format:
                return self.apply_format(value, _select_compatible_format(self.number_format, [value]))
            if self._is_large_dataset:
                return self.format_short_decimal(value)
        return self._localize(number_formats.format_value(value, self.translations))

    def format_short_decimal(self, value: DefinedNumber) -> str:
        return self._localize(number_formats.format_short_decimal(value))

    def format_column(self, values: Sequence[Number]) -> list[str]:
        """All in one format, with enough digits that no two unequal values look equal."""
        scores = [value for value in values if isinstance(value, float)]
        if scores:
            return [
                self.format_score(each, scores) if isinstance(each, float) else self.format_value(each)
                for each in values
            ]
        defined = [value for value in values if not isinstance(value, Undefined)]
        has_ratios = any(isinstance(value, (Ratio, RootRatio, Approximate)) for value in defined)
        if self.number_format and has_ratios:
            texts = self._apply_column_format(defined, self.number_format)
        else:
            exact_texts = None if has_ratios and self._is_large_dataset else self._format_exact_column(defined)
            texts = list(map(self._localize, exact_texts or number_formats.format_decimal_column(defined)))
        remaining = iter(texts)
        return [self.format_value(value) if isinstance(value, Undefined) else next(remaining) for value in values]

    def _format_exact_column(self, values: list[DefinedNumber]) -> list[str] | None:
        """Return None if a value would be rounded, or if fractions would mix with decimals."""
        texts = []
        for value in values:
            texts.append(number_formats.format_value(value, self.translations))
            if "≈" in texts[-1]:
                return None
        joined = "".join(texts)
        return None if "/" in joined and "." in joined else texts

    def format_distinct_from(self, value: Number, other: Number) -> str:
        """Format `value` with enough digits to distinguish it from `other`."""
        if isinstance(value, float) and not isinstance(other, Undefined):
            return self.format_score(value, [to_float(other)])
        text = self.format_value(value)
        if isinstance(value, Undefined) or isinstance(other, Undefined) or evaluate_comparison(value, "==", other):
            return text
        is_rounded = "≈" in text or (self.number_format is not None and self.number_format.name != "fraction")
        decimals = len(text.partition(self.translations.separators.decimal)[2].rstrip("%")) + 2 * ("%" in text)
        if is_rounded and len({number_formats.format_fixed_point(number, decimals) for number in (value, other)}) == 1:
            return self._localize(number_formats.format_decimal_column([value, other])[0])
        return text

    def format_metric(self, metric: Metric, matrix: BinaryConfusionMatrix) -> str:
        return self.redact_field(metric, self.format_unredacted_metric(metric, matrix))

    def format_unredacted_metric(self, metric: Metric, matrix: BinaryConfusionMatrix) -> str:
        value = matrix.compute_metric(metric)
        if metric.cell_weights and isinstance(value, (int, Fraction)):
            return self.format_count(value)
        return self.format_value(value)

    def format_metric_column(self, metric: Metric, matrices: Iterable[BinaryConfusionMatrix]) -> list[str]:
        if metric.cell_weights or self.is_redacted(metric):
            return [self.format_metric(metric, matrix) for matrix in matrices]
        return self.format_column([matrix.compute_metric(metric) for matrix in matrices])

    def format_count(self, count: CellCount) -> str:
        """An expected count is rounded, as `≈89`, but never to zero."""
        if count.denominator == 1:
            return self._localize(str(count))
        if self._has_decimal_cells:
            return self._localize(number_formats.format_decimal_cell(Fraction(count)))
        return self._localize(number_formats.format_approximate(Fraction(count), 0 if count > 1 else 1))

    def format_decimal_equivalent(self, value: ScalarValue) -> str:
        """`≈0.938` or `= 0.96` for a fraction with a denominator above 12, or else empty."""
        if not isinstance(value, Ratio) or to_fraction(value).denominator <= 12 or "/" not in self.format_value(value):
            return ""
        text = self.format_short_decimal(value)
        return text if text.startswith("≈") else f"= {text}"

    def format_score(self, score: float, other_scores: Iterable[float] = ()) -> str:
        """0.06849534533093296 is `≈0.0685`, or longer if needed to distinguish it from its neighbours."""
        return self._localize(self._round_score(score, other_scores))

    def _round_score(self, score: float, other_scores: Iterable[float]) -> str:
        full_text = number_formats.format_shortest_float(score)
        if len(full_text) <= _MAX_UNROUNDED_SCORE_DIGITS or score.is_integer():
            return full_text
        if (digits := len(Decimal(full_text).normalize().as_tuple().digits)) <= _MAX_UNROUNDED_SCORE_DIGITS:
            return full_text
        neighbours = {0.0, 1.0, *other_scores, *self._thresholds}
        neighbours.update(other for scores in self._scores for other in scores.find_adjacent_scores(score))
        neighbours.discard(score)
        integer_digits = len(str(int(abs(score))))
        for precision in range(max(_MIN_SCORE_DIGITS, integer_digits), digits - 1):
            text = f"{score:#.{precision}g}"
            if all(f"{other:#.{precision}g}" != text for other in neighbours):
                return "≈" + number_formats.strip_exponent_padding(text).removesuffix(".")
        return full_text

    def format_interval(
        self, interval: ConfidenceInterval | Undefined, estimate: Number, decimals: int | None = None
    ) -> str:
        """In percent if `estimate` would be, unless `decimals` is given."""
        if isinstance(interval, Undefined):
            return self.format_value(interval)
        number_format = self.number_format or NumberFormat("decimal", None)
        in_percent = decimals is None and number_format.name == "percent" and _is_percent_compatible(estimate)
        scale, min_decimals = (100, number_format.decimal_places or 0) if in_percent else (1, 2)
        low, high = (Ratio(*end.as_integer_ratio()) for end in interval)
        if decimals is None:
            scaled_ends = [to_fraction(low) * scale, to_fraction(high) * scale]
            decimals = number_formats.compute_distinguishing_places(scaled_ends, min_decimals)
            decimals = max(number_formats.compute_nondegenerate_places(end, decimals, scale) for end in (low, high))
        texts = [self._localize(number_formats.format_decimal(end, decimals, scale)) for end in (low, high)]
        if in_percent:
            texts = [self.translations.translate("percent", number=text) for text in texts]
        return self.translations.translate("interval", low=texts[0], high=texts[1])

    def apply_format(self, value: DefinedNumber, number_format: NumberFormat) -> str:
        """Format `value` as a `fraction`, `decimal` or `percent`."""
        if number_format.name == "fraction":  # a large matrix's raw counts are easier to verify
            keeps_counts = self._is_large_dataset and isinstance(value, Ratio) and value.is_row_proportion
            return self._localize(number_formats.format_fraction(value, self.translations, reduced=not keeps_counts))
        decimals = number_format.decimal_places
        if number_format.name == "percent":
            number = number_formats.format_decimal(value, 1 if decimals is None else decimals, 100)
            return self.translations.translate("percent", number=self._localize(number))
        return self._localize(number_formats.format_decimal(value, 3 if decimals is None else decimals))

    def _apply_column_format(self, values: list[DefinedNumber], number_format: NumberFormat) -> list[str]:
        """Explicit decimal places apply even if two values then print alike."""
        number_format = _select_compatible_format(number_format, values)
        texts = [self.apply_format(value, number_format) for value in values]
        if number_format.name == "fraction" and self.translations.separators.decimal in "".join(texts):
            return list(map(self._localize, number_formats.format_decimal_column(values)))
        return texts


def _select_compatible_format(number_format: NumberFormat, values: Iterable[Number]) -> NumberFormat:
    """A lift of 2.5 is not shown as 250%."""
    if number_format.name == "percent" and not all(map(_is_percent_compatible, values)):
        return NumberFormat("decimal", 2)
    return number_format


def _is_percent_compatible(value: Number) -> bool:
    if isinstance(value, Undefined):
        return True
    is_proportion = get_unit(value) is Unit.PROPORTION or isinstance(value, int | Fraction)  # these carry no unit
    numerator, denominator = to_integer_ratio(value)
    return is_proportion and abs(numerator) <= denominator
