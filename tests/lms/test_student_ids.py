import json
import shutil
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.courses import make_plain_lab
from support.lms import Participant, export_scores, write_worksheet
from support.marking import read_sheet_records, run_slr

from slrhelpers.gradebook.submission_metadata import LmsAccount
from slrhelpers.lms.adapters.base import Download
from slrhelpers.lms.adapters.registry import BLACKBOARD, BRIGHTSPACE, CANVAS, DIRECTORY, MOODLE
from slrhelpers.lms.archive import DownloadFile
from slrhelpers.lms.student_ids import StudentIdRegistry

# Formats of a name, a number for the whole course, and a number for one lab.
FILENAME_FORMATS = {
    DIRECTORY: "{name}.ipynb",
    MOODLE: "{name}_{lab_number}_assignsubmission_file/x.ipynb",
    CANVAS: "{name}_{user_number}_{lab_number}_x.ipynb",
    BLACKBOARD: "HW_{name}_attempt_2030-09-20-10-00-00_x.ipynb",
    BRIGHTSPACE: "{user_number}-7 - {name} - Sep 2, 2030 905 PM/x.ipynb",
}
# A small alphabet makes names collide in accents, case, separators and numeric suffixes.
NAMES = st.from_regex(r"[lL][eêE]([ .-][lLeê2])?(-2)?", fullmatch=True)


@pytest.fixture(scope="module")
def lab(make_course_fixture):
    return make_course_fixture().write_source(make_plain_lab()).lab


@pytest.mark.parametrize("adapter", FILENAME_FORMATS, ids=lambda adapter: adapter.name)
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(names=st.lists(NAMES, min_size=2, max_size=8, unique=True), data=st.data())
def test_distinct_names_keep_distinct_ids_in_any_order_over_labs(lab, adapter, names, data):
    identities = {}
    id_by_name = {}
    lab_numbers = count(1000)
    for _ in range(3):
        filename_by_name = {
            name: FILENAME_FORMATS[adapter].format(
                name=name, user_number=100 + index, lab_number=next(lab_numbers)
            )
            for index, name in enumerate(names)
        }
        name_by_filename = {filename: name for name, filename in filename_by_name.items()}
        lab_accounts = {}
        for _ in range(2):
            submitters = data.draw(st.lists(st.sampled_from(names), min_size=1, unique=True))
            files = [DownloadFile(filename_by_name[name], 0, "", open) for name in submitters]
            attempts = adapter.group_attempts(Download(files, lab))
            registry = StudentIdRegistry(identities)
            id_by_key = registry.assign_ids(adapter, attempts, lab_accounts)
            identities = registry.identities
            assert len(attempts) == len(submitters)
            for attempt in attempts:
                (file,) = attempt.files.values()
                student_id = id_by_key[attempt.account.key]
                lab_accounts[student_id] = attempt.account
                assert id_by_name.setdefault(name_by_filename[file.name], student_id) == student_id
    assert len({student_id.casefold() for student_id in id_by_name.values()}) == len(id_by_name)


def start_lab(course_fixture, lab_name):
    course_fixture.lab_name = lab_name
    course_fixture.write_source(make_plain_lab())


def test_similar_names_keep_their_totals_over_labs(course_fixture, collect_files, tmp_path):
    seven_points = course_fixture.make_correct_submission(words="")
    four_points = course_fixture.make_correct_submission(words="", total_answer="")
    report = collect_files({"Lan Le.ipynb": seven_points, "Lân Lê.ipynb": four_points})
    assert "'Lân Lê' has an id of its own" in dict(report.notes)["lan-le-2"]
    course_fixture.grade()
    start_lab(course_fixture, "more")
    collect_files({"Lân Lê.ipynb": four_points})
    course_fixture.grade()
    run_slr(
        course_fixture,
        "adjust",
        "sums",
        "Lân Lê",
        "--question",
        "total",
        "--points",
        1,
        "--reason",
        "x",
    )

    run_slr(course_fixture, "export", "-o", tmp_path / "totals.csv")
    totals = {
        row["student_id"]: row["total"] for row in read_sheet_records(tmp_path / "totals.csv")
    }
    assert totals == {"lan-le": "7", "lan-le-2": "9"}


