"""Mistakes in a prediction, its intervals and its residual, at one value of the predictor."""

from dataclasses import replace
from typing import Any

import numpy as np

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.mistakes import (
    OBSERVED_FIRST,
    RESPONSE_FIRST,
    ROUND_LAST,
    Derivation,
    Quantity,
    ValueFunction,
    list_coarse_roundings,
    make_brackets_mistake,
    make_level_mistake,
    make_sign_mistake,
)
from slrhelpers.checks.reference import Fit


def _predict_from_rounded_coefficients(fit: Fit) -> list[float]:
    """Return the prediction at `fit.at` for each coarse rounding of the two coefficients."""
    intercepts = {fit.intercept, *list_coarse_roundings(fit.intercept)}
    return [
        intercept + slope * fit.at
        for slope in list_coarse_roundings(fit.slope)
        for intercept in intercepts
    ]


PREDICTION = Quantity(
    "prediction",
    lambda fit: fit.prediction,
    lessons.PREDICTING,
    "Put the question's value of {x} into the fitted equation",
    derivations=(Derivation(("intercept", "slope")),),
    mistakes=(
        Mistake(
            "intercept-left-out",
            "looks like the slope times {x}, and no more",
            "Add the intercept",
            lambda fit: fit.slope * fit.at,
        ),
        Mistake(
            "coefficients-swapped",
            "looks as if the slope and the intercept changed places",
            "It is the slope that multiplies {x}",
            lambda fit: fit.slope + fit.intercept * fit.at,
        ),
        Mistake(
            "swapped-axes",
            "looks like a prediction from the model with {x} and {y} swapped",
            RESPONSE_FIRST,
            lambda fit: fit.swapped_intercept + fit.swapped_slope * fit.at,
        ),
        Mistake(
            "coefficients-rounded",
            "looks like a prediction from coefficients that were rounded too far",
            ROUND_LAST,
            _predict_from_rounded_coefficients,
        ),
        Mistake(
            "raw-x",
            "looks as if the question's value went into the equation untransformed",
            "The slope multiplies {x}, so work that out from the question's value first",
            lambda fit: fit.intercept + fit.slope * fit.raw_at,
            lessons.LOGARITHMS,
        ),
        make_sign_mistake(lambda fit: fit.prediction),
        Mistake(
            "intercept-sign",
            "looks as if the intercept went in with the wrong sign",
            "Add the intercept just as it is, with any minus sign",
            lambda fit: fit.slope * fit.at - fit.intercept,
        ),
        Mistake(
            "solved-for-x",
            "looks as if the question's value was taken for {y}, and the equation solved for {x}",
            "That value is the predictor's, so multiply it by the slope",
            lambda fit: (fit.at - fit.intercept) / fit.slope,
        ),
        Mistake(
            "logged-twice",
            "looks as if the logarithm of the question's value was taken twice",
            "The `log` in the formula takes it for you, so give `predict` the value itself",
            lambda fit: fit.intercept + fit.slope * np.log(fit.at) if fit.at != fit.raw_at else [],
            lessons.LOGARITHMS,
        ),
    ),
)

# Both intervals share this advice, because a question may ask the student to choose the kind.
CHOOSE_INTERVAL = (
    "Decide whether the question is about one new case or about a mean, and ask `predict` for "
    "that kind of interval at the question's value of {x}"
)

INTERVALS = {
    "prediction": Quantity(
        "prediction_interval",
        lambda fit: fit.compute_interval(for_one_case=True),
        lessons.INFERENCE,
        CHOOSE_INTERVAL,
        derivations=(Derivation(("prediction", "sigma", "t_star")),),
        mistakes=(
            Mistake(
                "confidence-for-prediction",
                "looks like the confidence interval for the mean",
                "One new case also scatters around that mean, so its interval is wider",
                lambda fit: fit.compute_interval(for_one_case=False),
            ),
            make_level_mistake(lambda fit: fit.compute_interval(for_one_case=True)),
        ),
    ),
    "confidence": Quantity(
        "confidence_interval",
        lambda fit: fit.compute_interval(for_one_case=False),
        lessons.INFERENCE,
        CHOOSE_INTERVAL,
        derivations=(Derivation(("prediction", "sigma", "t_star")),),
        mistakes=(
            Mistake(
                "prediction-for-confidence",
                "looks like the prediction interval for one new case",
                "The question is about the mean of all such cases, whose interval is narrower",
                lambda fit: fit.compute_interval(for_one_case=True),
            ),
            make_level_mistake(lambda fit: fit.compute_interval(for_one_case=False)),
        ),
    ),
}

