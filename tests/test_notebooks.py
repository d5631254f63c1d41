"""Each notebook runs in a fresh kernel, and is saved as a learner should find it."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from workflowsedu.files import NOTEBOOKS

each_notebook = pytest.mark.parametrize(
    "path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda p: p.stem
)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@each_notebook
def test_it_runs_and_shows_only_widgets(path):
    notebook = NotebookClient(nbformat.read(path, 4), store_widget_state=False).execute()
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert outputs
    for output in outputs:
        assert "application/vnd.jupyter.widget-view+json" in output.get("data", {}), output


@each_notebook
def test_it_is_saved_without_outputs_and_its_code_is_short(path):
    for cell in code_cells(nbformat.read(path, 4)):
        assert cell.outputs == []
        assert len([line for line in cell.source.splitlines() if line]) <= 3


@each_notebook
def test_its_links_to_other_lessons_lead_somewhere(path):
    prose = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (NOTEBOOKS / target).exists()] == []
