import re
import shutil

import pytest
import yaml

from project import ROOT, UNEVEN, format_body, get_text
from tallybook.blocks.registry import BLOCKS

DEFAULT = ROOT / "themes" / "default"


@pytest.fixture
def themed_project(project):
    project.write("site.yaml", "theme: mine\n")
    (project.root / "themes" / "mine").mkdir(parents=True)
    return project


def write_theme_file(project, name, text):
    return project.write(f"../themes/mine/{name}", text)


def test_files_and_translations_are_overridden_individually(themed_project):
    write_theme_file(
        themed_project, "templates/blocks/note.html", '<aside id="mine">{{ "own.hello" | say }} {{ content }}</aside>'
    )
    write_theme_file(themed_project, "static/custom.css", ":root { --tp: teal; }")
    write_theme_file(themed_project, "words.yaml", "cell: {tp: Hit}\nown: {hello: Hello}\n")
    page = themed_project.render_lesson(UNEVEN + format_body("note: there", "grid: m"))
    assert get_text(page.select_one("#mine")) == "Hello there"
    assert "Hit TP 3 False negative" in get_text(page)
    assert [link["href"] for link in page.select("[rel=stylesheet]")] == ["../assets/style.css", "../assets/custom.css"]


def test_a_course_can_be_translated_without_python(themed_project):
    def translate(translations):
        if isinstance(translations, str):
            return re.sub(r"(\{[\w.]+\})|[A-Za-z]", lambda match: match[1] or "ж", translations)
        return (
            {key: translate(item) for key, item in translations.items()}
            if isinstance(translations, dict)
            else list(map(translate, translations))
        )

    message = yaml.load((DEFAULT / "words.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    write_theme_file(themed_project, "words.yaml", yaml.dump(translate(message), allow_unicode=True))
    themed_project.write("site.yaml", "theme: mine\nlanguage: ru\nsearch: true\nurl: https://example.org\n")
    themed_project.write("ф.ж", "1")
    themed_project.write("ф.mp4", "1")
    themed_project.write("ф.vtt", "WEBVTT\n")
    blocks = {
        **dict.fromkeys(["rows", "strip", "roc", "pr", "tradeoff", "protocol"], "м"),
        **dict.fromkeys(["sweep", "pairs", "script"], "д"),
        **dict.fromkeys(["note", "takeaway", "limits"], "я {{ п.statement }} {{ п.tried }} {{ м.tp | words }}"),
        "grid": "{of: м, define: true}",
        "metrics": "{of: м, interval: true}",
        "compare": "[м, н]",
        "rule": "п",
        "table": "{of: т, interval: true}",
        "tree": "м",
        "calibration": "в",
        "paired": "[м, м2]",
        "details": "{title: я, body: я}",
        "video": "{of: ../ф.mp4, captions: ../ф.vtt}",
        "lab": "{of: д, rule: п}",
        "chart": "{of: т, y: ц2}",
        "panels": "[roc: д, pr: д]",
        "slider": "{vary: ц, try: [2], body: [sweep: {of: д, show: [ю]}]}",
        "file": "../ф.ж",
        "practice": "{task: я, hint: я, solution: [{rule: нет}]}",
        "quiz": "{ask: я, answer: м.recall}",
    }
    assert set(blocks) == set(BLOCKS)
    themed_project.write_lesson(
        "title: я\nobjectives: [я]\nreferences: [я]\n"
        "data: {д: {actual: [1, 0, 1, 0], scores: [4, 3, 2, 1], costs: {fp: 1, fn: 1}, source: я},\n"
        "  в: {actual: [1, 0, 1, 0], scores: [0.9, 0.6, 0.4, 0.1], groups: [ж, ж, ш, ш]},\n"
        "  к: {actual: [ж, ш, щ], predicted: [ж, ж, щ]}}\n"
        "rules:\n  п: {data: д, require: [recall > 0], choose: [highest youden, lowest cost]}\n"
        "  нет: {data: д, require: [recall > 1, precision > 1], choose: highest f1}\n"
        "measures: {м: {data: д, threshold: п}, н: {data: д, threshold: 9, peek: true}, м2: {data: д, threshold: 3}, кк: {data: к}}\n"
        "values: {ц: 1}\nmetrics: {ю: ц * tp}\n"
        "tables: {т: {for: {ш: [м, нет]}, columns: {ц2: ш.recall}}}\n"
        + format_body(
            *(f"{kind}: {of}" for kind, of in blocks.items()),
            "quiz: {ask: я, options: [я, {text: ю, correct: true}]}",
            *("grid: кк", "metrics: кк", "compare: [кк, кк]", "paired: [в, в]", "lab: в.groups", "rows: в"),
            "lab: {of: м, vary: prevalence}",
        ),
        "я",
    )
    themed_project.build_successfully()
    for url_path in ("lessons/я.html", "index.html", "404.html"):
        page = themed_project.parse_page(url_path)
        for code in page.select("pre, mi, .script a[download]"):
            code.decompose()
        spoken = [
            value
            for tag in page.select("*")
            for name, value in tag.attrs.items()
            if name in ("aria-label", "placeholder")
        ]
        assert re.findall("[A-Za-z]+", " ".join([page.get_text(), *spoken]).replace(".mp4", "")) == []
    assert "That is" not in str(themed_project.parse_page("lessons/я.html"))


def test_scripts_contain_no_translatable_text():
    for path in (DEFAULT / "static").glob("*.js"):
        code = re.sub(r'//.*|"Enter"', "", path.read_text(encoding="utf-8"))
        assert not re.findall(r"""["`][A-Z][a-z]+[ ."`]""", code), path


@pytest.mark.parametrize(
    ("name", "text", "location", "message"),
    [
        ("templates/blocks/grid.html", "a\n{% if %}\n", "grid.html:2:", "template fails"),
        ("templates/blocks/grid.html", "a\nb\n{{ gird.id }}\n", "grid.html:3:", "'gird' is undefined"),
        ("templates/blocks/grid.html", "a\n{{ 1 / 0 }}\n", "grid.html:2:", "division by zero"),
        ("templates/blocks/grid.html", "a\n{{ 'no.such' | say }}\n", "grid.html:2:", "words.yaml has no `no.such`"),
        ("templates/lesson.html", "{% extends 'bass.html' %}", "lesson.html:1:", "no template called bass.html"),
        ("words.yaml", "cell:\n  tpp: Hit\n", "words.yaml:2:", "Did you mean `cell.tp`?"),
        ("words.yaml", "interval: '{low} bis {hi}'\n", "words.yaml:1:", "`{high}`, `{low}`"),
        ("words.yaml", "interval: '{low.__class__}'\n", "words.yaml:1:", "unknown placeholder"),
    ],
)
def test_a_theme_error_names_its_file_and_line(themed_project, name, text, location, message):
    write_theme_file(themed_project, name, text)
    themed_project.write_lesson(UNEVEN + format_body("grid: m"), "b")
    error = themed_project.get_single_error(UNEVEN + format_body("grid: m"))
    assert location in error
    assert message in error


def test_missing_theme_is_a_located_error(themed_project):
    shutil.rmtree(themed_project.root / "themes")
    assert "site.yaml:1:8: error: there is no theme directory `mine`" in themed_project.get_single_error(
        UNEVEN + format_body("x")
    )
