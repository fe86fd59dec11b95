"""The schema of a dataset."""

from tallybook.diagnostics import ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.parser import quote_path_segment
from tallybook.schema import parsers
from tallybook.schema.bins import BinsSpec, BinsValidator
from tallybook.schema.dataset_columns import CELL, CELL_VALUES, ColumnsSpec, ConditionSpec, RowSpec
from tallybook.schema.definitions import COSTS_DESCRIPTION, PATH, CostsSpec, DefinitionSpec, LabelsSpec
from tallybook.schema.records import Record, key
from tallybook.schema.validators import (
    ANY_SCALAR,
    BOOLEAN,
    COUNT,
    MARKDOWN_TEXT,
    ListValidator,
    MappingOrValidator,
    MappingValidator,
    NumberListValidator,
    ScalarValidator,
    build_enum_validator,
)
from tallybook.stats.metric_registry import Costs


def _parse_encoding(text: ScalarNode) -> str:
    try:
        "a".encode(text)
    except LookupError, ValueError:
        raise ContentError(f"unknown encoding {quote_code(text)}", "Try `utf-8`, `cp1252` or `utf-16`.") from None
    return str(text)


def _parse_separator(text: ScalarNode) -> ScalarNode:
    if any(map(str.isalnum, text)):
        message = f"`multilabel` takes the separator between a cell's labels; got {quote_code(text)}"
        raise ContentError(message, 'Write it in quotes, as in `multilabel: "|"`.')
    return text


def _parse_clip(text: ScalarNode) -> float:
    if not 0 < (clip := parsers.parse_float(text)) < 0.5:
        raise ContentError(f"`clip` must be above 0 and below 0.5; got {quote_code(text)}", "Try `clip: 1e-15`.")
    return clip


class RepeatSpec(Record):
    positive: int = key(COUNT, "How many times each positive row appears.", 1)
    negative: int = key(COUNT, "How many times each negative row appears.", 1)


_ROW_KEYS_BY_LIST_KEY = {
    "predicted": "predicted",
    "confidence": "confidence",
    "groups": "group",
    "counts": "count",
    "weights": "weight",
}


