"""The commit that wrote a line, behind those that only moved, copied or reformatted it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from handoff_tui.git import blaming
from handoff_tui.git import commits as git
from handoff_tui.git.blaming import Origin, Version
from handoff_tui.history.earlier_places import Rearrangement, copied
from handoff_tui.history.memo import Memo

_MOST_STEPS = 4
_EARLIER: Memo[dict[int, Origin]] = Memo(1_000)
"""For lines of a commit's version of a file, the origins of those that it did not write."""


def grouped(origins: dict[int, Origin]) -> dict[Version, dict[int, int]]:
    """For each version, what each line's number was in it."""
    groups: dict[Version, dict[int, int]] = defaultdict(dict)
    for number, origin in origins.items():
        groups[origin.version][number] = origin.line
    return groups


@dataclass
class LineHistory:
    root: str
    lines: list[str]
    """The file as it is in the checkout."""
    _texts: dict[Version, list[str]] = field(default_factory=dict)

    def text(self, version: Version) -> list[str]:
        self.fetch([version])
        return self._texts[version] if version.sha else self.lines

    def fetch(self, versions: Iterable[Version]) -> None:
        missing = [version for version in versions if version.sha and version not in self._texts]
        for version, text in zip(missing, git.texts_at(self.root, missing), strict=True):
            self._texts[version] = text.split("\n") if text else []

    def before_rearranging(self, origins: dict[int, Origin]) -> dict[int, Origin]:
        moved = origins
        for _ in range(_MOST_STEPS):
            groups = grouped(moved)
            earlier = self._earlier({v: frozenset(group.values()) for v, group in groups.items()})
            moved = {n: was for n, o in moved.items() if (was := earlier[o.version].get(o.line))}
            origins = origins | moved
        return origins

    def before_copying(self, version: Version, lines: dict[int, int]) -> dict[int, Origin]:
        """For lines of a new file that is mostly a copy of another."""
        key = self.root, version, frozenset(lines.values()), "copied"
        if (earlier := _EARLIER.get(key)) is None:
            found = blaming.blame(self.root, version, lines.values(), from_any_file=True)
            paths = {origin.version.path for origin in found.values()} - {version.path}
            texts = {path: self.text(Version(f"{version.sha}^", path)) for path in paths}
            paths = {path for path in paths if copied(self.text(version), texts[path])}
            earlier = _EARLIER.keep(
                key, {n: o for n, o in found.items() if o.version.path in paths}
            )
        return {n: earlier[line] for n, line in lines.items() if line in earlier}

    def _earlier(self, lines: dict[Version, frozenset[int]]) -> dict[Version, dict[int, Origin]]:
        keys = {version: (self.root, version, numbers) for version, numbers in lines.items()}
        found = {v: kept for v, key in keys.items() if (kept := _EARLIER.get(key)) is not None}
        if not (missing := lines.keys() - found.keys()):
            return found
        shas = {version.sha for version in missing}
        changes = git.removals(self.root, shas - {""})
        changes |= {"": git.uncommitted(self.root)} if "" in shas else {}
        self.fetch(missing)
        for version in missing:
            change = Rearrangement(changes.get(version.sha, []))
            found[version] = self._step_back(version, lines[version], change)
            if version.sha:
                _EARLIER.keep(keys[version], found[version])
        return found

    def _step_back(
        self, version: Version, lines: Iterable[int], change: Rearrangement
    ) -> dict[int, Origin]:
        text, parent = self.text(version), f"{version.sha}^" if version.sha else "HEAD"
        steps: dict[str, dict[int, int]] = defaultdict(dict)
        for line in (line for line in lines if line <= len(text)):
            if was := change.reformatted(version.path, line) or change.moved(text, line):
                steps[was[0]][line] = was[1]
        found: dict[int, Origin] = {}
        for path, places in steps.items():
            earlier = blaming.blame(self.root, Version(parent, path), places.values())
            found |= {line: earlier[was] for line, was in places.items() if was in earlier}
        return found
