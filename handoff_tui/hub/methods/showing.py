"""Methods that fill the screen's pages."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from handoff_tui.ask import tracing
from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import log_reads, reads
from handoff_tui.graph.session import Session
from handoff_tui.history import log_pages
from handoff_tui.history.log_pages import LISTED, RECENT
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods import reading
from handoff_tui.hub.registry import METHODS, Call, serves
from handoff_tui.knowledge import memory_page as memories
from handoff_tui.knowledge import walking
from handoff_tui.mail import notices
from handoff_tui.protocol import showing_calls as calls
from handoff_tui.protocol.calls import Packed, pack, pack_all, pack_any
from handoff_tui.protocol.shapes import Briefing
from handoff_tui.records import ANYONE, COORDINATOR, PERSON, Decision, Message, Record, record_from
from handoff_tui.sessions import roles
from handoff_tui.text import one_line

_PAGES = (
    "overview",
    "log_page",
    "handoffs",
    "memory_page",
    "neighbourhood",
    "knowledge",
    "insights",
    "review",
    "sessions",
)


@serves(calls.overview)
def overview(hub: Hub, call: Call) -> calls.Overview:
    every = list(hub.store.roles.values())
    named = (r.id for r in every if r.named and r.name not in (PERSON, COORDINATOR, ANYONE))
    mail = [record for record in hub.overview.persons_mail() if record.kind == "message"]
    is_first, hub.progress.is_watched = not hub.progress.is_watched, True
    return {
        **reading.status(hub, call, afresh=is_first),
        "ties": pack_all(hub.overview.ties()),
        "needs": pack_all(hub.overview.open_needs()[:20]),
        "mail": pack_all(mail[-20:]),
        "decisions": pack_all(hub.overview.decisions()),
        "unnamed": sum(not role.named for role in every),
        "numbers": {key: number for number, key in enumerate(named)},
        "context": {m.session.role: _context(m.session) for m in list(hub.roster.members.values())},
    }


@serves(calls.log_page)
def log_page(
    hub: Hub,
    call: Call,
    *,
    at: int = FAR_FUTURE,
    seq: int = calls.AFTER_RECORDS,
    older: bool = True,
    limit: int = 150,
    only: str = "",
) -> calls.LogPage:
    wanted = log_pages.parse_filter(hub.store, only, roles.find)
    return log_pages.page(hub.store, at, seq, older=older, limit=limit, only=wanted)


@serves(calls.log_since)
def log_since(hub: Hub, call: Call, *, seq: int, at: int, limit: int = 150) -> calls.LogPage:
    return log_pages.since(hub.store, seq, at, limit)


@serves(calls.handoffs)
def handoffs(
    hub: Hub, call: Call, *, view: str
) -> list[Packed[Record]] | list[Packed[Briefing]] | list[calls.Learned]:
    return log_pages.handoffs(hub.store, view)


@serves(calls.record_in_full)
def record_in_full(hub: Hub, call: Call, *, ref: str) -> calls.InFull:
    store, shown = hub.store, reading.show(hub, call, ref=ref)
    record = record_from(shown["record"])
    cited = [shown["record"]["reply_to"], *shown["record"]["cites"]]
    learners = log_reads.learners(store, record.id)
    return {
        **shown,
        "replaces": pack_any(reads.one(store, Decision, shown["record"]["replaces"])),
        "successor": pack_any(reads.successor(store, record)),
        "cites": pack_all(reads.by_ids(store, cited)),
        "paths": reads.paths_edited_for(store, [record.id])[:RECENT],
        "learners": [(store.name_of(role), at, via) for role, at, via in learners],
    }


@serves(calls.records_by_ref)
def records_by_ref(hub: Hub, call: Call, *, refs: Sequence[str]) -> list[Packed[Record]]:
    return pack_all(reads.by_refs(hub.store, refs[:LISTED]))


@serves(calls.briefing_text)
def briefing_text(hub: Hub, call: Call, *, briefing: str) -> Packed[Briefing]:
    return pack(log_pages.briefing(hub.store, briefing))


@serves(calls.mail_for_person)
def mail_for_person(hub: Hub, call: Call) -> list[Packed[Message]]:
    person = roles.find(hub.store, PERSON)
    mail = log_reads.sent_to(hub.store, person.id, RECENT) if person else []
    return pack_all(notices.worded(hub.store, each) for each in mail)


@serves(calls.memory_page)
def memory_page(
    hub: Hub, call: Call, *, view: str, at: int = 0, only: str = ""
) -> calls.MemoryPage:
    return memories.page(hub.store, view, at or now(), is_now=not at, only=only)


@serves(calls.turning_points)
def turning_points(hub: Hub, call: Call) -> list[int]:
    return log_pages.turning_points(hub.store)


@serves(calls.neighbourhood)
def neighbourhood(
    hub: Hub, call: Call, *, label: str = "", key: str = "", limit: int = 5
) -> calls.Neighbourhood | None:
    return walking.around(hub.store, label, key, limit)


@serves(calls.queries_behind)
def queries_behind(hub: Hub, call: Call, *, name: str, parameters: dict[str, Any]) -> list[str]:
    if name not in _PAGES:
        raise HandoffError(f"{one_line(name, 40)!r} fills no page. Use one of {', '.join(_PAGES)}.")
    with hub.overview.afresh():
        return tracing.queries_of(lambda: METHODS[name].function(hub, call, **parameters))


def _context(session: Session) -> int:
    """A transcript is written a moment after the hook, so it is its size that says when to look."""
    path = session.process.transcript
    size = known.named(session.client).transcripts.size(Path(path)) if path else 0
    return size and _tokens_in(session.client, path, size)


@lru_cache(64)
def _tokens_in(client: str, transcript: str, size: int) -> int:
    return known.named(client).transcripts.context_used(transcript)
