"""Typed and nested columns as pandas, pyarrow and `json` write them, and text files that must not be misread."""

import json
import os
import subprocess
import sys
from datetime import time
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from project import ROOT, format_body, format_data_lesson

BASE = {"actual": [1, 0, 1], "score": [0.9, 0.7, 0.2]}


def make_lesson(name, options=""):
    return format_data_lesson(f"d: {{file: ../{name}, {options}}}")


def read_scores(project, name, options=""):
    values = project.list_values(make_lesson(name, options))
    return {path[7:-6].strip("\"'"): value for path, value in values.items() if path.endswith(".score")}


def write_records(project, name, records):
    if name.endswith(".jsonl"):
        project.write(name, "".join(json.dumps(record) + "\n" for record in records))
    else:
        pq.write_table(pa.Table.from_pylist(records), project.content / name)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_narrow_float_meets_its_own_threshold(project, dtype):
    pd.DataFrame(BASE).astype({"score": dtype}).to_parquet(project.content / "s.parquet")
    values = project.list_values(make_lesson("s.parquet") + "measures: {m: {data: d, threshold: 0.9}}\n")
    assert (values["m.tp"], values["d.rows.2.score"]) == ("1", "0.7")


@pytest.mark.parametrize("frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s"])
@pytest.mark.parametrize("start", ["2024-01-01", "1969-11-30"])
def test_period_is_read_as_pandas_prints_it(project, frequency, start):
    periods = pd.period_range(start, periods=3, freq=frequency)
    pd.DataFrame(BASE | {"k": periods}).to_parquet(project.content / "s.parquet")
    assert read_scores(project, "s.parquet", f'where: {{k: "{periods[1]}"}}') == {"1": "0.7"}


def test_period_is_decoded_without_pandas(project):
    pd.DataFrame(BASE | {"k": pd.period_range("2024-01", periods=3, freq="M")}).to_parquet(
        project.content / "s.parquet"
    )
    lesson = project.write_lesson(make_lesson("s.parquet", "where: {k: 2024-02}"))
    command = [sys.executable, "-m", "tallybook", "values", lesson, "--json"]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT / "site_src")}, capture_output=True)
    assert json.loads(result.stdout)["d.rows.1.score"] == "0.7"


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.interval_range(0, 3), "(1, 2]"),
        (pd.interval_range(0, 3, closed="left"), "[1, 2)"),
        ([time(1), time(2, 30), time(3)], "02:30:00"),
        (pd.date_range("2024-01-01 09:00", periods=3, tz="UTC"), "2024-01-02 09:00:00Z"),
        ([UUID(int=number) for number in range(3)], str(UUID(int=1))),
    ],
)
def test_typed_value_is_read_as_text(project, column, expected):
    pd.DataFrame(BASE | {"k": column}).to_parquet(project.content / "s.parquet")
    assert read_scores(project, "s.parquet", f'where: {{k: "{expected}"}}') == {"1": "0.7"}


def test_duration_is_not_read_as_microseconds(project):
    pd.DataFrame(BASE | {"k": pd.to_timedelta([1, 40, 50], "D")}).to_parquet(project.content / "s.parquet")
    assert "`k` holds durations" in project.get_single_error(make_lesson("s.parquet", "where: {k: {above: 30}}"))


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("s.parquet", [UUID(int=2**127 + number) for number in range(3)]),
        ("s.parquet", np.array([2**63, 2**63 + 1, 2**64 - 1], "uint64")),
        ("s.parquet", [12345678901.0, 12345678902.0, 3.0]),
        ("s.jsonl", [2**63, 2**63 + 1, 10**30]),
        ("s.jsonl", [2**60, 2**60 + 1, 2**60 + 2]),
    ],
)
def test_ids_keep_every_digit(project, name, ids):
    frame = pd.DataFrame({"id": ids, "actual": [1, 0, 1], "score": pd.Series([1, 0.5, 0.25], dtype=object)})
    if name == "s.jsonl":
        write_records(project, name, frame.to_dict("records"))
    else:
        frame.to_parquet(project.content / name)
    expected = {str(row_id).removesuffix(".0"): score for row_id, score in zip(ids, ["1", "0.5", "0.25"], strict=True)}
    assert read_scores(project, name, "columns: {id: id}") == expected


@pytest.mark.parametrize("name", ["s.jsonl", "s.parquet"])
def test_dotted_name_reads_a_nested_value(project, name):
    records = [
        {"a": {"b": {"c": label}}, "scores": {"ham": 5, "spam": score, "x": 8}, "scores.x": 2 * score}
        for label, score in [(1, 0.5), (0, 0.25)]
    ]
    write_records(project, name, records)
    assert read_scores(project, name, "columns: {actual: a.b.c, score: scores.spam}") == {"1": "0.5", "2": "0.25"}
    assert read_scores(project, name, "columns: {actual: a.b.c, score: scores.x}") == {"1": "1", "2": "0.5"}
    assert "`scores.spam`" in project.get_single_error(make_lesson(name, "columns: {actual: a.b.c, score: scores}"))
    write_records(project, name, [*records, records[0] | {"scores": None}])
    stderr = project.get_single_error(make_lesson(name, "columns: {actual: a.b.c, score: scores.spam}"))
    assert f"{name}:3:" in stderr
    assert "score is missing" in stderr


