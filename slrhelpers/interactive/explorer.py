"""A figure as a notebook output: a script that animates it, and a static image as a fallback."""

import base64
import hashlib
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from slrhelpers.plots.style import BLUE, GREEN, RED

MAX_POINTS = 5_000
SCRIPT_DIRECTORY = files("slrhelpers.interactive") / "browser"
# The scripts are modules, so that a linter can follow their names. In a page they share one scope.
MODULE_SYNTAX = re.compile(r"^import [^;]+;\n|^export ", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Explorer:
    """A figure to drag. Leave one as the last line of a cell to show it.

    Where scripts can't run, as on GitHub, the page shows a still picture.
    """

    script: str  # the name of a file in browser/
    description: str
    inputs: dict[str, Any] = field(repr=False)  # the script's data
    draw: Callable[..., str] = field(repr=False)  # draws on an empty Figure, and returns a caption

    def figure(self, **settings: float) -> Figure:
        """Return the still picture, in its initial state or with the given `settings`."""
        figure = Figure(figsize=(8, 4.2), layout="constrained")
        figure.suptitle(self.draw(figure, **settings), fontsize="medium")
        return figure

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        figure = self.figure()
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=90)
        png = base64.b64encode(file.getvalue()).decode("ascii")
        alt = f"{self.description} {figure.get_suptitle()}"
        # JupyterLab shows an untrusted notebook's HTML without its scripts, so the HTML
        # holds the image too. GitHub ignores such HTML, and shows the PNG.
        image = (
            f'<img src="data:image/png;base64,{png}" alt="{escape(alt)}" style="max-width:100%">'
        )
        bundle = {"text/html": self._render_html(image), "image/png": png, "text/plain": alt}
        return bundle, {"image/png": {"alt": alt}}

    def _render_html(self, image: str) -> str:
        if len(self.inputs.get("x", ())) > MAX_POINTS:
            return (
                f"{image}<p>This is a still picture, because a figure can move at most "
                f"{MAX_POINTS:,} points. To move it, fit the model to a sample of the rows.</p>"
            )
        names = ("numbers", "plot", "explorer", self.script)
        code = MODULE_SYNTAX.sub("", "".join(_read_asset(f"{name}.js") for name in names))
        colours = f":host {{ --blue: {BLUE}; --red: {RED}; --green: {GREEN} }}"
        css = colours + _read_asset("explorer.css")
        # A page keeps a tag's first definition, which may be from an older saved notebook.
        tag = f"slr-{self.script}-{hashlib.sha256((code + css).encode()).hexdigest()[:6]}"
        inputs_json = json.dumps(self.inputs, default=np.ndarray.tolist, separators=(",", ":"))
        return (
            f'<{tag} class="slr-figure" data-description="{escape(self.description)}" '
            f'data-inputs="{escape(inputs_json)}">{image}'
            "<p>This is a still picture. To move it, run the notebook's cells down to here.</p>"
            f'</{tag}><script>(() => {{\n"use strict";\n{code}'
            f'defineElement("{tag}", {json.dumps(css)}, createFigure);\n}})();</script>'
        )


def _read_asset(name: str) -> str:
    return (SCRIPT_DIRECTORY / name).read_text(encoding="utf-8")
