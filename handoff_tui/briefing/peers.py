"""News of other sessions: who is here, and what they have just changed and decided."""

from collections.abc import Collection

from handoff_tui import wording
from handoff_tui.briefing import items
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import learned, reads
from handoff_tui.graph.store import Role
from handoff_tui.protocol import topics
from handoff_tui.reasons.explanation import Explanation, explain, is_complete
from handoff_tui.records import Decision, Edit, only
from handoff_tui.text import one_line

RECENT = 6 * 3_600_000
"""For so long a decision is news."""

_DAY = 86_400_000
_DECISIONS_AT_START = 5
_UNASKED_DECISIONS = 3
_FILES_LOOKED_UP = 30
_FILES_CHECKED = 100
_FILES_AT_A_READ = 10
_ROLES_AT_A_READ = 5
_TEAMMATES_SHOWN = 10


def who_is_here(telling: Telling) -> None:
    member, roster, store = telling.member, telling.at_hand.roster, telling.store
    telling.heading = f"[handoff] Your role is {member.name}. {wording.FRAME}"
    here, away = [], []
    for other in roster.members.values():
        if other is member or (other.is_handing_over and other.name == member.name):
            continue
        session = other.session
        apart = f"in {wording.checkout(session.worktree)} on {session.branch or 'no branch'}"
        place = "in this checkout" if session.worktree == member.session.worktree else apart
        here.append(f"{wording.who(other.name)} ({session.state}, {place})")
    for role, mate in store.teammates.items():
        branch = wording.name(mate.branch) if mate.branch else "no branch"
        away.append(f"{wording.who(store.name_of(role))} ({mate.state}, on {branch})")
    told = " ".join(filter(None, [_listed("Also here", here), _listed("On other machines", away)]))
    telling.add(told or "No other session is running now.")
    telling.company = [other.session.role for other in roster.beside(member)]


def newcomers(telling: Telling) -> None:
    """Those who have joined its checkout since it last heard."""
    beside, known = (
        telling.at_hand.roster.beside(telling.member),
        telling.member.session.context.company,
    )
    names = [wording.who(other.name) for other in beside if other.session.role not in known]
    line = (
        f"New in your checkout: {one_line(', '.join(names), 400)}. "
        "You share its files, index and branch, so changes that you did not make may be theirs."
    )
    if not telling.agent and (not names or telling.add(line)):
        telling.company = [other.session.role for other in beside]


def recent_decisions(telling: Telling) -> None:
    """First those made beside a need that it owes, then those on its files, then the newest."""
    store, member = telling.store, telling.member
    owed = {n.request for n in reads.open_needs(store, recipient=member.session.role) if n.request}
    latest = [d for d in reads.latest(store, Decision, 100) if d.subkind == "decision"]
    recent = [
        d
        for d in latest
        if d.request in owed or d.at > telling.cue.at - RECENT or d.session == member.session.id
        if not d.drawn and not telling.knows(d) and items.may_tell(telling, d)
    ]
    # Many at once from the command line are a list of old decisions being entered.
    if sum(not (d.session or d.person) for d in recent) > _UNASKED_DECISIONS:
        recent = [d for d in recent if d.session or d.person]
    recent.sort(
        key=lambda d: (bool(d.dropped_at), d.request not in owed, member.files.isdisjoint(d.files))
    )
    left = items.add_decisions(telling, recent[:_DECISIONS_AT_START])
    telling.left_out["decision"] += left + len(recent[_DECISIONS_AT_START:])


def new_decisions(telling: Telling) -> None:
    """Since its last prompt: those on its files, and all the rest if they are few."""
    store, member = telling.store, telling.member
    if member.session.context.cursor < store.seq:
        fresh = learned.new_decisions(store, member.session.role, member.session.context.cursor)
        fresh = [decision for decision in fresh if items.may_tell(telling, decision)]
        items.add_decisions(telling, [d for d in fresh if member.files.intersection(d.files)])
        if len(unasked := [d for d in fresh if not telling.knows(d)]) <= _UNASKED_DECISIONS:
            items.add_decisions(telling, unasked)
        telling.left_out["decision"] += sum(not telling.knows(decision) for decision in fresh)


def changes_while_away(telling: Telling) -> None:
    session = telling.member.session
    if telling.member.files:  # it was resumed or compacted
        changes_to_its_files(telling)
    else:
        telling.left_out["edit"] += learned.count_edits(
            telling.store, session.role, session.context.cursor
        )


