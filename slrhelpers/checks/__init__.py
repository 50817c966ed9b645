"""Checks that evaluate a student's answer and name the mistake in it.

A lab calls `check`, whose checks are defined in `catalogue`. One check takes these steps:

1. `serialize` converts the student's variable to JSON, in the student's process.
2. `parse` validates that untrusted JSON.
3. `comparators` compare the answer with the `reference` values and the known `mistakes`.
4. `evaluator` takes the student's previous answers into account, for follow-through.
5. `messages` words the result, and `runner` reports it as nbgrader expects.
"""

from slrhelpers.checks import check

__all__ = ["check"]
