"""Marks that hold rubric lines, and their scores under a rubric that has since been edited."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from slrhelpers.course.rubrics import Rubric
from slrhelpers.gradebook.adjustments import Rewording

# Two descriptions with this share of their characters in common are the same line, reworded.
MIN_REWORDING_SIMILARITY = 0.8


@dataclass(frozen=True)
class RubricMark:
    """The lines that one answer missed. It applies while nbgrader's row has `synced_points`."""

    line_descriptions: tuple[str, ...]  # Every line of the rubric that the marker saw.
    missed_indexes: tuple[int, ...]  # Into `line_descriptions`.
    synced_points: float | None  # The manual score that was last written to nbgrader's row.
    has_typed_points: bool = False  # The marker typed the points, so they don't follow the lines.


# One student's marks, by the question's stored name and then by the answer's digest.
RubricMarks = dict[str, dict[str, RubricMark]]


@dataclass(frozen=True)
class LineMatch:
    new_index_by_old_index: dict[int, int]
    added_indexes: tuple[int, ...]  # New lines that match no old line.
    # For those added lines that may be rewordings, the description of the closest removed line.
    possible_rewordings: dict[int, str]


@dataclass(frozen=True)
class RubricScore:
    points: float | None  # None if a line has been added since the answer was marked.
    missed_indexes: tuple[int, ...]  # Into the current rubric's lines.


def get_line_descriptions(rubric: Rubric) -> tuple[str, ...]:
    return tuple(line.description for line in rubric.lines)


def rescore_mark(
    mark: RubricMark, rubric: Rubric, rewordings: tuple[Rewording, ...], is_blank: bool
) -> RubricScore:
    """Score `mark` under `rubric`. A blank answer misses each added line and is not reopened."""
    match = match_lines(mark.line_descriptions, get_line_descriptions(rubric), rewordings)
    missed_indexes = [
        new_index
        for old_index, new_index in match.new_index_by_old_index.items()
        if old_index in mark.missed_indexes
    ]
    if is_blank:
        missed_indexes += match.added_indexes
    is_reopened = bool(match.added_indexes) and not is_blank
    points = None if is_reopened else rubric.compute_points(missed_indexes)
    return RubricScore(points, tuple(sorted(missed_indexes)))


@cache
def match_lines(
    old_descriptions: tuple[str, ...],
    new_descriptions: tuple[str, ...],
    rewordings: tuple[Rewording, ...] = (),
) -> LineMatch:
    """Pair the lines that a marker saw with the current lines, in whatever order they now are.

    A pair is equal, confirmed by one of `rewordings`, or similar to each other and to no other
    unpaired line.
    """
    unmatched_old: dict[int, str] = {}
    unmatched_new = dict(enumerate(new_descriptions))
    new_index_by_old_index = {}
    for old_index, old_description in enumerate(old_descriptions):
        description = _apply_rewordings(old_description, new_descriptions, rewordings)
        equal_indexes = [index for index, text in unmatched_new.items() if text == description]
        if equal_indexes:
            new_index_by_old_index[old_index] = equal_indexes[0]
            del unmatched_new[equal_indexes[0]]
        else:
            unmatched_old[old_index] = description

    similarities = {
        (old_index, new_index): _compute_similarity(old_text, new_text)
        for old_index, old_text in unmatched_old.items()
        for new_index, new_text in unmatched_new.items()
    }
    similar_pairs = [
        pair for pair, similarity in similarities.items() if similarity >= MIN_REWORDING_SIMILARITY
    ]
    possible_rewordings = {}
    for old_index, new_index in sorted(similarities, key=lambda pair: -similarities[pair]):
        if old_index not in unmatched_old or new_index not in unmatched_new:
            continue
        old_description = unmatched_old.pop(old_index)
        del unmatched_new[new_index]
        candidates = [
            pair for pair in similar_pairs if pair[0] == old_index or pair[1] == new_index
        ]
        if candidates == [(old_index, new_index)]:
            new_index_by_old_index[old_index] = new_index
        else:
            possible_rewordings[new_index] = old_description
    added_indexes = tuple(sorted([*unmatched_new, *possible_rewordings]))
    return LineMatch(new_index_by_old_index, added_indexes, possible_rewordings)


def _apply_rewordings(
    description: str, new_descriptions: tuple[str, ...], rewordings: tuple[Rewording, ...]
) -> str:
    for rewording in rewordings:
        if description == rewording.old_description and description not in new_descriptions:
            description = rewording.new_description
    return description


def _compute_similarity(old_text: str, new_text: str) -> float:
    return SequenceMatcher(None, old_text.casefold(), new_text.casefold(), autojunk=False).ratio()
