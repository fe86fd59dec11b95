"""A mistake in a lesson is reported at its key, even if reading the data file reveals it."""

import pytest
from openpyxl import Workbook

from project import format_body

CSV = "split,actual,score,pet,guess,label,code\ntest,1,0.9,cat,cat,spam,C\ntest,0,0.2,dog,cat,ham,c\n"


def format_lesson(options, source="file: ../s.csv"):
    return f"title: t\ndata:\n  all: {{file: ../s.csv}}\n  d: {{{source},\n    {options}}}\n" + format_body("x")


@pytest.mark.parametrize(
    ("options", "invalid_text"),
    [
        ("columns: {score: riks}", "riks"),
        ("columns: {actual: actul}", "actul"),
        ("columns: {group: regoin}", "regoin"),
        ("columns: {id: di}", "di}"),
        ("columns: {score: pet}", "pet"),
        ("columns: {predicted: score}", "predicted"),
        ("columns: {actual: label}, positive: spm", "spm"),
        ("columns: {actual: label}, positive: spam, negative: [other, hamm]", "hamm"),
        ("columns: {actual: pet, predicted: guess}, classes: [cat, dgo]", "dgo"),
        ("header: false, columns: {actual: 2, score: risk}", "risk"),
        ("where: {splt: test}", "splt"),
        ("where: {split: [test, tset]}", "tset"),
        ("where: {pet: {above: 3}}", "pet"),
        ("where: {code: C}", "code"),
    ],
)
def test_each_lesson_gets_an_error_at_its_key(project, options, invalid_text):
    project.write("s.csv", CSV)
    for name in "ab":
        project.write_lesson(format_lesson(options), name)
    result = project.check()
    locations = [line.split(": error")[0].rpartition("lessons")[2][1:] for line in result.diagnostics]
    assert locations == [f"{name}.yaml:5:{options.index(invalid_text) + 5}" for name in "ab"]
    assert result.stderr.count("s.csv") >= 2


def test_the_data_file_is_quoted_for_a_derived_dataset(project):
    project.write("s.csv", CSV)
    error = project.get_single_error(format_lesson("columns: {score: scroe}", "from: all"))
    assert "a.yaml:5:22: error" in error
    assert "Did you mean `score`?" in error
    assert "s.csv:1:1" in error


def test_a_missing_key_is_reported_at_the_file_key(project):
    project.write("s.csv", CSV)
    error = project.get_single_error(format_lesson("columns: {actual: label}"))
    assert "a.yaml:4:13: error" in error
    assert "`positive:`" in error


def test_a_bad_cell_is_one_error_in_the_data_file(project):
    project.write("s.csv", CSV + "test,maybe,0.2,dog,cat,ham,c\n")
    project.write_lesson(format_lesson("title: b"), "b")
    assert "s.csv:4:6: error" in project.get_single_error(format_lesson("title: a"))


def test_an_unknown_sheet(project):
    workbook = Workbook()
    workbook.active.title = "results"
    workbook.save(project.content / "s.xlsx")
    error = project.get_single_error("title: t\ndata:\n  d: {file: ../s.xlsx, sheet: reslts}\n" + format_body("x"))
    assert "a.yaml:3:31: error" in error
    assert "s.xlsx" in error


def test_a_column_of_objects(project):
    project.write("s.jsonl", '{"actual": 1, "scores": {"spam": 0.9}}\n')
    error = project.get_single_error(
        "title: t\ndata:\n  d: {file: ../s.jsonl, columns: {score: scores}}\n" + format_body("x")
    )
    assert "a.yaml:3:42: error" in error
    assert "s.jsonl:1" in error
