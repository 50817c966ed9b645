"""The code of a one-file notebook's first cell. It runs before slrhelpers is importable."""


def _slr_set_up(package: str, data: str, libraries: dict, title: str) -> None:
    import atexit
    import base64
    import importlib.util
    import io
    import itertools
    import lzma
    import os
    import shutil
    import sys
    import tempfile
    import zipfile
    from pathlib import Path

    class SetUpError(Exception):
        def _render_traceback_(self) -> list:
            return [str(self)]

    def open_archive(encoded_archive: str) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(encoded_archive))))

    def is_conflicting(path: Path, content: bytes) -> bool:
        if path.is_file():  # an editor may have changed the line endings
            return path.read_bytes().splitlines() != content.splitlines()
        return os.path.lexists(path) or any(parent.is_file() for parent in path.parents)

    if sys.version_info < (3, 13):  # noqa: UP036
        raise SetUpError("This notebook needs Python 3.13 or later. Choose a newer kernel.")
    missing_libraries = [
        name for module, name in libraries.items() if not importlib.util.find_spec(module)
    ]
    if missing_libraries:
        raise SetUpError(
            f"This notebook needs {', '.join(missing_libraries)}. Run this line in a new cell, "
            f"and then run the first cell again:\n\n%pip install {' '.join(missing_libraries)}"
        )

    if "slrhelpers" not in sys.modules:
        package_directory = tempfile.mkdtemp(prefix="slrhelpers-")
        atexit.register(shutil.rmtree, package_directory, ignore_errors=True)
        open_archive(package).extractall(package_directory)
        sys.path.insert(0, package_directory)
        importlib.import_module("slrhelpers")

    # Your own files are never replaced. If a name conflicts, the data goes in a new directory.
    archive = open_archive(data)
    files = {name: archive.read(name) for name in archive.namelist()}
    for directory_number in itertools.count():
        directory = Path(f"{title}-data-{directory_number}" if directory_number else ".")
        if not any(is_conflicting(directory / name, content) for name, content in files.items()):
            break
    for name in files:
        if not (directory / name).exists():
            archive.extract(name, directory)
    if directory_number:
        os.chdir(directory)
        print(
            f"A file of yours has the name of a data file, so this notebook works in {directory}."
        )
    print(f"Ready: slrhelpers{''.join(f', {name}' for name in files)}.")
