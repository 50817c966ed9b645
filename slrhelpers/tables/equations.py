"""The fitted equation, as text and as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from slrhelpers.errors import UserError
from slrhelpers.tables.formulas import format_term, list_variables
from slrhelpers.tables.least_squares import find_constant_columns
from slrhelpers.tables.model_data import require_ols

if TYPE_CHECKING:
    from statsmodels.regression.linear_model import RegressionResults

_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "_$%&#{} "}
    | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "<": r"\lt ", ">": r"\gt "}
)


@dataclass(frozen=True, repr=False)
class Equation:
    """An equation that a notebook typesets, and that prints as plain text elsewhere."""

    text: str
    latex: str

    def __repr__(self) -> str:
        return self.text

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def equation(model: RegressionResults, digits: int = 4) -> Equation:
    """The fitted equation, typeset when it is the last line of a notebook cell.

    Parameters
    ----------
    model : statsmodels OLS result
        From `fit`, or from statsmodels itself.
    digits : int, default 4
        How many significant digits to show. Digits before the decimal point are always kept.

    Returns
    -------
    Equation
        Its ``text`` and ``latex`` attributes are strings. A term such as ``island[Dream]`` is 1
        for that group and 0 for the others.

    See Also
    --------
    tidy : The coefficients, one to a row.
    predict : What the model expects at new values.

    Examples
    --------
    >>> from slrhelpers import equation, fit, load_movie_scores
    >>> equation(fit("audience ~ critics", load_movie_scores()))
    predicted audience = 32.32 + 0.5187 × critics
    """
    require_ols(model)
    if not isinstance(digits, int) or digits < 1:
        raise UserError(f"digits is {digits!r}. Give a whole number, 1 or more.")
    ols = model.model
    terms: list[tuple[float, str]] = []
    for index, is_constant in enumerate(find_constant_columns(ols.exog)):
        estimate = np.asarray(model.params)[index]
        if is_constant:
            terms.insert(0, (estimate * ols.exog[0, index], ""))
        else:
            terms.append((estimate, _format_coefficient_name(str(ols.exog_names[index]))))
    response = _format_coefficient_name(str(ols.endog_names))
    text = _format_sum(terms, digits, _format_text_product)
    latex = _format_sum(terms, digits, _format_latex_product)
    return Equation(
        f"predicted {response} = {text}", rf"\widehat{{{_format_latex_name(response)}}} = {latex}"
    )


def format_number(value: float, digits: int) -> str:
    """Format `value` to `digits` significant digits, keeping every digit of its integer part.

    >>> [format_number(value, 3) for value in (-5780.83, 0.0019004, 2.0, 3.14159e-9)]
    ['-5781', '0.0019', '2', '3.14e-09']
    """
    keeps_integer_part = 10 ** (digits - 1) <= np.abs(value) < 1e12
    return f"{value:.0f}" if keeps_integer_part else f"{value:.{digits}g}"


def _format_sum(
    terms: list[tuple[float, str]], digits: int, format_product: Callable[[str, str], str]
) -> str:
    """Join `terms`, which are pairs of a coefficient and a name, with their signs."""
    text = ""
    for estimate, name in terms:
        if estimate < 0:
            text += " - " if text else "-"
        elif text:
            text += " + "
        text += format_product(format_number(abs(estimate), digits), name)
    return text


def _format_text_product(number: str, name: str) -> str:
    return f"{number} × {name}" if name else number


def _format_latex_product(number: str, name: str) -> str:
    number = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", number)
    return rf"{number} \times {_format_latex_name(name)}" if name else number


def _format_coefficient_name(term: str) -> str:
    term = re.sub(r"\bC\((.*?)\)(?=\[)", lambda call: list_variables(call[1])[0], term)
    term = format_term(term).replace("[T.", "[").replace(" ** ", "^")
    return re.sub(r"^\((\w+\^\d+)\)$", r"\1", term)


def _format_latex_name(name: str) -> str:
    escaped = name.translate(_LATEX_ESCAPES)
    escaped = re.sub(r"\\wedge (\d+)", r"^{\1}", escaped)
    escaped = re.sub(r"(?<=\w)\[([^][]*)\](?!\[)", r"_{\1}", escaped)
    return rf"\mathrm{{{escaped}}}"
