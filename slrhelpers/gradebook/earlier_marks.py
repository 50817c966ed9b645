"""Keeps each mark with the answer that it was given for, when a student's answer is replaced.

Formgrader enters marks without calling our code. It shows the stored answer, though, so a mark in
nbgrader's row is for that answer. When the answer is replaced, the mark and its comment move to a
history, from which they are restored if the answer returns.
"""

from dataclasses import dataclass, replace

from slrhelpers.gradebook.results import Answer

UNKNOWN_DIGEST = ""  # For a mark that was entered before we stored the answer.


@dataclass(frozen=True)
class AnswerMark:
    """What staff entered for the answer that has `digest`."""

    digest: str
    points: float | None = None
    extra_credit: float | None = None
    comment: str | None = None

    @property
    def has_points(self) -> bool:
        return self.points is not None or bool(self.extra_credit)


# One student's marks for replaced answers, by the question's stored name, with the latest last.
EarlierMarks = dict[str, list[AnswerMark]]


@dataclass(frozen=True)
class MarkState:
    mark: AnswerMark  # The contents of nbgrader's rows.
    needs_review: bool
    history: list[AnswerMark]


def update_mark_state(
    state: MarkState, is_flagged: bool, answer: Answer, has_same_content: bool
) -> MarkState:
    """Return the state to store with `answer`, the newly graded answer to one question.

    `is_flagged` is nbgrader's `needs_manual_grade`. `has_same_content` is True if `answer` differs
    from the previous one in no more than the question's points, so that the comment still applies.
    """
    mark, needs_review = state.mark, state.needs_review
    if mark.points is not None:
        # Entering a mark clears nbgrader's flag, which confirms a mark that was in doubt.
        needs_review = mark.digest == UNKNOWN_DIGEST or (needs_review and is_flagged)
    if mark.digest in (UNKNOWN_DIGEST, answer.digest):
        return MarkState(mark, needs_review, state.history)

    if needs_review and mark.has_points:
        mark = replace(mark, digest=UNKNOWN_DIGEST)
    restored = next((earlier for earlier in state.history if earlier.digest == answer.digest), None)
    history = [earlier for earlier in state.history if earlier is not restored]
    kept_comment = mark.comment if has_same_content else None
    if mark.has_points or (mark.comment and not has_same_content):
        history.append(mark)
    if restored:
        return MarkState(
            replace(restored, comment=restored.comment or kept_comment), False, history
        )
    is_commented = bool(mark.comment) and answer.auto_score is None
    needs_review = needs_review or mark.has_points or is_commented
    return MarkState(AnswerMark(answer.digest, comment=kept_comment), needs_review, history)


def format_review_note(history: list[AnswerMark], doubtful_points: float | None) -> str:
    """Tell the marker why an answer needs review. `doubtful_points` are those in nbgrader's row."""
    if doubtful_points is not None:
        return f"Has {doubtful_points:g} in Formgrader, which may be for an earlier answer."
    if not history:
        return "The comment is about an earlier answer."
    latest = history[-1]
    note = "The answer has changed."
    if latest.has_points:
        points = (latest.points or 0) + (latest.extra_credit or 0)
        note = f"Had {points:g} before the answer, or the question's points, changed."
    if latest.comment:
        note += f' The comment was: "{latest.comment}"'
    return note
