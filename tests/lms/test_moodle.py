"""Times, extensions, drafts, teams and uploads in Moodle. The students are simulated."""

import os
import zipfile
from dataclasses import replace
from datetime import datetime

import pytest
from support.courses import make_plain_lab
from support.lms import ON_TIME, ONE_MINUTE_LATE, Participant, export_scores, write_worksheet
from support.marking import make_zip, read_sheet_records, run_slr

from slrhelpers.errors import UserError
from slrhelpers.lms.adapters.registry import read_lms_gradebook

EXTENDED_STATUS = "Submitted - Extension granted until: Monday, 23 September 2030, 12:00 PM -  - "
DRAFT_STATUS = "Draft (not submitted) -  - "
GERMAN_HEADER = "ID,Name,E-Mail,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet\n"


@pytest.fixture
def worksheet_path(tmp_path):
    return tmp_path / "in.csv"


@pytest.fixture
def prepare_class(collect_and_grade, worksheet_path):
    """A function that writes the worksheet, and grades work for each row with a time."""

    def prepare_participants(*participants, options=()):
        write_worksheet(worksheet_path, participants)
        filenames = [item.filename for item in participants if item.submission_time != "-"]
        return collect_and_grade(filenames, *options)

    return prepare_participants


def adjust_student(course_fixture, *arguments):
    run_slr(course_fixture, "adjust", "sums", *arguments, "--reason", "Agreed.")


def test_worksheet_times_decide_penalty_for_authors_and_partners(
    course_fixture, prepare_class, worksheet_path, tmp_path
):
    prepare_class(
        Participant(0, "A"),
        Participant(1, "B", submission_time=ONE_MINUTE_LATE),
        Participant(2, "C", submission_time="9/10/2030 18:00"),
        Participant(4, "E", "No submission", submission_time="-"),
        Participant(5, "F", "No submission", submission_time="-"),
    )
    adjust_student(course_fixture, "b", "--partner", "u4")
    adjust_student(course_fixture, "c", "--partner", "F")
    zip_path = tmp_path / "feedback.zip"

    scores, output = export_scores(course_fixture, worksheet_path, "--feedback", zip_path)

    assert scores == {"A": "7", "B": "6.1", "E": "6.1"}
    assert "c (7): '9/10/2030 18:00' in row 4 is not a clear time: it could be" in output
    assert "b: 0.9 off" in output
    assert zipfile.ZipFile(zip_path).namelist() == [
        f"{prefix}_assignsubmission_file/sums-feedback.html" for prefix in ("A_0", "B_1", "e_4")
    ]


def test_penalized_score_is_withheld_until_extension_is_as_long_as_moodles(
    course_fixture, prepare_class, worksheet_path
):
    sunday = "Sunday, 22 September 2030, 10:00 AM"
    prepare_class(Participant(1, "A"), Participant(2, "B", EXTENDED_STATUS, submission_time=sunday))
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "7"}
    assert "b (5.2): Moodle has an extension" in output
    assert "penalty taken off" not in output

    adjust_student(course_fixture, "b", "--extend", "1d")
    assert export_scores(course_fixture, worksheet_path)[0] == {"A": "7"}
    adjust_student(course_fixture, "b", "--extend", "3d")
    assert export_scores(course_fixture, worksheet_path)[0] == {"A": "7", "B": "7"}


def test_excused_student_is_listed(course_fixture, prepare_class, worksheet_path):
    prepare_class(Participant(1, "A"), Participant(2, "B"))
    adjust_student(course_fixture, "a", "--excuse")
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"B": "7"}
    assert "so do it by hand:\n  a\n" in output


def test_worksheet_older_than_resubmission_withholds_score(
    course_fixture, prepare_class, collect_and_grade, worksheet_path
):
    resubmitter = Participant(2, "B")
    prepare_class(Participant(1, "A"), resubmitter, options=["--gradebook", worksheet_path])
    collect_and_grade([resubmitter.filename], day=2)
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "7"}
    assert "b (7): the worksheet is older than their work" in output


def test_worksheet_newer_than_download_withholds_score(
    course_fixture, prepare_class, worksheet_path
):
    first, second = Participant(1, "A"), Participant(2, "B")
    prepare_class(first, second, options=["--gradebook", worksheet_path])
    write_worksheet(worksheet_path, [first, replace(second, submission_time=ONE_MINUTE_LATE)])
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "7"}
    assert "b (7): Moodle shows a submission other than" in output


def test_submission_after_collection_withholds_score_until_collected_again(
    course_fixture, prepare_class, worksheet_path
):
    participants = [
        Participant(1, "A", submission_time="1 May 2024, 10:00"),
        Participant(2, "B", submission_time="3 May 2024, 10:00"),
    ]
    prepare_class(*participants)
    collected_at = datetime(2024, 5, 2, 12).timestamp()
    for path in course_fixture.root.glob("submitted/*/sums/lms.json"):
        os.utime(path, (collected_at, collected_at))
    assert export_scores(course_fixture, worksheet_path)[0] == {"A": "7"}

    prepare_class(*participants, options=["--gradebook", worksheet_path])
    assert export_scores(course_fixture, worksheet_path)[0] == {"A": "7", "B": "7"}


