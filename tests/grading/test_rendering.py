"""Each answer's figure is rendered, unless the student saved an image and the same verdict."""

import base64
import io
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_output
from support.courses import (
    get_cell,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_test_cell,
    make_written_cell,
)
from support.grading import grade_notebook
from support.workers import decode_png, get_printed_text, run_cell

from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.worker.fonts import FONT_BUFFER_BYTES
from slrhelpers.grading.grader import Grader

SETUP = """import matplotlib.pyplot as plt
from slrhelpers import check, load_movie_scores
films = load_movie_scores()"""
CORRECT_PLOT = """_, plot = plt.subplots(figsize=(2, 2))
plot.scatter(films.critics, films.audience)
plot.set(xlabel="Critics", ylabel="Audience");"""
WRONG_PLOT = CORRECT_PLOT.replace("films.audience", "films.critics")
PLOT_CHECK = 'check.scatter_plot("plot", "audience ~ critics", "movie_scores")'
EMPTY_PLOT = "plt.figure(figsize=(1, 1)).gca().axis('off');"


def make_png():
    file = io.BytesIO()
    Figure((0.1, 0.1)).savefig(file, format="png")
    return base64.b64encode(file.getvalue()).decode()


SAVED_PNG = make_png()


def set_saved_images(notebook, cell_id, pngs):
    bundles = ({"image/png": png, "text/plain": "<Figure size 10x10>"} for png in pngs)
    get_cell(notebook, cell_id).outputs = [new_output("display_data", data) for data in bundles]


def list_image_origins(result, cell_id):
    """Return "saved" or "rendered" for each image, after checking that its metadata agrees."""
    origins = []
    for output in get_cell(result.notebooks["sums"], cell_id).outputs:
        png = output.get("data", {}).get("image/png")
        if png is not None:
            assert png.startswith("iVBOR")
            assert output.metadata.get("slr_saved", False) == (png == SAVED_PNG)
            origins.append("saved" if png == SAVED_PNG else "rendered")
    return origins


def make_plot_course(make_course_fixture, *cells):
    """Return a course and its grader. The lab has a plot question, followed by `cells`."""
    lab = make_notebook(
        make_locked_cell("setup", SETUP), make_answer_cell("plot_answer", CORRECT_PLOT), *cells
    )
    course = make_course_fixture().write_source(lab)
    return course, Grader(course.lab, course.execution_config)


@pytest.fixture(scope="module")
def checked_course(make_course_fixture):
    return make_plot_course(
        make_course_fixture,
        make_test_cell("plot", PLOT_CHECK),
        new_code_cell(EMPTY_PLOT, id="lab_cell"),
        make_written_cell("words", "Prose."),
    )


@pytest.fixture
def client(course_fixture):
    with WorkerClient(course_fixture.execution_config, {}) as client:
        yield client


@pytest.mark.parametrize(
    ("answer", "saved_pngs", "expected_origins"),
    [
        pytest.param(CORRECT_PLOT, [SAVED_PNG], ["saved"], id="passes"),
        pytest.param(WRONG_PLOT, [SAVED_PNG], ["rendered"], id="fails"),
        pytest.param(CORRECT_PLOT, [], ["rendered"], id="unsaved"),
        pytest.param(CORRECT_PLOT, [SAVED_PNG, SAVED_PNG], ["rendered"], id="stale"),
        pytest.param(CORRECT_PLOT, ['"><script>'], ["rendered"], id="invalid PNG"),
        pytest.param(f"{WRONG_PLOT}\nimport os; os._exit(0)", [SAVED_PNG], [], id="crashes"),
        pytest.param("plot = None", [SAVED_PNG], [], id="no figure"),
    ],
)
def test_saved_image_is_used_for_passing_plot(checked_course, answer, saved_pngs, expected_origins):
    course, grader = checked_course
    notebook = course.make_submission(plot_answer=answer)
    set_saved_images(notebook, "plot_answer", saved_pngs)
    assert list_image_origins(grade_notebook(grader, notebook), "plot_answer") == expected_origins


