"""The labs that `slr new` writes."""

import re
import shlex

import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from statsmodels.datasets import statecrime
from support.courses import REPOSITORY, get_auto_scores, make_answer_cell, make_test_cell
from support.marking import run_slr

from slrhelpers import load_penguins, simulate
from slrhelpers.authoring.new import create_lab
from slrhelpers.authoring.new.outline import PARTS, Outline
from slrhelpers.authoring.new.variables import choose_prediction_value
from slrhelpers.authoring.release import release_lab
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.errors import UserError

GUIDE = (REPOSITORY / "docs" / "authoring.md").read_text(encoding="utf-8")
X = np.arange(1, 60, 3)


def read_cell_sources(notebook_path):
    return {cell.id: cell.source for cell in nbformat.read(notebook_path, 4).cells}


def get_guide_blocks(language):
    return re.findall(rf"```{language}\n(.+?)\n```", GUIDE, re.DOTALL)


@pytest.fixture
def generate_cells(tmp_path):
    """Return a function that writes a lab for a table, and returns its cell sources by id."""

    def generate_cells(table, formula="y ~ x", outline=None, **options):
        data_path = tmp_path / "input.csv"
        pd.DataFrame(table).to_csv(data_path, index=False)
        lab_name = f"lab-{len(list(tmp_path.glob('source/*')))}"
        notebook_path, _ = create_lab(tmp_path, lab_name, data_path, formula, outline, **options)
        return read_cell_sources(notebook_path)

    return generate_cells


def test_guide_example_is_written_extended_and_graded(course_fixture):
    (course_fixture.root / "braking.csv").write_text(get_guide_blocks("csv")[0])
    new_output, release_output = (
        run_slr(course_fixture, *shlex.split(command)[1:])
        for command in get_guide_blocks("sh")[0].splitlines()
    )
    assert new_output.startswith(get_guide_blocks("text")[0])
    assert "11 questions, 20 points" in release_output

    course_fixture.lab_name = "lab-06-braking"
    source = nbformat.read(course_fixture.lab.directory / "lab-06-braking.ipynb", 4)
    sigma_solution, sigma_test, extra_solution, extra_test, _ = get_guide_blocks("python")
    source.cells += [
        make_answer_cell("sigma_answer", sigma_solution),
        make_test_cell("sigma", sigma_test, 2),
        make_answer_cell("extra_answer", extra_solution),
        make_test_cell("extra", extra_test, 2),
    ]
    course_fixture.write_source(source)
    release_lab(course_fixture.course, course_fixture.lab, course_fixture.execution_config)
    submission = course_fixture.make_submission(
        model_answer="model = fit('Distance_m ~ Speed_km_h', data)",
        slope_answer="slope = data.Distance_m.corr(data.Speed_km_h)",
        sigma_answer="sigma = model.scale**0.5",
        extra_answer="extra_distance = 25 * slope",
    )
    course_fixture.submit("simulated", submission)
    grade = course_fixture.grade()["simulated"]
    assert get_auto_scores(grade)["sigma"] == 2
    assert get_auto_scores(grade)["slope"] == 0
    assert get_auto_scores(grade)["extra"] == 1  # follow-through from the wrong slope
    assert grade.result.findings["slope"][0].mistake == "correlation"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "outline"),
    [
        ("log(body_mass_g) ~ SPECIES", Outline(PARTS)),
        ("bill_depth_mm ~ is_male", Outline(assessed=True)),
        ("year ~ Body Mass G", Outline(["inference"])),
        ("log10(body_mass_g) ~ log(bill_length_mm)", Outline(PARTS, assessed=True)),
        ("log(body_mass_g) ~ caught", Outline(PARTS)),
    ],
)
def test_generated_lab_is_released(course_fixture, tmp_path, formula, outline):
    penguins = load_penguins()
    penguins["is_male"] = penguins["sex"].map({"male": 1, "female": 0})
    if "log10" not in formula:  # Without times, independence is checked against the species.
        penguins["caught"] = pd.date_range("2007-11-09", periods=len(penguins))
    penguins.to_excel(tmp_path / "penguins.xlsx", index=False)
    notebook_path, _ = create_lab(
        course_fixture.root, course_fixture.lab_name, tmp_path / "penguins.xlsx", formula, outline
    )
    lab = course_fixture.lab
    release_lab(course_fixture.course, lab, course_fixture.execution_config)

    release_directory = course_fixture.course.get_release_directory(lab.name)
    assert len(pd.read_csv(release_directory / "data.csv")) == len(penguins)
    cells = read_cell_sources(notebook_path)
    assert f"**{lab.max_score:g} points," in cells["title"]
    assert "%%" not in "".join(cells.values())
    for question in lab.questions:
        if question.is_written:
            assert len(parse_rubric(question).lines) == question.points


