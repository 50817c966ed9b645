"""Splitting a cell into top-level statements. Each belongs either to the lab or to the student."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from slrhelpers.course.constants import (
    DEFINITION_NODES,
    find_assigned_names,
    parse_cell,
    transform_cell,
)

IMPORT_NODES = (ast.Import, ast.ImportFrom)
MAX_CELL_CHARACTERS = 2_000_000  # a longer cell is treated as one statement
ASSERTION = re.compile(r"assert|[\w.]*\bassert\w*\(|check\.(?!start\(|summary\()\w+\(")
CHECK_CALL = re.compile(r"check\.(?:(start\(|summary\()|\w+\(('\w+'))")
LEADING_BLANK_LINES = re.compile(r"\A\s*\n")

# Parsing a student's code can raise SyntaxWarning, which is of no use to staff.
warnings.filterwarnings("ignore", module="<cell>")


@dataclass(frozen=True)
class Statement:
    text: str  # as it was written, with the comments above it
    code: str  # normalized by ast.unparse
    bound_names: frozenset[str] = frozenset()  # the names that it assigns or defines
    subject: str | None = None  # identifies a check call, whether or not the call is redacted

    @property
    def is_assertion(self) -> bool:
        return bool(ASSERTION.match(self.code))


@lru_cache(maxsize=1024)
def split_statements(source: str) -> tuple[Statement, ...]:
    """Return the top-level statements of `source`.

    Statements that share a line count as one. So does a whole cell that cannot be parsed.
    """
    source = LEADING_BLANK_LINES.sub("", source.rstrip())
    try:
        nodes = _parse_preserving_lines(source)
        return _build_statements(source.split("\n"), nodes)
    except SyntaxError, ValueError, IndexError, RuntimeError, MemoryError:
        return (Statement(source, source),)


def _parse_preserving_lines(source: str) -> list[ast.stmt]:
    """Parse `source`. Raise ValueError if the nodes' line numbers would not apply to it."""
    if len(source) > MAX_CELL_CHARACTERS:
        raise ValueError("the cell is longer than MAX_CELL_CHARACTERS")
    if "\r" in source:
        raise ValueError("the parser counts a carriage return as a line break")
    try:
        return ast.parse(source, "<cell>").body
    except SyntaxError:  # IPython's transformer is slow, so it runs only when it is needed
        python_source = transform_cell(source)
    if python_source.count("\n") != source.count("\n") + 1:
        raise ValueError("a magic spans several lines")
    return ast.parse(python_source, "<cell>").body


def _build_statements(lines: list[str], nodes: list[ast.stmt]) -> tuple[Statement, ...]:
    groups: list[list[ast.stmt]] = []
    for node in nodes:
        if groups and node.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(node)
        else:
            groups.append([node])

    statements = []
    start_line: int | None = 0
    for group in groups:
        # The last statement also takes the comments below it.
        end_line = None if group is groups[-1] else group[-1].end_lineno
        statements.append(_build_statement("\n".join(lines[start_line:end_line]), group))
        start_line = end_line
    return tuple(statements)


def _build_statement(text: str, nodes: list[ast.stmt]) -> Statement:
    tree = ast.Module(nodes, [])
    code = ast.unparse(tree)
    if len(nodes) > 1:
        # The line may mix the lab's code with the student's. The parentheses keep it from
        # matching any of the lab's statements, or ASSERTION.
        return Statement(text, f"({code})")
    (node,) = nodes
    bound_names = {node.name} if isinstance(node, DEFINITION_NODES) else find_assigned_names(tree)
    check_call = CHECK_CALL.match(code)
    subject = (check_call[1] or check_call[2]) if check_call else None
    return Statement(text, code, frozenset(bound_names), subject)


@lru_cache(maxsize=256)
def extract_definitions(source: str) -> str:
    """Return only the imports, functions and classes of `source`."""
    return "\n".join(
        ast.unparse(node)
        for node in parse_cell(source).body
        if isinstance(node, DEFINITION_NODES + IMPORT_NODES)
    )
