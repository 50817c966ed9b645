"""Canvas's file names, late flags, feedback files and importer. The students are simulated."""

import csv
import io
import random
import re
import zipfile
from copy import deepcopy

import nbformat
import pytest
from support.courses import make_plain_lab
from support.lms import CANVAS_HEADER, export_scores, make_zip_bytes, read_collected_files
from support.marking import read_sheet_records, run_slr, to_bytes

from slrhelpers.errors import UserError
from slrhelpers.gradebook.database import open_gradebook
from slrhelpers.gradebook.roster import read_logins
from slrhelpers.gradebook.submission_metadata import (
    LmsAccount,
    SubmissionMetadata,
    read_account,
    write_submission_metadata,
)
from slrhelpers.lms.adapters.registry import read_lms_gradebook
from slrhelpers.lms.export import UploadOptions, export_upload

OPTIONAL_COLUMNS = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
LAB_COLUMN = "Sums (8)"


@pytest.mark.parametrize(
    ("filenames", "expected_paths"),
    [
        (
            ["monday_1_5001_9001_x.ipynb", "friday_1_5002_9002_x.ipynb"],
            {"monday-1-5001/x.ipynb", "friday-1-5002/x.ipynb"},
        ),
        (
            ["team_1_5001_9001_x.ipynb", "team_02_5002_9002_x.ipynb"],
            {"team-1-5001/x.ipynb", "team-02-5002/x.ipynb"},
        ),
        (["team_1_LATE_5001_9001_x.ipynb"], {"team-1-5001/x.ipynb"}),
        (["ann_5001_9001_14_x.ipynb"], {"ann-5001/14_x.ipynb"}),
        (["ann_5001_9001_20301234_x.ipynb"], {"ann-5001/20301234_x.ipynb"}),
    ],
)
def test_third_number_belongs_to_group_name_or_filename(
    course_fixture, collect_files, filenames, expected_paths
):
    collect_files(dict.fromkeys(filenames, "work"))
    assert read_collected_files(course_fixture).keys() == expected_paths


def test_ambiguous_user_id_is_resolved_by_gradebook(collect_files, write_gradebook):
    files = {"room_101_5001_9001_x.ipynb": "1", "room_102_5002_9002_x.ipynb": "2"}
    with pytest.raises(UserError, match=r"user 101 \('room'\) or user 5001 .* --gradebook"):
        collect_files(files)
    gradebook = read_lms_gradebook(write_gradebook(f"{CANVAS_HEADER}\nA,5001,,,S\nB,5002,,,S\n"))
    report = collect_files(files, gradebook=gradebook)
    assert report.outcomes.keys() == {"room-101-5001", "room-102-5002"}


@pytest.mark.parametrize("late_marker", ["", "LATE_"])
def test_first_numbers_in_group_feedback_prefix_are_ids(course_fixture, collect_files, late_marker):
    collect_files({f"team_1_{late_marker}5001_9001_x.ipynb": "work"})
    account = read_account(course_fixture.course.get_submitted_directory("team-1-5001", "sums"))
    assert account.feedback_prefix == f"team1_{late_marker}5001_9001_"


def test_feedback_zip_is_not_collected(course_fixture, collect_files):
    collect_files({"a_1_11_x.ipynb": "work"})
    with pytest.raises(UserError, match="are feedback from"):
        collect_files({"a_1_11_feedback.ipynb": "feedback"})
    assert read_collected_files(course_fixture) == {"a-1/x.ipynb": b"work"}


def test_all_files_of_student_are_one_attempt(course_fixture, collect_files):
    collect_files({"a_1_1_part-1.ipynb": "1", "a_1_2_part-2.ipynb": "2", "a_1_3_part-2.ipynb": "3"})
    assert sorted(read_collected_files(course_fixture).values()) == [b"1", b"2", b"3"]
    assert read_collected_files(course_fixture, "attempts") == {}


@pytest.fixture
def gradebook_path(write_gradebook):
    """A gradebook with users 1 to 5, who are called A to E and have logins a1 to e5."""
    rows = [f"{name},{user},,{name}{user},S,\n" for user, name in enumerate("ABCDE", start=1)]
    return write_gradebook(f"{CANVAS_HEADER},{LAB_COLUMN}\n{''.join(rows)}")


def test_late_flag_has_no_penalty_but_timestamp_has(
    course_fixture, collect_and_grade, gradebook_path, tmp_path
):
    course_fixture.submit("e", b"2030-09-21 10:00:00 UTC", "timestamp.txt")
    course_fixture.submit("e", course_fixture.make_correct_submission(words=""))
    collect_and_grade(["a_LATE_1_11_x.ipynb"])
    scores, output = export_scores(course_fixture, gradebook_path)
    assert scores == {"A": "7", "E": "6.1"}
    assert "Canvas applies its own late policy:\n  a-1\n" in output
    assert "e: 0.9 off\nCanvas would apply its own late policy on top" in output

    run_slr(course_fixture, "export", "-o", tmp_path / "course.csv")
    rows = read_sheet_records(tmp_path / "course.csv")
    assert {row["student_id"]: row["sums"] for row in rows}["e"] == "6.1"


