import zipfile

import pytest
from support.courses import make_answer_cell, make_notebook, make_test_cell
from support.lms import CANVAS_HEADER, export_scores
from support.marking import run_slr

from slrhelpers.errors import UserError

BLACKBOARD_GRADEBOOK = (
    "Username,Last Access,Sums [Total Pts: 9 Score] |4,Quiz [Total Pts: 1 Score] |5\n"
    "s-1,today,Needs Grading,1\ns-2,today,In Progress(2.00),1\n"
)


@pytest.fixture
def write_column(write_gradebook):
    """A function that writes a Canvas gradebook with these cells. A user's name is their id."""

    def write_cells(cell_by_user, maximum=9):
        rows = "".join(f"{user},{user},,,A,{cell}\n" for user, cell in cell_by_user.items())
        return write_gradebook(f"{CANVAS_HEADER},Sums (8)\nPoints Possible,,,,,{maximum}\n{rows}")

    return write_cells


def test_unmarked_failed_and_missing_work_is_omitted(graded_course, write_column):
    scores, output = export_scores(graded_course, write_column(dict.fromkeys(range(1, 6), "")))
    assert scores == {"1": "9", "2": "7"}
    assert "No score for 1 student until `slr mark sums`" in output
    assert "s-4: " in output


def test_student_without_row_is_listed_with_score(graded_course, write_column):
    _, output = export_scores(graded_course, write_column({1: ""}))
    assert "s-2 (7): no row is theirs" in output


def test_gradebook_without_any_student_is_rejected(graded_course, write_column):
    with pytest.raises(UserError, match=r"No row of in\.csv"):
        export_scores(graded_course, write_column({77: ""}))


def test_existing_number_is_kept_by_default(graded_course, write_column):
    scores, output = export_scores(graded_course, write_column({1: "", 2: "0.00", 3: "5"}))
    assert scores == {"1": "9"}
    assert "s-2 has 0.00, and scored 7" in output


def test_overwrite_replaces_number_but_not_word(graded_course, write_column):
    gradebook_path = write_column({1: "EX", 2: "0.00", 3: "5"})
    assert export_scores(graded_course, gradebook_path, "--overwrite")[0] == {"2": "7"}


@pytest.mark.parametrize(
    ("cell_by_user", "expected_cause"),
    [
        ({1: "9.00", 2: "7"}, "Already in 'Sums': 2"),
        ({1: "EX", 2: "3"}, "s-2 has 3, and scored 7"),
        ({3: ""}, "still to mark: 1"),
    ],
)
def test_empty_upload_is_rejected_and_replaces_nothing(
    graded_course, write_column, tmp_path, cell_by_user, expected_cause
):
    (tmp_path / "upload.csv").write_text("earlier")
    with pytest.raises(UserError, match=expected_cause):
        export_scores(graded_course, write_column(cell_by_user))
    assert [path.read_text() for path in tmp_path.glob("*upload.csv")] == ["earlier"]


def test_feedback_is_written_if_no_score_changes(graded_course, write_column, tmp_path):
    export_scores(graded_course, write_column({1: "", 2: ""}))
    zip_path = tmp_path / "feedback.zip"
    _, output = export_scores(graded_course, write_column({1: "9", 2: "7"}), "--feedback", zip_path)
    assert "upload.csv is from an earlier export" in output
    assert "Import" not in output
    assert len(zipfile.ZipFile(zip_path).namelist()) == 2


@pytest.mark.parametrize(
    ("command", "filename"),
    [("export -o", "a.csv"), ("export sums --feedback", "a.zip"), ("report sums -o", "a.html")],
)
def test_output_backs_up_foreign_or_edited_file(graded_course, tmp_path, command, filename):
    path = tmp_path / filename
    path.write_text("foreign")
    assert "is kept as" in run_slr(graded_course, *command.split(), path)
    assert "is kept as" not in run_slr(graded_course, *command.split(), path)
    path.write_text("edited")
    run_slr(graded_course, *command.split(), path)
    backups = [backup.read_text() for backup in sorted(tmp_path.glob("kept-*"))]
    assert backups == ["foreign", "edited"]


