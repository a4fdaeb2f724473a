"""tmux: a window with a pane for each role and one for the screen.

The window and its panes carry options that mark them as ours. Only those are ever split or closed.
"""

import contextlib
import math
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from handoff_tui.clients import known
from handoff_tui.clients.surroundings import OF_THE_LOGIN
from handoff_tui.errors import HandoffError
from handoff_tui.git import worktrees as git_worktrees
from handoff_tui.project import Project
from handoff_tui.records import COORDINATOR, PERSON
from handoff_tui.text import one_line

# Importing it reads stdout's encoding, and the screen's stand-in for stdout has none.
with contextlib.redirect_stdout(sys.__stdout__):
    import libtmux

MOST_ROLES = 20
_SCREEN = "(screen)"
_PASSED_ON = ("HANDOFF_", *OF_THE_LOGIN, "XDG_", "HF_")
_SMALLEST_WINDOW = (160, 48)  # until a terminal attaches and gives it its own size


class Place(NamedTuple):
    socket: str
    """Empty for the default server."""
    pane: str


class _Pane(NamedTuple):
    id: str
    role: str
    width: int
    height: int


def own_socket() -> str:
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def role_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", typed.strip().strip(",")).lower()
    if not re.fullmatch(r"\w[\w.-]{0,39}", name) or name in (PERSON, COORDINATOR, "all"):
        raise HandoffError(
            f"{one_line(typed, 40)!r} cannot name a role. Use one word of up to 40 letters, "
            "digits and dashes, other than you, all and coordinator."
        )
    return name


def check() -> None:
    if not shutil.which("tmux"):
        raise HandoffError(
            "tmux is not installed. Install it, or start each session in a terminal of its own "
            f"with `{known.DEFAULT.name} -n ROLE`; all the rest works without it."
        )


def up(
    project: Project,
    roles: Sequence[str],
    *,
    worktrees: bool = False,
    with_screen: bool = True,
    arguments: Mapping[str, Sequence[str]] | None = None,
) -> Place:
    """Add what is missing to the project's window. Returns the screen's pane, or a role's."""
    check()
    socket, panes, client = own_socket(), _our_panes(project), known.DEFAULT
    missing = [role for role in dict.fromkeys(roles) if role not in {p.role for p in panes}]
    if missing and not shutil.which(client.name):
        raise HandoffError(
            f"`{client.name}` is not on the PATH. Install {client.title}, then try again."
        )
    folders = {
        role: git_worktrees.for_role(project, role) if worktrees else project.worktree
        for role in missing
    }
    variables = _variables(socket)

    def open_pane(role: str, *how: str) -> str:
        command = [sys.executable, "-I", "-m", "handoff_tui.cli"]
        if role != _SCREEN:
            launch = client.launch(role, (arguments or {}).get(role, ()))
            command = ["env", f"HANDOFF_ROLE={role}", *launch]
        folder = str(folders.get(role, project.worktree)).replace("#", "##")
        where = ["-d", "-P", "-F", "#{pane_id}", "-c", folder, *variables]
        pane = _run(socket, *how, *where, *command)[0]
        _run(socket, "set-option", "-p", "-t", pane, "@handoff_role", role)
        _run(socket, "set-option", "-p", "-t", pane, "@handoff_project", project.id)
        return pane

    needs_screen = with_screen and _SCREEN not in {pane.role for pane in panes}
    if not panes:
        first = missing.pop(0) if missing else _SCREEN
        pane = open_pane(first, *_new_window(project, socket))
        _run(socket, "set-option", "-w", "-t", pane, "pane-border-status", "top")
        title = " #{?@handoff_role,#{@handoff_role},#{pane_title}} "
        _run(socket, "set-option", "-w", "-t", pane, "pane-border-format", title)
        if needs_screen and first != _SCREEN:
            open_pane(_SCREEN, "split-window", "-h", "-l", "40%", "-t", pane)
        cells = [pane]
        for role, (target, direction, share) in zip(missing, _grid(len(missing) + 1), strict=True):
            cells.append(
                open_pane(role, "split-window", direction, "-l", share, "-t", cells[target])
            )
    else:
        for role in [_SCREEN] * needs_screen + missing:
            panes = _our_panes(project)
            roomy = max(panes, key=lambda p: (p.role != _SCREEN, p.width * p.height))
            beside = role == _SCREEN or roomy.width > 4 * roomy.height
            open_pane(role, "split-window", "-h" if beside else "-v", "-t", roomy.id)
    if not (panes := _our_panes(project)):
        raise HandoffError(
            f"The panes closed as soon as they opened. Check that `{client.name}` starts."
        )
    return Place(socket, max(panes, key=lambda pane: pane.role == _SCREEN).id)


