"""Writes one page on how the class did, without names, to show in the next lecture."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.gradebook.lab_gradebook import load_scored_grades
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.reports.lessons import load_lesson_links
from slrhelpers.reports.templates import render_template

TEMPLATE_PATH = Path(__file__).with_suffix(".html")
MAX_BINS = 21
MAX_MISTAKES_SHOWN = 8
# One missing id or formula gives these labels to every later question, which would fill the list.
BLOCKED_CHECK_LABELS = ("no-sample-id", "no-formula")


@dataclass(frozen=True)
class ScoreDistribution:
    """The totals before late penalties, since those say nothing about the subject."""

    is_autograded_only: bool  # True while marks are awaited, so that all totals are comparable.
    max_score: float
    median: float
    mean: float
    bins: list[tuple[str, int]]  # Each range of scores, with its number of students.


@dataclass(frozen=True)
class QuestionSummary:
    """How many students got full, partial or no points for a question, or await its mark."""

    question: Question
    full_count: int
    partial_count: int
    zero_count: int
    unmarked_count: int

    @property
    def marked_count(self) -> int:
        return self.full_count + self.partial_count + self.zero_count


@dataclass(frozen=True)
class RubricSummary:
    question: Question
    answer_count: int  # The answers that were marked by the rubric's lines.
    missed_counts: list[tuple[str, int]]  # Each line's text, with how many of those missed it.


@dataclass
class CommonMistake:
    label: str
    lesson: str | None
    advice: str
    students: set[str] = field(default_factory=set)
    question_titles: list[str] = field(default_factory=list)


def write_class_report(course: Course, lab: Lab, path: Path) -> None:
    all_grades = load_scored_grades(course, lab)
    grades = [grade for grade in all_grades if grade.marks and not grade.make_up]
    questions = [
        question
        for question in lab.questions
        if not any(grade.marks[question.column].is_dropped for grade in grades)
    ]
    mistakes = find_common_mistakes(questions, grades)[:MAX_MISTAKES_SHOWN]
    lessons = {mistake.lesson for mistake in mistakes if mistake.lesson}
    rubric_summaries = (summarize_rubric(question, grades) for question in questions)
    page = render_template(
        TEMPLATE_PATH,
        lab_name=lab.name,
        student_count=len(grades),
        error_count=sum(grade.status == "error" for grade in all_grades),
        distribution=compute_score_distribution(questions, grades),
        # Every answer to a question that is worth no points would count as full marks.
        question_summaries=[summarize_question(q, grades) for q in questions if q.points > 0],
        rubric_summaries=[summary for summary in rubric_summaries if summary.answer_count],
        mistakes=mistakes,
        lesson_links={lesson: load_lesson_links(course, lesson) for lesson in lessons},
    )
    write_atomically(path, page)


def compute_score_distribution(
    questions: Sequence[Question], grades: Sequence[StudentGrade]
) -> ScoreDistribution | None:
    """Return None if there is no student, or no question that every student has a score for."""
    is_marking_complete = all(grade.status != "needs marking" for grade in grades)
    counted_questions = [q for q in questions if is_marking_complete or not q.is_written]
    if not counted_questions or not grades:
        return None
    totals = [
        round(sum(grade.marks[question.column].score or 0 for question in counted_questions), 6)
        for grade in grades
    ]
    max_score = sum(question.points for question in counted_questions)
    return ScoreDistribution(
        is_autograded_only=len(counted_questions) < len(questions),
        max_score=max_score,
        median=statistics.median(totals),
        mean=statistics.fmean(totals),
        bins=_count_totals_by_bin(totals, max_score),
    )


def _count_totals_by_bin(totals: Sequence[float], max_score: float) -> list[tuple[str, int]]:
    highest = math.floor(max(max_score, *totals))  # Extra credit can exceed the maximum.
    round_widths = (step * 10**power for power in range(9) for step in (1, 2, 5))
    bin_width = next(width for width in round_widths if highest // width < MAX_BINS)
    counts = Counter(max(total, 0) // bin_width for total in totals)
    bins = []
    for lower in range(0, highest + 1, bin_width):
        upper = min(lower + bin_width - 1, highest)
        label = f"{lower}–{upper}" if upper > lower else str(lower)
        bins.append((label, counts[lower // bin_width]))
    return bins


def summarize_question(question: Question, grades: Sequence[StudentGrade]) -> QuestionSummary:
    question_grades = [grade.marks[question.column] for grade in grades]
    scores = [grade.score or 0 for grade in question_grades if not grade.needs_marking]
    full_count = sum(score >= question.points for score in scores)
    partial_count = sum(0 < score < question.points for score in scores)
    return QuestionSummary(
        question=question,
        full_count=full_count,
        partial_count=partial_count,
        zero_count=len(scores) - full_count - partial_count,
        unmarked_count=len(grades) - len(scores),
    )


def summarize_rubric(question: Question, grades: Sequence[StudentGrade]) -> RubricSummary:
    question_grades = (grade.marks[question.column] for grade in grades)
    selections = [
        grade.missed_lines
        for grade in question_grades
        if grade.missed_lines is not None and not grade.needs_marking
    ]
    missed_counts = [
        (line.text, sum(index in selection for selection in selections))
        for index, line in enumerate(parse_rubric(question).lines)
    ]
    return RubricSummary(question, len(selections), missed_counts)


def find_common_mistakes(
    questions: Sequence[Question], grades: Sequence[StudentGrade]
) -> list[CommonMistake]:
    """Return the named mistakes, most frequent first. A label is counted per checked variable."""
    mistakes: dict[tuple[str, str], CommonMistake] = {}
    results = {grade.student: grade.result for grade in grades if grade.result}
    for question in questions:
        for student, result in results.items():
            for check_result in result.answers[question.column].findings:
                if check_result.mistake is None or check_result.mistake in BLOCKED_CHECK_LABELS:
                    continue
                label, advice = check_result.mistake, check_result.advice or ""
                mistake = mistakes.setdefault(
                    (check_result.name, label), CommonMistake(label, check_result.lesson, advice)
                )
                mistake.students.add(student)
                if question.title not in mistake.question_titles:
                    mistake.question_titles.append(question.title)
    return sorted(mistakes.values(), key=lambda mistake: len(mistake.students), reverse=True)