@pytest.mark.parametrize("command", ["export -o", "export sums --feedback", "report sums -o"])
def test_output_over_other_file_type_is_rejected(graded_course, command):
    with pytest.raises(UserError, match="another kind of file"):
        run_slr(graded_course, *command.split(), "gradebook.db")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("sums --into in.csv -o in.csv", "given twice"),
        ("--into in.csv", "for one lab"),
        ("sums --no-scale", "need the LMS's sheet"),
    ],
)
def test_invalid_options_are_rejected(graded_course, arguments, expected_message):
    with pytest.raises(UserError, match=expected_message):
        run_slr(graded_course, "export", *arguments.split())


def test_different_maximum_requires_scale_option(graded_course, write_column):
    path = write_column({1: "", 2: ""}, maximum=100)
    with pytest.raises(UserError, match="out of 9, but 'Sums' is out of 100"):
        export_scores(graded_course, path)
    assert export_scores(graded_course, path, "--scale")[0] == {"1": "100", "2": "77.78"}
    assert export_scores(graded_course, path, "--no-scale")[0] == {"1": "9", "2": "7"}


@pytest.mark.parametrize(
    ("options", "expected_scores"), [([], ["9"]), (["--overwrite"], ["9", "7"])]
)
def test_blackboard_placeholder_is_empty_or_earlier_score(
    graded_course, write_gradebook, tmp_path, options, expected_scores
):
    gradebook_path, upload_path = write_gradebook(BLACKBOARD_GRADEBOOK), tmp_path / "out.csv"
    run_slr(graded_course, "export", "sums", "--into", gradebook_path, "-o", upload_path, *options)
    expected_lines = [f"s-{user},{score}" for user, score in enumerate(expected_scores, start=1)]
    assert upload_path.read_text("utf-8").splitlines()[1:] == expected_lines


def test_new_timezone_is_rejected_if_times_were_read_at_collection(graded_course, write_gradebook):
    gradebook_path = write_gradebook(BLACKBOARD_GRADEBOOK)
    with pytest.raises(UserError, match="read as the work is collected"):
        export_scores(graded_course, gradebook_path, "--timezone", "Asia/Tokyo")


def test_dropped_question_needs_new_maximum_or_scaling(
    course_fixture, collect_and_grade, write_column
):
    collect_and_grade(["s_1_1_x.ipynb"])
    drop_options = ["--all", "--question", "root", "--drop", "--reason", "Misprint."]
    run_slr(course_fixture, "adjust", "sums", *drop_options)
    with pytest.raises(UserError, match=r"out of 5 instead of 9.* points to 5 in the LMS"):
        export_scores(course_fixture, write_column({1: ""}))
    assert export_scores(course_fixture, write_column({1: ""}, maximum=5))[0] == {"1": "3"}
    assert export_scores(course_fixture, write_column({1: ""}), "--scale")[0] == {"1": "5.4"}


def test_make_up_is_uploaded_in_column_of_original_only(
    course_fixture, collect_and_grade, collect_files, write_column, tmp_path
):
    collect_and_grade(["s_1_1_x.ipynb"])
    course_fixture.lab_name = "retake"
    cells = [make_answer_cell("y_answer", "y = 1"), make_test_cell("y", "assert y == 1", 20)]
    course_fixture.write_source(make_notebook(*cells))
    collect_files({"s_2_2_x.ipynb": course_fixture.make_submission(y_answer="y = 1")})
    course_fixture.grade()
    run_slr(course_fixture, "adjust", "retake", "--make-up-for", "sums", "--reason", "Illness.")
    gradebook_path, zip_path = write_column({1: "", 2: ""}), tmp_path / "feedback.zip"

    scores, output = export_scores(course_fixture, gradebook_path, "--feedback", zip_path)

    assert scores == {"1": "7", "2": "9"}
    assert zipfile.ZipFile(zip_path).namelist() == ["s_1_1_feedback.ipynb"]
    assert "their feedback is the make-up's:\n  s-2: retake" in output
    with pytest.raises(UserError, match="slr export sums --into"):
        run_slr(course_fixture, "export", "retake", "--into", gradebook_path)
