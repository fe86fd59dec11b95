"""Workbooks as openpyxl, XlsxWriter, xlwt and LibreOffice write them."""

import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.chart import BarChart

from project import format_body

HEADER = ["actual", "score"]
ROWS = [[1, 0.9], [0, 0.6], [1, 0.4], [0, 0.2], [0, 0.1]]


def make_lesson(options="", extension="xlsx"):
    return f"title: t\ndata:\n  d: {{file: ../s.{extension}, {options}}}\n" + format_body("x")


def read_scores(project, options="", extension="xlsx"):
    values = project.list_values(make_lesson(options, extension))
    return [float(value) for path, value in values.items() if path.endswith(".score")]


def make_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_default_sheet_is_the_first_visible_one(project, state):
    workbook = make_workbook(Old=[HEADER, [1, 7], [0, 8]], New=[HEADER, *ROWS])
    workbook["Old"].sheet_state, workbook.active = state, 1
    workbook.save(project.content / "s.xlsx")
    assert read_scores(project) == [0.9, 0.6, 0.4, 0.2, 0.1]
    assert read_scores(project, "sheet: Old") == [7, 8]


def test_chart_sheet_is_skipped(project):
    workbook = make_workbook(Data=[HEADER, *ROWS])
    workbook.create_chartsheet("Chart", 0).add_chart(BarChart())
    workbook.save(project.content / "s.xlsx")
    assert read_scores(project) == [0.9, 0.6, 0.4, 0.2, 0.1]


@pytest.mark.parametrize("first_rows", [[], [["Read me"], ["Collected in May"]]])
def test_error_names_the_other_sheets(project, first_rows):
    make_workbook(Notes=first_rows, Data=[HEADER, *ROWS]).save(project.content / "s.xlsx")
    assert "add the `sheet` key: there is also `Data`" in project.get_single_error(make_lesson())
    assert len(read_scores(project, "sheet: Data")) == 5


@pytest.mark.parametrize("row_index", [1, 5])
def test_openpyxl_row_of_formulas_is_not_dropped(project, row_index):
    make_workbook(Data=[HEADER, *ROWS[:row_index], ["=1", "=1/2"], *ROWS[row_index:]]).save(project.content / "s.xlsx")
    expected = f"s.xlsx:{row_index + 2}:1: error: the formula in the column `actual` has no calculated result"
    assert expected in project.get_single_error(make_lesson())


def test_formulas_in_unused_columns_are_ignored(project):
    make_workbook(Data=[[*HEADER, "double"], *([*row, "=2*B2"] for row in ROWS)]).save(project.content / "s.xlsx")
    assert read_scores(project) == [0.9, 0.6, 0.4, 0.2, 0.1]


@pytest.mark.parametrize("calculation_mode", ["auto", "manual"])
@pytest.mark.parametrize("kind", ["placeholder", "array", "stored"])
def test_xlsxwriter_placeholder_is_not_a_score(project, kind, calculation_mode):
    with xlsxwriter.Workbook(project.content / "s.xlsx") as workbook:
        workbook.set_calc_mode(calculation_mode)
        sheet = workbook.add_worksheet()
        for index, row in enumerate([["other", *HEADER], [5, 1, 0.9], [5, 0, 0]]):
            sheet.write_row(index, 0, row)
        sheet.write("B4", 1)
        if kind == "array":
            sheet.write_array_formula("A4:C4", "{=A2:C2}")
        else:
            sheet.write_formula("C4", "=1/2", None, 0.5 if kind == "stored" else 0)
    if kind == "stored":
        assert read_scores(project) == [0.9, 0, 0.5]
    else:
        assert "s.xlsx:4:" in (stderr := project.get_single_error(make_lesson()))
        assert "has no calculated result" in stderr


@pytest.mark.parametrize(
    ("formats", "expected"),
    [
        (["0%", "General"], "`91%`"),
        (["0.0%", "0.00"], "`91%`"),
        (["0.0%", '0"%"'], "`91%`"),
        (["0%", "0.0%"], [0.91, 40, 0]),
        (['0.00"%"', "General"], [0.91, 40, 0]),
    ],
)
@pytest.mark.parametrize("extension", ["xlsx", "xls"])
def test_percent_format_beside_a_plain_number_is_a_mixed_scale(project, formats, expected, extension):
    rows = [HEADER, [1, 0.91], [0, 40], [0, 0]]
    if extension == "xlsx":
        workbook = make_workbook(Data=rows)
        workbook["Data"]["B2"].number_format, workbook["Data"]["B3"].number_format = formats
    else:
        workbook = xlwt.Workbook()
        sheet = workbook.add_sheet("Data")
        for index, (row, format_code) in enumerate(zip(rows, ["General", *formats, "General"], strict=True)):
            sheet.write(index, 0, row[0])
            sheet.write(index, 1, row[1], xlwt.easyxf(num_format_str=format_code))
    workbook.save(project.content / f"s.{extension}")
    if isinstance(expected, list):
        assert read_scores(project, "", extension) == expected
    else:
        stderr = project.get_single_error(make_lesson("", extension))
        assert f"`40` and {expected} may be on different scales" in stderr
        assert read_scores(project, "where: {actual: 1}", extension) == [0.91]


