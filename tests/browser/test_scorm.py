"""The SCORM package in Chromium, against the SCORM 1.2 run-time of scorm-again."""

import shutil
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from node_packages import require_node_package
from project import UNEVEN, format_body, read_tree, run
from tallybook import limits

QUIZZES = UNEVEN + format_body(
    "quiz: {ask: FP?, answer: m.fp}", "quiz: {ask: TN?, answer: m.tn}", "practice: {task: T}"
)
READING = "title: Reading\nbody: ['[Elsewhere](https://example.org/)']\n"

START_SESSION = """([record, url]) => {
  window.API = new Scorm12API({ logLevel: 5 });
  API.loadFromJSON({ cmi: record });
  window.calls = [];
  window.errors = [];
  for (const name of ["LMSInitialize", "LMSGetValue", "LMSSetValue", "LMSCommit", "LMSFinish"]) {
    const call = API[name].bind(API);
    API[name] = (...parameters) => {
      if (window.isOffline && name === "LMSCommit") return "false";
      const result = call(...parameters);
      calls.push(name);
      if (API.LMSGetLastError() !== "0") errors.push([name, ...parameters]);
      return result;
    };
  }
  document.body.append(Object.assign(document.createElement("iframe"), { src: url, width: 1200, height: 900 }));
}"""
UNLOAD_FRAME = """() => new Promise((onload) => Object.assign(document.querySelector("iframe"), { onload, src: "about:blank" }))
  .then(() => null)"""


class Player:
    """An LMS page. All of its sessions share one browser profile, and so one localStorage."""

    def __init__(self, project, directory, open_page):
        self._project, self.directory, self._open_page, self.page = project, directory, open_page, None

    def upload_package(self):
        path = self._project.root / "course.zip"
        result = run("export", self._project.content, "--format", "scorm", "-o", path)
        assert result.status == 0, result.stderr
        shutil.rmtree(self.directory, ignore_errors=True)
        shutil.unpack_archive(path, self.directory)
        shutil.copy(require_node_package("scorm-again") / "dist" / "scorm12.js", self.directory)
        head = '<!doctype html><link rel="icon" href="assets/icon.svg"><script src="scorm12.js"></script><body>'
        (self.directory / "lms.html").write_text(head)
        self.page = self.page or self._open_page(f"{self._project.root.name}/course/lms.html")

    def start_session(self, record=None):
        launch_url = ElementTree.parse(self.directory / "imsmanifest.xml").find(".//{*}resource").get("href")
        self.page.reload()
        self.page.evaluate(START_SESSION, [record or {}, launch_url])
        site = self.page.frame_locator("iframe").frame_locator("iframe")
        expect(site.locator("html.scripted")).to_be_attached()
        wait_for_scripts(site)
        return site

    def read_record(self):
        cmi = self.page.evaluate("JSON.parse(JSON.stringify(API.cmi))")
        core = {name: cmi["core"][name] for name in ("lesson_location", "lesson_status", "score")}
        return {"suspend_data": cmi["suspend_data"], "core": core}

    def read_result(self):
        core = self.read_record()["core"]
        return core["lesson_status"], core["score"]["raw"]

    def end_session(self):
        self.page.evaluate(UNLOAD_FRAME)
        calls = self.page.evaluate("calls")
        assert (calls[0], calls[-1]) == ("LMSInitialize", "LMSFinish")
        assert calls.count("LMSInitialize") == calls.count("LMSFinish") == 1
        assert self.page.evaluate("[errors, localStorage.length]") == [[], 0]
        return self.read_record()


@pytest.fixture
def player(project, sites_directory, open_page):
    require_node_package("scorm-again")
    project.write_lesson(QUIZZES, "1-quizzes")
    project.write_lesson(READING, "2-reading")
    return Player(project, sites_directory / project.root.name / "course", open_page)