@pytest.mark.parametrize(
    "member",
    ['"x": 1e400', r'"x": "\ud83d"', r'"x": "\udc00"', r'"\ud83d": 1', '"x": -Infinity', '"x": 1, "x": 2', f'"x": {"9" * 5000}'],
    ids=range(7),
)  # fmt: skip
def test_unused_json_value_is_ignored(project, member):
    project.write("s.jsonl", f'{{"actual": 1, "score": 0.9, {member}}}\n{{"actual": 0, "score": 0.2}}\n')
    assert read_scores(project, "s.jsonl") == {"1": "0.9", "2": "0.2"}


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ('"actual": "a", "score": 1e400', "`1e400` is not a finite number"),
        ('"actual": "a", "score": 1, "score": 2', "has `score` twice"),
        (r'"actual": "\ud83d", "score": 1', "unpaired surrogate"),
        (r'"actual": "\udc00", "score": 1', "unpaired surrogate"),
    ],
)
def test_invalid_json_value_is_located(project, members, expected):
    project.write("s.jsonl", f'{{"actual": "a", "score": 0.9}}\n{{{members}}}\n')
    assert "s.jsonl:2:" in (stderr := project.get_single_error(make_lesson("s.jsonl", "positive: a")))
    assert expected in stderr


@pytest.mark.parametrize(("scores", "line"), [("91% 85% 40 12%", 4), ("91% 85% 0.4 12%", 4), ("91 85% 40 12", 3)])
def test_mixed_percent_scales_are_rejected(project, scores, line):
    project.write("s.csv", "actual,score\n" + "".join(map("{},{}\n".format, "1100", scores.split(), strict=True)))
    assert f"s.csv:{line}:" in (stderr := project.get_single_error(make_lesson("s.csv")))
    assert "different scales" in stderr


@pytest.mark.parametrize(
    "data",
    [
        "d: {actual: [1, 1, 0], scores: [91%, 0, 40]}",
        "d: {rows: [{actual: 1, score: 91%}, {actual: 0, score: 40}]}",
        "d: {actual: [1, 0], scores: [2, 1]}, e: {from: d, scores: [91%, 40]}",
    ],
)
def test_mixed_percent_scales_are_rejected_in_a_lesson(project, data):
    assert "`40` and `91%` may be on different scales" in project.get_single_error(
        f"title: t\ndata: {{{data}}}\n" + format_body("x")
    )


def test_zero_needs_no_percent_sign(project):
    project.write("s.csv", "actual,score\n1,8.7%\n0,0\n")
    assert read_scores(project, "s.csv") == {"1": "0.087", "2": "0"}


@pytest.mark.parametrize("directory", ["scores", "scores.parquet"])
def test_partitioned_parquet_directory(project, directory):
    root = project.content / directory
    table = pa.table(BASE | {"site": ["a b", "c", "a b"]})
    pq.write_to_dataset(table, root, partition_cols=["site"], basename_template="part-{i}.snappy.parquet")
    for name in ("_SUCCESS", ".part-0.snappy.parquet.crc", "_temporary/part-9.parquet"):
        project.write(f"{directory}/{name}", "")
    assert read_scores(project, directory) == {"1": "0.9", "2": "0.2", "3": "0.7"}
    assert read_scores(project, f"{directory}/", "where: {site: c}") == {"1": "0.7"}

    pq.write_table(pa.table({"actual": [1, 0], "score": [0.5, None]}), root / "site=c/part-1.parquet")
    assert "part-1.parquet:2:2: error: this row's score is missing" in project.get_single_error(make_lesson(directory))
    pq.write_table(pa.table({"other": [1]}), root / "site=c/part-1.parquet")
    assert "different columns" in project.get_single_error(make_lesson(directory))
    project.write(f"{directory}/_delta_log/0.json", "{}")
    assert "Delta table" in project.get_single_error(make_lesson(directory))


def test_added_or_removed_part_invalidates_the_page(project):
    (root := project.content / "scores").mkdir()
    project.write("site.yaml", "")
    lesson = "title: t\ndata: {d: {file: ../scores}}\n" + format_body("Of {{ d.total }} rows.")
    for part_count in (1, 2):
        pq.write_table(pa.table(BASE), root / f"part-{part_count}.parquet")
        assert f"Of {3 * part_count} rows." in project.render_lesson(lesson).get_text()
    (root / "part-1.parquet").unlink()
    assert "Of 3 rows." in project.render_lesson(lesson).get_text()


@pytest.mark.parametrize(("name", "expected"), [("s.arff", "`.arff` is not a supported"), ("s.txt", "`@attribute")])
def test_arff_is_rejected(project, name, expected):
    project.write(
        name, "% Weka\n\n@RELATION r\n@attribute actual {0,1}\n@attribute score numeric\n@data\n1,0.9\n0,0.1\n"
    )
    assert expected in project.get_single_error(make_lesson(name))


@pytest.mark.parametrize("last_row", ["Total,2,1.8", "TOTAL:,1,1.8", ",Grand Total,1.8", "Sum,,1.8\n,,"])
def test_totals_row_is_named(project, last_row):
    project.write("s.csv", f"id,actual,score\na,1,0.9\nb,0,0.7\n{last_row}\n")
    assert "s.csv:4:" in (stderr := project.get_single_error(make_lesson("s.csv")))
    assert "looks like a totals row" in stderr
    options = f'where: {{id: {{not: "{last_row.partition(",")[0]}"}}}}'
    assert read_scores(project, "s.csv", options) == {"1": "0.9", "2": "0.7"}


def test_category_called_total_is_not_a_totals_row(project):
    project.write("s.csv", "surgery,actual,score\ntotal,1,0.9\npartial,0,0.7\ntotal,0,0.2\n")
    assert len(read_scores(project, "s.csv")) == 3
