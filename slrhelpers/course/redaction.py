"""Rewrite the students' copy of each check, so that it holds nothing that they must not know."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from slrhelpers.checks.comparators.sealed import make_seal
from slrhelpers.checks.definition import DEFINITIONS, build_check
from slrhelpers.checks.plan import Call, pack, pack_plan
from slrhelpers.course.check_calls import (
    CheckCall,
    build_plan,
    find_check_calls,
    parse_preserving_lines,
)
from slrhelpers.course.constants import Constants, find_assigned_names, find_used_names
from slrhelpers.errors import UserError

# The kinds that an assessed copy replaces. A visible `key` stays, so that release refuses the lab.
VERDICT_KINDS = DEFINITIONS.keys() - {"choice", "form", "formula", "key", "sample_id"}
# The kinds that a practice copy replaces, and their parameters that give the answer away.
SEALED_KINDS = frozenset({"expression", "number"})
SEALED_PARAMETERS = ("expression", "value", "mistakes")


def is_assessed(calls: Iterable[CheckCall]) -> bool:
    """Whether a lab is assessed. A mode that is not constant counts as assessed, to be safe."""
    start_calls = (call for call in calls if call.kind == "start")
    return "assessed" in (call.constant_arguments.get("mode", "assessed") for call in start_calls)


def redact_checks(
    released: NotebookNode, solution: NotebookNode, constants: list[Constants], plan: list[Call]
) -> None:
    """Rewrite the checks of `released` in place. `plan` includes the lab's hidden tests."""
    calls = find_check_calls(released, constants)
    is_assessed_lab = is_assessed(calls)
    _validate_syntax(released, VERDICT_KINDS if is_assessed_lab else SEALED_KINDS)
    visible_calls = build_plan(calls)
    visible_plan = [call for call in plan if call in visible_calls and call.kind != "number"]

    redacted_names: set[str] = set()
    # Rewrite from the end of each cell, so that the other calls keep their offsets.
    for call in sorted(calls, key=_get_offset, reverse=True):
        if call.kind == "summary" and not call.argument_nodes:
            replacement = _write_summary(calls)
        elif is_assessed_lab:
            replacement = _rewrite_for_assessment(call)
        else:
            replacement = _rewrite_for_practice(call, visible_plan)
        if replacement:
            _replace_source(released.cells[call.cell_index], call.node, call.prefix + replacement)
            redacted_names |= find_used_names(call.node)
    _remove_unused_assignments(released, redacted_names, _find_student_facing_names(solution))
    _validate_values_removed(released, [call for call in calls if call.kind in SEALED_KINDS])


def _get_offset(call: CheckCall) -> tuple[int, int]:
    return call.node.lineno, call.node.col_offset


def _write_summary(calls: list[CheckCall]) -> str | None:
    """Return a call of `summary` that names every answer, so that it lists unchecked ones too."""
    names = [
        _format_first_argument(call)
        for call in calls
        if call.kind in DEFINITIONS and "name" in call.constant_arguments
    ]
    lines = "".join(f"    {name},\n" for name in dict.fromkeys(names))
    return f"summary(\n{lines})" if lines else None


def _rewrite_for_assessment(call: CheckCall) -> str | None:
    if call.kind == "sample" and call.variable_parameters == {"student_id"}:
        return f'sealed_sample({_format_first_argument(call)}, "{pack(call.constant_arguments)}")'
    if call.kind not in VERDICT_KINDS:
        return None
    form = "answer"
    with suppress(UserError, TypeError):
        # No form depends on these arguments, so they need not be constant.
        placeholders = dict.fromkeys(call.argument_nodes.keys() & {"name", "formula", "data"}, "")
        form = build_check(Call(call.kind, placeholders | call.constant_arguments)).form
    return f'form({_format_first_argument(call)}, "{form}")'