RESIDUAL = Quantity(
    "residual",
    lambda fit: fit.observed - fit.prediction,
    lessons.LEAST_SQUARES,
    "Work out what the line predicts from that row's {x}, and subtract that from its {y}",
    derivations=(Derivation(("intercept", "slope")), Derivation(("prediction",))),
    mistakes=(
        Mistake(
            "predicted-minus-observed",
            "looks like predicted minus observed",
            OBSERVED_FIRST,
            lambda fit: fit.prediction - fit.observed,
        ),
        Mistake(
            "fitted-value",
            "looks like the fitted value",
            "The residual is what is left of {y} once you take that away",
            lambda fit: fit.prediction,
        ),
        Mistake(
            "from-the-mean",
            "looks like the distance from the mean of {y}",
            "Measure from the line instead",
            lambda fit: fit.observed - fit.mean_y,
        ),
        Mistake(
            "original-units",
            "looks like a miss in the response's original units",
            "This model's residuals are on the scale of {y}, so put both values on that scale",
            lambda fit: [
                fit.inverse_transform(fit.observed) - prediction
                for prediction in (fit.inverse_transform(fit.prediction), fit.prediction)
            ],
            lessons.LOGARITHMS,
        ),
        make_brackets_mistake(lambda fit: fit.observed - fit.intercept + fit.slope * fit.at),
        Mistake(
            "coefficients-rounded",
            "looks like a residual from coefficients that were rounded too far",
            ROUND_LAST,
            lambda fit: [
                fit.observed - prediction for prediction in _predict_from_rounded_coefficients(fit)
            ],
        ),
    ),
)


def adapt_to_response_scale(quantity: Quantity, original_units: bool) -> Quantity:
    """Return `quantity`, a prediction or its interval, with the mistakes of a transformed response.

    With `original_units`, the expected value is converted back to the response column's units.
    Otherwise it stays on the model's scale.
    """
    if original_units:
        return _convert_to_original_units(quantity)
    return _add_back_transformation_mistake(quantity)


def _add_back_transformation_mistake(quantity: Quantity) -> Quantity:
    transformed_back = Mistake(
        "transformed-back",
        "looks like a value in the response's original units",
        "This question asks for {y}, as the model gives it",
        _compose_with_inverse(quantity.compute_value),
        lessons.LOGARITHMS,
    )
    return replace(quantity, mistakes=(transformed_back, *quantity.mistakes))


def _convert_to_original_units(quantity: Quantity) -> Quantity:
    def compute_powers(fit: Fit) -> list[Any]:
        return [np.power(base, quantity.compute_value(fit)) for base in (np.e, 10.0)]

    # Where the student chooses the formula, its response may have no transformation.
    nothing_to_undo = Mistake(
        "nothing-to-undo",
        "looks as if a logarithm was undone, but the response has none",
        "The model already predicts {y} in its own units, even if the predictor is logged",
        compute_powers,
        lessons.LOGARITHMS,
    )
    scale_mistakes = (
        Mistake(
            "not-transformed-back",
            "is still on the scale of {y}",
            "Undo the transformation to get the original units, as `np.exp` undoes `np.log`",
            quantity.compute_value,
            lessons.LOGARITHMS,
        ),
        Mistake(
            "wrong-base",
            "looks as if the logarithm was undone in another base",
            "`np.exp(value)` undoes `np.log`, and `10**value` undoes `np.log10`",
            compute_powers,
            lessons.LOGARITHMS,
        ),
        Mistake(
            "rounded-before-undoing",
            "looks as if a value was rounded before the transformation was undone",
            "A small change in a logarithm is a large one in the original units, so round only at "
            "the end",
            _compose_with_inverse(
                lambda fit: [
                    np.round(quantity.compute_value(fit), decimals) for decimals in (1, 2, 3)
                ]
            ),
            lessons.LOGARITHMS,
            is_final=True,  # rounded coefficients of another formula can give the same round value
        ),
    )
    converted_mistakes = [
        replace(mistake, compute_answer=_compose_with_inverse(mistake.compute_answer))
        for mistake in quantity.mistakes
    ]
    return replace(
        quantity,
        name=f"{quantity.name} in original units",
        compute_value=_compose_with_inverse(quantity.compute_value),
        advice=f"{quantity.advice}, and then undo any transformation of the response",
        mistakes=(
            *(_restrict_to_response(mistake, is_transformed=True) for mistake in scale_mistakes),
            _restrict_to_response(nothing_to_undo, is_transformed=False),
            *converted_mistakes,
        ),
        derivations=(*quantity.derivations, Derivation(("prediction",))),
        compute_scale=lambda fit: 0,
    )


def _restrict_to_response(mistake: Mistake, *, is_transformed: bool) -> Mistake:
    """Return `mistake`, with no answers for a fit whose response differs from `is_transformed`."""

    def compute_answer(fit: Fit) -> Any:
        has_transformation = fit.inverse_transform(fit.mean_y) != fit.mean_y
        return mistake.compute_answer(fit) if has_transformation == is_transformed else []

    return replace(mistake, compute_answer=compute_answer)


def _compose_with_inverse(compute_value: ValueFunction) -> ValueFunction:
    """Return a function that converts each result of `compute_value` to the original units."""

    def invert_value(fit: Fit, value: Any) -> np.ndarray:
        # Inverting a decreasing transformation, such as 1 / y, reverses an interval's ends.
        return np.sort(np.ravel(fit.inverse_transform(value)))

    def compute_inverted_value(fit: Fit) -> Any:
        value = compute_value(fit)
        if isinstance(value, list):
            return [invert_value(fit, alternative) for alternative in value]
        return invert_value(fit, value)

    return compute_inverted_value
