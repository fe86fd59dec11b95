import os
import random
import shutil
import subprocess
import sys

import pytest

from project import UNEVEN, format_body, read_tree, run
from tallybook.backends import workers
from tallybook.course.discovery import discover_course
from tallybook.diagnostics import Diagnostics
from tallybook.site.build import build_site
from tallybook.site.cache import get_cache_path


def generate_lesson(rng, link_targets):
    blocks = [f"'## Part {rng.randint(1, 2)}'", "grid: m", "'![a](../a.png)'", "script: d", "Recall is 1/97."]
    blocks += ["'## More'", "roc: {of: d, id: curve}", "quiz: {ask: Count, answer: m.tp}"]
    blocks += [
        f"'[a]({target}#part-1)'"
        for target in rng.sample(link_targets, min(1, len(link_targets)))
        if rng.random() < 0.3
    ]
    return (
        f"title: T{rng.randint(1, 3)}\nsummary: S{rng.randint(1, 2)} {{{{ m.tp }}}}\n"
        + rng.choice(["", "", "", "draft: true\n", "objectives: ['*Count*']\n"])
        + "data: {d: {file: ../s.csv}}\nmeasures: {m: {data: d, threshold: 5}}\n"
        + format_body(blocks[0], *rng.sample(blocks[1:], rng.randint(1, 4)))
    )


def apply_random_change(project, rng):
    lessons = sorted((project.content / "lessons").iterdir())
    new_name = f"{rng.randint(1, 30)}-n{rng.randint(1, 999)}"
    lesson_path = rng.choice(lessons)
    published = sorted(path for path in project.out.rglob("*.*") if not path.name.startswith("."))
    changes = [
        lambda: project.write_lesson(generate_lesson(rng, [path.name for path in lessons]), lesson_path.stem),
        lambda: project.write_lesson(generate_lesson(rng, []), lesson_path.stem),
        lambda: project.write_lesson(generate_lesson(rng, []), new_name),
        lambda: lesson_path.rename(lesson_path.with_stem(new_name)),
        lambda: lesson_path.rename(lesson_path.with_name(f"{rng.randint(0, 30)}-{lesson_path.name.partition('-')[2]}")),
        lambda: project.write("setup.md", f"---\ndraft: {rng.random() < 0.5}\n---\n[a]({lesson_path.name})"),
        lambda: (
            (project.content / "index.md").unlink(missing_ok=True)
            or project.write("index.yaml", UNEVEN + format_body("lab: d", f"'[a]({lesson_path.name})'"))
        ),
        lambda: project.write("site.yaml", f"theme: look\nfooter: See [a]({lesson_path.name}) and [b](a.png)"),
        lambda: project.write(
            "look/templates/page.html", "{{ body | upper }} {{ lessons | map(attribute='title') | list }} {{ footer }}"
        ),
        lambda: len(lessons) > 1 and lesson_path.unlink(),
        lambda: project.write("s.csv", f"actual,score\n1,{rng.randint(1, 9)}\n0,5\n"),
        lambda: project.write("a.png", rng.randbytes(4)),
        lambda: project.write("setup.md", f"# Setup {rng.randint(1, 9)}"),
        lambda: (project.content / "setup.md").unlink(missing_ok=True),
        lambda: project.write("index.md", f"Hello {rng.randint(1, 9)}"),
        lambda: project.write("site.yaml", "theme: look\n" + rng.choice(["", "title: X", "url: https://example.org"])),
        lambda: project.write("look/words.yaml", f"cell: {{tp: Hit {rng.randint(1, 9)}}}"),
        lambda: project.write(
            "look/templates/parts/contents.html", f"{{% macro contents(h) %}}{rng.random()}{{% endmacro %}}"
        ),
        lambda: published and rng.choice(published).unlink(),
        lambda: published and rng.choice(published).write_text("damaged") and project.build(),
    ]
    rng.choice(changes)()
    for path in project.content.rglob("*"):
        os.utime(path, (0, 0))  # the cache must not depend on modification times


