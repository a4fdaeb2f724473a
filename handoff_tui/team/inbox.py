"""Applying a stretch of the team's log. Applying it again changes nothing."""

from collections.abc import Sequence

from handoff_tui.archive.forgetting import Forgetting
from handoff_tui.graph import team_records
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.notices import Notice
from handoff_tui.notes.passage_maker import Maker
from handoff_tui.team import arrivals, changes, names
from handoff_tui.team.arrivals import Arrivals
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.members import Members
from handoff_tui.team.names import Names
from handoff_tui.team.updates import Updates
from handoff_tui.text import count, one_line

_UPDATES_AT_ONCE = 20  # so that no step keeps a hook waiting


class Inbox:
    def __init__(
        self,
        mailbox: Mailbox,
        lane: Lane,
        ledger: Ledger,
        own: Names,
        arrived: Arrivals,
        updates: Updates,
        forgetting: Forgetting,
        maker: Maker,
    ) -> None:
        self._maker, self._mailbox = maker, mailbox
        self._store, self._lane, self._ledger, self._names = mailbox.store, lane, ledger, own
        self._arrivals, self._updates, self._forgetting = arrived, updates, forgetting

    def apply(self, bodies: Sequence[object], place: int, stamp: str, skew: int) -> None:
        """Off the lane. An empty body is a change that was forgotten."""
        read = [changes.read_change(body) for body in bodies if body != ""]
        sound = [change for change in read if change and _is_sound(change)]
        if members := [c for c in sound if isinstance(c, changes.Member)]:
            Members(self._ledger).take(members)
            for person in {member.person for member in members} - {self._names.person}:
                self._lane(self._names.away, person)
        forgotten = [c for c in sound if isinstance(c, changes.Forgotten)]
        for by in {change.by for change in forgotten}:
            self._forget([change.id for change in forgotten if change.by == by], by)
        self._arrivals.take([c for c in sound if isinstance(c, changes.Made)], skew)
        updates = [c for c in sound if isinstance(c, changes.Update)]
        if any(isinstance(update, changes.Closed) and update.is_passage for update in updates):
            while self._maker.step():  # it may be yet to be cut here
                pass
        for start in range(0, len(updates), _UPDATES_AT_ONCE):
            self._lane(self._updates.apply, updates[start : start + _UPDATES_AT_ONCE], skew)
        skipped = self._ledger.now.skipped + len(read) - len(sound)
        self._ledger.note(read=place, stamp=stamp, skipped=skipped)

    def _forget(self, ids: list[str], by: str) -> None:
        lost = [record.ref for record in self._forgetting.forget_ids(ids) if not record.person]
        self._lane(team_records.mark_forgotten, self._store, ids, self._ledger.now.round, by)
        if lost and by != self._names.person:
            facts = {
                "teammate": by if names.is_valid(by) else "A teammate",
                "records": count(len(lost), "record"),
                "refs": one_line(", ".join(lost), 200),
            }
            person, once = self._lane(self._names.here, self._names.person), ("forgotten", ids[0])
            self._lane(self._mailbox.notify, person.id, Notice.FORGOTTEN, once, (), **facts)


def _is_sound(change: changes.Change) -> bool:
    match change:
        case changes.Made():
            return arrivals.is_sound(change)
        case changes.Member():
            return "/" not in change.person and names.is_valid(change.person)
        case changes.Closed():
            return names.is_valid(change.by)
        case changes.Claimed():
            return names.is_valid(change.role)
    return True
