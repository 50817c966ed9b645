"""The declaration of a question template."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from slrhelpers.quizzes.context import ModelForm, Sample
from slrhelpers.quizzes.question import Question

type QuestionFunction = Callable[[Sample, np.random.Generator], Question]


@dataclass(frozen=True)
class Template:
    name: str  # stored in quiz files and in students' browsers, so it must not change
    lesson: str  # the stem of the lesson's file
    section: str  # the heading under which the lesson teaches it
    make_question: QuestionFunction
    minutes: int  # an estimate, for a student who has studied the lesson
    needs_reasoning: bool
    forms: tuple[ModelForm, ...]
    row_range: tuple[int, int]  # of the sample's size, inclusive

    @property
    def description(self) -> str:
        return (self.make_question.__doc__ or "").splitlines()[0]

    @property
    def lesson_number(self) -> str:
        """The number as a reader sees it: "3" for 03-least-squares, "8b" for 08b-resampling."""
        return self.lesson.partition("-")[0].lstrip("0")


def define_template(
    name: str,
    lesson: str,
    section: str,
    *,
    minutes: int,
    needs_reasoning: bool = False,
    forms: tuple[ModelForm, ...] = (ModelForm.LINE,),
    row_range: tuple[int, int] = (24, 80),
) -> Callable[[QuestionFunction], Template]:
    """Return a decorator that makes a `Template` of a function, whose docstring describes it."""

    def decorate(function: QuestionFunction) -> Template:
        return Template(name, lesson, section, function, minutes, needs_reasoning, forms, row_range)

    return decorate
