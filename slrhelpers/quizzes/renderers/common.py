"""What the renderers' templates share."""

from pathlib import Path

import numpy as np
from markupsafe import Markup

from slrhelpers.quizzes.formatting import (
    format_answer,
    format_number,
    render_inline_markdown,
    render_markdown,
)
from slrhelpers.quizzes.question import ChoiceQuestion, Question
from slrhelpers.quizzes.quiz import Quiz
from slrhelpers.reports.templates import render_template

TEMPLATE_DIRECTORY = Path(__file__).parent


def render_quiz_template(filename: str, quiz: Quiz, **context: object) -> bytes:
    text = render_template(
        TEMPLATE_DIRECTORY / filename,
        quiz=quiz,
        title=quiz.settings.title,
        markdown=render_markdown,
        inline_markdown=render_inline_markdown,
        format_answer=format_answer,
        format_number=format_number,
        format_decimal=format_decimal,
        is_choice=lambda question: isinstance(question, ChoiceQuestion),
        **context,
    )
    return text.encode()


def format_decimal(value: float) -> str:
    """Format `value` for an LMS to parse, with an ASCII minus sign and no exponent."""
    return np.format_float_positional(value, precision=10, fractional=False, trim="-")


def get_image_filename(question: Question) -> str:
    assert question.plot
    return f"plot-{question.plot.digest}.png"


def render_lms_prompt(question: Question, image_directory_url: str) -> Markup:
    """Return the prompt as HTML that needs no style sheet, and links to its plot's PNG."""
    html = render_markdown(question.prompt)
    html = html.replace(Markup("<table>"), Markup('<table border="1" cellpadding="6">'))
    if question.plot:
        url = f"{image_directory_url}/{get_image_filename(question)}"
        html += Markup('<p><img src="{}" alt="{}"></p>').format(url, question.plot.alt_text)
    return html
