"""A QTI 1.2 zip for Canvas, with a question group for each question, which picks one variant.

Canvas imports every numerical condition as a right answer. So the named mistakes are not
conditions, and are listed in the feedback that it shows for any wrong answer.
"""

import io
import zipfile

from slrhelpers.course.files import hash_text
from slrhelpers.quizzes.question import LMS_ROUNDING_ERROR
from slrhelpers.quizzes.quiz import Quiz
from slrhelpers.quizzes.renderers.common import (
    get_image_filename,
    render_lms_prompt,
    render_quiz_template,
)

FILENAME = "canvas.zip"
IMAGE_DIRECTORY = "quiz-images"


def render_qti_zip(quiz: Quiz) -> dict[str, bytes]:
    # Canvas replaces what it has imported under the same identifier, so each edit gets a new one.
    quiz_id = f"q{hash_text(repr(quiz.settings))[:16]}"
    questions = [variant.question for pool in quiz.pools for variant in pool]
    images = {
        f"{IMAGE_DIRECTORY}/{get_image_filename(question)}": question.plot.render_png()
        for question in questions
        if question.plot
    }
    image_directory_url = f"%24IMS-CC-FILEBASE%24/{IMAGE_DIRECTORY}"
    settings_path = f"{quiz_id}/assessment_meta.xml"  # the only path at which Canvas reads them
    members = images | {
        "imsmanifest.xml": render_quiz_template(
            "canvas-manifest.xml.jinja",
            quiz,
            quiz_id=quiz_id,
            image_paths=list(images),
            settings_path=settings_path,
        ),
        settings_path: render_quiz_template("canvas-settings.xml.jinja", quiz, quiz_id=quiz_id),
        f"{quiz_id}/{quiz_id}.xml": render_quiz_template(
            "canvas-quiz.xml.jinja",
            quiz,
            quiz_id=quiz_id,
            rounding_error=LMS_ROUNDING_ERROR,
            render_prompt=lambda question: render_lms_prompt(question, image_directory_url),
        ),
    }
    zip_file = io.BytesIO()
    with zipfile.ZipFile(zip_file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return {FILENAME: zip_file.getvalue()}
