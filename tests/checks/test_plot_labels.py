"""A label passes unless it is missing or claims something that its axis does not show."""

import numpy as np
import pytest

from slrhelpers import load_movie_scores, load_penguins, simulate
from slrhelpers.checks.comparators.plots.labels import AxisContent, Role, Scale, compare_labels
from slrhelpers.checks.data import build_regression_data
from slrhelpers.checks.parse.panels import Axis

PENGUINS = build_regression_data("body_mass_g ~ flipper_length_mm", load_penguins())
FLIPPER = AxisContent(Role.COLUMN, "flipper_length_mm", Scale.ORIGINAL)
CONTENTS = {
    "mass": AxisContent(Role.COLUMN, "body_mass_g", Scale.ORIGINAL),
    "log mass": AxisContent(Role.COLUMN, "body_mass_g", Scale.LOG),
    "root mass": AxisContent(Role.COLUMN, "body_mass_g", Scale.NONLINEAR),
    "year": AxisContent(Role.COLUMN, "year", Scale.ORIGINAL),
    "residuals": AxisContent(Role.RESIDUALS, "body_mass_g", Scale.ORIGINAL),
    "fitted": AxisContent(Role.FITTED, "body_mass_g", Scale.ORIGINAL),
    "log fitted": AxisContent(Role.FITTED, "body_mass_g", Scale.LOG),
}
TRUE_LABELS = {
    "mass": [
        "Weight",
        "Heft of the bird",
        "g",
        "Mass (g)",
        "Body mass in grams",
        "Body mass (g), observed and predicted",
        "Mass (thousandths of 1 kg)",
        "Response",
        "y = body mass",
        "Masse corporelle",
        "体重",
        "Mass, by flipper length",
        "Weight of birds with a known bill depth",
    ],
    "log mass": [
        "log(body_mass_g)",
        "ln mass",
        "Mass (log g)",
        "LogMass",
        "$\\ln m$",
        "体重的对数",
    ],
    "root mass": ["sqrt(body_mass_g)", "Body mass (square root)", "√mass"],
    "year": ["Season", "When it was caught", "Year of the study"],
    "residuals": [
        "Residual (body_mass_g)",
        "Body mass residual (g)",
        "Body mass (residual)",
        "Error",
        "e",
        "ε",
        "y - ŷ",
        "$y - \\hat{y}$",
        "Observed-predicted",
        "Actual minus predicted body mass",
        "Mass not accounted for by flipper length",
        "How much heavier than predicted",
        "Grams above or below the line",
        "Prediction error (g)",
        "Distance from the fitted line",
        "Extra mass",
        "Résidus",
        "Ordered Values",
        "残差",
    ],
    "fitted": [
        "Fitted body_mass_g",
        "Predicted body mass (g)",
        "Expected mass",
        "What the line says",
        "Mass from flipper length",
        "ŷ",
        "y_hat",
        "$\\hat{y}$",
    ],
    "log fitted": ["Fitted values", "Fitted log(body_mass_g)", "Fitted values of the mass model"],
}
FALSE_LABELS = [
    *[
        ("mass", label, "no-labels")
        for label in ("", "None", "...", "y", "x", "Y-axis", "$y$", "0")
    ],
    ("mass", "Bill length (mm)", "false-label"),
    ("mass", "Penguin bill depth", "false-label"),
    ("mass", "Year", "false-label"),
    ("mass", "Residual", "false-label"),
    ("mass", "Fitted values", "false-label"),
    ("mass", "Body mass (kg)", "false-label"),
    ("mass", "Weight in lbs", "false-label"),
    ("mass", "Body mass (mm)", "false-label"),
    ("mass", "log(body mass)", "false-label"),
    ("mass", "Log of body mass (g)", "false-label"),
    ("log mass", "Penguin body mass (g)", "log-not-labelled"),
    ("log mass", "Weight", "log-not-labelled"),
    ("root mass", "Body mass (g)", "transformation-not-labelled"),
    ("year", "Flipper length (mm)", "false-label"),
    ("residuals", "body_mass_g", "false-label"),
    ("residuals", "Penguin mass (g)", "false-label"),
    ("residuals", "log(body mass)", "false-label"),
    ("residuals", "Predicted body mass", "false-label"),
    ("residuals", "Residual (kg)", "false-label"),
    ("residuals", "Standardized residuals", "false-label"),
    ("fitted", "Flipper length (mm)", "false-label"),
    ("fitted", "Length of the flipper", "false-label"),
    ("fitted", "Predictor: flipper length", "false-label"),
    ("fitted", "Body mass (g)", "false-label"),
    ("fitted", "Year", "false-label"),
    ("residuals", "Squared residuals", "false-label"),
    ("log fitted", "Predicted body mass (g)", "log-not-labelled"),
]


