"""Root in a container without Landlock. Each attempt is aimed at something the test created."""

import shutil
import socket

import pytest
from nbformat.v4 import new_code_cell
from support.courses import insert_cell_after, make_plain_lab
from support.public_environment import simulate_container_without_landlock
from support.workers import requires_root

pytestmark = [pytest.mark.slow, requires_root]
FULL_AUTO_SCORE = 7


@pytest.fixture(scope="module")
def container():
    with simulate_container_without_landlock() as root_and_runner:
        yield root_and_runner


def move_course(course_fixture, destination, mode):
    course_fixture.root = shutil.copytree(course_fixture.root, destination)
    course_fixture.root.chmod(mode)
    course_fixture.write_source(make_plain_lab()).configure("c.Grader.processes = 12")


def test_world_readable_course_is_refused(course_fixture, container):
    root, run_in_container = container
    move_course(course_fixture, root / "public-course", 0o755)
    course_fixture.submit("ann", course_fixture.make_correct_submission())
    result = run_in_container("slr", "grade", "sums", cwd=course_fixture.root)
    assert result.returncode == 1
    expected_reason = f"unprivileged user: it can read {course_fixture.root}"
    assert expected_reason in " ".join(result.stderr.split())


def test_code_is_sandboxed_in_private_course(course_fixture, container):
    root, run_in_container = container
    move_course(course_fixture, root / "private-course", 0o700)
    outside_path = root / "readable.txt"
    outside_path.write_text("unchanged")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        expected_errors = {
            f"open({str(course_fixture.root / 'source/sums/sums.ipynb')!r})": "PermissionError",
            f"os.open({str(outside_path)!r}, os.O_WRONLY)": "PermissionError",
            f"os.symlink({str(outside_path)!r}, 'link')": "PermissionError",
            f"socket.create_connection({listener.getsockname()})": "PermissionError",
            "os.kill(os.getppid(), 0)": "PermissionError",
            "os.setuid(0)": "PermissionError",
            "os.setsid()": "PermissionError",
            "os.listdir('../..')": "PermissionError",
            "os.umask(0); open('new', 'w'); assert os.stat('new').st_mode & 0o77 == 0": None,
            "with multiprocessing.Pool() as pool: assert pool.map(abs, [-1]) == [1]": None,
            "[subprocess.Popen(['sleep', '9']) for _ in range(20)]; time.sleep(5)": "CellStopped",
        }
        notebook = course_fixture.make_correct_submission()
        imports = "import multiprocessing, os, socket, subprocess, time"
        insert_cell_after(notebook, "setup", new_code_cell(imports))
        notebook.cells += map(new_code_cell, expected_errors)
        course_fixture.submit("ann", notebook)
        result = run_in_container("slr", "grade", "sums", cwd=course_fixture.root)

    assert result.returncode == 0, result.stderr
    assert course_fixture.load_grades()["ann"].score == FULL_AUTO_SCORE
    errors = {
        cell.source: next((output.ename for output in cell.outputs if "ename" in output), None)
        for cell in course_fixture.read_autograded_notebook("ann").cells
        if cell.source in expected_errors
    }
    assert errors == expected_errors
    assert outside_path.read_text() == "unchanged"
