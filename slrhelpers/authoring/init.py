"""Creating a course from the lessons and labs that ship with slrhelpers."""

import filecmp
from pathlib import Path

from slrhelpers.course.files import copy_files, list_files, write_atomically
from slrhelpers.course.resources import find_bundled_courses
from slrhelpers.errors import UserError

CONFIG_FILENAME = "nbgrader_config.py"
GITIGNORE = """\
# Student data never goes into git.
/attempts/
/autograded/
/exchange/
/feedback/
/fetched/
/marking/
/quizzes/
/site/
/slides/
/submitted/
/gradebook.db*
/.grading.lock
/.released/
# Downloads from the LMS, and uploads for it.
/*.csv
/*.ods
/*.xls
/*.xlsx
/*.zip
.ipynb_checkpoints/
__pycache__/
"""


def init_course(directory: Path) -> None:
    """Copy the bundled course into `directory`. If that would change a file there, copy nothing.

    The configuration is written last, so running this again completes an interrupted copy.
    """
    bundled_courses = find_bundled_courses()
    if not bundled_courses:
        raise UserError("This slrhelpers has no course with it. Install it from the repository.")
    template_directory = bundled_courses[0]
    files = {
        f"{subdirectory}/{filename}": path
        for subdirectory in ("notebooks", "source")
        for filename, path in list_files(
            template_directory / subdirectory, ignore=[".*", "__pycache__"]
        ).items()
    }
    if conflicting_path := _find_conflict(directory, files):
        raise UserError(
            f"{conflicting_path} already exists, so nothing was written. Name a new directory."
        )
    copy_files(files, directory)
    (directory / "exchange").mkdir(exist_ok=True)
    _append_gitignore(directory / ".gitignore")
    copy_files({CONFIG_FILENAME: template_directory / CONFIG_FILENAME}, directory)


def _find_conflict(directory: Path, files: dict[str, Path]) -> Path | None:
    if directory.is_file():
        return directory
    if (directory / CONFIG_FILENAME).exists():
        return directory / CONFIG_FILENAME
    for filename, template_path in files.items():
        path = directory / filename
        if path.exists() and not filecmp.cmp(path, template_path, shallow=False):
            return path
    return None


def _append_gitignore(path: Path) -> None:
    existing_rules = path.read_bytes() if path.exists() else b""
    if GITIGNORE.encode() not in existing_rules:
        separator = b"\n" if existing_rules else b""
        write_atomically(path, existing_rules + separator + GITIGNORE.encode())
