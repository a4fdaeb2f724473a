"""The project's window: a pane for each role and one for the screen.

Its panes carry options that mark them as ours. Only those are ever split or closed.
"""

import contextlib
import json
import math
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
    width: int
    height: int
    pid: int
    dead: bool


def panes_of(project: Project) -> list[Pane]:
    columns = "@handoff_project pane_id @handoff_role pane_width pane_height pane_pid pane_dead"
    wanted = " ".join(f"#{{{column}}}" for column in columns.split())
    try:
        lines = server.run(server.own_socket(), "list-panes", "-a", "-F", wanted)
    except HandoffError:
        return []  # no server yet, or no tmux
    rows = [line.split(" ")[1:] for line in lines if line.startswith(f"{project.id} ")]
    return [Pane(r[0], r[1], int(r[2]), int(r[3]), int(r[4]), r[5] == "1") for r in rows]


def close(pane: str) -> None:
    with contextlib.suppress(HandoffError):  # it has just closed by itself
        server.run(server.own_socket(), "kill-pane", "-t", pane)


def add(project: Project, launches: Sequence[Launch], *, with_screen: bool) -> Iterator[Pane]:
    """Open what is missing, each in its dead pane if it has one. Yields the new panes."""
    socket, panes = server.own_socket(), panes_of(project)
    screen = Launch(SCREEN, [sys.executable, "-I", "-m", "handoff_tui.cli"], str(project.worktree))
    running, dead = {p.role for p in panes if not p.dead}, {p.role: p.id for p in panes if p.dead}
    wanted = [each for each in (*launches, *[screen] * with_screen) if each.role not in running]

    def start(launch: Launch, *how: str) -> Pane:
        return _start(project, launch, *how)

    if wanted and not panes:
        first, roles = wanted[0], [each for each in wanted[1:] if each.role != SCREEN]
        cells = [start(first, *_new_window(project, socket))]
        yield cells[0]
        title = " #{?@handoff_role,#{@handoff_role},#{pane_title}} "
        server.run(socket, "set-option", "-w", "-t", cells[0].id, "pane-border-status", "top")
        server.run(socket, "set-option", "-w", "-t", cells[0].id, "pane-border-format", title)
        if screen in wanted[1:]:
            yield start(screen, "split-window", "-h", "-l", "40%", "-t", cells[0].id)
        for each, (cell, direction, share) in zip(roles, _grid(len(roles) + 1), strict=True):
            cells.append(start(each, "split-window", direction, "-l", share, "-t", cells[cell].id))
            yield cells[-1]
        return
    for each in sorted(wanted, key=lambda each: each.role != SCREEN):
        if each.role in dead:
            yield start(each, "respawn-pane", "-t", dead[each.role])
        else:
            roomy = max(panes_of(project), key=lambda p: (p.role != SCREEN, p.width * p.height))
            beside = each.role == SCREEN or roomy.width > 4 * roomy.height
            yield start(each, "split-window", "-h" if beside else "-v", "-t", roomy.id)


def last_words(pane: str) -> str:
    lines = server.run(server.own_socket(), "capture-pane", "-p", "-J", "-S", "-40", "-t", pane)
    said = [line.rstrip() for line in lines if line.strip() and not line.startswith("Pane is dead")]
    return "\n".join(said[-12:])


def release(pane: str) -> None:
    """From now on the person's own `remain-on-exit` holds."""
    with contextlib.suppress(HandoffError):
        server.run(server.own_socket(), "set-option", "-p", "-u", "-t", pane, "remain-on-exit")


def _start(project: Project, launch: Launch, *how: str) -> Pane:
    socket, buffer = server.own_socket(), f"handoff-{os.urandom(6).hex()}"
    first = [sys.executable, "-I", "-S", str(Path(launcher.__file__)), str(shutil.which("tmux"))]
    where = ["-c", launch.folder.replace("#", "##")]
    # A new server takes no buffer before it has a session, so the pane first only waits.
    if how[0] == "respawn-pane":
        pane = how[-1]
    else:
        pane = server.run(socket, *how, "-d", "-P", "-F", "#{pane_id}", *where, "sleep", "60")[0]
    server.run(socket, "set-option", "-p", "-t", pane, "@handoff_role", launch.role)
    server.run(socket, "set-option", "-p", "-t", pane, "@handoff_project", project.id)
    server.load_buffer(socket, _variables(launch.role), "-b", buffer)
    try:
        server.run(
            socket, "respawn-pane", "-k", "-t", pane, *where, *first, buffer, *launch.command
        )
    except HandoffError:
        server.run(socket, "delete-buffer", "-b", buffer)
        close(pane)
        raise
    return Pane(pane, launch.role, 0, 0, 0, False)


def _variables(role: str) -> str:
    """The pane has the caller's variables with these prefixes, and none of the server's."""
    logins = (prefix for client in known.CLIENTS for prefix in client.launcher.login_variables)
    prefixes = (*_OURS, *_PROXIES, *map(str.lower, _PROXIES), *_TRUST, *logins)
    variables = {
        name: value
        for name, value in os.environ.items()
        if name in ("PATH", "HOME") or (name.startswith(prefixes) and name not in _OF_ONE_SESSION)
    }
    own = {} if role == SCREEN else {"HANDOFF_ROLE": role}
    return json.dumps({"prefixes": prefixes, "variables": variables | own})


def _new_window(project: Project, socket: str) -> list[str]:
    name = re.sub(r"[^\w-]+", "-", project.name)
    if socket:
        here = ["-t", os.environ["TMUX_PANE"]] if os.environ.get("TMUX_PANE") else []
        session = server.run(socket, "display-message", "-p", *here, "#{session_id}")[0]
        return ["new-window", "-t", f"{session}:", "-n", name]
    width, height = map(max, shutil.get_terminal_size(), _SMALLEST_WINDOW)
    session = f"handoff-{name}-{os.urandom(2).hex()}"
    return ["new-session", "-s", session, "-n", name, "-x", str(width), "-y", str(height)]


def _grid(cells: int) -> Iterator[tuple[int, str, str]]:
    """The splits that cut a pane into even cells: which cell, which way, the new one's share."""
    columns = 1 if cells <= 3 else 2 if cells <= 8 else 3
    for column in range(1, columns):
        yield column - 1, "-h", f"{100 * (columns - column) // (columns - column + 1)}%"
    made = columns
    for column in range(columns):
        rows, above = math.ceil((cells - column) / columns), column
        for row in range(1, rows):
            yield above, "-v", f"{100 * (rows - row) // (rows - row + 1)}%"
            above, made = made, made + 1
