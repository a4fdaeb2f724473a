"""Talking to a tmux server."""

import contextlib
import os
import re
import shutil
import subprocess
import sys

from handoff_tui.clients import known
from handoff_tui.errors import HandoffError

# Importing it reads stdout's encoding, and the screen's stand-in for stdout has none.
with contextlib.redirect_stdout(sys.__stdout__):
    import libtmux


def own_socket() -> str:
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def check() -> None:
    if not shutil.which("tmux"):
        raise HandoffError(
            "tmux is not installed. Install it, or start each session in a terminal of its own "
            f"with `{known.DEFAULT.name} -n ROLE`; all the rest works without it."
        )


def run(socket: str, *arguments: str) -> list[str]:
    check()
    # To tmux, an argument that ends in a semicolon ends the command.
    escaped = [re.sub(r";$", r"\\;", argument) for argument in arguments]
    done = libtmux.Server(socket_path=socket or None).cmd(*escaped)
    if done.returncode:
        cause = " ".join(done.stderr)
        remedy = " Make the window larger, or start fewer roles." * ("space" in cause)
        raise HandoffError(f"tmux refused {arguments[0]}: {cause}.{remedy}")
    return list(done.stdout)


def load_buffer(socket: str, text: str, *options: str) -> None:
    """Through stdin, which libtmux has not, so that the text is in no process's arguments."""
    command = ["tmux", *(["-S", socket] if socket else []), "load-buffer", *options, "-"]
    subprocess.run(command, input=text.encode(), capture_output=True, check=False)
