"""Find the variables under which a student may have stored an answer that is missing."""

import re
from difflib import SequenceMatcher
from types import ModuleType
from typing import Any

MAX_CANDIDATES = 5
MAX_NAME_LENGTH = 60
MIN_SPELLING_SIMILARITY = 0.8
MIN_ABBREVIATION_LENGTH = 3
FILLER_WORDS = frozenset({"my", "the", "answer", "value"})
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def find_candidate_names(
    missing_name: str, namespace: dict[str, Any], expects_function: bool
) -> dict[str, list[str]]:
    """Return the names in `namespace` that resemble `missing_name`, the latest first.

    "similar_names" are other spellings of it, and "related_names" only share a word with it.

    >>> find_candidate_names("dream_coefficient", {"dream_coef": 1, "dream": 2, "x": 3}, False)
    {'similar_names': ['dream_coef'], 'related_names': ['dream']}
    """
    missing_words = _split_words(missing_name)
    similar_names, related_names = [], []
    for name, value in reversed(list(namespace.items())):
        if not isinstance(name, str) or name == missing_name or name.startswith("_"):
            continue
        if len(name) > MAX_NAME_LENGTH or not _can_be_answer(value, expects_function):
            continue
        words = _split_words(name)
        if name.lower() == missing_name.lower() or _is_other_spelling(words, missing_words):
            similar_names.append(name)
        # To check a related function would call it, and it may have side effects.
        elif set(words) & set(missing_words) and not expects_function:
            related_names.append(name)
    return {
        "similar_names": similar_names[:MAX_CANDIDATES],
        "related_names": related_names[:MAX_CANDIDATES],
    }


def _can_be_answer(value: Any, expects_function: bool) -> bool:
    if value is ... or issubclass(type(value), ModuleType):
        return False
    return callable(value) == expects_function


def _split_words(name: str) -> list[str]:
    words = [word.lower() for word in WORD.findall(name)]
    return [word for word in words if word not in FILLER_WORDS]


def _is_other_spelling(first: list[str], second: list[str]) -> bool:
    """Whether two names differ only in word order, abbreviations or a typing error."""
    if not first or list(filter(str.isdigit, first)) != list(filter(str.isdigit, second)):
        return False
    if len(first) == len(second) and all(map(_is_same_word, sorted(first), sorted(second))):
        return True
    similarity = SequenceMatcher(None, "".join(first), "".join(second)).ratio()
    has_extra_word = set(first) < set(second) or set(second) < set(first)
    return similarity >= MIN_SPELLING_SIMILARITY and not has_extra_word


def _is_same_word(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) < MIN_ABBREVIATION_LENGTH:
        return shorter == longer
    return longer.startswith(shorter)
