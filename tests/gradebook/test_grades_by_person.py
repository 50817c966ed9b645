"""Each person has one grade, although they may have several ids or belong to a team."""

import pytest
from support.courses import make_plain_lab
from support.gradebook import REASON_OPTION, export_rows, read_feedback
from support.marking import make_zip, read_sheet_records, run_slr

from slrhelpers.gradebook.database import open_gradebook

CANVAS_GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,sums (1)\nDan,4,,dan,A,\nEve,5,,eve,A,\n"
)
MOODLE_HEADER = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,"
    "Last modified (submission),Last modified (grade)\n"
)


def adjust(course_fixture, *arguments):
    run_slr(course_fixture, "adjust", "sums", *arguments, *REASON_OPTION)


def collect(course_fixture, notebooks_by_filename, *options, day=1):
    download = make_zip(course_fixture.root / "download.zip", notebooks_by_filename, day)
    run_slr(course_fixture, "collect", course_fixture.lab_name, download, *options)


def grade_from_moodle(course_fixture, participants, notebooks_by_prefix, day=20):
    """Collect and grade. Each of `participants` is a tuple of number, name, login and group."""
    rows = [
        f"Participant {number},{name},{login}@example.org,,{group},,9,2030-09-{day} 12:00,-\n"
        for number, name, login, group in participants
    ]
    (course_fixture.root / "moodle.csv").write_text(MOODLE_HEADER + "".join(rows))
    files = {
        f"{prefix}_assignsubmission_file/a.ipynb": notebook
        for prefix, notebook in notebooks_by_prefix.items()
    }
    collect(course_fixture, files, "--gradebook", "moodle.csv", "--timezone", "UTC")
    course_fixture.grade()


def export_upload(course_fixture, sheet_name, key_heading, score_heading):
    run_slr(course_fixture, "export", "sums", "--into", sheet_name, "-o", "upload.csv")
    rows = read_sheet_records(course_fixture.root / "upload.csv")
    return {row[key_heading]: row[score_heading] for row in rows}


def test_adjustments_made_under_login_follow_student_to_lms_id(graded_course):
    with open_gradebook(graded_course.course) as gradebook:
        gradebook.add_student("dan")
    adjust(graded_course, "dan", "--excuse")
    adjust(graded_course, "early", "--partner", "eve")
    (graded_course.root / "canvas.csv").write_text(CANVAS_GRADEBOOK)
    blank = graded_course.make_submission()
    download = {"dansim_4_99_sums.ipynb": blank, "evesim_5_99_sums.ipynb": blank}
    collect(graded_course, download, "--gradebook", "canvas.csv")
    collect(graded_course, {"eve.ipynb": graded_course.make_correct_submission()}, day=9)
    grades = graded_course.grade()
    assert grades["dansim-4"].status == "excused"
    assert grades["evesim-5"].score == 7
    assert {"dan", "eve"}.isdisjoint(grades.keys() | export_rows(graded_course).keys())


def test_team_member_is_adjusted_without_affecting_team(graded_course):
    members = [(number, f"Sim {number}", f"u{number}", "Team Red") for number in range(1, 5)]
    notebook = graded_course.make_correct_submission(words="")
    grade_from_moodle(graded_course, members, {"Team Red_7": notebook}, day=21)
    adjust(graded_course, "u1@example.org", "--excuse")
    adjust(graded_course, "u2", "--extend", "1d")
    adjust(graded_course, "Sim 3", "--question", "root", "--points", 1)
    adjust(graded_course, "Team Red", "--question", "total", "--points", 0)

    expected_upload = {"Sim 2": "6", "Sim 3": "0.75", "Sim 4": "3.75"}
    assert export_upload(graded_course, "moodle.csv", "Full name", "Grade") == expected_upload
    rows = export_rows(graded_course)
    member_scores = [rows[f"sim-{number}"]["sums"] for number in range(1, 5)]
    assert member_scores == ["excused", *expected_upload.values()]
    assert "team-red" not in rows
    assert "set to 1" in read_feedback(graded_course, "sim-3")

    for login in ("u1", "u2", "u3"):
        adjust(graded_course, login, "--undo")
    upload = export_upload(graded_course, "moodle.csv", "Full name", "Grade")
    assert upload == {name: "3.75" for _, name, _, _ in members}


@pytest.mark.parametrize(
    ("submitters_by_lab", "expected_totals"),
    [({"sums": "ab", "more": "ab"}, [8, 14]), ({"sums": "a", "more": "b"}, [4, 7])],
)
def test_moodle_namesakes_each_have_one_total(course_fixture, submitters_by_lab, expected_totals):
    # Moodle numbers the participants anew in each assignment, here in the opposite order.
    numbers_by_lab = {"sums": {"a": 11, "b": 12}, "more": {"a": 21, "b": 20}}
    for lab_name, submitters in submitters_by_lab.items():
        course_fixture.lab_name = lab_name
        course_fixture.write_source(make_plain_lab())
        notebooks = {
            "a": course_fixture.make_correct_submission(words=""),
            "b": course_fixture.make_correct_submission(words="", total_answer=""),
        }
        numbers = numbers_by_lab[lab_name]
        participants = [(number, "Sim Li", login, "") for login, number in numbers.items()]
        download = {f"Sim Li_{numbers[login]}": notebooks[login] for login in submitters}
        grade_from_moodle(course_fixture, participants, download)
    totals = sorted(float(row["total"]) for row in export_rows(course_fixture).values())
    assert totals == expected_totals


@pytest.mark.parametrize(("email_day", "expected_score"), [(1, "4"), (9, "7")])
def test_later_of_submissions_under_two_ids_counts(graded_course, email_day, expected_score):
    (graded_course.root / "canvas.csv").write_text(CANVAS_GRADEBOOK)
    emailed = graded_course.make_correct_submission(words="")
    uploaded = graded_course.make_correct_submission(words="", total_answer="")
    collect(graded_course, {"dan.ipynb": emailed}, day=email_day)
    collect(graded_course, {"dansim_4_99_sums.ipynb": uploaded}, day=5)
    graded_course.grade()
    upload = export_upload(graded_course, "canvas.csv", "Student", "sums (1)")
    assert upload == {"Dan": expected_score}
    totals = [row["total"] for name, row in export_rows(graded_course).items() if "dan" in name]
    assert totals == [expected_score]
    flags = [flag for grade in graded_course.load_grades().values() for flag in grade.flags]
    assert sum("same student" in flag for flag in flags) == 1


def test_student_known_only_from_lms_gradebook_can_be_excused(graded_course):
    (graded_course.root / "canvas.csv").write_text(CANVAS_GRADEBOOK)
    download = {"dansim_4_99_sums.ipynb": graded_course.make_correct_submission(words="")}
    collect(graded_course, download, "--gradebook", "canvas.csv")
    graded_course.grade()
    adjust(graded_course, "eve", "--excuse")
    upload = export_upload(graded_course, "canvas.csv", "Student", "sums (1)")
    assert upload == {"Dan": "7", "Eve": "EX"}


def test_student_keeps_id_when_name_changes(course_fixture):
    for lab_name, name in (("sums", "dansim"), ("more", "danother")):
        course_fixture.lab_name = lab_name
        course_fixture.write_source(make_plain_lab())
        collect(course_fixture, {f"{name}_4_99_x.ipynb": course_fixture.make_correct_submission()})
    assert course_fixture.course.list_submitters("more") == ["dansim-4"]
