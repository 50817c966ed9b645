"""The numeric checks name each mistake, written as a student would, and pass each correct form."""

import pytest
from IPython.core.formatters import DisplayFormatter

from slrhelpers.checks.mistakes import Quantity, categories, coefficients, predictions, variation
from slrhelpers.checks.session import CheckFailed

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
GROUPS = ("body_mass_g ~ island", "penguins")
CHECKS = {
    "rows": ("rows", LINE, {}),
    "r": ("correlation", LINE, {}),
    "model": ("model", LINE, {}),
    "slope": ("slope", LINE, {}),
    "intercept": ("intercept", LINE, {"points": 2}),
    "r_squared": ("r_squared", LINE, {}),
    "sigma": ("sigma", LINE, {}),
    "rss": ("rss", LINE, {}),
    "tss": ("tss", LINE, {}),
    "residual": ("residual", LINE, {"at": 181, "observed": 3750, "points": 2}),
    "residuals": ("residuals", LINE, {}),
    "prediction": ("prediction", LINE, {"at": 210, "decimals": 1, "points": 2}),
    "prediction_interval": ("interval", (*LINE, "prediction"), {"at": 210}),
    "confidence_interval": ("interval", (*LINE, "confidence"), {"at": 210}),
    "height": ("line_property", (*LINE, "height-at-mean"), {}),
    "residual_sum": ("line_property", (*LINE, "residual-sum"), {}),
    "residual_correlation": ("line_property", (*LINE, "residual-correlation"), {}),
    "island_model": ("model", GROUPS, {}),
    "dream": ("coefficient", GROUPS, {"level": "Dream"}),
    "means": ("group_means", GROUPS, {}),
}


def check_answer(student, question, code):
    """Assign the result of `code` to `my_<question>`, and return the result of that check."""
    kind, arguments, keywords = CHECKS[question]
    student.run(f"my_{question} = {code}")
    return student.check(kind, f"my_{question}", *arguments, **keywords)


