"""What the person can do with what is remembered: see it, confirm it and mute it."""

import re
from collections.abc import Sequence

from handoff_tui import refs
from handoff_tui.errors import HandoffError
from handoff_tui.graph import notes, reads
from handoff_tui.graph.store import Store
from handoff_tui.protocol.calls import pack
from handoff_tui.protocol.note_calls import Kept
from handoff_tui.records import Decision, Passage, Record, Statement, only

_MOST = 2_000
_MUTED = "you muted it"
_SHORT_SHA = 7
_HASH = re.compile(r"[0-9a-fA-F]{7,64}")


def listing(store: Store) -> list[Kept]:
    found = notes.standing(store, _MOST)
    told = notes.times_told(store, found)
    return [{"record": pack(each), "told": told.get(each.id, 0)} for each in found]


def confirm(store: Store, named: Sequence[str], replaces: str = "") -> list[Decision]:
    """On the lane. All or none."""
    found, old = _decisions(store, named), _decisions(store, [replaces] if replaces else [])
    if old and (len(found) > 1 or old == found):
        raise HandoffError("--replaces takes one note, and another decision for it to replace.")
    for note in found:
        if note.drawn:
            notes.confirm(store, note)
    for decision in old:
        notes.replace_with(store, decision, found[0])
    return reads.each(store, Decision, [note.id for note in found])


def mute(store: Store, named: Sequence[str], *, muted: bool) -> list[Record]:
    """On the lane. All or none. A commit is no record, so only its hash is kept."""
    shas = {ref.lower()[:_SHORT_SHA] for ref in named if is_a_hash(store, ref)}
    found = _standing(store, [ref for ref in named if not is_a_hash(store, ref)])
    for record in found:
        notes.set_muted(store, record, _MUTED * muted)
    if shas:
        before = _muted_commits(store)
        store.set_meta(muted_commits=" ".join(sorted(before | shas if muted else before - shas)))
    return reads.by_ids(store, [record.id for record in found])


def is_muted_commit(store: Store, sha: str) -> bool:
    return sha[:_SHORT_SHA] in _muted_commits(store)


def _muted_commits(store: Store) -> set[str]:
    return set(store.meta.get("muted_commits", "").split())


def is_a_hash(store: Store, word: str) -> bool:
    """`d123456` could be either."""
    ref = refs.parse(word)
    return bool(_HASH.fullmatch(word)) and not (ref and ref.number <= store.last_number(ref.kind))


def _decisions(store: Store, named: Sequence[str]) -> list[Decision]:
    found = _standing(store, named)
    for passage in only(Passage, found):
        raise HandoffError(f"{passage.ref} is a passage. `handoff decide --from` keeps one.")
    return only(Decision, found)


def _standing(store: Store, named: Sequence[str]) -> list[Statement]:
    found = []
    for ref in named:
        record = reads.require_statement(store, ref)
        if record.closed:
            raise HandoffError(
                f"{record.ref} was {record.closed_how}, so it is not told. Nothing was changed."
            )
        found.append(record)
    return found
