"""The source of every cell that a lab has been released with. A student may hold any release."""

import json
from contextlib import suppress

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.identify import NOTEBOOK_PARSE_ERRORS, read_notebook_cells
from slrhelpers.course.lab import Lab


def record_release_history(course: Course, lab: Lab) -> frozenset[str]:
    """Add the cells of `lab`, and those in its release directory, to `.released/<lab>.json`.

    Return all the sources that the file then holds.
    """
    history_path = course.root / ".released" / f"{lab.name}.json"
    recorded_sources: set[str] = set()
    with suppress(OSError, *NOTEBOOK_PARSE_ERRORS):
        recorded_sources = set(map(str, json.loads(history_path.read_bytes())))

    sources = set(recorded_sources)
    for notebook in lab.notebooks:
        sources.update(cell.source for cell in notebook.released.cells)
    for path in course.get_release_directory(lab.name).glob("*.ipynb"):
        sources.update(cell.source for cell in read_notebook_cells(path))
    if sources != recorded_sources:
        write_atomically(history_path, json.dumps(sorted(sources), indent=0))
    return frozenset(sources)
