import gzip
import json
import os
import subprocess
import sys
import zipfile
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet
import pytest

from project import ROOT, format_body, format_data_lesson, get_table_rows
from tallybook import limits
from tallybook.course import inputs

COLUMNS = {"id": [7, 12345678901, 9], "actual": [True, False, True], "score": [0.9, 0.7, 1], "k": ["a", "a", None]}
ROWS = list(zip(*COLUMNS.values(), strict=True))
CSV = "id,actual,score,k\n7,1,.90,a\n12345678901,0,0.7,a\n9,1,1,\n"
JSONL = "".join(json.dumps(dict(zip(COLUMNS, row, strict=True)) | {"x": [row, "y"][row[1]]}) + "\n" for row in ROWS)


def encode_parquet(**columns):
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.table(COLUMNS | columns), sink)
    return sink.getvalue().to_pybytes()


def write_workbook(path, **sheets):
    def format_cell(value):
        if value == "#N/A":
            return f'<c t="e"><v>{value}</v></c>'
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return "<c/>" if value is None else f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{value + 0}</v></c>'

    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(f'<Relationship Id="{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>' for n in sheets)
    with zipfile.ZipFile(path, "w") as archive:
        main = f'<Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        archive.writestr("xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, rows in sheets.items():
            text = "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows)
            archive.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{text}</sheetData></worksheet>")


FILES = {
    "s.csv": CSV,
    "s.csv.gz": gzip.compress(CSV.encode()),
    "s.jsonl": JSONL,
    "s.jsonl.gz": gzip.compress(JSONL.encode()),
    "python.jsonl": JSONL.replace("{", '{"unused": NaN, '),
    "s.parquet": encode_parquet(),
    "small.PARQUET": encode_parquet(
        score=pa.array(COLUMNS["score"], pa.float32()), k=pa.array(COLUMNS["k"]).dictionary_encode()
    ),
}


def format_lesson(name, options='columns: {id: id}, where: {k: {not: ""}}'):
    return format_data_lesson(f"d: {{file: ../{name}, {options}}}")


def write_all(project):
    for name, content in FILES.items():
        project.write(name, content)
    write_workbook(
        project.content / "s.xlsx", First=[["A title"], list(COLUMNS), *ROWS], Spring=[["actual", "score"], [1, 0.25]]
    )
    return [*FILES, "s.xlsx"]


@pytest.mark.parametrize("name", [*FILES, "s.xlsx"])
def test_every_format_gives_the_same_rows(project, name):
    write_all(project)
    assert {path: value for path, value in project.list_values(format_lesson(name)).items() if ".rows." in path} == {
        "d.rows.7.score": "0.9",
        "d.rows.7.actual": "positive",
        "d.rows.12345678901.score": "0.7",
        "d.rows.12345678901.actual": "negative",
    }


def test_a_sheet_with_too_many_cells_is_rejected(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 5)
    write_workbook(project.content / "s.xlsx", First=[["actual", "score"], [1, 2], [0, 1]])
    assert "more cells than the limit of 5" in project.get_single_error(format_lesson("s.xlsx", ""))


def test_a_sheet_by_name(project):
    write_all(project)
    assert project.list_values(format_lesson("s.xlsx", "sheet: spring"))["d.rows.1.score"] == "0.25"
    assert "Did you mean `Spring`?" in project.get_single_error(format_lesson("s.xlsx", "sheet: Sprig"))
    assert "s.xlsx:5:" in project.get_single_error(format_lesson("s.xlsx", "where: {k: a}"))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("s.csv.gz", FILES["s.csv.gz"][:-9], "not a valid gzip file"),
        ("s.csv", FILES["s.csv.gz"], "`.gz`"),
        ("s.parquet", FILES["s.parquet"][:-9], "not a valid Parquet file"),
        ("s.parquet", encode_parquet(score=[[0.1, 0.9]] * 3), "several values"),
        ("s.parquet", encode_parquet(score=[0.1, None, 0.2]), "s.parquet:2:3: error: this row's score is missing"),
        ("s.xlsx", CSV, "cannot be read as a workbook"),
        ("s.RData", gzip.compress(b"RDX3\nX\n\0\0"), "write.csv"),
        ("s.jsonl", '[{"actual": 1}]', "not one JSON object"),
        ("s.jsonl", JSONL + '\n{"actual": true}\n', "s.jsonl:5:1: error: this row's score is missing"),
        ("s.jsonl", JSONL + '{"actual": 1, "score": 1}\n', "s.jsonl:4:1: error: this row's `actual` is a number"),
        ("s.jsonl", '{"actual": 1, "score": [0.1, 0.9]}', "several values"),
        ("s.jsonl", JSONL + '{"actual": true, "score": NaN}\n', "s.jsonl:4:18: error: this row's score is missing"),
    ],
    ids=range(12),
)
def test_invalid_input_error_names_the_cause(project, name, content, expected):
    project.write(name, content)
    assert expected in project.get_single_error(format_lesson(name, ""))


