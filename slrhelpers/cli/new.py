"""The `slr new` command."""

from pathlib import Path
from typing import Annotated

import typer

lazy from slrhelpers.authoring.new import Outline, create_lab
lazy from slrhelpers.course.course import Course


def run_new(
    lab: Annotated[str, typer.Argument(help="A name for the lab, such as lab-06-cars.")],
    data: Annotated[Path, typer.Option(help="A CSV file or a spreadsheet.", metavar="FILE")],
    formula: Annotated[
        str, typer.Option(help='The model, as "response ~ predictor". Either may be in log().')
    ],
    story: Annotated[str, typer.Option(help="A sentence or two that open the lab.")] = "",
    y_units: Annotated[str, typer.Option(help="The response's units, such as grams.")] = "",
    x_units: Annotated[str, typer.Option(help="The predictor's units.")] = "",
    parts: Annotated[
        str, typer.Option(help="Any of basics, diagnostics and inference, with commas.")
    ] = "basics,diagnostics",
    assessed: Annotated[
        bool, typer.Option("--assessed", help="Give each student a sample, and no verdicts.")
    ] = False,
    tab: Annotated[
        str | None, typer.Option(help="A workbook's tab. By default, the first with the columns.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Give students this column too. May be repeated."),
    ] = None,
) -> None:
    """Write a complete lab for your own data."""
    outline = Outline(parts.split(","), story, assessed)
    notebook_path, messages = create_lab(
        Course.open().root,
        lab,
        data,
        formula,
        outline,
        tab=tab,
        y_units=y_units,
        x_units=x_units,
        keep=keep or [],
    )
    typer.echo("\n".join(messages))
    typer.echo(f"Wrote {notebook_path}. Read it in `slr lab`, then: slr release {lab}")
