"""The data that a figure starts from, and drawing code that the static images share."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from slrhelpers.errors import UserError
from slrhelpers.plots.style import format_label
from slrhelpers.tables.formulas import format_term
from slrhelpers.tables.model_data import require_ols

Limits = tuple[float, float]


@dataclass(frozen=True)
class ScatterData:
    """The predictor and the response of a fitted line."""

    x: np.ndarray
    y: np.ndarray
    x_name: str
    y_name: str

    @classmethod
    def from_model(cls, model: Any) -> Self:
        """Return the points that `model` was fitted to."""
        design = getattr(getattr(model, "model", None), "exog", None)
        column_varies = [] if design is None else (np.ptp(design, axis=0) > 0).tolist()
        if sorted(column_varies) != [False, True] or np.ptp(model.model.endog) == 0:
            raise UserError(
                "This figure needs a fitted line: an intercept, one numeric predictor and a "
                "response that varies. Pass a model such as fit('audience ~ critics', movies)."
            )
        require_ols(model)
        column, data = column_varies.index(True), model.model
        x_name, y_name = (format_term(str(n)) for n in (data.exog_names[column], data.endog_names))
        return cls(data.exog[:, column].astype(float), data.endog.astype(float), x_name, y_name)

    @property
    def slope(self) -> float:
        deviations = self.x - self.x.mean()
        return deviations @ (self.y - self.y.mean()) / (deviations @ deviations)

    @property
    def residuals(self) -> np.ndarray:
        return self.y - self.predict(self.x)

    def predict(self, x: Any) -> np.ndarray:
        """Return the height of the least squares line at `x`."""
        return self.y.mean() + self.slope * (np.asarray(x) - self.x.mean())

    def get_script_inputs(self) -> dict[str, Any]:
        """Return the points, under the keys that the scripts read."""
        return {"x": self.x, "y": self.y, "xName": self.x_name, "yName": self.y_name}

    def set_up_axes(self, ax: Axes, x_margin: float, y_margin: float) -> None:
        """Label `ax`, and pad its limits by these shares of the data's ranges."""
        ax.set(xlim=pad_range(self.x, x_margin), xlabel=format_label(self.x_name))
        ax.set(ylim=pad_range(self.y, y_margin), ylabel=format_label(self.y_name))


def pad_range(values: np.ndarray, margin: float) -> Limits:
    """Return the range of `values`, widened at each end by `margin` times its length."""
    extra = margin * np.ptp(values)
    return values.min() - extra, values.max() + extra


def format_sum_of_squares(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e10 else f"{value:.3g}"


def draw_bars(ax: Axes, name: str, max_value: float, bars: list[tuple[str, float, str]]) -> None:
    """Draw `bars`, each a label, a value and a colour, on an axis that ends near `max_value`."""
    labels, values, colours = zip(*bars, strict=True)
    ax.bar_label(ax.bar(labels, values, color=colours), fmt=format_sum_of_squares, fontsize="small")
    ax.set(ylabel=name, ylim=(0, 1.12 * max_value), yticks=[])
    ax.grid(False)
