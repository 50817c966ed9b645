"""A course directory, with the layout that its nbgrader configuration defines."""

import glob
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL, make_url
from traitlets.config import Application, Config
lazy from nbgrader.exchange.default import Exchange

from slrhelpers.course.files import IGNORED_PATTERNS, list_files
from slrhelpers.errors import UserError, validate_choice

LMS_METADATA_FILENAME = "lms.json"  # `slr collect` records a submission's origin in this file
LOCK_FILENAME = ".grading.lock"


def add_scripts_to_path() -> None:
    """Add this environment's scripts to PATH, because nbgrader runs `alembic` by name."""
    scripts_directory = sysconfig.get_path("scripts")
    search_path = os.environ.get("PATH", os.defpath)
    if scripts_directory not in search_path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts_directory, search_path])


def set_default_database_url(config: Config) -> None:
    """Set `db_url` in `config` if nbgrader's default URL would name the wrong file.

    nbgrader does not quote the course's path, so SQLAlchemy misreads a "?" or a "%20" in it.
    """
    path = str(Path(config.CourseDirectory.get("root", ""), "gradebook.db").absolute())
    if "?" in path or "%" in path:
        quoted_url = URL.create("sqlite", database=path).render_as_string()
        config.CourseDirectory.setdefault("db_url", quoted_url)


@dataclass(frozen=True)
class Course:
    config: Config
    coursedir: CourseDirectory

    @classmethod
    def open(cls, root: Path | None = None) -> Course:
        """Load the course in `root`, which defaults to the working directory."""
        root = (root or Path.cwd()).resolve()
        # As in nbgrader, the configuration may name modules beside it. The directory goes last,
        # so that a stray statistics.py cannot replace a library.
        if str(root) not in sys.path:
            sys.path.append(str(root))
        loader = Application(raise_config_file_errors=True)
        try:
            loader.load_config_file("nbgrader_config", [str(root), *jupyter_config_path()])
        except Exception as error:
            raise UserError(f"nbgrader_config.py has an error ({error}). Fix it first.") from error
        return cls.from_config(loader.config, root)

    @classmethod
    def from_config(cls, config: Config, root: Path) -> Course:
        """Create a course from a loaded `config`. Its root setting is relative to `root`."""
        config = deepcopy(config)
        config.CourseDirectory.root = str(root / config.CourseDirectory.get("root", ""))
        set_default_database_url(config)
        course = cls(config, CourseDirectory(config=config))
        if not course.get_source_directory(".").is_dir():
            raise UserError(
                f"{root} is not a course directory: it has no "
                f"{course.coursedir.source_directory}/. Change to your course's directory, or "
                "make one with `slr init DIR`."
            )
        return course

    @property
    def root(self) -> Path:
        return Path(self.coursedir.root)

    @property
    def database_path(self) -> Path:
        """The gradebook's file, if the database is SQLite."""
        return self.root / (make_url(self.coursedir.db_url).database or "")

    @property
    def exchange_directory(self) -> Path:
        return self.root / Exchange(coursedir=self.coursedir, config=self.config).root

    def _format_path(self, step: str, student_id: str, lab_name: str) -> Path:
        return Path(self.coursedir.format_path(step, student_id, lab_name))

    def get_source_directory(self, lab_name: str) -> Path:
        return self._format_path(self.coursedir.source_directory, ".", lab_name)

    def get_release_directory(self, lab_name: str) -> Path:
        return self._format_path(self.coursedir.release_directory, ".", lab_name)

    def get_submitted_directory(self, student_id: str, lab_name: str) -> Path:
        return self._format_path(self.coursedir.submitted_directory, student_id, lab_name)

    def get_autograded_directory(self, student_id: str, lab_name: str) -> Path:
        return self._format_path(self.coursedir.autograded_directory, student_id, lab_name)

    def get_feedback_directory(self, student_id: str, lab_name: str) -> Path:
        return self._format_path(self.coursedir.feedback_directory, student_id, lab_name)

    def list_files(self, directory: Path) -> dict[str, Path]:
        """Return the files below `directory`, except those that the course ignores."""
        ignore = [*self.coursedir.ignore, *IGNORED_PATTERNS, LMS_METADATA_FILENAME]
        return list_files(directory, ignore)

    def list_labs(self) -> list[str]:
        """Return the sorted names of the source directories that contain a notebook."""
        names = {path.parent.name for path in self.get_source_directory(".").glob("*/*.ipynb")}
        return sorted(name for name in names if not name.startswith("."))

    def resolve_lab_name(self, argument: str) -> str:
        """Return the lab that `argument` names. It may be a path, such as `source/ae-14/`."""
        return validate_choice(Path(argument).name, self.list_labs(), "lab")

    def list_submitters(self, lab_name: str) -> list[str]:
        """Return the sorted ids of the students who have a submitted directory for `lab_name`."""
        # `directory_structure` may put the student's id anywhere. No real path contains NUL.
        prefix, suffix = str(self.get_submitted_directory("\0", lab_name)).split("\0")
        paths = glob.glob(f"{glob.escape(prefix)}*{glob.escape(suffix)}")  # noqa: PTH207
        student_ids = {
            path.removeprefix(prefix).removesuffix(suffix) for path in paths if Path(path).is_dir()
        }
        return sorted(student_ids - set(self.coursedir.student_id_exclude.split(",")))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the course's write lock, or raise UserError if another command holds it.

        The lock is re-entrant within a thread. The operating system releases it if the process
        is killed.
        """
        file_lock = FileLock(self.root / LOCK_FILENAME, is_singleton=True)
        try:
            file_lock.acquire(timeout=0)
        except Timeout:
            raise UserError(
                "Another slr command is changing this course. Run this one when it has finished."
            ) from None
        except OSError as error:
            raise UserError(
                f"This command must write to {self.root}, and cannot: {error.strerror}. "
                "Check the directory's permissions and the free space on its disk."
            ) from error
        try:
            yield
        finally:
            file_lock.release()
