"""Properties that every template must have, over many seeds."""

import re
from collections import Counter
from functools import cache

import nbformat
import numpy as np
import pytest
from scipy import stats
from support.courses import REPOSITORY
from support.lessons import LESSON_NAMES, join_markdown, read_lesson
from support.quizzes import (
    ANSWERS_FROM_DISPLAY,
    ANSWERS_FROM_STATSMODELS,
    fit_with_statsmodels,
    parse_displayed_numbers,
)

from slrhelpers.quizzes.bank import TEMPLATES
from slrhelpers.quizzes.contexts import load_contexts
from slrhelpers.quizzes.formatting import format_answer
from slrhelpers.quizzes.question import ChoiceQuestion, Number, NumericQuestion
from slrhelpers.quizzes.variants import generate_variants, select_contexts

SEED_COUNT = 120
NUMERIC_NAMES = list(ANSWERS_FROM_DISPLAY)
CHOICE_NAMES = [name for name in TEMPLATES if name not in ANSWERS_FROM_DISPLAY]


@cache
def get_variants(name):
    """Return a variant for each seed. The seeds start from different contexts."""
    template = TEMPLATES[name]
    contexts = select_contexts(template)
    variants = []
    for seed in range(1, SEED_COUNT + 1):
        offset = seed % len(contexts)
        rotated = contexts[offset:] + contexts[:offset]
        variants += generate_variants(template, rotated, np.random.default_rng(seed), count=1)
    return variants


def get_questions(name):
    return [variant.question for variant in get_variants(name)]


def get_correct_text(question):
    return next(option.text for option in question.options if option.is_correct)


@pytest.mark.parametrize("name", NUMERIC_NAMES)
def test_answer_follows_from_displayed_numbers(name):
    for variant in get_variants(name):
        question = variant.question
        assert isinstance(question, NumericQuestion)
        expected = ANSWERS_FROM_DISPLAY[name](
            parse_displayed_numbers(variant), question.prompt, variant.sample
        )
        assert question.answer.value == pytest.approx(expected, rel=1e-9), question.prompt


@pytest.mark.parametrize("name", ANSWERS_FROM_STATSMODELS)
def test_answer_agrees_with_statsmodels_on_the_sample(name):
    for variant in get_variants(name)[:40]:
        question, sample = variant.question, variant.sample
        expected = ANSWERS_FROM_STATSMODELS[name](
            fit_with_statsmodels(sample), parse_displayed_numbers(variant), question.prompt, sample
        )
        assert question.answer.value == pytest.approx(expected, abs=question.answer.tolerance), (
            question.prompt
        )


@pytest.mark.parametrize("name", NUMERIC_NAMES)
def test_answer_rounded_as_asked_is_within_tolerance(name):
    for question in get_questions(name):
        rounded = float(f"{question.answer.value:.3g}")
        assert abs(rounded - question.answer.value) <= question.answer.tolerance


@pytest.mark.parametrize("name", NUMERIC_NAMES)
def test_no_mistake_is_within_tolerance_of_the_answer(name):
    for question in get_questions(name):
        assert question.mistakes
        for mistake in question.mistakes:
            distance = abs(mistake.value - question.answer.value)
            assert distance > question.answer.tolerance + mistake.tolerance


@pytest.mark.parametrize("name", NUMERIC_NAMES)
def test_worked_solution_ends_at_the_answer(name):
    for question in get_questions(name):
        numbers = re.findall(r"-?\d+(?:\.\d+)?", question.solution.replace("−", "-"))
        assert any(
            abs(float(number) - question.answer.value) <= question.answer.tolerance
            for number in numbers[-3:]
        ), question.solution


@pytest.mark.parametrize("name", CHOICE_NAMES)
def test_choice_has_one_correct_option_of_four_distinct_ones(name):
    for question in get_questions(name):
        assert isinstance(question, ChoiceQuestion)
        assert len({option.text for option in question.options}) == 4
        assert [option.is_correct for option in question.options].count(True) == 1
        assert all(option.feedback for option in question.options if not option.is_correct)


def test_position_does_not_reveal_the_correct_option():
    positions = Counter(
        index
        for name in CHOICE_NAMES
        for question in get_questions(name)
        for index, option in enumerate(question.options)
        if option.is_correct
    )
    shares = [positions[index] / positions.total() for index in range(4)]
    assert shares == pytest.approx([0.25] * 4, abs=0.04)


@pytest.mark.parametrize("name", CHOICE_NAMES)
@pytest.mark.parametrize("pick_length", [max, min])
def test_length_does_not_reveal_the_correct_option(name, pick_length):
    """Chance gives 25%. The limit allows for sampling noise, and for options of fixed length."""
    chances = []
    for question in get_questions(name):
        length = pick_length(len(option.text) for option in question.options)
        tied = [option.is_correct for option in question.options if len(option.text) == length]
        chances.append(np.mean(tied))
    assert np.mean(chances) < 0.45


@pytest.mark.parametrize("name", TEMPLATES)
def test_texts_have_no_code_placeholder_or_nan(name):
    for question in get_questions(name):
        feedback = getattr(question, "options", None) or question.mistakes
        texts = [
            question.prompt,
            question.hint,
            question.solution,
            *(item.feedback for item in feedback),
        ]
        assert not re.search(r"[{}~]|\bnan\b|\binf\b|np\.|\de[-+]\d|`(?!tidy`| )", "\n".join(texts))


