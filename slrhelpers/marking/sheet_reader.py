"""Reads the rows of a returned sheet, or of a file that the marking page saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.marking.page import PAGE_SUFFIX
from slrhelpers.marking.row_keys import RowKey, hash_cell
from slrhelpers.sheets import Sheet, parse_number, read_tabs

INPUT_HEADINGS = ("points", "missed", "comment")
SAVE_CELL = re.compile(r"marker (\w+) save (\d{1,9})")
# In a CSV file, an apostrophe keeps a comment such as "-1 for units" from being a formula.
FORMULA_ESCAPE = re.compile(r"^'(?=[-=+@])")


class PageSave(NamedTuple):
    marker_id: str
    counter: int


@dataclass(frozen=True)
class SheetRow:
    """The text of one row's cells. None stands for a column that the sheet lacks."""

    path: Path
    location: str
    key: RowKey
    save: PageSave | None  # None unless the marking page wrote the row.
    points: str
    missed: str
    comment: str | None
    max_points: str
    rubric: str
    answer: str

    @property
    def has_typed_points(self) -> bool:
        """Whether the marker entered the Points cell. A sheet also shows earlier marks there."""
        points = parse_number(self.points)
        return points is not None and (self.save is not None or points != self.key.points)

    @property
    def is_filled(self) -> bool:
        return bool(self.missed) or self.has_typed_points


def read_sheet_rows(path: Path, lab: Lab) -> Iterator[SheetRow]:
    if path.suffix.lower() == PAGE_SUFFIX:
        raise UserError(
            f"{path.name} is a page, and the browser keeps its marks. Open it, press S to save "
            f"them, and give `slr mark {lab.name}` the .csv file that it downloads."
        )
    sheet, header_index, headings = _find_header(path, lab)
    for heading in INPUT_HEADINGS:
        if headings.count(heading) > 1:
            raise UserError(f"{path.name} has two columns called {heading.title()}. Rename one.")
    resolved_path = path.resolve()
    for row_index in range(header_index + 1, len(sheet.rows)):
        cells = {heading: sheet.get_cell(row_index, i) for i, heading in enumerate(headings)}
        is_repeated_header = cells["key"].casefold() == "key"  # Sheets were pasted together.
        is_empty = not any(cells.get(heading) for heading in ("key", *INPUT_HEADINGS))
        if is_repeated_header or is_empty:
            continue
        location = sheet.format_location(row_index)
        key = RowKey.parse(cells["key"])
        if key is None:
            raise UserError(
                f"{location} has lost its hidden Key, so its mark belongs to no answer. "
                "Type the mark in the answer's own row, and delete this one."
            )
        if key.lab_digest != hash_cell(lab.name):
            raise UserError(f"{path.name} is another lab's sheet, not {lab.name}'s. Name that lab.")
        yield SheetRow(
            path=resolved_path,
            location=location,
            key=key,
            save=_parse_save(cells.get("save", "")),
            # A Chinese or Japanese keyboard types full-width digits and commas.
            points=normalize("NFKC", cells["points"]),
            missed=normalize("NFKC", cells.get("missed", "")),
            comment=FORMULA_ESCAPE.sub("", cells["comment"]) if "comment" in cells else None,
            max_points=cells.get("out of", ""),
            rubric=cells.get("rubric", ""),
            answer=cells.get("answer", ""),
        )


def _find_header(path: Path, lab: Lab) -> tuple[Sheet, int, list[str]]:
    """Return the first tab with Key and Points columns, its header's index, and the headings."""
    for sheet in read_tabs(path):
        for row_index, row in enumerate(sheet.rows):
            headings = [cell.strip().casefold() for cell in row]
            if "key" in headings and "points" in headings:
                return sheet, row_index, headings
    raise UserError(
        f"{path.name} lacks the column Points or the hidden column Key. Give a sheet that "
        f"`slr mark {lab.name}` wrote, with all of its columns."
    )


def _parse_save(text: str) -> PageSave | None:
    match = SAVE_CELL.fullmatch(" ".join(text.lower().split()))
    return PageSave(match[1], int(match[2])) if match else None
