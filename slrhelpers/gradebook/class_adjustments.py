"""Makes and undoes the adjustments for the whole class."""

from collections.abc import Sequence

from nbgrader.api import Gradebook

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.errors import UserError
from slrhelpers.gradebook.adjustments import (
    Adjustment,
    AdjustmentFilter,
    DroppedQuestion,
    MakeUp,
    MinimumPoints,
    Rewording,
    find_adjustment,
    validate_points,
)
from slrhelpers.gradebook.database import edit_gradebook
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.migrations import migrate_lab
from slrhelpers.gradebook.question_grades import find_possible_rewordings
from slrhelpers.gradebook.records import read_make_up_labs, write_class_adjustments


def set_minimum_points(
    course: Course, lab: Lab, question: Question, points: float, reason: str
) -> None:
    validate_points(question, points)
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        if find_adjustment(records.class_adjustments, DroppedQuestion, question.stored_name):
            raise UserError(
                f"{question.column} is dropped, so its points don't count. First run `slr adjust "
                f"{lab.name} --all --question {question.column} --drop --undo`."
            )
        _add_adjustments(gradebook, records, [MinimumPoints(reason, question.stored_name, points)])


def drop_question(course: Course, lab: Lab, question: Question, reason: str) -> None:
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        if not any(other.points for other in records.counted_questions if other != question):
            raise UserError(
                f"Without {question.column}, {lab.name} would have no points. To give everyone "
                f"full points for it, use --points {question.points:g} in place of --drop."
            )
        _add_adjustments(gradebook, records, [DroppedQuestion(reason, question.stored_name)])


def declare_make_up(course: Course, lab: Lab, original_lab_name: str, reason: str) -> None:
    if original_lab_name == lab.name:
        raise UserError(f"{lab.name} can't be a make-up for itself. Name the lab that it replaces.")
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        first_original = read_make_up_labs(gradebook).get(original_lab_name)
        if first_original:
            raise UserError(
                f"{original_lab_name} is itself a make-up. Use --make-up-for {first_original}."
            )
        if records.make_up_labs:
            raise UserError(
                f"{lab.name} has a make-up, {records.make_up_labs[0]}, so it can't be one. Undo "
                "that first, with --make-up-for --undo."
            )
        _add_adjustments(gradebook, records, [MakeUp(reason, original_lab_name)])


def confirm_rewording(
    course: Course, lab: Lab, question: Question, line_number: int, reason: str
) -> None:
    """Keep the marks that used an earlier wording of a rubric line. `line_number` counts from 1."""
    index = line_number - 1
    with edit_gradebook(course) as gradebook:
        records = migrate_lab(course, gradebook, lab)
        old_descriptions = set()
        for marks in records.rubric_marks.values():
            for mark in marks.get(question.stored_name, {}).values():
                possible_rewordings = find_possible_rewordings(records, question, mark)
                if index in possible_rewordings:
                    old_descriptions.add(possible_rewordings[index])
        if not old_descriptions:
            raise UserError(
                f"No mark for {question.column} is waiting to know whether line {line_number} of "
                "its rubric is reworded. `slr status` lists the lines that are in doubt."
            )
        new_description = parse_rubric(question).lines[index].description
        rewordings = [
            Rewording(reason, question.stored_name, old_description, new_description)
            for old_description in sorted(old_descriptions)
        ]
        _add_adjustments(gradebook, records, rewordings)


def undo_class_adjustments(course: Course, lab: Lab, filters: Sequence[AdjustmentFilter]) -> None:
    """Undo the adjustments that match one of `filters`, whose subjects are stored names."""
    with edit_gradebook(course) as gradebook:
        adjustments = migrate_lab(course, gradebook, lab).class_adjustments
        remaining = [
            adjustment
            for adjustment in adjustments
            if not any(item.matches(adjustment, _get_question(adjustment)) for item in filters)
        ]
        if remaining == adjustments:
            raise UserError(f"There is no such adjustment. `slr adjust {lab.name}` lists them.")
        write_class_adjustments(gradebook, lab.name, remaining)


def _get_question(adjustment: Adjustment) -> str:
    return adjustment.question if isinstance(adjustment, Rewording) else adjustment.subject


def _add_adjustments(gradebook: Gradebook, records: LabRecords, new: Sequence[Adjustment]) -> None:
    remaining = [
        adjustment
        for adjustment in records.class_adjustments
        if not find_adjustment(new, type(adjustment), adjustment.subject)
    ]
    write_class_adjustments(gradebook, records.lab.name, [*remaining, *new])
