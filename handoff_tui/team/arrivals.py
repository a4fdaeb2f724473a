"""Teammates' records, as they come from the server."""

from dataclasses import replace

from handoff_tui import events, refs
from handoff_tui.graph import passages, reads, sessions, team_records, writes
from handoff_tui.graph.session import Session
from handoff_tui.graph.team_records import Owed
from handoff_tui.lane import Lane
from handoff_tui.mail import coordinator, overlaps
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.notes.passage_maker import Maker
from handoff_tui.prose.sources import SOURCES
from handoff_tui.records import ANYONE, TYPES, Mail, Passage, Record, only
from handoff_tui.redaction.intake import captured
from handoff_tui.settings import Current
from handoff_tui.team import names
from handoff_tui.team.changes import Made, is_shareable
from handoff_tui.team.names import Names

_AT_ONCE = 100
_OLD = 30 * 86_400_000
_JUST_NOW = 60_000
_COMMON = ("id", "ref", "session", "request", "imported")
_FIELDS = {
    "request": ("turn", "origin"),
    "edit": ("op", "tool", "branch", "head", "inferred", "only_comments"),
    "decision": ("subkind", "branch", "head", "files", "agent", "drawn"),
    "need": ("branch", "head"),
    "message": ("subkind", "reply_to"),
    "passage": ("source", "files"),
}
_TEXTS = {"request": ("outcome",), "edit": ("patch",), "decision": ("reason", "topic")}
_SUBKINDS = {"decision": ("decision", "convention"), "message": ("message", "resolution")}


def is_sound(made: Made) -> bool:
    kind = refs.kind_of(made.ref)
    if not kind or not names.is_valid(made.role) or made.subkind not in _SUBKINDS.get(kind, [""]):
        return False
    if kind == "passage" and not (made.source in SOURCES and made.session and made.request):
        return False
    if made.to is None:
        return kind not in ("need", "message") and (kind != "edit" or is_shareable(made.text))
    is_open_need = kind == "need" and made.to == ANYONE
    return kind in ("need", "message", "decision") and (is_open_need or names.is_valid(made.to))


