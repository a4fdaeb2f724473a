"""What is told from the past: rules, and the few decisions, notes and passages that bear."""

from functools import partial

from handoff_tui import wording
from handoff_tui.briefing import items, peers
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import passages, reads
from handoff_tui.notes.instructions import is_written_down
from handoff_tui.recall import decisions
from handoff_tui.recall.passages import Reader
from handoff_tui.recall.queries import Query
from handoff_tui.records import Decision
from handoff_tui.sessions.roster import Task

_NOTED_RULES = 1_800  # characters; older ones are told when a request bears on them
_FILES_AT_ONCE = 3
_DECISIONS_ON_A_FILE = 40
_DECISIONS_AT_A_READ = 2
_PASSAGES_AT_A_PROMPT = 4
_PASSAGES_AT_A_READ = 3
_PASSAGES_FOR_A_REQUEST = 6


def rules(telling: Telling) -> None:
    standing = reads.conventions(telling.store, telling.member.session.role)
    noted, room = [], _NOTED_RULES
    drawn = sorted((rule for rule in standing if rule.drawn), key=lambda rule: rule.at)
    for rule in reversed({rule.text.casefold(): rule for rule in drawn}.values()):
        if _may_tell(telling, rule) and (room := room - len(rule.text)) >= 0:
            noted.append(rule)
    recorded = [rule for rule in standing if not rule.drawn]
    telling.left_out["convention"] += items.add_decisions(telling, recorded)
    items.add_decisions(telling, noted)


def decisions_on_the_request(telling: Telling) -> None:
    member, at_hand = telling.member, telling.at_hand
    member.task.commits_told = 0
    if not telling.cue.query or not (query := telling.cue.query.result()).subjects:
        return
    bearing = partial(
        at_hand.memory.decisions.bearing_on, query, may_tell=partial(_may_tell, telling)
    )
    recent = decisions.by_peers(at_hand.roster.members, telling.cue.at - peers.RECENT)
    found = bearing(decisions.FROM_THE_PAST)
    found += [d for d in bearing(decisions.FROM_A_PEER, among=recent) if d not in found]
    member.task = Task(query, found)
    telling.left_out["decision"] += items.add_decisions(telling, found)
    for decision in found if member.may_have_rewound else ():  # it may have lost them
        if decision.id not in telling.lessons:
            telling.add(items.decision(telling, decision), decision)


def decisions_on_files_read(telling: Telling) -> None:
    """Those that bear on the request. A recorded one also while it is news, or nothing is asked."""
    store, memory = telling.store, telling.at_hand.memory
    for path in telling.cue.read[:_FILES_AT_ONCE] if store.last_number("decision") else ():
        found = reads.decisions_on(store, [path], _DECISIONS_ON_A_FILE)
        if not (found := found + reads.decisions_shaping(store, path, _DECISIONS_AT_A_READ)):
            continue
        query, may_tell = _query(telling), partial(_may_tell, telling)
        among = decisions.one_of(found)
        bearing = memory.decisions.bearing_on(
            query, decisions.ON_THE_FILE_READ, may_tell, among=among
        )
        recorded = [d for d in dict.fromkeys(found) if not d.drawn and may_tell(d)]
        news = [d for d in recorded if d.at > telling.cue.at - peers.RECENT or not query.subjects]
        items.add_decisions(telling, [*dict.fromkeys(bearing + news)][:_DECISIONS_AT_A_READ])


def passages_on_the_request(telling: Telling) -> None:
    if telling.cue.query and telling.cue.query.result().subjects:
        _add_passages(telling, _PASSAGES_AT_A_PROMPT)


def passages_on_files_read(telling: Telling) -> None:
    for path in telling.cue.read[:_FILES_AT_ONCE]:
        _add_passages(telling, _PASSAGES_AT_A_READ, path)


def _add_passages(telling: Telling, most: int, path: str = "") -> None:
    member, session = telling.member, telling.member.session
    if not telling.settings.passages or not telling.store.last_number("passage"):
        return
    query, task = _query(telling), member.task
    told = member.known_to(telling.agent) | telling.lessons.keys()
    reader = Reader(session.id, session.context.compacted_at or 0, told, task.decisions)
    most = min(most, _PASSAGES_FOR_A_REQUEST - task.passages_told)
    found, earlier = (
        telling.at_hand.memory.passages.bearing_on(query, reader, most, path),
        telling.text,
    )
    for passage in passages.placed(telling.store, found, member.placed):
        if not passage.undone and wording.quoted(passage.text)[1:-1] not in earlier:
            task.passages_told += telling.add(wording.passage(passage), passage)


def _query(telling: Telling) -> Query:
    """A new hub has to look the request up."""
    member = telling.member
    if not member.task.query:
        request = reads.by_id(telling.store, member.session.work.intent)
        member.task.query = telling.at_hand.memory.query(request.text if request else "").result()
    return member.task.query


def _may_tell(telling: Telling, decision: Decision) -> bool:
    member, is_noted_rule = telling.member, decision.drawn and decision.subkind == "convention"
    if is_noted_rule and is_written_down(decision, member.session.worktree, member.client):
        return False
    return items.may_tell(telling, decision)
