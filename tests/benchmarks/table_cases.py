"""Lessons that time tables and vectors, each against the same lesson without them."""

HEAD = """\
title: Tables
data: {d: {file: ../wide.csv}}
values: {prior: 1%, cutoff: 0.5, level: 0}
rules: {best: {data: d, require: recall >= level, choose: highest precision}}
measures:
  screen: {rates: {prevalence: prior, sensitivity: 90%, specificity: 91%}}
  m: {data: d, threshold: cutoff}
"""
BASELINE = HEAD + "body: [grid: m]\n"
THOUSAND_STEPS = "{from: 0.001, to: 1, step: 0.001}"


def format_table_lesson(variable, series, columns):
    return (
        f"{HEAD}tables: {{t: {{for: {{{variable}: {series}}}, columns: {{{columns}}}}}}}\nbody: [grid: m, table: t]\n"
    )


# Sorting a million rows for each threshold would miss the target many times over.
CASES = {
    "1,000 prevalences": (format_table_lesson("prior", THOUSAND_STEPS, "ppv: screen.ppv, npv: screen.npv"), "0.2 s"),
    "1,000 thresholds": (format_table_lesson("cutoff", THOUSAND_STEPS, "p: m.precision, r: m.recall"), "0.2 s"),
    "1,000 normal densities": (format_table_lesson("x", THOUSAND_STEPS, "density: normal_pdf(x - 1)"), "0.2 s"),
    "1,000 entropies": (format_table_lesson("x", THOUSAND_STEPS, "bits: -x * log2(x), odds: exp(x)"), "0.2 s"),
    "1,000 choices of a rule": (format_table_lesson("level", THOUSAND_STEPS, "p: best.precision"), "0.2 s"),
    "eleven-point precision": (format_table_lesson("level", "{from: 0, to: 1, step: 0.1}", "p: best.precision"), ""),
    "five reductions of a data column": (
        HEAD + "body:\n  - grid: m\n  - a {{ mean(d.columns.other) }} {{ sd(d.columns.other) }} "
        "{{ median(d.columns.other) }} {{ quantile(d.columns.other, 0.9) }} {{ mean(d.columns.other > 0.5) }}\n",
        "",
    ),
}