MISTAKES = [
    ("rows", "penguins", "no-rows-dropped"),
    ("rows", "penguins.dropna()", "every-gap-dropped"),
    ("rows", "clean[clean['year'] > 2007]", "too-few-rows"),
    ("r", "model.rsquared", "r-squared"),
    ("r", "x.cov(y)", "covariance"),
    ("r", "clean['bill_length_mm'].corr(y)", "wrong-columns"),
    ("r", "few['flipper_length_mm'].corr(few['body_mass_g'])", "wrong-rows"),
    ("r", "-0.871", "sign-flipped"),
    ("slope", "-b1", "sign-flipped"),
    ("prediction", "-(b0 + b1 * 210)", "sign-flipped"),
    ("residual", "3750 - b0 + b1 * 181", "no-brackets"),
    ("residuals", "y - b0 + b1 * x", "no-brackets"),
    ("rss", "((y - b0 + b1 * x) ** 2).sum()", "no-brackets"),
    ("tss", "((x - x.mean()) ** 2).sum()", "x-for-y"),
    ("r", "np.cov(x, y)[0, 1] / (np.std(x) * np.std(y))", "mixed-ddof"),
    ("r", "np.corrcoef(x, y)[0, 0]", "diagonal"),
    ("r", "x.corr(y, method='spearman')", "ranks"),
    ("intercept", "y.mean() - 49.7 * x.mean()", "slope-rounded"),
    ("r_squared", "1 - model.ssr / model.ess", "arguments-swapped"),
    ("r_squared", "0.87**2", "r-rounded"),
    ("sigma", "model.ssr**0.5", "not-divided"),
    ("rss", "model.ess", "explained"),
    ("rss", "((y.to_numpy() - model.predict()[:, None]) ** 2).sum()", "every-pair"),
    ("tss", "model.ess", "explained"),
    ("tss", "model.uncentered_tss", "uncentred"),
    ("residuals", "model.resid.abs()", "signs-lost"),
    ("r", "0.87", "rounded-too-far"),
    ("model", "swapped", "swapped-axes"),
    ("model", "no_constant", "no-intercept"),
    ("model", "smf.ols('body_mass_g ~ bill_length_mm', clean).fit()", "wrong-columns"),
    ("model", "few_model", "wrong-rows"),
    ("slope", "swapped.params.iloc[1]", "swapped-axes"),
    ("slope", "x.corr(y) * x.std() / y.std()", "swapped-axes"),
    ("slope", "model.params.iloc[0]", "intercept"),
    ("slope", "x.corr(y)", "correlation"),
    ("slope", "y.std() / x.std()", "sd-ratio"),
    ("slope", "no_constant.params", "no-intercept"),
    ("slope", "np.cov(x, y)[0, 1] / np.var(x)", "mixed-ddof"),
    ("slope", "(y.iloc[-1] - y.iloc[0]) / (x.iloc[-1] - x.iloc[0])", "two-points"),
    ("slope", "model.bse.iloc[1]", "standard-error"),
    ("slope", "model.tvalues.iloc[1]", "t-statistic"),
    ("slope", "few_model.params.iloc[1]", "wrong-rows"),
    ("slope", "50.15", "wrong-rows"),
    ("slope", "50", "rounded-too-far"),
    ("slope", "49.7", "rounded-too-far"),
    ("intercept", "b1", "slope"),
    ("intercept", "b1 * x.mean() - y.mean()", "sign-flipped"),
    ("intercept", "y.mean()", "mean-of-y"),
    ("intercept", "y.mean() + b1 * x.mean()", "plus-for-minus"),
    ("intercept", "swapped.params['Intercept']", "swapped-axes"),
    ("intercept", "no_constant.params.get('const', 0)", "no-intercept"),
    ("intercept", "few_model.params['Intercept']", "wrong-rows"),
    ("r_squared", "stats.linregress(x, y).rvalue", "correlation"),
    ("r_squared", "model.rsquared_adj", "adjusted"),
    ("r_squared", "0.758", "adjusted"),
    ("r_squared", "100 * model.rsquared", "percentage"),
    ("r_squared", "76", "percentage"),
    ("r_squared", "model.ssr / model.centered_tss", "unexplained"),
    ("r_squared", "no_constant.rsquared", "no-intercept"),
    ("r_squared", "few_model.rsquared", "wrong-rows"),
    ("r_squared", "0.76", "rounded-too-far"),
    ("sigma", "model.bse.iloc[1]", "standard-error"),
    ("sigma", "model.scale", "variance"),
    ("sigma", "model.resid.std()", "degrees-of-freedom"),
    ("sigma", "y.std()", "sd-of-y"),
    ("rss", "model.resid.sum()", "not-squared"),
    ("rss", "model.resid.abs().sum()", "not-squared"),
    ("rss", "(model.resid**2).mean()", "mean-for-sum"),
    ("rss", "model.centered_tss", "tss-for-rss"),
    ("tss", "(y - y.mean()).sum()", "not-squared"),
    ("tss", "y.var()", "mean-for-sum"),
    ("tss", "model.ssr", "rss-for-tss"),
    ("tss", "len(y) * y.var()", "mixed-ddof"),
    ("residual", "b0 + b1 * 181 - 3750", "predicted-minus-observed"),
    ("residual", "model.fittedvalues[0]", "fitted-value"),
    ("residual", "3750 - y.mean()", "from-the-mean"),
    ("residuals", "model.fittedvalues - y", "predicted-minus-observed"),
    ("residuals", "model.predict()", "fitted-value"),
    ("prediction", "b1 * 210", "intercept-left-out"),
    ("prediction", "b1 + b0 * 210", "coefficients-swapped"),
    ("prediction", "swapped.predict({'body_mass_g': [210]})", "swapped-axes"),
    ("prediction", "-5781 + 50 * 210", "coefficients-rounded"),
    ("prediction_interval", "model.get_prediction(at_210).conf_int()", "confidence-for-prediction"),
    (
        "confidence_interval",
        "model.get_prediction(at_210).conf_int(obs=True)",
        "prediction-for-confidence",
    ),
    (
        "prediction_interval",
        "model.get_prediction(at_210).conf_int(obs=True, alpha=0.1)",
        "other-level",
    ),
    (
        "island_model",
        "sm.OLS(y, sm.add_constant(pd.get_dummies(clean.island) * 1)).fit()",
        "no-baseline",
    ),
    ("height", "b1 * x.mean()", "intercept-left-out"),
    ("height", "x.mean()", "mean-of-x"),
    ("residual_sum", "model.resid.abs().sum()", "signs-lost"),
    ("residual_correlation", "model.resid.corr(y)", "residuals-with-y"),
    ("residual_correlation", "x.corr(y)", "y-for-residuals"),
    ("island_model", "dream_first", "wrong-baseline"),
    ("island_model", "on_codes", "numeric-codes"),
    ("island_model", "smf.ols('body_mass_g ~ island - 1', clean).fit()", "no-intercept"),
    ("dream", "y[clean['island'] == 'Dream'].mean()", "mean-for-coefficient"),
    ("dream", "dream_first.params.iloc[1]", "sign-flipped"),
    ("dream", "-dream_first.params.iloc[2]", "wrong-baseline"),
    ("dream", "islands.params['island[T.Torgersen]']", "other-row"),
    ("dream", "on_codes.params['island']", "numeric-codes"),
    ("means", "islands.params", "coefficient-for-mean"),
    ("means", "dream_first.params.iloc[0] + np.r_[0, dream_first.params[1:]]", "wrong-baseline"),
    ("means", "on_codes.predict({'island': [0, 1, 2]})", "numeric-codes"),
    ("means", "y.groupby(clean['island']).median()", "medians"),
    ("means", "islands.params.cumsum().to_numpy()", "running-total"),
    ("means", "y.groupby(clean['island']).mean() / 1000", "other-units"),
    ("rows", "penguins.fillna({'body_mass_g': 0, 'flipper_length_mm': 0})", "gaps-filled"),
    ("model", "smf.ols('body_mass_g ~ flipper_length_mm + year', clean).fit()", "extra-terms"),
    ("model", "smf.ols('body_mass_g ~ flipper_length_mm', clean[:70]).fit()", "other-row-count"),
    ("model", "np.polyfit(x - 200, y, 1)", "shifted"),
    ("model", "np.polyfit(x / 10, y, 1)", "other-units"),
    ("model", "np.polyfit(x, y / 1000, 1)", "other-units"),
    ("rows", "clean.assign(body_mass_g=y / 1000)", "other-units"),
    ("r", "87.1", "other-units"),
    ("slope", "b1 / 1000", "other-units"),
    ("slope", "x.corr(y) * y.std() / np.std(x)", "mixed-ddof"),
    ("slope", "x.corr(y) * y.var() / x.var()", "variances"),
    ("slope", "0.87 * y.std() / x.std()", "r-rounded"),
    ("prediction", "-b0 + b1 * 210", "intercept-sign"),
    ("prediction", "(210 - b0) / b1", "solved-for-x"),
    ("prediction", "-5781 + 49.7 * 210", "coefficients-rounded"),
    ("residual", "3750 - (-5781 + 49.7 * 181)", "coefficients-rounded"),
]


