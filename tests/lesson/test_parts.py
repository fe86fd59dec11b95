"""Groups, bins, multiclass measures and paired tests."""

import random
import re
import subprocess
import sys
from fractions import Fraction

import pytest
from sklearn import metrics

from project import format_body, get_table_rows, get_text

HEAD = """\
title: t
data:
  d:
    actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0]
    scores: [.95, .9, .8, .7, .6, .5, .4, .3, .2, .1]
    groups: [a, b c, a, b c, a, b c, a, b c, a, a]
  e: {from: d, scores: [.9, .2, .1, .8, .3, .7, .95, .1, .2, .6]}
  pets:
    actual: [cat, cat, cat, cat, cat, dog, dog, dog, bird, bird]
    predicted: [cat, cat, cat, cat, dog, dog, dog, cat, bird, dog]
    classes: [cat, dog, bird]
  coded: {actual: [1, 1, 1, 0, 0], predicted: [1, 0, 0, 1, 0]}
measures:
  half: {data: d, threshold: 0.5}
  rival: {data: e, threshold: 0.5}
  m: {data: pets}
  two: {data: coded}
  typed: {classes: [cat, dog, owl], counts: [[5, 1, 0], [2, 7, 0], [0, 0, 0]]}
metrics: {profit: 5 * tp - fp}
"""
PATHS = {
    "d.groups.a.total": "6",
    'half.groups."b c".fpr': "1/2",
    "half.groups.a.profit": "3",
    "sum(half.groups.*.fp)": "3",
    "max(d.groups.*.auc) - min(d.groups.*.auc)": "1/4",
    "half.groups.a.rows.2.cell": "FP",
    "d.bins.3.total": "1",
    "d.bins.10.mean_score": "0.95",
    "e.bins.5.total": "0",
    "e.bins.5.prevalence": "undefined",
    "sum(d.bins.*.total)": "10",
    "d.brier | decimal(5)": "0.18525",
    "m.accuracy": "7/10",
    "m.accuracy | interval": "0.40 to 0.89",
    "m.macro.recall": "59/90",
    "m.micro.recall": "7/10",
    "m.weighted.precision": "3/4",
    "m.macro.profit": "32/3",
    "m.classes.dog.fp": "2",
    "m.classes.dog.rows.5.cell": "FP",
    "mean(m.classes.*.recall)": "59/90",
    "m.cells.bird.dog": "1",
    "m.cells.dog.bird": "0",
    "m.rows.5.output": "dog",
    "two.fn": "2",
    "two.rows.4.cell": "FP",
    "coded.prevalence": "3/5",
    "typed.cells.dog.cat": "2",
    "typed.macro.recall": "undefined",
    "typed.weighted.recall": "4/5",
    "half.vs.rival.both": "4",
    "half.vs.rival.wins": "2",
    "half.vs.rival.losses": "3",
    "half.vs.rival.neither": "1",
    "half.vs.rival.p": "1",
    "d.vs.e.auc_gap": "-1/48",
}


def test_paths_resolve_to_expected_values(project):
    items = project.render_markdown("".join(f"- = {{{{ {each} }}}}\n" for each in PATHS), HEAD).select("li")
    assert {path: get_text(item)[2:] for path, item in zip(PATHS, items, strict=True)} == PATHS


def test_every_listed_value_can_be_named(project):
    values = project.list_values(HEAD + format_body("x {{ d.bins.1.total }}"))
    assert {'half.groups."b c".fpr', "m.macro.f1", "m.cells.cat.dog", "m.classes.cat.tp", "d.bins.3.total"} < set(
        values
    )
    names = random.Random(1).sample(sorted(values), 300)
    items = project.render_markdown("".join(f"- = {{{{ {each} }}}}\n" for each in names), HEAD).select("li")
    assert [get_text(item)[2:] for item in items] == [values[name] for name in names]


