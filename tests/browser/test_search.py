import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from project import ROOT, read_tree, run

START_PAGE = "course/lessons/four-cells.html"


def submit_search(page, query):
    page.get_by_role("button", name="Search").press("Enter")
    page.get_by_role("searchbox").fill(query)
    return page.locator("dialog li a")


def test_search_loads_when_opened_and_links_to_the_highlighted_match(open_page):
    page = open_page(START_PAGE)
    assert not page.evaluate("performance.getEntries().filter((entry) => /search|pagefind|passage/.test(entry.name))")
    for query, passage in (("Wilson", "We use the 95%"), ("malignant", "These rows are real")):  # then on the same page
        result = submit_search(page, query).filter(has_text="A real model")
        expect(result).to_be_visible()
        assert Axe().run(page, options={"preload": False}).violations_count == 0
        result.click()
        expect(page.locator(".found")).to_contain_text(passage)
        expect(page.locator("main mark").first).to_have_text(query)
        expect(page.locator("main mark").first).to_be_in_viewport()
        expect(page.locator("dialog")).to_be_hidden()


@pytest.mark.parametrize(
    ("term", "lesson"),
    [("threshold", "four-cells"), ("Prevalence", "when-accuracy-misleads"), ("recall", "precision-and-recall")],
)
def test_the_page_that_defines_a_term_comes_first(open_page, term, lesson):
    page = open_page(START_PAGE)
    first = submit_search(page, term).first
    assert f"/{lesson}.html" in first.get_attribute("href")
    first.click()
    expect(page.locator("main strong mark").first).to_be_in_viewport()


EXPECTED_PASSAGES = {
    "confidence interval": ("glossary", "the range of true values"),
    "TPR": ("glossary", "the share of positive rows that are flagged"),
    "FPR": ("glossary", "the share of negative rows that are flagged"),
    "generalization": ("glossary", "doing as well on rows to come"),
    "false negative rate": ("glossary", "one minus recall"),
    "false positive rate": ("every-threshold-at-once", "We need one new metric"),
    **dict.fromkeys(["McNemar's test", "mcnemar test", "McNemar’s test"], ("is-the-new-model-better", "is called")),
    **dict.fromkeys(["p value", "P-value"], ("is-the-new-model-better", "the chance of a split")),
}


def test_standard_terms_lead_to_their_definitions(open_page, base_url):
    page = open_page(START_PAGE)
    for query, (name, passage) in EXPECTED_PASSAGES.items():
        page.goto(base_url + START_PAGE)
        first = submit_search(page, query).first
        assert f"/{name}.html" in first.get_attribute("href"), query
        first.click()
        expect(page.locator(".found")).to_contain_text(passage)
        expect(page.locator(".found strong mark").first).to_be_in_viewport()


def test_every_glossary_term_is_the_match_of_its_first_result(open_page):
    page = open_page("course/glossary.html")
    terms = page.locator("main strong").all_text_contents()
    expect(submit_search(page, "recall").first).to_be_visible()
    matches = page.evaluate(
        """async (terms) => {
          const matches = [];
          for (const term of terms) {
            document.querySelector("dialog input").value = term;
            await tallybook.search();
            matches.push(document.querySelector("dialog li mark")?.textContent ?? "");
          }
          return matches;
        }""",
        terms,
    )
    assert len(terms) > 100
    assert [
        (term, match) for term, match in zip(terms, matches, strict=True) if term.lower() not in match.lower()
    ] == []


def test_a_word_that_no_page_has_finds_nothing(open_page):
    page = open_page(START_PAGE)
    results = submit_search(page, "")
    for known, absent in (("thresho", "aardvark"), ("probabilities", "theta"), ("précision", "forest threshold")):
        page.get_by_role("searchbox").fill(known)
        expect(results.first).to_be_visible()
        page.get_by_role("searchbox").fill(absent)
        expect(page.locator("dialog [role=status]")).to_have_text("Pages found: 0")
        expect(results).to_have_count(0)