@pytest.mark.parametrize(("question", "code", "expected_mistake"), MISTAKES)
def test_mistake_is_named_in_wrapped_message_with_lesson(student, question, code, expected_mistake):
    result = check_answer(student, question, code)
    assert result.outcome == "mistake"
    assert result.mistake == expected_mistake
    assert result.message.endswith(f"Lesson to reread: {result.lesson}")
    assert isinstance(student.result, CheckFailed)
    (traceback_text,) = student.result._render_traceback_()
    assert traceback_text.split() == result.message.split()
    assert max(map(len, traceback_text.splitlines())) < 80


def list_quantities():
    modules = (categories, coefficients, predictions, variation)
    values = [value for module in modules for value in vars(module).values()]
    values += [*predictions.INTERVALS.values(), *coefficients.PROPERTIES.values()]
    return [value for value in values if isinstance(value, Quantity)]


def test_every_catalogued_mistake_has_test_case():
    tested_with_logarithms = {"raw-x", "logged-twice", "original-units"}
    tested_labels = {label for _, _, label in MISTAKES} | tested_with_logarithms
    for quantity in list_quantities():
        assert {mistake.label for mistake in quantity.mistakes} <= tested_labels


def test_mistakes_of_one_quantity_have_distinct_symptoms():
    for quantity in list_quantities():
        assert len({mistake.symptom for mistake in quantity.mistakes}) == len(quantity.mistakes)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("rows", "clean"),
        ("rows", "clean.sample(frac=1, random_state=0).reset_index(drop=True).convert_dtypes()"),
        ("rows", "penguins[['body_mass_g', 'flipper_length_mm']].dropna()"),
        ("r", "np.corrcoef(x, y)[0, 1]"),
        ("r", "0.871"),
        ("model", "sm.OLS(y, sm.add_constant(x, prepend=False)).fit()"),
        ("model", "sm.OLS(y.to_numpy(), sm.add_constant(x.to_numpy())).fit()"),
        ("model", "slr.fit('body_mass_g ~ flipper_length_mm', penguins)"),
        ("model", "stats.linregress(x, y)"),
        ("model", "np.polyfit(x, y, 1)"),
        ("model", "np.poly1d(np.polyfit(x, y, 1))"),
        ("slope", "49.69"),
        ("slope", "49.685566"),
        ("means", "[slr.predict(islands, level) for level in three['island']]"),
        ("slope", "f'{b1:.2f}'"),
        ("slope", "np.float32(b1)"),
        ("slope", "__import__('decimal').Decimal('49.69')"),
        ("slope", "slr.tidy(model).loc[[1], ['estimate']]"),
        ("slope", "0.871 * 801.95 / 14.06"),
        ("intercept", "-5780.83"),
        ("intercept", "y.mean() - 49.69 * x.mean()"),
        ("intercept", "round(4201.75 - 49.69 * 200.92, 2)"),
        ("r_squared", "0.759"),
        ("r_squared", "slr.glance(model)['r_squared']"),
        ("sigma", "394.28"),
        ("rss", "model.ssr"),
        ("rss", "((y - (-5780.83 + 49.69 * x)) ** 2).sum()"),
        ("tss", "341 * y.var()"),
        ("residual", "537.74"),
        ("residuals", "penguins['body_mass_g'] - model.predict(penguins)"),
        ("residuals", "list(y - (-5780.83 + 49.69 * x))"),
        ("prediction", "4653.1"),
        ("prediction", "model.predict(at_210)"),
        ("prediction", "-5780.83 + 49.69 * 210"),
        ("prediction", "4654.1"),
        ("prediction", "slr.predict(model, at_210, 'prediction')"),
        ("prediction", "y.mean() + 49.69 * (210 - x.mean())"),
        ("prediction_interval", "(3876.00, 5430.28)"),
        (
            "confidence_interval",
            "slr.predict(model, at_210, 'confidence')[['conf_low', 'conf_high']]",
        ),
        ("prediction_interval", "slr.predict(model, at_210, 'prediction')"),
        ("height", "y.mean()"),
        ("height", "slr.predict(model, x.mean())"),
        ("residual_sum", "model.resid.sum()"),
        ("residual_sum", "(y - (-5780.83 + 49.69 * x)).sum()"),
        ("residual_correlation", "model.resid.corr(x)"),
        ("island_model", "islands"),
        ("dream", "-1003.11"),
        ("dream", "3712.90 - 4716.02"),
        ("means", "y.groupby(clean['island']).mean().sort_values()"),
        ("means", "clean.groupby('island', as_index=False, sort=False)['body_mass_g'].mean()"),
        ("means", "y.groupby(clean['island']).describe()"),
        ("means", "{'Dream': 3712.9, 'Biscoe': 4716.02, 'Torgersen': 3706.37}"),
        ("means", "{'dream': 3712.9, 'biscoe ': 4716.02, 'TORGERSEN': 3706.37}"),
        ("means", "slr.predict(islands, three[::-1])"),
        ("means", "clean.pivot_table(columns='island', values='body_mass_g')"),
        ("means", "y.groupby(clean['island']).agg(count='size', average='mean')"),
        ("means", "islands.predict(pd.DataFrame({'island': clean['island'].unique()}))"),
        ("means", "[(name, part.mean()) for name, part in y.groupby(clean['island'])]"),
        ("residuals", "__import__('polars').Series(model.resid.to_numpy())"),
        ("prediction", "model.get_prediction(at_210).summary_frame()"),
        ("prediction", "slr.predict(model, 210).iloc[0]"),
        ("means", "[islands.predict(three[i : i + 1]) for i in range(3)]"),
        ("means", "[4716.02, 4716.02 - 1003.11, 4716.02 - 1009.65]"),
    ],
)
def test_correct_answer_passes_with_one_line(student, question, code):
    assert check_answer(student, question, code).outcome == "correct"
    assert student.result is None
    assert student.shown == [f"`my_{question}` is correct."]


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("slope", "49.72"),
        ("intercept", "b0 + 0.02"),
        ("r_squared", "0.5"),
        ("prediction", "y.mean() + np.cov(x, y)[0, 1] / np.var(x) * (210 - x.mean())"),
        ("prediction", "4654.5"),
        ("residual_sum", "0.3"),
        ("means", "{'Biscoe': 3706.37, 'Dream': 4716.02, 'Torgersen': 3712.90}"),
        ("rows", "clean.assign(body_mass_g=y + 1)"),
        ("slope", "0.05"),
        ("residuals", "model.resid[:100]"),
    ],
)
def test_unexplained_answer_is_wrong_with_no_mistake(student, question, code):
    result = check_answer(student, question, code)
    assert (result.outcome, result.mistake) == ("wrong", None)


