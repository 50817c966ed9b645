"""Runs cells in the kernel, and keeps the student's cells from tampering with plain tests.

A test runs as an ordinary cell. The guards act only on what the student's cells have created or
changed. They cannot stop all code that shares the process: docs/grading.md lists what remains.
"""

import ast
import builtins
import linecache
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from slrhelpers.execution.outputs import make_error_output
from slrhelpers.execution.protocol import Output, RunTest
from slrhelpers.execution.worker.kernel import GradingKernel
from slrhelpers.execution.worker.lab_state import MISSING, LabState
from slrhelpers.execution.worker.patching import replace_attribute
from slrhelpers.execution.worker.wildcards import WildcardDetector

# The built-in names through which an instrumented test calls the guards.
OBSERVE_FUNCTION = "_slr_observe"
UNSHADOW_FUNCTION = "_slr_unshadow"


class GuardedKernel:
    def __init__(
        self, kernel: GradingKernel, lab_state: LabState, detector: WildcardDetector
    ) -> None:
        self._kernel = kernel
        self._shell = kernel.shell
        self._lab_state = lab_state
        self._detector = detector
        self._lab_globals: dict[str, Any] = {}  # what the lab's code has imported or defined
        self._shadows: dict[str, tuple[object, object]] = {}  # the student's value, and the lab's
        self._student_filenames: set[str] = set()
        setattr(builtins, OBSERVE_FUNCTION, detector.observe)
        setattr(builtins, UNSHADOW_FUNCTION, self._unshadow)

    async def run_student_cell(self, source: str) -> list[Output]:
        self._student_filenames.add(self._get_filename(source))
        self._detector.record_student_source(source)
        return await self._kernel.execute_cell(source)

    async def run_lab_cell(self, source: str, defined_names: Collection[str]) -> list[Output]:
        with self._run_as_lab(defined_names):
            return await self._kernel.execute_cell(source)

    async def run_test(self, request: RunTest) -> list[Output]:
        with (
            self._run_as_lab(request.defined_names),
            self._instrument_test(request),
            self._hide_test_source(request),
            # Unlike in nbgrader, a warning does not fail a test. Any other text on stderr does.
            replace_attribute(self._kernel.collector, "warning_stream_name", "stdout"),
        ):
            outputs = await self._kernel.execute_cell(request.source)
        if self._detector.probe_samples(self._is_lab_class):
            # It goes first, because nbgrader scores the first error or result that it finds.
            message = "This answer claims to equal every value."
            outputs.insert(0, make_error_output("AssertionError", message))
        self._kernel.collector.pop_outputs()  # whatever the probes printed
        return outputs

    @contextmanager
    def _run_as_lab(self, defined_names: Collection[str]) -> Iterator[None]:
        """Activate the lab's state, and record the definitions that its code makes."""
        namespace = self._shell.user_ns
        # References would keep alive an object that a test deletes in order to see it freed.
        previous_ids = {name: id(value) for name, value in namespace.items()}
        with self._lab_state.activate(self._is_student_function):
            yield
        for name, value in list(namespace.items()):
            is_rebound = previous_ids.get(name) != id(value)
            is_definition = name in defined_names or (is_rebound and callable(value))
            if is_definition and not self._is_student_function(value):
                self._lab_globals[name] = value
            elif is_rebound and not callable(value):
                self._lab_globals.pop(name, None)

    @contextmanager
    def _instrument_test(self, request: RunTest) -> Iterator[None]:
        shadowed_names = []
        for name in request.protected_names:
            lab_value = self._lab_globals.get(name, vars(builtins).get(name, MISSING))
            current_value = self._shell.user_ns.get(name, lab_value)
            if lab_value is not MISSING and current_value is not lab_value:
                self._shadows[name] = (current_value, lab_value)
                shadowed_names.append(name)
        transformer = _TestInstrumenter(request.answer_names, shadowed_names)
        self._shell.ast_transformers.append(transformer)
        try:
            yield
        finally:
            if transformer in self._shell.ast_transformers:
                self._shell.ast_transformers.remove(transformer)

    @contextmanager
    def _hide_test_source(self, request: RunTest) -> Iterator[None]:
        """Keep hidden tests out of `In`, `%history` and `%tb`, which a later cell could print."""
        if request.released_source == request.source:
            yield
            return
        history = self._shell.history_manager
        displayhook = self._shell.displayhook
        assert history is not None
        store_inputs = history.store_inputs

        def store_released_source(line_number: int, *_: object) -> None:
            store_inputs(line_number, request.released_source)

        def is_quiet() -> bool:
            """Look for a trailing semicolon in the test, and not in the history."""
            source = self._shell.transform_cell(request.source)
            return displayhook.semicolon_at_end_of_expression(source)

        with (
            replace_attribute(history, "store_inputs", store_released_source),
            replace_attribute(displayhook, "quiet", is_quiet),
        ):
            yield
        linecache.cache.pop(self._get_filename(request.source), None)
        for name in ("last_exc", "last_traceback", "last_type", "last_value"):
            vars(sys).pop(name, None)

    def _unshadow(self, name: str, value: object) -> object:
        """Return the lab's value of `name` if `value` is the student's, and else `value`."""
        student_value, lab_value = self._shadows[name]
        return lab_value if value is student_value else value

    def _get_filename(self, source: str) -> str:
        return self._shell.compile.get_code_name(source, source, 0)

    def _is_student_function(self, value: object) -> bool:
        return type(value) is FunctionType and value.__code__.co_filename in self._student_filenames

    def _is_lab_class(self, value_class: type) -> bool:
        return self._lab_globals.get(value_class.__name__) is value_class


class _TestInstrumenter(ast.NodeTransformer):
    """Passes each shadowed name through `_unshadow`, and each answer through `observe`.

    An answer is one of `answer_names`, or an attribute, an item or a call result of one.
    """

    def __init__(self, answer_names: Collection[str], shadowed_names: Collection[str]) -> None:
        self._answer_names = answer_names
        self._shadowed_names = shadowed_names

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern):  # a call is not valid in a pattern
            return node
        root = node
        while isinstance(root, ast.Call | ast.Attribute | ast.Subscript):
            root = root.func if isinstance(root, ast.Call) else root.value
        self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (is_read and isinstance(root, ast.Name) and isinstance(node, ast.expr)):
            return node
        if root.id in self._answer_names:
            return _wrap_in_call(OBSERVE_FUNCTION, node)
        if node is root and root.id in self._shadowed_names:
            return _wrap_in_call(UNSHADOW_FUNCTION, ast.Constant(root.id), node)
        return node


def _wrap_in_call(function_name: str, *arguments: ast.expr) -> ast.Call:
    call = ast.Call(ast.Name(function_name, ast.Load()), list(arguments), [])
    return ast.copy_location(call, arguments[-1])
