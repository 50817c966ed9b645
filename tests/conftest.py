import os
import shutil
from contextlib import nullcontext

import pytest
from nbgrader.api import Gradebook
from support.courses import CourseFixture
lazy from playwright.sync_api import sync_playwright

from slrhelpers.course.course import add_scripts_to_path
from slrhelpers.execution.launcher import Launcher

add_scripts_to_path()


@pytest.fixture(scope="session")
def launcher():
    """One fork server for the session. In-process commands reuse it, which saves seconds each."""
    with Launcher() as launcher, pytest.MonkeyPatch.context() as patch:
        for module in ("cli.grade", "cli.release", "grading.plugins"):
            patch.setattr(f"slrhelpers.{module}.Launcher", lambda: nullcontext(launcher))
        yield launcher


@pytest.fixture(scope="session")
def make_course_fixture(launcher, tmp_path_factory):
    """A factory of empty courses. Each copies one empty gradebook, as creating it is slow."""
    gradebook_path = tmp_path_factory.mktemp("empty") / "gradebook.db"
    Gradebook(f"sqlite:///{gradebook_path}").close()

    def make_empty_course():
        root = tmp_path_factory.mktemp("course")
        (root / "source").mkdir()
        shutil.copy(gradebook_path, root)
        return CourseFixture(root, launcher)

    return make_empty_course


@pytest.fixture
def course_fixture(make_course_fixture):
    return make_course_fixture()


@pytest.fixture(scope="session")
def browser():
    executable_path = shutil.which("chromium") or shutil.which("google-chrome")
    if executable_path is None:
        if os.environ.get("CI"):
            pytest.fail("no chromium on PATH")
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path)
