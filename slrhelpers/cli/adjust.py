"""The `slr adjust` command."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from slrhelpers.cli.common import LabName, open_lab, print_list, print_student_grades
from slrhelpers.cli.output import console
from slrhelpers.cli.score_changes import report_score_changes
from slrhelpers.errors import UserError, validate_choice
lazy from slrhelpers.course.course import Course
lazy from slrhelpers.course.lab import Lab, Question, load_lab
lazy from slrhelpers.gradebook.adjustments import (
    Adjustment,
    AdjustmentFilter,
    DroppedQuestion,
    Excuse,
    Extension,
    MakeUp,
    MinimumPoints,
    Partnership,
    PointsAdjustment,
    Rewording,
)
lazy from slrhelpers.gradebook.class_adjustments import (
    confirm_rewording,
    declare_make_up,
    drop_question,
    set_minimum_points,
    undo_class_adjustments,
)
lazy from slrhelpers.gradebook.durations import parse_duration
lazy from slrhelpers.gradebook.lab_gradebook import load_make_up_labs
lazy from slrhelpers.gradebook.student_adjustments import (
    add_student_adjustments,
    list_adjustments,
    undo_student_adjustments,
)
lazy from slrhelpers.reports.feedback import write_feedback_pages

# The value that each option gets when it is given without one, together with --undo.
UNDO_PLACEHOLDERS = {
    "--extend": "",
    "--partner": "",
    "--make-up-for": "",
    "--points": "0",
    "--reworded": "0",
}


class AdjustCommand(TyperCommand):
    """Lets options omit their values with --undo. Typer has no option with an optional value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--undo" not in args:
            return super().parse_args(ctx, args)
        completed_args = []
        for argument, next_argument in zip(args, [*args[1:], "--"], strict=True):
            completed_args.append(argument)
            if argument in UNDO_PLACEHOLDERS and next_argument.startswith("--"):
                completed_args.append(UNDO_PLACEHOLDERS[argument])
        return super().parse_args(ctx, completed_args)


@dataclass(frozen=True)
class AdjustOptions:
    """A dataclass evaluates its annotations, so these must name nothing that is imported lazily."""

    reason: str
    undo: bool
    question_name: str | None  # The stored name.
    points: float | None
    extend: str | None
    excuse: bool
    partners: list[str]
    drop: bool
    reworded_line: int | None

    @property
    def has_student_options(self) -> bool:
        return self.extend is not None or self.excuse or bool(self.partners)

    @property
    def has_class_options(self) -> bool:
        return self.drop or self.reworded_line is not None

    @property
    def has_question_options(self) -> bool:
        return self.question_name is not None or self.points is not None

    def require_reason(self) -> str:
        if not self.reason:
            raise UserError('Say why, for the record and the students: --reason "..."')
        return self.reason


def run_adjust(
    name: LabName,
    student: Annotated[
        str | None, Argument(help="Their id or login. Without it, list the adjustments.")
    ] = None,
    reason: Annotated[str, Option("--reason", help="Why. Students see this on their pages.")] = "",
    extend: Annotated[
        str | None,
        Option("--extend", metavar="3d", help="More time after the due date, as 3d or 12h."),
    ] = None,
    question_id: Annotated[
        str | None, Option("--question", metavar="ID", help="The question to adjust.")
    ] = None,
    points: Annotated[
        float | None,
        Option("--points", help="The points for --question. With --all, the minimum."),
    ] = None,
    excuse: Annotated[bool, Option("--excuse", help="Leave the lab out of their total.")] = False,
    partners: Annotated[
        list[str] | None,
        Option("--partner", metavar="OTHER", help="Who gets the same score and feedback."),
    ] = None,
    whole_class: Annotated[
        bool, Option("--all", help="Adjust --question for everyone who handed in.")
    ] = False,
    drop: Annotated[
        bool, Option("--drop", help="With --all, leave --question out of scores and the maximum.")
    ] = False,
    reworded_line: Annotated[
        int | None,
        Option(
            "--reworded", metavar="LINE", help="With --all, keep a reworded rubric line's marks."
        ),
    ] = None,
    original_name: Annotated[
        str | None,
        Option("--make-up-for", metavar="LAB", help="Count this lab in place of another."),
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Undo the kinds of adjustment that you name, or else all.")
    ] = False,
) -> None:
    """Give a student more time, other points, an excuse or a partner, or correct a whole lab."""
    course, lab = open_lab(name)
    question = _find_question(lab, question_id)
    options = AdjustOptions(
        reason=" ".join(reason.split()),
        undo=undo,
        question_name=question.stored_name if question else None,
        points=points,
        extend=extend,
        excuse=excuse,
        partners=partners or [],
        drop=drop,
        reworded_line=reworded_line,
    )
    has_changes = (
        options.has_student_options or options.has_class_options or options.has_question_options
    )
    if original_name is not None:
        if student or has_changes:
            raise UserError("--make-up-for is for the whole lab, so give only --reason with it.")
        _adjust_make_up(course, lab, original_name, options)
    elif whole_class:
        if student or options.has_student_options:
            raise UserError(
                "--all is for a question, so give no student, --extend, --excuse or --partner with "
                "it. To give everyone more time, use `slr due`."
            )
        _adjust_class(course, lab, question, options)
    elif options.has_class_options:
        raise UserError(
            "--drop and --reworded are for the whole class. Add --all, with no student."
        )
    elif not (has_changes or undo or options.reason):
        lines = list_adjustments(course, lab, student)
        print_list(f"Adjustments to {lab.name}", lines)
        hint = "To undo: add STUDENT --undo, or --all --undo."
        console.print(hint if lines else "There are no adjustments.")
    elif student is None:
        raise UserError(f"Name the student too, or add --all: slr adjust {lab.name} STUDENT ...")
    else:
        _adjust_student(course, lab, student, options)


