import re

import pytest

from project import UNEVEN, format_body, get_text, run

STAMP = "not a clean test result"


def format_lesson(*blocks, data="", rules="", measures=""):
    return (
        "title: t\ndata:\n  val: {role: validation, actual: [1, 0], scores: [3, 1]}\n"
        f"  test: {{role: test, actual: [1, 0, 1], scores: [4, 3, 2]}}\n  {data}\n"
        f"rules:\n  pick: {{data: val, choose: highest f1}}\n  {rules}\n"
        f"measures:\n  final: {{data: test, threshold: pick}}\n  {measures}\n" + format_body(*blocks or ["x"])
    )


COPY = "copy: {from: test, repeat: {negative: 2}}"


@pytest.mark.parametrize(
    "text",
    [
        *(format_lesson(f"{kind}: test") for kind in ("lab", "sweep", "tradeoff", "script")),
        format_lesson("tradeoff: final"),
        format_lesson("practice: {task: a, solution: [{note: [{lab: test}]}]}"),
        format_lesson(rules="again: {data: test, choose: highest f1}"),
        format_lesson(measures="again: {data: test, threshold: 2}"),
        format_lesson("sweep: copy", data=COPY),
        format_lesson(data=COPY, measures="again: {data: copy, threshold: 2}"),
    ],
    ids=range(10),
)
def test_test_rows_are_measured_once(project, text):
    error = project.get_single_error(text)
    assert "measured once" in error
    assert "`peek: true`" in error


def test_a_derived_dataset_cannot_change_role(project):
    assert "keep their role" in project.get_single_error(format_lesson(data="copy: {from: test, role: example}"))


def test_single_threshold_uses_of_test_rows_are_allowed(project):
    blocks = [
        "roc: test",
        "pr: final",
        "rows: test",
        "strip: final",
        "pairs: test",
        "protocol: final",
        "a {{ test.auc }}",
    ]
    text = get_text(project.render_lesson(format_lesson(*blocks, measures="same: {data: test, threshold: 3.0}")))
    assert STAMP not in text
    assert set(re.findall(r"At threshold (\d)", text)) == {"3"}


@pytest.mark.parametrize(
    ("other", "is_allowed"),
    [
        ("file: ../s.csv, where: {split: val}", True),
        ("file: ../s.csv", False),
        ("file: ../lessons/../s.csv, role: validation, where: {split: [val, TEST]}", False),
        ("file: ../s.csv, role: test, where: {site: b}", True),
        ("file: ../copy.csv", False),
        ("file: ../s.csv, peek: true", True),
    ],
)
def test_no_other_dataset_selects_a_test_row(project, other, is_allowed):
    for name in ("s.csv", "copy.csv"):
        project.write(name, "split,site,actual,score\nval,a,1,1\nval,b,0,2\ntest,b,1,3\n")
    project.write_lesson(
        f"title: t\ndata:\n  o: {{{other}}}\n  t: {{file: ../s.csv, role: test, where: {{split: test}}}}\n"
        + format_body("roc: o")
    )
    result = project.check()
    assert (result.status, "holds back as test rows" in result.stderr) == (int(not is_allowed), not is_allowed)


def format_file_lesson(project, data, measures="{}"):
    project.write("s.csv", "id,site,actual,score,rival\nw,a,1,4,1\nx,a,0,3,2\ny,b,1,2,3\nz,b,0,1,4\n")
    return f"title: t\ndata: {{{data}}}\nmeasures: {measures}\n" + format_body("x")


TEST = "t: {file: ../s.csv, role: test}"
SITES = f"{TEST}, a: {{from: t, where: {{site: a}}}}, b: {{from: t, where: {{site: b}}}}"


