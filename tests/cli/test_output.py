"""Text from users reaches the terminal as text."""

import pytest

from slrhelpers.cli.common import print_list
from slrhelpers.cli.output import error_console, print_table


@pytest.mark.parametrize(
    "print_text",
    [
        lambda text: print_list("Files", [text]),
        lambda text: print_table(["File"], [[text]]),
        error_console.print,
    ],
    ids=["list", "table", "error"],
)
@pytest.mark.parametrize(
    ("filename", "expected_text"),
    [
        ("\x1b[2Jnotes.txt", r"\x1b[2Jnotes.txt"),
        ("\x9b2J\rnotes.txt", r"\x9b2J\rnotes.txt"),
        ("notes\u202etxt.exe", r"notes\u202etxt.exe"),
        ("caf\udce9.txt", r"caf\udce9.txt"),
        ("[red]Zoë :smile: 李.txt", "[red]Zoë :smile: 李.txt"),
    ],
    ids=["escape", "c1", "bidirectional", "not utf-8", "ordinary"],
)
def test_filename_is_printed_as_text(capsys, print_text, filename, expected_text):
    print_text(filename)
    assert expected_text in "".join(capsys.readouterr())
