"""The plot checks read what is drawn, whichever library drew it."""

import base64

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from support.checking import SimulatedStudent

from slrhelpers import simulate
from slrhelpers.checks.comparators.plots import geometry
from slrhelpers.checks.comparators.plots.residual_plots import compare_residual_plot
from slrhelpers.checks.comparison import InvalidAnswerError
from slrhelpers.checks.data import build_regression_data
from slrhelpers.checks.parse.panels import Layer, parse_panels
from slrhelpers.checks.serialize.figures import install_figure_hook, serialize_plot

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
LOGS = ("log(body_mass_g) ~ log(flipper_length_mm)", "penguins")
CHECKS = {
    "points": ("scatter_plot", LINE, {}),
    "line": ("scatter_plot", LINE, {"line": True}),
    "colours": ("scatter_plot", LINE, {"hue": "species"}),
    "residuals": ("residual_plot", LINE, {}),
    "by_year": ("residual_plot", LINE, {"against": "year"}),
    "qq": ("qq_plot", LINE, {}),
    "histogram": ("residual_histogram", LINE, {}),
    "logs": ("scatter_plot", LOGS, {"line": True}),
    "by_fitted": ("residual_plot", LOGS, {"against": "fitted"}),
    "by_island": ("residual_plot", LINE, {"against": "island"}),
    "light": ("scatter_plot", LINE, {"where": "body_mass_g < 4000"}),
    "log_boxes": ("box_plot", ("log(body_mass_g) ~ island", "penguins"), {}),
    "boxes": ("box_plot", ("body_mass_g ~ island", "penguins"), {}),
}
XY = "x='flipper_length_mm', y='body_mass_g'"
LABELS = "; plt.xlabel('across'); plt.ylabel('up')"
BOXES = "plt.boxplot([g for _, g in y.groupby(clean['island'])])"
BY_SPECIES = (
    "plt.gca()\nfor (_, g), c in zip(clean.groupby('species'), 'rgb'):\n"
    "    u, v = g[x.name], g[y.name]; {}" + LABELS
)


