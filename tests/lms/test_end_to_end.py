"""From each LMS's download to its upload, for a simulated class.

Zoë Exämple resubmits, Léa Test-Case is late, and Absent Sample submits nothing.
"""

import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import pytest
from support.courses import CourseFixture, make_plain_lab
from support.marking import make_zip, run_slr

from slrhelpers.gradebook.database import open_gradebook

LEA_COMMENT = "Très court."


@dataclass
class Scenario:
    first_filename: str  # Zoë's, in the first download
    resubmitted_filename: str  # Zoë's, in the second download
    late_filename: str  # Léa's, in the second download
    gradebook: str
    expected_upload: str
    expected_feedback_names: set[str]
    first_download_extras: dict[str, str] = field(default_factory=dict)
    second_download_extras: dict[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    expected_late_time: datetime | None = None


SCENARIOS = {
    "Canvas": Scenario(
        "exämplezoë_11_501_sums.ipynb",
        "exämplezoë_11_610_sums-1.ipynb",
        "test_caseléa_LATE_12_700_my_sums.ipynb",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Sums (8),Current Score\n"
        ",,,,,,Manual Posting,\n"
        "    Points Possible,,,,,5.00,9.00,(read only)\n"
        '"Exämple, Zoë",11,0012,zoe,A,4.50,,90.00\n'
        '"Sample, Absent",13,0011,absent,A,EX,,\n'
        '"Test-Case, Léa",12,0013,lea,A,,,\n',
        "Student,ID,SIS User ID,SIS Login ID,Section,Sums (8)\n"
        "    Points Possible,,,,,9.00\n"
        '"Exämple, Zoë",11,0012,zoe,A,9\n'
        '"Test-Case, Léa",12,0013,lea,A,3.5\n',
        {"exämplezoë_11_610_feedback.ipynb", "test_caseléa_LATE_12_700_feedback.ipynb"},
    ),
    "Moodle": Scenario(
        "Zoë Exämple_901_assignsubmission_file/sums.ipynb",
        "Zoë Exämple_901_assignsubmission_file/sums.ipynb",
        "Léa Test-Case_902_assignsubmission_file/sums (1).ipynb",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        "Participant 901,Zoë Exämple,Submitted,,9.00,-,\n"
        "Participant 903,Absent Sample,No submission,,9.00,-,\n"
        "Participant 902,Léa Test-Case,Submitted - 1 day late,,9.00,-,\n",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 901,Zoë Exämple,Submitted,9,9.00,-\n"
        "Participant 902,Léa Test-Case,Submitted - 1 day late,3.5,9.00,-\n",
        {
            "Zoë Exämple_901_assignsubmission_file/sums-feedback.html",
            "Léa Test-Case_902_assignsubmission_file/sums-feedback.html",
        },
        encoding="utf-8-sig",
    ),
    "Blackboard": Scenario(
        "Lab_1_zoe_e_attempt_2024-09-19-09-00-00_sums.ipynb",
        "Lab_1_zoe_e_attempt_2024-09-20-10-00-00_sums.ipynb",
        "Lab_1_lea_attempt_2024-09-21-22-35-00_résumé.ipynb",
        '"Last Name"\t"First Name"\t"Username"\t"Sums [Total Pts: 9 Score] |55"\r\n'
        '"Exämple"\t"Zoë"\t"zoe_e"\t""\r\n'
        '"Sample"\t"Absent"\t"absent"\t""\r\n'
        '"Test-Case"\t"Léa"\t"lea"\t""\r\n',
        '"Last Name"\t"First Name"\t"Username"\t"Sums [Total Pts: 9 Score] |55"\r\n'
        '"Exämple"\t"Zoë"\t"zoe_e"\t"9"\r\n'
        '"Test-Case"\t"Léa"\t"lea"\t"3.5"\r\n',
        {"zoe_e_sums-feedback.html", "lea_sums-feedback.html"},
        second_download_extras={
            "Lab_1_lea_attempt_2024-09-21-22-35-00.txt": "Name: Léa Test-Case (lea)\n"
        },
        first_download_extras={
            "Lab_1_zoe_e_attempt_2024-09-19-09-00-00.txt": "Name: Zoë Exämple (zoe_e)"
        },
        encoding="utf-16",
        expected_late_time=datetime(2024, 9, 22, 3, 35),
    ),
    "Brightspace": Scenario(
        "31-77 - Zoë Exämple - Sep 9, 2024 935 AM/sums.ipynb",
        "31-77 - Zoë Exämple - Sep 20, 2024 1205 AM/sums.ipynb",
        "32-77 - Léa Test-Case - Sep 21, 2024 1035 PM/sums.ipynb",
        "OrgDefinedId,Last Name,First Name,Sums Points Grade <Numeric MaxPoints:9 Weight:5>,"
        "End-of-Line Indicator\r\n"
        "#A1,Exämple,Zoë,,#\r\n"
        "#31,Sample,Absent,,#\r\n"  # this id is Zoë's user number, by chance
        "#A2,Test-Case,Léa,,#\r\n",
        "OrgDefinedId,Last Name,First Name,Sums Points Grade <Numeric MaxPoints:9 Weight:5>,"
        "End-of-Line Indicator\r\n#A1,Exämple,Zoë,9,#\r\n#A2,Test-Case,Léa,3.5,#\r\n",
        {
            "31-77 - Zoë Exämple - Sep 20, 2024 1205 AM/sums-feedback.html",
            "32-77 - Léa Test-Case - Sep 21, 2024 1035 PM/sums-feedback.html",
        },
        second_download_extras={"index.html": "<html>"},
        expected_late_time=datetime(2024, 9, 22, 3, 35),
    ),
}


@dataclass
class ScenarioResult:
    lms_name: str
    scenario: Scenario
    course_fixture: CourseFixture
    lea_id: str
    collect_outputs: list[str]  # of the first download, the second, and the first again
    export_output: str
    upload_path: Path
    feedback_path: Path


def make_downloads(course_fixture, scenario, directory):
    first_files = {
        scenario.first_filename: course_fixture.make_submission(total_answer="total = 20"),
        **scenario.first_download_extras,
    }
    second_files = {
        scenario.resubmitted_filename: course_fixture.make_correct_submission(),
        scenario.late_filename: course_fixture.make_correct_submission(root_answer="root = abs"),
        f"__MACOSX/._{scenario.late_filename}": "ignored",
        **scenario.second_download_extras,
    }
    first_path = make_zip(directory / "1.zip", first_files)
    return first_path, make_zip(directory / "2.zip", second_files, day=22)


@pytest.fixture(scope="module", params=SCENARIOS)
def result(request, make_course_fixture, tmp_path_factory):
    scenario = SCENARIOS[request.param]
    directory = tmp_path_factory.mktemp("files")
    course_fixture = make_course_fixture().write_source(make_plain_lab())
    first_path, second_path = make_downloads(course_fixture, scenario, directory)
    collect_outputs = [
        run_slr(course_fixture, "collect", "sums", path, "--timezone", "America/Chicago")
        for path in (first_path, second_path, first_path)
    ]
    lea_id, zoe_id = sorted(course_fixture.grade(), key=lambda student_id: "zoe" in student_id)
    course_fixture.mark(zoe_id, "words", 2)
    course_fixture.mark(lea_id, "words", 0.5, LEA_COMMENT)

    gradebook_path = directory / "grades.csv"
    gradebook_path.write_bytes(scenario.gradebook.encode(scenario.encoding))
    upload_path, feedback_path = directory / "upload.csv", directory / "feedback.zip"
    options = ["--into", gradebook_path, "-o", upload_path, "--feedback", feedback_path]
    export_output = run_slr(course_fixture, "export", "sums", *options)
    return ScenarioResult(
        request.param,
        scenario,
        course_fixture,
        lea_id,
        collect_outputs,
        export_output,
        upload_path,
        feedback_path,
    )


def test_collect_counts_new_updated_and_unchanged_students(result):
    first_output, second_output, repeated_output = result.collect_outputs
    assert f"1 student from {result.lms_name}: 1 new" in first_output
    assert "1 new, 1 with a newer attempt" in second_output
    assert "1 as before" in repeated_output
    assert len(list(result.course_fixture.root.glob("attempts/*/sums/*/*.ipynb"))) == 1


def test_collect_lists_late_flag_from_canvas_only(result):
    is_listed = f"Late, says {result.lms_name}:\n  {result.lea_id}" in result.collect_outputs[1]
    assert is_listed == (result.lms_name == "Canvas")


def test_nbgrader_has_name_and_submission_time(result):
    with open_gradebook(result.course_fixture.course) as gradebook:
        submission = gradebook.find_submission("sums", result.lea_id)
        assert submission.timestamp == result.scenario.expected_late_time
        assert "léa" in f"{submission.student.first_name} {submission.student.last_name}".lower()


def test_upload_has_only_identity_and_lab_columns(result):
    expected_content = result.scenario.expected_upload.encode(result.scenario.encoding)
    assert result.upload_path.read_bytes() == expected_content


def test_export_lists_scores_before_feedback(result):
    pattern = r"in this order:\n  1\. \S+upload.csv.*\n  2\. \S+feedback.zip"
    assert re.search(pattern, result.export_output)


def test_feedback_zip_has_names_that_lms_delivers(result):
    with zipfile.ZipFile(result.feedback_path) as archive:
        assert set(archive.namelist()) == result.scenario.expected_feedback_names
        (lea_filename,) = (name for name in archive.namelist() if "zo" not in name.lower())
        assert LEA_COMMENT in archive.read(lea_filename).decode()