@pytest.mark.parametrize("text", ["40", "40%"])
def test_percent_format_beside_a_number_stored_as_text(project, text):
    workbook = make_workbook(Data=[HEADER, [1, 0.91], [0, text]])
    workbook["Data"]["B2"].number_format = workbook["Data"]["B3"].number_format = "0%"
    workbook.save(project.content / "s.xlsx")
    if text == "40%":
        assert read_scores(project) == [0.91, 0.4]
    else:
        assert "`40` and `91%` may be on different scales" in project.get_single_error(make_lesson())


def format_ods_cell(value, value_type="float"):
    return f'<table:table-cell office:value-type="{value_type}" office:value="{value}"/>'


def write_ods(project, *rows, prolog=""):
    """Each of `rows` is (repeat count, XML of its cells). The table starts at C3, after a sheet of percentages."""
    header = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>' for name in HEADER
    )
    data = "".join(
        f'<table:table-row table:number-rows-repeated="{count}">'
        f'<table:table-cell table:number-columns-repeated="2"/>{cells}</table:table-row>'
        for count, cells in [(2, ""), (1, header), *rows, (1_000_000, "")]
    )
    other = f"<table:table-row>{format_ods_cell(1, 'percentage') * 4}</table:table-row>" * 9
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(project.content / "s.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"{prolog}<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Other">{other}</table:table><table:table table:name="Data">{data}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


@pytest.mark.parametrize("value_type", ["float", "percentage"])
def test_ods_percentage_beside_a_plain_number_is_a_mixed_scale(project, value_type):
    positive, negative = format_ods_cell(1), format_ods_cell(0)
    write_ods(
        project, (2, positive + format_ods_cell(0.91, "percentage")), (1, negative + format_ods_cell(40, value_type))
    )
    if value_type == "percentage":
        assert read_scores(project, "sheet: Data", "ods") == [0.91, 0.91, 40]
    else:
        stderr = project.get_single_error(make_lesson("sheet: Data", "ods"))
        assert "s.ods:6:" in stderr
        assert "`40` and `91%` may be on different scales" in stderr


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<table:table-cell table:formula="of:=1"/>', "has no calculated result"),
        (
            '<table:table-cell table:formula="of:=NA()" office:value-type="string" office:string-value="">'
            "<text:p>#N/A</text:p></table:table-cell>",
            "s.ods:5:",
        ),
    ],
)
def test_ods_row_of_formulas_is_not_dropped(project, cell, expected):
    write_ods(project, (1, format_ods_cell(1) * 2), (1, cell * 2), (1, format_ods_cell(0) * 2))
    assert expected in project.get_single_error(make_lesson("sheet: Data", "ods"))


def test_ods_with_an_unknown_encoding_is_an_error(project):
    write_ods(project, (1, format_ods_cell(1) * 2), prolog='<?xml version="1.0" encoding="x"?>')
    assert "cannot be read as a workbook" in project.get_single_error(make_lesson("sheet: Data", "ods"))


def test_ods_with_an_unsupported_zip_flag_is_an_error(project):
    write_ods(project, (1, format_ods_cell(1) * 2))
    content = bytearray((project.content / "s.ods").read_bytes())
    content[content.rindex(b"PK\x01\x02") + 8] |= 0x20  # "patched data", in the last central directory header
    project.write("s.ods", bytes(content))
    assert "cannot be read as a workbook" in project.get_single_error(make_lesson("sheet: Data", "ods"))


def test_xls_that_makes_calamine_panic_is_an_error(project):
    workbook = xlwt.Workbook()
    workbook.add_sheet("Data").write(0, 0, "actual")
    workbook.save(path := project.content / "s.xls")
    footer_record, merged_cells_record = bytes.fromhex("1500 0500"), bytes.fromhex("e500 0500")
    path.write_bytes(path.read_bytes().replace(footer_record, merged_cells_record))
    assert "cannot be read as a workbook" in project.get_single_error(make_lesson("", "xls"))
