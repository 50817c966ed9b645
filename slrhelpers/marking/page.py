"""Renders the marking page: one offline file whose Save downloads a sheet."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from slrhelpers.course.lab import Lab, Question
from slrhelpers.course.rubrics import parse_rubric
from slrhelpers.marking.highlighting import highlight_values
from slrhelpers.marking.rows import COLUMNS, MarkingRow
from slrhelpers.reports.markup import render_cell
from slrhelpers.reports.templates import render_template
from slrhelpers.sheets import format_csv_row

PAGE_SUFFIX = ".html"
TEMPLATE_PATH = Path(__file__).with_name("page.html")


def render_marking_page(lab: Lab, edition: str, name: str, rows: Sequence[MarkingRow]) -> str:
    """Render `rows`, grouped by question. The page's saves are named after `name`."""
    rows = sorted(rows, key=lambda row: lab.questions.index(row.item.question))
    questions = list(dict.fromkeys(row.item.question for row in rows))
    # A class often shares plots, so each distinct image is embedded once.
    image_urls = dict.fromkeys(plot.url for row in rows for plot in row.evidence.plots)
    page_data = {
        "id": f"{edition}/{name}",
        "name": name,
        "headings": [column.name for column in COLUMNS],
        "questions": [_serialize_question(question) for question in questions],
        "rows": [
            {
                "questionIndex": questions.index(row.item.question),
                "cells": format_csv_row(row.build_cells(lab, edition)),
                "mark": _serialize_mark(row),
                "draft": {
                    "missed": row.item.grade.missed_lines or (),
                    "points": "",
                    "comment": row.item.comment,
                },
            }
            for row in rows
        ],
    }
    return render_template(
        TEMPLATE_PATH,
        lab_name=lab.name,
        name=name,
        page_data=page_data,
        questions=[(question, parse_rubric(question)) for question in questions],
        rows=[(row, _render_answer(row)) for row in rows],
        image_indexes={url: index for index, url in enumerate(image_urls)},
        script_nonce=secrets.token_hex(16),
    )


def _serialize_question(question: Question) -> dict[str, object]:
    line_points = [line.points for line in parse_rubric(question).lines]
    return {"maxPoints": question.points, "linePoints": line_points}


def _serialize_mark(row: MarkingRow) -> dict[str, object] | None:
    mark = row.item.mark
    if mark.points is None:
        return None
    return {"missed": mark.missed_lines, "points": mark.typed_points, "comment": row.item.comment}


def _render_answer(row: MarkingRow) -> Markup:
    answer_html = Markup().join(map(render_cell, row.answer_cells))
    return highlight_values(answer_html, row.evidence.values)
