"""Writes the zip file that sets up Gradescope to run the `autograder`."""

from collections.abc import Collection
from pathlib import Path
from platform import python_version_tuple

import nbformat

from slrhelpers.course.course import Course
from slrhelpers.course.files import write_zip
from slrhelpers.course.lab import Lab
from slrhelpers.course.resources import build_installable_package
from slrhelpers.gradescope.autograder import format_results
from slrhelpers.gradescope.requirements import format_constraints, format_requirements
from slrhelpers.grading.settings import read_limits, read_waived_modules

# How long before Gradescope's timeout, which scores 0, grading stops and the process is killed.
STOP_MARGIN_SECONDS = 60
KILL_MARGIN_SECONDS = 15
AUTOGRADER_ERROR_MESSAGE = (
    "Your work was received, but the autograder could not grade it. This is not your fault, and "
    "any score shown here is not your grade. Please tell your instructor."
)
SETUP_SCRIPT = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# Students' code may run as another user, who must be able to read Python.
umask 022
chmod a+rx . ..
export UV_PYTHON_INSTALL_DIR="$PWD/.python"
apt-get update
apt-get install -y libseccomp2 python3-pip
# uv downloads this version of Python if the base image lacks it.
python3 -m pip install --target .uv uv
.uv/bin/uv venv --python {python_version} .venv
.uv/bin/uv pip install --python .venv --compile-bytecode -r requirements.txt -c constraints.txt
.venv/bin/python -c "import matplotlib.pyplot" # builds the font cache once, not per submission
"""
RUN_SCRIPT = """\
#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/submission" ] || root="$(dirname "$root")"
mkdir -p "$root/results"
cp "$root/source/not_graded.json" "$root/results/results.json"
export PATH="$root/source/.venv/bin:$PATH"
exec timeout --signal=KILL {kill_seconds} \\
    python3 -P -m slrhelpers.gradescope.autograder "$root" {sandbox_mode} {stop_seconds}
"""


def write_autograder(
    course: Course,
    lab: Lab,
    output_path: Path,
    *,
    timeout_minutes: int,
    requires_sandbox: bool = True,
    extra_modules: Collection[str] = (),
    waived_modules: Collection[str] = (),
) -> None:
    """Write the bundle to `output_path`. `timeout_minutes` is the timeout set on Gradescope.

    It installs the modules that `lab` imports and `extra_modules`, at this machine's versions.
    """
    run_script = RUN_SCRIPT.format(
        sandbox_mode="required" if requires_sandbox else "optional",
        stop_seconds=60 * timeout_minutes - STOP_MARGIN_SECONDS,
        kill_seconds=60 * timeout_minutes - KILL_MARGIN_SECONDS,
    )
    texts = {
        "setup.sh": SETUP_SCRIPT.format(python_version=".".join(python_version_tuple()[:2])),
        "run_autograder": run_script,
        "requirements.txt": format_requirements(lab, extra_modules),
        "constraints.txt": format_constraints(),
        "not_graded.json": format_results(AUTOGRADER_ERROR_MESSAGE, []),
        "course/nbgrader_config.py": _format_config(course, lab, waived_modules),
    }
    source_prefix = f"course/source/{lab.name}"
    for notebook in lab.notebooks:
        texts[f"{source_prefix}/{notebook.name}.ipynb"] = nbformat.writes(notebook.solution)
    members = {name: text.encode() for name, text in texts.items()}
    for name, path in lab.files.items():
        members[f"{source_prefix}/{name}"] = path.read_bytes()
    for name, content in build_installable_package().items():
        members[f"package/{name}"] = content
    write_zip(output_path, members, executable=("setup.sh", "run_autograder"))


def _format_config(course: Course, lab: Lab, waived_modules: Collection[str]) -> str:
    settings = dict(vars(read_limits(course)))
    if "memory_mb" not in course.config.Grader:
        del settings["memory_mb"]  # the autograder derives it from the container's limit
    settings["without"] = sorted(read_waived_modules(course).union(waived_modules))
    editable_files = {lab.name: sorted(lab.student_editable_files)}
    lines = [
        "c = get_config()",
        f"c.Autograde.exclude_overwriting = {editable_files!r}",
        *(f"c.Grader.{name} = {value!r}" for name, value in settings.items()),
    ]
    return "\n".join(lines) + "\n"
