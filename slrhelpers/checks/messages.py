"""Word the result of a check for the student. No message contains an expected value."""

from collections.abc import Mapping

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Comparison, Mistake, Outcome, Quoted
from slrhelpers.checks.evaluator import Evaluation
from slrhelpers.checks.parse.format_errors import BLANK
from slrhelpers.checks.session import CheckResult

MODE_INTRODUCTIONS = {
    "practice": (
        "This is practice: a check says if you are right, and if not, what probably happened.\n"
        "For multiple choice it confirms only that you gave a letter. That mark comes later."
    ),
    "assessed": (
        "This is assessed: a check confirms only that your answer has the right form.\n"
        "So does Validate: it reports that the tests pass even when your answers are wrong.\n"
        "Whether they are right comes later, with your feedback."
    ),
}

# Each of these templates follows the answer's name.
OUTCOME_TEMPLATES = {
    Outcome.CORRECT: "is correct.",
    Outcome.RECORDED: "has the right form. It will be marked after you hand it in.",
    Outcome.FOLLOW_THROUGH: (
        "follows rightly from your own {previous_names}{credit}. "
        "Fix the earlier work, and this answer will follow."
    ),
    Outcome.WRONG: "is not right, and matches no slip that this check knows.",
}
WRONG_ROWS_TEMPLATE = (
    "is correct for the rows that you used. They are not the rows that were asked for, "
    "but that slip costs points only once."
)
OTHER_UNITS_TEMPLATE = (
    "is right but for its units, which are changed as in {previous_names}{credit}. "
    "Keep each column in its own units."
)

# The states that check.summary lists.
STATES = {
    Outcome.CORRECT: "correct",
    Outcome.RECORDED: "answered, and marked after you hand in",
    Outcome.FOLLOW_THROUGH: "part marks: it follows from an earlier slip",
    Outcome.MISTAKE: "not right yet",
    Outcome.WRONG: "not right yet",
    Outcome.MALFORMED: "can't be judged yet: its check says why",
    Outcome.NOT_ATTEMPTED: "not attempted",
}
NOT_CHECKED = "not checked yet"
OUT_OF_DATE = "out of date: run its cell and its check again"

OUTSIDE_SAMPLE_NOTE = (
    "The work uses rows outside the student's own sample (id '{sample_id}'), "
    "so answers from those rows earn at most the follow-through share."
)


def build_result(evaluation: Evaluation, partial_credit: float, points: float) -> CheckResult:
    """Build the result of `evaluation`, which earned `partial_credit` out of `points`."""
    check, comparison = evaluation.check, evaluation.comparison
    fields = {
        **_get_message_fields(evaluation),
        "credit": _describe_credit(partial_credit, points),
        **comparison.details,
    }
    template = _choose_template(comparison)
    message = f"`{check.name}` {template.format_map(fields)}"

    named_mistakes = [mistake for mistake in comparison.mistakes if mistake.label != BLANK.label]
    needs_first_step = comparison.outcome is Outcome.WRONG or (
        comparison.outcome is Outcome.NOT_ATTEMPTED and not named_mistakes
    )
    advice = lesson = None
    if named_mistakes:
        advice = f"`{check.name}` {template.format_map(_omit_quoted_text(fields))}"
        lesson = _choose_lesson(evaluation, named_mistakes)
    elif needs_first_step:
        lesson = comparison.lesson or check.lesson
        if check.advice:
            advice = f"A first step: {check.advice.format_map(fields)}."
            message += f"\n{advice}"
    if cell_error := fields.get("cell_error"):
        message += f"\nIts cell also stopped with an error, so fix that first: {cell_error}"
    if lesson:
        message += f"\nLesson to reread: {lesson}"

    staff_note = None
    if evaluation.uses_rows_outside_sample:
        staff_note = OUTSIDE_SAMPLE_NOTE.format(sample_id=evaluation.sample_id)
    return CheckResult(
        name=check.name,
        outcome=comparison.outcome.value,
        message=message,
        mistake=" or ".join(mistake.label for mistake in named_mistakes) or None,
        lesson=lesson,
        value=evaluation.answer_summary,
        sample_id=evaluation.answer if check.form == "id" else evaluation.sample_id,
        advice=advice,
        staff_note=staff_note,
    )


def describe_state(comparison: Comparison) -> str:
    """Return the text that check.summary shows for `comparison`."""
    if comparison.outcome is Outcome.CORRECT and comparison.wrong_rows_origin:
        return f"right only for the rows of `{comparison.wrong_rows_origin}`: fix those"
    return STATES[comparison.outcome]


def format_summary(states: Mapping[str, str]) -> str:
    """Return one aligned line for each answer's name and state."""
    width = max(map(len, states), default=0)
    lines = [f"{name:<{width}}  {state}" for name, state in states.items()]
    return "\n".join(lines) or "Nothing has been checked yet."


def _choose_template(comparison: Comparison) -> str:
    symptoms = list(dict.fromkeys(mistake.symptom for mistake in comparison.mistakes))
    if len(symptoms) > 1:
        alternatives = ", but it also ".join(symptoms)
        return f"{alternatives}. The number alone can't tell which, so check each."
    if symptoms:
        return f"{symptoms[0]}. {comparison.mistakes[0].advice}."
    if comparison.outcome is Outcome.CORRECT and comparison.wrong_rows_origin:
        return WRONG_ROWS_TEMPLATE
    if comparison.power_of_ten:
        return OTHER_UNITS_TEMPLATE
    return OUTCOME_TEMPLATES[comparison.outcome]


def _choose_lesson(evaluation: Evaluation, mistakes: list[Mistake]) -> str | None:
    if evaluation.comparison.outcome is not Outcome.MISTAKE:
        return lessons.START  # which covers the forms of answers, and running cells
    default = evaluation.comparison.lesson or evaluation.check.lesson
    return next((mistake.lesson for mistake in mistakes if mistake.lesson), default)


def _get_message_fields(evaluation: Evaluation) -> dict[str, object]:
    fields = dict(evaluation.check.message_fields)
    if data := evaluation.data:
        fields["x"] = data.predictor.label
        fields["y"] = data.response.label
        fields["columns"] = " or ".join(reversed(data.columns))
        fields["all_columns"] = " and ".join(reversed(data.columns))
        fields["baseline"] = data.levels[data.baseline] if data.levels else None
    return fields


def _describe_credit(partial_credit: float, points: float) -> str:
    if not partial_credit:
        return ""
    unit = "point" if points == 1 else "points"
    return f", so it earns {partial_credit:g} of {points:g} {unit}"


def _omit_quoted_text(fields: Mapping[str, object]) -> dict[str, object]:
    return {key: "…" if isinstance(value, Quoted) else value for key, value in fields.items()}
