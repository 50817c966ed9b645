"""The unprivileged-user backend inside a private root directory. It needs permission to mount."""

import ctypes
import os
from pathlib import Path

from slrhelpers.execution.sandbox import readable_paths, unprivileged

CLONE_NEWNS = 0x20000
MS_RDONLY = 0x1
MS_REMOUNT = 0x20
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000

get_unavailable_reason = unprivileged.get_unavailable_reason


def enter_sandbox(scratch_directory: Path, private_paths: list[Path]) -> None:
    """Hide every file except those of `scratch_directory` and of the installed software."""
    _call_libc("unshare", CLONE_NEWNS)
    _mount("", Path("/"), MS_REC | MS_PRIVATE)  # no other process sees the mounts below
    os.umask(0o066)  # the parents of each mount point cannot be listed
    new_root = scratch_directory / "root"
    new_root.mkdir()
    _mount("tmpfs", new_root, options="mode=711")
    paths = readable_paths.list_readable_paths(private_paths)
    for path in paths:
        if paths.isdisjoint(path.parents):
            mount_point = _bind_mount(path, new_root, MS_REC)
            _mount("", mount_point, MS_REMOUNT | MS_BIND | MS_RDONLY)
    _bind_mount(scratch_directory, new_root)
    _bind_mount(Path(os.devnull), new_root)
    (new_root / "proc").mkdir()
    _mount("proc", new_root / "proc", options="hidepid=2")
    working_directory = Path.cwd()
    os.chroot(new_root)
    os.chdir(working_directory)
    unprivileged.enter_sandbox(scratch_directory, private_paths)


def _bind_mount(path: Path, new_root: Path, flags: int = 0) -> Path:
    """Mount `path` at the same location below `new_root`, and return the mount point."""
    mount_point = new_root / path.relative_to("/")
    mount_point.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        mount_point.mkdir()
    else:
        mount_point.touch()
    _mount(str(path), mount_point, MS_BIND | flags)
    return mount_point


def _mount(source: str, target: Path, flags: int = 0, options: str = "") -> None:
    """Call mount(2). `source` is a path to bind, or the type of a new file system."""
    name = os.fsencode(source)
    _call_libc("mount", name, bytes(target), name, ctypes.c_ulong(flags), options.encode())


def _call_libc(function_name: str, *arguments: object) -> None:
    function = getattr(ctypes.CDLL(None, use_errno=True), function_name)
    if function(*arguments) != 0:
        raise OSError(f"{function_name}: {os.strerror(ctypes.get_errno())}")
