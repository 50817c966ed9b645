"""The check of a bootstrap of the slope."""

from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.catalogue.numeric import build_numeric_check, validate_level
from slrhelpers.checks.comparators import bootstrap
from slrhelpers.checks.comparators.bootstrap import BootstrapAnswer, BootstrapSpec
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import Check, NumberOptions
from slrhelpers.checks.mistakes import uncertainty
from slrhelpers.checks.parse.replies import parse_floats
from slrhelpers.checks.runner import register_check
from slrhelpers.errors import UserError, validate_choice

# The comparator, the answer's form and a first step, by kind.
KINDS = {
    "slopes": (
        bootstrap.compare_slopes,
        "numbers",
        "Draw as many rows as the data has, with replacement, and fit {y} on {x} each time",
    ),
    "interval": (
        bootstrap.compare_interval,
        "interval",
        "Give your resampled slopes to `np.percentile`, and cut the same share from each end",
    ),
    "standard-error": (
        bootstrap.compare_standard_error,
        "number",
        "Find the standard deviation of your resampled slopes",
    ),
}
MIN_RESAMPLES = 100


@register_check(
    "bootstrap",
    kind='str, default "slopes": "slopes" for the list of resampled slopes, "interval" for their '
    'percentile interval, or "standard-error" for their standard deviation.',
    resamples="int, default 1000: How many resamples the question asks for. More make the check "
    "sharper.",
    require_resample='bool, default False: With "slopes", whether the student must keep a '
    "resampled table in a variable, which shows its size. The question must ask for that.",
)
def build_bootstrap_check(
    name: str,
    formula: str,
    data: str,
    kind: str = "slopes",
    *,
    resamples: int = 1000,
    level: float = 0.95,
    require_resample: bool = False,
    **options: Unpack[NumberOptions],
) -> Check:
    """Check a bootstrap of the slope that resamples whole rows, with any seed."""
    compare, form, advice = KINDS[validate_choice(kind, KINDS, "kind of bootstrap")]
    validate_level(level)
    if resamples < MIN_RESAMPLES:
        raise UserError(f"`resamples` must be at least {MIN_RESAMPLES}; got {resamples}.")
    if require_resample and kind != "slopes":
        raise UserError(f'`require_resample` applies only to the kind "slopes"; got "{kind}".')
    # The formula's standard error has the same magnitude, so it sets the default precision.
    check = build_numeric_check(uncertainty.STANDARD_ERROR, name, formula, data, options, form=form)

    def build_request(regression_data: RegressionData) -> dict[str, Any]:
        request = check.build_request(regression_data)
        if kind == "standard-error":
            return request
        return request | {"resample_columns": regression_data.columns if kind == "slopes" else []}

    def parse(reply: Any, regression_data: RegressionData) -> BootstrapAnswer:
        answer = check.parse(reply, regression_data)
        column_count = len(regression_data.columns) if kind == "slopes" else 1
        variables = _parse_variables(reply, column_count)
        return BootstrapAnswer(answer.values, answer.decimals, variables=variables)

    return replace(
        check,
        build_request=build_request,
        parse=parse,
        compare=partial(compare, spec=BootstrapSpec(resamples, level, require_resample)),
        compute_expected=None,
        lesson=lessons.RESAMPLING,
        advice=advice,
        quantity=f"bootstrap {kind}",
    )


def _parse_variables(reply: Any, column_count: int) -> tuple[np.ndarray, ...]:
    """Return each variable in the untrusted `reply`, as an array with `column_count` columns."""
    match reply:
        case {"resamples": list(variables)}:
            arrays = [parse_floats(values, "a list of numbers") for values in variables]
            return tuple(
                array.reshape(-1, column_count)
                for array in arrays
                if array.size > 0 and array.size % column_count == 0
            )
    return ()
