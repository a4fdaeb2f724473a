"""What becomes of something that was just written, and the sentence that says so."""

from collections.abc import Sequence
from dataclasses import replace

from handoff_tui import wording
from handoff_tui.events import BUSY
from handoff_tui.mail.agreement import agree
from handoff_tui.mail.replies import is_reply
from handoff_tui.mail.waiters import Waiters
from handoff_tui.protocol.writing_calls import Delivery
from handoff_tui.records import PERSON, Decision, Mail
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Roster

_SHORT_REASON = 200
_FATES: dict[Delivery, str] = {
    "unknown": "but no session has had that name yet. It waits until one starts.",
    "ended": "whose session has ended. It waits until the role is running again.",
    "working": "who is working and gets it after the current tool call.",
    "waiting": "who is waiting for the person and gets it after that.",
    "woken": "who is being woken.",
    "team": "on another machine. It goes through the team's server.",
    "away": "on another machine, where it is not known to be running. It waits until it is.",
    "reply": "who gets it as your own prompt if it is idle with an empty input.",
    "prompt": "who gets it with the next prompt.",
}


def deliver(roster: Roster, waiters: Waiters, mail: Mail) -> Delivery:
    """On the lane: wake its recipient if that can be done, and say truthfully what happens."""
    role, holder = roster.store.roles[mail.recipient], roster.holding(mail.recipient)
    if role.name == PERSON:
        return "screen"
    if role.person:
        return "team" if role.id in roster.store.teammates or "/" not in role.name else "away"
    if not holder:
        return "ended" if role.seen else "unknown"
    if mail.role == PERSON:
        holder.session.context.wakes = 0
        holder.save()
    waiters.replies.follow(holder)
    if is_reply(holder, mail):
        return "reply"
    if holder.session.state in BUSY:
        return "working" if holder.session.state == "working" else "waiting"
    could_ring = holder.session.id in waiters
    waiters.ring()
    return "woken" if could_ring and holder.session.id not in waiters else "prompt"


def posted(roster: Roster, mail: Mail, delivery: Delivery, *, is_urgent: bool = False) -> str:
    subject, holder = f"{mail.kind.title()} {mail.ref}", roster.holding(mail.recipient)
    if delivery == "screen":
        return f"{subject} is on the person's screen."
    more = f" {roles.known_names(roster.store)}" if delivery == "unknown" else ""
    if delivery == "reply":
        more = " Otherwise it goes as mail." if is_urgent else " Until then it waits."
    if delivery == "prompt" and holder and holder.not_woken:
        more = f" It is not woken: {holder.not_woken}."
    if delivery == "working" and holder and holder.client.hooks.waking == "never":
        more = " If it calls no tool, it gets it at the end of this turn."
    return (
        f"{subject} is queued for {roster.store.name_of(mail.recipient)}, {_FATES[delivery]}{more}"
    )


def decided(decision: Decision, old: Decision | None, similar: Sequence[Decision]) -> str:
    note = f"Recorded {decision.subkind} {decision.ref}."
    if old:
        note += f" It replaces {old.ref}; every session that was told {old.ref} will be corrected."
    if similar := [record for record in similar if not agree(record, decision)]:
        note += " These are related, and stand too:"
        # A reason that is cut loses its conclusion, so a long one is left to the briefings.
        brief = (r if len(r.reason) <= _SHORT_REASON else replace(r, reason="") for r in similar)
        note += "".join(f"\n- {wording.decision(record, _SHORT_REASON)}" for record in brief)
        note += "\nOnly if yours contradicts one, "
        note += f"record it again with replaces={similar[0].ref}."
    return note
