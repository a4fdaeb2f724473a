"""A task's state in a few cells: its mood, its changes, its check, and the keys that it invites."""

import re
import time

from rich.text import Text

from handoff_tui.shortening import short_path
from handoff_tui.ui.drawing.marks import mood_of
from handoff_tui.ui.drawing.sheet import MUTED, flat
from handoff_tui.ui.state import Role, Snapshot

_LONG_PATH = re.compile(r"/\S{32,}")
_CHECKS = {
    "running": ("…", "runs", "yellow"),
    "passed": ("✓", "passed", "green"),
    "failed": ("✗", "failed", "bold red"),
    "timed_out": ("✗", "timed out", "bold red"),
    "cancelled": ("-", "was cancelled", MUTED),
}
_KEYS = {
    "asks": [("m", "answer"), ("x", "dismiss")],
    "limit": [("s", "switch client"), ("m", "go on"), ("x", "dismiss")],
    "failed": [("m", "go on"), ("s", "switch client"), ("x", "dismiss")],
    "crashed": [("s", "start it again"), ("F", "finish"), ("x", "dismiss")],
    "check_failed": [("b", "send back"), ("O", "output"), ("x", "dismiss")],
    "conflict": [("b", "send back"), ("R", "review"), ("x", "dismiss")],
}


def state_of(team: Snapshot, role: Role, width: int) -> Text:
    """With its age, or when its limit resets."""
    mood, when = mood_of(role), team.age(role.since)
    if role.resets_at:
        is_today = role.resets_at - team.now() < 86_400_000
        when = time.strftime("→%H:%M" if is_today else "→%a", time.localtime(role.resets_at / 1000))
        when = "reset" if role.resets_at <= team.now() else when
    style = f"{mood.colour} reverse" if mood.label.isupper() else mood.colour
    state = Text.assemble((mood.label, style))
    return state.append(f" {when}", MUTED) if len(mood.label) + len(when) < width else state


def news_of(role: Role) -> str:
    """What it asks, why it stopped, what it answered or is on. Its task stands elsewhere."""
    words = role.attention_detail if role.is_stuck else role.about
    words = words.replace(f"{role.worktree}/", "") if role.worktree else words
    words = flat(_LONG_PATH.sub(lambda found: short_path(found[0], 32), words))
    return "" if role.title.startswith(words[:60]) else words


def size_of(role: Role) -> Text:
    if not role.git or not role.git["files"] or role.git["landed"]:
        return Text()
    added, removed = (_short(lines) for lines in (role.git["added"], role.git["removed"]))
    return Text.assemble((f"+{added}", "green"), (f" -{removed}", "red"))


def check_of(role: Role | None, *, in_full: bool = False) -> tuple[str, str]:
    if not role or not role.check:
        return "", MUTED
    glyph, verdict, style = _CHECKS[role.check["state"]]
    return f"{glyph} check{f' {verdict}' * in_full}", style


def context_of(role: Role) -> tuple[str, str]:
    return f"ctx {_short(role.context)}" if role.context and role.live else "", MUTED


def keys_for(role: Role) -> list[tuple[str, str]]:
    """What the person is most likely to do next, first."""
    if role.person:
        return [("m", "message")]
    if role.setup or (role.check and role.check["state"] == "running"):
        return [("O", "output, or cancel")]
    if role.attention == "conflict" and role.git and not role.git["behind"]:
        return [("L", "land it first"), *_KEYS["conflict"]]  # it is with another role
    if role.is_stuck:
        return _KEYS[role.attention or ""]
    if role.is_landed or (not role.live and not role.is_ready):
        return [("F", "finish"), ("m", "reply")]
    if role.is_ready:
        return [("m", "reply"), ("R", "review"), ("C", "check"), ("L", "land")]
    return [("m", "reply"), ("R", "review"), *[("V", "type")] * bool(role.pane)]


def _short(number: int) -> str:
    return f"{number // 1_000}k" if number >= 10_000 else str(number)
