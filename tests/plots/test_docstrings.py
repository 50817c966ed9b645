"""The docstrings of the public helpers, which students read with Shift+Tab."""

import inspect
import re

import pytest

import slrhelpers
from slrhelpers import interactive

HELPERS = {
    name: getattr(module, name)
    for module in (slrhelpers, interactive)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}


@pytest.mark.parametrize("name", HELPERS)
def test_docstring_lists_parameters_and_existing_related_helpers(name):
    helper = HELPERS[name]
    _, *parts = re.split(r"\n(.+)\n---+\n", inspect.getdoc(helper))
    entries = {
        heading: re.findall(r"^(?:slrhelpers\.)?(\w+) : ", text, re.MULTILINE)
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }
    assert entries.get("Parameters", []) == list(inspect.signature(helper).parameters)
    assert entries["See Also"]
    assert set(entries["See Also"]) <= set(HELPERS) - {name}
