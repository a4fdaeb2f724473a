"""Corrections for work that a session heard of, whose branch was dropped or has turned up again."""

from collections import defaultdict

from handoff_tui import wording
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import branches, reads
from handoff_tui.records import Record
from handoff_tui.text import one_line


def add_corrections(telling: Telling) -> int:
    """One for each decision, and one for a branch's edits. Returns how many did not fit."""
    member, left = telling.member, 0
    wrong = set(branches.believed_otherwise(member.store, member.session.id)) - member.taking
    edits: dict[tuple[str, bool], list[Record]] = defaultdict(list)
    for record in sorted(reads.by_ids(member.store, wrong), key=lambda record: record.seq):
        if record.kind == "edit":
            edits[record.branch, bool(record.dropped_at)].append(record)
        else:
            left += not telling.add(_of_statement(member.placed(record)), record)
    return left + sum(not telling.add(_of_edits(each), *each) for each in edits.values())


def _of_statement(record: Record) -> str:
    named = f"CORRECTION: {record.ref} by {wording.who(record.role)}"
    said = wording.quoted(record.text, 200)
    if record.dropped_at:
        return f"{named} ({said}) no longer stands: it was {wording.whereabouts(record)}."
    place = f", {wording.whereabouts(record)}" if record.elsewhere else ""
    return f"{named} ({said}) stands again{place}: its changes have turned up."


def _of_edits(edits: list[Record]) -> str:
    paths = one_line(", ".join(dict.fromkeys(wording.name(edit.path) for edit in edits)), 300)
    named = f"CORRECTION: the changes to {paths} ({', '.join(edit.ref for edit in edits[:10])})"
    if edits[0].dropped_at:
        return f"{named} were {wording.whereabouts(edits[0])}."
    return f"{named} from branch {wording.name(edits[0].branch)} have turned up after all."
