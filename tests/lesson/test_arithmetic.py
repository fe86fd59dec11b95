"""Named values, custom metrics, rates and number formats."""

import re
import subprocess
import sys

import pytest

from project import UNEVEN, format_body, get_table_rows, get_text
from tallybook.expressions.formatter import build_expression_template, fill_expression_template
from tallybook.stats.metric_registry import METRICS

SCREEN = "  screen: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}}\n"
STAMP = "not a clean test result"


def render_texts(project, references, head=UNEVEN):
    items = project.render_markdown("".join(f"- = {{{{ {each} }}}}\n" for each in references), head).select("li")
    return {each: get_text(item).removeprefix("= ") for each, item in zip(references, items, strict=True)}


def test_expressions_stand_wherever_a_number_can(project):
    values = project.list_values(
        UNEVEN
        + SCREEN
        + "  clinic: {from: screen, prevalence: 3 * tenth}\n"
        + "  moved: {from: m, prevalence: 50%, total: 2 * d.total}\n"
        + "  lower: {data: d, threshold: r.threshold - extra}\n"
        + "  typed: {counts: {tp: m.tp * 2, fp: extra, fn: 0, tn: d.total}}\n"
        + "values:\n  after: odds / (1 + odds)\n  odds: 1/99 * screen.lr_positive\n  extra: m.flagged - r.tp\n  tenth: 0.3 - 0.2\n"
        + "expect: [after == screen.ppv, m.flagged - r.flagged == 1, 1 - m.accuracy == m.error_rate]\n"
        + format_body("x")
    )
    expected = {
        "screen.ppv": "10/109",
        "after": "10/109",
        "screen.fp": "89.1",
        "screen.total": "1000",
        "clinic.tp": "270",
        "clinic.ppv": "30/37",
        "moved.tp": "7.5",
        "moved.specificity": "2/3",
        "lower.threshold": "5",
        "typed.accuracy": "8/9",
        "tenth": "0.1",
    }
    assert {name: values[name] for name in expected} == expected


def test_a_requirement_may_name_a_value(project):
    lesson = UNEVEN.replace(
        "rules:\n", "rules:\n  fair: {data: d, require: fpr <= m.fpr, choose: [highest tpr, lowest fp]}\n"
    )
    assert (
        "false positive rate is at most 1/3, then choose the highest TPR"
        in project.list_values(lesson + format_body("x"))["fair.statement"]
    )
    assert project.list_values(lesson + format_body("x"))["fair.threshold"] == "7"


@pytest.mark.parametrize(
    ("text", "location", "message"),
    [
        ("values: {a: m.tp-m.fp}", "11:13", "a minus needs a space"),
        ("values: {a: 1 + m.recal}", "11:17", "Did you mean `m.recall`?"),
        ("values: {a: b + 1, b: 2 * a}", "11:10", "`a` needs `b`, which needs `a`"),
        ("values: {a: 9^9^9}", "11:14", "larger than the limit"),
        ("values: {m: 1}", "11:10", "already defined"),
        ("values: {a: 2 * r.tried}", "11:17", "is text"),
        ("values: {a: 1 - accuracy}", "11:17", "as in `r.accuracy`"),
        ("metrics: {x: tp-fp}", "11:14", "a minus needs a space"),
        ("metrics: {x: 1 + sd(tp)}", "11:18", "cannot use `sd`"),
        ("metrics: {tp: fp}", "11:11", "is reserved"),
        ("metrics: {x: y, y: x}", "11:11", "circular dependency"),
        ("metrics: {x: k * tp}\nvalues: {k: m.x}", "12:10", "circular dependency"),
        ("metrics: {x: lift * tp}\nvalues: {lift: 2}", "11:14", "the metric or the value"),
        ("  a: {counts: {tp: 1/2, fp: 1, fn: 1, tn: 1}}", "11:20", "not a count"),
        ("  a: {rates: {prevalence: 1%, sensitivity: 90, specificity: 1}}", "11:44", "not a proportion"),
        ("  a: {data: d, threshold: none.precision}", "11:27", "nothing is flagged"),
        ("  a: {from: b, prevalence: 1%}\n  b: {counts: {tp: 0, fn: 0, fp: 1, tn: 1}}", "11:3", "both classes"),
        (SCREEN + "expect: [screen.ppv | interval includes 0.1]", "12:10", "not a sample"),
        ("expect: [m.rows.1.actual != postive]", "11:29", "Did you mean `positive`?"),
        ("expect: [m.rows.1.actual != TP]", "11:29", "is never"),
        ("expect: [m.recall < 90]", "11:10", "cannot fail"),
        ("expect: [m.f1 < 90]", "11:10", "is in [0, 1]"),
        ("expect: [90 > m.mcc]", "11:10", "is in [-1, 1]"),
        ("expect: [m.recall >= m.recall]", "11:10", "cannot fail"),
        ("expect: [m.rows.1.cell is defined]", "11:10", "text cannot"),
    ],
)
def test_an_error_has_its_location_and_message(project, text, location, message):
    error = project.get_single_error(f"{UNEVEN}{text}\n" + format_body("x"))
    assert f"a.yaml:{location}:" in error
    assert message in error