@pytest.mark.parametrize(
    ("pattern", "question_id", "expected_names"),
    [
        ("ideal", "interpretation", ["slope", "intercept", "scatter"]),
        ("ideal", "conclusion", ["t", "p_value", "slope_interval"]),
        ("ideal", "assumptions", ["residual_plot", "qq_plot"]),
        ("serial", "assumptions", ["residual_plot", "qq_plot", "time_plot"]),
        ("clustered", "assumptions", ["residual_plot", "qq_plot", "cluster_plot"]),
    ],
)
def test_rubric_names_plots_and_intervals(generate_cells, pattern, question_id, expected_names):
    rubric = generate_cells(simulate(pattern), outline=Outline(PARTS))[question_id]
    guidance = rubric[: rubric.index("\n- ")]
    assert re.findall(r"`(\w+)`", guidance) == expected_names


@pytest.mark.parametrize(
    ("formula", "asked_axis", "checked_axis"),
    [("y ~ x", "`x`", "x"), ("y ~ log(x)", "the fitted values", "fitted")],
)
def test_residual_check_requires_axis_of_question(
    generate_cells, formula, asked_axis, checked_axis
):
    cells = generate_cells(simulate("ideal"), formula)
    assert f"against {asked_axis}," in cells["residual_plot_question"]
    assert f'against="{checked_axis}"' in cells["residual_plot"]


@pytest.mark.parametrize(
    ("pattern", "expected_failures"),
    [
        ("ideal", set()),
        ("curved", {"Linearity"}),
        ("fanning", {"Constant variance"}),
        ("skewed", {"Normality"}),
        ("clustered", {"Independence"}),
        ("serial", {"Independence"}),
    ],
)
def test_model_answer_fails_violated_assumption(generate_cells, pattern, expected_failures):
    answer = generate_cells(simulate(pattern, 300, seed=1))["assumptions"]
    assert set(re.findall(r"([A-Z][a-z ]+) fails:", answer)) == expected_failures


@pytest.mark.parametrize(
    ("formula", "y", "expected_text"),
    [
        ("y ~ x", 500 - 3 * X, "higher by 10 cm, we expect `y` to be 30 g lower, on average"),
        ("y ~ log10(x)", 7 * np.log2(X), "twice as large, we expect `y` to be 7 g higher"),
        ("log2(y) ~ x", 1.5 ** (X / 10), "higher by 10 cm, `y` is typically 50% higher"),
        ("log10(y) ~ log(x)", X**-2.0, "twice as large, `y` is typically 75% lower"),
    ],
)
def test_model_answer_interprets_slope(generate_cells, formula, y, expected_text):
    cells = generate_cells({"x": X, "y": y}, formula, y_units="g", x_units="cm")
    assert expected_text in cells["interpretation"]


def test_logged_response_is_never_called_average(generate_cells):
    cells = generate_cells(simulate("ideal"), "log(y) ~ x", Outline(PARTS))
    assert not re.search(r"average|\bmean\b", cells["interpretation"] + cells["conclusion"])


def test_each_assessed_lab_has_new_seed(generate_cells):
    labs = [generate_cells(simulate("ideal"), outline=Outline(assessed=True)) for _ in range(3)]
    seeds = {re.search(r"seed=(\d+)\)", cells["draw_sample"])[1] for cells in labs}
    assert len(seeds) > 1


def test_assessed_lab_reports_and_ignores_dominant_rows(tmp_path):
    statecrime.load_pandas().data.to_csv(tmp_path / "states.csv")
    notebook_path, messages = create_lab(
        tmp_path, "lab", tmp_path / "states.csv", "murder ~ poverty", Outline(assessed=True)
    )
    assert "No sample includes 'District of Columbia'" in "\n".join(messages)
    assert "outlier" not in read_cell_sources(notebook_path)["assumptions"]
    assert len(pd.read_csv(notebook_path.with_name("data.csv"))) == 51


