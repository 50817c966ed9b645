"""`slr grade`, and the table that it prints."""

from typing import Annotated
lazy from dataclasses import replace

import typer

from slrhelpers.cli.common import open_lab, print_student_grades
from slrhelpers.cli.output import console, show_progress
lazy from slrhelpers.course.lab import Lab
lazy from slrhelpers.execution.launcher import Launcher
lazy from slrhelpers.gradebook.student_grade import StudentGrade
lazy from slrhelpers.grading.batch import BatchSummary, grade_class
lazy from slrhelpers.grading.settings import make_execution_config
lazy from slrhelpers.marking.similarity import find_similar_submissions

WithoutOption = Annotated[
    list[str] | None,
    typer.Option(
        "--without",
        metavar="MODULE",
        help="Score work that needs this uninstalled module as it is. May be repeated.",
    ),
]


def run_grade(
    lab_name: Annotated[str, typer.Argument(metavar="LAB", help="The lab, such as ae-14.")],
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, help="How many at once. Default: all cores."),
    ] = None,
    waived_modules: WithoutOption = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Let students' code reach all of your files.")
    ] = False,
) -> None:
    """Grade what is new in submitted/, and write feedback."""
    with Launcher() as launcher:
        course, lab = open_lab(lab_name)
        config = make_execution_config(course, launcher, use_sandbox=not no_sandbox)
        config = replace(config, waived_modules=config.waived_modules.union(waived_modules or []))
        with show_progress(f"Grading {lab.name}") as on_progress:
            summary = grade_class(
                course, lab, config, jobs=jobs, force=force, on_progress=on_progress
            )
    print_batch_summary(lab, summary)
    if any(grade.error_message for grade in summary.student_grades):
        raise typer.Exit(1)


def print_batch_summary(lab: Lab, summary: BatchSummary) -> None:
    similar_ids_by_student = find_similar_submissions(lab, summary.student_grades)

    def list_notes(grade: StudentGrade) -> list[str]:
        if grade.score is None or grade.result is None or grade.partner_of or grade.make_up:
            return grade.flags
        notes = []
        previous_score = summary.previous_scores.get(grade.student)
        if previous_score not in (None, grade.score):
            notes.append(f"Changed from {previous_score:g}.")
        similar_ids = similar_ids_by_student.get(grade.student)
        if similar_ids:
            notes.append(f"The writing is nearly the same as that of {', '.join(similar_ids)}.")
        return [*notes, *grade.flags, *grade.result.repairs]

    print_student_grades(lab, summary.student_grades, list_notes)
    submitted_grades = [
        grade
        for grade in summary.student_grades
        if grade.is_submitted and not (grade.partner_of or grade.make_up)
    ]
    error_count = sum(1 for grade in submitted_grades if grade.error_message)
    console.print(
        f"{len(submitted_grades)} submitted: {len(summary.attempted_student_ids)} new or changed, "
        f"{error_count} could not be graded."
    )
    needs_marking = any(grade.status == "needs marking" for grade in submitted_grades)
    console.print(f"Next: slr {'mark' if needs_marking else 'export'} {lab.name}")
