"""Independent solutions of the bank's numeric templates, from the text and from statsmodels.

Each function takes the `numbers` that the question displays after its introduction, in order.
"""

import re

import numpy as np
import statsmodels.api as sm

from slrhelpers.quizzes.builders import PRECISION_INSTRUCTION


def parse_displayed_numbers(variant):
    question = variant.question
    text = question.prompt.removeprefix(variant.sample.introduction).removesuffix(
        PRECISION_INSTRUCTION
    )
    if question.plot:
        text += " ".join(label for _, label in question.plot.marked_points)
    text = re.sub(r"− ?(?=\d)", "-", text)
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]


def fit_with_statsmodels(sample):
    form = sample.context.form
    if levels := sample.context.x.levels:
        predictors = np.eye(len(levels))[sample.x][:, 1:]
    else:
        predictors = np.log(sample.x) if form.logs_x else sample.x
    return fit_ols(predictors, np.log(sample.y) if form.logs_y else sample.y)


def fit_ols(x, y):
    return sm.OLS(y, sm.add_constant(x)).fit()


def get_column(numbers, index):
    """Return a column of a table whose rows are a row number, an x and a y."""
    return np.array(numbers[index::3])


def find_level(prompt, sample, pattern):
    return sample.context.x.levels.index(re.search(pattern, prompt)[1])


def get_level_means(coefficients):
    return coefficients[0] + np.append(0, coefficients[1:])


def compute_level_mean(coefficients, prompt, sample):
    return get_level_means(coefficients)[find_level(prompt, sample, r"whose \w+ is (\w+)")]


def compute_new_coefficient(coefficients, prompt, sample):
    means = get_level_means(coefficients)
    level = find_level(prompt, sample, r"for (\w+) now")
    return means[level] - means[find_level(prompt, sample, r"with (\w+) as the baseline")]


def is_predictor_rescaled(prompt, sample):
    return f"You record {sample.context.x} in" in prompt


def get_end_sign(prompt):
    return 1 if "upper end" in prompt else -1


def read_percentile(numbers, prompt, sample):
    slopes_by_percentile = dict(zip(numbers[1:-1:2], numbers[2:-1:2], strict=True))
    return slopes_by_percentile[50 + get_end_sign(prompt) * numbers[-1] / 2]


def compute_candidate_rss(numbers, prompt, sample):
    *table, intercept, slope = numbers
    return np.sum((get_column(table, 2) - intercept - slope * get_column(table, 1)) ** 2)


def predict_logged_response(intercept, slope, x, sample):
    return np.exp(intercept + slope * (np.log(x) if sample.context.form.logs_x else x))


def find_residual(results, x, y, sample):
    return results.resid[np.flatnonzero((sample.x == x) & (sample.y == y))[0]]


def get_correlation(results):
    return np.sign(results.params[1]) * np.sqrt(results.rsquared)


ANSWERS_FROM_DISPLAY = {
    "slope-from-plot": lambda numbers, *_: (numbers[3] - numbers[1]) / (numbers[2] - numbers[0]),
    "intercept-from-plot": lambda numbers, *_: (
        numbers[1] - numbers[0] * (numbers[3] - numbers[1]) / (numbers[2] - numbers[0])
    ),
    "correlation-from-z-scores": lambda numbers, *_: (
        get_column(numbers, 1) @ get_column(numbers, 2) / 4
    ),
    "correlation-after-a-change": lambda numbers, prompt, _: (
        -numbers[0] if "by −" in prompt else numbers[0]
    ),
    "scatter-around-the-line": lambda numbers, prompt, _: (
        numbers[0] + numbers[1] * numbers[3] + get_end_sign(prompt) * 2 * numbers[2]
    ),
    "residual": lambda numbers, *_: numbers[3] - numbers[0] - numbers[1] * numbers[2],
    "rss-of-a-line": compute_candidate_rss,
    "slope-from-summary": lambda numbers, *_: numbers[4] * numbers[3] / numbers[1],
    "intercept-from-summary": lambda numbers, *_: numbers[2] - numbers[4] * numbers[0],
    "slope-with-swapped-axes": lambda numbers, *_: numbers[0] ** 2 / numbers[1],
    "missing-residual": lambda numbers, *_: -sum(numbers),
    "sigma-from-rss": lambda numbers, _, sample: np.sqrt(numbers[0] / (len(sample.x) - 2)),
    "intercept-after-a-shift": lambda numbers, *_: numbers[0] + numbers[1] * numbers[2],
    "slope-in-new-units": lambda numbers, *context: (
        numbers[1] * numbers[2] if is_predictor_rescaled(*context) else numbers[1] / numbers[2]
    ),
    "predict-from-table": lambda numbers, *_: numbers[0] + numbers[2] * numbers[4],
    "regression-to-the-mean": lambda numbers, *_: numbers[0] * numbers[1],
    "r-squared-from-sums": lambda numbers, *_: 1 - numbers[1] / numbers[0],
    "correlation-from-r-squared": lambda numbers, *_: np.sign(numbers[1]) * np.sqrt(numbers[2]),
    "group-mean-from-table": compute_level_mean,
    "change-the-baseline": compute_new_coefficient,
    "standard-error-and-sample-size": lambda numbers, *_: numbers[3] / np.sqrt(numbers[4]),
    "confidence-interval": lambda numbers, *_: numbers[2] + numbers[5] * numbers[3],
    "t-statistic": lambda numbers, *_: numbers[2] / numbers[3],
    "percentile-interval": read_percentile,
    "permutation-p-value": lambda numbers, *_: (numbers[2] + numbers[4] + 1) / (numbers[1] + 1),
    "slope-with-logged-predictor": lambda numbers, *_: numbers[1] * np.log(numbers[2]),
    "slope-with-logged-response": lambda numbers, *_: np.exp(numbers[1] * numbers[2]),
    "slope-with-both-logged": lambda numbers, *_: numbers[2] ** numbers[1],
    "predict-in-original-units": lambda numbers, _, sample: predict_logged_response(
        *numbers, sample
    ),
}

