"""Talking to a tmux server."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence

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
    return chain(socket, arguments)


def chain(socket: str, *commands: Sequence[str]) -> list[str]:
    """Several commands, with nothing between them."""
    check()
    # To tmux, an argument that ends in a semicolon ends the command.
    words = [w for each in commands for w in (";", *(re.sub(r";$", r"\\;", word) for word in each))]
    done = libtmux.Server(socket_path=socket or None).cmd(*words[1:])
    if done.returncode:
        raise HandoffError(f"tmux refused {commands[0][0]}: {' '.join(done.stderr)}.")
    return list(done.stdout)


def load_buffer(socket: str, text: str, *options: str, then: Sequence[str] = ()) -> bool:
    """Through stdin, which libtmux has not, so that the text is in no process's arguments."""
    command = ["tmux", *(["-S", socket] if socket else []), "load-buffer", *options, "-"]
    command += [";", *then] if then else []
    return not subprocess.run(command, input=text.encode(), capture_output=True).returncode
