"""How a question shows numbers of any size, and how close a typed one must be."""

import numpy as np
import pytest

from slrhelpers.quizzes.formatting import format_answer, format_number, round_significant
from slrhelpers.quizzes.plot import CHARACTER_WIDTH_PX, WIDTH_PX, Plot
from slrhelpers.quizzes.question import Number


@pytest.mark.parametrize(
    ("value", "expected_text"),
    [
        (0.0, "0"),
        (-0.000012346, "−0.00001235"),
        (127452587.2, "127452587"),
        (1.46849e-16, "1.468e−16"),
        (-272638134596641568.0, "−2.726e17"),
        (9.99996e-7, "1e−6"),
    ],
)
def test_number_is_displayed_as_it_is_rounded(value, expected_text):
    assert format_number(value) == expected_text
    assert round_significant(value) == float(expected_text.replace("−", "-"))


def test_huge_answer_has_three_digits():
    assert format_answer(272638134596641568.0) == "2.73e17"


@pytest.mark.parametrize(
    ("value", "expected_tolerance"), [(0.1239, 0.001), (1239, 10), (-123900, 1000), (9000, 45)]
)
def test_tolerance_is_a_unit_of_the_third_digit_or_half_a_percent(value, expected_tolerance):
    assert Number(value).tolerance == pytest.approx(expected_tolerance)


@pytest.mark.parametrize(
    ("low", "high", "expected_labels"),
    [
        (0.1, 2.8, ["0", "0.5", "1", "1.5", "2", "2.5", "3"]),
        (1e7, 2.8e8, ["0", "5e7", "1e8", "1.5e8", "2e8", "2.5e8", "3e8"]),
        (1e-15, 3.8e-14, ["0", "1e−14", "2e−14", "3e−14", "4e−14"]),
    ],
)
def test_tick_labels_are_short(low, high, expected_labels):
    values = np.array([low, high])
    _, y_axis = Plot(values, values, "x", "y", "").axes
    assert y_axis.tick_labels == expected_labels


def test_horizontal_axis_omits_tick_labels_that_would_touch():
    values = np.array([10000001.2, 10000006.8])
    x_axis, y_axis = Plot(values, values, "x", "y", "").axes
    assert x_axis.tick_labels == ["10000001", "", "10000003", "", "10000005", "", "10000007"]
    assert all(y_axis.tick_labels)


def test_last_tick_label_is_inside_the_plot():
    values = np.array([0, 480000])
    position_px, label = Plot(values, values, "x", "y", "").axes[0].label_ticks()[-1]
    assert label == "500000"
    assert position_px + len(label) * CHARACTER_WIDTH_PX / 2 <= WIDTH_PX
