"""Methods that write: decisions, conventions, needs, messages and names.

Each returns `record` or `records`, and `note`: a sentence for whoever called.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from handoff_tui.capture import intake
from handoff_tui.coordination import authoring, roles, wording
from handoff_tui.errors import HandoffError
from handoff_tui.graph import learned, reads
from handoff_tui.hub.callers import identify
from handoff_tui.hub.core import Hub
from handoff_tui.hub.meaning import Meaning
from handoff_tui.hub.registry import Call, method
from handoff_tui.records import PERSON, Record

_FILES_LIMIT = 200
_PATH_LIMIT = 1_000


@method(writes=True)
def decide(hub: Hub, call: Call, **decision: Any) -> dict[str, Any]:
    """The first decision loads the model; its author waits for that, so no prompt has to."""
    hub.part(Meaning).embedder(patience=5)
    return hub.on_lane(_decide, hub, call, **decision)


def _decide(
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
) -> dict[str, Any]:
    if len(files) > _FILES_LIMIT or any(len(path) > _PATH_LIMIT or "\0" in path for path in files):
        raise HandoffError(
            f"Name at most {_FILES_LIMIT} files, each by its path. Nothing was stored."
        )
    author, member = identify(hub, call)
    folder = member.session.worktree if member else call.caller.get("folder", "")
    paths = [intake.written(path, "path") for path in files if path.strip()]
    decision = authoring.decide(
        hub.mailbox,
        author,
        text=text,
        reason=reason,
        topic=topic,
        files=[hub.project.relative(path, folder) for path in paths],
        replaces=replaces,
        convention=convention,
        role=role,
    )
    if member and not author.agent:
        member.told.add(decision.id)
    note = f"Recorded {decision.subkind} {decision.ref}."
    if old := reads.by_id(hub.store, decision.replaces):
        note += f" It replaces {old.ref}; every session that was told {old.ref} will be corrected."
    alike = (*hub.relevance.resembling(decision), *reads.on_same_topic(hub.store, decision))
    similar = list({record.id: record for record in alike}.values())[:3]
    if similar:
        note += " It looks like what already stands:"
        note += "".join(f"\n- {wording.decision(record, 200)}" for record in similar)
        note += "\nIf it replaces one, retract that, "
        note += f"or record it again with replaces={similar[0].ref}."
    return {"record": decision, "similar": similar, "note": note}


@method(on_lane=True, writes=True)
def retract(hub: Hub, call: Call, *, ref: str, why: str) -> dict[str, Any]:
    record = authoring.retract(hub.mailbox, identify(hub, call)[0], ref, why)
    note = f"Retracted {record.ref}. Every session that was told it will be corrected."
    return {"record": record, "note": note}


@method(on_lane=True, writes=True)
def send(hub: Hub, call: Call, *, role: str, text: str, reply_to: str = "") -> dict[str, Any]:
    author, _ = identify(hub, call)
    names = [role]
    if roles.normalise(role) == roles.EVERYONE:
        names = [m.name for m in hub.team.members.values() if m.session.role != author.role.id]
        if not names:
            raise HandoffError("No other session is running. Name a role, and the message waits.")
    records = [authoring.send(hub.mailbox, author, name, text, reply_to) for name in names]
    return {"records": records, "note": " ".join(_posted(hub, record) for record in records)}


@method(on_lane=True, writes=True)
def need(hub: Hub, call: Call, *, role: str, text: str) -> dict[str, Any]:
    record = authoring.raise_need(hub.mailbox, identify(hub, call)[0], role, text)
    return {"record": record, "note": _posted(hub, record)}


@method(on_lane=True, writes=True)
def resolve(
    hub: Hub, call: Call, *, ref: str, how: str, status: str = "resolved"
) -> dict[str, Any]:
    author, _ = identify(hub, call)
    record = authoring.close_need(hub.mailbox, author, ref, how, status)
    told = "" if record.author == author.role.id else f" {wording.who(record.role)} will be told."
    return {"record": record, "note": f"{record.ref} is {record.status}.{told}"}


@method(on_lane=True, writes=True)
def rename(hub: Hub, call: Call, *, role: str, name: str) -> dict[str, Any]:
    old = roles.require(hub.store, role)
    new = roles.rename(hub.store, old, name)
    hub.mailbox.reload()
    if new.name != old.name and hub.team.holding(new.id):
        text = f"Your role is now called {new.name}."
        hub.mailbox.notify(new.id, text, once=("rename", str(call.caller.get("call"))))
    return {
        "name": new.name,
        "note": f"{old.name} is now {new.name}. The old name still reaches it.",
    }


@method(on_lane=True, writes=True)
def pause_wakes(hub: Hub, call: Call, *, paused: bool) -> dict[str, Any]:
    hub.store.set_meta(wakes_paused=bool(paused))
    note = (
        "Wakes are paused. Mail waits for each session's next prompt."
        if paused
        else "Wakes are on."
    )
    return {"paused": bool(paused), "note": note}


@method(on_lane=True, writes=True)
def take_own_mail(hub: Hub, call: Call) -> list[Record]:
    """The person's unread messages, which then count as delivered."""
    person = roles.find(hub.store, PERSON)
    mail = hub.mailbox.waiting_for(person.id) if person else []
    learned.mark_delivered(hub.store, [record.id for record in mail])
    for record in mail:
        hub.mailbox.remove(record)
    return [replace(record, queued=False) for record in mail]


def _posted(hub: Hub, record: Record) -> str:
    """What will become of the mail, said truthfully."""
    role, holder = hub.store.roles[record.recipient], hub.team.holding(record.recipient)
    queued = f"{record.kind.title()} {record.ref} is queued for {role.name}"
    if role.name == PERSON:
        return f"{record.kind.title()} {record.ref} is on the person's screen."
    if not role.seen:
        return (
            f"{queued}, but no session has had that name yet. It waits until one starts. "
            f"{roles.known_names(hub.store)}"
        )
    if not holder:
        return f"{queued}, whose session has ended. It waits until the role is running again."
    if record.role == PERSON:
        holder.session.wakes = 0
        holder.save()
    if holder.session.state == "working":
        return f"{queued}, who is working and gets it after the current tool call."
    if holder.session.state == "waiting":
        return f"{queued}, who is waiting for the person and gets it after that."
    could_ring = holder.session.id in hub.waiters
    hub.ring_waiters()
    if could_ring and holder.session.id not in hub.waiters:
        return f"{queued}, who is being woken."
    why = f" It is not woken: {holder.not_woken}." if holder.not_woken else ""
    return f"{queued}, who gets it with the next prompt.{why}"
