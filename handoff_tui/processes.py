"""Whether a process is still there."""

import contextlib

import psutil


def is_alive(pid: int) -> bool:
    with contextlib.suppress(psutil.Error):
        return bool(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
