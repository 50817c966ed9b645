"""Making text from users, such as a submitted file's name, safe to print."""

import re

UNSAFE_CHARACTER = re.compile(
    r"""[\x00-\x08\x0b-\x1f\x7f-\x9f]  # control characters, except tab and newline
    | [\u202a-\u202e\u2066-\u2069]     # bidirectional overrides, which reorder the line
    | [\ud800-\udfff]                  # the bytes of a file name that are not UTF-8
    """,
    re.VERBOSE,
)


def escape_control_characters(text: str) -> str:
    """Return `text` with each character that a terminal would act on as a backslash escape."""
    return UNSAFE_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