@pytest.mark.parametrize(
    ("question", "code", "expected_mistake"),
    [
        ("slope", "'49.69 g'", "text"),
        ("slope", "model.params", "wrong-length"),
        ("prediction", "slr.predict(model, [210, 100])", "wrong-length"),
        ("slope", "49,69", "decimal-comma"),
        ("slope", "[]", "wrong-length"),
        ("slope", "slr.tidy(model)", "whole-table"),
        ("slope", "clean", "whole-table"),
        ("slope", "y.mean", "method-not-called"),
        ("slope", "np.corrcoef(penguins['body_mass_g'], penguins['year'])[0, 1]", "nan"),
        ("slope", "print(b1)", "none"),
        ("slope", "model", "wrong-type"),
        ("slope", "True", "wrong-type"),
        ("slope", "10**400", "wrong-type"),
        ("model", "smf.ols('body_mass_g ~ flipper_length_mm', clean)", "not-fitted"),
        ("model", "smf.ols('body_mass_g ~ flipper_length_mm', clean).fit", "method-not-called"),
        ("rows", "penguins.copy().dropna(inplace=True)", "none"),
        ("rows", "clean[['body_mass_g']]", "column-missing"),
    ],
)
def test_malformed_answer_is_named(student, question, code, expected_mistake):
    result = check_answer(student, question, code)
    assert (result.outcome, result.mistake) == ("malformed", expected_mistake)


