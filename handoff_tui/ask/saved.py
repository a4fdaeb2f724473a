"""Finding the saved question that some words ask, with none of them left over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from handoff_tui.ask.saved_wordings import SAVED, Saved
from handoff_tui.ask.tables import cell
from handoff_tui.graph import entities
from handoff_tui.graph.store import Store
from handoff_tui.sessions import roles

_FILLER = re.compile(
    r"^(?:please )?(?:show me|show|list|tell me) (?:all )?"
    r"|(?<!\S)(?:the|still|currently|please|right now|now|so far)(?![^\s?!])|,(?= )|[?!.\s]+$",
    re.IGNORECASE,
)
_TOPIC_FIRST = re.compile(
    r"(?:(?:which|what)(?: are)? )?(?:standing |current )?(.+?) decisions(?: stand| are there)?",
    re.IGNORECASE,
)
_STORED_PATH = re.compile(r"(?![/~]|\.\./).*[./]")  # paths are stored relative to the root
_LINES = 12


@dataclass(frozen=True)
class Match:
    saved: Saved
    cypher: str
    sure: bool
    """False if no rows may only mean that the question was about something else."""

    def answer(self, rows: list[dict[str, Any]]) -> str:
        lines = [
            self.saved.line.format_map({name: _worded(value) for name, value in row.items()})
            for row in rows[:_LINES]
        ]
        more = [f"The rows have {len(rows) - _LINES:,} more."] if len(rows) > _LINES else []
        return "\n".join(line.strip() for line in lines + more) or self.saved.nothing


def matches(store: Store, question: str) -> Iterator[Match]:
    spelt_out = re.sub(r"(?i)\b(who|what)['’]s\b", r"\1 is", " ".join(question.split()))
    plain = " ".join(_FILLER.sub("", spelt_out).split())
    named = _TOPIC_FIRST.fullmatch(plain)
    is_saved = any(re.fullmatch(saved.wordings, plain, re.IGNORECASE) for saved in SAVED)
    # Unless it is a known topic, that word is a condition such as "recent".
    if named and not is_saved and entities.find(store, [named[1]]):
        plain = f"decisions about {named[1]}"
    for saved in SAVED:
        if not (found := re.fullmatch(saved.wordings, plain, re.IGNORECASE)):
            continue
        blanks = found.groupdict()
        values = {name: typed and _value(store, name, typed) for name, typed in blanks.items()}
        if any(values[name] is None for name, typed in blanks.items() if typed):
            continue
        for cypher in filter(None, (saved.cypher, saved.otherwise)):
            if "topic" in values and values["role"]:
                cypher = cypher.replace("WHERE ", "WHERE r.name = $role AND ", 1)
            for name, value in values.items():  # written in, so that what is shown can be rerun
                cypher = cypher.replace(f"${name}", _literal(value))
            is_sure = "path" not in values or _STORED_PATH.match(str(values["path"]))
            yield Match(saved, cypher, bool(is_sure) and "topic" not in values)


def _value(store: Store, name: str, typed: str) -> str | int | None:
    typed = typed.strip("`'\"“”‘’@")
    if name == "role":
        role = roles.find(store, typed)
        return role.name if role else None
    if name == "since":
        now = datetime.now()
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        start = {
            "today": midnight,
            "since yesterday": midnight - timedelta(days=1),
            "this week": midnight - timedelta(days=now.weekday()),
            "in last hour": now - timedelta(hours=1),
        }[typed.lower()]
        return int(start.timestamp() * 1000)
    if name == "topic":
        entity = entities.find(store, [typed]).get(typed)
        return (entity.names[0] if entity else typed).lower()
    return re.sub(r"^\./|:\d+$", "", typed)


def _literal(value: object) -> str:
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return str(value)


def _worded(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(cell(item, 300) for item in value[:8]) + ("…" if value[8:] else "")
    return "" if value is None else cell(value, 200)