def test_time_of_reopening_causes_no_penalty(course_fixture, prepare_class, worksheet_path):
    reopened = Participant(2, "B", "Reopened -  - ", submission_time=ONE_MINUTE_LATE)
    prepare_class(Participant(1, "A"), reopened)
    _, output = export_scores(course_fixture, worksheet_path)
    assert "b (7): the worksheet has the time of reopening" in output


def test_anonymous_participants_get_ids_without_notes(collect_files):
    report = collect_files({Participant(number, "Participant").filename: "x" for number in (4, 5)})
    assert report.outcomes.keys() == {"participant-4", "participant-5"}
    assert report.notes == []


def test_draft_is_not_collected_with_worksheet(course_fixture, prepare_class, worksheet_path):
    participants = [Participant(1, "A"), Participant(2, "B", DRAFT_STATUS)]
    output = prepare_class(*participants, options=["--gradebook", worksheet_path])
    assert "unsubmitted draft (--include-drafts takes it):\n  b\n" in output
    assert course_fixture.course.list_submitters("sums") == ["a"]
    assert "draft and was not collected:\n  b\n" in export_scores(course_fixture, worksheet_path)[1]

    prepare_class(*participants, options=["--gradebook", worksheet_path, "--include-drafts"])
    assert course_fixture.course.list_submitters("sums") == ["a", "b"]


def test_collected_draft_is_uploaded_only_on_request(course_fixture, prepare_class, worksheet_path):
    prepare_class(Participant(1, "A"), Participant(2, "B", DRAFT_STATUS))
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "7"}
    assert "b (7): the work is an unsubmitted draft" in output
    scores, _ = export_scores(course_fixture, worksheet_path, "--include-drafts")
    assert scores == {"A": "7", "B": "7"}


def test_draft_from_earlier_collect_is_reported_as_kept(prepare_class, worksheet_path):
    draft = Participant(1, "A", DRAFT_STATUS)
    prepare_class(draft)
    output = prepare_class(draft, options=["--gradebook", worksheet_path])
    assert "a: their work from an earlier collect stays" in output


def test_emailed_work_is_dated_by_submission_but_not_by_draft(
    course_fixture, collect_and_grade, worksheet_path
):
    participants = [
        Participant(1, "A", submission_time=ONE_MINUTE_LATE),
        Participant(2, "B", DRAFT_STATUS, submission_time=ONE_MINUTE_LATE),
    ]
    collect_and_grade(["A.ipynb", "B.ipynb"])
    scores, output = export_scores(course_fixture, write_worksheet(worksheet_path, participants))
    assert scores == {"A": "6.1", "B": "7"}
    assert "(a timestamp.txt overrides this):\n  A\n" in output
    assert "no time came with the work:\n  B\n" in output


def test_locked_grade_is_listed(course_fixture, prepare_class, worksheet_path):
    prepare_class(Participant(1, "A"), Participant(2, "B", can_be_changed="No"))
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "7"}
    assert "locked the grade:\n  b (7)" in output


def test_zero_is_uploaded_as_truthy_number_that_rounds_to_zero(
    course_fixture, collect_files, worksheet_path
):
    participant = Participant(1, "A")
    collect_files({participant.filename: course_fixture.make_submission()})
    course_fixture.grade()
    scores, _ = export_scores(course_fixture, write_worksheet(worksheet_path, [participant]))
    assert float(scores["A"]) > 0
    assert round(float(scores["A"]), 5) == 0

    write_worksheet(worksheet_path, [replace(participant, grade="0.00")])
    with pytest.raises(UserError, match="Already in 'Grade': 1"):
        export_scores(course_fixture, worksheet_path)


@pytest.mark.parametrize(
    "grade_time", ["Monday, 23 September 2030, 9:15 AM", "Montag, 23. September 2030, 09:15"]
)
def test_second_upload_has_grade_time_with_offset(
    course_fixture, prepare_class, worksheet_path, grade_time
):
    prepare_class(Participant(1, "A", grade="5.00", grade_time=grade_time))
    _, output = export_scores(course_fixture, worksheet_path, "--overwrite")
    (row,) = read_sheet_records(worksheet_path.with_name("upload.csv"))
    assert row["Last modified (grade)"] == "2030-09-23 14:15:00 +00:00"
    assert "Allow updating records" in output


def test_worksheet_of_another_assignment_is_rejected_despite_name_match(
    course_fixture, collect_and_grade, worksheet_path
):
    collect_and_grade([Participant(1, "A").filename])
    collect_and_grade(["B.ipynb"])
    write_worksheet(worksheet_path, [Participant(11, "A"), Participant(12, "B")])
    with pytest.raises(UserError, match="this assignment's sheet"):
        export_scores(course_fixture, worksheet_path)


