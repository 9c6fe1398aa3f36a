"""Runs notebooks in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

EXAMPLE = Path(__file__).parents[2] / "examples/rule-to-theorem.ipynb"


def shown_by(notebook):
    """For each cell of code, its outputs by their media types."""
    NotebookClient(notebook, timeout=600).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [[it.get("data", it) for it in cell.outputs] for cell in cells]


def test_the_example_goes_from_a_rule_to_a_theorem():
    shown = shown_by(nbformat.read(EXAMPLE, as_version=4))
    _, _, table, tree, plot, pairs, slope, theorem = (it[-1:] for it in shown)
    assert "<table" in table[0]["text/html"]
    assert all("<svg" in it[0]["image/svg+xml"] for it in [tree, plot])
    assert (
        pairs[0]["text/plain"] == "[(0, 0), (1, 2), (3, 5), (4, 7), (6, 10), (8, 13)]"
    )
    assert slope[0]["text/plain"] == "1.618"
    assert theorem[0]["text/plain"].startswith("theorem: for all a ≥ 0, b ≥ 0")
    assert r"\ge" in theorem[0]["text/latex"]


def test_boards_traces_and_forms_are_pictures_or_mathematics():
    codes = [
        "%load_ext hissho",
        "%%hissho\ntictactoe\ntrace(quicksort, [3, 1, 2])\nform('{1/2|^*}')",
    ]
    cells = [nbformat.v4.new_code_cell(code) for code in codes]
    shown = shown_by(nbformat.v4.new_notebook(cells=cells))[1]
    board, trace, form = (it for it in shown if it["text/plain"])
    assert board["text/html"].count("<td") == 9
    assert "<svg" in trace["image/svg+xml"]
    assert r"\tfrac{1}{2}" in form["text/latex"]


def test_long_work_shows_its_progress():
    code = "import hissho\nslow = hissho.Rules(timeout=3)"
    work = "try: slow.eval('perft(chess, 30)')\nexcept hissho.Timeout: pass"
    cells = [nbformat.v4.new_code_cell(it) for it in ["%load_ext hissho", code, work]]
    said = []

    class Listening(NotebookClient):
        def process_message(self, msg, cell, cell_index):
            said.append(msg["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(msg, cell, cell_index)

    Listening(nbformat.v4.new_notebook(cells=cells)).execute()
    assert any("positions" in line for line in said)
