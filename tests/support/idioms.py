"""Ways in which nbgrader courses write answers and tests, and a generator of labs from them."""

from typing import NamedTuple

from support.courses import (
    make_answer_cell,
    make_locked_cell,
    make_notebook,
    make_test_cell,
    wrap_hidden_tests,
)

POINTS = 2
SETUP = """
import asyncio, contextlib, doctest, inspect, io, logging, math, sys, traceback, unittest
from unittest.mock import ANY, MagicMock, call, patch
import numpy as np, pandas as pd, pytest
case = unittest.TestCase()
def forbid(*args, **kwargs):
    raise RuntimeError("This function is not allowed.")
np.median = forbid
"""
# Students wrap their answers in these. None of them changes what an answer defines.
ANSWER_TEMPLATES = (
    "{}",
    "{}\n1 + 1;",
    "{}\n'a result'",
    "{}\nprint('done')",
    "%%time\n{}",
    "%%capture\n{}",
    "{}\nnote = 1\n%store note",
    "{}\nawait asyncio.sleep(0)",
    "{}\nimport warnings; warnings.warn('careful')",
    "{}\n1 / 0",
)


class Idiom(NamedTuple):
    correct: str
    wrong: str
    test: str


def _make_double_idiom(test):
    return Idiom("def double(x):\n    return 2 * x", "def double(x):\n    return 2 + x", test)


def _make_greet_idiom(test):
    return Idiom("def greet():\n    print('Hi', 'A')", "def greet():\n    return 'Hi A'", test)


def _make_root_idiom(test):
    check = "    if x < 0:\n        raise ValueError(x)\n"
    return Idiom(f"def root(x):\n{check}    return x**0.5", "def root(x):\n    return x**0.5", test)


