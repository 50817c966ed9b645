"""Opening a course: its path, the modules beside its configuration, and its lock."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from nbgrader.apps.api import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from support.courses import CourseFixture, make_plain_lab
from traitlets.config import PyFileConfigLoader

from slrhelpers.errors import UserError


@pytest.fixture
def make_course_at(course_fixture, tmp_path):
    def make_course(directory_name):
        root = shutil.copytree(course_fixture.root, tmp_path / directory_name)
        return CourseFixture(root, course_fixture.launcher).write_source(make_plain_lab())

    return make_course


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these names")
def test_course_is_graded_at_a_path_with_special_characters(make_course_at, tmp_path):
    course_fixture = make_course_at("Why? 100%25 #1 [a-z] {0} * 'é' \\ $HOME")
    course_fixture.submit("ann", course_fixture.make_correct_submission())
    assert course_fixture.grade()["ann"].score == 7
    assert course_fixture.course.database_path == course_fixture.root / "gradebook.db"
    assert list(tmp_path.iterdir()) == [course_fixture.root]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids this name")
def test_formgrader_opens_the_same_database_at_a_path_with_a_question_mark(make_course_at):
    course_fixture = make_course_at("Why regress? Fall")
    course_fixture.configure(
        "from slrhelpers.grading.plugins import configure",
        f"c.CourseDirectory.root = {str(course_fixture.root)!r}",
        "configure(c)",
    )
    config = PyFileConfigLoader("nbgrader_config.py", str(course_fixture.root)).load_config()
    with NbGraderAPI(CourseDirectory(config=config), config=config).gradebook as gradebook:
        assert gradebook.engine.url.database == str(course_fixture.root / "gradebook.db")


def test_configuration_can_import_a_module_beside_it(course_fixture):
    (course_fixture.root / "term_settings.py").write_text("COURSE_ID = 'autumn'")
    course_fixture.configure(
        "import term_settings", "c.CourseDirectory.course_id = term_settings.COURSE_ID"
    )
    assert course_fixture.course.coursedir.course_id == "autumn"


def test_lock_is_reentrant_and_excludes_other_threads(course_fixture):
    course = course_fixture.course

    def acquire_lock():
        with course.lock():
            return True

    with ThreadPoolExecutor(1) as executor:
        with course.lock():
            assert acquire_lock()
            with pytest.raises(UserError, match="Another slr command"):
                executor.submit(acquire_lock).result()
        assert executor.submit(acquire_lock).result()