def check_plot(student, question, code):
    """Assign the result of `code` to `plot`, and return the result of the check `question`."""
    install_figure_hook()
    kind, arguments, keywords = CHECKS[question]
    return student.run(f"plot = {code}").check(kind, "plot", *arguments, **keywords)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("points", f"sns.scatterplot(penguins, {XY}, hue='species')"),
        ("points", f"sns.relplot(clean, {XY})"),
        ("points", f"sns.jointplot(clean, {XY})"),
        ("colours", f"sns.relplot(clean, {XY}, hue='species', col='island')"),
        ("line", "sns.regplot(x=x / 10, y=y / 1000, ci=None)" + LABELS),
        ("line", f"sns.regplot(clean, {XY}, x_jitter=1, y_jitter=10, ci=None)"),
        ("boxes", "sns.boxplot(x=clean['island'], y=y / 1000)" + LABELS),
        ("boxes", "sns.catplot(clean, col='island', y='body_mass_g', kind='box')"),
        ("points", f"penguins.plot.scatter({XY}, c='year')"),
        ("points", "plt.scatter(x, y)" + LABELS),
        ("points", "plt.plot(x, y, 'o')" + LABELS),
        ("points", "plt.subplots(); plot[1].scatter(x, y)" + LABELS),
        ("line", f"sns.regplot(clean, {XY}, n_boot=5)"),
        ("line", f"sns.lmplot(clean, {XY}, ci=None)"),
        ("line", f"sns.scatterplot(clean, {XY}); sns.regplot(clean, {XY}, ci=None)"),
        ("line", f"sns.scatterplot(clean, {XY}); plot.axline((0, b0), slope=b1)"),
        ("line", f"clean.plot.scatter({XY}); plot.plot(x, -5780.83 + 49.69 * x)"),
        ("line", "slr.plot_fit(model, residuals=True, means=True, interval='both')"),
        ("colours", f"sns.scatterplot(clean, {XY}, hue='species')"),
        ("colours", f"[plt.scatter(data=g, {XY}) for _, g in clean.groupby('species')]" + LABELS),
        ("colours", "slr.plot_fit(model, hue='species')"),
        ("residuals", "slr.plot_residuals(model)"),
        ("residuals", "slr.plot_residuals(model, 'fitted')"),
        ("residuals", f"sns.residplot(clean, {XY}).set(ylabel='Residual')"),
        ("qq", "stats.probplot(model.resid, plot=plt)"),
        ("boxes", "sns.boxplot(x=clean['island'], y=y, medianprops=dict(color='white'))"),
        ("residuals", "sns.residplot(x=x, y=y / 1000).set(ylabel='Residual (kg)')"),
        ("qq", "stats.probplot(model.resid, plot=plt.subplots()[1], rvalue=True); plt.close()"),
        ("qq", "sm.ProbPlot(model.resid, fit=True).qqplot(line='45', swap=True)"),
        ("points", f"sns.scatterplot(clean, {XY}); plot.set(xlim=(0, 240), ylim=(-6000, 7000))"),
        ("points", f"sns.scatterplot(clean, {XY}); plot.set(xlim=(172, 231), ylim=(6300, 2700))"),
        ("points", f"sns.scatterplot(clean, {XY}, color='white', edgecolor='black')"),
        ("points", f"clean.plot.scatter({XY}, c='year', cmap='gray', loglog=True)"),
        ("points", "sns.scatterplot(x=x, y=y / 1000).set(ylabel='Body mass (kg)')"),
        (
            "points",
            f"sns.scatterplot(clean, {XY}); plot.set(ylabel='Body mass (kg)')\n"
            "plot.yaxis.set_major_formatter(lambda grams, _: grams / 1000)",
        ),
        ("line", f"sns.scatterplot(clean, {XY}); plot.plot([0, 300], [b0, b0 + 300 * b1])"),
        ("boxes", "sns.boxplot(clean, x='island', y='body_mass_g', showfliers=False)"),
        ("histogram", "model.resid.plot.hist(density=True).set(xlabel='Residual')"),
        ("histogram", "sns.histplot(model.resid, stat='percent').set(xlabel='Residual')"),
        ("histogram", "sns.displot(model.resid, kde=True).set(xlabel='Residual')"),
        ("residuals", "sm.graphics.plot_regress_exog(model, x.name).axes[1].set(ylabel='resid')"),
        ("residuals", "plt.scatter(x, model.resid); plt.hlines(0, 170, 230)" + LABELS),
        ("by_year", "plt.plot(clean['year'], model.resid); plt.axhline(0)" + LABELS),
        ("qq", "sm.qqplot(model.resid, line='q')"),
        ("qq", "sm.qqplot(model.resid, line='s')"),
        ("qq", "sm.qqplot(model.resid, line='45', fit=True)"),
        ("qq", "sm.qqplot(model.get_influence().resid_studentized_internal, line='45')"),
        ("qq", "plt.gca(); stats.probplot(model.resid, plot=plot)"),
        ("qq", "slr.plot_qq(model)"),
        ("qq", "slr.plot_diagnostics(model)"),
        ("histogram", "sns.histplot(model.resid, stat='density')" + LABELS),
        ("histogram", "plt.hist(model.resid, bins=30)" + LABELS),
        ("histogram", "sns.histplot(model.resid, element='step')" + LABELS),
        ("histogram", "sns.histplot(model.resid, element='step', fill=False, kde=True)" + LABELS),
        ("histogram", "plt.hist(model.resid, bins=40, histtype='step')" + LABELS),
        ("histogram", "plt.stairs(*np.histogram(model.resid))" + LABELS),
        ("points", f"sns.scatterplot(clean, {XY}, hue='sex')"),
        ("histogram", "model.resid.plot.hist()" + LABELS),
        ("histogram", "slr.plot_residual_histogram(model)"),
        ("boxes", "sns.boxplot(penguins, x='island', y='body_mass_g', hue='island')"),
        ("boxes", "sns.boxplot(clean, y='island', x='body_mass_g')"),
        ("boxes", "sns.catplot(clean, x='island', y='body_mass_g', kind='box')"),
        ("boxes", "clean.boxplot('body_mass_g', by='island')"),
        ("boxes", "clean.plot.box(column='body_mass_g', by='island')" + LABELS),
        ("boxes", "sns.boxplot(clean, x='island', y='body_mass_g', log_scale=True)"),
        (
            "points",
            "plt.scatter(x[:9], y[:9]); plt.scatter(x[9:], y[9:]); plt.plot(0, 0, 'o')" + LABELS,
        ),
        ("points", "plt.figure(); plt.scatter(x, y); plot.supxlabel('mm'); plot.supylabel('g')"),
        ("colours", BY_SPECIES.format("plt.scatter(u, v, facecolors='none', edgecolors=c)")),
        ("colours", BY_SPECIES.format("plt.plot(u, v, 'o', color=c, mfc='white')")),
        ("residuals", "plt.bar(x, model.resid); plt.axhline(0)" + LABELS),
        ("residuals", "plt.stem(x, model.resid, markerfmt=' ')" + LABELS),
        ("residuals", "plt.scatter(x, stats.zscore(model.resid)); plt.axhline(0)" + LABELS),
        ("by_year", "sns.stripplot(x=clean['year'], y=model.resid); plt.axhline(0)" + LABELS),
        ("qq", "sm.qqplot(model.resid, scale=model.resid.std(), line='45')"),
        ("histogram", "plt.hist(model.resid, rwidth=0.6); plt.axvspan(-9, 9)" + LABELS),
        ("histogram", "plt.hist(model.resid, [-2e3, -50, 0, 2e3], density=True)" + LABELS),
        ("histogram", "plt.hist(model.resid, orientation='horizontal')" + LABELS),
        ("boxes", BOXES + "; plt.xticks([1, 2, 3], three['island'])" + LABELS),
    ],
)
def test_true_plot_passes(student, question, code):
    assert check_plot(student, question, code).message == "`plot` is correct."


