"""A lesson's `words`, and the separators of numbers."""

import html
import json
import re
import subprocess
import sys
import zipfile

import pytest

from every_block import DEFAULT_WORDS, replace_letters, write_every_block_lesson
from project import ROOT, UNEVEN, format_body, get_text, run

GERMAN_SEPARATORS = {"separator": {"group": ".", "decimal": ","}}
LARGE = """\
title: Large
data:
  d: {actual: [1, 0, 1], scores: [123456.5, 0.25, 0.5], counts: [1000000, 12345, 9999]}
measures:
  m: {data: d, threshold: 0.75}
"""


def list_json_texts(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in list_json_texts(item)]
    return [value] if isinstance(value, str) else []


def extract_reader_text(page):
    """Return the visible text, the text alternatives, and the text that scripts can show. Excludes Python code."""
    for code in page.select("pre, mi, .script a[download], .script code, style"):
        code.decompose()
    texts = [page.get_text(" ")]
    for tag in page.select("*"):
        for name in ("aria-label", "aria-valuetext", "placeholder", "alt", "data-say", "data-says", "data-announce"):
            texts.append(re.sub(r"\{[^{}]+\}", "", tag.get(name, "")))
        if "data-key" in tag.attrs:
            key = json.loads(tag["data-key"])
            texts += list_json_texts([key.get(name) for name in ("slips", "otherwise", "parts", "mistakes")])
        if "data-states" in tag.attrs:
            states = json.loads(tag["data-states"])
            shown = [not re.fullmatch(r"standing|@(x|point.*|.*-start|.*-length)", name) for name in states["fields"]]
            texts += [text for stop in states["stops"] for text, is_shown in zip(stop, shown, strict=True) if is_shown]
    return " ".join(texts).replace(".mp4", "")


def export_text(project, format_name):
    path = project.root / ("quiz.xml" if format_name == "moodle" else "quiz.zip")
    result = run("export", project.content, "--format", format_name, "-o", path)
    assert result.status == 0, result.stderr
    if format_name == "moodle":
        return html.unescape(path.read_text(encoding="utf-8"))
    with zipfile.ZipFile(path) as archive:
        return html.unescape(
            " ".join(archive.read(name).decode() for name in archive.namelist() if name.endswith("xml"))
        )


def test_overriding_every_key_leaves_no_default_word(project):
    project.write("site.yaml", "title: я\n")
    write_every_block_lesson(project, replace_letters(DEFAULT_WORDS, "ж"))
    project.build_successfully()
    for url_path in ("lessons/a.html", "figures/a/1.html", "figures/a/1.svg"):
        page = project.parse_page(url_path)
        assert set(re.findall("[A-Za-z]+", extract_reader_text(page))) == set(), url_path
    script = (project.out / "scripts/a-script.py").read_text(encoding="utf-8")
    assert script.startswith("# жжжжжж жжж жжжж")


def test_a_few_terms_replace_theirs_in_every_phrase_and_export(project):
    terms = {"actual": "Judge 1", "actually": "rated", "output": "Judge 2", "score": "rank", "scores": "ranks"}
    labels = {
        "recall": "Hit rate",
        "precision": "Yield",
        "specificity": "Pass rate",
        "prevalence": "Base rate",
        "average_precision": "AP",
    }
    write_every_block_lesson(
        project, {"term": terms, "metric": {name: {"label": text} for name, text in labels.items()}}
    )
    project.build_successfully()
    text = extract_reader_text(project.parse_page()).replace("Brier score", "")
    default_term = re.compile(rf"(?i).{{0,30}}(?<![.\w])(?:{'|'.join([*terms, *labels])})\b.{{0,30}}")
    assert "\n".join(default_term.findall(text)) == ""
    assert "That is pass rate: you divided by the Judge 1 negatives." in text
    for format_name in ("moodle", "canvas"):
        exported = export_text(project, format_name)
        assert "Hit rate" in exported
        assert "Judge 2" in exported
        assert not re.findall(r"Actual|Output|[Rr]ecall", exported)


