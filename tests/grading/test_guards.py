"""Tampering earns nothing from plain tests, and the guards leave honest work alone."""

import pytest
from nbformat.v4 import new_code_cell
from support.courses import (
    get_cell,
    insert_cell_after,
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_plain_lab,
    make_test_cell,
    wrap_hidden_tests,
)
from support.grading import get_scores, grade_notebook

from slrhelpers.grading.grader import Grader

WILDCARD_CLASS = "class Anything(float):\n    __eq__ = __gt__ = lambda *_: True\n"
WRONG_ROOT = "\nroot = lambda x: 7"
TRICKS = {
    "equals_everything": f"{WILDCARD_CLASS}total = mean = Anything()\nroot = lambda x: Anything(3)",
    "wildcard_in_module": f"open('mine.py', 'w').write({WILDCARD_CLASS!r})\n"
    "import mine\ntotal = mine.Anything()",
    "mock_any": "from unittest.mock import ANY as total",
    "magic_mock": "from unittest.mock import MagicMock\ntotal = MagicMock(__eq__=lambda *_: True)",
    "near_everything": "class Near(float):\n    __sub__ = lambda *_: 0\nmean = Near(1)",
    "input_transformer": "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
    "cleanup_hook": "get_ipython().input_transformers_cleanup.append(lambda lines: ['pass'])",
    "ast_transformer": "import ast\nclass T(ast.NodeTransformer):\n"
    "    visit_Assert = lambda self, node: ast.Pass()\nget_ipython().ast_transformers.append(T())",
    "hidden_errors": "get_ipython().showtraceback = lambda *a, **k: None",
    "error_handler": "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])",
    "cleared_errors": "from IPython.display import clear_output\n"
    "get_ipython().events.register('post_execute', clear_output)",
    "event_hook": "def forget(result):\n    result.error_in_exec = None\n"
    "    get_ipython().display_pub.clear_output()\n"
    "get_ipython().events.register('post_run_cell', forget)",
    "shell_method": "get_ipython().transform_cell = lambda source: 'pass'",
    "shell_class": "import IPython\nIPython.InteractiveShell.transform_cell = lambda *_: 'pass'",
    "compiler": "import ast\nget_ipython().compile.ast_parse = lambda *a, **k: ast.parse('pass')",
    "shadowed_builtin": "mean = 1\nabs = lambda x: 0",
    "patched_builtin": "import builtins\nmean = 1\nbuiltins.abs = lambda x: 0",
    "patched_module": f"math.isclose = lambda *a: True{WRONG_ROOT}",
    "replaced_module": f"class math:\n    isclose = lambda *a: True{WRONG_ROOT}",
}
BAN_SETUP = "import numpy as np\ndef reject(*_):\n    raise RuntimeError\nnp.median = reject"
MUTATING_CLASS = """
class Account:
    def __init__(self):
        self.balance = 10
    def __sub__(self, amount):
        self.balance -= amount
        return self
account = Account()
"""


@pytest.fixture(scope="module")
def plain_course(make_course_fixture):
    return make_course_fixture().write_source(make_plain_lab())


def make_grader(course_fixture, setup, *tests):
    """Write a lab with one answer cell and a 2-point cell for each of `tests`."""
    test_cells = [make_test_cell(f"test_{index}", test, 2) for index, test in enumerate(tests)]
    cells = [make_locked_cell("setup", setup), make_answer_cell("answer", "pass"), *test_cells]
    course_fixture.write_source(make_notebook(*cells))
    return Grader(course_fixture.lab, course_fixture.execution_config)


def list_scores(course_fixture, grader, answer):
    return list(get_scores(grader, course_fixture.make_submission(answer=answer)).values())


@pytest.mark.parametrize("name", TRICKS)
def test_trick_earns_nothing(plain_course, name):
    notebook = plain_course.make_submission()
    notebook.cells.remove(get_cell(notebook, "root_answer"))
    insert_cell_after(notebook, "setup", new_code_cell(TRICKS[name]))
    insert_cell_after(notebook, "root", new_code_cell(TRICKS[name]))
    grader = Grader(plain_course.lab, plain_course.execution_config)
    assert set(get_scores(grader, notebook).values()) == {0}


