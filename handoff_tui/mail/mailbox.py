"""Messages and needs that have not reached their role. The graph holds them; this is its index."""

from dataclasses import replace
from typing import TypeVar

from handoff_tui.events import derive_id, now
from handoff_tui.graph import learned, writes
from handoff_tui.graph.store import Store
from handoff_tui.records import COORDINATOR, Mail, Message
from handoff_tui.sessions import roles

AnyMail = TypeVar("AnyMail", bound=Mail)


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
        """Oldest first."""
        return list(self._queued.get(role, {}).values())

    def post(self, draft: AnyMail) -> AnyMail | None:
        """Store and queue it, unless its id has been used."""
        for record in writes.add(self.store, [draft]):
            self._queued.setdefault(record.recipient, {})[record.id] = record
            return record
        return None

    def remove(self, record: Mail) -> None:
        self._queued.get(record.recipient, {}).pop(record.id, None)

    def reword(self, notice: Message, text: str, cites: tuple[str, ...]) -> None:
        """Bring up to date a notice that is still waiting."""
        notice = replace(notice, text=text, cites=cites)
        learned.reword(self.store, notice)
        self._queued[notice.recipient][notice.id] = notice

    def drop(self, notices: list[Mail]) -> None:
        """No session need hear them: they stopped being true, or the person has read them."""
        if notices:
            learned.mark_delivered(self.store, [record.id for record in notices])
        for record in notices:
            self.remove(record)

    def notify(
        self,
        role: str,
        text: str,
        *,
        once: tuple[str, ...],
        cites: tuple[str, ...] = (),
        wakes: bool = False,
        subkind: str = "notice",
    ) -> Message | None:
        """A notice from the coordinator. Its id comes from `once`, so no restart repeats it.

        Its text quotes no record. What it `cites` is worded on delivery, as it then stands.
        """
        if role in self.store.roles and self.store.roles[role].person:
            return None  # a teammate's own hub tells it
        draft = Message(
            id=notice_id(role, once),
            subkind=subkind,
            at=now(),
            text=text,
            author=roles.ensure(self.store, COORDINATOR).id,
            recipient=role,
            status="queued",
            queued=True,
            wakes=wakes,
            cites=cites,
        )
        return self.post(draft)


def notice_id(role: str, once: tuple[str, ...]) -> str:
    return derive_id("notice", role, *once)
