"""A lesson or a lab as one notebook, whose setup cell embeds the package and the data."""

import base64
import inspect
import io
import lzma
import re
import zipfile
from collections.abc import Mapping
from functools import cache
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.utils import compute_checksum, is_solution

from slrhelpers.authoring.publication import Document, clear_outputs
from slrhelpers.authoring.site import setup_cell
from slrhelpers.authoring.site.cells import is_source_hidden, make_image_url
from slrhelpers.course.files import FileMap
from slrhelpers.course.lab import SETUP_CELL_TITLE
from slrhelpers.course.resources import (
    get_required_libraries,
    list_student_package_files,
    read_license,
)
from slrhelpers.errors import UserError

MAX_DATA_MB = 20
# The large subpackages. Each is embedded only if the notebook's code matches its pattern.
OPTIONAL_SUBPACKAGES = {"checks": r"\bchecks?\b", "interactive": r"\binteractive\b"}
GENERIC_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def build_one_file_notebook(document: Document) -> NotebookNode:
    notebook = clear_outputs(document.rewrite_links({}))
    notebook.metadata.kernelspec = GENERIC_KERNELSPEC
    first_cell = new_code_cell(_build_setup_source(document), id="slrhelpers-set-up")
    first_cell.metadata.jupyter = {"source_hidden": True}
    if notebook.nbformat_minor < 5:
        del first_cell["id"]
    notebook.cells.insert(0, first_cell)
    for cell in notebook.cells:
        if cell.cell_type == "code" and is_source_hidden(cell):
            cell.metadata.cellView = "form"  # Colab's metadata for a hidden source
        elif cell.get("attachments") and not is_solution(cell):
            _inline_attachments(cell)
    return notebook


def _inline_attachments(cell: NotebookNode) -> None:
    """Colab does not render `attachment:` URLs, but it renders data URLs."""
    for name, mime_bundle in list(cell.attachments.items()):
        if image_url := make_image_url(mime_bundle):
            reference = rf"attachment:(?:{re.escape(name)}|{re.escape(quote(name))})(?![\w.-])"
            cell.source = re.sub(reference, image_url, cell.source)
            del cell.attachments[name]
    if "checksum" in cell.metadata.get("nbgrader", {}):
        cell.metadata.nbgrader.checksum = compute_checksum(cell)


def _build_setup_source(document: Document) -> str:
    code = "\n".join(cell.source for cell in document.notebook.cells if cell.cell_type == "code")
    unused = frozenset(
        name for name, pattern in OPTIONAL_SUBPACKAGES.items() if not re.search(pattern, code)
    )
    _validate_data_size(document.name, document.files)
    data = _encode_archive({name: path.read_bytes() for name, path in document.files.items()})
    libraries = get_required_libraries(document.files)
    # A traceback shows the lines around the call, so the long lines are kept far from it.
    # The grader recognizes each of these statements by the _slr_ prefix.
    return (
        f"{SETUP_CELL_TITLE}\n"
        f'_slr_package = "{_encode_package(unused)}"\n'
        f'_slr_data = "{data}"\n\n\n'
        f"{inspect.getsource(setup_cell._slr_set_up)}\n\n"
        f"_slr_set_up(_slr_package, _slr_data, {libraries!r}, {document.name!r})\n"
        "del _slr_set_up, _slr_package, _slr_data"
    )


def _validate_data_size(document_name: str, files: FileMap) -> None:
    size_mb = sum(path.stat().st_size for path in files.values()) / 1e6
    if size_mb > MAX_DATA_MB:
        raise UserError(
            f"{document_name} has {size_mb:.0f} MB of files, and one notebook can carry "
            f"{MAX_DATA_MB} MB. Make them smaller, or leave it off the site and give it out with "
            "`slr handout`."
        )


@cache
def _encode_package(excluded_subpackages: frozenset[str]) -> str:
    files = {
        f"slrhelpers/{name}": path.read_bytes()
        for name, path in list_student_package_files().items()
        if name.split("/")[0] not in excluded_subpackages
    }
    return _encode_archive(files | {"LICENSE": read_license()})


def _encode_archive(files: Mapping[str, bytes]) -> str:
    """Compress an uncompressed zip as a whole, which is smaller than compressing each member."""
    zip_file = io.BytesIO()
    with zipfile.ZipFile(zip_file, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return base64.b64encode(lzma.compress(zip_file.getvalue())).decode()
