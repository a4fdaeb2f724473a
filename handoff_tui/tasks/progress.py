"""How far each role's task has come, and whether it needs the person. git runs off the lane."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.clients import limits
from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id, now
from handoff_tui.git import bases, refs, status
from handoff_tui.graph import turns
from handoff_tui.graph.session import Session
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.processes import is_alive
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.protocol.task_calls import GitState, Run, TaskState
from handoff_tui.records import Request
from handoff_tui.sessions import assignments, attention, task_requests
from handoff_tui.sessions.assignments import Assignment
from handoff_tui.sessions.attention import Flag
from handoff_tui.shortening import listed_paths
from handoff_tui.tasks import work
from handoff_tui.tasks.conflicts import Conflicts

_WORKING_SECONDS = 5  # between two looks at a checkout that is being edited
_LAST_HOOK = 2_000  # a client's last hook may come just after it was ended
_LANDED_SHOWN = 86_400_000


class Facts(NamedTuple):
    git: GitState | None = None
    paths: tuple[str, ...] = ()
    mark: str = ""
    """It changes with each edit, and not with a commit."""
    conflicts: tuple[str, ...] = ()
    """With its base."""
    is_gone: bool = False
    """Its worktree is, and it has nothing left to land."""
    seen: object = None
    """What all this follows from."""


class Progress:
    def __init__(
        self,
        project: Project,
        store: Store,
        conflicts: Conflicts,
        lane: Lane,
        changed: Callable[[], None],
    ) -> None:
        self._project, self._store, self._conflicts = project, store, conflicts
        self._lane, self._changed = lane, changed
        self._looking = threading.Lock()
        self._facts: dict[str, Facts] = {}
        self._looked: dict[str, tuple[object, float]] = {}
        self._requests: dict[str, tuple[object, str, list[Request]]] = {}
        self.titles: dict[str, str] = {}
        """Of new tasks, until their first prompt is recorded."""
        self.is_watched = False
        """Until a screen has asked, git is asked only on demand."""

    def facts(self, role: str) -> Facts:
        return self._facts.get(role, Facts())

    def look(self, sessions: Sequence[Session], *, afresh: bool = False) -> None:
        """Without `afresh`, only at the roles for which a hook or a ref says that it is due."""
        checkout = self._project.checkout_at(str(self._project.root))
        if not checkout or not checkout.git_dir:
            return
        with self._looking:
            moved = refs.fingerprint(locate.common_dir(checkout.git_dir))
            due = [each for each in sessions if self._is_due(each, moved) or afresh]
            if not due:
                return
            branches = bases.Branches(self._project.root)
            with ThreadPoolExecutor(4) as pool:
                found = {s.role: pool.submit(self._examine, branches, s) for s in due}
            before = self._facts
            self._facts = before | {role: facts.result() for role, facts in found.items()}
        for role in found:
            if (git := self._facts[role].git) and (git["landed"] or git["ahead"]):
                self.note_landing(role, git["base"] if git["landed"] else "")
        if any(self._facts[role][:-1] != before.get(role, Facts())[:-1] for role in found):
            self._store.touch(topics.TASKS)
            self._changed()

    def note_landing(self, role: str, base: str) -> None:
        """With no base, it has work to land again."""
        if base != assignments.of(self._store, role).landed_in:
            at = now() if base else 0
            self._lane(assignments.change, self._store, role, landed_at=at, landed_in=base)

    def is_shown(self, session: Session) -> bool:
        """A role that has ended goes once it is finished, or has nothing more to give."""
        if session.state != "ended":
            return True
        task = assignments.of(self._store, session.role)
        is_old = task.landed_at and now() - max(task.landed_at, session.last_at) > _LANDED_SHOWN
        is_removed = task.landed_at and not os.path.isdir(task.folder or session.worktree)
        is_finished = task.finished_at and task.finished_at > session.state_at - _LAST_HOOK
        return not (is_finished or is_old or is_removed or self.facts(session.role).is_gone)

    def state(self, session: Session) -> TaskState:
        task, facts = assignments.of(self._store, session.role), self.facts(session.role)
        flag = self.flag(session)
        inside = f"{session.worktree or self._project.root}/"
        is_limit = flag and flag.kind == "limit"
        return {
            "task": self._read(session, task)[0] or self.titles.get(session.role, ""),
            "git": facts.git,
            "setup": task.setup if _is_running(task.setup) else None,
            "check": self._check(task, facts),
            "attention": flag.kind if flag else None,
            "attention_detail": flag.detail.replace(inside, "") if flag else "",
            "resets_at": limits.reset_time(session.detail, session.state_at) if is_limit else None,
        }

    def flag(self, session: Session) -> Flag | None:
        """The most pressing one that the person has not dismissed."""
        if session.person:
            return None
        task, facts = assignments.of(self._store, session.role), self.facts(session.role)
        found = [attention.of_session(session, self._read(session, task)[1])]
        if not session.id and session.state == "ended":
            found.append(Flag("crashed", session.detail, str(task.since)))
        if session.state != "working":  # it may be putting that right
            check = self._check(task, facts)
            if check and check["state"] in ("failed", "timed_out"):
                words = "The check failed" if check["state"] == "failed" else "The check timed out"
                found.append(Flag("check_failed", words, str(check["at"])))
            if conflict := self.conflict(session.role):
                found.append(Flag("conflict", conflict, conflict))
        if session.state == "idle" and session.work.request not in ("", session.seen):
            found.append(Flag("finished", "", session.work.request))
        return next((flag for flag in found if flag and cause_of(flag) not in task.dismissed), None)

    def conflict(self, role: str) -> str:
        facts = self.facts(role)
        if facts.git and facts.git["landed"]:
            return ""
        if facts.git and facts.conflicts:
            return f"It conflicts with {facts.git['base']} in {listed_paths(facts.conflicts)}"
        if clash := self.clash(role):
            other, files = clash
            return f"It would conflict with {other} in {listed_paths(files)}"
        return ""

    def clash(self, role: str) -> tuple[str, list[str]] | None:
        """The name of a live role whose work would conflict with this one's, and the files."""
        name = self._store.name_of(role)
        for each in self._conflicts.found():
            if name in each["roles"]:
                return each["roles"][each["roles"][0] == name], each["files"]
        return None

    def _check(self, task: Assignment, facts: Facts) -> Run | None:
        if _is_running(check := task.check):
            return check
        return (
            check
            if check and check["state"] != "running" and check["files"] == facts.mark
            else None
        )

    def _read(self, session: Session, task: Assignment) -> tuple[str, list[Request]]:
        """Its task's title, and its last requests."""
        if session.person:
            return "", []
        store, is_idle = self._store, session.state == "idle"
        asked = (
            session.id,
            session.work.request,
            is_idle and session.last_at,
            task.since,
            store.stamp(),
        )
        kept = self._requests.get(session.role)
        if not kept or kept[0] != asked:
            title = task_requests.title(task_requests.first(store, session.role))
            latest = turns.requests(store, session.id, 8, latest=True) if is_idle else []
            latest = [each for each in latest if each.at <= session.last_at]  # it may have gone on
            kept = self._requests[session.role] = asked, title, latest
            if title:
                self.titles.pop(session.role, None)
        return kept[1:]

    def _is_due(self, session: Session, moved: tuple[int, int]) -> bool:
        seen = moved, session.id, session.state, session.last_at, os.path.isdir(session.worktree)
        last, at = self._looked.get(session.role, (None, 0.0))
        if last == seen or (session.state == "working" and time.monotonic() < at):
            return False
        self._looked[session.role] = seen, time.monotonic() + _WORKING_SECONDS
        return True

    def _examine(self, branches: bases.Branches, session: Session) -> Facts:
        role = self._store.roles.get(session.role)
        if not role or session.person:
            return Facts()
        folder, branch = work.place_of(self._store, self._project, session)
        is_there, tip = os.path.isdir(folder), branches.refs.local.get(branch, "")
        if session.state == "ended" and (branch == branches.refs.base or not (is_there or tip)):
            return Facts(is_gone=not is_there)
        dirty = status.uncommitted(folder) if is_there else {}
        # With the same commits and the same uncommitted files, one git process has been enough.
        stamps = [_stamp(folder, path) for path in dirty]
        seen = (
            folder,
            is_there,
            branch,
            branches.mark(),
            stamps,
            stamps and self._store.stamp("edit"),
        )
        if branch and seen == (before := self.facts(role.id)).seen:
            return before
        try:
            found = work.changes(self._store, role, branches, folder, branch)
        except HandoffError:
            return Facts()
        position = found.position
        paths = tuple(file.path for file in found.files)
        is_dirty = bool(dirty if branch != found.base else dirty.keys() & paths)
        git = GitState(
            base=found.base,
            dirty=is_dirty,
            ahead=len(position.commits),
            behind=position.behind,
            landed=position.landed and not is_dirty,
            **work.size(found.files),
        )
        mark = derive_id(found.until, *(_stamp(found.folder, path) for path in paths))
        is_gone = not is_there and not position.commits
        return Facts(git, paths, mark, position.conflicts, is_gone, seen)


def cause_of(flag: Flag) -> str:
    return derive_id(flag.kind, flag.cause)[:12]


def _is_running(run: Run | None) -> bool:
    return run is not None and run["state"] == "running" and is_alive(run["pid"])


def _stamp(folder: str, path: str) -> str:
    with contextlib.suppress(OSError):
        found = os.lstat(os.path.join(folder, path))
        return f"{path} {found.st_mtime_ns} {found.st_size} {found.st_mode}"
    return path
