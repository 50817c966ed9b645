"""A quiz: for each question, a pool with one variant for each version."""

import string
from collections.abc import Collection
from dataclasses import dataclass

from slrhelpers.quizzes.bank import TEMPLATES
from slrhelpers.quizzes.context import Context
from slrhelpers.quizzes.settings import QuizSettings
from slrhelpers.quizzes.template import Template
from slrhelpers.quizzes.variants import (
    Fingerprint,
    UnsuitableContextError,
    Variant,
    create_template_generator,
    generate_practice_variants,
    generate_variants,
    select_contexts,
)


@dataclass(frozen=True)
class Quiz:
    settings: QuizSettings
    pools: list[list[Variant]]

    @property
    def versions(self) -> dict[str, list[Variant]]:
        """The questions of each version, by its letter."""
        questions_by_version = map(list, zip(*self.pools, strict=True))
        return dict(zip(string.ascii_uppercase, questions_by_version, strict=False))

    @property
    def estimated_minutes(self) -> int:
        return sum(pool[0].template.minutes for pool in self.pools)


def build_quiz(settings: QuizSettings, own_context: Context | None) -> Quiz:
    """Draw the pools that `settings` determines. `own_context` is the instructor's data, if any."""
    pools = []
    used: set[Fingerprint] = set()
    for name in settings.questions:
        pool = generate_pool(TEMPLATES[name], settings, own_context, used)
        used.update(variant.question.fingerprint for variant in pool)
        pools.append(pool)
    return Quiz(settings, pools)


def generate_pool(
    template: Template,
    settings: QuizSettings,
    own_context: Context | None,
    excluded: Collection[Fingerprint] = (),
) -> list[Variant]:
    """Return a variant for each version, none of them on a practice page or in `excluded`.

    They share a template and a context, so that the versions are equally hard. The context is
    `own_context` if the template accepts its form, and otherwise a bundled one.
    """
    rng = create_template_generator(template, settings.seed)
    if own_context and own_context.form in template.forms:
        contexts = [own_context]
    else:
        bundled = select_contexts(template)
        contexts = [bundled[index] for index in rng.permutation(len(bundled))]
    published = {variant.question.fingerprint for variant in generate_practice_variants(template)}
    for context in contexts:
        try:
            return generate_variants(
                template, [context], rng, settings.versions, {*published, *excluded}
            )
        except UnsuitableContextError:
            if context is contexts[-1]:
                raise
    raise AssertionError(f"No context has a form that '{template.name}' accepts.")
