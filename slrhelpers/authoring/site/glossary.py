"""The terms in the lessons' glossaries, each with the section that teaches it."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from slrhelpers.authoring.site.cells import make_anchor

GLOSSARY_HEADING = "Glossary"
_SUMMARY_HEADINGS = ("Recap", GLOSSARY_HEADING, "Next")
_ENTRY = re.compile(r"^[-*] +(\*\*(.+?)\*\*.*)$", re.MULTILINE)
_SECTION_HEADING = re.compile(r"^#{2,3} +(.+?) *$", re.MULTILINE)


@dataclass(frozen=True)
class GlossaryEntry:
    term: str
    markdown: str  # the whole entry, which begins with the term in bold
    anchor: str  # of the section that teaches the term

    def is_bold_in(self, markdown: str) -> bool:
        return _has_bold_term(markdown, self.term)


def read_glossary(lesson: NotebookNode) -> list[GlossaryEntry]:
    """Return the list items under the Glossary heading of `lesson`."""
    text = "\n\n".join(cell.source for cell in lesson.cells if cell.cell_type == "markdown")
    _, *headings_and_texts = _SECTION_HEADING.split(text)
    sections = dict(zip(headings_and_texts[::2], headings_and_texts[1::2], strict=True))
    return [
        GlossaryEntry(term, markdown, make_anchor(_find_section(term, sections)))
        for markdown, term in _ENTRY.findall(sections.get(GLOSSARY_HEADING, ""))
    ]


def _find_section(term: str, sections: dict[str, str]) -> str:
    """Return the heading of the first section with `term` in bold, or else with its first word."""
    teaching = {
        heading: text for heading, text in sections.items() if heading not in _SUMMARY_HEADINGS
    }
    with_bold_term = (heading for heading, text in teaching.items() if _has_bold_term(text, term))
    stem = term.split()[0].lower()[:9]
    with_stem = (
        heading for heading, text in teaching.items() if stem in f"{heading} {text}".lower()
    )
    return next(with_bold_term, None) or next(with_stem, GLOSSARY_HEADING)


def _has_bold_term(markdown: str, term: str) -> bool:
    """A bold phrase counts if it is `term`, its plural, or its leading words."""
    term = term.lower()
    phrases = (phrase.lower() for phrase in re.findall(r"\*\*(.+?)\*\*", markdown))
    return any(phrase in (term, f"{term}s") or term.startswith(f"{phrase} ") for phrase in phrases)
