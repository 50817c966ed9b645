"""Parse a formula for `fit` and the checks, independently of patsy and formulaic."""

import ast
import keyword
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from slrhelpers.errors import UserError, validate_choice

# The names that a formula may use without an import, besides the engines' I, C, Q and center.
FORMULA_FUNCTIONS = {"np": np} | {
    name: getattr(np, name) for name in ("log", "log10", "log2", "log1p", "exp", "sqrt")
}

_TOKEN = re.compile(
    r"""
      Q\(\s*(?P<quote>['"])(?P<quoted>.*?)(?P=quote)\s*\)
    | `(?P<backticked>.*?)`
    | '.*?' | ".*?"                                         # text, such as a baseline's name
    | (?<![\w.])(?P<name>[^\W\d]\w*+)(?!\s*(?:\(|=(?!=)))   # not a function or a keyword argument
    """,
    re.VERBOSE,
)


def split_formula(formula: str) -> tuple[str, str]:
    """Return the text of `formula` to the left and to the right of its ~."""
    parts = [side.strip() for side in formula.split("~", 1)] if isinstance(formula, str) else []
    if len(parts) != 2 or not all(parts):
        raise UserError(
            "Write the formula in quotes, as 'response ~ predictor', or give the name of a "
            "variable that holds it, without quotes."
        )
    return parts[0], parts[1]


def list_variables(formula: str) -> list[str]:
    """Return the names of the variables in `formula`, in order.

    >>> list_variables("np.log(mass) ~ Q('bill length') + C(island, Treatment(reference='Dream'))")
    ['np', 'mass', 'bill length', 'island']
    """
    names = (
        token["quoted"] or token["backticked"] or token["name"]
        for token in _TOKEN.finditer(formula)
        if not keyword.iskeyword(token[0])
    )
    return list(dict.fromkeys(filter(None, names)))


def list_columns(formula: str, data: pd.DataFrame) -> list[str]:
    return [name for name in list_variables(formula) if name in data.columns]


def is_declared_categorical(column: str, formula: str) -> bool:
    """Return whether `formula` wraps `column` in C()."""
    pattern = rf"""\bC\(\s*(Q\(['"]|`)?{re.escape(column)}(['"]\)|`)?\s*[,)]"""
    return re.search(pattern, formula) is not None


def format_term(term: str) -> str:
    """Return `term` for display, without quoting or the prefixes np. and I.

    >>> format_term("np.log(Q('bill length'))")
    'log(bill length)'
    """
    term = re.sub(r"""\bQ\((['"])(.*?)\1\)""", r"\2", term)
    return re.sub(r"\bnp\.|`|\bI(?=\()", "", term)


@dataclass(frozen=True)
class Term:
    """One side of a formula that has one predictor."""

    expression: str  # Python, in which each column is Q('name'); without any C() around it
    is_categorical: bool = False
    baseline: object = None  # the level that Treatment() names

    @classmethod
    def from_column(cls, column: str) -> "Term":
        return cls(f"Q({column!r})")

    @cached_property
    def columns(self) -> list[str]:
        quoted = (_get_quoted_name(node) for node in ast.walk(_parse_expression(self.expression)))
        return list(dict.fromkeys(name for name in quoted if name is not None))

    @property
    def column(self) -> str:
        return self.columns[0]

    @cached_property
    def is_untransformed(self) -> bool:
        return _get_quoted_name(_parse_expression(self.expression)) is not None

    @property
    def function(self) -> str | None:
        """The name of the outermost function, such as "log" for log(x + 1)."""
        if self.is_untransformed:
            return None
        return self.label.partition("(")[0] or None

    @cached_property
    def label(self) -> str:
        return self.column if self.is_untransformed else format_term(self.expression)

    @property
    def code(self) -> str:
        """The term in the syntax that `fit` accepts."""
        code = re.sub(r"Q\('(\w+)'\)", _unquote_identifier, self.expression)
        contrast = "" if self.baseline is None else f", Treatment({self.baseline!r})"
        return f"C({code}{contrast})" if self.is_categorical else code

    def rename_columns(self, names: dict[str, str]) -> "Term":
        """Return a copy in which each column that is a key of `names` is replaced by its value."""
        tree = _parse_expression(self.expression)
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and (name := _get_quoted_name(node)) in names:
                node.args = [ast.Constant(names[name])]
        return replace(self, expression=ast.unparse(tree))


