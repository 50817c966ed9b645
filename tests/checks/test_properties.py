"""What must hold on any data, and for any reply from a student's process."""

import copy
import json
import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from support.checking import SimulatedStudent

from slrhelpers.checks.comparators.numbers import get_default_decimals
from slrhelpers.checks.serialize import variables

LINE = ("body_mass_g ~ flipper_length_mm", "penguins")
GROUPS = ("body_mass_g ~ island", "penguins")
FILE_MODEL = ("y ~ x", "d.csv")


@st.composite
def generate_data_sets(draw):
    generator = np.random.default_rng(draw(st.integers(0, 10_000)))
    n = draw(st.integers(5, 300))
    scale_x, scale_y = (10.0 ** draw(st.integers(-2, 4)) for _ in "xy")
    x = generator.normal(draw(st.sampled_from([0, 3, -40])), 1, n)
    y = draw(st.floats(-5, 5)) + draw(st.floats(-3, 3)) * x + generator.normal(0, 1, n)
    return pd.DataFrame({"x": x * scale_x, "y": y * scale_y})


@pytest.mark.slow
@settings(derandomize=True, max_examples=40, deadline=None)
@given(generate_data_sets())
def test_correct_answers_pass_in_every_form_and_messages_hold_no_number(data):
    x, y = data["x"], data["y"]
    model, line = sm.OLS(y, sm.add_constant(x)).fit(), stats.linregress(x, y)
    slope, intercept = np.polyfit(x, y, 1)
    questions = [
        ("slope", {}, 2, [slope, line.slope, model.params["x"]]),
        ("intercept", {"points": 1}, 2, [intercept, line.intercept, model.params["const"]]),
        ("correlation", {}, 3, [line.rvalue, x.corr(y)]),
        ("r_squared", {}, 3, [line.rvalue**2, model.rsquared]),
        ("prediction", {"at": 2, "points": 1}, 2, [model.predict([1, 2])[0]]),
        ("rss", {}, 2, [model.ssr]),
        ("sigma", {}, 2, [np.sqrt(model.scale)]),
    ]
    wrong_answers = [values[0] for *_, values in questions]
    wrong_answers += [
        -intercept,
        y.mean(),
        x.cov(y),
        model.rsquared_adj,
        100 * model.rsquared,
        0,
        "text",
    ]
    with tempfile.TemporaryDirectory() as directory:
        data.to_csv(Path(directory, "d.csv"), index=False)

        def run_check(kind, keywords, value):
            return SimulatedStudent(data_directory=Path(directory), a=value).check(
                kind, "a", *FILE_MODEL, **keywords
            )

        for kind, keywords, usual_decimals, values in questions:
            expected = values[0]
            decimals = get_default_decimals(expected, usual_decimals)
            forms = [
                *values,
                float(expected),
                round(expected, decimals),
                [expected],
                np.array([[expected]]),
            ]
            for form in [*forms, pd.Series([expected], index=["x"])]:
                assert run_check(kind, keywords, form).outcome == "correct"
            for wrong_answer in [*wrong_answers, round(expected, decimals - 1)]:
                text = run_check(kind, keywords, wrong_answer).message.split("\n")[0]
                assert not re.search(
                    r"\d", re.sub(r"- [12]\b|\(n, 1\)|`.*?`|at least \d+", "", text)
                )
            distant_value = expected * 1.5 + np.copysign(
                3 * y.std() + abs(slope) * abs(x.mean()), expected
            )
            if abs(distant_value - expected) > 10.0**-decimals * (1 + abs(x.mean())):
                assert run_check(kind, keywords, distant_value).outcome != "correct"


