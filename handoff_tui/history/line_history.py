"""The commit that wrote a line, behind those that only moved, copied or reformatted it."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from handoff_tui.git import blaming
from handoff_tui.git import commits as git
from handoff_tui.git.blaming import Origin, Version
from handoff_tui.history import earlier_places

_MOST_STEPS = 4
_GITS_AT_ONCE = 4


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
        """The origins of the lines that their commit only moved or reformatted."""
        found: dict[int, Origin] = {}
        for _ in range(_MOST_STEPS):
            origins = self._earlier(grouped(origins))
            found |= origins
        return found

    def before_copying(self, version: Version, lines: dict[int, int]) -> dict[int, Origin]:
        """For lines of a new file that is mostly a copy of another."""
        found = blaming.blame(self.root, version, lines.values(), from_any_file=True)
        paths = {origin.version.path for origin in found.values()} - {version.path}
        texts = {path: self.text(Version(f"{version.sha}^", path)) for path in paths}
        paths = {path for path in paths if earlier_places.copied(self.text(version), texts[path])}
        return {n: o for n, at in lines.items() if (o := found.get(at)) and o.version.path in paths}

    def _earlier(self, groups: dict[Version, dict[int, int]]) -> dict[int, Origin]:
        shas = {version.sha for version in groups}
        changes = git.removals(self.root, shas - {""})
        changes |= {"": git.uncommitted(self.root)} if "" in shas else {}
        self.fetch(groups)
        blames = {}
        steps: dict[int, tuple[Version, str, int]] = {}
        with ThreadPoolExecutor(_GITS_AT_ONCE) as pool:
            for version, lines in groups.items():
                files, parent = (
                    changes.get(version.sha, []),
                    f"{version.sha}^" if version.sha else "HEAD",
                )
                was = earlier_places.of_lines(
                    files, version.path, self.text(version), lines.values()
                )
                for path in {path for path, _ in was.values()}:
                    there = [line for place, line in was.values() if place == path]
                    blames[version, path] = pool.submit(
                        blaming.blame, self.root, Version(parent, path), there
                    )
                steps |= {n: (version, *was[line]) for n, line in lines.items() if line in was}
        found = {n: blames[v, path].result().get(line) for n, (v, path, line) in steps.items()}
        return {n: origin for n, origin in found.items() if origin}
