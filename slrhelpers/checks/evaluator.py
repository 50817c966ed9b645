"""Evaluate a check from the student's variables as they are now, whichever checks ran before.

An incorrect answer may follow from a previous one, so the previous answers are fetched again for
it. Students who give the same answer after the same previous answers share one cached evaluation.
"""

import hashlib
import pickle
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from slrhelpers.checks import diagnosis, samples
from slrhelpers.checks.comparison import (
    RECORDED,
    Comparison,
    InvalidAnswerError,
    Mistake,
    Outcome,
    PreviousAnswer,
    PreviousAnswerLookup,
    Quoted,
    report_follow_through,
    report_mistakes,
)
from slrhelpers.checks.data import RegressionData
from slrhelpers.checks.definition import DEFINITIONS, Check, ModelSpec, build_check
from slrhelpers.checks.fetching import fetch_answer, fetch_variable
from slrhelpers.checks.mistakes.wrong_data import list_row_mistakes
from slrhelpers.checks.parse import replies
from slrhelpers.checks.plan import Call
from slrhelpers.checks.session import Session
from slrhelpers.errors import UserError

MAX_CACHED_ROWS = 5_000  # The answers about larger tables would fill the memory.

NO_SAMPLE_ID = Mistake(
    "no-sample-id",
    "can't be checked until `{variable}` holds your id",
    "Type it in its cell, in quotes, and run the notebook again from there",
)
NO_FORMULA = Mistake(
    "no-formula",
    "can't be checked until `{variable}` holds a formula that its check accepts",
    "Fix `{variable}` first, and run the notebook again from there",
)


@dataclass(eq=False)
class Evaluation:
    """A check, the answer that it found, and how that compares."""

    check: Check
    comparison: Comparison = RECORDED
    data: Any = None  # the RegressionData that this student should have used, if the check has any
    sample_id: str | None = None
    answer: Any = None  # None if it could not be parsed
    uses_rows_outside_sample: bool = False
    # The previous evaluations that the comparison consulted, by their index in the plan.
    dependencies: dict[int, "Evaluation | None"] = field(default_factory=dict)

    @cached_property
    def student_models(self) -> list[RegressionData]:
        """The models that a later answer may have been read from, if this one is incorrect."""
        models = [self.comparison.wrong_formula] if self.comparison.wrong_formula else []
        with suppress(InvalidAnswerError):
            models += self.check.build_student_models(self.answer, self.data)
        return models

    @property
    def answer_summary(self) -> float | str | None:
        return None if self.answer is None else self.check.summarize_answer(self.answer)

    @property
    def fingerprint(self) -> object:
        """A value that changes with the outcome, the answer, or the answers that it came from."""
        return (
            self.comparison.outcome,
            self.answer_summary,
            self.comparison.wrong_rows_origin,
            self.comparison.details.get("previous_names"),
        )


@lru_cache(maxsize=256)
def get_cached_evaluations(key: object) -> deque[Evaluation]:
    """Return the latest evaluations of one answer to one check, which differ in dependencies."""
    return deque(maxlen=8)


