"""A mistake propagates into check.number, and a change of units is penalized once."""

import pytest
from support.checking import SimulatedStudent, get_diagnosis

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
GROUPS = ("body_mass_g ~ island", "penguins")


@pytest.mark.parametrize(
    ("slope", "gain", "expected"),
    [
        (49.6856, 496.86, "correct"),
        (49.69, 496.9, "correct"),
        (49.6856, 496.9, "correct"),
        (49.6856, 400, "wrong"),
        (40, 496.86, "correct"),
        (40, 400, "follow-through"),
        (40, 401, "earlier-slip"),
        (0, 0, "earlier-slip"),
        ("steep", 400, "wrong"),
    ],
)
def test_number_follows_through_from_answers_in_working(slope, gain, expected):
    student = SimulatedStudent(slope=slope, gain=gain)
    student.check("slope", "slope", *LINE)
    result = student.check("number", "gain", 496.856, working="10 * slope", points=2)
    assert get_diagnosis(result) == expected
    assert (student.result == 1) == (expected == "follow-through")


def test_number_follows_through_from_another_number():
    student = SimulatedStudent(a=3, b=9)
    student.check("number", "a", 2)
    assert student.check("number", "b", 4, working="a ** 2").outcome == "follow-through"


def test_unit_change_is_penalized_once(student):
    student.run(
        "kg = y / 1000; line = np.polyfit(x, kg, 1); means = kg.groupby(clean['island']).mean()\n"
        "boxes = sns.boxplot(x=clean['island'], y=kg); percent = 100 * x.corr(y)"
    )
    results = [
        student.check("model", "line", *LINE),
        student.check("group_means", "means", *GROUPS),
        student.check("box_plot", "boxes", *GROUPS),
        student.check("correlation", "percent", *LINE),
    ]
    diagnoses = [get_diagnosis(result) for result in results]
    assert diagnoses == ["other-units", "follow-through", "follow-through", "other-units"]
    assert "units, which are changed as in `line`" in results[1].message


def test_follow_through_names_only_the_answers_used(student):
    student.run("slope, error = b0, 9.5; t = b1 / error")
    student.check("slope", "slope", *LINE)
    student.check("standard_error", "error", *LINE)
    assert "your own `error`." in student.check("t_statistic", "t", *LINE).message


ANALYSIS = """
kept = {rows}
scatter = sns.scatterplot(kept, x="flipper_length_mm", y="body_mass_g", ax=plt.subplots()[1])
r = kept["flipper_length_mm"].corr(kept["body_mass_g"])
fitted = slr.fit("body_mass_g ~ flipper_length_mm", kept)
intercept, slope = fitted.params
residual_plot = slr.plot_residuals(fitted)
"""
WITHOUT_OUTLIERS = "clean[model.resid.abs() < 700]"


def check_fit(student):
    results = [
        student.check("model", "fitted", *LINE),
        student.check("slope", "slope", *LINE),
        student.check("intercept", "intercept", *LINE),
        student.check("residual_plot", "residual_plot", *LINE, against="flipper_length_mm"),
    ]
    return [get_diagnosis(result) for result in results]


@pytest.mark.parametrize(
    "rows", [WITHOUT_OUTLIERS, "clean.drop_duplicates(['flipper_length_mm', 'body_mass_g'])"]
)
def test_rows_dropped_before_the_scatter_plot_are_penalized_once(student, rows):
    student.run(ANALYSIS.format(rows=rows))
    assert student.check("scatter_plot", "scatter", *LINE).mistake == "some-rows-dropped"
    assert student.check("correlation", "r", *LINE).outcome == "correct"
    assert check_fit(student) == ["correct"] * 4


def test_rows_dropped_before_the_model_are_penalized_once(student):
    student.run(ANALYSIS.format(rows=WITHOUT_OUTLIERS))
    assert check_fit(student) == ["some-rows-dropped", "correct", "correct", "correct"]


def test_model_of_less_than_half_of_the_rows_gives_only_follow_through(student):
    student.run(ANALYSIS.format(rows="clean[:70]"))
    assert check_fit(student)[:3] == ["other-row-count", "follow-through", "follow-through"]
