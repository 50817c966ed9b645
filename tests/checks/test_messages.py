"""What a student is told about a missing answer, or about one with several explanations."""

import pytest
from support.checking import SimulatedStudent, get_diagnosis

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
SLOPE = 49.69


def test_missing_answer_is_not_attempted():
    result = SimulatedStudent().check("slope", "slope", *LINE)
    assert (result.outcome, result.mistake) == ("not attempted", None)
    assert "has no answer yet" in result.message


def test_missing_answer_in_kernel_mentions_restart():
    result = SimulatedStudent(is_grading=False).check("slope", "slope", *LINE)
    assert (result.outcome, result.mistake) == ("not attempted", None)
    assert "restarting the kernel" in result.message
    assert "no answer yet" not in result.message


@pytest.mark.parametrize("variables", [{}, {"slope": 12.345}])
def test_blank_or_unexplained_answer_gets_first_step(variables):
    result = SimulatedStudent(**variables).check("slope", "slope", *LINE)
    assert result.advice.startswith("A first step: ")
    assert result.message.endswith(f"{result.advice}\nLesson to reread: 03-least-squares")


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("Flipper_Slope", 1.0, "letter-case"),
        ("flipperSlope", 1.0, "similar-name"),
        ("fliper_slope", 1.0, "similar-name"),
        ("flip_slope", 1.0, "similar-name"),
        ("slope_flipper", 1.0, "similar-name"),
        ("my_flipper_slope", 1.0, "similar-name"),
        ("slope", SLOPE, "similar-name"),
        ("slope", 1.0, "not attempted"),
        ("flipper_slope_se", 1.0, "not attempted"),
        ("flipper_slope_2", 1.0, "not attempted"),
        ("flipper_slopes", print, "not attempted"),
        ("mass", SLOPE, "not attempted"),
    ],
)
def test_answer_under_similar_name_is_pointed_out(name, value, expected):
    result = SimulatedStudent(**{name: value}).check("slope", "flipper_slope", *LINE)
    assert get_diagnosis(result) == expected
    assert (f"`{name}` is" in result.message) == (expected != "not attempted")


def test_answer_to_other_question_is_not_a_similar_name():
    student = SimulatedStudent(find_rss=lambda x, y, intercept, slope: 1.0)
    student.check("function", "find_rss", "rss")
    assert student.check("function", "find_tss", "tss").outcome == "not attempted"


def test_assessed_check_does_not_reveal_that_related_name_is_correct():
    student = SimulatedStudent(slope=SLOPE, is_grading=False)
    student.session.is_assessed = True
    assert student.check("slope", "flipper_slope", *LINE).outcome == "not attempted"


def test_rounded_r_squared_is_not_attributed_to_rounded_r(tmp_path):
    # Here r is 0.8, so 0.64 is both R squared rounded and the square of r rounded.
    (tmp_path / "d.csv").write_text("x,y\n1,1\n2,3\n3,2\n4,5\n5,4.02\n", encoding="utf-8")
    student = SimulatedStudent(data_directory=tmp_path, r_squared=0.64)
    result = student.check("r_squared", "r_squared", "y ~ x", "d.csv")
    assert result.mistake == "rounded-too-far"


def test_zero_is_not_attributed_to_mistake_that_only_rounds_to_zero():
    # The slope is about 0.002, and r times the ratio of the variances is far smaller.
    student = SimulatedStudent(slope=0)
    result = student.check("slope", "slope", "birthrate ~ percapitaincome", "birthrate")
    assert get_diagnosis(result) == "wrong"