class CheckEvaluator:
    """Evaluates checks at one moment. It caches answers, so don't keep it while a cell runs."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._evaluations: dict[int, Evaluation] = {}  # by index in the plan

    def evaluate(self, call: Call) -> Evaluation:
        plan = self.session.plan
        plan_index = plan.index(call) if call in plan else len(plan)
        with np.errstate(all="ignore"):
            return self._evaluate(call, plan_index)

    def _evaluate(self, call: Call, plan_index: int) -> Evaluation:
        session = self.session
        evaluation = Evaluation(build_check(call))
        try:
            if model_spec := evaluation.check.model_spec:
                evaluation.data, evaluation.sample_id = self._load_data(model_spec, plan_index)
            reply, cell_error = fetch_answer(session, evaluation.check, evaluation.data)
        except InvalidAnswerError as error:
            return replace(evaluation, comparison=error.comparison)
        if evaluation.data is None or len(evaluation.data.table) > MAX_CACHED_ROWS:
            self._parse_and_compare(evaluation, reply, cell_error, plan_index)
            return evaluation

        cache_key = (
            call,
            tuple(session.plan[:plan_index]),
            session.reveals_verdicts,
            evaluation.data,
            evaluation.sample_id,
            hashlib.sha256(pickle.dumps(reply)).digest(),
        )
        cached_evaluations = get_cached_evaluations(cache_key)
        for cached in cached_evaluations.copy():  # Other threads append to it.
            dependencies = cached.dependencies.items()
            if all(self._try_planned(index) is previous for index, previous in dependencies):
                return cached
        self._parse_and_compare(evaluation, reply, cell_error, plan_index)
        cached_evaluations.appendleft(evaluation)
        return evaluation

    def _evaluate_planned(self, plan_index: int) -> Evaluation:
        if plan_index not in self._evaluations:
            call = self.session.plan[plan_index]
            self._evaluations[plan_index] = self._evaluate(call, plan_index)
        return self._evaluations[plan_index]

    def _try_planned(self, plan_index: int) -> Evaluation | None:
        with suppress(UserError):  # An error in another check is reported when that check runs.
            return self._evaluate_planned(plan_index)
        return None

    def _load_data(
        self, model_spec: ModelSpec, plan_index: int
    ) -> tuple[RegressionData, str | None]:
        """Return the data that this student should have used, and the id of their sample."""
        session = self.session
        if model_spec.has_student_formula:
            model_spec = replace(model_spec, formula=self._fetch_formula(model_spec, plan_index))
        data = model_spec.load(session.data_directory)
        if model_spec.sample is None:
            return data, None
        try:
            reply = fetch_variable(session, model_spec.sample, expected="text")
            sample_id = replies.parse_sample_id(reply)
        except InvalidAnswerError:
            raise InvalidAnswerError(
                NO_SAMPLE_ID, Outcome.NOT_ATTEMPTED, variable=model_spec.sample
            ) from None
        sample = samples.load_sample(model_spec, sample_id, session.plan, session.data_directory)
        return sample, sample_id

    def _fetch_formula(self, model_spec: ModelSpec, plan_index: int) -> str:
        """Return the student's own formula, which only its `check.formula` may supply."""
        formula_index = model_spec.find_formula_check(self.session.plan[:plan_index])
        formula = self._evaluate_planned(formula_index).answer
        if formula is None:
            raise InvalidAnswerError(NO_FORMULA, Outcome.NOT_ATTEMPTED, variable=model_spec.formula)
        return formula

    def _parse_and_compare(
        self, evaluation: Evaluation, reply: Any, cell_error: str | None, plan_index: int
    ) -> None:
        """Set the answer and the comparison of `evaluation`."""
        try:
            evaluation.answer = evaluation.check.parse(reply, evaluation.data)
            if self.session.reveals_verdicts:
                evaluation.comparison = self._compare(evaluation, plan_index)
                _detect_rows_outside_sample(evaluation)
        except InvalidAnswerError as error:
            evaluation.comparison = error.comparison
            evaluation.answer = None
        comparison = evaluation.comparison
        if cell_error and comparison.outcome not in (Outcome.CORRECT, Outcome.RECORDED):
            details = {**comparison.details, "cell_error": Quoted(cell_error)}
            evaluation.comparison = replace(comparison, details=details)

    def _compare(self, evaluation: Evaluation, plan_index: int) -> Comparison:
        """Compare on the correct data, and then on what the previous answers may have led to."""
        check, data = evaluation.check, evaluation.data

        def compare_on(candidate: RegressionData) -> Comparison:
            lookup = self._make_lookup(evaluation, plan_index, is_correct_data=candidate is data)
            return check.compare(evaluation.answer, candidate, lookup)

        direct = compare_on(data)
        if data is None or direct.outcome is Outcome.CORRECT:
            return direct

        # A plot is slow to serialize, and matters only if it was penalized for these rows or units.
        needs_plots = bool(direct.power_of_ten) or any(
            compare_on(other_rows).outcome is Outcome.CORRECT
            for _, other_rows in list_row_mistakes(data)
        )

        def is_needed(other: Check) -> bool:
            # A scatter plot's points may show dropped rows that no known mistake explains.
            return needs_plots or other.form != "plot" or other.list_point_sets is not None

        previous_evaluations = self._evaluate_previous(evaluation, plan_index, is_needed)
        indirect = []
        for previous in previous_evaluations:
            indirect += _compare_on_previous_work(evaluation, previous, compare_on)
        for previous in previous_evaluations:
            if direct.power_of_ten and previous.comparison.power_of_ten == direct.power_of_ten:
                follow_through = report_follow_through(previous.check.name)
                indirect.append(replace(follow_through, power_of_ten=direct.power_of_ten))

        # A tie goes to the first. Follow-through should name the earliest mistake, which is the
        # model and not the slope that was read from it.
        if direct.outcome is Outcome.FOLLOW_THROUGH:
            best = min([*indirect, direct], key=Comparison.get_sort_key)
        else:
            best = min([direct, *indirect], key=Comparison.get_sort_key)
        if best.outcome in (Outcome.MISTAKE, Outcome.WRONG) and best.wrong_rows is None:
            return diagnosis.diagnose_wrong_data(best, check, evaluation.answer, data)
        return best

    def _evaluate_previous(
        self, evaluation: Evaluation, plan_index: int, predicate: Callable[[Check], bool]
    ) -> list[Evaluation]:
        """Evaluate the related checks before `plan_index` that satisfy `predicate`, in order."""
        previous_evaluations = []
        for index, call in enumerate(self.session.plan[:plan_index]):
            if call.kind not in DEFINITIONS or not _is_related(call, evaluation.check):
                continue
            with suppress(UserError):
                check = build_check(call)
                # A previous answer of the same name has been overwritten by this one.
                if check.name != evaluation.check.name and predicate(check):
                    previous = evaluation.dependencies.setdefault(index, self._try_planned(index))
                    if previous:
                        previous_evaluations.append(previous)
        return previous_evaluations

    def _make_lookup(
        self, evaluation: Evaluation, plan_index: int, is_correct_data: bool
    ) -> PreviousAnswerLookup:
        def find_by_quantity(quantity: str) -> PreviousAnswer | None:
            candidates = self._evaluate_previous(
                evaluation, plan_index, lambda other: other.quantity == quantity
            )
            for previous in reversed(candidates):
                if previous.answer is None or not _has_same_model(previous, evaluation):
                    continue
                if previous.check.at not in (None, evaluation.check.at):
                    continue
                if is_correct_data and previous.comparison.wrong_rows_origin:
                    return None  # An answer for the wrong rows is an input only on those rows.
                return PreviousAnswer(previous.check.name, previous.answer, previous.comparison)
            return None

        def find_by_name(name: str) -> PreviousAnswer | None:
            candidates = self._evaluate_previous(
                evaluation, plan_index, lambda other: other.name == name
            )
            if not candidates:
                return None
            return PreviousAnswer(name, candidates[-1].answer, candidates[-1].comparison)

        return find_by_name if evaluation.check.input_names else find_by_quantity


