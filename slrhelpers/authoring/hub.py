"""Adding the lessons to a lab in nbgrader's exchange, which is all that a hub's student gets."""

from pathlib import Path
from typing import override

import nbformat
from nbgrader.exchange.default import ExchangeReleaseAssignment

from slrhelpers.authoring.links import make_urls_relative
from slrhelpers.authoring.publication import (
    Document,
    clear_outputs,
    list_lesson_files,
    read_lessons,
    serialize_notebook,
)
from slrhelpers.course.course import Course
from slrhelpers.course.files import exclude_notebooks, is_notebook, write_atomically
from slrhelpers.grading.nbgrader_log import report_user_errors


class ReleaseWithLessons(ExchangeReleaseAssignment):
    """Releases a lab with the lessons in its `lessons` subdirectory, and links it to them."""

    @override
    def copy_files(self) -> None:
        with report_user_errors(self.log):
            course = Course(self.config, self.coursedir)
            self._generated_files = _build_files_with_lessons(course, Path(self.src_path))
        super().copy_files()

    @override
    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        super().do_copy(src, dest, log)
        for filename, content in self._generated_files.items():
            write_atomically(Path(dest, filename), content)


def _build_files_with_lessons(course: Course, release_directory: Path) -> dict[str, bytes]:
    """Return the lessons' files and the lab's relinked notebooks, by their path in the exchange."""
    lab_files = course.list_files(release_directory)
    lessons = read_lessons(course)
    lesson_urls = {
        path: f"lessons/{filename}"
        for filename, path in list_lesson_files(course, lessons).items()
        if f"lessons/{filename}" not in lab_files
    }
    urls = lesson_urls | {path: filename for filename, path in lab_files.items()}

    files = {url: path.read_bytes() for path, url in lesson_urls.items() if not is_notebook(url)}
    for lesson in lessons:
        if url := lesson_urls.get(lesson.path):
            notebook = lesson.rewrite_links(make_urls_relative(url, urls))
            # Every submission includes the lessons, so their outputs would waste space.
            files[url] = serialize_notebook(clear_outputs(notebook))
    for filename in filter(is_notebook, lab_files):
        path = lab_files[filename]
        notebook = nbformat.read(path, as_version=4)
        document = Document(filename, path, notebook, exclude_notebooks(lab_files))
        notebook = document.rewrite_links(make_urls_relative(filename, urls))
        files[filename] = serialize_notebook(notebook)
    return files
