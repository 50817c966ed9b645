"""Parsing Canvas's file names: `<name>[_LATE]_<user id>_<attachment id>_<student's file name>`.

The scheme is loose. A group's name may end in a number and a file name may start with one, and
many names that people type have two numbers between underscores.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.lms.adapters.base import Download
from slrhelpers.lms.archive import DownloadFile, is_notebook_or_zip
from slrhelpers.lms.names import make_slug

ANONYMOUS_FILENAME = re.compile(
    r"(?:^|/)(?P<prefix>(?P<late>LATE_)?(?P<name>anon)_(?P<user_id>[A-Za-z0-9]+)_"
    r"(?:(?P<attachment_id>\d+)_)?)(?P<filename>.+)"
)
NAMED_FILENAME = re.compile(
    r"(?:^|/)(?P<prefix>(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<user_id>\d+)_"
    r"(?P<attachment_id>\d+)_)(?P<filename>.+)"
)
LEADING_NUMBER = re.compile(r"(?P<number>\d+)_(?P<rest>.+)")
# Matches the start of "<user id>_<attachment id>_<file name>": 2030_10_20, 20_10_2030, 20301020_935
DATE = re.compile(r"20\d\d_\d\d?_\d\d?(?!\d)|\d\d?_\d\d?_20\d\d(?!\d)|20\d\d[01]\d[0-3]\d_\d{1,6}_")
RESUBMISSION_SUFFIX = re.compile(r"(-\d+)+$")
# Smaller numbers are typical of groups and labs, and rare as ids.
MIN_TYPICAL_ID = 100


@dataclass(frozen=True)
class CanvasFile:
    """One interpretation of a file's name."""

    file: DownloadFile
    name: str  # of the student or the group
    user_id: str
    attachment_id: str | None
    filename: str
    is_late: bool
    feedback_prefix: str


def parse_filenames(download: Download) -> list[CanvasFile]:
    """Return the files that have Canvas's names. Raises a UserError if a user id is ambiguous."""
    interpretations = [options for options in map(_list_interpretations, download.files) if options]
    names_by_user_id = _group_names_by_user_id(options[0] for options in interpretations)
    user_ids_by_name = defaultdict(set)
    for first, *_ in interpretations:
        user_ids_by_name[first.name].add(first.user_id)

    def select_interpretation(options: list[CanvasFile]) -> CanvasFile:
        if len(options) == 1:
            return options[0]
        as_student, as_group = options
        if gradebook := download.gradebook:
            listed = [option for option in options if gradebook.find_rows_by_key(option.user_id)]
            if len(listed) == 1:
                return listed[0]
        if len(names_by_user_id[as_student.user_id]) > 1:  # monday_1 and friday_1
            return as_group
        typical = list(filter(_has_typical_ids, options))
        if len(typical) == 1:
            return typical[0]
        if typical and len(user_ids_by_name[as_student.name]) == 1:  # unlike room_101 and room_102
            return as_student
        raise UserError(
            f"{as_student.file.name} could be from Canvas user {as_student.user_id} "
            f"('{as_student.name}') or user {as_group.user_id} ('{as_group.name}'), so nothing "
            "was collected. Add --gradebook with Canvas's gradebook, which lists the users. If "
            "the files are not from Canvas, add --system directory."
        )

    return list(map(select_interpretation, interpretations))


def _list_interpretations(file: DownloadFile) -> list[CanvasFile]:
    """Return the interpretation with the shortest name, then one for a group such as "team_1"."""
    if match := ANONYMOUS_FILENAME.search(file.name):
        return [_make_canvas_file(file, match)]
    match = NAMED_FILENAME.search(file.name)
    if match is None:
        return []
    first = _make_canvas_file(file, match)
    options = [first]
    if not first.is_late and (third := LEADING_NUMBER.fullmatch(first.filename)):
        user_id, attachment_id = match["attachment_id"], third["number"]
        as_group = replace(
            first,
            name=f"{first.name}_{first.user_id}",
            user_id=user_id,
            attachment_id=attachment_id,
            filename=third["rest"],
            feedback_prefix=_join_number_to_name(f"{match['prefix']}{attachment_id}_"),
        )
        options.append(as_group)
    return [option for option in options if not _has_leading_zero(option)]


def _make_canvas_file(file: DownloadFile, match: re.Match[str]) -> CanvasFile:
    has_numbered_name = re.search(r"_\d+$", match["name"])
    prefix = _join_number_to_name(match["prefix"]) if has_numbered_name else match["prefix"]
    return CanvasFile(
        file,
        name=match["name"],
        user_id=match["user_id"],
        attachment_id=match["attachment_id"],
        filename=match["filename"],
        is_late=bool(match["late"]),
        feedback_prefix=prefix,
    )


def _join_number_to_name(prefix: str) -> str:
    """Canvas's Re-Upload takes the first two numbers between underscores as the ids.

    >>> _join_number_to_name("monday_1_5001_9001_")
    'monday1_5001_9001_'
    """
    return re.sub(r"_(?=\d+_)", "", prefix, count=1)


def _has_leading_zero(file: CanvasFile) -> bool:
    return any(re.match(r"0\d", number or "") for number in (file.user_id, file.attachment_id))


def _has_typical_ids(file: CanvasFile) -> bool:
    return min(int(file.user_id), int(file.attachment_id or 0)) >= MIN_TYPICAL_ID


def _group_names_by_user_id(files: Iterable[CanvasFile]) -> dict[str, set[str]]:
    names_by_user_id = defaultdict(set)
    for file in files:
        names_by_user_id[file.user_id].add(file.name)
    return names_by_user_id


def find_inconsistency(files: Sequence[CanvasFile], lab: Lab) -> str | None:
    """Return a reason to doubt that Canvas named `files`, or None."""
    files = [file for file in files if is_notebook_or_zip(file.filename)]
    names_by_user_id = _group_names_by_user_id(files)
    for user_id, names in names_by_user_id.items():
        if len(names) > 1:
            return f"user {user_id} would have several names ({', '.join(sorted(names)[:3])})"

    filename_by_ids: dict[tuple[str, str | None], str] = {}
    for file in files:
        if DATE.match(f"{file.user_id}_{file.attachment_id}_{file.filename}"):
            return f"the numbers in {file.file.name} look like a date"
        if make_slug(file.name) == make_slug(lab.name):
            return f"the student's name in {file.file.name} would be the lab's name"
        ids = (file.user_id, file.attachment_id)
        if filename_by_ids.setdefault(ids, file.filename) != file.filename and file.attachment_id:
            return f"attachment {file.attachment_id} would be two different files"

    notebooks = {
        (file.user_id, RESUBMISSION_SUFFIX.sub("", PurePosixPath(file.filename).stem))
        for file in files
    }
    if len(notebooks) > len(names_by_user_id) * (len(lab.notebooks) + 1):
        return "the students would have more notebooks than the lab has"
    return None