def _compare_on_previous_work(
    evaluation: Evaluation,
    previous: Evaluation,
    compare_on: Callable[[RegressionData], Comparison],
) -> list[Comparison]:
    """Compare the answer on the wrong rows and the wrong models that `previous` used."""
    follow_through = report_follow_through(previous.check.name)
    comparisons = []
    if wrong_rows := _apply_wrong_rows(previous, evaluation.data):
        # Wrong rows are penalized only once, unless they avoid the personal sample.
        comparison = compare_on(wrong_rows)
        is_outside_sample = diagnosis.has_rows_outside_sample(wrong_rows, evaluation.data)
        if is_outside_sample and comparison.outcome is Outcome.CORRECT:
            comparison = follow_through
        comparisons.append(replace(comparison, wrong_rows_origin=previous.check.name))
    if previous.comparison.is_incorrect and _has_same_model(previous, evaluation):
        for student_model in previous.student_models:
            comparison = compare_on(student_model)
            if comparison.outcome in (Outcome.CORRECT, Outcome.FOLLOW_THROUGH):
                comparison = follow_through
            comparisons.append(comparison)
    return comparisons


def _detect_rows_outside_sample(evaluation: Evaluation) -> None:
    """Flag an incorrect answer that used rows outside the sample, and explain it if need be."""
    comparison, data = evaluation.comparison, evaluation.data
    if evaluation.sample_id is None or not comparison.is_incorrect:
        return
    if comparison.wrong_rows:
        is_outside = diagnosis.has_rows_outside_sample(comparison.wrong_rows, data)
    else:
        models = evaluation.student_models
        is_outside = any(diagnosis.has_points_outside_sample(model, data) for model in models)
        if is_outside and comparison.is_unexplained:
            evaluation.comparison = report_mistakes(diagnosis.OUTSIDE_SAMPLE)
    evaluation.uses_rows_outside_sample = is_outside


def _is_related(call: Call, check: Check) -> bool:
    """Whether `check` names the answer of `call` as an input, or else uses the same data."""
    if check.input_names:
        return call.arguments["name"] in check.input_names
    source = (call.arguments.get("data"), call.arguments.get("sample"))
    if check.model_spec is None:
        return source == (None, None)
    return source == (check.model_spec.data, check.model_spec.sample)


def _has_same_model(first: Evaluation, second: Evaluation) -> bool:
    def identify_model(data: RegressionData | None) -> object:
        return data and (data.response.label, data.predictor.label, bool(data.levels), data.where)

    return identify_model(first.data) == identify_model(second.data)


@lru_cache(maxsize=64)
def _apply_wrong_rows(previous: Evaluation, data: RegressionData) -> RegressionData | None:
    """Return the model of `data` on the wrong rows that `previous` was penalized for, if any."""
    wrong_rows = previous.comparison.wrong_rows
    if wrong_rows is None or previous.data.where not in (None, data.where):
        return None
    where = wrong_rows.where if previous.data.where else data.where
    on_wrong_rows = replace(data.with_table(wrong_rows.table), where=where)
    return on_wrong_rows if on_wrong_rows.can_be_fitted else None
