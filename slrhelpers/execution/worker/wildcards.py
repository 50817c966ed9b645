"""Detects an answer that compares equal to every value."""

import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any

# `observe` runs inside tests, which may mock a built-in to count its calls. The functions below
# use this copy, and `observe` calls no library, so no such mock records them.
__builtins__ = vars(builtins).copy()  # type: ignore[assignment]

MATCHER_PACKAGES = ("unittest", "mock", "_pytest")  # they define ANY, MagicMock and approx
MATCHER_PATTERN = re.compile(r"[Mm]ock|ANY|approx\b")
PROBE_VALUES = (1234.5, -98765.25)
MAX_CONTAINER_DEPTH = 2
MAX_CONTAINER_ITEMS = 20
MAX_SAMPLES_PER_CLASS = 5


class WildcardDetector:
    """Samples the values that a test reads, and probes the student's once the test has ended."""

    def __init__(self, working_directory: Path, lab_file_names: Collection[str]) -> None:
        self._working_directory = str(working_directory)
        self._lab_file_paths = {str(working_directory / name) for name in lab_file_names}
        self._samples: dict[type, list[object]] = defaultdict(list)
        self._is_suspect_by_class: dict[type, bool] = {}
        self._student_uses_matchers = False

    def record_student_source(self, source: str) -> None:
        if not self._student_uses_matchers and MATCHER_PATTERN.search(source):
            self._student_uses_matchers = True
            self._is_suspect_by_class.clear()

    def observe(self, value: Any, depth: int = 0) -> Any:
        """Keep `value` for probing if it could be a wildcard. Return it unchanged."""
        value_class = type(value)
        if value_class is list or value_class is tuple or value_class is dict:
            if depth < MAX_CONTAINER_DEPTH:
                items = value.values() if value_class is dict else value
                for item in islice(items, MAX_CONTAINER_ITEMS):
                    self.observe(item, depth + 1)
            return value
        if value_class not in self._is_suspect_by_class:
            self._is_suspect_by_class[value_class] = self._is_suspect(value_class)
        if self._is_suspect_by_class[value_class]:
            samples = self._samples[value_class]
            if len(samples) < MAX_SAMPLES_PER_CLASS and id(value) not in map(id, samples):
                samples.append(value)
        return value

    def probe_samples(self, is_lab_class: Callable[[type], bool]) -> bool:
        """Discard the samples, and return whether one of the student's was a wildcard."""
        samples_by_class = self._samples
        self._samples = defaultdict(list)
        return any(
            _is_wildcard(sample)
            for value_class, samples in samples_by_class.items()
            if not is_lab_class(value_class)
            for sample in samples
        )

    def _is_suspect(self, value_class: Any) -> bool:
        """Return whether `value_class` overloads comparison, and may come from the student."""
        if value_class.__eq__ is object.__eq__ and not hasattr(value_class, "__sub__"):
            return False
        if _is_matcher_class(value_class):
            return self._student_uses_matchers
        module = sys.modules.get(value_class.__module__)
        if module is None or module.__name__ == "__main__":
            return True
        if vars(module).get(value_class.__name__) is not value_class:
            return module is not builtins
        path = str(vars(module).get("__file__"))
        return path.startswith(self._working_directory) and path not in self._lab_file_paths


def _is_matcher_class(value_class: type) -> bool:
    return str(value_class.__module__).partition(".")[0] in MATCHER_PACKAGES


def _is_wildcard(value: object) -> bool:
    if not _is_matcher_class(type(value)):
        with suppress(Exception):  # an honest operator may change its operand
            value = deepcopy(value)
    return all(_matches_number(value, number) for number in PROBE_VALUES)


def _matches_number(value: Any, number: float) -> bool:
    with suppress(Exception):
        if (value == number) is True:
            return True
    with suppress(Exception):
        return (abs(value - number) < 1e-3) is True
    return False
