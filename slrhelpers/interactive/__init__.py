"""Figures to drag, which run in the browser and need no kernel once they are shown.

Each module supplies a figure's data and draws its static image. The script of the same name in
`browser/` makes it interactive.
"""

from slrhelpers.interactive.assumptions import name_the_assumption
from slrhelpers.interactive.correlation import guess_the_correlation
from slrhelpers.interactive.explorer import Explorer
from slrhelpers.interactive.extremes import select_the_extremes
from slrhelpers.interactive.line import move_the_line
from slrhelpers.interactive.point import move_a_point
from slrhelpers.interactive.sampling import draw_samples
from slrhelpers.interactive.scale import change_the_scale
from slrhelpers.interactive.tilt import tilt_the_line

__all__ = [
    "Explorer",
    "change_the_scale",
    "draw_samples",
    "guess_the_correlation",
    "move_a_point",
    "move_the_line",
    "name_the_assumption",
    "select_the_extremes",
    "tilt_the_line",
]