def parse_formula(formula: str, columns: Iterable[str]) -> tuple[Term, Term]:
    """Return the response and the one predictor. `columns` need no quoting in `formula`.

    >>> terms = parse_formula("log(Body mass) ~ I(x / 1000)", ["Body mass", "x"])
    >>> [term.code for term in terms], [term.label for term in terms]
    (["log(Q('Body mass'))", 'I(x / 1000)'], ['log(Body mass)', '(x / 1000)'])
    """
    columns = list(columns)
    response, predictor = (_parse_term(side, columns) for side in split_formula(formula))
    if response.is_categorical:
        raise UserError("The response, left of the ~, must hold numbers. Remove its C().")
    return response, predictor


def _parse_term(side: str, columns: list[str]) -> Term:
    if column := _find_column(side, columns):
        return Term.from_column(column)
    categorical_call = re.fullmatch(r"C\((.+)\)", side)
    if categorical_call and (column := _find_column(categorical_call[1], columns)):
        return replace(Term.from_column(column), is_categorical=True)
    text = re.sub(r"^1\s*\+\s*|\s*\+\s*1$", "", _quote_columns(side, columns))
    if not re.search(r"\w\(|[-+*/:^~]", text):
        validate_choice(text, columns, "column")
    tree = _parse_expression(text)
    match tree:
        case ast.Call(ast.Name("C"), [variable, *contrast], keywords):
            expression = ast.unparse(_ColumnResolver(columns).visit(variable))
            term = Term(expression, True, _parse_baseline([*contrast, *keywords]))
        case ast.Call() | ast.Name():
            term = Term(ast.unparse(_ColumnResolver(columns).visit(tree)))
        case _:
            term = Term("None")
    if not term.columns:
        raise UserError(
            f"Can't read '{side}' as one variable. A check takes one predictor and an intercept. "
            "Put any arithmetic inside I(), as in I(x / 1000)."
        )
    return term


def _parse_expression(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        return ast.Constant(None)


def _get_quoted_name(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name("Q"), [ast.Constant(str(name))]):
            return name
    return None


def _is_identifier(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def _unquote_identifier(quoted: re.Match[str]) -> str:
    return quoted[1] if _is_identifier(quoted[1]) else quoted[0]


def _quote_columns(side: str, columns: list[str]) -> str:
    """Put Q() around each name in `side` that is in backticks, or is not a Python identifier."""
    names = [name for name in columns if not _is_identifier(name) and re.search(r"[^\W\d]", name)]
    names_pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"

    def quote_name(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return f"Q({name!r})" if name else match[0]  # A string literal is left unchanged.

    return re.sub(rf"""'.*?'|".*?"|`(.+?)`|(?<!\w)({names_pattern})(?!\w)""", quote_name, side)


class _ColumnResolver(ast.NodeTransformer):
    """Replaces each variable in an expression with Q('name'), where name is one of `columns`."""

    def __init__(self, columns: list[str]) -> None:
        self.columns = columns

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id == "np" and "np" not in self.columns:
            return node
        return self._resolve_column(node.id)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = _get_quoted_name(node)
        if name is not None:
            return self._resolve_column(name)
        if isinstance(node.func, ast.Attribute):
            node.func = self.visit(node.func)
        node.args = list(map(self.visit, node.args))
        return node

    def _resolve_column(self, name: str) -> ast.expr:
        column = _find_column(name, self.columns) or validate_choice(name, self.columns, "column")
        return _parse_expression(Term.from_column(column).expression)


def _find_column(name: str, columns: list[str]) -> str | None:
    """Return the column `name`, or the only one with the same words, ignoring their case."""
    if name in columns:
        return name
    matches = [column for column in columns if _split_words(column) == _split_words(name)]
    return matches[0] if len(matches) == 1 else None


def _split_words(name: str) -> list[str]:
    return name.strip("'#").casefold().replace("_", " ").split()


def _parse_baseline(contrast: list[ast.AST]) -> object:
    match contrast:
        case []:
            return None
        case [
            ast.Call(ast.Name("Treatment"), [ast.Constant(level)], [])
            | ast.Call(ast.Name("Treatment"), [], [ast.keyword(_, ast.Constant(level))])
        ]:
            return level
    raise UserError("A check takes groups as C(x), or as C(x, Treatment('baseline')).")
