"""Which student ids belong to one person, and which student a command's argument refers to.

A person gets a second id if staff name them, or email their work, before the LMS has named them.
Students with the same name in an LMS without lasting keys also get a new id in each lab.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from nbgrader.api import Gradebook, Student
from sqlalchemy import select

from slrhelpers.course.course import Course
from slrhelpers.errors import UserError, format_choices, suggest_name
from slrhelpers.gradebook.database import RECORDS, edit_gradebook, read_records, write_record
from slrhelpers.gradebook.roster import read_logins, read_recorded_logins
from slrhelpers.gradebook.submission_metadata import read_submission_metadata

VALID_NEW_ID = re.compile(r"\w[\w .@+-]*")


class Identity(NamedTuple):
    """The value by which one source identifies a student in every lab."""

    source: str
    value: str  # a user id, a login or a name


def read_identities(gradebook: Gradebook) -> dict[str, set[Identity]]:
    """Return the stored identities by student id. Every student on the roster has an entry."""
    identities = {
        student_id: set[Identity]() for student_id in gradebook.db.scalars(select(Student.id))
    }
    for student_id, stored in read_records(gradebook, "", "identity").items():
        identities[student_id] = {Identity(item["source"], item["value"]) for item in stored}
    return identities


def write_identities(gradebook: Gradebook, student_id: str, identities: set[Identity]) -> None:
    stored = [{"source": item.source, "value": item.value} for item in sorted(identities)]
    write_record(gradebook, "", "identity", student_id, stored)


def record_class(
    course: Course,
    lab_name: str,
    id_by_login: Mapping[str, str],
    members_by_team: Mapping[str, list[str]],
) -> None:
    """Store the student id for each login in an LMS's gradebook, and the lab's teams."""
    with edit_gradebook(course) as gradebook:
        write_record(gradebook, "", "class", "", {**_read_id_by_login(gradebook), **id_by_login})
        for team_id, member_ids in members_by_team.items():
            write_record(gradebook, lab_name, "team", team_id, member_ids)


def _read_id_by_login(gradebook: Gradebook) -> dict[str, str]:
    return read_records(gradebook, "", "class").get("", {})


def read_teams(gradebook: Gradebook, lab_name: str) -> dict[str, list[str]]:
    """Return the student ids of each team's members, by team id."""
    return read_records(gradebook, lab_name, "team")


def read_lab_scoped_ids(gradebook: Gradebook) -> set[str]:
    """Return the ids that are valid in one lab only: those of teams and of namesakes."""
    is_lab_scoped = RECORDS.c.kind.in_(["team", "logins"]) & (RECORDS.c.lab != "")
    return set(gradebook.db.scalars(select(RECORDS.c.name).where(is_lab_scoped)))


def _group_ids_by_person(
    gradebook: Gradebook, lab_name: str, extra_ids: Iterable[str]
) -> list[list[str]]:
    """Return the ids of each person who has several, with the lasting id from the LMS first.

    Two ids are one person if gradebooks showed the same logins for both, or if one id is a login
    of the other and of nobody else.
    """
    logins_by_id = {
        student_id: frozenset(login.casefold() for login in logins)
        for student_id, logins in read_recorded_logins(gradebook, lab_name).items()
    }
    # A person is represented by their set of logins.
    people_by_login = defaultdict(set)
    for logins in logins_by_id.values():
        for login in logins:
            people_by_login[login].add(logins)

    ids_by_person = defaultdict(list)
    for student_id in {*gradebook.db.scalars(select(Student.id)), *logins_by_id, *extra_ids}:
        person = logins_by_id.get(student_id)
        login_holders = people_by_login[student_id.casefold()]
        other_holders = login_holders - {person}
        if len(other_holders) == 1 and (person is None or person in login_holders):
            person = other_holders.pop()
        if person:
            ids_by_person[person].append(student_id)

    lab_scoped_ids = read_lab_scoped_ids(gradebook)

    def rank_id(student_id: str) -> tuple[bool, bool, bool, str]:
        is_login = bool(people_by_login[student_id.casefold()])
        return student_id in lab_scoped_ids, student_id not in logins_by_id, is_login, student_id

    return [sorted(ids, key=rank_id) for ids in ids_by_person.values() if len(ids) > 1]


