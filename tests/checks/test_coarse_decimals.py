"""Stated decimals that round the right answer to zero don't let every small number pass."""

import numpy as np
import pandas as pd
import pytest
from support.checking import SimulatedStudent

from slrhelpers.checks.plan import Call
from slrhelpers.checks.validation import validate_plan

SLOPE = {"name": "slope", "formula": "y ~ x", "data": "d.csv"}


@pytest.fixture
def data_directory(tmp_path):
    x = np.arange(9) * 1e4
    pd.DataFrame({"x": x, "y": 3.14e-5 * x + np.arange(9) % 2}).to_csv(tmp_path / "d.csv")
    return tmp_path


@pytest.mark.parametrize(
    ("slope", "is_correct"),
    [
        (3.14e-5, True),
        (3.1e-5, True),
        (3e-5, True),
        (-3.14e-5, False),
        (6e-5, False),
        (1e-3, False),
    ],
)
def test_answer_must_match_in_the_digits_that_it_shows(data_directory, slope, is_correct):
    result = SimulatedStudent(data_directory=data_directory, slope=slope).check(
        "slope", **SLOPE, decimals=2
    )
    assert (result.outcome == "correct") == is_correct


@pytest.mark.parametrize(
    ("kind", "arguments", "expected_error"),
    [
        ("slope", {"decimals": 2}, "Ask for 6"),
        ("slope", {"decimals": 5}, None),
        ("line_property", {"decimals": 2, "which": "residual-sum"}, None),
        ("number", {"value": 0.003, "decimals": 2}, "Ask for 4"),
        ("number", {"value": 0, "decimals": 2}, None),
        ("number", {"value": 1, "working": "np.exp(slope)"}, None),
        ("number", {"value": 1, "working": "exp(slop)"}, "uses `slop`"),
    ],
)
def test_validate_plan_reports_check_that_would_grade_incorrectly(
    data_directory, kind, arguments, expected_error
):
    model_arguments = {} if kind == "number" else SLOPE
    plan = [Call("slope", SLOPE), Call(kind, model_arguments | arguments | {"name": "other"})]
    errors = list(validate_plan(plan, data_directory))
    if expected_error is None:
        assert errors == []
    else:
        (error,) = errors
        assert expected_error in error
