"""Adapting a lesson's prompts to a web page, which takes clicks but runs no code."""

import re

from bs4 import Tag
from markupsafe import Markup
from nbformat import NotebookNode

from slrhelpers.authoring.site.cells import parse_html

_OPTION_LABEL = re.compile(r"([A-Z])\.")
_EMPTY_EXERCISE_CELL = re.compile(r"#\s*try it here\W*", re.IGNORECASE)


def is_empty_exercise_cell(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(_EMPTY_EXERCISE_CELL.fullmatch(cell.source.strip()))


def make_options_clickable(cell_html: Markup) -> Markup:
    """Give a multiple-choice prompt the markup that assets/questions.js responds to.

    Such a prompt is a list of options that begin **A.**, **B.** and so on, and a folded answer. In
    that, a paragraph begins with the right letter in bold, and a list item with each wrong one.
    Other HTML is returned unchanged.
    """
    if "<details" not in cell_html or "<ul" not in cell_html:
        return cell_html
    document = parse_html(cell_html)
    option_list, answer = document.ul, document.details
    if option_list is None or answer is None or option_list.find_parent("details"):
        return cell_html
    items = option_list.find_all("li", recursive=False)
    labels = [_OPTION_LABEL.fullmatch(_get_leading_bold_text(item)) for item in items]
    explanations = {
        _get_leading_bold_text(tag): tag for tag in reversed(answer.find_all(["p", "li"]))
    }
    feedback_tags = [explanations.get(label[1]) if label else None for label in labels]
    correct_count = sum(tag is not None and tag.name == "p" for tag in feedback_tags)
    if None in feedback_tags or correct_count != 1:
        return cell_html

    option_list["class"] = "options"
    for item, feedback in zip(items, feedback_tags, strict=True):
        assert feedback is not None
        button = Markup('<button type="button" data-correct="{}">{}</button>').format(
            str(feedback.name == "p").lower(), Markup(item.decode_contents())
        )
        item.clear()
        item.append(
            parse_html(
                button
                + Markup("<template>{}</template>").format(Markup(feedback.decode_contents()))
            )
        )
    return Markup(document)


def _get_leading_bold_text(tag: Tag) -> str:
    first_child = next(iter(tag.children), None)
    return (
        first_child.get_text()
        if isinstance(first_child, Tag) and first_child.name == "strong"
        else ""
    )
