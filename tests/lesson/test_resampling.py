"""The bootstrap, against separate builds of each resample and against SciPy."""

import random
import re
import tracemalloc
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from project import format_body, get_text
from tallybook import limits
from tallybook.backends import workers
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.resampling import intervals, plan, resampler
from tallybook.stats.bootstrap import MultinomialSampler, compute_percentile_interval

SMALL = """\
title: Small
data:
  d: {actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0], scores: [12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]}
  e: {from: d, scores: [12, 3, 10, 9, 1, 7, 8, 5, 4, 2, 11, 6]}
measures:
  a: {data: d, threshold: 7}
  b: {data: e, threshold: 8}
"""
TWO_MODELS = """\
title: Two models
data:
  d: {file: /d.csv, columns: {group: group%s}, flag: high}
  e: {from: d, columns: {score: other}, flag: low}
measures:
  a: {data: d, threshold: 0.5}
  b: {data: e, threshold: 0.4}
"""


def make_rows(row_count, seed, digits=3):
    rng, rows = random.Random(seed), []
    for index in range(row_count):
        actual = int(rng.random() < 0.4)
        score, other = (round(min(0.99, max(0.01, rng.gauss(0.35 + 0.3 * actual, 0.2))), digits) for _ in range(2))
        rows.append({"actual": actual, "score": score, "other": round(1 - other, digits), "group": "ns"[index % 2]})
    return rows


