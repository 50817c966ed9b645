"""Grades one notebook without a gradebook."""

from slrhelpers.course.identify import parse_cell
from slrhelpers.grading.repair.notebook import repair_notebook


def repair_submission(lab, notebook, release_history=frozenset()):
    cells = [parse_cell(cell) for cell in notebook.cells]
    return repair_notebook(lab.notebooks[0], cells, release_history)


def grade_notebook(grader, notebook):
    lab = grader.lab
    return grader.grade({lab.notebooks[0].name: repair_submission(lab, notebook)}, lab.files)


def get_scores(grader, notebook):
    scores = grade_notebook(grader, notebook).scores
    return {grade_id: score for (_, grade_id), score in scores.items()}
