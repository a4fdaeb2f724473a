"""Calls to handoff's own tools that a transcript holds: decisions, conventions and needs.

They name each other by the refs of the graph that first recorded them, and transcripts are read in
any order. So a closing whose subject is not here yet waits for it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from handoff_tui import refs
from handoff_tui.clients.fields import text_of
from handoff_tui.events import WRITTEN_TEXT_LIMIT, OwnToolCalled, derive_id
from handoff_tui.graph import past, reads, sessions, writes
from handoff_tui.graph.past import Closing
from handoff_tui.graph.store import Store
from handoff_tui.mail import authoring
from handoff_tui.records import Decision, Kind, Need, Record
from handoff_tui.redaction.intake import captured
from handoff_tui.sessions import roles
from handoff_tui.text import one_line

_MAKES: dict[str, tuple[Kind, str, str]] = {
    "record_decision": ("decision", "decision", "decision"),
    "record_convention": ("decision", "convention", "rule"),
    "record_need": ("need", "", "need"),
}
"""For a tool: the kind and subkind of its record, and the argument that has its text."""


@dataclass(frozen=True)
class Call:
    store: Store
    event: OwnToolCalled
    request: str

    def makers(self, path_of: Callable[[str], str]) -> dict[str, Callable[[], Record]]:
        if self.event.tool not in _MAKES:
            return {}
        kind, subkind, argument = _MAKES[self.event.tool]
        if not (given := refs.named_in(self.event.reply, kind)):  # the call was refused
            return {}
        key = derive_id(kind, self.event.call)

        def make() -> Record:
            common: dict[str, Any] = {
                "id": key,
                "at": self.event.at,
                "text": self._text(argument),
                "session": self.event.session,
                "request": self.request,
                "agent": self.event.agent,
                "branch": "" if subkind == "convention" else self.event.branch,
                "first_ref": given[0],
                "to": self._text("role"),
            }
            if kind == "need":
                return Need(status="open", **common)
            named = self.event.arguments.get("files")
            files = filter(None, map(text_of, named[:200] if isinstance(named, list) else []))
            return Decision(
                subkind=subkind,
                reason=self._text("reason"),
                topic=one_line(self._text("topic"), 200),
                files=tuple(dict.fromkeys(path_of(captured(path, 1000)) for path in files)),
                **common,
            )

        return {key: make}

    def closings(self) -> list[Closing]:
        match self.event.tool:
            case "record_decision" | "record_convention":
                by = derive_id("decision", self.event.call)
                return self._closing("replaces", "replaced", "reason", by)
            case "retract_decision":
                return self._closing("ref", "retracted", "reason", "")
            case "resolve_need":
                status = self._text("status")
                how = status if status in authoring.NEED_ENDINGS else "resolved"
                return self._closing("ref", how, "how", self.request)
        return []

    def _closing(self, subject: str, how: str, why: str, by: str) -> list[Closing]:
        if not (ref := refs.parse(text_of(self.event.arguments.get(subject)))):
            return []
        if (ref.kind == "need") != (how in authoring.NEED_ENDINGS):
            return []
        event = self.event
        key = derive_id("closing", event.call)
        return [Closing(key, str(ref), event.at, how, self._text(why), event.session, by)]

    def _text(self, name: str) -> str:
        return captured(text_of(self.event.arguments.get(name)), WRITTEN_TEXT_LIMIT).strip()


def keep(store: Store, drafts: list[Decision | Need], closings: list[Closing]) -> list[Record]:
    """On the lane. One at a time, so that each finds the one that it replaces."""
    added: list[Record] = []
    replacing = {closing.by: closing for closing in closings if closing.how == "replaced"}
    for draft in drafts:
        if past.said_already(store, draft):
            continue
        if (name := roles.normalise(draft.to)) not in ("", roles.EVERYONE):
            draft = replace(draft, recipient=roles.ensure(store, name, seen=False).id)
        old = _subject(store, replacing[draft.id]) if draft.id in replacing else None
        if old and old.kind == "decision" and draft.kind == "decision" and not old.closed:
            draft = authoring.in_place_of(old, draft, for_all=name == roles.EVERYONE)
        for record in writes.add(store, [draft]):
            added.append(record)
            for closing in past.take_closings(store, record):
                _close(store, record, closing)
    for closing in closings:
        if subject := _subject(store, closing):
            _close(store, subject, closing)
        else:
            past.keep_closing(store, closing)
    return added


def _subject(store: Store, closing: Closing) -> Decision | Need | None:
    session = sessions.find(store, closing.session)
    return past.once_called(store, closing, ours=bool(session and not session.imported))


def _close(store: Store, subject: Decision | Need, closing: Closing) -> None:
    if subject.closed or subject.id == closing.by:
        return
    session = sessions.find(store, closing.session)
    role = store.name_of(session.role) if session else ""
    at, why = closing.at, closing.why
    if subject.kind == "need":
        writes.close_need(
            store, subject.id, status=closing.how, how=why, at=at, role=role, request=closing.by
        )
        return
    writes.retract(store, subject.id, at=at, role=role, session=closing.session, why=why)
    if closing.how == "replaced":
        newer = reads.by_id(store, closing.by)
        past.supersede(store, subject.id, newer.id if newer else "")