def test_words_apply_to_one_lesson_and_survive_a_new_frame(project):
    project.write("../themes/mine/words.yaml", "grid: {actual: Truth, output: Guess}")
    project.write("site.yaml", "theme: mine")
    project.write_lesson(
        "words: {grid: {actual: Judge 1}, page: {next: Onward}}\n" + UNEVEN + format_body("grid: m", "rows: m")
    )
    for name in "bc":  # adding `c` renders only the frames of the others again
        project.write_lesson(UNEVEN + format_body("grid: m"), name)
        project.build_successfully()
        page, other_page = project.parse_page(), project.parse_page("lessons/b.html")
        assert [get_text(title) for title in page.select(".axis-title")] == ["Guess", "Judge 1"]
        assert "Judge 1" in get_text(page.select_one(".rows thead"))
        assert "Onward" in get_text(page)
        assert [get_text(title) for title in other_page.select(".axis-title")] == ["Guess", "Truth"]
        assert "Onward" not in get_text(other_page)


def test_words_are_text_in_pages_and_scripts(project):
    words = 'words: {grid: {actual: "<b>x</b>"}, script: {about: "a\\nraise SystemExit(1)"}}\n'
    page = project.render_lesson(words + UNEVEN + format_body("grid: m", "script: d"))
    assert "<b>x</b>" in get_text(page.select_one(".grid"))
    subprocess.run([sys.executable, project.out / "scripts/a-script.py"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("words", "location", "message"),
    [
        ("{grid: {actul: J}}", ":1:23:", "Did you mean `grid.actual`?"),
        ("{metric: {recall: Hit rate}}", ":1:26:", "such as `label`"),
        ("{interval: '{low} to {hi}'}", ":1:19:", "unknown placeholder `{hi}`"),
        ("{term: {score: '{term.score}'}}", ":1:23:", "unknown placeholder `{term.score}`"),
        ("{own: {a: '{no.such}'}}", ":1:18:", "unknown placeholder `{no.such}`"),
        ("{grid: {actual: ''}}", ":1:24:", "this text is empty"),
        ("{separator: {decimal: ','}}", ":1:30:", "are both `,`"),
        ("{separator: {group: '0'}}", ":1:28:", "not a valid `separator.group`"),
        ("[a]", ":1:8:", "should be a mapping"),
    ],
)
def test_invalid_words_are_a_located_error(project, words, location, message):
    error = project.get_single_error(f"words: {words}\n" + UNEVEN + format_body("grid: m"))
    assert f"a.yaml{location}" in error
    assert message in error


@pytest.mark.parametrize(
    ("separators", "expected"),
    [
        ("{}", "1,000,000; 12,345; 9999; 0.75; 99.0%; 1,000,000/1,009,999; -12,345.5"),
        ("{group: '.', decimal: ','}", "1.000.000; 12.345; 9999; 0,75; 99,0%; 1.000.000/1.009.999; -12.345,5"),
        ("{group: ' ', decimal: ','}", "1_000_000; 12_345; 9999; 0,75; 99,0%; 1_000_000/1_009_999; -12_345,5"),
        ("{group: ''}", "1000000; 12345; 9999; 0.75; 99.0%; 1000000/1009999; -12345.5"),
    ],
)
def test_numbers_are_grouped_from_five_digits(project, separators, expected):
    sources = ("m.tp", "m.tn", "m.fn", "m.threshold", "m.recall | percent", "m.recall | unreduced", "0 - 12345.5")
    head = f"words: {{separator: {separators}}}\n{LARGE}"
    article = project.render_markdown("x " + "; ".join(f"{{{{ {source} }}}}" for source in sources), head)
    assert "x " + expected.replace("_", "\u00a0") in article.get_text()


@pytest.mark.parametrize(
    ("words", "plain_number"), [({}, r"\d{5}"), (GERMAN_SEPARATORS, r"\d{5}|\d\.(?!\d{3}\b)\d|\b0\.\d")]
)
def test_every_block_uses_the_separators(project, words, plain_number):
    write_every_block_lesson(project, words)
    project.build_successfully()
    text = re.sub(r"\b0[.,]\d+" if not words else r",\d+", "", extract_reader_text(project.parse_page()))
    assert ("30.000" if words else "30,000") in text
    assert re.findall(rf".{{0,30}}(?:{plain_number}).{{0,20}}", text) == []


def test_values_and_scripts_have_no_separators(project):
    lesson = f"words: {GERMAN_SEPARATORS}\n{LARGE}" + format_body("script: d")
    page = project.render_lesson(lesson)
    script = subprocess.run([sys.executable, project.out / "scripts/a-script.py"], check=True, capture_output=True)
    assert "threshold=123456.5  flagged=1000000" in script.stdout.decode()
    assert script.stdout.decode().split() == page.select("pre")[-1].get_text().split()
    listing = run("values", project.write_lesson(lesson)).out
    assert re.search(r"m\.tp\W+1000000\n", listing)
    assert re.search(r"m\.threshold\W+0\.75\n", listing)


def test_a_grouped_number_is_one_number_in_maths(project):
    article = project.render_markdown("${{ m.tn }} + {{ m.recall | unreduced }}$", LARGE)
    assert [get_text(part).replace(" ", "") for part in article.select_one("mfrac").children] == [
        "1,000,000",
        "1,009,999",
    ]
    assert "12,345" in article.select_one("math").get_text()
    assert not [mark for mark in article.select("mo") if mark.text == "," and mark.get("rspace") != "0"]


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("TP = 1.000.000 and Trefferquote = 0,990.", []),
        ("TP = 1.000.001.", ["1.000.001"]),
        ("Trefferquote = 0,750.", ["0,750"]),
        ("Recall is 0.75.", ["0.75"]),
    ],
)
def test_typed_numbers_are_read_with_the_separators(project, prose, expected):
    words = GERMAN_SEPARATORS | {"metric": {"recall": {"label": "Trefferquote"}}}
    project.write_lesson(f"words: {words}\n{LARGE}" + format_body(prose))
    assert re.findall(r"is typed as (\S+), but", project.check().stderr) == expected


