"""Prepares a kernel before it receives any student's code."""

import asyncio

from slrhelpers.execution.outputs import find_error
from slrhelpers.execution.worker.fonts import reduce_font_buffer
from slrhelpers.execution.worker.kernel import GradingKernel, create_kernel
lazy from slrhelpers.checks.serialize import cell_errors

# pandas chooses its display options on import, so it must be imported once the kernel exists.
MINIMAL_SOURCE = "import pandas"
# Exercises the usual calls on dummy data, so that no worker pays for their first use.
PRELOAD_SOURCE = """
import io, matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.stats, seaborn as sns
import statsmodels.api, statsmodels.formula.api as smf
from slrhelpers import *
from slrhelpers.checks.serialize.figures import serialize_plot
dummy = pd.DataFrame({"x": [1, 2, 3, 5.0], "y": [2, 1, 4, 9.5], "g": list("abab")})
display(dummy.groupby("g")["y"].mean(), tidy(smf.ols("y ~ x + g", dummy).fit()))
display(pd.read_csv(io.StringIO(dummy.to_csv())).dropna().describe())
for draw in (sns.scatterplot, sns.regplot, sns.histplot, sns.boxplot):
    x = "g" if draw is sns.boxplot else "x"
    serialize_plot(draw(dummy, x=x, y="y", ax=plt.figure().gca()))
    plt.close()
with sns.axes_style("whitegrid"), sns.plotting_context("notebook"):
    sns.scatterplot(dummy, x="x", y="y", hue="g").set_title("Dummy")
    plt.show()
model = fit("y ~ g", dummy)
display(glance(model), predict(model, dummy))
plt.uninstall_repl_displayhook()  # see GradingShell.enable_matplotlib
"""


def create_warm_kernel(preload: bool) -> GradingKernel:
    """Return a kernel with an empty namespace. With `preload`, it has imported the libraries."""
    kernel = create_kernel()
    outputs = asyncio.run(kernel.execute_cell(PRELOAD_SOURCE if preload else MINIMAL_SOURCE))
    error = find_error(outputs)
    if error:  # a broken installation, which would otherwise fail every student's cells
        raise RuntimeError("\n".join(error["traceback"]))
    if preload:
        reduce_font_buffer()
    kernel.shell.reset()
    cell_errors.install_error_hook(kernel.shell)
    return kernel