@pytest.mark.parametrize(
    ("saved_pngs", "expected_origin"), [([SAVED_PNG], "saved"), ([], "rendered")]
)
def test_lab_cell_is_rendered_only_without_saved_image(checked_course, saved_pngs, expected_origin):
    course, grader = checked_course
    notebook = course.make_submission(plot_answer=CORRECT_PLOT)
    set_saved_images(notebook, "lab_cell", saved_pngs)
    assert list_image_origins(grade_notebook(grader, notebook), "lab_cell") == [expected_origin]


@pytest.mark.parametrize(
    "answer", [CORRECT_PLOT, f"{CORRECT_PLOT}\nplt.close()"], ids=["shown", "closed"]
)
def test_plot_that_rubric_names_is_rendered(make_course_fixture, answer):
    course, grader = make_plot_course(
        make_course_fixture,
        make_test_cell("plot", PLOT_CHECK),
        make_written_cell("words", "**Rubric.** Agrees with the student's `plot`."),
    )
    notebook = course.make_submission(plot_answer=answer)
    set_saved_images(notebook, "plot_answer", [SAVED_PNG])
    result = grade_notebook(grader, notebook)
    assert result.scores["sums", "plot"] == 1
    assert list_image_origins(result, "plot_answer") == ["rendered"]


@pytest.mark.parametrize(("message_suffix", "expected_origin"), [("", "saved"), ("!", "rendered")])
def test_saved_image_is_used_if_saved_check_has_the_same_error(
    checked_course, message_suffix, expected_origin
):
    course, grader = checked_course
    unsaved_result = grade_notebook(grader, course.make_submission(plot_answer=WRONG_PLOT))
    (error,) = get_cell(unsaved_result.notebooks["sums"], "plot").outputs
    error.evalue += message_suffix
    notebook = course.make_submission(plot_answer=WRONG_PLOT)
    set_saved_images(notebook, "plot_answer", [SAVED_PNG])
    get_cell(notebook, "plot").outputs = [error]
    result = grade_notebook(grader, notebook)
    assert result.scores["sums", "plot"] == 0
    assert list_image_origins(result, "plot_answer") == [expected_origin]


@pytest.mark.parametrize(
    ("table_source", "expected_mime_types"),
    [("films.head(2)", {"text/html"}), ("films.iloc[:60, :20]", {"text/html", "text/plain"})],
)
def test_checked_answer_formats_only_a_long_table_as_text(
    checked_course, table_source, expected_mime_types
):
    course, grader = checked_course
    result = grade_notebook(grader, course.make_submission(plot_answer=table_source))
    (output,) = get_cell(result.notebooks["sums"], "plot_answer").outputs
    assert set(output.data) == expected_mime_types


def test_figures_are_rendered_for_plain_tests_and_marked_code(make_course_fixture):
    marked_cell = make_answer_cell("sketch", "plt.plot()")
    marked_cell.metadata.nbgrader |= {"grade": True, "points": 1}
    course, grader = make_plot_course(
        make_course_fixture,
        make_test_cell("plot", "assert plot.get_xlabel()"),
        marked_cell,
        make_locked_cell("lab_cell", EMPTY_PLOT),
    )
    notebook = course.make_submission(plot_answer=CORRECT_PLOT, sketch=f"1\n{EMPTY_PLOT}")
    cell_ids = ["plot_answer", "sketch", "lab_cell"]
    for cell_id in cell_ids:
        set_saved_images(notebook, cell_id, [SAVED_PNG])
    result = grade_notebook(grader, notebook)
    for cell_id in cell_ids:
        assert list_image_origins(result, cell_id) == ["rendered"]


