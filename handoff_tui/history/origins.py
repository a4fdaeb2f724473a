"""Where lines came from: git's blame names the commit, and the edits before it name the author."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.git import blaming
from handoff_tui.git import commits as git
from handoff_tui.git.blaming import Origin, Version
from handoff_tui.git.commits import Commit
from handoff_tui.graph import commits
from handoff_tui.history import containing, hunks, tracing
from handoff_tui.history.branching import Branching
from handoff_tui.history.code import squash
from handoff_tui.history.line_history import LineHistory, grouped
from handoff_tui.project import Project
from handoff_tui.protocol import topics
from handoff_tui.records import Edit
from handoff_tui.redaction.redact import redact
from handoff_tui.redaction.values import REDACTED

_EDITS_LOADED = 5_000
_EDITS_SEARCHED = 500
_NEAR = 3
_SECOND = 1_000


class Source(NamedTuple):
    commit: Commit | None
    edit: Edit | None
    sure: bool = True
    is_cut_off: bool = False
    """It is committed, but this clone lacks the history that says where."""


def of_lines(
    branching: Branching, project: Project, file: Path, lines: list[str], numbers: Iterable[int]
) -> dict[int, Source]:
    """The commit and the edit behind lines of a file, which count from 1."""
    root, prefix = repository_of(project, str(file))
    path = project.relative(str(file)).removeprefix(prefix)
    history = LineHistory(root or str(file.parent), lines)
    return Tracer(branching, history, prefix, path).sources(numbers)


def repository_of(project: Project, file: str) -> tuple[str, str]:
    """The root of the file's own repository, and the way to it from the project's root."""
    folder = os.path.dirname(file)
    own, outer = locate.find_repository(folder), project.checkout_at(folder)
    if not own or not outer:
        return "", ""
    if len(own.root) <= len(outer.root):
        return outer.root, ""
    return own.root, os.path.relpath(own.root, outer.root) + "/"


@lru_cache(maxsize=8)
def _kept(*state: Hashable) -> dict[Origin, Source]:
    """What was found out about committed lines, for as long as the state is the same."""
    return {}


@dataclass
class Tracer:
    """Traces the lines of one file."""

    branching: Branching
    history: LineHistory
    """Its root is that of the repository that holds the file, which may be a submodule."""
    prefix: str
    """From the project's root to that one."""
    path: str
    _edits: dict[str, list[Edit]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.store, self.root = self.branching.store, self.history.root
        self._authors = partial(tracing.authors, parse=cache(hunks.parse))

    def sources(self, numbers: Iterable[int]) -> dict[int, Source]:
        stands_for = {n: self._with_text(n) for n in numbers}
        origins = self._origins({*stands_for, *(n for near in stands_for.values() for n in near)})
        # A blank line or a lone bracket goes with the nearest line of the same commit.
        chosen = {
            n: next((m for m in near if origins[m].version == origins[n].version), n)
            for n, near in stands_for.items()
        }
        found = self._remembered({n: origins[n] for n in chosen.values()})
        return {n: found[chosen[n]] for n in stands_for}

    def _remembered(self, origins: dict[int, Origin]) -> dict[int, Source]:
        # An answer holds until the file is edited, a branch goes or the graph is changed wholesale.
        edits = commits.count_edits(self.store, [self.prefix + self.path])
        state = edits, self.store, self.store.stamp(topics.CLOSINGS), self.branching.alive
        kept = _kept(self.root, self.path, *state, *git.cut_at(self.root))
        new = {n: origin for n, origin in origins.items() if origin not in kept}
        found = self._looked_up(new) if new else {}
        kept |= {new[n]: source for n, source in found.items() if new[n].version.sha}
        return {n: found.get(n) or kept[origin] for n, origin in origins.items()}

    def _looked_up(self, blamed: dict[int, Origin]) -> dict[int, Source]:
        with ThreadPoolExecutor(1) as beside:  # git's work, which moves few of the lines
            moved = beside.submit(self.history.before_rearranging, blamed)
            found = self._traced(blamed)
        origins = blamed | moved.result()
        found |= self._traced(moved.result())
        copies = self._traced(self._copied_from(origins, found))
        found |= {n: source for n, source in copies.items() if source.edit and source.sure}
        for number in self._cut_off(origins):
            _, edit, sure, _ = found[number]
            found[number] = Source(None, edit if sure else None, sure, is_cut_off=True)
        return found

    def _cut_off(self, origins: dict[int, Origin]) -> list[int]:
        if not self._is_blamed and git.is_partial(self.root):
            committed = set(self.history.text(Version("HEAD", self.path)))
            return [n for n in origins if self.history.lines[n - 1] in committed]
        ends = git.cut_at(self.root)
        return [number for number, origin in origins.items() if origin.version.sha in ends]

    def _with_text(self, number: int) -> list[int]:
        lines = self.history.lines
        near = (number + sign * step for step in range(1, _NEAR + 1) for sign in (-1, 1))
        if squash(lines[number - 1]):
            return [number]
        return [n for n in near if 0 < n <= len(lines) and squash(lines[n - 1])]

    def _origins(self, numbers: set[int]) -> dict[int, Origin]:
        here = Version("", self.path)
        found = blaming.blame(self.root, here, numbers)
        self._is_blamed = bool(found)
        return {n: found.get(n) or Origin(here, n, None) for n in numbers}

    def _copied_from(
        self, origins: dict[int, Origin], found: dict[int, Source]
    ) -> dict[int, Origin]:
        """For lines that came with a new file, and that no edit tool is known to have written."""
        doubted = {
            n: origins[n]
            for n, (commit, edit, sure, _) in found.items()
            if commit and commit.parents and not origins[n].before
            if not (edit and sure) or edit.inferred
        }
        sources: dict[int, Origin] = {}
        for version, group in grouped(doubted).items():
            commit = found[min(group)].commit
            if commit and commits.has_edits_before(self.store, commit.at + _SECOND):
                sources |= self.history.before_copying(version, group)
        return sources | self.history.before_rearranging(sources)

    def _traced(self, origins: dict[int, Origin]) -> dict[int, Source]:
        groups = grouped(origins)
        described = {c.sha: c for c in git.describe(self.root, (v.sha for v in groups if v.sha))}
        self.history.fetch(groups)
        found: dict[int, Source] = {}
        for version, group in groups.items():
            traced = self._trace(version, described.get(version.sha), set(group.values()))
            found |= {number: traced[line] for number, line in group.items()}
        return found

    def _trace(self, version: Version, commit: Commit | None, lines: set[int]) -> dict[int, Source]:
        edits = self._edits_to(version.path)
        edits = (containing.in_time(self.root, commit, edits) if commit else edits)[
            :_EDITS_SEARCHED
        ]
        text = self.history.text(version) if edits else []
        if any(REDACTED in edit.patch for edit in edits):
            text = redact("\n".join(text)).split("\n")
        indexes = {line - 1 for line in lines if line <= len(text)}
        held: list[Edit] | None = None
        if commit and any(e.dropped_at or e.branch != edits[0].branch for e in edits):
            held = self._held_by(commit)
            inside = {edit.id for edit in held}
            branches = {edit.branch for edit in edits if edit.id in inside}
            likely = [edit for edit in edits if edit.branch in branches]
        else:
            likely = [
                e for e in edits if commit or f"{self.root}/" == f"{e.worktree}/{self.prefix}"
            ]
        found = self._authors(text, indexes, likely)
        if len(likely) < len(edits):
            possible = [edit for edit in edits if not edit.dropped_at]
            found |= self._authors(text, indexes - found.keys(), possible)
        # A command on top of the commit may be the one that made it, or may have come after.
        certain = [e for e in likely if not (commit and e.inferred and e.head == commit.sha)]
        if len(certain) < len(likely):
            found |= self._authors(text, indexes - found.keys(), certain)
        authors = {index + 1: Source(commit, edit) for index, edit in found.items()}
        is_left = len(found) < len(lines)
        guess = (
            self._guess(commit, self.prefix + version.path, held) if commit and is_left else None
        )
        return dict.fromkeys(lines, Source(commit, guess, False)) | authors

    def _edits_to(self, path: str) -> list[Edit]:
        if path not in self._edits:
            names = [self.prefix + path]
            self._edits[path] = commits.edits_to(self.store, names, _EDITS_LOADED, patches=True)
        return self._edits[path]

    def _guess(self, commit: Commit, path: str, held: list[Edit] | None) -> Edit | None:
        """A transcript does not say what shell commands changed, so they leave lines unexplained.

        If one imported session wrote most of the commit, such a line is probably its work too.
        A teammate's edit may come without its patch, and then stands for the file's change.
        """
        held = self._held_by(commit) if held is None else held
        if unshared := [e for e in held if e.person and not e.patch and e.path == path]:
            return unshared[0]
        if len({edit.session for edit in held}) != 1 or not held[0].imported:
            return None
        added = hunks.added(
            [h for f in git.patches(self.root, commit.sha) for h in hunks.parse(f.patch)]
        )
        recorded = hunks.added([hunk for edit in held for hunk in hunks.parse(edit.patch)])
        if (added & recorded).total() * 2 < added.total():
            return None
        busiest = Counter(edit.request for edit in held).most_common(1)[0][0]
        return max(held, key=lambda edit: (edit.path == path, edit.request == busiest))

    def _held_by(self, commit: Commit) -> list[Edit]:
        """The graph has that for the commits of the branches that are followed."""
        meta, tips = self.store.meta, self.branching.tips
        is_walked = (
            meta.get("walked_seq") == self.store.seq and commit.sha in self.branching.anywhere
        )
        if is_walked and not self.prefix and set(tips.values()) <= {"", *meta["walked_tips"]}:
            return commits.held_by(self.store, commit.sha)
        if not commits.has_edits_before(self.store, commit.at + containing.SHELL_SLACK):
            return []
        files = git.files_of(self.root, [commit.sha]).get(commit.sha, [])
        return containing.edits_in(self.store, self.root, commit, files, tips, self.prefix)