def test_rows_check_requires_columns_listed_in_keep(student):
    student.run("kept = clean[['flipper_length_mm', 'body_mass_g', 'island']]")
    assert student.check("rows", "kept", *LINE, keep=["island"]).outcome == "correct"
    result = student.check("rows", "kept", *LINE, keep="all")
    assert result.mistake == "columns-lost"
    assert "'species'" in result.message


def test_two_mistakes_with_same_value_are_both_named(student):
    result = check_answer(student, "slope", "0.02")
    assert result.mistake == "swapped-axes or sd-ratio"
    assert "can't tell which" in result.message


@pytest.mark.parametrize(
    ("question", "code", "expected_mistake"),
    [
        ("slope", "my_r * x.std() / y.std()", "swapped-axes"),
        ("intercept", "y.mean() + my_slope * x.mean()", "plus-for-minus"),
        ("prediction", "my_slope * 210", "intercept-left-out"),
        ("residual", "my_intercept + my_slope * 181 - 3750", "predicted-minus-observed"),
    ],
)
def test_mistake_computed_from_rounded_answers_is_named(student, question, code, expected_mistake):
    for previous_question, rounded in [
        ("r", "0.871"),
        ("slope", "49.69"),
        ("intercept", "-5780.83"),
    ]:
        check_answer(student, previous_question, rounded)
    assert check_answer(student, question, code).mistake == expected_mistake


@pytest.fixture
def student_with_wrong_slope(student):
    """A student whose intercept follows from a wrong slope, and was checked last."""
    check_answer(student, "slope", "np.cov(x, y)[0, 1] / np.var(x)")
    check_answer(student, "intercept", "y.mean() - my_slope * x.mean()")
    return student


