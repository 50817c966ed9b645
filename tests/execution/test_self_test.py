"""No code runs until its worker has passed the self-test, on targets that the grader created."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support.courses import make_plain_lab, needs_sandbox
from support.workers import get_error_name, make_backend_config, requires_landlock, run_cell

from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.sandbox import backends, readable_paths, seatbelt, self_test
from slrhelpers.execution.sandbox.backends import SandboxUnavailableError
from slrhelpers.grading.settings import make_execution_config

INEFFECTIVE_BACKEND = "ineffective"  # no module has this name, so it restricts nothing
# Takes sandbox-exec's arguments, and makes Landlock enforce the paths among them.
FAKE_SANDBOX_EXEC = """#!{python}
import os, pathlib, sys
from slrhelpers.execution.sandbox import landlock, readable_paths
separator_index = sys.argv.index("--")
parameters = dict(argument[2:].split("=", 1) for argument in sys.argv[3:separator_index])
assert all(f'(param "{{name}}")' in sys.argv[2] for name in parameters)
subpaths = [pathlib.Path(path) for name, path in parameters.items() if "subpath" in name]
readable_paths.list_readable_paths = lambda private_paths: subpaths
landlock.enter_sandbox(pathlib.Path(parameters["SCRATCH"]), [])
os.execv(sys.argv[separator_index + 1], sys.argv[separator_index + 1 :])
"""


def test_process_without_sandbox_violates_every_rule(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/data.csv").symlink_to("nowhere")
    exchange_directory = tmp_path / "exchange"
    exchange_directory.mkdir()
    with self_test.create_targets(tmp_path) as targets:
        violations = set(self_test.find_violations(tmp_path, [exchange_directory], targets))
    assert violations >= {
        f"it can't read {tmp_path / 'work/data.csv'}",
        f"it can read {exchange_directory}",
        "it can read a file outside its directory",
        "it can change a file outside its directory",
        "it can make a hard link",
        "it can make a symbolic link",
        "it can reach the network",
        "it can signal the grader",
    }


def test_ineffective_backend_is_refused_before_code_runs(course_fixture, tmp_path):
    config = replace(course_fixture.execution_config, backends=(INEFFECTIVE_BACKEND,))
    with (
        WorkerClient(config, {}) as client,
        pytest.raises(SandboxUnavailableError, match="ineffective: it can"),
    ):
        run_cell(client, f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@needs_sandbox
def test_next_backend_is_used_after_failed_self_test(course_fixture):
    config = make_execution_config(course_fixture.course, course_fixture.launcher)
    config = replace(config, backends=(INEFFECTIVE_BACKEND, *config.backends))
    with WorkerClient(config, {}) as client:
        source = f"open({str(course_fixture.root / 'gradebook.db')!r})"
        assert get_error_name(client, source) == "PermissionError"


@requires_landlock
def test_backend_that_hides_a_library_is_refused(course_fixture):
    json_directory = Path(os.__file__).with_name("json")
    course_fixture.configure(f"c.Exchange.root = {str(json_directory)!r}")
    with (
        WorkerClient(make_backend_config(course_fixture, "Landlock"), {}) as client,
        pytest.raises(SandboxUnavailableError, match=r"Landlock: it can't read .*json"),
    ):
        run_cell(client, "1")


@needs_sandbox
def test_target_of_linked_course_directory_is_private(course_fixture, tmp_path):
    (course_fixture.root / "submitted").symlink_to(tmp_path)
    assert tmp_path.resolve() in course_fixture.execution_config.private_paths


@needs_sandbox
def test_installed_directory_that_holds_exchange_is_unreadable(course_fixture):
    shared_directory = Path(sys.prefix).resolve() / "share/jupyter"
    course_fixture.configure(f"c.ExchangeCollect.root = {str(shared_directory / 'exchange')!r}")
    private_paths = course_fixture.execution_config.private_paths
    assert shared_directory in readable_paths.list_readable_paths([])
    assert shared_directory not in readable_paths.list_readable_paths(private_paths)


@requires_landlock
class TestSeatbeltBackend:
    """A fake sandbox-exec tests all but the profile, which needs a Mac."""

    @pytest.fixture
    def program_path(self, tmp_path, monkeypatch):
        monkeypatch.setattr(backends, "BACKENDS", {"sandbox-exec": seatbelt})
        monkeypatch.setattr(seatbelt, "PROGRAM", tmp_path / "sandbox-exec")
        seatbelt.PROGRAM.touch(0o700)
        return seatbelt.PROGRAM

    def test_solutions_are_unreadable(self, course_fixture, program_path, tmp_path, monkeypatch):
        program_path.write_text(FAKE_SANDBOX_EXEC.format(python=sys.executable))
        # Landlock cannot allow listing a single directory, so the package gets one to itself.
        site_directory = tmp_path / "site"
        site_directory.mkdir()
        (site_directory / "slrhelpers").symlink_to(sys.modules["slrhelpers"].__path__[0])
        monkeypatch.setenv("PYTHONPATH", str(site_directory))
        monkeypatch.setitem(readable_paths.find_installed_paths(), site_directory, site_directory)
        course_fixture.write_source(make_plain_lab())
        solution_path = str(course_fixture.root / "source/sums/sums.ipynb")
        answer = f"open({solution_path!r})\nmean = 5"
        course_fixture.submit("reader", course_fixture.make_correct_submission(mean_answer=answer))
        score_without_mean = 5
        assert course_fixture.grade()["reader"].score == score_without_mean

    def test_rejected_profile_is_refused(self, course_fixture, program_path):
        program_path.write_text("#!/bin/sh\nexit 65")
        config = make_execution_config(course_fixture.course, course_fixture.launcher)
        with (
            WorkerClient(config, {}) as client,
            pytest.raises(SandboxUnavailableError, match="sandbox-exec: its process did not"),
        ):
            run_cell(client, "1")
