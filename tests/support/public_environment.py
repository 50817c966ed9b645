"""A copy of this Python environment that any account can run, since root's often is not one."""

import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

from slrhelpers.course.resources import PACKAGE_DIRECTORY

MODULES_BY_PROGRAM = {
    "slr": "slrhelpers.cli",
    "nbgrader": "nbgrader.apps.nbgraderapp",
    "alembic": "alembic.config",
}
CONTAINER_BOUNDING_SET = "-sys_admin,-sys_ptrace,-sys_nice,-sys_resource,-dac_read_search"


@contextmanager
def create_public_environment():
    """Yield a world-readable directory that holds a `venv`, and the variables to run it with."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        root.chmod(0o755)
        base_prefix = _ensure_public(Path(sys.base_prefix), root / "python")
        libraries = _ensure_public(Path(sysconfig.get_path("purelib")), root / "libraries")
        environment = {
            "PATH": f"{root}/venv/bin:{os.defpath}",
            "LD_LIBRARY_PATH": f"{base_prefix}/lib",
        }
        python = base_prefix / "bin" / f"python{sysconfig.get_python_version()}"
        command = [python, "-m", "venv", "--without-pip", root / "venv"]
        subprocess.run(command, env=environment, check=True)
        site_packages = _find_site_packages(root)
        (site_packages / "libraries.pth").write_text(str(libraries))
        shutil.copytree(PACKAGE_DIRECTORY, site_packages / "slrhelpers")
        for program, module in MODULES_BY_PROGRAM.items():
            script = root / "venv/bin" / program
            script.write_text(f"#!{root}/venv/bin/python\nfrom {module} import main\nmain()\n")
            script.chmod(0o755)
        yield root, environment


@contextmanager
def simulate_container_without_landlock():
    """Yield a public environment, and a function that runs commands as a container's root."""
    with create_public_environment() as (root, environment):
        patch = "import landlockpy._syscall as calls; calls.abi_version = lambda: 0\n"
        (_find_site_packages(root) / "no_landlock.pth").write_text(patch)

        def run_in_container(*command, cwd):
            return subprocess.run(
                ["setpriv", f"--bounding-set={CONTAINER_BOUNDING_SET}", *command],
                cwd=cwd,
                env=environment,
                capture_output=True,
                encoding="utf-8",
            )

        yield root, run_in_container


def _ensure_public(directory, copy_path):
    """Return `directory` if any account can enter it, and else a copy of it at `copy_path`."""
    if all(path.stat().st_mode & stat.S_IXOTH for path in (directory, *directory.parents)):
        return directory
    can_hard_link = directory.stat().st_dev == copy_path.parent.stat().st_dev
    subprocess.run(["cp", "-al" if can_hard_link else "-a", directory, copy_path], check=True)
    return copy_path


def _find_site_packages(root):
    (path,) = root.glob("venv/lib/*/site-packages")
    return path