@pytest.mark.parametrize(
    ("data", "thresholds", "is_allowed"),
    [
        (f"{TEST}, u: {{from: t, columns: {{score: rival}}}}", {"t": 2, "u": 3}, True),
        (f"{TEST}, u: {{file: ../s.csv, role: test, columns: {{score: rival}}}}", {"t": 2, "u": 3}, True),
        (f"{TEST}, u: {{from: t, scores: [1, 1, 2, 2]}}", {"t": 2, "u": 3}, True),
        (SITES, {"t": 2, "a": 2, "b": 2}, True),
        (SITES, {"a": 4, "b": 2}, True),
        (SITES, {"a": 4, "b": 2, "t": 2}, False),
        (SITES, {"t": 2, "a": 4}, False),
        (f"{TEST}, u: {{file: ../s.csv, role: test, columns: {{score: SCORE}}}}", {"t": 2, "u": 3}, False),
        (f"{TEST}, u: {{from: t, scores: [4, 3, 2, 1]}}", {"t": 2, "u": 3}, False),
        (f"{TEST}, u: {{from: t, flag: low}}", {"t": 2, "u": 2}, False),
        (f"{TEST}, u: {{from: t, sample: 3}}, v: {{from: t, sample: 3}}", {"u": 2, "v": 3}, False),
        ("t: &t {role: test, actual: [1, 0], scores: [2, 1]}, u: *t", {"t": 2, "u": 1}, False),
    ],
    ids=range(12),
)
def test_each_test_row_has_one_threshold_per_model(project, data, thresholds, is_allowed):
    measures = ", ".join(f"m{name}: {{data: {name}, threshold: {threshold}}}" for name, threshold in thresholds.items())
    project.write_lesson(format_file_lesson(project, data, f"{{{measures}}}"))
    result = project.check()
    assert (result.status, "measured once" in result.stderr) == (int(not is_allowed), not is_allowed)


ROW = "rows: [{id: x, actual: 1, score: 1}]"


@pytest.mark.parametrize(
    ("data", "expected_text"),
    [
        ("t: {file: ../s.csv, role: test, peek: true}, v: {file: ../s.csv, role: validation}", "same file"),
        (f"t: {{role: test, {ROW}}}, v: {{{ROW}}}", "give them different ids"),
        (f"t: {{role: test, {ROW}}}, v: {{file: ../s.csv, columns: {{id: id}}}}", "the id `x`"),
        (f"t: {{role: test, {ROW}}}, u: {{role: test, {ROW}}}", "`from: t`"),
        ("t: {role: test, actual: [1], scores: &s [1]}, v: {actual: [1], scores: *s}", "YAML alias"),
        ("t: {role: test, rows: [&r {actual: 1, score: 1}]}, v: {rows: [{actual: 0, score: 0}, *r]}", "YAML alias"),
    ],
    ids=range(6),
)
def test_test_rows_are_detected_under_any_name(project, data, expected_text):
    assert expected_text in project.get_single_error(format_file_lesson(project, data))


def test_equal_row_indexes_do_not_imply_overlap(project):
    rows = "rows: [{actual: 1, score: 1}]"
    project.write_lesson(format_file_lesson(project, f"t: {{role: test, {rows}}}, v: {{{rows}}}"))
    assert project.check().status == 0


@pytest.mark.parametrize(
    "block",
    [
        *(f"{kind}: tuned" for kind in ("rows", "grid", "metrics", "rule", "strip", "roc", "pr", "tradeoff")),
        *(f"{kind}: {{of: test, peek: true}}" for kind in ("lab", "sweep", "script")),
        *("grid: frozen", "protocol: frozen", "compare: [final, frozen]", "roc: [final, frozen]"),
        *("a {{ frozen.recall }}", "a ${{ tuned.tp }}$", "$${{ tuned.tp }}$$", "quiz: {ask: a, answer: frozen.recall}"),
    ],
)
def test_peek_stamps_only_dependent_results(project, block):
    rules, measures = "tuned: {data: test, choose: highest f1, peek: true}", "frozen: {data: val, threshold: tuned}"
    page = project.render_lesson(
        format_lesson(block, "grid: final", "b {{ final.recall }}", rules=rules, measures=measures)
    )
    assert [STAMP in get_text(each) for each in page.select("article > :not(footer)")] == [True, False, False]
    assert f"# frozen: {STAMP}" in run("values", project.content).out


