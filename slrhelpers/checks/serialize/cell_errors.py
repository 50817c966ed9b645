"""Record the error of each cell that raised, under the names that it was to assign."""

import ast
import dis
import re
import sys
import traceback
import warnings
from functools import cache
from itertools import chain
from typing import Any

from slrhelpers.checks.serialize.figures import install_figure_hook

ERRORS_KEY = "_slrhelpers_cell_errors"  # in the notebook's namespace, so that `%reset` clears it
# For a cell that can't be parsed: the name after `def`, or the names before `=`.
ASSIGNMENT = re.compile(r"^\s*(?:def +(\w+)|(\w[\w, ]*)=(?!=))", re.MULTILINE)


def install_in_current_shell() -> None:
    """Install the error hook, if this code runs in IPython."""
    ipython = sys.modules.get("IPython")
    if ipython and (shell := ipython.get_ipython()):
        install_error_hook(shell)


@cache
def install_error_hook(shell: Any) -> None:
    """Record the errors of the cells that the IPython `shell` runs. Further calls do nothing."""
    shell.events.register("post_run_cell", lambda result: _record_result(shell, result))
    # Any cell may import matplotlib, or reset its settings and so remove the figure hook.
    shell.events.register("pre_run_cell", lambda info: install_figure_hook())
    # The answer's cell may have run before `check` was imported.
    _record_result(shell, shell.last_execution_result)


def get_cell_error(name: str, namespace: dict[str, Any]) -> dict[str, Any] | None:
    """Return the error of the last cell that was to assign `name`, and whether it got that far."""
    record = namespace.get(ERRORS_KEY, {}).get(name)
    if record is None:
        return None
    return {"error": record["error"], "was_assigned": record["was_assigned"]}


def format_error(error: BaseException) -> str:
    """Return a traceback's last line, without what differs between runs, such as a cell number."""
    type_name, text = type(error).__name__, str(error)
    if isinstance(error, SyntaxError):
        type_name, text = "SyntaxError", error.msg
    return f"{type_name}: {text}".partition("\n")[0].rstrip(": .")


def _record_result(shell: Any, result: Any) -> None:
    if not (result and result.info):
        return
    error = result.error_before_exec or result.error_in_exec
    records = shell.user_ns.setdefault(ERRORS_KEY, {})
    if not (error or records):
        return
    cell_id = getattr(result.info, "cell_id", None)
    assignments = _find_assignments(shell, result.info.raw_cell, error)
    for name, record in list(records.items()):
        if name in assignments or (cell_id and record["cell_id"] == cell_id):
            del records[name]
    # A failed check, or the lab's placeholder, says nothing about an answer above it.
    is_harmless = isinstance(error, AssertionError | NotImplementedError)
    for name, was_assigned in assignments.items():
        if error and not (was_assigned and is_harmless):
            records[name] = {
                "error": format_error(error),
                "was_assigned": was_assigned,
                "cell_id": cell_id,
            }


def _find_assignments(shell: Any, source: str, error: BaseException | None) -> dict[str, bool]:
    """Map each name that `source` assigns to whether it did so before `error`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # The student has already seen them.
            # Compile each separately, because the compiler drops whatever follows a `raise`.
            statements = [
                compile(ast.Module([node], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                for node in ast.parse(shell.transform_cell(source)).body
            ]
    except Exception:  # Python or IPython could not parse it.
        targets = " ".join(chain.from_iterable(ASSIGNMENT.findall(source)))
        return dict.fromkeys(re.findall(r"\w+", targets), False)
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    # The cell's own frame is "<module>", or "<cell line: 0>" on Colab.
    error_line = next((line for frame, line in frames if frame.f_code.co_name[0] == "<"), None)
    assignments: dict[str, bool] = {}
    is_before_error = True
    for instruction in chain.from_iterable(map(dis.get_instructions, statements)):
        if error_line and instruction.positions and instruction.positions.lineno == error_line:
            is_before_error = False
        if instruction.opname in ("STORE_NAME", "STORE_GLOBAL"):
            assignments.setdefault(instruction.argval, is_before_error)
    return assignments
