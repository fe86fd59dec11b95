"""Groups, outputs, samples and identity, on typed rows and on files, short and long."""

import random
from collections import Counter

import pytest
from sklearn.metrics import confusion_matrix

from project import format_data_lesson
from tallybook.datasets import sampling
from tallybook.datasets.row_identity import RowKeys, RowUsageIndex
from tallybook.datasets.row_mismatch import describe_mismatch
from tallybook.diagnostics import ContentError
from tallybook.lesson.model.dataset import DatasetLoader
from tallybook.schema.bins import BinsSpec
from tallybook.stats.multiclass import MulticlassConfusionMatrix

SIX = "six: {actual: [1, 0, 1, 0, 1, 0], scores: [6, 5, 4, 3, 2, 1]}"


def to_confusion_matrix(outputs):
    return MulticlassConfusionMatrix(outputs.class_names, outputs.count_class_pairs()).counts


@pytest.fixture
def load(project, monkeypatch):
    """The sets of a lesson, by name, as a check of it loads them."""
    loaded, load_dataset = {}, DatasetLoader.load_dataset

    def record_loader(loader, name, *rest):
        loaded[name] = load_dataset(loader, name, *rest)
        return loaded[name]

    def load_datasets(*lines):
        project.write_lesson(format_data_lesson(*lines))
        result = project.check()
        assert result.status == 0, result.stderr
        return loaded

    monkeypatch.setattr(DatasetLoader, "load_dataset", record_loader)
    return load_datasets


