"""Choosing the templates of a new quiz."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from slrhelpers.errors import UserError
from slrhelpers.quizzes.bank import TEMPLATES
from slrhelpers.quizzes.template import Template

MIN_REASONING_SHARE = 1 / 3
LESSON_NUMBERS = list(dict.fromkeys(template.lesson_number for template in TEMPLATES.values()))


def parse_lessons(text: str) -> list[str]:
    """Return the lesson numbers that `text` lists, or all of them if it is empty.

    >>> parse_lessons("1, 7-9")
    ['1', '7', '8', '8b', '9']
    """
    if not text.strip():
        return LESSON_NUMBERS
    selected: set[str] = set()
    for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", text.lower().strip(", "))):
        ends = [end.lstrip("0") for end in part.split("-", maxsplit=1)]
        indexes = [LESSON_NUMBERS.index(end) for end in ends if end in LESSON_NUMBERS]
        if len(indexes) < len(ends) or indexes[0] > indexes[-1]:
            raise UserError(
                f"--lessons must be numbers or ranges, such as 3-5 or 1,2,7; got '{part}'. "
                f"The lessons with questions are {', '.join(LESSON_NUMBERS)}."
            )
        selected.update(LESSON_NUMBERS[indexes[0] : indexes[-1] + 1])
    return [number for number in LESSON_NUMBERS if number in selected]


def list_templates(lessons: str) -> list[Template]:
    lesson_numbers = parse_lessons(lessons)
    return [template for template in TEMPLATES.values() if template.lesson_number in lesson_numbers]


def select_templates(
    candidates: list[Template], minutes: int, seed: int, is_usable: Callable[[Template], bool]
) -> list[Template]:
    """Choose usable `candidates` that fill `minutes`, and return them in the lessons' order.

    The lessons get about equal time, and `MIN_REASONING_SHARE` of the questions need reasoning, as
    far as the candidates allow.
    """
    order = np.random.default_rng(seed).permutation(len(candidates))
    remaining = [candidates[index] for index in order]
    selected: list[Template] = []
    minutes_by_lesson: Counter[str] = Counter()

    def get_priority(template: Template) -> tuple[bool, int]:
        reasoning_count = sum(other.needs_reasoning for other in selected)
        lacks_reasoning = reasoning_count < MIN_REASONING_SHARE * (len(selected) + 1)
        return template.needs_reasoning != lacks_reasoning, minutes_by_lesson[template.lesson]

    while remaining:
        template = min(remaining, key=get_priority)
        remaining.remove(template)
        if minutes_by_lesson.total() + template.minutes <= minutes and is_usable(template):
            selected.append(template)
            minutes_by_lesson[template.lesson] += template.minutes
    return sorted(selected, key=candidates.index)