def find_mistake(data, x_label, x_content, y_label, y_content):
    """Return the label of the mistake for two axes with these labels and contents, or None."""
    x_axis, y_axis = (Axis(label, {}, False, np.array([0, 1])) for label in (x_label, y_label))
    comparison = compare_labels((x_axis, x_content), (y_axis, y_content), data)
    return comparison.mistakes[0].label if comparison.mistakes else None


def find_penguin_mistake(content_name, label):
    """Return the mistake for `label`, opposite a true label that names nothing."""
    content = CONTENTS[content_name]
    if content_name in ("year", "fitted", "log fitted"):
        return find_mistake(PENGUINS, label, content, "Miss", CONTENTS["residuals"])
    return find_mistake(PENGUINS, "Wing", FLIPPER, label, content)


@pytest.mark.parametrize(
    ("content_name", "label"),
    [(content_name, label) for content_name, labels in TRUE_LABELS.items() for label in labels],
)
def test_true_label_passes(content_name, label):
    assert find_penguin_mistake(content_name, label) is None


@pytest.mark.parametrize(("content_name", "label", "expected_mistake"), FALSE_LABELS)
def test_missing_or_false_label_is_named(content_name, label, expected_mistake):
    assert find_penguin_mistake(content_name, label) == expected_mistake


@pytest.mark.parametrize(
    ("x", "y", "x_label", "y_label", "expected_mistake"),
    [
        ("flipper_length_mm", "body_mass_g", "Flipper (mm)", "Weight", None),
        ("bill_length_mm", "flipper_length_mm", "Length (mm)", "Length (mm)", None),
        ("midparent", "height", "Parents' height", "Child's height", None),
        ("pretest", "score", "Earlier score", "Final score", None),
        ("critics", "audience", "评论家", "观众", None),
        ("hours", "score", "Hours, by score", "Score for the hours", None),
        ("area_m2", "harvest_t", "Area (m²)", "Harvest (t/ha)", None),
        ("predicted_vote", "residual_income", "Predicted vote", "Residual income", None),
        ("log_gdp", "logins", "Log GDP", "Logins", None),
        ("graduates", "percent_low_wage", "Size", "Graduates in low-paid jobs", None),
        ("graduates", "older_graduates", "Graduates under 28", "Graduates (25+)", None),
        ("x", "y", "x", "y", None),
        ("flipper_length_mm", "body_mass_g", "Penguin mass", "Flipper size", "labels-swapped"),
        ("flipper_length_mm", "body_mass_g", "Body mass in grams", "Weight", "labels-swapped"),
        ("metacritic", "imdb", "IMDb rating", "Metacritic score", "labels-swapped"),
        ("percapitaincome", "birthrate", "Birth rate", "Births", "labels-swapped"),
        ("x", "y", "y", "x", "labels-swapped"),
        ("x", "y", "x", "None", "no-labels"),
        ("x", "y", "...", "y", "no-labels"),
    ],
)
def test_scatter_labels_are_compared_with_column_names(x, y, x_label, y_label, expected_mistake):
    data = build_regression_data(f"{y} ~ {x}", simulate("ideal").rename(columns={"x": x, "y": y}))
    x_content, y_content = (AxisContent(Role.COLUMN, column, Scale.ORIGINAL) for column in (x, y))
    assert find_mistake(data, x_label, x_content, y_label, y_content) == expected_mistake


def test_name_of_strongly_correlated_column_is_a_fair_synonym():
    data = build_regression_data("imdb ~ metacritic", load_movie_scores())
    x_content, y_content = (AxisContent(Role.COLUMN, column) for column in ("metacritic", "imdb"))
    assert find_mistake(data, "Critics", x_content, "Audience", y_content) is None