@pytest.mark.parametrize(
    "blocked_resource",
    ["assets/search.js", "pagefind.js", "pagefind-entry.json", ".pf_meta", ".pagefind", ".pf_index", ".pf_fragment"],
)
def test_a_failed_load_is_reported_and_can_be_retried(browser, base_url, blocked_resource):
    with browser.new_context() as context:
        context.route(lambda url: blocked_resource in url, lambda route: route.abort())
        page = context.new_page()
        page.goto(base_url + START_PAGE)
        results = submit_search(page, "Wilson")
        expect(page.locator("dialog [role=status]")).to_contain_text("could not be loaded")
        context.unroute_all()
        page.get_by_role("searchbox").press("Enter")
        expect(results.first).to_be_visible()


def test_a_stale_request_failure_does_not_clear_newer_results(browser, base_url):
    with browser.new_context() as context:
        pending_routes = []
        context.route(
            lambda url: ".pf_fragment" in url,
            lambda route: route.continue_() if pending_routes else pending_routes.append(route),
        )
        page = context.new_page()
        page.goto(base_url + START_PAGE)
        with page.expect_request(lambda request: ".pf_fragment" in request.url):
            results = submit_search(page, "malignant")
        page.get_by_role("searchbox").fill("morning")
        expect(results.filter(has_text="Four cells")).to_be_visible()
        with page.expect_event("requestfailed"):
            pending_routes[0].abort()
        page.wait_for_timeout(300)  # allow time for a stale error handler to run
        expect(results.filter(has_text="Four cells")).to_be_visible()


def test_typing_while_search_loads_requests_it_once_and_clears_a_stale_error(browser, base_url):
    with browser.new_context() as context:
        context.route("**/search.js", lambda route: route.abort())
        page = context.new_page()
        page.goto(base_url + START_PAGE)
        results = submit_search(page, "Wil")
        status = page.locator("dialog [role=status]")
        expect(status).to_contain_text("could not be loaded")
        context.unroute_all()
        pending_routes = []
        context.route("**/search.js", lambda route: pending_routes.append(route))
        scripts = page.locator("script[src$='search.js']")
        before = scripts.count()
        with page.expect_request("**/search.js"):
            page.get_by_role("searchbox").press_sequentially("son")
        expect(status).to_be_empty()
        assert scripts.count() == before + 1
        pending_routes[0].continue_()
        expect(results.first).to_be_visible()


@pytest.mark.parametrize(
    ("language", "sentence", "word"),
    [
        ("zh", "分类器根据阈值把每一行分成两类。", "阈值"),
        ("ja", "分類器は適合率と再現率で評価されます。", "評価"),
        ("th", "ตัวจำแนกใช้เกณฑ์เพื่อแบ่งข้อมูลออกเป็นสองกลุ่ม", "ข้อมูล"),
    ],
)
def test_languages_without_spaces(open_page, project, sites_directory, language, sentence, word):
    project.write("site.yaml", f"language: {language}\nsearch: true\n")
    project.write_lesson(f"title: A\nbody: [{sentence}]\n")
    assert run("build", project.content, "-o", sites_directory / language / "course").status == 0
    page = open_page(f"{language}/course/")
    submit_search(page, word).click()
    expect(page.locator("main mark")).to_contain_text(word)


def test_a_definition_ranks_first_whatever_markup_the_theme_has(open_page, project, sites_directory):
    base_template = (ROOT / "themes/default/templates/base.html").read_text()
    assert "</head>" in base_template
    project.write("../themes/mine/templates/base.html", base_template.replace("</head>", ""))
    project.write("site.yaml", "search: true\ntheme: mine\n")
    project.write("lessons/a.yaml", "title: Lift\nbody: ['Lift, lift and more lift.']\n")
    project.write("lessons/b.yaml", "title: B\nbody: ['## One', A lift., '## Two', The **lift** is a ratio.]\n")
    assert run("build", project.content, "-o", sites_directory / "themed" / "course").status == 0
    href = submit_search(open_page("themed/course/"), "lift").first.get_attribute("href")
    assert href.endswith("/lessons/b.html?mark=lift#two")


def test_the_search_index_is_reproducible(tmp_path):
    indexes = []
    for name in "ab":
        assert run("build", ROOT / "content", "-o", tmp_path / name).status == 0
        indexes.append(read_tree(tmp_path / name / "pagefind"))
    assert indexes[0] == indexes[1] != {}
