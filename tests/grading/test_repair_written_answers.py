"""Recovering a written answer. A mark is tied to its text, so the result must be stable."""

import base64
import shutil

import pytest
from nbformat.v4 import new_markdown_cell
from support.courses import (
    get_cell,
    insert_cell_after,
    make_answer_cell,
    make_notebook,
    make_test_cell,
    make_written_cell,
)

from slrhelpers.course.student_work import extract_text, group_cells_by_question
from slrhelpers.execution.limits import MB, Limits
from slrhelpers.grading.repair.images import MAX_LINKED_IMAGES_MB
from slrhelpers.grading.repair.submission import SubmissionLoader

IMAGE_BASE64 = base64.b64encode(bytes(range(256)) * 200).decode()
IMAGE_URI = f"data:image/png;base64,{IMAGE_BASE64}"


def make_section(name):
    """Return a prompt alone ("note"), with a code question ("code"), or with a written one."""
    prompt = new_markdown_cell(f"## On {name}\n\nSee [a lesson](../{name}.ipynb).", id=f"on_{name}")
    if name == "note":
        return [prompt]
    if name == "code":
        return [prompt, make_answer_cell("n_answer", "n = 1"), make_test_cell("n", "assert n")]
    return [prompt, make_written_cell(name, "Prose.")]


def make_lab(*section_names):
    return make_notebook(*(cell for name in section_names for cell in make_section(name)))


def load_submission(course_fixture):
    loader = SubmissionLoader(course_fixture.course, course_fixture.lab, Limits())
    return loader.load_submission("ann")


def load_first_answer(course_fixture):
    return get_cell(load_submission(course_fixture).notebooks["sums"], "first")


def submit_first_answer(course_fixture, source):
    course_fixture.write_source(make_lab("first"))
    course_fixture.submit("ann", course_fixture.make_submission(first=source))


@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize("next_section", ["second", "note", "code"])
def test_answer_is_unchanged_when_other_questions_are_moved_or_removed(
    course_fixture, next_section, has_metadata
):
    other_sections = [name for name in ("second", "note", "code") if name != next_section]
    course_fixture.write_source(make_lab("first", next_section, *other_sections))
    notebook = course_fixture.make_submission(first="Mine.", second="Other.")
    insert_cell_after(notebook, "first", new_markdown_cell("## More\n\nOf mine."))
    insert_cell_after(notebook, "second", new_markdown_cell("More of the other."))
    if not has_metadata:
        for index, cell in enumerate(notebook.cells):
            cell.metadata = {}
            cell.id = f"new-{index}"
    course_fixture.submit("ann", notebook)

    expected_answer = "Mine.\n\n## More\n\nOf mine."
    assert load_first_answer(course_fixture).source == expected_answer
    for section_names in (
        [*other_sections, "first"],
        ["first", *other_sections],
        [next_section, *other_sections, "first"],
        ["first"],
    ):
        course_fixture.write_source(make_lab(*section_names))
        assert load_first_answer(course_fixture).source == expected_answer, section_names


def test_removed_question_is_recognized_without_the_release_history(course_fixture):
    course_fixture.write_source(make_lab("first", "code", "second"))
    course_fixture.submit("ann", course_fixture.make_submission(first="Mine."))
    course_fixture.write_source(make_lab("first", "second"))
    shutil.rmtree(course_fixture.root / ".released", ignore_errors=True)
    assert load_first_answer(course_fixture).source == "Mine."


@pytest.mark.parametrize(
    "link", ["[a lesson](../first.ipynb)", "a lesson", "[a lesson](l/1.ipynb)"]
)
def test_text_typed_into_the_prompt_is_the_answer_whatever_its_links(course_fixture, link):
    course_fixture.write_source(make_lab("first", "code"))
    prompt = f"## On first\n\nSee {link}.\n\nMine."
    course_fixture.submit("ann", course_fixture.make_submission(on_first=prompt))
    assert load_first_answer(course_fixture).source == "Mine."


@pytest.mark.parametrize(
    "prompt",
    [
        "## On first\n\nMine.\n\nSee [a lesson](../first.ipynb).",
        "Mine.\n\n## On first\n\nSee a lesson.",
        "## On first\n\nMine.",
    ],
    ids=["between", "above", "replacing"],
)
def test_text_typed_anywhere_in_the_prompt_is_the_answer(course_fixture, prompt):
    course_fixture.write_source(make_lab("first"))
    course_fixture.submit("ann", course_fixture.make_submission(on_first=prompt))
    assert load_first_answer(course_fixture).source == "Mine."


