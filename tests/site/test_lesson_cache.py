"""After any edit, the preview equals a clean build, and recomputes only what the edit can change."""

import os
import random

import pytest

from tallybook.blocks.slider import figures as slider_figures
from tallybook.blocks.slider import view as slider_view
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.resampling import intervals
from tallybook.serve.preview import Preview

ROWS = "actual,score\n" + "".join(f"{label},{10 - index}\n" for index, label in enumerate("1101001000"))
LESSON = """\
title: Cached
summary: In short.
data:
  d: {file: ../rows.csv, source: "Recall is 1/97."}
  held: {actual: [1, 0, 1, 0, 0], scores: [5, 4, 3, 2, 1], role: test}
values: {cutoff: 6}
measures:
  m: {data: d, threshold: cutoff}
tables:
  t: {for: {cutoff: [3, 6]}, columns: {recall: m.recall}}
body:
  - Old words, and {{ held.top.2.precision }}.
  - The interval is {{ d.average_precision | interval }}.
  - table: {of: t, caption: "Precision is 1/89."}
  - slider:
      vary: cutoff
      try: [3, 9]
      body:
        - roc: m
        - Inside, {{ m.recall }}.
  - roc: {of: d, id: last}
  - practice: {task: Count., solution: Four.}
"""
SAMPLED_LESSON = LESSON.replace("values:", "  mine: {from: d, sample: 7}\nvariants: 2\nvalues:") + "  - rows: mine\n"
SLIDER, BOOTSTRAP, DEFINITIONS = "_render_other_stops", "evaluate_resamples", "evaluate_lesson"
FIGURES = "bind_template"
EVERYTHING = {SLIDER, FIGURES, BOOTSTRAP, DEFINITIONS}


@pytest.fixture
def called_names(monkeypatch):
    names = set()

    def record_calls(owner, attribute, name):
        function = getattr(owner, attribute)
        monkeypatch.setattr(owner, attribute, lambda *arguments: names.add(name) or function(*arguments))

    record_calls(slider_view, SLIDER, SLIDER)
    record_calls(slider_figures, FIGURES, FIGURES)
    record_calls(intervals, BOOTSTRAP, BOOTSTRAP)
    record_calls(Lesson, "__init__", DEFINITIONS)
    return names


def start_preview(project):
    preview = Preview(project.content)
    preview.rebuild_site([])
    return preview


def assert_equals_clean_build(preview, project):
    clean = start_preview(project)
    assert preview.diagnostics == clean.diagnostics
    assert clean.diagnostics.error_count or preview.version == clean.version  # a digest of every file


