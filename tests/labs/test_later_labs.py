"""The labs on inference and logarithms, answered by simulated students and scored by the grader."""

import pytest
from support.labs import find_lost_scores, get_last_result, grade_lab

INFERENCE = "lab-04-inference"
LOGARITHMS = "lab-05-logarithms"
UNPAIRED_BOOTSTRAP = (
    "resampled_slopes = [stats.linregress(sea.year.sample(61, replace=True), "
    "sea.temperature.sample(61, replace=True)).slope for _ in range(1000)]"
)

# A question's code and the label of its mistake. Each mistake earns no points.
# Every question that is not listed must earn full marks.
MISTAKES = {
    INFERENCE: {
        "p_value": ("p_value = stats.t.sf(t, 59)", "tails"),
        "p_meaning": ("p_meaning = 'A'", "p-for-chance-of-null"),
        "slope_interval": (
            "slope_interval = slope + 1.96 * standard_error * np.r_[-1, 1]",
            "normal-for-t",
        ),
        "interval_99": ("interval_99 = model.conf_int().loc['year']", "other-level"),
        "next_year": (
            "range_2011 = predict(model, 2011, interval='confidence')",
            "confidence-for-prediction",
        ),
        "bootstrap": (UNPAIRED_BOOTSTRAP, "resampled-apart"),
        "recent_interval": ("recent_interval = model.conf_int().loc['year']", "rows-not-picked"),
        "headline": ("headline = 'A'", "null-accepted"),
    },
    LOGARITHMS: {
        "line_residuals": (
            "line_residuals = plot_residuals(line_model, 'fitted')",
            "wrong-columns",
        ),
        "slope_without": ("slope_without = line_model.params['income']", "rows-not-picked"),
        "log_scatter": (
            "log_scatter = sns.scatterplot(budgets, x='income', y='food')",
            "not-transformed",
        ),
        "doubling": ("doubling_factor = 2 * log_slope", "slope-doubled"),
        "prediction": ("food_at_2000 = predict(log_model, 2000)", "not-transformed-back"),
        "food_range": (
            "food_range = predict(log_model, 2000, interval='prediction')",
            "not-transformed-back",
        ),
        "same_share": ("same_share = 'A'", "same-amount-for-same-share"),
    },
}
# Correct answers by another method, or rounded as far as each question allows.
ALTERNATIVE_ANSWERS = {
    INFERENCE: {
        "slope": "slope = 0.0135",
        "standard_error": "standard_error = 0.00625",
        "t_statistic": "t = 2.16",
        "p_value": "p_value = 0.035",
        "slope_interval": "slope_interval = [0.0135 - 2.001 * 0.00625, 0.0135 + 2.001 * 0.00625]",
        "interval_99": "interval_99 = (-0.0031, 0.0301)",
        "next_year": "range_2011 = [21.73, 25.29]",
        "qq_plot": "from matplotlib import pyplot\n"
        "qq_plot = stats.probplot(model.resid, plot=pyplot)",
        "bootstrap": (
            "def compute_slope(table): return np.polyfit(table.year, table.temperature, 1)[0]\n"
            "resample = sea.sample(61, replace=True, random_state=0)\n"
            "resampled_slopes = [compute_slope(sea.sample(61, replace=True)) for _ in range(1000)]"
        ),
        "recent_interval": "recent_interval = [-0.043, 0.032]",
    },
    LOGARITHMS: {
        "slope_without": "slope_without = 0.547",
        "log_slope": "log_slope = 0.856",
        "doubling": "doubling_factor = 2**0.856",
        "prediction": "food_at_2000 = np.exp(log_model.predict({'income': [2000]}))",
        "slope_interval": "slope_interval = [0.816, 0.896]",
    },
}


@pytest.fixture(scope="module", params=[INFERENCE, LOGARITHMS])
def graded_lab(request, make_course_fixture):
    course_fixture = make_course_fixture().copy_lab(request.param)
    code_by_student = {
        "mistakes": {question: code for question, (code, _) in MISTAKES[request.param].items()},
        "alternatives": ALTERNATIVE_ANSWERS[request.param],
    }
    return course_fixture.lab, grade_lab(course_fixture, code_by_student)


@pytest.mark.slow
@pytest.mark.parametrize("student", ["solution", "alternatives"])
def test_correct_answers_earn_full_marks(graded_lab, student):
    lab, grades = graded_lab
    assert find_lost_scores(lab, grades[student]) == {}


def test_blank_lab_earns_nothing(graded_lab):
    _, grades = graded_lab
    assert grades["blank"].score == 0


def test_mistake_costs_only_its_own_points(graded_lab):
    lab, grades = graded_lab
    assert find_lost_scores(lab, grades["mistakes"]) == dict.fromkeys(MISTAKES[lab.name], 0)


def test_mistake_is_named(graded_lab):
    lab, grades = graded_lab
    for question, (_, expected_mistake) in MISTAKES[lab.name].items():
        assert get_last_result(grades["mistakes"], question).mistake == expected_mistake
