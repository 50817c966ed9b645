"""Decides which process runs each of a lab's tests. Only the lab's source affects the decision."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from nbformat import NotebookNode

from slrhelpers.course.constants import (
    PURE_BUILTINS,
    Constants,
    assign_constant,
    find_assigned_names,
    find_defined_names,
    find_instructor_constants,
    find_used_names,
    parse_cell,
)
from slrhelpers.course.lab import LabNotebook, get_grade_id, is_locked, is_solution, is_test
from slrhelpers.execution.protocol import RunTest
from slrhelpers.grading.plans import extract_module_patches
from slrhelpers.grading.repair.statements import extract_definitions

RESULT_NAME = "_"


@dataclass(frozen=True)
class CheckCell:
    """A cell that holds only checks. It runs in the grader."""

    code: CodeType  # assigns its last expression, which is the partial credit, to RESULT_NAME
    constants: Constants
    visible_assignments: str  # the worker runs these too, since later cells may need them


@dataclass(frozen=True)
class CellDispatch:
    check_cells: dict[str, CheckCell]  # by grade_id
    plain_tests: dict[str, RunTest]  # by grade_id; these run in the worker
    # For each piece of the lab's code that a plan can hold, the names that it imports or defines.
    defined_names_by_source: dict[str, list[str]]

    def is_dispatched(self, grade_id: str | None) -> bool:
        return grade_id in self.check_cells or grade_id in self.plain_tests


def build_dispatch(notebook: LabNotebook) -> CellDispatch:
    cells = notebook.solution.cells
    constants = find_instructor_constants(notebook.solution)
    trees = {
        index: parse_cell(cell.source)
        for index, cell in enumerate(cells)
        if cell.cell_type == "code"
    }
    protected_names = _find_protected_names(cells, trees)
    dispatch = CellDispatch({}, {}, {})
    for index, tree in trees.items():
        cell = cells[index]
        if is_solution(cell):
            continue
        defined_names = sorted(find_defined_names(tree))
        dispatch.defined_names_by_source[extract_module_patches(cell.source)] = []
        dispatch.defined_names_by_source[extract_definitions(cell.source)] = defined_names
        dispatch.defined_names_by_source[cell.source] = defined_names
        grade_id = get_grade_id(cell)
        released_source = notebook.released.cells[index].source
        if grade_id and is_locked(cell) and _has_only_checks(tree, constants[index], is_test(cell)):
            dispatch.check_cells[grade_id] = CheckCell(
                _compile_checks(tree), constants[index], _extract_assignments(released_source)
            )
        elif grade_id and is_test(cell):
            global_names = find_used_names(tree).difference(defined_names)
            dispatch.plain_tests[grade_id] = RunTest(
                source=cell.source,
                released_source=released_source,
                defined_names=defined_names,
                protected_names=sorted(global_names & protected_names),
                answer_names=sorted(global_names - protected_names - _find_own_names(tree)),
            )
    return dispatch


def find_misplaced_checks(notebook: LabNotebook) -> Iterator[str]:
    """Yield an error for each check that an instructor's variable would send to the worker."""
    cells = notebook.solution.cells
    plain_tests = build_dispatch(notebook).plain_tests
    instructor_names = set()
    for cell in cells:
        if cell.cell_type == "code" and not is_solution(cell):
            tree = parse_cell(cell.source)
            instructor_names |= find_assigned_names(tree) | find_defined_names(tree)
    instructor_names.discard("check")
    for cell, constants in zip(cells, find_instructor_constants(notebook.solution), strict=True):
        if get_grade_id(cell) not in plain_tests:
            continue
        tree = parse_cell(cell.source)
        for statement in tree.body:
            assign_constant(statement, constants)
        check_calls = filter(_is_check_call, ast.walk(tree))
        argument_names = {name for call in check_calls for name in find_used_names(call)}
        for name in sorted((argument_names & instructor_names) - constants.keys()):
            yield (
                f"{notebook.name}.ipynb, cell {get_grade_id(cell)}: the grader can't know "
                f"`{name}`, so the check would run where a student can change it. Write the "
                "value in the check, or assign it from text and numbers in a read-only cell."
            )


def _find_protected_names(cells: list[NotebookNode], trees: dict[int, ast.Module]) -> set[str]:
    """Return the built-ins and the lab's definitions, less those that the source itself rebinds."""
    lab_names = set(vars(builtins))
    rebound_names = set()
    for index, tree in trees.items():
        rebound_names |= find_assigned_names(tree)
        if is_solution(cells[index]):
            rebound_names |= find_defined_names(tree)
        else:
            lab_names |= find_defined_names(tree)
    if "*" in rebound_names:  # the solution's `from numpy import *` may rebind any built-in
        rebound_names |= vars(builtins).keys()
    return lab_names - rebound_names


def _find_own_names(test: ast.Module) -> set[str]:
    """Return the names that `test` binds before it reads them, which hold no answer."""
    names = sorted(
        (node for node in ast.walk(test) if isinstance(node, ast.Name)),
        key=lambda node: (node.lineno, isinstance(node.ctx, ast.Store)),
    )
    first_uses = {node.id: node.ctx for node in reversed(names)}
    return {name for name, context in first_uses.items() if isinstance(context, ast.Store)}


def _is_check_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("check.")


def _has_only_checks(tree: ast.Module, constants: Constants, allows_setup: bool) -> bool:
    """Return whether `tree` holds only checks whose arguments the grader can evaluate.

    With `allows_setup`, it may also import from slrhelpers and assign constants.
    """
    known_constants = dict(constants)

    def is_setup(node: ast.stmt) -> bool:
        if isinstance(node, ast.ImportFrom):
            return (node.module or "").partition(".")[0] == "slrhelpers"
        return assign_constant(node, known_constants)

    statements = [node for node in tree.body if not (allows_setup and is_setup(node))]
    known_names = {"check", *find_defined_names(tree), *known_constants, *PURE_BUILTINS}
    return bool(statements) and all(
        _is_check_call(node) and find_used_names(node) <= known_names for node in statements
    )


def _extract_assignments(source: str) -> str:
    statements = parse_cell(source).body
    return "\n".join(ast.unparse(node) for node in statements if find_assigned_names(node))


def _compile_checks(tree: ast.Module) -> CodeType:
    *statements, last_statement = tree.body
    if isinstance(last_statement, ast.Expr):
        last_statement = ast.Assign([ast.Name(RESULT_NAME, ast.Store())], last_statement.value)
    module = ast.fix_missing_locations(ast.Module([*statements, last_statement], []))
    return compile(module, "<test>", "exec")
