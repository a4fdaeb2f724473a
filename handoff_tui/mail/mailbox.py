"""Messages and needs that have not reached their role. The graph holds them; this is its index."""

from dataclasses import replace

from handoff_tui.events import derive_id, now
from handoff_tui.graph import learned, writes
from handoff_tui.graph.store import Store
from handoff_tui.mail import notices
from handoff_tui.mail.notices import Notice
from handoff_tui.records import COORDINATOR, AnyMail, Mail, Message
from handoff_tui.sessions import roles


class Mailbox:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.reload()

    def reload(self) -> None:
        self._queued: dict[str, dict[str, Mail]] = {}
        for record in learned.queued_mail(self.store):
            self._queued.setdefault(record.recipient, {})[record.id] = record

    @property
    def has_any(self) -> bool:
        return any(list(self._queued.values()))

    def waiting_for(self, role: str) -> list[Mail]:
        """Oldest first, with notices as they would be put now."""
        waiting = list(self._queued.get(role, {}).values())
        return [notices.worded(self.store, mail) for mail in waiting]

    def post(self, draft: AnyMail) -> AnyMail | None:
        """Store and queue it, unless its id has been used."""
        for record in writes.add(self.store, [draft]):
            self._queued.setdefault(record.recipient, {})[record.id] = record
            return record
        return None

    def remove(self, record: Mail) -> None:
        """`record` is as it was delivered, and the log keeps those words."""
        stored = self._queued.get(record.recipient, {}).pop(record.id, record)
        if record.kind == "message" and record.text != stored.text:
            learned.reword(self.store, record)

    def restate(
        self, waiting: Message, notice: Notice, cites: tuple[str, ...], /, **facts: str
    ) -> None:
        """Bring up to date a notice that has not been delivered."""
        text, stored = notices.drafted(self.store, notice, facts)
        waiting = replace(waiting, text=text, facts=stored, cites=cites)
        learned.reword(self.store, waiting)
        self._queued[waiting.recipient][waiting.id] = waiting

    def drop(self, mail: list[Mail]) -> None:
        """No session need hear it: it stopped being true, or the person has read it."""
        if mail:
            learned.mark_delivered(self.store, [record.id for record in mail])
        for record in mail:
            self.remove(record)

    def notify(
        self,
        role: str,
        notice: Notice,
        once: tuple[str, ...],
        cites: tuple[str, ...] = (),
        /,
        **facts: str,
    ) -> Message | None:
        """A notice from the coordinator. Its id comes from `once`, so no restart repeats it.

        It quotes no record. What it `cites` is told with it, as that then stands.
        """
        if role in self.store.roles and self.store.roles[role].person:
            return None  # a teammate's own hub tells it
        text, stored = notices.drafted(self.store, notice, facts)
        draft = Message(
            id=notice_id(role, once),
            subkind=notice.subkind,
            at=now(),
            text=text,
            facts=stored,
            author=roles.ensure(self.store, COORDINATOR).id,
            recipient=role,
            status="queued",
            queued=True,
            wakes=notice.wakes,
            cites=cites,
        )
        return self.post(draft)


def notice_id(role: str, once: tuple[str, ...]) -> str:
    return derive_id("notice", role, *once)
