"""The core labs, answered by simulated students and scored by the real grader."""

import re
from functools import cache

import pytest
from support.checking import SimulatedStudent
from support.courses import get_cell
from support.labs import find_lost_scores, get_last_result, grade_lab, make_lab_submission

from slrhelpers.checks.session import CheckFailed

PENGUINS = "ae-14"
MOVIES = "lab-01-movies"
LEAST_SQUARES = "lab-02-least-squares"
DIAGNOSTICS = "lab-03-diagnostics"
HOMEWORK = "hw-01-your-own-sample"
LABS = [PENGUINS, MOVIES, LEAST_SQUARES, DIAGNOSTICS, HOMEWORK]
FOLLOW_THROUGH = "follows rightly from your own"
FLIPPER, MASS = "penguins_clean.flipper_length_mm", "penguins_clean.body_mass_g"
CLASSMATE_SAMPLE = "check.sample('student-02', 'body_mass_g ~ bill_length_mm', 'penguins')"

# For each lab and student: a question's code (None keeps the solution's), its expected score, and
# text that its message must contain. Every question that is not listed must earn full marks.
ANSWERS_BY_STUDENT = {
    (PENGUINS, "wrong-rows"): {
        "rows": ("penguins_clean = penguins.dropna()", 0, "a gap in any column"),
        "slope": (None, 2, "costs points only once"),
        "island_predictions": (None, 2, "costs points only once"),
    },
    (PENGUINS, "follow-through"): {
        "slope": (f"slope = {FLIPPER}.cov({MASS}) / {FLIPPER}.var(ddof=0)", 0, "`ddof`"),
        "intercept": (f"intercept = {MASS}.mean() - slope * {FLIPPER}.mean()", 1, FOLLOW_THROUGH),
        "prediction_210": (None, 1, FOLLOW_THROUGH),
        "prediction_100": (None, 0.5, FOLLOW_THROUGH),
    },
    (PENGUINS, "rounds-honestly"): {
        "correlation": ("r = 0.871", 1, "correct"),
        "slope": ("slope = 49.69", 2, "correct"),
        "intercept": ("intercept = -5780.83", 2, "correct"),
        "prediction_100": ("mass_at_100 = predict(flipper_model, 100)", 1, "correct"),
    },
    (PENGUINS, "many-mistakes"): {
        "scatter_plot": (f"scatter = sns.scatterplot(x={MASS}, y={FLIPPER})", 0, "axes swapped"),
        "population_model": ("population_model = 'A'", 0, "exactly on the line"),
        "correlation": ("r = 0.759 ^ 0.5", 0, "seems to use `^` for a power"),
        "slope": ("slope = 49.69", 2, "correct"),
        "r_squared": ("r_squared = flipper_model.rsquared_adj", 0, "adjusted"),
        "intercept_meaning": ("intercept_meaning = 'b'", 0, "only adults"),
        "line_plot": (f"line_plot = sns.scatterplot(x={FLIPPER}, y={MASS})", 0, "no line"),
        "prediction_210": ("mass_at_210 = slope * 210", 0, "Add the intercept"),
        "trust": ("trust = 'A'", 0, "these birds, and no others"),
        "dream_coefficient": ("dream_coefficient = island_means['Dream']", 0, "group's mean"),
        "island_predictions": ("island_predictions = island_model.params", 0, "coefficients"),
    },
    (PENGUINS, "wrong-order"): {
        "island_predictions": (
            "islands = pd.DataFrame({'island': penguins_clean.island.unique()})\n"
            "island_predictions = list(island_model.predict(islands))",
            0,
            "order",
        ),
    },
    (MOVIES, "follow-through"): {
        "slope": ("slope = r * movies.metacritic.std() / movies.imdb.std()", 0, "upside down"),
        "intercept": (None, 1, FOLLOW_THROUGH),
        "prediction": (None, 1, FOLLOW_THROUGH),
        "residual": (None, 1, FOLLOW_THROUGH),
    },
    (MOVIES, "many-mistakes"): {
        "scatter_plot": ("scatter = plt.scatter(movies.metacritic, movies.imdb)", 0, "no label"),
        "model": ("model = fit('metacritic ~ imdb', movies)", 0, "predicts metacritic from imdb"),
        "slope_meaning": ("slope_meaning = 'A'", 0, "can't show a cause"),
        "residual": ("mr_turner_residual = intercept + slope * 94 - 6.9", 0, "predicted minus"),
        "tss": ("tss = movies.imdb.var()", 0, "an average"),
        "rss": ("rss = (movies.imdb - intercept - slope * movies.metacritic).sum()", 0, "Square"),
        "r_squared": ("r_squared = 100 * r**2", 0, "percentage"),
    },
    (LEAST_SQUARES, "many-mistakes"): {
        "slope_function": ("def find_slope(x, y): return x.cov(y) / y.var()", 0, "x from y"),
        "intercept_function": (None, 1, FOLLOW_THROUGH),
        "rss_function": ("def find_rss(x, y, a, b): return sum(y - a - b * x)", 0, "Square"),
        "r_squared_function": ("def find_r_squared(x, y, a, b): return x.corr(y)", 0, "its square"),
        "residuals": ("residuals = model.fittedvalues - depth", 0, "predicted minus observed"),
        "correlation": ("r = flipper.cov(depth)", 0, "covariance"),
        "errors": ("errors = 'A'", 0, "never see an error"),
    },
    (DIAGNOSTICS, "many-mistakes"): {
        "flats_plot": ("flats_plot = plot_fit(flats_model)", 0, "rent itself"),
        "revision_plot": ("revision_plot = plot_residuals(revision_model)", 0, "a colour"),
        "wheat_plot": (
            "wheat_plot = plot_residuals(wheat_model, 'fitted')",
            0,
            "against fertiliser_kg",
        ),
        "wheat_diagnosis": ("wheat_diagnosis = 'F'", 0, "high for a wrong model"),
        "deliveries_qq": (
            "deliveries_qq = sm.qqplot(deliveries_model.resid, line='45')",
            0,
            "45 degree",
        ),
        "kiosk_plot": ("kiosk_plot = plot_residuals(kiosk_model)", 0, "against day"),
    },
    (HOMEWORK, "student-01"): {
        "id": ("student_id = 'student-01'", 1, "correct"),
        "slope": (
            f"slope = fit('body_mass_g ~ bill_length_mm', {CLASSMATE_SAMPLE}).params.iloc[1]",
            0,
            "is not right",
        ),
        "prediction": (None, 1, FOLLOW_THROUGH),
        "sigma": ("sigma = model.bse.iloc[1]", 0, "standard error"),
        "qq_plot": ("qq_plot = sm.qqplot(my_penguins.body_mass_g, line='q')", 0, "itself"),
    },
    (HOMEWORK, "swapped"): {
        "id": ("student_id = 'swapped'", 1, "correct"),
        "model": ("model = fit('bill_length_mm ~ body_mass_g', my_penguins)", 0, "left of the ~"),
        "slope": ("slope = model.params.iloc[1]", 1, f"{FOLLOW_THROUGH} `model`"),
        "intercept": (None, 1, FOLLOW_THROUGH),
        "prediction": ("mass_at_48 = intercept + slope * 48", 1, FOLLOW_THROUGH),
        "sigma": (None, 1, FOLLOW_THROUGH),
        "residual_plot": (None, 1, FOLLOW_THROUGH),
        "qq_plot": (None, 0.5, FOLLOW_THROUGH),
    },
    (HOMEWORK, "student-02"): {"id": ("student_id = 'student-02'", 1, "correct")},
}


