"""Whether a past session worked on this repository. A like name, file or branch is no proof."""

import contextlib
import os
import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from handoff_tui import events, locate
from handoff_tui.git import commits, refs, status
from handoff_tui.history import hunks
from handoff_tui.history.code import squash
from handoff_tui.notes.commit_messages import commit_messages

_TIPS = 12
_TELLING = 10  # characters of a line
_CONVINCING = 40
_EDITS_COMPARED = 40
_COMMIT_SLACK = 600_000  # a command's event has the time of its end
_MADE = re.compile(rb"\[[^\s\]]{1,200} (?:\(root-commit\) )?([0-9a-f]{7,40})\] ")
_STOOD_AT = re.compile(rb'"commit_hash": ?"([0-9a-f]{40})"')
_REMOTE = re.compile(rb'"repository_url": ?"([^"]+)"')
_IN_ANY_PROJECT = re.compile(
    r"(?i)(?:^|/)(?:\.|licen[cs]e|readme|copying|contributing|code_of_conduct|claude|agents)"
    r"|\.(?:json|toml|lock|ya?ml|cfg|ini)$|(?:file|\.config\.\w+)$"
)


class Traces(NamedTuple):
    """What a session shows of the repository that it ran in."""

    folder: str
    shas: set[str]
    """Of the commits that it made."""
    head: str
    remote: str
    """These two, if its client notes them."""
    subjects: list[tuple[int, str]]
    changes: list[tuple[int, events.Change]]
    reads: set[str]

    @classmethod
    def of(cls, transcript: Path, happenings: Sequence[events.Event]) -> "Traces":
        folder = next((event.cwd for event in happenings if event.cwd), "")
        calls = [e for e in happenings if isinstance(e, events.ToolFinished)]
        shas, first = set(), b""
        # Events leave out what tools printed.
        with contextlib.suppress(OSError), transcript.open("rb") as rows:
            first, shas = rows.readline(), {sha for row in rows for sha in _MADE.findall(row)}
        head, remote = (b"".join(fact.findall(first)[:1]) for fact in (_STOOD_AT, _REMOTE))
        said = ((call.at, message) for call in calls for message in commit_messages(call.command))
        changes = [(e.at, c) for e in calls for c in e.changes if c.path.startswith(f"{folder}/")]
        return cls(
            folder,
            {sha.decode() for sha in shas},
            head.decode(),
            remote.decode(errors="replace"),
            [(at, message.partition("\n")[0]) for at, message in said],
            changes[:_EDITS_COMPARED],
            {path for call in calls for path in call.reads if path.startswith(f"{folder}/")},
        )