def read_aliases(
    gradebook: Gradebook, lab_name: str, extra_ids: Iterable[str] = ()
) -> dict[str, str]:
    """Map each alias to its person's id in the course. `extra_ids` need not be on the roster."""
    groups = _group_ids_by_person(gradebook, lab_name, extra_ids)
    return {alias: primary_id for primary_id, *aliases in groups for alias in aliases}


def read_lab_aliases(
    course: Course,
    gradebook: Gradebook,
    lab_name: str,
    graded_ids: Collection[str],
    extra_ids: Iterable[str],
) -> dict[str, str]:
    """Map each alias to the id whose submission counts in the lab `lab_name`."""
    aliases: dict[str, str] = {}
    for ids in _group_ids_by_person(gradebook, lab_name, extra_ids):
        active_ids = _select_submitting_ids(course, lab_name, ids)
        if not active_ids:
            active_ids = [next((item for item in ids if item in graded_ids), ids[0])]
        aliases |= {alias: active_ids[0] for alias in ids if alias not in active_ids}
    return aliases


def _select_submitting_ids(course: Course, lab_name: str, ids: Iterable[str]) -> list[str]:
    """Return the one of `ids` whose submission counts: a notebook before none, then the latest.

    An LMS has one submission per person, so if several came from it, they all count.
    """
    rank_by_id = {}
    lms_ids = []
    for student_id in ids:
        directory = course.get_submitted_directory(student_id, lab_name)
        if metadata := read_submission_metadata(directory):
            rank_by_id[student_id] = (metadata.has_notebook, metadata.local_time)
            if metadata.is_from_lms:
                lms_ids.append(student_id)
        elif directory.is_dir():
            rank_by_id[student_id] = (True, "")
    if len(lms_ids) > 1:
        return lms_ids
    return sorted(rank_by_id, key=rank_by_id.__getitem__)[-1:]


def find_student(
    gradebook: Gradebook,
    lab_name: str,
    query: str,
    known_ids: Collection[str],
    aliases: Mapping[str, str],
    allow_new: bool = False,
) -> str:
    """Return the student id for `query`, which is an id, a name, a login or an LMS user id.

    With `allow_new`, an unknown `query` is added to the session as a new student.
    """
    student_id = aliases.get(query, query)
    if student_id in known_ids:
        return student_id
    login = query.casefold()
    logins = read_logins(gradebook, lab_name)
    lms_user_matches = set(gradebook.db.scalars(select(Student.id).filter_by(lms_user_id=query)))
    # A name as its source spells it takes precedence: Lan Le's id may be lan-le-2.
    name_matches = {
        candidate
        for candidate, identities in read_identities(gradebook).items()
        if any(identity.value == query for identity in identities) and not query.isdigit()
    }
    matches = sorted({aliases.get(item, item) for item in name_matches}.intersection(known_ids))
    matches = matches or [
        candidate
        for candidate in known_ids
        if candidate in lms_user_matches
        or candidate.casefold() in (login, "-".join(login.split()))
        or login in logins.get(candidate, ())
    ]
    if len(matches) > 1:
        raise UserError(f"'{query}' could be {format_choices(matches)}. Give one of those.")
    if matches:
        return matches[0]
    if roster_id := _read_id_by_login(gradebook).get(login):
        return aliases.get(roster_id, roster_id)
    if allow_new and VALID_NEW_ID.fullmatch(query):
        gradebook.db.add(Student(id=query))
        return query
    raise UserError(
        f"No student '{query}'. {suggest_name(query, known_ids)} For one who has handed in "
        "nothing yet, give a login from a sheet that --gradebook or --into has read, or first "
        "run `nbgrader db student add LOGIN`."
    )
