"""The seccomp filter that every Linux backend installs."""

import ctypes
import errno
import os
import socket
import struct
import tempfile
from functools import cache

# Grouped by what the calls would let student code do.
DENIED_CALLS = {
    "reach the network or another program": "socket connect io_uring_setup",
    "leave the process group that we kill": "setsid setpgid",
    "leave something behind in the kernel": "shmget shmat shmctl msgget msgsnd msgrcv msgctl "
    "semget semop semtimedop semctl mq_open add_key request_key keyctl",
    "act on other processes": "ptrace process_vm_readv process_vm_writev pidfd_open "
    "setpriority ioprio_set sched_setaffinity sched_setscheduler sched_setparam sched_setattr",
    "leave links or pipes for the grader to open": "link linkat symlink symlinkat mknod mknodat",
    "bypass the file rules": "unshare setns open_by_handle_at truncate bpf perf_event_open syslog",
}
# Landlock does not cover these. They do nothing and report success, so that shutil.copy works.
IGNORED_CALLS = (
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr umask"
)
# fchmodat2, setxattrat, removexattrat and file_setattr, which older libseccomps can't name.
NEWER_CALLS = (452, 463, 466, 469)
SET_FILE_FLAGS_IOCTLS = (0x40086602, 0x401C5820)  # used by chattr
SET_OWNER_IOCTLS = (0x8901, 0x8902)  # FIOSETOWN and SIOCSPGRP
SET_OWNER_FCNTLS = (8, 15)  # F_SETOWN and F_SETOWN_EX
CLONE_NEWUSER = 0x10000000
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
SECCOMP_MODE_FILTER = 2
BPF_INSTRUCTION_BYTES = 8


def get_unavailable_reason() -> str | None:
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError) as error:
        return f"libseccomp is missing ({error})"
    return None


def install_filter(are_signals_scoped: bool) -> None:
    """Filter the calling process. Unless `are_signals_scoped`, it may then signal only itself."""
    bytecode = compile_filter(None if are_signals_scoped else os.getpid())
    buffer = ctypes.create_string_buffer(bytecode)
    program = struct.pack("HP", len(bytecode) // BPF_INSTRUCTION_BYTES, ctypes.addressof(buffer))
    libc = ctypes.CDLL(None, use_errno=True)
    zero = ctypes.c_ulong(0)
    libc.prctl(PR_SET_NO_NEW_PRIVS, ctypes.c_ulong(1), zero, zero, zero)
    if libc.prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), program) != 0:
        raise OSError(ctypes.get_errno(), "could not filter system calls")


@cache  # the fork server compiles it once for all workers
def compile_filter(signal_target_pid: int | None) -> bytes:
    """Return the BPF program. With a `signal_target_pid`, it allows signals to that pid only."""
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    def match_argument(index: int, value: int, mask: int = 0xFFFFFFFF) -> Arg:
        return Arg(index, MASKED_EQ, mask, value)

    rules = SyscallFilter(ALLOW)
    deny = ERRNO(errno.EPERM)
    for call in " ".join(DENIED_CALLS.values()).split():
        rules.add_rule(deny, call)
    for call in IGNORED_CALLS.split():
        rules.add_rule(ERRNO(0), call)
    # On ENOSYS, libc falls back to older calls whose arguments the filter can inspect.
    for newer_call in (*NEWER_CALLS, "clone3", "openat2"):
        rules.add_rule(ERRNO(errno.ENOSYS), newer_call)
    rules.add_rule(ERRNO(errno.EOPNOTSUPP), "fallocate")  # can fill a disk between two polls
    rules.add_rule(deny, "clone", match_argument(0, CLONE_NEWUSER, CLONE_NEWUSER))
    rules.add_rule(deny, "prlimit64", Arg(0, NE, 0))
    # A process that is not dumpable hides its open files from the watchdog.
    rules.add_rule(deny, "prctl", match_argument(0, PR_SET_DUMPABLE))
    # asyncio needs a stream pair, but a datagram pair can send to any socket file.
    rules.add_rule(deny, "socketpair", match_argument(1, socket.SOCK_DGRAM, socket.SOCK_DGRAM))
    for request in SET_FILE_FLAGS_IOCTLS:
        rules.add_rule(deny, "ioctl", match_argument(1, request))
    # Early Landlock versions let a process truncate a file that it may only read.
    for call, flags_index in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            condition = match_argument(flags_index, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE)
            rules.add_rule(deny, call, condition)
    if signal_target_pid:
        for call in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
            rules.add_rule(deny, call, Arg(0, NE, signal_target_pid))
        rules.add_rule(deny, "pidfd_send_signal")
        for command in SET_OWNER_FCNTLS:
            rules.add_rule(deny, "fcntl", match_argument(1, command))
        for request in SET_OWNER_IOCTLS:
            rules.add_rule(deny, "ioctl", match_argument(1, request))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
