"""The guard and `protocol` identify rows by parsed content, whatever bytes hold them."""

import random

import pandas as pd
import pytest

from project import format_body
from tallybook.datasets import copy_detection

CLEAN, SHARED = "played no part", "Nothing shows"
ROLES = ("role: validation", "role: test")


def make_frame(row_count, seed=0, digits=12):
    rng = random.Random(seed)
    actual = [1, 0, *(rng.randrange(2) for _ in range(row_count - 2))]
    scores = [round(rng.random() * 0.7 + 0.3 * label, digits) for label in actual]
    return pd.DataFrame({"actual": actual, "score": scores, "split": (["test"] * 2 + ["val"] * 2) * (row_count // 4)})


def make_lesson(validation, test, roles=("title: v", "title: t")):
    return (
        f"title: t\ndata:\n  val: {{{validation}, {roles[0]}}}\n  test: {{{test}, {roles[1]}}}\n"
        "rules: {pick: {data: val, try: [0.2, 0.5], choose: highest accuracy}}\n"
        "measures: {final: {data: test, threshold: pick}}\n" + format_body("protocol: final")
    )


def assert_overlap(project, validation, test, expected):
    assert (SHARED in project.render_lesson(make_lesson(validation, test)).get_text()) == expected
    project.write_lesson(make_lesson(validation, test, ROLES))
    result = project.check()
    assert ("holds back as test rows" in result.stderr, result.status) == (expected, int(expected))


WRITERS = {
    "copy.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "crlf.csv": lambda frame, path: frame.to_csv(path, index=False, lineterminator="\r\n"),
    "european.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=","),
    "copy.xlsx": lambda frame, path: frame.to_excel(path),
    "copy.parquet": lambda frame, path: frame.astype({"score": "float32", "actual": bool}).to_parquet(path),
    "copy.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, double_precision=15),
}


@pytest.mark.parametrize("name", WRITERS)
def test_resaved_copy_has_the_same_rows(project, name):
    frame = make_frame(40, digits=1)
    frame.to_csv(project.content / "all.csv", index=False)
    WRITERS[name](frame, project.content / name)
    test = "file: ../all.csv, where: {split: test}"
    assert_overlap(project, f"file: ../{name}", test, expected=True)
    assert_overlap(project, f"file: ../{name}, where: {{split: val}}", test, expected=False)


@pytest.mark.parametrize(
    ("test_rows", "expected"), [(slice(0, 8), True), (slice(160, 300), True), (slice(200, 400), False)]
)
def test_shuffled_and_partial_copies(project, test_rows, expected):
    frame = make_frame(400)
    frame[:200].sample(frac=1, random_state=1).rename(columns={"score": "risk"}).to_csv(project.content / "val.csv")
    frame[test_rows].to_csv(project.content / "test.csv")
    assert_overlap(project, "file: ../val.csv, columns: {score: risk}", "file: ../test.csv", expected)


@pytest.mark.parametrize(("digits", "row_count"), [(0, 40), (1, 12), (2, 100), (3, 1000), (4, 4000)])
def test_rows_that_are_equal_by_chance_are_not_copies(project, digits, row_count):
    make_frame(row_count * 3, 1, digits).to_csv(project.content / "val.csv")
    make_frame(row_count, 2, digits).to_csv(project.content / "test.csv")
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=False)


@pytest.mark.parametrize(("digits", "test_rows"), [(1, slice(100, 130)), (2, slice(0, 200, 3))])
def test_part_of_a_file_with_coarse_scores(project, digits, test_rows):
    frame = make_frame(200, digits=digits)
    frame.to_csv(project.content / "val.csv")
    frame[test_rows].to_csv(project.content / "test.csv")
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=True)


@pytest.mark.parametrize("order", [["score"], ["actual", "score"]])
def test_sorted_files_are_not_copies(project, order):
    make_frame(400, 2, digits=1).sort_values(order).to_csv(project.content / "test.csv")
    make_frame(2000, 1, digits=1).sort_values(order).to_csv(project.content / "val.csv")
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=False)


def test_ids_overrule_equal_scores_but_not_a_copied_table(project):
    frame = make_frame(12).assign(id=range(12), code=range(50, 62))
    frame.to_csv(project.content / "a.csv")
    frame.to_csv(project.content / "a.csv.gz")
    frame.assign(id=range(20, 32)).to_csv(project.content / "b.csv")
    test = "file: ../a.csv, columns: {id: id}"
    assert_overlap(project, "file: ../a.csv.gz, columns: {id: code}", test, expected=True)
    project.write_lesson(make_lesson("file: ../b.csv, columns: {id: id}", test, ROLES))
    assert project.check().status == 0


def test_ranks_are_not_copies(project):
    for seed, name in enumerate(["val.csv", "test.csv"]):
        frame = make_frame(400, seed)
        frame.assign(score=frame.score.rank()).to_csv(project.content / name)
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=False)


