"""Removing records with all that was made from them, in steps small enough for hooks to pass."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from handoff_tui.database import query_copies, repair
from handoff_tui.events import now
from handoff_tui.graph import erasing, private_patches, reads, team_records
from handoff_tui.graph.erasing import Doomed, Selection
from handoff_tui.graph.store import Role, Store
from handoff_tui.lane import Lane
from handoff_tui.project import Project
from handoff_tui.protocol.archiving_calls import Forgotten, Plan
from handoff_tui.protocol.calls import pack_all
from handoff_tui.recall.indexing import Indexer
from handoff_tui.records import KINDS, Record
from handoff_tui.refs import kind_of, named_in, spellings
from handoff_tui.sessions.roles import RESERVED, mention_of
from handoff_tui.sessions.roster import Roster
from handoff_tui.tasks import lineup

_AT_ONCE = 200
_DAY = 86_400_000
_SAMPLE = 8
_ON_A_SHARED_SERVER = (
    "It is gone from the graph, but handoff does not administer this server. The text stays in "
    "the server's logs, snapshots and backups until its administrator runs BGREWRITEAOF, "
    "BGSAVE and SLOWLOG RESET, and clears the backups."
)
_STILL_RUNNING = "The role is running, so it keeps its name. End it and forget it again for that."
_TEAM_KEEPS_IT = (
    "You have left the team, which keeps what was shared with it, on its server and on the "
    "others' machines. If you join it again, these records are removed there too."
)
_UNLINK_SECONDS = 5
_NOTHING_ELSE = Selection(through=0, before=1)


class Forgetting:
    def __init__(
        self,
        project: Project,
        indexer: Indexer,
        roster: Roster,
        lane: Lane,
        reload: Callable[[], None],
    ) -> None:
        """`reload` makes every part read the graph again."""
        self._project, self._store, self._indexer = project, indexer.store, indexer
        self._roster, self._lane, self._reload = roster, lane, reload

    def plan(self, selection: Selection) -> Plan:
        doomed = self._selected(selection)
        kinds = Counter(kind_of(record.ref) for record in doomed)
        sample = reads.by_ids(self._store, [record.id for record in doomed[-_SAMPLE:]])
        counts = {str(kind): kinds[kind] for kind in KINDS}
        if selection.text and not doomed:  # a briefing may quote a commit, which is no record
            told = erasing.briefings(self._store)
            if quoting := sum(_meets(selection, *briefing) for _, *briefing in told):
                counts["briefing"] = quoting
        spreads = bool(selection.text or selection.role)
        return {
            "through": selection.through,
            "counts": counts,
            "teammates": dict(Counter(each.person for each in doomed if each.person and spreads)),
            "sample": pack_all(sample),
        }

    def forget(self, selection: Selection) -> Forgotten:
        doomed, role = self._selected(selection), self._store.roles.get(selection.role)
        is_running = self._roster.holding(selection.role) or selection.role in self._store.teammates
        is_whole = role and not (selection.text or selection.before) and role.name not in RESERVED
        was_shared = any(record.ref[-1].isalpha() for record in doomed)
        caveats = self._drop_damaged_copies(doomed, selection)
        with self._store.db.using_reserve():
            if self._store.meta.get("team_graph"):
                mark = partial(team_records.mark_forgotten, by=self._store.person)
                self._in_steps(mark, self._for_the_team(selection, doomed))
            self.erase(selection, doomed, for_good=True)
            if role and is_whole and not is_running:
                self._erase_name(role)
            caveats += self.purge_files()
        if selection.text or not selection.before:
            lineup.forget(self._project, selection.text, role.name if role else "")
        caveats += [] if self._store.db.server else [_ON_A_SHARED_SERVER]
        caveats += [_TEAM_KEEPS_IT] if was_shared and not self._store.person else []
        caveats += [_STILL_RUNNING] if is_whole and is_running else []
        return {"removed": len(doomed), "caveat": " ".join(caveats)}

    def _erase_name(self, role: Role) -> None:
        """Also from what handoff wrote to others. What they wrote themselves is theirs."""
        names = [role.name, *role.aliases]
        named = mention_of(*names).search
        quoting = [
            (key, ref) for key, ref, text in erasing.quoting_records(self._store) if named(text)
        ]
        lineup.drop(self._project, names)
        wakes = {key for key, ref in quoting if kind_of(ref) == "request"}
        briefings = [key for key, text, _, _ in erasing.briefings(self._store) if named(text)]
        with self._indexer.paused():
            self._in_steps(erasing.delete_briefings, briefings)
            self._in_steps(erasing.blank_requests, sorted(wakes))
            self._in_steps(erasing.delete_records, [key for key, _ in quoting if key not in wakes])
            self._lane(erasing.unname_role, self._store, role.id, names)
            self.sweep()
            self._lane(self._reload)

    def forget_ids(self, ids: Sequence[str]) -> list[Record]:
        """What another machine has forgotten. Returns those that were here."""
        found = reads.by_ids(self._store, ids)
        if doomed := [Doomed(record.id, record.ref, record.session) for record in found]:
            self._drop_damaged_copies(doomed, _NOTHING_ELSE)
            with self._store.db.using_reserve():
                self.erase(_NOTHING_ELSE, doomed, for_good=True)
                self.purge_files()
        return found

    def blank_patches(self, edits: Sequence[Doomed]) -> None:
        """The edits stay, without their text or anything that quotes it."""
        ids = [edit.id for edit in edits]
        comments = self._passages_from(ids)
        with self._store.db.using_reserve(), self._indexer.paused():
            refs = (spellings(each.ref, self._store.letter) for each in (*edits, *comments))
            self._erase_copies(_NOTHING_ELSE, {ref for each in refs for ref in each}, for_good=True)
            for write in (erasing.mark_forgotten, erasing.delete_records):
                self._in_steps(write, [comment.id for comment in comments])
            self._in_steps(private_patches.blank, ids)
            self._lane(self._reload)
            self.purge_files()

    def expire(self, days: float) -> None:
        before = max(now() - int(days * _DAY), 1)
        selection = Selection(self._store.seq, before=before, spare_standing=True)
        if doomed := self._selected(selection):
            self.erase(selection, doomed, for_good=False)
            self._store.db.rewrite_log()

    def erase(self, selection: Selection, doomed: Sequence[Doomed], *, for_good: bool) -> None:
        """`for_good` leaves a mark that keeps imports from adding the records again."""
        doomed = [*doomed, *self._passages_from([record.id for record in doomed])]
        ids, refs = [record.id for record in doomed], {record.ref for record in doomed}
        for start in range(0, len(ids), _AT_ONCE):
            refs.update(team_records.own_serials(self._store, ids[start : start + _AT_ONCE]))
        refs = {each for ref in refs for each in spellings(ref, self._store.letter)}
        with self._indexer.paused():  # else it could write back words that it had just read
            if not selection.text:
                refs |= self._lane(erasing.scrub_closing_words, self._store, selection)
            self._in_steps(erasing.mark_forgotten, ids if for_good else [])
            self._in_steps(erasing.remember_closed, [] if for_good else ids)
            # The copies go first: if this is cut short, the records lead a second try to them.
            self._erase_copies(selection, refs, for_good=for_good)
            self._in_steps(
                erasing.drop_gist_vectors, sorted({r.session for r in doomed if for_good})
            )
            self._in_steps(erasing.delete_records, ids[::-1])
            if for_good:  # a session may have been told of them meanwhile
                self._erase_copies(selection, refs, for_good=True)
            self.sweep()
            self._lane(self._finish, selection)

    def _for_the_team(self, selection: Selection, doomed: Sequence[Doomed]) -> list[str]:
        """Tidying up by age must not take a teammate's records from everyone."""
        ids, refs = [record.id for record in doomed], {record.ref for record in doomed}
        if not (selection.text or selection.role):
            ids = team_records.own(self._store, ids)
        ids += [passage.id for passage in self._passages_from(ids)]
        quoting = erasing.quoting_records(self._store) if selection.text or selection.role else ()
        return ids + [key for key, _, text in quoting if not refs.isdisjoint(named_in(text))]

    def _selected(self, selection: Selection) -> list[Doomed]:
        """A passage counts as one of its own only if what it was made from stays."""
        records = erasing.selected(self._store, selection)
        ids = {record.id for record in records}
        passages = erasing.selected_passages(self._store, selection)
        return records + [passage for passage, sources in passages if ids.isdisjoint(sources)]

    def _passages_from(self, ids: Sequence[str]) -> list[Doomed]:
        steps = (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
        return [passage for step in steps for passage in erasing.passages_from(self._store, step)]

    def _erase_copies(self, selection: Selection, refs: set[str], *, for_good: bool) -> None:
        """Whatever handoff quotes, it names by ref. The refs of the copies are added to `refs`."""
        notices: list[str] = []
        wakes: list[str] = []
        for record_id, ref, text in erasing.quoting_records(self._store) if for_good else ():
            if ref not in refs and not refs.isdisjoint(named_in(text)):
                (wakes if kind_of(ref) == "request" else notices).append(record_id)
                refs.add(ref)
        briefings = [
            briefing
            for briefing, text, at, role in erasing.briefings(self._store)
            if (for_good and not refs.isdisjoint(named_in(text)))
            or _meets(selection, text, at, role)
        ]
        self._in_steps(erasing.mark_forgotten, notices + briefings if for_good else [])
        self._in_steps(erasing.delete_briefings, briefings)
        self._in_steps(erasing.blank_requests, wakes)
        self._in_steps(erasing.delete_records, notices)

    def sweep(self, *, only_names: bool = False) -> None:
        for query in erasing.NAME_SWEEPS if only_names else erasing.SWEEPS:
            self._lane(self._store.db.write, query)

    def purge_files(self) -> list[str]:
        """Deleted text stays in the database's log until that is rewritten. Returns any caveat."""
        db = self._store.db
        is_clear = db.clear_query_copies()
        db.rewrite_log()
        for log in self._project.data.glob("*.log*"):
            log.write_bytes(b"")
        if db.server:
            db.server.backup.renew()
            deadline = time.monotonic() + _UNLINK_SECONDS
            while db.server.keeps_old_logs() and time.monotonic() < deadline:
                time.sleep(0.02)
        return [] if is_clear else [query_copies.remedy(db.graph.name)]

    def _drop_damaged_copies(self, doomed: Sequence[Doomed], selection: Selection) -> list[str]:
        """A repair's copy may be all that is left of some records, so it goes only if it must."""
        first = reads.by_ids(self._store, [record.id for record in doomed[:1]])
        is_all = not (selection.text or selection.role or selection.before)
        text = selection.text.strip().encode(errors="replace").lower()
        said = []
        for copy in self._project.data.glob(repair.COPIES):
            files = (file for file in copy.rglob("*") if file.is_file())
            if (
                is_all
                or any(record.at < copy.stat().st_mtime * 1000 for record in first)
                or (text and any(text in file.read_bytes().lower() for file in files))
            ):
                shutil.rmtree(copy)
                said.append(f"The damaged copy {copy.name} held that too, and was deleted.")
            else:
                said.append(f"The damaged copy {copy} shows no sign of that, and was kept.")
        return said

    def _in_steps(self, write: Callable[[Store, Sequence[str]], None], ids: Sequence[str]) -> None:
        for start in range(0, len(ids), _AT_ONCE):
            self._lane(write, self._store, ids[start : start + _AT_ONCE])

    def _finish(self, selection: Selection) -> None:
        if selection.text:
            erasing.scrub_names(self._store, selection.text)
        else:
            erasing.delete_empty_sessions(self._store, selection, list(self._roster.members))
        self._reload()


def _meets(selection: Selection, text: str, at: int, role: str | None) -> bool:
    return (
        " ".join(selection.text.lower().split()) in " ".join(text.lower().split())
        and selection.role in ("", role)
        and (not selection.before or at < selection.before)
    )