def write_rows(project, rows):
    project.write("d.csv", "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]))


def render_values(project, lesson, *references):
    article = project.render_lesson(lesson + format_body(*(f"'{{{{ {each} }}}}'" for each in references))).article
    for note in article.select(".method"):
        note.decompose()
    return [get_text(paragraph) for paragraph in article.select("p")][: len(references)]


def render_intervals(project, lesson, *expressions):
    texts = render_values(project, lesson, *(f"{each} | interval(6)" for each in expressions))
    return [tuple(map(float, text.replace("−", "-").split(" to "))) for text in texts]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("has_weights", [False, True])
def test_a_resample_equals_a_separate_build_of_its_rows(project, seed, has_weights):
    rows = make_rows(12, seed, digits=1)
    for index, row in enumerate(rows):
        row |= {"key": 16**index, "w": 0.5 + index % 3}  # the sum of `key` spells each row's multiplicity in base 16
    write_rows(project, rows)
    expressions = ["a.f1 - b.f1", "a.groups.n.mcc", "d.average_precision", "e.auc", "d.brier", "best.threshold"]
    expressions += ["best.f1", "d.groups.s.auc", "gap * 2", "a.loss"]
    expressions += [] if has_weights else ["d.top.3.precision", "a.vs.b.wins"]
    lesson = (TWO_MODELS % (", weight: w" * has_weights)).replace(
        "measures:", "  plain: {file: /d.csv, flag: high}\nmeasures:"
    )
    lesson += "rules: {best: {data: d, choose: highest f1}}\nvalues: {gap: a.recall - d.prevalence}\n"
    lesson += "metrics: {loss: fp / d.negatives}\n"
    columns = "".join(f"      c{index}: '{expression}'\n" for index, expression in enumerate(expressions))
    table = f"tables:\n  boot:\n    resample: d\n    iterations: 3\n    columns:\n{columns}      key: sum(plain.columns.key)\n"
    references = [f"boot.rows.{row}.c{index} | decimal(9)" for row in (1, 2, 3) for index in range(len(expressions))]
    texts = render_values(
        project, lesson + table, *references, *(f"boot.rows.{row}.key | unreduced" for row in (1, 2, 3))
    )
    for number, key in enumerate(texts[-3:]):
        multiplicities = [int(re.sub(r"\D", "", key)) // 16**index % 16 for index in range(12)]
        assert sum(multiplicities) == 12 and max(multiplicities) > 1
        write_rows(project, [row for row, count in zip(rows, multiplicities, strict=True) for _ in range(count)])
        actual = texts[number * len(expressions) : (number + 1) * len(expressions)]
        defined = [(each, text) for each, text in zip(expressions, actual, strict=True) if text != "undefined"]
        assert len(defined) > len(expressions) - 4
        expected = render_values(project, lesson, *(f"{each} | decimal(9)" for each, _ in defined))
        assert [text for _, text in defined] == expected


def test_a_resample_of_class_scores_equals_a_separate_build(project):
    rng, rows = random.Random(3), []
    for index in range(12):
        first, second = rng.randint(1, 4), rng.randint(1, 4)
        scores = {"p_x": first / 10, "p_y": second / 10, "p_z": (10 - first - second) / 10}
        rows.append({"actual": "xyz"[index % 3], **scores, "key": 16**index})
    write_rows(project, rows)
    lesson = (
        "title: T\ndata: {d: {file: /d.csv, columns: {scores: p_*}, classes: [x, y, z]}}\nmeasures: {m: {data: d}}\n"
    )
    expressions = ["d.macro.auc", "d.log_loss", "d.brier", "d.pairwise_auc", "d.top.2.accuracy", "d.classes.y.auc"]
    expressions += ["d.confidence.calibration_error", "m.quadratic_kappa", "m.weighted.recall"]
    columns = ", ".join(f"c{index}: {expression}" for index, expression in enumerate(expressions))
    table = f"tables: {{t: {{resample: d, stratify: true, iterations: 2, columns: {{{columns}}}}}, "
    table += "keys: {resample: d, stratify: true, iterations: 2, columns: {key: sum(d.columns.key)}}}\n"
    cells = (f"t.rows.2.c{index} | decimal(9)" for index in range(len(expressions)))
    *actual, key = render_values(project, lesson + table, *cells, "keys.rows.2.key")
    multiplicities = [int(re.sub(r"\D", "", key)) // 16**index % 16 for index in range(12)]
    write_rows(project, [row for row, count in zip(rows, multiplicities, strict=True) for _ in range(count)])
    assert actual == render_values(project, lesson, *(f"{each} | decimal(9)" for each in expressions))
    figure = project.render_lesson(lesson + format_body("compare: {of: d, show: [brier], interval: true}")).figure
    assert "percentile bootstrap" in get_text(figure)


@pytest.mark.parametrize("row_count", [150, 2_500])
def test_a_multiclass_interval_agrees_with_scipy(project, row_count):
    rng = np.random.default_rng(1)
    actual = rng.integers(0, 3, row_count)
    predicted = np.where(rng.random(row_count) < 0.6, actual, rng.choice(3, row_count, p=[0.6, 0.3, 0.1]))
    write_rows(project, [{"actual": "xyz"[a], "guess": "xyz"[p]} for a, p in zip(actual, predicted, strict=True)])
    lesson = "title: T\ndata: {d: {file: /d.csv, columns: {predicted: guess}}}\nmeasures: {m: {data: d}}\n"
    options = {"paired": True, "vectorized": False, "method": "percentile", "n_resamples": 600, "rng": 1}
    expected = stats.bootstrap((actual, predicted), metrics.cohen_kappa_score, **options)
    (interval,) = render_intervals(project, lesson, "m.kappa")
    assert interval == pytest.approx(tuple(expected.confidence_interval), abs=0.45 * expected.standard_error)


@pytest.mark.parametrize("row_count", [300, 5_000])
def test_intervals_agree_with_scipy(project, row_count):
    rows = make_rows(row_count, 7)
    write_rows(project, rows)
    actual, score, other = (np.array([row[name] for row in rows]) for name in ("actual", "score", "other"))

    def compute_f1(labels, predicted):
        return 2 * (labels * predicted).sum() / (labels.sum() + predicted.sum())

    oracles = {
        "a.f1 - b.f1": lambda y, s, o: compute_f1(y, s >= 0.5) - compute_f1(y, o <= 0.4),
        "d.average_precision": lambda y, s, _: metrics.average_precision_score(y, s),
    }
    for interval, oracle in zip(render_intervals(project, TWO_MODELS % "", *oracles), oracles.values(), strict=True):
        options = {"paired": True, "vectorized": False, "method": "percentile", "n_resamples": 600, "rng": 1}
        expected = stats.bootstrap((actual, score, other), oracle, **options)
        assert interval == pytest.approx(tuple(expected.confidence_interval), abs=0.45 * expected.standard_error)


def test_unrelated_samples_are_independent_and_shared_rows_are_paired(project):
    counts = "{counts: {tp: 60, fp: 15, fn: 40, tn: 85}}"
    lesson = f"title: T\nmeasures:\n  a: {counts}\n  b: {counts}\n"
    ((low, high),) = render_intervals(project, lesson, "a.accuracy - b.accuracy")
    margin = 1.96 * (2 * 0.725 * 0.275 / 200) ** 0.5
    assert (low, high) == pytest.approx((-margin, margin), abs=0.012)
    assert render_values(project, SMALL + "  c: {data: d, threshold: 7}\n", "a.f1 - c.f1 | interval") == ["undefined"]


def test_stacked_models_are_paired_by_id(project):
    rows = [row | {"id": f"r{index}"} for index, row in enumerate(make_rows(60, 3))]
    write_rows(project, rows)
    expected = render_intervals(project, TWO_MODELS % "", "a.f1 - b.f1")
    second = [row | {"score": row["other"], "model": "new"} for row in reversed(rows)]
    write_rows(project, [row | {"model": "old"} for row in rows] + second)
    stacked = (TWO_MODELS % ", id: id").replace("flag: high", "where: {model: old}")
    stacked = stacked.replace(
        "from: d, columns: {score: other}", "file: /d.csv, columns: {id: id}, where: {model: new}"
    )
    assert render_intervals(project, stacked, "a.f1 - b.f1") == expected


@pytest.mark.parametrize("row_count", [80, 4_000])
def test_counts_and_row_order_change_no_interval(project, row_count):
    rows, expressions = make_rows(row_count, 5, digits=1), ["a.f1 - b.f1", "d.average_precision"]
    write_rows(project, rows)
    expected = render_intervals(project, TWO_MODELS % "", *expressions)
    counts = Counter(tuple(row.items()) for row in reversed(rows))
    write_rows(project, [dict(row) | {"n": count} for row, count in counts.items()])
    assert render_intervals(project, TWO_MODELS % ", count: n", *expressions) == expected


def test_an_interval_equals_the_quantiles_of_its_table(project):
    table = "tables: {boot: {resample: d, columns: {area: e.mean_score, gap: a.accuracy - b.accuracy}}}\n"
    quantiles = (f"quantile(boot.gap, {each}) | decimal(6)" for each in (0.025, 0.975))
    expected = tuple(float(text.replace("−", "-")) for text in render_values(project, SMALL + table, *quantiles))
    assert render_intervals(project, SMALL, "a.accuracy - b.accuracy") == [expected]


def test_draws_are_pinned():
    assert MultinomialSampler(np.array([3, 1, 2, 4]), "a").draw_counts().tolist() == [0, 0, 3, 7]
    assert MultinomialSampler(np.array([3_000, 1_000, 2_000, 4_000]), "a").draw_counts().tolist() == [
        2981,
        1029,
        2007,
        3983,
    ]


def test_draws_depend_on_the_name_and_seed_but_not_on_workers(project, monkeypatch):
    lesson = (
        SMALL
        + "tables: {boot: {resample: d, iterations: 50, columns: {tp: a.tp}}}\nbody: ['{{ sum(boot.tp) }} {{ sd(boot.tp) }}']\n"
    )

    def build_texts():
        project.build_successfully()
        return [get_text(project.parse_page(f"lessons/{name}.html").article.p) for name in "abc"]

    for name, extra in (("1-a", ""), ("2-b", ""), ("3-c", "seed: 1\n")):
        project.write_lesson(lesson + extra, name)
    expected = build_texts()
    assert expected[0] == "164 ≈1.578" and len(set(expected)) == 3
    for path in (project.content / "lessons").iterdir():
        path.write_text(path.read_text() + "# changed\n")
    monkeypatch.setattr(workers, "_choose_worker_count", lambda *_: 2)
    assert build_texts() == expected


def test_stratified_and_grouped_draws(project):
    data = "title: T\ndata: {d: {actual: [1, 0, 0, 1, 1, 0, 0], scores: [7, 6, 5, 4, 3, 2, 1], groups: [x, x, x, y, y, z, z]}}\n"
    tables = "tables:\n  s: {resample: d, stratify: true, columns: {p: d.positives, m: d.mean_score}, iterations: 60}\n"
    tables += "  g: {resample: d.groups, iterations: 300, columns: {n: d.total}}\n"
    references = ["min(s.p)", "max(s.p)", "sd(s.m) > 0", "min(g.n)", "max(g.n)"]
    assert render_values(project, data + tables, *references) == ["3", "3", "1", "6", "9"]


def test_unretrieved_positives_are_resampled(project):
    data = "title: T\ndata: {run: {actual: [1, 1, 0, 1, 0], ranked: true, unretrieved: 5}}\n"
    table = "tables: {t: {resample: run, iterations: 400, columns: {n: run.total, ap: run.average_precision, p: run.positives}}}\n"
    total, deviation, largest = render_values(
        project, data + table, "max(t.n)", "sd(t.p) | decimal", "median(t.ap) < 0.5"
    )
    assert (total, largest) == ("10", "1")
    assert float(deviation) == pytest.approx((10 * 0.8 * 0.2) ** 0.5, abs=0.15)


def test_a_top_cutoff_with_ties_has_a_bootstrap_interval(project):
    write_rows(project, make_rows(200, 6, digits=1))
    lesson = TWO_MODELS % "" + "tables: {t: {resample: d, columns: {p: d.top.50.precision}}}\n"
    references = ["d.top.50.tp | fraction", *(f"quantile(t.p, {each}) | decimal(6)" for each in (0.025, 0.975))]
    tp, *expected = render_values(project, lesson, *references)
    assert "/" in tp
    assert render_intervals(project, TWO_MODELS % "", "d.top.50.precision") == [tuple(map(float, expected))]


def test_undefined_resamples_widen_the_interval_and_then_void_it():
    values = [Fraction(index) for index in range(2000)]
    assert compute_percentile_interval(values) == pytest.approx(tuple(np.quantile(range(2000), [0.025, 0.975])))
    with_undefined = values[:1951] + [Undefined("zero")] * 49
    low = np.quantile([-1e9] * 49 + list(range(1951)), 0.025)
    high = np.quantile(list(range(1951)) + [1e9] * 49, 0.975)
    assert compute_percentile_interval(with_undefined) == pytest.approx((low, high))
    assert compute_percentile_interval(values[:1950] + [Undefined("zero")] * 50).details == {"count": 50, "total": 2000}


def test_the_page_names_the_method_and_its_caveats(project):
    lesson = SMALL + "  few: {data: d, threshold: 12}\n"
    blocks = [
        "F1 is {{ a.f1 | interval }}.",
        "MCC is {{ few.mcc | interval }}.",
        "Recall is {{ a.recall | interval }}.",
    ]
    article = project.render_lesson(
        lesson + format_body(*blocks, "metrics: {of: a, show: [recall, f1], interval: true}")
    ).article
    bootstrap, undefined, wilson = map(get_text, article.select("p")[:3])
    assert "percentile bootstrap" in bootstrap and "only 12 rows" in bootstrap
    assert re.search(r"MCC is undefined\..*undefined in \d{3} of 2,?000 resamples", undefined)
    assert "bootstrap" not in wilson
    figure = get_text(article.figure)
    assert (
        "Recall: 95% interval by Wilson’s method" in figure and "F1: 95% interval by the percentile bootstrap" in figure
    )
    assert bootstrap.removeprefix("F1 is ").partition(". ")[0] in figure


def test_weights_use_the_bootstrap(project):
    rows = [row | {"w": 1.0} for row in make_rows(400, 2)]
    write_rows(project, rows)
    wilson = render_intervals(project, TWO_MODELS % "", "a.recall")
    weighted = render_intervals(project, TWO_MODELS % ", weight: w", "a.recall")
    assert weighted != wilson and weighted[0] == pytest.approx(wilson[0], abs=0.02)


def test_table_cells_have_intervals(project):
    write_rows(project, make_rows(200, 4))
    lesson = TWO_MODELS % "" + "tables: {t: {for: {g: a.groups}, columns: {f1: g.f1, twice: 2 * f1}}}\n"
    cell, direct = render_intervals(project, lesson, "t.rows.n.twice", "a.groups.n.f1")
    assert cell == pytest.approx([2 * end for end in direct], abs=2e-6)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("values: {x: 2}\nbody: ['{{ x | interval }}']", "does not come from rows or typed counts"),
        (
            "  r: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 91%}}\nbody: ['{{ r.f1 | interval }}']",
            "expected counts",
        ),
        (
            "tables: {t: {resample: d, iterations: 5, columns: {x: a.tp}}}\nbody: ['{{ mean(t.x) | interval }}']",
            "cannot be resampled again",
        ),
        ("tables: {t: {resample: d, iterations: 0, columns: {x: a.tp}}}\nbody: [x]", "`iterations` must be from 1"),
        ("tables: {t: {resample: d.groups, columns: {x: a.tp}}}\nbody: [x]", "has no groups"),
        ("tables: {t: {resample: d, columns: {x: 2}}}\nbody: [x]", "no column uses the rows of `d`"),
        ("tables: {t: {resample: a, columns: {x: a.tp}}}\nbody: [x]", "needs a dataset"),
        ("tables: {t: {for: {x: [1]}, stratify: true}}\nbody: [x]", "without `resample`"),
    ],
)
def test_invalid_resampling_is_a_located_error(project, keys, expected):
    stderr = project.get_single_error(SMALL + keys + "\n")
    assert expected in stderr and re.search(r"a\.yaml:(8|9):", stderr)


def test_part_of_a_counted_row_cannot_be_resampled_with_the_whole(project):
    data = "title: T\ndata:\n  d: {actual: [1, 0], scores: [2, 1], counts: [30, 30]}\n  few: {from: d, sample: 9}\n"
    assert "different counts" in project.get_single_error(
        data + "body: ['{{ d.mean_score - few.mean_score | interval }}']\n"
    )


def test_resampling_cannot_sweep_test_rows(project):
    lesson = """\
title: T
data:
  val: {role: validation, actual: [1, 0, 1, 0], scores: [.9, .6, .7, .2]}
  test: {role: test, actual: [1, 0, 1, 0], scores: [.8, .3, .5, .75]}
rules: {pick: {data: val, choose: highest f1}}
measures: {final: {data: test, threshold: pick}}
tables: {t: {resample: %s, iterations: 20, columns: {x: final.accuracy}}}
body: ['{{ max(t.x) }}']
"""
    assert "test rows" in project.get_single_error(lesson % "val")
    assert not project.render_lesson(lesson % "test").select(".stamp")
    assert project.render_lesson(lesson % "val, peek: true").select(".stamp")


def test_work_past_the_limit_is_rejected_before_any_draw(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RESAMPLED_ROWS", 1000)
    monkeypatch.delattr(resampler, "track_progress")
    assert "past the limit of 1,000" in project.get_single_error(SMALL + "body: ['{{ a.f1 | interval }}']\n")


def test_memory_does_not_grow_with_the_number_of_resamples(project):
    write_rows(project, make_rows(5_000, 1, digits=6))

    def measure_peak(iteration_count):
        table = (
            f"tables: {{t: {{resample: d, iterations: {iteration_count}, columns: {{x: d.brier, y: a.vs.b.wins}}}}}}\n"
        )
        tracemalloc.start()
        render_values(project, TWO_MODELS % "" + table, "mean(t.x)")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    measure_peak(1)
    assert measure_peak(100) - measure_peak(5) < 1_000_000  # one resample's counts are 40 kB


def test_a_paragraph_has_one_caveat_for_its_smallest_sample(project):
    head = "title: A\nmeasures:\n  a: {counts: {tp: 9, fn: 5, fp: 7, tn: 9}}\n  b: {counts: {tp: 6, fn: 3, fp: 4, tn: 7}}\n"
    note = project.render_markdown("{{ a.f1 | interval }} and {{ b.f1 | interval }}", head).select_one(".method")
    assert re.findall(r"only (\d+) rows", get_text(note)) == ["20"]


def test_direct_class_metrics_equal_those_of_rebuilt_datasets(project, monkeypatch):
    rng = random.Random(2)
    scores = [{f"p_{name}": round(rng.random(), 2) for name in "xyz"} for _ in range(2_100)]
    write_rows(project, [{"actual": rng.choice("xxyzzz"), **row} for row in scores])
    lesson = "title: T\ndata: {d: {file: /d.csv, columns: {scores: p_*}}}\ntables: {t: {resample: d, iterations: 5, "
    lesson += "columns: {a: d.macro.auc, b: d.macro.average_precision, c: d.classes.y.auc}}}\n"
    cells = [f"t.rows.{row}.{column} | decimal(9)" for row in (1, 5) for column in "abc"]
    actual = render_values(project, lesson, *cells)
    monkeypatch.setattr(plan, "MAX_PURE_PYTHON_SIZE", 10**6)
    assert actual == render_values(project, lesson + "# not cached\n", *cells)
    assert len(set(actual)) == len(cells)


def test_values_computes_no_interval(project, monkeypatch):
    monkeypatch.setattr(intervals, "evaluate_resamples", lambda *_: pytest.fail("`values` prints no interval"))
    definitions = "  m: {classes: [x, y, z], counts: [[5, 1, 2], [3, 7, 1], [0, 2, 4]]}\n"
    definitions += "tables: {t: {for: {k: [1, 2]}, columns: {gap: k * (a.f1 - b.f1)}}}\n"
    subjects = (("metrics", "a"), ("metrics", "m"), ("compare", "[a, b]"), ("compare", "[d, e]"), ("table", "t"))
    blocks = [f"{kind}: {{of: {subject}, interval: true}}" for kind, subject in (*subjects, ("chart", "t"))]
    assert "a.f1" in project.list_values(SMALL + definitions + format_body(*blocks, "It is {{ a.f1 | interval }}."))
