"""Parses a written question's rubric into lines, and computes points from the missed lines."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from slrhelpers.course.lab import Question

MODEL_ANSWER_LABEL = re.compile(r"\*\*Model answer[.:]?\*\*", re.IGNORECASE)
RUBRIC_LABEL = re.compile(r"\*\*Rubric[.:]?\*\*", re.IGNORECASE)
LIST_ITEM = re.compile(r"^(?:[-*+]|\d+[.)]) +(.+(?:\n +\S.*)*)\n?", re.MULTILINE)
# "2 points" at the start of a line, or "(2 points)" anywhere in it.
STATED_POINTS = re.compile(
    r"^\W*?(\d*\.?\d+) (?:points?|pts?|marks?)\b|[(\[](\d*\.?\d+)(?: (?:points?|pts?|marks?))[)\]]",
    re.IGNORECASE,
)
QUOTED_NAME = re.compile(r"`(\w+)`")
# Format 2 stored an answer's missed lines under this heading, at the end of its comment.
MISSED_HEADING = "Missing from your answer:"
MISSED_BLOCK = re.compile(rf"\s*{MISSED_HEADING}\n((?:\n- .*)+)")


@dataclass(frozen=True)
class RubricLine:
    text: str  # Markdown, including any points that it states.
    points: float

    @property
    def description(self) -> str:
        """The text in a form that a change of the line's points does not affect."""
        return normalize_line_text(self.text)


@dataclass(frozen=True)
class Rubric:
    guidance: str  # The rubric's Markdown outside its lines. Only markers see it.
    lines: tuple[RubricLine, ...]  # Empty if the lines' points cannot add up to the question's.
    model_answer: str  # Markdown.
    quoted_names: tuple[str, ...]  # The variables whose values and plots the marker is shown.
    # The sum of the points that the lines state, if that is why `lines` is empty.
    conflicting_total: float | None = None

    def compute_points(self, missed_indexes: Collection[int]) -> float:
        """Return the total of the lines whose indexes are not in `missed_indexes`."""
        earned = (
            line.points for index, line in enumerate(self.lines) if index not in missed_indexes
        )
        return round(sum(earned), 2)


@cache
def parse_rubric(question: Question) -> Rubric:
    """Parse `question.rubric`. Text with neither label is a model answer without a rubric."""
    quoted_names = tuple(dict.fromkeys(QUOTED_NAME.findall(question.rubric)))
    rubric_text, *model_parts = MODEL_ANSWER_LABEL.split(question.rubric, maxsplit=1)
    if not model_parts and not RUBRIC_LABEL.search(rubric_text):
        return Rubric("", (), rubric_text, quoted_names)
    rubric_text = RUBRIC_LABEL.sub("", rubric_text)
    line_texts = [" ".join(item.split()) for item in LIST_ITEM.findall(rubric_text)]
    model_answer = "".join(model_parts).strip()
    if lines := _allocate_points(line_texts, question.points):
        return Rubric(LIST_ITEM.sub("", rubric_text).strip(), lines, model_answer, quoted_names)
    stated_total = sum(_parse_stated_points(text) or 0 for text in line_texts)
    return Rubric(rubric_text.strip(), (), model_answer, quoted_names, stated_total or None)


def _allocate_points(line_texts: Sequence[str], total_points: float) -> tuple[RubricLine, ...]:
    """Give each line its stated points, and divide the remainder equally among the others."""
    stated_points = [_parse_stated_points(text) for text in line_texts]
    remainder = total_points - sum(points for points in stated_points if points is not None)
    unstated_count = stated_points.count(None)
    can_add_up = remainder > 0 if unstated_count else abs(remainder) <= 1e-6
    if not can_add_up:
        return ()
    return tuple(
        RubricLine(text, remainder / unstated_count if points is None else points)
        for text, points in zip(line_texts, stated_points, strict=True)
    )


def _parse_stated_points(line_text: str) -> float | None:
    match = STATED_POINTS.search(line_text)
    return float(match[1] or match[2]) if match else None


def normalize_line_text(line_text: str) -> str:
    """Remove the stated points, the Markdown emphasis and the outer punctuation of a line.

    >>> normalize_line_text("**0.5 points:** Names the `slope`.")
    'Names the slope'
    """
    without_points = STATED_POINTS.sub("", strip_markdown(line_text), count=1)
    return " ".join(without_points.split()).strip(" :;,.-\N{EN DASH}\N{EM DASH}")


def strip_markdown(markdown: str) -> str:
    """Remove bold markers, backticks and blank lines."""
    return re.sub(r"\n\s*\n", "\n", markdown.replace("**", "").replace("`", "")).strip()


def split_missed_block(comment: str) -> tuple[str, list[str]]:
    r"""Split a format 2 comment into the marker's words and the texts of the missed lines.

    >>> split_missed_block("Close.\n\nMissing from your answer:\n\n- Units.\n- No cause.")
    ('Close.', ['Units.', 'No cause.'])
    """
    comment = comment.replace("\r\n", "\n")
    blocks = MISSED_BLOCK.findall(comment)
    line_texts = [text for block in blocks for text in block.split("\n- ")[1:]]
    return MISSED_BLOCK.sub("", comment).strip(), line_texts


def append_missed_block(comment: str, line_texts: Sequence[str]) -> str:
    """Return `comment` as format 2 stored it for an answer that missed `line_texts`."""
    if not line_texts:
        return comment
    items = "".join(f"\n- {text}" for text in line_texts)
    return f"{comment}\n\n{MISSED_HEADING}\n{items}".strip()
