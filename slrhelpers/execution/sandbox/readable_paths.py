"""The paths that sandboxed code may read, in addition to its scratch directory."""

import mimetypes
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import slrhelpers

SYSTEM_PATHS = (
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    *mimetypes.knownfiles,  # openpyxl fails if one of these exists and cannot be read
    # Libraries size their thread pools from these.
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
)
MACOS_PATHS = (
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple",
    "/Library/Fonts",
    "/private/var/db/timezone",
    "/private/var/select",
    "/opt/homebrew/Cellar",
    "/usr/local/Cellar",
)
PREFIX_PATHS = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg", "share/*")
FRAMEWORK_PATHS = ("Python", "Resources")  # of a Python that is a macOS framework


@cache
def find_installed_paths() -> dict[Path, Path]:
    """Map each path that Python and common programs need to its resolved path."""
    names = (*SYSTEM_PATHS, *MACOS_PATHS, *sys.path, *slrhelpers.__path__)
    paths = {Path(name).absolute() for name in names if name}
    for prefix in map(Path, {sys.prefix, sys.base_prefix, "/usr", "/usr/local"}):
        for pattern in PREFIX_PATHS + FRAMEWORK_PATHS:
            paths.update(prefix.glob(pattern))
        paths.discard(prefix / "share" / "nbgrader")  # the default exchange of every course
    return {path: path.resolve() for path in paths if path.exists()}


def list_readable_paths(private_paths: Iterable[Path]) -> set[Path]:
    """Return the installed paths, except those that contain one of `private_paths`."""
    # Each worker runs this, and searching text is much faster than comparing Path objects.
    private_text = "".join(f"\0{path}{os.sep}" for path in private_paths)
    readable_paths: set[Path] = set()
    for path, resolved_path in find_installed_paths().items():
        if f"\0{str(resolved_path).rstrip(os.sep)}{os.sep}" not in private_text:
            readable_paths.update((path, resolved_path))
    return readable_paths
