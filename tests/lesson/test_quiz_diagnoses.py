"""Every diagnosis is true of the question's own rows and costs, by an oracle that counts the rows itself."""

import json
import random
import re
from fractions import Fraction
from typing import NamedTuple

import pytest

from project import UNEVEN, format_body


def divide(numerator, denominator):
    return Fraction(numerator, denominator) if denominator else None


FORMULAS = {
    "number of true positives": lambda tp, fn, fp, tn: tp,
    "number of false negatives": lambda tp, fn, fp, tn: fn,
    "number of false positives": lambda tp, fn, fp, tn: fp,
    "number of true negatives": lambda tp, fn, fp, tn: tn,
    "number flagged": lambda tp, fn, fp, tn: tp + fp,
    "number of positives": lambda tp, fn, fp, tn: tp + fn,
    "number of negatives": lambda tp, fn, fp, tn: fp + tn,
    "number of rows": lambda tp, fn, fp, tn: tp + fn + fp + tn,
    "precision": lambda tp, fn, fp, tn: divide(tp, tp + fp),
    "recall": lambda tp, fn, fp, tn: divide(tp, tp + fn),
    "accuracy": lambda tp, fn, fp, tn: divide(tp + tn, tp + fn + fp + tn),
    "specificity": lambda tp, fn, fp, tn: divide(tn, tn + fp),
    "false positive rate": lambda tp, fn, fp, tn: divide(fp, tn + fp),
    "false negative rate": lambda tp, fn, fp, tn: divide(fn, tp + fn),
    "negative predictive value": lambda tp, fn, fp, tn: divide(tn, tn + fn),
    "F1": lambda tp, fn, fp, tn: divide(2 * tp, 2 * tp + fp + fn),
    "prevalence": lambda tp, fn, fp, tn: divide(tp + fn, tp + fn + fp + tn),
}
ASKED_METRICS = {"cost": "cost", "precision": "precision", "recall": "recall", "fp": "number of false positives"}
FORMAT_ADVICE = re.compile(r"If you|Check the % sign|That is close|The top is right|The bottom is right")


class Scenario(NamedTuple):
    rows: list[tuple[int, int]]
    """Pairs of label and score."""
    threshold: int
    costs: tuple[int, int]
    flags_low: bool

    def is_flagged(self, score):
        return score <= self.threshold if self.flags_low else score >= self.threshold

    def compute_metric(self, name, is_flagged=None):
        outcomes = [(label, (is_flagged or self.is_flagged)(score)) for label, score in self.rows]
        tp, fn, fp, tn = (outcomes.count((label, flagged)) for label in (1, 0) for flagged in (True, False))
        return fp * self.costs[0] + fn * self.costs[1] if name == "cost" else FORMULAS[name](tp, fn, fp, tn)


def compute_claimed_value(message, metric, question_scenario, scenarios_by_title):
    """Return the value that `message` says the reader computed."""
    answer = question_scenario.compute_metric(metric)
    if match := re.fullmatch(r"That is the (.+) at (\d+)\.", message):
        return question_scenario._replace(threshold=int(match[2])).compute_metric(match[1])
    if match := re.fullmatch(r"That is the (.+) for “(.+)”\.", message):
        return scenarios_by_title[match[2]]._replace(costs=question_scenario.costs).compute_metric(match[1])
    if message == "A score equal to the threshold is flagged too.":
        return question_scenario.compute_metric(
            metric, lambda score: question_scenario.is_flagged(score) and score != question_scenario.threshold
        )
    if message == "Here it is the low scores that are flagged.":
        return question_scenario.compute_metric(metric, lambda score: score >= question_scenario.threshold)
    if message.startswith("That is one minus the answer"):
        return 1 - answer
    if message.startswith("That is upside down"):
        return 1 / answer
    if message.startswith("That is the top of the fraction"):
        return question_scenario.compute_metric("number of true positives")
    match = re.fullmatch(r"That is (?:the )?(.+?)(?:: you divided by .+)?\.", message)
    assert match, message
    return question_scenario.compute_metric(match[1])


@pytest.mark.parametrize("seed", range(12))
def test_every_diagnosis_is_true_of_the_questions_rows_and_costs(project, seed):
    rng, flags_low = random.Random(seed), seed % 3 == 0
    datasets = {
        name: [(1, 1), (0, 9), *((rng.randint(0, 1), rng.randint(1, 9)) for _ in range(rng.randint(6, 14)))]
        for name in ("d", "e")
    }
    lines, scenarios = ["title: A", "data:"], {}
    for name, rows in datasets.items():
        labels, scores = map(list, zip(*rows, strict=True))
        lines.append(f"  {name}: {{actual: {labels}, scores: {scores}, flag: {'low' if flags_low else 'high'}}}")
    lines.append("measures:")
    for index, name in enumerate("ddddee"):
        scenario = Scenario(datasets[name], rng.randint(1, 9), (rng.randint(1, 2), rng.choice([1, 12])), flags_low)
        scenarios[f"M{index}"] = scenario
        options = f"threshold: {scenario.threshold}, costs: {{fp: {scenario.costs[0]}, fn: {scenario.costs[1]}}}"
        lines.append(f"  m{index}: {{data: {name}, {options}{f', title: M{index}' * (index % 2)}}}")
    questions = [(index, field) for index in range(6) for field in ASKED_METRICS]
    body = format_body(*(f"quiz: {{ask: A, answer: m{index}.{field}}}" for index, field in questions))

    quizzes, checked_count = project.render_lesson("\n".join([*lines, body])).select(".quiz"), 0

    for (index, field), quiz in zip(questions, quizzes, strict=True):
        for rule in json.loads(quiz["data-key"])["slips"]:
            if FORMAT_ADVICE.search(rule["says"]):
                continue
            expected = compute_claimed_value(rule["says"], ASKED_METRICS[field], scenarios[f"M{index}"], scenarios)
            values = [numerator / denominator for numerator, denominator in rule.get("fractions", [])]
            values += [center for center, _ in rule.get("decimals", [])[:1]]
            assert values == pytest.approx([expected] * len(values)), (index, field, rule)
            checked_count += len(values)
    assert checked_count > 100


def test_a_value_that_could_be_a_coarse_rounding_keeps_its_diagnosis(project):
    page = project.render_lesson(UNEVEN + format_body("quiz: {ask: A, answer: m.specificity}"))
    rules = [rule for rule in json.loads(page.select_one(".quiz")["data-key"])["slips"] if "under_places" in rule]
    assert [(rule["decimals"], rule["says"].partition(" If")[0]) for rule in rules] == [
        ([[0.7, 0]], "That is the accuracy.")
    ]
