"""The practice pages. Python generates every variant, and assets/practice.js only compares."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from slrhelpers.authoring.site.cells import make_anchor
from slrhelpers.authoring.site.pages import Link, render_asset
from slrhelpers.quizzes.formatting import render_inline_markdown, render_markdown
from slrhelpers.quizzes.plot import read_plot_style
from slrhelpers.quizzes.question import ChoiceQuestion, Number, NumericQuestion, Question
from slrhelpers.quizzes.template import Template
from slrhelpers.quizzes.variants import generate_practice_variants

# The review has every template, so it takes fewer variants of each to stay well below 2 MB.
REVIEW_VARIANT_COUNT = 10


@dataclass(frozen=True)
class PracticeSkill:
    """A template, with a link to the section of the lesson that teaches it."""

    template: Template
    section: Link

    @classmethod
    def from_lesson(cls, template: Template, lesson: Link, lesson_html: Markup) -> PracticeSkill:
        """Link to the whole `lesson` if the instructor has renamed or removed the section."""
        anchor = make_anchor(template.section)
        if f'id="{anchor}"' not in lesson_html:
            return cls(template, lesson)
        text = f"{template.section} (lesson {template.lesson_number})"
        return cls(template, Link(text, f"{lesson.url}#{anchor}"))

    @cached_property
    def variants(self) -> list[dict[str, Any]]:
        return [
            _serialize_question(variant.question)
            for variant in generate_practice_variants(self.template)
        ]


def render_practice(
    heading: str, skills: Iterable[PracticeSkill], is_review: bool = False
) -> Markup:
    """Render the body of a page that is one directory below the site's root."""
    data = [
        {
            "name": skill.template.name,
            "description": skill.template.description,
            "section": {"text": skill.section.text, "url": f"../{skill.section.url}"},
            "variants": skill.variants[-REVIEW_VARIANT_COUNT:] if is_review else skill.variants,
        }
        for skill in skills
    ]
    return render_asset(
        "practice.html",
        heading=heading,
        skills=data,
        is_review=is_review,
        plot_style=read_plot_style(),
    )


def _serialize_question(question: Question) -> dict[str, Any]:
    """Every string in the result is HTML."""
    prompt = render_markdown(question.prompt)
    data: dict[str, Any] = {
        "prompt": prompt + question.plot.render_svg() if question.plot else prompt,
        "hint": render_inline_markdown(question.hint),
        "solution": render_inline_markdown(question.solution),
    }
    match question:
        case ChoiceQuestion():
            data["options"] = [
                {
                    "text": render_inline_markdown(option.text),
                    "feedback": render_inline_markdown(option.feedback),
                    "isCorrect": option.is_correct,
                }
                for option in question.options
            ]
        case NumericQuestion():
            data["answer"] = _serialize_number(question.answer)
            data["mistakes"] = [_serialize_number(mistake) for mistake in question.mistakes]
    return data


def _serialize_number(number: Number) -> Mapping[str, Any]:
    return {
        "value": float(f"{number.value:.8g}"),
        "tolerance": float(f"{number.tolerance:.4g}"),
        "feedback": render_inline_markdown(number.feedback),
    }
