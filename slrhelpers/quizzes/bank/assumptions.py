"""Questions on lesson 6: the four assumptions, and the plots that check them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from slrhelpers.checks.reference import Fit
from slrhelpers.datasets import simulate
from slrhelpers.quizzes.builders import (
    choose_one,
    make_choice_question,
)
from slrhelpers.quizzes.context import Sample
from slrhelpers.quizzes.formatting import (
    capitalize_first,
)
from slrhelpers.quizzes.plot import Plot
from slrhelpers.quizzes.question import Question
from slrhelpers.quizzes.template import define_template

LESSON = "06-checking-assumptions"


@dataclass(frozen=True)
class Pattern:
    """One thing that a diagnostic plot can show."""

    conclusion: str
    appearance: str  # completes "That would show ..."


RESIDUAL_PATTERNS = {
    "ideal": Pattern("There is no sign of any trouble here", "a level band of even width"),
    "curved": Pattern("Linearity fails, so a line is the wrong form", "a band that bends"),
    "fanning": Pattern(
        "Constant variance fails for these errors",
        "a band that is narrow at one end and wide at the other",
    ),
    "outlier": Pattern(
        "One case is an outlier, and needs checking", "one point far from an even band"
    ),
}
QQ_PATTERNS = {
    "ideal": Pattern(
        "They are close to a normal distribution", "points near the line from end to end"
    ),
    "skewed": Pattern(
        "They are skewed, with a long right tail", "a bow with both ends above the line"
    ),
    "left-skewed": Pattern(
        "They are skewed, with a long left tail", "a bow with both ends below the line"
    ),
    "heavy-tailed": Pattern(
        "They have heavy tails, on both sides",
        "points below the line on the left and above it on the right",
    ),
}
ORDER_PATTERNS = {
    "ideal": Pattern("They look independent of each other", "points that jump about at random"),
    "serial": Pattern(
        "There is a serial effect over time", "slow waves, with each point close to the one before"
    ),
}


def _simulate_clear_fit(pattern: str, row_count: int, rng: Generator) -> Fit:
    """Fit a line to simulated rows, drawing again until chance doesn't blur `pattern`.

    Rejecting the whole variant instead would make the patterns that are often blurred rarer.
    """
    while True:
        rows = simulate(pattern, row_count, seed=int(rng.integers(2**32)))
        fit = Fit.from_arrays(rows["x"].to_numpy(), rows["y"].to_numpy())
        if _is_clear(pattern, fit):
            return fit


def _is_clear(pattern: str, fit: Fit) -> bool:
    z_scores = fit.residuals / fit.sigma
    second_largest, largest = np.sort(np.abs(z_scores))[-2:]
    skewness, kurtosis = np.mean(z_scores**3), np.mean(z_scores**4)
    curvature = np.corrcoef((fit.x - fit.mean_x) ** 2, z_scores)[0, 1]
    fanning = np.corrcoef(fit.x, np.abs(z_scores))[0, 1]
    autocorrelation = np.corrcoef(z_scores[1:], z_scores[:-1])[0, 1]
    strongest_sign = np.abs([curvature, fanning, autocorrelation, skewness / 2]).max()
    is_clear_by_pattern = {
        "ideal": strongest_sign < 0.15 and largest < 2.6,
        "curved": curvature > 0.75,
        "fanning": fanning > 0.5 and largest < 3.2,
        "outlier": second_largest < 2,
        "skewed": skewness > 1.3,
        "heavy-tailed": kurtosis > 5 and abs(skewness) < 0.5,
        "serial": autocorrelation > 0.8,
    }
    return is_clear_by_pattern[pattern]


def _make_pattern_question(
    rng: Generator,
    prompt: str,
    patterns: dict[str, Pattern],
    name: str,
    other_distractors: dict[str, str],
    hint: str,
    plot: Plot,
) -> Question:
    shown = patterns[name]
    distractors = {
        pattern.conclusion: f"That would show {pattern.appearance}."
        for pattern in patterns.values()
        if pattern != shown
    }
    return make_choice_question(
        rng,
        prompt,
        answer=shown.conclusion,
        distractors=distractors | other_distractors,
        hint=hint,
        solution=f"The plot shows {shown.appearance}. {shown.conclusion}.",
        plot=replace(plot, description=f"{plot.description} It shows {shown.appearance}."),
    )


def _describe_simulation(sample: Sample, row_count: int) -> str:
    context = sample.context
    return (
        f"A line predicts {context.y} from {context.x} for {row_count} simulated {context.cases}."
    )


@define_template("plot-for-an-assumption", LESSON, "Four assumptions", minutes=2)
def make_plot_for_assumption_question(sample: Sample, rng: Generator) -> Question:
    """Name the plot that checks an assumption."""
    x, y = sample.context.x, sample.context.y
    against_x = f"A plot of the residuals against {x}"
    uses = {
        against_x: "linearity and constant variance",
        "A normal QQ plot of the model's residuals": "normality",
        "A plot of the residuals in time order": "independence",
    }
    plots_by_assumption = {
        f"the mean {y} follows a straight line": against_x,
        f"the errors have the same spread at every {x}": against_x,
        "the errors are normal": "A normal QQ plot of the model's residuals",
        "one case's error tells you nothing about the next one's": (
            "A plot of the residuals in time order"
        ),
    }
    assumption = choose_one(rng, plots_by_assumption)
    answer = plots_by_assumption[assumption]
    not_one_variable = "The assumptions are about the errors, and not about one variable by itself."
    distractors = {plot: f"That checks {use}." for plot, use in uses.items() if plot != answer}
    distractors |= {
        f"A histogram of {x}": not_one_variable,
        f"A box plot of {y}": not_one_variable,
        f"A normal QQ plot of all the recorded values of {y}": not_one_variable,
        f"A plot of the model's fitted values against {x}, with no points": (
            "That always shows a perfect line, whatever the data."
        ),
    }
    return make_choice_question(
        rng,
        f"{sample.introduction} You fit a line to predict {y}. Which plot best checks that "
        f"{assumption}?",
        answer=answer,
        distractors=distractors,
        hint="The assumptions are about the errors, and the residuals stand in for them.",
        solution=f"{answer} checks {uses[answer]}.",
    )


@define_template("diagnose-residual-plot", LESSON, "Linearity and constant variance", minutes=2)
def make_residual_pattern_question(sample: Sample, rng: Generator) -> Question:
    """Diagnose a plot of residuals against the predictor."""
    x, y = sample.context.x, sample.context.y
    name = choose_one(rng, RESIDUAL_PATTERNS)
    row_count = int(rng.integers(60, 90))
    fit = _simulate_clear_fit(name, row_count, rng)
    x_values = np.interp(fit.x, (fit.x.min(), fit.x.max()), (sample.x.min(), sample.x.max()))
    residuals = choose_one(rng, (1, -1)) * fit.residuals * sample.fit.sigma / fit.sigma
    plot = Plot(
        x_values,
        residuals,
        x_label=capitalize_first(x.label),
        y_label=f"Residual ({y.unit})" if y.unit else "Residual",
        description=f"A plot of residuals against {x}.",
        line=((x_values.min(), 0), (x_values.max(), 0)),
    )
    flat = "Residuals never have a straight trend, since the fit has removed it."
    return _make_pattern_question(
        rng,
        f"{_describe_simulation(sample, row_count)} What does the residual plot show most clearly?",
        RESIDUAL_PATTERNS,
        name,
        {
            "The slope of the line is 0": flat,
            "The fit is perfect": "A perfect fit would have every residual at 0.",
            "The two variables are not related to each other at all": flat,
        },
        "Follow the middle of the band from left to right, and then its width.",
        plot,
    )


@define_template("read-qq-plot", LESSON, "Normality", minutes=2)
def make_qq_pattern_question(sample: Sample, rng: Generator) -> Question:
    """Read the shape of the residuals from a normal QQ plot."""
    name = choose_one(rng, QQ_PATTERNS)
    row_count = int(rng.integers(70, 100))
    fit = _simulate_clear_fit(name.removeprefix("left-"), row_count, rng)
    sign = -1 if name == "left-skewed" else 1
    residuals = np.sort(sign * fit.residuals * sample.fit.sigma / fit.sigma)
    quantiles = ndtri((np.arange(row_count) + 0.5) / row_count)
    quartiles = (0.25, 0.75)
    line = Fit.from_arrays(ndtri(quartiles), np.quantile(residuals, quartiles))
    left, right = ((end, line.replace(at=end).prediction) for end in quantiles[[0, -1]])
    plot = Plot(
        quantiles, residuals, "Normal quantile", "Residual", "A normal QQ plot.", (left, right)
    )
    sorted_anyway = "A QQ plot sorts the residuals, so it always rises, and it can't show that."
    return _make_pattern_question(
        rng,
        f"{_describe_simulation(sample, row_count)} What does the normal QQ plot say about the "
        "residuals?",
        QQ_PATTERNS,
        name,
        {
            "They grow over time": sorted_anyway,
            "They are independent": sorted_anyway,
            "They rise with the predictor, so the slope is too small": sorted_anyway,
            "They have the same spread at every value of the predictor": sorted_anyway,
        },
        "Look at each end. Is it above the line, below it, or on it?",
        plot,
    )


@define_template("residuals-in-time-order", LESSON, "Independence", minutes=2)
def make_order_pattern_question(sample: Sample, rng: Generator) -> Question:
    """Spot a serial effect in residuals that are plotted in order."""
    name = choose_one(rng, ORDER_PATTERNS)
    row_count = int(rng.integers(45, 70))
    fit = _simulate_clear_fit(name, row_count, rng)
    plot = Plot(
        np.arange(1.0, row_count + 1),
        fit.residuals * sample.fit.sigma / fit.sigma,
        "Order of collection",
        "Residual",
        "A plot of residuals in the order of collection.",
        line=((1, 0), (row_count, 0)),
        is_connected=True,
    )
    return _make_pattern_question(
        rng,
        f"{_describe_simulation(sample, row_count)} The plot shows the residuals in the order of "
        "collection. What does it suggest about the errors?",
        ORDER_PATTERNS,
        name,
        {
            "Their mean is far above 0": "Least squares residuals always have a mean of 0.",
            "One is a far outlier": "That would show one point far from all the rest.",
            "They grow steadily wider as the collection goes on": (
                "That would show a fan from left to right."
            ),
            "They alternate strictly between high and low values": (
                "That would show a zigzag that crosses 0 at every step."
            ),
        },
        "If you knew one residual, could you guess the next?",
        plot,
    )


@define_template("design-and-independence", LESSON, "Independence", minutes=2, needs_reasoning=True)
def make_design_effect_question(sample: Sample, rng: Generator) -> Question:
    """Say what the way of collecting data puts in doubt."""
    x = sample.context.x
    serial = "A serial effect: plot the residuals by date"
    cluster = "A cluster effect: plot the residuals by team"
    design, answer, other, reason = choose_one(
        rng,
        [
            (
                f"{choose_one(rng, ('Three', 'Four', 'Five'))} teams shared the measuring on one "
                "day, each with its own method",
                cluster,
                serial,
                "Cases that one team measured may share its errors.",
            ),
            (
                "One team recorded one case each day, with a method that slowly drifted",
                serial,
                cluster,
                "Cases that are close in time may share their errors.",
            ),
        ],
    )
    not_the_design = "Nothing in the way that the data was collected points to that."
    return make_choice_question(
        rng,
        f"{sample.introduction} Suppose that they were collected in this way. {design}. You fit a "
        "line. What should that make you check?",
        answer=answer,
        distractors={
            other: reason,
            "Nothing, if R² is high enough": "R² can't show whether errors are related.",
            "Skew: draw a normal QQ plot": not_the_design,
            f"A curve: plot the residuals against the predictor, {x}": not_the_design,
            "Nothing, because least squares makes the errors independent": (
                "Independence comes from how the data was collected."
            ),
        },
        hint="Which cases could have similar errors?",
        solution=f"{reason} That puts independence in doubt. {answer}.",
    )
