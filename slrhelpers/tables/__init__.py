"""Fit a model and summarize it in plain tables. Nothing in this package draws."""

from slrhelpers.tables.equations import equation
from slrhelpers.tables.fitting import fit
from slrhelpers.tables.overview import glimpse
from slrhelpers.tables.prediction import predict
from slrhelpers.tables.summaries import augment, glance, tidy

__all__ = ["augment", "equation", "fit", "glance", "glimpse", "predict", "tidy"]