# These also take the statsmodels results for the whole sample. The templates that are absent ask
# about given numbers that are no property of the sample's fit, such as a classmate's line.
ANSWERS_FROM_STATSMODELS = {
    "slope-from-plot": lambda _, numbers, *rest: fit_ols(numbers[::2], numbers[1::2]).params[1],
    "intercept-from-plot": lambda _, numbers, *rest: fit_ols(numbers[::2], numbers[1::2]).params[0],
    "correlation-from-z-scores": lambda results, *_: get_correlation(results),
    "correlation-after-a-change": lambda results, numbers, prompt, _: (
        get_correlation(results) * (-1 if "by −" in prompt else 1)
    ),
    "scatter-around-the-line": lambda results, numbers, prompt, _: (
        results.params @ [1, numbers[3]] + get_end_sign(prompt) * 2 * np.sqrt(results.scale)
    ),
    "residual": lambda results, numbers, _, sample: find_residual(
        results, numbers[2], numbers[3], sample
    ),
    "slope-from-summary": lambda results, *_: results.params[1],
    "intercept-from-summary": lambda results, *_: results.params[0],
    "slope-with-swapped-axes": lambda _, numbers, prompt, sample: fit_ols(
        sample.y, sample.x
    ).params[1],
    "missing-residual": lambda results, *_: results.resid[-1],
    "sigma-from-rss": lambda results, *_: np.sqrt(results.scale),
    "intercept-after-a-shift": lambda _, numbers, prompt, sample: fit_ols(
        sample.x - numbers[2], sample.y
    ).params[0],
    "slope-in-new-units": lambda _, numbers, prompt, sample: (
        fit_ols(sample.x / numbers[2], sample.y)
        if is_predictor_rescaled(prompt, sample)
        else fit_ols(sample.x, sample.y / numbers[2])
    ).params[1],
    "predict-from-table": lambda results, numbers, *_: results.params @ [1, numbers[4]],
    "regression-to-the-mean": lambda results, numbers, *_: get_correlation(results) * numbers[1],
    "r-squared-from-sums": lambda results, *_: results.rsquared,
    "correlation-from-r-squared": lambda results, *_: get_correlation(results),
    "group-mean-from-table": lambda results, _, *context: compute_level_mean(
        results.params, *context
    ),
    "change-the-baseline": lambda results, _, *context: compute_new_coefficient(
        results.params, *context
    ),
    "standard-error-and-sample-size": lambda results, numbers, *_: (
        results.bse[1] / np.sqrt(numbers[4])
    ),
    "confidence-interval": lambda results, *_: results.conf_int()[1, 1],
    "t-statistic": lambda results, *_: results.tvalues[1],
    "slope-with-logged-predictor": lambda results, numbers, *_: (
        results.params[1] * np.log(numbers[2])
    ),
    "slope-with-logged-response": lambda results, numbers, *_: np.exp(
        results.params[1] * numbers[2]
    ),
    "slope-with-both-logged": lambda results, numbers, *_: numbers[2] ** results.params[1],
    "predict-in-original-units": lambda results, numbers, _, sample: predict_logged_response(
        *results.params, numbers[2], sample
    ),
}
