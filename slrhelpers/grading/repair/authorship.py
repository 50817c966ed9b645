"""Deciding which statements of a submitted cell are the lab's, and which are the student's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from slrhelpers.course.identify import SubmittedCell
from slrhelpers.course.lab import SETUP_CELL_TITLE, LabNotebook, is_locked, is_test
from slrhelpers.grading.repair.statements import Statement, split_statements

# The student's code, or the index of the lab's cell that runs at this point.
Segment = str | int

SETUP_NAME_PREFIX = "_slr_"  # every statement of a one-file notebook's setup cell contains it
SETUP_STATEMENT = re.compile(rf"^(def )?{SETUP_NAME_PREFIX}", re.MULTILINE)
# Formatters such as Ruff and Black insert a space after the "#".
SETUP_TITLE = re.compile(rf"# ?{re.escape(SETUP_CELL_TITLE.removeprefix('#'))}")
# The packed package and data, which can be longer than MAX_CELL_CHARACTERS.
SETUP_PAYLOAD = re.compile(rf"""({SETUP_NAME_PREFIX}\w+ = [(\s]*)['"][A-Za-z0-9+/=]*+['"]""")


def strip_setup_cell(cells: Iterable[SubmittedCell]) -> Iterator[SubmittedCell]:
    """Yield `cells`, with a one-file notebook's setup cell reduced to what the student added."""
    for cell in cells:
        if not (SETUP_NAME_PREFIX in cell.source and SETUP_STATEMENT.search(cell.source)):
            yield cell
            continue
        added_lines = [
            statement.text
            for statement in split_statements(SETUP_PAYLOAD.sub(r"\1''", cell.source))
            if SETUP_NAME_PREFIX not in statement.code
        ]
        if added_lines:
            yield replace(cell, source=SETUP_TITLE.sub("", "\n".join(added_lines)).strip())


class _AttributedText(NamedTuple):
    lab_index: int | None  # the lab's cell that the text is from, or None if it is the student's
    text: str


class StatementClassifier:
    """Attributes the statements of submitted cells to the locked code cells of `notebook`.

    In each method, `locked_index` is the index of the locked cell that the submitted cell
    corresponds to. It is None for an answer cell or an added cell.
    """

    def __init__(self, notebook: LabNotebook) -> None:
        self._released_cells = notebook.released.cells
        self._test_indexes: set[int] = set()
        # A statement's keys are its normalized code and, for a check call, its subject.
        self._keys_by_index: dict[int, set[str]] = {}
        self._test_indexes_by_key: dict[str | None, set[int]] = defaultdict(set)
        for index, cell in enumerate(notebook.master.cells):
            if cell.cell_type != "code" or not is_locked(cell):
                continue
            released_source = self._released_cells[index].source
            statements = split_statements(cell.source) + split_statements(released_source)
            keys = {statement.code for statement in statements}
            keys |= {statement.subject for statement in statements if statement.subject}
            self._keys_by_index[index] = keys
            if is_test(cell):
                self._test_indexes.add(index)
                for key in keys:
                    self._test_indexes_by_key[key].add(index)

    def restore_lab_statements(self, source: str, locked_index: int | None) -> list[Segment]:
        """Split `source`, replacing copied or edited statements with the lab's own cells."""
        if locked_index is None and not _may_contain_tests(source):
            return [source]
        statements = split_statements(source)
        edited_names = self._find_edited_names(statements, locked_index)
        texts = [
            _AttributedText(self._find_lab_index(statement, locked_index), statement.text)
            for statement in statements
            if not statement.bound_names & edited_names
        ]
        if locked_index is not None:
            texts = self._collapse_locked_cell(texts, locked_index)
        if all(text.lab_index is None for text in texts):
            return [source]

        segments: list[Segment] = []
        for lab_index, group in groupby(texts, key=lambda text: text.lab_index):
            if lab_index is None:
                segments.append("\n".join(text.text for text in group).strip("\n"))
            else:
                segments.append(lab_index)
        return segments

    def split_verbatim(self, source: str, locked_index: int | None) -> list[Segment]:
        """Split `source`, keeping all of its code, with each test after any copy of its lines."""
        test_index = locked_index if locked_index in self._test_indexes else None
        if test_index is None and not _may_contain_tests(source):
            return [source]
        segments: list[Segment] = []
        for lab_index, group in groupby(
            split_statements(source),
            key=lambda statement: self._find_lab_index(statement, test_index),
        ):
            code = "\n".join(statement.text for statement in group)
            if segments and isinstance(segments[-1], str):
                code = f"{segments.pop()}\n{code}"
            segments.append(code)
            if lab_index is not None:
                segments.append(lab_index)
        if test_index is not None and test_index not in segments:
            segments.append(test_index)
        return segments

    def _find_edited_names(
        self, statements: Iterable[Statement], locked_index: int | None
    ) -> set[str]:
        """Return the names bound by those of the locked cell's statements that are now missing."""
        if locked_index is None:
            return set()
        submitted_codes = {statement.code for statement in statements}
        return {
            name
            for statement in split_statements(self._released_cells[locked_index].source)
            if statement.code not in submitted_codes
            for name in statement.bound_names
        }

    def _collapse_locked_cell(
        self, texts: list[_AttributedText], locked_index: int
    ) -> list[_AttributedText]:
        """Replace the locked cell's statements in `texts` with one entry, since it runs whole.

        A test runs where its last statement was, and any other cell where its first was.
        """
        offsets = [offset for offset, text in enumerate(texts) if text.lab_index == locked_index]
        if locked_index in self._test_indexes:
            split_offset = offsets[-1] if offsets else len(texts)
        else:
            split_offset = offsets[0] if offsets else 0
        before = [text for text in texts[:split_offset] if text.lab_index != locked_index]
        after = [text for text in texts[split_offset:] if text.lab_index != locked_index]
        return [*before, _AttributedText(locked_index, ""), *after]

    def _find_lab_index(self, statement: Statement, locked_index: int | None) -> int | None:
        """Return the index of the lab's cell that `statement` is from, or None."""
        keys = (statement.code, statement.subject)
        if locked_index is not None and not self._keys_by_index[locked_index].isdisjoint(keys):
            return locked_index
        if not statement.is_assertion:
            return None
        for key in keys:
            test_indexes = self._test_indexes_by_key.get(key, set())
            if len(test_indexes) == 1:
                return next(iter(test_indexes))
        # An unknown assertion in a test cell is an edit, or comes from an earlier release.
        return locked_index if locked_index in self._test_indexes else None


def _may_contain_tests(source: str) -> bool:
    return "check." in source or "assert" in source
