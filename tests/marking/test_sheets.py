"""Writing marking sheets, and merging their marks into the gradebook."""

import csv
import shutil

import openpyxl
import pytest
from support.courses import (
    CourseFixture,
    make_answer_cell,
    make_notebook,
    make_plain_lab,
    make_test_cell,
    make_written_cell,
)
from support.marking import fill_sheet, read_sheet_records, run_slr

from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.sheets import Column, serialize_new_sheet

SHARED = "It is the centre."
FORMULA = "=1+1"
ACCENTED = "Très <b>typique</b>."
ANSWERS = {"s-1": SHARED, "s-2": "It is  the centre.\n", "s-3": FORMULA, "s-4": ACCENTED, "s-5": ""}
NO_MARKS = dict.fromkeys(ANSWERS)


@pytest.fixture(scope="module")
def template_course(make_course_fixture):
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    for student, text in ANSWERS.items():
        course_fixture.submit(student, course_fixture.make_correct_submission(words=text))
    course_fixture.grade()
    return course_fixture


@pytest.fixture
def graded_course(template_course, tmp_path):
    root = shutil.copytree(template_course.root, tmp_path / "course")
    course_fixture = CourseFixture(root, template_course.launcher)
    course_fixture.released = template_course.released
    return course_fixture


@pytest.fixture
def sheet_path(graded_course):
    run_slr(graded_course, "mark", "sums")
    return graded_course.root / "marking/sums.xlsx"


def get_manual_scores(course_fixture):
    grades = course_fixture.load_grades()
    return {student: grade.marks["words"].manual_score for student, grade in grades.items()}


def get_comments(course_fixture, student):
    rows = course_fixture.load_grades()[student].comments
    return {grade_id: row.text for (_, grade_id), row in rows.items() if row.text}


def submit_answer(course_fixture, student, text):
    course_fixture.submit(student, course_fixture.make_correct_submission(words=text))


def test_identical_answers_share_one_row(sheet_path):
    rows = read_sheet_records(sheet_path)
    assert {row["Answer"]: (row["Points"], row["Note"]) for row in rows} == {
        SHARED: ("", "2 students."),
        FORMULA: ("", ""),
        ACCENTED: ("", ""),
        "(blank)": ("0", ""),
    }


def test_sheet_shows_rubric_and_no_student_ids(sheet_path):
    rows = read_sheet_records(sheet_path)
    expected_cells = {
        "Question": "In words",
        "Out of": "2",
        "Rubric": "Says centre.",
        "Model answer": "MODEL PROSE",
    }
    assert {heading: rows[0][heading] for heading in expected_cells} == expected_cells
    assert not any(student in str(rows) for student in ANSWERS)


def test_marks_reach_nbgrader_tables_and_feedback(graded_course, sheet_path):
    fill_sheet(sheet_path, {SHARED: (1.5, "Of <what>?"), FORMULA: 0})
    output = run_slr(graded_course, "mark", "sums", sheet_path)
    assert "Entered 3 marks and 2 comments" in output
    assert "Still to mark: 1 answer." in output
    with open_gradebook(graded_course.course) as gradebook:
        grade = gradebook.find_grade("words", "sums", "sums", "s-2")
        assert (grade.manual_score, grade.needs_manual_grade) == (1.5, False)
        assert gradebook.find_comment("words", "sums", "sums", "s-2").comment == "Of <what>?"
    page = graded_course.get_feedback_path("s-2").read_text("utf-8")
    assert "8.5 / 9" in page
    assert "Of &lt;what&gt;?" in page
    assert graded_course.load_grades()["s-4"].status == "needs marking"


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_sorted_subset_saved_as_csv_is_read(graded_course, sheet_path, separator, encoding):
    fill_sheet(sheet_path, {SHARED: ("1,5", "'- trop brève"), ACCENTED: "2"})
    rows = [row for row in read_sheet_records(sheet_path) if row["Answer"] != FORMULA]
    csv_path = sheet_path.with_suffix(".csv")
    with csv_path.open("w", encoding=encoding, newline="") as file:
        file.write("My marks\n\n")
        headings = ["Points", "Comment", "Key", "Answer"]
        writer = csv.DictWriter(file, headings, extrasaction="ignore", delimiter=separator)
        writer.writeheader()
        writer.writerows(reversed(rows))
    run_slr(graded_course, "mark", "sums", csv_path)
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-1": 1.5, "s-2": 1.5, "s-4": 2}
    assert get_comments(graded_course, "s-1") == {"words": "- trop brève"}