@pytest.mark.parametrize(
    "plot_source",
    [
        "ax.plot([1e7, 2e7], label='a'); ax.legend(loc=(1.2, 0)); ax.set(title='T', ylabel='y')",
        "ax.xaxis.tick_top(); ax.set_title('Above'); fig.colorbar(ax.imshow([[1, 2]]))",
        "ax.bar(['$x^2$', 'a\\nb'], [1e-9, 2]); plt.xticks(rotation=40); ax.twinx().plot([3e9])",
        "ax.set_yscale('log'); ax.annotate('here', (1, 2), (3, 4), arrowprops={}); ax.plot([1, 9])",
        "ax.plot([0, 1], [0, 90]); ax.set_aspect('equal', 'datalim'); ax.minorticks_on()",
        "ax.imshow([[1] * 30]); fig.add_subplot(212, sharex=ax); fig.align_labels()",
        "ax.plot([1, 5]); ax.secondary_xaxis('top', (abs, abs)); ax.inset_axes([0, 0, .5, .5])",
    ],
)
def test_one_pass_rendering_equals_ipython(client, plot_source):
    """This calls the shortcut directly, so it fails if matplotlib's private API changes."""
    source = f"fig, ax = plt.subplots(figsize=(2, 2))\n{plot_source}\n"
    run_cell(client, "import matplotlib.pyplot as plt\nfrom IPython.core.pylabtools import *")
    render_call = "get_ipython().display_formatter._render_in_one_pass(fig)"
    (actual,) = run_cell(client, f"{source}print({render_call})\nplt.close()")
    (expected,) = run_cell(client, f"{source}print(print_figure(fig, base64=True))\nplt.close()")
    assert np.array_equal(decode_png(actual["text"]), decode_png(expected["text"]))


@pytest.mark.parametrize("backend", ["notebook", "widget", "qt", ""])
def test_any_matplotlib_backend_renders_inline(client, backend):
    source = f"%matplotlib {backend}\nimport matplotlib.pyplot as plt\n{EMPTY_PLOT}"
    mime_types = [list(output["data"]) for output in run_cell(client, source) if "data" in output]
    assert mime_types == [["text/plain", "image/png"]]


@pytest.mark.parametrize(
    ("answer", "expected_score", "expected_output"),
    [("rows = 2", 1, "as saved"), ("pass", 0, "NameError")],
)
def test_lab_cell_keeps_saved_outputs_unless_it_fails(
    make_course_fixture, answer, expected_score, expected_output
):
    course, grader = make_plot_course(
        make_course_fixture,
        new_code_cell("films = films.head(rows); films", id="lab_cell"),
        make_test_cell("rows", "assert len(films) == 2"),
    )
    notebook = course.make_submission(plot_answer=answer)
    get_cell(notebook, "lab_cell").outputs = [new_output("stream", text="as saved")]
    result = grade_notebook(grader, notebook)
    (output,) = get_cell(result.notebooks["sums"], "lab_cell").outputs
    assert result.scores["sums", "rows"] == expected_score
    assert output.get("text", output.get("ename")) == expected_output


@pytest.mark.parametrize(
    ("lab_source", "answer"),
    [
        ("films.head(3)", "seen = len(_) == 3"),
        ("films.head(3)", "seen = In[-2] == 'films.head(3)'"),
        ("films.pop('film').head()", "seen = 'film' not in films"),
        ("films = films.head(3)\nfilms.head()", "seen = len(films) == 3"),
    ],
)
def test_lab_cell_with_saved_outputs_still_has_its_effects(make_course_fixture, lab_source, answer):
    course, grader = make_plot_course(
        make_course_fixture,
        new_code_cell(lab_source, id="lab_cell"),
        make_answer_cell("seen_answer", answer),
        make_test_cell("seen", "assert seen"),
    )
    notebook = course.make_submission(plot_answer="pass", seen_answer=answer)
    get_cell(notebook, "lab_cell").outputs = [new_output("stream", text="as saved")]
    assert grade_notebook(grader, notebook).scores["sums", "seen"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a fork server")
def test_font_is_read_through_small_buffer(client):
    """This fails if matplotlib stops opening its fonts with `io.open`."""
    source = """import gc, io
from matplotlib import font_manager
font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
files = [each for each in gc.get_objects() if isinstance(each, io.BufferedReader)]
(file,) = [each for each in files if each.name == font.fname]
file.seek(0, io.SEEK_END); file.seek(0)
print(len(file.peek()), io.open.__module__)"""
    assert get_printed_text(client, source) == f"{FONT_BUFFER_BYTES} _io\n"
