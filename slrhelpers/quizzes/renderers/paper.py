"""Pages to print: one for each version, and the marker's key."""

from markupsafe import Markup

from slrhelpers.quizzes.plot import read_plot_style
from slrhelpers.quizzes.quiz import Quiz
from slrhelpers.quizzes.renderers.common import TEMPLATE_DIRECTORY, render_quiz_template

KEY_FILENAME = "key.html"


def render_versions(quiz: Quiz) -> dict[str, bytes]:
    return {
        f"version-{letter}.html": render_quiz_template(
            "version.html", quiz, letter=letter, variants=variants, style=_read_style()
        )
        for letter, variants in quiz.versions.items()
    }


def render_key(quiz: Quiz) -> dict[str, bytes]:
    return {KEY_FILENAME: render_quiz_template("key.html", quiz, style=_read_style())}


def _read_style() -> Markup:
    return Markup((TEMPLATE_DIRECTORY / "paper.css").read_text("utf-8")) + read_plot_style()
