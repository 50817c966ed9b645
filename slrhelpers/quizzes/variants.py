"""Drawing distinct, repeatable variants of a template."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from slrhelpers.errors import UserError
from slrhelpers.quizzes.context import Context, Sample
from slrhelpers.quizzes.contexts import load_contexts
from slrhelpers.quizzes.question import Question, UnsuitableSampleError
from slrhelpers.quizzes.template import Template

PRACTICE_VARIANT_COUNT = 25
PRACTICE_SEED = 0
MAX_ATTEMPTS_PER_VARIANT = 200

type Fingerprint = tuple[str, str]


class UnsuitableContextError(UserError):
    """No context gives a further clear variant of the template."""


@dataclass(frozen=True)
class Variant:
    template: Template
    sample: Sample
    question: Question


def select_contexts(template: Template) -> list[Context]:
    """Return the bundled contexts whose form `template` accepts."""
    return [context for context in load_contexts() if context.form in template.forms]


def create_template_generator(template: Template, seed: int) -> np.random.Generator:
    """Seed by name, so that adding or reordering templates changes no other's variants."""
    return np.random.default_rng([seed, zlib.crc32(template.name.encode())])


def generate_variants(
    template: Template,
    contexts: Sequence[Context],
    rng: np.random.Generator,
    count: int,
    excluded: Collection[Fingerprint] = (),
) -> list[Variant]:
    """Return `count` distinct variants, none with a fingerprint in `excluded`.

    They take the `contexts` in turn, and skip one whose sample is unsuitable. A larger `count`
    gives the same first variants.
    """
    variants: list[Variant] = []
    seen = set(excluded)
    attempt_count = failure_count = 0
    while len(variants) < count:
        if failure_count == MAX_ATTEMPTS_PER_VARIANT:
            raise UnsuitableContextError(
                f"The data gives only {len(variants)} of the {count} clear variants that are "
                f"needed for '{template.name}'. Remove it from the quiz, or use other data."
            )
        variant = _try_variant(template, contexts[attempt_count % len(contexts)], rng)
        attempt_count += 1
        if variant is None or variant.question.fingerprint in seen:
            failure_count += 1
        else:
            failure_count = 0
            seen.add(variant.question.fingerprint)
            variants.append(variant)
    return variants


def generate_practice_variants(template: Template) -> list[Variant]:
    """Return the variants that the site publishes."""
    rng = create_template_generator(template, PRACTICE_SEED)
    contexts = select_contexts(template)
    shuffled = [contexts[index] for index in rng.permutation(len(contexts))]
    return generate_variants(template, shuffled, rng, PRACTICE_VARIANT_COUNT)


def _try_variant(template: Template, context: Context, rng: np.random.Generator) -> Variant | None:
    row_count = int(rng.integers(*template.row_range, endpoint=True))
    try:
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            sample = Sample(context, *context.draw_rows(rng, row_count))
            return Variant(template, sample, template.make_question(sample, rng))
    except UnsuitableSampleError, FloatingPointError:
        return None
