"""Computes every student's grade from a lab's stored records. These functions do no I/O."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial

from slrhelpers.gradebook.adjustments import (
    Adjustment,
    DroppedQuestion,
    Excuse,
    Extension,
    MakeUp,
    MinimumPoints,
    Partnership,
    PointsAdjustment,
    find_adjustment,
)
from slrhelpers.gradebook.durations import format_duration
from slrhelpers.gradebook.lab_records import LabRecords
from slrhelpers.gradebook.lateness import (
    Lateness,
    compute_extension,
    compute_lateness,
    is_extension_in_force,
)
from slrhelpers.gradebook.question_grades import (
    apply_class_adjustments,
    compute_question_grade,
    list_rubric_notes,
)
from slrhelpers.gradebook.roster import find_sample_id_warnings
from slrhelpers.gradebook.student_grade import (
    MakeUpScore,
    QuestionGrade,
    StudentGrade,
    compute_total,
)

TEAM_REASON = "their team"  # The reason in the partnership that a team member has by default.


def compute_student_grades(
    records: LabRecords, extra_student_ids: Collection[str] = ()
) -> list[StudentGrade]:
    """Return one StudentGrade per student, in order of id.

    A team member with no submission or adjustment is omitted, unless listed in `extra_student_ids`.
    """
    omitted_ids = records.team_by_member.keys() - records.active_ids
    student_ids = sorted((records.student_ids - omitted_ids) | set(extra_student_ids))
    own_grades = {student: _compute_own_grade(records, student) for student in student_ids}
    grades = [_apply_excuse_or_partnership(records, student, own_grades) for student in student_ids]
    warnings = _find_identity_warnings(records, grades)
    return [
        replace(
            grade,
            max_score=records.max_score,
            notes=_list_notes(records, grade),
            flags=grade.flags + warnings.get(grade.student, []),
        )
        for grade in grades
    ]


def substitute_make_up(
    original: StudentGrade, make_up_lab_name: str, make_up: StudentGrade
) -> StudentGrade:
    """Return `original` with the status and the scaled score of the same student's `make_up`."""
    note = f"The make-up {make_up_lab_name} counts in place of this lab."
    if make_up.status == "graded":
        note += f" Its score is {make_up.score:g} out of {make_up.max_score:g}."
    return replace(
        original,
        make_up=MakeUpScore(make_up_lab_name, make_up.score, make_up.max_score, make_up.lateness),
        status=make_up.status,
        ungraded=make_up.ungraded,
        error_message=make_up.error_message,
        lateness=Lateness(),
        notes=[note, *_list_lateness_notes(make_up)],
    )


def compute_previous_scores(records: LabRecords) -> dict[str, float]:
    """Return the totals in nbgrader's rows, which predate any new submission or edit of the lab."""
    questions = {question.key: question for question in records.lab.questions}
    scores = {}
    for student, submission in records.submissions.items():
        points = []
        for key, row in submission.marks.items():
            needs_marking = row.manual_score is None and row.needs_manual_grade
            mark = QuestionGrade(
                row.id, row.auto_score, row.manual_score, row.extra_credit, needs_marking
            )
            if key in questions:
                mark = apply_class_adjustments(records, questions[key], mark)
            points.append(mark.score or 0)
        penalty = sum(row.penalty or 0 for row in submission.notebooks.values())
        scores[student] = compute_total(points, penalty)
    return scores


def compute_student_extension(records: LabRecords, student: str) -> timedelta | None:
    """Return the extension for a student who has rows in nbgrader's tables."""
    adjustment = find_adjustment(records.adjustments.get(student, []), Extension)
    row_extension = records.submissions[student].extension
    return compute_extension(records.deadline.due, adjustment, row_extension)