@pytest.mark.parametrize(("row_id", "expected"), [("3.0", True), ("003", True), ("3.5", False), ("30", False)])
@pytest.mark.parametrize("is_typed", [False, True])
def test_integer_ids_match_in_any_spelling(project, row_id, expected, is_typed):
    project.write("val.csv", f"id,actual,score\n1.0,1,0.9\n{row_id},0,0.3\n")
    project.write("test.csv", "id,actual,score\n3,0,0.4\n4,1,0.8\n")
    typed = f'rows: [{{id: "1.0", actual: 1, score: 0.9}}, {{id: "{row_id}", actual: 0, score: 0.3}}]'
    validation = typed if is_typed else "file: ../val.csv, columns: {id: id}"
    assert_overlap(project, validation, "file: ../test.csv, columns: {id: id}", expected)


@pytest.mark.parametrize(("column", "threshold", "status"), [("score", 0.6, 1), ("score", 0.5, 0), ("other", 0.6, 0)])
def test_copy_of_test_rows_gets_no_second_threshold(project, column, threshold, status):
    for name in ("a.csv", "a.csv.gz"):
        make_frame(12).assign(other=range(12)).to_csv(project.content / name)
    project.write_lesson(
        f"title: t\ndata:\n  a: {{file: ../a.csv, role: test}}\n  b: {{file: ../a.csv.gz, role: test, columns: {{score: {column}}}, flag: high}}\n"
        f"measures: {{m: {{data: a, threshold: 0.5}}, n: {{data: b, threshold: {threshold}}}}}\n" + format_body("x")
    )
    result = project.check()
    assert (result.status, "measured once" in result.stderr) == (status, bool(status))


def test_one_file_is_never_compared_by_content(project, monkeypatch):
    monkeypatch.delattr(copy_detection, "have_copied_rows")
    make_frame(40).to_csv(project.content / "a.csv")
    assert_overlap(project, "file: ../a.csv, where: {split: val}", "file: ../a.csv, where: {split: test}", False)


@pytest.mark.parametrize(("digits", "shared_count"), [(12, 4), (1, 10)])
@pytest.mark.parametrize("id_column", ["", "Patient_ID"])
def test_unread_id_column_shows_a_few_shared_rows(project, digits, shared_count, id_column):
    frame = make_frame(400, digits=digits).rename_axis(id_column)
    frame[:200].to_csv(project.content / "val.csv")
    frame[200 - shared_count : 300].sample(frac=1, random_state=1).to_csv(project.content / "test.csv")
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=True)


def test_ids_that_number_each_file_are_no_evidence(project):
    for seed, name in enumerate(["val.csv", "test.csv"]):
        make_frame(200, seed, digits=1).sample(frac=1, random_state=seed).to_csv(project.content / name)
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=False)


def test_shuffled_subset_with_coarse_scores(project):
    frame = make_frame(300, digits=2)
    frame.to_csv(project.content / "val.csv", index=False)
    frame.sample(240, random_state=1).to_csv(project.content / "test.csv", index=False)
    assert_overlap(project, "file: ../val.csv", "file: ../test.csv", expected=True)


@pytest.mark.parametrize(
    ("digits", "start", "test_digits", "columns", "is_clean"),
    [
        (12, 39, 12, "", False),
        (12, 39, 2, "", False),
        (12, 40, 12, "", True),
        (1, 40, 1, "", False),
        (1, 40, 1, "id: code", True),
    ],
    ids=["one shared row", "rounded shared row", "no equal row", "equal by chance", "ids"],
)
def test_protocol_calls_rows_clean_only_if_none_can_be_shared(project, digits, start, test_digits, columns, is_clean):
    frame = make_frame(60, digits=digits).assign(code=range(60))
    frame[:40].to_csv(project.content / "val.csv", index=False)
    frame[start:].round(test_digits).to_csv(project.content / "test.csv", index=False)
    lesson = make_lesson(*(f"file: ../{name}.csv, columns: {{{columns}}}" for name in ("val", "test")), ROLES)
    caveat = project.render_lesson(lesson).select_one(".caveat").get_text()
    assert caveat.startswith("This is one measurement")
    assert (CLEAN in caveat) == is_clean


@pytest.mark.parametrize(("score", "is_clean"), [(0.12, False), (0.13, False), (0.14, True)])
def test_a_half_may_have_been_rounded_either_way(project, score, is_clean):
    project.write("val.csv", "actual,score\n1,0.801\n1,0.702\n0,0.125\n")
    project.write("test.csv", f"actual,score\n1,0.91\n0,{score}\n")
    page = project.render_lesson(make_lesson("file: ../val.csv", "file: ../test.csv", ROLES))
    assert (CLEAN in page.select_one(".caveat").get_text()) == is_clean
