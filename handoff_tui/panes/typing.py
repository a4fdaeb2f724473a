"""Passing the person's own words and keys to a client, with a look at its screen first."""

import contextlib
import re
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from handoff_tui.errors import HandoffError
from handoff_tui.panes import server, tmux
from handoff_tui.panes.tmux import Place
from handoff_tui.text import printable

_ANY_INPUT = re.compile(r"[❯›>*](\s|$)")
_CHOICE = re.compile(r"([❯›>●]\s?)?([1-9])\. +(\S.*)")
_SELECTED = re.compile(r" *[❯›] \S")
_CONFIRM = re.compile(r"\benter to (confirm|select|continue)", re.IGNORECASE)
_STYLE = re.compile(r"\x1b\[[\d;:]*m")
_RULE = re.compile(r"[─━╭╮]{20}")
_DIALOG_LINES = 30
_FOOTER_LINES = 8
_ECHO_SECONDS = 3
_ENTERS = 3
_ENTER_SECONDS = 0.7  # some clients take an Enter that follows a paste at once as part of it


class Dialog(NamedTuple):
    lines: list[str]
    choices: dict[str, str]
    """What each key picks."""
    marked: int | None = None
    """Which is selected, where the client numbers none and takes only arrows and Enter."""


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
    """So that a first `!` starts no shell, and a last `@name` or backslash takes no Enter."""
    words = printable(words).strip()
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
    return _dialog(tmux.capture(place.socket, place.pane))


def _dialog(screen: str) -> Dialog | None:
    """The choices at the foot of the screen, with the text above them."""
    rows = printable(screen).replace("│", " ").replace("\xa0", " ").rstrip().split("\n")
    lines = [row.strip() for row in rows]
    choices, marked = _numbered(lines), None
    if not choices:
        choices, marked = _unnumbered(rows)
    if len(choices) < 2:
        return None
    below = list(filter(None, lines[max(choices) + 1 :]))
    if len(below) > _FOOTER_LINES or any(_ANY_INPUT.match(line) for line in below):
        return None  # an input follows, so that list is part of the conversation
    top = max(min(choices) - _DIALOG_LINES, 0)
    top = max((n + 1 for n in range(top, min(choices)) if _RULE.match(lines[n])), default=top)
    text = [line for line in lines[top:] if any(map(str.isalnum, line)) and not _RULE.search(line)]
    return Dialog(text, {str(n): label for n, label in enumerate(choices.values(), 1)}, marked)


def _numbered(lines: list[str]) -> dict[int, str]:
    """By line: the last list that counts from 1, if one of its items is selected."""
    found = [(at, match) for at, line in enumerate(lines) if (match := _CHOICE.fullmatch(line))]
    first = max((n for n, (_, match) in enumerate(found) if match[2] == "1"), default=len(found))
    found = found[first:]
    counts_up = [int(match[2]) for _, match in found] == list(range(1, len(found) + 1))
    is_selected = any(match[1] for _, match in found)
    return {at: match[3] for at, match in found} if counts_up and is_selected else {}


def _unnumbered(rows: list[str]) -> tuple[dict[int, str], int | None]:
    """The selected line with those aligned to it, above a line that says to press Enter."""
    at = max((n for n, row in enumerate(rows) if _SELECTED.match(row)), default=len(rows))
    if at == len(rows) or not any(map(_CONFIRM.search, rows[at + 1 :])):
        return {}, None
    column, first, last = len(rows[at]) - len(rows[at].lstrip()) + 2, at, at

    def is_aligned(n: int) -> bool:
        return 0 <= n < len(rows) and 0 < len(rows[n].lstrip()) == len(rows[n]) - column

    while is_aligned(first - 1):
        first -= 1
    while is_aligned(last + 1) and not _CONFIRM.search(rows[last + 1]):
        last += 1
    return {n: rows[n][column:].strip() for n in range(first, last + 1)}, at - first


def answer(place: Place, seen: Dialog, key: str) -> None:
    """The person's key, and only to the very dialog that they were shown."""
    if key not in (*seen.choices, "escape"):
        raise HandoffError(f"Press one of {', '.join(seen.choices)}.")
    for _ in range(2 * len(seen.choices) + 1):
        now = dialog_in(place)
        if not now or _wording(now) != _wording(seen):
            raise HandoffError("That question is no longer on its screen. Nothing was pressed.")
        if key == "escape" or now.marked is None:
            return tmux.type_text(place, "\x1b" if key == "escape" else key)
        if now.marked == int(key) - 1:
            return tmux.type_text(place, "\r")
        tmux.press(place, "Down" if now.marked < int(key) - 1 else "Up")
        time.sleep(_ENTER_SECONDS)
    raise HandoffError("That choice could not be selected. Answer it in its pane.")


def _wording(dialog: Dialog) -> str:
    """Without the marks that move, and what is above it that may still change."""
    return "".join(filter(str.isalnum, "".join(dialog.lines[-_DIALOG_LINES:])))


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
    return _Input(before, after, _dialog(_STYLE.sub("", "\n".join(lines))))
