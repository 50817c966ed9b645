"""The calls of `check` in a lab's cells, with the values of the arguments that are constant."""

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from slrhelpers.checks import check
from slrhelpers.checks.definition import DEFINITIONS, build_check
from slrhelpers.checks.plan import Call, make_sample_call
from slrhelpers.course.constants import (
    PURE_BUILTINS,
    Constants,
    assign_constant,
    find_assigned_names,
    find_defined_names,
    find_instructor_constants,
    find_used_names,
    is_constant,
    parse_cell,
)
from slrhelpers.errors import UserError

MAGIC = re.compile(r"^([ \t]*)(?:[%!]|\w+ *= *[%!]).*", re.MULTILINE)
CHECK_ALIAS = re.compile(r"\bcheck +as +(\w+)")
TRAILING_SEMICOLON = re.compile(r";\s*(#.*\s*)*\Z")  # It hides a cell's result.


@dataclass(frozen=True)
class CheckCall:
    cell_index: int
    node: ast.Call
    kind: str
    argument_nodes: dict[str, ast.expr]  # by parameter name
    constant_arguments: dict[str, object]  # the values of those that are constant
    points: float | None  # of its cell, if nothing else in the cell decides the score

    @property
    def prefix(self) -> str:
        """The lab's spelling of `check.`."""
        return ast.unparse(self.node.func).removesuffix(self.kind)

    @property
    def variable_parameters(self) -> set[str]:
        """The parameters whose arguments are not constant."""
        return self.argument_nodes.keys() - self.constant_arguments.keys()


def parse_preserving_lines(source: str) -> ast.Module | None:
    """Parse a cell with each magic replaced by `pass`. Return None if it is invalid."""
    with suppress(SyntaxError):
        return ast.parse(MAGIC.sub(r"\1pass", source))
    return None


def find_check_calls(notebook: NotebookNode, constants: list[Constants]) -> list[CheckCall]:
    """Return the calls in the instructor's cells, in order. `constants` has an item per cell."""
    source = "\n".join(cell.source for cell in notebook.cells)
    module_names = {"check", *CHECK_ALIAS.findall(source)}
    calls: list[CheckCall] = []
    for cell_index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and not is_solution(cell):
            calls += _find_in_cell(cell, cell_index, dict(constants[cell_index]), module_names)
    return calls


def build_plan(calls: list[CheckCall]) -> list[Call]:
    """Return the checks that later ones may depend on, and the draw of any personal sample."""
    plan = list(filter(None, map(_make_planned_call, calls)))
    # A check that is written twice can't tell which cell it is in, and so what it is worth.
    for index, call in enumerate(plan):
        if any(other == call and other.points != call.points for other in plan):
            plan[index] = replace(call, points=None)
    return plan


def validate_check_arguments(master: NotebookNode, solution: NotebookNode) -> Iterator[str]:
    """Yield a message for each check that takes an argument from a variable of the student's.

    The student would control the expected value. Only the id of `check.sample` may be theirs.
    """
    instructor_names: set[str] = set(PURE_BUILTINS)
    student_names: set[str] = set()
    for cell in solution.cells:
        if cell.cell_type == "code":
            tree = parse_cell(cell.source)
            names = student_names if is_solution(cell) else instructor_names
            names.update(find_assigned_names(tree), find_defined_names(tree))
    for call in find_check_calls(master, find_instructor_constants(solution)):
        if call.kind not in DEFINITIONS and call.kind != "sample":
            continue
        used_names: set[str] = set()
        for parameter in call.variable_parameters - {"student_id"}:
            node = call.argument_nodes[parameter]
            used_names |= find_used_names(node) - find_assigned_names(node)
        # The grader's own validation reports a variable that only the instructor's cells assign.
        for name in sorted(used_names - (instructor_names - student_names)):
            yield (
                f"`{ast.unparse(call.node)}` takes `{name}` from the student's notebook, so a "
                "student could choose the right answer. Write the value in the check. For a "
                "number that depends on the data, use check.expression, and for the student's own "
                "formula, check.formula."
            )


def _make_planned_call(call: CheckCall) -> Call | None:
    arguments = call.constant_arguments
    if call.kind == "sample" and call.variable_parameters <= {"student_id"}:
        return make_sample_call(*map(arguments.get, ("formula", "data", "size", "seed")))
    if call.kind in DEFINITIONS and not call.variable_parameters:
        planned_call = Call(call.kind, arguments, call.points)
        with suppress(UserError, TypeError):  # The error is reported when the check runs.
            if build_check(planned_call).is_planned:
                return planned_call
    return None


def _find_in_cell(
    cell: NotebookNode, cell_index: int, constants: Constants, module_names: set[str]
) -> Iterator[CheckCall]:
    tree = parse_preserving_lines(cell.source)
    if tree is None:
        return
    # Whether the cell's last statement, as far as the cell has been read, decides its score alone.
    is_scored_by_result = is_grade(cell) and not TRAILING_SEMICOLON.search(cell.source)
    for statement in tree.body:
        expression = statement.value if isinstance(statement, ast.Expr) else None
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and (kind := _get_check_kind(node, module_names)):
                argument_nodes = _bind_arguments(kind, node)
                values = _evaluate_constant_arguments(argument_nodes, constants)
                points = None
                if is_scored_by_result and statement is tree.body[-1] and node is expression:
                    points = float(cell.metadata.nbgrader.points)
                yield CheckCall(cell_index, node, kind, argument_nodes, values, points)
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        is_choice = _get_check_kind(expression, module_names) == "choice"  # Its key decides.
        if not (is_import or is_choice or assign_constant(statement, constants)):
            is_scored_by_result = False


def _get_check_kind(node: ast.AST | None, module_names: set[str]) -> str | None:
    match node:
        case ast.Call(ast.Attribute(ast.Name(module) | ast.Attribute(_, module), kind)):
            if module in module_names and kind in check.__all__:
                return kind
    return None


def _bind_arguments(kind: str, node: ast.Call) -> dict[str, ast.expr]:
    """Name the arguments of `node`. Those whose parameter is unknown are named "*" or "**"."""
    argument_nodes: dict[str, ast.expr] = {}
    parameters = inspect.signature(getattr(check, kind)).parameters
    for parameter, argument in zip(parameters, node.args, strict=False):
        if isinstance(argument, ast.Starred) or "*" in argument_nodes:
            argument_nodes["*"] = argument
        else:
            argument_nodes[parameter] = argument
    return argument_nodes | {keyword.arg or "**": keyword.value for keyword in node.keywords}


def _evaluate_constant_arguments(
    argument_nodes: dict[str, ast.expr], constants: Constants
) -> dict[str, object]:
    values = {}
    for parameter, node in argument_nodes.items():
        if parameter.isidentifier() and is_constant(node, constants):
            with suppress(Exception):  # The error is reported when the lab runs.
                values[parameter] = eval(ast.unparse(node), {}, constants)
    return values
