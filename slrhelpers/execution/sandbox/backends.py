"""Lists the sandbox backends that this machine may support. Only the self-test proves one works."""

import sys
from pathlib import Path
from types import ModuleType

from slrhelpers.errors import UserError
from slrhelpers.execution.sandbox import (
    chroot,
    landlock,
    readable_paths,
    seatbelt,
    seccomp,
    unprivileged,
)

# The strongest comes first. Each module has get_unavailable_reason(), and either enter_sandbox()
# or build_command_prefix().
BACKENDS_BY_PLATFORM: dict[str, dict[str, ModuleType]] = {
    "linux": {"Landlock": landlock, "chroot": chroot, "unprivileged user": unprivileged},
    "darwin": {"sandbox-exec": seatbelt},
}
BACKENDS = BACKENDS_BY_PLATFORM.get(sys.platform, {})
NO_SANDBOX = "no sandbox"


class SandboxUnavailableError(UserError):
    """No sandbox backend works on this machine."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Student code can't be isolated on this machine, so it was not run.\n{reason}\n"
            "The sandbox works on Linux 5.13 or later with Landlock and libseccomp. On Windows, "
            "use WSL 2, and keep Python and the course in its own file system, not below /mnt.\n"
            "To let students' code run with access to all of your files, add --no-sandbox, or set "
            "c.Grader.sandbox = False in nbgrader_config.py."
        )


def list_available_backends() -> tuple[str, ...]:
    return tuple(name for name, module in BACKENDS.items() if not module.get_unavailable_reason())


def get_unavailable_reason() -> str | None:
    """Return why no backend is available, or None if one is."""
    if list_available_backends():
        return None
    reasons = [f"{name}: {module.get_unavailable_reason()}." for name, module in BACKENDS.items()]
    return "\n".join(reasons) or "The sandbox needs Linux or macOS."


def preload_backends() -> None:
    """Do, in the fork server, the preparation that would be the same in every worker."""
    if list_available_backends():
        seccomp.compile_filter(None)
    readable_paths.list_readable_paths([])


def build_command_prefix(
    backend: str, scratch_directory: Path, private_paths: list[Path]
) -> list[str]:
    """Return the command that starts a worker in `backend`, or [] if the worker enters it."""
    module = BACKENDS.get(backend)
    if module and hasattr(module, "build_command_prefix"):
        return module.build_command_prefix(scratch_directory, private_paths)
    return []


def enter_sandbox(backend: str, scratch_directory: Path, private_paths: list[Path]) -> None:
    """Restrict the calling process with `backend`, unless a command prefix already has."""
    module = BACKENDS.get(backend)
    if module and hasattr(module, "enter_sandbox"):
        module.enter_sandbox(scratch_directory, private_paths)
