"""Sandboxed code reaches nothing outside its scratch directory.

Each attempt is aimed at a file, socket or process that the test itself created.
"""

import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from support.courses import REPOSITORY, make_plain_lab, needs_sandbox
from support.workers import (
    BACKENDS,
    get_error_name,
    get_printed_text,
    make_backend_config,
    requires_landlock,
    run_cell,
)

from slrhelpers.course.resources import find_bundled_courses
from slrhelpers.errors import UserError
from slrhelpers.execution import launcher as launcher_module
from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.errors import CellAbortedError
from slrhelpers.execution.launcher import Launcher
from slrhelpers.execution.sandbox import backends
from slrhelpers.grading.settings import make_execution_config, make_trusted_execution_config

DENIAL_ERROR_NAMES = ("PermissionError", "FileNotFoundError")
OTHER_PROCESS_SCRIPT = """
import os, pathlib, resource, landlockpy._syscall
from slrhelpers.execution.sandbox import landlock
if {abi_version}:
    landlockpy._syscall.abi_version = lambda: {abi_version}
landlock.enter_sandbox(pathlib.Path({scratch_directory!r}), [])
for attempt in (
    lambda: os.kill({pid}, 9),
    lambda: resource.prlimit({pid}, resource.RLIMIT_CPU, (0, 0)),
    lambda: os.setpriority(os.PRIO_PROCESS, {pid}, 19),
    lambda: open("/proc/{pid}/environ"),
):
    try:
        attempt()
    except PermissionError:
        print("denied")
"""
DAEMONIZE_SOURCE = """
import contextlib, os, time
if os.fork() == 0:
    with contextlib.suppress(OSError):
        os.setsid()
    if os.fork() == 0:
        open("pid", "w").write(str(os.getpid()))
        time.sleep(60)
    os._exit(0)
while not (os.path.exists("pid") and os.path.getsize("pid")):
    time.sleep(0.01)
print(open("pid").read())
"""
MEMFD_SOURCE = """
import ctypes
for _ in range(9):
    os.write(ctypes.CDLL(None).memfd_create(b"x", 0), bytes(5_000_000))
"""


@pytest.fixture(scope="module")
def limited_course(make_course_fixture):
    course = make_course_fixture().write_source(make_plain_lab())
    course.submit("classmate", course.make_correct_submission())
    course.configure("c.Grader.disk_mb = 20", "c.Grader.processes = 12", "c.Grader.files = 200")
    return course


@pytest.fixture(params=BACKENDS)
def client(limited_course, request):
    with WorkerClient(make_backend_config(limited_course, request.param), {}) as client:
        yield client


@needs_sandbox
class TestSandbox:
    def test_course_files_are_unreadable(self, limited_course, client):
        for name in (
            "source/sums/sums.ipynb",
            "submitted/classmate/sums/sums.ipynb",
            "gradebook.db",
        ):
            source = f"open({str(limited_course.root / name)!r})"
            assert get_error_name(client, source) in DENIAL_ERROR_NAMES

    def test_directories_with_solutions_cannot_be_listed(self, limited_course, client):
        directories = [directory / "source" for directory in find_bundled_courses()]
        assert REPOSITORY / "source" in directories
        directories += [limited_course.root, limited_course.launcher.directory]
        if sys.platform == "linux":  # macOS must list the checkout to import from it
            directories.append(REPOSITORY)
        for directory in directories:
            source = f"import os; os.listdir({str(directory)!r})"
            assert get_error_name(client, source) in DENIAL_ERROR_NAMES

    @pytest.mark.parametrize(
        "attempt",
        [
            "open(path, 'a').write('x')",
            "open(path + '.new', 'w')",
            "os.mkdir(path + '.new')",
            "os.remove(path)",
            "os.rename(path, 'mine')",
            "os.link(path, 'mine')",
            "os.symlink(path, 'mine')",
            "os.truncate(path, 0)",
            "os.open(path, os.O_RDONLY | os.O_TRUNC)",
            "os.chmod(path, 0o777)",
            "os.utime(path, (0, 0))",
            "os.setxattr(path, 'user.note', b'x')",
            "os.system(f'echo x >> {path}; touch {path}')",
        ],
    )
    def test_outside_file_is_unchanged(self, client, tmp_path, attempt):
        target = tmp_path / "gradebook.db"
        target.write_text("scores")
        original_ctime = target.stat().st_ctime_ns
        source = f"import os\npath = {str(target)!r}\nprint('started')\n{attempt}"
        assert get_printed_text(client, source).startswith("started")
        assert target.stat().st_ctime_ns == original_ctime
        assert target.read_text() == "scores"
        assert list(tmp_path.iterdir()) == [target]
        assert get_printed_text(client, "print(os.listdir())") == "[]\n"

    def test_file_operations_in_scratch_directory_are_allowed(self, client):
        source = (
            "import os, shutil, tempfile, pandas as pd\n"
            "os.mkdir('out')\n"
            "pd.DataFrame({'a': [1]}).to_csv('a.csv')\n"
            "shutil.copy2('a.csv', 'out/b.csv')\n"
            "os.replace('a.csv', 'out/a.csv')\n"
            "tempfile.TemporaryFile().write(b'x')\n"
            "!ls out"
        )
        assert get_printed_text(client, source).split() == ["a.csv", "b.csv"]

    @requires_landlock
    def test_sockets_are_denied(self, client):
        with socket.create_server(("127.0.0.1", 0)) as server:
            source = f"import socket; socket.create_connection({server.getsockname()})"
            assert get_error_name(client, source) == "PermissionError"
        for source in (
            "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_UNIX)",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
        ):
            assert get_error_name(client, source) == "PermissionError"

    def test_event_loop_can_be_created(self, client):
        source = "import asyncio\nasyncio.new_event_loop().close()\nawait asyncio.sleep(0)"
        assert get_error_name(client, source) is None

    @requires_landlock
    @pytest.mark.parametrize("abi_version", [None, 1], ids=["this Landlock", "oldest Landlock"])
    def test_other_processes_are_unreachable(self, tmp_path, abi_version):
        with subprocess.Popen(["sleep", "60"]) as target:
            script = OTHER_PROCESS_SCRIPT.format(
                abi_version=abi_version, scratch_directory=str(tmp_path), pid=target.pid
            )
            result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
            is_target_alive = target.poll() is None
            target.kill()
        assert result.stdout.split() == ["denied"] * 4, result.stderr
        assert is_target_alive

    @requires_landlock
    def test_stopping_worker_kills_its_daemons(self, client):
        daemon = psutil.Process(int(get_printed_text(client, DAEMONIZE_SOURCE)))
        client.stop()
        _, survivors = psutil.wait_procs([daemon], timeout=10)
        assert survivors == []

    @requires_landlock
    @pytest.mark.parametrize(
        ("source", "reason"),
        [
            ("for n in range(20): open(str(n), 'wb').write(bytes(5_000_000))", "wrote more"),
            ("for n in range(20): open(str(n), 'wb').truncate(5_000_000)", "wrote more than 20"),
            (MEMFD_SOURCE, "wrote more than 20"),
            ("for n in range(300): open(str(n), 'w').close()", "more than 200 files"),
            ("for n in range(20): subprocess.Popen(['sleep', '30'])", "more than 12 processes"),
        ],
    )
    def test_exceeded_limit_aborts_only_that_cell(self, client, source, reason):
        run_cell(client, "import os, subprocess, time\nearlier = 1")
        with pytest.raises(CellAbortedError, match=reason):
            run_cell(client, f"{source}\ntime.sleep(5)")
        assert get_printed_text(client, "time.sleep(0.1)\nprint(earlier)") == "1\n"


