"""The checks that a lab's test cells call.

Each takes the *name* of the student's answer. Most then take a `formula`, "response ~ predictor",
and the name of the `data`: "penguins", "movie_scores", "birthrate" or a file beside the notebook.
The right answer is computed from those, so it appears nowhere in the lab.

A right answer prints a line. A wrong one stops with what probably went wrong, and the lesson to
reread. Shift+Tab on a check explains each of its parameters.

Examples
--------
A test cell is one line, such as `check.slope("slope", "audience ~ critics", "movie_scores")`.
Outside a notebook, give the checks a session that holds the answers:

>>> from functools import partial
>>> from pathlib import Path
>>> from slrhelpers import check
>>> from slrhelpers.checks.serialize.variables import serialize_variable
>>> from slrhelpers.checks.session import Session, use_session
>>> fetch = partial(serialize_variable, {"slope": 0.52})
>>> with use_session(Session(fetch, print, Path())):
...     check.slope("slope", "audience ~ critics", "movie_scores")
`slope` is correct.
"""

import pandas as pd

from slrhelpers.checks import messages, runner, samples
from slrhelpers.checks.catalogue.bootstrap_checks import build_bootstrap_check as bootstrap
from slrhelpers.checks.catalogue.choice_checks import choice, key
from slrhelpers.checks.catalogue.formula_checks import formula
from slrhelpers.checks.catalogue.inference_checks import (
    interval,
    p_value,
    standard_error,
    t_statistic,
)
from slrhelpers.checks.catalogue.line_checks import (
    correlation,
    intercept,
    line_property,
    prediction,
    r_squared,
    residual,
    residuals,
    rss,
    sigma,
    slope,
    tss,
)
from slrhelpers.checks.catalogue.model_checks import coefficient, group_means, model, rows
from slrhelpers.checks.catalogue.number_checks import expression, number, sealed_number
from slrhelpers.checks.catalogue.other_checks import form, function, sample_id
from slrhelpers.checks.catalogue.plot_checks import (
    box_plot,
    qq_plot,
    residual_histogram,
    residual_plot,
    scatter_plot,
)
from slrhelpers.checks.comparison import InvalidAnswerError
from slrhelpers.checks.data import load_regression_data
from slrhelpers.checks.parse.replies import parse_sample_id
from slrhelpers.checks.plan import make_sample_call, unpack, unpack_plan
from slrhelpers.checks.serialize import cell_errors, figures
from slrhelpers.checks.serialize.variables import serialize_value
from slrhelpers.checks.session import get_current_session
from slrhelpers.errors import UserError, validate_choice

__all__ = [
    "bootstrap",
    "box_plot",
    "choice",
    "coefficient",
    "correlation",
    "expression",
    "form",
    "formula",
    "function",
    "group_means",
    "intercept",
    "interval",
    "key",
    "line_property",
    "model",
    "number",
    "p_value",
    "prediction",
    "qq_plot",
    "r_squared",
    "residual",
    "residual_histogram",
    "residual_plot",
    "residuals",
    "rows",
    "rss",
    "sample",
    "sample_id",
    "scatter_plot",
    "sealed_expression",
    "sealed_number",
    "sealed_sample",
    "sigma",
    "slope",
    "standard_error",
    "start",
    "summary",
    "t_statistic",
    "tss",
]

cell_errors.install_in_current_shell()
figures.install_figure_hook()


def start(mode: str, *, questions: str | None = None) -> None:
    """Begin a lab, and tell the student what its checks will say.

    Parameters
    ----------
    mode : str
        "practice" checks give the verdict. "assessed" ones confirm only an answer's form.
    questions : str, optional
        `slr release` writes this. It lists the lab's checks, so that they can run in any order.
    """
    validate_choice(mode, messages.MODE_INTRODUCTIONS, "kind of lab")
    session = get_current_session()
    session.is_assessed = mode == "assessed"
    if questions:
        session.plan = unpack_plan(questions)
    session.show(messages.MODE_INTRODUCTIONS[mode])


def summary(*names: str) -> None:
    """List the verdict on each answer, or that it needs checking.

    Parameters
    ----------
    *names : str
        The answers, in the order to list them. Any other that was checked comes after them.
        If there are none, `slr release` writes the names of all the lab's answers here.
    """
    session = get_current_session()
    states = {str(name): messages.NOT_CHECKED for name in names}
    states |= runner.describe_current_states(session)
    session.show(messages.format_summary(states))


def sample(
    student_id: str | int,
    formula: str,
    data: str,
    *,
    size: int | None = None,
    seed: int | str | None = None,
) -> pd.DataFrame:
    """Your own rows of the data. In one lab, the same id always gives the same rows.

    Parameters
    ----------
    student_id : str or int
        The id itself. Capitals and spaces around it don't count.
    formula : str
        The lab's main model. Only rows that have its variables are drawn.
    data : str
        "penguins", "movie_scores", "birthrate", or a file beside the notebook.
    size : int, optional
        How many rows: by default 60, or half of a table with under 120.
    seed : int or str, optional
        Makes this lab's samples differ from another lab's, and makes them about equally hard.

    Examples
    --------
    >>> len(sample("student-01", "body_mass_g ~ bill_length_mm", "penguins", size=40))
    40
    """
    try:
        normalized_id = parse_sample_id(serialize_value(student_id))
    except InvalidAnswerError:
        raise UserError("Type your id in quotes in the cell above, and run that cell.") from None
    session = get_current_session()
    population = load_regression_data(formula, data, session.data_directory)
    student_sample = samples.draw_sample(population, normalized_id, size, seed)
    call = make_sample_call(formula, data, size, seed)
    if call not in session.plan:
        session.plan.append(call)
    return student_sample.table.copy()


def sealed_sample(student_id: str | int, seal: str) -> pd.DataFrame:
    """Your own rows of the data. `slr release` writes this for `check.sample` in an assessed lab.

    Parameters
    ----------
    student_id : str or int
        The id itself. Capitals and spaces around it don't count.
    seal : str
        The other arguments of `check.sample`, packed.
    """
    return sample(student_id, **unpack(seal))


def sealed_expression(name: str, seal: str) -> float | None:
    """Check a number. `slr release` writes this for `check.expression` in a practice lab.

    Parameters
    ----------
    name : str
        The name of the variable that holds the student's answer, in quotes.
    seal : str
        The other arguments of `check.expression`, packed.
    """
    return expression(name, **unpack(seal))