def changes_to_its_files(telling: Telling) -> None:
    if (cursor := telling.member.session.context.cursor) < telling.store.seq:
        add_changes(telling, cursor, paths=telling.member.files)


def changes_to_files_read(telling: Telling) -> None:
    """By roles that are running, or were within a day."""
    live = {member.session.role for member in telling.at_hand.roster.members.values()}
    for path in telling.cue.read[:_FILES_AT_A_READ]:
        edits = _untold(telling, path, telling.cue.at - 30 * _DAY)
        edits = [e for e in edits if e.author in live or e.person or e.at > telling.cue.at - _DAY]
        told = sum(items.add_change(telling, edit) for edit in edits[:_ROLES_AT_A_READ])
        telling.left_out["edit"] += len(edits) - told


def unheard_changes(telling: Telling) -> None:
    """Hold the edit for a recent, certain change in the same worktree that it has not heard of."""
    since = telling.cue.at - int(telling.settings.hold_minutes * 60_000)
    for intent in telling.cue.edits[:_FILES_CHECKED] if telling.may_hold else ():
        path, root = intent.path, intent.root
        recent = reads.edits_by_others(telling.store, path, telling.member.session.role, since)
        heard = {edit.request for edit in recent if telling.knows(edit)}
        certain = (
            e for e in recent if e.request in heard or (not e.inferred and e.worktree == root)
        )
        for edit in _last_of_each_role(list(certain)):
            if edit.request not in heard:
                telling.hold_if_allowed()
                items.add_change(telling, edit)
                telling.lessons.setdefault(edit.id, "hold")  # even if it did not fit: only once


def reasons_given_since(telling: Telling) -> None:
    """A change is often told while its turn still runs, before its author has said why."""
    member, store = telling.member, telling.store
    waiting = [] if telling.agent else member.session.context.unexplained
    stamp = store.stamp(topics.OUTCOMES, "decision"), store.last_number("passage")
    if not waiting or stamp == member.unexplained_stamp:
        return
    edits, is_news = only(Edit, reads.by_ids(store, waiting)), False
    for edit in edits:
        found = explain(store, edit)
        why, told = items.reason(telling, found)
        if not all(map(telling.knows, told)) and not _was_quoted(telling, found):
            is_news, who, path = True, wording.who(edit.role), wording.name(edit.path)
            # It stays owed until the next look, as Esc may yet take this briefing back.
            telling.add(f"More on {edit.ref}, the change by {who} to {path}. {why}", *told)
        elif is_complete(store, found) or edit.at < telling.cue.at - RECENT:
            telling.settled.add(edit.id)
    telling.settled |= {*waiting} - {edit.id for edit in edits}  # they were forgotten
    if not is_news:
        member.unexplained_stamp = stamp


def _was_quoted(telling: Telling, found: Explanation) -> bool:
    """Whether its passage is in closing words that the session was told before they were cut."""
    if not (found.passage and found.request and telling.knows(found.request)):
        return False
    return wording.quoted(found.passage.text)[1:-1] in wording.outcome(found.request)


def add_changes(
    telling: Telling, after: int, paths: Collection[str] | None = None, by: Role | None = None
) -> None:
    """Changes by other roles past a `seq`, file by file."""
    looked_up = 0
    for changed in learned.changed_files(telling.store, telling.member.session.role, after):
        if (paths is not None and changed.path not in paths) or looked_up >= _FILES_LOOKED_UP:
            telling.left_out["edit"] += changed.edits
            continue
        edits = _untold(telling, changed.path, 0)
        edits = [e for e in edits if e.seq > after and (not by or e.author == by.id)]
        looked_up += bool(edits)
        if not all(items.add_change(telling, edit) for edit in edits):
            telling.left_out["edit"] += changed.edits
            looked_up = _FILES_LOOKED_UP


def _untold(telling: Telling, path: str, since: int) -> list[Edit]:
    edits = reads.edits_by_others(telling.store, path, telling.member.session.role, since)
    return [edit for edit in _last_of_each_role(edits) if not telling.knows(edit)]


def _last_of_each_role(newest_first: list[Edit]) -> list[Edit]:
    latest: dict[str, Edit] = {}
    for edit in newest_first:
        latest.setdefault(edit.author, edit)
    return list(latest.values())


def _listed(label: str, described: list[str]) -> str:
    more = [f"{len(described) - _TEAMMATES_SHOWN} more"] if described[_TEAMMATES_SHOWN:] else []
    return f"{label}: {'; '.join(described[:_TEAMMATES_SHOWN] + more)}." if described else ""