@pytest.mark.parametrize(
    ("block", "expected_text"),
    [
        ("a {{ m.recall }}", "`m.macro.recall`"),
        ("a {{ half.groups.*.tp }}", "many values"),
        ("a {{ half.groups.x.tp }}", "no group called `x`"),
        ("a {{ two.groups.x.tp }}", "has no groups"),
        ("a {{ pets.auc }}", "no scores"),
        ("a {{ half.vs.d.p }}", "results of different types"),
        ("paired: [half, two]", "one has 10 rows and the other has 5"),
        ("paired: [half, m]", "nothing says that they are the same cases"),
        ("paired: [m, typed]", "only counts"),
        ("paired: [m.classes.cat, m.classes.dog]", "different positive classes"),
        ("paired: half", "compares two"),
        ("compare: [m, half]", "mixes result types"),
        ("grid: half.groups", "`half.groups.a`"),
        ("protocol: m", "`m.classes.cat`"),
        ("strip: two", "no scores"),
    ],
)
def test_an_invalid_path_suggests_a_fix(project, block, expected_text):
    assert expected_text in project.get_single_error(HEAD + format_body(block))


@pytest.mark.parametrize(
    ("field", "expected_text"), [("brier", "from 0 to 1"), ("log_loss", "from 0 to 1"), ("bins.1.total", "`bins`")]
)
def test_probability_metrics_reject_other_scores(project, field, expected_text):
    assert expected_text in project.get_single_error(
        "title: t\ndata: {d: {actual: [1, 0], scores: [2, 0.5]}}\n" + format_body(f"a {{{{ d.{field} }}}}")
    )


def test_edges_put_a_score_in_the_lower_bin(project):
    values = project.list_values(
        "title: t\ndata: {d: {actual: [0, 0, 1, 1], scores: [0, 15, 16, 100], bins: [0, 15, 45, 100]}}\n"
        + format_body("x")
    )
    assert [values[f"d.bins.{number}.total"] for number in (1, 2, 3)] == ["2", "1", "1"]


@pytest.mark.parametrize("count", [30, 3000])
def test_groups_sum_to_their_whole(project, count):
    rng = random.Random(count)
    rows = [(rng.randint(0, 1), round(rng.random(), 2), rng.randrange(7)) for _ in range(count)]
    project.write("s.csv", "actual,score,fold\n" + "".join(f"{a},{s},{g}\n" for a, s, g in rows))
    values = project.list_values(
        "title: t\ndata: {d: {file: ../s.csv, columns: {group: fold}, flag: high}}\nmeasures: {m: {data: d, threshold: 0.4}}\n"
        "expect:\n"
        + "".join(f"  - sum(m.groups.*.{cell}) == m.{cell}\n" for cell in ("tp", "fn", "fp", "tn"))
        + format_body("x")
    )
    for group in {each for _, _, each in rows}:
        assert int(values[f"m.groups.{group}.fp"]) == sum(not a and s >= 0.4 and g == group for a, s, g in rows)


def test_repeated_rows_have_no_interval_or_p_value(project):
    head = (
        "title: t\ndata:\n  v: {actual: [1, 0], scores: [3, 1]}\n  t: {actual: [1, 0, 0, 0], scores: [4, 3, 2, 1]}\n"
        "  rare: {from: t, repeat: {negative: 1000}}\nrules: {r: {data: v, choose: highest f1}}\nmeasures: {m: {data: rare, threshold: r}}\n"
    )
    blocks = [
        "a {{ m.specificity | interval }}",
        "a {{ rare.auc | interval }}",
        "metrics: {of: m, interval: true}",
        "paired: [m, m]",
        "a {{ m.vs.m.p }}",
    ]
    for block in blocks:
        assert "Copies are not evidence" in project.get_single_error(head + format_body(block))
    caveat = get_text(project.render_lesson(head + format_body("protocol: m")).select_one(".caveat"))
    assert re.findall(r"\d+", caveat) == ["4"]