def open_lesson(site, name):
    site.locator(f"a[data-lesson='lessons/{name}.html']").click()
    expect(site.locator(f"[data-this-lesson='lessons/{name}.html'] .progress span")).not_to_be_empty()
    wait_for_scripts(site)


def wait_for_scripts(site):
    site.locator("html").evaluate(
        "() => document.readyState === 'complete' || new Promise((done) => (onload = () => done()))"
    )


def answer_quiz(site, index, response):
    quiz = site.locator(".quiz").nth(index)
    quiz.locator("input").fill(response)
    quiz.get_by_role("button", name="Check").click()
    expect(quiz.locator(".feedback")).not_to_be_empty()


def test_score_and_completion_are_reported_and_resumed(player):
    player.upload_package()
    site = player.start_session()
    open_lesson(site, "quizzes")
    answer_quiz(site, 0, "9")
    assert player.read_result() == ("incomplete", "")
    answer_quiz(site, 0, "2")
    site.locator("input[data-task]").check()  # practice counts towards completion only
    assert player.read_result() == ("incomplete", "50")
    record = player.end_session()
    assert player.page.evaluate("JSON.parse(JSON.stringify(API.cmi)).core.exit") == "suspend"

    expect(player.start_session().locator(".continue")).to_have_text("Start the course")  # a second student
    assert player.end_session()["suspend_data"] == ""

    site = player.start_session(record)
    expect(site.locator(".progress span")).to_have_text("Done: 2 of 3")
    answer_quiz(site, 1, "4")
    assert player.read_result() == ("incomplete", "100")
    open_lesson(site, "reading")
    site.locator("input[data-task]").check()
    assert player.read_result() == ("completed", "100")

    site.locator(".site-title").click()
    site.get_by_role("button", name="Reset progress").click()
    expect(site.locator(".progress span")).to_contain_text("0 of 2")
    player.start_session(player.end_session())
    assert player.read_result() == ("completed", "100")


def test_version_1_record_resumes_after_the_course_changes(project, player):
    project.write_lesson(UNEVEN + format_body("quiz: {ask: New?, answer: m.tp}"), "0-new")
    project.write_lesson(QUIZZES.replace("body:\n", "body:\n  - quiz: {ask: First?, answer: m.fn}\n"), "1-quizzes")
    player.upload_package()
    site = player.start_session({"suspend_data": "14KAu_", "core": {"lesson_location": "wBF1u"}})
    expect(site.locator(".progress span")).to_have_text("Done: 1 of 4")
    expect(site.locator(".quiz", has_text="FP?").locator(".feedback")).to_contain_text("answered this correctly")


def test_progress_follows_a_renamed_lesson(project, player):
    player.upload_package()
    site = player.start_session()
    open_lesson(site, "quizzes")
    answer_quiz(site, 1, "4")
    record = player.end_session()
    (project.content / "lessons/1-quizzes.yaml").unlink()
    project.write_lesson(f"aliases: [quizzes]\n{QUIZZES}", "1-renamed")
    player.upload_package()
    site = player.start_session(record)
    open_lesson(site, "renamed")
    expect(site.locator(".progress span")).to_have_text("Done: 1 of 3")


def test_the_bookmark_resumes_a_variant_that_still_exists(project, player):
    lesson = "title: Drawn\nvalues: {n: {random: [11, 12, 13]}}\nbody: ['It is {{ n }}.']\n"
    project.write_lesson(f"variants: 3\n{lesson}", "drawn")
    player.upload_package()
    site = player.start_session()
    open_lesson(site, "drawn")
    for variant in (2, 3):
        site.get_by_role("link", name="Try other numbers").click()
        expect(site.locator(f"[data-variant='{variant}']")).to_be_attached()
        wait_for_scripts(site)
    record = player.end_session()
    expect(player.start_session(record).locator("[data-variant='3']")).to_be_attached()

    project.write_lesson(f"variants: 2\n{lesson}", "drawn")
    player.upload_package()
    expect(player.start_session(record).locator("[data-variant='1']")).to_be_attached()