def list_imported_modules(project):
    code = "import sys; from tallybook.cli import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "check", project.content]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "site_src")}
    return set(subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split())


def test_unused_libraries_are_not_imported(project):
    data = (
        "d: {actual: [1, 0], scores: [2, 1], groups: [a, b], role: test}\n  e: {from: d, where: {group: a}, sample: 1}"
    )
    project.write_lesson(f"title: t\ndata:\n  {data}\n" + format_body("roc: d"))
    assert not list_imported_modules(project) & {"numpy", "pyarrow"}
    for number, name in enumerate(write_all(project)):
        project.write_lesson(format_lesson(name), f"n{number}")
    assert list_imported_modules(project) & {"pandas", "pyarrow"} == {"pyarrow"}


def test_a_file_rewritten_during_a_build_is_not_cached_under_the_other_digest(project, monkeypatch):
    original, hash_bytes = "actual,score\n1,3\n0,2\n1,1\n", inputs.hash_bytes
    project.write("s.csv", original)
    project.write_lesson("title: t\ndata:\n  d: {file: ../s.csv}\n" + format_body("Of {{ d.total }} rows."))
    with monkeypatch.context() as patch:
        patch.setattr(
            inputs, "hash_bytes", lambda content: project.write("s.csv", original[:-4]) and hash_bytes(content)
        )
        project.build()
    for text, total in ((original, 3), (original[:-4], 2)):
        project.write("s.csv", text)
        project.build_successfully()
        assert f"Of {total} rows." in project.parse_page().get_text()


def test_a_date_names_a_group_as_it_would_in_text(project):
    days = [datetime(2024, 1, 1), datetime(2024, 1, 1), datetime(2024, 1, 2, 10, 30)]
    project.write("s.parquet", encode_parquet(k=days))
    page = project.render_lesson(
        "title: t\ndata: {d: {file: ../s.parquet, columns: {group: k}}}\n" + format_body("compare: d.groups")
    )
    assert [row[0] for row in get_table_rows(page.select_one("table"))[:2]] == ["2024-01-01", "2024-01-02 10:30:00"]


def test_row_of_error_values_is_not_skipped(project):
    project.write("site.yaml", "")
    write_workbook(project.content / "s.xlsx", One=[["actual", "score"], [1, 0.9], ["#N/A", "#N/A"], [0, 0.1]])
    assert "s.xlsx:3:" in project.get_single_error(format_lesson("s.xlsx", ""))


def test_decompressed_size_is_limited(project, monkeypatch):
    text = "actual,score\n" + "1,0.5\n" * 1000
    project.write("s.csv.gz", gzip.compress(text[:3000].encode()) + gzip.compress(text[3000:].encode()))
    monkeypatch.setattr(limits, "MAX_DATA_FILE_BYTES", len(text) - 1)
    assert "decompressed, this file is larger than the limit" in project.get_single_error(format_lesson("s.csv.gz", ""))
    monkeypatch.setattr(limits, "MAX_DATA_FILE_BYTES", len(text))
    assert project.list_values(format_lesson("s.csv.gz", "header: true"))["d.total"] == "1000"