def test_exact_fit_has_no_diagnostics(generate_cells):
    assert "assumptions" not in generate_cells({"x": X, "y": 3 * X})


def test_model_answer_names_influential_point(generate_cells):
    table = simulate("ideal", 30, seed=1)
    slope, _ = np.polyfit(table["x"], table["y"], 1)
    table.loc[30] = [40, 0]
    answer = generate_cells(table)["assumptions"]
    assert re.search(rf"influential: without the point where `x` is 40 .+ to {slope:.3g}\.", answer)


@pytest.mark.parametrize("seed", range(20))
def test_prediction_value_is_round_and_within_range(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(rng.normal(0, 3), 1, 50) * 10.0 ** rng.integers(-6, 9)
    value = choose_prediction_value(x)
    assert x.min() <= value <= x.max()
    assert float(f"{value:.3g}") == value


@pytest.mark.parametrize("codes", [[1, 2], [-1, 1], [0, 1, 2], [0, 10], [0, 0.25, 1], [4, 6, 8]])
def test_prediction_value_of_discrete_predictor_is_observed(codes):
    assert choose_prediction_value(np.tile(codes, 10).astype(float)) in codes


def test_prediction_value_of_counts_is_integer():
    counts = np.array([0] * 300 + [1] * 60 + list(range(2, 14)), dtype=float)
    assert choose_prediction_value(counts) in range(2, 14)


def test_indicator_predictor_gives_lab_on_groups(generate_cells):
    cells = generate_cells(simulate("ideal", 30).assign(x=[0, 1] * 15))
    assert 'fit("y ~ C(x)", data)' in cells["model_answer"]
    assert "prediction" not in cells


@pytest.mark.parametrize(
    "date_format", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d"]
)
def test_dates_become_years_since_round_start(generate_cells, date_format):
    days = np.arange(20) * 100
    dates = (pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D")).strftime(date_format)
    answer = generate_cells({"x": dates, "y": days / 365.25 * 4 + 7})["interpretation"]
    assert "The slope is 4: 1 year later" in answer
    assert "intercept, 7, is the predicted `y` at the start of 2015" in answer


@pytest.mark.parametrize("month_format", ["%Y-%m", "%b %Y", "%b-%y", "%m/%Y"])
def test_months_are_dates(generate_cells, month_format):
    months = pd.date_range("2020-01", periods=48, freq="MS").strftime(month_format)
    answer = generate_cells({"x": months, "y": range(48)})["interpretation"]
    assert "1 year later, we expect `y` to be 12 higher" in answer


@pytest.mark.parametrize(
    ("columns", "expected_column"),
    [
        ({"year": range(1990, 2020)}, "year"),
        ({"Jahr": range(1990, 2020)}, "Jahr"),
        ({"week": range(30)}, "week"),
        ({"month": np.repeat([5, 6], 15), "day": np.tile(range(15), 2)}, "time_order"),
        ({"seen": pd.date_range("2020-01-01", periods=30)[::-1]}, "time_order"),
        ({"year": np.tile(range(1990, 2005), 2)}, None),
        ({"id": range(30)}, None),
        ({"year_2010": range(30)}, None),
        ({"time": np.geomspace(10, 90, 30)}, None),
    ],
)
def test_time_order_is_detected_from_values(generate_cells, columns, expected_column):
    cells = generate_cells(simulate("ideal", 30).assign(**columns))
    if expected_column is None:
        assert "time_plot" not in cells
    else:
        assert f'against="{expected_column}"' in cells["time_plot"]


@pytest.mark.parametrize("name", ["year_2010", "reaction_time", "time", "days"])
def test_measurement_with_time_name_is_not_time(generate_cells, name):
    table = simulate("ideal", 30).rename(columns={"x": name})
    assert "time_plot" not in generate_cells(table, f"y ~ {name}")


def test_missing_values_add_question_but_no_points(generate_cells):
    table = simulate("ideal")
    table.loc[3, "y"] = None
    cells = generate_cells(table)
    assert "rows" in cells
    assert "**20 points," in cells["title"]


@pytest.mark.parametrize(
    ("keep", "expected_columns", "expected_outlier"),
    [([], ["x", "y"], "`y` is 99"), (["Full name"], ["Full_name", "x", "y"], '"case 7"')],
)
def test_students_get_only_used_and_kept_columns(
    generate_cells, tmp_path, keep, expected_columns, expected_outlier
):
    table = simulate("ideal", 30, seed=1).assign(Residual=0.5)
    table.insert(0, "Full name", [f"case {number}" for number in range(30)])
    table.loc[7, "y"] = 99
    answer = generate_cells(table, keep=keep)["assumptions"]
    assert f"{expected_outlier}, is far off the QQ line" in answer
    assert list(pd.read_csv(tmp_path / "source/lab-0/data.csv")) == expected_columns


@pytest.mark.parametrize(
    ("heading", "scale", "number_format"),
    [("Poor", 100, "0.0%"), ("Poor (%)", 1, '0.0"%"'), ("Poor (%)", 1, "General")],
)
def test_percentages_differ_by_percentage_points(tmp_path, heading, scale, number_format):
    workbook = openpyxl.Workbook()
    tab = workbook.active
    tab.append([])
    tab.append([None, heading, "Deaths (per 1,000)"])
    for percentage in range(8, 20):
        tab.append([None, percentage / scale, 2 * percentage])
        tab.cell(tab.max_row, 2).number_format = number_format
    workbook.save(tmp_path / "input.xlsx")
    formula = f"Deaths (per 1,000) ~ {heading}"
    notebook_path, _ = create_lab(tmp_path, "lab", tmp_path / "input.xlsx", formula)

    cells = read_cell_sources(notebook_path)
    assert pd.read_csv(notebook_path.with_name("data.csv"))["Poor"].tolist() == list(range(8, 20))
    assert "by 1 percentage point, we expect `Deaths_per_1_000` to be 2 " in cells["interpretation"]
    assert "000`, per 1,000. The predictor is `Poor`, in percent." in cells["title"]


def test_story_is_escaped(generate_cells):
    story = "%% given setup\n# From $5 to $9, <b>*net*</b>"
    cells = generate_cells(simulate("ideal"), outline=Outline(story=story))
    html = MarkdownIt().render(cells["title"])
    assert "%% given setup # From <span>$</span>5" in html
    assert "&lt;b&gt;*net*" in html


def test_units_are_escaped_in_code(generate_cells):
    source = generate_cells(simulate("ideal"), y_units='"$"')["scatter_plot_answer"]
    assert r'y ("\$")' in compile(source, "cell", "exec").co_consts


@pytest.mark.parametrize(
    ("lab_name", "formula", "outline", "message"),
    [
        ("../up", "y ~ x", None, "can't name a lab"),
        ("taken", "y ~ x", None, "already exists"),
        ("lab", "y ~ xx", None, "Did you mean 'x'"),
        ("lab", "name ~ x", None, "must hold only numbers"),
        ("lab", "y ~ x + name", None, "one predictor"),
        ("lab", "y ~ sqrt(x)", None, "add it to the data as a column"),
        ("lab", "y ~ log(x)", None, "row 2: x is 0, which has no logarithm"),
        ("lab", "y ~ day", None, "row 2: '01/02/2024' could have the day first"),
        ("lab", "y ~ x", Outline(["basic"]), "Did you mean 'basics'"),
        ("lab", "y ~ x", Outline(["inference"]), "six rows"),
        ("lab", "y ~ x", Outline(assessed=True), "needs 20 rows"),
    ],
)
def test_invalid_input_is_rejected_without_writing(tmp_path, lab_name, formula, outline, message):
    table = {"x": range(4), "y": [2, 3, 5, 4], "name": list("abab")}
    table["day"] = [f"01/0{month}/2024" for month in range(2, 6)]
    pd.DataFrame(table).to_csv(tmp_path / "input.csv", index=False)
    (tmp_path / "source/taken").mkdir(parents=True)
    with pytest.raises(UserError, match=message):
        create_lab(tmp_path, lab_name, tmp_path / "input.csv", formula, outline)
    assert [path.name for path in (tmp_path / "source").rglob("*")] == ["taken"]
