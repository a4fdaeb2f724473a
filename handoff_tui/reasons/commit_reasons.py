"""The commit message that says why some lines are as they are. It needs no transcript or model.

A file's history is read in the background when a session reads the file. An edit only looks it up.
"""

import os
import re
import threading
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from handoff_tui.git import commits, file_history
from handoff_tui.git.commits import Commit
from handoff_tui.prose.terms import terms
from handoff_tui.reasons.phrases import Difference, Phrase, difference, phrases_in
from handoff_tui.redaction.intake import captured
from handoff_tui.text import without_trailers

_LARGEST_FILE = 500_000
_LONGEST_LINE = 2_000  # a file with longer ones is generated
LARGEST_COMMIT = 250  # added lines; a larger one's message is not about any few of them
_FEW_LINES = 3
_SHORTEST_BODY = 40
_MESSAGE_LIMIT = 4_000
_FILES_KEPT = 64
_MOST_WAITING = 12
_LEAST_EVIDENCE = 2.0
_LEAST_ABOUTNESS = 0.25
_GENERATED = re.compile(r"(?i)@generated|generated\b.{0,80}do not edit")
# What git and code hosts add: a cherry-pick's origin, and the short subjects of squashed commits.
_BOOKKEEPING = re.compile(r"(?m)^(?:\(cherry picked from .*|\* .{0,40}|-{3,})$")


class Explaining(NamedTuple):
    """A commit whose message may be a reason, with what it did to one file."""

    commit: Commit
    """With its message redacted, and without trailers."""
    size: int
    wrote: dict[Phrase, float]
    """What it was the last to add. A phrase weighs less the more often the file has it."""
    took_out: frozenset[Phrase]
    """What it removed that has not come back."""


class CommitReason(NamedTuple):
    commit: Commit
    is_put_back: bool
    """The edit restores what the commit took out."""


History = list[Explaining]


class Histories:
    """Kept for as long as a checkout stays on its commit. Asking never waits."""

    def __init__(self) -> None:
        self._worker, self._lock = ThreadPoolExecutor(1, "history"), threading.Lock()
        self._kept: OrderedDict[tuple[str, str], Future[History]] = OrderedDict()

    def of(self, file: str, head: str) -> Future[History]:
        with self._lock:
            if (key := (file, head)) not in self._kept or self._kept[key].cancelled():
                self._kept[key] = self._worker.submit(read_history, file)
            self._kept.move_to_end(key)
            waiting = [each for each in self._kept.values() if not each.done()]
            for stale in waiting[:-_MOST_WAITING]:  # a sweep through many files edits few
                stale.cancel()
            while len(self._kept) > _FILES_KEPT:
                self._kept.popitem(last=False)
            return self._kept[key]


def read_history(file: str) -> History:
    if not (now := phrases_in(source_of(file))):
        return []
    folder, patches = os.path.dirname(file), file_history.patches_of(file)
    described = {c.sha: c for c in commits.describe(folder, (sha for sha, _ in patches if sha))}
    found, unclaimed, absent = [], set(now), set[Phrase]()
    for sha, patch in patches:
        added, removed, *_ = difference(patch[: 2 * _LARGEST_FILE])
        wrote = {phrase: 1 / now[phrase] for phrase in added & unclaimed}
        # A phrase that the file has once was last added once; a commoner one has several writers.
        unclaimed -= {phrase for phrase in wrote if now[phrase] == 1 and len(added) < 2_000}
        took_out = removed - now.keys() - absent
        absent |= took_out
        is_candidate = (wrote or took_out) and patch.count("\n+") <= LARGEST_COMMIT
        if is_candidate and sha in described and (commit := with_reason(described[sha])):
            found.append(Explaining(commit, 0, wrote, took_out))
    sizes = file_history.lines_added(folder, (each.commit.sha for each in found)) if found else {}
    sized = (each._replace(size=sizes.get(each.commit.sha, LARGEST_COMMIT + 1)) for each in found)
    return [each for each in sized if each.size <= LARGEST_COMMIT]


def reason_for(history: History, edit: Difference, request: str) -> CommitReason | None:
    """The commit whose work the edit would undo most, if its message is about these lines."""
    going, asked = set(terms(" ".join(edit.words))), set(terms(request))
    best, most = None, 0.0
    for each in history:
        undone = sum(each.wrote.get(phrase, 0) for phrase in edit.removed)
        beside = sum(each.wrote.get(phrase, 0) for phrase in edit.touched - edit.removed)
        put_back = len(each.took_out & edit.added)
        restores = put_back >= max(3, 0.6 * min(len(each.took_out), len(edit.added)))
        if not (undone or beside or restores):
            continue
        said = set(terms(f"{each.commit.subject} {each.commit.body}"))
        named = len(said & going)
        evidence = undone + put_back + (min(beside / 2, _LEAST_EVIDENCE) if named else 0)
        # Undoing most of a small commit says enough. Else its words must meet the edit's.
        aboutness = evidence / (each.size + 5) + 0.1 * (min(named, 2) + len(said & asked))
        weight = evidence / (each.size + 10) ** 0.5
        is_its_point = undone >= 1 and each.size <= _FEW_LINES
        is_about = evidence >= _LEAST_EVIDENCE and aboutness >= _LEAST_ABOUTNESS
        is_reason = restores or is_its_point or is_about
        if is_reason and weight > most:
            best, most = CommitReason(each.commit, restores and undone < put_back), weight
    return best


def source_of(file: str) -> str:
    """As committed, since an edit may come first. Nothing if it is huge, binary or generated."""
    if os.path.isfile(file) and os.path.getsize(file) > _LARGEST_FILE:
        return ""
    text = file_history.committed_text(file)
    is_large = len(text) > _LARGEST_FILE or max(map(len, text.split("\n"))) > _LONGEST_LINE
    return "" if is_large or "\0" in text or _GENERATED.search(text[:500]) else text


def with_reason(commit: Commit) -> Commit | None:
    """Redacted and without trailers. None for a bare subject."""
    body = without_trailers(commit.body)
    if len("".join(_BOOKKEEPING.sub("", body).split("\n"))) < _SHORTEST_BODY:
        return None
    subject, body = (captured(text, _MESSAGE_LIMIT) for text in (commit.subject, body))
    return commit._replace(subject=subject, body=body)
