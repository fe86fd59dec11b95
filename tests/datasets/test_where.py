import re

import pytest

from project import format_body


def format_lesson(where):
    return f"title: t\ndata:\n  d: {{file: ../s.csv, where: {{k: {where}}}}}\n" + format_body("x")


def write_cells(project, cells):
    """Each row's score is its index in `cells`."""
    project.write("s.csv", "k;actual;score\n" + "".join(f"{cell};1;{index}\n" for index, cell in enumerate(cells)))


def get_kept_rows(project, where):
    return [
        int(value)
        for name, value in project.list_values(format_lesson(where)).items()
        if re.match(r"d\.rows.*score", name)
    ]


@pytest.mark.parametrize(
    ("cells", "where", "expected"),
    [
        (["1e-05", "5e-05", "1e-06", "0.00001", "1.000000000000000082e-05"], "1e-05", [0, 3, 4]),
        (["0.5", "5e-1", ".5", "0,5", "5", "0.05"], "0.50", [0, 1, 2, 3]),
        (["9007199254740993", "9007199254740992"], "9007199254740993", [0]),
        (["5%", "5.0 %", "0.05", "5", "50%"], "5%", [0, 1, 2]),
        (["A", "A+", "A-", " A"], "a", [0, 3]),
        (["v1.1", "v11", "<5", "5"], "[v11, 5]", [1, 3]),
        (["24", "25", "44.5", "45"], "{at_least: 25, below: 45}", [1, 2]),
        (["24", "25", "44.5", "45"], "{above: 25, at_most: 45}", [2, 3]),
        (["a", "Pilot", "b"], "{not: [pilot]}", [0, 2]),
        (["a", "", "b"], '[a, ""]', [0, 1]),
        (["30", "NA", "", "20"], '{above: 25, not: [NA, ""]}', [0]),
    ],
)
def test_selected_rows(project, cells, where, expected):
    write_cells(project, cells)
    assert get_kept_rows(project, where) == expected


@pytest.mark.parametrize(
    ("cells", "where"),
    [(["fold1", "fold1."], "fold1"), (["1", "1?"], "1"), (["a", ""], "a"), (["1200", "1,200"], "1200")],
)
def test_ambiguous_cell_is_an_error_and_its_fix_works(project, cells, where):
    write_cells(project, cells)
    error = project.get_single_error(format_lesson(where))
    assert "s.csv:3:1" in error
    assert get_kept_rows(project, re.search(r"write `k: (.*)`", error)[1]) == [0]


@pytest.mark.parametrize(
    ("cells", "where", "expected"),
    [
        (["a", "pilot"], "{not: pilto}", "has `pilto`"),
        (["pilot", "pilot."], "{not: pilot}", "differs from `pilot`"),
        (["1", "NA"], "{above: 0}", "`k` is missing"),
        (["1", "2"], "{above: 2}", "meets every condition"),
    ],
)
def test_no_row_is_kept_or_dropped_by_accident(project, cells, where, expected):
    write_cells(project, cells)
    assert expected in project.get_single_error(format_lesson(where))


def test_missing_value_in_an_excluded_row_is_ignored(project):
    project.write("s.csv", "k,split,actual,score\n1,val,1,0\n,test,1,1\n")
    assert get_kept_rows(project, "1, split: val") == [0]
