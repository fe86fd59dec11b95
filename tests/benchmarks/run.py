"""Times Tallybook beside its peers, and prints Markdown tables. Needs the `benchmark` extra."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import bootstrap_peer
import class_scores_peer
import feature_cases
import inputs
import preview_cases
import slider_steps
import table_cases
import weights_peer
from markdown_conversion import convert_lesson
from timing import ENVIRONMENT, Case, edit_source, find_executable, measure_cases, measure_reload_latency

TALLYBOOK = find_executable("tallybook")
LARGE_LESSON_BLOCKS = ("rule", "grid", "roc", "pr", "lab")


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*headings):
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))


def make_cold_build(directory, command=(TALLYBOOK, "build"), keep_templates=False):
    def clear_caches():
        for name in ("_site", ".tallybook-cache", "public", "resources", "cache", "site", ".cache"):
            shutil.rmtree(directory / name, ignore_errors=True)
        for compiled in () if keep_templates else Path(ENVIRONMENT["TMPDIR"]).glob("_jinja2-cache-*"):
            shutil.rmtree(compiled)

    return Case(command, directory, clear_caches)


def make_rebuild(directory, source, command=(TALLYBOOK, "build")):
    return Case(command, directory, lambda: edit_source(source))


def make_peer(directory, name, argument, python=sys.executable):
    return Case((python, Path(__file__).parent / f"{name}_peer.py", argument), directory)


def measure_cold_build(directory, run_count):
    return measure_cases(run_count, make_cold_build(directory))[0]


def compare_cases(run_count, tallybook_case, peer_case):
    """Return both measurements and their ratio."""
    tallybook_result, peer_result = measure_cases(run_count, tallybook_case, peer_case)
    return tallybook_result, peer_result, format_ratio(tallybook_result, peer_result)


def format_ratio(result, peer_result):
    return f"{result.seconds / peer_result.seconds:.2f}"


def format_largest_page_size(directory):
    return f"{max(path.stat().st_size for path in (directory / '_site' / 'lessons').iterdir()) / 1000:.0f} kB"


def write_course(work_directory, options, lesson_count):
    pages = [inputs.Page(options.seed, number) for number in range(1, lesson_count + 1)]
    inputs.write_tallybook_site(work_directory / f"ours{lesson_count}", pages)
    middle = lesson_count // 2 + 1
    return (
        work_directory / f"ours{lesson_count}",
        pages,
        work_directory / f"ours{lesson_count}" / "content" / "lessons" / f"{middle}-page{middle}.yaml",
    )


def benchmark_peers(work_directory, options):
    site_directory, pages, source = write_course(work_directory, options, 1000)
    hugo, zensical, run_count = work_directory / "hugo", work_directory / "zensical", options.runs
    inputs.write_hugo_site(hugo, pages)
    inputs.write_zensical_site(zensical, pages)
    hugo_command = (find_executable("hugo"), "--cacheDir", str(hugo / "cache"))
    hugo_source, zensical_source = (next(site.rglob("page501.md")) for site in (hugo, zensical))
    zensical_command = (find_executable("zensical"), "build")
    print_header("1,000 pages", "Tallybook", "Hugo", "ratio", "target", "Zensical")
    cold_builds = make_cold_build(site_directory), make_cold_build(hugo, hugo_command)
    zensical_result = measure_cases(1, make_cold_build(zensical, zensical_command))
    print_row("cold build", *compare_cases(run_count, *cold_builds), 0.4, *zensical_result)
    rebuilds = make_rebuild(site_directory, source), make_rebuild(hugo, hugo_source, hugo_command)
    zensical_result = measure_cases(1, make_rebuild(zensical, zensical_source, zensical_command))
    print_row("build after one edit", *compare_cases(run_count, *rebuilds), 0.1, *zensical_result)
    latencies = (
        measure_reload_latency((TALLYBOOK, "serve"), site_directory, source, "lessons/page501.html", run_count),
        measure_reload_latency((*hugo_command, "server"), hugo, hugo_source, "lessons/page501/", run_count),
    )
    print_row("`serve`, save to new page", *latencies, format_ratio(*latencies), 0.3, "")
    print_header("1,000 pages", "Tallybook", "in edits")
    (one_edit,) = measure_cases(run_count, rebuilds[0])
    for name, number in (("at the end", 2000), ("at the start", 0)):
        extra_lesson = source.with_name(f"{number}-extra.yaml")

        def toggle_lesson(extra_lesson=extra_lesson):
            extra_lesson.unlink() if extra_lesson.exists() else inputs.write_file(extra_lesson, pages[0].to_lesson())

        (result,) = measure_cases(2 * run_count, Case((TALLYBOOK, "build"), site_directory, toggle_lesson))
        print_row(f"add or delete a lesson {name}", result, f"{result.seconds / one_edit.seconds:.1f}")


def benchmark_lessons(work_directory, options):
    print_header(
        "lessons",
        "cold `build`",
        "after one edit",
        "`check`",
        "`values`",
        "`serve`",
        "cold, with search",
        "largest page",
    )
    for lesson_count in (1, 10, 1000, 10_000):
        site_directory, _, source = write_course(work_directory, options, lesson_count)
        run_count = 1 if lesson_count > 1000 else options.runs
        commands = (Case((TALLYBOOK, name), site_directory) for name in ("check", "values"))
        results = measure_cases(
            run_count, make_cold_build(site_directory), make_rebuild(site_directory, source), *commands
        )
        results.append(
            measure_reload_latency(
                (TALLYBOOK, "serve"), site_directory, source, f"lessons/page{lesson_count // 2 + 1}.html", 1
            )
        )
        inputs.write_file(site_directory / "content" / "site.yaml", "search: true\n")
        print_row(
            f"{lesson_count:,}",
            *results,
            measure_cold_build(site_directory, run_count),
            format_largest_page_size(site_directory),
        )


def benchmark_rows(work_directory, options):
    print_header(
        "rows", "Tallybook", "Polars with rapidstats", "ratio", "with templates kept", "target", "`values`", "page"
    )
    content_directory, run_count = work_directory / "content", options.runs
    inputs.write_file(content_directory / "lessons" / "scores.yaml", inputs.make_csv_lesson(LARGE_LESSON_BLOCKS))
    for row_count, quoted, target in ((1000, False, ""), (10**6, False, 0.5), (10**6, True, 0.5), (10**7, False, 0.5)):
        inputs.write_scores_csv(content_directory / "scores.csv", row_count, options.seed, quoted=quoted)
        first_build, later_build, peer_result, values = measure_cases(
            run_count,
            make_cold_build(work_directory),
            make_cold_build(work_directory, keep_templates=True),
            make_peer(content_directory, "polars", "scores.csv", options.polars_python),
            Case((TALLYBOOK, "values"), work_directory),
        )
        name = f"{row_count:,}" + ", quoted as R writes them" * quoted
        ratios = format_ratio(first_build, peer_result), format_ratio(later_build, peer_result)
        print_row(name, first_build, peer_result, *ratios, target, values, format_largest_page_size(work_directory))


def benchmark_kinds(work_directory, options):
    print_header("1,000,000 rows", "Tallybook", "pandas and scikit-learn", "ratio", "target")
    inputs.write_wide_csv(work_directory / "content" / "wide.csv", 10**6, options.seed)
    for name, lesson in inputs.LESSONS_BY_KIND.items():
        inputs.write_file(work_directory / "content" / "lessons" / "scores.yaml", f"title: Scores\n{lesson}\n")
        peer = make_peer(work_directory / "content", "pandas", name)
        print_row(name.replace("_", " "), *compare_cases(options.runs, make_cold_build(work_directory), peer), 0.5)


def benchmark_class_scores(work_directory, options):
    print_header("1,000,000 rows", "Tallybook", "pandas and scikit-learn", "ratio", "target")
    content_directory = work_directory / "content"
    class_scores_peer.write_class_scores_csv(content_directory / "jobs.csv", 10**6, options.seed)
    inputs.write_file(content_directory / "lessons" / "jobs.yaml", class_scores_peer.LESSON)
    peer = make_peer(content_directory, "class_scores", "jobs.csv")
    print_row("scores of four classes", *compare_cases(options.runs, make_cold_build(work_directory), peer), 0.4)


def benchmark_bootstrap(work_directory, options):
    print_header("rows", "interval of", "Tallybook", "SciPy and scikit-learn", "ratio", "target")
    content_directory = work_directory / "content"
    for row_count, target in ((1_000, 0.25), (100_000, 0.1), (1_000_000, None)):
        inputs.write_scores_csv(content_directory / "scores.csv", row_count, options.seed)
        for expression in ("half.recall", "half.f1", *["d.average_precision"] * bool(target)):
            inputs.write_file(content_directory / "lessons" / "interval.yaml", bootstrap_peer.LESSON % expression)
            result, comparison = measure_cold_build(work_directory, options.runs), ("", "", "")
            if expression == "d.average_precision":
                (peer_result,) = measure_cases(1, make_peer(content_directory, "bootstrap", "scores.csv"))
                comparison = peer_result, format_ratio(result, peer_result), target
            print_row(f"{row_count:,}", f"`{expression}`", result, *comparison)


def benchmark_weights(work_directory, options):
    print_header("1,000,000 rows", "Tallybook", "pandas and scikit-learn", "ratio", "target")
    content_directory = work_directory / "content"
    weights_peer.write_csv_files(content_directory, 10**6, options.seed)
    for kind, lesson in weights_peer.LESSONS.items():
        inputs.write_file(content_directory / "lessons" / "scores.yaml", lesson)
        peer = make_peer(content_directory, "weights", kind)
        print_row(kind, *compare_cases(options.runs, make_cold_build(work_directory), peer), 0.4)


def benchmark_variants(work_directory, options):
    print_header("pool", "30 variants", "30 lessons", "`export` of the variants")
    for row_count in (100, 10**6):
        variants_directory, lessons_directory = (
            work_directory / f"one{row_count}",
            work_directory / f"thirty{row_count}",
        )
        inputs.write_file(variants_directory / "content" / "lessons" / "homework.yaml", inputs.make_homework_lesson(30))
        for number in range(30):
            inputs.write_file(
                lessons_directory / "content" / "lessons" / f"homework{number}.yaml", inputs.make_homework_lesson(1)
            )
        for directory in (variants_directory, lessons_directory):
            inputs.write_wide_csv(directory / "content" / "wide.csv", row_count, options.seed)
        print_row(
            f"{row_count:,} rows",
            *(measure_cold_build(directory, options.runs) for directory in (variants_directory, lessons_directory)),
            *measure_cases(options.runs, Case((TALLYBOOK, "export"), variants_directory)),
        )


def benchmark_edge_cases(work_directory, options):
    print_header("1,000,000 rows", "cold `build`")
    content_directory = work_directory / "content"
    cases = {
        "semicolons and decimal commas": ({"separator": ";", "decimal": ","}, {}, 1),
        "scores that say nothing, `highest mcc`": (
            {"class_separation": 0},
            {"require": "", "choose": "highest mcc"},
            1,
        ),
        "700,000 tied candidates": (
            {"class_separation": 20},
            {"require": "recall == 1", "choose": "highest recall"},
            1,
        ),
        "one file shared by 200 lessons": ({}, {}, 200),
    }
    for name, (csv_options, rule_options, lesson_count) in cases.items():
        inputs.write_scores_csv(content_directory / "scores.csv", 1_000_000, options.seed, **csv_options)
        for number in range(lesson_count):
            lesson = inputs.make_csv_lesson(LARGE_LESSON_BLOCKS if lesson_count == 1 else ["grid"], **rule_options)
            inputs.write_file(content_directory / "lessons" / f"scores{number}.yaml", lesson)
        print_row(name, measure_cold_build(work_directory, options.runs))


def benchmark_blocks(work_directory, options):
    """Time each block type in isolation: 200 lessons of 20 rows, and one lesson of 1,000,000 rows."""
    print_header("block", "200 lessons of 20 rows", "one lesson of 1,000,000 rows")
    small_directory, large_directory = work_directory / "small", work_directory / "large"
    inputs.write_wide_csv(small_directory / "content" / "wide.csv", 20, options.seed)
    inputs.write_wide_csv(large_directory / "content" / "wide.csv", 1_000_000, options.seed)
    for kind in (None, *inputs.BLOCKS):
        lesson = inputs.make_csv_lesson([kind] if kind else [], file="wide.csv")
        for number in range(200):
            inputs.write_file(small_directory / "content" / "lessons" / f"copy{number}.yaml", lesson)
        inputs.write_file(large_directory / "content" / "lessons" / "scores.yaml", lesson)
        large_result = (
            "past its limit"
            if kind in inputs.SMALL_DATASET_BLOCKS
            else f"{measure_cold_build(large_directory, options.runs).seconds:.2f} s"
        )
        print_row(
            f"`{kind}`" if kind else "none",
            f"{measure_cold_build(small_directory, options.runs).seconds:.2f} s",
            large_result,
        )


def benchmark_markdown(work_directory, options):
    """Time the same lessons in each source format."""
    print_header("1,000 Markdown lessons", "their YAML twins", "ratio")
    site_directory, _, _ = write_course(work_directory, options, 1000)
    markdown_directory = work_directory / "markdown"
    for path in site_directory.glob("content/lessons/*.yaml"):
        markdown_path = markdown_directory / path.relative_to(site_directory).with_suffix(".lesson.md")
        inputs.write_file(markdown_path, convert_lesson(path.read_text()))
    print_row(*compare_cases(options.runs, make_cold_build(markdown_directory), make_cold_build(site_directory)))


def benchmark_slider(work_directory, options):
    slider_steps.write_slider_site(work_directory, options.seed)
    build = measure_cold_build(work_directory, options.runs)
    median, slowest = slider_steps.measure_steps(work_directory / "_site" / "lessons" / "slider.html")
    print_header("a slider at its limit of stops", "page", "median step", "slowest step", "target")
    print_row(build, format_largest_page_size(work_directory), f"{median:.1f} ms", f"{slowest:.1f} ms", "16 ms")


def benchmark_preview(work_directory, options):
    print_header("`serve`, rewording a sentence beside", "save to new page", "target")
    inputs.write_wide_csv(work_directory / "content" / "wide.csv", 1000, options.seed)
    source = work_directory / "content" / "lessons" / "costly.yaml"
    for name, lesson in preview_cases.list_lessons(options.seed).items():
        inputs.write_file(source, lesson)
        command = TALLYBOOK, "serve"
        print_row(
            name, measure_reload_latency(command, work_directory, source, "lessons/costly.html", options.runs), "0.2 s"
        )


def benchmark_tables(work_directory, options):
    print_header("time added to a cold `build`", "1,000 data rows", "1,000,000 data rows", "target")
    row_counts = 1000, 10**6
    for row_count in row_counts:
        for name in ("with", "without"):
            inputs.write_wide_csv(work_directory / f"{name}{row_count}/content/wide.csv", row_count, options.seed)
        inputs.write_file(work_directory / f"without{row_count}/content/lessons/tables.yaml", table_cases.BASELINE)

    def measure_added_time(lesson, row_count):
        inputs.write_file(work_directory / f"with{row_count}/content/lessons/tables.yaml", lesson)
        builds = (make_cold_build(work_directory / f"{name}{row_count}") for name in ("with", "without"))
        result, baseline = measure_cases(options.runs, *builds)
        return f"{result.seconds - baseline.seconds:.2f} s"

    for name, (lesson, target) in table_cases.CASES.items():
        print_row(name, *(measure_added_time(lesson, row_count) for row_count in row_counts), target)


def benchmark_features(work_directory, options):
    """Time each feature through every command, at its usual size and at ten times that."""
    exports = [("export", "--format", name) for name in ("moodle", "canvas", "scorm")]
    commands = [("check",), ("values",), *exports]
    source = work_directory / "content" / "lessons" / "feature.yaml"
    for scale in (1, 10):
        row_count = feature_cases.USUAL_ROW_COUNT * scale
        print_header(f"{row_count:,} rows, sizes × {scale}", "build", *(command[-1] for command in commands), "serve")
        feature_cases.write_data_files(work_directory / "content", scale, options.seed)
        for name, lesson in feature_cases.list_lessons(scale).items():
            inputs.write_file(source, lesson)
            build = make_cold_build(work_directory, keep_templates=True)
            results = measure_cases(
                options.runs, build, *(Case((TALLYBOOK, *each), work_directory) for each in commands)
            )
            results += [measure_reload_latency((TALLYBOOK, "serve"), work_directory, source, "lessons/feature.html", 1)]
            print_row(name, *(f"{result.seconds:.2f} s" for result in results))


def main():
    suites = {
        "peers": benchmark_peers,
        "lessons": benchmark_lessons,
        "rows": benchmark_rows,
        "kinds": benchmark_kinds,
        "classes": benchmark_class_scores,
        "weights": benchmark_weights,
        "bootstrap": benchmark_bootstrap,
        "variants": benchmark_variants,
        "awkward": benchmark_edge_cases,
        "blocks": benchmark_blocks,
        "tables": benchmark_tables,
        "preview": benchmark_preview,
        "slider": benchmark_slider,
        "markdown": benchmark_markdown,
        "features": benchmark_features,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=suites, default=suites)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5, help="number of runs; the fastest is reported")
    parser.add_argument(
        "--polars-python",
        type=os.path.abspath,  # not resolve(): a virtual environment's interpreter is a symlink
        help="path of a Python that has the `polars-peer` dependency group; required by `rows`",
    )
    options = parser.parse_args()
    if "rows" in options.only and not (options.polars_python and shutil.which(options.polars_python)):
        parser.error("`rows` needs --polars-python, the path of a Python with rapidstats; see docs/speed.md")
    for name in options.only:
        with tempfile.TemporaryDirectory() as work_directory:
            ENVIRONMENT["TMPDIR"] = work_directory  # the location of Jinja's bytecode cache
            suites[name](Path(work_directory), options)


if __name__ == "__main__":
    main()
