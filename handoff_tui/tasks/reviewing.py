"""A role's changes against its base, each hunk with the requests and decisions behind it."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, diffs, status, trial_merges
from handoff_tui.graph import sessions, turns
from handoff_tui.graph.store import Role, Store
from handoff_tui.project import Project
from handoff_tui.protocol.calls import pack_all, pack_any
from handoff_tui.protocol.reviewing_calls import Conflict, File, Reason, Review, Size, Work
from handoff_tui.reasons.explanation import explain
from handoff_tui.records import Record
from handoff_tui.shortening import listed_paths
from handoff_tui.text import one_line

MOST_LINES = 12_000
"""Changed lines that one review shows. The largest files past that are summarised."""
_MOST_WHEN_NAMED = 200_000
_MOST_FILES = 1_000
_REASONS_PER_HUNK = 3


class _Changes(NamedTuple):
    folder: str
    base: str
    fork: str
    until: str
    """The branch's last commit, if it is checked out nowhere."""
    files: list[diffs.Changed]


def work_of(store: Store, project: Project, role: Role) -> Work:
    if role.person:
        raise HandoffError(
            f"{role.name} is on another machine, and so is its work. "
            f"`handoff log --role {role.name}` shows what it has shared."
        )
    session = sessions.find(store, turns.last_attended(store, role.id))
    if not (session := session or sessions.latest_of(store, role.id)) or session.imported:
        raise HandoffError(f"{role.name} has not run here. `handoff status` lists those who have.")
    folder, branch = session.worktree, session.branch
    checkout = project.checkout_at(folder)
    if checkout and not checkout.git_dir:
        raise HandoffError("This project is no git repository, so there is nothing to compare.")
    # Once a session has ended, the main checkout may move on without it.
    if os.path.isdir(folder) and (session.state != "ended" or folder != str(project.root)):
        branch = bases.current(folder)
    return {
        "role": role.name,
        "root": str(project.root),
        "worktree": folder,
        "branch": branch,
        "state": session.state,
    }


def size_of(store: Store, role: Role, work: Work) -> Size:
    return _size(_changes(store, role, work, "").files)


def review(
    store: Store, role: Role, work: Work, base: str, paths: Sequence[str], live: list[Conflict]
) -> Review:
    branch = work["branch"]
    folder, base, fork, until, changed = _changes(store, role, work, base)
    if paths and changed:
        changed = [f for f in changed if any(_is_under(f.path, path) for path in paths)]
        if not changed:
            raise HandoffError(
                f"{role.name} has no change in {listed_paths(paths)}. "
                f"`handoff review {role.name} --stat` lists its files."
            )
    shown = _within(changed, _MOST_WHEN_NAMED if paths else MOST_LINES)
    diffs.add_hunks(folder, fork, list(shown.values()), until)
    edits = defaultdict(list)
    named = [path for file in changed[:_MOST_FILES] for path in (file.path, file.old_path) if path]
    for edit in turns.edits(store, named, role.id, branch if branch != base else "\n"):
        edits[edit.path].append(edit)
    reasons, dirty = _Reasons(store), {} if until else status.dirty(folder)
    files = [
        _file(f, edits[f.path] + edits[f.old_path], reasons, f.path in shown, f.path in dirty)
        for f in changed
    ]
    clashing = []
    if branch != base and base:
        with trial_merges.trial(folder) as trial:
            clashing = trial.conflicts(f"refs/heads/{base}", until or trial.snapshot(folder))
    return {
        **work,
        "base": base,
        "commits": bases.ahead(folder, base, branch),
        "size": _size(changed),
        "files": files,
        "reasons": reasons.found,
        "conflicts_with_base": clashing,
        "conflicts": [conflict for conflict in live if branch in conflict["branches"]],
    }


