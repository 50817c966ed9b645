"""The values that an instructor keeps in variables, such as a formula that several checks share."""

import ast
from contextlib import suppress
from copy import deepcopy

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import is_locked

Constants = dict[str, object]
DEFINITION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
PURE_BUILTINS = frozenset(
    {"abs", "dict", "float", "int", "len", "list", "max", "min", "round", "str", "sum", "tuple"}
)


def transform_cell(source: str) -> str:
    """Translate IPython's syntax in `source`, such as magics, to Python."""
    return TransformerManager().transform_cell(source)


def parse_cell(source: str) -> ast.Module:
    """Parse a cell that may use IPython's syntax. One that is invalid gives an empty module."""
    try:
        return ast.parse(transform_cell(source))
    except SyntaxError:
        return ast.Module([], [])  # The error is reported when the cell runs.


def find_defined_names(tree: ast.Module) -> set[str]:
    """Return the names of the top-level functions and classes in `tree`, and of its imports."""
    names = {node.name for node in tree.body if isinstance(node, DEFINITION_NODES)}
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.alias))
    return names | {(alias.asname or alias.name).partition(".")[0] for alias in imports}


def find_assigned_names(tree: ast.AST) -> set[str]:
    """Return the names that `tree` assigns or deletes."""
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if not isinstance(name.ctx, ast.Load)}


def find_used_names(tree: ast.AST) -> set[str]:
    """Return the names that `tree` reads."""
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def is_constant(node: ast.AST, constants: Constants) -> bool:
    """Whether `node` reads nothing but `constants` and pure built-in functions."""
    return find_used_names(node) <= constants.keys() | PURE_BUILTINS


def find_instructor_constants(solution: NotebookNode) -> list[Constants]:
    """Return, for each cell, the variables that earlier read-only cells built from literals."""
    constants: Constants = {}
    constants_by_cell = []
    for cell in solution.cells:
        constants_by_cell.append(deepcopy(constants))
        if cell.cell_type != "code":
            continue
        for statement in parse_cell(cell.source).body:
            if not (is_locked(cell) and assign_constant(statement, constants)):
                for name in _find_modified_names(statement, constants):
                    constants.pop(name, None)
    return constants_by_cell


def assign_constant(statement: ast.stmt, constants: Constants) -> bool:
    """Execute `statement` in `constants` if it assigns a constant, and return whether it did."""
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    if is_assignment and is_constant(statement, constants):
        with suppress(Exception):  # The error is reported when the lab runs.
            exec(compile(ast.Module([statement], []), "<constant>", "exec"), {}, constants)
            return True
    return False


def _find_modified_names(statement: ast.stmt, constants: Constants) -> set[str]:
    """Return the names that `statement` rebinds, and the containers that it might mutate."""
    accessed_names: set[str] = set()
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(value) | ast.Subscript(value, ctx=ast.Store() | ast.Del()):
                accessed_names |= find_used_names(value)
    mutable_names = {
        name for name, value in constants.items() if isinstance(value, list | dict | set)
    }
    rebound_names = find_assigned_names(statement) | find_defined_names(ast.Module([statement], []))
    return rebound_names | (accessed_names & mutable_names)
