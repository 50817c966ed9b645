"""`slr demo`, from this checkout and from an installed wheel."""

import os

import pytest
from support.courses import REPOSITORY, run_command
from support.marking import read_sheet_records
from typer.testing import CliRunner

from slrhelpers import demo
from slrhelpers.cli import app
from slrhelpers.errors import UserError
from slrhelpers.execution.sandbox import backends

# Out of 32. A wrong slope costs 2, and the two predictions that follow from it keep half.
EXPECTED_SCORES = {
    "allright-101": "32",
    "blank-102": "0",
    "late-103": "32",
    "rounded-104": "32",
    "messy-105": "32",
    "droppedrows-106": "31",
    "swappedaxes-107": "28.5",
    "gaver-108": "30",
    "twoslips-109": "26.5",
    "percentage-110": "30",
    "nointercept-111": "30",
    "causal-112": "27",
    "wrongfile-113": "",
}


def read_scores(directory):
    return {row["student_id"]: row["score"] for row in read_sheet_records(directory / "scores.csv")}


def install_wheel(directory):
    """Build the wheel, install it below `directory`, and return the prefix."""
    prefix = directory / "prefix"
    run_command("python", "-m", "build", "--no-isolation", "-o", ".", REPOSITORY, cwd=directory)
    (wheel,) = directory.glob("*.whl")
    options = ("--no-deps", "--no-index", "--ignore-installed", "--prefix", prefix)
    run_command("python", "-m", "pip", "install", *options, wheel, cwd=directory)
    return prefix


@pytest.mark.slow
def test_demo_runs_from_a_wheel_at_a_path_with_special_characters(tmp_path):
    prefix = install_wheel(tmp_path)
    (prefix / "share/slrhelpers/notebooks/from-the-wheel.txt").touch()
    (package_directory,) = prefix.glob("**/site-packages/slrhelpers")
    environment = {**os.environ, "PYTHONPATH": str(package_directory.parent)}
    working_directory = tmp_path / "Régression été? [2030] 100%"
    working_directory.mkdir()

    output = run_command("slr", "demo", cwd=working_directory, env=environment).stdout

    demo_directory = working_directory / "demo"
    assert (demo_directory / "notebooks/from-the-wheel.txt").exists()
    assert read_scores(demo_directory) == EXPECTED_SCORES
    points_possible, *uploaded_scores = [
        row["ae-14 (7001)"] for row in read_sheet_records(demo_directory / "upload.csv")
    ]
    assert points_possible == "32"
    assert uploaded_scores == [score for score in EXPECTED_SCORES.values() if score]
    _, _, path_list = output.partition("Open these:")
    listed_paths = [line.split()[-1] for line in path_list.strip().splitlines()]
    assert listed_paths[-1].endswith("report.html")
    assert all((working_directory / path).exists() for path in listed_paths)


@pytest.fixture
def earlier_demo(tmp_path):
    demo.create_demo_course(tmp_path / "demo")
    demo.write_manifest(tmp_path / "demo")
    return tmp_path / "demo"


@pytest.mark.slow
def test_demo_replaces_an_earlier_one_and_needs_no_sandbox(earlier_demo, monkeypatch):
    monkeypatch.setattr(backends, "get_unavailable_reason", lambda: "it needs Linux")
    result = CliRunner().invoke(app, ["demo", str(earlier_demo)], catch_exceptions=False)
    assert "$ slr grade ae-14 --no-sandbox" in result.output
    assert read_scores(earlier_demo) == EXPECTED_SCORES


def test_edited_demo_is_never_replaced(earlier_demo):
    (earlier_demo / "source/notes.txt").write_text("mine")
    for _ in range(2):  # the first refusal must not record the edit as the demo's own
        with pytest.raises(UserError, match="files that the demo did not make"):
            CliRunner().invoke(app, ["demo", str(earlier_demo)], catch_exceptions=False)
    assert (earlier_demo / "source/notes.txt").read_text() == "mine"


def test_interrupted_demo_is_moved_aside(tmp_path):
    demo.create_demo_course(tmp_path / "demo")
    backup_directory = demo.move_interrupted_demo(tmp_path / "demo")
    assert backup_directory == tmp_path / "demo-interrupted-1"
    assert list(tmp_path.iterdir()) == [backup_directory]
