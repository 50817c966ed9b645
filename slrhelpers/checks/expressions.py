"""Evaluate the expressions that an author writes in a check's arguments.

They are the author's code. Text from a student never reaches this module.
"""

import ast
from collections.abc import Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from slrhelpers.checks.reference import Fit, Groups
from slrhelpers.errors import UserError, validate_choice
from slrhelpers.tables.formulas import FORMULA_FUNCTIONS

FUNCTIONS = FORMULA_FUNCTIONS | {
    function.__name__: function for function in (abs, len, max, min, round, sum)
}
# The attributes of a Fit that a student may have rounded, or got wrong, in a previous answer.
STATISTICS = (
    "slope",
    "intercept",
    "r",
    "r_squared",
    "sigma",
    "standard_error",
    "t_statistic",
    "p_value",
    "rss",
    "tss",
    "t_star",
    "mean_x",
    "mean_y",
    "sd_x",
    "sd_y",
)
FIT_NAMES = (
    *STATISTICS,
    "n",
    "df",
    "x",
    "y",
    "fitted",
    "residuals",
    "is_response_logged",
    "is_predictor_logged",
)
GROUPS_NAMES = ("intercept", "means")


def find_variable_names(expression: str) -> tuple[str, ...]:
    """Return the names in `expression` that are not functions, in alphabetical order."""
    return _compile_expression(expression)[1]


def evaluate_expression(expression: str, variables: Mapping[str, Any]) -> Any:
    """Evaluate `expression`, which may use `variables` and FUNCTIONS."""
    code, names = _compile_expression(expression)
    for name in names:
        validate_choice(name, variables, "quantity")
    try:
        with np.errstate(all="ignore"):
            return eval(code, {**FUNCTIONS, **variables})
    except Exception as error:  # An expression is code, so it can raise anything.
        raise UserError(f"Can't evaluate {expression!r}: {error!r}.") from None


def evaluate_on_fit(expression: str, fit: Fit | Groups) -> Any:
    """Evaluate `expression`, whose variables are quantities of the reference `fit`."""
    known_names = GROUPS_NAMES if isinstance(fit, Groups) else FIT_NAMES
    variables = {
        name: getattr(fit, validate_choice(name, known_names, "quantity"))
        for name in find_variable_names(expression)
    }
    if isinstance(fit, Groups):
        variables["means"] = dict(zip(fit.levels, fit.means, strict=True))
    return evaluate_expression(expression, variables)


def require_finite_number(value: Any, expression: str) -> float:
    """Return `value`, the result of `expression`, if it is one finite number."""
    if not (isinstance(value, int | float | np.number) and np.isfinite(value)):
        raise UserError(f"The expression {expression!r} must give one finite number.")
    return float(value)


@lru_cache(maxsize=256)
def _compile_expression(expression: str) -> tuple[CodeType, tuple[str, ...]]:
    try:
        tree = ast.parse(expression.strip(), mode="eval")
    except (SyntaxError, AttributeError):
        raise UserError(
            f'Write the expression as Python in quotes, such as "25 * slope"; got {expression!r}.'
        ) from None
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    loop_variables = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    variable_names = {name.id for name in names} - loop_variables - FUNCTIONS.keys()
    return compile(tree, "<expression>", "eval"), tuple(sorted(variable_names))
