"""Tidy tables, diagnostic plots and answer checks for simple linear regression.

Each name is imported on first use, so that the ``slr`` command starts without pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_SUBPACKAGES = {
    "checks": ["check"],
    "datasets": [
        "load_birthrate",
        "load_countries",
        "load_movie_scores",
        "load_penguins",
        "simulate",
    ],
    "plots": [
        "plot_diagnostics",
        "plot_fit",
        "plot_leverage",
        "plot_lineup",
        "plot_qq",
        "plot_residual_histogram",
        "plot_residuals",
    ],
    "tables": ["augment", "equation", "fit", "glance", "glimpse", "predict", "tidy"],
}

if TYPE_CHECKING:  # For editors and type checkers. A test checks that the two lists agree.
    from slrhelpers.checks import check as check
    from slrhelpers.datasets import load_birthrate as load_birthrate
    from slrhelpers.datasets import load_countries as load_countries
    from slrhelpers.datasets import load_movie_scores as load_movie_scores
    from slrhelpers.datasets import load_penguins as load_penguins
    from slrhelpers.datasets import simulate as simulate
    from slrhelpers.plots import plot_diagnostics as plot_diagnostics
    from slrhelpers.plots import plot_fit as plot_fit
    from slrhelpers.plots import plot_leverage as plot_leverage
    from slrhelpers.plots import plot_lineup as plot_lineup
    from slrhelpers.plots import plot_qq as plot_qq
    from slrhelpers.plots import plot_residual_histogram as plot_residual_histogram
    from slrhelpers.plots import plot_residuals as plot_residuals
    from slrhelpers.tables import augment as augment
    from slrhelpers.tables import equation as equation
    from slrhelpers.tables import fit as fit
    from slrhelpers.tables import glance as glance
    from slrhelpers.tables import glimpse as glimpse
    from slrhelpers.tables import predict as predict
    from slrhelpers.tables import tidy as tidy
else:
    __all__ = sorted(name for names in _SUBPACKAGES.values() for name in names)

    def __getattr__(name: str) -> object:
        for subpackage, names in _SUBPACKAGES.items():
            if name in names:
                return getattr(import_module(f"slrhelpers.{subpackage}"), name)
        raise AttributeError(f"module 'slrhelpers' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
