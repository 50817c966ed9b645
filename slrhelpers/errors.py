"""The exception for errors that the user can fix, and helpers that format its messages."""

import textwrap
from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Invalid input. The message names the cause and the next step, so it needs no traceback."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython displays instead of a traceback."""
        return [wrap_message(str(self))]


def wrap_message(message: str) -> str:
    """Wrap each line of `message`, since JupyterLab breaks long lines in the middle of a word."""
    lines = message.splitlines()
    return "\n".join(textwrap.fill(line, 76, break_on_hyphens=False) for line in lines)


def format_choices(values: Iterable[object], limit: int = 12) -> str:
    """Return the first `limit` of `values`, quoted, followed by the count of the others."""
    quoted = [f"'{value}'" for value in values]
    remainder = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + remainder


def suggest_name(unknown_name: object, choices: Iterable[object]) -> str:
    """Return a sentence that suggests the choice closest to `unknown_name`, or lists `choices`.

    >>> suggest_name("Flipper_length", ["body_mass_g", "flipper_length_mm"])
    "Did you mean 'flipper_length_mm'?"
    """
    choices_by_key = {str(choice).lower(): choice for choice in choices}
    if not choices_by_key:
        return "There is none yet."
    unknown_key = str(unknown_name).lower()
    matches = get_close_matches(unknown_key, choices_by_key, n=1)
    matches += [key for key in choices_by_key if key.startswith(unknown_key)]
    if matches:
        return f"Did you mean {choices_by_key[matches[0]]!r}?"
    return f"Choose from {format_choices(choices_by_key.values(), 30)}."


def validate_choice(name: str, choices: Iterable[str], kind: str) -> str:
    """Return `name` if it is in `choices`. Otherwise raise `UserError`, calling it a `kind`."""
    choices = list(choices)
    if name not in choices:
        raise UserError(f"No {kind} '{name}'. {suggest_name(name, choices)}")
    return name
