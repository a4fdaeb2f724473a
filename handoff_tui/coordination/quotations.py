"""Passages in briefings: dated quotations, after all that weighs more."""

from collections.abc import Sequence

from handoff_tui.coordination import wording
from handoff_tui.coordination.telling import Telling
from handoff_tui.graph import passages, reads
from handoff_tui.passages import explaining
from handoff_tui.passages.recall import Candidates, Recall
from handoff_tui.passages.sources import origin_of
from handoff_tui.records import Record

_AT_A_PROMPT = 1_330
_AT_A_READ = 1_150
_AT_ALL_READS = 3_000  # for one request
_FILES_AT_ONCE = 3
_SHORTEST = 100


def quotation(passage: Record) -> str:
    origin = origin_of(passage, wording.who)
    origin += f", {wording.whereabouts(passage)}" if passage.whereabouts else ""
    return f"{passage.ref} ({origin}): {wording.quoted(passage.text)}"


def add_for_prompt(telling: Telling, recall: Recall, found: Candidates | None) -> Telling:
    if found:
        _add(telling, recall, found, _AT_A_PROMPT)
    return telling


def add_for_reads(telling: Telling, recall: Recall, paths: Sequence[str]) -> Telling:
    store, session, room = telling.member.store, telling.member.session, _AT_A_READ

    def request() -> str:
        asked = reads.by_id(store, session.intent)
        return asked.text if asked else ""

    for path in paths[:_FILES_AT_ONCE]:
        if asked := recall.asked.get(session.id):
            room = min(room, _AT_ALL_READS - asked.spent)
        if room >= _SHORTEST and (found := recall.for_file(session.id, path, request)):
            spent = _add(telling, recall, found, room)
            recall.asked[session.id].spent += spent
            room -= spent
    return telling


def behind(
    telling: Telling, edit: Record, request: Record | None, *, is_decided: bool
) -> tuple[str, list[Record]]:
    """An edit's request, what that accepted and, failing a decision, the passage behind it."""
    passage = None if is_decided else explaining.passage_for(telling.member.store, edit)
    with_outcome = not (is_decided or passage)
    if passage and (passage.session == telling.member.session.id or telling.knows(passage)):
        passage = None
    parts = []
    if request:
        parts = [wording.request(request, with_outcome=with_outcome), _accepted(telling, request)]
    parts += [f"Why: {quotation(passage)}"] if passage else []
    return " ".join(filter(None, parts)), [passage] if passage else []


def _accepted(telling: Telling, request: Record) -> str:
    if not (found := explaining.accepted_by(telling.member.store, request)):
        return ""
    if found.proposal or not found.asked:
        return f"That accepted: {wording.quoted(found.proposal)}."
    return f"That followed {found.asked.ref}: {wording.quoted(found.asked.text, 200)}."


def _add(telling: Telling, recall: Recall, found: Candidates, room: int) -> int:
    """Returns the characters that it took."""
    told = telling.member.known_to(telling.agent) | telling.lessons.keys()
    spent, earlier, room = 0, telling.text, min(room, telling.room)
    best = recall.best(found, room, told, telling.decisions)
    for passage in passages.placed(telling.member.store, best, telling.member.placed):
        line = quotation(passage)
        is_new = wording.quoted(passage.text)[1:-1] not in earlier
        if is_new and not passage.undone and telling.add(line, passage):
            spent += len(line) + 3
    return spent
