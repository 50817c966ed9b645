"""The project, answered by simulated students with different formulas and scored by the grader."""

import pytest
from support.labs import find_lost_scores, get_last_result, grade_lab


def make_answers(response, predictor, slope_meaning, direction):
    """Return correct code for each question. Each variable is a column, or "log(column)"."""
    y, x = (term.removeprefix("log(").removesuffix(")") for term in (response, predictor))
    y_values, x_values = (
        f"my_majors[{term!r}]" if term == column else f"np.log(my_majors[{column!r}])"
        for term, column in [(response, y), (predictor, x)]
    )
    invert = "np.array" if response == y else "np.exp"
    return {
        "formula": f"my_formula = '{response} ~ {predictor}'",
        "rows": f"my_majors = majors.dropna(subset={[y, x]})",
        "scatter_plot": (
            f"scatter = sns.regplot(x={x_values}, y={y_values}, ci=None)\n"
            f"scatter.set(xlabel={predictor!r}, ylabel={response!r})"
        ),
        "slope_meaning": f"slope_meaning = {slope_meaning!r}",
        "direction": f"direction = {direction!r}",
        "prediction": (
            f"table = predict(model, my_majors[{x!r}].median(), interval='prediction')\n"
            f"middle_prediction = {invert}(table['fitted'])"
        ),
        "prediction_range": f"middle_range = {invert}(table[['pred_low', 'pred_high']].iloc[0])",
    }


CORRECT_ANSWERS = {
    "plain": make_answers("percent_unemployed", "percent_advanced", "C", "C"),
    "tiny-slope": make_answers("percent_low_wage", "older_graduates", "C", "C"),
    "log-predictor": make_answers("early_pay", "log(graduates)", "D", "B"),
    "log-log": make_answers("log(bachelor_pay)", "log(early_pay)", "B", "A"),
}
REFUSED_FORMULAS = {
    "same-column": ("log(early_pay) ~ early_pay", "both sides"),
    "log-of-zero": ("early_pay ~ log(percent_women)", "percent_women"),
    "excluded-pair": ("log(graduates) ~ older_graduates", "Both count how many people"),
}
# This student declares logs on both sides, and then fits and reads a model without them.
LOGS_OMITTED = CORRECT_ANSWERS["log-log"] | {
    "model": "model = fit('bachelor_pay ~ early_pay', my_majors)",
    "slope_meaning": "slope_meaning = 'C'",
    "prediction": "middle = my_majors.early_pay.median()\n"
    "middle_prediction = predict(model, middle)",
    "prediction_range": "middle_range = predict(model, middle, 'prediction')",
}


@pytest.fixture(scope="module")
def graded_project(make_course_fixture):
    course_fixture = make_course_fixture().copy_lab("project-your-own-question")
    code_by_student = CORRECT_ANSWERS | {"logs-omitted": LOGS_OMITTED}
    for student, (formula, _) in REFUSED_FORMULAS.items():
        code_by_student[student] = {"formula": f"my_formula = {formula!r}"}
    return course_fixture.lab, grade_lab(course_fixture, code_by_student)


@pytest.mark.slow
@pytest.mark.parametrize("student", ["solution", *CORRECT_ANSWERS])
def test_correct_work_earns_full_marks_for_any_formula(graded_project, student):
    lab, grades = graded_project
    assert find_lost_scores(lab, grades[student]) == {}


@pytest.mark.parametrize("student", ["blank", *REFUSED_FORMULAS])
def test_work_without_accepted_formula_earns_nothing(graded_project, student):
    _, grades = graded_project
    assert grades[student].score == 0


@pytest.mark.parametrize("student", REFUSED_FORMULAS)
def test_refused_formula_gets_reason(graded_project, student):
    _, grades = graded_project
    _, expected_reason = REFUSED_FORMULAS[student]
    assert expected_reason in get_last_result(grades[student], "formula").message


def test_model_of_other_formula_earns_only_follow_through(graded_project):
    lab, grades = graded_project
    expected_scores = {
        "model": 0,
        "slope": 0.5,
        "slope_meaning": 1,
        "r_squared": 0.5,
        "slope_interval": 0.5,
        "prediction": 1,
        "prediction_range": 1,
        "residual_plot": 1,
        "qq_plot": 0.5,
    }
    assert find_lost_scores(lab, grades["logs-omitted"]) == expected_scores