def test_follow_through_earns_half_of_points(student_with_wrong_slope):
    assert student_with_wrong_slope.session.results[-1].outcome == "follow-through"
    assert "your own `my_slope`, so it earns 1 of 2 points" in student_with_wrong_slope.shown[-1]


def test_partial_credit_is_displayed_with_label(student_with_wrong_slope):
    bundle, _ = DisplayFormatter().format(student_with_wrong_slope.result)
    assert bundle == {"text/plain": "1.0", "text/html": "<strong>Part marks: 1</strong>"}


def test_follow_through_accepts_rounded_wrong_answers(student_with_wrong_slope):
    code = "round(round(my_intercept, 2) + round(my_slope, 2) * 210, 1)"
    check_answer(student_with_wrong_slope, "prediction", code)
    assert student_with_wrong_slope.result == 1


def test_prediction_follows_through_from_wrong_intercept(student):
    check_answer(student, "slope", "b1")
    check_answer(student, "intercept", "-b0")
    assert check_answer(student, "prediction", "-b0 + b1 * 210").outcome == "follow-through"


def test_follow_through_option_sets_fraction_of_points(student):
    check_answer(student, "slope", "x.corr(y)")
    student.run("my_intercept = y.mean() - my_slope * x.mean()")
    student.check("intercept", "my_intercept", *LINE, points=4, follow_through=0.75)
    assert student.result == 3


@pytest.mark.parametrize("slope", ["0", "None", "float('nan')"])
def test_blank_or_zero_slope_earns_no_follow_through(student, slope):
    check_answer(student, "slope", slope)
    check_answer(student, "intercept", "y.mean() - (my_slope or 0) * x.mean()")
    assert isinstance(student.result, CheckFailed)
    check_answer(student, "prediction", "my_intercept + (my_slope or 0) * 210")
    assert isinstance(student.result, CheckFailed)


def test_corrected_slope_ends_follow_through(student):
    check_answer(student, "slope", "x.corr(y)")
    check_answer(student, "slope", "b1")
    assert check_answer(student, "intercept", "y.mean() - x.corr(y) * x.mean()").outcome == "wrong"


@pytest.mark.parametrize("rows", ["few", "clean[clean['year'] > 2007]", "clean[9:].reset_index()"])
def test_wrong_rows_are_penalised_once(student, rows):
    assert check_answer(student, "rows", rows).outcome == "mistake"
    student.run("student_model = smf.ols('body_mass_g ~ flipper_length_mm', my_rows).fit()")
    for question, code in [
        ("model", "student_model"),
        ("slope", "student_model.params.iloc[1]"),
        ("intercept", "student_model.params.iloc[0]"),
        ("prediction", "round(my_intercept, 2) + round(my_slope, 2) * 210"),
        ("means", "my_rows.groupby('island')['body_mass_g'].mean()"),
    ]:
        result = check_answer(student, question, code)
        assert student.result is None
        assert "for the rows that you used" in result.message
    assert check_answer(student, "r_squared", "student_model.rsquared_adj").mistake == "adjusted"


def test_first_question_on_wrong_rows_is_penalised_on_every_run(student):
    check_answer(student, "rows", "clean")
    for _ in range(2):
        assert check_answer(student, "slope", "few_model.params.iloc[1]").mistake == "wrong-rows"
        assert check_answer(student, "r_squared", "few_model.rsquared").outcome == "correct"


def test_answer_for_two_wrong_rows_fails(student):
    check_answer(student, "rows", "clean[:2]")
    check_answer(student, "r_squared", "1")
    assert isinstance(student.result, CheckFailed)


def test_coarse_rounding_is_not_diagnosed_as_nearby_mistake(student):
    student.run("b = 0.036")  # a mix of n and n - 1 gives 0.0360 too
    result = student.check("slope", "b", "imdb ~ metacritic", "movie_scores", decimals=4)
    assert result.mistake == "rounded-too-far"


def test_rows_check_accepts_column_that_became_index(student):
    student.run("kept = clean.set_index('species')")
    assert student.check("rows", "kept", *LINE, keep="all").outcome == "correct"
