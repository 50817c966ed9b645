"""A result depends on the student's answers, and not on the order in which checks were run."""

import random

import pytest
from support.checking import SimulatedStudent

from slrhelpers.checks import evaluator
from slrhelpers.checks.plan import Call

LINE = {"formula": "body_mass_g ~ flipper_length_mm", "data": "penguins"}
# For each question: the kind, its options, the correct code, and some incorrect code.
QUESTIONS = [
    ("rows", {}, "clean", ["few", "clean[clean.year > 2007]"]),
    ("correlation", {}, "my_rows.body_mass_g.corr(my_rows.flipper_length_mm)", ["0.6123"]),
    (
        "model",
        {},
        f"smf.ols({LINE['formula']!r}, my_rows).fit()",
        ["swapped", "no_constant", "smf.ols('body_mass_g ~ bill_depth_mm', clean).fit()"],
    ),
    ("slope", {}, "my_model.params.iloc[-1]", ["41.2345", "b0"]),
    ("intercept", {}, "b0", ["-b0", "1234.5"]),
    ("prediction", {"at": 210}, "my_intercept + my_slope * 210", ["4000.5"]),
    ("rss", {}, "my_model.ssr", ["5e7 + 0.25"]),
    ("tss", {}, "(len(my_rows) - 1) * my_rows.body_mass_g.var()", ["3e8 + 0.25"]),
    ("sigma", {}, "(my_rss / my_model.df_resid) ** 0.5", ["y.std()"]),
]
PLAN = [
    Call(kind, {"name": f"my_{kind}", **LINE, **options}, 2) for kind, options, _, _ in QUESTIONS
]


def run_checks(namespace, order):
    student = SimulatedStudent(**namespace)
    student.session.plan = list(PLAN)
    return {call.kind: student.check(call.kind, **call.arguments) for call in order}


def answer_lab(penguin_variables, **wrong_answers):
    code = "\n".join(
        f"my_{kind} = {wrong_answers.get(kind, step)}" for kind, _, step, _ in QUESTIONS
    )
    return SimulatedStudent(code, **penguin_variables).namespace


def choose_wrong_answers(generator, count):
    questions = generator.sample(QUESTIONS, count)
    return {kind: generator.choice(wrong_code) for kind, _, _, wrong_code in questions}


@pytest.mark.parametrize("seed", range(6))
def test_results_do_not_depend_on_check_order(penguin_variables, seed):
    generator = random.Random(seed)
    namespace = answer_lab(penguin_variables, **choose_wrong_answers(generator, 2))
    assert run_checks(namespace, generator.sample(PLAN, len(PLAN))) == run_checks(namespace, PLAN)


@pytest.mark.parametrize(
    "model",
    [
        "swapped",
        "smf.ols('body_mass_g ~ bill_depth_mm', clean).fit()",
        "smf.ols('body_mass_g ~ year + flipper_length_mm', clean).fit()",
        "smf.ols('body_mass_g ~ flipper_length_mm', clean[::3]).fit()",
    ],
)
def test_values_read_from_wrong_model_follow_through(penguin_variables, model):
    student = SimulatedStudent(f"m = {model}", **penguin_variables)
    assert student.check("model", "m", **LINE).outcome in ("mistake", "wrong")
    for kind, options, code in [
        ("slope", {}, "m.params.iloc[-1]"),
        ("intercept", {}, "m.params.iloc[0]"),
        ("sigma", {}, "m.scale**0.5"),
        ("standard_error", {}, "m.bse.iloc[-1]"),
        ("interval", {"kind": "slope"}, "m.conf_int().iloc[-1]"),
        ("residuals", {}, "m.resid"),
        ("qq_plot", {}, "sm.qqplot(m.resid, line='q')"),
    ]:
        result = student.run(f"my_{kind} = {code}").check(kind, f"my_{kind}", **LINE, **options)
        assert "follows rightly from your own `m`" in result.message
    assert student.run("guess = 123.45").check("rss", "guess", **LINE).outcome == "wrong"


@pytest.mark.parametrize(
    "steps",
    [
        {"correlation": "0.6123", "slope": "my_correlation * y.std() / x.std()"},
        {"correlation": "0.6123", "r_squared": "my_correlation**2"},
        {"rss": "5e7", "tss": "model.centered_tss", "r_squared": "1 - my_rss / my_tss"},
        {"rss": "model.ssr", "tss": "y.var()", "r_squared": "round(1 - my_rss / my_tss, 3)"},
        {"rows": "penguins.fillna({'body_mass_g': 0, 'flipper_length_mm': 0})"}
        | {"slope": "np.polyfit(my_rows.flipper_length_mm, my_rows.body_mass_g, 1)[0]"},
    ],
)
def test_last_step_follows_through_from_wrong_input(student, steps):
    for kind, code in steps.items():
        student.run(f"my_{kind} = {code}").check(kind, f"my_{kind}", **LINE, points=2)
    assert student.result == 1


def test_coefficient_follows_through_from_wrong_baseline(student):
    groups = ("body_mass_g ~ island", "penguins")
    student.run("m = smf.ols('body_mass_g ~ C(island, Treatment(2))', clean).fit()")
    student.check("model", "m", *groups)
    result = student.run("b = m.params.iloc[2]").check("coefficient", "b", *groups, level="Dream")
    assert result.outcome == "follow-through"


def test_zero_guesses_earn_no_follow_through(penguin_variables):
    namespace = answer_lab(penguin_variables, slope="0", intercept="0", rss="0")
    results = run_checks(namespace, PLAN)
    assert {results[kind].outcome for kind in ("prediction", "sigma")} <= {"wrong", "mistake"}


def test_evaluation_cache_does_not_change_results(penguin_variables, monkeypatch):
    """Many students give the same answer after different earlier ones."""
    generator = random.Random(0)
    namespaces = [
        answer_lab(penguin_variables, **choose_wrong_answers(generator, index % 4))
        for index in range(12)
    ]
    namespaces += [
        namespace | {"my_intercept": namespaces[0]["my_intercept"]} for namespace in namespaces[1:]
    ]
    cached_results = [run_checks(namespace, PLAN) for namespace in namespaces]
    monkeypatch.setattr(evaluator, "MAX_CACHED_ROWS", 0)
    assert cached_results == [run_checks(namespace, PLAN) for namespace in namespaces]
