"""Sentences that say how a confidence interval was computed."""

from collections.abc import Iterable

from tallybook.course.translations import Translations
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.stats.intervals import DEFAULT_RESAMPLE_COUNT, ConfidenceInterval

_MIN_SAMPLE_SIZE_WITHOUT_CAVEAT = 100

type NamedInterval = tuple[str, ConfidenceInterval | Undefined]
"""The name of what is estimated, which may be empty, and its interval."""


def describe_intervals(intervals: Iterable[NamedInterval], translations: Translations) -> list[str]:
    """Return a sentence for each method that `intervals` use, and for each reason why a bootstrap has none."""
    names_by_method: dict[str, list[str]] = {}
    reasons, sample_sizes = [], list[int]()
    for name, interval in intervals:
        if isinstance(interval, ConfidenceInterval):
            names_by_method.setdefault(interval.method, []).append(name)
            sample_sizes += interval.sample_sizes
        elif interval.reason.startswith("resample"):
            reasons.append((name, explain_undefined(interval, translations)))
    if not (names_by_method or reasons):
        return []

    def format_note(key: str, names: Iterable[str], **values: str) -> str:
        listed = translations.join_list(list(dict.fromkeys(filter(None, names))))
        return translations.translate(f"interval_method.{key}{'_for' * bool(listed)}", names=listed, **values)

    notes = [
        format_note(
            "note", names, method=translations.translate(f"interval_method.{method}", count=DEFAULT_RESAMPLE_COUNT)
        )
        for method, names in names_by_method.items()
    ]
    if sample_sizes and (size := min(sample_sizes)) < _MIN_SAMPLE_SIZE_WITHOUT_CAVEAT:
        notes.append(translations.translate("interval_method.rough", count=size))
    return [*notes, *dict.fromkeys(format_note("undefined", [name], reason=reason) for name, reason in reasons)]
