"""Needs that are left for anyone. The first role to claim one has it."""

from handoff_tui import wording
from handoff_tui.errors import HandoffError
from handoff_tui.graph import log_reads, reads, turns
from handoff_tui.mail.authoring import Author
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.notices import Notice
from handoff_tui.records import ANYONE, Need
from handoff_tui.sessions import roles


def claim(mailbox: Mailbox, author: Author, ref: str, name: str = "") -> Need:
    """On the lane, for the author or the named role. Every claim passes here."""
    store = mailbox.store
    need = reads.require(store, Need, ref)
    owner = roles.address(store, name) if name.strip() else author.role
    if need.closed:
        raise HandoffError(f"{need.ref} was already {need.status}. There is nothing to claim.")
    if need.recipient == owner.id:
        return need
    is_given = owner.id != author.role.id
    if need.to != ANYONE or not turns.give_need(
        store, need.id, need.recipient, owner.id, queued=is_given
    ):
        holder = wording.who(reads.require(store, Need, ref).to)
        raise HandoffError(f"{need.ref} already belongs to {holder}. Leave it to them.")
    mailbox.reload()
    once, facts = ("claim", need.id), {"need": need.ref, "owner": owner.id}
    heard = [role for role, _, _ in log_reads.learners(store, need.id)]
    for role in dict.fromkeys((need.author, *heard)):
        if role not in (owner.id, author.role.id):
            mailbox.notify(role, Notice.TAKEN, once, (need.id,), **facts)
    if is_given and owner.id in heard:  # no briefing repeats a need
        mailbox.notify(owner.id, Notice.GIVEN, once, (need.id,), **facts)
        mailbox.drop([reads.require(store, Need, ref)])
    return reads.require(store, Need, ref)
