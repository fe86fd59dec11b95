import re

import pytest

from project import UNEVEN, format_body
from tallybook.stats.metric_registry import METRICS
from tallybook.stats.score_metrics import SCORE_METRICS

LESSON = (
    UNEVEN.replace("  d:\n", "  d:\n    costs: {fp: 1, fn: 5}\n")
    + "values: {extra: m.tp + 4, after: 2/7}\nmetrics: {profit: {formula: 500 * tp - 5 * fp, title: Net earnings}}\n"
)

# Each sentence, a stale number, and a value of `m` or its dataset.
CLAIMS = [
    ("The PPV is @.", "12%", "60%"),
    ("The positive predictive value (PPV) of the test is only @.", "12 percent", "60 percent"),
    ("Its sensitivity (@) is fair.", "0.81", "0.75"),
    ("In the grid above, precision is @.", "13%", "60%"),
    ("As the table below shows, precision is @.", "13%", "60%"),
    ("This means precision is @.", "16%", "60%"),
    ("The random forest's precision is @.", "17%", "60%"),
    ("The results say precision is @.", "17%", "60%"),
    ("Precision at 0.5 is @.", "19%", "60%"),
    ("At 0.5 precision is @.", "19%", "60%"),
    ("Recall, on the test rows, was only @.", "19%", "75%"),
    ("The precision of the random forest at a threshold of 6 is @.", "19%", "60%"),
    ("The area under the curve for these rows is @.", "0.5", "0.83"),
    ("TNR = @", "1/7", "2/3"),
    ("The false-positive rate falls to @.", "11%", "33.3%"),
    ("We get @ recall at best, and stop.", "21%", "75%"),
    ("There are @ false positives.", "55", "2"),
    ("That leaves @ true negatives", "1,200", "4"),
    ("False negatives: @", "8", "1"),
    ("So $FP = @$.", "55", "2"),
    ("So $LR^+ = @$.", "7", "2.25"),
    ("It has a likelihood ratio of @.", "9.5", "0.375"),
    ("Cohen's kappa is @.", "−0.2", "0.40"),
    ("The F1 score is @.", ".9", ".67"),
    ("The area under the ROC curve is @.", "0.5", "0.83"),
    ("The total cost is @.", "99", "7"),
    ("Profit is \\$@.", "1,400", "1,490"),
    ("Net earnings are @.", "12", "1490"),
    ("The extra is @.", "8", "7"),
    ("| model | Precision |\n|---|---|\n| a | @ |", "0.12", "0.6"),
    ("| metric | a |\n|---|---|\n| **Recall** | @ |", "7/9", "3/4"),
    ("| a | Recall (%) |\n|---|---|\n| b | @ |", "81", "75"),
    ("| False positives |\n|---|\n| @ |", "55", "2"),
]


@pytest.mark.parametrize(("sentence", "stale_number", "correct_number"), CLAIMS)
def test_a_stale_number_is_found_and_each_suggested_fix_works(project, sentence, stale_number, correct_number):
    def check(number):
        project.write_lesson(LESSON + format_body("|\n" + sentence.replace("@", number)))
        return project.check()

    result = check(stale_number)
    (warning,) = result.diagnostics
    assert f"is typed as {stale_number}," in warning
    excerpt, caret = result.stderr.splitlines()[1:3]
    assert excerpt[caret.index("^") :].startswith(stale_number)
    suggestions = re.findall(r"`(\{\{.*?\}\})`", result.stderr)
    assert suggestions[-1] == f'{{{{ "{stale_number}" }}}}'
    for number in (correct_number, suggestions[0], suggestions[-1]):
        assert check(number).diagnostics == []


def test_every_metric_is_known(project):
    project.write_lesson(
        LESSON + format_body(*(f"So {name} = {'9876' if METRICS[name].cell_weights else '98.76'}." for name in METRICS))
    )
    assert len(project.check().diagnostics) == len(METRICS)


def test_every_dataset_field_is_known(project):
    head = "title: t\ndata: {d: {actual: [1, 0], scores: [0.7, 0.5]}}\n"
    project.write_lesson(head + format_body(*(f"So {name.replace('_', ' ')} = 98.76." for name in SCORE_METRICS)))
    assert len(project.check().diagnostics) == len(SCORE_METRICS)


def test_a_quoted_number_is_plain_text(project):
    assert str(project.render_markdown('Their recall is {{ "78%" }}.').p) == "<p>Their recall is 78%.</p>"


@pytest.mark.parametrize(
    "sentence",
    [
        "Only 21% recall the right answer, and 22% recall seeing it.",
        "Each miss costs as much as 55 false positives, and 55 false positives cost little.",
        "It adds 55 false positives.",
        "So $TP + FP = 55$, $1 - \\text{recall} = 0.11$ and $FP = 55 - 53$.",
        "Recall is 11% higher, and the gain in precision is 0.11.",
        "See the recall (95% CI) and AUC 95% interval.",
        "An AUC of 0.5 is no better than chance.",
        "A likelihood ratio of 1 says nothing.",
        "No false alarms means precision is 98%, and a random classifier's AUC is 0.51.",
        "Keep it above 91% recall. We need at least 92% precision. Say precision is 13%.",
        "Compare recall at a threshold of 0.51. Take precision at threshold = 0.51.",
        "Look at recall in the grid when the threshold is 0.51.",
        "With precision in mind, the threshold is 0.51.",
        "After 55 days, the total is 55 and a miss has a cost of 55.",
        "$recall = {{ 0.11 * m.tp }}$, and recall is 0/0.",
        "| metric | target |\n|---|---|\n| recall | 99% |",
        "| recall | day |\n|---|---|\n| see page 55 | 55 |",
    ],
)
def test_valid_prose_gives_no_warning(project, sentence):
    project.write_lesson(LESSON + format_body("|\n" + sentence))
    assert project.check().diagnostics == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The calibration error is 0.9.",
        "There are 55 false positives for this model.",
        "The mean score is low and the PPV is 12%.",
    ],
)
def test_more_ways_to_state_a_wrong_number(project, sentence):
    project.write_lesson(
        "title: t\ndata: {d: {actual: [1, 0], scores: [.8, .1]}}\nmeasures: {m: {data: d, threshold: 0.5}}\n"
        + format_body(sentence)
    )
    assert "nothing in this lesson gives that" in project.build_successfully().stderr
