"""What a session or the person writes on purpose: decisions, conventions, needs and messages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from handoff_tui import wording
from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id, now
from handoff_tui.graph import reads, writes
from handoff_tui.graph.store import Role, Store
from handoff_tui.mail import coordinator
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.project import Project
from handoff_tui.prose.sources import origin_of
from handoff_tui.records import (
    ANYONE,
    AnyKind,
    AnyMail,
    Decision,
    Message,
    Need,
    Passage,
    Statement,
)
from handoff_tui.redaction.intake import written
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Roster
from handoff_tui.text import one_line

_TOPIC_LIMIT = 200
_WHEN_LIMIT = 10
_FILES_LIMIT = 200
_PATH_LIMIT = 1_000
NEED_ENDINGS = ("resolved", "declined", "withdrawn")


@dataclass(frozen=True)
class Author:
    role: Role
    call: str
    """Unique to the call, and the same when the call is repeated after a crash."""
    session: str = ""
    request: str = ""
    agent: str = ""
    branch: str = ""
    head: str = ""

    def draft(self, kind: type[AnyKind], text: str, *salt: str, **fields: Any) -> AnyKind:
        if kind is Need or fields.get("subkind") == "decision":
            fields |= {"branch": self.branch, "head": self.head}
        return kind(
            id=derive_id(kind.kind, self.call, *salt),
            at=now(),
            text=text,
            author=self.role.id,
            session=self.session,
            request=self.request,
            **fields,
        )


def decide(
    mailbox: Mailbox,
    author: Author,
    *,
    text: str,
    reason: str,
    topic: str,
    files: Sequence[str],
    replaces: str,
    convention: bool,
    role: str,
    when: Sequence[str] = (),
) -> Decision:
    store = mailbox.store
    if len(when) > _WHEN_LIMIT:
        raise HandoffError(f"Give at most {_WHEN_LIMIT} requests for `when`. Nothing was stored.")
    if repeated := reads.one(store, Decision, derive_id("decision", author.call)):
        return repeated
    old = _standing(store, reads.require(store, Decision, replaces)) if replaces.strip() else None
    convention = convention or (old is not None and old.subkind == "convention")
    text = written(text, "convention" if convention else "decision")
    reason = written(reason, "reason") if reason.strip() or not convention else ""
    topic = one_line(written(topic, "topic", _TOPIC_LIMIT), _TOPIC_LIMIT) if topic.strip() else ""
    for_one = role and roles.normalise(role) != roles.EVERYONE
    draft = author.draft(
        Decision,
        text,
        subkind="convention" if convention else "decision",
        reason=reason,
        topic=topic,
        when=tuple(written(each, "`when`", _PATH_LIMIT) for each in when if each.strip()),
        files=tuple(dict.fromkeys(files)),
        recipient=roles.address(store, role).id if for_one else "",
        agent=author.agent,
    )
    if old:
        draft = in_place_of(old, draft, for_all=bool(role) and not for_one)
    (decision,) = writes.add(store, [draft])
    if old:
        coordinator.drop_rivalries(mailbox, old)
        _retract_first_try(mailbox, author, decision)
    if not convention:
        coordinator.note_rival_decisions(mailbox, decision)
    return decision


def in_place_of(old: Decision, new: Decision, *, for_all: bool) -> Decision:
    """A replacement keeps what it does not give anew."""
    return replace(
        new,
        replaces=old.id,
        subkind="convention" if old.subkind == "convention" else new.subkind,
        topic=new.topic or old.topic,
        files=new.files or old.files,
        when=new.when or old.when,
        recipient="" if for_all else new.recipient or old.recipient,
    )


def stored_paths(project: Project, files: Sequence[str], folder: str) -> list[str]:
    if len(files) > _FILES_LIMIT or any(len(path) > _PATH_LIMIT or "\0" in path for path in files):
        raise HandoffError(
            f"Name at most {_FILES_LIMIT} files, each by its path. Nothing was stored."
        )
    return [project.relative(written(path, "path"), folder) for path in files if path.strip()]


def addressees(roster: Roster, author: Author, name: str) -> list[str]:
    if roles.normalise(name) != roles.EVERYONE:
        return [name]
    if names := [m.name for m in roster.members.values() if m.session.role != author.role.id]:
        return names
    raise HandoffError("No other session is running. Name a role, and the message waits.")


def _retract_first_try(mailbox: Mailbox, author: Author, decision: Decision) -> None:
    """An author who hears of a look-alike records the same words again, now with `replaces`."""
    for other in reads.latest(mailbox.store, Decision, 20):
        same = (other.author, other.text) == (decision.author, decision.text)
        if same and other.to == decision.to and other.id != decision.id and not other.closed:
            retract(mailbox, author, other.ref, f"Recorded again as {decision.ref}.")


def retract(mailbox: Mailbox, author: Author, ref: str, why: str) -> Statement:
    store = mailbox.store
    decision = _standing(store, reads.require_statement(store, ref))
    why, role = written(why, "reason"), author.role.name
    writes.retract(
        store, decision.id, at=now(), role=role, session=author.session, why=why, kind=decision.kind
    )
    coordinator.drop_rivalries(mailbox, decision)
    return reads.require_statement(store, decision.ref)


def send(mailbox: Mailbox, author: Author, name: str, text: str, reply_to: str = "") -> Message:
    store, text = mailbox.store, written(text, "message")
    answered = reads.by_ref(store, reply_to).id if reply_to else ""
    role = _recipient(store, author, name)
    return _post(mailbox, _message(author, role.id, text, "message", reply_to=answered))


def raise_need(mailbox: Mailbox, author: Author, name: str, text: str) -> Need:
    store, text = mailbox.store, written(text, "need")
    if roles.normalise(name) == ANYONE:  # briefings tell of it; it is in nobody's mail
        nobody = roles.ensure(store, ANYONE, seen=False)
        draft = author.draft(Need, text, recipient=nobody.id, status="open", wakes=True)
        return (
            next(iter(writes.add(store, [draft])), None) or reads.each(store, Need, [draft.id])[0]
        )
    role = _recipient(store, author, name)
    draft = author.draft(Need, text, recipient=role.id, status="open", queued=True, wakes=True)
    return _post(mailbox, draft)


def close_need(mailbox: Mailbox, author: Author, ref: str, how: str, status: str) -> Need:
    store = mailbox.store
    if status not in NEED_ENDINGS:
        raise HandoffError(
            f"A need ends as {', '.join(NEED_ENDINGS)}, not {one_line(status, 20)!r}."
        )
    need, how = reads.require(store, Need, ref), written(how, "resolution")
    name = author.role.name
    if need.closed and (need.closed_by, need.resolution, need.status) != (name, how, status):
        raise HandoffError(
            f"{need.ref} was already {need.status} by {wording.who(need.closed_by)}: "
            f"{one_line(need.resolution, 200)} Raise a new need if more is wanted."
        )
    writes.close_need(
        store, need.id, status=status, how=how, at=now(), role=name, request=author.request
    )
    stale = [
        r
        for r in mailbox.waiting_for(need.recipient)
        if r.subkind == "notice" and need.id in r.cites
    ]
    mailbox.drop(stale)
    mailbox.remove(need)
    text = f'{need.ref} ("{one_line(need.text, 200)}") is {status}: {how}'
    # Its owner hears too if somebody else closed it, but only if it had heard of the need.
    for role in (need.author, *(() if need.queued or need.to == ANYONE else (need.recipient,))):
        if role != author.role.id:
            same_each_time = Author(author.role, need.id, author.session, author.request)
            wakes = role == need.author
            mailbox.post(
                _message(same_each_time, role, text, "resolution", reply_to=need.id, wakes=wakes)
            )
    return reads.require(store, Need, need.ref)


def _message(author: Author, role: str, text: str, subkind: str, **fields: Any) -> Message:
    fields = {"wakes": True, "status": "queued", "queued": True, "via": "handoff"} | fields
    return author.draft(Message, text, role, recipient=role, subkind=subkind, **fields)


def _post(mailbox: Mailbox, draft: AnyMail) -> AnyMail:
    return mailbox.post(draft) or reads.each(mailbox.store, type(draft), [draft.id])[0]


def _recipient(store: Store, author: Author, name: str) -> Role:
    role = roles.address_mail(store, name)
    if role.id == author.role.id:
        raise HandoffError(f"You are {role.name}. Name another role. {roles.known_names(store)}")
    return role


def from_passage(store: Store, ref: str, text: str, reason: str) -> tuple[Passage, str, str]:
    """The passage, and the text and reason of its decision: it stands for what is not given."""
    passage = _standing(store, reads.require(store, Passage, ref))
    origin = f"It was {origin_of(passage, wording.who)} ({passage.ref})."
    if text.strip():
        return passage, text, reason.strip() or passage.text
    return passage, passage.text, reason.strip() or origin


def _standing(store: Store, decision: AnyKind) -> AnyKind:
    if ending := decision.ending:
        last = reads.successor(store, decision)
        instead = f" {last.ref} stands in its place; name that." if last and not last.closed else ""
        raise HandoffError(
            f"{decision.ref} was already {ending.how} by "
            f"{wording.who(ending.by)}. Nothing was changed.{instead}"
        )
    return decision
