import html
import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from project import UNEVEN, format_body, get_table_rows, get_text
from tallybook.markdown.highlighting import highlight_code


def test_references_in_math_are_typeset(project):
    article = project.render_markdown(
        r"$R = {{ m.recall }}$ ${{ m.recall | percent }}$ $\frac{{ m.tp }}{{ m.total }}$ $\text{is {{ m.recall }}}$"
    )
    fraction, percent, built, message = article.select("math")
    assert [item.text for item in fraction.select("mfrac > *")] == ["3", "4"]
    assert [item.text for item in built.select("mfrac > *")] == ["3", "10"]
    assert (percent.text, get_text(message)) == ("75.0%", "is 3/4")


def test_latex_braces_code_and_currency_are_unchanged(project):
    article = project.render_markdown(
        "$\\frac{{a}}{b}$ ${{TP}\\over{P}}$ $\\frac{{1.5}}{2}$\n\n$50 and $5 `{{ x | y }}`\n\n```\n{{ x | y }}\n```"
    )
    assert len(article.select("mfrac")) == 3
    assert get_text(article.select("p")[1]) == "$50 and $5 {{ x | y }}"
    assert article.pre.text == "{{ x | y }}\n"


def test_a_format_works_inside_a_table(project):
    assert get_table_rows(
        project.render_markdown("| a | b |\n|---|--:|\n| {{ m.recall | percent }} | {{ m.tp \\| words }} |")
    ) == [["75.0%", "three"]]


@pytest.mark.parametrize(
    ("markdown", "location", "message"),
    [
        ("one\ntwo `{{ m.x }}`\nand {{ m.x }}", "15:12", "no value called `x`"),
        ("> quoted\n> $a + \\nope$", "14:12", "Unknown command"),
        ("$$\n{{ m.recall }} +\n\\nope\n$$", "15:5", "Unknown command"),
        ("$$\na +\n{{ m.x }}\n$$", "15:8", "no value called"),
        ("| a |\n|---|\n| 1 |\n| {{ m.x | percent }} |", "16:10", "no value called"),
        ("- one\n- two\n  [b](bb.yaml)", "15:11", "Did you mean `b.yaml`?"),
        ("one\n[b](b.yaml#the-ends)", "14:9", "Did you mean `the-end`?"),
        ("one\n[b](#nowhere)", "14:9", "no heading"),
        ("one\n![b](gone.png)", "14:10", "no file"),
        ("one\n![b](https://example.org/a.png)", "14:10", "another site"),
        ("one\n[b](../../secret.txt)", "14:9", "outside the content directory"),
        ("one\n\n$$ a + b", "15:5", "not parsed as maths"),
        ("one\nso $ \\frac{a}{b} $", "14:8", "not parsed as maths"),
        ("one\n\n" + ">" * 99, "15:5", "nested deeper"),
        ("one\nso { m.tp } rows", "14:8", "`{{ m.tp }}`"),
        ("one\n- grid: m", "14:7", "inside the text above it"),
        ("| a | b |\n|---|---|\n| 1 | 2 | 3 |", "15:5", "this row has 3 cells"),
        ("| a | b | c |\n|---|---|\n| 1 | 2 |", "13:5", "this table has 3 headers"),
        ("| a | b |\n|---|---|\n| `{{ m.x }}` | {{ m.x }} |", "15:24", "no value called"),
        ("one\n![a](no ending)", "14:5", "looks like an image"),
        ("one\n{{ m.tp }", "14:5", "never closed"),
    ],
)
def test_error_is_located_inside_its_block(project, markdown, location, message):
    project.write_lesson("title: b\nbody: ['## The end']\n", "b")
    error = project.get_single_error(UNEVEN + format_body("|\n" + markdown))
    assert f"a.yaml:{location}: error" in error
    assert message in error


@pytest.mark.parametrize(
    "block", [">\none\ntwo\n\nand {{ m.x }}", "one\ntwo\n\nthree\nand {{ m.x }}", "'one\nit''s\n\n\nand {{ m.x }}'"]
)
def test_error_is_located_in_folded_scalar(project, block):
    assert "a.yaml:16:12: error" in project.get_single_error(UNEVEN + format_body(block))


def test_links_and_images_are_rewritten(project):
    project.write_lesson("title: b\nbody: ['## Übung 二']\n", "2-part/03-b c")
    project.write("setup.md", "# Set *up*\n\n[a](lessons/a.yaml)")
    project.write("images/a b.png", b"png")
    article = project.render_markdown(
        "[1](<2-part/03-b c.yaml#übung-二>) [2](../setup.md) [3](../index.md) ![{{ m.tp }} found](../images/a%20b.png)"
    )
    assert [link["href"] for link in article.p.select("a")] == [
        "b%20c.html#%C3%BCbung-%E4%BA%8C",
        "../setup.html",
        "../index.html",
    ]
    assert (article.img["src"], article.img["alt"]) == ("../files/images/a%20b.png", "3 found")
    assert (project.out / "files/images/a b.png").read_bytes() == b"png"
    setup = project.parse_page("setup.html")
    assert (setup.title.text, setup.article.a["href"]) == ("Set up · Lessons", "lessons/a.html")


