"""The autograder bundle, run on a local copy of Gradescope's directories."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest
from support.courses import get_cell, make_plain_lab, needs_sandbox
from support.marking import run_slr, to_bytes
from support.public_environment import simulate_container_without_landlock
from support.workers import requires_root

from slrhelpers.errors import UserError
from slrhelpers.gradescope import autograder, bundle

pytestmark = needs_sandbox
SCORES_WITHOUT_MEAN = [("The total", 1, 1), ("The mean", 0, 2), ("A function", 4, 4)]


@pytest.fixture(scope="module")
def course(make_course_fixture):
    course = make_course_fixture().write_source(make_plain_lab())
    assert "worth 7 autograder points" in run_slr(course, "gradescope", "sums")
    return course


def read_bundle_file(course, name):
    with zipfile.ZipFile(course.root / "sums-gradescope.zip") as archive:
        return archive.read(name).decode()


def install_bundle(course, root, file_name, content, venv_path=sys.prefix):
    """Lay out `root` as Gradescope does, with one submitted file."""
    shutil.unpack_archive(course.root / "sums-gradescope.zip", root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "source/.venv").symlink_to(venv_path)  # in place of the one that setup.sh builds
    (root / "submission").mkdir()
    (root / "submission" / file_name).write_bytes(to_bytes(content))
    users = [{"email": "simulated@example.org", "id": 1, "name": "Simulated"}]
    (root / "submission_metadata.json").write_text(json.dumps({"users": users}))


def run_autograder(root):
    """Return the output that only staff see, and the results."""
    environment = os.environ | {"PYTHONPATH": str(root / "source/package")}
    command = ["bash", root / "run_autograder"]
    process = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    return process.stdout + process.stderr, read_results(root)


def read_results(root):
    results = json.loads((root / "results/results.json").read_bytes())
    assert all("score" in test and test["visibility"] != "hidden" for test in results["tests"])
    assert "score" not in results
    return results


def list_scores(results):
    return [(test["name"], test["score"], test["max_score"]) for test in results["tests"]]


def test_scripts_are_executable(course):
    with zipfile.ZipFile(course.root / "sums-gradescope.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            mode = archive.getinfo(name).external_attr >> 16
            assert mode & 0o111


def test_libraries_are_pinned_to_installed_versions(course):
    pins = read_bundle_file(course, "constraints.txt").splitlines()
    for name in ("ipykernel", "matplotlib", "numpy", "pandas", "polars", "scikit-learn"):
        assert f"{name}=={version(name)}" in pins
    assert not any(pin.startswith("slrhelpers") for pin in pins)


def test_requirements_include_lab_imports_and_extra_modules(course_fixture):
    lab = make_plain_lab()
    get_cell(lab, "setup").source += "\nfrom sklearn.linear_model import LinearRegression"
    run_slr(course_fixture.write_source(lab), "gradescope", "sums", "--with", "pytest")
    requirements = read_bundle_file(course_fixture, "requirements.txt").split()
    assert requirements == ["./package", "pytest", "scikit-learn"]


def test_uninstalled_extra_module_is_refused(course):
    with pytest.raises(UserError, match="provides the module 'slr_absent'"):
        run_slr(course, "gradescope", "sums", "--with", "slr_absent", "-o", "other.zip")


def test_config_keeps_editable_files_and_waived_modules(course_fixture):
    course_fixture.configure("c.Autograde.exclude_overwriting = {'sums': ['work.py']}")
    run_slr(course_fixture.write_source(make_plain_lab()), "gradescope", "sums", "--without", "imp")
    lines = read_bundle_file(course_fixture, "course/nbgrader_config.py").splitlines()
    assert "c.Autograde.exclude_overwriting = {'sums': ['work.py']}" in lines
    assert "c.Grader.without = ['imp']" in lines


def test_submission_is_scored_without_access_to_solutions(course, tmp_path):
    solution_path = str(tmp_path / "source/course/source/sums/sums.ipynb")
    answer = f"mean = 4\nopen({solution_path!r})\nmean = 5"
    notebook = course.make_correct_submission(mean_answer=answer)
    install_bundle(course, tmp_path, "sums (1).ipynb", notebook)
    staff_output, results = run_autograder(tmp_path)
    assert list_scores(results) == SCORES_WITHOUT_MEAN
    assert "sums (1).ipynb" in staff_output
    assert "SECRET" not in json.dumps(results)


@pytest.mark.slow
def test_unusable_submission_gets_cause_and_no_score(course, tmp_path):
    install_bundle(course, tmp_path, "sums. Final.pdf", b"%PDF")
    _, results = run_autograder(tmp_path)
    assert results["tests"] == []
    assert "no notebook, only: sums. Final.pdf. Fix that and submit" in results["output"]


def test_autograder_failure_gives_no_score_and_says_so(course, tmp_path):
    install_bundle(course, tmp_path, "sums.ipynb", course.make_correct_submission())
    (tmp_path / "source/package/slrhelpers/__init__.py").write_text("raise ImportError('broken')")
    staff_output, results = run_autograder(tmp_path)
    assert results["tests"] == []
    assert "not your fault" in results["output"]
    assert "broken" in staff_output


@pytest.mark.slow
def test_results_are_written_before_gradescope_timeout(course_fixture, tmp_path, monkeypatch):
    timeout_minutes = 2
    monkeypatch.setattr(bundle, "STOP_MARGIN_SECONDS", 60 * timeout_minutes - 1)
    course_fixture.write_source(make_plain_lab())
    run_slr(course_fixture, "gradescope", "sums", "--timeout", timeout_minutes)
    notebook = course_fixture.make_correct_submission(mean_answer="import time; time.sleep(1000)")
    install_bundle(course_fixture, tmp_path, "sums.ipynb", notebook)
    _, results = run_autograder(tmp_path)
    assert results["tests"] == []
    assert "did not finish before the autograder's timeout" in results["output"]


@pytest.mark.parametrize(
    ("container_limit", "expected_mb"),
    [("max\n", 568), (2**63 - 4096, 568), (3 * 2**29, 1336), (2**33, 2048)],
)
def test_memory_limit_fits_container(tmp_path, monkeypatch, container_limit, expected_mb):
    (tmp_path / "limit").write_text(str(container_limit))
    monkeypatch.setattr(autograder, "MEMORY_LIMIT_PATHS", [tmp_path / "absent", tmp_path / "limit"])
    assert autograder.compute_memory_limit_mb() == expected_mb


@pytest.mark.slow
@requires_root
def test_submission_is_sandboxed_in_container_without_landlock(course):
    with simulate_container_without_landlock() as (root, run_in_container):
        private_paths = [
            str(root / "source/course/source/sums/sums.ipynb"),
            str(root / "results/results.json"),
            str(root / "submission_metadata.json"),
        ]
        is_readable = f"any(os.access(path, os.R_OK) for path in {private_paths})"
        notebook = course.make_correct_submission(
            total_answer=f"import os\ntotal = 0 if {is_readable} else 20",
            mean_answer="too_large = bytearray(600 * 2**20)\nmean = 5",
        )
        install_bundle(course, root, "sums.ipynb", notebook, venv_path=root / "venv")
        process = run_in_container("bash", "run_autograder", cwd=root)
        assert list_scores(read_results(root)) == SCORES_WITHOUT_MEAN, process.stderr
