"""What a session looks up, by any tool or command, counts as told and is owed its correction."""

from collections.abc import Iterator, Sequence

from handoff_tui import refs
from handoff_tui.events import now
from handoff_tui.graph import learned, passages, reads
from handoff_tui.graph.store import Store
from handoff_tui.records import Record
from handoff_tui.sessions.roster import Member

_MOST = 2_000
_OPENING = 30  # characters of a decision that show it was quoted, not just named


def shown_in(store: Store, reply: object, *, by_text: bool = False) -> list[Record]:
    """The standing decisions and passages in a reply. With `by_text`, also those with no ref."""
    strings = list(dict.fromkeys(_strings(reply)))[: 10 * _MOST]
    flat, alone = " ".join(" ".join(strings).split()), set(strings)
    found = [
        decision
        for decision in reads.by_refs(store, refs.named_in(flat, "decision")[:_MOST])
        if decision.ref in alone or " ".join(decision.text.split())[:_OPENING] in flat
    ]
    numbers = [ref.number for ref in map(refs.parse, refs.named_in(flat, "passage")[:_MOST]) if ref]
    said = passages.numbered(store, numbers).values() if numbers else ()
    found += [passage for passage in said if passage.text in flat]
    found += learned.decisions_worded(store, strings[:_MOST]) if by_text else []
    return list({decision.id: decision for decision in found if not decision.closed}.values())


def note(member: Member, decisions: Sequence[Record], reply: object) -> None:
    """On the lane. One that the reply cut short is still told whole by a briefing."""
    flat = " ".join(" ".join(_strings(reply)).split())
    whole = [d for d in decisions if all(" ".join(t.split()) in flat for t in (d.text, d.reason))]
    cut = [decision for decision in decisions if decision not in whole]
    for via, shown in (("shown", whole), ("lookup", cut)):
        if shown:
            learned.note_lookup(member.store, member.session, shown, now(), via)
    member.told.update(decision.id for decision in whole)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
