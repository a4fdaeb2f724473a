"""The coordinator's rules. A notice's id derives from its cause, so none is ever sent twice."""

from collections.abc import Mapping

from handoff_tui import wording
from handoff_tui.graph import reads
from handoff_tui.mail.agreement import agree
from handoff_tui.mail.mailbox import Mailbox, notice_id
from handoff_tui.mail.notices import Notice
from handoff_tui.records import ANYONE, Decision, Statement
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings

_MINUTE = 60_000


def remind_of_needs(
    mailbox: Mailbox, settings: Settings, at: int, own: Mapping[str, Settings] | None = None
) -> bool:
    """`own` has the settings of the roles that are running, by id."""
    sent, common = False, settings
    for need in reads.open_needs(mailbox.store):
        settings = (own or {}).get(need.recipient, common)
        overdue = at - need.at - settings.need_minutes * _MINUTE
        if need.to == ANYONE or mailbox.store.roles[need.recipient].person:
            continue
        waiting = mailbox.waiting_for(need.recipient)
        # One reminder at a time: an absent role should not come back to a pile of them.
        if overdue < 0 or need.imported or any(need.id in record.cites for record in waiting):
            continue
        round_number = int(overdue // max(settings.need_repeat_minutes * _MINUTE, 1))
        first = ("need", need.id, "first")
        earlier = reads.by_id(mailbox.store, notice_id(need.recipient, first))
        if earlier and at - earlier.at < settings.need_repeat_minutes * _MINUTE:
            continue
        once = ("need", need.id, str(round_number)) if earlier else first
        notice = Notice.STILL_OVERDUE if earlier else Notice.OVERDUE
        facts = {"need": need.ref, "asker": need.author, "raised": str(need.at)}
        sent |= mailbox.notify(need.recipient, notice, once, (need.id,), **facts) is not None
    return sent


def note_rival_decisions(mailbox: Mailbox, decision: Decision) -> None:
    """Two roles hold standing decisions on one topic: tell both."""
    rivals: dict[str, Decision] = {}
    for other in reads.on_same_topic(mailbox.store, decision):
        if other.author != decision.author and not other.imported and not agree(other, decision):
            rivals.setdefault(other.author, other)
    for other in rivals.values():
        for mine, theirs in ((decision, other), (other, decision)):
            mailbox.notify(
                mine.author,
                Notice.RIVAL_DECISIONS,
                ("topic", mine.id, theirs.id),
                (theirs.id,),
                other=theirs.author,
                topic=wording.quoted(decision.topic, 80),
                mine=mine.ref,
                theirs=theirs.ref,
            )


def drop_rivalries(mailbox: Mailbox, closed: Statement) -> None:
    """A queued notice of rival decisions would present the closed one as standing."""
    for role in mailbox.store.roles:
        notices = [r for r in mailbox.waiting_for(role) if r.subkind == "topic"]
        mailbox.drop(
            [
                r
                for r in notices
                if closed.id in r.cites or r.id == notice_id(role, ("topic", closed.id, *r.cites))
            ]
        )


def note_branch_change(mailbox: Mailbox, member: Member, branch: str, at: int) -> None:
    session = member.session
    old, new = (
        wording.name(each) if each else "a detached HEAD" for each in (session.branch, branch)
    )
    once = ("branch", session.id, str(at))
    mailbox.notify(session.role, Notice.BRANCH_CHANGED, once, old=old, new=new)
