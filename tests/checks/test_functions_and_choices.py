"""Checks of a student's function, and of a multiple-choice answer."""

import pytest

from slrhelpers.checks.session import CheckFailed

SLOPE = "lambda x, y: x.cov(y) / x.var()"
WHY_NOT = {"A": ("causal-wording", "It claims a {cause}.")}


def check_function(student, computes, code):
    return student.run(f"f = {code}").check("function", "f", computes, points=2)


@pytest.mark.parametrize(
    ("computes", "code", "expected_label"),
    [
        ("slope", SLOPE, None),
        ("slope", "lambda x, y: np.polyfit(x, y, 1)[0]", None),
        ("intercept", "lambda x, y: stats.linregress(x, y).intercept", None),
        ("tss", "lambda x, y: sum((value - y.mean()) ** 2 for value in y)", None),
        ("rss", "lambda x, y, a, b: ((y - a - b * x) ** 2).sum()", None),
        ("r_squared", "lambda x, y, a, b: x.corr(y) ** 2", None),
        ("slope", "lambda x, y: x.cov(y) / y.var()", "swapped-axes"),
        ("slope", "lambda x, y: np.cov(x, y)[0, 1] / np.var(x)", "mixed-ddof"),
        ("slope", "lambda x, y: round(x.cov(y) / x.var(), 2)", "rounded-too-far"),
        ("slope", "lambda a, b: x.cov(y) / x.var()", "ignores-arguments"),
        ("slope", "lambda x, y: print(x.cov(y) / x.var())", "none"),
        ("slope", "lambda x, y: y / x", "wrong-length"),
        ("tss", "lambda x, y: ((y - y.mean()) ^ 2).sum()", "caret-for-power"),
        ("tss", "lambda x, y: float(y.std()) ^ 2", "caret-for-power"),
        ("tss", "lambda x, y: ((y - y.mean) ** 2).sum()", "method-not-called"),
        ("rss", "lambda x, y, a, b: ((y - a + b * x) ** 2).sum()", "no-brackets"),
        ("slope", "lambda x: 1", "function-raised"),
        ("slope", "lambda x, y: __import__('sys').exit()", "function-raised"),
        ("slope", "b1", "wrong-type"),
        ("intercept", "lambda x, y: y.mean() + x.cov(y) / x.var() * x.mean()", "plus-for-minus"),
        ("rss", "lambda x, y, a, b: (y - a - b * x).sum()", "not-squared"),
        ("rss", "lambda x, y, a, b: (y - a - b * x).sum() ** 2", "not-squared"),
        ("rss", "lambda x, y, a, b: ((y - a - b * x) ** 2).mean()", "mean-for-sum"),
        ("rss", "lambda x, y, a, b: sm.OLS(y, sm.add_constant(x)).fit().ssr", "ignores-line"),
        ("r_squared", "lambda x, y, a, b: (y - a - b * x).var() / y.var()", "unexplained"),
    ],
)
def test_function_is_checked_on_unseen_data(student, computes, code, expected_label):
    result = check_function(student, computes, code)
    assert result.mistake == expected_label
    assert (result.outcome == "correct") == (expected_label is None)


def test_unimplemented_function_is_not_attempted(student):
    student.run("def f(x, y):\n    raise NotImplementedError()")
    assert student.check("function", "f", "slope").outcome == "not attempted"


@pytest.mark.parametrize(
    ("body", "expected_outcome"),
    [("x.corr(y)", "follow-through"), ("(y / x).mean()", "follow-through"), ("0", "mistake")],
)
def test_intercept_function_follows_through_from_slope_function(student, body, expected_outcome):
    student.run(f"find_slope = lambda x, y: {body}").check("function", "find_slope", "slope")
    result = check_function(
        student, "intercept", "lambda x, y: y.mean() - find_slope(x, y) * x.mean()"
    )
    assert result.outcome == expected_outcome


def test_r_squared_function_follows_through_from_rss_function(student):
    student.run("find_rss = lambda x, y, a, b: (y - a - b * x).abs().max()")
    student.check("function", "find_rss", "rss")
    code = "lambda x, y, a, b: 1 - find_rss(x, y, a, b) / ((y - y.mean()) ** 2).sum()"
    assert (
        "follows rightly from your own `find_rss`"
        in check_function(student, "r_squared", code).message
    )
    assert student.result == 1


def test_function_output_is_suppressed(student, capsys):
    noisy = "lambda x, y: print(1, file=__import__('sys').stderr) or x.cov(y) / x.var()"
    assert check_function(student, "slope", noisy).outcome == "correct"
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "answer", ["C", "c", " (c) ", "C.", "Option C", ["C"], "**C**", "c) A line, plus noise"]
)
def test_key_accepts_each_spelling_of_a_letter(student, answer):
    student.namespace["pick"] = answer
    assert student.check("key", "pick", "C", WHY_NOT).outcome == "correct"


def test_choice_shows_same_message_for_every_option(student):
    student.session.is_grading = False
    for letter in "ABCD":
        student.run(f"pick = '{letter}'").check("choice", "pick")
    assert len(student.shown) == 4
    assert len(set(student.shown)) == 1


@pytest.mark.parametrize(
    "code", ["'E'", "'AB'", "'ABCD'", "3", "['A', 'C']", "'a penguin'", "'A. or C.'"]
)
def test_choice_rejects_anything_but_one_listed_letter(student, code):
    assert student.run(f"pick = {code}").check("choice", "pick").mistake == "not-an-option"


def test_wrong_letter_is_explained_without_revealing_key(student):
    result = student.run("pick = 'a'").check("key", "pick", "C", WHY_NOT, lesson="05-r-squared")
    assert isinstance(student.result, CheckFailed)
    assert (result.mistake, result.value) == ("causal-wording", "A")
    assert result.message == (
        "`pick` is A, which is not right. It claims a {cause}.\nLesson to reread: 05-r-squared"
    )
    assert student.requests == [{"name": "pick", "expected": "letters"}]


@pytest.mark.parametrize(
    ("code", "expected_outcome"),
    [
        ("'AC'", "correct"),
        ("'c, a'", "correct"),
        ("'A and C'", "correct"),
        ("['C', 'a']", "correct"),
        ("{'A', 'C'}", "correct"),
        ("'A'", "mistake"),
        ("'ABC'", "mistake"),
        ("'ABCD'", "mistake"),
        ("[]", "not attempted"),
    ],
)
def test_key_with_several_requires_exact_set(student, code, expected_outcome):
    assert (
        student.run(f"pick = {code}").check("key", "pick", "AC", several=True).outcome
        == expected_outcome
    )


def test_key_without_several_accepts_any_listed_letter(student):
    results = [
        student.run(f"pick = '{pick}'").check("key", "pick", "AB") for pick in ("A", "B", "C", "AB")
    ]
    assert [result.outcome for result in results] == ["correct", "correct", "mistake", "malformed"]
