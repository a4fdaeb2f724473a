"""Whether mail may wake an idle session. The caps stop two sessions from answering for ever."""

import time

from handoff_tui.events import now
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.records import PERSON, Record
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings

_HOUR = 3_600_000
# The waiter that a wake arms would ring again before the wake's prompt hook takes the mail.
_RING_SECONDS = 30


def reason_to_wake(member: Member, mailbox: Mailbox, settings: Settings) -> Record | None:
    """The mail to ring for now, if any. The caller must ring: the wake is counted."""
    store, session = member.store, member.session
    handed = member.rung | member.taking
    mail = [r for r in mailbox.waiting_for(session.role) if r.wakes and r.id not in handed]
    member.not_woken = ""
    if (
        not mail
        or session.state not in ("idle", "paused")
        or time.monotonic() < member.ringing_until
    ):
        return None
    if store.meta.get("wakes_paused"):
        member.not_woken = "wakes are paused"
        return None
    if not any(record.role == PERSON for record in mail):
        recent = [at for at in store.meta.get("wakes", []) if 0 <= now() - at < _HOUR]
        if cap := _cap(member, len(recent), settings):
            member.not_woken = cap
            _tell_person(member, mailbox, mail[0])
            return None
        session.wakes += 1
        member.save()
        store.set_meta(wakes=[*recent, now()])
    member.ringing_until = time.monotonic() + _RING_SECONDS
    return mail[0]


def _cap(member: Member, this_hour: int, settings: Settings) -> str:
    if member.session.wakes >= settings.wakes_in_a_row:
        return f"wake cap reached: {member.session.wakes} in a row without a word from you"
    if this_hour >= settings.wakes_per_hour:
        return f"wake cap reached: {this_hour} in this project within an hour"
    return ""


def _tell_person(member: Member, mailbox: Mailbox, first: Record) -> None:
    mailbox.notify(
        roles.ensure(member.store, PERSON).id,
        f"{member.name} was not woken for {first.ref} from {first.role} ({member.not_woken}). "
        "Its mail is queued. Prompt it, or send it a message, and it gets all of it.",
        once=("wake cap", first.id),
        cites=(first.id,),
    )