def _changes(store: Store, role: Role, work: Work, base: str) -> _Changes:
    """The branch outlives its checkout, and what can be landed can be reviewed."""
    folder, branch, until = work["worktree"], work["branch"], ""
    if not os.path.isdir(folder) or bases.current(folder) != branch:
        folder = bases.checkouts(work["root"]).get(branch, "")
    if not folder and not (until := bases.tip(folder := work["root"], branch)):
        raise HandoffError(
            f"{role.name}'s checkout and branch are gone. `handoff log --role {role.name}` "
            "lists what it did."
        )
    if base and not bases.tip(folder, base):
        raise HandoffError(f"There is no branch {one_line(base, 80)!r}. Name one with --base.")
    base = base or bases.base_of(work["root"], branch)
    fork = bases.fork_point(folder, base, until or "HEAD")
    changed = diffs.changed_files(folder, fork, until)
    if base == branch:  # roles share this checkout, and what only the others edited is theirs
        paths = [file.path for file in changed[:_MOST_FILES]]
        editors = turns.editors(store, paths, folder, bases.committed_at(folder))
        changed = [file for file in changed if role.id in editors.get(file.path, [role.id])]
    return _Changes(folder, base, fork, until, changed)


def _within(changed: list[diffs.Changed], budget: int) -> dict[str, diffs.Changed]:
    shown: dict[str, diffs.Changed] = {}
    for file in sorted(changed, key=lambda file: file.added + file.removed)[:_MOST_FILES]:
        if not file.binary and file.size <= diffs.MOST_BYTES:
            budget -= file.added + file.removed
            shown |= {file.path: file} if budget >= 0 else {}
    return shown


class _Reasons:
    """Each is listed once, however many hunks it explains."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.found: list[Reason] = []
        self._of_edit: dict[tuple[str, str], int] = {}
        self._places: dict[tuple[str, ...], int] = {}

    def place_of(self, edit: Record) -> int:
        if (key := (edit.request, edit.path)) not in self._of_edit:
            decisions, passage, proposal, asked, request = explain(self._store, edit)
            same = tuple(record.id for record in (request, *decisions, passage) if record)
            self._of_edit[key] = self._places.setdefault(same, len(self.found))
            if self._of_edit[key] == len(self.found):
                self.found.append(
                    {
                        "request": pack_any(request),
                        "decisions": pack_all(decisions),
                        "proposal": proposal,
                        "asked": pack_any(asked),
                        "passage": pack_any(passage),
                    }
                )
        return self._of_edit[key]


def _file(
    file: diffs.Changed, edits: list[Record], reasons: _Reasons, shown: bool, uncommitted: bool
) -> File:
    writers: dict[str, Record] = {}
    for edit in reversed(edits):
        writers |= dict.fromkeys(_changed_lines(edit.patch.split("\n")), edit)

    def behind(hunk: diffs.Hunk) -> list[int]:
        """A long line says more about who wrote a hunk than a bracket does."""
        weights: Counter[int] = Counter()
        lines = _changed_lines(hunk.lines)
        for line in [line for line in lines if any(map(str.isalnum, line))] or lines:
            if line in writers:
                weights[reasons.place_of(writers[line])] += len(line)
        return [place for place, _ in weights.most_common(_REASONS_PER_HUNK)]

    places = [behind(hunk) for hunk in file.hunks]
    whole = list(dict.fromkeys(place for found in places for place in found))
    # A formatter may have rewritten every line, and a binary file has none.
    whole = whole or [reasons.place_of(edit) for edit in edits[:1]]
    return {
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
        "size": file.size,
        "uncommitted": uncommitted,
        "summarised": "binary" if file.binary else "" if shown else "large",
        "hunks": [
            {
                "old_start": hunk.old_start,
                "new_start": hunk.new_start,
                "heading": hunk.heading,
                "lines": hunk.lines,
                "reasons": found,
            }
            for hunk, found in zip(file.hunks, places, strict=True)
        ],
        "reasons": whole,
    }


def _changed_lines(lines: list[str]) -> list[str]:
    """With their signs, and without white space."""
    return ["".join(line.split()) for line in lines if line.startswith(("+", "-"))]


def _is_under(path: str, wanted: str) -> bool:
    return wanted == "." or f"{path}/".startswith(f"{wanted.rstrip('/')}/")


def _size(changed: list[diffs.Changed]) -> Size:
    added, removed = sum(f.added for f in changed), sum(f.removed for f in changed)
    return {"files": len(changed), "added": added, "removed": removed}
