"""The project's windows: one for each role and one for the screen.

Their panes carry options that mark them as ours. Only those are ever closed.
"""

import contextlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from handoff_tui.clients import known
from handoff_tui.clients.surroundings import IN_SESSION
from handoff_tui.errors import HandoffError
from handoff_tui.panes import launcher, server
from handoff_tui.project import Project

SCREEN = "(screen)"
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_TRUST = ("SSL_CERT_", "NODE_EXTRA_CA_CERTS", "NODE_USE_", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_OURS = ("HANDOFF_", "XDG_", "HF_")
_OF_ONE_SESSION = ("HANDOFF_ROLE", "HANDOFF_CLIENT", IN_SESSION)
_SMALLEST_WINDOW = (160, 48)  # until a terminal attaches and gives it its own size


class Launch(NamedTuple):
    role: str
    command: list[str]
    folder: str


class Pane(NamedTuple):
    id: str
    role: str
    pid: int
    dead: bool
    socket: str


def panes_of(project: Project, socket: str | None = None) -> list[Pane]:
    """On this terminal's tmux server, unless another is named."""
    socket = server.own_socket() if socket is None else socket
    columns = "@handoff_project pane_id @handoff_role pane_pid pane_dead socket_path"
    wanted = " ".join(f"#{{{column}}}" for column in columns.split())
    try:
        lines = server.run(socket, "list-panes", "-a", "-F", wanted)
    except HandoffError:
        return []  # no server yet, or no tmux
    rows = [line.split(" ", 5)[1:] for line in lines if line.startswith(f"{project.id} ")]
    return [Pane(row[0], row[1], int(row[2]), row[3] == "1", row[4]) for row in rows]


def is_alive(project: Project, pane: str) -> bool:
    return any(each.id == pane and not each.dead for each in panes_of(project))


def close(pane: str, socket: str | None = None) -> None:
    with contextlib.suppress(HandoffError):  # it has just closed by itself
        server.run(server.own_socket() if socket is None else socket, "kill-pane", "-t", pane)


def add(
    project: Project, launches: Sequence[Launch], *, with_screen: bool
) -> Iterator[tuple[str, str]]:
    """Open what is missing, each in its dead pane if it has one. Yields each pane and role."""
    panes = panes_of(project)
    screen = Launch(SCREEN, [sys.executable, "-I", "-m", "handoff_tui.cli"], str(project.root))
    running, dead = {p.role for p in panes if not p.dead}, {p.role: p.id for p in panes if p.dead}
    for launch in (*[screen] * with_screen, *launches):
        if launch.role not in running:
            yield open_one(project, launch, dead.get(launch.role, "")), launch.role


def open_one(project: Project, launch: Launch, pane: str = "") -> str:
    """In a new window unless a pane is given. Until `release`, the pane outlives its command."""
    socket, buffer = server.own_socket(), f"handoff-{os.urandom(6).hex()}"
    first = [sys.executable, "-I", "-S", str(Path(launcher.__file__)), str(shutil.which("tmux"))]
    where = ["-c", launch.folder.replace("#", "##")]
    # A new server takes no buffer before it has a session, so the pane first only waits.
    pane = pane or _new_window(project, launch.role, "-d", "-P", "-F", "#{pane_id}", "sleep", "60")
    marks = {"@handoff_role": launch.role, "@handoff_project": project.id}
    try:
        server.chain(socket, *(("set-option", "-p", "-t", pane, *mark) for mark in marks.items()))
        server.load_buffer(socket, _for_the_launcher(launch), "-b", buffer)
        server.run(socket, "respawn-pane", "-k", "-t", pane, *where, *first, buffer)
    except HandoffError:
        close(pane)
        with contextlib.suppress(HandoffError):
            server.run(socket, "delete-buffer", "-b", buffer)
        raise
    return pane


def last_words(pane: str) -> str:
    """A busy tmux drops what a command writes in the instant that it ends.

    A pipe makes that rarer, but a pane has only one, and it may be the person's log.
    """
    lines = []
    with contextlib.suppress(HandoffError):  # it has gone
        lines = server.run(server.own_socket(), "capture-pane", "-p", "-J", "-S", "-40", "-t", pane)
    said = [line.rstrip() for line in lines if line.strip() and not line.startswith("Pane is dead")]
    return "\n".join(said[-12:]) or "(nothing; run the client in a terminal to see why)"


def release(pane: str) -> None:
    """From now on the person's own `remain-on-exit` holds."""
    with contextlib.suppress(HandoffError):
        server.run(server.own_socket(), "set-option", "-p", "-u", "-t", pane, "remain-on-exit")


def _for_the_launcher(launch: Launch) -> str:
    """The pane has the caller's variables with these prefixes, and none of the server's."""
    logins = (prefix for client in known.CLIENTS for prefix in client.launcher.login_variables)
    prefixes = (*_OURS, *_PROXIES, *map(str.lower, _PROXIES), *_TRUST, *logins)
    variables = {
        name: value
        for name, value in os.environ.items()
        if name in ("PATH", "HOME") or (name.startswith(prefixes) and name not in _OF_ONE_SESSION)
    }
    variables |= {} if launch.role == SCREEN else {"HANDOFF_ROLE": launch.role}
    return json.dumps({"command": launch.command, "prefixes": prefixes, "variables": variables})


def _new_window(project: Project, role: str, *how: str) -> str:
    """Beside our other windows, or else in this terminal's session, or else in a new one."""
    socket, name = server.own_socket(), re.sub(r"[^\w-]+", "-", project.name)
    named = "-n", name if role == SCREEN else role
    ours = next((pane.id for pane in panes_of(project)), "")
    if ours or socket:
        beside = ours or os.environ.get("TMUX_PANE", "")
        target = ("-t", beside) if beside else ()
        session = server.run(socket, "display-message", "-p", *target, "#{session_id}")[0]
        return server.run(socket, "new-window", "-t", f"{session}:", *named, *how)[0]
    width, height = map(max, shutil.get_terminal_size(), _SMALLEST_WINDOW)
    session = f"handoff-{name}-{os.urandom(2).hex()}"
    # Otherwise the person's own settings could end every role as soon as nobody is attached.
    return server.chain(
        socket,
        ("new-session", "-s", session, *named, "-x", str(width), "-y", str(height), *how),
        ("set-option", "-t", session, "destroy-unattached", "off"),
        ("set-option", "-s", "exit-unattached", "off"),
    )[0]
