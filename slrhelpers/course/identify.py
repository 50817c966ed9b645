"""Parsing submitted cells, and identifying a notebook by its contents, as students rename files."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from slrhelpers.course.course import Course
from slrhelpers.course.lab import Lab

MIN_SIMILARITY = 0.4  # the fraction of a lab notebook's features that a copy of it must have
# Everything that reading arbitrary JSON as a notebook can raise.
NOTEBOOK_PARSE_ERRORS = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()]*)\)")  # the groups are the text and the URL
REFERENCE_LINK = re.compile(r"!?\[([^\[\]]*)\]\[[^\[\]]*\]")
HTML_URL_ATTRIBUTE = re.compile(r"""(?:href|src) *= *(?:"[^"]*"|'[^']*'|[^\s>]+)""")

NotebookKey = tuple[str, str]  # a lab's name and a notebook's name
Feature = tuple[str, str]  # ("id", a grade_id) or ("source", a normalized source)


@dataclass(frozen=True)
class SubmittedCell:
    cell_type: str
    source: str
    grade_id: str = ""
    cell_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)
    nbgrader_metadata: Any = None  # not validated
    saved_outputs: Any = None  # not validated
    was_executed: bool = False  # it has an execution count

    @cached_property
    def normalized_source(self) -> str:
        return normalize_source(self.source, self.cell_type)

    @property
    def has_valid_checksum(self) -> bool:
        """Whether the cell still matches the checksum that nbgrader stored when it was released."""
        with suppress(*NOTEBOOK_PARSE_ERRORS):
            stored_checksum = self.nbgrader_metadata["checksum"]
            cell = {
                "cell_type": self.cell_type,
                "source": self.source,
                "metadata": {"nbgrader": self.nbgrader_metadata},
            }
            return bool(stored_checksum == compute_checksum(from_dict(cell)))
        return False


def normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


def normalize_source(source: str, cell_type: str) -> str:
    """Return `source` with whitespace collapsed and, in Markdown, without the URLs of links.

    The site, the handout and the exchange each rewrite the URLs in a lab's links.
    """
    if cell_type == "markdown":
        source = MARKDOWN_LINK.sub(r"\1", source)
        source = REFERENCE_LINK.sub(r"\1", source)
        source = HTML_URL_ATTRIBUTE.sub("", source)
    return normalize_whitespace(source)


def parse_cell(cell: dict[str, Any]) -> SubmittedCell:
    """Convert a cell's JSON to a SubmittedCell. It may raise any of NOTEBOOK_PARSE_ERRORS."""
    metadata = cell.get("metadata") or {}
    source = "".join(cell.get("source") or "")
    source = source.encode(errors="replace").decode()  # JSON allows unpaired surrogates
    return SubmittedCell(
        cell_type=cell["cell_type"] if cell["cell_type"] in ("code", "markdown") else "raw",
        source=source.replace("\r\n", "\n"),
        grade_id=str((metadata.get("nbgrader") or {}).get("grade_id") or ""),
        cell_id=str(cell.get("id") or metadata.get("id") or ""),  # Colab keeps it in the metadata
        attachments=dict(cell.get("attachments") or {}),
        nbgrader_metadata=metadata.get("nbgrader"),
        saved_outputs=cell.get("outputs"),
        was_executed=cell.get("execution_count") is not None,
    )


def read_notebook_cells(path: Path) -> list[SubmittedCell]:
    """Return the cells of the notebook at `path`, or an empty list if it is not a notebook."""
    try:
        return [parse_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except NOTEBOOK_PARSE_ERRORS:
        return []


def _extract_features(cells: Iterable[SubmittedCell]) -> frozenset[Feature]:
    features = set()
    for cell in cells:
        if cell.grade_id:
            features.add(("id", cell.grade_id))
        if cell.normalized_source:
            features.add(("source", cell.normalized_source))
    return frozenset(features)


class NotebookIdentifier:
    """Compares a notebook with every lab notebook of `course`. `lab` wins a tie."""

    def __init__(self, course: Course, lab: Lab) -> None:
        self._lab = lab
        self._features_by_notebook: dict[NotebookKey, frozenset[Feature]] = {}
        for notebook in lab.notebooks:
            features = _extract_features(map(parse_cell, notebook.released.cells))
            self._features_by_notebook[lab.name, notebook.name] = features
        for other_lab_name in set(course.list_labs()) - {lab.name}:
            directory = course.get_release_directory(other_lab_name)
            if not directory.exists():
                directory = course.get_source_directory(other_lab_name)
            for path in directory.glob("*.ipynb"):
                features = _extract_features(read_notebook_cells(path))
                self._features_by_notebook[other_lab_name, path.stem] = features

    def identify(self, filename: str, cells: Iterable[SubmittedCell]) -> NotebookKey | None:
        """Return the lab and the notebook that `cells` are a copy of, or None."""
        features = _extract_features(cells)
        feature_kinds = {kind for kind, _ in features}
        stem = PurePath(filename).stem.casefold()

        def rank_candidate(key: NotebookKey) -> tuple[float, bool, bool]:
            lab_name, notebook_name = key
            # A copy that has lost all of its metadata is compared by its sources alone.
            expected_features = {
                feature
                for feature in self._features_by_notebook[key]
                if feature[0] in feature_kinds
            }
            expected_count = len(expected_features)
            has_same_name = notebook_name.casefold() == stem
            if has_same_name:  # it is then accepted even if most of its cells were deleted
                expected_count = min(expected_count, len(features))
            similarity = len(features & expected_features) / max(expected_count, 1)
            return similarity, has_same_name, lab_name == self._lab.name

        best_key = max(sorted(self._features_by_notebook), key=rank_candidate)
        similarity, _, _ = rank_candidate(best_key)
        return best_key if similarity >= MIN_SIMILARITY else None

    def match_notebook_names(self, directory: Path) -> dict[str, str]:
        """Map the stem of each notebook directly in `directory` to the lab's notebook that it is.

        nbgrader's exchange delivers a feedback page only under the name of a submitted notebook.
        """
        paths = {path.stem: path for path in directory.glob("*.ipynb") if not path.is_symlink()}
        lab_notebook_names = {notebook.name for notebook in self._lab.notebooks}
        matches = {name: name for name in lab_notebook_names & paths.keys()}
        unmatched_keys = {(self._lab.name, name) for name in lab_notebook_names - paths.keys()}
        if unmatched_keys:
            for stem in sorted(paths.keys() - lab_notebook_names):
                key = self.identify(paths[stem].name, read_notebook_cells(paths[stem]))
                if key and key in unmatched_keys:
                    matches[stem] = key[1]
        return matches
