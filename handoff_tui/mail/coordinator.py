"""The coordinator's rules. A notice's id derives from its cause, so none is ever sent twice."""

from collections.abc import Mapping

from handoff_tui import wording
from handoff_tui.graph import reads
from handoff_tui.mail.agreement import agree
from handoff_tui.mail.mailbox import Mailbox, notice_id
from handoff_tui.records import ANYONE, Decision, Statement
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings
from handoff_tui.text import age

BRANCH_NOTICE = "branch"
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
        text = (
            f"{need.ref} from {wording.who(need.role)} has been open for {age(at - need.at)}. "
            "Call resolve_need when it is done, or to decline."
        )
        once = ("need", need.id, str(round_number)) if earlier else first
        notice = mailbox.notify(
            need.recipient, text, once=once, cites=(need.id,), wakes=not earlier
        )
        sent |= notice is not None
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
                f"You and {wording.who(theirs.role)} both hold a decision on "
                f"{wording.quoted(decision.topic, 80)}: "
                f"your {mine.ref}, and {theirs.ref}. "
                "If they conflict, agree on one and replace the other.",
                once=("topic", mine.id, theirs.id),
                cites=(theirs.id,),
                subkind="topic",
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
    mailbox.notify(
        session.role,
        f"The branch of your checkout changed from {session.branch or 'a detached HEAD'} to "
        f"{branch or 'a detached HEAD'}. Files may differ from what you read; look again.",
        once=("branch", session.id, str(at)),
        subkind=BRANCH_NOTICE,
    )
