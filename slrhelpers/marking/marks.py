"""A marker's decision about one answer, and its text in the cells of a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from slrhelpers.course.rubrics import Rubric, RubricLine, strip_markdown
from slrhelpers.gradebook.adjustments import Rewording
from slrhelpers.gradebook.rubric_marks import get_line_descriptions, match_lines
from slrhelpers.marking.row_keys import format_points, hash_cell

NONE_MISSED_WORDS = ("0", "none", "-", "ok")
LINE_NUMBER_SEPARATOR = re.compile(r"[\s,;.&+]+|and")
LINE_PREFIX = re.compile(r"(?:^|\s)\d+\. \[(\d[\d.]*(?:e[-+]\d+)?)\] ")


@dataclass(frozen=True)
class Mark:
    """With neither `typed_points` nor `missed_lines`, the answer is unmarked."""

    rubric: Rubric
    typed_points: float | None = None  # These take precedence over the rubric's.
    missed_lines: tuple[int, ...] | None = None  # Indexes into `rubric.lines`.

    @classmethod
    def create(
        cls, rubric: Rubric, points: float | None, missed_lines: tuple[int, ...] | None
    ) -> Mark:
        """Create a mark in which `points` count as typed only if the rubric gives others."""
        if missed_lines is not None and points == rubric.compute_points(missed_lines):
            return cls(rubric, None, missed_lines)
        return cls(rubric, points, missed_lines)

    @property
    def points(self) -> float | None:
        if self.typed_points is None and self.missed_lines is not None:
            return self.rubric.compute_points(self.missed_lines)
        return self.typed_points

    @property
    def digest(self) -> str:
        """A digest that does not change when the rubric's lines are reordered or reweighted."""
        text = format_points(self.typed_points)
        if self.missed_lines is not None:
            descriptions = sorted(self.rubric.lines[i].description for i in self.missed_lines)
            text += f" missed {' '.join(descriptions)}"
        return hash_cell(text)

    def is_consistent_with(self, other: Mark) -> bool:
        """Return whether the points are equal, and the missed lines too if both marks have them."""
        if self.missed_lines is None or other.missed_lines is None:
            return self.points == other.points
        return self.digest == other.digest

    def convert_to(self, rubric: Rubric, rewordings: tuple[Rewording, ...]) -> Mark | None:
        """Return this mark in terms of `rubric`, or None if that has a line that was not judged."""
        if self.missed_lines is None:
            return Mark(rubric, self.typed_points)
        judged_descriptions = get_line_descriptions(self.rubric)
        match = match_lines(judged_descriptions, get_line_descriptions(rubric), rewordings)
        if match.added_indexes or not rubric.lines:
            return None
        new_indexes = match.new_index_by_old_index
        missed_lines = [new_indexes[index] for index in self.missed_lines if index in new_indexes]
        return Mark.create(rubric, self.typed_points, tuple(sorted(missed_lines)))

    def __str__(self) -> str:
        if self.points is None:
            return "no mark"
        if not self.missed_lines:
            return format_points(self.points)
        return f"{format_points(self.points)} (missed {format_line_numbers(self.missed_lines)})"


def format_line_numbers(line_indexes: Sequence[int]) -> str:
    return " ".join(str(index + 1) for index in line_indexes)


def parse_missed_lines(text: str, line_count: int) -> tuple[int, ...]:
    """Parse a Missed cell into indexes. Raise ValueError with a message for the marker."""
    if line_count == 0:
        raise ValueError("this question's rubric has no numbered lines, so type its Points")
    text = text.casefold().lstrip("'")
    if text in NONE_MISSED_WORDS:
        return ()
    if text == "all":
        return tuple(range(line_count))
    numbers = [part for part in LINE_NUMBER_SEPARATOR.split(text) if part]
    are_valid = all(number.isdecimal() and 1 <= int(number) <= line_count for number in numbers)
    if not numbers or not are_valid:
        raise ValueError(f"'{text}' under Missed is not a list of lines from 1 to {line_count}")
    return tuple(sorted({int(number) - 1 for number in numbers}))


def format_rubric_cell(rubric: Rubric) -> str:
    numbered_lines = [
        f"{number}. [{line.points:.3g}] {line.text}" for number, line in enumerate(rubric.lines, 1)
    ]
    return strip_markdown("\n".join([rubric.guidance, *numbered_lines]))


def parse_rubric_cell(text: str) -> Rubric:
    """Parse the output of `format_rubric_cell`, which records the lines that the marker saw."""
    guidance, *parts = LINE_PREFIX.split(text)
    lines = tuple(
        RubricLine(line_text, float(points))
        for points, line_text in zip(parts[::2], parts[1::2], strict=True)
    )
    return Rubric(guidance, lines, model_answer="", quoted_names=())
