"""Run each lesson once in a real kernel, and hold its prose to what the kernel computed."""

import json
import re
import tomllib
from pathlib import Path

import nbformat
import pytest
from support.lessons import (
    LESSON_NAMES,
    PYTHON_BLOCK,
    get_outputs,
    join_markdown,
    read_lesson,
    run_lessons,
)

QUOTED = tomllib.loads(Path(__file__).with_name("quoted.toml").read_text(encoding="utf-8"))
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e-\d+)?")
BASE64_PNG = re.compile(r"iVBOR[\w+/=]+")  # base64 can spell anything
LOCAL_PATH = re.compile(r"site-packages|(?<![\w.])/(?:home|Users|tmp|work|root|var)/|[A-Z]:\\\\")


def find_quoted_numbers(notebook):
    """Return every number in the prose and the alt text, without its sign."""
    descriptions = [cell.metadata.get("alt", "") for cell in notebook.cells]
    prose = (
        PYTHON_BLOCK.sub("", join_markdown(notebook)).replace("{,}", ",").replace("CC BY 4.0", "")
    )
    return set(NUMBER.findall("\n".join([prose, *descriptions])))


def get_printed_text(notebook):
    return [
        (cell.id, output.text)
        for cell, output in get_outputs(notebook)
        if output.output_type == "stream"
    ]


def get_figure_scripts(notebook):
    pages = (output.get("data", {}).get("text/html", "") for _, output in get_outputs(notebook))
    return [page.partition("<script>")[2] for page in pages if "slr-figure" in page]


def round_like(quote, value):
    mantissa, _, exponent = quote.partition("e")
    decimals = len(mantissa.partition(".")[2])
    separator = "," if "," in quote else ""
    notation = "e" if exponent else "f"
    return f"{value:{separator}.{decimals}{notation}}"


def list_mismatches(lesson, computed):
    quotes = QUOTED[lesson]["numbers"]
    wrong = [
        f"The prose says {quote}, but {expression} is {computed[expression]}"
        for quote, expression in quotes.items()
        if round_like(quote, computed[expression]) != quote
    ]
    return wrong + [f"Not so: {claim}" for claim in QUOTED[lesson]["claims"] if not computed[claim]]


# One test for each lesson, so that a parallel run still executes it only once.
@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSON_NAMES)
def test_lesson_runs_cleanly_and_computes_what_its_prose_says(lesson):
    notebook = read_lesson(lesson)
    expressions = [*QUOTED[lesson]["numbers"].values(), *QUOTED[lesson]["claims"]]
    report = f"print(json.dumps({{e: float(eval(e)) for e in {expressions!r}}}))"
    extra = [*PYTHON_BLOCK.findall(join_markdown(notebook)), f"import json\n{report}"]
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in extra]

    run_lessons.execute_lesson(notebook)

    for cell, output in get_outputs(notebook):
        assert output.get("name") != "stderr", output.text
        if output.output_type == "error":
            assert "raises-exception" in cell.metadata.get("tags", [])
        assert not LOCAL_PATH.search(BASE64_PNG.sub("", json.dumps(output))), cell.id
    assert list_mismatches(lesson, json.loads(notebook.cells[-1].outputs[0].text)) == []
    del notebook.cells[-len(extra) :]
    assert get_printed_text(notebook) == get_printed_text(read_lesson(lesson)), (
        "Stale: run `make notebooks`."
    )
    assert get_figure_scripts(notebook) == get_figure_scripts(read_lesson(lesson)), (
        "Stale figures: run `make notebooks`."
    )


@pytest.mark.parametrize("lesson", LESSON_NAMES)
def test_every_decimal_in_the_prose_is_listed(lesson):
    in_prose = find_quoted_numbers(read_lesson(lesson))
    listed = {*QUOTED[lesson]["numbers"], *QUOTED[lesson].get("chosen", [])}
    assert {number for number in in_prose if "." in number} - listed == set()
    assert listed - in_prose == set()