def find_feedback(question, value):
    """Return the feedback on the mistake that gives `value`, or "" if none does."""
    matches = (each for each in question.mistakes if each.overlaps(Number(value)))
    return next((mistake.feedback for mistake in matches), "")


def test_correlation_divided_like_the_variable_is_a_named_mistake():
    for variant in get_variants("correlation-after-a-change"):
        if "divided" in variant.question.prompt:
            correlation, factor = parse_displayed_numbers(variant)
            assert "has no units" in find_feedback(variant.question, correlation / factor)


def test_either_tail_of_the_shuffles_is_a_named_mistake():
    for variant in get_variants("permutation-p-value"):
        _, shuffle_count, above, _, below, _ = parse_displayed_numbers(variant)
        for tail_count in (above, below):
            assert find_feedback(variant.question, (tail_count + 1) / (shuffle_count + 1))


def test_factor_that_ignores_or_multiplies_the_step_is_a_named_mistake():
    for variant in get_variants("slope-with-logged-response"):
        _, slope, step = parse_displayed_numbers(variant)
        if step != 1:
            assert find_feedback(variant.question, np.exp(slope))
            assert find_feedback(variant.question, step * np.exp(slope))


@pytest.mark.parametrize("name", CHOICE_NAMES)
def test_plot_shows_no_film_score_above_100(name):
    for question in get_questions(name):
        plot = question.plot
        if plot and "audience score" in plot.y_label.lower():
            marked_points = [point for point, _ in plot.marked_points]
            assert np.max([*zip(plot.x, plot.y, strict=True), *marked_points]) <= 100


def test_extrapolation_is_to_a_possible_film_score():
    for question in get_questions("extrapolation"):
        if "critics" in question.prompt:
            assert float(get_correct_text(question).split()[0]) <= 100


def test_shown_correlation_is_the_plotted_one():
    for question in get_questions("match-correlation"):
        expected = float(get_correct_text(question).removeprefix("r = ").replace("−", "-"))
        assert stats.pearsonr(question.plot.x, question.plot.y).statistic == pytest.approx(expected)


def test_added_point_changes_the_fit_as_the_answer_says():
    for question in get_questions("add-a-point"):
        plot = question.plot
        (x, y), _ = plot.marked_points[0]
        before = stats.linregress(plot.x, plot.y)
        after = stats.linregress(np.append(plot.x, x), np.append(plot.y, y))
        slope_change = abs(after.slope / before.slope - 1)
        answer = get_correct_text(question)
        assert slope_change < 0.01 if "hardly" in answer else slope_change > 0.3
        assert (after.rvalue**2 > before.rvalue**2) == answer.endswith("rises")


def test_residual_plot_diagnosis_agrees_with_formal_tests():
    for question in get_questions("diagnose-residual-plot"):
        x, residuals = question.plot.x, question.plot.y
        is_curved = stats.pearsonr((x - x.mean()) ** 2, residuals).pvalue < 1e-6
        is_fanning = stats.spearmanr(x, np.abs(residuals)).pvalue < 0.01
        answer = get_correct_text(question)
        assert is_curved == answer.startswith("Linearity")
        if answer.startswith(("Constant variance", "There is no sign")):
            assert is_fanning == answer.startswith("Constant variance")


def test_intervals_in_choices_agree_with_statsmodels():
    for variant in get_variants("interpret-interval")[:20]:
        low, high = fit_with_statsmodels(variant.sample).conf_int()[1]
        assert f"from {format_answer(low)} to {format_answer(high)}." in variant.question.prompt


def test_bank_has_enough_templates_reasoning_and_contexts():
    reasoning_count = sum(template.needs_reasoning for template in TEMPLATES.values())
    assert len(TEMPLATES) >= 30
    assert reasoning_count >= len(TEMPLATES) / 3
    assert len(load_contexts()) >= 10


@pytest.mark.parametrize("lesson", LESSON_NAMES[1:])
def test_lesson_has_a_template_for_each_goal_and_each_links_to_a_heading(lesson):
    notebook = read_lesson(lesson)
    goal_count = notebook.cells[0].source.count("\n- ")
    headings = re.findall(r"^#{2,3} (.+)", join_markdown(notebook), re.MULTILINE)
    sections = [template.section for template in TEMPLATES.values() if template.lesson == lesson]
    assert len(sections) >= goal_count
    assert set(sections) <= set(headings)


def test_no_context_pairs_the_columns_of_a_lab():
    sources = "\n".join(
        cell.source
        for path in REPOSITORY.glob("source/*/*.ipynb")
        for cell in nbformat.read(path, 4).cells
    )
    lab_pairs = {frozenset(pair) for pair in re.findall(r"(\w+)\)? ~ (?:\w+\()?(\w+)", sources)}
    assert frozenset(["body_mass_g", "island"]) in lab_pairs
    for context in load_contexts():
        assert context.is_simulated or {context.x.column, context.y.column} not in lab_pairs