@pytest.mark.parametrize(
    ("name", "suggested"),
    [
        *[
            ("PPV", "ppv"),
            ("positive_predictive_value", "precision"),
            ("selectivity", "specificity"),
            ("sensitivty", "sensitivity"),
        ],
        *[("false_positives", "fp"), ("f3", None), ("for", None), ("ppr", None), ("false_omission_rate", None)],
    ],
)
def test_no_other_metric_is_offered_for_a_name(project, name, suggested):
    assert re.findall(
        r"Did you mean `m\.(\w+)`", project.get_single_error(UNEVEN + format_body(f"a {{{{ m.{name} }}}}"))
    ) == [suggested] * bool(suggested)


def test_average_precision_on_many_rows_compares_correctly(project):
    head = f"title: t\ndata: {{d: {{actual: {[0, 0, 1] * 1100}, scores: {list(range(3300, 0, -1))}}}}}\n"
    assert "is false" in project.get_single_error(
        head + "expect: d.average_precision < d.prevalence\n" + format_body("x")
    )
    project.write_lesson(
        head + "expect: [d.average_precision == 1/3, d.average_precision > 1/3 - 1e-25]\n" + format_body("x")
    )
    assert project.check().status == 0


@pytest.mark.parametrize(
    ("on_measure", "on_rule", "on_test", "cost"),
    [
        ("", "", "", "2"),
        ("", "", "costs: {fp: 30, fn: 1}", "30"),
        ("", "costs: {fp: 7, fn: 1}", "costs: {fp: 30, fn: 1}", "7"),
        ("costs: {fp: 9, fn: 1}", "", "", "9"),
    ],
)
def test_the_nearest_costs_apply(project, on_measure, on_rule, on_test, cost):
    values = project.list_values(
        f"title: t\ndata:\n  v: {{actual: [1, 0], scores: [3, 1], costs: {{fp: 2, fn: 1}}}}\n  t: {{actual: [1, 0], scores: [5, 4], {on_test}}}\n"
        f"rules: {{r: {{data: v, choose: lowest cost, {on_rule}}}}}\nmeasures: {{m: {{data: t, threshold: r, {on_measure}}}}}\n"
        + format_body("x")
    )
    assert values["m.cost"] == cost


def build_test_set_lesson(rules="", measures="", rest=""):
    return (
        "title: t\ndata:\n  val: {role: validation, actual: [1, 0], scores: [3, 1]}\n"
        f"  test: {{role: test, actual: [1, 0, 1], scores: [4, 3, 2]}}\nrules:\n  pick: {{data: val, choose: highest f1}}\n  {rules}\n"
        f"measures:\n  final: {{data: test, threshold: pick}}\n  {measures}\n{rest}\n"
    )


LEAKING_LESSONS = [
    build_test_set_lesson(measures="x: {data: val, threshold: k + 1, PEEK}", rest="values: {k: 2 * final.recall}"),
    build_test_set_lesson(measures="x: {data: val, threshold: test.rows.1.score, PEEK}"),
    build_test_set_lesson(measures="x: {data: val, threshold: y.ppv, PEEK}\n  y: {from: final, prevalence: 1%}"),
    build_test_set_lesson(rules="x: {data: val, require: recall >= final.recall, choose: highest f1, PEEK}"),
    build_test_set_lesson(rules="x: {data: val, choose: highest own, PEEK}", rest="metrics: {own: tp - test.auc * fp}"),
]


@pytest.mark.parametrize("text", LEAKING_LESSONS, ids=range(len(LEAKING_LESSONS)))
def test_values_from_test_rows_require_peek(project, text):
    assert "comes from test rows" in project.get_single_error(text.replace(", PEEK", "") + format_body("x"))
    page = project.render_lesson(
        text.replace("PEEK", "peek: true") + format_body("a {{ 1 + 2 * x.tp }}", "b {{ 1 - final.recall }}")
    )
    assert [STAMP in get_text(each) for each in page.select("article > p")] == [True, False]


def test_a_peeked_value_stamps_the_metric_that_holds_it(project):
    text = build_test_set_lesson(
        measures="p: {data: test, threshold: 1, peek: true}", rest="metrics: {own: tp * p.recall}"
    )
    page = project.render_lesson(
        text + format_body("metrics: {of: pick, show: own}", "a {{ pick.own }}", "metrics: pick")
    )
    assert [STAMP in get_text(each) for each in page.select("article > :not(footer)")] == [True, True, False]


