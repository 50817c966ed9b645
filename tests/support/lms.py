"""Builders for simulated downloads and gradebooks, and readers of what was collected."""

import csv
import io
from dataclasses import dataclass

from support.marking import make_zip, read_sheet_records, run_slr

CANVAS_HEADER = "Student,ID,SIS User ID,SIS Login ID,Section"
# In America/Chicago, either side of the due date of the fixture `collect_and_grade`.
ON_TIME = "Friday, 20 September 2030, 6:59 PM"
ONE_MINUTE_LATE = "Friday, 20 September 2030, 7:00 PM"


@dataclass
class Participant:
    """A row of Moodle's grading worksheet."""

    number: int
    name: str
    status: str = "Submitted for grading -  - "
    group: str = ""
    submission_time: str = ON_TIME
    grade: str = ""
    grade_time: str = "-"
    can_be_changed: str = "Yes"
    login: str = ""

    @property
    def filename(self):
        return f"{self.name}_{self.number}_assignsubmission_file/x.ipynb"


def write_worksheet(path, participants):
    rows = [
        {
            "Identifier": f"Participant {participant.number}",
            "Full name": participant.name,
            "Email address": f"{participant.login or f'u{participant.number}'}@example.org",
            "Status": participant.status,
            "Group": participant.group,
            "Grade": participant.grade,
            "Maximum grade": "9.00",
            "Grade can be changed": participant.can_be_changed,
            "Last modified (submission)": participant.submission_time,
            "Last modified (grade)": participant.grade_time,
        }
        for participant in participants
    ]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def make_zip_bytes(files):
    return make_zip(io.BytesIO(), files).getvalue()


def read_collected_files(course_fixture, directory_name="submitted"):
    """Return file contents by "<student id>/<path>", without the lab's level and lms.json."""
    root = course_fixture.root / directory_name
    return {
        path.relative_to(root).as_posix().replace("/sums/", "/", 1): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and path.name != "lms.json"
    }


def export_scores(course_fixture, gradebook_path, *options):
    """Run `slr export --into`. Return the uploaded scores by name, and the command's output."""
    upload_path = gradebook_path.with_name("upload.csv")
    output = run_slr(
        course_fixture, "export", "sums", "--into", gradebook_path, "-o", upload_path, *options
    )
    rows = read_sheet_records(upload_path)
    if "Grade" in rows[0]:
        return {row["Full name"]: row["Grade"] for row in rows}, output
    return {row["Student"]: row["Sums (8)"] for row in rows if row["ID"]}, output
