"""The backend for root in a container without Landlock: a user with no rights, and seccomp.

Only file permissions protect files here, so the self-test fails unless other users are denied
access to the private paths.
"""

import os
from pathlib import Path

from slrhelpers.execution.sandbox import seccomp

FIRST_UID = 2**30
# Some containers map only 65,536 ids. Debian leaves this range of them unassigned.
FALLBACK_UIDS = range(65_000, 65_500)


def get_unavailable_reason() -> str | None:
    if os.geteuid() != 0:
        return "it needs root"
    return seccomp.get_unavailable_reason()


def enter_sandbox(scratch_directory: Path, private_paths: list[Path]) -> None:
    """Switch to a uid that has no account and owns nothing but `scratch_directory`."""
    uid = FIRST_UID + os.getpid()
    try:
        os.chown(scratch_directory, uid, uid)
    except OSError:
        uid = FALLBACK_UIDS[os.getpid() % len(FALLBACK_UIDS)]
    for path in (scratch_directory, *scratch_directory.rglob("*")):
        os.chown(path, uid, uid)
    scratch_directory.parent.chmod(0o711)
    os.umask(0o077)  # this is permanent, because the seccomp filter ignores umask and chmod
    os.setgroups([])
    os.setgid(uid)
    os.setuid(uid)
    seccomp.install_filter(are_signals_scoped=True)  # one user cannot signal another