class Provenance:
    """What it learns of the repository is kept, so make one for each import."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._lines_at = cache(self._read_lines)

    @cached_property
    def cloned_at(self) -> int:
        """git writes these once, when it makes its folder."""
        checkout = locate.find_repository(self._root)
        folder = locate.common_dir(checkout.git_dir) if checkout else ""
        files = [os.path.join(folder, name) for name in ("description", "hooks", "config", "HEAD")]
        times = map(os.path.getmtime, filter(os.path.exists, files if folder else ()))
        return int(min(times, default=0) * 1000)

    def is_proven(self, traces: Traces) -> bool:
        """This repository has a commit of the session's, or the code that it wrote."""
        if _repository_named(traces.remote) in self._remotes:
            return True
        # Two clones of one starter share commits, and differ in their remotes.
        shas = traces.shas | ({traces.head} if not (traces.remote and self._remotes) else set())
        if any(shas) and commits.existing(self._root, shas):
            return True
        since = min((at for at, _ in traces.subjects), default=0) - _COMMIT_SLACK
        made = commits.authored(self._root, since) if traces.subjects else []
        return self._has_its_code(traces) or any(
            subject == theirs and -_COMMIT_SLACK < when - at < 5_000
            for when, subject in made
            for at, theirs in traces.subjects
        )

    def is_foreign(self, traces: Traces) -> bool:
        """Most of the files that it found there are unlike any of this repository's."""
        verdicts = self._likeness(traces)
        is_elsewhere = bool(traces.remote and self._remotes) and not self.is_proven(traces)
        return sum(verdicts) * 2 < len(verdicts) or (is_elsewhere and not any(verdicts))

    def is_familiar(self, traces: Traces) -> bool:
        return sum(self._likeness(traces)) >= 2 and not self.is_foreign(traces)

    def shares_files(self, traces: Traces) -> bool:
        paths = [*traces.reads, *(change.path for _, change in traces.changes)]
        return any(path.removeprefix(f"{traces.folder}/") in self._tracked for path in paths)

    def root_of(self, change: events.Change) -> str:
        """Where the tree began in which one of this project's sessions changed a file it has."""
        lines = _telling(change, added_only=False)
        path, found = self._best_match(change.path, lines)
        is_it = _size(found) >= max(_size(lines) / 2, _CONVINCING)
        return change.path.removesuffix(f"/{path}") if is_it else ""

    def _has_its_code(self, traces: Traces) -> bool:
        """Lines that were here before the session wrote them may be any project's."""
        arrived = written = 0
        for at, change in traces.changes:
            if not _IN_ANY_PROJECT.search(change.path.removeprefix(f"{traces.folder}/")):
                path, found = self._best_match(change.path, lines := _telling(change))
                if found and (earlier := commits.last_before(self._root, at)):
                    found -= self._lines_at(earlier, path)
                arrived, written = arrived + _size(found), written + _size(lines)
        return arrived >= max(written * 0.4, _CONVINCING)

    def _likeness(self, traces: Traces) -> list[bool]:
        """For each file that says anything: whether this repository has one like it."""
        verdicts: dict[str, bool] = {}
        made = set()
        for _, change in traces.changes:
            lines, is_here = _telling(change, added_only=False), self._is_here(change.path)
            if change.op == "create" and not is_here:
                made.add(change.path)
            elif change.path not in made and (lines or not is_here):
                is_alike = self._best_match(change.path, lines)[1] or lines & _lines_in(
                    locate.read(change.path)
                )
                verdicts[change.path] = verdicts.get(change.path, False) or bool(is_alike)
        for path in traces.reads - made - verdicts.keys():
            if not (self._is_here(path) and _IN_ANY_PROJECT.search(os.path.basename(path))):
                verdicts[path] = self._is_here(path)
        return list(verdicts.values())

    def _is_here(self, path: str) -> bool:
        return os.path.exists(path) or bool(self._endings(path))

    def _best_match(self, file: str, lines: set[str]) -> tuple[str, set[str]]:
        """The likeliest tracked file, and which of the lines it has."""
        matches = (
            (path, lines & self._lines_at(tip, path))
            for path in (self._endings(file) if lines else ())
            for tip in self._tracked[path].values()
        )
        return max(matches, key=lambda match: _size(match[1]), default=("", set()))

    def _endings(self, path: str) -> list[str]:
        parts = path.split("/")
        endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return [ending for ending in endings if ending in self._tracked]

    def _read_lines(self, commit: str, path: str) -> set[str]:
        return _lines_in(commits.text_at(self._root, commit, path))

    @cached_property
    def _remotes(self) -> set[str]:
        return set(map(_repository_named, status.remote_urls(self._root)))

    @cached_property
    def _tracked(self) -> dict[str, dict[str, str]]:
        """For each path on the latest branches: each of its versions, and a commit that has it."""
        tips = (refs.read(self._root) or refs.Refs()).local.values()
        latest = commits.listed(self._root, tips, "--no-walk")[:_TIPS]
        found: dict[str, dict[str, str]] = {}
        for tip in dict.fromkeys(["HEAD", *(commit.sha for commit in latest)]):
            for path, blob in commits.files_at(self._root, tip).items():
                found.setdefault(path, {}).setdefault(blob, tip)
        return found


def _telling(change: events.Change, *, added_only: bool = True) -> set[str]:
    parts = hunks.parse(change.patch)
    every = (squash(line) for hunk in parts for line in (*hunk.old, *hunk.new))
    return {line for line in (hunks.added(parts) if added_only else every) if len(line) >= _TELLING}


def _lines_in(text: str) -> set[str]:
    return set(map(squash, text.split("\n")))


def _size(lines: set[str]) -> int:
    return sum(map(len, lines))


def _repository_named(url: str) -> str:
    """The same for a remote's SSH and HTTPS addresses."""
    return "/".join(re.split(r"[/:]", url.lower().rstrip("/").removesuffix(".git"))[-2:])
