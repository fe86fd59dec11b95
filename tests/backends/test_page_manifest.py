"""Task ids, defined terms, links and footnotes come from the model and tokens, not from HTML or source text."""

import gzip
import json
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from project import ROOT, UNEVEN, format_body, get_text, run

SAMPLED = (
    UNEVEN.replace("rules:", "  mine: {from: d, sample: 6}\nvariants: 2\nrules:")
    + "  half: {data: mine, threshold: 6}\n"
)


def copy_template(project, name, old, new):
    """Override the default template `name`, with `old` replaced by `new`."""
    source = (ROOT / "themes/default/templates" / name).read_text()
    assert old in source
    project.write("site.yaml", "theme: mine\n")
    project.write(f"../themes/mine/templates/{name}", source.replace(old, new))


def test_single_quoted_task_attributes_keep_progress(project):
    copy_template(project, "blocks/quiz.html", 'data-task="{{ task }}"', "data-task='{{ task }}'")
    copy_template(project, "blocks/practice.html", 'data-task="{{ id }}"', "data-task='{{ id }}'")
    nested_quiz = "details: {title: More, body: [quiz: {ask: b, answer: m.fp}]}"
    page = project.render_lesson(
        UNEVEN + format_body("quiz: {ask: a, answer: m.tp}", "practice: {task: c}", nested_quiz)
    )
    expected_ids = [element["data-task"] for element in page.select("[data-task]")]
    assert len(expected_ids) == 3
    assert project.parse_page("index.html").select_one("[data-tasks]")["data-tasks"].split() == expected_ids


def test_single_quoted_urls_are_rebased_in_embed_pages(project):
    copy_template(project, "figure.html", "{{ frame.caption }}", "<a id=own href='b.html?x=1&amp;y=2'>b</a>")
    project.render_lesson(UNEVEN + format_body("grid: {of: m, id: cells, caption: a}"))
    assert project.parse_page("figures/a/cells.html").select_one("#own")["href"] == "../../lessons/b.html?x=1&y=2"


def test_defined_terms_exclude_solutions_and_code(project):
    project.write("site.yaml", "search: true\n")
    blocks = (
        "A **True\n  Positive**, **{{ m.tp }} & more**, `**code**` and **a *b***.",
        "details: {title: More, body: ['**Recall**']}",
        "practice: {task: c, hint: '**hint**', solution: '**answer**'}",
    )
    project.render_lesson(UNEVEN + format_body(*blocks))
    fragments = [gzip.decompress(path.read_bytes()) for path in project.out.glob("pagefind/fragment/*")]
    pages = [json.loads(fragment.removeprefix(b"pagefind_dcd")) for fragment in fragments]
    [terms] = [page["meta"]["defines"] for page in pages if page["url"].endswith("/a.html")]
    assert terms == "true positive | 3 & more | recall"


@pytest.mark.parametrize("reference", ["{{ half.tp }}", "$x = {{ half.tp }}$", "{{ half.recall | percent }}"])
def test_variant_switcher_ignores_references_in_code_and_comments(project, reference):
    blocks = ("Write `{{ half.tp }}`.", "Fixed {{ m.tp }} <!-- {{ half.tp }} -->", f"Sampled {reference}")
    page = project.render_lesson(SAMPLED + format_body(*blocks))
    assert get_text(page.select_one("#tb--numbers + p")).startswith("Sampled")


def test_only_a_declared_figure_id_suppresses_a_broken_link_error(project):
    blocks = ("roc: {of: missing, id: curve}", "'[a](#curve) [b](#other) id: other'")
    project.write_lesson(UNEVEN + format_body(*blocks))
    figure_error, link_error = project.check().diagnostics
    assert "`missing`" in figure_error
    assert "`#other`" in link_error


def test_export_inlines_a_self_referential_footnote_once(project):
    project.write_lesson(UNEVEN + format_body("quiz: {ask: 'How many[^n]?', answer: m.tp}", "'[^n]: Cases[^n]'"))
    assert run("export", project.content, "-o", project.root / "quiz.xml").status == 0
    question = ElementTree.parse(project.root / "quiz.xml").find("question[@type='numerical']")
    assert question.findtext("name/text") == "01. How many?"
    assert get_text(BeautifulSoup(question.findtext("questiontext/text"), "html.parser").p) == "How many (Cases1)?"
