"""The `slr` command. Its modules use lazy imports, so that `--help` is quick."""

import atexit
import gc
import sys

import typer

from slrhelpers.cli import (
    adjust,
    collect,
    demo,
    due,
    export,
    grade,
    gradescope,
    handout,
    init,
    lab,
    mark,
    new,
    quiz,
    release,
    report,
    site,
    slides,
    status,
)
from slrhelpers.cli.output import error_console
from slrhelpers.errors import UserError

app = typer.Typer(
    help="Release, grade and report on regression labs. Run it in a course directory.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
# The names are the public interface. `--help` lists the commands in this order.
app.command("init")(init.run_init)
app.command("new")(new.run_new)
app.command("release")(release.run_release)
app.command("site")(site.run_site)
app.command("slides")(slides.run_slides)
app.command("handout")(handout.run_handout)
app.command("quiz")(quiz.run_quiz)
app.command("lab")(lab.run_lab)
app.command("collect")(collect.run_collect)
app.command("grade")(grade.run_grade)
app.command("mark")(mark.run_mark)
app.command("due")(due.run_due)
app.command("adjust", cls=adjust.AdjustCommand)(adjust.run_adjust)
app.command("export")(export.run_export)
app.command("status")(status.run_status)
app.command("report")(report.run_report)
app.command("gradescope")(gradescope.run_gradescope)
app.command("demo")(demo.run_demo)


def main() -> None:
    _reduce_interpreter_overhead()
    try:
        app()
    except (UserError, OSError) as error:
        error_console.print(str(error), style="red")
        sys.exit(1)


def _reduce_interpreter_overhead() -> None:
    """Shorten the import and teardown of nbgrader's libraries, which dominate a short command."""
    # jsonschema spends a second on this optional grammar for IRIs, which notebooks don't have.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
