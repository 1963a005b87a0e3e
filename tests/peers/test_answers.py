"""The code in the lessons' folded answers."""

from cells import answers, assert_compiles, sources
from conftest import ROOT


def test_every_answer_can_be_run_twice_after_its_lesson(tmp_path):
    """An answer that gives a variable away fails the second time."""
    for notebook in sorted((ROOT / "notebooks").glob("*.ipynb")):
        assert answers(notebook), notebook.name
        assert_compiles(sources(notebook, "code") + answers(notebook) * 2, tmp_path / f"lesson_{notebook.name[:2]}.rs")
