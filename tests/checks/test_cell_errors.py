"""An answer whose cell raised is reported with that error, in a real IPython shell."""

import pytest
from IPython.core.interactiveshell import InteractiveShell
from support.checking import SimulatedStudent
from traitlets.config import Config

from slrhelpers.checks.serialize import cell_errors

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")


@pytest.fixture(scope="module")
def shell():
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), xmode="Minimal")
    cell_errors.install_error_hook(shell)
    yield shell
    shell.restore_sys_module_state()


@pytest.fixture
def run_cells(shell):
    """Return a function that runs cells in a reset shell, and returns its student."""

    def run(*cells, is_grading=False):
        shell.reset()
        for cell in cells:
            shell.run_cell(cell)
        student = SimulatedStudent(is_grading=is_grading)
        student.namespace = shell.user_ns
        return student

    return run


@pytest.mark.parametrize(
    ("cell", "expected_label", "expected_text"),
    [
        ("b = {}['flipper']", "no-such-label", "KeyError: 'flipper'"),
        ("r = 0.87\nb = r^2", "caret-for-power", "`value**2`"),
        ("b = r * 57", "earlier-cell-not-run", "an earlier question"),
        ("\n\n%time 1\nb = (\n  1 / 0\n)", "cell-raised", "ZeroDivisionError"),
        ("a, b = 0.87(57", "syntax-error", "SyntaxError"),
        ("raise NotImplementedError()\nb = 49.69", "placeholder-left-in", "Delete the line"),
    ],
)
def test_cell_error_is_quoted_identically_on_every_check(
    run_cells, shell, cell, expected_label, expected_text
):
    student = run_cells(cell)
    first = student.check("slope", "b", *LINE)
    assert (first.outcome, first.mistake) == ("malformed", expected_label)
    assert expected_text in first.message
    shell.run_cell("something_else")
    assert student.check("slope", "b", *LINE) == first
    assert run_cells(cell, is_grading=True).check("slope", "b", *LINE) == first


def test_unquoted_letter_is_diagnosed(run_cells):
    assert run_cells("pick = B").check("choice", "pick").mistake == "no-quotes"


def test_advice_for_class_report_omits_student_text(run_cells):
    result = run_cells("b = ada_lovelace").check("slope", "b", *LINE)
    assert "ada_lovelace" in result.message
    assert result.advice.startswith("`b` comes from a cell that stopped with an error (…). If")


@pytest.mark.parametrize(
    "cells",
    [
        ["b = 49.69\nraise NotImplementedError()"] * 2,
        ["b = 49.69\nprint(bb)"],
        ["b = oops", "b = 49.69"],
        ["b = 49.69", "def f():\n    b = 1\noops"],
    ],
)
def test_correct_answer_passes_despite_cell_error(run_cells, cells):
    assert run_cells(*cells).check("slope", "b", *LINE).outcome == "correct"


def test_value_from_previous_run_passes_only_in_grading(run_cells):
    cells = ["b = 49.69", "b = 1 / 0"]
    assert run_cells(*cells).check("slope", "b", *LINE).mistake == "cell-raised"
    assert run_cells(*cells, is_grading=True).check("slope", "b", *LINE).outcome == "correct"


def test_incorrect_answer_message_includes_cell_error(run_cells):
    result = run_cells("b = 1\nb = b / 0").check("slope", "b", *LINE)
    assert "also stopped with an error, so fix that first: ZeroDivisionError" in result.message
