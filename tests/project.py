"""Helpers that run the command line on a temporary project."""

import io
import json
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup

from tallybook.cli import main

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "tests" / "examples"

# The counts of `m` all differ (TP 3, FN 1, FP 2, TN 4), so tests detect a transposed matrix or a swapped metric.
UNEVEN = """\
title: Uneven
data:
  d:
    actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0]
    scores: [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
rules:
  r: {data: d, try: [9, 7, 4], require: [recall >= 3/4], choose: highest precision}
measures:
  m: {data: d, threshold: 6}
  none: {data: d, threshold: 11}
"""


class CommandResult(NamedTuple):
    status: int
    out: str
    stderr: str

    @property
    def diagnostics(self):
        return [line for line in self.stderr.splitlines() if ": error: " in line or ": warning: " in line]


def run(*arguments):
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as exit_error:
            status = exit_error.code
    return CommandResult(status, stdout.getvalue(), stderr.getvalue())


def read_tree(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob("*") if path.is_file()
    }


def get_text(element):
    return " ".join(element.get_text().split())


def get_table_rows(element):
    return [[get_text(cell) for cell in row.select("th, td")] for row in element.select("tbody tr")]


def format_body(*blocks):
    return "body:\n" + "".join("  - " + textwrap.indent(block, "    ").lstrip() + "\n" for block in blocks)


def format_data_lesson(*datasets):
    return "title: t\ndata:\n" + "".join(f"  {each}\n" for each in datasets) + format_body("x")


def parse_lab_states(lab):
    serialized = json.loads(lab["data-states"])
    return [dict(zip(serialized["fields"], stop, strict=True)) for stop in serialized["stops"]]


class Project:
    def __init__(self, root):
        self.root, self.content, self.out = root, root / "content", root / "out"
        (self.content / "lessons").mkdir(parents=True, exist_ok=True)  # a worker may set up a module fixture twice

    def write(self, name, text):
        path = self.content / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def write_lesson(self, text, name="a"):
        return self.write(f"lessons/{name}.yaml", text)

    def build(self):
        return run("build", self.content, "-o", self.out)

    def check(self, *options):
        return run("check", self.content, *options)

    def build_successfully(self):
        result = self.build()
        assert result.status == 0, result.stderr
        return result

    def parse_page(self, url_path="lessons/a.html"):
        return BeautifulSoup((self.out / url_path).read_text(encoding="utf-8"), "html.parser")

    def render_lesson(self, text):
        self.write_lesson(text)
        self.build_successfully()
        return self.parse_page()

    def render_markdown(self, markdown, head=UNEVEN):
        return self.render_lesson(head + format_body("|\n" + markdown)).article

    def list_values(self, text):
        result = run("values", self.write_lesson(text), "--json")
        assert result.status == 0, result.stderr
        return json.loads(result.out)

    def get_single_error(self, text=None):
        """Assert that `check` fails with exactly one diagnostic, and return its stderr."""
        if text is not None:
            self.write_lesson(text)
        result = self.check()
        assert result.status == 1
        assert len(result.diagnostics) == 1, result.stderr
        return result.stderr