def test_matrix_rows_are_actual_classes_shaded_by_row_proportion(project):
    svg = project.render_lesson(HEAD + format_body("grid: m")).select_one("figure svg")
    rows = svg.select("[data-class]")
    assert [get_text(row) for row in rows] == ["cat 4 1 0 5", "dog 1 2 0 3", "bird 0 1 1 2"]
    assert [get_text(each) for each in svg.select("text[data-heads], text[data-heads] + text")] == [
        "cat",
        "5",
        "dog",
        "4",
        "bird",
        "1",
    ]
    assert [row["data-cells"] for row in rows] == ["4 1 1 4", "2 1 2 5", "1 1 0 8"]
    shades = [float(each["fill-opacity"]) for each in svg.select(".shade")]
    assert shades == pytest.approx(
        [0.4 * proportion for proportion in (4 / 5, 1 / 5, 0, 1 / 3, 2 / 3, 0, 0, 1 / 2, 1 / 2)], abs=0.05
    )
    assert "Of 2 that are actually bird, the output is cat for 0, dog for 1 and bird for 1." in svg.desc.text


def test_a_hundred_classes_make_a_table(project):
    rng = random.Random(2)
    actual = [number % 100 for number in range(3000)]
    output = [each if rng.random() < 0.8 else rng.randrange(100) for each in actual]
    project.write("s.csv", "actual,guess\n" + "".join(f"c{a},c{o}\n" for a, o in zip(actual, output, strict=True)))
    page = project.render_lesson(
        "title: t\ndata: {d: {file: ../s.csv, columns: {predicted: guess}}}\nmeasures: {m: {data: d}}\n"
        + format_body("grid: m")
    )
    drawn = [[int(cell or 0) for cell in row[1:-1]] for row in get_table_rows(page.select_one(".matrix"))]
    assert drawn == metrics.confusion_matrix(actual, output).tolist()


def test_metrics_give_each_class_and_then_the_averages(project):
    figure = project.render_lesson(HEAD + format_body("metrics: {of: m, show: [precision, accuracy]}")).select_one(
        "figure"
    )
    assert get_table_rows(figure) == [["cat", "5", "4/5"], ["dog", "3", "1/2"], ["bird", "2", "1"]]
    assert list(map(get_text, figure.select(".working"))) == [
        "Macro precision = 4/5 + 1/2 + 1 divided by 3 = 23/30 ≈0.767",
        "Micro precision = 7 divided by 7 + 3 = 7/10",
        "Weighted precision = 5 × 4/5 + 3 × 1/2 + 2 × 1 divided by 10 = 3/4",
        "Accuracy = 4 + 2 + 1 divided by 10 = 7/10",
    ]
    assert "for owl, there are no actual positives" in get_text(
        project.render_lesson(HEAD + format_body("metrics: typed"))
    )


@pytest.mark.parametrize("of", ["pets", "m", "coded"])
def test_the_script_for_predicted_classes_matches_the_page(project, of):
    text = HEAD.replace("bird", "'it''s \"ü\"'") + format_body(
        f"script: {{of: {of}, show: [f1, profit, mcc, lr_positive]}}"
    )
    figure = project.render_lesson(text).select_one("figure")
    command = [sys.executable, "-I", "-S", "-X", "utf8", project.out / "scripts" / "a-script.py"]
    assert (
        subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        == figure.select_one(".output").text
    )


def test_rows_show_predicted_classes_and_groups(project):
    pets, grouped = project.render_lesson(HEAD + format_body("rows: m", "rows: half")).select("figure")
    assert get_table_rows(pets)[4] == ["5", "cat", "dog"]
    assert get_table_rows(grouped)[5] == ["6", "b c", "negative", "0.5", "positive", "FP"]


