"""Whether mail may wake an idle session. The caps stop two sessions from answering for ever."""

import time
from dataclasses import replace

from handoff_tui.events import Prompted, now
from handoff_tui.graph import sessions
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.notices import SENT_BACK, Notice
from handoff_tui.mail.replies import is_reply
from handoff_tui.prose.pastes import WOKEN
from handoff_tui.records import PERSON, Mail
from handoff_tui.sessions import attention, roles
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings
from handoff_tui.text import one_line

SWITCH_MARK = "[handoff] Go on with this task."
"""How the first prompt after `switch` starts."""

_HOUR = 3_600_000
# The waiter that a wake arms would ring again before the wake's prompt hook takes the mail.
_RING_SECONDS = 30


def reason_to_wake(member: Member, mailbox: Mailbox, settings: Settings) -> Mail | None:
    """The mail to ring for now, if any. The caller must ring: the wake is counted."""
    store, session = member.store, member.session
    handed = member.rung | member.taking
    mail = [r for r in mail_of(member, mailbox) if r.wakes and r.id not in handed]
    member.not_woken = ""
    if (
        not mail
        or member.is_handing_over
        or session.state not in ("idle", "paused")
        or time.monotonic() < member.ringing_until
    ):
        return None
    if store.meta.get("wakes_paused"):
        member.not_woken = "wakes are paused"
        return None
    if not any(record.role == PERSON or record.subkind == SENT_BACK for record in mail):
        if attention.is_at_limit(session):  # the turn would fail, and take the mail with it
            member.not_woken = "it has hit a limit"
            return None
        recent = [at for at in store.meta.get("wakes", []) if 0 <= now() - at < _HOUR]
        if cap := _cap(member, len(recent), settings):
            member.not_woken = cap
            _tell_person(member, mailbox, mail[0])
            return None
        session.context.wakes += 1
        member.save()
        store.set_meta(wakes=[*recent, now()])
    member.ringing_until = time.monotonic() + _RING_SECONDS
    return mail[0]


def as_request(member: Member, mailbox: Mailbox, event: Prompted) -> Prompted:
    """A prompt that handoff has caused, as it is recorded."""
    session = member.session
    if event.text.lstrip().startswith(SWITCH_MARK):
        before = sessions.latest_with_work(member.store, session.role)
        session.work.intent = before.work.intent if before else ""
        session.work.doing = before.work.doing if before else ""
        return replace(event, text=SWITCH_MARK, origin="system")
    if not event.wake:
        return event
    mail = mail_of(member, mailbox)
    if any(map(_is_from_person, mail)):
        return replace(event, text=prompt_of(mail), origin="person", wake=False)
    # What is sent back is more work for the request that it had.
    is_new_work = bool(mail) and all(record.subkind != SENT_BACK for record in mail)
    return replace(event, text=prompt_of(mail) if mail else event.text, wake=is_new_work)


def mail_of(member: Member, mailbox: Mailbox) -> list[Mail]:
    """What a wake would bring."""
    return [r for r in mailbox.waiting_for(member.session.role) if not is_reply(member, r)]


def prompt_of(mail: list[Mail]) -> str:
    """The request that a wake is recorded as."""
    gist = "; ".join(f"{r.ref} from {r.role}: {one_line(r.text, 200)}" for r in mail[:5])
    return "\n\n".join(r.text for r in mail if _is_from_person(r)) or f"{WOKEN}{gist}"


def _is_from_person(mail: Mail) -> bool:
    return (mail.role, mail.kind) == (PERSON, "message")


def _cap(member: Member, this_hour: int, settings: Settings) -> str:
    if member.session.context.wakes >= settings.wakes_in_a_row:
        return f"wake cap reached: {member.session.context.wakes} in a row without a word from you"
    if this_hour >= settings.wakes_per_hour:
        return f"wake cap reached: {this_hour} in this project within an hour"
    return ""


def _tell_person(member: Member, mailbox: Mailbox, first: Mail) -> None:
    mailbox.notify(
        roles.ensure(member.store, PERSON).id,
        Notice.NOT_WOKEN,
        ("wake cap", first.id),
        (first.id,),
        role=member.session.role,
        mail=first.ref,
        sender=first.author,
        why=member.not_woken,
    )
