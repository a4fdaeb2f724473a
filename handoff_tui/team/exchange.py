"""One connection's work: keep this hub and the team's log in step, until the link fails."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from handoff_tui.graph import team_records
from handoff_tui.graph.store import Store
from handoff_tui.history.branching import Branching
from handoff_tui.lane import Lane
from handoff_tui.protocol import topics
from handoff_tui.team.changes import Lease, Outgoing, Ring, read_message
from handoff_tui.team.inbox import Inbox
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.members import Members
from handoff_tui.team.outbox import Outbox
from handoff_tui.team.presence import RENEW_SECONDS, Presence
from handoff_tui.team.server import PAGE, LinkError, Server

_RUNG_WITH = 64_000  # characters of changes that go along with a ring
_SENT_AT_ONCE = 1 << 20
_GAP_SECONDS = 0.15  # another hub's ring may still be on its way
_STATES = (topics.CLOSINGS, "decision", "need")
_OWED = (*_STATES, "message", topics.MAIL, topics.OUTCOMES, topics.ROLES)


class LostHistory(Exception):
    """The server no longer has what this hub read or wrote."""


@dataclass(kw_only=True)
class Exchange:
    server: Server
    store: Store
    lane: Lane
    ledger: Ledger
    inbox: Inbox
    outbox: Outbox
    presence: Presence
    branches: Callable[[], Branching]
    wake: Callable[[], None]
    """Asks for a `step` soon."""
    progress: Callable[[str, int, int], None]
    arrived: Callable[[], None]
    keeps_queries: bool = False
    _heard: "queue.SimpleQueue[Ring | Lease | LinkError]" = field(default_factory=queue.SimpleQueue)
    _rings: dict[int, Ring] = field(default_factory=dict)
    _passed: set[tuple[int, str]] = field(default_factory=set)
    """Places in the log and their stamps, since the last write."""
    _looked: dict[str, int] = field(default_factory=dict)
    _announced: object = None
    _in_base: object = None
    _renew_at: float = 0.0
    _is_due_a_purge: bool = False

    def open(self) -> None:
        messages = self.server.subscribe()
        threading.Thread(target=self._listen, args=(messages,), daemon=True).start()
        self._announce(is_hello=True)
        self._renew_at = 0  # so that the first step asks the server

    def step(self, *, thorough: bool = False) -> None:
        """With `thorough` it asks the server, and does not rely on having been rung."""
        thorough |= self.server.is_polled
        if time.monotonic() > self._renew_at:
            self._announce()
            thorough = True
        try:
            self._follow()
            if thorough:
                self._pull()
            elif self._rings:
                self._reach(max(ring.end for ring in self._rings.values()))
            self._register()
            self._send()
        except LostHistory:
            self.server.prepare()
            self.ledger.begin_round()
            self._rings.clear()
            self._looked.clear()
            self.step(thorough=True)
        if self.presence.mark() != self._announced:
            self._announce()
        if self._is_due_a_purge:
            self._is_due_a_purge = False
            self.keeps_queries = not self.server.purge()

    def close(self, *, for_good: bool = False) -> None:
        with contextlib.suppress(LinkError):
            if for_good:
                self._append(Members(self.ledger).claim(has_left=True))
            self._announce(is_goodbye=True)

    def _listen(self, messages: Callable[[], Iterator[str]]) -> None:
        try:
            for message in filter(None, map(read_message, messages())):
                self._heard.put(message)
                self.wake()
        except LinkError as error:
            self._heard.put(error)
            self.wake()

    def _announce(self, **flags: bool) -> None:
        self._announced, self._renew_at = self.presence.mark(), time.monotonic() + RENEW_SECONDS
        own = self.presence.own().model_copy(update=flags)
        self.server.publish(own.model_dump_json())
        if self.server.is_polled:
            # A stored lease is out of the reach of `forget`, so it has nothing of a request.
            body = own.model_dump_json(exclude={"is_hello": True, "roles": {"__all__": {"doing"}}})
            for text in self.server.swap_leases(own.machine, body, 2 * RENEW_SECONDS):
                if isinstance(lease := read_message(text), Lease):
                    self.presence.hear(lease)

    def _follow(self, patience: float = 0) -> None:
        """Take in what was heard, and apply the rings that carry on from our place."""
        with contextlib.suppress(queue.Empty):
            while heard := self._heard.get(timeout=patience):
                patience = 0
                if isinstance(heard, LinkError):
                    raise heard
                if isinstance(heard, Ring):
                    self._rings.setdefault(heard.start, heard)  # our own has its changes already
                else:
                    self.presence.hear(heard)
                    self._announced = None if heard.is_hello else self._announced
        now, bodies = self.ledger.now, []
        place, stamp = now.read, now.stamp
        while (ring := self._rings.get(place)) and ring.previous == stamp:
            if not ring.count or len(ring.bodies) != ring.count:
                break
            bodies += ring.bodies
            self._passed.add((ring.end, ring.stamp))
            place, stamp = ring.end, ring.stamp
        if bodies:
            self._apply(bodies, place, stamp)
        self._rings = {start: ring for start, ring in self._rings.items() if ring.end > place}

    def _reach(self, place: int) -> None:
        deadline = time.monotonic() + _GAP_SECONDS
        while self.ledger.now.read < place:
            if self.ledger.now.read in self._rings or (left := deadline - time.monotonic()) <= 0:
                return self._pull()
            self._follow(left)
        return None

    def _pull(self) -> None:
        try:
            self._pull_pages()
        finally:
            self.store.is_filling = False

    def _pull_pages(self) -> None:
        first = after = self.ledger.now.read
        while True:
            if time.monotonic() > self._renew_at:
                self._announce()
            now, page = self.ledger.now, self.server.read(after)
            if not page or page.head < now.read:
                raise LostHistory
            if after == now.read and any(
                row[1] != now.stamp for row in page.rows if row[0] == after
            ):
                raise LostHistory
            self.store.is_filling = after + PAGE < page.head
            rows = [row for row in page.rows if row[0] > after]
            self._passed.update((place, stamp) for place, stamp, _ in rows)
            if rows:
                self._apply([body for _, _, body in rows], *rows[-1][:2])
                self.progress("Receiving", rows[-1][0] - first, page.head - first)
            if after + PAGE >= page.head:
                break
            after = rows[-1][0] if rows else (self.server.next_after(after) or page.head + 1) - 1
        self._rings.clear()

    def _apply(self, bodies: Sequence[object], place: int, stamp: str) -> None:
        self.inbox.apply(bodies, place, stamp, self.server.skew)
        self.arrived()

    def _register(self) -> None:
        if self._looked.get("round") == self.ledger.now.round:
            return
        members = Members(self.ledger)
        for _ in range(20):  # another machine may get the letter first
            if letter := members.own_letter():
                self.ledger.note(letter=letter)
                self._looked["round"] = self.ledger.now.round
                return
            self._push(members.claim())
        raise LinkError("The team's log keeps refusing this machine. Join under another --team.")

    def _send(self) -> None:
        store, first = self.store, self.ledger.now.sent
        last_passage = store.last_number("passage")  # their requests go first
        while (sent := self.ledger.now.sent) < store.seq:
            through = min(sent + PAGE, store.seq)
            self.lane(team_records.letter_refs, store, sent, through, self.ledger.now.letter)
            self._push(self.outbox.records(through, self.server.skew))
            self.ledger.note(sent=through)
            self.progress("Sending", through - first, store.seq - first)
            if time.monotonic() > self._renew_at:
                self._announce()
        while (sent := self.ledger.now.passages) < last_passage:
            through = min(sent + 4 * PAGE, last_passage)
            self._push(self.outbox.passages(through, self.server.skew))
            self.ledger.note(passages=through)
        self._send_due("states", _STATES, lambda: self.outbox.states(self.server.skew))
        self._send_due("owed", _OWED, self.outbox.owed)
        if (
            in_base := ((branches := self.branches()).in_base, self.ledger.now.round)
        ) != self._in_base:
            self._push(self.outbox.landings(branches))
            self._in_base = in_base

    def _send_due(
        self, name: str, watched: Sequence[str], due: Callable[[], list[Outgoing]]
    ) -> None:
        tried: set[str] = set()
        while (stamp := self.store.stamp(*watched)) != self._looked.get(name):
            if changes := [change for change in due() if change.id not in tried]:
                tried.update(change.id for change in changes)
                self._push(changes)
                self._is_due_a_purge |= any(change.blanks for change in changes)
            else:
                self._looked[name] = stamp

    def _push(self, changes: Sequence[Outgoing]) -> None:
        """Returns once the log is applied as far as these changes."""
        for part in _in_parts(changes):
            self._passed = {(self.ledger.now.read, self.ledger.now.stamp)}
            if not (ring := self._append(part)):
                raise LostHistory
            if ring.count:
                self._rings[ring.start] = ring
            self._follow()
            self._reach(ring.end)
            if (ring.end, ring.stamp) not in self._passed:
                self._pull()
                if ring.count:
                    raise LostHistory

    def _append(self, changes: Sequence[Outgoing]) -> Ring | None:
        if (ring := self.server.append(changes)) and ring.count:
            is_small = sum(map(len, ring.bodies)) <= _RUNG_WITH
            rung = ring if is_small else ring.model_copy(update={"bodies": []})
            self.server.publish(rung.model_dump_json())
        return ring


def _in_parts(changes: Sequence[Outgoing]) -> Iterator[Sequence[Outgoing]]:
    start = size = 0
    for end, change in enumerate(changes, start=1):
        size += len(change.body)
        if size > _SENT_AT_ONCE or end - start == PAGE or end == len(changes):
            yield changes[start:end]
            start, size = end, 0
