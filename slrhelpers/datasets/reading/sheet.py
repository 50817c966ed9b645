"""The cells of one spreadsheet tab as text, and the format needed to write them back."""

from dataclasses import dataclass
from pathlib import Path

BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class TextFormat:
    """The dialect and encoding of a delimited text file."""

    separator: str = ","  # a space stands for any run of whitespace
    encoding: str = "utf-8"
    newline: str = "\r\n"
    quote_all: bool = False
    preamble: str = ""  # a byte-order mark, and Excel's "sep=;" line


@dataclass(frozen=True)
class Sheet:
    """Every row of a tab, including empty rows, so that `rows[0]` is the spreadsheet's row 1."""

    path: Path
    rows: list[list[str]]
    text_format: TextFormat | None = None  # None for a workbook
    tab: str | None = None  # None for a text file

    @property
    def separator(self) -> str | None:
        return self.text_format.separator if self.text_format else None

    def get_cell(self, row: int, column: int) -> str:
        """Return the stripped text of a cell, or "" if `column` is past the end of `row`."""
        cells = self.rows[row]
        return cells[column].strip() if column < len(cells) else ""

    def format_location(self, row: int) -> str:
        """Return the file name and the 1-based number of the row at index `row`."""
        return f"{self.path.name}, row {row + 1}"
