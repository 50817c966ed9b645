"""The contexts of contexts.toml, and the sampling of rows from a table or a simulated model."""

import tomllib
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from slrhelpers.datasets import load_countries, load_movie_scores, load_penguins
from slrhelpers.quizzes.context import Context, ModelForm, RowSource, Variable
from slrhelpers.quizzes.question import require_suitable

# A sample is never a whole table, so it can't give the answers of a lab on that table.
MAX_SAMPLE_SHARE = 0.8
# Each simulated sample has its own true slope, within this share of the context's.
SLOPE_VARIATION = 0.15
_LOADERS = {
    "countries": load_countries,
    "movie_scores": load_movie_scores,
    "penguins": load_penguins,
}


@cache
def load_contexts() -> tuple[Context, ...]:
    definitions = tomllib.loads(Path(__file__).with_name("contexts.toml").read_text("utf-8"))
    return tuple(_make_context(name, definition) for name, definition in definitions.items())


def make_table_source(x: np.ndarray, y: np.ndarray) -> RowSource:
    """Return a source that samples these paired columns without replacement."""

    def draw_rows(rng: np.random.Generator, row_count: int) -> tuple[np.ndarray, np.ndarray]:
        row_count = min(row_count, int(MAX_SAMPLE_SHARE * len(x)))
        indexes = rng.choice(len(x), row_count, replace=False)
        return x[indexes], y[indexes]

    return draw_rows


def _make_context(name: str, definition: dict[str, Any]) -> Context:
    form = ModelForm(definition.get("form", ModelForm.LINE))
    x, y = Variable(**definition["x"]), Variable(**definition["y"])
    if "dataset" in definition:
        draw_rows = _make_dataset_source(definition["dataset"], x, y)
    elif form is ModelForm.GROUPS:
        draw_rows = partial(_simulate_groups, definition, y)
    else:
        draw_rows = partial(_simulate_line, definition, form, x, y)
    is_simulated = "dataset" not in definition
    cases = definition["cases"]
    return Context(name, form, definition["case"], cases, x, y, draw_rows, is_simulated)


def _make_dataset_source(dataset: str, x: Variable, y: Variable) -> RowSource:
    table = _LOADERS[dataset]()[[x.column, y.column]].dropna()
    if x.levels:
        table = table[table[x.column].isin(x.levels)]
        x_values = np.array([x.levels.index(level) for level in table[x.column]])
    else:
        x_values = table[x.column].to_numpy(float)
    return make_table_source(x_values, table[y.column].to_numpy(float))


def _simulate_groups(
    definition: dict[str, Any], y: Variable, rng: np.random.Generator, row_count: int
) -> tuple[np.ndarray, np.ndarray]:
    means = np.array(definition["means"])
    level_indexes = rng.integers(len(means), size=row_count)
    return level_indexes, rng.normal(means[level_indexes], definition["sigma"]).round(y.decimals)


def _simulate_line(
    definition: dict[str, Any],
    form: ModelForm,
    x: Variable,
    y: Variable,
    rng: np.random.Generator,
    row_count: int,
) -> tuple[np.ndarray, np.ndarray]:
    x_range = np.array(definition["x_range"])
    if form.logs_x:
        x_range = np.log(x_range)
    x_values = rng.uniform(*x_range, row_count)
    slope = definition["slope"] * (1 + rng.uniform(-SLOPE_VARIATION, SLOPE_VARIATION))
    middle_height = definition["intercept"] + definition["slope"] * x_range.mean()
    y_values = rng.normal(middle_height + slope * (x_values - x_range.mean()), definition["sigma"])
    if form.logs_x:
        x_values = np.exp(x_values)
    if form.logs_y:
        y_values = np.exp(y_values)
    require_suitable(y_values.min() > 0)
    return x_values.round(x.decimals), y_values.round(y.decimals)