class Arrivals:
    def __init__(
        self, mailbox: Mailbox, lane: Lane, settings: Current, own: Names, graph: str, maker: Maker
    ) -> None:
        self._mailbox, self._store, self._lane = mailbox, mailbox.store, lane
        self._settings, self._names, self._graph = settings, own, graph
        self._maker = maker

    def take(self, arrived: list[Made], skew: int) -> None:
        """Off the lane. This machine's own come back too, and are only marked."""
        said = [made for made in arrived if refs.kind_of(made.ref) == "passage"]
        wanted = [
            m for m in arrived if refs.kind_of(m.ref) != "passage" and not self._is_others_mail(m)
        ]
        for start in range(0, len(wanted), _AT_ONCE):
            batch = wanted[start : start + _AT_ONCE]
            known = writes.known_ids(self._store, [made.id for made in batch])
            new = [(made, self.draft(made, skew)) for made in batch if made.id not in known]
            patches = [
                (record.id, {"patch": captured(made.patch), "stale": True})
                for made in batch
                if made.patch and made.id in known and not self._is_own(made)
                for record in reads.by_ids(self._store, [made.id])
                if record.person
            ]
            if twins := [(m.id, m.ref) for m in batch if m.id in known and not self._is_own(m)]:
                self._lane(team_records.adopt_refs, self._store, twins)
            self._lane(self._keep, batch, new, patches)
        if said and self._maker.is_on:
            known = passages.known(self._store, [made.id for made in said])
            drafts = [(made, self.draft(made, skew)) for made in said if made.id not in known]
            for start in range(0, len(drafts), _AT_ONCE):
                placed = self._lane(self._all_placed, drafts[start : start + _AT_ONCE])
                self._maker.add([(passage, 0) for passage in only(Passage, placed)])

    def draft(self, made: Made, skew: int) -> Record:
        kind = refs.kind_of(made.ref)
        assert kind
        given = {name: getattr(made, name) for name in (*_COMMON, *_FIELDS[kind])}
        given |= {name: captured(getattr(made, name)) for name in _TEXTS.get(kind, ())}
        if kind == "decision":
            given |= {
                "when": tuple(map(captured, made.when)),
                "quote": given["reason"] * made.drawn,
            }
        at = max(min(made.at - skew, events.now()), 0)
        if kind == "edit":
            given |= {"text": made.text, "path": made.text}
        else:
            given["text"] = captured(made.text)
        if kind in ("need", "message"):
            status = "open" if kind == "need" else "queued" if made.queued else "delivered"
            given |= {"status": status, "queued": made.queued, "via": "team"}
            given["wakes"] = self._settings.now.team_wakes
        else:
            given["imported"] |= at < events.now() - _OLD  # so that it is not news
        return TYPES[kind](at=at, person=made.role.partition("/")[0], team=self._graph, **given)

    def _keep(
        self,
        batch: list[Made],
        new: list[tuple[Made, Record]],
        patches: list[tuple[str, dict[str, object]]],
    ) -> None:
        store = self._store
        added = writes.add(store, self._all_placed(new))
        team_records.link_replaced(store, [(m.id, m.replaces) for m in batch if m.replaces])
        team_records.update(store, patches, "edit")
        watched = [made for made in batch if made.to or (made.origin and not made.outcome)]
        stored = {record.id: record for record in reads.by_ids(store, [m.id for m in watched])}
        owed = [(m.id, self._owed(m, stored[m.id])) for m in watched if m.id in stored]
        team_records.set_owed(store, [each for each in owed if each[1]])
        team_records.note_confirmed(store, [m.id for m in batch if m.subkind and not m.drawn])
        if any(isinstance(record, Mail) and record.queued for record in added):
            self._mailbox.reload()
        for record in added:
            if record.imported or record.at < events.now() - _JUST_NOW:
                continue
            if record.kind == "edit":
                overlaps.note_overlap(self._mailbox, record, self._settings.now)
            elif record.kind == "decision" and record.subkind == "decision":
                coordinator.note_rival_decisions(self._mailbox, record)

    def _all_placed(self, new: list[tuple[Made, Record]]) -> list[Record]:
        """With their roles, and requests with their sessions, which are stored if they are new."""
        firsts = {m.session: (m, d) for m, d in reversed(new) if d.kind == "request" and m.session}
        stored = {each.id for each in sessions.by_ids(self._store, [*firsts])} if firsts else ()
        for made, draft in (first for key, first in firsts.items() if key not in stored):
            role = self._names.away(made.role).id
            session = Session(made.session, role, draft.at, state="ended", imported=True)
            session.state_at = session.last_at = session.ended_at = draft.at
            session.client, session.person = made.client or session.client, draft.person
            sessions.create(self._store, session)
        return [self._placed(made, draft) for made, draft in new]

    def _placed(self, made: Made, draft: Record) -> Record:
        author = self._names.away(made.role)
        if not made.to:
            return replace(draft, author=author.id)
        # Mail for a role waits under the team's name for it, until one machine has taken it.
        needs_no_taking = draft.kind == "decision" or "/" not in made.to
        is_here = made.to == ANYONE or (self._names.is_mine(made.to) and needs_no_taking)
        to = self._names.here(made.to) if is_here else self._names.away(made.to, seen=False)
        return replace(draft, author=author.id, recipient=to.id)

    def _owed(self, made: Made, record: Record) -> Owed | None:
        if record.kind == "request":
            return None if record.person else "outcome"
        if record.kind == "decision" or not made.to or made.is_placed:
            return None
        if made.to == ANYONE:
            return "claim"
        if not (made.queued and self._names.is_mine(made.to)):
            return None
        return "taking" if self._store.roles[record.recipient].person else "receipt"

    def _is_own(self, made: Made) -> bool:
        ref = refs.parse(made.ref)
        return bool(ref and ref.machine == self._store.letter)

    def _is_others_mail(self, made: Made) -> bool:
        is_message = refs.kind_of(made.ref) == "message"
        return is_message and not any(map(self._names.is_mine, (made.role, made.to or "")))