def _compute_own_grade(records: LabRecords, student: str) -> StudentGrade:
    """Grade the student's own submission, ignoring any excuse or partnership."""
    unscored = StudentGrade(student, "error", adjustments=records.adjustments.get(student, []))
    is_current = records.has_current_result(student)
    has_graded_rows = is_current and student in records.submissions
    if student not in records.submission_digests and not has_graded_rows:
        return replace(unscored, status="missing")

    result = records.results.get(student)
    if result and is_current and _has_usable_answers(records, student):
        return _compute_scored_grade(records, student)
    if result and is_current and result.error:
        return replace(unscored, error_message=result.error, result=result)
    message = f"The work or the lab is new or has changed. Run `slr grade {records.lab.name}`."
    return replace(unscored, error_message=message, ungraded=True)


def _has_usable_answers(records: LabRecords, student: str) -> bool:
    """Return whether the stored answers give a score. After a failed regrade they may not."""
    result = records.results[student]
    will_be_retried = not result.fingerprint.grader
    if result.is_outdated and will_be_retried:
        # The fault was not the student's, so their earlier submission must not count instead.
        return False
    return bool(records.lab.questions) and all(
        records.has_stored_answer(student, question)
        and result.answers[question.column].max_points == question.points
        for question in records.lab.questions
    )


def _compute_scored_grade(records: LabRecords, student: str) -> StudentGrade:
    result, questions = records.results[student], records.lab.questions
    marks = {
        question.column: compute_question_grade(records, student, question)
        for question in questions
    }
    error_message = None
    if result.error:
        error_message = f"The earlier result stands, since grading again failed: {result.error}"
    grade = StudentGrade(
        student,
        "graded",
        error_message=error_message,
        result=result,
        comments=records.submissions[student].comments,
        adjustments=_select_adjustments_in_force(records, student),
        flags=list(result.flags),
        rubric_notes=list_rubric_notes(records, student, marks),
    )
    return _apply_marks(records, grade, marks, compute_student_extension(records, student))


def _select_adjustments_in_force(records: LabRecords, student: str) -> list[Adjustment]:
    questions = {question.stored_name: question for question in records.lab.questions}

    def is_in_force(adjustment: Adjustment) -> bool:
        if isinstance(adjustment, Extension):
            return is_extension_in_force(adjustment, records.submissions[student].extension)
        if isinstance(adjustment, PointsAdjustment):
            question = questions.get(adjustment.question)
            return bool(question and records.find_points_adjustment(student, question))
        return True

    return list(filter(is_in_force, records.adjustments.get(student, [])))


def _apply_marks(
    records: LabRecords,
    grade: StudentGrade,
    marks: dict[str, QuestionGrade],
    extension: timedelta | None,
) -> StudentGrade:
    """Return `grade` with `marks`, and with the status, points and penalty that follow."""
    points_by_notebook = {notebook.name: 0.0 for notebook in records.lab.notebooks}
    for question in records.lab.questions:
        points_by_notebook[question.notebook] += marks[question.column].score or 0
    author = grade.partner_of or grade.student
    lateness = compute_lateness(
        records.deadline,
        submitted_at=records.submission_times[author],
        extension=extension,
        lms_late_flag=records.lms_late_flags.get(author),
        points_by_notebook=points_by_notebook,
        max_score=records.max_score,
        plugin_penalty=partial(records.plugin_penalty, grade.student),
    )
    needs_marking = any(mark.needs_marking for mark in marks.values())
    return replace(
        grade,
        status="needs marking" if needs_marking else "graded",
        marks=marks,
        points_by_notebook=points_by_notebook,
        lateness=lateness,
    )


def _apply_excuse_or_partnership(
    records: LabRecords, student: str, own_grades: Mapping[str, StudentGrade]
) -> StudentGrade:
    adjustments = records.adjustments.get(student, [])
    excuse = find_adjustment(adjustments, Excuse)
    if excuse:
        return StudentGrade(student, "excused", adjustments=[excuse])

    partnership = find_adjustment(adjustments, Partnership)
    team = records.team_by_member.get(student, student)
    if partnership:
        # Adjustments that precede the partnership were for the student's own submission.
        adjustments = adjustments[adjustments.index(partnership) + 1 :]
    elif own_grades[student].status == "missing" and team != student:
        partnership = Partnership(TEAM_REASON, team)
    else:
        return own_grades[student]

    author = records.aliases.get(partnership.author, partnership.author)
    if author not in own_grades:
        return own_grades[student]
    # The author's adjustments are left out, since their reasons are private.
    shared_grade = replace(
        own_grades[author],
        student=student,
        partner_of=author,
        adjustments=[partnership],
        flags=[],
        rubric_notes=[],
    )
    return _apply_partner_adjustments(records, shared_grade, adjustments)


