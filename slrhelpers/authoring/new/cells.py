"""Build a notebook with nbgrader's cell roles from plain text."""

import re
from itertools import batched

import nbformat
from nbformat import v4

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
CELL_HEADER = re.compile(r"^%% (\w+) (\S+) ?(\d*)\n", re.MULTILINE)


def parse_notebook(text: str) -> nbformat.NotebookNode:
    """Parse `text`, in which each cell starts with the line `%% kind name [points]`.

    The kind is text, code, given (locked code), answer, test or written.
    """
    fields = CELL_HEADER.split(text)[1:]
    cells = [_make_cell(*cell_fields) for cell_fields in batched(fields, 4, strict=True)]
    return v4.new_notebook(cells=cells, metadata=METADATA)


def _make_cell(kind: str, name: str, points: str, source: str) -> nbformat.NotebookNode:
    source = source.strip()
    is_solution = kind in ("answer", "written")
    if is_solution and "### BEGIN SOLUTION" not in source:
        source = f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"
    new_cell = v4.new_markdown_cell if kind in ("text", "written") else v4.new_code_cell
    cell = new_cell(source, id=f"{name}_answer" if kind == "answer" else name)
    if kind not in ("text", "code"):
        cell.metadata["nbgrader"] = {
            "grade": bool(points),
            "grade_id": cell.id,
            "locked": not is_solution,
            "schema_version": 3,
            "solution": is_solution,
            "task": False,
        }
        if points:
            cell.metadata["nbgrader"]["points"] = int(points)
    return cell
