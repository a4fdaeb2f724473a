"""The terminal that a process reads."""

import contextlib
import os
import sys

import psutil


def terminal_of(pid: int) -> str:
    """Its path, or nothing. Left alone, psutil knows only the terminals that it saw at first."""
    path = ""
    with contextlib.suppress(OSError, psutil.Error):
        if sys.platform == "linux":
            path = os.readlink(f"/proc/{pid}/fd/0")
        else:
            psutil._psposix.get_terminal_map.cache_clear()
            path = psutil.Process(pid).terminal() or ""
    return path if path.startswith(("/dev/pts", "/dev/tty")) else ""


def is_headless(pid: int) -> bool:
    """Where no variable says so: it was given `--prompt`, or its input is no terminal."""
    try:
        process = psutil.Process(pid)
        if any(word.partition("=")[0] in ("-p", "--prompt") for word in process.cmdline()):
            return True
    except psutil.Error:
        return False
    return not terminal_of(pid)
