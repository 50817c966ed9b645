import ast
import subprocess
import sys
from pathlib import Path

import jedi
import pytest

import slrhelpers


def list_loaded_modules(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(result.stdout.split())


def test_import_loads_no_library():
    heavy = {"numpy", "pandas", "matplotlib", "seaborn", "statsmodels", "nbgrader"}
    assert not heavy & list_loaded_modules("import slrhelpers")


def test_importing_the_tables_loads_only_pandas():
    heavy = {"scipy", "matplotlib", "seaborn", "statsmodels", "nbgrader"}
    assert not heavy & list_loaded_modules("from slrhelpers import fit, load_penguins, tidy")


def test_type_checkers_see_the_names_that_python_does():
    tree = ast.parse(Path(slrhelpers.__file__).read_text(encoding="utf-8"))
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)} - {None}
    assert sorted(declared) == dir(slrhelpers) == slrhelpers.__all__


def test_tab_completion():
    completions = jedi.Interpreter("slrhelpers.plot_q", [{"slrhelpers": slrhelpers}]).complete()
    assert [completion.name for completion in completions] == ["plot_qq"]


@pytest.mark.parametrize("name", [name for name in slrhelpers.__all__ if name != "check"])
def test_each_helper_has_an_example_for_shift_tab(name):
    assert ">>> " in getattr(slrhelpers, name).__doc__


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError):
        from slrhelpers import tidyy  # noqa: F401
