"""Apply one term of a formula to data, as `fit` does, and invert it."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError
from slrhelpers.tables.formulas import FORMULA_FUNCTIONS, Term

LOGARITHMS = ("log", "log10", "log2", "log1p")
FUNCTION_INVERSES: dict[str, Callable[[Any], Any]] = {
    "I": np.positive,
    "log": np.exp,
    "log10": lambda value: np.power(10.0, value),
    "log2": np.exp2,
    "log1p": np.expm1,
    "exp": np.log,
    "sqrt": np.square,
}
# Each solves `variable <operator> constant = result` for the variable.
LEFT_OPERAND_SOLVERS: dict[type, Callable[[Any, float], Any]] = {
    ast.Add: np.subtract,
    ast.Sub: np.add,
    ast.Mult: np.divide,
    ast.Div: np.multiply,
    ast.Pow: lambda result, constant: np.power(result, 1 / constant),
}
# Each solves `constant <operator> variable = result` for the variable.
RIGHT_OPERAND_SOLVERS: dict[type, Callable[[Any, float], Any]] = {
    ast.Add: np.subtract,
    ast.Sub: lambda result, constant: constant - result,
    ast.Mult: np.divide,
    ast.Div: lambda result, constant: np.divide(constant, result),
    ast.Pow: lambda result, constant: np.log(result) / np.log(constant),
}


class Scale:
    """A term, with the statistics that it takes from `table` fixed, such as center's mean."""

    def __init__(self, term: Term, table: pd.DataFrame) -> None:
        self.term = term
        try:
            tree = ast.parse(term.expression, mode="eval").body
            self._tree = _StatisticInliner(table).visit(tree)
            self.values = pd.Series(np.asarray(_evaluate_node(self._tree, table)), table.index)
        except Exception as error:  # A formula is code, so it can raise anything.
            raise UserError(
                f"Can't work out '{term.code}': {str(error).rstrip('.')}. "
                "Use a numeric column, and a function such as log, sqrt, center or I."
            ) from None

    @property
    def is_logarithmic(self) -> bool:
        """Whether the term's outermost function is a logarithm."""
        return isinstance(self._tree, ast.Call) and _get_function_name(self._tree) in LOGARITHMS

    def transform(self, value: float) -> float:
        """Convert one `value` from the units of the column to this scale."""
        if len(self.term.columns) > 1:
            raise UserError(f"One number can't stand for the columns in '{self.term.code}'.")
        columns = {self.term.column: np.array([value], float)}
        return np.asarray(_evaluate_node(self._tree, columns))[0]

    def inverse_transform(self, value: Any) -> Any:
        """Convert `value` from this scale to the units of the column."""
        node = self._tree
        while not _is_column(node):
            node, value = self._invert_outer_operation(node, value)
        return value

    def _invert_outer_operation(self, node: ast.expr, result: Any) -> tuple[ast.expr, Any]:
        """Return the operand of `node` that holds the column, and its value for `result`."""
        match node:
            case ast.Call(_, [operand]) if _get_function_name(node) in FUNCTION_INVERSES:
                return operand, FUNCTION_INVERSES[_get_function_name(node)](result)
            case ast.UnaryOp(ast.USub(), operand):
                return operand, -result
            case ast.BinOp(left, operator, right) if type(operator) in LEFT_OPERAND_SOLVERS:
                if not _contains_column(right):
                    solve = LEFT_OPERAND_SOLVERS[type(operator)]
                    return left, solve(result, _evaluate_node(right, {}))
                if not _contains_column(left):
                    solve = RIGHT_OPERAND_SOLVERS[type(operator)]
                    return right, solve(result, _evaluate_node(left, {}))
        raise UserError(f"Can't undo '{self.term.code}'. Use check.expression for this.")


class _StatisticInliner(ast.NodeTransformer):
    """Replaces each statistic of `table` in an expression with its value."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name in ("center", "standardize", "scale"):
            values = _evaluate_node(node.args[0], self.table)
            std_options = {"ddof": 0}
            for keyword in node.keywords:
                std_options[str(keyword.arg)] = ast.literal_eval(keyword.value)
            divisor = 1 if name == "center" else values.std(**std_options)
            centred = ast.BinOp(node.args[0], ast.Sub(), ast.Constant(float(values.mean())))
            return ast.BinOp(centred, ast.Div(), ast.Constant(float(divisor)))
        value = _evaluate_node(node, self.table)
        return ast.Constant(float(value)) if isinstance(value, float | np.number) else node


def _evaluate_node(node: ast.expr, columns: Mapping[str, Any]) -> Any:
    code = compile(ast.fix_missing_locations(ast.Expression(node)), "<formula>", "eval")
    with np.errstate(all="ignore"):
        return eval(code, FORMULA_FUNCTIONS | {"I": lambda value: value, "Q": columns.__getitem__})


def _get_function_name(call: ast.Call) -> str:
    return ast.unparse(call.func).removeprefix("np.")


def _is_column(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and _get_function_name(node) == "Q"


def _contains_column(node: ast.expr) -> bool:
    return any(map(_is_column, ast.walk(node)))
