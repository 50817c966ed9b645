"""A plain directory or zip, with a notebook, a zip or a subdirectory named after each student."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError
from slrhelpers.gradebook.submission_metadata import DIRECTORY_SOURCE, LmsAccount
from slrhelpers.lms.adapters.base import Attempt, Download, SourceAdapter, add_file
from slrhelpers.lms.archive import DownloadFile, find_common_directory, is_notebook_or_zip
from slrhelpers.lms.names import convert_login_to_id

COPY_SUFFIX = re.compile(r" ?\((\d+)\)$")  # a browser adds this to a second download


class DirectoryAdapter(SourceAdapter):
    name = DIRECTORY_SOURCE
    description = "the directory"
    is_named_by_staff = True
    allows_exchange_files = True

    def group_attempts(self, download: Download) -> list[Attempt]:
        # A directory around all notebooks is the class's if it has several students in it.
        # Otherwise it is named after one student.
        attempts = _group_below_common_directory(download.files, download.lab)
        if len({attempt.account.key for attempt in attempts}) < 2:
            attempts = _group_by_top_level_name(download.files, download.lab, prefix="")
        _reject_section_directories(attempts, download.lab)
        return attempts

    def get_identity(self, account: LmsAccount) -> str:
        # Format 2 stored the key case-folded.
        return account.name or account.key


def _group_below_common_directory(files: Sequence[DownloadFile], lab: Lab) -> list[Attempt]:
    prefix = find_common_directory(file for file in files if is_notebook_or_zip(file.name))
    files_below = [file for file in files if file.name.startswith(prefix)]
    return _group_by_top_level_name(files_below, lab, prefix)


def _group_by_top_level_name(files: Sequence[DownloadFile], lab: Lab, prefix: str) -> list[Attempt]:
    """Return an attempt for each notebook, zip or directory directly below `prefix`."""
    lab_name_affix = _compile_lab_name_affix(lab)
    groups: dict[tuple[str, int], dict[str, DownloadFile]] = defaultdict(dict)
    for file in files:
        top_level_name, _, inner_path = file.name.removeprefix(prefix).partition("/")
        if inner_path:
            stem = top_level_name
        elif is_notebook_or_zip(top_level_name):
            stem = PurePosixPath(top_level_name).stem
        else:
            continue
        copy_suffix = COPY_SUFFIX.search(stem)
        copy_number = int(copy_suffix[1]) if copy_suffix else 0
        student_name = lab_name_affix.sub("", COPY_SUFFIX.sub("", stem)).strip()
        filename = inner_path.removeprefix(f"{lab.name}/") or top_level_name
        add_file(groups[student_name, copy_number], filename, file)

    attempts = []
    for (student_name, _), group in sorted(groups.items()):
        if student_name and any(map(is_notebook_or_zip, group)):
            full_name = student_name if " " in student_name else ""
            account = LmsAccount(DIRECTORY_SOURCE, student_name, full_name)
            attempts.append(Attempt(account, convert_login_to_id(student_name), group))
    return attempts


def _compile_lab_name_affix(lab: Lab) -> re.Pattern[str]:
    """Return a pattern for the name of `lab`, or of its notebook, at either end of a name."""
    names = {lab.name, *(notebook.name for notebook in lab.notebooks)}
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"^({any_name})([-_ .]+|$)|[-_ .]+({any_name})$", re.IGNORECASE)


def _reject_section_directories(attempts: Sequence[Attempt], lab: Lab) -> None:
    """Raise a UserError if `attempts` are class sections, each of which would get one grade."""
    lab_filenames = {f"{notebook.name}.ipynb" for notebook in lab.notebooks}
    inner_names_by_directory = {}
    for attempt in attempts:
        if lab_filenames.isdisjoint(attempt.files):
            files = [replace(file, name=name) for name, file in attempt.files.items()]
            inner_attempts = _group_below_common_directory(files, lab)
            inner_names = {inner.account.key.casefold() for inner in inner_attempts}
            inner_names_by_directory[attempt.account.key] = inner_names
    # A name that occurs in several directories, such as "draft", is not a student's.
    name_counts = Counter(name for names in inner_names_by_directory.values() for name in names)
    sections = {
        directory: names
        for directory, names in inner_names_by_directory.items()
        if sum(name_counts[name] == 1 for name in names) > len(lab.notebooks)
    }
    if sections and sum(map(len, sections.values())) >= len(attempts):
        directory, names = next(iter(sections.items()))
        raise UserError(
            f"'{directory}' seems to hold the work of several students "
            f"({', '.join(sorted(names)[:3])}), so nothing was collected. Collect each such "
            "directory by itself. If it is one student's, leave only their work in it."
        )
