"""Load a dataset from a data file."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NamedTuple

from tallybook.course.inputs import ContentLoader, FileChangedError, PageInputs
from tallybook.datasets import arrays, filters
from tallybook.datasets.cache import DATA_CACHE
from tallybook.datasets.categorical import CategoricalColumn, is_number, normalize_category
from tallybook.datasets.errors import ColumnError, DatasetError
from tallybook.datasets.frequency_tables import reject_frequency_table
from tallybook.datasets.labels import LabelConfig, get_filter_matcher, is_known_label
from tallybook.datasets.matching import Matcher
from tallybook.datasets.readers.column_names import normalize_column_name
from tallybook.datasets.roles import CLASS_SCORE_PREFIX, ROLES, build_rows
from tallybook.datasets.row_identity import RowIds
from tallybook.datasets.rows import Predictions, RowSet, SampleColumns
from tallybook.diagnostics import ContentError, SourceLocation
from tallybook.schema.dataset_columns import ColumnsSpec
from tallybook.schema.datasets import DatasetSpec
lazy from tallybook.datasets.readers.csv_layout import NO_HEADER_HINT
lazy from tallybook.datasets.readers.data_files import DataFile
lazy from tallybook.datasets.readers.data_table import DataTable
lazy from tallybook.datasets.score_patterns import expand_score_pattern, list_likely_score_columns


class _Request(NamedTuple):
    """What a dataset reads from a file. It holds no lesson node, so it can be a cache key."""

    columns: frozendict[str, str]
    """Maps each role to a column name."""
    filters: tuple[filters.ColumnFilter, ...]
    label_config: LabelConfig
    matcher: Matcher
    is_ranked: bool
    has_one_row_per_line: bool
    """Whether the dataset says so, with `count: false`."""
    score_pattern: str | None

    @classmethod
    def from_spec(cls, spec: DatasetSpec, config: LabelConfig, matcher: Matcher) -> _Request:
        declared = spec.columns or ColumnsSpec()
        columns = {role: str(name) for role in ROLES if isinstance(name := getattr(declared, role), str)}
        if isinstance(declared.scores, dict):
            columns |= {CLASS_SCORE_PREFIX + name: str(column) for name, column in declared.scores.items()}
        if not spec.file:  # a derived dataset inherits its labels, and has no default score column
            del columns["actual"]
        if (
            "predicted" in columns
            or spec.ranked
            or declared.scores
            or not (spec.file or (spec.columns and "score" in declared.field_nodes))
        ):
            del columns["score"]
        conditions = filters.build_filters(spec.where)
        pattern = str(declared.scores) if isinstance(declared.scores, str) else None
        return cls(frozendict(columns), conditions, config, matcher, spec.ranked, declared.count is False, pattern)

    @property
    def text_columns(self) -> list[str]:
        names = [name for role, name in self.columns.items() if role in ROLES and not ROLES[role].is_numeric]
        return names + [condition.column for condition in self.filters if condition.is_categorical]

    @property
    def numeric_columns(self) -> list[str]:
        names = [name for role, name in self.columns.items() if role not in ROLES or ROLES[role].is_numeric]
        return names + [condition.column for condition in self.filters if condition.bounds]


def read_file_rows(spec: DatasetSpec, config: LabelConfig, matcher: Matcher, inputs: PageInputs) -> RowSet:
    try:
        with ThreadPoolExecutor(1) as executor:  # reading and hashing release the GIL, so they overlap the import
            registration = executor.submit(inputs.register_data_file, spec.file or "")
            import_module("pyarrow.csv")
        name, load_content = registration.result()
    except ContentError as error:
        raise DatasetError(error.message, error.hint, ("file",)) from None
    path, sheet = inputs.directory.get_display_path(name), str(spec.sheet) if spec.sheet else None
    file = DataFile(path, inputs.digests[name], spec.encoding, sheet, spec.header is not False)
    has_schema = file.file_format in ("parquet", "jsonl")
    if file.file_format != "workbook":
        spec.reject_keys("sheet", reason="to a file that is not a workbook")
    if has_schema:
        spec.reject_keys("header", reason="to a file that always names its columns")
        file = file._replace(list_separator=config.separator)
    if file.file_format in ("parquet", "workbook"):
        spec.reject_keys("encoding", reason="to a file that is not text")
    request, trusts_header = _Request.from_spec(spec, config, matcher), has_schema or "header" in spec.field_nodes
    load_rows = partial(_read_uncached, file, load_content, request, trusts_header)
    return _get_cached_rows(spec, (file, request, trusts_header), load_rows)


def derive_file_rows(spec: DatasetSpec, config: LabelConfig, parent: RowSet) -> RowSet:
    request = _Request.from_spec(spec, config, parent.sample_columns.matcher)
    return _get_cached_rows(spec, (parent, request), partial(_derive_uncached, parent, request))


def _get_cached_rows(spec: DatasetSpec, key: Hashable, load_rows: Callable[[], RowSet]) -> RowSet:
    try:
        return DATA_CACHE.get_rows(key, load_rows)
    except FileChangedError as error:
        raise DatasetError(error.message, error.hint, ("file",)) from None
    except ColumnError as error:
        roles = spec.columns.field_nodes.items() if spec.columns else ()
        paths: list[tuple[str, ...]] = [("columns", str(role), str(name)) for role, name in roles]
        if spec.columns and isinstance(spec.columns.scores, dict):
            paths += [("columns", "scores", str(name)) for name in spec.columns.scores.values()]
        paths += [("where", str(name)) for name in spec.where or ()]
        matches = (path for path in paths if normalize_column_name(path[-1]) == normalize_column_name(error.column))
        raise DatasetError(error.message, error.hint, next(matches, ("columns",)), error.origin) from None


def _read_uncached(file: DataFile, load_content: ContentLoader, request: _Request, trusts_header: bool) -> RowSet:
    table = DATA_CACHE.open_table(file, load_content, (*request.text_columns, *request.numeric_columns))
    request = _load_columns(table, request, request.columns["actual"])
    if not trusts_header:
        _reject_data_row_as_header(table, request)
    label_column = request.columns["actual"]
    labels = table.get_categorical_column(label_column)
    samples = SampleColumns(table.row_keys, labels, table=table, matcher=request.matcher, label_column=label_column)
    if request.filters:
        samples = samples.take(_select_rows(table, samples, None, request))
    table.reject_totals_row(label_column, samples.row_keys.keys)
    rows = _build_rows(table, samples, None, request)
    if not (request.has_one_row_per_line or request.is_ranked or {"count", "weight"} & request.columns.keys()):
        reject_frequency_table(table, request.columns, [condition.column for condition in request.filters])
    return rows


def _derive_uncached(parent: RowSet, request: _Request) -> RowSet:
    table = parent.sample_columns.table
    assert table and parent.sample_columns.label_column
    request = _load_columns(table, request, parent.sample_columns.label_column)
    if request.filters:
        parent = parent.take(_select_rows(table, parent.sample_columns, parent.predictions, request))
    return _build_rows(table, parent.sample_columns, parent.predictions, request)


def _load_columns(table: DataTable, request: _Request, label_column: str) -> _Request:
    """Parse the columns of `request`, and return it with its `scores` pattern expanded."""
    if pattern := request.score_pattern:
        with suppress(ColumnError):  # parses the likely columns in one pass; any that are needed raise again below
            numeric_columns = [*request.numeric_columns, *list_likely_score_columns(table, pattern)]
            table.load_columns(request.text_columns, numeric_columns)
        table.load_columns([label_column])
        columns = expand_score_pattern(table, pattern, label_column, request.label_config)
        roles = {CLASS_SCORE_PREFIX + name: column for name, column in columns.items()}
        request = request._replace(columns=frozendict({**request.columns, **roles}))
    table.load_columns(request.text_columns, request.numeric_columns)
    if request.label_config.separator:
        table.reject_empty_pair()
    return request


def _select_rows(
    table: DataTable, samples: SampleColumns, predictions: Predictions | None, request: _Request
) -> Sequence[int]:
    label_columns = filter(None, (samples.label_column, request.columns.get("predicted")))
    label_indexes: list[Hashable] = list(map(table.get_column_index, label_columns))
    if predictions and predictions.predicted_classes:
        label_indexes.append(predictions.model_key)

    def get_matcher(column: str) -> Matcher:
        if table.get_column_index(column) in label_indexes:
            return get_filter_matcher(request.label_config, table.get_normalized_categories(column))
        return _get_column_matcher(table, samples, column)

    return filters.apply_filters(table, samples.row_keys.keys, request.filters, get_matcher)


def _get_column_matcher(table: DataTable, samples: SampleColumns, column: str) -> Matcher:
    """Allow each value that `where` has selected in `column` as a category."""
    index = table.get_column_index(column)
    conditions = (condition for condition in samples.filters if table.get_column_index(condition.column) == index)
    return samples.matcher.allow_values(value for condition in conditions for value in condition.included_values)


def _build_rows(table: DataTable, samples: SampleColumns, predictions: Predictions | None, request: _Request) -> RowSet:
    samples = samples._replace(filters=samples.filters + request.filters)
    assert samples.label_column
    source = _FileRoleSource(table, samples, {"actual": samples.label_column, **request.columns})
    matcher = request.label_config.matcher.allow_values(source.get_matcher("actual").allowed)
    return build_rows(source, samples, predictions, request.label_config._replace(matcher=matcher), request.is_ranked)


class _FileRoleSource:
    def __init__(self, table: DataTable, samples: SampleColumns, columns: dict[str, str]) -> None:
        self._table, self._samples, self._columns, self._rows = table, samples, columns, samples.row_keys.keys

    def __contains__(self, role: str) -> bool:
        return role in self._columns

    def get_categories(self, role: str) -> CategoricalColumn:
        return self._table.get_categorical_column(self._columns[role]).take(self._rows)

    def get_numbers(self, role: str, indexes: Sequence[int] | None = None) -> Sequence[float]:
        column, rows = self._columns[role], self._rows if indexes is None else arrays.take(self._rows, indexes)
        noun, key = (role, role) if role in ROLES else ("score", "scores")
        return filters.read_numbers(self._table, column, rows, noun, ("columns", key, column))

    def list_score_classes(self) -> list[str]:
        return [role.removeprefix(CLASS_SCORE_PREFIX) for role in self._columns if role not in ROLES]

    def get_ids(self) -> RowIds:
        return self._table.get_row_ids(self._columns["id"], self._rows)

    def get_matcher(self, role: str) -> Matcher:
        return _get_column_matcher(self._table, self._samples, self._columns[role])

    def get_model_key(self, role: str) -> Hashable:
        return self._table.get_column_index(self._columns[role])

    def locate_cell(self, role: str, row: int) -> SourceLocation:
        return self._table.locate_cell(self._columns[role], self._rows[row])


def _reject_data_row_as_header(table: DataTable, request: _Request) -> None:
    """If `columns` names the values in the first row of a headerless file, that row would be dropped."""
    names = {role: normalize_category(name) for role, name in request.columns.items()}
    labels = {*table.get_normalized_categories(request.columns["actual"])}
    labels.add(normalize_category(request.label_config.positive or ""))
    is_prediction = is_number(names["score"]) if "score" in names else names.get("predicted") in labels
    if is_prediction and (is_number(names["actual"]) or is_known_label(names["actual"]) or names["actual"] in labels):
        hint = f"{NO_HEADER_HINT} If this line does name the columns, add `header: true`."
        raise DatasetError("the header line looks like a data row", hint, ("columns",), table.header_location)
