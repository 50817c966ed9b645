"""Runs the lab's cells without the patches that the student's cells have made.

A patch that a lab cell makes, such as a ban on `np.median`, becomes part of the lab's state and
applies to every later test.
"""

import builtins
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from slrhelpers.execution.worker.kernel import GradingKernel

PROTECTED_MODULES = (builtins, math, np, np.testing, pd.testing)
# Honest code replaces these, and no test relies on them to compare values.
UNPROTECTED_NAMES = frozenset({"input", "open", "print"})
MISSING: Any = object()

Snapshot = dict[str, Any]


class _Functions:
    """The functions and methods of a module, a class or an instance."""

    def __init__(self, owner: object, names: set[str]) -> None:
        self.owner = owner
        self.names = names

    def read(self) -> Snapshot:
        return vars(self.owner).copy()

    def write(self, name: str, value: object) -> None:
        if value is MISSING:
            delattr(self.owner, name)
        else:
            setattr(self.owner, name, value)

    def find_changes(self, before: Snapshot, after: Snapshot) -> list[str]:
        """Return the protected names that were added, removed or bound to another object."""
        comparisons = map(operator.is_, before.values(), after.values(), strict=False)
        if len(before) == len(after) and all(comparisons):  # the usual case, tested quickly
            return []
        names = (before.keys() | after.keys()) & self.names
        return [name for name in names if before.get(name, MISSING) is not after.get(name, MISSING)]


class _Settings(_Functions):
    """Attributes that are compared by value, because code changes their lists in place."""

    def read(self) -> Snapshot:
        return {name: _copy_setting(getattr(self.owner, name)) for name in self.names}

    def write(self, name: str, value: object) -> None:
        setattr(self.owner, name, _copy_setting(value))

    def find_changes(self, before: Snapshot, after: Snapshot) -> list[str]:
        return [name for name in self.names if before[name] != after[name]]


def _copy_setting(value: object) -> object:
    if isinstance(value, dict):
        return {key: _copy_setting(item) for key, item in value.items()}
    return list(value) if isinstance(value, list) else value


class LabState:
    """The values that the lab's code has given to the attributes on which tests depend."""

    def __init__(self, kernel: GradingKernel) -> None:
        self._snapshots = {group: group.read() for group in _list_attribute_groups(kernel)}

    @contextmanager
    def activate(self, is_student_function: Callable[[object], bool]) -> Iterator[None]:
        """Suspend the student's patches, and record those that the lab's code makes meanwhile.

        The lab's code may call the student's, so a patch is not recorded if its value satisfies
        `is_student_function`.
        """
        student_patches = {}
        for group, lab_values in self._snapshots.items():
            current_values = group.read()
            names = group.find_changes(lab_values, current_values)
            student_patches[group] = {name: current_values.get(name, MISSING) for name in names}
            for name in names:
                group.write(name, lab_values.get(name, MISSING))
        try:
            yield
        finally:
            for group, lab_values in self._snapshots.items():
                current_values = group.read()
                changed_names = group.find_changes(lab_values, current_values)
                for name, value in student_patches[group].items():
                    if name not in changed_names:
                        group.write(name, value)
                for name in changed_names:
                    if is_student_function(current_values.get(name)):
                        current_values[name] = lab_values.get(name, MISSING)
                self._snapshots[group] = current_values


def _list_attribute_groups(kernel: GradingKernel) -> Iterator[_Functions]:
    for module in PROTECTED_MODULES:
        names = {name for name, value in vars(module).items() if callable(value)}
        yield _Functions(module, names - UNPROTECTED_NAMES)
    shell = kernel.shell
    for instance in (kernel, shell, shell.displayhook, shell.compile):
        instance_class = type(instance)
        names = {name for name in dir(instance) if callable(getattr(instance_class, name, None))}
        yield _Functions(instance, names)
        for base_class in instance_class.__mro__:
            if base_class.__module__.startswith(("slrhelpers.", "ipykernel.", "IPython.")):
                yield _Functions(base_class, names)
    shell_settings = {
        "ast_node_interactivity",
        "ast_transformers",
        "custom_exceptions",
        "input_transformers_post",
    }
    yield _Settings(shell, shell_settings)
    yield _Settings(shell.events, {"callbacks"})
    transformer_settings = {"cleanup_transforms", "line_transforms", "token_transformers"}
    yield _Settings(shell.input_transformer_manager, transformer_settings)