@pytest.mark.parametrize(
    ("lesson", "old", "new", "expected_calls"),
    [
        (LESSON, "Old words", "New words", set()),
        (LESSON, "Old words, and", "Two\n\n    paragraphs, and", set()),
        (LESSON, "summary: In short.", "\n\nsummary: At length.", set()),
        (LESSON, "Precision is", "Accuracy is", set()),
        (LESSON, "task: Count.", "task: Add.", set()),
        (LESSON, "Inside", "Within", {SLIDER}),
        (LESSON, "      body:\n", "      label: Cut\n      body:\n        - First.\n", {SLIDER}),
        (LESSON, "- roc: m", "- roc: {of: m, x_axis: {to: 0.5}}", {SLIDER, FIGURES}),
        (LESSON, "- roc: m", "- pr: m", {SLIDER, FIGURES}),
        (LESSON, "- roc: m", "- roc: m\n        - roc: m", {SLIDER, FIGURES}),
        (LESSON, "- roc: m", "- grid: m\n        - roc: m", {SLIDER, FIGURES}),
        (LESSON, "  - slider:", "  - pr: d\n  - slider:", {SLIDER, FIGURES}),
        (LESSON, "try: [3, 9]", "try: [2, 9]", {SLIDER, FIGURES}),
        (SAMPLED_LESSON.replace("data: d,", "data: mine,"), "Inside", "Within", EVERYTHING),
        (LESSON, "d.average_precision", "m.f1", {BOOTSTRAP}),
        (LESSON, "{cutoff: 6}", "{cutoff: 7}", EVERYTHING),
        (LESSON, "title: Cached", "title: Cached\nseed: 2", EVERYTHING),
        (LESSON, "top.2", "top.3", EVERYTHING),  # not a second threshold on the test rows
        (LESSON, "Old words", "A {{ typo }}", EVERYTHING),
        (SAMPLED_LESSON, "Old words", "New words", set()),
        (SAMPLED_LESSON, "rows: mine", "roc: mine", EVERYTHING),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_edit_recomputes_only_what_it_can_change(project, called_names, lesson, old, new, expected_calls):
    project.write("rows.csv", ROWS)
    path = os.path.realpath(project.write_lesson(lesson))
    preview = start_preview(project)
    assert old in lesson and len(preview.diagnostics) == 2 and not preview.diagnostics.error_count
    called_names.clear()
    project.write_lesson(lesson.replace(old, new, 1))
    assert preview.rebuild_site([path])
    assert called_names == expected_calls
    assert_equals_clean_build(preview, project)
    project.write_lesson(lesson)
    preview.rebuild_site([path])
    assert_equals_clean_build(preview, project)


@pytest.mark.parametrize(
    ("name", "text"), [("rows.csv", ROWS.replace("0,1\n", "1,1\n")), ("site.yaml", "format: percent\n")]
)
def test_changed_input_is_not_reused(project, name, text):
    project.write("rows.csv", ROWS)
    project.write_lesson(LESSON)
    preview = start_preview(project)
    project.write(name, text)
    assert preview.rebuild_site([]) and not preview.diagnostics.error_count
    assert_equals_clean_build(preview, project)


def test_markdown_lesson_is_reused_with_new_lines(project, called_names):
    text = "---\ntitle: T\ndata: {d: {file: ../rows.csv}}\n---\nOld.\n\n```{roc} d\ncaption: The AUC is 0.123.\n```\n"
    project.write("rows.csv", ROWS)
    project.write("lessons/a.lesson.md", text)
    preview = start_preview(project)
    called_names.clear()
    project.write("lessons/a.lesson.md", text.replace("Old.", "New.\n\nMore."))
    assert preview.rebuild_site([]) and not called_names
    assert [diagnostic.location.line for diagnostic in preview.diagnostics] == [10]
    assert_equals_clean_build(preview, project)


SLIDER_BLOCKS = [
    "'Recall is {{ m.recall }}^[At {{ cutoff }}.]'",
    "roc: m",
    "roc: {of: m, caption: 'See [](#last)^[At {{ cutoff }}.]'}",
    "pr: {of: m, format: percent}",
    "grid: m",
    "metrics: m",
    "chart: {of: t, y: recall, annotations: [{x: 2 * cutoff}]}",
    "panels: {of: [roc: m, grid: m]}",
    "script: d",
]


def test_random_slider_edits_equal_a_clean_build(project):
    generator, bodies = random.Random(1), [["roc: m"], ["roc: m"]]
    project.write("rows.csv", ROWS)
    preview = Preview(project.content)
    for _ in range(10):
        body = generator.choice(bodies)
        body.insert(generator.randint(0, len(body)), generator.choice(SLIDER_BLOCKS))
        if len(body) > 3:
            del body[generator.randrange(len(body))]
        sliders = (f"  - slider: {{vary: cutoff, try: [3, 9], body: [{', '.join(each)}]}}\n" for each in bodies)
        text = LESSON.partition("body:")[0] + "body:\n" + "".join(sliders) + "  - roc: {of: d, id: last}\n"
        preview.rebuild_site([os.path.realpath(project.write_lesson(text))])
        assert not preview.diagnostics.error_count
        assert_equals_clean_build(preview, project)