def test_path_may_contain_spaces(project):
    project.write("Screen shot (1).png", b"png")
    article = project.render_markdown(
        '![a\\* ${{ m.tp }}$](../Screen shot (1).png "b c") [d](../Screen shot (1).png) `[e](f g.png)` [0,1](or 0.5)'
    )
    assert article.img.attrs == {"src": "../files/Screen%20shot%20%281%29.png", "alt": "a* 3", "title": "b c"}
    assert (
        article.a["href"]
        == article.img["src"]
        == project.render_markdown("![a][b]\n\n[b]: ../Screen shot (1).png").img["src"]
    )
    assert get_text(article.p) == "d [e](f g.png) [0,1](or 0.5)"


def test_headings_have_unique_anchors_in_any_script(project):
    article = project.render_markdown("# Same\n## Same\n## Same 1\n## परीक्षण\n## ?!")
    assert [item["id"] for item in article.select("h2[id]")] == ["same", "same-1", "same-1-1", "परीक्षण", "section"]


def test_user_text_is_escaped(project):
    unsafe_text = "</script></title><img src=x onerror=alert(1)>\"&amp; {{ 7*7 }} }\\ '''"
    quoted = "'" + unsafe_text.replace("'", "''") + "'"
    markdown = "'<img src=x onerror=alert(1)> [a](javascript:alert(1)) $\\text{<img>}$'"
    project.write("site.yaml", f"title: {quoted}\ndescription: {quoted}\nurl: https://example.org/\n")
    page = project.render_lesson(
        f"title: {quoted}\nsummary: {markdown}\ndata:\n  d:\n    title: {quoted}\n    source: {markdown}\n"
        f"    labels: {{positive: {quoted}}}\n    rows: [{{id: {quoted}, actual: 1, score: 1}}, {{actual: 0, score: 0}}, {{actual: 1, score: 2}}]\n"
        "measures: {m: {data: d, threshold: 1}}\n"
        + format_body(
            markdown,
            "a ${{ d.rows.3.actual }}$",
            f"rows: {{of: m, caption: {markdown}}}",
            "grid: m",
            "roc: [m, d]",
            "lab: d",
            "pairs: d",
            "script: d",
        )
    )
    for item in (page, project.parse_page("index.html")):
        assert not item.select("img, [onerror], script:not([src]), a[href^=javascript]")
    assert (
        page.h1.text
        == page.select_one("figure.rows tbody th").text
        == page.select("article math")[1].text
        == unsafe_text
    )
    assert "alert" not in (project.out / "scripts/a-script.py").read_text()


def test_python_is_highlighted():
    page = BeautifulSoup(highlight_code("def f(x):  # why\n    return 'a' * 2\n", "python"), "html.parser")
    assert [(item["class"][0], item.text) for item in page.select("span")] == [
        ("k", "def"),
        ("nf", "f"),
        ("c", "# why"),
        ("k", "return"),
        ("s", "'a'"),
        ("m", "2"),
    ]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"'\"\\\n #.<&0_²é", "def ", "if", "len", "rb", '"""', "e5"])).map("".join))
def test_highlighting_loses_no_character(code):
    assert html.unescape(re.sub("</?span[^>]*>", "", highlight_code(code, "python"))) == code


def test_other_languages_are_highlighted_and_unknown_ones_are_plain(project):
    known, unknown = project.render_markdown("```r\nif (a < 1) b\n```\n\n```nonsense\n<b>\n```").select("pre")
    assert (known.select_one(".k").text, unknown.text, unknown.select("span, b")) == ("if", "<b>\n", [])


def test_signed_number_is_isolated_in_right_to_left_text(project):
    article = project.render_markdown("שלום {{ '-3' }}\n\nhello {{ '-3' }}")
    assert [[item.text for item in paragraph.select("bdi[dir=ltr]")] for paragraph in article.select("p")[:2]] == [
        ["-3"],
        [],
    ]


def test_expression_is_not_parsed_as_markdown(project):
    product = "{{ 2 * m.tp * m.tn }}"
    article = project.render_markdown(
        f"## {product}\n\n*{product}* [{product}](https://example.org) {{{{ extra }}}} {{{{ m.tp ^ 2 }}}} {{{{ m.tp ^ 2 }}}}\n\n"
        "$x = {{ extra }} + {{ 50% * m.tn }} + {{y}}$\n\n"
        f"| a | b |\n|---|---|\n| {{{{ 1 - m.accuracy | percent }}}} | ${{{{ m.recall | percent }}}}$ {product} |",
        UNEVEN + "values: {extra: m.tp + 4}\n",
    )
    assert list(map(get_text, article.select("h2, p")[:3])) == ["24", "24 24 7 9 9", "x=7+2+y"]
    assert get_table_rows(article) == [["30.0%", "75.0% 24"]]