def format_claim_lesson(claim):
    return f"{UNEVEN}expect:\n  - {claim}\n" + format_body("x")


@pytest.mark.parametrize(
    "claim",
    [
        *("m.precision == 3/5", "m.precision == 0.6", "m.recall == 75%", "m.fp != m.fn", "3 < m.flagged"),
        *(
            "none.precision is undefined",
            "m.precision is defined",
            "m.rows.3.cell == FP",
            "m.rows.3.output == positive",
        ),
        *("m.threshold == 6.00000000000000000001", "m.mcc > 0.408", "m.recall | interval includes 1/2"),
    ],
)
def test_a_true_claim_passes(project, claim):
    project.write_lesson(format_claim_lesson(claim))
    assert project.check().status == 0


@pytest.mark.parametrize(
    ("claim", "expected_text"),
    [
        ("m.precision == m.recall", "m.precision is 3/5 and m.recall is 3/4"),
        ("m.precision == 0.60000000000000000001", "is false"),
        ("none.precision != 1", "undefined (nothing is flagged"),
        ("none.precision == none.precision", "is false"),
        ("m.precision is undefined", "m.precision is 3/5"),
        ("m.rows.3.cell == TP", "m.rows.3.cell is FP"),
        ("m.recall | interval excludes 1/2", "0.3006 to 0.9544"),
        ("1 == 1", "cannot fail"),
        ("m.recal > 0", "Did you mean `m.recall`?"),
    ],
)
def test_a_false_claim_stops_the_build(project, claim, expected_text):
    error = project.get_single_error(format_claim_lesson(claim))
    assert "a.yaml:12:5" in error
    assert expected_text in error


INFEASIBLE_LESSON = UNEVEN.replace("[9, 7, 4]", "[10, 9]")


def test_an_infeasible_rule_can_be_shown(project):
    text = get_text(
        project.render_lesson(
            INFEASIBLE_LESSON
            + format_body("rule: r", "lab: {of: d, rule: r}", "Only {{ r.qualified }} and {{ r.tied }}.")
        )
    )
    assert "Nothing qualifies" in text
    assert "Only 0 and 0." in text


@pytest.mark.parametrize(
    "use",
    [
        format_body("a {{ r.threshold }}"),
        format_body("grid: r"),
        "  f: {data: d, threshold: r}\n" + format_body("grid: f"),
    ],
)
def test_an_infeasible_rule_has_no_threshold(project, use):
    assert "The best recall reached is 1/2, at threshold 9." in project.get_single_error(INFEASIBLE_LESSON + use)


def test_test_sets_with_ids_in_common_have_a_limit(project):
    def format_lesson(count):
        sets = "".join(f"  t{n}: {{role: test, rows: [{{id: a, actual: 1, score: {n}}}]}}\n" for n in range(count))
        return f"title: t\ndata:\n{sets}body: [x]\n"

    assert project.render_lesson(format_lesson(100))
    assert "`from: t0`" in project.get_single_error(format_lesson(101))


def test_counts_from_repeated_rows_have_no_interval(project):
    def format_lesson(rows):
        data = "data: {d: {actual: [1, 0, 0], scores: [3, 2, 1]}, big: {from: d, repeat: {negative: 1000}}}"
        measures = (
            f"measures: {{m: {{data: {rows}, threshold: 2}}, c: {{counts: {{tp: 1, fn: 0, fp: m.fp, tn: m.tn}}}}}}"
        )
        return f"title: t\n{data}\n{measures}\nbody: ['a {{{{ c.specificity | interval }}}}']\n"

    assert "0.09 to 0.91" in project.render_lesson(format_lesson("d")).text
    assert "repeated rows" in project.get_single_error(format_lesson("big"))