def test_large_course_fits_in_suspend_data(project, player):
    project.write_lesson("title: Many\n" + format_body(*(f"practice: {{task: T{n}}}" for n in range(1000))), "many")
    player.upload_package()
    site = player.start_session()
    open_lesson(site, "many")
    task_ids = site.locator("[data-task]").evaluate_all("(tasks) => tasks.map((task) => task.dataset.task)")
    expected = [task_id for index, task_id in enumerate(task_ids) if index % 7]
    site.locator("body").evaluate("(_, done) => tallybook.write('v1', {'lessons/many.html': {done}})", expected)
    record = player.end_session()
    assert record["suspend_data"][0] == "2"
    assert len(record["suspend_data"]) * limits.MAX_SCORM_TASKS / 1000 <= 4096
    site = player.start_session(record)
    assert site.locator(":checked[data-task]").evaluate_all("(all) => all.map((each) => each.dataset.task)") == expected


def test_search_stays_in_the_frame_and_external_links_leave_it(project, player):
    project.write("site.yaml", "title: Course\nsearch: true\n")
    player.upload_package()
    site = player.start_session()
    site.locator(".search-open").click()
    site.locator("dialog input").fill("Elsewhere")
    site.locator("dialog li a").first.click()
    link = site.locator("[data-this-lesson='lessons/reading.html'] a[href^='https:']")
    expect(link).to_be_visible()
    wait_for_scripts(site)
    link.evaluate("(link) => { link.onclick = () => false; link.click(); }")  # without navigating
    expect(link).to_have_attribute("target", "_blank")


def test_failed_commit_is_shown_and_retried(player):
    player.upload_package()
    site = player.start_session()
    open_lesson(site, "quizzes")
    player.page.evaluate("window.isOffline = true")
    answer_quiz(site, 0, "2")
    expect(site.locator(".unsaved")).to_be_visible()
    player.page.evaluate("window.isOffline = false")
    answer_quiz(site, 1, "4")
    expect(site.locator(".unsaved")).to_be_hidden()
    assert player.read_result() == ("incomplete", "100")


@pytest.mark.parametrize("url_path", ["tallybook-scorm/launcher.html", "index.html"])
def test_page_without_an_lms_says_that_nothing_is_saved(player, url_path):
    player.upload_package()
    player.page.goto(player.page.url.replace("lms.html", url_path))
    site = player.page.frame_locator("iframe") if "launcher" in url_path else player.page
    open_lesson(site, "reading")
    site.locator("input[data-task]").check()
    expect(site.locator(".unsaved")).to_be_visible()


def test_package_is_the_site_without_drafts_and_the_site_has_no_scorm_script(project):
    project.write_lesson(QUIZZES)
    project.write_lesson("title: Exam\ndraft: true\nbody: [Confidential]\n", "exam")
    project.build_successfully()
    assert run("export", project.content, "--format", "scorm", "-o", project.root / "course.zip").status == 0
    with ZipFile(project.root / "course.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = ElementTree.fromstring(files.pop("imsmanifest.xml"))
    assert [unquote(file.get("href")) for file in manifest.iterfind(".//{*}file")] == sorted(files)
    site = read_tree(project.out)
    assert [name for name in sorted(site) if site[name] != files.get(name)] == [".tallybook-files", "assets/site.js"]
    assert all(name.startswith("tallybook-scorm/") for name in files.keys() - site.keys())
    assert not any(b"scorm" in content.lower() for content in site.values())


def test_task_limit_is_an_error(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCORM_TASKS", 2)
    project.write_lesson(QUIZZES)
    result = run("export", project.content, "--format", "scorm", "-o", project.root / "course.zip")
    assert (result.status, (project.root / "course.zip").exists()) == (1, False)
    assert "3 tasks" in result.stderr
