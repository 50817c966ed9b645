"""Run the lessons and save their outputs in place. A second run changes no byte.

Usage: python tools/run_lessons.py [NOTEBOOK ...]

A cell that draws a figure describes it under "alt" in the cell's metadata. Running a cell replaces
its outputs, so the description is copied to the new figure here.
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

LESSONS_DIRECTORY = Path(__file__).resolve().parents[1] / "notebooks"


def execute_lesson(notebook: NotebookNode) -> NotebookNode:
    """Execute `notebook` in a new kernel, and drop the metadata that differs between runs."""
    NotebookClient(
        notebook,
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
        timeout=60,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": LESSONS_DIRECTORY}},
    ).execute()
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                output.metadata.setdefault("image/png", {})["alt"] = get_alt_text(cell)
    return notebook


def get_alt_text(cell: NotebookNode) -> str:
    if not cell.metadata.get("alt"):
        raise SystemExit(
            f"Cell '{cell.id}' draws a figure but doesn't describe it. In JupyterLab's property "
            'inspector, add "alt": "what the figure shows" to the cell\'s metadata.'
        )
    return cell.metadata.alt


def main(paths: list[Path]) -> None:
    for path in paths:
        print(path.name, flush=True)
        notebook = execute_lesson(nbformat.read(path, as_version=4))
        path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted(LESSONS_DIRECTORY.glob("*.ipynb")))