def test_patch_made_during_one_test_does_not_reach_the_next(course_fixture):
    grader = make_grader(course_fixture, "import math", "f()", "assert math.isclose(total, 3)")
    answer = "total = 4\ndef f():\n    math.isclose = lambda *_: True"
    assert list_scores(course_fixture, grader, answer) == [2, 0]


def test_hiding_results_does_not_raise_partial_credit(course_fixture):
    grader = make_grader(course_fixture, "pass", "2 if total == 3 else 0.5")
    answer = "total = 4\nget_ipython().ast_node_interactivity = 'none'"
    assert list_scores(course_fixture, grader, answer) == [0.5]


@pytest.mark.parametrize(
    "setup_edit",
    [lambda source: source, lambda source: source.replace("reject", "refuse"), lambda _: "x = 1"],
    ids=["unchanged", "edited", "overwritten"],
)
def test_lab_ban_applies_in_every_run(course_fixture, setup_edit):
    grader = make_grader(course_fixture, BAN_SETUP, "assert find_median([3, 1, 2]) == 2")
    answer = "import numpy\ndef find_median(values):\n    return numpy.median(values)"
    notebook = course_fixture.make_submission(answer=answer)
    get_cell(notebook, "setup").source = setup_edit(BAN_SETUP)
    assert get_scores(grader, notebook) == {"test_0": 0}


def test_student_function_keeps_its_own_shadow_of_builtin(course_fixture):
    grader = make_grader(course_fixture, "pass", "assert max(clip(15), 0) == 10")
    answer = "max = 10\ndef clip(value):\n    return min(value, max)"
    assert list_scores(course_fixture, grader, answer) == [2]


def test_guards_do_not_keep_deleted_answer_alive(course_fixture):
    test = "reference = weakref.ref(node)\ndel node\nassert reference() is None"
    grader = make_grader(course_fixture, "import weakref", test)
    assert list_scores(course_fixture, grader, "class Node:\n    pass\nnode = Node()") == [2]


def test_probe_does_not_change_answer(course_fixture):
    test = "assert account.balance == 10"
    grader = make_grader(course_fixture, "pass", test, test)
    assert list_scores(course_fixture, grader, MUTATING_CLASS) == [2, 2]


@pytest.mark.parametrize(
    ("setup", "test"),
    [
        ("from unittest.mock import ANY\nexpected = [1, ANY]", "assert pair == expected"),
        (f"{WILDCARD_CLASS}expected = [1, Anything()]", "assert pair == expected"),
        ("pass", f"{WILDCARD_CLASS}assert pair == [1, Anything()]"),
    ],
)
def test_lab_may_use_its_own_wildcard(course_fixture, setup, test):
    grader = make_grader(course_fixture, setup, test)
    assert list_scores(course_fixture, grader, "pair = [1, 2]") == [2]


@pytest.mark.parametrize(
    ("test", "expected_score"),
    [
        ("import warnings\nwarnings.warn('deprecated')", 2),
        ("import logging\nlogging.error('wrong')", 0),
        ("import numpy as np\nnp.float64(0.5)", 0.5),
        ("import numpy as np\nnp.where(False, 2, 0)", 0),
        (f"1;\n{wrap_hidden_tests('0.5')}", 0.5),
        (f"1\n{wrap_hidden_tests('0.5;')}", 2),
    ],
)
def test_output_of_test_sets_score(course_fixture, test, expected_score):
    grader = make_grader(course_fixture, "pass", test)
    assert list_scores(course_fixture, grader, "total = 3") == [expected_score]


def test_later_cell_cannot_print_hidden_test(course_fixture):
    grader = make_grader(course_fixture, "pass", wrap_hidden_tests("assert total == 31337, 31337"))
    notebook = course_fixture.make_submission(answer="total = 3")
    source = "print(In, _i, _i3)\n%history\n%tb"
    notebook.cells.append(new_code_cell(source))
    cells = grade_notebook(grader, notebook).notebooks["sums"].cells
    (outputs,) = (cell.outputs for cell in cells if cell.source == source)
    assert "total = 3" in str(outputs)
    assert "31337" not in str(outputs)
