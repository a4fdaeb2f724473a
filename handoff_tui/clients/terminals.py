"""The terminal that a process reads."""

import contextlib
import os
import subprocess
import sys


def terminal_of(pid: int) -> str:
    """Its path, or nothing. psutil's answer knows only the terminals that it saw at first."""
    path = ""
    with contextlib.suppress(OSError):
        if sys.platform == "linux":
            path = os.readlink(f"/proc/{pid}/fd/0")
        else:
            said = subprocess.run(["ps", "-o", "tty=", "-p", str(pid)], capture_output=True).stdout
            path = f"/dev/{os.fsdecode(said).strip()}"
    return path if path.startswith(("/dev/pts", "/dev/tty")) else ""