@pytest.mark.parametrize(
    ("question", "code", "expected_mistake"),
    [
        ("points", "sns.scatterplot(x=y, y=x)", "swapped-axes"),
        ("points", "sns.scatterplot(clean, x='bill_length_mm', y='body_mass_g')", "wrong-columns"),
        ("points", "plt.scatter(sorted(x), sorted(y))" + LABELS, "wrong-columns"),
        ("points", f"sns.scatterplot(few, {XY})", "wrong-rows"),
        ("points", "plt.scatter(x, y)", "no-labels"),
        ("points", "plt.scatter(x, y); plt.xlabel(y.name); plt.ylabel(x.name)", "labels-swapped"),
        ("points", "plt.gca()", "nothing-drawn"),
        ("points", f"sns.scatterplot(clean, {XY}, alpha=0)", "nothing-drawn"),
        ("points", f"sns.scatterplot(clean, {XY}, s=0)", "nothing-drawn"),
        ("points", f"sns.scatterplot(clean, {XY}, color='white')", "nothing-drawn"),
        ("points", "plt.plot(x, y, 'o', visible=False)" + LABELS, "nothing-drawn"),
        ("points", f"sns.scatterplot(clean, {XY}); plt.axis('off')", "no-labels"),
        ("points", f"sns.scatterplot(clean, {XY}); plt.ylim(2, 7)", "data-hidden"),
        ("points", f"sns.scatterplot(clean, {XY}); plt.xlim(180, 220)", "data-hidden"),
        ("points", f"sns.scatterplot(clean, {XY}); plt.ylim(0, 1e6)", "data-hidden"),
        ("points", f"sns.relplot(clean, {XY}, col='island'); plot.set(ylim=(2, 7))", "data-hidden"),
        ("points", f"sns.scatterplot(clean, {XY}).set(ylabel='Mass (kg)')", "false-label"),
        ("points", "sns.scatterplot(x=x, y=y / 1000).set(ylabel='Mass (g)')", "other-units"),
        ("line", f"sns.regplot(clean, {XY}, ci=None, line_kws=dict(lw=0))", "no-line"),
        ("line", f"sns.scatterplot(clean, {XY}); plt.plot([0, 1], [b0, b0 + b1])", "no-line"),
        ("residuals", "slr.plot_residuals(model); plot.set(ylim=(0, 2000))", "data-hidden"),
        ("residuals", "slr.plot_residuals(model); plot.set(yscale='log')", "data-hidden"),
        ("residuals", f"sns.residplot(clean, {XY})", "false-label"),
        ("residuals", "sns.residplot(x=x, y=y / 1000).set(ylabel='Residual (g)')", "other-units"),
        ("residuals", "slr.plot_residuals(model).set(xlabel='Fitted values')", "false-label"),
        ("residuals", "slr.plot_residuals(model, 'fitted').set(xlabel=x.name)", "false-label"),
        ("qq", "sm.qqplot(model.resid, line='q'); plt.ylim(-3, 3)", "data-hidden"),
        ("qq", "stats.probplot(y, plot=plt)", "qq-of-y"),
        ("qq", "stats.probplot(model.resid, plot=plt, fit=False)", "no-line"),
        ("histogram", "slr.plot_residual_histogram(model); plot.set(xlim=(-3, 3))", "data-hidden"),
        ("histogram", "slr.plot_residual_histogram(model); plot.set(ylim=(0, 1))", "data-hidden"),
        ("histogram", "sns.histplot(model.resid).set(xlabel='e', ylabel='Density')", "false-label"),
        (
            "histogram",
            "sns.histplot(model.resid, stat='density').set(xlabel='e', ylabel='Count')",
            "false-label",
        ),
        ("boxes", "sns.boxplot(x=clean['island'], y=y); plot.set(ylim=(2, 7))", "data-hidden"),
        ("boxes", "sns.boxplot(x=clean['island'], y=y); plot.set(xlim=(-0.5, 1.5))", "data-hidden"),
        ("boxes", "sns.boxplot(x=clean['island'], y=y).set(xlabel='Species')", "false-label"),
        ("points", "sns.scatterplot(x=x, y=y / 1000)", "other-units"),
        ("points", "plt.scatter(model.fittedvalues, y)" + LABELS, "wrong-columns"),
        ("logs", "sns.regplot(x=np.log(x), y=np.log(y), ci=None)", "log-not-labelled"),
        ("points", "print('a plot')", "none"),
        ("points", f"sns.scatterplot(clean, {XY}).set(xlabel='mm', ylabel='')", "no-labels"),
        ("line", f"sns.scatterplot(clean, {XY})", "no-line"),
        ("line", f"sns.scatterplot(clean, {XY}); plt.plot(x, no_constant.predict())", "wrong-line"),
        ("line", f"sns.lmplot(clean, {XY}, hue='species', ci=None)", "wrong-line"),
        ("colours", f"sns.scatterplot(clean, {XY})", "no-colours"),
        ("colours", f"sns.scatterplot(clean, {XY}, hue='island')", "no-colours"),
        ("residuals", "sns.scatterplot(x=x, y=y)", "y-for-residuals"),
        ("residuals", "sns.scatterplot(x=model.resid, y=x)", "swapped-axes"),
        ("residuals", "sns.scatterplot(x=x, y=model.fittedvalues - y)", "predicted-minus-observed"),
        ("residuals", "sns.scatterplot(x=y, y=model.resid)", "wrong-columns"),
        ("residuals", "plt.scatter(x, model.resid)" + LABELS, "no-line"),
        ("residuals", "sns.scatterplot(x=x, y=model.resid); plt.axhline(0)", "no-labels"),
        ("by_year", "model.resid.plot()", "wrong-columns"),
        ("by_year", "slr.plot_residuals(model)", "wrong-columns"),
        ("by_year", "plt.plot(clean['year'], model.resid)" + LABELS, "no-line"),
        ("qq", "sm.qqplot(y, line='q')", "qq-of-y"),
        ("qq", "sm.qqplot(model.resid, line='45')", "qq-45-degrees"),
        ("qq", "sm.qqplot(model.resid)", "no-line"),
        ("qq", "slr.plot_residuals(model)", "wrong-columns"),
        ("histogram", "sns.histplot(y, element='step')", "y-for-residuals"),
        ("histogram", "sns.histplot(y)", "y-for-residuals"),
        ("histogram", "sns.histplot(model.resid)", "no-labels"),
        ("boxes", "sns.boxplot(clean, x='species', y='body_mass_g')", "wrong-columns"),
        ("boxes", BOXES + LABELS, "no-group-names"),
        ("boxes", "clean.plot.box(column='body_mass_g', by='island')", "no-labels"),
        (
            "boxes",
            BOXES + "; plt.xticks([1, 2, 3], three['island']); plt.title('Mass')",
            "no-labels",
        ),
        ("histogram", "sns.histplot(x=model.resid)", "no-labels"),
        ("histogram", "plt.hist(y, rwidth=0.6)" + LABELS, "y-for-residuals"),
        ("histogram", "plt.hist(model.resid); plt.xlabel('Frequency')", "labels-swapped"),
        ("residuals", "plt.stem(x, -model.resid)" + LABELS, "predicted-minus-observed"),
        ("residuals", "slr.plot_residuals(model).set(xlabel='Residual (g)')", "labels-swapped"),
        ("colours", BY_SPECIES.format("plt.scatter(u, v, fc='none', ec='red')"), "no-colours"),
        ("boxes", BOXES + "; plt.xticks([3, 2, 1], three['island'])" + LABELS, "no-group-names"),
    ],
)
def test_plot_mistake_is_named(student, question, code, expected_mistake):
    result = check_plot(student, question, code)
    assert result.mistake == expected_mistake
    assert result.outcome in ("mistake", "malformed")


