"""A lab's whole cycle on a hub, where the instructor and each student have a Unix account."""

import os
import secrets
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from support.courses import PLAIN_ANSWERS, REPOSITORY, get_cell, make_plain_lab
from support.public_environment import create_public_environment
from support.workers import requires_root

pytestmark = [
    pytest.mark.slow,
    requires_root,
    pytest.mark.skipif(not os.environ.get("CI"), reason="it creates Unix accounts"),
]


@dataclass
class Account:
    name: str
    home: Path
    environment: dict[str, str]

    def try_command(self, *command, stdin_text=None):
        """Run `command` as this user, in their home directory, and return the process."""
        return subprocess.run(
            command,
            input=stdin_text,
            user=self.name,
            group=self.name,
            extra_groups=[],
            umask=0o022,
            cwd=self.home,
            env=self.environment | {"HOME": str(self.home), "USER": self.name},
            capture_output=True,
            encoding="utf-8",
        )

    def run_command(self, *command, stdin_text=None):
        """Run `command`, which must succeed, and return its output."""
        process = self.try_command(*command, stdin_text=stdin_text)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    def write_file(self, filename, text):
        self.run_command("mkdir", "-p", Path(filename).parent)
        self.run_command("tee", filename, stdin_text=text)

    def submit_lab(self, **source_by_cell_id):
        self.run_command("nbgrader", "fetch_assignment", "sums")
        notebook = nbformat.read(self.home / "sums/sums.ipynb", as_version=4)
        assert "SECRET" not in nbformat.writes(notebook)
        for cell_id, source in (PLAIN_ANSWERS | source_by_cell_id).items():
            get_cell(notebook, cell_id).source = source
        self.write_file("sums/sums.ipynb", nbformat.writes(notebook))
        self.run_command("nbgrader", "submit", "sums")

    def fetch_feedback(self):
        self.run_command("nbgrader", "fetch_feedback", "sums")
        (path,) = self.home.glob("sums/feedback/*/sums.html")
        return self.run_command("cat", path)


@dataclass
class Hub:
    exchange_directory: Path  # the course's directory in the exchange
    instructor: Account
    ann: Account
    bo: Account


@pytest.fixture
def hub():
    with create_public_environment() as (root, environment), ExitStack() as cleanup:
        exchange_root = root / "exchange"
        exchange_root.mkdir()
        exchange_root.chmod(0o777)

        def create_account(role, base_config=""):
            name = f"slr{role}{secrets.token_hex(3)}"
            home = root / name
            subprocess.run(["useradd", "--user-group", "-md", home, name], check=True)
            cleanup.callback(subprocess.run, ["userdel", name], check=True)
            home.chmod(0o700)
            account = Account(name, home, environment)
            config_lines = [
                base_config,
                "c = get_config()",
                "c.CourseDirectory.course_id = 'stats'",
                f"c.Exchange.root = {str(exchange_root)!r}",
            ]
            account.write_file("nbgrader_config.py", "\n".join(config_lines))
            return account

        instructor = create_account("teacher", (REPOSITORY / "nbgrader_config.py").read_text())
        yield Hub(exchange_root / "stats", instructor, create_account("ann"), create_account("bo"))


def test_each_student_fetches_only_their_own_feedback(hub):
    instructor, ann, bo = hub.instructor, hub.ann, hub.bo
    instructor.write_file("source/sums/sums.ipynb", nbformat.writes(make_plain_lab()))
    instructor.run_command("slr", "release", "sums")
    instructor.run_command("nbgrader", "release_assignment", "sums")

    ann.submit_lab(words="In Ann's own words.")
    # Bo's code is graded under the instructor's account, which may read Ann's file.
    (ann_notebook_path,) = hub.exchange_directory.glob("inbound/*/sums.ipynb")
    bo.submit_lab(mean_answer=f"open({str(ann_notebook_path)!r})\nmean = 5")
    assert instructor.try_command("cat", ann_notebook_path).returncode == 0
    assert bo.try_command("ls", hub.exchange_directory / "inbound").returncode != 0

    instructor.run_command("slr", "collect", "sums")
    instructor.run_command("slr", "grade", "sums")
    instructor.run_command("nbgrader", "release_feedback", "sums")

    ann_page = ann.fetch_feedback()
    bo_page = bo.fetch_feedback()
    assert "own words" in ann_page
    assert "own words" not in bo_page
    assert "PermissionError" not in ann_page
    assert "PermissionError" in bo_page
    assert "SECRET" not in ann_page + bo_page
    assert bo.try_command("ls", hub.exchange_directory / "feedback").returncode != 0
