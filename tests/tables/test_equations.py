import pandas as pd
import pytest
import statsmodels.api as sm
from latex2mathml.converter import convert

from slrhelpers import equation, fit, load_movie_scores, load_penguins, simulate


@pytest.mark.parametrize(
    ("formula", "expected_ending"),
    [
        ("body_mass_g ~ flipper_length_mm", "body_mass_g = -5781 + 49.69 × flipper_length_mm"),
        ("body_mass_g ~ island", "4716 - 1003 × island[Dream] - 1010 × island[Torgersen]"),
        (
            "body_mass_g ~ C(island, Treatment(reference='Dream'))",
            "3713 + 1003 × island[Biscoe] - 6.531 × island[Torgersen]",
        ),
        ("np.log(body_mass_g) ~ 1", "predicted log(body_mass_g) = 8.325"),
    ],
)
def test_equation_text(formula, expected_ending):
    assert str(equation(fit(formula, load_penguins()))).endswith(expected_ending)


def test_equation_latex():
    result = equation(fit("body_mass_g ~ flipper_length_mm", load_penguins()), digits=6)
    assert result._repr_latex_() == (
        r"$\widehat{\mathrm{body\_mass\_g}} = -5780.83 + 49.6856 \times "
        r"\mathrm{flipper\_length\_mm}$"
    )


def test_equation_formats_powers_and_exponents():
    data = pd.DataFrame({"x": [1, 2, 3], "y": [2e-9, 8e-9, 18e-9]})
    result = equation(fit("y ~ 0 + I(x**2)", data))
    assert result.text == "predicted y = 2e-09 × x^2"
    assert result.latex.endswith(r"= 2 \cdot 10^{-9} \times \mathrm{x^{2}}")


def test_intercept_is_first_regardless_of_name():
    movies = load_movie_scores()
    model = sm.OLS(movies["audience"], movies[["critics"]].assign(ones=1)).fit()
    assert equation(model).text == "predicted audience = 32.32 + 0.5187 × critics"


def test_latex_escapes_column_name():
    data = simulate("ideal").rename(columns={"x": "50% of $ <b> {a}"})
    latex = equation(sm.OLS(data["y"], data.drop(columns="y")).fit()).latex
    assert latex.endswith(r"\mathrm{50\%\ of\ \$\ \lt b\gt \ \{a\}}")
    assert "<b>" not in convert(latex)