@pytest.mark.parametrize(
    ("question", "code", "expected_advice"),
    [
        ("points", "plt.plot(x, y)", "joins the values"),
        ("residuals", "plt.scatter(y, model.resid)", "the right residuals"),
        ("boxes", "sns.violinplot(clean, x='island', y='body_mass_g')", "kind of plot"),
        ("qq", "stats.probplot(2 * model.resid)", "`plt.gca()`"),
    ],
)
def test_other_kind_of_plot_gets_matching_advice(student, question, code, expected_advice):
    assert expected_advice in check_plot(student, question, code).message


def test_plot_is_compared_with_wrong_rows_that_were_already_penalised(student):
    student.check("rows", "few", *LINE)
    assert check_plot(student, "points", f"sns.scatterplot(few, {XY})").outcome == "correct"
    assert check_plot(student, "line", f"sns.scatterplot(few, {XY})").mistake == "no-line"


@pytest.mark.parametrize(
    ("question", "code", "expected"),
    [
        ("logs", "plt.plot(u, v, 'o', u, logs.fittedvalues)", "correct"),
        ("logs", "plt.loglog(x, y, 'o', x, np.exp(logs.fittedvalues))", "correct"),
        ("logs", "plt.semilogx(x, v, 'o', x, logs.fittedvalues)", "correct"),
        ("logs", "slr.plot_fit(logs)", "correct"),
        ("logs", "plt.loglog(x, y, 'o', x, model.fittedvalues)", "wrong-line"),
        ("logs", "plt.loglog(y, x, 'o')", "swapped-axes"),
        ("logs", "plt.scatter(x, y)", "not-transformed"),
        ("logs", "plt.semilogy(x, y, 'o')", "one-side-transformed"),
        ("logs", "plt.scatter(np.log10(x), np.log10(y))", "wrong-base"),
        ("by_fitted", "slr.plot_residuals(logs, 'fitted')", "correct"),
        ("by_fitted", "slr.plot_residuals(logs)", "wrong-columns"),
        ("by_fitted", "slr.plot_residuals(model, 'fitted')", "not-transformed"),
        ("by_island", "slr.plot_residuals(model, 'island')", "correct"),
        ("by_island", "slr.plot_residuals(model, 'species')", "wrong-columns"),
        ("light", "plt.scatter(x[y < 4000], y[y < 4000])", "correct"),
        ("light", "plt.scatter(x, y)", "rows-not-picked"),
        ("log_boxes", "sns.boxplot(x=clean['island'], y=y); plt.yscale('log')", "correct"),
        ("log_boxes", "sns.boxplot(x=clean['island'], y=y)", "wrong-columns"),
    ],
)
def test_plot_is_compared_with_transformed_terms_and_selected_rows(
    student, question, code, expected
):
    student.run(f"u, v = np.log(x), np.log(y); logs = slr.fit({LOGS[0]!r}, clean)")
    result = check_plot(
        student, question, code + "; plt.xlabel('log across'); plt.ylabel('log up')"
    )
    assert (result.mistake or result.outcome) == expected


