"""Detect label sets in a dataset that lacks `multilabel`, where each combination would count as a class."""

from collections import Counter

from tallybook.datasets.categorical import CategoryIndex, is_number, normalize_category
from tallybook.datasets.category_validation import format_yaml_items
from tallybook.datasets.errors import InvalidRowError
from tallybook.diagnostics import quote_code

_LIST_SEPARATORS = "|;"
"""These rarely occur within a name, so one part that another label shares is enough evidence."""
_OTHER_SEPARATORS = ",+/ "
"""With these, every part must be a label."""


def reject_label_combinations(labels: CategoryIndex, predicted: CategoryIndex) -> None:
    get_key, keys = labels.matcher.get_key, {*labels.row_counts, *predicted.row_counts}
    for separator in _LIST_SEPARATORS + _OTHER_SEPARATORS:
        parts_by_key = {
            key: {get_key(part) for part in key.split(separator) if part.strip()}
            for key in keys
            if separator in key and not is_number(key) and normalize_category(key) not in labels.matcher.allowed
        }
        part_counts = Counter(part for parts in parts_by_key.values() for part in parts)
        combinations = {
            key
            for key, parts in parts_by_key.items()
            if len(parts) > 1
            and (
                parts <= keys
                or (separator in _LIST_SEPARATORS and any(part_counts[part] + (part in keys) > 1 for part in parts))
            )
        }
        for role, column in (("actual", labels), ("predicted", predicted)):
            if found := combinations & column.row_counts.keys():
                row = column.find_first_row(found)
                cell = column.column.get_value(row)
                hint = f'If a row can have several labels, add `multilabel: "{separator}"` to the dataset. '
                hint += f"If it is one class, add `allow: [{format_yaml_items([cell])}]`."
                message = f"the label {quote_code(cell)} is a combination of other labels"
                raise InvalidRowError(row, message, hint, role=role)