class DatasetSpec(DefinitionSpec):
    costs: Costs | None = key(CostsSpec, COSTS_DESCRIPTION)
    role: str | None = key(
        build_enum_validator("example", "validation", "test"), "The split. A test set is evaluated once."
    )
    rows: list[RowSpec] | None = key(ListValidator(RowSpec), "The rows, one per item.")
    actual: list[ScalarNode] | None = key(ListValidator(CELL), "Each row's true class, in the order of `scores`.")
    scores: list[float] | dict[ScalarNode, list[float]] | None = key(
        MappingOrValidator(MappingValidator(NumberListValidator(), key=ANY_SCALAR), NumberListValidator()),
        "Each row's score, in the order of `actual`, or such a list for each class.",
    )
    predicted: list[ScalarNode] | None = key(ListValidator(CELL), "Each row's predicted class.")
    confidence: list[float] | None = key(NumberListValidator(), "The model's confidence in each `predicted` class.")
    groups: list[ScalarNode] | None = key(ListValidator(ANY_SCALAR), "Each row's group.")
    counts: list[int] | None = key(ListValidator(COUNT), "Each row's number of identical observations.")
    weights: list[float] | None = key(NumberListValidator(), "Each row's case weight, from 0.")
    ranked: bool = key(BOOLEAN, "`true` if the rows are in rank order, best first, and have no scores.", False)
    unretrieved: int | dict[ScalarNode, int] | None = key(
        MappingOrValidator(MappingValidator(COUNT, key=ANY_SCALAR), COUNT),
        "The number of positives that have no row, or that number for each group.",
    )
    file: ScalarNode | None = key(
        PATH,
        "A CSV, TSV, .gz, .parquet, .jsonl or .xlsx file. A leading `/` is the content directory.",
    )
    columns: ColumnsSpec | None = key(ColumnsSpec, "Which of the file's columns to read.")
    where: dict[ScalarNode, ConditionSpec] | None = key(
        MappingValidator(ConditionSpec, key=ANY_SCALAR), "Row filter: a value or bounds for each column."
    )
    sheet: ScalarNode | None = key(ANY_SCALAR, "The worksheet's name. Defaults to the first visible one.")
    header: bool | None = key(BOOLEAN, "`false` if there is no header row. Columns are then numbered from 1.")
    encoding: str = key(
        ScalarValidator("an encoding", _parse_encoding, type="string"), "The file's encoding, if not UTF-8.", "utf-8"
    )
    from_: ScalarNode | None = key(
        ScalarValidator("a dataset name", type="string"),
        "The dataset whose rows and role this one inherits.",
    )
    sample: int | None = key(COUNT, "With `from`: the number of rows to sample, without replacement.")
    repeat: RepeatSpec | None = key(RepeatSpec, "With `from`: repeat one class's rows, to change the prevalence.")
    positive: ScalarNode | None = key(ANY_SCALAR, "The positive label. Optional for 1/0, yes/no and similar.")
    negative: list[ScalarNode] | None = key(
        ListValidator(ANY_SCALAR, allow_single=True), "The negative labels, if there are several."
    )
    classes: list[ScalarNode] | None = key(
        ListValidator(ANY_SCALAR), "With `predicted` or class scores: every class, in order."
    )
    abstain: list[ScalarNode] | None = key(CELL_VALUES, "The predictions that mean no answer.")
    multilabel: ScalarNode | None = key(
        ScalarValidator('a separator, such as `"|"`', _parse_separator, type="string"),
        "The separator between the labels of one cell, if a row can have several.",
    )
    clip: float | None = key(
        ScalarValidator("a number", _parse_clip, type=["number", "string"]),
        "For `log_loss`: the lowest probability that an actual class is given.",
    )
    match: str | None = key(
        build_enum_validator("exact", "normalized"),
        "How labels, groups and `where` values compare: as trimmed text, or ignoring letter case and number format.",
    )
    allow: list[ScalarNode] | None = key(
        ListValidator(ANY_SCALAR, allow_single=True),
        "Values that are categories, although they look like missing values or typos.",
    )
    flag: str | None = key(
        build_enum_validator("high", "low"), "Whether `high` (the default) or `low` scores are predicted positive."
    )
    bins: BinsSpec | None = key(BinsValidator(), "For calibration: a number of bins, their edges, or `{quantiles: 5}`.")
    labels: LabelsSpec | None = key(LabelsSpec, "Display names for the two classes.")
    source: ScalarNode | None = key(MARKDOWN_TEXT, "A credit line in Markdown, shown with the figures.")

    @property
    def has_predictions(self) -> bool:
        """Whether this dataset defines scores or predicted classes, rather than inheriting them through `from`."""
        keys = {*self.field_nodes, *(self.columns.field_nodes if self.columns else ())}
        return bool(keys & {"score", "scores", "predicted"})

    def validate_fields(self) -> None:
        self._validate_ranked_list()
        self._validate_class_keys()
        if self.from_:
            self._validate_derived_dataset()
        elif self.file or self.rows:
            source_key = self.require_one_of("rows", "file", "actual", "scores")
            container = "`columns`" if self.file else "each row"
            for name, singular_key in _ROW_KEYS_BY_LIST_KEY.items():
                if name in self.field_nodes:
                    message = f"a list of `{name}` cannot be combined with `{source_key}`"
                    raise ContentError(message, f"Write `{singular_key}:` in {container}.", self.get_node(name))
        elif self.actual or self.scores or self.predicted:
            self._validate_inline_lists()
        else:
            self.require_one_of("rows", "scores", "file", "from")
        if not self.from_:
            self.reject_keys("repeat", "sample", reason="without `from`")
        if not self.file:
            self.reject_keys("encoding", "sheet", "header", reason="without `file`")
        if not self.file and not self.from_:
            self.reject_keys("columns", "where", reason="without `file` or `from`")
        if self.negative and self.positive is None:
            raise ContentError("`negative` needs `positive` too", "Name the positive label.", self.get_node("negative"))

    def _validate_class_keys(self) -> None:
        """Check the keys that make rows multiclass, which therefore have no positive class."""
        if self.abstain and self.multilabel:
            self.require_one_of("abstain", "multilabel")
        records = [self, self.columns, *(self.rows or ())]
        has_class_scores = any(isinstance(getattr(record, "scores", None), dict | str) for record in records)
        if self.positive and (has_class_scores or self.multilabel):
            reason = "class scores" if has_class_scores else "`multilabel`"
            example = quote_code(f"m.classes.{quote_path_segment(self.positive)}")
            hint = f"Remove `positive`, and use one class of a measure `m`, as in {example}."
            raise ContentError(f"rows with {reason} have no positive class", hint, self.get_node("positive"))

    def _validate_ranked_list(self) -> None:
        if not self.ranked:
            for row in self.rows or ():
                if row.score is None and row.predicted is None and not row.scores:
                    hint = "Add `score:`, or `predicted:` for a predicted class."
                    raise ContentError("`score` is missing", hint, row.node)
            return
        reason = "with `ranked: true`, where a row's position is its rank"
        self.reject_keys("scores", "predicted", "counts", "flag", "bins", "from", reason=reason)
        for record in filter(None, [self.columns, *(self.rows or ())]):
            record.reject_keys("score", "scores", "predicted", *["count"] * (record.count is not False), reason=reason)

    def _validate_inline_lists(self) -> None:
        if not self.actual or not (self.scores or self.predicted or self.ranked):
            prediction_key = "predicted" if self.predicted else "scores"
            hint = "Give both lists, or use `rows` or `file` alone. For a list in rank order, add `ranked: true`."
            raise ContentError(f"`actual` and `{prediction_key}` go together", hint)
        if not self.ranked:
            self.require_one_of("scores", "predicted")
        self.require_list_lengths(len(self.actual), f"`actual` has {len(self.actual)} items")

    def require_list_lengths(self, row_count: int, expected: str) -> None:
        """Raise unless each inline list has `row_count` items. `expected` describes where `row_count` comes from."""
        lists = [(name, name, getattr(self, name)) for name in ("scores", *_ROW_KEYS_BY_LIST_KEY)]
        if isinstance(self.scores, dict):
            lists[:1] = [("scores", f"scores.{label}", items) for label, items in self.scores.items()]
        for name, path, items in lists:
            if items and len(items) != row_count:
                hint = "Give each list one item per row."
                if name in ("scores", "weights", "confidence"):
                    hint += " Write decimals with a point: a comma starts a new item."
                raise ContentError(f"{expected} but `{path}` has {len(items)}", hint, self.get_node(name))

    def _validate_derived_dataset(self) -> None:
        self.require_one_of("rows", "actual", "file", "from")
        list_key = self.require_one_of("scores", "predicted") if self.scores or self.predicted else None
        if columns := self.columns:
            columns.reject_keys("actual", reason="to a dataset derived with `from`")
            if list_key:
                columns.reject_keys("score", "scores", "predicted", reason=f"with a list of `{list_key}`")
            for name, column_key in _ROW_KEYS_BY_LIST_KEY.items():
                if getattr(self, name):
                    columns.reject_keys(column_key, reason=f"with a list of `{name}`")
        if not self.has_predictions:
            reason = "to a dataset derived with `from`"
            self.reject_keys("positive", "negative", "classes", "abstain", "multilabel", reason=reason)
        if self.sample == 0:
            raise ContentError("a sample of 0 has no rows", "Draw at least one.", self.get_node("sample"))