def test_plot_of_students_own_table_in_other_units_passes_with_true_label(student):
    student.run("in_kg = clean.assign(body_mass_g=y / 1000)").check("rows", "in_kg", *LINE)
    result = check_plot(student, "points", f"sns.scatterplot(in_kg, {XY}).set(ylabel='Mass (kg)')")
    assert result.outcome == "correct"


def test_logarithms_may_have_ticks_in_original_units(student):
    code = (
        "sns.regplot(x=np.log(x), y=np.log(y), ci=None)\n"
        "plt.xticks(np.log([180, 220]), [180, 220]); plt.yticks(np.log([3000, 6000]), ['3k', '6k'])"
    )
    assert check_plot(student, "logs", code).outcome == "correct"


SEABORN_OBJECT = f"so.Plot(clean, {XY})"
GGPLOT = f"ggplot(clean, aes({XY})) + geom_point()"


@pytest.mark.parametrize(
    ("question", "code", "expected"),
    [
        ("line", SEABORN_OBJECT + ".add(so.Dots()).add(so.Line(), so.PolyFit(1))", "correct"),
        ("colours", SEABORN_OBJECT + ".add(so.Dot(fill=False), color='species').plot()", "correct"),
        ("histogram", "so.Plot(x=model.resid).add(so.Bars(), so.Hist()).label(x='e')", "correct"),
        ("points", SEABORN_OBJECT + ".add(so.Dot()).label(y='')", "no-labels"),
        ("line", GGPLOT + " + geom_smooth(method='lm')", "correct"),
        ("points", f"({GGPLOT} + scale_x_log10()).draw()", "correct"),
        ("points", GGPLOT + " + labs(x='')", "no-labels"),
        ("points", GGPLOT + " + coord_cartesian(ylim=(2, 7))", "data-hidden"),
        ("points", GGPLOT + " + labs(y='Mass (kg)')", "false-label"),
        ("points", GGPLOT + " + scale_x_sqrt() + scale_y_reverse()", "correct"),
        ("points", GGPLOT + " + facet_wrap('island', scales='free') + theme_bw()", "correct"),
        ("points", SEABORN_OBJECT + ".add(so.Dot()).limit(x=(0, 100))", "data-hidden"),
        (
            "logs",
            GGPLOT + " + scale_x_log10() + scale_y_log10() + geom_smooth(method='lm')",
            "correct",
        ),
        (
            "qq",
            "ggplot(clean.assign(e=model.resid), aes(sample='e')) + geom_qq() + geom_qq_line()",
            "correct",
        ),
        (
            "histogram",
            "ggplot(clean.assign(e=model.resid), aes('e')) + geom_histogram(bins=9)",
            "correct",
        ),
        (
            "residuals",
            "ggplot(clean.assign(fit=model.predict(), e=model.resid), aes('fit', 'e'))"
            " + geom_point() + geom_hline(yintercept=0)",
            "correct",
        ),
        (
            "boxes",
            "ggplot(clean, aes('island', y.name)) + geom_boxplot() + coord_flip()",
            "correct",
        ),
    ],
)
def test_plot_specification_is_read_without_rendering(
    student, monkeypatch, question, code, expected
):
    pytest.importorskip("plotnine")
    student.run("import seaborn.objects as so\nfrom plotnine import *")
    monkeypatch.delattr(RendererAgg, "draw_text")
    result = check_plot(student, question, code)
    assert (result.mistake or result.outcome) == expected