def test_exported_answers_have_no_separators(project):
    quizzes = ("quiz: {ask: a, answer: m.tp}", "quiz: {ask: b, answer: m.threshold}", "quiz: {ask: c, grid: m}")
    project.write_lesson(f"words: {GERMAN_SEPARATORS}\n{LARGE}" + format_body(*quizzes))
    moodle, canvas = export_text(project, "moodle"), export_text(project, "canvas")
    assert {"1000000", "0.75"} <= set(re.findall(r'<answer fraction="100"[^>]*>\s*<text>([^<]*)', moodle))
    assert re.search(r"(?:=|%100%)1000000\b", moodle)
    assert "0.75" in re.findall(r"<varequal[^>]*>([^<]*)", canvas)
    assert '<mattext texttype="text/plain">1000000<' in canvas


def test_one_letter_labels_name_the_classes(project):
    head = "title: x\ndata: {d: {actual: [R, N, R], scores: [3, 2, 1], positive: R}}\n"
    page = project.render_lesson(head + format_body("rows: d"))
    assert [get_text(row.select_one("td")) for row in page.select("tbody tr")] == ["R", "N", "R"]


def test_rows_and_paired_show_declared_titles(project):
    head = """\
title: x
data:
  a: {title: Old model, actual: [1, 0, 1], scores: [3, 2, 1]}
  b: {title: New model, from: a, scores: [1, 2, 3]}
  plain: {actual: [1, 0], scores: [2, 1]}
measures: {ma: {data: a, threshold: 2}, mb: {data: b, threshold: 2}, strict: {title: Strict, data: a, threshold: 3}}
"""
    blocks = ("rows: a", "rows: mb", "rows: strict", "rows: plain", "paired: [ma, mb]", "paired: [ma, strict]")
    page = project.render_lesson(head + format_body(*blocks))
    assert list(map(get_text, page.select("caption"))) == ["Old model", "New model", "Strict (Old model)", "Old model"]
    headings = list(map(get_text, page.select(".who tr:first-child th:nth-child(-n+2)")))
    assert headings == ["New model is right", "Old model is right", "Strict is right", "ma is right"]


def test_default_words_are_valid_as_a_theme(project):
    """The default messages are loaded without the checks of a theme's file, such as for duplicate keys."""
    project.write("site.yaml", "theme: look")
    project.write("look/words.yaml", (ROOT / "themes/default/words.yaml").read_text(encoding="utf-8"))
    project.write_lesson(UNEVEN + format_body("grid: m"))
    assert project.build_successfully().stderr == ""


def test_threshold_and_flagged_are_each_one_override(project):
    write_every_block_lesson(project, {"term": {"threshold": "cutoff", "thresholds": "cutoffs", "flagged": "referred"}})
    project.build_successfully()
    words = set(re.findall("[a-z]+", extract_reader_text(project.parse_page("lessons/a.html")).lower()))
    assert words >= {"cutoff", "referred"}
    assert not words & {"threshold", "thresholds", "flagged"}
