import subprocess
import sys

from project import ROOT, UNEVEN, format_body
from tallybook.blocks.registry import BLOCK_SYNONYMS, BLOCKS


def list_imported_modules(project, command):
    program = "import sys; from tallybook.cli import main; assert not main(); print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", program, command], cwd=project.root, text=True).split()


def list_imported_block_modules(project, command):
    modules = list_imported_modules(project, command)
    names = (name.removeprefix("tallybook.blocks.") for name in modules if name.startswith("tallybook.blocks."))
    return {name for name in names if "." in name and not name.startswith("common.")}


def test_build_imports_only_the_blocks_that_it_renders(project):
    project.write_lesson(UNEVEN + format_body("grid: m"))
    always_imported = {"containers.model", "quiz.spec", "quiz.model", "quiz.options"}  # for tasks
    assert list_imported_block_modules(project, "build") - always_imported == {
        "grid.model",
        "grid.view",
    }


def test_plain_lesson_imports_no_unused_feature(project):
    project.write_lesson(UNEVEN + format_body("grid: m"))
    features = {
        "tallybook.datasets.file_source",
        "tallybook.lesson.quiz",
        "tallybook.lesson.resampling",
        "tallybook.loading.markdown_lesson",
        "tallybook.loading.variant_sampling",
        "tallybook.stats.calibration",
        "tallybook.stats.paired_tests",
        "numpy",
        "pybtex",
        "pygments",
    }
    assert not features.intersection(list_imported_modules(project, "build"))


def test_only_models_evaluate_a_metric():
    """The import contract cannot see a method call on a confusion matrix that a model gives its view."""
    paths = (ROOT / "site_src/tallybook/blocks").rglob("*.py")
    assert {path.name for path in paths if ".compute_metric" in path.read_text()} == {"model.py"}


def test_each_synonym_belongs_to_one_block():
    synonyms = [synonym for definition in BLOCKS.values() for synonym in definition.synonyms]
    assert sorted(synonyms) == sorted(BLOCK_SYNONYMS)
