"""Lists what the bundle installs, pinned to the versions on the instructor's machine."""

import ast
from collections.abc import Collection, Iterator
from importlib.metadata import distributions, packages_distributions

from slrhelpers.course.constants import parse_cell
from slrhelpers.course.lab import Lab
from slrhelpers.errors import UserError

PACKAGE_NAME = "slrhelpers"


def format_requirements(lab: Lab, extra_modules: Collection[str]) -> str:
    """Return a requirements file: this package, what `lab` imports, and `extra_modules`."""
    distribution_names_by_module = packages_distributions()
    for module_name in extra_modules:
        if module_name not in distribution_names_by_module:
            raise UserError(
                f"No installed library provides the module '{module_name}', so its version is "
                "unknown. Install it here first, and give the name that students import."
            )
    names = {
        name
        for module_name in (*_iterate_imported_modules(lab), *extra_modules)
        for name in distribution_names_by_module.get(module_name, [])
    }
    return "".join(f"{name}\n" for name in ["./package", *sorted(names - {PACKAGE_NAME})])


def format_constraints() -> str:
    """Return a constraints file that pins each library that was installed from an index."""
    pins_by_name: dict[str, str] = {}
    for distribution in distributions():
        if distribution.origin is None and distribution.name != PACKAGE_NAME:
            public_version, _, _ = distribution.version.partition("+")
            # As with imports, the first one on sys.path counts.
            pins_by_name.setdefault(distribution.name, f"{distribution.name}=={public_version}\n")
    return "".join(sorted(pins_by_name.values(), key=str.casefold))


def _iterate_imported_modules(lab: Lab) -> Iterator[str]:
    """Yield the top-level modules that the lab's notebooks and Python files import."""
    sources = [
        cell.source
        for notebook in lab.notebooks
        for cell in notebook.solution.cells
        if cell.cell_type == "code"
    ]
    sources += [
        path.read_text("utf-8", errors="replace")
        for path in lab.files.values()
        if path.suffix == ".py"
    ]
    for source in sources:
        for node in ast.walk(parse_cell(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
                yield node.module.partition(".")[0]
