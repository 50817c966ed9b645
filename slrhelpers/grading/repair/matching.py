"""Matching each submitted cell to a cell of the lab's notebook."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from nbformat import NotebookNode
from rapidfuzz import fuzz, process

from slrhelpers.course.identify import SubmittedCell, normalize_source
from slrhelpers.course.lab import LabNotebook, get_grade_id, is_locked, is_solution
from slrhelpers.grading.repair.statements import split_statements

MIN_PROMPT_SIMILARITY = 80  # out of 100, for a prompt that the student or the instructor has edited


def match_cells(
    notebook: LabNotebook, cells: Sequence[SubmittedCell], outdated_indexes: Collection[int]
) -> dict[int, int]:
    """Map the index of each of `cells` that can be matched to its index in `notebook`.

    Copies of one cell map to the same index. The cells at `outdated_indexes` contain the unedited
    text of an earlier release.
    """
    released_cells = notebook.released.cells
    matcher = _CellMatcher(released_cells, cells)
    matcher.match_by_key(list(map(get_grade_id, released_cells)), [cell.grade_id for cell in cells])
    matcher.match_by_key(
        [cell.get("id") for cell in released_cells], [cell.cell_id for cell in cells]
    )
    if matcher.list_unmatched_lab_indexes():
        submitted_sources = [cell.normalized_source for cell in cells]
        # A copy that was released before checks were redacted has the master's sources.
        for lab_cells in (released_cells, notebook.master.cells):
            matcher.match_by_key(list(map(normalize_lab_cell, lab_cells)), submitted_sources)
        matcher.match_edited_prompts()
        matcher.match_edited_locked_code()
        matcher.match_by_position(outdated_indexes)
    return matcher.matches


_normalize_source_cached = lru_cache(maxsize=2048)(normalize_source)


def normalize_lab_cell(cell: NotebookNode) -> str:
    """Return the normalized source of a lab's cell. It is cached, as each submission needs it."""
    return _normalize_source_cached(cell["source"], cell["cell_type"])


class _CellMatcher:
    """Each method adds to `matches` some of the cells that earlier calls left unmatched."""

    def __init__(
        self, lab_cells: Sequence[NotebookNode], submitted_cells: Sequence[SubmittedCell]
    ) -> None:
        self.lab_cells = lab_cells
        self.submitted_cells = submitted_cells
        self.matches: dict[int, int] = {}  # from a submitted index to a lab index

    def list_unmatched_lab_indexes(self) -> list[int]:
        matched_indexes = set(self.matches.values())
        return [index for index in range(len(self.lab_cells)) if index not in matched_indexes]

    def _get_unmatched_cells(self, cell_type: str) -> dict[int, SubmittedCell]:
        return {
            index: cell
            for index, cell in enumerate(self.submitted_cells)
            if index not in self.matches and cell.cell_type == cell_type
        }

    def match_by_key(self, lab_keys: Sequence[str | None], submitted_keys: Sequence[str]) -> None:
        """Match cells whose keys are equal. A key must be non-empty, and unique in the lab."""
        key_counts = Counter(lab_keys)
        lab_index_by_key = {
            lab_keys[index]: index
            for index in self.list_unmatched_lab_indexes()
            if lab_keys[index] and key_counts[lab_keys[index]] == 1
        }
        for index, key in enumerate(submitted_keys):
            if index not in self.matches and key in lab_index_by_key:
                self.matches[index] = lab_index_by_key[key]

    def match_edited_prompts(self) -> None:
        """Match each Markdown prompt to the most similar Markdown cell."""
        candidates = {
            index: cell.normalized_source
            for index, cell in self._get_unmatched_cells("markdown").items()
        }
        for lab_index in self.list_unmatched_lab_indexes():
            lab_cell = self.lab_cells[lab_index]
            if lab_cell.cell_type != "markdown" or is_solution(lab_cell):
                continue
            best_match = process.extractOne(
                normalize_lab_cell(lab_cell),
                candidates,
                scorer=fuzz.ratio,
                score_cutoff=MIN_PROMPT_SIMILARITY,
            )
            if best_match:
                _, _, index = best_match
                self.matches[index] = lab_index
                del candidates[index]

    def match_edited_locked_code(self) -> None:
        """Match each locked code cell to the cell that has more than half of its statements."""
        lab_indexes = [
            index
            for index in self.list_unmatched_lab_indexes()
            if is_locked(self.lab_cells[index]) and self.lab_cells[index].cell_type == "code"
        ]
        if not lab_indexes:
            return
        keys_by_index = {
            index: _get_statement_keys(cell.source)
            for index, cell in self._get_unmatched_cells("code").items()
        }
        for lab_index in lab_indexes:
            if not keys_by_index:
                return
            expected_keys = _get_statement_keys(self.lab_cells[lab_index].source)
            shared_counts = {
                index: len(expected_keys & keys) for index, keys in keys_by_index.items()
            }
            best_index = max(shared_counts, key=lambda index: shared_counts[index])
            if 2 * shared_counts[best_index] > len(expected_keys):
                self.matches[best_index] = lab_index
                del keys_by_index[best_index]

    def match_by_position(self, outdated_indexes: Collection[int]) -> None:
        """Match each remaining cell to a free lab cell that follows the previous match.

        An answer is the student's own text, so without ids only its position identifies it.
        """
        free_indexes = set(self.list_unmatched_lab_indexes())
        previous_lab_index = -1
        for index, cell in enumerate(self.submitted_cells):
            if index in self.matches:
                previous_lab_index = self.matches[index]
                continue
            lab_index = previous_lab_index + 1
            while lab_index in free_indexes:
                lab_cell = self.lab_cells[lab_index]
                if _can_occupy(cell, lab_cell, is_outdated=index in outdated_indexes):
                    self.matches[index] = previous_lab_index = lab_index
                    free_indexes.remove(lab_index)
                    break
                if lab_cell.cell_type != "code":  # the search may skip only deleted code cells
                    break
                lab_index += 1


def _get_statement_keys(source: str) -> set[str]:
    return {statement.subject or statement.code for statement in split_statements(source)}


def _can_occupy(cell: SubmittedCell, lab_cell: NotebookNode, is_outdated: bool) -> bool:
    """Return whether `cell` can be the student's version of `lab_cell`."""
    if cell.normalized_source == normalize_lab_cell(lab_cell):
        return True
    if cell.cell_type != lab_cell.cell_type:
        return False
    is_unlocked_code = lab_cell.cell_type == "code" and not is_locked(lab_cell)
    is_editable = is_solution(lab_cell) or is_unlocked_code
    # An earlier release's text stands for a fixed cell, and the student's text for an editable one.
    return not is_editable if is_outdated else is_editable
