"""Counts that are copied from expected counts are no sample either."""

import re

import numpy as np
import pytest

from project import format_body

HEAD = """\
title: t
values: {hits: "round(screen.tp, 0)"}
measures:
  screen: {rates: {prevalence: 1%, sensitivity: 90%, specificity: 90%}}
  observed: {counts: {tp: 9, fn: 1, fp: 99, tn: 891}}
  moved: {from: observed, prevalence: 10%}
  copy: {counts: {tp: screen.tp, fn: screen.fn, fp: screen.fp, tn: screen.tn}}
  second_copy: {counts: {tp: copy.tp, fn: 1, fp: 2, tn: 3}}
  rounded: {counts: {tp: hits, fn: 1, fp: 2, tn: 3}}
  moved_copy: {counts: {tp: moved.tp, fn: 1, fp: 2, tn: 3}}
  matrix: {classes: [a, b], counts: [[screen.tp, 1], [2, 3]]}
  observed_copy: {counts: {tp: observed.tp, fn: observed.fn, fp: 2, tn: 3}}
"""


@pytest.mark.parametrize(
    "block",
    [
        *(f"So {{{{ {name}.recall | interval }}}}" for name in ("copy", "second_copy", "rounded", "moved_copy")),
        "So {{ matrix.accuracy | interval }}",
        "So {{ matrix.classes.a.recall | interval }}",
        "metrics: {of: copy, interval: true}",
        "compare: {of: [observed, copy], interval: true}",
    ],
)
def test_an_interval_is_an_error(project, block):
    assert "come from expected counts" in project.get_single_error(HEAD + format_body(block))


def test_a_copy_of_observed_counts_keeps_its_interval(project):
    assert "0.60 to 0.98" in project.render_markdown("{{ observed_copy.recall | interval }}", head=HEAD).text


@pytest.mark.parametrize("block", ["So {{ moved.ppv | interval }}", "metrics: {of: moved, show: ppv, interval: true}"])
def test_rates_from_a_sample_have_its_bootstrap_interval(project, block):
    tp, fn, fp, tn = np.random.default_rng(0).multinomial(500, [0.16, 0.04, 0.12, 0.68], 100_000).T
    expected_tp, expected_fp = 0.1 * tp / (tp + fn), 0.9 * fp / (fp + tn)
    expected = np.quantile(expected_tp / (expected_tp + expected_fp), [0.025, 0.975])
    head = HEAD.replace("tp: 9, fn: 1, fp: 99, tn: 891", "tp: 80, fn: 20, fp: 60, tn: 340")
    text = project.render_lesson(head + format_body(block)).article.text
    assert list(map(float, re.search(r"(0\.\d+) to (0\.\d+)", text).groups())) == pytest.approx(expected, abs=0.012)
    assert "bootstrap" in text
