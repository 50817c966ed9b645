"""The supported sources, and detecting which one a download or a gradebook is from."""

from collections.abc import Sequence
from pathlib import Path

from slrhelpers.errors import UserError, format_choices, validate_choice
from slrhelpers.lms.adapters.base import Attempt, Download, GradebookIndex, SourceAdapter
from slrhelpers.lms.adapters.blackboard import BlackboardAdapter
from slrhelpers.lms.adapters.brightspace import BrightspaceAdapter
from slrhelpers.lms.adapters.canvas import CanvasAdapter
from slrhelpers.lms.adapters.directory import DirectoryAdapter
from slrhelpers.lms.adapters.moodle import MoodleAdapter
from slrhelpers.lms.archive import is_notebook_or_zip
from slrhelpers.sheets import read_sheet

BLACKBOARD = BlackboardAdapter()
BRIGHTSPACE = BrightspaceAdapter()
CANVAS = CanvasAdapter()
MOODLE = MoodleAdapter()
DIRECTORY = DirectoryAdapter()

# The first match wins. Canvas has the loosest file names, and Moodle the loosest gradebook.
DOWNLOAD_ADAPTERS = (MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS)
GRADEBOOK_ADAPTERS = (CANVAS, BRIGHTSPACE, BLACKBOARD, MOODLE)
ADAPTER_BY_NAME: dict[str, SourceAdapter] = {
    adapter.name: adapter for adapter in (*DOWNLOAD_ADAPTERS, DIRECTORY)
}
ADAPTER_BY_OPTION: dict[str, SourceAdapter] = {
    **{adapter.name.lower(): adapter for adapter in DOWNLOAD_ADAPTERS},
    "directory": DIRECTORY,
}

# The fraction of notebooks that have an LMS's names. Between the two, a download is ambiguous.
MIN_LMS_FRACTION = 2 / 3
MAX_DIRECTORY_FRACTION = 1 / 3
MAX_HEADER_ROW = 20


def get_adapter(option: str) -> SourceAdapter:
    """Return the adapter for a value of `--system`. A stored source name is accepted too."""
    if option in ADAPTER_BY_NAME:
        return ADAPTER_BY_NAME[option]
    return ADAPTER_BY_OPTION[validate_choice(option.lower(), ADAPTER_BY_OPTION, "system")]


def detect_adapter(download: Download) -> SourceAdapter:
    """Return the source whose naming scheme `download` has. Raises a UserError if two fit."""
    notebooks = {file for file in download.files if is_notebook_or_zip(file.name)}
    sample = notebooks or set(download.files)
    for adapter in DOWNLOAD_ADAPTERS:
        attempts = adapter.group_attempts(download)
        matched = sample.intersection(file for item in attempts for file in item.files.values())
        if len(matched) <= MAX_DIRECTORY_FRACTION * len(sample):
            continue
        inconsistency = adapter.find_inconsistency(download)
        if len(matched) < MIN_LMS_FRACTION * len(sample):
            inconsistency = f"only {len(matched)} of {len(sample)} files would be collected"
        if inconsistency:
            raise _make_ambiguity_error(download, adapter, attempts, inconsistency)
        return adapter
    return DIRECTORY


def _make_ambiguity_error(
    download: Download, adapter: SourceAdapter, attempts: Sequence[Attempt], inconsistency: str
) -> UserError:
    return UserError(
        f"These file names can be read in two ways, so nothing was collected. They resemble "
        f"{adapter.name}'s, but {inconsistency}. Add one of these options:\n"
        f"  --system {adapter.name.lower()}: {_describe_students(attempts)}\n"
        f"  --system directory: {_describe_students(DIRECTORY.group_attempts(download))}"
    )


def _describe_students(attempts: Sequence[Attempt]) -> str:
    id_by_key = {attempt.account.key: attempt.preferred_id for attempt in attempts}
    noun = "student" if len(id_by_key) == 1 else "students"
    return f"{len(id_by_key)} {noun} ({format_choices(sorted(id_by_key.values()), 5)})"


def read_lms_gradebook(path: Path) -> GradebookIndex:
    """Read the gradebook at `path`, which any supported LMS exported."""
    sheet = read_sheet(path)
    for adapter in GRADEBOOK_ADAPTERS:
        for row in range(min(len(sheet.rows), MAX_HEADER_ROW)):
            if columns := adapter.parse_header(sheet, row):
                return GradebookIndex(adapter, sheet, columns)
    raise UserError(
        f"{sheet.path.name} is not a gradebook from Canvas, Blackboard or Brightspace, or a "
        "grading worksheet from Moodle. Export one from the LMS, and keep all of its columns."
    )
