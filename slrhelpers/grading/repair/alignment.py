"""Aligning a submitted notebook with the lab's, and separating the student's work from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, takewhile

from nbformat import NotebookNode

from slrhelpers.course.identify import SubmittedCell, normalize_source, normalize_whitespace
from slrhelpers.course.lab import (
    LabNotebook,
    get_grade_id,
    is_locked,
    is_question,
    is_solution,
    is_test,
)
from slrhelpers.grading.repair.authorship import Segment, StatementClassifier, strip_setup_cell
from slrhelpers.grading.repair.matching import match_cells
from slrhelpers.grading.repair.written_answers import (
    extract_text_typed_in_prompt,
    is_prose,
    join_prose,
)

STUB_STATEMENT = "raise NotImplementedError()"
BEFORE_FIRST_CELL = -1  # the lab index for work that precedes all of the lab's cells


@dataclass
class StudentFragment:
    """A submitted cell, or a run of the student's statements in one."""

    cell: SubmittedCell
    id: str  # the cell id that it gets in the repaired notebook
    is_shown: bool = True  # it appears in the repaired notebook
    is_obsolete: bool = False  # it belongs to a question that the lab no longer has


class CellAlignment:
    """The correspondence between the `submitted` cells and the cells of `notebook`.

    An `index` refers to a submitted cell, and a `lab_index` to a cell of the lab.
    `release_history` holds the source of every cell that the lab has been released with.
    """

    def __init__(
        self,
        notebook: LabNotebook,
        submitted: Sequence[SubmittedCell],
        release_history: frozenset[str],
    ) -> None:
        self.notebook = notebook
        self.master = notebook.master.cells
        self.released = notebook.released.cells
        self.submitted = list(strip_setup_cell(submitted))
        self.classifier = _get_classifier(notebook)
        self.notes: set[str] = set()
        self._release_history = release_history
        self._current_sources = _normalize_sources(notebook.starter_sources)
        self._outdated_indexes = self._find_outdated_indexes()

        self.lab_index_by_submitted_index = match_cells(
            notebook, self.submitted, self._outdated_indexes
        )
        self.submitted_index_by_lab_index = self._select_originals()

        # By lab index: the student's version of an editable cell, and the work around each cell.
        self.editable_fragments: dict[int, StudentFragment] = {}
        self._fragments_above: dict[int, list[StudentFragment]] = defaultdict(list)
        self._fragments_below: dict[int, list[StudentFragment]] = defaultdict(list)
        # For each submitted cell: its fragments, and the lab indexes of the cells that it contains.
        self.items_by_submitted_index: list[list[StudentFragment | int]] = []
        lab_index = BEFORE_FIRST_CELL
        for index in range(len(self.submitted)):
            if self.is_original(index):
                lab_index = self.lab_index_by_submitted_index[index]
            self.items_by_submitted_index.append(self._split_cell(index, lab_index))
        for lab_index, lab_cell in enumerate(self.released):
            if is_solution(lab_cell) and lab_cell["cell_type"] != "code":
                self._merge_adjacent_prose(lab_index)

    def get_cell_id(self, lab_index: int) -> str:
        return self.master[lab_index].get("id") or f"lab-{lab_index}"

    def is_original(self, index: int) -> bool:
        """Return whether the cell at `index` is one of the lab's, and not a copy or an addition."""
        lab_index = self.lab_index_by_submitted_index.get(index)
        return lab_index is not None and self.submitted_index_by_lab_index[lab_index] == index

    def is_current(self, index: int) -> bool:
        """Return whether the matched cell at `index` has the lab's current source."""
        cell = self.submitted[index]
        lab_index = self.lab_index_by_submitted_index[index]
        lab_sources = (self.released[lab_index]["source"], self.master[lab_index]["source"])
        return cell.source in lab_sources or any(
            cell.normalized_source == normalize_source(source, cell.cell_type)
            for source in lab_sources
        )

    def is_unchanged(self, index: int) -> bool:
        """Return whether the matched cell at `index` has its source from any release."""
        return index in self._outdated_indexes or self.is_current(index)

    def get_locked_cell_index(self, index: int) -> int | None:
        """Return the lab index of the locked code that the cell at `index` is or duplicates."""
        lab_index = self.lab_index_by_submitted_index.get(index)
        if lab_index is None:
            return None
        lab_cell = self.master[lab_index]
        is_locked_code = lab_cell["cell_type"] == "code" and is_locked(lab_cell)
        if is_locked_code and (self.is_original(index) or self.is_unchanged(index)):
            return lab_index
        return None

    def iterate_in_lab_order(self) -> Iterator[StudentFragment | int]:
        """Yield each lab index, and the added fragments around it.

        Consecutive tests come after all the work that was added among them or below them.
        """
        yield from self._fragments_below[BEFORE_FIRST_CELL]
        for are_tests, group in groupby(
            range(len(self.master)), key=lambda lab_index: is_test(self.master[lab_index])
        ):
            lab_indexes = list(group)
            for lab_index in lab_indexes:
                yield from self._fragments_above[lab_index]
                if not are_tests:
                    yield lab_index
                yield from self._fragments_below[lab_index]
            if are_tests:
                yield from lab_indexes

    def _find_outdated_indexes(self) -> set[int]:
        """Return the indexes of the cells that hold the unedited text of an earlier release."""
        released_sources = _normalize_sources(self._release_history)
        return {
            index
            for index, cell in enumerate(self.submitted)
            if cell.normalized_source not in self._current_sources
            and (cell.normalized_source in released_sources or cell.has_valid_checksum)
        }

    def _select_originals(self) -> dict[int, int]:
        """Map each matched lab index to the submitted cell that counts as the original."""
        originals: dict[int, int] = {}
        for index, lab_index in self.lab_index_by_submitted_index.items():
            if lab_index in originals:
                index = max(originals[lab_index], index, key=self._rank_copy)
            originals[lab_index] = index
        return originals

    def _rank_copy(self, index: int) -> tuple[bool, bool, int]:
        """Rank a copy of a cell. The original is the one that kept its cell id or its position.

        For Markdown, and for code that staff mark, it is always the first copy.
        """
        lab_index = self.lab_index_by_submitted_index[index]
        lab_cell = self.released[lab_index]
        if lab_cell.cell_type != "code" or (is_solution(lab_cell) and is_question(lab_cell)):
            return False, False, -index
        has_same_id = self.submitted[index].cell_id == lab_cell.get("id")
        follows_same_cell = self.lab_index_by_submitted_index.get(index - 1) == lab_index - 1
        return has_same_id, follows_same_cell, -index

    def _is_obsolete(self, index: int) -> bool:
        """Return whether the unmatched cell at `index` belongs to a question that was removed."""
        cell = self.submitted[index]
        if index in self._outdated_indexes or cell.grade_id:
            return True
        # Without the release history, a prompt is recognized by the unmatched grade_id below it.
        next_index = index + 1
        return (
            cell.cell_type == "markdown"
            and next_index < len(self.submitted)
            and next_index not in self.lab_index_by_submitted_index
            and bool(self.submitted[next_index].grade_id)
        )

    def _split_cell(self, index: int, lab_index: int) -> list[StudentFragment | int]:
        """Split the cell at `index`, and file its fragments under the lab's cell `lab_index`.

        `lab_index` is the lab's cell that it is, or else the last one before it.
        """
        locked_index = self.get_locked_cell_index(index)
        if locked_index is not None and self.is_unchanged(index):
            return [locked_index]

        cell = self.submitted[index]
        is_original = self.is_original(index)
        is_shown, is_obsolete = True, False
        if is_original:
            if cell.cell_type != self.master[lab_index]["cell_type"]:
                cell = replace(cell, cell_type=self.master[lab_index]["cell_type"])
        elif index in self.lab_index_by_submitted_index:
            is_shown, lab_index = self._classify_copy(index, lab_index)
        elif self._is_obsolete(index):
            is_obsolete = True
            is_starter_text = (
                index in self._outdated_indexes or cell.normalized_source in self._current_sources
            )
            is_shown = cell.cell_type == "code" and not is_starter_text
        if lab_index != BEFORE_FIRST_CELL and is_solution(self.released[lab_index]):
            cell = self._remove_stub(cell, [self.released[lab_index]])
        elif not is_original:  # it may be any answer, moved and with its ids lost
            cell = self._remove_stub(cell, filter(is_solution, self.released))

        is_editable = is_original and locked_index is None
        is_marked_by_staff = is_editable and is_question(self.master[lab_index])
        segments: list[Segment] = [cell.source]
        if cell.cell_type == "code" and not is_marked_by_staff:
            segments = self.classifier.restore_lab_statements(cell.source, locked_index)

        items: list[StudentFragment | int] = []
        for number, segment in enumerate(segments):
            if isinstance(segment, int):
                items.append(segment)
                continue
            fragment_cell = cell if segment == cell.source else replace(cell, source=segment)
            fragment_id = f"added-{index}-{number}"
            fragment = StudentFragment(fragment_cell, fragment_id, is_shown, is_obsolete)
            if is_editable and lab_index not in self.editable_fragments:
                fragment.id = self.get_cell_id(lab_index)
                self.editable_fragments[lab_index] = fragment
            elif segment.strip() and (is_shown or is_obsolete):
                is_above = locked_index is not None and locked_index not in items
                fragments = self._fragments_above if is_above else self._fragments_below
                fragments[lab_index].append(fragment)
            items.append(fragment)
        return items

    def _classify_copy(self, index: int, preceding_lab_index: int) -> tuple[bool, int]:
        """Return whether to show the copied cell at `index`, and the lab index to file it under.

        An edited copy is work on the question where it now stands, unless its original is a
        blank answer cell.
        """
        copied_lab_index = self.lab_index_by_submitted_index[index]
        original_index = self.submitted_index_by_lab_index[copied_lab_index]
        original_source = self.submitted[original_index].normalized_source
        is_duplicate = self.submitted[index].normalized_source == original_source
        is_shown = not (is_duplicate or self.is_unchanged(index))
        if is_solution(self.master[copied_lab_index]) and self.is_current(original_index):
            return is_shown, copied_lab_index
        return is_shown, preceding_lab_index

    def _remove_stub(
        self, cell: SubmittedCell, answer_cells: Iterable[NotebookNode]
    ) -> SubmittedCell:
        """Remove STUB_STATEMENT from each block of `cell` in which the student has written code.

        `answer_cells` are the released cells that `cell` may have started as.
        """
        if STUB_STATEMENT not in cell.source:
            return cell
        starter_lines = {
            line.rstrip() for answer in answer_cells for line in answer.source.splitlines()
        }
        lines = cell.source.split("\n")
        code_line_numbers = [
            number
            for number, line in enumerate(lines)
            if line.strip() and not line.lstrip().startswith("#")
        ]
        removed_numbers = set()
        for offset, number in enumerate(code_line_numbers):
            line = lines[number].rstrip()
            if line not in starter_lines or line.lstrip() != STUB_STATEMENT:
                continue
            indentation = line.removesuffix(STUB_STATEMENT)
            adjacent_numbers = code_line_numbers[max(offset - 1, 0) : offset + 2]
            adjacent_lines = {lines[adjacent].rstrip() for adjacent in adjacent_numbers}
            if any(other.startswith(indentation) for other in adjacent_lines - starter_lines):
                removed_numbers.add(number)
                self.notes.add(f"Removed `{STUB_STATEMENT}` from beside an answer.")
        kept_lines = [line for number, line in enumerate(lines) if number not in removed_numbers]
        return replace(cell, source="\n".join(kept_lines))

    def _merge_adjacent_prose(self, lab_index: int) -> None:
        """Join the text below the written answer at `lab_index` to it.

        If the answer's cell is blank, join the text above it too.
        """
        lab_cell = self.released[lab_index]
        fragment = self.editable_fragments.get(lab_index)
        answer = fragment.cell if fragment else convert_lab_cell(lab_cell)
        is_blank = normalize_whitespace(answer.source) == normalize_whitespace(lab_cell.source)
        adjacent_cells = self._extract_prose_below(lab_index)
        if is_blank and lab_index > 0:
            adjacent_cells = self._extract_prose_after_prompt(lab_index - 1) + adjacent_cells
        if adjacent_cells:
            grade_id = get_grade_id(lab_cell)
            self.notes.add(f"Took the text beside '{grade_id}' as part of that answer.")
            merged = join_prose(adjacent_cells if is_blank else [answer, *adjacent_cells])
            merged = replace(merged, cell_type=lab_cell.cell_type)
            cell_id = self.get_cell_id(lab_index)
            self.editable_fragments[lab_index] = StudentFragment(merged, cell_id)

    def _extract_prose_after_prompt(self, lab_index: int) -> list[SubmittedCell]:
        """Return the text typed into and below the cell at `lab_index`, if it is a prompt."""
        prompt = self.released[lab_index]
        if prompt.cell_type != "markdown" or is_question(prompt):
            return []
        cells = self._extract_prose_below(lab_index)
        fragment = self.editable_fragments.get(lab_index)
        if fragment and not self.is_unchanged(self.submitted_index_by_lab_index[lab_index]):
            known_prompts = {prompt.source, *self._release_history}
            if typed_text := extract_text_typed_in_prompt(fragment.cell.source, known_prompts):
                cells.insert(0, replace(fragment.cell, source=typed_text))
        return cells

    def _extract_prose_below(self, lab_index: int) -> list[SubmittedCell]:
        """Return the prose cells added below `lab_index`, and stop showing them separately."""
        cells = []
        fragments = self._fragments_below[lab_index]
        for fragment in takewhile(lambda fragment: not fragment.is_obsolete, fragments):
            if fragment.is_shown and is_prose(fragment.cell):
                fragment.is_shown = False
                cells.append(fragment.cell)
        return cells


def convert_lab_cell(cell: NotebookNode) -> SubmittedCell:
    """Return the lab's `cell` as if it had been submitted unchanged."""
    return SubmittedCell(cell["cell_type"], cell["source"], attachments=cell.get("attachments", {}))


# These two depend only on the lab, so they are computed once for a class.
@lru_cache(maxsize=16)
def _get_classifier(notebook: LabNotebook) -> StatementClassifier:
    return StatementClassifier(notebook)


@lru_cache(maxsize=16)
def _normalize_sources(sources: frozenset[str]) -> set[str]:
    """Normalize each of `sources` both as code and as Markdown, since its type is not recorded."""
    return {
        normalize_source(source, cell_type)
        for source in sources
        for cell_type in ("code", "markdown")
    }