BUILT_IN_NAMES = [
    name for name, metric in METRICS.items() if metric.formula and name not in ("mcc", "flagged")
]  # a script always prints `flagged`


@pytest.mark.parametrize("name", BUILT_IN_NAMES)
def test_a_custom_metric_equals_the_built_in_one_with_its_formula(project, name):
    metric = METRICS[name]
    formula = fill_expression_template(
        build_expression_template(metric.formula), {each: each for each in metric.inputs}
    )
    head = UNEVEN.replace("    scores", "    costs: {fp: 1, fn: 2}\n    scores") + f"metrics: {{mine: {formula}}}\n"

    def parse_numbers(used):
        rule = f"rules:\n  best: {{data: d, require: {used} >= 0, choose: highest {used}}}\n"
        blocks = [
            f"{kind}: {{of: {of}, show: {used}}}"
            for kind, of in [("sweep", "d"), ("compare", "[m, none]"), ("rule", "best"), ("script", "d")]
        ]
        blocks += [
            f"metrics: {{of: m, show: {used}, interval: true}}",
            f"a {{{{ m.{used} | unreduced }}}} {{{{ best.tied }}}}",
        ]
        page = project.render_lesson(head.replace("rules:\n", rule) + format_body(*blocks))
        cells = page.select("article td.n, article th.n[scope=row], .working, .output, article > p")
        return [re.findall(r"undefined|(?<![\w])[≈\d./-]+", get_text(each)) for each in cells]

    assert parse_numbers("mine") == parse_numbers(name)


CUSTOM_METRICS_LESSON = """\
values: {gain: 50, root: sqrt(2)}
metrics:
  profit: {formula: gain * tp - 5 * fp, title: Profit, meaning: What the calls earn.}
  net-benefit: tp / total - fp / total * (threshold / 10) / (1 - threshold / 10)
  recall: tp / total
  lambda: (youden + 0.5) ^ -2
  twice: 2 * mcc * root
"""


def test_custom_metrics_override_built_in_ones(project):
    page = project.render_lesson(
        UNEVEN.replace("[recall", "[tpr")
        + CUSTOM_METRICS_LESSON
        + format_body("metrics: {of: m, show: [Profit, net-benefit, recall, youden]}")
    )
    assert get_text(page.select_one(".meaning")) == "Profit What the calls earn."
    assert get_text(page.select_one(".working")) == "Gain × TP − 5 × FP = 50 × 3 − 5 × 2 = 140"
    assert [each.text for each in page.select(".value")] == ["140", "0", "3/10", "5/12"]


def test_the_script_prints_custom_metrics_as_the_page_does(project):
    text = (
        UNEVEN.replace("[recall", "[tpr")
        + CUSTOM_METRICS_LESSON
        + format_body("script: {of: d, show: [profit, net-benefit, recall, lambda, twice]}")
    )
    figure = project.render_lesson(text).select_one("figure.script")
    script = project.out / "scripts" / "a-script.py"
    printed = subprocess.run([sys.executable, "-I", "-S", script], capture_output=True, text=True, check=True).stdout
    assert printed == figure.select_one(".output").text
    assert "net-benefit=undefined" in printed


def test_a_protocol_reports_the_metric_that_its_rule_chose_on(project):
    page = project.render_lesson(build_test_set_lesson() + format_body("protocol: final"))
    assert [each["data-field"] for each in page.select(".worked .value")] == ["accuracy", "precision", "recall", "f1"]


BIG = "  big: {counts: {tp: 805, fn: 990, fp: 1, tn: 9999}}\n  other: {counts: {tp: 18, fn: 113, fp: 0, tn: 4}}\n"


def test_nothing_is_rounded_to_zero_or_one(project):
    expected = {
        "big.specificity | percent": "99.99%",
        "big.fpr | percent(0)": "0.01%",
        "big.specificity | decimal(2)": "0.9999",
        "other.specificity | percent": "100.0%",
        "big.fpr | fraction": "1/10,000",
        "big.specificity | interval": "0.99943 to 0.99998",
        "0.5^100 | decimal": "7.9e-31",
        "sqrt(2)": "≈1.414",
        "screen.fp | decimal(0)": "89",
    }
    assert render_texts(project, expected, UNEVEN + BIG + SCREEN) == expected