def _find_question(lab: Lab, question_id: str | None) -> Question | None:
    if question_id is None:
        return None
    questions = {question.column: question for question in lab.questions}
    return questions[validate_choice(question_id, questions, "question")]


def _adjust_student(course: Course, lab: Lab, student: str, options: AdjustOptions) -> None:
    with course.lock():
        if options.undo:
            grades = undo_student_adjustments(course, lab, student, _build_student_filters(options))
        else:
            grades = add_student_adjustments(course, lab, student, _build_adjustments(options))
        write_feedback_pages(course, lab, grades)
    print_student_grades(lab, grades)
    if not options.undo:
        partners = [grade.student for grade in grades if grade.partner_of]
        print_list(
            "Has never handed in work, so check that this is their login",
            [partner for partner in partners if not _has_any_submission(course, partner)],
        )


def _has_any_submission(course: Course, student: str) -> bool:
    directories = (course.get_submitted_directory(student, name) for name in course.list_labs())
    return any(directory.exists() for directory in directories)


def _build_adjustments(options: AdjustOptions) -> list[Adjustment]:
    reason = options.reason
    adjustments: list[Adjustment] = [Partnership(reason, query) for query in options.partners]
    if options.extend is not None:
        duration = parse_duration(options.extend)
        if duration.length < timedelta(minutes=1):
            raise UserError(f"--extend must be at least 1m; got '{options.extend}'.")
        seconds = duration.length.total_seconds()
        adjustments.append(Extension(reason, seconds, duration.calendar_days))
    if options.has_question_options:
        if options.question_name is None or options.points is None:
            raise UserError("--question and --points go together.")
        adjustments.append(PointsAdjustment(reason, options.question_name, options.points))
    if options.excuse:
        adjustments.append(Excuse(reason))
    if not adjustments:
        raise UserError(
            "Say what to do: --extend, --question with --points, --excuse or --partner."
        )
    options.require_reason()
    return adjustments


def _build_student_filters(options: AdjustOptions) -> list[AdjustmentFilter]:
    filters = [AdjustmentFilter(Partnership, query or None) for query in options.partners]
    if options.extend is not None:
        filters.append(AdjustmentFilter(Extension))
    if options.has_question_options:
        filters.append(AdjustmentFilter(PointsAdjustment, options.question_name))
    if options.excuse:
        filters.append(AdjustmentFilter(Excuse))
    return filters


def _adjust_class(
    course: Course, lab: Lab, question: Question | None, options: AdjustOptions
) -> None:
    is_named_by_type: dict[type[Adjustment], bool] = {
        MinimumPoints: options.points is not None,
        DroppedQuestion: options.drop,
        Rewording: options.reworded_line is not None,
    }
    named_types = [cls for cls, is_named in is_named_by_type.items() if is_named]
    with report_score_changes(course, lab):
        if options.undo:
            undone_types = named_types or [MinimumPoints, DroppedQuestion]
            filters = [AdjustmentFilter(cls, options.question_name) for cls in undone_types]
            undo_class_adjustments(course, lab, filters)
            console.print("The adjustment is undone.")
        elif question is None or len(named_types) != 1:
            raise UserError("--all needs --question, and one of --points, --drop and --reworded.")
        elif options.points is not None:
            set_minimum_points(course, lab, question, options.points, options.require_reason())
            console.print(
                f"Everyone who handed in gets at least {options.points:g} for {question.column}."
            )
        elif options.reworded_line is not None:
            confirm_rewording(course, lab, question, options.reworded_line, options.reason)
            console.print(f"Line {options.reworded_line} keeps the marks of its earlier wording.")
        else:
            drop_question(course, lab, question, options.require_reason())
            console.print(f"{question.column} is left out of the scores and the maximum.")


def _adjust_make_up(course: Course, lab: Lab, original_name: str, options: AdjustOptions) -> None:
    if options.undo:
        # Without a declaration there is no original, and the undo raises an error.
        original_name = load_make_up_labs(course).get(lab.name, lab.name)
    is_original_removed = options.undo and original_name not in course.list_labs()
    original = lab if is_original_removed else load_lab(course, original_name)
    with report_score_changes(course, original), report_score_changes(course, lab):
        if options.undo:
            undo_class_adjustments(course, lab, [AdjustmentFilter(MakeUp)])
            console.print(f"{lab.name} is no longer a make-up, and counts for everyone.")
        else:
            declare_make_up(course, lab, original.name, options.require_reason())
            console.print(f"For those who hand it in, {lab.name} counts as {original.name}.")
