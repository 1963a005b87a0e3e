"""The lessons of the last release compile with today's library."""

from cells import answers, assert_compiles, sources
from conftest import RELEASES, released


def test_the_cells_and_answers_of_the_release_compile(tmp_path):
    notebooks = sorted((released(RELEASES[-1], tmp_path) / "notebooks").glob("*.ipynb"))
    assert len(notebooks) == 22
    for notebook in notebooks:
        assert_compiles(sources(notebook, "code") + answers(notebook), tmp_path / f"lesson_{notebook.name[:2]}.rs")
