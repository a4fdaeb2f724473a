"""Proving that a client's hooks reach the hub: the real client starts, and calls no model."""

import contextlib
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from handoff_tui.clients import known, surroundings
from handoff_tui.clients.interface import Client
from handoff_tui.clients.process_groups import doomed_group
from handoff_tui.project import Project
from handoff_tui.text import one_line

_SECONDS = 90
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def note_arrival(project: Project, variables: Mapping[str, str]) -> bool:
    """In the hub: whether the hook is a probe's, and so is not to be recorded."""
    if token := variables.get(surroundings.PROBE, ""):
        with contextlib.suppress(OSError, ValueError):  # `doctor` has already seen another
            _mark(project, token).with_suffix(".sent").rename(_mark(project, token))
    return bool(token)


def silence_of(client: Client, program: str, project: Project) -> str | None:
    """None if a hook arrived; else the last that the client said."""
    token = os.urandom(8).hex()
    mark = _mark(project, token)
    mark.with_suffix(".sent").touch()
    with socket.socket() as closed, tempfile.TemporaryFile() as said, doomed_group() as group:
        closed.bind(("127.0.0.1", 0))  # held, so that nothing can listen there
        arguments, variables = client.setup.probe(f"http://127.0.0.1:{closed.getsockname()[1]}")
        child = subprocess.Popen(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=said,
            stderr=said,
            cwd=project.worktree,
            env=known.environment() | variables | {surroundings.PROBE: token},
            process_group=group,
        )
        try:
            deadline = time.monotonic() + _SECONDS
            while not mark.exists() and child.poll() is None and time.monotonic() < deadline:
                time.sleep(0.05)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)  # so that it clears up after itself
            said.seek(0)
            words = _COLOUR.sub("", said.read().decode(errors="replace"))
            return None if mark.exists() else one_line(words[-400:], 400)
        finally:
            child.kill()
            child.wait()
            for path in (mark, mark.with_suffix(".sent")):
                path.unlink(missing_ok=True)


def _mark(project: Project, token: str) -> Path:
    return project.data / f"probe-{''.join(filter(str.isalnum, token))}.arrived"
