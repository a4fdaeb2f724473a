"""Passing the person's own words and keys to a client, with a look at its screen first."""

import contextlib
import re
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from handoff_tui.errors import HandoffError
from handoff_tui.panes import choices, server, tmux
from handoff_tui.panes.choices import DIALOG_LINES, Dialog
from handoff_tui.panes.tmux import Place
from handoff_tui.text import printable

DEAF_SECONDS = 0.6
"""Claude Code drops the keys of a new dialog's first 0.15 s, which a busy machine stretches."""

_QUITS = re.compile(r"exit|quit|:w?q!?", re.IGNORECASE)
_ECHO_SECONDS = 3
_ENTERS = 3
_ENTER_SECONDS = 0.7  # some clients take an Enter that follows a paste at once as part of it


class _Input(NamedTuple):
    before: str
    """Its line up to the cursor."""
    after: str
    """The rest of that line, less a placeholder."""
    dialog: Dialog | None

    def is_empty(self, mark: str) -> bool:
        return bool(re.fullmatch(rf"[\s│]*(?:{mark})\s+", self.before)) and not self.after


def runs_in(place: Place, pid: int) -> bool:
    """A client that was started from a pane may be somewhere else, as in an editor's window."""
    with contextlib.suppress(psutil.Error, HandoffError, ValueError):
        shown = server.run(place.socket, "display-message", "-p", "-t", place.pane, "#{pane_pid}")
        return int("".join(shown)) in (pid, *(each.pid for each in psutil.Process(pid).parents()))
    return False


def as_text(words: str) -> str:
    """So that a first `!` starts no shell, a bare "exit" ends no client, and a last `@name` or
    backslash takes no Enter."""
    words = printable(words).strip()
    words += "." * bool(_QUITS.fullmatch(words))
    return f"{' ' * (not words[:1].isalpha())}{words} "


def submit(place: Place, pid: int, mark: str, words: str, is_idle: Callable[[], bool]) -> str:
    """Returns why nothing was typed, if so. Only the prompt's hook shows that it arrived."""
    with contextlib.suppress(psutil.Error):
        if psutil.Process(pid).status() == psutil.STATUS_STOPPED:  # a shell has the pane
            return "its client is suspended"
    shown = _input(place)
    if shown.dialog or not shown.is_empty(mark) or not is_idle():
        return "it shows a dialog" if shown.dialog else "its input is not empty"
    tmux.type_text(place, as_text(words), pasted=True)
    deadline = time.monotonic() + _ECHO_SECONDS
    while (pasted := _input(place)).is_empty(mark) and time.monotonic() < deadline:
        time.sleep(0.005)
    shown = pasted
    for _ in range(_ENTERS):
        # A dialog that has opened meanwhile would take Enter for a yes.
        is_ours = shown.before == pasted.before or not shown.before.strip(" │┃")
        if shown.dialog or shown.after or shown.is_empty(mark) or not (is_ours and is_idle()):
            break
        tmux.type_text(place, "\r")
        time.sleep(_ENTER_SECONDS)
        shown = _input(place)
    return ""


def dialog_in(place: Place) -> Dialog | None:
    dialog = choices.dialog_on(tmux.capture(place.socket, place.pane, coloured=True))
    return dialog and dialog._replace(read_at=time.monotonic())


def answer(place: Place, seen: Dialog, key: str) -> None:
    """The person's key, and only to the very dialog that they were shown."""
    if key not in (*seen.choices, "escape"):
        raise HandoffError(f"Press one of {', '.join(seen.choices)}.")
    time.sleep(max(seen.read_at + DEAF_SECONDS - time.monotonic(), 0))
    for _ in range(2 * len(seen.choices) + 1):
        now = dialog_in(place)
        if not now or _wording(now) != _wording(seen):
            raise HandoffError("That question is no longer on its screen. Nothing was pressed.")
        if key == "escape" or now.marked is None:
            return tmux.type_text(place, "\x1b" if key == "escape" else key)
        if now.marked == int(key) - 1:
            return tmux.type_text(place, "\r")
        tmux.press(place, now.arrows[now.marked < int(key) - 1])
        time.sleep(_ENTER_SECONDS)
    raise HandoffError("That choice could not be selected. Answer it in its pane.")


def _wording(dialog: Dialog) -> str:
    """Without the marks that move, and what is above it that may still change."""
    return "".join(filter(str.isalnum, "".join(dialog.lines[-DIALOG_LINES:])))


def _input(place: Place) -> _Input:
    from rich.console import Console
    from rich.text import Text

    cursor = ("display-message", "-p", "-t", place.pane, "#{cursor_x} #{cursor_y}")
    capture = ("capture-pane", "-p", "-e", "-t", place.pane)
    where, *lines = server.chain(place.socket, cursor, capture)
    x, y = map(int, where.split())
    line = Text.from_ansi("".join(lines[y : y + 1]))
    rest = line.plain[x:].rstrip(" │\xa0")
    # A placeholder is dim, or stands apart from the cursor.
    is_dim = len(rest) > 1 and line.get_style_at_offset(Console(), x + 1).dim
    after = "" if is_dim or rest.startswith("  ") else rest
    before = line.plain[:x].ljust(x)
    return _Input(before, after, choices.dialog_on("\n".join(lines)))