@pytest.mark.parametrize("seed", range(4))
def test_a_rebuild_equals_a_clean_build(project, seed):
    rng = random.Random(seed)
    project.write("s.csv", "actual,score\n1,9\n0,5\n")
    project.write("a.png", "png")
    project.write("look/words.yaml", "stamp: x")
    project.write("site.yaml", "theme: look")
    for number in range(28 if seed == 0 else 3):  # 28 exceeds the navigation window
        project.write_lesson(generate_lesson(rng, []), f"{number}-first{number}")
    last_valid = project.root / "good"
    for step in range(40):
        rebuilt, clean = project.build(), run("build", project.content, "-o", project.root / f"clean{step}")
        assert (rebuilt.status, rebuilt.diagnostics) == (clean.status, clean.diagnostics)
        if clean.status == 0:
            assert read_tree(project.out) == read_tree(project.root / f"clean{step}")
        source, target = (last_valid, project.content) if clean.status else (project.content, last_valid)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)
        if clean.status:
            project.build_successfully()
        apply_random_change(project, rng)


def test_only_changed_pages_are_rendered_and_warnings_are_cached(project):
    for name in "abc":
        project.write_lesson(UNEVEN + format_body("Recall is 1/97."), name)
    first, second = build_site(project.content, project.out), build_site(project.content, project.out)
    assert (first.rendered_count, second.rendered_count, len(second.diagnostics)) == (4, 0, 3)
    assert second.diagnostics == first.diagnostics
    project.write_lesson(UNEVEN + format_body("new"), "b")
    assert build_site(project.content, project.out).rendered_count == 1


@pytest.mark.parametrize(
    "corrupt",
    [lambda _: b"", lambda _: b"\xff\n[]", lambda old: old[:-9], lambda old: old.replace(b"Uneven", b"Wrong!")],
)
def test_corrupt_cache_is_ignored(project, corrupt):
    project.render_lesson(UNEVEN + format_body("x"))
    expected_files, path = read_tree(project.out), get_cache_path(project.out)
    path.write_bytes(corrupt(path.read_bytes()))
    assert build_site(project.content, project.out).rendered_count == 2
    assert read_tree(project.out) == expected_files


@pytest.mark.parametrize("method", ["spawn", "fork"] if sys.platform == "linux" else ["spawn"])
def test_parallel_output_equals_serial_output(project, monkeypatch, method):
    project.write("about.md", "A page has fewer stages than the lessons in its batch.")
    for number in range(41):  # batches of two
        quiz = "quiz: {ask: Which precision, answer: m.precision}"
        project.write_lesson(UNEVEN + format_body("grid: m", quiz, f"Recall is 1/{97 + number}."), f"n{number}")
    monkeypatch.setattr(workers, "_choose_worker_count", lambda *_: 1)
    program = (
        "import sys; from tallybook import cli; from tallybook.backends import workers as w; "
        f"w._choose_worker_count = lambda _, sources: min(2, len(sources)); w.choose_start_method = lambda: {method!r}; sys.exit(cli.main())"
    )

    def run_in_parallel(*arguments):
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, encoding="utf-8")

    serial, output_directory = project.build_successfully(), project.root / method
    assert (run_in_parallel("build", project.content, "-o", output_directory).stderr, read_tree(output_directory)) == (
        serial.stderr,
        read_tree(project.out),
    )
    serial_xml, parallel_xml = project.root / "one.xml", project.root / "two.xml"
    assert (
        run_in_parallel("export", project.content, "-o", parallel_xml).stderr
        == run("export", project.content, "-o", serial_xml).stderr
    )
    assert serial_xml.read_bytes() == parallel_xml.read_bytes()
    project.write_lesson(UNEVEN + "expect: [m.tp == 99]\n" + format_body("x"), "n5")
    serial, parallel = run("values", project.content), run_in_parallel("values", project.content)
    assert (parallel.returncode, parallel.stdout, parallel.stderr) == (1, serial.out, serial.stderr)


