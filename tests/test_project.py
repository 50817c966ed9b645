"""The files around the package agree with it, and with each other."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from support.courses import REPOSITORY

from slrhelpers.authoring.site.cells import make_anchor

DOC_PATHS = [*REPOSITORY.glob("*.md"), *sorted(REPOSITORY.glob("docs/*.md"))]


@pytest.mark.parametrize("doc_path", DOC_PATHS, ids=lambda path: path.name)
def test_doc_links_resolve(doc_path):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", doc_path.read_text("utf-8")):
        target = doc_path.parent / path if path else doc_path
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in map(make_anchor, headings)


def normalize_distribution_name(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def list_imported_modules(directory):
    modules = set()
    for path in directory.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    return modules


def test_every_imported_library_is_declared():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    declared = set(map(normalize_distribution_name, project["dependencies"]))
    distributions = packages_distributions()
    modules = list_imported_modules(REPOSITORY / "slrhelpers") - sys.stdlib_module_names
    imported = {
        normalize_distribution_name(distributions[module][0])
        for module in modules - {"slrhelpers"}
        if module in distributions  # the sandbox's libraries are installed only on Linux
    }
    assert "nbgrader" in imported
    assert imported - declared == set()


@pytest.mark.slow
def test_make_replaces_an_environment_that_an_older_python_left(tmp_path):
    """The stub fails every command, as an older Python fails the version check and the install."""
    shutil.copy(REPOSITORY / "Makefile", tmp_path)
    # With no project to install, pip fails at once, after the environment has been replaced.
    (tmp_path / "pyproject.toml").write_text("not toml")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "python3", "pip"):
        (tmp_path / ".venv/bin" / name).symlink_to(shutil.which("false"))
    subprocess.run(
        ["make", f"PYTHON={sys.executable}", ".venv/installed"], cwd=tmp_path, capture_output=True
    )
    version = subprocess.check_output([tmp_path / ".venv/bin/python", "-V"], text=True)
    assert version.split()[1] == sys.version.split()[0]
