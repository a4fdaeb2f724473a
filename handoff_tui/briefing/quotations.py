"""Passages in briefings: dated quotations, after all that weighs more."""

from collections.abc import Sequence
from concurrent.futures import Future

from handoff_tui import wording
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import passages, reads
from handoff_tui.graph.store import Store
from handoff_tui.prose.sources import origin_of
from handoff_tui.reasons import explaining
from handoff_tui.recall.passage_recall import Candidates, Recall
from handoff_tui.recall.ranking import Reader
from handoff_tui.records import Record
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings

_AT_A_PROMPT = 1_330
_AT_A_READ = 1_150
_AT_ALL_READS = 3_000  # for one request
_FILES_AT_ONCE = 3
_SHORTEST = 100


def quotation(passage: Record) -> str:
    origin = origin_of(passage, wording.who)
    origin += f", {wording.whereabouts(passage)}" if passage.whereabouts else ""
    return f"{passage.ref} ({origin}): {wording.quoted(passage.text)}"


def follow_setting(member: Member, chosen: Settings) -> None:
    """Before its event is recorded, so that nothing is cut from a session that has opted out."""
    member.hears_passages = chosen.passages
    if not chosen.passages and member.variables.get("HANDOFF_PASSAGES"):
        member.session.unquoted = True
        member.save()


def begin(member: Member, recall: Recall, prompt: str) -> Future[Candidates | None]:
    return recall.begin(_reader(member), prompt if member.hears_passages else "")


def add_for_prompt(telling: Telling, recall: Recall, found: Candidates | None) -> Telling:
    if telling.decisions and (asked := recall.asked.get(telling.member.session.id)):
        asked.decisions = list(telling.decisions)
    if found:
        _add(telling, recall, found, _AT_A_PROMPT)
    return telling


def add_for_reads(telling: Telling, recall: Recall, paths: Sequence[str]) -> Telling:
    store, session, room = telling.member.store, telling.member.session, _AT_A_READ

    def request() -> str:
        asked = reads.by_id(store, session.intent)
        return asked.text if asked else ""

    reader = _reader(telling.member)
    for path in paths[:_FILES_AT_ONCE] if telling.member.hears_passages else ():
        if asked := recall.asked.get(session.id):
            telling.decisions += asked.decisions
            room = min(room, _AT_ALL_READS - asked.spent)
        if room >= _SHORTEST and (found := recall.for_file(reader, path, request)):
            spent = _add(telling, recall, found, room)
            recall.asked[session.id].spent += spent
            room -= spent
    return telling


def behind(
    telling: Telling, edit: Record, request: Record | None, *, is_decided: bool
) -> tuple[str, list[Record]]:
    """An edit's request, what that accepted and, failing a decision, the passage behind it."""
    is_wanted = telling.member.hears_passages and not is_decided
    passage = explaining.passage_for(telling.member.store, edit) if is_wanted else None
    with_outcome = not (is_decided or passage)
    if passage and (passage.session == telling.member.session.id or telling.knows(passage)):
        passage = None
    parts = []
    if request:
        parts = [
            wording.request(request, with_outcome=False),
            accepted(telling.member.store, request),
        ]
        parts += [wording.outcome(request)] if with_outcome else []
    parts += [f"Why: {quotation(passage)}"] if passage else []
    text = " ".join(filter(None, parts))
    # A short prompt or closing that is quoted whole here need not come again as a passage.
    has_passages = telling.member.store.last_number("passage")
    said = passages.said_for(telling.member.store, [request.id]) if request and has_passages else []
    shown = [each for each in said if wording.quoted(each.text)[1:-1] in text]
    return text, [each for each in (passage, *shown) if each and not telling.knows(each)]


def accepted(store: Store, request: Record) -> str:
    """What a request such as "yes" went on from; nothing for one that speaks for itself."""
    if not (found := explaining.accepted_by(store, request)):
        return ""
    if found.proposal or not found.asked:
        return f"That accepted: {wording.quoted(found.proposal)}."
    return f"That followed {found.asked.ref}: {wording.quoted(found.asked.text, 200)}."


def _reader(member: Member) -> Reader:
    return Reader(member.session.id, member.session.compacted_at or 0)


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
