"""Where lines came from: git's blame names the commit, and the edits before it name the author."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.git import blaming
from handoff_tui.git import commits as git
from handoff_tui.git.blaming import Origin, Version
from handoff_tui.git.commits import Commit
from handoff_tui.graph import commits, renames
from handoff_tui.graph.store import Store
from handoff_tui.history import containing, hunks, tracing
from handoff_tui.history.code import squash
from handoff_tui.history.earlier_places import Rearrangement, copied
from handoff_tui.history.standing import Standing
from handoff_tui.project import Project
from handoff_tui.records import Record
from handoff_tui.redaction.redact import redact
from handoff_tui.redaction.values import REDACTED

_EDITS_SEARCHED = 500
_MOST_REFORMATS = 4
_NEAR = 3
_SECOND = 1_000


class Source(NamedTuple):
    commit: Commit | None
    edit: Record | None
    sure: bool = True


def of_lines(
    standing: Standing, project: Project, file: Path, lines: list[str], numbers: Iterable[int]
) -> dict[int, Source]:
    """The commit and the edit behind lines of a file; `reason_for` has an edit's reasons."""
    root, prefix = repository_of(project, str(file))
    path = project.relative(str(file)).removeprefix(prefix)
    tracer = Tracer(standing.store, root or str(file.parent), prefix, path, lines, standing.tips)
    return tracer.sources(numbers)


def repository_of(project: Project, file: str) -> tuple[str, str]:
    """The root of the file's own repository, and the way to it from the project's root."""
    folder = os.path.dirname(file)
    own, outer = locate.find_repository(folder), project.checkout_at(folder)
    if not own or not outer:
        return "", ""
    if len(own.root) <= len(outer.root):
        return outer.root, ""
    return own.root, os.path.relpath(own.root, outer.root) + "/"


