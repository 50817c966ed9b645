import json
import os
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient
from support.courses import (
    PLAIN_ANSWERS,
    get_auto_scores,
    get_cell,
    get_solution_answers,
    make_plain_lab,
    run_command,
)
from support.publishing import load_repository_publication, release_without_validation

from slrhelpers.authoring.publication import load_publication, serialize_notebook
from slrhelpers.authoring.site.one_file import MAX_DATA_MB, build_one_file_notebook
from slrhelpers.course.files import write_atomically
from slrhelpers.course.lab import SETUP_CELL_TITLE
from slrhelpers.errors import UserError

# From googlecolab/backend-info.
COLAB_PYTHON = os.environ.get("COLAB_PYTHON", "3.13")
COLAB_REQUIREMENTS = (
    "ipython==7.34.0 ipykernel==6.17.1 jupyter_client==7.4.9 traitlets==5.7.1 pandas==2.2.3 "
    "numpy==2.1.3 scipy==1.16.3 matplotlib==3.10.0 seaborn==0.13.2 statsmodels==0.15.0"
)


@pytest.fixture(scope="module")
def documents():
    publication = load_repository_publication()
    return {
        document.name: document for document in [*publication.lessons, *publication.lab_notebooks]
    }


@pytest.fixture(scope="module")
def lab(documents):
    return documents["lab-03-diagnostics"]


def run_python(code, directory, *options):
    result = subprocess.run(
        [sys.executable, *options, "-"], input=code, cwd=directory, capture_output=True, text=True
    )
    return result.stdout + result.stderr


def test_notebook_is_small_and_valid_and_keeps_its_cells(documents):
    for document in documents.values():
        notebook = build_one_file_notebook(document)
        nbformat.validate(notebook)
        assert len(serialize_notebook(notebook)) < 250_000, document.name
        setup_cell, *cells = notebook.cells
        assert setup_cell.source.startswith(f"{SETUP_CELL_TITLE}\n")
        assert setup_cell.metadata == {"cellView": "form", "jupyter": {"source_hidden": True}}
        for cell, original_cell in zip(cells, document.notebook.cells, strict=True):
            assert cell.id == original_cell.id
            assert cell.metadata.get("nbgrader") == original_cell.metadata.get("nbgrader")
            assert cell.cell_type == "markdown" or cell.source == original_cell.source
            assert ".ipynb)" not in cell.source


def test_setup_cell_extracts_package_and_data_and_can_run_twice(lab, tmp_path):
    setup_source = build_one_file_notebook(lab).cells[0].source
    print_names = "print([name for name in dir() if name[1] != '_'])"
    print_package = "import slrhelpers as s, os; print(os.listdir(s.__path__[0]), s.__file__)"
    first, second, leftover_names, package = run_python(
        "\n".join([setup_source, setup_source, print_names, print_package]), tmp_path
    ).splitlines()
    assert first == second
    assert first.startswith("Ready")
    assert leftover_names == "[]"
    assert "/slrhelpers-" in package
    assert "'checks'" in package
    assert "'interactive'" not in package
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {name: path.read_bytes() for name, path in lab.files.items()}


@pytest.mark.parametrize(
    "student_path", ["flats.csv", "flats.csv/inside", "lab-03-diagnostics-data-1"]
)
def test_setup_cell_keeps_conflicting_file_and_lab_reads_its_own(lab, tmp_path, student_path):
    for name in {student_path, "kiosk.csv"}:
        write_atomically(tmp_path / name, "mine")
    setup_source = build_one_file_notebook(lab).cells[0].source
    output = run_python(
        f"{setup_source}\n{setup_source}\nprint(open('kiosk.csv').read())", tmp_path
    )
    assert output.count("A file of yours") == 1
    assert lab.files["kiosk.csv"].read_text() in output
    assert (tmp_path / student_path).read_text() == (tmp_path / "kiosk.csv").read_text() == "mine"


def test_setup_cell_names_missing_libraries(lab, tmp_path):
    workbook = replace(lab, files={"Data.XLSX": lab.files["kiosk.csv"]})
    output = run_python(build_one_file_notebook(workbook).cells[0].source, tmp_path, "-S")
    assert (
        "%pip install ipython matplotlib numpy pandas scipy seaborn statsmodels openpyxl" in output
    )


def test_too_much_data_is_refused(lab, tmp_path):
    large = tmp_path / "large.csv"
    large.write_bytes(bytes(MAX_DATA_MB * 10**6 + 1))
    with pytest.raises(UserError, match="can carry 20 MB"):
        build_one_file_notebook(replace(lab, files={"large.csv": large}))


def test_grader_accepts_notebook_and_skips_setup_cell(course_fixture):
    release_without_validation(course_fixture.write_source(make_plain_lab()))
    notebook = build_one_file_notebook(
        load_publication(course_fixture.course, ["sums"]).lab_notebooks[0]
    )
    assert get_cell(notebook, "total").metadata.tags == ["raises-exception"]  # Run All goes on
    for name, text in PLAIN_ANSWERS.items():
        get_cell(notebook, name).source = text
    course_fixture.submit("ada", notebook)
    assert sum(filter(None, get_auto_scores(course_fixture.grade()["ada"]).values())) == 7
    assert "Ready" not in nbformat.writes(course_fixture.read_autograded_notebook("ada"))


def test_attachment_becomes_a_data_url(lab):
    cell = nbformat.v4.new_markdown_cell("![plot](attachment:my%20plot.png)")
    cell.attachments = {"my plot.png": {"image/png": "UE5H\n"}}
    notebook = build_one_file_notebook(
        replace(lab, notebook=nbformat.v4.new_notebook(cells=[cell]))
    )
    assert notebook.cells[-1].source == "![plot](data:image/png;base64,UE5H)"


@pytest.mark.slow
def test_notebooks_run_alone_on_colab_libraries(documents, tmp_path, monkeypatch):
    python = str(tmp_path / "colab/bin/python")
    run_command("uv", "venv", "--no-project", "--python", COLAB_PYTHON, "colab", cwd=tmp_path)
    run_command(
        "uv",
        "pip",
        "install",
        "--compile-bytecode",
        "-p",
        python,
        *COLAB_REQUIREMENTS.split(),
        cwd=tmp_path,
    )
    kernel = {"argv": [python, "-m", "ipykernel", "-f", "{connection_file}"], "language": "python"}
    write_atomically(tmp_path / "kernels/colab/kernel.json", json.dumps(kernel))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND")
    for name, document in documents.items():
        notebook = build_one_file_notebook(document)
        answers = get_solution_answers(document.lab) if document.lab else {}
        for cell, text in answers.items():
            get_cell(notebook, cell).source = text
        directory = tmp_path / name
        directory.mkdir()
        resources = {"metadata": {"path": directory}}
        # A lab's checks are tagged to let a run go on, but its solution must raise nothing.
        options = {"kernel_name": "colab", "timeout": 120, "force_raise_errors": bool(document.lab)}
        NotebookClient(notebook, resources=resources, **options).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert [output.text for output in outputs if output.get("name") == "stderr"] == [], name
        assert any("image/png" in output.get("data", {}) for output in outputs), name
