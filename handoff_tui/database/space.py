"""Room on the state folder's disk, and the reserve that lets `forget` run when there is none."""

import contextlib
import os
import sys
from pathlib import Path

RESERVE = "reserve"
MARGIN = 128 << 10
"""Writes are refused this far ahead of a full disk, so that the server's own rarely fail."""
_RESERVE_BYTES = 1 << 20


def free(folder: Path) -> int:
    disk = os.statvfs(folder)
    if not disk.f_blocks:  # it has no size, or does not tell
        return sys.maxsize
    return (disk.f_bavail if os.geteuid() else disk.f_bfree) * disk.f_frsize


def complaint(data: Path) -> str:
    return (
        f"The disk is full at {data}, or a quota or file size limit is reached. "
        "Free some space there; recording resumes by itself."
    )


def keep_reserve(data: Path) -> None:
    """It never takes more than half of what is left."""
    with contextlib.suppress(OSError), (data / RESERVE).open("ab") as file:
        held = file.tell()
        missing = min(_RESERVE_BYTES, (free(data) + held) // 2) - held
        if missing > 0:
            file.write(os.urandom(missing))  # zeros take no room on a disk that compresses


def release_reserve(data: Path) -> None:
    (data / RESERVE).unlink(missing_ok=True)


def write_pid(path: Path, pid: int) -> None:
    """Over the old one: emptying the file first would give up its block on a full disk."""
    text = str(pid).encode()
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb", buffering=0) as file:
        try:
            file.write(text)
        except OSError:
            release_reserve(path.parent)
            file.write(text)
        file.truncate()
