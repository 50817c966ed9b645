"""Plots of a fitted model. This package only draws, and slrhelpers.tables computes the values."""

from slrhelpers.plots.fitted_line import plot_fit
from slrhelpers.plots.leverage import plot_leverage
from slrhelpers.plots.normality import plot_qq, plot_residual_histogram
from slrhelpers.plots.panels import plot_diagnostics, plot_lineup
from slrhelpers.plots.residuals import plot_residuals

__all__ = [
    "plot_diagnostics",
    "plot_fit",
    "plot_leverage",
    "plot_lineup",
    "plot_qq",
    "plot_residual_histogram",
    "plot_residuals",
]
