"""What a session believes and is no longer so: a decision was closed, or its branch dropped."""

from collections import defaultdict

from handoff_tui import wording
from handoff_tui.briefing import items
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import branches, learned, reads
from handoff_tui.protocol import topics
from handoff_tui.records import Branched, Edit
from handoff_tui.text import one_line


def owed(telling: Telling) -> None:
    """Corrections, and what its subagents decided. It asks the graph only if there may be any."""
    member, store = telling.member, telling.store
    stamp = store.stamp("decision", topics.CLOSINGS)
    if telling.agent or (stamp == member.decided_stamp and telling.via != "start"):
        return
    left = _of_closings(telling) + _of_branches(telling)
    telling.left_out["correction"] += left
    if not left and not items.add_decisions(
        telling, learned.by_subagents(store, member.session.id)
    ):
        telling.decided_stamp = stamp


def _of_closings(telling: Telling) -> int:
    """Returns how many did not fit."""
    member, left = telling.member, 0
    for old in learned.uncorrected(member.store, member.session.id):
        if old.id not in member.taking:
            new = reads.successor(member.store, old)
            told = (old, new) if new and not new.closed else (old,)
            left += not telling.add(wording.correction(old, new), *told, via="correction")
    return left


def _of_branches(telling: Telling) -> int:
    """One for each decision, and one for a branch's edits. Returns how many did not fit."""
    member, left = telling.member, 0
    wrong = set(branches.believed_otherwise(member.store, member.session.id)) - member.taking
    edits: dict[tuple[str, bool], list[Edit]] = defaultdict(list)
    for record in sorted(reads.by_ids(member.store, wrong), key=lambda record: record.seq):
        if record.kind == "edit":
            edits[record.branch, bool(record.dropped_at)].append(record)
        elif isinstance(record, Branched):
            left += not telling.add(_of_statement(member.placed(record)), record)
    return left + sum(not telling.add(_of_edits(each), *each) for each in edits.values())


def _of_statement(record: Branched) -> str:
    named = f"CORRECTION: {record.ref} by {wording.who(record.role)}"
    said = wording.quoted(record.text, 200)
    if record.dropped_at:
        return f"{named} ({said}) no longer stands: it was {wording.whereabouts(record)}."
    place = f", {wording.whereabouts(record)}" if record.elsewhere else ""
    return f"{named} ({said}) stands again{place}: its changes have turned up."


def _of_edits(edits: list[Edit]) -> str:
    paths = one_line(", ".join(dict.fromkeys(wording.name(edit.path) for edit in edits)), 300)
    named = f"CORRECTION: the changes to {paths} ({', '.join(edit.ref for edit in edits[:10])})"
    if edits[0].dropped_at:
        return f"{named} were {wording.whereabouts(edits[0])}."
    return f"{named} from branch {wording.name(edits[0].branch)} have turned up after all."
