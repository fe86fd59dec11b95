"""One lesson for each feature, at a usual size multiplied by `scale`, for timing every command."""

import json
import random

import pandas as pd
from inputs import write_file

USUAL_ROW_COUNT = 10_000
DATA = "d: {file: ../rows.csv}"
MEASURE = "measures: {m: {data: d, threshold: 0.5}}"
CLASS_MEASURE = "measures: {m: {data: d}}"


def write_data_files(directory, scale, seed):
    rng, rows = random.Random(seed), []
    for index in range(USUAL_ROW_COUNT * scale):
        score, truth = round(rng.random(), 6), rng.choice("abcd")
        odds = {name: rng.random() + (name == truth) / 2 for name in "abcd"}
        tags = [name for name in "abcd" if name == truth or rng.random() < 0.2]
        rows.append(
            {"actual": int(rng.random() < score), "score": score, "other": round((score + rng.random()) / 2, 6)}
            | {"site": f"s{rng.randrange(8)}", "query": f"q{index // 200}"}
            | {"mass": round(rng.uniform(0.1, 3), 3), "copies": rng.randint(1, 9)}
            | {"truth": truth, "guess": rng.choice([truth, truth, *odds, "unsure"])}
            | {"tags": "|".join(tags), "guessed_tags": "|".join(tags[rng.randrange(2) :] or "a")}
            | {f"p_{name}": each / sum(odds.values()) for name, each in odds.items()}
        )
    directory.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame(rows)
    table.to_csv(directory / "rows.csv", index=False)
    table.to_parquet(directory / "rows.parquet")
    table[["actual", "score"]].to_excel(directory / "rows.xlsx", index=False)
    verdicts = ({"gold": row["truth"], "verdict": {"label": row["guess"], "p": row["score"]}} for row in rows)
    write_file(directory / "rows.jsonl", "".join(json.dumps(verdict) + "\n" for verdict in verdicts))
    entry = "@article{{key{0}, author = {{Author{0}, A.}}, title = {{Title {0}}}, journal = {{J}}, year = 2000}}\n"
    write_file(directory / "works.bib", "".join(map(entry.format, range(300 * scale))))


def format_lesson(data, definitions, *blocks):
    """Every lesson has a quiz to export, and a sentence for `edit_source` to reword."""
    quiz = "quiz: {ask: [grid: m, Which accuracy], answer: m.accuracy}" if "multilabel" not in data else None
    blocks = (*blocks, quiz or "quiz: {ask: Which accuracy, answer: m.accuracy}", "Recall is a proportion.")
    return f"title: Feature\ndata: {{{data}}}\n{definitions}\nbody:\n" + "".join(f"  - {block}\n" for block in blocks)


def list_lessons(scale):
    """Return each case's lesson, by a name that states its usual size."""
    curves = "roc: {of: d, hull: true}", "pr: {of: d, interpolated: true}"
    cutoff = "values: {cutoff: 0.5}\nmeasures: {m: {data: d, threshold: cutoff}}"
    return {
        "a table and chart of 500 rows": format_lesson(
            DATA,
            f"{cutoff}\ntables: {{t: {{for: {{cutoff: {{from: 0, to: 1, step: {0.002 / scale:f}}}}}, "
            "columns: {f1: m.f1, dprime: probit(m.recall) - probit(m.fpr)}}}",
            "table: t",
            "chart: {of: t, y: [f1, dprime]}",
        ),
        "a slider of 21 stops": format_lesson(
            DATA,
            cutoff,
            f"slider: {{vary: cutoff, try: {{from: 0, to: 1, step: {0.05 / scale:f}}}, body: [grid: m, roc: m]}}",
        ),
        "10 variants with random values": format_lesson(
            "pool: {file: ../rows.csv}, d: {from: pool, sample: 12}",
            f"variants: {10 * scale}\n" + cutoff.replace("0.5", "{random: [0.3, 0.4, 0.5]}"),
            "rows: d",
        ),
        "30 citations": format_lesson(
            DATA, f"bibliography: /works.bib\n{MEASURE}", *(f"See [@key{index}]." for index in range(30 * scale))
        ),
        "a histogram and quantiles": format_lesson(
            DATA, MEASURE, "chart: d.columns.other", "It is {{ quantile(d.columns.other, 0.9) }}."
        ),
        "a hull and panels": format_lesson(DATA, MEASURE, f"panels: [{', '.join(curves)}]"),
        "counts": format_lesson("d: {file: ../rows.csv, columns: {count: copies}}", MEASURE, *curves, "lab: d"),
        "weights": format_lesson(
            "d: {file: ../rows.csv, columns: {weight: mass}}", MEASURE, *curves, "metrics: {of: m, interval: true}"
        ),
        "an interval of a gap": format_lesson(
            DATA + ", e: {from: d, columns: {score: other}}",
            MEASURE,
            "It is {{ d.average_precision - e.average_precision | interval }}.",
        ),
        "a `resample` table": format_lesson(
            DATA,
            MEASURE + "\ntables: {t: {resample: d, columns: {f1: m.f1, auc: d.auc}}}",
            "chart: {of: t, type: histogram, x: auc}",
        ),
        "eight groups": format_lesson("d: {file: ../rows.csv, columns: {group: site}}", MEASURE, "compare: m.groups"),
        "ranked lists": format_lesson(
            "d: {file: ../rows.csv, columns: {group: query}}",
            MEASURE,
            "It is {{ mean(d.groups.*.top.10.precision) }} and {{ mean(d.groups.*.average_precision) }}.",
        ),
        "class scores": format_lesson(
            "d: {file: ../rows.csv, columns: {actual: truth, scores: p_*}}",
            CLASS_MEASURE,
            "roc: d.classes",
            "calibration: d.confidence",
            "metrics: {of: m, interval: true}",
            "It is {{ d.macro.auc | interval }}.",
        ),
        "abstentions in nested JSON": format_lesson(
            "d: {file: ../rows.jsonl, columns: {actual: gold, predicted: verdict.label, confidence: verdict.p}, "
            "abstain: [unsure]}",
            CLASS_MEASURE,
            "calibration: d.confidence",
        ),
        "label sets": format_lesson(
            'd: {file: ../rows.csv, columns: {actual: tags, predicted: guessed_tags}, multilabel: "|"}',
            CLASS_MEASURE,
            "metrics: m",
        ),
        "Parquet": format_lesson("d: {file: ../rows.parquet}", MEASURE, "roc: d"),
        "a workbook": format_lesson("d: {file: ../rows.xlsx}", MEASURE, "roc: d"),
    }