def test_comment_that_became_formula_error_is_refused(graded_course, sheet_path):
    fill_sheet(sheet_path, {ACCENTED: (1, "Err:509")})
    with pytest.raises(UserError, match="taken for a formula"):
        run_slr(graded_course, "mark", "sums", sheet_path)
    assert get_manual_scores(graded_course) == NO_MARKS


def test_answers_sorted_without_their_keys_are_refused(graded_course, sheet_path):
    workbook = openpyxl.load_workbook(fill_sheet(sheet_path, {SHARED: 2, ACCENTED: 1}))
    first, second = (cell for cell in workbook.active["C"] if cell.value in (SHARED, ACCENTED))
    first.value, second.value = second.value, first.value
    workbook.save(sheet_path)
    with pytest.raises(UserError, match="sorted without the hidden Key"):
        run_slr(graded_course, "mark", "sums", sheet_path)
    assert get_manual_scores(graded_course) == NO_MARKS


def test_full_width_digits_on_second_tab_are_read(graded_course, sheet_path):
    workbook = openpyxl.load_workbook(fill_sheet(sheet_path, {SHARED: "\uff11\uff0e\uff15"}))
    workbook.create_sheet("Notes", 0)["A1"] = "Points"
    workbook.save(sheet_path)
    run_slr(graded_course, "mark", "sums", sheet_path)
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-1": 1.5, "s-2": 1.5}


def test_new_round_lists_unread_sheets(graded_course, sheet_path):
    fill_sheet(sheet_path, {SHARED: 2})
    assert "again:\n  slr mark sums marking/sums.xlsx\n" in run_slr(graded_course, "mark", "sums")
    run_slr(graded_course, "mark", "sums", sheet_path)
    assert "never read" not in run_slr(graded_course, "mark", "sums")


def test_split_divides_rows_among_sheets_and_pages(graded_course):
    run_slr(graded_course, "mark", "sums", "--split", 2)
    paths = sorted(graded_course.root.glob("marking/sums-part-*.xlsx"))
    shares = [
        [row["Answer"] for row in read_sheet_records(path) if not row["Points"]] for path in paths
    ]
    assert sorted(map(len, shares)) == [1, 2]
    for path, share in zip(paths, shares, strict=True):
        assert ("typique" in path.with_suffix(".html").read_text("utf-8")) == (ACCENTED in share)
        fill_sheet(path, dict.fromkeys(share, 1))
    assert "Next: slr export" in run_slr(graded_course, "mark", "sums", *paths)
    assert get_manual_scores(graded_course) == dict.fromkeys(ANSWERS, 1) | {"s-5": None}


@pytest.mark.parametrize("points", [2.5, -1, "two", "1/2", "nan"])
def test_invalid_points_name_their_row_and_enter_nothing(graded_course, sheet_path, points):
    row_number = 2 + [row["Answer"] for row in read_sheet_records(sheet_path)].index(ACCENTED)
    fill_sheet(sheet_path, {SHARED: 1, ACCENTED: points})
    with pytest.raises(UserError, match=rf"sums\.xlsx, row {row_number}: '?{points}"):
        run_slr(graded_course, "mark", "sums", sheet_path)
    assert get_manual_scores(graded_course) == NO_MARKS


@pytest.mark.parametrize("is_regraded", [False, True])
def test_mark_is_not_entered_for_changed_answer(graded_course, sheet_path, is_regraded):
    submit_answer(graded_course, "s-2", "Something else.")
    if is_regraded:
        graded_course.grade()
    fill_sheet(sheet_path, {SHARED: 2})
    output = run_slr(graded_course, "mark", "sums", sheet_path, exit_code=1)
    assert "since the work has changed" in output
    graded_course.grade()
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-1": 2}


def test_changed_answer_is_marked_again_without_its_old_comment(graded_course):
    graded_course.mark("s-3", "words", 1, "That is a formula.")
    submit_answer(graded_course, "s-3", "Now better.")
    graded_course.grade()
    run_slr(graded_course, "mark", "sums")
    path = graded_course.root / "marking/sums.xlsx"
    (row,) = (row for row in read_sheet_records(path) if row["Answer"] == "Now better.")
    assert (row["Points"], row["Comment"]) == ("", "")
    assert "Had 1 before" in row["Note"]
    assert "That is a formula." in row["Note"]
    run_slr(graded_course, "mark", "sums", fill_sheet(path, {"Now better.": 1}))
    assert graded_course.load_grades()["s-3"].status == "graded"
    assert "That is a formula." not in graded_course.get_feedback_path("s-3").read_text("utf-8")