def test_small_build_stays_within_import_budget(project):
    project.write_lesson(UNEVEN + format_body("lab: d"))
    program = "import sys; from tallybook.cli import main; main(); print(*sys.modules)"

    def list_imported_modules():
        return set(
            subprocess.check_output([sys.executable, "-c", program, "build"], cwd=project.root, text=True).split()
        )

    assert list_imported_modules() & {
        "jinja2",
        "numpy",
        "pyarrow",
        "polars",
        "multiprocessing",
        "tqdm",
        "watchfiles",
        "socket",
    } == {"jinja2"}
    assert not list_imported_modules() & {"jinja2", "markdown_it"}


def test_adding_renaming_or_deleting_a_lesson_renders_no_other(project):
    for number in range(1, 21):
        project.write_lesson(
            UNEVEN + format_body("'## A'", "'## B'", "grid: m", "'[a](n1.yaml#a)'"), f"{number}-n{number}"
        )
    project.build_successfully()
    new, newer = (project.content / "lessons" / name for name in ("0-new.yaml", "15-newer.yaml"))
    changes = [
        (lambda: new.write_text(UNEVEN + format_body("new")), 1),
        (lambda: new.rename(newer), 1),
        (newer.unlink, 0),
    ]
    for step, (change, expected_count) in enumerate(changes):
        change()
        assert build_site(project.content, project.out).rendered_count == expected_count
        run("build", project.content, "-o", project.root / f"clean{step}")
        assert read_tree(project.out) == read_tree(project.root / f"clean{step}")


def test_template_cache_tracks_translations_and_tolerates_corruption(project):
    project.write("site.yaml", "theme: look")
    project.write_lesson(UNEVEN + format_body("x"))
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(project.root))
    for word in ("One", "Two", "Three"):
        project.write("look/words.yaml", f"page: {{skip: {word}}}")
        command = [sys.executable, "-m", "tallybook", "build", "-o", "out"]
        subprocess.run(command, cwd=project.root, env=environment, check=True)
        assert project.parse_page().select_one(".skip").text == word
        compiled = list(project.root.rglob("tallybook-*.cache"))
        assert compiled
        for path in compiled if word == "Two" else ():
            path.write_bytes(path.read_bytes()[:30])


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker inherits the patch")
def test_a_killed_worker_is_reported(project):
    for number in range(90):
        project.write_lesson("title: t\nbody: [x]\n", f"n{number}")
    program = (
        "import os, sys; from tallybook import cli; from tallybook.backends import workers as w; w._count_cpus = lambda: 2; "
        "w._initialize_worker = lambda *_: os.kill(os.getpid(), 9); sys.exit(cli.main())"
    )
    result = subprocess.run([sys.executable, "-c", program, "build"], cwd=project.root, capture_output=True, text=True)
    assert result.returncode == 1
    assert "worker process was terminated" in result.stderr and "Traceback" not in result.stderr


def test_renumbering_files_renders_only_those_whose_warnings_name_them(project):
    paths = [
        project.write_lesson(UNEVEN + format_body(text), f"{number}-n{number}")
        for number, text in enumerate(["x", "y", "Recall is 1/97."])
    ]
    project.build_successfully()
    for number, path in zip((9, 8, 7), paths, strict=True):
        path.rename(path.with_name(f"{number}{path.name[1:]}"))
    report = build_site(project.content, project.out)
    assert report.rendered_count == 1
    assert report.diagnostics[0].location.path.endswith("7-n2.yaml")
    assert "Lesson 3" in project.parse_page("lessons/n0.html").text


def test_worker_count_depends_on_source_size_and_memory(project, monkeypatch):
    monkeypatch.setattr(workers, "_count_cpus", lambda: 8)
    monkeypatch.setattr(workers, "choose_start_method", lambda: "fork")

    def get_worker_count():
        course = discover_course(project.content, Diagnostics())
        return workers._choose_worker_count(course, course.lessons)

    for number in range(14):
        project.write_lesson("title: t\nbody: [x]\n", f"n{number}")
    assert get_worker_count() == 1
    for number in range(14):
        project.write_lesson(f"title: t\nbody: [{'word ' * 1600}]\n", f"n{number}")
    assert get_worker_count() == 4
    os.truncate(project.write("large.csv", ""), 200 * 2**20)
    assert get_worker_count() == 2
