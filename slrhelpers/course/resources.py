"""The files that ship with slrhelpers: the package, and a course that is installed outside it."""

import json
import re
import site
import sys
from collections.abc import Collection, Iterable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import slrhelpers
from slrhelpers.course.files import FileMap, hash_files, list_files

PACKAGE_DIRECTORY = Path(slrhelpers.__file__).resolve().parent
STUDENT_MODULES = (
    "__init__.py",
    "checks",
    "datasets",
    "errors.py",
    "interactive",
    "plots",
    "tables",
)
STUDENT_LIBRARIES = ("IPython", "matplotlib", "numpy", "pandas", "scipy", "seaborn", "statsmodels")
WORKBOOK_LIBRARIES = ("openpyxl", "python_calamine")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PYPROJECT_TEMPLATE = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "slrhelpers"
version = "{version}"
requires-python = "{requires_python}"
dependencies = {dependencies}
"""


def find_bundled_courses() -> list[Path]:
    """Return each copy of the bundled course: the checkout's first, then the installed ones."""
    prefixes = [*PACKAGE_DIRECTORY.parents, Path(sys.prefix), Path(site.getuserbase())]
    installed_directories = [prefix / "share" / "slrhelpers" for prefix in prefixes]
    candidates = [PACKAGE_DIRECTORY.parent, *installed_directories]
    return [directory for directory in candidates if (directory / "source").is_dir()]


def list_package_files() -> dict[str, Path]:
    return list_files(PACKAGE_DIRECTORY, ignore=["__pycache__"])


@cache
def hash_package() -> str:
    return hash_files(list_package_files())


def list_student_package_files() -> dict[str, Path]:
    """Return the package's files that belong to STUDENT_MODULES."""
    return {
        name: path
        for name, path in list_package_files().items()
        if name.split("/")[0] in STUDENT_MODULES
    }


def get_required_libraries(data_filenames: Iterable[str]) -> dict[str, str]:
    """Return the libraries that a student needs for a lab with the files `data_filenames`.

    The result maps each import name to its distribution name.
    """
    import_names = list(STUDENT_LIBRARIES)
    if any(filename.lower().endswith(WORKBOOK_SUFFIXES) for filename in data_filenames):
        import_names += WORKBOOK_LIBRARIES
    return {name: name.lower().replace("_", "-") for name in import_names}


def build_installable_package(
    files: FileMap | None = None, libraries: Collection[str] | None = None
) -> dict[str, bytes]:
    """Return the contents of a project directory that pip can install. It contains no course.

    `files` defaults to the whole package. `libraries` names the distributions to depend on, and
    defaults to all of the package's dependencies.
    """
    installed = distribution("slrhelpers")
    requirements = [line for line in installed.requires or [] if "extra ==" not in line]
    if libraries is not None:
        requirement_by_name = {re.split(r"[^\w-]", line)[0]: line for line in requirements}
        requirements = sorted(requirement_by_name.get(name, name) for name in libraries)
    pyproject = PYPROJECT_TEMPLATE.format(
        version=installed.version,
        requires_python=installed.metadata["Requires-Python"],
        dependencies=json.dumps(requirements, indent=4),
    )
    contents = {
        f"slrhelpers/{name}": path.read_bytes()
        for name, path in (files or list_package_files()).items()
    }
    return contents | {"pyproject.toml": pyproject.encode(), "LICENSE": read_license()}


def read_license() -> bytes:
    return (distribution("slrhelpers").read_text("licenses/LICENSE") or "").encode()
