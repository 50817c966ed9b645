"""The columns of a table as text, and their conversion to a DataFrame."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from slrhelpers.datasets.reading.number_parsing import (
    DECIMAL_MARKS,
    is_missing,
    is_number,
    parse_formatted_number,
    parse_formatted_numbers,
)
from slrhelpers.datasets.reading.sheet import Sheet
from slrhelpers.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

MISSING_TEXT_MARKERS = {"", "NA", "N/A", "#N/A", "NaN", "NULL"}
# An identifier such as 007, or one with 16 digits, would lose digits as a number.
IDENTIFIER_LINE = re.compile(r"\n(?:0\d+|\d{16,})\n")

NumericColumn = Sequence[float | None]


@dataclass(frozen=True)
class TextTable:
    """The data rows of a sheet, by column, before any conversion."""

    sheet: Sheet
    sheet_rows: list[int]  # the index in `sheet.rows` of each row of the table
    columns: dict[str, list[str]]
    note_count: int  # the number of last rows that hold only one cell of text, such as a source

    @property
    def notes_start(self) -> int:
        """The index of the first trailing note, or the row count if there is none."""
        return len(self.sheet_rows) - self.note_count

    def format_location(self, index: int) -> str:
        """Return the file name and the sheet's row number for the table's row at `index`."""
        return self.sheet.format_location(self.sheet_rows[index])

    def drop_rows(self, indexes: Collection[int]) -> TextTable:
        """Return a copy without the rows at `indexes`."""
        kept = [index for index in range(len(self.sheet_rows)) if index not in indexes]
        return TextTable(
            self.sheet,
            [self.sheet_rows[index] for index in kept],
            {name: [cells[index] for index in kept] for name, cells in self.columns.items()},
            self.note_count - sum(index >= self.notes_start for index in indexes),
        )

    def to_frame(self) -> pd.DataFrame:
        """Convert to a DataFrame. In a numeric column, a trailing note is a missing value."""
        import pandas as pd

        values_by_column = {name: self._parse_with_each_mark(name) for name in self.columns}
        unambiguous_marks = {
            mark for values in values_by_column.values() if len(values) == 1 for mark in values
        }
        series = {}
        for name, cells in self.columns.items():
            if values_by_mark := values_by_column[name]:
                mark = self._select_decimal_mark(name, values_by_mark, unambiguous_marks)
                numbers = pd.Series(values_by_mark[mark], dtype=float)
                is_integer = ((numbers.round() == numbers) & (numbers.abs() < 2**53)).all()
                series[name] = numbers.astype("int64") if is_integer else numbers
            else:
                texts = [None if cell in MISSING_TEXT_MARKERS else cell for cell in cells]
                series[name] = pd.Series(texts)
        return pd.DataFrame(series)

    def _parse_with_each_mark(self, name: str) -> dict[str, NumericColumn]:
        """Return column `name` under each decimal mark that parses it, or {} if it is text."""
        cells = self.columns[name]
        texts = [text for text in dict.fromkeys(cells[: self.notes_start]) if not is_missing(text)]
        if not texts or IDENTIFIER_LINE.search("\n".join(["", *texts, ""])):
            return {}
        values_by_mark: dict[str, NumericColumn] = {}
        for mark in DECIMAL_MARKS:
            numbers = parse_formatted_numbers(texts, mark)
            if numbers and len(texts) == len(cells):
                values_by_mark[mark] = numbers
            elif numbers:
                numbers_by_text = dict(zip(texts, numbers, strict=True))
                values_by_mark[mark] = list(map(numbers_by_text.get, cells))
        if not values_by_mark and all(map(is_number, texts)):
            invalid_texts_by_mark = (
                [text for text in texts if parse_formatted_number(text, mark) is None]
                for mark in DECIMAL_MARKS
            )
            minority_text = min(invalid_texts_by_mark, key=len)[0]
            raise UserError(
                f"{self.format_location(cells.index(minority_text))}: '{minority_text}' is not "
                f"written like the other numbers in column '{name}'. Give them all the same "
                "decimal mark."
            )
        return values_by_mark

    def _select_decimal_mark(
        self, name: str, values_by_mark: dict[str, NumericColumn], unambiguous_marks: set[str]
    ) -> str:
        """Decide whether 1,234 is 1234 or 1.234 from the marks that the other columns use."""
        if len(values_by_mark) == 1 or values_by_mark["."] == values_by_mark[","]:
            return next(iter(values_by_mark))
        cells = self.columns[name]
        has_commas = any("," in cell for cell in cells[: self.notes_start])
        if self.sheet.text_format is None and not has_commas:  # a workbook's numeric cells
            return "."
        if len(unambiguous_marks) == 1:
            return next(iter(unambiguous_marks))
        if self.sheet.separator in (",", " ") and not has_commas:
            return "."
        with_point, with_comma = values_by_mark["."], values_by_mark[","]
        index = next(index for index in range(len(cells)) if with_point[index] != with_comma[index])
        raise UserError(
            f"{self.format_location(index)}: '{cells[index]}' in column '{name}' could mean "
            f"{with_point[index]:g} or {with_comma[index]:g}. Save the file as .xlsx, or show the "
            "column without thousands separators and with other than three decimals."
        )