@dataclass
class Tracer:
    """Traces the lines of one file."""

    store: Store
    root: str
    """Of the repository that holds the file, which may be a submodule."""
    prefix: str
    """From the project's root to that one."""
    path: str
    lines: list[str]
    tips: Mapping[str, str]
    _texts: dict[Version, list[str]] = field(default_factory=dict)

    def sources(self, numbers: Iterable[int]) -> dict[int, Source]:
        """Lines count from 1."""
        wanted = list(numbers)
        stands_for = {n: self._with_text(n) for n in wanted}
        origins = self._origins({*wanted, *(n for near in stands_for.values() for n in near)})
        # A blank line or a lone bracket goes with the nearest line of the same commit.
        chosen = {
            n: next((m for m in near if origins[m].version == origins[n].version), n)
            for n, near in stands_for.items()
        }
        origins = self._before_rearranging({n: origins[n] for n in chosen.values()})
        found = self._traced(origins)
        copies = self._traced(self._copied_from(origins, found))
        found |= {n: source for n, source in copies.items() if source.edit and source.sure}
        return {n: found[chosen[n]] for n in wanted}

    def _copied_from(
        self, origins: dict[int, Origin], found: dict[int, Source]
    ) -> dict[int, Origin]:
        """For lines that came with a new file, and that no edit tool is known to have written."""
        doubted = {
            n: origins[n]
            for n, (commit, edit, sure) in found.items()
            if commit and commit.parents and not origins[n].before
            if not (edit and sure) or edit.inferred
        }
        sources: dict[int, Origin] = {}
        for version, group in _grouped(doubted).items():
            commit = found[min(group)].commit
            if commit and commits.has_edits_before(self.store, commit.at + _SECOND):
                earlier = blaming.blame(self.root, version, group.values(), from_any_file=True)
                paths = {origin.version.path for origin in earlier.values()} - {version.path}
                texts = {path: self._text(Version(commit.parents[0], path)) for path in paths}
                paths = {path for path in paths if copied(self._text(version), texts[path])}
                sources |= {
                    n: earlier[line]
                    for n, line in group.items()
                    if line in earlier and earlier[line].version.path in paths
                }
        return self._before_rearranging(sources)

    def _traced(self, origins: dict[int, Origin]) -> dict[int, Source]:
        shas = filter(None, (origin.version.sha for origin in origins.values()))
        described = {commit.sha: commit for commit in git.describe(self.root, shas)}
        found: dict[int, Source] = {}
        for version, group in _grouped(origins).items():
            traced = self._trace(version, described.get(version.sha), set(group.values()))
            found |= {n: traced[line] for n, line in group.items()}
        return found

    def _with_text(self, number: int) -> list[int]:
        near = (number + sign * step for step in range(_NEAR + 1) for sign in (-1, 1))
        found = [n for n in near if 0 < n <= len(self.lines) and squash(self.lines[n - 1])]
        return [number] if number in found else found

    def _origins(self, numbers: set[int]) -> dict[int, Origin]:
        here = Version("", self.path)
        found = blaming.blame(self.root, here, numbers)
        before = None
        if not found:  # git does not know the file, or not yet by this name
            former = renames.former(self.store, [self.prefix + self.path])
            older = (Version("HEAD", name.removeprefix(self.prefix)) for name in former)
            before = next((version for version in older if self._text(version)), None)
        return {n: found.get(n, Origin(here, n, before)) for n in numbers}

    def _before_rearranging(self, origins: dict[int, Origin]) -> dict[int, Origin]:
        """git stops at a commit that only moved a line or changed its quotes. Go on past it."""
        moved = origins
        for _ in range(_MOST_REFORMATS):
            shas = {origin.version.sha for origin in moved.values()}
            changes = git.removals(self.root, shas - {""}) if shas - {""} else {}
            changes |= {"": git.uncommitted(self.root)} if "" in shas else {}
            rearranged = {sha: Rearrangement(files) for sha, files in changes.items()}
            steps: dict[Version, dict[int, int]] = defaultdict(dict)
            for number, (version, line, _) in moved.items():
                if (change := rearranged.get(version.sha)) and line <= len(self._text(version)):
                    was = change.reformatted(version.path, line) or change.moved(
                        self._text(version), line
                    )
                    if was:
                        parent = f"{version.sha}^" if version.sha else "HEAD"
                        steps[Version(parent, was[0])][number] = was[1]
            moved = {}
            for before, lines in steps.items():
                earlier = blaming.blame(self.root, before, lines.values())
                moved |= {n: earlier[line] for n, line in lines.items() if line in earlier}
            origins = origins | moved
        return origins

    def _trace(self, version: Version, commit: Commit | None, lines: set[int]) -> dict[int, Source]:
        names = [self.prefix + version.path]
        if commit:
            edits = containing.edits_before(self.store, self.root, commit, names, _EDITS_SEARCHED)
        else:
            edits = commits.edits_to(self.store, names, _EDITS_SEARCHED, patches=True)
        text = self._text(version) if edits else []
        if any(REDACTED in edit.patch for edit in edits):
            text = redact("\n".join(text)).split("\n")
        indexes = {line - 1 for line in lines if line <= len(text)}
        held: list[Record] | None = None
        if commit and any(e.dropped_at or e.branch != edits[0].branch for e in edits):
            held = self._held_by(commit)
            inside = {edit.id for edit in held}
            branches = {edit.branch for edit in edits if edit.id in inside}
            likely = [edit for edit in edits if edit.branch in branches]
        else:
            likely = [
                e for e in edits if commit or f"{self.root}/" == f"{e.worktree}/{self.prefix}"
            ]
        found = tracing.authors(text, indexes, likely)
        if len(likely) < len(edits):
            possible = [edit for edit in edits if not edit.dropped_at]
            found |= tracing.authors(text, indexes - found.keys(), possible)
        # A command on top of the commit may be the one that made it, or may have come after.
        certain = [e for e in likely if not (commit and e.inferred and e.head == commit.sha)]
        if len(certain) < len(likely):
            found |= tracing.authors(text, indexes - found.keys(), certain)
        guess = None
        if commit and len(found) < len(lines):
            guess = self._guess(commit, names[0], held)
        return {
            line: Source(commit, found.get(line - 1, guess), line - 1 in found) for line in lines
        }

    def _guess(self, commit: Commit, path: str, held: list[Record] | None) -> Record | None:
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

    def _held_by(self, commit: Commit) -> list[Record]:
        files = git.files_of(self.root, [commit.sha]).get(commit.sha, [])
        return containing.edits_in(self.store, self.root, commit, files, self.tips, self.prefix)

    def _text(self, version: Version) -> list[str]:
        if not version.sha:
            return self.lines
        if version not in self._texts:
            text = git.text_at(self.root, *version)
            self._texts[version] = text.split("\n") if text else []
        return self._texts[version]


def _grouped(origins: dict[int, Origin]) -> dict[Version, dict[int, int]]:
    groups: dict[Version, dict[int, int]] = defaultdict(dict)
    for number, origin in origins.items():
        groups[origin.version][number] = origin.line
    return groups