def _rewrite_for_practice(call: CheckCall, plan: list[Call]) -> str | None:
    if call.kind == "start" and plan:
        return f'start({_format_first_argument(call)}, questions="{pack_plan(plan)}")'
    if call.kind not in SEALED_KINDS:
        return None
    if call.variable_parameters:
        raise UserError(
            f"Can't seal `{ast.unparse(call.node)}`. Write its values out, or assign them from "
            "text and numbers in a read-only cell. For a number that depends on the data, use "
            "check.expression."
        )
    arguments: dict[str, Any] = call.constant_arguments
    check = build_check(Call(call.kind, arguments))  # This also refuses an invalid argument.
    if call.kind == "expression":
        packed = pack({key: value for key, value in arguments.items() if key != "name"})
    else:
        mistakes = arguments.get("mistakes") or {}
        seal = make_seal(check.name, arguments["value"], arguments.get("decimals"), mistakes)
        packed = pack((seal.decimals, seal.entries, check.lesson, *check.input_names))
    return f'sealed_{call.kind}({_format_first_argument(call)}, "{packed}")'


def _format_first_argument(call: CheckCall) -> str:
    """Return the source of the answer's name, the id or the mode."""
    for parameter in ("name", "student_id", "mode"):
        value = call.constant_arguments.get(parameter)
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        if parameter in call.argument_nodes:
            return ast.unparse(call.argument_nodes[parameter])
    raise UserError(f"Can't seal `{ast.unparse(call.node)}`. Write its first argument out.")


def _validate_syntax(released: NotebookNode, kinds: Iterable[str]) -> None:
    """Refuse a check of one of `kinds` in a cell that can't be parsed, and so not rewritten."""
    for cell in released.cells:
        match = re.search(rf"\bcheck\.({'|'.join(kinds)})\(", cell.source)
        if match and cell.cell_type == "code" and not parse_preserving_lines(cell.source):
            raise UserError(f"Can't seal check.{match[1]}: its cell is not valid Python. Fix it.")


def _validate_values_removed(released: NotebookNode, sealed_calls: list[CheckCall]) -> None:
    remaining_names: set[str] = set()
    for _, tree in _parse_instructor_cells(released):
        remaining_names |= find_assigned_names(tree)
    for call in sealed_calls:
        for node in map(call.argument_nodes.get, SEALED_PARAMETERS):
            if isinstance(node, ast.Name) and node.id in remaining_names:
                raise UserError(
                    f"Students would see `{node.id}`, which check.{call.kind} should seal. Assign "
                    "it on a line of its own and use it nowhere else, or write its value in the "
                    "check."
                )


def _parse_instructor_cells(notebook: NotebookNode) -> list[tuple[NotebookNode, ast.Module]]:
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and not is_solution(cell)]
    trees = [parse_preserving_lines(cell.source) for cell in cells]
    return [(cell, tree) for cell, tree in zip(cells, trees, strict=True) if tree]


def _replace_source(cell: NotebookNode, node: ast.expr | ast.stmt, replacement: str) -> None:
    source = cell.source.encode()  # A node's columns count bytes.
    lines = source.splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
    before, after = source[:start].decode(), source[end:].decode()
    if not replacement:  # Remove a statement's comment with it, since that may reveal as much.
        after = re.sub(r"\A[ \t]*(;[ \t]*|(#.*)?\n?)", "", after)
    cell.source = (before + replacement + after).rstrip("\n")


def _find_student_facing_names(solution: NotebookNode) -> set[str]:
    """Return the names that the solutions use, or that the text mentions in backticks."""
    names: set[str] = set()
    for cell in solution.cells:
        if cell.cell_type == "markdown":
            names |= set(re.findall(r"`(\w+)`", cell.source))
        elif is_solution(cell) and (tree := parse_preserving_lines(cell.source)):
            names |= find_used_names(tree)
    return names


def _remove_unused_assignments(
    released: NotebookNode, candidate_names: set[str], kept_names: set[str]
) -> None:
    """Remove the assignments to those of `candidate_names` that only redacted calls used."""
    cells = _parse_instructor_cells(released)
    unused_names = candidate_names - kept_names
    for _, tree in cells:
        unused_names -= find_used_names(tree)
    for cell, tree in cells:
        for statement in tree.body:
            if _assigns_only(statement, unused_names):
                _replace_source(cell, statement, "")
                # The offsets have changed, and the names that it read may now be unused too.
                candidate_names = candidate_names | find_used_names(statement)
                _remove_unused_assignments(released, candidate_names, kept_names)
                return


def _assigns_only(statement: ast.stmt, names: set[str]) -> bool:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    assigned_names = find_assigned_names(statement)
    return bool(assigned_names) and assigned_names <= names
