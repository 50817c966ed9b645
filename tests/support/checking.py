"""A student's namespace and session, with a JSON boundary between them as under the grader."""

import json
from pathlib import Path

import matplotlib.pyplot as plt

from slrhelpers.checks import check
from slrhelpers.checks.serialize.variables import serialize_variable
from slrhelpers.checks.session import CheckFailed, Session, use_session


def get_diagnosis(result):
    """Return the mistake's label in the CheckResult `result`, or else its outcome."""
    return result.mistake or result.outcome


class SimulatedStudent:
    """Runs `code` in a namespace that starts with `variables`, and runs checks against it."""

    def __init__(self, code="", *, data_directory=Path(), is_grading=True, **variables):
        self.namespace = dict(variables)
        self.shown = []
        self.requests = []
        self.session = Session(self._fetch, self.shown.append, data_directory, is_grading)
        self.run(code)

    def _fetch(self, request):
        self.requests.append(request)
        reply = serialize_variable(self.namespace, json.loads(json.dumps(request)))
        return json.loads(json.dumps(reply))

    def run(self, code):
        """Run one cell. As in a notebook, its figures are closed when it ends."""
        try:
            with use_session(self.session):
                exec(code, self.namespace)
        finally:
            plt.close("all")
        return self

    def check(self, kind, /, *arguments, **keywords):
        """Run one check and return its CheckResult.

        `self.result` is set to what nbgrader would see: the return value or the CheckFailed.
        """
        with use_session(self.session):
            try:
                self.result = getattr(check, kind)(*arguments, **keywords)
            except CheckFailed as failure:
                self.result = failure
        return self.session.results[-1]
