"""A hand-written lab whose data file has a row of totals."""

import pytest

from slrhelpers.authoring.data_validation import validate_data_rows
from slrhelpers.checks.plan import Call

ROWS = "name,x,y\na,1,52\nb,2,55\nc,3,61\nd,4,60\ne,5,68\nf,6,70\n"
TOTAL = "Total,21,366\n"


@pytest.fixture
def validate_text(tmp_path):
    def validate_text(text, formula="y ~ x", **options):
        (tmp_path / "scores.csv").write_text(text)
        arguments = {"formula": formula, "data": "scores.csv", **options}
        plan = [Call(kind, {"name": kind, **arguments}) for kind in ("slope", "intercept")]
        return validate_data_rows(plan, tmp_path)

    return validate_text


@pytest.mark.parametrize("formula", ["y ~ x", "log(y) ~ x", "my_formula"])
def test_total_is_reported_once(validate_text, formula):
    [message] = validate_text(ROWS + TOTAL, formula)
    assert message.startswith("scores.csv, row 8 ('Total', '21', '366') holds the sum")


def test_total_excluded_by_where_is_accepted(validate_text):
    assert validate_text(ROWS + TOTAL, where="name != 'Total'") == []


def test_file_without_total_is_accepted(validate_text):
    assert validate_text(ROWS) == []
