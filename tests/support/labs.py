"""Submissions to the repository's own labs, made by changing some of the solution's answers."""

from support.courses import get_auto_scores, get_solution_answers


def make_lab_submission(course_fixture, code_by_question):
    """Return the released notebook with the solution's answers, except `code_by_question`."""
    changes = {f"{question}_answer": code for question, code in code_by_question.items()}
    return course_fixture.make_submission(**get_solution_answers(course_fixture.lab) | changes)


def grade_lab(course_fixture, code_by_student):
    """Return the grades of the students "blank", "solution" and those in `code_by_student`."""
    course_fixture.submit("blank", course_fixture.make_submission())
    for student, code_by_question in {"solution": {}, **code_by_student}.items():
        course_fixture.submit(student, make_lab_submission(course_fixture, code_by_question))
    return course_fixture.grade()


def find_lost_scores(lab, student_grade):
    """Return the score of each autograded question that did not earn full marks."""
    scores = get_auto_scores(student_grade)
    return {
        question.id: scores[question.id]
        for question in lab.questions
        if not question.is_written and scores[question.id] != question.points
    }


def get_last_result(student_grade, question):
    """Return the stored result of the last check in the test cell `question`."""
    return student_grade.result.findings[question][-1]