def test_extension_of_flagged_work_must_be_entered_in_canvas(
    course_fixture, collect_and_grade, gradebook_path
):
    collect_and_grade(["a_LATE_1_11_x.ipynb"])
    output = run_slr(course_fixture, "adjust", "sums", "a-1", "--extend", "2d", "--reason", "Ill.")
    assert "no effect until it is also entered in the LMS" in " ".join(output.split())
    _, output = export_scores(course_fixture, gradebook_path)
    assert "a-1: has an extension here, so enter it there too" in output


def test_student_without_canvas_submission_is_matched_by_other_lab_or_roster(
    course_fixture, collect_and_grade, gradebook_path
):
    (course_fixture.root / "source/other").mkdir()
    (course_fixture.root / "source/other/other.ipynb").write_bytes(to_bytes(make_plain_lab()))
    for student_id, user_id in {"c-3": "3", "e-5": "5"}.items():
        directory = course_fixture.course.get_submitted_directory(student_id, "other")
        metadata = SubmissionMetadata(LmsAccount("Canvas", user_id), "Canvas", "", True)
        write_submission_metadata(directory, metadata)
    with open_gradebook(course_fixture.course) as gradebook:
        gradebook.add_student("dee", lms_user_id="4")
    collect_and_grade(["b_2_22_x.ipynb"])
    collect_and_grade(["e-5.ipynb"])
    run_slr(course_fixture, "adjust", "sums", "b-2", "--partner", "c-3", "--reason", "pair")
    run_slr(course_fixture, "adjust", "sums", "dee", "--excuse", "--reason", "ill")

    scores, _ = export_scores(course_fixture, gradebook_path)

    assert scores == {"B": "7", "C": "7", "D": "EX", "E": "7"}
    with open_gradebook(course_fixture.course) as gradebook:
        assert "b2" in read_logins(gradebook)["b-2"]


def test_excusing_group_representative_is_reported(
    course_fixture, collect_and_grade, gradebook_path
):
    collect_and_grade(["monkeys_1_11_x.ipynb", "b_2_22_x.ipynb"])
    for student_id in ("monkeys-1", "b-2"):
        run_slr(course_fixture, "adjust", "sums", student_id, "--excuse", "--reason", "ill")
    collect_and_grade(["c_3_33_x.ipynb"])
    _, output = export_scores(course_fixture, gradebook_path)
    assert "teammates' grades:\n  monkeys-1 (excused): they get no score\n" in output
    assert "b-2" not in output


def test_feedback_has_file_type_of_attachment(course_fixture, collect_files, tmp_path):
    notebook_bytes = to_bytes(course_fixture.make_correct_submission(words=""))
    collect_files(
        {
            "a_1_11_sums.ipynb": notebook_bytes,
            "a_1_12_print.pdf": "PDF",
            "b_2_21_all.zip": make_zip_bytes({"sums.ipynb": notebook_bytes}),
        }
    )
    course_fixture.submit("c", notebook_bytes)
    course_fixture.grade()

    output = run_slr(course_fixture, "export", "sums", "--feedback", tmp_path / "feedback.zip")

    assert "by hand, since they have no file in the LMS:\n  c\n" in output
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        feedback_notebook = nbformat.reads(archive.read("a_1_11_feedback.ipynb").decode(), 4)
        inner_archive = zipfile.ZipFile(io.BytesIO(archive.read("b_2_21_feedback.zip")))
    nbformat.validate(feedback_notebook)
    assert "7 / 9" in feedback_notebook.cells[1].source
    expected_page = course_fixture.get_feedback_path("b-2").read_bytes()
    assert inner_archive.read("sums-feedback.html") == expected_page