@pytest.fixture(params=[40, 6000])
def table(project, request):
    rng, pets = random.Random(request.param), ["cat", "dog", "bird"]
    rows = [
        {"id": f"r{n}", "actual": n % 2, "score": rng.random(), "b": rng.random(), "age": rng.randrange(60)}
        | {"g": rng.choice(["f2", "f10", "F10 ", "1.0", "1"]), "pet": rng.choice(pets), "guess": rng.choice(pets)}
        for n in range(request.param)
    ]
    project.write("s.csv", "\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)]))
    return rows


def test_groups_partition_the_dataset(load, table):
    data = load("d: {file: ../s.csv, columns: {group: g, id: id}, role: test}")["d"]
    assert [name.lower() for name in data.groups] == ["1", "f2", "f10"]
    for name, group in data.groups.items():
        rows = [row for row in table if row["g"].strip().lower().removesuffix(".0") == name.lower()]
        assert (group.name, group.title, group.role, group.groups) == (f"d.groups.{name}", name, "test", {})
        assert list(group.rows.scores) == [row["score"] for row in rows]
        assert list(group.rows.binary_labels.actual) == [row["actual"] for row in rows]
        assert group.rows.find_row_index(rows[-1]["id"]) == len(rows) - 1
        assert group.rows.get_group_name(0) == name
        assert group.rows.overlaps(data.rows)
    assert not data.groups["1"].rows.overlaps(data.groups["f2"].rows)


def test_from_takes_some_rows_or_another_model(load, table):
    load_datasets = load(
        "d: {file: ../s.csv, flag: low}",
        "young: {from: d, where: {age: {below: 45}}}",
        "rival: {from: young, columns: {score: b}, flag: high}",
        "direct: {file: ../s.csv, columns: {score: b}, where: {age: {below: 45}}}",
    )
    assert list(load_datasets["rival"].rows.scores) == [row["b"] for row in table if row["age"] < 45]
    assert (load_datasets["young"].flags_low, load_datasets["rival"].flags_low) == (True, False)
    assert describe_mismatch(load_datasets["direct"].rows, load_datasets["young"].rows) is None
    assert "rows and the other has" in describe_mismatch(load_datasets["d"].rows, load_datasets["young"].rows)
    assert load_datasets["d"].select_rows("none", "None", []).rows.row_count == 0


def test_the_matrix_agrees_with_scikit_learn(load, table):
    columns = "file: ../s.csv, columns: {actual: pet, predicted: guess}"
    load_datasets = load(
        f"a: {{{columns}}}",
        f"b: {{{columns}, classes: [dog, fox, cat, bird]}}",
        f"c: {{{columns}, positive: dog, negative: [cat, bird]}}",
    )
    actual, output = [row["pet"] for row in table], [row["guess"] for row in table]
    for name, order in (("a", ("bird", "cat", "dog")), ("b", ("dog", "fox", "cat", "bird"))):
        outputs = load_datasets[name].rows.predicted_classes
        assert (outputs.class_names, outputs.is_binary) == (order, False)
        assert to_confusion_matrix(outputs) == confusion_matrix(actual, output, labels=order).tolist()
    dogs = confusion_matrix([each != "dog" for each in actual], [each != "dog" for each in output])
    assert to_confusion_matrix(load_datasets["c"].rows.predicted_classes) == dogs.tolist()
    with pytest.raises(ContentError, match="no scores"):
        _ = load_datasets["a"].scores


def test_samples_and_copies_keep_their_identity(load, table):
    size = len(table) * 2 // 3
    load_datasets = load(
        "d: {file: ../s.csv}",
        f"a: {{from: d, sample: {size}}}",
        f"b: {{from: d, sample: {size}}}",
        "c: {from: a, repeat: {negative: 3}}",
    )
    drawn = list(load_datasets["a"].rows.scores)
    distinct = set(drawn)
    assert drawn == [row["score"] for row in table if row["score"] in distinct]
    assert load_datasets["a"].rows.overlaps(load_datasets["b"].rows)
    assert (
        describe_mismatch(load_datasets["a"].rows, load_datasets["b"].rows) == "they select different rows of the file"
    )
    assert [(load_datasets[name].has_copies, load_datasets[name].distinct_row_count) for name in "ac"] == [
        (False, size),
        (True, size),
    ]


def test_sampling_is_deterministic_and_uniform():
    assert sampling.sample_indexes("homework", 4, 1000) == [59, 340, 388, 848]
    counts = Counter(tuple(sampling.sample_indexes(str(key), 2, 4)) for key in range(6000))
    assert len(counts) == 6
    assert all(900 < count < 1100 for count in counts.values())


def test_inline_lists(load):
    load_datasets = load(
        SIX,
        "rival: {from: six, scores: [1, 2, 3, 4, 5, 6], groups: [b, a, b, a, north east, a], bins: {quantiles: 2}}",
        "top: {from: rival, where: {score: {above: 3}, group: a}}",
        "said: {from: six, predicted: [1, 1, 1, 0, 0, 1]}",
        "again: {actual: [1, 0, 1, 0, 1, 0], scores: [6, 5, 4, 3, 2, 1], bins: [0, 3, 9]}",
    )
    assert describe_mismatch(load_datasets["rival"].rows, load_datasets["six"].rows) is None
    assert describe_mismatch(load_datasets["again"].rows, load_datasets["six"].rows) is not None
    assert list(load_datasets["top"].rows.scores) == [4, 6]
    assert load_datasets["rival"].groups["north east"].name == 'rival.groups."north east"'
    assert to_confusion_matrix(load_datasets["said"].rows.predicted_classes) == [[2, 1], [2, 1]]
    assert [load_datasets[name].bins for name in ("six", "top", "again")] == [
        BinsSpec(10),
        BinsSpec(2, None, True),
        BinsSpec(2, (0, 3, 9)),
    ]


def test_declared_ids_pair_rows_across_sources(load, project):
    project.write("s.csv", "id,actual,score\nx,1,5\ny,0,6\n")
    rows = "{{rows: [{{id: {}, actual: {}, score: 1}}, {{id: {}, actual: 0, score: 2}}]}}".format
    load_datasets = load(
        "f: {file: ../s.csv, columns: {id: id}}",
        f"a: {rows('x', 1, 'y')}",
        f"b: {rows('y', 1, 'x')}",
        f"c: {rows('x', 0, 'y')}",
        f"d: {rows('x', 1, 'z')}",
    )
    reasons = [None, "their ids are in different orders", "their true classes differ", "their ids differ"]
    assert [describe_mismatch(load_datasets["f"].rows, load_datasets[name].rows) for name in "abcd"] == reasons
    assert [describe_mismatch(load_datasets[name].rows, load_datasets["f"].rows) for name in "abcd"] == reasons


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("from: six, scores: [1, 2]", "takes 6 rows from `six` but `scores` has 2"),
        ("from: six, sample: 7", "cannot be drawn from 6 rows"),
        ("from: six, columns: {score: b}", "no other columns"),
        ("from: six, where: {age: 1}", "no column `age`"),
        ("from: six, bins: [0, 2, 2]", "must be strictly increasing"),
        ("from: six, bins: 101", "expected 1 to 100"),
        ("actual: [cat, dog], predicted: [cat, dgo]", "Did you mean `dog`?"),
        ("actual: [cat, dog], predicted: [cat, dog], classes: [cat, fox]", "`dog` is not one of `classes`"),
        ("actual: [cat, dog], predicted: [cat, dog], classes: [cat, dog, Cat]", "listed twice"),
        ("actual: [1, 0], predicted: [0.9, 0.2]", "If these are scores"),
        ("actual: [1, 0], predicted: [1, 0], flag: low", "no scores"),
        ("rows: [{actual: 1, score: 1, group: a}, {actual: 1, score: 1}]", "some have none"),
        ("file: ../s.csv, columns: {group: g}", "s.csv:3:5: error: this row has no group"),
    ],
)
def test_invalid_input_error_names_the_cause(project, keys, expected):
    project.write("s.csv", "actual,score,g\n1,1,a\n0,0,\n")
    assert expected in project.get_single_error(format_data_lesson(SIX, f"d: {{{keys}}}"))


@pytest.mark.parametrize("seed", range(5))
def test_usage_index_matches_a_dict_when_sparse_or_dense(seed):
    rng, size = random.Random(seed), 20_000
    usage_index, known = RowUsageIndex(), {}
    for number, rows in enumerate([3, 150, 20, 9000, 5, 300], 1):
        written, queried = (rng.choices(range(size), k=count) for count in (rows, rng.choice([500, 12_000])))
        usage_index.assign_id(RowKeys("file", size, written), number)
        known |= dict.fromkeys(written, number)
        assert usage_index.find_ids(RowKeys("file", size, queried)) == sorted(
            {known[key] for key in queried if key in known}
        )
        assert (usage_index.count_assigned_rows("file"), usage_index.find_ids(RowKeys("other", size, queried))) == (
            len(known),
            [],
        )


def test_sparse_usage_index_takes_little_memory():
    sparse_keys = RowKeys("text", 10**15, [5, 10**14, 5])
    assert (
        sparse_keys.count_distinct() == 2
        and sparse_keys.overlaps(sparse_keys._replace(keys=[10**14]))
        and not sparse_keys.overlaps(sparse_keys._replace(keys=[6]))
    )