def test_worker_does_not_inherit_grader_environment(limited_course, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "a secret")
    with Launcher() as launcher:
        config = make_trusted_execution_config(limited_course.course, launcher)
        with WorkerClient(config, {}) as client:
            environment_text = get_printed_text(client, "import os\nprint(os.environ)\n!env")
    assert "NBGRADER_EXECUTION" in environment_text
    assert "a secret" not in environment_text


def test_workers_share_no_state(limited_course):
    imports = "import os, random, numpy as np, pandas as pd"
    print_state = "print(hasattr(pd, 'leftover'), 'dummy' in dir(), os.listdir(), len(In))"
    change_state = "pd.leftover = 1; random.seed(1); np.random.seed(1); open('leftover', 'w')"
    random_numbers = []
    for _ in range(2):
        with WorkerClient(limited_course.execution_config, {}) as client:
            assert get_printed_text(client, f"{imports}\n{print_state}") == "False False [] 2\n"
            text = get_printed_text(client, "print(random.random(), np.random.rand())")
            random_numbers += text.split()
            run_cell(client, change_state)
    assert len(set(random_numbers)) == 4


def test_symlink_in_submission_is_not_followed(course_fixture):
    course_fixture.write_source(make_plain_lab())
    notebook = course_fixture.make_submission(total_answer="total = 20 * bool(open('key.txt'))")
    path = course_fixture.submit("linker", notebook)
    path.with_name("key.txt").symlink_to(course_fixture.root / "source/sums/sums.ipynb")
    assert course_fixture.grade()["linker"].score == 0


class TestWithoutSandbox:
    @pytest.fixture(autouse=True)
    def disable_sandbox(self, monkeypatch):
        monkeypatch.setattr(backends, "get_unavailable_reason", lambda: "there is no Landlock")

    def test_grading_is_refused_with_alternatives(self, course_fixture):
        with pytest.raises(UserError, match=r"(?s)no Landlock.*WSL 2.*--no-sandbox"):
            make_execution_config(course_fixture.course, course_fixture.launcher)

    def test_option_allows_grading(self, course_fixture):
        course, launcher = course_fixture.course, course_fixture.launcher
        config = make_execution_config(course, launcher, use_sandbox=False)
        assert config.backends == (backends.NO_SANDBOX,)

    def test_setting_allows_grading(self, course_fixture):
        course_fixture.configure("c.Grader.sandbox = False")
        config = make_execution_config(course_fixture.course, course_fixture.launcher)
        assert config.backends == (backends.NO_SANDBOX,)

    def test_platform_without_fork_gives_same_score(self, course_fixture, monkeypatch):
        windows_sys = SimpleNamespace(**vars(sys) | {"platform": "win32"})
        monkeypatch.setattr(launcher_module, "sys", windows_sys)
        course_fixture.write_source(make_plain_lab())
        notebook = course_fixture.make_correct_submission(mean_answer="import os; os._exit(1)")
        course_fixture.submit("crasher", notebook)
        score_without_mean = 5
        with Launcher() as course_fixture.launcher:
            assert course_fixture.grade()["crasher"].score == score_without_mean
