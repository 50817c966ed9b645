"""Terminal output. Text from users is never interpreted as markup or as control sequences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, override

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
lazy from rich.progress import MofNCompleteColumn, Progress

from slrhelpers.course.terminal import escape_control_characters


class EscapingConsole(Console):
    """A console that escapes the control characters in every string, table cells included."""

    def __init__(self, stderr: bool = False) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=stderr)

    @override
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(escape_control_characters(text), **options)


console = EscapingConsole()
error_console = EscapingConsole(stderr=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print `rows` under the headings `columns`."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(_format_cell, row))
    console.print(table, soft_wrap=False)


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar, and yield a callback that takes the completed and total counts."""
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=error_console,
        transient=True,
        disable=not error_console.is_terminal,
    ) as progress_bar:
        task_id = progress_bar.add_task(description, total=None)

        def update_progress(completed_count: int, total_count: int) -> None:
            progress_bar.update(task_id, completed=completed_count, total=total_count)

        yield update_progress
