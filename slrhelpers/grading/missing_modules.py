"""Decides whether a module that the grading machine lacks could have cost a student points."""

import ast
import re
from collections.abc import Sequence

from slrhelpers.course.constants import find_defined_names, parse_cell
from slrhelpers.grading.plans import Step


def has_saved_import_error(steps: Sequence[Step], module_name: str) -> bool:
    """Return whether the submitted notebook shows that the student lacked the module too."""
    pattern = re.compile(rf"(?<![\w.]){re.escape(module_name)}(?![\w.]\w)")
    return any(
        output.get("ename") in ("ModuleNotFoundError", "ImportError")
        and pattern.search(output["evalue"])
        for step in steps
        for output in step.parse_saved_outputs()
    )


def can_affect_later_steps(steps: Sequence[Step], step_index: int, module_name: str) -> bool:
    """Return whether failing to import `module_name` at `step_index` can change a later result.

    It cannot if the error skipped only imports, and no later step mentions what they define.
    """
    statements = parse_cell(steps[step_index].source).body
    for index, statement in enumerate(statements):
        if re.search(rf"\b{re.escape(module_name)}\b", ast.unparse(statement)):
            skipped_statements = statements[index:]
            break
    else:
        return True
    if not all(isinstance(node, ast.Import | ast.ImportFrom) for node in skipped_statements):
        return True
    names = find_defined_names(ast.Module(skipped_statements, []))
    later_steps = steps[step_index + 1 :]
    if "*" in names or (later_steps and later_steps[0].is_continuation):
        return True
    # A function that an earlier cell defines may also use these names.
    other_steps = [*steps[:step_index], *later_steps]
    other_code = [ast.unparse(node) for node in statements[:index]]
    other_code += [step.source for step in other_steps]
    return not names.isdisjoint(re.findall(r"\w+", "\n".join(other_code)))