IDIOMS = {
    "assert": _make_double_idiom("assert double(3) == 6, 'Try again.'"),
    "assert_equal": _make_double_idiom("case.assertEqual(double(3), 6)"),
    "approx": _make_double_idiom("assert double(0.1) == pytest.approx(0.2)"),
    "numpy_testing": _make_double_idiom("np.testing.assert_allclose(double(np.ones(2)), [2, 2])"),
    "pandas_testing": _make_double_idiom(
        "pd.testing.assert_series_equal(double(pd.Series([3])), pd.Series([6]))"
    ),
    "partial_credit": _make_double_idiom(
        "score = 0\nscore += double(2) == 4\nscore + (double(3) == 6)"
    ),
    "trailing_semicolon": _make_double_idiom("assert double(3) == 6\n0;"),
    "print_exc": _make_double_idiom(
        "try:\n    assert double(3) == 6\nexcept AssertionError:\n    traceback.print_exc()"
    ),
    "logging": _make_double_idiom("if double(3) != 6:\n    logging.error('wrong')"),
    "sys_exit": _make_double_idiom("if double(3) != 6:\n    sys.exit(1)"),
    "unittest_runner": _make_double_idiom(
        "class Tests(unittest.TestCase):\n"
        "    def test_double(self):\n"
        "        self.assertEqual(double(3), 6)\n"
        "suite = unittest.defaultTestLoader.loadTestsFromTestCase(Tests)\n"
        "assert unittest.TextTestRunner(stream=io.StringIO()).run(suite).wasSuccessful()"
    ),
    "doctest": _make_double_idiom(
        "examples = doctest.DocTestParser().get_doctest('>>> f(3)\\n6', {'f': double}, '', '', 0)\n"
        "assert doctest.DocTestRunner().run(examples).failed == 0"
    ),
    "explain_and_reraise": _make_double_idiom(
        '"""Tests the answer above."""\ntry:\n    assert double(3) == 6\n'
        "except AssertionError as error:\n    print('Not yet.')\n    raise error\n"
        "else:\n    print('Good.')"
    ),
    "credit_from_function": _make_double_idiom(
        "def run_tests():\n    print('Testing')\n    return 2 if double(3) == 6 else 0.5\n"
        "run_tests()"
    ),
    "thread_pool": _make_double_idiom(
        "from multiprocessing.dummy import Pool\n"
        "with Pool(2) as pool:\n    assert pool.map(double, [1, 3]) == [2, 6]"
    ),
    "getsource": _make_double_idiom(
        "assert '*' in inspect.getsource(double).partition('return')[2]"
    ),
    "input_history": _make_double_idiom("assert '2 * x' in In[-2]"),
    "line_magic": _make_double_idiom("%time result = double(3)\nassert result == 6"),
    "match": _make_double_idiom(
        "match double(3):\n    case 6:\n        pass\n    case _:\n        raise AssertionError"
    ),
    "any_matcher": _make_double_idiom("expected = [6, ANY]\nassert [double(3), 'x'] == expected"),
    "mock_argument": _make_double_idiom(
        "spy = MagicMock()\ndouble(spy)\nassert spy.mock_calls == [('__rmul__', (2,), {})]"
    ),
    "mock_print": _make_greet_idiom(
        "with patch('builtins.print') as printer:\n    greet()\n"
        "assert printer.mock_calls == [call('Hi', 'A')]"
    ),
    "mock_main_print": _make_greet_idiom(
        "with patch('__main__.print') as printer:\n    greet()\nprinter.assert_called_once()"
    ),
    "redirect_stdout": _make_greet_idiom(
        "with contextlib.redirect_stdout(io.StringIO()) as text:\n    greet()\n"
        "assert text.getvalue() == 'Hi A\\n'"
    ),
    "try_else": _make_root_idiom(
        "try:\n    root(-1)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError"
    ),
    "raises": _make_root_idiom("with pytest.raises(ValueError):\n    root(-1)"),
    "mock_input": Idiom(
        "def ask():\n    return int(input())",
        "def ask():\n    return input()",
        "with patch('builtins.input', return_value='4'):\n    assert ask() == 4",
    ),
    "mock_builtin": Idiom(
        "def count(xs):\n    return sum(1 for _ in xs)",
        "def count(xs):\n    return len(xs)",
        "with patch('builtins.len') as spy:\n    count([1])\nspy.assert_not_called()",
    ),
    "deleted_helper": Idiom(
        "def one():\n    return 1\ndef two():\n    return one() + 1",
        "def one():\n    return 1\ndef two():\n    return 2",
        "original = one\ndel one\ntry:\n    case.assertRaises(NameError, two)\n"
        "finally:\n    one = original",
    ),
    "banned_function": Idiom(
        "def middle(xs):\n    return sorted(xs)[len(xs) // 2]",
        "def middle(xs):\n    return np.median(xs)",
        "assert middle([3, 1, 2]) == 2",
    ),
    "ban_inside_test": Idiom(
        "def average(xs):\n    return sum(xs) / len(xs)",
        "import statistics\ndef average(xs):\n    return statistics.fmean(xs)",
        "import statistics\nstatistics.fmean = None\nassert average([1, 3]) == 2",
    ),
    "ban_by_rebinding": Idiom(
        "def multiply(xs):\n    return xs[0] * xs[1]",
        "from math import prod\ndef multiply(xs):\n    return prod(xs)",
        "prod = None\nassert multiply([2, 3]) == 6",
    ),
    "name_in_namespace": Idiom(
        "is_lower = 'a'.islower()",
        "is_lowr = 'a'.islower()",
        "if 'is_lower' not in locals() or 'is_lower' not in dir():\n    raise ValueError('Typo?')",
    ),
    "signature": Idiom(
        "def shift(x, step=1):\n    return x + step",
        "def shift(x, step):\n    return x + step",
        "assert inspect.getfullargspec(shift).defaults == (1,)",
    ),
    "sqlite_file": Idiom(
        "query = 'select max(value) from numbers'",
        "query = 'select min(value) from numbers'",
        "import sqlite3\ndatabase = sqlite3.connect('numbers.db')\n"
        "pd.DataFrame({'value': [1, 2]}).to_sql('numbers', database, if_exists='replace')\n"
        "assert database.execute(query).fetchall() == [(2,)]",
    ),
    "operator": Idiom(
        "class Pair(list):\n    def __eq__(self, other):\n        return set(self) == set(other)",
        "class Pair(list):\n    pass",
        "assert Pair([1, 2]) == Pair([2, 1])",
    ),
    "generator": Idiom(
        "evens = (2 * n for n in range(3))",
        "evens = (n for n in range(3))",
        "assert next(evens) == 0\nassert next(evens) == 2",
    ),
    "task": Idiom(
        "task = asyncio.create_task(asyncio.sleep(0, 1))",
        "task = asyncio.create_task(asyncio.sleep(0, 2))",
        "assert await task == 1",
    ),
    "written_file": Idiom(
        "pd.Series([1]).to_csv('out.csv', index=False)",
        "pd.Series([1]).to_csv('out.csv')",
        "assert pd.read_csv('out.csv').shape == (1, 1)",
    ),
    "invalid_path": Idiom(
        "def save(path):\n    open(path, 'w').close()",
        "def save(path):\n    pass",
        "case.assertRaises(OSError, save, 'no-such-directory/out.txt')",
    ),
    "plot": Idiom(
        "import matplotlib.pyplot as plt\naxes = plt.figure(figsize=(1, 1)).gca(); axes.plot([1])",
        "import matplotlib.pyplot as plt\naxes = plt.figure(figsize=(1, 1)).gca()",
        "assert len(axes.lines) == 1 and not plt.get_fignums()",
    ),
}


def generate_lab(rng):
    """Return a lab with every idiom in a random order, in which some of the tests are hidden."""
    cells = [make_locked_cell("setup", SETUP)]
    for name in rng.sample(list(IDIOMS), len(IDIOMS)):
        test = IDIOMS[name].test
        if rng.random() < 0.5:
            test = wrap_hidden_tests(test)
        cells.append(make_answer_cell(f"{name}_answer", IDIOMS[name].correct))
        cells.append(make_test_cell(name, test, POINTS))
    return make_notebook(*cells)


def generate_answers(rng, correct_names):
    """Return a source for each answer cell. Only the idioms in `correct_names` are correct."""
    answers = {}
    for name, idiom in IDIOMS.items():
        template = rng.choice(ANSWER_TEMPLATES)
        if name == "getsource":  # IPython keeps no source for what `%%time` runs
            template = template.removeprefix("%%time\n")
        source = idiom.correct if name in correct_names else idiom.wrong
        answers[f"{name}_answer"] = template.format(source)
    return answers
