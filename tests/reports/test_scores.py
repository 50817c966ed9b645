"""The tables of `slr export`."""

from datetime import datetime

from support.courses import make_plain_lab
from support.gradebook import REASON_OPTION, export_rows
from support.marking import run_slr

from slrhelpers.gradebook.database import open_gradebook


def test_lab_table_has_empty_cells_for_missing_scores(course_fixture):
    course_fixture.write_source(make_plain_lab())
    wrong_mean = course_fixture.make_correct_submission(words="", mean_answer="mean = 4")
    course_fixture.submit("=1+1", wrong_mean)
    course_fixture.submit("broken", b"not a notebook")
    course_fixture.submit("waiting", course_fixture.make_correct_submission())
    course_fixture.grade()
    with open_gradebook(course_fixture.course) as gradebook:
        gradebook.add_student("absent")
    run_slr(course_fixture, "export", "sums", "-o", "scores.csv")
    assert (course_fixture.root / "scores.csv").read_text("utf-8").splitlines() == [
        "student_id,status,score,max_score,total,mean,root,words",
        "'=1+1,graded,5,9,1,0,4,0",
        "absent,missing,,9,,,,",
        "broken,error,,9,,,,",
        "waiting,needs marking,7,9,1,2,4,",
    ]


def test_lab_table_applies_due_date_set_after_grading(course_fixture):
    course_fixture.write_source(make_plain_lab())
    course_fixture.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    course_fixture.submit("late", course_fixture.make_correct_submission(words=""))
    course_fixture.submit("late", b"2024-09-02 10:00:00 UTC", "timestamp.txt")
    course_fixture.grade()
    with open_gradebook(course_fixture.course) as gradebook:
        gradebook.update_or_create_assignment("sums", duedate=datetime(2024, 9, 1))
    run_slr(course_fixture, "export", "sums")
    table = (course_fixture.root / "marking/sums-scores.csv").read_text("utf-8")
    assert "late,graded,0,9" in table


def test_course_table_has_assigned_labs_and_final_totals(course_fixture):
    for lab_name in ("unassigned", "first", "second"):
        course_fixture.lab_name = lab_name
        course_fixture.write_source(make_plain_lab())
    finished = course_fixture.make_correct_submission(words="")
    unmarked = course_fixture.make_correct_submission()
    submissions_by_lab = {
        "first": {"done": finished, "excused": finished, "unmarked": finished},
        "second": {"done": finished, "unmarked": unmarked},
    }
    for lab_name, submissions in submissions_by_lab.items():
        course_fixture.lab_name = lab_name
        for student, notebook in submissions.items():
            course_fixture.submit(student, notebook)
        course_fixture.grade()
    with open_gradebook(course_fixture.course) as gradebook:
        gradebook.add_student("absent")
    run_slr(course_fixture, "adjust", "second", "excused", "--excuse", *REASON_OPTION)
    rows = export_rows(course_fixture)
    assert list(rows["done"]) == ["student_id", "first", "second", "total", "max_total", "notes"]
    assert [list(row.values())[:-1] for row in rows.values()] == [
        ["absent", "", "", "0", "18"],
        ["done", "7", "7", "14", "18"],
        ["excused", "7", "excused", "7", "9"],
        ["unmarked", "7", "", "", "18"],
    ]
