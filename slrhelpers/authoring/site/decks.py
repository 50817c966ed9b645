"""A lesson as slides, divided by its cells' slide types. assets/deck.js fits each to the screen."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup
from nbformat import NotebookNode

from slrhelpers.authoring.links import UrlsByPath
from slrhelpers.authoring.publication import Document
from slrhelpers.authoring.site import cells
from slrhelpers.authoring.site.glossary import read_glossary
from slrhelpers.authoring.site.pages import get_plain_title, render_html_document

REPEAT_FIGURE_TAG = "repeat-figure"
_MAIN_HEADING = re.compile(r"\s*##? +(.+)")


@dataclass
class Slide:
    section_heading: Markup  # empty if the slide begins with a heading of its own
    parts: list[Markup] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Markdown


def render_deck(lesson: Document, urls: UrlsByPath) -> str:
    notebook = lesson.rewrite_links(urls)
    slides = _split_into_slides(notebook)
    _show_terms_defined_in_notes(notebook, slides)
    return render_html_document(
        "deck.html",
        title=get_plain_title(lesson),
        slides=slides,
        page_url=urls.get(lesson.path),
        render_markdown=cells.render_markdown,
    )


def _get_slide_type(cell: NotebookNode) -> str:
    default = "slide" if _get_main_heading(cell) else "-"
    return cell.metadata.get("slideshow", {}).get("slide_type") or default


def _get_main_heading(cell: NotebookNode) -> str | None:
    match = _MAIN_HEADING.match(cell.source) if cell.cell_type == "markdown" else None
    return match[1] if match else None


def _split_into_slides(notebook: NotebookNode) -> list[Slide]:
    slides = [Slide(Markup())]
    section_heading = last_figure = Markup()
    lead_in = ""  # the last paragraph of the notes, until the next cell is shown
    for cell in notebook.cells:
        slide_type = _get_slide_type(cell)
        if slide_type == "notes" and cell.cell_type == "markdown":
            slides[-1].notes.append(cell.source)
            lead_in = _get_last_paragraph(cell.source)
        if slide_type in ("notes", "skip"):
            continue
        part = _render_part(cell)
        if not part:
            continue
        if cell.cell_type == "code":
            if "alt" in cell.metadata:
                last_figure = cells.render_outputs(cell)
            # Code is never shown without the sentence that introduces it.
            if lead_in:
                slides[-1].notes[-1] = slides[-1].notes[-1].rstrip().removesuffix(lead_in)
                part = cells.render_markdown(lead_in) + part
        lead_in = ""
        if cells.has_tag(cell, REPEAT_FIGURE_TAG):
            part = Markup('<div class="beside">{}<div>{}</div></div>').format(last_figure, part)
        heading = _get_main_heading(cell)
        if heading:
            section_heading = cells.render_markdown(f"## {heading}")
        if slide_type in ("slide", "subslide"):
            slides.append(Slide(Markup() if heading else section_heading))
        slides[-1].parts.append(part)
    return [slide for slide in slides if slide.parts]


def _get_last_paragraph(source: str) -> str:
    paragraph = re.split(r"\n\s*\n", source.strip())[-1]
    is_prose = "```" not in paragraph and "</details>" not in paragraph
    return paragraph if is_prose else ""


def _render_part(cell: NotebookNode) -> Markup:
    if cell.cell_type == "code" and cells.is_source_hidden(cell):
        return cells.render_outputs(cell)
    return cells.render_cell(cell)


def _show_terms_defined_in_notes(notebook: NotebookNode, slides: list[Slide]) -> None:
    """Add a term's glossary entry to the slide whose notes alone define it."""
    shown_markdown = "\n".join(
        cell.source
        for cell in notebook.cells
        if cell.cell_type == "markdown" and _get_slide_type(cell) not in ("notes", "skip")
    )
    for entry in read_glossary(notebook):
        if entry.is_bold_in(shown_markdown):
            continue
        for slide in slides:
            if entry.is_bold_in("\n".join(slide.notes)):
                definition = cells.render_markdown(entry.markdown)
                slide.parts.append(definition.replace(Markup("<p>"), Markup('<p class="term">')))
                break