def is_up(project: Project) -> bool:
    return bool(_our_panes(project))


def down(project: Project) -> None:
    for pane in _our_panes(project):
        with contextlib.suppress(HandoffError):  # it has just closed by itself
            _run(own_socket(), "kill-pane", "-t", pane.id)


def select(place: Place) -> bool:
    """Make a pane the current one. False if this terminal must still attach to see it."""
    check()
    _run(place.socket, "select-window", "-t", place.pane)
    _run(place.socket, "select-pane", "-t", place.pane)
    if inside := bool(own_socket()) and own_socket() == place.socket:
        with contextlib.suppress(HandoffError):  # nobody is attached
            _run(place.socket, "switch-client", "-t", place.pane)
    return inside


def attach(place: Place) -> None:
    """Take over the terminal until the person detaches."""
    server = ["-S", place.socket] if place.socket else []
    outside = {name: value for name, value in os.environ.items() if name != "TMUX"}
    subprocess.run(["tmux", *server, "attach-session", "-t", place.pane], env=outside, check=False)


def capture(socket: str, pane: str) -> str:
    check()
    return "\n".join(_run(socket, "capture-pane", "-p", "-t", pane))


def copy(text: str) -> None:
    """Inside tmux, fill its buffer and have it pass the text to the terminal's clipboard."""
    if own_socket() and shutil.which("tmux"):
        command = ["tmux", "-S", own_socket(), "load-buffer", "-w", "-"]  # libtmux has no stdin
        subprocess.run(command, input=text.encode(), capture_output=True, check=False)


def _run(socket: str, *arguments: str) -> list[str]:
    # To tmux, an argument that ends in a semicolon ends the command.
    escaped = [re.sub(r";$", r"\\;", argument) for argument in arguments]
    done = libtmux.Server(socket_path=socket or None).cmd(*escaped)
    if done.returncode:
        cause = " ".join(done.stderr)
        remedy = " Make the window larger, or start fewer roles." * ("space" in cause)
        raise HandoffError(f"tmux refused {arguments[0]}: {cause}.{remedy}")
    return list(done.stdout)


def _our_panes(project: Project) -> list[_Pane]:
    columns = "#{@handoff_project} #{pane_id} #{@handoff_role} #{pane_width} #{pane_height}"
    try:
        rows = [line.split(" ") for line in _run(own_socket(), "list-panes", "-a", "-F", columns)]
    except HandoffError:
        return []  # no server yet
    return [_Pane(row[1], row[2], int(row[3]), int(row[4])) for row in rows if row[0] == project.id]


def _new_window(project: Project, socket: str) -> list[str]:
    name = re.sub(r"[^\w-]+", "-", project.name)
    if socket:
        here = ["-t", os.environ["TMUX_PANE"]] if os.environ.get("TMUX_PANE") else []
        session = _run(socket, "display-message", "-p", *here, "#{session_id}")[0]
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


def _variables(socket: str) -> list[str]:
    """A running server gives panes the environment that it started with, so pass what differs."""
    try:
        theirs = set(_run(socket, "show-environment", "-g"))
    except HandoffError:
        return []  # the server that is about to start gets ours
    names = [n for n in os.environ if n.startswith(_PASSED_ON) and n != "HANDOFF_ROLE"]
    ours = [f"{name}={os.environ[name]}" for name in names]
    return [word for pair in ours if pair not in theirs for word in ("-e", pair)]
