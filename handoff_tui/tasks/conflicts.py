"""Live branches that would conflict, and the news that one has landed."""

import threading
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from handoff_tui import wording
from handoff_tui.git import head, trial_merges
from handoff_tui.graph import sessions
from handoff_tui.lane import Lane
from handoff_tui.mail.mailbox import Mailbox, notice_id
from handoff_tui.mail.notices import Notice
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.protocol.reviewing_calls import Conflict
from handoff_tui.records import PERSON
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Roster
from handoff_tui.shortening import listed_paths
from handoff_tui.text import count


class _Checkout(NamedTuple):
    folder: str
    branch: str
    commit: str
    rests: tuple[tuple[str, str], ...]
    """Each role here, and the last request that it finished."""


class Conflicts:
    """git is asked only after a commit or a finished turn, and never on the lane."""

    def __init__(
        self,
        project: Project,
        roster: Roster,
        mailbox: Mailbox,
        lane: Lane,
        changed: Callable[[], None],
    ) -> None:
        self._project, self._roster, self._mailbox = project, roster, mailbox
        self._lane, self._changed = lane, changed
        self._looking = threading.Lock()
        self._rested: dict[str, str] = {}
        self._tried: dict[tuple[_Checkout, _Checkout], list[str]] = {}

    def found(self) -> list[Conflict]:
        name_of = self._roster.store.name_of
        return [
            {
                "roles": [name_of(side.rests[0][0]) for side in pair],
                "branches": [side.branch for side in pair],
                "files": files,
            }
            for pair, files in self._tried.items()
            if files
        ]

    def look(self) -> None:
        with self._looking:
            self._look()

    def _look(self) -> None:
        pairs = list(combinations(self._checkouts(), 2))
        before, tried = self.found(), {p: self._tried[p] for p in pairs if p in self._tried}
        if fresh := [pair for pair in pairs if pair not in tried]:
            with trial_merges.trial(self._project.root) as trial:
                folders = {side.folder for pair in fresh for side in pair}
                now = {
                    folder: trial.snapshot(folder, self._worked_on(folder)) for folder in folders
                }
                tried |= {
                    (a, b): trial.merge(now[a.folder], now[b.folder]).conflicts for a, b in fresh
                }
        self._tried = {pair: tried[pair] for pair in pairs}
        if self.found() != before:
            self._lane(self._warn)
            self._roster.store.touch(topics.CONFLICTS)
            self._changed()

    def _worked_on(self, folder: str) -> set[str]:
        """Untracked files that no session touched are build output, and would never land."""
        members = [m for m in list(self._roster.members.values()) if m.session.worktree == folder]
        return {p for m in members for p in sessions.files_seen(self._roster.store, m.session.id)}

    def _checkouts(self) -> list[_Checkout]:
        rests: dict[str, list[tuple[str, str]]] = {}
        for session in [member.session for member in list(self._roster.members.values())]:
            if not session.work.in_turn:
                self._rested[session.role] = session.work.request
            rest = session.role, self._rested.get(session.role, "")
            rests.setdefault(session.worktree, []).append(rest)
        return [
            _Checkout(folder, branch, head.commit_of(checkout), tuple(sorted(rests[folder])))
            for folder in (sorted(rests) if len(rests) > 1 else ())
            if (checkout := self._project.checkout_at(folder))
            and (branch := head.branch_of(checkout))
        ]

    def _warn(self) -> None:
        store, mailbox = self._roster.store, self._mailbox
        person, notice, current = roles.ensure(store, PERSON).id, Notice.WOULD_CONFLICT, set()
        for (one, other), files in self._tried.items():
            if not files:
                continue
            facts = {
                "one": one.rests[0][0],
                "branch": wording.name(one.branch),
                "other": other.rests[0][0],
                "other_branch": wording.name(other.branch),
                "files": listed_paths(map(wording.name, files)),
            }
            once = (notice.subkind, one.branch, other.branch, *files)
            for role in (person, *(role for role, _ in one.rests + other.rests)):
                mailbox.notify(role, notice, once, **facts)
                current.add(notice_id(role, once))
        waiting = (mail for role in store.roles for mail in mailbox.waiting_for(role))
        mailbox.drop([m for m in waiting if m.subkind == notice.subkind and m.id not in current])


def announce_landing(
    roster: Roster,
    mailbox: Mailbox,
    role: str,
    branch: str,
    base: str,
    commit: str,
    files: Sequence[str],
) -> list[str]:
    """On the lane. Returns the names of the others who are told. Nobody is woken for it."""
    facts, told = {"author": role, "branch": wording.name(branch), "base": wording.name(base)}, []
    for member in roster.members.values():
        if member.session.role == role:
            notice = Notice.OWN_LANDED
        else:
            notice = Notice.LANDED_HERE if member.session.branch == base else Notice.LANDED_IN_BASE
            known = map(wording.name, sorted(files, key=lambda path: path not in member.files))
            facts["files"] = f"{count(len(files), 'file')}, {listed_paths(known)}"
            told.append(member.name)
        mailbox.notify(member.session.role, notice, ("landed", commit), **facts)
    roster.store.touch(topics.LANDINGS)
    return told