def _apply_partner_adjustments(
    records: LabRecords, grade: StudentGrade, adjustments: list[Adjustment]
) -> StudentGrade:
    """Apply a partner's own points and extension, for which nbgrader has no rows."""
    if not (adjustments and grade.marks and grade.result and grade.partner_of):
        return grade
    marks, in_force = dict(grade.marks), list(grade.adjustments)
    for question in records.lab.questions:
        adjustment = find_adjustment(adjustments, PointsAdjustment, question.stored_name)
        if adjustment and grade.result.answers[question.column].has_digest(adjustment.digest):
            marks[question.column] = replace(
                marks[question.column],
                manual_score=adjustment.points,
                needs_marking=False,
                missed_lines=None,
            )
            in_force.append(adjustment)
    extension = compute_student_extension(records, grade.partner_of)
    own_extension = find_adjustment(adjustments, Extension)
    if own_extension:
        own_length = compute_extension(records.deadline.due, own_extension)
        extension = max(extension or timedelta(), own_length or timedelta())
        in_force.append(own_extension)
    return _apply_marks(records, replace(grade, adjustments=in_force), marks, extension)


def _find_identity_warnings(
    records: LabRecords, grades: list[StudentGrade]
) -> dict[str, list[str]]:
    own_results = {
        grade.student: grade.result for grade in grades if grade.result and not grade.partner_of
    }
    warnings = dict(find_sample_id_warnings(own_results, records.logins))
    for alias in sorted(records.aliases.keys() & records.submission_digests.keys()):
        warnings.setdefault(records.aliases[alias], []).append(
            f"By their login, {alias} is the same student. That work is dated earlier or has no "
            "notebook, so it counts only if you take this work out of submitted/."
        )
    return warnings


def _list_notes(records: LabRecords, grade: StudentGrade) -> list[str]:
    """Describe what affects the score besides the answers, for both staff and the student."""
    adjustments = grade.adjustments + _select_class_adjustments(records, grade)
    notes = [adjustment.describe(records.question_titles) for adjustment in adjustments]
    if grade.marks and (grade.partner_of or grade.student) in records.skipped_resubmission_ids:
        notes.append("The latest submission has no notebook, so an earlier one was graded.")
    return notes + _list_lateness_notes(grade)


def _list_lateness_notes(grade: StudentGrade) -> list[str]:
    if grade.lateness.duration:
        note = f"Late by up to {format_duration(grade.lateness.duration)}."
        if grade.penalty:
            note += f" A late penalty of {grade.penalty:g} has been taken off."
        return [note]
    if grade.late:
        note = "Late, says the LMS. Any penalty is applied there."
        if grade.has_extension:
            note += " The extension has no effect until it is also entered in the LMS."
        return [note]
    if grade.lateness.unknown:
        return ["May be late: the time of handing in is not known."]
    return []


def _select_class_adjustments(records: LabRecords, grade: StudentGrade) -> list[Adjustment]:
    """Return the adjustments for the whole class that affect `grade`."""
    if not (grade.marks and records.class_adjustments):
        return []
    raised_questions = {
        question.stored_name
        for question in records.lab.questions
        if (grade.marks[question.column].points or 0)
        > (grade.marks[question.column].marked_points or 0)
    }
    return [
        adjustment
        for adjustment in records.class_adjustments
        if isinstance(adjustment, DroppedQuestion | MakeUp)
        or (isinstance(adjustment, MinimumPoints) and adjustment.question in raised_questions)
    ]
