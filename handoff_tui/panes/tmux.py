"""tmux, as the commands and the screen use it: opening, showing and typing into panes."""

import contextlib
import os
import re
import shutil
import subprocess
import time
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.panes import server, window
from handoff_tui.project import Project
from handoff_tui.records import ANYONE, COORDINATOR, PERSON
from handoff_tui.text import one_line

MOST_ROLES = 20
_WATCHED_SECONDS = (1.0, 4.0)  # at least, and for a client that gives no sign of life
_BUSY_TERMINAL_SECONDS = 10


class Place(NamedTuple):
    socket: str
    """Empty for the default server."""
    pane: str


def role_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", typed.strip().strip(",")).lower()
    is_word = re.fullmatch(r"\w[\w.-]{0,39}", name) and not re.search(r"\.(\.|lock$|$)|-$", name)
    if not is_word or name in (PERSON, "person", "the-person", COORDINATOR, ANYONE, "all"):
        raise HandoffError(
            f"{one_line(typed, 40)!r} cannot name a role. Use one word of up to 40 letters, "
            "digits and dashes, other than you, all, anyone and coordinator."
        )
    return name


def open_panes(
    project: Project,
    launches: Sequence[window.Launch],
    *,
    with_screen: bool,
    running: Callable[[], set[str]] = set,
) -> dict[str, str]:
    """Returns why some did not start, by role. `running` names those known to have."""
    server.check()
    opened: dict[str, str] = {}
    failed: dict[str, str] = {}
    try:
        opened.update(window.add(project, launches, with_screen=with_screen))
    except HandoffError as error:
        late = [each.role for each in launches if each.role not in opened.values()]
        failed = dict.fromkeys(late or [window.SCREEN], str(error))
    began, (least, most) = time.monotonic(), _WATCHED_SECONDS
    while opened and (passed := time.monotonic() - began) < most:
        time.sleep(0.1)
        alive = {p.role for p in window.panes_of(project) if p.id in opened and not p.dead}
        if passed > least and alive - {window.SCREEN} <= running():
            break
    living = {pane.id for pane in window.panes_of(project) if not pane.dead}
    for pane, role in opened.items():
        if pane in living:
            window.release(pane)
        else:
            failed[role] = f"It ended at once, and said:\n{window.last_words(pane)}"
            window.close(pane)
    if failed and all(role == window.SCREEN or role in failed for role in opened.values()):
        for pane in opened:
            window.close(pane)
    return failed


def failure(failed: Mapping[str, str], advice: str = "") -> HandoffError:
    reasons = dict.fromkeys(failed.values())
    lines = [
        f"{', '.join(role for role in failed if failed[role] == why)} did not start. {why}"
        for why in reasons
    ]
    return HandoffError("\n".join([*lines, f"Correct that and try again. {advice}".strip()]))


def place_of(project: Project, role: str = window.SCREEN) -> Place:
    """The role's pane, or else any of ours."""
    if not (panes := window.panes_of(project)):
        raise HandoffError("No pane is open. Name the roles to start: `handoff up ROLE...`.")
    return Place(server.own_socket(), max(panes, key=lambda pane: pane.role == role).id)


def is_up(project: Project) -> bool:
    return bool(window.panes_of(project))


def down(project: Project) -> None:
    """The pane that this runs in goes last."""
    for pane in sorted(window.panes_of(project), key=lambda p: p.id == os.environ.get("TMUX_PANE")):
        window.close(pane.id)


def close_role(project: Project, role: str) -> None:
    for pane in window.panes_of(project):
        if pane.role == role:
            window.close(pane.id)


def select(place: Place) -> bool:
    """Make a pane the current one. False if this terminal must still attach to see it."""
    server.run(place.socket, "select-window", "-t", place.pane)
    server.run(place.socket, "select-pane", "-t", place.pane)
    if inside := bool(server.own_socket()) and server.own_socket() == place.socket:
        with contextlib.suppress(HandoffError):  # nobody is attached
            server.run(place.socket, "switch-client", "-t", place.pane)
    return inside


def attach(place: Place) -> None:
    """Take over the terminal until the person detaches."""
    socket = ["-S", place.socket] if place.socket else []
    outside = {name: value for name, value in os.environ.items() if name != "TMUX"}
    subprocess.run(["tmux", *socket, "attach-session", "-t", place.pane], env=outside, check=False)


def capture(socket: str, pane: str, *, coloured: bool = False) -> str:
    return "\n".join(server.run(socket, "capture-pane", "-p", *["-e"] * coloured, "-t", pane))


def press(place: Place, key: str) -> None:
    """A key by tmux's name for it. Only the person's own keys come here."""
    server.run(place.socket, "send-keys", "-t", place.pane, key)


def type_text(place: Place, text: str, *, pasted: bool = False) -> None:
    """`send-keys -l` loses text that starts with a dash or ends in a semicolon."""
    buffer = f"handoff-{os.urandom(6).hex()}"
    paste = ("paste-buffer", *["-p"] * pasted, "-d", "-b", buffer, "-t", place.pane)
    if not server.load_buffer(place.socket, text, "-b", buffer, then=paste):
        raise HandoffError(f"tmux could not type into the pane {place.pane}. It may have closed.")


def copy(text: str) -> None:
    """Inside tmux, fill its buffer and have it pass the text to the terminal's clipboard."""
    if server.own_socket() and shutil.which("tmux"):
        server.load_buffer(server.own_socket(), text, "-w")


def tell_terminals(sequence: str) -> None:
    """Write to the terminals that show this pane's session, since tmux would not pass it on."""
    here = os.environ.get("TMUX_PANE", "")
    for terminal in server.run(
        server.own_socket(), "list-clients", "-t", here, "-F", "#{client_tty}"
    ):
        with contextlib.suppress(OSError):
            file = os.open(terminal, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
            with open(file, "wb", buffering=0) as stream:
                # The news also redraws the screen, and a busy terminal takes nothing just then.
                rest, deadline = sequence.encode(), time.monotonic() + _BUSY_TERMINAL_SECONDS
                while (rest := rest[stream.write(rest) or 0 :]) and time.monotonic() < deadline:
                    time.sleep(0.02)
