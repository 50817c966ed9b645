"""What every committed lesson must hold. Nothing here starts a kernel."""

import base64
import re
import tomllib

import nbformat
import pytest
from support.lessons import LESSON_NAMES, ROOT, get_figures, join_markdown, read_lesson, run_lessons

every_lesson = pytest.mark.parametrize("lesson", LESSON_NAMES)


def find_local_links(lesson):
    targets = re.findall(r"\]\(([^)]+)\)", join_markdown(read_lesson(lesson)))
    return [target for target in targets if not target.startswith("https://")]


def test_lessons_are_numbered_from_0_to_9():
    expected_prefixes = ["00", "01", "02", "03", "04", "05", "06", "07", "08", "08b", "09"]
    assert [lesson.partition("-")[0] for lesson in LESSON_NAMES] == expected_prefixes


def test_plan_has_the_lessons_in_numerical_order():
    plan = tomllib.loads((ROOT / "notebooks/plan.toml").read_text("utf-8"))
    names = [name for group in plan.values() for name in group]
    assert [name for name in names if name in LESSON_NAMES] == LESSON_NAMES


@every_lesson
def test_lesson_opens_with_goals_and_ends_with_recap_glossary_and_links(lesson):
    notebook = read_lesson(lesson)
    nbformat.validate(notebook)
    assert notebook.cells[0].source.startswith(f"# {lesson.partition('-')[0].removeprefix('0')}. ")
    assert "By the end of this lesson you can" in notebook.cells[0].source
    headings = re.findall(r"^## (.+)", join_markdown(notebook), re.MULTILINE)
    assert "Recap" in headings[-4:]
    assert headings[-2:] == ["Glossary", "Next"]
    assert "../release/" in notebook.cells[-1].source
    index = LESSON_NAMES.index(lesson)
    linked_lessons = re.findall(r"\]\((\d[^/)]*)\.ipynb\)", notebook.cells[-1].source)
    assert linked_lessons == LESSON_NAMES[index + 1 : index + 2]


@every_lesson
def test_links_resolve_inside_the_handout(lesson):
    for link in find_local_links(lesson):
        target = (ROOT / "notebooks" / link).resolve()
        assert target.relative_to(ROOT.resolve()).parts[0] in {"notebooks", "release"}
        assert target.is_file()


@every_lesson
def test_lesson_is_short_with_small_cells_and_folded_answers(lesson):
    notebook = read_lesson(lesson)
    text = join_markdown(notebook)
    assert 1200 <= len(text.split()) <= 2500
    prompts = text.split("**Your turn.**")[1:]
    assert 3 <= len(prompts) <= 5
    for prompt in prompts:
        # Markdown inside the fold renders only after a blank line.
        assert "<summary>Show the answer</summary>\n\n" in prompt
    assert text.count("<details>") == text.count("\n\n</details>")
    for cell in notebook.cells:
        if cell.cell_type == "code" and "jupyter" not in cell.metadata and cell.id != "setup":
            assert len(cell.source.splitlines()) < 10, cell.id


@every_lesson
def test_multiple_choice_prompt_explains_every_option(lesson):
    for cell in read_lesson(lesson).cells:
        question, _, answer = cell.source.partition("<details>")
        for option in re.findall(r"^- \*\*([A-Z])\.\*\*", question, re.MULTILINE):
            assert f"**{option}**" in answer, cell.id


@every_lesson
def test_dollar_signs_pair_up_as_maths(lesson):
    for line in join_markdown(read_lesson(lesson)).splitlines():
        assert not re.search(r"\$", re.sub(r"(\$\$?)\S(?:[^$]*\S)?\1", "", line)), line


@every_lesson
def test_lesson_is_committed_after_one_run_from_the_top(lesson):
    notebook = read_lesson(lesson)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert "widgets" not in notebook.metadata
    assert not any("execution" in cell.metadata for cell in notebook.cells)


@every_lesson
def test_figures_have_alt_text_and_are_small(lesson):
    items = get_figures(read_lesson(lesson))
    assert items
    for cell, output in items:
        assert output.metadata["image/png"]["alt"] == cell.metadata.alt
        assert len(cell.metadata.alt.split()) >= 10
        assert len(base64.b64decode(output.data["image/png"])) < 160_000, cell.id
    assert (ROOT / "notebooks" / f"{lesson}.ipynb").stat().st_size < 1_200_000


def test_runner_refuses_a_figure_without_alt_text():
    with pytest.raises(SystemExit, match="Cell 'scatter' draws a figure"):
        run_lessons.get_alt_text(nbformat.v4.new_code_cell("", id="scatter"))


@every_lesson
def test_lesson_does_not_use_a_lab_formula(lesson):
    text = "\n".join(cell.source for cell in read_lesson(lesson).cells)
    assert not re.search(r"body_mass_g ~|~ island|imdb ~ metacritic", text)


@every_lesson
def test_every_cell_has_a_slide_type(lesson):
    kinds = [cell.metadata.slideshow.slide_type for cell in read_lesson(lesson).cells]
    assert kinds[0] == "slide"
    assert set(kinds) <= {"slide", "subslide", "fragment", "notes", "skip", "-"}


def group_cells_by_slide(lesson):
    """Return the cells that each slide shows."""
    items = []
    for cell in read_lesson(lesson).cells:
        kind = cell.metadata.slideshow.slide_type
        if kind in ("slide", "subslide"):
            items.append([])
        if kind not in ("notes", "skip"):
            items[-1].append(cell)
    return items


@every_lesson
def test_every_slide_opens_with_text_and_has_one_figure_at_most(lesson):
    for cells in group_cells_by_slide(lesson):
        assert cells[0].cell_type == "markdown", cells[0].id
        assert re.sub(r"(?m)^#.*", "", cells[0].source).strip(), cells[0].id
        assert sum("alt" in cell.metadata for cell in cells) <= 1, cells[0].id


@every_lesson
def test_code_that_only_draws_is_hidden(lesson):
    for cell in read_lesson(lesson).cells:
        is_interactive = any(
            "slr-figure" in o.get("data", {}).get("text/html", "") for o in cell.get("outputs", [])
        )
        if is_interactive or cell.source.startswith("# Drawing code"):
            assert cell.metadata.jupyter.source_hidden, cell.id