@pytest.mark.parametrize("key", ["points", "lines", "bars", "limits", "x"])
@pytest.mark.parametrize(
    "invalid_value",
    [None, 7, "é", "AAAA", [[1.0]], {}, base64.b64encode(np.full(30, np.nan).data).decode()],
    ids=lambda value: repr(value)[:8],
)
def test_parse_panels_rejects_invalid_field(serialized_panel, key, invalid_value):
    field = [invalid_value] if key in ("points", "lines") else invalid_value
    with pytest.raises(InvalidAnswerError):
        parse_panels({"kind": "plot", "panels": [serialized_panel | {key: field}]})


@pytest.fixture(scope="module")
def serialized_panel():
    ax = Figure().subplots()
    ax.scatter([1, 2], [3, 4])
    return serialize_plot(ax)["panels"][0]


def save_table(student, directory):
    """Save the student's `table` in `directory` as the lab's data, and return the file's name."""
    student.session.data_directory = directory
    student.namespace["table"].to_csv(directory / "table.csv", index=False)
    return "table.csv"


@pytest.mark.parametrize("row_count", range(3, 13))
def test_library_qq_line_passes_on_few_rows(student, tmp_path, row_count):
    student.run(f"table = slr.simulate('skewed', {row_count}, seed={row_count})")
    student.run("table_model = slr.fit('y ~ x', table)")
    file_name = save_table(student, tmp_path)
    line_kind = "qsr"[row_count % 3]
    for code in ("slr.plot_qq(table_model)", f"sm.qqplot(table_model.resid, line={line_kind!r})"):
        result = student.run(f"plot = {code}").check("qq_plot", "plot", "y ~ x", file_name)
        assert result.outcome == "correct"


