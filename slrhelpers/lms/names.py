"""Normalizing people's names, for comparison and for use as student ids."""

import re
import unicodedata


def split_words(text: str) -> list[str]:
    """Return the words of `text` without letter case or accents.

    >>> split_words("García-López, José")
    ['garcia', 'lopez', 'jose']
    """
    decomposed = unicodedata.normalize("NFKD", text)
    letters = "".join(char for char in decomposed if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", letters).casefold())


def normalize_name(name: str) -> str:
    """Return a form of `name` that ignores word order, letter case and punctuation.

    >>> normalize_name("Lê, Lân")
    'lân lê'
    """
    words = re.split(r"[\s,._'’-]+", unicodedata.normalize("NFC", name).casefold())
    return " ".join(sorted(filter(None, words)))


def normalize_name_without_accents(name: str) -> str:
    """Return a form of `name` that also ignores accents."""
    return " ".join(sorted(split_words(name)))


def make_slug(text: str) -> str:
    return "-".join(split_words(text)) or "student"


def convert_login_to_id(login: str) -> str:
    """Return `login`, or its slug if it has characters that a shell or a file system rejects."""
    is_safe = re.fullmatch(r"\w([\w.@-]*\w)?", login, re.ASCII)
    return login if is_safe else make_slug(login)
