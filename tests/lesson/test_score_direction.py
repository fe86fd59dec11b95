"""The direction of scores is never guessed."""

from fractions import Fraction

import pytest
from sklearn.metrics import roc_auc_score

from project import format_data_lesson

ACTUAL, SCORES = [1, 1, 1, 0, 0, 0], [1, 2, 5, 3, 4, 6]
LOW = f"d: {{actual: {ACTUAL}, scores: [1, 2, 3, 4, 5, 6], flag: low}}"


@pytest.mark.parametrize(("flag", "sign", "auc"), [("low", -1, "7/9"), ("high", 1, "2/9")])
def test_a_stated_flag_applies_to_the_new_model(project, flag, sign, auc):
    assert roc_auc_score(ACTUAL, [sign * score for score in SCORES]) == pytest.approx(float(Fraction(auc)))
    assert (
        project.list_values(format_data_lesson(LOW, f"e: {{from: d, scores: {SCORES}, flag: {flag}}}"))["e.auc"] == auc
    )


@pytest.mark.parametrize("between", ["", "where: {score: {above: 0}}", f"predicted: {ACTUAL}"])
def test_new_scores_on_low_flagged_rows_require_a_flag(project, between):
    error = project.get_single_error(
        format_data_lesson(LOW, f"b: {{from: d, {between}}}", f"e: {{from: b, scores: {SCORES}}}")
    )
    assert "`e` gives new scores to rows with `flag: low`" in error


def test_another_column_requires_a_flag_and_the_same_column_inherits_it(project):
    project.write("s.csv", "actual,score,other\n1,1,1\n0,2,2\n")
    lesson = format_data_lesson("d: {file: ../s.csv, flag: low}", "e: {from: d, columns: {score: score}}")
    assert project.list_values(lesson)["e.auc"] == "1"
    assert "its own `flag`" in project.get_single_error(lesson.replace("score: score", "score: other"))


def test_every_model_is_checked_once(project):
    project.write("s.csv", "actual,score\n" + "1,2\n0,1\n" * 9)
    project.write("t.csv", "actual,score\n" + "1,1\n0,2\n" * 4)
    datasets = ["a: {actual: [1, 1, 1, 1, 0, 0, 0], scores: [7, 6, 5, 4, 3, 2, 1]}", "b: {file: ../s.csv}"]
    for backward in (LOW.replace(", flag: low", ""), "d: {file: ../t.csv}"):
        error = project.get_single_error(format_data_lesson(*datasets, "copy: {from: d}", backward))
        assert "in `d` the positive rows have the lower scores" in error
