"""The Landlock and seccomp backend, which any user of a recent Linux can use."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

from slrhelpers.execution.sandbox import readable_paths, seccomp

# scikit-learn and psutil read these. The rest of /proc would reveal other programs' commands.
PROC_FILES = ("cpuinfo", "meminfo", "stat", "self/maps", "self/stat", "self/statm", "self/status")
LINUX_CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_READ_SEARCH = 2


def get_unavailable_reason() -> str | None:
    try:
        import landlockpy

        if landlockpy.abi_version() < 1:
            return "this kernel has none"
    except (ImportError, OSError) as error:
        return str(error)
    return seccomp.get_unavailable_reason()


def enter_sandbox(scratch_directory: Path, private_paths: list[Path]) -> None:
    """Allow writes only in `scratch_directory`, and reads only there and in installed software."""
    from landlockpy import AccessFS, Ruleset, Scope

    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    read_directory = read_file | AccessFS.READ_DIR
    write_file = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    # Links and special files are excluded, because the grader later reads this directory.
    write_directory = (
        AccessFS.MAKE_REG
        | AccessFS.MAKE_DIR
        | AccessFS.REMOVE_FILE
        | AccessFS.REMOVE_DIR
        | AccessFS.REFER
    )
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in readable_paths.list_readable_paths(private_paths):
            rules.allow_path(path, read_directory if path.is_dir() else read_file)
        for name in PROC_FILES:
            with suppress(OSError):
                os.open(f"/proc/{name}", os.O_PATH)  # a rule in /proc lasts while its file is open
                rules.allow_path(f"/proc/{name}", AccessFS.READ_FILE)
        rules.allow_path(os.devnull, write_file)
        rules.allow_path(scratch_directory, read_directory | write_file | write_directory)
        seccomp.install_filter(are_signals_scoped=Scope.SIGNAL in rules.scoped)
        rules.restrict()
    _drop_capabilities()


def _drop_capabilities() -> None:
    """Drop all but CAP_DAC_READ_SEARCH, which root may need to import other users' files."""
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(LINUX_CAPABILITY_VERSION_3, 0)
    # The effective, permitted and inheritable sets, for the low and then the high 32 bits.
    capability_sets = (ctypes.c_uint32 * 6)()
    libc.capget(header, capability_sets)
    retained = capability_sets[1] & (1 << CAP_DAC_READ_SEARCH)
    if libc.capset(header, (ctypes.c_uint32 * 6)(retained, retained)) != 0:
        raise OSError(ctypes.get_errno(), "could not drop capabilities")
