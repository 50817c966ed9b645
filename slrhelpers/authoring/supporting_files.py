"""Deciding whether the files beside a lab's notebooks are safe to release. Students get them all.

No search can prove that a file contains no answer. So a file is released only if the lab refers
to it, and never if a solution is found in it.
"""

import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nbformat import NotebookNode

from slrhelpers.course.files import FileMap
from slrhelpers.course.lab import Lab, is_solution

REGION_DELIMITER = re.compile(rb"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
RUBRIC_LABEL = re.compile(r"\*\*(Rubric|Model answer)\b")
SENSITIVE_FILENAME = re.compile(
    r"(?<![a-z])(sol(ution|n)?s?|answers?|(answer)?key|rubrics?|expected|mark(s|ing)|grad(es|ing)"
    r"|gradebook|roster)(?![a-z])",
    re.IGNORECASE,
)
TABLE_FILENAME = re.compile(r"\.(csv|tsv|xlsx?|ods|parquet|dta|sav)$", re.IGNORECASE)
LICENSE_FILENAME = re.compile(r"(^|/)licen[cs]e(\.\w+)?$", re.IGNORECASE)
# The pattern in glob("*.csv"), or a template with a fixed start, as in f"site_{number}.csv".
FILENAME_PATTERN = re.compile(r"""(?:glob\(["']|\bf["'](?=\w))([\w/*?{}:. -]+\.\w+)["']""")
TEMPLATE_FIELD = re.compile(r"\{[^{}]*\}")

# A file contains a solution if it has this many of the solution's lines, of at least this length.
MIN_COPIED_LINE_COUNT = 3
MIN_COPIED_LINE_LENGTH = 20
MAX_SEARCHED_BYTES = 20_000_000  # of a file, or of all the members of a zip file


def validate_supporting_files(lab: Lab, released_filenames: Collection[str]) -> Iterator[str]:
    """Yield an error message for each file of `lab` that could leak a solution or private data.

    `released_filenames` are the files that students already have. A table among them may be
    released again.
    """
    student_text, text_by_filename = _read_lab_texts(lab)
    solution_code = _join_sources(
        cell
        for notebook in lab.notebooks
        for cell in notebook.solution.cells
        if is_solution(cell) and cell.cell_type == "code"
    )
    # The master is needed because redaction removes the data file's name from an assessed check.
    visible_code = _join_sources(
        cell
        for notebook in lab.notebooks
        for index, cell in enumerate(notebook.master.cells)
        if cell.cell_type == "code" and not notebook.has_hidden_tests(index)
    )
    solution_lines = _select_solution_lines(solution_code, student_text)
    # A module that the lab imports may refer to further files.
    student_text += "".join(
        text
        for filename, text in text_by_filename.items()
        if filename.endswith(".py") and _refers_to(student_text, filename)
    )

    for filename, text in text_by_filename.items():
        is_solution_output = re.search(
            rf"\.(savefig|save|to_\w+)\(\W*{re.escape(filename)}", solution_code
        )
        is_needed = (
            (filename in released_filenames and TABLE_FILENAME.search(filename))
            or filename in lab.student_editable_files
            or LICENSE_FILENAME.search(filename)
            or _refers_to(f"{solution_code}\n{visible_code}", filename)
        )
        is_suspicious = SENSITIVE_FILENAME.search(filename) or not is_needed
        if is_solution_output or _contains_solution(text, solution_lines):
            yield (
                f"{filename} holds solutions or a rubric, and students get every file. Move it out."
            )
        elif is_suspicious and not _refers_to(student_text, filename):
            yield (
                f"{filename} could hold solutions or private data, and students get every file. "
                "Move it out or, if it is meant for them, name it in the lab's text."
            )


def select_referenced_files(files: FileMap, cells: Iterable[NotebookNode]) -> dict[str, Path]:
    """Return those of `files` that any of `cells` refers to."""
    text = _join_sources(cells)
    return {filename: path for filename, path in files.items() if _refers_to(text, filename)}


def has_staff_only_labels(content: bytes) -> bool:
    """Return whether `content` has the delimiter of a hidden region, or a rubric's label."""
    text = content.decode(errors="replace")
    return bool(REGION_DELIMITER.search(content) or RUBRIC_LABEL.search(text))


def _join_sources(cells: Iterable[NotebookNode]) -> str:
    return "\n".join(cell.source for cell in cells)


def _read_lab_texts(lab: Lab) -> tuple[str, dict[str, str]]:
    """Return the released text of the graded notebooks, and the text of each other file."""
    graded_names = {question.notebook for question in lab.questions}
    graded_texts = []
    text_by_filename = {}
    for notebook in lab.notebooks:
        text = _join_sources(notebook.released.cells)
        if notebook.name in graded_names or not graded_names:
            graded_texts.append(text)
        else:
            text_by_filename[f"{notebook.name}.ipynb"] = text
    text_by_filename |= {name: _read_searchable_text(path) for name, path in lab.files.items()}
    return "\n".join(graded_texts), text_by_filename


def _refers_to(text: str, filename: str) -> bool:
    """Return whether `text` has a link, a path or an import that leads to `filename`.

    Unless the name is sensitive, a reference to its directory or a matching pattern also counts.
    """
    path = PurePosixPath(filename)
    alternatives = [re.escape(path.name)]
    if not SENSITIVE_FILENAME.search(filename):
        for pattern in FILENAME_PATTERN.findall(text):
            if fnmatchcase(filename, TEMPLATE_FIELD.sub("*", pattern)):
                return True
        alternatives += [f"{re.escape(directory)}/" for directory in path.parts[:-1]]
        if re.search(rf"""[}}"']{re.escape(path.suffix)}["']""", text):  # as in f"{name}.csv"
            alternatives.append(rf"""["']{re.escape(path.stem)}["']""")
    if path.suffix == ".py":
        module_name = re.escape(path.parts[0].removesuffix(".py"))
        prefix = r"""(?:import (?:[\w. ]+, *)*|from |%run |import_module\(["'])"""
        alternatives.append(rf"{prefix}{module_name}\b")
    return bool(re.search(rf"(?<![\w-])(?:{'|'.join(alternatives)})", f"{text}\n{unquote(text)}"))


def _select_solution_lines(solution_code: str, student_text: str) -> set[str]:
    """Return the lines of `solution_code` that are distinctive, and that students are not given."""
    lines = {line.strip() for line in solution_code.split("\n")}
    return {
        line
        for line in lines
        if len(line) >= MIN_COPIED_LINE_LENGTH
        and not line.startswith(("import ", "from ", "#"))
        and line not in student_text
    }


def _contains_solution(text: str, solution_lines: set[str]) -> bool:
    copied_count = sum(line in text for line in solution_lines)
    majority_count = len(solution_lines) // 2 + 1  # the threshold for a very short solution
    is_copied = copied_count >= min(MIN_COPIED_LINE_COUNT, majority_count)
    return is_copied or has_staff_only_labels(text.encode())


def _read_searchable_text(path: Path) -> str:
    """Return the file's text or, for a zip file such as a .docx or .xlsx, that of its members."""
    with path.open("rb") as file:
        data = file.read(MAX_SEARCHED_BYTES)
    with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(path) as archive:
        data = b""
        for member in archive.infolist():
            with archive.open(member) as file:
                data += file.read(max(MAX_SEARCHED_BYTES - len(data), 0))
    return data.decode(errors="replace").replace('\\"', '"')  # a notebook's JSON escapes quotes
