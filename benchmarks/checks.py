"""Time each check on correct and incorrect answers, beside one statsmodels fit of the same data."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
import statsmodels.formula.api as smf

import slrhelpers as slr
from benchmarks.timing import BenchmarkResult, measure_best_seconds
from slrhelpers.checks import check
from slrhelpers.checks.evaluator import get_cached_evaluations
from slrhelpers.checks.serialize.variables import serialize_variable
from slrhelpers.checks.session import CheckFailed, Session, use_session

DATA_FILE = "data.csv"
LINE = "y ~ x"
GROUPS = "y ~ group"
LOGS = "log(y + 100) ~ sqrt(x + 100)"
WHERE = "x < 7"


def run_benchmarks() -> Iterator[BenchmarkResult]:
    plt.switch_backend("agg")
    plt.rcParams["figure.max_open_warning"] = 0
    for row_count in (300, 30_000):
        with TemporaryDirectory() as directory:
            yield from _measure_data_checks(row_count, Path(directory))
        plt.close("all")
    for run_check, answer in [
        (partial(check.function, "answer", "slope"), lambda x, y: x.cov(y) / x.var()),
        (partial(check.key, "answer", "A"), "A"),
        (partial(check.number, "answer", 3.21, mistakes={1.23: "Turn it round."}), 3.21),
        (partial(check.form, "answer", "number"), 3.21),
        (partial(check.sample_id, "answer"), "student-01"),
    ]:
        seconds = _measure_check(run_check, answer, Path(), should_pass=True)
        yield BenchmarkResult(f"check.{run_check.func.__name__}", "-", seconds)


def _measure_data_checks(row_count: int, directory: Path) -> Iterator[BenchmarkResult]:
    data = slr.simulate("clustered", row_count)
    data.to_csv(directory / DATA_FILE, index=False)
    size = f"{row_count:,} rows"
    fit_seconds = measure_best_seconds(lambda: smf.ols(LINE, data).fit(), 9)
    seconds = min(_measure_first_check(data, directory / str(index)) for index in range(3))
    yield BenchmarkResult("check.slope, reading the file", size, seconds, "one fit", fit_seconds)

    other_data = slr.simulate("outlier", row_count).assign(group=data["group"]).eval("y = y**2")
    cases = zip(_generate_answers(data), _generate_answers(other_data), strict=True)
    for (run_check, correct_answer), (_, incorrect_answer) in cases:
        seconds = _measure_check(run_check, correct_answer, directory, should_pass=True)
        failure_seconds = _measure_check(run_check, incorrect_answer, directory, should_pass=False)
        note = f"a wrong answer: {failure_seconds / fit_seconds:.2g} fits"
        name = _describe_check(run_check)
        yield BenchmarkResult(name, size, seconds, "one fit", fit_seconds, note)


def _describe_check(run_check: partial) -> str:
    words = [f"check.{run_check.func.__name__}", *run_check.args[3:]]
    if LOGS in run_check.args:
        words.append("logs")
    if "where" in run_check.keywords:
        words.append("where")
    return ", ".join(words)


def _generate_answers(data: pd.DataFrame) -> Iterator[tuple[partial, object]]:
    """Yield each check, with the answer that is correct for `data`."""

    def bind(
        function: Callable, *arguments: str, formula: str = LINE, **options: object
    ) -> partial:
        return partial(function, "answer", formula, DATA_FILE, *arguments, **options)

    model = slr.fit(LINE, data)
    groups_model = slr.fit(GROUPS, data)
    means = data.groupby("group")["y"].mean()
    at_7 = slr.predict(model, 7, "prediction").iloc[0]
    yield bind(check.rows), data
    yield bind(check.model), model
    yield bind(check.correlation), data["x"].corr(data["y"])
    yield bind(check.slope), model.params["x"]
    yield bind(check.intercept, points=2), model.params["Intercept"]
    yield bind(check.r_squared), model.rsquared
    yield bind(check.sigma), model.scale**0.5
    yield bind(check.rss), model.ssr
    yield bind(check.tss), model.centered_tss
    yield bind(check.prediction, at=7, points=2), at_7["fitted"]
    yield bind(check.residual, at=7, observed=30, points=2), 30 - at_7["fitted"]
    yield bind(check.interval, "prediction", at=7), [at_7["pred_low"], at_7["pred_high"]]
    yield bind(check.standard_error), model.bse["x"]
    yield bind(check.t_statistic), model.tvalues["x"]
    null = round(model.params["x"], 2)  # Against zero, any p-value on many rows would underflow.
    yield bind(check.p_value, null=null), float(model.t_test(([0, 1], null)).pvalue)
    yield bind(check.interval, "slope"), model.conf_int().loc["x"]
    yield bind(check.bootstrap, resamples=200), _resample_slopes(data, 200)
    yield bind(check.expression, "25 * slope"), 25 * model.params["x"]
    yield bind(check.slope, formula=LOGS), slr.fit(LOGS, data).params.iloc[1]
    yield bind(check.slope, where=WHERE), slr.fit(LINE, data.query(WHERE)).params["x"]
    yield bind(check.line_property, "height-at-mean"), data["y"].mean()
    yield bind(check.residuals), model.resid
    yield bind(check.group_means, formula=GROUPS), means
    yield bind(check.coefficient, formula=GROUPS, level=means.index[1]), groups_model.params.iloc[1]
    yield bind(check.scatter_plot, line=True), slr.plot_fit(model)
    yield bind(check.residual_plot), slr.plot_residuals(model)
    yield bind(check.residual_histogram), slr.plot_residual_histogram(model)
    yield bind(check.qq_plot), slr.plot_qq(model)
    boxes = sns.boxplot(data, x="group", y="y", ax=plt.figure().gca())
    yield bind(check.box_plot, formula=GROUPS), boxes


def _resample_slopes(data: pd.DataFrame, count: int) -> list[float]:
    resamples = (data.sample(frac=1, replace=True, random_state=seed) for seed in range(count))
    return [rows["x"].cov(rows["y"]) / rows["x"].var() for rows in resamples]


def _measure_first_check(data: pd.DataFrame, directory: Path) -> float:
    """Time a check that must read its file. Later checks use the cached table."""
    directory.mkdir()
    data.to_csv(directory / DATA_FILE, index=False)
    run_check = partial(check.slope, "answer", LINE, DATA_FILE)
    slope = slr.fit(LINE, data).params["x"]
    return _measure_check(run_check, slope, directory, should_pass=True, repeats=1)


def _measure_check(
    run_check: partial, answer: object, directory: Path, should_pass: bool, repeats: int = 5
) -> float:
    session = Session(partial(serialize_variable, {"answer": answer}), lambda line: None, directory)

    def run_uncached() -> None:
        get_cached_evaluations.cache_clear()
        with use_session(session), suppress(CheckFailed):
            run_check()

    seconds = measure_best_seconds(run_uncached, repeats)
    if (session.results[-1].outcome in ("correct", "recorded")) != should_pass:
        sys.exit(f"Unexpected result: {session.results[-1]}")
    return seconds
