"""The hidden Key cell of a row: whose answers it shows, and their mark when it was written."""

import re
from dataclasses import dataclass

from slrhelpers.course.files import hash_text

DIGEST_LENGTH = 12  # Hexadecimal digits kept of a digest or an id.
MAX_ITEMS_PER_ROW = 2000  # As many item ids as fit in one cell.
KEY_PATTERN = re.compile(
    r"key:(?P<lab>\w+):(?P<edition>\w+):(?P<answer>\w+)(?:-(?P<content>\w+))?:"
    r"(?P<points>-?\d+(?:\.\d+)?(?:e-?\d+)?|):"
    r"(?P<comment>\w+):(?:(?P<mark>\w+):)?(?P<items>\w+(?: \w+)*):end"
)


def hash_cell(text: str) -> str:
    """Return a short digest that ignores the spacing and the apostrophe that spreadsheets add."""
    return hash_text(" ".join(text.strip().lstrip("'").split()))[:DIGEST_LENGTH]


def format_points(points: float | None) -> str:
    return "" if points is None else f"{points:.10g}"


@dataclass(frozen=True)
class RowKey:
    lab_digest: str
    edition: str  # A random id for each run that writes sheets.
    answer_digest: str  # Of the answer and the question's points.
    content_digest: str  # Of the answer alone. Empty for an answer that format 2 graded.
    points: float | None
    comment_digest: str
    mark_digest: str
    item_ids: tuple[str, ...]

    def __str__(self) -> str:
        fields = [
            self.lab_digest,
            self.edition,
            f"{self.answer_digest}-{self.content_digest}".removesuffix("-"),
            format_points(self.points),
            self.comment_digest,
        ]
        if self.mark_digest != hash_cell(format_points(self.points)):  # The mark has rubric lines.
            fields.append(self.mark_digest)
        return f"key:{':'.join(fields)}:{' '.join(self.item_ids)}:end"

    @classmethod
    def parse(cls, text: str) -> RowKey | None:
        match = KEY_PATTERN.fullmatch(" ".join(text.lower().split()))
        if match is None:
            return None
        points = float(match["points"]) if match["points"] else None
        return cls(
            lab_digest=match["lab"],
            edition=match["edition"],
            answer_digest=match["answer"],
            content_digest=match["content"] or "",
            points=points,
            comment_digest=match["comment"],
            mark_digest=match["mark"] or hash_cell(format_points(points)),
            item_ids=tuple(match["items"].split()),
        )