def test_many_groups_become_a_table_and_a_dot_chart(project):
    recalls = [Fraction(hits, 8) for hits in (3, 7, 4, 6, 5)]
    rows = [f"1,{int(row < recall * 8)},f{fold}\n" for fold, recall in enumerate(recalls) for row in range(8)]
    project.write("s.csv", "actual,score,fold\n" + "".join(rows))
    head = "title: t\ndata: {d: {file: ../s.csv, columns: {group: fold}}}\nmeasures: {m: {data: d, threshold: 1}}\n"
    figure = project.render_lesson(
        head + format_body("compare: {of: m.groups, show: recall, interval: true}")
    ).select_one("figure")
    assert get_table_rows(figure)[:2] == [["f0", "8", "3/8 0.14 to 0.69"], ["f1", "8", "7/8 0.53 to 0.98"]]
    assert get_text(figure.tfoot).endswith("5/8")
    (start, low), *_, (end, high) = ((float(each["x"]), float(each.text)) for each in figure.select("text.quiet"))

    def read(x):
        return low + (float(x) - start) / (end - start) * (high - low)

    assert [read(dot["cx"]) for dot in figure.select(".dot")] == pytest.approx(recalls, abs=0.003)
    ends = re.match(r"M([\d.]+).*H([\d.]+)", figure.select_one(".threshold-line")["d"]).groups()
    assert list(map(read, ends)) == pytest.approx([0.137, 0.694], abs=0.003)


def test_compare_accepts_datasets_and_multiclass_measures(project):
    sets, classes = project.render_lesson(
        HEAD
        + format_body("compare: {of: d.groups, show: auc}", "compare: {of: [m, typed], show: [accuracy, micro.f1]}")
    ).select("figure")
    assert get_table_rows(sets) == [["a", "6", "3/4"], ["b c", "4", "1"]]
    assert get_table_rows(classes) == [["m", "10", "7/10", "7/10"], ["typed", "15", "4/5", "4/5"]]


def test_paired_shows_the_mcnemar_table(project):
    measures, sets, same = project.render_lesson(
        HEAD + format_body("paired: [half, rival]", "paired: [d, e]", "paired: [d, d]")
    ).select("figure")
    assert get_table_rows(measures) == [
        ["half is right", "4 both are right", "2 only half is right"],
        ["half is wrong", "3 only rival is right", "1 neither is right"],
    ]
    assert "5 rows of 10" in get_text(measures)
    assert [row[:2] for row in get_table_rows(sets)] == [["d", "5/6"], ["e", "41/48"]]
    assert [each.text for each in sets.tfoot.select("th, td")][:2] == ["Gap: d less e", "-1/48"]
    assert "includes zero" in get_text(sets)
    assert "no interval or p-value" in get_text(same)
    assert "signific" not in get_text(measures) + get_text(sets)


def test_a_column_reaches_the_site_only_where_it_is_shown(project):
    project.write("s.csv", "who,secret,region,actual,score\nann,hush,northland,1,0.9\nbob,hush,southland,0,0.2\n")
    project.render_lesson(
        "title: t\ndata: {d: {file: ../s.csv, columns: {id: who, group: region}}}\nmeasures: {m: {data: d, threshold: 0.5}}\n"
        + format_body("grid: m", "lab: d", "script: d", "roc: d", "quiz: {ask: a, answer: m.recall}")
    )
    published = "".join(path.read_text(encoding="utf-8") for path in project.out.rglob("*.*"))
    assert not re.findall(r"\b(?:hush|ann|bob|northland|southland)\b", published)


@pytest.mark.parametrize(
    ("scores", "flag", "is_error"),
    [
        ("[1, 2, 3, 4, 5, 6]", "", True),
        ("[1, 2, 3, 4, 5, 6]", ", flag: high", False),
        ("[1, 2, 3, 4, 5, 6]", ", flag: low", False),
        ("[1, 2, 5, 4, 3, 6]", "", False),
    ],
)
def test_inverted_scores_are_reported_and_never_flipped(project, scores, flag, is_error):
    text = f"title: t\ndata: {{d: {{actual: [1, 1, 1, 0, 0, 0], scores: {scores}{flag}}}}}\n" + format_body("x")
    if is_error:
        assert "`flag: low`" in project.get_single_error(text + "expect: [d.auc == 1]\n")
    else:
        assert (project.list_values(text)["d.auc"] == "1") == ("low" in flag)