@pytest.mark.parametrize(
    ("source_link", "published_link"),
    [
        ('<img src="plot.png" width="300">', f'<img src="{IMAGE_URI}" width="300">'),
        ('<a href="../1.ipynb">One</a>', "<a >One</a>"),
        ("[One][1]\n\n[1]: ../1.ipynb", "[One](1.html)\n\n[1]: ../1.ipynb"),
    ],
    ids=["image", "anchor", "reference"],
)
def test_prompt_whose_links_were_rewritten_is_not_student_work(
    course_fixture, source_link, published_link
):
    source = make_lab("first")
    get_cell(source, "on_first").source = f"Explain {source_link}"
    course_fixture.write_source(source)
    course_fixture.submit(
        "ann", course_fixture.make_submission(on_first=f"Explain {published_link}")
    )
    assert load_submission(course_fixture).notebooks["sums"].student_sources == ()


def test_prompt_that_is_reworded_after_grading_is_not_student_work(course_fixture):
    submit_first_answer(course_fixture, "Mine.")
    graded_cells = load_submission(course_fixture).notebooks["sums"].cells
    reworded_source = make_lab("first")
    get_cell(reworded_source, "on_first").source = "## A new heading"
    (reworded_notebook,) = course_fixture.write_source(reworded_source).lab.notebooks
    cells_by_question = group_cells_by_question(graded_cells, reworded_notebook)
    assert extract_text(cells_by_question["first"]) == "Mine."


@pytest.mark.parametrize(
    "markdown",
    [
        f"![image.png]({IMAGE_URI})",
        f"![image.png]({IMAGE_URI.rstrip('=')})",
        f'<p><img width="300" src="{IMAGE_URI}" alt="Plot"></p>',
        f"![][plot]\n\n[plot]: <{IMAGE_URI}>",
    ],
    ids=["colab", "unpadded", "html", "reference"],
)
def test_pasted_image_becomes_an_attachment(course_fixture, markdown):
    submit_first_answer(course_fixture, f"Before.\n\n{markdown}\n\nAfter.")
    answer = load_first_answer(course_fixture)
    ((name, bundle),) = answer.attachments.items()
    assert bundle == {"image/png": IMAGE_BASE64}
    assert f"attachment:{name}" in answer.source
    assert "<img" not in answer.source
    assert len(answer.source) < 100
    assert answer.source.endswith("After.")


def test_pasted_image_and_the_text_after_it_reach_the_feedback_page(course_fixture):
    submit_first_answer(course_fixture, f"![image.png]({IMAGE_URI})\n\nAfter the image.")
    stored_answer = course_fixture.grade()["ann"].result.answers["first"]
    assert stored_answer.text.endswith("After the image.")
    page = course_fixture.get_feedback_path("ann").read_text("utf-8")
    assert page.index(IMAGE_URI) < page.index("After the image.")


def test_linked_images_are_attached(course_fixture):
    links = '![](my%20plot.PNG) <img src="figures/a.jpg"> ![b](C:\\Users\\Ann\\b.svg "title")'
    submit_first_answer(course_fixture, links)
    course_fixture.submit("ann", b"png", "my plot.png")
    course_fixture.submit("ann", b"jpg", "figures/a.jpg")
    course_fixture.submit("ann", b"<svg/>", "b.svg")
    answer = load_first_answer(course_fixture)
    assert answer.source == links
    assert list(answer.attachments.values()) == [
        {"image/png": base64.b64encode(b"png").decode()},
        {"image/jpeg": base64.b64encode(b"jpg").decode()},
        {"image/svg+xml": "<svg/>"},
    ]


def test_linked_images_that_cannot_be_attached_get_a_note(course_fixture):
    urls = ["huge.png", "lost.png", "../../../source/sums/key.png", "https://example.com/x.png"]
    submit_first_answer(course_fixture, " ".join(f"![]({url})" for url in urls))
    (course_fixture.root / "source/sums/key.png").write_bytes(b"secret")
    course_fixture.submit("ann", bytes(MAX_LINKED_IMAGES_MB * MB + 1), "huge.png")
    submission = load_submission(course_fixture)
    assert "attachments" not in get_cell(submission.notebooks["sums"], "first")
    size_note, *missing_notes = submission.repairs
    assert size_note.startswith("An answer links huge.png. Open it in submitted/")
    assert missing_notes == [
        "An answer links lost.png, which was not handed in.",
        "An answer links key.png, which was not handed in.",
    ]