def get_changed_code(lab_name, student):
    answers = ANSWERS_BY_STUDENT[lab_name, student]
    return {question: code for question, (code, _, _) in answers.items() if code is not None}


@pytest.fixture(scope="module")
def load_graded_lab(make_course_fixture):
    """A function that returns a lab's course and grades, and grades each lab only once."""

    @cache
    def load(lab_name):
        course_fixture = make_course_fixture().copy_lab(lab_name)
        students = [student for lab, student in ANSWERS_BY_STUDENT if lab == lab_name]
        code_by_student = {student: get_changed_code(lab_name, student) for student in students}
        return course_fixture, grade_lab(course_fixture, code_by_student)

    return load


@pytest.mark.parametrize("lab_name", LABS)
def test_solution_earns_full_marks(load_graded_lab, lab_name):
    course_fixture, grades = load_graded_lab(lab_name)
    assert find_lost_scores(course_fixture.lab, grades["solution"]) == {}


@pytest.mark.parametrize("lab_name", LABS)
def test_blank_lab_earns_nothing(load_graded_lab, lab_name):
    _, grades = load_graded_lab(lab_name)
    assert grades["blank"].score == 0


@pytest.mark.parametrize(("lab_name", "student"), ANSWERS_BY_STUDENT)
def test_mistake_costs_only_its_own_points(load_graded_lab, lab_name, student):
    course_fixture, grades = load_graded_lab(lab_name)
    max_scores = {question.id: question.points for question in course_fixture.lab.questions}
    expected_scores = {
        question: score
        for question, (_, score, _) in ANSWERS_BY_STUDENT[lab_name, student].items()
        if score != max_scores[question]
    }
    assert find_lost_scores(course_fixture.lab, grades[student]) == expected_scores


@pytest.mark.parametrize(("lab_name", "student"), ANSWERS_BY_STUDENT)
def test_answer_gets_expected_message(load_graded_lab, lab_name, student):
    _, grades = load_graded_lab(lab_name)
    for question, (_, _, expected_text) in ANSWERS_BY_STUDENT[lab_name, student].items():
        assert expected_text in get_last_result(grades[student], question).message


@pytest.fixture
def homework_course(make_course_fixture):
    return make_course_fixture().copy_lab(HOMEWORK)


def run_homework(course_fixture):
    """Run student-01's homework as a student does, and return the student."""
    student = SimulatedStudent(is_grading=False)
    notebook = make_lab_submission(course_fixture, get_changed_code(HOMEWORK, "student-01"))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            student.run(cell.source)
    return student


def test_homework_gives_student_no_verdict(homework_course):
    student = run_homework(homework_course)
    assert {result.outcome for result in student.session.results} == {"recorded"}
    assert not re.search("correct|not right|looks like", "\n".join(student.shown))


def test_homework_rejects_malformed_answer(homework_course):
    student = SimulatedStudent("from slrhelpers import check; slope = [1.5, 2.5]", is_grading=False)
    with pytest.raises(CheckFailed, match="2 values where the question wants one number"):
        student.run(get_cell(homework_course.make_submission(), "slope").source)


def test_homework_draws_same_sample_as_copies_that_students_hold(homework_course):
    student = SimulatedStudent("from slrhelpers import check; student_id = 'student-01'")
    student.run(get_cell(homework_course.make_submission(), "draw_sample").source)
    sample = student.namespace["my_penguins"]
    # From the notebook and the package of commit 49914ed.
    expected_first_rows, expected_total_mass = [2, 10, 11, 13, 16], 250250
    assert list(sample.index[:5]) == expected_first_rows
    assert sample["body_mass_g"].sum() == expected_total_mass
