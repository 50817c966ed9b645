"""The macOS backend, which runs the worker under sandbox-exec. It has not been run on a Mac."""

import shutil
from pathlib import Path

import slrhelpers
from slrhelpers.execution.sandbox import readable_paths

PROGRAM = Path("/usr/bin/sandbox-exec")  # never looked up on the PATH
# Sysctls are allowed by name, because one of the others reveals any program's environment.
PROFILE = """
(version 1)
(deny default)
(deny process-info* file-link)
(allow process-exec process-fork ipc-posix-sem file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.sysv.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.version")
  (sysctl-name "kern.usrstack64") (sysctl-name "kern.secure_kernel"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* file-write-data (literal "/dev/null"))
(allow file-read* (subpath "/dev/fd"))
(allow file-read* file-write* (subpath (param "SCRATCH")))
(deny file-write-create (require-all (subpath (param "SCRATCH")) (vnode-type SYMLINK)))
(deny file-write-flags (subpath (param "SCRATCH")))
"""


def get_unavailable_reason() -> str | None:
    return None if PROGRAM.exists() else f"there is no {PROGRAM}"


def build_command_prefix(scratch_directory: Path, private_paths: list[Path]) -> list[str]:
    """Return the sandbox-exec command. Paths are parameters, so none can be parsed as a rule."""
    _copy_font_cache(scratch_directory / "home" / ".matplotlib")
    paths_by_filter = {
        # The dynamic loader lists the root, and Python lists a checkout to import this package.
        "literal": {Path("/"), Path(slrhelpers.__file__).resolve().parents[1]},
        "subpath": readable_paths.list_readable_paths(private_paths),
    }
    rules = [PROFILE]
    parameters = [f"-DSCRATCH={scratch_directory}"]
    for filter_name, paths in paths_by_filter.items():
        for index, path in enumerate(sorted(paths)):
            rules.append(f'(allow file-read* ({filter_name} (param "{filter_name}{index}")))')
            parameters.append(f"-D{filter_name}{index}={path}")
    return [str(PROGRAM), "-p", "\n".join(rules), *parameters, "--"]


def _copy_font_cache(directory: Path) -> None:
    """Copy matplotlib's font list to `directory`, so that each worker need not rebuild it."""
    import matplotlib.font_manager  # the import writes the list if there is none

    directory.mkdir()
    for path in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(path, directory)
