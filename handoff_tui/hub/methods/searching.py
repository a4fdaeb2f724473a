"""Search and timeline."""

from collections.abc import Sequence

from handoff_tui.errors import HandoffError
from handoff_tui.git.head import commit_of
from handoff_tui.graph import passages, past
from handoff_tui.history.timeline import decisions_on
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import searching_calls as calls
from handoff_tui.protocol.calls import Packed, pack, pack_all
from handoff_tui.records import Decision, Kind
from handoff_tui.sessions import roles
from handoff_tui.text import check_query


@serves(calls.search)
def search(
    hub: Hub,
    call: Call,
    *,
    query: str,
    limit: int = 10,
    role: str = "",
    kinds: Sequence[Kind] = (),
    file: str = "",
    since: int = 0,
    until: int = 0,
) -> calls.Found:
    author = roles.id_of(hub.store, role)
    only = hub.searcher.narrowed(kinds, author, since, until, file, call.folder)
    placed = hub.follower.placing(call.folder)
    hits = hub.searcher.search(query, limit, only)
    if hub.current.of(call.variables).passages:
        hits = hub.passages.among(hits, query, limit, only)
    if checkout := hub.project.checkout_at(call.folder or str(hub.project.worktree)):
        root, head = checkout.root, commit_of(checkout)
        hits = hub.memory.commits.among(hits, root, head, query, limit, only)
    call.shows(pack(record) for hit in hits for record in (hit.record, *hit.passages))
    return {
        "hits": [
            pack(
                placed(hit.record)
                if hit.record.kind != "passage"
                else passages.placed(hub.store, [hit.record], placed)[0],
                score=round(hit.score, 4),
                closed=hit.record.closed,
                passages=pack_all(passages.placed(hub.store, hit.passages, placed)),
            )
            for hit in hits
        ],
        "note": hub.meaning.shortfall(),
    }


@serves(calls.timeline)
def timeline(hub: Hub, call: Call, *, topic: str, at: int = 0) -> list[Packed[Decision]]:
    check_query(topic)
    if not topic.strip():
        raise HandoffError("Name a topic, such as `prices`, or a decision's ref.")
    placed = hub.follower.placing(call.folder)
    decisions = [*map(placed, decisions_on(hub.store, hub.searcher.ready(), topic, at))]
    call.shows(pack_all(decisions))
    later = {d.replaces: d.ref for d in past.chains_of(hub.store, decisions)}
    return [pack(decision, replaced_by=later.get(decision.id, "")) for decision in decisions]