def test_id_outlives_submitted_directory(course_fixture, collect_files):
    collect_files({"JLi.ipynb": "1", "jli.ipynb": "2"})
    shutil.rmtree(course_fixture.root / "submitted")
    assert collect_files({"jli.ipynb": "2"}).outcomes == {"jli-2": "new"}


def test_moved_directory_joins_two_spellings_in_later_labs(course_fixture, collect_files):
    collect_files({"Zoë.ipynb": "1"})
    start_lab(course_fixture, "more")
    assert collect_files({"Zoe.ipynb": "2"}).outcomes == {"Zoe-2": "new"}
    submitted = course_fixture.root / "submitted"
    (submitted / "Zoe-2/more").rename(submitted / "zoe/more")
    start_lab(course_fixture, "last")
    assert collect_files({"Zoe.ipynb": "3"}).outcomes == {"zoe": "new"}


@pytest.mark.parametrize("emailed_name", ["Lân Lê", "lân lê", "lan-le-12"])
def test_emailed_work_finds_lms_student_by_name_or_id(course_fixture, collect_files, emailed_name):
    collect_files(
        {Participant(11, "Lan Le").filename: "1", Participant(12, "Lân Lê").filename: "2"}
    )
    start_lab(course_fixture, "more")
    assert collect_files({f"{emailed_name}.ipynb": "3"}).outcomes == {"lan-le-12": "new"}


def test_namesakes_in_one_lab_keep_separate_ids(collect_files):
    first, second = Participant(1, "A B").filename, Participant(2, "A B").filename
    collect_files({first: "one"})
    report = collect_files({second: "two", first: "one"}, day=2)
    assert report.outcomes == {"a-b": "unchanged", "a-b-2": "new"}


def test_lone_namesake_in_later_lab_is_not_guessed(course_fixture, collect_files):
    collect_files({Participant(1, "A B").filename: "one", Participant(2, "A B").filename: "two"})
    for number in (3, 4):
        start_lab(course_fixture, f"lab-{number}")
        report = collect_files({Participant(number, "A B").filename: "work"})
        assert report.outcomes == {f"a-b-{number}": "new"}


def test_team_members_with_similar_names_keep_separate_totals(
    course_fixture, collect_and_grade, tmp_path
):
    participants = [Participant(1, "Lan Le", group="Red"), Participant(2, "Lân Lê", group="Blue")]
    worksheet_path = write_worksheet(tmp_path / "in.csv", participants)
    collect_and_grade([Participant(7, "Red").filename, Participant(8, "Blue").filename])
    assert export_scores(course_fixture, worksheet_path)[0] == {"Lan Le": "7", "Lân Lê": "7"}
    run_slr(course_fixture, "export", "-o", tmp_path / "totals.csv")
    rows = read_sheet_records(tmp_path / "totals.csv")
    assert [row["student_id"] for row in rows] == ["lan-le", "lan-le-2"]


@pytest.mark.parametrize(
    ("student_id", "account", "filename"),
    [
        ("zoe", LmsAccount("folder", "zoë"), "Zoë.ipynb"),
        ("JLi", LmsAccount("folder", "jli"), "JLi.ipynb"),
        ("lan-le-2", LmsAccount("folder", "lân lê", "Lân Lê"), "Lân Lê.ipynb"),
        ("a-b", LmsAccount("Moodle", "7", "A B"), "A B_9_assignsubmission_file/x.ipynb"),
        ("old-5", LmsAccount("Canvas", "5", "old"), "new_5_9_x.ipynb"),
    ],
)
def test_format_2_id_is_kept(course_fixture, collect_files, student_id, account, filename):
    stored = {
        "account": {"lms": account.source, "key": account.key, "name": account.name},
        "source": account.source,
        "digest": "",
        "has_notebook": True,
    }
    course_fixture.submit(student_id, json.dumps(stored).encode(), "lms.json")
    start_lab(course_fixture, "more")
    assert collect_files({filename: "work"}).outcomes == {student_id: "new"}