def test_the_nearest_format_applies_to_ratios_only(project):
    project.write("site.yaml", "format: decimal(2)")
    assert render_texts(project, ["m.recall"]) == {"m.recall": "0.75"}
    expected = {
        "m.recall": "75%",
        "m.recall | fraction": "3/4",
        "m.tp": "3",
        "m.lift": "1.50",
        "m.recall | interval": "30% to 95%",
    }
    assert render_texts(project, expected, UNEVEN + "format: percent(0)\n") == expected
    page = project.render_lesson(
        UNEVEN
        + "format: percent\n"
        + format_body(
            "metrics: {of: m, show: recall, format: fraction, caption: '{{ m.recall }}'}",
            "metrics: {of: m, show: recall}",
        )
    )
    assert [get_text(each) for each in page.select(".value, figcaption")] == ["3/4", "3/4", "75.0%"]


def test_a_column_has_one_format_and_large_grids_use_decimals(project):
    blocks = [
        "compare: {of: [big, other, m], show: recall}",
        "compare: {of: [big, other], show: recall, format: fraction}",
        "compare: {of: [m, r], show: recall}",
    ]
    tables = [
        get_table_rows(each)[0][1:]
        for each in project.render_lesson(UNEVEN + BIG + format_body(*blocks)).select("figure")
    ]
    assert tables == [["≈0.448", "≈0.137", "0.750"], ["805/1795 ≈0.448", "18/131 ≈0.137"], ["3/4", "3/4"]]


def test_a_long_score_keeps_the_digits_that_tell_it_from_its_neighbours(project):
    head = (
        "title: t\ndata: {d: {actual: [1, 1, 0, 0, 1], scores: [0.06849534533093296, 0.71234567891, 0.71234912345, 0.012, 0.99999991234]}}\n"
        "rules: {r: {data: d, require: recall == 1, choose: highest threshold}}\n"
    )
    expected = {
        "r.threshold": "≈0.0685",
        "d.rows.2.score": "≈0.712346",
        "d.rows.3.score": "≈0.712349",
        "d.rows.5.score": "≈0.9999999",
    }
    assert render_texts(project, expected, head) == expected
    assert project.list_values(head + format_body("x"))["r.threshold"] == "0.06849534533093296"
    assert "0.06849534533093296" in project.render_lesson(head + format_body("script: d")).select_one(".output").text


def test_a_fraction_after_a_division_sign_is_in_brackets(project):
    text = (
        UNEVEN
        + "metrics: {q: fp / recall - tp}\n"
        + format_body("metrics: {of: m, show: [q]}", "lab: {of: d, show: [q]}")
    )
    static, live = (get_text(each) for each in project.render_lesson(text).select(".working"))
    assert "=2÷(3/4)−3=-1/3" in static.replace(" ", "") and "÷ (" in live


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("f2_score", "`m.f2`"),
        ("f3_score", "not built in"),
        ("f4_score", "Choose from"),
        ("predicted_positives", "`m.flagged`"),
        ("false_positive_risk", "Choose from"),
        ("unflagged", "not built in"),
        ("inaccuracy", "Choose from"),
        ("specificty", "`m.specificity`"),
    ],
)
def test_a_near_name_of_another_metric_is_not_offered(project, name, hint):
    assert hint in project.get_single_error(UNEVEN + format_body(f"a {{{{ m.{name} }}}}"))


@pytest.mark.parametrize("name", ["share", "verdict"])  # the lab has a field called `verdict` already
def test_a_labs_divisor_is_in_brackets_though_it_starts_whole(project, name):
    metrics = f"metrics: {{{name}: tp / positives, q: fp / {name} - tp}}\n"
    working = project.render_lesson(UNEVEN + metrics + format_body("lab: {of: d, start: 1, show: [q]}")).select_one(
        ".working"
    )
    assert "=6÷(1)−4" in get_text(working).replace(" ", "")


def test_a_negative_operand_is_parenthesised_in_a_metrics_block(project):
    head = "title: t\nmeasures: {m: {counts: {tp: 3, fn: 1, fp: 2, tn: 4}}}\nvalues: {shift: -2}\n"
    head += "metrics: {shifted: tp - shift}\n"
    assert "3 − (-2)" in get_text(project.render_lesson(head + format_body("metrics: {of: m, show: [shifted]}")))


@pytest.mark.parametrize(("number", "word"), [(2, "two"), (3, "three"), (7, "seven")])
def test_an_inexact_value_that_equals_an_integer_is_one(project, number, word):
    values = f"values: {{n: sqrt({number}) * sqrt({number})}}\n"
    measures = "measures: {m: {counts: {tp: n, fp: 1, fn: 4, tn: 5}}}\n"
    page = project.render_lesson(f"title: Roots\n{values}{measures}" + format_body("Got {{ n | words }}, {{ m.tp }}."))
    assert f"Got {word}, {number}." in page.get_text()
