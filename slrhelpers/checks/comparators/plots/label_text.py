"""Recognise names, units and keywords in the text of an axis label.

The vocabulary is English. A label in which nothing is recognised makes no claim.
"""

import re
from collections.abc import Sequence

STEM_LENGTH = 5
MAX_UNIT_TOKENS = 2  # as in "(Belgian francs)" or "in grams"

PLACEHOLDER_PATTERN = re.compile(
    r"[xy]|\d+|([xy] ?)?(axis|label|lab|axis label|values?|variable)( here)?|todo|text"
)
PREPOSITION_PATTERN = re.compile(r"\s(?:of|among|for|by|with|per|at|from|to|on)\s")
# These patterns apply to the result of `remove_names`.
LOG_PATTERN = re.compile(
    r"(?<![a-z])(semi|nat|natural)?(log|ln|lg)|transf|magnitude|exponent|power|neper"
)
LOG_PREFIX_PATTERN = re.compile(r"\W*(natural |np\.)?(log|ln|logarithm)(2|10)?(?![a-z])")
TRANSFORMATION_PATTERN = re.compile(
    r"sqrt|root|squar|cube|invers|recip|exp|transf|scale|power|[√^²³½]|\*\*|1 ?/"
)
RESIDUAL_PATTERN = re.compile(r"\bresid(ual)?s?\b")
FITTED_PATTERN = re.compile(r"\b(fitted|predicted|prediction)")
MODEL_PATTERN = re.compile(
    r"\b(fit|pred(?!ictor)|estimat|expect|model|regress|line|trend)|hat\b|ŷ|\u0302"
)
DIFFERENCE_PATTERN = re.compile(
    r"""
      \b(resid|err|miss|deviat|differ|discrep|depart|unexp|unacc|remain|left|gap|distance|vertical)
    | \b(surpris|excess|extra|surplus|shortfall|over|under|anomal|noise|detrend|adjust|offset)
    | \b(relative|compar|delay|delta|epsilon)
    | \b(above|below|beyond|off|late|early|minus|less|more|than|not|after|vs|versus|against)\b
    | \bfrom\b.*\b(fit|pred|line|model|trend|expect)
    | [−–±] | \s-\s | -\s*(fit|pred|expect)
    """,
    re.VERBOSE,
)
RESCALED_RESIDUAL_PATTERN = re.compile(
    r"\b(standardi[sz]ed|studenti[sz]ed|z.?scores?|squared|absolute)\b"
)
PROPORTION_PATTERN = re.compile(r"\b(density|proportion|probability)\b")
PERCENT_PATTERN = re.compile(r"\bpercent|%")
MULTIPLIER_PATTERN = re.compile(r"\d|\b(tens?|hundreds?|thousands?|millions?|per)\b")
# A letter outside the Latin alphabets, such as a Chinese character or a Greek epsilon.
NON_LATIN_PATTERN = re.compile(r"(?![a-z\u00aa-\u024f])[^\W\d_]")

# Each unit's dimension and its size in grams or metres, by a pattern for its spellings.
UNITS = {
    "mg|milligram(me)?s?": ("mass", 1e-3),
    "g|gram(me)?s?": ("mass", 1.0),
    "kgs?|kilos?|kilogram(me)?s?": ("mass", 1e3),
    "lbs?": ("mass", 453.59237),
    "mm|millimet(re|er)s?": ("length", 1e-3),
    "cm|centimet(re|er)s?": ("length", 1e-2),
    "m|met(re|er)s?": ("length", 1.0),
    "km|kilomet(re|er)s?": ("length", 1e3),
    "inch(es)?": ("length", 0.0254),
    "miles?": ("length", 1609.344),
}


def is_placeholder(label: str) -> bool:
    """Return whether `label` is generic, as "x" and "Y-axis" are."""
    return PLACEHOLDER_PATTERN.fullmatch(" ".join(_split_tokens(label))) is not None


def is_name(label: str, names: Sequence[str]) -> bool:
    """Return whether `label` is one of `names`, ignoring units, case and separators.

    >>> [is_name(label, ["body_mass_g"]) for label in ("Body mass (kg)", "BodyMass", "Body size")]
    [True, True, False]
    """
    spellings = {_normalise_name(label), _normalise_name(remove_units(label))} - {""}
    return any(_normalise_name(name) in spellings for name in names)


