"""Moodle XML, with a category for each question. A Moodle quiz draws at random from each."""

import base64

from slrhelpers.quizzes.question import Question
from slrhelpers.quizzes.quiz import Quiz
from slrhelpers.quizzes.renderers.common import (
    get_image_filename,
    render_lms_prompt,
    render_quiz_template,
)

FILENAME = "moodle.xml"


def render_moodle_xml(quiz: Quiz) -> dict[str, bytes]:
    xml = render_quiz_template(
        "moodle.xml.jinja",
        quiz,
        # In a category's path, a slash within a name is doubled.
        category=quiz.settings.title.replace("/", "//"),
        render_prompt=lambda question: render_lms_prompt(question, "@@PLUGINFILE@@"),
        get_image_filename=get_image_filename,
        encode_image=_encode_image,
    )
    return {FILENAME: xml}


def _encode_image(question: Question) -> str:
    assert question.plot
    return base64.b64encode(question.plot.render_png()).decode()
