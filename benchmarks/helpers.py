"""Time each helper and plot on small and large data, beside its peer where it has one."""

import contextlib
import importlib.util
import io
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
import statsmodels.formula.api as smf

import slrhelpers as slr
from benchmarks.timing import BenchmarkResult, measure_best_seconds
from slrhelpers import plots

TINY_ROWS, SMALL_ROWS, LARGE_PLOT_ROWS, LARGE_TABLE_ROWS = 30, 300, 30_000, 300_000
INFLUENCE_ROWS = 3_000  # statsmodels refits once for each row, so more would take minutes

BROOM = """
n <- {row_count}; x <- runif(n, 0, 10); data <- data.frame(x, y = 10 + 2 * x + rnorm(n, sd = 2))
model <- lm(y ~ x, data)
seconds <- function(verb) {{
  start <- as.numeric(Sys.time()); verb(model); as.numeric(Sys.time()) - start
}}
for (verb in c(function(m) broom::tidy(m, conf.int = TRUE), broom::glance, broom::augment))
  cat(min(replicate(4, seconds(verb))), "")
"""


def run_benchmarks() -> Iterator[BenchmarkResult]:
    plt.switch_backend("agg")
    yield from _benchmark_imports()
    for load in (slr.load_movie_scores, slr.load_penguins, slr.load_birthrate):
        yield BenchmarkResult(load.__name__, _format_size(len(load())), measure_best_seconds(load))
    for row_count in (TINY_ROWS, SMALL_ROWS, LARGE_TABLE_ROWS):
        yield from _benchmark_tables(row_count)
    yield _benchmark_influence_table()
    for row_count in (SMALL_ROWS, LARGE_PLOT_ROWS):
        yield from _benchmark_plots(row_count)


def _benchmark_imports() -> Iterator[BenchmarkResult]:
    def measure_python(code: str) -> float:
        return measure_best_seconds(
            partial(subprocess.run, [sys.executable, "-c", code], check=True), 5
        )

    pandas_seconds = measure_python("import pandas")
    first_table = "from slrhelpers import fit, load_penguins, tidy; load_penguins()"
    yield BenchmarkResult(
        "import slrhelpers",
        "-",
        measure_python("import slrhelpers"),
        "import pandas",
        pandas_seconds,
    )
    yield BenchmarkResult(
        "import and load a data set",
        "-",
        measure_python(first_table),
        "import pandas",
        pandas_seconds,
    )
    first_fit = "from slrhelpers import fit, simulate, tidy; tidy(fit('y ~ x', simulate('ideal')))"
    plain_fit = (
        "import statsmodels.formula.api as smf, pandas as pd; "
        "smf.ols('y ~ x', pd.DataFrame({'x': [1, 2, 3], 'y': [1, 3, 2]})).fit().conf_int()"
    )
    yield BenchmarkResult(
        "import, fit and tidy",
        "-",
        measure_python(first_fit),
        "statsmodels",
        measure_python(plain_fit),
    )


def _benchmark_tables(row_count: int) -> Iterator[BenchmarkResult]:
    data, size = slr.simulate("ideal", row_count), _format_size(row_count)
    model = slr.fit("y ~ x", data)
    yield BenchmarkResult(
        "simulate", size, measure_best_seconds(lambda: slr.simulate("ideal", row_count))
    )
    with contextlib.redirect_stdout(io.StringIO()):
        glimpse, info = (
            measure_best_seconds(lambda: slr.glimpse(data)),
            measure_best_seconds(data.info),
        )
    yield BenchmarkResult("glimpse", size, glimpse, "DataFrame.info", info)
    yield BenchmarkResult(
        "fit",
        size,
        measure_best_seconds(lambda: slr.fit("y ~ x", data)),
        "statsmodels ols",
        measure_best_seconds(lambda: smf.ols("y ~ x", data).fit()),
    )
    for summarize, broom_seconds in zip(
        (slr.tidy, slr.glance, slr.augment), _measure_broom(row_count), strict=True
    ):
        # A result caches what it computes, so each run gets a new one.
        seconds = min(
            measure_best_seconds(partial(summarize, slr.fit("y ~ x", data)), 1) for _ in range(4)
        )
        yield BenchmarkResult(
            summarize.__name__,
            size,
            seconds,
            "broom" if broom_seconds else "broom (missing)",
            broom_seconds,
        )
    statsmodels_model = smf.ols("y ~ x", data).fit()
    for task, new_data in [("predict", data), ("predict one value", data.head(1))]:
        seconds = measure_best_seconds(partial(slr.predict, model, new_data, "both"))
        peer_seconds = measure_best_seconds(
            lambda new_data=new_data: statsmodels_model.get_prediction(new_data).summary_frame()
        )
        yield BenchmarkResult(task, size, seconds, "statsmodels get_prediction", peer_seconds)
    yield BenchmarkResult("equation", size, measure_best_seconds(lambda: slr.equation(model)))


def _measure_broom(row_count: int) -> list[float | None]:
    """Return the seconds that tidy, glance and augment take in R, on data of the same kind."""
    if rscript := shutil.which("Rscript"):
        run = subprocess.run(
            [rscript, "-"], input=BROOM.format(row_count=row_count), capture_output=True, text=True
        )
        if run.returncode == 0:
            return [float(seconds) for seconds in run.stdout.split()]
    return [None, None, None]


def _benchmark_influence_table() -> BenchmarkResult:
    model = slr.fit("y ~ x", slr.simulate("ideal", INFLUENCE_ROWS))
    return BenchmarkResult(
        "augment",
        _format_size(INFLUENCE_ROWS),
        measure_best_seconds(lambda: slr.augment(model)),
        "statsmodels influence table",
        measure_best_seconds(lambda: model.get_influence().summary_frame(), 1),
    )


def _benchmark_plots(row_count: int) -> Iterator[BenchmarkResult]:
    data = slr.simulate("ideal", row_count)
    model = smf.ols("y ~ x", data).fit()
    peers = _list_plot_peers(model, data)
    for name in plots.__all__:
        peer, draw = peers.get(name, (None, None))
        seconds = _measure_png(partial(getattr(plots, name), model))
        yield BenchmarkResult(
            f"{name} to PNG", _format_size(row_count), seconds, peer, draw and _measure_png(draw)
        )


def _list_plot_peers(model: object, data: pd.DataFrame) -> dict[str, tuple[str, Callable | None]]:
    peers: dict[str, tuple[str, Callable | None]] = {
        "plot_fit": ("seaborn regplot", lambda: sns.regplot(data, x="x", y="y", ci=None)),
        "plot_residuals": ("seaborn residplot", lambda: sns.residplot(data, x="x", y="y")),
        "plot_diagnostics": ("lmdiag (missing)", None),
    }
    if importlib.util.find_spec("lmdiag"):
        import lmdiag

        peers["plot_diagnostics"] = ("lmdiag", lambda: lmdiag.plot(model))
    return peers


def _measure_png(draw: Callable[[], object]) -> float:
    def draw_and_save() -> None:
        draw()
        plt.gcf().savefig(io.BytesIO(), format="png")
        plt.close("all")

    return measure_best_seconds(draw_and_save)


def _format_size(row_count: int) -> str:
    return f"{row_count:,} rows"
