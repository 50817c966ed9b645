"""Mistakes in plots. The texts' fields are filled in by the comparators that report them."""

from slrhelpers.checks import lessons
from slrhelpers.checks.comparison import Mistake
from slrhelpers.checks.mistakes import OBSERVED_FIRST

SET_LABELS = "with `.set(xlabel=..., ylabel=...)` on the axes"

# The data is not visible.

NOTHING_DRAWN = Mistake(
    "nothing-drawn",
    "has no {marks} that can be seen",
    "Use the kind of plot that the question names, and draw it in the cell that assigns it",
    is_vague=True,
)
OUTSIDE_LIMITS = Mistake(
    "data-hidden",
    "has axis limits that leave some or all of the data out of sight",
    "Remove your `xlim` or `ylim`, or widen it. A log scale hides zeros and negative values too",
)
LIMITS_TOO_WIDE = Mistake(
    "data-hidden",
    "has an axis so long that the data is squeezed into a sliver of it",
    "Remove your `xlim` or `ylim`, and anything that you drew far from the data",
)

# An axis shows something else.

SWAPPED_AXES = Mistake(
    "swapped-axes", "has its axes swapped", "Put {x_name} across and {y_name} up the side"
)
WRONG_COLUMNS = Mistake(
    "wrong-columns",
    "shows other data than the question asks for",
    "Plot {y_name} against {x_name}",
    is_vague=True,
)
WRONG_X_VALUES = Mistake(
    "wrong-columns",
    "has the right residuals, but something else runs across",
    "Plot them against {x_name}",
    is_vague=True,
)
POINTS_JOINED = Mistake(
    "points-joined",
    "has a line that joins the values, and no points",
    "Draw each row as a point, as `sns.scatterplot` does",
)
WRONG_BOXES = Mistake(
    "wrong-columns",
    "is not a box plot of {y} for each level of {x}",
    "Check the kind of plot, and the column on each axis",
    is_vague=True,
)
Y_FOR_RESIDUALS = Mistake(
    "y-for-residuals",
    "shows {y} itself where the residuals belong",
    "Take the fitted values away first, to see what the line missed",
)
NEGATED_RESIDUALS = Mistake(
    "predicted-minus-observed",
    "shows the residuals upside down",
    OBSERVED_FIRST,
    lesson=lessons.LEAST_SQUARES,
)
QQ_OF_Y = Mistake(
    "qq-of-y",
    "is a QQ plot of {y} itself",
    "The model says that the errors are normal, not the response, so plot the residuals",
)

# The line or the colours are missing or wrong.

NO_LINE = Mistake("no-line", "has the right points but no line through them", "Add {line}")
WRONG_LINE = Mistake("wrong-line", "has the right points but another line", "Draw {line}")
DIAGONAL_LINE = Mistake(
    "qq-45-degrees",
    "compares raw residuals with the 45 degree line, which suits only a standard deviation of one",
    'Let the line follow the data, as `line="q"` does in `sm.qqplot`',
)
NO_COLOURS = Mistake(
    "no-colours",
    "does not give each level of {hue} a colour of its own",
    'In seaborn, add `hue="{hue}"`',
)

# A label is missing, or claims something else.

NO_LABELS = Mistake(
    "no-labels", "has an axis with no label", f"Say what each axis shows, {SET_LABELS}"
)
LABELLED_NONE = Mistake("no-labels", 'has an axis labelled "None"', NO_LABELS.advice)
PLACEHOLDER_LABEL = Mistake(
    "no-labels",
    'has a label, such as "x" or "y", that does not say what its axis shows',
    f"Name the variable on each axis, {SET_LABELS}",
)
NO_GROUP_NAMES = Mistake(
    "no-group-names",
    "has the right boxes, but they don't carry the right names",
    "Label each box with its level of {x}",
)
LABELS_SWAPPED = Mistake(
    "labels-swapped",
    "has a label that belongs on the other axis",
    "`xlabel` names what runs across, and `ylabel` what runs up the side",
)
FALSE_LABEL = Mistake(
    "false-label",
    "shows {content} on an axis whose label names something else",
    f"Make that label say what the axis shows, {SET_LABELS}",
)
LOG_NOT_LABELLED = Mistake(
    "log-not-labelled",
    "shows logarithms on an axis whose label does not say so",
    f'Put "log" in that label, {SET_LABELS}',
)
TRANSFORMATION_NOT_LABELLED = Mistake(
    "transformation-not-labelled",
    "shows transformed values on an axis whose label names the variable itself",
    f"Name the transformation in that label, {SET_LABELS}",
)
FALSE_SCALE = Mistake(
    "false-label",
    "shows {content} on an axis whose label gives other units or another scale",
    f"Make that label agree with the numbers along the axis, {SET_LABELS}",
)
UNITS_NOT_LABELLED = Mistake(
    "other-units",
    "shows a column in other units than its label says",
    "Keep the column's units, or give the new ones in that axis's label",
    is_final=True,
)