class SimulatedCanvas:
    """A gradebook of five teams, with a model of Canvas's exporter and importer."""

    def __init__(self, seed):
        self.generator = random.Random(seed)
        teams = [
            [first_member + 10 * index for index in range(self.generator.randint(1, 3))]
            for first_member in range(1, 6)
        ]
        self.team_by_user = {user: team for team in teams for user in team}
        self.titles = self.generator.sample(["Notes", "Quiz (7)", LAB_COLUMN, "Override Score"], 4)
        self.grades = {user: dict.fromkeys(self.titles) for user in self.team_by_user}

    def set_grade(self, user, title, value):
        """The lab is a group assignment, so any member's grade is the whole team's."""
        for member in self.team_by_user[user] if title == LAB_COLUMN else [user]:
            self.grades[member][title] = value

    def enter_random_grades(self, grade_count):
        choose = self.generator.choice
        for _ in range(grade_count):
            value = choose([None, 0.0, 3.5, 14.0, 18.0, "EX"])
            self.set_grade(choose(list(self.grades)), choose(self.titles), value)

    def export_gradebook(self):
        """Return the gradebook with random optional parts, as a spreadsheet might save it."""
        choose = self.generator.choice
        name_titles = choose([["Student"], ["LastName", "FirstName"]])
        identity_titles = [*name_titles, "ID", *OPTIONAL_COLUMNS[: choose([0, 2, 3, 4])], "Section"]
        padding = [""] * (len(identity_titles) - 1)
        separator = choose(",;\t")

        def format_cell(value):
            text = f"{value:.2f}" if isinstance(value, float) else value or ""
            return text.replace(".", ",") if separator == ";" else text

        rows = [["Grades", ""]] if choose([False, True]) else []
        rows.append([*identity_titles, *self.titles, "Current Score"])
        if choose([False, True]):
            rows.append(["", *padding, *["Manual Posting"] * len(self.titles), ""])
        maximums = [format_cell(18.0)] * len(self.titles)
        rows.append(["    Points Possible", *padding, *maximums, "(read only)"])
        for user in self.generator.sample(list(self.grades), len(self.grades)):
            cells = [user if title == "ID" else f"Zoë, {title} {user}" for title in identity_titles]
            rows.append([*cells, *map(format_cell, self.grades[user].values()), ""])
        buffer = io.StringIO()
        quoting = choose([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(buffer, delimiter=separator, quoting=quoting).writerows(rows)
        return buffer.getvalue().encode(choose(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    def import_upload(self, content):
        """Apply each cell that differs, even an empty one. Identity columns go by position."""
        text = content.decode("utf-8")
        separator = max(",;", key=text.partition("\n")[0].count)
        header, *rows = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
        id_index, section_index = header.index("ID"), header.index("Section")
        assert header[:id_index] in (["Student"], ["LastName", "FirstName"])
        valid_optional_columns = [OPTIONAL_COLUMNS[:length] for length in (0, 2, 3, 4)]
        assert header[id_index + 1 : section_index] in valid_optional_columns
        old_grades = deepcopy(self.grades)
        for row in rows:
            if "Points Possible" in row[0] or re.fullmatch(r"(Manual Posting)*", "".join(row)):
                continue
            user = int(row[id_index])
            for title, cell in list(zip(header, row, strict=True))[section_index + 1 :]:
                cell = cell.replace(",", ".")
                value = float(cell) if re.fullmatch(r"[\d.]+", cell) else cell or None
                if "Current" not in title and value != old_grades[user][title]:
                    self.set_grade(user, title, value)


def test_upload_changes_only_intended_cells(graded_course, tmp_path):
    course, lab = graded_course.course, graded_course.lab
    scaled_scores = {1: 18.0, 2: 14.0}
    gradebook_path, upload_path = tmp_path / "in.csv", tmp_path / "out.csv"
    upload_count = 0
    for seed in range(40):
        canvas = SimulatedCanvas(seed)
        canvas.enter_random_grades(12)
        gradebook_path.write_bytes(canvas.export_gradebook())
        overwrite = canvas.generator.random() < 0.5
        changed_users = []
        for user, score in scaled_scores.items():
            old_value = canvas.grades[user][LAB_COLUMN]
            if old_value is None or (overwrite and old_value not in ("EX", score)):
                changed_users.append(user)
        if not changed_users:
            continue
        options = UploadOptions(scale=True, overwrite=overwrite)
        export_upload(course, lab, gradebook_path, upload_path, None, options)
        canvas.enter_random_grades(25)  # between the export and the upload
        expected = deepcopy(canvas)
        for user in changed_users:
            expected.set_grade(user, LAB_COLUMN, scaled_scores[user])

        canvas.import_upload(upload_path.read_bytes())

        assert canvas.grades == expected.grades, seed
        upload_count += 1
    assert upload_count > 30


def test_feedback_says_that_resubmission_has_no_notebook(course_fixture, collect_files):
    expected_note = "The latest submission has no notebook, so an earlier one was graded."
    notebook = course_fixture.make_correct_submission(words="")
    collect_files({"a_1_11_x.ipynb": notebook, "b_2_12_x.pdf": b"%PDF"})
    collect_files({"a_1_21_x.pdf": b"%PDF", "b_2_22_x.ipynb": notebook})
    course_fixture.grade()
    notes = {student: grade.notes for student, grade in course_fixture.load_grades().items()}
    assert notes == {"a-1": [expected_note], "b-2": []}
    assert expected_note in course_fixture.get_feedback_path("a-1").read_text("utf-8")