@pytest.mark.parametrize(
    ("residual_sd", "options", "expected_mistake"),
    [
        (0.87, "", "qq-45-degrees"),
        (0.87, "fit=True", None),
        (0.87, "scale=residuals.std()", None),
        (1.02, "", None),
        (1.02, "fit=True", None),
        (1.02, "scale=residuals.std()", None),
    ],
)
def test_45_degree_line_passes_only_where_scales_agree(
    student, tmp_path, residual_sd, options, expected_mistake
):
    student.run(
        "table = slr.simulate('ideal', 60)\n"
        f"table['y'] *= {residual_sd} / slr.fit('y ~ x', table).resid.std()\n"
        "residuals = slr.fit('y ~ x', table).resid\n"
        f"plot = sm.qqplot(residuals, line='45', {options})"
    )
    result = student.check("qq_plot", "plot", "y ~ x", save_table(student, tmp_path))
    assert result.mistake == expected_mistake


def test_find_clouds_accepts_jitter_but_not_other_pairings():
    generator = np.random.default_rng(0)
    for row_count in generator.integers(12, 200, 100):
        x = generator.integers(5, size=row_count).astype(float)
        y = x + generator.normal(size=row_count)
        jittered_x = x + generator.uniform(-0.4, 0.4, row_count)
        colour = np.zeros(row_count)
        assert geometry.find_clouds([Layer(jittered_x, y, colour)], x, y)
        assert not geometry.find_clouds([Layer(jittered_x, generator.permutation(y), colour)], x, y)


@pytest.mark.parametrize("first_year", [1850, 1968, 2030])
@pytest.mark.parametrize("function", ["plt.scatter", "sns.scatterplot"])
@pytest.mark.parametrize(
    ("line", "expected_mistake"), [("fitted", None), ("1.3 * fitted", "wrong-line")]
)
def test_years_may_be_drawn_as_dates(
    student, tmp_path, first_year, function, line, expected_mistake
):
    student.run(
        "table = slr.simulate('ideal', 40).sort_values('x')\n"
        f"table['x'] = range({first_year}, {first_year + 40})\n"
        "dates = pd.to_datetime(table.x.astype(str))\n"
        "fitted = slr.fit('y ~ x', table).fittedvalues\n"
        f"plot = {function}(x=dates, y=table.y); plt.plot(dates, {line})" + LABELS
    )
    file_name = save_table(student, tmp_path)
    result = student.check("scatter_plot", "plot", "y ~ x", file_name, line=True)
    assert result.mistake == expected_mistake


@pytest.mark.parametrize(
    "code", ["plt.plot(table.date, residuals)", "residuals.set_axis(table.date).plot()"]
)
def test_residuals_may_be_drawn_against_date_column(code):
    table = simulate("ideal", 40).assign(date=pd.date_range("2020-01-01", periods=40))
    data = build_regression_data("y ~ x", table)
    student = SimulatedStudent(table=table, residuals=pd.Series(data.fit.residuals), plt=plt)
    student.run(f"plot = {code}; plt.axhline(0)" + LABELS)
    (panel,) = parse_panels(serialize_plot(student.namespace["plot"]))
    assert compare_residual_plot(panel, data, against="date", hue=None).outcome == "correct"
