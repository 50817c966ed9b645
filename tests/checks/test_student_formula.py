"""Checks against a formula that the student chose."""

import numpy as np
import pandas as pd
import pytest
from support.checking import SimulatedStudent, get_diagnosis

DATA_FILE = "homes.csv"
RULES = {
    "responses": ["price", "price_in_cents", "floor area", "debt", "town"],
    "excluded": {"id": "It only numbers the rows.", ("price", "tax"): "One sets the other."},
}


@pytest.fixture(scope="module")
def homes():
    """A simulated table with a column for each reason to refuse a formula."""
    generator = np.random.default_rng(0)
    area = generator.uniform(40, 200, 80).round()
    price = (area * generator.lognormal(7, 0.3, 80)).round()
    return pd.DataFrame(
        {
            "id": range(80),
            "floor area": area,
            "price": price,
            "price_in_cents": 100 * price,
            "tax": (price * generator.uniform(0.01, 0.03, 80)).round(),
            "debt": generator.integers(0, 9, 80),
            "floors": generator.integers(1, 3, 80),
            "town": generator.choice(["east", "west"], 80),
            "survey": np.where(np.arange(80) < 10, area / 2, np.nan),
        }
    )


@pytest.fixture
def student(homes, tmp_path):
    homes.to_csv(tmp_path / DATA_FILE, index=False)
    code = "import numpy as np; from scipy import stats"
    return SimulatedStudent(code, data_directory=tmp_path, homes=homes)


def check_formula(student, formula):
    student.namespace["formula"] = formula
    return student.check("formula", "formula", DATA_FILE, **RULES)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("price ~ debt", "price ~ debt"),
        (" np.log(Price)~floor area ", "log(price) ~ Q('floor area')"),
        ("price ~ log10(Q('floor area'))", "price ~ log10(Q('floor area'))"),
    ],
)
def test_accepted_formula_is_recorded_in_standard_spelling(student, formula, expected):
    result = check_formula(student, formula)
    assert (result.outcome, result.value) == ("correct", expected)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("", "not attempted"),
        (3, "wrong-type"),
        ("price ~ debt" + " " * 200 + "+ tax", "wrong-type"),
        ("price", "formula-unsupported"),
        ("price ~ debt + tax", "formula-unsupported"),
        ("price ~ C(debt)", "formula-unsupported"),
        ("price ~ sqrt(debt)", "formula-unsupported"),
        ("price ~ log(debt + 1)", "formula-unsupported"),
        ("price ~ log(tax, where=print('ran'))", "formula-unsupported"),
        ("price ~ print(tax)", "formula-unsupported"),
        ("price ~ dept", "formula-unknown-column"),
        ("log(price) ~ price", "formula-same-column"),
        ("tax ~ debt", "formula-column-not-offered"),
        ("price ~ id", "formula-excluded"),
        ("price ~ log(tax)", "formula-excluded"),
        ("price ~ town", "formula-not-numeric"),
        ("town ~ price", "formula-not-numeric"),
        ("price ~ survey", "formula-too-few-rows"),
        ("price ~ floors", "formula-too-few-values"),
        ("price ~ log(debt)", "formula-undefined"),
        ("price ~ log(price_in_cents)", "formula-trivial"),
    ],
)
def test_formula_is_refused_with_reason_and_never_evaluated(student, capsys, formula, expected):
    assert get_diagnosis(check_formula(student, formula)) == expected
    result = student.run("slope = 1.0").check("slope", "slope", "formula", DATA_FILE)
    assert (result.outcome, result.mistake) == ("not attempted", "no-formula")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("formula", "x_transform", "y_transform", "y_inverse"),
    [
        ("price ~ floor area", "np.positive", "np.positive", "np.positive"),
        ("log(price) ~ log2(floor area)", "np.log2", "np.log", "np.exp"),
    ],
)
def test_later_checks_use_student_formula(student, formula, x_transform, y_transform, y_inverse):
    check_formula(student, formula)
    student.run(
        f"line = stats.linregress({x_transform}(homes['floor area']), {y_transform}(homes.price))\n"
        "slope, pick = line.slope, 'B' if 'log' in formula else 'A'\n"
        f"median = {x_transform}(homes['floor area'].median())\n"
        f"typical = {y_inverse}(line.intercept + slope * median)"
    )
    key = {"A": "not is_response_logged", "B": "is_response_logged and is_predictor_logged"}
    arguments = {"formula": "formula", "data": DATA_FILE}
    results = [
        student.check("model", "line", **arguments),
        student.check("slope", "slope", **arguments),
        student.check("prediction", "typical", **arguments, at="x.median()", original_units=True),
        student.check("key", "pick", key, **arguments),
    ]
    assert [result.outcome for result in results] == ["correct"] * 4


def test_answer_for_previous_formula_is_no_longer_correct(student):
    check_formula(student, "price ~ floor area")
    student.run("slope = stats.linregress(homes['floor area'], homes.price).slope")
    assert student.check("slope", "slope", "formula", DATA_FILE).outcome == "correct"
    student.run("formula = 'log(price) ~ floor area'")
    assert student.check("slope", "slope", "formula", DATA_FILE).mistake == "not-transformed"
