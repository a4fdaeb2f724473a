"""The glyph and colour of each kind of thing. A glyph or a word always says what a colour does."""

import re
from typing import NamedTuple

from rich.text import Text

from handoff_tui import refs
from handoff_tui.records import COORDINATOR, KINDS, Branched, Mail, Record, Statement
from handoff_tui.shortening import PAST_ROLE, quoted_title
from handoff_tui.ui.drawing.sheet import MUTED
from handoff_tui.ui.state import Role, Snapshot


class Mark(NamedTuple):
    glyph: str
    colour: str

    @property
    def part(self) -> tuple[str, str]:
        return f"{self.glyph} ", self.colour


class Mood(NamedTuple):
    face: str
    label: str
    colour: str


MARKS: dict[str, Mark] = {
    **{kind: Mark(info.glyph, info.colour) for kind, info in KINDS.items()},
    "note": Mark("◈", "bright_green"),
    "notice": Mark("⚑", "yellow"),
    "resolution": Mark("✓", "green"),
    "told": Mark("↙", "bright_green"),
    "correction": Mark("↻", "red"),
    "hold": Mark("■", "red"),
    "role": Mark("●", "none"),
    "session": Mark("○", MUTED),
    "file": Mark("▤", "blue"),
    "entity": Mark("◇", "magenta"),
    "briefing": Mark("↙", "bright_green"),
}
MOODS = {
    "working": Mood("^_^", "working", "green"),
    "idle": Mood("-_-", "idle", MUTED),
    "waiting": Mood("O_O", "waiting", "yellow"),
    "asks": Mood("O_O", "ASKS", "bold yellow"),
    "limit": Mood(">_<", "LIMIT", "bold red"),
    "failed": Mood(">_<", "FAILED", "bold red"),
    "crashed": Mood("x_x", "CRASHED", "bold red"),
    "check_failed": Mood(">_<", "CHECK FAILS", "bold red"),
    "conflict": Mood("o_O", "CONFLICT", "bold red"),
    "setting_up": Mood("._.", "setting up", "yellow"),
    "ready": Mood("^o^", "ready", "bold cyan"),
    "landed": Mood("^.^", "landed", "bold green"),
    "finished": Mood("^o^", "FINISHED", "bold cyan"),
    "paused": Mood(">_<", "paused", "red"),
    "ended": Mood("x_x", "ended", MUTED),
}
HOW_TOLD = {
    "start": "at its start",
    "prompt": "with a prompt",
    "tool": "after a tool call",
    "read": "on reading the file",
    "hold": "when its edit was held",
    "catch_up": "by catching up",
    "correction": "as a correction",
    "dropped": "that it was never merged",
}


def mark_of(kind: str, role: str = "", detail: str = "") -> Mark:
    if role == COORDINATOR:
        return MARKS["notice"]
    return MARKS.get(detail) or MARKS.get(kind.lower(), Mark("•", MUTED))


def mark_of_record(record: Record) -> Mark:
    return mark_of(record.kind, record.role, "note" if record.is_note else record.subkind)


def mood_of(role: Role) -> Mood:
    if role.is_landed and not role.is_stuck:
        return MOODS["landed"]
    is_new = not role.session and role.state == "working" and not role.person
    plain = "setting_up" if role.setup or is_new else "ready" if role.is_ready else role.state
    return MOODS[role.attention or plain]


def name(team: Snapshot, role: str) -> tuple[str, str]:
    if role in team.titles:
        return quoted_title(team.titles[role]), "italic"
    colour = team.colour(role)
    return role, "bold" if colour == "none" else f"bold {colour}"


def between(team: Snapshot, source: str, target: str) -> Text:
    if not target:
        return Text.assemble(name(team, source))
    return Text.assemble(name(team, source), (" → ", MUTED), name(team, target))


def fate(record: Record) -> tuple[str, str]:
    """What has become of a record, in a word."""
    if isinstance(record, Statement) and (record.closed or record.muted):
        return (record.closed_how, "red") if record.closed else ("muted", "yellow")
    if not isinstance(record, Mail):
        return (
            ("never merged", "red")
            if isinstance(record, Branched) and record.dropped_at
            else ("", MUTED)
        )
    colours = {"open": "yellow", "queued": "yellow", "unread": "bold blue", "resolved": "green"}
    return record.status, colours.get(record.status, MUTED)


def with_names(team: Snapshot, sentence: str) -> Text:
    """A sentence from the hub, with its roles and refs picked out."""
    text = Text(PAST_ROLE.sub(lambda found: name(team, found[0])[0], sentence))
    text.highlight_regex("“[^”]*”", "italic")
    text.highlight_regex(refs.ANY, MUTED)
    for role in team.roles:
        text.highlight_regex(
            rf"(?<![\w/-]){re.escape(role.name)}(?![\w/-])", name(team, role.name)[1]
        )
    return text
