"""Replaces an attribute for the duration of a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def replace_attribute(owner: object, name: str, value: object) -> Iterator[None]:
    """Set `owner.name` to `value`, and restore it on exit."""
    original = getattr(owner, name)
    is_inherited_method = callable(original) and name not in vars(owner)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if is_inherited_method:
            delattr(owner, name)
        else:
            setattr(owner, name, original)