def test_comment_without_points_is_not_published_under_new_answer(graded_course):
    graded_course.mark("s-5", "words", None, "You left this blank.")
    submit_answer(graded_course, "s-5", "Now answered.")
    assert "left this blank" in graded_course.grade()["s-5"].marks["words"].note
    assert "left this blank" not in graded_course.get_feedback_path("s-5").read_text("utf-8")


def test_formgrader_mark_conflicts_until_overwrite(graded_course, sheet_path):
    graded_course.mark("s-1", "words", 0.5, "From Formgrader.")
    fill_sheet(sheet_path, {SHARED: (2, "From the sheet.")})
    output = run_slr(graded_course, "mark", "sums", sheet_path, exit_code=1)
    assert "gives 2, but Formgrader, `slr adjust` or another sheet has since given 0.5" in output
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-1": 0.5, "s-2": 2}
    assert get_comments(graded_course, "s-1") == {"words": "From Formgrader."}
    run_slr(graded_course, "mark", "sums", sheet_path, "--overwrite")
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-1": 2, "s-2": 2}


def test_rereading_enters_only_corrected_rows(graded_course, sheet_path):
    fill_sheet(sheet_path, {FORMULA: (1, "Oops."), ACCENTED: 1})
    run_slr(graded_course, "mark", "sums", sheet_path)
    graded_course.mark("s-4", "words", 2)
    output = run_slr(graded_course, "mark", "sums", fill_sheet(sheet_path, {FORMULA: (0, None)}))
    assert "1 mark (1 in place of an earlier one)" in output
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-3": 0, "s-4": 2}
    assert get_comments(graded_course, "s-3") == {}


def test_disagreeing_sheets_conflict_together_and_in_sequence(graded_course, sheet_path, tmp_path):
    first_path = fill_sheet(sheet_path, {FORMULA: 0, ACCENTED: 1}, tmp_path / "one.xlsx")
    second_path = fill_sheet(sheet_path, {FORMULA: 0, ACCENTED: 2}, tmp_path / "one (1).xlsx")
    output = run_slr(graded_course, "mark", "sums", first_path, second_path, exit_code=1)
    assert "gives 1, but one (1).xlsx, row" in output
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-3": 0}
    run_slr(graded_course, "mark", "sums", first_path)
    run_slr(graded_course, "mark", "sums", second_path, exit_code=1)
    assert get_manual_scores(graded_course) == NO_MARKS | {"s-3": 0, "s-4": 1}


@pytest.mark.parametrize("change", ["course moved", "renamed", "saved as CSV"])
def test_corrected_sheet_is_recognized_at_new_path(graded_course, sheet_path, change):
    run_slr(graded_course, "mark", "sums", fill_sheet(sheet_path, {ACCENTED: 1}))
    fill_sheet(sheet_path, {ACCENTED: 2})
    if change == "course moved":
        graded_course.root = graded_course.root.rename(graded_course.root.with_name("moved"))
        new_path = graded_course.root / "marking/sums.xlsx"
    elif change == "renamed":
        new_path = sheet_path.rename(graded_course.root / "mine.xlsx")
    else:
        records = read_sheet_records(sheet_path)
        columns = [Column(heading) for heading in records[0]]
        new_path = sheet_path.with_suffix(".csv")
        rows = [list(record.values()) for record in records]
        new_path.write_bytes(serialize_new_sheet(new_path, columns, rows))
    run_slr(graded_course, "mark", "sums", new_path)
    assert get_manual_scores(graded_course)["s-4"] == 2


def test_sheet_is_entered_again_in_restored_gradebook(graded_course, sheet_path):
    database_path = graded_course.root / "gradebook.db"
    backup = database_path.read_bytes()
    run_slr(graded_course, "mark", "sums", fill_sheet(sheet_path, {ACCENTED: (1, "Why?")}))
    database_path.write_bytes(backup)
    assert "Entered 1 mark and 1 comment" in run_slr(graded_course, "mark", "sums", sheet_path)


