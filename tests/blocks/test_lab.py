"""A lab's states, as the build writes them."""

import random

import pytest

from project import UNEVEN, format_body, get_text, parse_lab_states

WITH_COSTS = UNEVEN.split("rules")[0].replace("    scores", "    costs: {fp: 1, fn: 5}\n    scores")


def render_lab_with_rule(project, rule):
    lab = project.render_lesson(
        WITH_COSTS + f"rules: {{r: {{data: d, {rule}}}}}\n" + format_body("lab: {of: d, rule: r}")
    ).select_one(".lab")
    return lab, {state["threshold"]: state["verdict"] for state in parse_lab_states(lab)}


def get_x_position(element):
    return float((element.get("cx") or element["x"]).rstrip("%"))


def test_verdicts_say_which_stops_were_candidates_and_why_each_loses(project):
    lab, verdicts = render_lab_with_rule(project, "try: [9, 7, 1], choose: lowest cost")  # they cost 10, 6 and 6
    assert {stop: verdicts[stop] for stop in ("9", "7", "6.5", "6", "4", "1")} == {
        "9": "Loses: cost is higher than 6",
        "7": "Chosen: the lowest cost among the candidates",
        "6.5": "Not a candidate: it flags the same rows as the rule’s choice",
        "6": "Not a candidate: it would lose, because cost is higher than 6",
        "4": "Not a candidate: it would win if the rule tried it, because cost is lower than 6",
        "1": "Loses: tied, and a tie goes to the highest threshold",
    }
    positions = {state["threshold"]: float(state["@x"]) for state in parse_lab_states(lab)}
    assert [get_x_position(item) for item in lab.select(".candidate")] == [positions[stop] for stop in "971"]


def test_where_nothing_qualifies_no_candidate_is_said_to(project):
    lab, verdicts = render_lab_with_rule(project, "try: [9, 7], require: recall >= 1, choose: highest precision")
    assert "Candidates: 9 and 7." in get_text(lab) and "Nothing qualifies" in get_text(lab)
    assert verdicts["7"] == "Fails: recall is 3/4, but must be at least 1"
    assert verdicts["6"] == verdicts["7"] + ". It was not a candidate"
    assert verdicts["4"] == "Not a candidate: it would qualify, but the rule did not try it"


@pytest.mark.parametrize("outlier", [1e6, -999])
@pytest.mark.parametrize("rows", [9, 400])
def test_a_far_outlier_neither_squeezes_the_strip_nor_starts_the_lab(project, rows, outlier):
    scores = [round((n + 1) / (rows + 1), 4) for n in range(rows)] + [outlier]
    data = f"{{actual: {[n % 2 for n in range(rows + 1)]}, scores: {scores}}}"
    lab = project.render_lesson(f"title: t\ndata: {{d: {data}}}\n" + format_body("lab: d")).select_one(".lab")
    assert 0.3 < float(lab.select_one("[data-field=threshold]").text) < 0.7
    positions = {float(state["threshold"].replace(",", "")): float(state["@x"]) for state in parse_lab_states(lab)}
    assert positions[0.9] - positions[0.1] > 50
    assert outlier in positions
    assert list(positions.values()) == sorted(positions.values())
    assert {state["flagged"] for state in parse_lab_states(lab)} >= {"0", str(rows + 1)}
    assert len({get_x_position(item) for item in lab.select(".strip-picture :is(.bar, .mark)")}) >= 10
    assert "jumps at the gap" in get_text(lab)


@pytest.mark.parametrize("seed", range(8))
def test_flagging_low_mirrors_flagging_high_on_negated_scores(project, seed):
    rng = random.Random(seed)
    rows = rng.choice([5, 12, 300])
    actual = [1, 0] + [rng.randrange(2) for _ in range(rows - 2)]
    scores = [round(rng.gauss(item, 1), 1 + seed % 2) for item in actual]
    scores[-1] += 5000 * (seed % 3 == 0)

    def render_page(flag, sign):
        data = f"{{actual: {actual}, scores: {[sign * item + 0 for item in scores]}, flag: {flag}, costs: {{fp: 1, fn: 2}}}}"
        return project.render_lesson(
            f"title: t\ndata: {{d: {data}}}\nrules: {{r: {{data: d, require: recall >= 0.5, choose: highest f1}}}}\n"
            + format_body(
                "lab: {of: d, rule: r}",
                "lab: {of: d, curve: pr}",
                "strip: r",
                "roc: r",
                "pr: r",
                "tradeoff: {of: r, against: flagged_rate}",
                "tradeoff: r",
            )
        )

    high, low = render_page("high", 1), render_page("low", -1)
    for one, other in zip(high.select(".lab"), low.select(".lab"), strict=True):
        assert int(one.input["value"]) + int(other.input["value"]) == int(one.input["max"])
        for state, mirrored in zip(parse_lab_states(one), parse_lab_states(other)[::-1], strict=True):
            assert float(state["threshold"]) == -float(mirrored["threshold"])
            assert float(state["@x"]) == pytest.approx(100 - float(mirrored["@x"]), abs=0.11)
            for field in ("tp", "fn", "fp", "tn", "precision", "cost", "standing"):
                assert state.get(field) == mirrored.get(field)
    for one, other in zip(high.select(".strip-picture svg"), low.select(".strip-picture svg"), strict=True):
        cells = [[item["data-cell"] for item in strip.select("g:has(.area)")] for strip in (one, other)]
        assert cells[0] == cells[1][::-1]
        for mark, mirrored in zip(one.select(".mark"), other.select(".mark")[::-1], strict=True):
            assert get_x_position(mark) == pytest.approx(100 - get_x_position(mirrored), abs=0.11)
            assert mark.parent["data-cell"] == mirrored.parent["data-cell"]
        assert [bar["height"] for bar in one.select(".bar")] == [bar["height"] for bar in other.select(".bar")][::-1]
    for mark in low.select_one(".lab").select("[data-flagged-stops]"):
        stops = [float(state["threshold"]) for state in parse_lab_states(low.select_one(".lab"))]
        assert int(mark["data-flagged-stops"]) == sum(stop < float(mark.title.text) for stop in stops)
    paths = [[item["d"] for item in page.select("figure:not(.lab) .curve")] for page in (high, low)]
    assert paths[0][:-2] == paths[1][:-2]
    heights = [[step.partition("H")[0] for step in page[-1].split("V")[1:]] for page in paths]
    assert heights[0] == heights[1] != []


@pytest.mark.parametrize("order", [1, -1])
def test_a_non_candidate_names_its_nearest_candidates_if_they_are_too_many_to_list(project, order):
    candidates = [2.25 + index / 2 for index in range(14)][::order]
    _, verdicts = render_lab_with_rule(project, f"try: {candidates}, require: [recall >= 1/2], choose: lowest cost")
    assert verdicts["6"].startswith("Not a candidate: ")
    assert verdicts["6"].endswith(". The nearest candidates are 5.75 and 6.25")
    assert verdicts["10"].endswith("It was not a candidate. The nearest candidate is 8.75")
    assert "Chosen: the lowest cost among the candidates that pass" in verdicts.values()
