"""Mistakes that can affect any answer: a correct calculation on the wrong rows or formula."""

import re
from dataclasses import replace
from functools import lru_cache

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.mistakes import RESPONSE_FIRST
from slrhelpers.tables.formulas import Term

INCOMPLETE_ROWS_DROPPED = Mistake(
    "wrong-rows",
    "looks like the result after dropping every row with a gap in any column",
    "Drop only the rows that miss {columns}, with `dropna(subset=...)`",
    lesson=lessons.START,
)
WHOLE_DATA = Mistake(
    "whole-data",
    "looks like the result for the whole data set",
    "Use only the rows of your own sample",
    lesson=lessons.START,
)
SOME_ROWS_DROPPED = Mistake(
    "some-rows-dropped",
    "leaves out some of the rows that the question asks for",
    "Look for an earlier step that changed the table. Keep outliers and repeated rows, unless the "
    "question says to drop them",
    lesson=lessons.START,
)
NOT_PICKED = Mistake(
    "rows-not-picked",
    "looks like the result for every row",
    "First keep only the rows that the question names, and then work with that table",
    lesson=lessons.START,
)
OTHERS_PICKED = Mistake(
    "other-rows-picked",
    "looks like the result for the rows that should be left out",
    "Turn your condition round: it must be true for the rows that you keep",
    lesson=lessons.START,
)
BOUNDARY = Mistake(
    "boundary-rows",
    "looks like the result for nearly the right rows, but for those exactly on the boundary",
    "`<` and `>` leave the boundary out, and `<=` and `>=` keep it. Reread the question",
    lesson=lessons.START,
)
SWAPPED = Mistake(
    "swapped-axes",
    "looks like a result from the model with {x} and {y} swapped",
    RESPONSE_FIRST,
    lesson=lessons.LEAST_SQUARES,
)
NOT_TRANSFORMED = Mistake(
    "not-transformed",
    "looks like the result for the columns as they are, with no transformation",
    "This question is about {y} and {x}",
    lesson=lessons.LOGARITHMS,
)
ONE_SIDE = Mistake(
    "one-side-transformed",
    "looks as if only one of the two variables was transformed",
    "This question is about {y} and {x}",
    lesson=lessons.LOGARITHMS,
)
WRONG_SIDE = Mistake(
    "wrong-side-transformed",
    "looks as if a variable was transformed that should stay as it is",
    "This question is about {y} and {x}",
    lesson=lessons.LOGARITHMS,
)
OTHER_BASE = Mistake(
    "wrong-base",
    "looks as if the logarithm was taken in another base",
    "This question is about {y} and {x}. `np.log` is the natural logarithm, and `np.log10` is not",
    lesson=lessons.LOGARITHMS,
)
LOG_FUNCTION_PATTERN = re.compile(r"\blog(10|2)?(?=\()")
INEQUALITY_PATTERN = re.compile("[<>]=?")
TOGGLED_INEQUALITIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


@lru_cache(maxsize=256)
def list_row_mistakes(data: RegressionData) -> list[tuple[Mistake, RegressionData]]:
    """Return each mistake in selecting the rows of `data`, with the data that results from it.

    A mistake is omitted if it selects the same rows as `data`, or rows that cannot be fitted.
    """
    candidates = [(INCOMPLETE_ROWS_DROPPED, data.after_dropna), (WHOLE_DATA, data.population)]
    if data.population is not None:
        candidates.append((WHOLE_DATA, data.population.after_dropna))
    if data.where:
        toggled = INEQUALITY_PATTERN.sub(lambda match: TOGGLED_INEQUALITIES[match[0]], data.where)
        candidates += [
            (NOT_PICKED, replace(data, where=None)),
            (OTHERS_PICKED, replace(data, where=f"~({data.where})")),
            (BOUNDARY, replace(data, where=toggled)),
        ]
    return [
        (mistake, wrong_data)
        for mistake, wrong_data in candidates
        if wrong_data is not None
        and wrong_data.can_be_fitted
        and not wrong_data.used_rows.index.equals(data.used_rows.index)
    ]


@lru_cache(maxsize=256)
def list_formula_mistakes(data: RegressionData) -> list[tuple[Mistake, RegressionData]]:
    """Return each mistake in writing the formula of `data`, with the data that results from it.

    The result is empty if either side of the formula uses more than one column.
    """
    if len(data.response.columns) + len(data.predictor.columns) > 2:
        return []
    # Where two mistakes lead to the same formula, the one that is listed first names it.
    mistake_by_terms = {
        (response, predictor): mistake
        for mistake, response, predictor in reversed(_list_mistaken_terms(data))
    }
    mistake_by_terms.pop((data.response, data.predictor), None)
    candidates = [
        (mistake, replace(data, response=response, predictor=predictor, is_other_model=True))
        for (response, predictor), mistake in mistake_by_terms.items()
    ]
    return [(mistake, wrong_data) for mistake, wrong_data in candidates if wrong_data.can_be_fitted]


def _list_mistaken_terms(data: RegressionData) -> list[tuple[Mistake, Term, Term]]:
    """Return each formula mistake, with the response and the predictor that it leads to."""
    y, x = data.response, data.predictor
    raw_y = Term.from_column(y.column)
    raw_x = x if data.levels else Term.from_column(x.column)
    mistakes = [(NOT_TRANSFORMED, raw_y, raw_x), (ONE_SIDE, raw_y, x), (ONE_SIDE, y, raw_x)]
    for function in ("log", "log10", "log2"):
        mistakes.append((OTHER_BASE, _replace_log(y, function), _replace_log(x, function)))
    if data.levels:
        return mistakes
    mistakes.append((SWAPPED, x, y))
    if y.is_untransformed and not x.is_untransformed:
        transformed_y = x.rename_columns({x.column: y.column})
        mistakes += [(WRONG_SIDE, transformed_y, x), (WRONG_SIDE, transformed_y, raw_x)]
    elif x.is_untransformed and not y.is_untransformed:
        transformed_x = y.rename_columns({y.column: x.column})
        mistakes += [(WRONG_SIDE, y, transformed_x), (WRONG_SIDE, raw_y, transformed_x)]
    return mistakes


def _replace_log(term: Term, function: str) -> Term:
    """Return `term` with `function` in place of each logarithm."""
    return replace(term, expression=LOG_FUNCTION_PATTERN.sub(function, term.expression))