@pytest.mark.parametrize("seed", range(6))
def test_flag_low_mirrors_negated_scores_in_tables_and_scripts(project, seed):
    rng = random.Random(seed)
    actual, scores = [1, 0, *(rng.randint(0, 1) for _ in range(10 + 30 * (seed % 2)))], []
    scores = [rng.randint(11, 39) / 4 for _ in actual]

    def get_numbers(sign, flag, extreme):
        text = (
            f"title: t\ndata: {{d: {{actual: {actual}, scores: {[sign * each for each in scores]}, flag: {flag}}}}}\n"
            f"rules:\n  r: {{data: d, choose: highest youden}}\n  s: {{data: d, require: recall >= 1/2, choose: {extreme} threshold}}\n"
        )
        page = project.render_lesson(
            text + format_body("rule: r", "sweep: d", "rows: r", "rows: s", "pairs: d", "metrics: r", "script: d")
        )
        script = project.out / "scripts" / "a-script.py"
        printed = subprocess.run(
            [sys.executable, "-I", "-S", script], capture_output=True, text=True, check=True
        ).stdout
        assert printed == page.select_one(".output").text
        texts = [get_text(each) for each in page.select("article td:not(.verdict), article th, .working, .output")]
        return [re.sub(r"-(?=\d)", "", each) for each in texts]

    assert get_numbers(1, "low", "lowest") == get_numbers(-1, "high", "highest")


def test_a_mean_of_counts_is_never_a_percentage(project):
    project.write("s.csv", "actual,score,g\n1,1,a\n0,1,a\n1,1,b\n0,0,b\n1,1,c\n0,0,c\n")
    head = "title: t\nformat: percent\ndata: {d: {file: ../s.csv, columns: {group: g}}}\nmeasures: {m: {data: d, threshold: 1}}\n"
    typed = "{{ mean(m.groups.*.fp) }} {{ sd(m.groups.*.fp) }} {{ mean(m.groups.*.fpr) }} {{ sd(m.groups.*.fpr) }}"
    assert "0.33 0.58 33.3% 57.7%" in get_text(project.render_lesson(head + format_body(f"x {typed}")))


def test_a_custom_metric_is_never_replaced_by_the_built_in_one(project):
    text = "title: t\nmetrics: {accuracy: tp / total}\nmeasures: {m: {classes: [a, b, c], counts: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}}\n"
    assert "m.macro.accuracy" in project.get_single_error(text + format_body("a {{ m.accuracy }}"))
    table = get_table_rows(
        project.render_lesson(text + format_body("compare: {of: [m], show: [accuracy]}")).select_one("table")
    )
    assert table[0][2:] == ["1/3"] * 3  # its three averages; the built-in accuracy is 1


def test_classes_are_paired_by_name(project):
    text = """title: t
data:
  a: {actual: [cat, dog, bird], predicted: [cat, cat, bird], classes: [cat, dog, bird]}
  b: {from: a, predicted: [cat, dog, bird], classes: [dog, cat, bird]}
measures: {m: {data: a}, n: {data: b}}
"""
    assert project.render_lesson(text + format_body("paired: [m.classes.cat, n.classes.cat]"))
    assert "different positive classes" in project.get_single_error(
        text + format_body("paired: [m.classes.cat, n.classes.dog]")
    )


@pytest.mark.parametrize(
    ("extra_yaml", "has_bins"),
    [
        ("# log cabins\nbody: [x]\n", False),
        ("body: ['Recycling bins need no calibration. See cabins.bins.']\n", False),
        ("body: ['x {{ d.bins.1.total }}']\n", True),
        ("values: {ece: d.groups.a.calibration_error}\nbody: [x]\n", True),
        ("body: [{details: {title: t, body: [{calibration: d}]}}]\n", True),
    ],
)
def test_values_lists_bins_only_for_a_lesson_that_uses_them(project, extra_yaml, has_bins):
    assert ("d.bins.1.total" in project.list_values(HEAD + extra_yaml)) == has_bins
