import pytest

from project import format_body, get_text

CLEAN = "played no part in the choice"
THREE = "{actual: [1, 0, 1], scores: [3, 2, 1]}"


def get_caveat(project, measure, data=""):
    text = (
        "title: t\ndata:\n  val: {role: validation, actual: [1, 0], scores: [3, 1]}\n"
        f"  test: {{role: test, actual: [1, 0, 1], scores: [4, 3, 2]}}\n  {data}\n"
        f"rules:\n  pick: {{data: val, choose: highest f1}}\nmeasures:\n  final: {{{measure}, threshold: pick}}\n"
    )
    return get_text(project.render_lesson(text + format_body("protocol: final")).select_one(".caveat"))


def test_rows_that_were_held_out_are_called_clean(project):
    assert f"3 rows that {CLEAN}" in get_caveat(project, "data: test")


@pytest.mark.parametrize(
    ("measure", "data"), [("data: val", ""), ("data: copy", "copy: {from: val}"), ("data: test, peek: true", "")]
)
def test_rows_that_were_seen_are_not(project, measure, data):
    assert CLEAN not in get_caveat(project, measure, data)


@pytest.mark.parametrize(
    ("sets", "is_clean"),
    [
        ("a: {file: ../s.csv, where: {k: 1}}, b: {file: ../s.csv, where: {k: 2}}", True),
        ("all: {file: ../s.csv}, a: {from: all, where: {k: 1}}, b: {from: all, where: {k: 2}}", True),
        ("a: {file: ../s.csv, where: {k: 1}}, b: {file: ../s.csv}", False),
        ("a: {rows: [{id: x, actual: 1, score: 1}]}, b: {rows: [{id: x, actual: 1, score: 2}]}", False),
        ("a: {actual: [1, 0], scores: &s [2, 1]}, b: {actual: [1, 1], scores: *s}", False),
        ("a: {actual: [1, 0], scores: [2, 1]}, b: {actual: [1, 0], scores: [2, 1]}", False),
        (f"a: {THREE}, c: {THREE}, b: {{from: c, sample: 2}}", False),
        (f"a: {THREE}, c: {THREE}, b: {{from: c, repeat: {{negative: 2}}}}", False),
        (f"c: {THREE}, a: {{from: c, where: {{score: 3}}}}, b: {{from: c, where: {{score: {{below: 3}}}}}}", True),
        (f"a: {THREE}, b: {{actual: [1, 1, 0], scores: [1, 3, 2]}}", False),
        (f"a: {THREE}, b: {{actual: [1, 1, 0], scores: [1, 2, 3]}}", False),
        (f"a: {THREE}, b: {{actual: [1, 0, 0], scores: [2, 1, 3]}}", True),
    ],
    ids=range(12),
)
def test_without_roles_the_rows_decide(project, sets, is_clean):
    project.write("s.csv", "k,actual,score\n1,1,4\n1,0,3\n2,1,2\n2,0,1\n")
    text = f"title: t\ndata: {{{sets}}}\nrules:\n  r: {{data: a, choose: highest f1}}\nmeasures:\n  m: {{data: b, threshold: r}}\n"
    assert (
        CLEAN in get_text(project.render_lesson(text + format_body("protocol: m")).select_one(".caveat"))
    ) == is_clean


@pytest.mark.parametrize(("scores", "is_clean"), [("3, 2, 1", False), ("5, 2, 1", False), ("5, 4, 1", True)])
def test_a_group_of_retyped_rows_count_as_leakage(project, scores, is_clean):
    text = f"""title: t
data: {{a: {THREE}, c: {{actual: [1, 0, 1], scores: [{scores}], groups: [x, x, y]}}}}
rules: {{r: {{data: a, choose: highest f1}}}}
measures: {{m: {{data: c.groups.x, threshold: r}}}}
"""
    assert (
        CLEAN in get_text(project.render_lesson(text + format_body("protocol: m")).select_one(".caveat"))
    ) == is_clean


@pytest.mark.parametrize(("rows", "is_clean"), [("a", True), ("b", False)])
@pytest.mark.parametrize("requirement", ["recall >= o.recall", "recall >= copied.recall", "gain >= 0"])
def test_rows_that_set_a_requirement_count_as_leakage(project, rows, is_clean, requirement):
    text = f"""title: t
data: {{a: {{actual: [1, 0], scores: [2, 1]}}, b: {{actual: [1, 0], scores: [4, 3]}}}}
metrics: {{gain: recall - bar}}
values: {{bar: o.recall}}
rules: {{r: {{data: a, require: [{requirement}], choose: highest threshold}}}}
measures:
  o: {{data: {rows}, threshold: 0.5}}
  copied: {{counts: {{tp: o.tp, fn: 1, fp: 0, tn: 0}}}}
  m: {{data: b, threshold: r}}
"""
    assert (
        CLEAN in get_text(project.render_lesson(text + format_body("protocol: m")).select_one(".caveat"))
    ) == is_clean


@pytest.mark.parametrize(("rows", "is_clean"), [("a", True), ("b", False)])
@pytest.mark.parametrize("named", ["first", "frozen"])
def test_rows_that_chose_a_threshold_in_a_requirement_count_as_leakage(project, rows, is_clean, named):
    text = f"""title: t
data: {{a: {THREE}, b: {{actual: [1, 0, 0], scores: [2.5, 2.2, 1]}}}}
rules:
  first: {{data: {rows}, choose: highest f1}}
  r: {{data: a, require: [threshold >= {named}.threshold], choose: highest f1}}
measures: {{frozen: {{data: a, threshold: first}}, m: {{data: b, threshold: r}}}}
"""
    assert (
        CLEAN in get_text(project.render_lesson(text + format_body("protocol: m")).select_one(".caveat"))
    ) == is_clean


def test_a_rules_own_name_for_a_metric_replaces_the_default_one(project):
    text = (
        f"title: t\ndata: {{a: {THREE}}}\nrules: {{r: {{data: a, require: [sensitivity > 0], choose: highest ppv}}}}\n"
    )
    page = project.render_lesson(
        text + "measures: {m: {data: a, threshold: r}}\n" + format_body("rule: r", "protocol: m")
    )
    assert [get_text(item) for item in page.select(".rule thead .term")] == ["PPV", "Sensitivity"]
    assert not {"Precision", "Recall"} & {get_text(item) for item in page.select(".protocol :is(.term, .meaning b)")}
