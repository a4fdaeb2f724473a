"""Methods that write: decisions, conventions, needs, messages and names."""

from collections.abc import Sequence
from dataclasses import replace

from handoff_tui import wording
from handoff_tui.graph import reads
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import Call, serves
from handoff_tui.mail import authoring, claims, receipts
from handoff_tui.mail.agreement import agree
from handoff_tui.mail.notices import Notice
from handoff_tui.protocol import writing_calls as calls
from handoff_tui.protocol.calls import Packed, pack, pack_all
from handoff_tui.records import ANYONE, PERSON, Decision, Mail
from handoff_tui.sessions import roles
from handoff_tui.team import joining


@serves(calls.decide, writes=True)
def decide(
    hub: Hub,
    call: Call,
    *,
    text: str,
    reason: str,
    topic: str = "",
    files: Sequence[str] = (),
    replaces: str = "",
    convention: bool = False,
    role: str = "",
    passage: str = "",
    when: Sequence[str] = (),
) -> calls.Decided:
    said = None
    if passage.strip():
        said, text, reason = authoring.from_passage(hub.store, passage, text, reason)

    def write() -> Decision:
        author, member = hub.callers.identify(call.caller)
        folder = member.session.worktree if member else call.folder
        decision = authoring.decide(
            hub.mailbox,
            author,
            text=text,
            reason=reason,
            topic=topic,
            files=authoring.stored_paths(hub.project, files, folder)
            or (said.files if said else ()),
            replaces=replaces,
            convention=convention,
            role=role,
            when=when,
        )
        if said:
            hub.passages.silence(said)
        if member:
            member.known_to(author.agent).add(decision.id)
        return decision

    hub.meaning.embedder(patience=5)  # the first author waits for the model, so no prompt has to
    decision = hub.on_lane(write)
    alike = (*hub.memory.decisions.resembling(decision), *reads.on_same_topic(hub.store, decision))
    similar = list({record.id: record for record in alike}.values())[:3]
    note = receipts.decided(decision, reads.one(hub.store, Decision, decision.replaces), similar)
    call.shows(pack_all(r for r in similar if not agree(r, decision)), whole=False)
    return {"record": pack(decision), "similar": pack_all(similar), "note": note}


@serves(calls.retract, on_lane=True, writes=True)
def retract(hub: Hub, call: Call, *, ref: str, why: str) -> calls.Written:
    record = authoring.retract(hub.mailbox, hub.callers.identify(call.caller)[0], ref, why)
    hub.passages.silence(record)
    note = f"Retracted {record.ref}. Every session that was told it will be corrected."
    return {"record": pack(record), "note": note}


@serves(calls.send, on_lane=True, writes=True)
def send(
    hub: Hub, call: Call, *, role: str, text: str, reply_to: str = "", urgent: bool = False
) -> calls.Sent:
    author, _ = hub.callers.identify(call.caller)
    names = authoring.addressees(hub.roster, author, role)
    records = [authoring.send(hub.mailbox, author, name, text, reply_to) for name in names]
    if author.role.name == PERSON:
        hub.waiters.replies.as_typed |= {r.id: text for r in records if "[redacted]" in r.text}
        hub.waiters.replies.urgent |= {record.id for record in records if urgent}
    fates = [receipts.deliver(hub.roster, hub.waiters, record) for record in records]
    notes = (
        receipts.posted(hub.roster, *each, is_urgent=urgent)
        for each in zip(records, fates, strict=True)
    )
    return {"records": pack_all(records), "deliveries": fates, "note": " ".join(notes)}


@serves(calls.need, on_lane=True, writes=True)
def need(hub: Hub, call: Call, *, role: str, text: str) -> calls.Raised:
    record = authoring.raise_need(hub.mailbox, hub.callers.identify(call.caller)[0], role, text)
    if record.to == ANYONE:
        note = (
            f"Need {record.ref} is open to anyone. Each session hears of it with its next prompt."
        )
        return {"record": pack(record), "delivery": "prompt", "note": note}
    fate = receipts.deliver(hub.roster, hub.waiters, record)
    note = receipts.posted(hub.roster, record, fate)
    return {"record": pack(record), "delivery": fate, "note": note}


@serves(calls.resolve, on_lane=True, writes=True)
def resolve(hub: Hub, call: Call, *, ref: str, how: str, status: str = "resolved") -> calls.Written:
    author, _ = hub.callers.identify(call.caller)
    record = authoring.close_need(hub.mailbox, author, ref, how, status)
    told = "" if record.author == author.role.id else f" {wording.who(record.role)} will be told."
    return {"record": pack(record), "note": f"{record.ref} is {record.status}.{told}"}


@serves(calls.rename, on_lane=True, writes=True)
def rename(hub: Hub, call: Call, *, role: str, name: str) -> calls.Renamed:
    old = roles.require(hub.store, role)
    new = roles.rename(hub.store, old, name)
    hub.mailbox.reload()
    if new.name != old.name and hub.roster.holding(new.id):
        once = ("rename", str(call.caller.get("call")))
        hub.mailbox.notify(new.id, Notice.RENAMED, once, name=new.name)
    note = f"{old.name} is now {new.name}. The old name still reaches it."
    return {"name": new.name, "note": note}


@serves(calls.pause_wakes, on_lane=True, writes=True)
def pause_wakes(hub: Hub, call: Call, *, paused: bool) -> calls.Paused:
    hub.store.set_meta(wakes_paused=bool(paused))
    state = "paused. Mail waits for each session's next prompt" if paused else "on"
    return {"paused": bool(paused), "note": f"Wakes are {state}."}


@serves(calls.take_own_mail, on_lane=True, writes=True)
def take_own_mail(hub: Hub, call: Call) -> list[Packed[Mail]]:
    hub.mailbox.drop(mail := hub.overview.persons_mail())
    return pack_all(replace(record, queued=False) for record in mail)


@serves(calls.mark_read, on_lane=True, writes=True)
def mark_read(hub: Hub, call: Call, *, refs: Sequence[str]) -> None:
    if person := roles.find(hub.store, PERSON):
        hub.mailbox.drop([mail for mail in hub.mailbox.waiting_for(person.id) if mail.ref in refs])


@serves(calls.claim, writes=True)
def claim(hub: Hub, call: Call, *, ref: str, role: str = "") -> calls.Written:
    author, _ = hub.on_lane(hub.callers.identify, call.caller)
    need = hub.on_lane(claims.claim, hub.mailbox, author, ref, role)
    warning = joining.confirm_claim(hub.link, need)
    if role.strip():
        fate = hub.on_lane(receipts.deliver, hub.roster, hub.waiters, need)
        note = hub.on_lane(receipts.posted, hub.roster, need, fate)
    else:
        note = f"{need.ref} is yours: {wording.quoted(need.text)}. Resolve it when it is done."
    return {"record": pack(need), "note": note + warning}
