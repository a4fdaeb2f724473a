"""What has become of records, as it comes from the server. Its order wins over what was done here.

All on the lane. This machine's own changes come back too, which is how they are known to be sent.
"""

from dataclasses import replace

from handoff_tui import events
from handoff_tui.graph import facts, learned, reads, team_records
from handoff_tui.mail import coordinator
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.mail.notices import Notice
from handoff_tui.notes.passages import PassageKeeper
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.records import Decision, Mail, Need, Record, Statement
from handoff_tui.redaction.intake import captured
from handoff_tui.team import changes
from handoff_tui.team.changes import Update
from handoff_tui.team.ledger import Ledger
from handoff_tui.team.names import Names
from handoff_tui.team.scrubbing import Scrubber

_ENDINGS = {
    "passage": ("retracted",),
    "decision": ("replaced", "retracted"),
    "need": ("resolved", "declined", "withdrawn"),
}


class Updates:
    def __init__(
        self, project: Project, mailbox: Mailbox, ledger: Ledger, names: Names, said: PassageKeeper
    ) -> None:
        self._project, self._mailbox, self._store = project, mailbox, mailbox.store
        self._ledger, self._names, self._said = ledger, names, said

    def apply(self, updates: list[Update], skew: int) -> None:
        store, has_mail = self._store, False
        for update in updates:
            if not (record := reads.by_id(store, update.id)):
                continue
            has_mail |= isinstance(record, Mail)
            match update:
                case changes.Closed() if isinstance(record, Statement | Need):
                    if update.how in _ENDINGS[record.kind]:
                        self._close(record, update, min(update.at - skew, events.now()))
                case changes.Claimed() if record.kind == "need":
                    self._claim(record, update)
                case changes.Taken() if isinstance(record, Mail):
                    self._take(record, update.machine == self._ledger.now.machine)
                case changes.Delivered() if isinstance(record, Mail):
                    learned.mark_delivered(store, [record.id])
                    team_records.set_owed(store, [(record.id, None)])
                case changes.Answered() if record.kind == "request":
                    told = {"outcome": captured(update.outcome), "stale": True, "uncut": True}
                    self._set(record, {"owes": None} | (told if record.person else {}))
                case changes.Dropped() if record.kind == "decision":
                    name = "dropped_at" if record.person else "drop_sent"
                    self._set(record, {name: update.at})
                case changes.Landed() if record.kind == "decision":
                    team_records.land(store, record, update.base, self._ledger.now.round)
        if has_mail:
            self._mailbox.reload()

    def _close(self, record: Statement | Need, closed: changes.Closed, at: int) -> None:
        values: dict[str, object] = {"round": self._ledger.now.round}
        had_rival = record.kind == "decision" and team_records.unlink_rivals(
            self._store, record.id, closed.successor
        )
        if not had_rival and self._is_closed_so(record, closed):
            return self._set(record, values, is_news=False)
        why, values["closed_by"] = captured(closed.why), closed.by
        self._names.away(closed.by)
        if record.kind == "need":
            values |= {"status": closed.how, "resolution": why, "closed_at": at}
            return self._set(record, values | {"queued": None, "owes": None, "stale": True})
        if new := reads.one(self._store, Decision, closed.successor):
            why = new.reason
        values |= {"valid_to": at, "closed_how": closed.how, "closed_why": why or None}
        self._set(record, values | {"closed_in": ""})
        if new and new.id != record.id:
            team_records.link_replaced(self._store, [(new.id, record.id)])
        self._said.silence(replace(record, valid_to=at))
        facts.close_with_sources(self._store, [record.id])
        return coordinator.drop_rivalries(self._mailbox, record)

    def _is_closed_so(self, record: Record, closed: changes.Closed) -> bool:
        """A name does not tell, since one person's machines share theirs."""
        ending = record.ending
        if not ending or (self._names.shared(ending.by), ending.how) != (closed.by, closed.how):
            return False
        why = "" if ending.how == "replaced" else ending.why
        return closed.why in (why, "") or closed.why == Scrubber(self._project)(why)

    def _claim(self, need: Need, claim: changes.Claimed) -> None:
        store, is_here = self._store, claim.machine == self._ledger.now.machine
        holder, is_mine = store.roles[need.recipient], self._names.is_mine(claim.role)
        if is_here and not holder.person:
            return team_records.set_owed(store, [(need.id, None)])
        owner = self._names.away(claim.role, seen=bool(claim.machine))
        is_given = not claim.machine
        team_records.readdress(store, need, owner.id, "taking" if is_mine and is_given else None)
        self._set(need, {"queued": (is_given and not need.closed) or None})
        if need.closed or holder.id == owner.id:
            return None
        once, facts = ("team claim", need.id), {"need": need.ref, "owner": owner.id}
        if self._names.is_mine(self._names.of(holder)):
            self._mailbox.notify(holder.id, Notice.CLAIM_LOST, once, (need.id,), **facts)
        self._mailbox.notify(need.author, Notice.TAKEN, once, (need.id,), **facts)
        return None

    def _take(self, mail: Mail, is_here: bool) -> None:
        waits = self._store.roles[mail.recipient]
        if is_here:
            role = self._names.here(waits.name) if waits.person else waits
            team_records.readdress(self._store, mail, role.id, "receipt")
        elif waits.person:
            team_records.set_owed(self._store, [(mail.id, None)])

    def _set(self, record: Record, values: dict[str, object], *, is_news: bool = True) -> None:
        touched = [topics.OUTCOMES if record.kind == "request" else topics.CLOSINGS] * is_news
        label = "Passage" if record.kind == "passage" else "Record"
        team_records.update(self._store, [(record.id, values)], *touched, label=label)
