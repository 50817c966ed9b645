"""The public signature and docstring of a check, built from its definition."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import get_args

from slrhelpers.checks.definition import DEFAULT_FOLLOW_THROUGH

# The parameters that several checks share, each as "type: text".
SHARED_DESCRIPTIONS = {
    "name": "str: The name of the variable that holds the student's answer, in quotes.",
    "formula": (
        'str: "response ~ predictor", as `fit` takes it for one predictor. Terms such as log(x), '
        "I(x / 1000), center(x) and C(year) work too. Or the name of a variable that an earlier "
        "`check.formula` accepted."
    ),
    "data": 'str: "penguins", "movie_scores", "birthrate", or a file beside the notebook.',
    "where": (
        'str, optional: Use only the rows for which this is true, such as "x < 50" or '
        '"year == 2007". It is written as for `DataFrame.query`.'
    ),
    "sample": (
        "str, optional: The name of the variable that holds the student's id, where each student "
        "has rows of their own from `check.sample`."
    ),
    "decimals": (
        "int, optional: The precision that the question states. By default it is two decimals, "
        "three for r and R squared, and more where that leaves under two significant digits."
    ),
    "points": (
        "float, optional: The points of the test cell, for follow-through. A check that is the "
        "only statement in its cell finds them itself."
    ),
    "follow_through": (
        "float, default 0.5: The share of the points for right steps from the student's own wrong "
        "answer to an earlier question."
    ),
    "baseline": "str, optional: The level with no coefficient. By default, the first in order.",
    "at": (
        "float or str: A value of the predictor, in its column's own units, before any "
        'transformation. Or an expression in that column, called x, such as "x.median()".'
    ),
    "observed": "float: The response that was seen there, in its column's own units.",
    "original_units": (
        "bool, default False: Whether the answer undoes the response's transformation, as exp "
        "undoes log."
    ),
    "level": "float, default 0.95: The level of confidence, between 0 and 1.",
    "null": "float, default 0: The slope under the null hypothesis.",
    "hue": "str, optional: A column whose levels must each have a colour of their own.",
    "lesson": 'str, optional: The lesson to reread after a wrong answer, as "05-r-squared".',
    "several": "bool, default False: Whether the question says to choose all that apply.",
}


def build_signature(definition: Callable[..., object]) -> inspect.Signature:
    """Return the signature of `definition`, with its `**options` expanded into keywords."""
    parameters = []
    for parameter in inspect.signature(definition).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            (options_type,) = get_args(parameter.annotation)
            for name in reversed(options_type.__annotations__):
                default = DEFAULT_FOLLOW_THROUGH if name == "follow_through" else None
                parameters.append(inspect.Parameter(name, parameter.KEYWORD_ONLY, default=default))
        else:
            parameters.append(parameter.replace(annotation=parameter.empty))
    return inspect.Signature(parameters)


def build_docstring(
    summary: str, signature: inspect.Signature, descriptions: Mapping[str, str]
) -> str:
    """Return a numpydoc docstring. `descriptions` adds to, and overrides, the shared ones."""
    lines = [summary, "", "Parameters", "----------"]
    for name in signature.parameters:
        description = descriptions.get(name) or SHARED_DESCRIPTIONS[name]
        type_name, _, text = description.partition(": ")
        lines.append(f"{name} : {type_name}")
        lines.append(textwrap.indent(textwrap.fill(text, 76), "    "))
    return "\n".join(lines)
