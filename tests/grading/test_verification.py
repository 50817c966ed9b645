"""The solution must earn every point and the blank lab none, as a submission would."""

from support.courses import make_answer_cell, make_locked_cell, make_notebook, make_test_cell

from slrhelpers.grading.verification import verify_lab_scores


def list_errors(course_fixture):
    return list(verify_lab_scores(course_fixture.lab, course_fixture.execution_config))


def write_lab_that_imports_work(course_fixture):
    test = make_test_cell("two", "import work\nassert work.get_two() == 2")
    course_fixture.write_source(make_notebook("Complete `work.py`.", test))


def test_notebook_can_run_its_sibling(course_fixture):
    library = make_notebook(
        make_answer_cell("one_answer", "one = 1"), make_test_cell("one", "assert one == 1")
    )
    client = make_notebook(
        make_locked_cell("load", "%run first.ipynb"), make_test_cell("two", "assert one + 1 == 2")
    )
    course_fixture.write_source(library, "first").write_source(client, "second")
    assert list_errors(course_fixture) == []


def test_stub_that_students_complete_need_not_pass(course_fixture):
    course_fixture.configure("c.Autograde.exclude_overwriting = {'sums': ['work.py']}")
    write_lab_that_imports_work(course_fixture)
    (course_fixture.root / "source/sums/work.py").write_text("def get_two():\n    pass\n")
    assert list_errors(course_fixture) == []


def test_missing_file_error_names_the_setting(course_fixture):
    write_lab_that_imports_work(course_fixture)
    (error,) = list_errors(course_fixture)
    assert "No module named 'work'" in error
    assert "c.Autograde.exclude_overwriting" in error