def contains_name(label: str, name: str) -> bool:
    """Return whether `label` has every significant word of `name`."""
    return extract_stems(name) <= extract_stems(label)


def is_about(label: str, name: str) -> bool:
    """Return whether `name` is the subject of `label`, and does not only qualify another noun.

    >>> [is_about(label, "bill_depth") for label in ("Depth of bill", "Error of bill depth")]
    [True, False]
    """
    subject = remove_units(label)
    if not (extract_stems(subject) and contains_name(subject, name)):
        return False
    before_preposition = PREPOSITION_PATTERN.split(subject.casefold())[0]
    last_word = _split_words(subject)[-1]
    return is_mentioned(before_preposition, [name]) and is_mentioned(last_word, [name])


def is_mentioned(label: str, names: Sequence[str], other_names: Sequence[str] = ()) -> bool:
    """Return whether `label` is one of `names`, or has a word of theirs that `other_names` lack."""
    distinctive_stems = extract_stems(*names) - extract_stems(*other_names)
    return bool(distinctive_stems & extract_stems(label)) or is_name(label, names)


def extract_stems(*texts: str) -> set[str]:
    """Return the first letters of each significant word in `texts`."""
    return {word.removesuffix("s")[:STEM_LENGTH] for text in texts for word in _split_words(text)}


def remove_units(label: str) -> str:
    """Return `label` without its qualifiers, if they are as short as a unit and have no number.

    >>> remove_units("Mass in grams"), remove_units("Graduates in low-paid jobs")
    ('Mass', 'Graduates in low-paid jobs')
    """
    subject = remove_qualifiers(label)
    tokens = _split_tokens(label.removeprefix(subject))
    is_unit = len(tokens) <= MAX_UNIT_TOKENS and not any(token.isdigit() for token in tokens)
    return subject if is_unit else label


def remove_qualifiers(label: str) -> str:
    """Return `label` up to the first bracket, comma or " in "."""
    return re.sub(r"[(\[].*|,.*| in .*", "", label, flags=re.DOTALL)


def remove_names(label: str, names: Sequence[str]) -> str:
    """Return `label` in lower case without the words of `names`, which are not keywords."""
    name_words = {word for name in names for word in _split_words(name)}
    return re.sub(
        r"[^\W_]+|_",
        lambda match: " " if match[0] in name_words or match[0] == "_" else match[0],
        _split_camel_case(label),
    )


def has_other_unit(label: str, column: str, exponent: int) -> bool:
    """Return whether `label` gives a unit other than that of `column` multiplied by 10**`exponent`.

    The column's unit is the suffix of its name. A label with a multiplier contradicts nothing.

    >>> [has_other_unit("Mass (kg)", "body_mass_g", exponent) for exponent in (0, -3)]
    [True, False]
    """
    column_units = _parse_units(_split_tokens(column)[1:][-1:])
    unit_text = label.removeprefix(remove_qualifiers(label))
    label_units = _parse_units(_split_tokens(unit_text))
    if not column_units or not label_units or MULTIPLIER_PATTERN.search(label.casefold()):
        return False
    dimension, size = column_units[0]
    return not any(
        label_dimension == dimension and abs(label_size * 10.0**exponent / size - 1) < 1e-9
        for label_dimension, label_size in label_units
    )


def _parse_units(tokens: list[str]) -> list[tuple[str, float]]:
    return [
        unit for token in tokens for pattern, unit in UNITS.items() if re.fullmatch(pattern, token)
    ]


def _normalise_name(text: str) -> str:
    return "".join(_split_words(text)).removesuffix("s")


def _split_words(text: str) -> list[str]:
    """Return the tokens of `text` without "log" and short ones ("of", "mm"), if others remain."""
    tokens = _split_tokens(text)
    words = [token for token in tokens if (len(token) > 2 or token.isdigit()) and token != "log"]
    return words or tokens


def _split_tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", _split_camel_case(text))


def _split_camel_case(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()