def test_sheet_is_entered_again_after_gradebook_is_damaged(graded_course, sheet_path):
    database_path = graded_course.root / "gradebook.db"
    run_slr(graded_course, "mark", "sums", fill_sheet(sheet_path, {ACCENTED: (1, "Why?")}))
    content = database_path.read_bytes()
    database_path.write_bytes(content[: len(content) // 3])
    with pytest.raises(UserError, match=r"gradebook\.db can't be used.*restore"):
        run_slr(graded_course, "mark", "sums", sheet_path)
    database_path.unlink()
    graded_course.grade()
    assert "Entered 1 mark and 1 comment" in run_slr(graded_course, "mark", "sums", sheet_path)


def test_nothing_is_written_when_all_is_marked(graded_course, sheet_path):
    fill_sheet(sheet_path, {SHARED: 1, FORMULA: 1, ACCENTED: 1})
    run_slr(graded_course, "mark", "sums", sheet_path)
    assert "Nothing is left to mark" in run_slr(graded_course, "mark", "sums")
    assert sorted(path.name for path in sheet_path.parent.iterdir()) == ["sums.html", "sums.xlsx"]


def test_dropped_question_is_not_marked_or_counted_on_feedback(graded_course):
    run_slr(graded_course, "adjust", "sums", "--all", "--question", "words", "--drop", "--reason=x")
    assert "Nothing is left to mark" in run_slr(graded_course, "mark", "sums", "--review")
    page = graded_course.get_feedback_path("s-5").read_text("utf-8")
    assert "7 / 7" in page
    assert "not counted" in page
    assert "What to work on" not in page


def test_new_round_shows_existing_marks_and_replaces_no_file(graded_course, sheet_path):
    original_content = fill_sheet(sheet_path, {ACCENTED: 1}).read_bytes()
    graded_course.mark("s-1", "words", 3, "A bonus.")
    output = " ".join(run_slr(graded_course, "mark", "sums").split())
    assert "sums-round-2.html and marking/sums-round-2.xlsx, with 3 rows" in output
    assert sheet_path.read_bytes() == original_content
    second_path = sheet_path.with_name("sums-round-2.xlsx")
    marks = [(row["Points"], row["Comment"]) for row in read_sheet_records(second_path)]
    assert ("3", "A bonus.") in marks
    assert "Entered 0 marks and 0 comments" in run_slr(graded_course, "mark", "sums", second_path)


def test_sheet_of_another_lab_is_refused(graded_course, sheet_path):
    graded_course.lab_name = "other"
    graded_course.write_source(make_plain_lab())
    with pytest.raises(UserError, match="another lab's sheet"):
        run_slr(graded_course, "mark", "other", sheet_path)


def test_page_file_is_refused_as_sheet(graded_course, sheet_path):
    with pytest.raises(UserError, match="press S to save"):
        run_slr(graded_course, "mark", "sums", sheet_path.with_suffix(".html"))


def test_row_or_sheet_without_key_is_refused(graded_course, sheet_path):
    workbook = openpyxl.load_workbook(sheet_path)
    workbook.active["E9"] = 1
    workbook.save(sheet_path)
    with pytest.raises(UserError, match="row 9 has lost its hidden Key"):
        run_slr(graded_course, "mark", "sums", sheet_path)
    workbook.active.delete_cols(4)
    workbook.save(sheet_path)
    with pytest.raises(UserError, match="hidden column Key"):
        run_slr(graded_course, "mark", "sums", sheet_path)


def test_rows_are_split_by_values_and_include_broken_checks(course_fixture):
    model = '"body_mass_g ~ flipper_length_mm", "penguins"'
    preamble = "from slrhelpers import check\n"
    lab = make_notebook(
        make_answer_cell("slope_answer", "slope = 49.686"),
        make_test_cell("slope", f'{preamble}check.slope("slope", {model})'),
        make_written_cell("words", "**Rubric.** Uses `slope`.\n\n**Model answer.** It rises."),
        make_answer_cell("r_answer", "r = 0.87"),
        make_test_cell("r", f'{preamble}check.slope("r", "a ~ b", "absent.csv")'),
    )
    course_fixture.write_source(lab)
    for student, slope in {"s-1": 49.686, "s-2": 49.686, "s-3": 3.25}.items():
        answers = {"slope_answer": f"slope = {slope}", "words": "It rises.", "r_answer": "r = 1"}
        course_fixture.submit(student, course_fixture.make_submission(**answers))
    course_fixture.grade()
    run_slr(course_fixture, "mark", "sums")
    path = course_fixture.root / "marking/sums.xlsx"
    rows = read_sheet_records(path)
    assert sorted((row["Answer"], row["Student's numbers"]) for row in rows) == [
        ("It rises.", "slope = 3.25 (wrong)"),
        ("It rises.", "slope = 49.686"),
        ("r = 1", ""),
    ]
    fill_sheet(path, {"It rises.": 2, "r = 1": (1, "By hand.")})
    run_slr(course_fixture, "mark", "sums", path)
    grades = course_fixture.load_grades().values()
    assert [grade.score for grade in grades] == [4, 4, 3]
    assert {grade.status for grade in grades} == {"graded"}
    assert "By hand." in course_fixture.get_feedback_path("s-3").read_text("utf-8")
