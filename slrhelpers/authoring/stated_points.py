"""Finding where a lab's text states other points than its cells are worth."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from nbformat import NotebookNode

from slrhelpers.course.lab import Lab, is_question

HEADING = re.compile(r"^(#+) (.*?)(?: *\((\d*\.?\d+) points?\))?$", re.MULTILINE)
OPENING_TOTAL = re.compile(r"^\*\*(\d*\.?\d+) points,", re.MULTILINE)


class _Heading(NamedTuple):
    cell_index: int
    level: int
    title: str
    stated_points: str | None


def find_misstated_points(lab: Lab) -> Iterator[str]:
    """Yield a warning for each mismatch. It is not an error, as the author may intend it."""
    for notebook in lab.notebooks:
        for location, stated_points, cells in _iter_stated_points(notebook.released.cells):
            points = sum(cell.metadata.nbgrader.points for cell in cells if is_question(cell))
            if not math.isclose(float(stated_points), points):
                yield (
                    f"{location} gives the points as {stated_points}, but the cells give "
                    f"{points:g}."
                )


def _iter_stated_points(cells: list[NotebookNode]) -> Iterator[tuple[str, str, list[NotebookNode]]]:
    """Yield each location that states points, the points, and the cells that they apply to."""
    markdown_by_index = {
        index: cell.source for index, cell in enumerate(cells) if cell.cell_type == "markdown"
    }
    headings = [
        _Heading(index, len(match[1]), match[2], match[3])
        for index, markdown in markdown_by_index.items()
        for match in HEADING.finditer(markdown)
    ]
    for offset, heading in enumerate(headings):
        if heading.stated_points:
            section_ends = (
                later.cell_index for later in headings[offset + 1 :] if later.level <= heading.level
            )
            section_cells = cells[heading.cell_index : next(section_ends, None)]
            yield f"The heading '{heading.title}'", heading.stated_points, section_cells
    opening_text = next(iter(markdown_by_index.values()), "")
    if match := OPENING_TOTAL.search(opening_text):
        yield "The opening", match[1], cells