def test_every_team_member_gets_team_score(course_fixture, collect_and_grade, worksheet_path):
    participants = [
        Participant(1, "A", group="Red", submission_time=ONE_MINUTE_LATE),
        Participant(2, "B", group="Blue"),
        Participant(3, "C", group="Red", submission_time=ONE_MINUTE_LATE),
        Participant(4, "D", group="Default group"),
        Participant(5, "E", EXTENDED_STATUS, group="Red", submission_time=ONE_MINUTE_LATE),
    ]
    filenames = [
        "Red_2_assignsubmission_file/x.ipynb",
        "Blue_1_assignsubmission_file/x.ipynb",
        "Default group_assignsubmission_file/x.ipynb",
    ]
    collect_and_grade(filenames, "--gradebook", write_worksheet(worksheet_path, participants))
    assert course_fixture.load_grades()["red"].score == 6.1
    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "6.1", "B": "7", "C": "6.1", "D": "7"}
    assert "red (E) (6.1): Moodle has an extension" in output


@pytest.mark.parametrize("suffix", ["", " -  - ", " –  – "])
def test_translated_statuses_are_parsed(write_gradebook, suffix):
    statuses = [
        "Abgegeben",
        "Abgegeben - Verlängert bis: Montag, 23. September 2030, 12:00",
        "Entwurf (nicht abgegeben)",
    ]
    lines = [
        f'Teilnehmer/in {number},S,u{number}@x,"{status}{suffix}",,"9,00",Ja,-,-\n'
        for number, status in enumerate(statuses, start=1)
    ]
    parsed = read_lms_gradebook(write_gradebook(GERMAN_HEADER + "".join(lines))).statuses
    expected_due_dates = [None, datetime(2030, 9, 23, 12), None]
    assert [status.extended_due_date for status in parsed.values()] == expected_due_dates
    assert [status.is_draft for status in parsed.values()] == [False, False, True]


@pytest.mark.parametrize(
    ("status", "due_date"),
    [
        ("Submitted - 1 min late - Extension granted until: Monday", ON_TIME),
        ("Submitted", "Monday, 23 September 2030, 12:00 PM"),
    ],
)
def test_unparsed_extension_and_override_are_detected(write_gradebook, status, due_date):
    header = (
        "Identifier,Full name,Email address,Status,Due date,Grade,Maximum grade,"
        "Last modified (submission),Last modified (grade)\n"
    )
    gradebook_path = write_gradebook(
        f'{header}Participant 1,S,u.11@x,Submitted - 1 day late,"{ON_TIME}",,9,-,-\n'
        f'Participant 2,S,u.12@x,{status},"{due_date}",,9,-,-\n'
        f'Participant 3,S,u.13@x,Submitted,"{ON_TIME}",,9,-,-\n'
    )
    statuses = read_lms_gradebook(gradebook_path).statuses
    assert [row for row, item in statuses.items() if item.has_extension] == [2]


def test_upload_has_commas_no_importable_columns_and_no_score_above_maximum(
    graded_course, write_gradebook
):
    gradebook_path = write_gradebook(
        "Identifier;Full name;ID number;Marker 1;Grade;Maximum grade;Online text;"
        "Last modified (grade);Feedback comments\n"
        "Participant 5;A;s-1;3;;8,50;=1+1;-;Old\nParticipant 6;B;x;3;;8,50;;-;\n"
    )
    _, output = export_scores(graded_course, gradebook_path, "--no-scale")
    assert gradebook_path.with_name("upload.csv").read_text("utf-8").splitlines() == [
        "Identifier,Full name,ID number,Grade,Maximum grade,Last modified (grade)",
        'Participant 5,A,s-1,8.5,"8,50",-',
    ]
    assert "would skip a higher score:\n  s-1 scored 9" in output


def test_make_up_without_submission_time_is_withheld(
    course_fixture, prepare_class, worksheet_path, tmp_path
):
    absent = Participant(2, "B", submission_time="-")
    prepare_class(Participant(1, "A"), absent)
    course_fixture.lab_name = "retake"
    course_fixture.write_source(make_plain_lab())
    run_slr(course_fixture, "due", "retake", "2030-09-20 23:59 UTC", "--late", "10")
    run_slr(course_fixture, "adjust", "retake", "--make-up-for", "sums", "--reason", "Illness.")
    late = Participant(3, "B", submission_time=ONE_MINUTE_LATE, login="u2")
    files = {late.filename: course_fixture.make_correct_submission(words="")}
    collect_arguments = ("collect", "retake", make_zip(tmp_path / "retake.zip", files))
    run_slr(course_fixture, *collect_arguments)
    course_fixture.grade()

    scores, output = export_scores(course_fixture, worksheet_path)
    assert scores == {"A": "7"}
    assert "b (7): the make-up may be late" in output

    make_up_worksheet_path = write_worksheet(tmp_path / "retake.csv", [late])
    run_slr(course_fixture, *collect_arguments, "--gradebook", make_up_worksheet_path)
    assert export_scores(course_fixture, worksheet_path)[0] == {"A": "7", "B": "6.1"}
