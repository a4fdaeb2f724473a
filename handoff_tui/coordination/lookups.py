"""A session that looks a decision up, by any tool or command, is owed its correction."""

from collections.abc import Iterator

from handoff_tui import refs
from handoff_tui.graph import learned, reads
from handoff_tui.graph.store import Store
from handoff_tui.records import Record

_MOST = 2_000
_OPENING = 30  # characters of a decision that show it was quoted, not just named


def shown_in(store: Store, reply: object, *, by_text: bool = False) -> list[Record]:
    """The standing decisions in a reply. With `by_text`, also those that come without a ref."""
    strings = list(dict.fromkeys(_strings(reply)))[: 10 * _MOST]
    flat, alone = " ".join(" ".join(strings).split()), set(strings)
    found = [
        decision
        for decision in reads.by_refs(store, refs.named_in(flat, "decision")[:_MOST])
        if decision.ref in alone or " ".join(decision.text.split())[:_OPENING] in flat
    ]
    found += learned.decisions_worded(store, strings[:_MOST]) if by_text else []
    return list({decision.id: decision for decision in found if not decision.closed}.values())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
