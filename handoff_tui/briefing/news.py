"""The parts that briefings are made of. Each adds what the session does not know, while it fits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from handoff_tui import wording
from handoff_tui.briefing import branch_news, quotations
from handoff_tui.briefing.telling import QUOTING, Telling
from handoff_tui.events import now
from handoff_tui.graph import learned, reads, renames
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.protocol import topics
from handoff_tui.reasons.explanation import reason_for
from handoff_tui.records import Record
from handoff_tui.sessions.roster import Member
from handoff_tui.text import abridged, count, one_line

_STILL_AT_IT = 15 * 60_000
_WORTH_REPEATING = 100  # characters of a reason; so short a one is cheaper than looking back
_BESIDE_A_DECISION = 400  # characters of heading, author and closing line


def pending_mail(telling: Telling, mailbox: Mailbox) -> list[Record]:
    member = telling.member
    if telling.agent:
        return []  # a subagent never takes its parent's mail
    return [r for r in mailbox.waiting_for(member.session.role) if r.id not in member.taking]


def add_messages(telling: Telling, mailbox: Mailbox) -> int:
    """Returns how many did not fit; they keep their order and come next."""
    messages = [r for r in pending_mail(telling, mailbox) if r.kind == "message"]
    for position, record in enumerate(messages):
        record = _without_known_reasons(telling, record)
        if not telling.add_mail(wording.message(record), record):
            return len(messages) - position
    return 0


def _without_known_reasons(telling: Telling, mail: Record) -> Record:
    """A notice is worded when it is queued, before it is known what its reader will have heard."""
    if mail.subkind not in QUOTING or not mail.cites:
        return mail
    text = mail.text
    for cited in reads.by_ids(telling.member.store, mail.cites):
        if len(cited.reason) > _WORTH_REPEATING and telling.knows(cited):
            text = text.replace(f" Reason: {wording.sentence(cited.reason)}", "")
    return replace(mail, text=text)


def add_corrections(telling: Telling) -> int:
    member, left = telling.member, 0
    for old in learned.uncorrected(member.store, member.session.id):
        if old.id not in member.taking:
            new = reads.successor(member.store, old)
            told = (old, new) if new and not new.closed else (old,)
            left += not telling.add(wording.correction(old, new), *told, via="correction")
    return left + branch_news.add_corrections(telling)


def add_owed(telling: Telling) -> int:
    """Corrections, and what its subagents decided. It asks the graph only if there may be any."""
    member = telling.member
    stamp = member.store.stamp("decision", topics.CLOSINGS)
    if telling.agent or stamp == member.decided_stamp:
        return 0
    if left := add_corrections(telling):
        return left
    if not add_whole(telling, learned.by_subagents(member.store, member.session.id)):
        telling.decided_stamp = stamp
    return 0


def add_needs(telling: Telling, needs: Iterable[Record]) -> int:
    member, left = telling.member, 0
    for record in needs:
        if record.id in member.told:
            continue
        # Between two sessions on the main branch, the branch goes without saying.
        is_plain = record.branch == member.session.branch == member.standing.base
        if not telling.add(
            wording.need(replace(record, branch="") if is_plain else record), record
        ):
            left += 1
        elif record.queued:
            telling.mail.append(record)
    return left


def add_whole(telling: Telling, decisions: Iterable[Record]) -> int:
    return add_decisions(telling, decisions, wording.WHOLE)


def add_decisions(telling: Telling, decisions: Iterable[Record], limit: int = 300) -> int:
    left = 0
    for record in decisions:
        if telling.knows(record):
            telling.decisions.append(record)
        else:
            left += not telling.add(_worded(telling, record, limit), record)
    return left


def add_again(telling: Telling, decisions: Iterable[Record]) -> None:
    """Whether or not it was told them before."""
    for record in decisions:
        if record.id not in telling.lessons:
            telling.add(_worded(telling, record), record)


def _worded(telling: Telling, decision: Record, limit: int = wording.WHOLE) -> str:
    """Whole, unless no briefing would ever have room for that."""
    decision, size = telling.member.placed(decision), len(decision.text) + len(decision.reason)
    room = min(telling.budget - _BESIDE_A_DECISION, limit)
    if limit == wording.WHOLE and size > room:
        text = abridged(decision.text, max(room // 4, 40))
        decision = replace(
            decision, text=text, reason=abridged(decision.reason, max(room // 2, 40))
        )
    return wording.decision(decision, limit)


def add_change(telling: Telling, edit: Record) -> bool:
    """Who changed a file, with the request and the standing decisions behind it."""
    session, placed = telling.member.session, telling.member.placed
    request, decisions = reason_for(telling.member.store, edit)
    standing = [d for d in decisions if not d.closed][:2]
    # Its last edit may have been a trifle, which leaves the reason for the earlier ones standing.
    shaping = reads.decisions_shaping(telling.member.store, edit.path, 2, edit.author)
    earlier = [d for d in shaping if d not in standing and not telling.knows(d)]
    parts = [wording.change(placed(edit), session.branch, session.worktree)]
    mate = telling.member.store.teammates.get(edit.author)
    if mate and mate.branch == edit.branch and now() - edit.at < _STILL_AT_IT:
        parts.append("That teammate is changing this file now.")
    if (path := renames.name_in(telling.member.store, session.worktree, edit.path)) != edit.path:
        parts.append(f"That file is now {wording.name(path)}.")
    asked, said = quotations.behind(telling, edit, request, is_decided=bool(decisions))
    parts.append(asked)
    parts += [
        f"Why: {d.ref}, {'above' if d.id in telling.lessons else 'which you know'}."
        if telling.knows(d)
        else f"Why: {_worded(telling, d)}"
        for d in standing
    ]
    parts += [f"Earlier, for this file: {_worded(telling, d)}" for d in earlier]
    return telling.add(" ".join(filter(None, parts)), edit, *standing, *earlier, *said)


def untold_changes(telling: Telling, path: str, since: int = 0) -> list[Record]:
    """Each other role's last edit to the file, unless the session has been told of it."""
    member = telling.member
    latest: dict[str, Record] = {}
    for edit in reads.edits_by_others(member.store, path, member.session.role, since):
        latest.setdefault(edit.author, edit)
    return [edit for edit in latest.values() if not telling.knows(edit)]


def add_newcomers(telling: Telling, beside: Sequence[Member]) -> None:
    """Those who have joined its checkout since it last heard."""
    known = telling.member.session.company
    names = [wording.who(other.name) for other in beside if other.session.role not in known]
    line = (
        f"New in your checkout: {one_line(', '.join(names), 400)}. "
        "You share its files, index and branch, so changes that you did not make may be theirs."
    )
    if not telling.agent and (not names or telling.add(line)):
        telling.company = [other.session.role for other in beside]


def close_with_rest(telling: Telling, **left: int) -> None:
    """The count of what was left out, by the noun for it."""
    if counted := [count(number, noun) for noun, number in left.items() if number > 0]:
        telling.close(f"Not shown: {', '.join(counted)}. The catch_up tool has them.")
