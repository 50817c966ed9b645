"""A lab's checks as data, so that a check can find the questions before it."""

import ast
import base64
import zlib
from dataclasses import dataclass, field
from typing import Any

from slrhelpers.errors import UserError


@dataclass(frozen=True)
class Call:
    """One call of a check, such as `check.slope("b", "y ~ x", "data.csv")`."""

    kind: str
    arguments: dict[str, Any]  # by parameter name
    # The points of its cell, if the call alone decides that cell's score.
    points: float | None = field(default=None, compare=False)

    def __hash__(self) -> int:
        return hash(self.kind)


def make_sample_call(
    formula: object, data: object, size: object = None, seed: object = None
) -> Call:
    """Return the plan's entry for `check.sample`, which is the same for every student."""
    arguments = {"formula": formula, "data": data, "size": size}
    if seed is not None:  # Released notebooks hold entries with no such key.
        arguments["seed"] = seed
    return Call("sample", arguments)


def pack(value: object) -> str:
    """Encode the literal `value` as one word. This hides it from a glance, but is no encryption."""
    return base64.urlsafe_b64encode(zlib.compress(repr(value).encode(), 9)).decode()


def unpack(text: str) -> Any:
    """Decode the result of `pack`."""
    try:
        return ast.literal_eval(zlib.decompress(base64.urlsafe_b64decode(text)).decode())
    except (ValueError, TypeError, SyntaxError, zlib.error):
        raise UserError(
            "This line of the lab has been changed. Copy it again from a fresh copy of the lab."
        ) from None


def pack_plan(plan: list[Call]) -> str:
    """Encode `plan` for `check.start`. Released notebooks hold this format."""
    return pack([(call.kind, call.arguments, call.points) for call in plan])


def unpack_plan(text: str) -> list[Call]:
    """Decode the result of `pack_plan`."""
    return [Call(kind, arguments, points) for kind, arguments, points in unpack(text)]