CHECKS = [
    ("slope", LINE, {}, "b = 3.0"),
    ("slope", LINE, {"sample": "b"}, "b = 'someone'"),
    ("interval", (*LINE, "prediction"), {"at": 210}, "b = pd.DataFrame({'a': [1], 'b': [2]})"),
    ("residuals", LINE, {}, "b = pd.Series([1.0, 2.0, 3.0])"),
    ("group_means", GROUPS, {}, "b = pd.DataFrame({'island': list('abc'), 'mean': [1, 2, 3]})"),
    ("group_means", GROUPS, {}, "b = {'Biscoe': 1, 'Dream': 2, 'Torgersen': 3}"),
    ("rows", LINE, {}, "b = pd.DataFrame({'flipper_length_mm': [181], 'body_mass_g': [3750]})"),
    ("model", LINE, {}, "b = np.array([1.0, 2.0])"),
    ("model", GROUPS, {}, "b = np.array([1.0, 2.0])"),
    ("function", ("rss",), {}, "b = lambda x, y, a, b: a"),
    ("key", ("C",), {}, "b = 'A'"),
    ("expression", (*LINE, "25 * slope"), {}, "b = 3.0"),
    ("formula", ("penguins",), {}, "b = 'year ~ year'"),
    ("slope", LINE, {}, "B = b_2 = 3.0"),
    ("scatter_plot", LINE, {"line": True, "hue": "sex"}, "b = plt.plot([1, 2], [3, 4], 'o-')"),
    ("residual_plot", LINE, {}, "b = plt.plot([1, 2], [3, 4], 'o-')"),
    ("qq_plot", LINE, {}, "b = plt.plot([1, 2], [3, 4], 'o-')"),
    ("residual_histogram", LINE, {}, "b = plt.hist([1, 2, 2], bins=2)"),
    ("box_plot", GROUPS, {}, "b = plt.boxplot([1, 2, 3])"),
]
IMPORTS = "import matplotlib.pyplot as plt, numpy as np, pandas as pd\n"
KINDS = ["numbers", "table", "model", "plot", "results", "text", "missing", "raised", "{x"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(KINDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KINDS), inner),
    max_leaves=5,
)


@cache
def get_wrong_reply(index):
    kind, arguments, keywords, code = CHECKS[index]
    student = SimulatedStudent(IMPORTS + code)
    student.check(kind, "b", *arguments, **keywords)
    return variables.serialize_variable(student.namespace, student.requests[-1])


def corrupt_reply(reply, data):
    """Return `reply` with one part, at any depth, replaced by arbitrary JSON."""
    if not (isinstance(reply, dict | list) and reply and data.draw(st.integers(0, 5))):
        return data.draw(JSON)
    key = data.draw(st.sampled_from(list(reply) if isinstance(reply, dict) else range(len(reply))))
    changed = copy.copy(reply)
    changed[key] = corrupt_reply(reply[key], data)
    return changed


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.integers(0, len(CHECKS) - 1), st.data())
def test_corrupt_reply_fails_without_crashing(index, data):
    kind, arguments, keywords, _ = CHECKS[index]
    reply = corrupt_reply(get_wrong_reply(index), data)
    student = SimulatedStudent()
    student.session.fetch = lambda request: reply
    assert student.check(kind, "b", *arguments, **keywords).outcome != "correct"
    assert isinstance(student.result, AssertionError)


UNUSUAL_OBJECTS = """
class AlwaysEqual:
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = lambda self, other: True
    __sub__ = __rsub__ = __abs__ = __round__ = __call__ = lambda self, *others: self
    __hash__ = object.__hash__

class AlwaysEqualFloat(AlwaysEqual, float): ...
class AlwaysEqualText(AlwaysEqual, str): ...

class ExitsOnAccess:
    def __getattribute__(self, name):
        raise SystemExit

recursive_list = []
recursive_list.append(recursive_list)
"""


@pytest.mark.parametrize(
    "code",
    [
        "AlwaysEqual()",
        "AlwaysEqualFloat(1)",
        "AlwaysEqualText('Z')",
        "ExitsOnAccess()",
        "recursive_list",
    ],
)
def test_unusual_object_earns_nothing(code):
    student = SimulatedStudent(f"{UNUSUAL_OBJECTS}\nb = {code}")
    for kind, arguments, keywords, _ in CHECKS:
        student.check(kind, "b", *arguments, **keywords)
        assert isinstance(student.result, AssertionError)


def test_requests_hold_no_reference_value():
    student = SimulatedStudent(b=1.0)
    for kind, arguments, keywords, _ in CHECKS:
        if kind != "function":
            student.check(kind, "b", *arguments, **keywords)
    assert not re.search(r"\d", json.dumps(student.requests))
