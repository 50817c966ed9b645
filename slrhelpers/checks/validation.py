"""Find errors in a lab's checks that its own solution would pass, for `slr release` to refuse."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from slrhelpers.checks.answer_ranges import compute_sample_answers
from slrhelpers.checks.catalogue.numeric import NUMERIC_PARSERS
from slrhelpers.checks.definition import DEFINITIONS, Check, build_check
from slrhelpers.checks.plan import Call
from slrhelpers.errors import UserError


def validate_plan(plan: Sequence[Call], data_directory: Path) -> Iterator[str]:
    """Yield a message for each error in the checks of `plan`."""
    numeric_names: set[str] = set()
    for check in (build_check(call) for call in plan if call.kind in DEFINITIONS):
        for name in sorted(set(check.input_names) - numeric_names):
            yield f"The working of `{check.name}` uses `{name}`. Check that number before it."
        if check.form in NUMERIC_PARSERS:
            numeric_names.add(check.name)
        with suppress(UserError):  # It is reported when the solution runs.
            if decimals := _find_required_decimals(check, data_directory):
                yield (
                    f"`{check.name}` rounds to zero at the stated decimals, so 0 would pass. "
                    f"Ask for {decimals}, in the question and in `decimals=`."
                )
        try:
            compute_sample_answers(check, plan, data_directory)
        except UserError as error:
            yield f"`{check.name}` can't be checked on every student's sample. {error}"


def _find_required_decimals(check: Check, data_directory: Path) -> int | None:
    if check.model_spec is None:
        return check.find_required_decimals(None)
    if check.model_spec.has_student_formula:
        return None
    return check.find_required_decimals(check.model_spec.load(data_directory))
