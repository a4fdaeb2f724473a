"""What this machine has that the server lacks. It is read from the graph, so a kill loses none."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from handoff_tui.events import derive_id
from handoff_tui.graph import team_records
from handoff_tui.history.branching import Branching
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.records import ANYONE, Record
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Roster
from handoff_tui.team import changes
from handoff_tui.team.changes import Outgoing, is_shareable, outgoing
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.members import Members
from handoff_tui.team.names import Names
from handoff_tui.team.scrubbing import Scrubber
from handoff_tui.text import one_line

_AS_THEY_ARE = (
    *("id", "ref", "session", "request", "turn", "agent", "replaces", "reply_to", "subkind"),
    *("origin", "op", "tool", "source", "head", "imported", "inferred", "only_comments", "drawn"),
)
_COUNTED = (topics.CLOSINGS, topics.MAIL, topics.OUTCOMES, topics.ROLES)
_NOBODY = derive_id("role", ANYONE)


class Outbox:
    def __init__(
        self, roster: Roster, project: Project, ledger: Ledger, names: Names, members: Members
    ) -> None:
        self._roster, self._store, self._project = roster, roster.store, project
        self._ledger, self._names, self._members = ledger, names, members
        self._counted: tuple[object, int] = None, 0

    def records(self, through: int, skew: int) -> list[Outgoing]:
        """Those not yet sent, up to a `seq`."""
        found = team_records.shared_between(self._store, **self._span(through))
        scrub = Scrubber(self._project)
        return [each for record, client in found for each in self.made(record, client, scrub, skew)]

    def passages(self, through: int, skew: int) -> list[Outgoing]:
        """A passage has another number on each machine, so its ref here only tells its kind."""
        now, scrub = self._ledger.now, Scrubber(self._project)
        team = now.graph if now.passages < now.passage_refill else ""
        own = now.share == "all"
        found = team_records.passages_between(self._store, now.passages, through, team, own=own)
        lettered = (replace(passage, ref=passage.ref + now.letter) for passage in found)
        return [each for passage in lettered for each in self.made(passage, "", scrub, skew)]

    def states(self, skew: int) -> list[Outgoing]:
        """What has become of the records that were sent."""
        store, now, scrub = self._store, self._ledger.now, Scrubber(self._project)
        due = {"sent": now.sent, "team": now.graph, "round": now.round, "all": now.share == "all"}
        closed = [self.closing(r, scrub, skew) for r in team_records.unsent_closings(store, **due)]
        drops = [
            outgoing(changes.Dropped(id=key, at=at), f":{at}:{before}")
            for key, at, before in team_records.unsent_drops(store, **due)
        ]
        forgotten = [
            changes.Forgotten(id=key, by=by)
            for key, by in team_records.unsent_forgotten(store, now.round)
        ]
        return [*map(outgoing, forgotten), *closed, *drops]

    def landings(self, branches: Branching) -> list[Outgoing]:
        now = self._ledger.now
        due = {"sent": now.sent, "team": now.graph, "round": now.round}
        apart = team_records.unlanded(self._store, branches.base, **due) if branches.base else []
        landed = (decision for decision in apart if branches.has_landed(decision))
        return [outgoing(changes.Landed(id=each.id, base=branches.base)) for each in landed]

    def owed(self) -> list[Outgoing]:
        store, machine = self._store, self._ledger.now.machine

        def owing(owed: team_records.Owed) -> list[Record]:
            return team_records.owing(store, owed, _NOBODY)

        found: list[changes.Change] = [changes.Delivered(id=mail.id) for mail in owing("receipt")]
        for need in owing("claim"):
            owner = store.roles[need.recipient]
            where = "" if owner.person else machine
            found.append(changes.Claimed(id=need.id, role=self._names.of(owner), machine=where))
        found += [
            changes.Taken(id=m.id, machine=machine) for m in owing("taking") if self._wants(m)
        ]
        if self._ledger.now.share == "all":
            scrub = Scrubber(self._project)
            found += [changes.Answered(id=r.id, outcome=scrub(r.detail)) for r in owing("outcome")]
        scrub, confirmed = Scrubber(self._project), owing("confirmation")
        return [*map(outgoing, found), *(o for r in confirmed for o in self.made(r, "", scrub, 0))]

    def count(self) -> int:
        """Every screen asks at each change, so it is kept until it may differ."""
        store = self._store
        if (mark := (store.seq, self._ledger.now, store.stamp(*_COUNTED))) != self._counted[0]:
            records = team_records.count_shared(store, **self._span(store.seq))
            self._counted = mark, records + len(self.states(0)) + len(self.owed())
        return self._counted[1]

    def made(
        self, record: Record, client: str, scrub: Callable[[str, str], str], skew: int
    ) -> Iterator[Outgoing]:
        author, to = (self._store.roles.get(key) for key in (record.author, record.recipient))
        if not author or (record.kind == "edit" and not is_shareable(record.path)):
            return
        own = record.to_json()
        texts = {name: own[name] for name in ("text", "reason", "outcome", "patch")}
        texts |= {name: one_line(own[name], 250) for name in ("topic", "branch")}
        given: dict[str, Any] = {name: scrub(text, own["worktree"]) for name, text in texts.items()}
        is_placed = bool(to and not to.person and to.name != ANYONE)
        try:
            made = changes.Made(
                **{name: own[name] for name in _AS_THEY_ARE},
                **given,
                at=max(record.at + skew, 0),
                role=self._names.of(author),
                client=client,
                files=tuple(filter(is_shareable, own["files"]))[:200],
                when=tuple(one_line(scrub(each, ""), 250) for each in own["when"]),
                to=self._names.of(to) if to else None,
                queued=own["queued"] and not is_placed,
                is_placed=is_placed,
            )
        except ValidationError:  # a hand-edited export can hold what no other hub would accept
            return
        # With its patch it is a change of its own, so that sharing more later adds the patches.
        yield outgoing(made, ":whole" if made.patch else ":drawn" if made.drawn else "")
        if record.closed:
            yield self.closing(record, scrub, skew)
        if record.kind == "decision" and (at := record.dropped_at):
            yield outgoing(changes.Dropped(id=record.id, at=at), f":{at}:None")

    def closing(self, record: Record, scrub: Callable[[str, str], str], skew: int) -> Outgoing:
        ending = record.ending
        assert ending
        how: Any = ending.how
        # A replaced decision's is its successor's reason, which can be forgotten by itself.
        why = "" if how == "replaced" else scrub(ending.why, "")
        at = max(ending.at + skew, 0)
        by = self._names.shared(ending.by) if ending.by else self._names.person
        return outgoing(
            changes.Closed(
                id=record.id,
                at=at,
                by=by,
                how=how,
                why=why,
                is_passage=record.kind == "passage",
                successor=team_records.first_successor(self._store, record.id)
                if how == "replaced"
                else "",
            )
        )

    def _wants(self, mail: Record) -> bool:
        """With several machines, the mail waits for whichever first runs the role."""
        role = roles.find(self._store, mail.to.partition("/")[2])
        own = [member for member in self._members.present() if member.person == self._names.person]
        running = {member.session.role for member in list(self._roster.members.values())}
        return len(own) < 2 or bool(role and role.id in running)

    def _span(self, through: int) -> dict[str, object]:
        now = self._ledger.now
        return {
            "after": now.sent,
            "through": through,
            "refill": now.refill,
            "team": now.graph,
            "all": now.share == "all",
            "teammates": [role.id for role in self._store.roles.values() if role.person],
        }
