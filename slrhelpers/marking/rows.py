"""The rows that a sheet and a page show. One row stands for all the answers that look the same."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import batched

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab
from slrhelpers.course.rubrics import parse_rubric, strip_markdown
from slrhelpers.course.student_work import Cell
from slrhelpers.marking.evidence import Evidence, EvidenceLoader
from slrhelpers.marking.items import GradingItem
from slrhelpers.marking.marks import format_line_numbers, format_rubric_cell
from slrhelpers.marking.row_keys import DIGEST_LENGTH, MAX_ITEMS_PER_ROW, RowKey, hash_cell
from slrhelpers.marking.similarity import sort_by_similarity
from slrhelpers.sheets import CellValue, Column

COLUMNS = (
    Column("Question", 18),
    Column("Student's numbers", 24),
    Column("Answer", 52),
    # Between the answer and its points, the key is inside any range that a marker sorts.
    Column("Key", is_hidden=True),
    Column("Points", 9, is_input=True, maximum_column="Out of"),
    Column("Out of", 9),
    Column("Missed", 9, is_input=True),
    Column("Comment", 28, is_input=True),
    Column("Rubric", 52),
    Column("Model answer", 46),
    Column("Note", 28),
)


@dataclass(frozen=True)
class MarkingRow:
    items: tuple[GradingItem, ...]
    evidence: Evidence
    answer_cells: list[Cell]

    @property
    def item(self) -> GradingItem:
        """The item that represents all of `items`."""
        return self.items[0]

    @property
    def note(self) -> str:
        sentences = [self.item.grade.note]
        if len(self.items) > 1:
            sentences.insert(0, f"{len(self.items)} students.")
        return " ".join(sentences).strip()

    @property
    def check_summary(self) -> str:
        """For an autograded question, the sentence that takes the place of a rubric."""
        if self.item.question.is_written:
            return ""
        auto_score = self.item.grade.auto_score
        if auto_score is None:
            return "The check gave no score."
        return f"The check gives {auto_score:g}."

    def build_cells(self, lab: Lab, edition: str) -> list[CellValue]:
        """Return the row's value in each of COLUMNS."""
        item = self.item
        mark = item.mark
        key = RowKey(
            lab_digest=hash_cell(lab.name),
            edition=edition,
            answer_digest=item.answer.digest[:DIGEST_LENGTH],
            content_digest=item.answer.content_digest[:DIGEST_LENGTH],
            points=mark.points,
            comment_digest=hash_cell(item.comment),
            mark_digest=mark.digest,
            item_ids=tuple(sorted(member.id for member in self.items)),
        )
        note = self.note
        if item.grade.missed_lines:
            note += f" Missed {format_line_numbers(item.grade.missed_lines)} when last marked."
        rubric = parse_rubric(item.question)
        return [
            item.question.title,
            self.evidence.format_values(),
            item.answer_cell_text,
            str(key),
            mark.points,
            item.question.points,
            None,
            item.comment,
            self.check_summary or format_rubric_cell(rubric),
            strip_markdown(rubric.model_answer),
            note.strip(),
        ]


def build_marking_rows(course: Course, lab: Lab, items: Iterable[GradingItem]) -> list[MarkingRow]:
    """Group `items` into rows, ordered by question and then by the similarity of their text."""
    loader = EvidenceLoader(course, lab)
    groups: dict[Hashable, list[GradingItem]] = defaultdict(list)
    rows_by_key: dict[Hashable, MarkingRow] = {}
    for item in items:
        evidence = loader.load_evidence(item)
        group_key = _get_group_key(item, evidence)
        groups[group_key].append(item)
        if group_key not in rows_by_key:
            rows_by_key[group_key] = MarkingRow((item,), evidence, loader.load_answer_cells(item))

    rows_by_column = defaultdict(list)
    for group_key, row in rows_by_key.items():
        for batch in batched(groups[group_key], MAX_ITEMS_PER_ROW, strict=False):
            rows_by_column[row.item.question.column].append(replace(row, items=batch))

    ordered_rows = []
    for question in lab.questions:
        # The order of the students would reveal who wrote which answer.
        rows = sorted(rows_by_column[question.column], key=lambda row: row.item.id)
        order = sort_by_similarity([row.item.answer.text for row in rows])
        ordered_rows += [rows[index] for index in order]
    return ordered_rows


def _get_group_key(item: GradingItem, evidence: Evidence) -> Hashable:
    """Return everything that a marker sees of `item`, or that its mark depends on."""
    return (
        item.question.column,
        item.answer.digest,
        " ".join(item.answer.text.split()),
        evidence.format_values(),
        evidence.plots,
        evidence.sample_ids,
        item.mark.digest,
        item.grade.missed_lines,
        item.grade.note,
        item.comment,
    )
