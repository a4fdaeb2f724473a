"""Which Claude Code is installed, and what it accepts."""

import contextlib
import re
import shutil
import subprocess

from handoff_tui.errors import HandoffError

Version = tuple[int, ...]

OLDEST: Version = (2, 1, 191)
KNOWS_INTERRUPT: Version = (2, 1, 257)
"""Older ones drop every hook, silently, if the file names that event."""
AWAITS_SERVER: Version = (2, 1, 358)
"""Older ones may show an error for a hook whose MCP server is still starting."""


def installed() -> Version | None:
    """None if there is no `claude` on PATH, or it does not say."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if program := shutil.which("claude"):
            command = [program, "--version"]
            said = subprocess.run(command, input=b"", capture_output=True, timeout=20).stdout
            return parse(said.decode(errors="replace"))
    return None


def parse(text: str) -> Version | None:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else None


def written(version: Version) -> str:
    return ".".join(map(str, version))


def require_supported() -> Version | None:
    if (version := installed()) and version < OLDEST:
        raise HandoffError(
            f"Claude Code {written(version)} is too old: handoff needs {written(OLDEST)} or later. "
            "Run `claude update`, then `handoff init`."
        )
    return version
