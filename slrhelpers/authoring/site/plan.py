"""The home page's plan: the lessons and labs, under the headings of the course's plan.toml."""

import tomllib
from collections.abc import Collection, Sequence
from pathlib import Path

from slrhelpers.authoring.publication import Document
from slrhelpers.errors import UserError

_FORMAT_ADVICE = 'Save it as UTF-8, with lines such as "Week 1" = ["01-why-model", "ae-14"].'


def read_plan(
    path: Path, documents: Sequence[Document], held_back_labs: Collection[str]
) -> dict[str, list[Document | str]]:
    """Group `documents` under the headings of the file at `path`.

    A lab in `held_back_labs` is represented by its name, and any other name with no document is
    skipped. Documents that the file doesn't name come last.
    """
    plan: dict[str, list[Document | str]] = {}
    unplanned = list(documents)
    for heading, names in _read_names_by_heading(path).items():
        items = plan[heading] = []
        for name in names:
            if name in held_back_labs:
                items.append(name)
            items += [document for document in documents if (document.lab or document).name == name]
        unplanned = [document for document in unplanned if document not in items]
    has_planned_documents = len(unplanned) < len(documents)
    for document in unplanned:
        kind = "labs" if document.lab else "lessons"
        heading = f"More {kind}" if has_planned_documents else kind.title()
        plan.setdefault(heading, []).append(document)
    return {heading: items for heading, items in plan.items() if items}


def _read_names_by_heading(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    try:
        names_by_heading = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path} can't be read ({error}). {_FORMAT_ADVICE}") from None
    for heading, names in names_by_heading.items():
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise UserError(f"In {path}, '{heading}' is not a list of names. {_FORMAT_ADVICE}")
    return names_by_heading
