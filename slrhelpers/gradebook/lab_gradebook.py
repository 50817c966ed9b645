"""Loads a lab's grades. Nothing is written, unless results have to be imported first."""

from collections.abc import Collection, Sequence
from itertools import chain

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab, load_lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import edit_gradebook, has_database, open_gradebook
from slrhelpers.gradebook.format_2 import convert_marks
from slrhelpers.gradebook.grades import compute_student_grades, substitute_make_up
from slrhelpers.gradebook.lab_records import LabRecords, read_lab_records
from slrhelpers.gradebook.migrations import migrate_lab
from slrhelpers.gradebook.records import read_make_up_labs
from slrhelpers.gradebook.result_import import list_importable_students
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.gradebook.student_identity import read_aliases, read_teams

MAX_LISTED_ERRORS = 20


def load_lab_records(course: Course, lab: Lab) -> LabRecords:
    with open_gradebook(course) as gradebook:
        records = read_lab_records(course, gradebook, lab)
    if not list_importable_students(course, records):
        return convert_marks(records)
    with edit_gradebook(course) as gradebook:
        return migrate_lab(course, gradebook, lab)


def load_student_grades(
    course: Course, lab: Lab, extra_student_ids: Collection[str] = ()
) -> list[StudentGrade]:
    """Return a grade for each student who is in the gradebook or has submitted, in order of id."""
    records = load_lab_records(course, lab)
    return apply_make_ups(course, records, compute_student_grades(records, extra_student_ids))


def load_scored_grades(course: Course, lab: Lab) -> list[StudentGrade]:
    return require_scores(lab, load_student_grades(course, lab))


def require_scores(lab: Lab, grades: list[StudentGrade]) -> list[StudentGrade]:
    """Return `grades`, or raise a UserError with the next step if none of them has a score."""
    if any(grade.score is not None for grade in grades):
        return grades
    if any(grade.ungraded for grade in grades):
        raise UserError(
            f"No work for {lab.name} is graded as it now stands, since the work or the lab is new. "
            f"Run `slr grade {lab.name}` first."
        )
    errors = [f"{grade.student}: {grade.error_message}" for grade in grades if grade.error_message]
    if errors:
        heading = f"No work for {lab.name} could be graded:"
        raise UserError("\n  ".join([heading, *errors[:MAX_LISTED_ERRORS]]))
    if any(grade.status == "excused" for grade in grades):
        raise UserError(f"Nobody has a score for {lab.name}: all are excused or missing.")
    raise UserError(f"Nothing is collected for {lab.name}. Run `slr collect {lab.name} PATH`.")


def load_make_up_labs(course: Course) -> dict[str, str]:
    """Map the name of each make-up lab to the name of the lab that it replaces."""
    if not has_database(course):
        return {}
    with open_gradebook(course) as gradebook:
        return read_make_up_labs(gradebook)


def apply_make_ups(
    course: Course, records: LabRecords, grades: list[StudentGrade]
) -> list[StudentGrade]:
    """Substitute each submitted make-up in `grades`. Of several, the last by name counts."""
    if not records.make_up_labs:
        return grades
    grades_by_student = {grade.student: grade for grade in grades}
    grades_by_person = index_grades_by_person(course, records.lab, grades)
    team_ids = set(records.team_by_member.values())
    for lab_name in sorted(set(records.make_up_labs).intersection(course.list_labs())):
        make_up_lab = load_lab(course, lab_name)
        make_up_grades = compute_student_grades(load_lab_records(course, make_up_lab))
        for person, make_up in index_grades_by_person(course, make_up_lab, make_up_grades).items():
            if not make_up.is_submitted:
                continue
            original = grades_by_person.get(person)
            if original is None or original.student in team_ids:
                original = StudentGrade(person, "missing", max_score=records.max_score)
            grades_by_student[original.student] = substitute_make_up(original, lab_name, make_up)
    return [grades_by_student[student] for student in sorted(grades_by_student)]


def index_grades_by_person(
    course: Course, lab: Lab, grades: Sequence[StudentGrade]
) -> dict[str, StudentGrade]:
    """Return each person's own grade, or else their team's, by their id for the whole course."""
    with open_gradebook(course) as gradebook:
        teams = read_teams(gradebook, lab.name)
        members = {grade.student: teams.get(grade.student, [grade.student]) for grade in grades}
        aliases = read_aliases(gradebook, lab.name, chain.from_iterable(members.values()))

    def get_precedence(grade: StudentGrade) -> tuple[bool, bool]:
        return grade.status != "missing", grade.student not in teams

    return {
        aliases.get(member, member): grade
        for grade in sorted(grades, key=get_precedence)
        for member in members[grade.student]
    }
