"""Importing transcripts: when asked, and by itself for whatever hooks missed."""

import logging
import subprocess
import time
from pathlib import Path
from typing import Any

from handoff_tui.capture import transcript_rows
from handoff_tui.capture.transcript_rows import Rows
from handoff_tui.errors import HandoffError
from handoff_tui.hub.core import Hub
from handoff_tui.hub.importer import Importer
from handoff_tui.hub.meaning import Meaning
from handoff_tui.hub.registry import Call, job, method

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.2
_SETTLE_SECONDS = 3  # the client writes a row some time after the hook for it has run


@method()
def find_transcripts(hub: Hub, call: Call, *, folder: str) -> list[str]:
    """The sessions under the client's folder that ran in this project or any of its worktrees."""
    roots = _worktrees(hub)
    names = tuple(transcript_rows.folder_name(root) for root in roots)
    found = []
    for transcript in sorted(Path(folder).glob("*/*.jsonl")):
        if transcript.parent.name.startswith(names):
            # Folder names lose punctuation: /work/shop-old looks like /work/shop/old.
            started = transcript_rows.starting_folder(transcript)
            is_ours = started and any(Path(started).is_relative_to(root) for root in roots)
            if is_ours or hub.project.checkout_at(started):
                found.append(str(transcript))
    return found


@method()
def import_transcripts(hub: Hub, call: Call, *, paths: list[str]) -> dict[str, Any]:
    """Returns once the records are searchable. Progress is `{step, done, total}`."""
    hub.part(Meaning).want()
    files = transcript_rows.with_subagents(map(Path, paths))
    sizes = [file.stat().st_size if file.is_file() else 0 for file in files]
    importer, progress = Importer(hub), _Progress(hub, call)
    damaged: dict[str, list[int]] = {}
    failed, done, total = [], 0, sum(sizes)
    for file, size in zip(files, sizes, strict=True):
        rows = Rows(file)
        try:
            for _ in importer.run(rows):
                progress.tell("Reading", done + rows.position, total)
        except transcript_rows.Unreadable as error:
            failed.append(str(error))
        else:
            damaged |= {str(file): rows.damaged} if rows.damaged else {}
        done += size
    hub.changed()
    return {
        "transcripts": len(files) - len(failed),
        **{
            f"{kind}s": importer.added[kind]
            for kind in ("session", "request", "edit", "decision", "message")
        },
        "already_there": importer.known,
        "damaged_lines": sum(map(len, damaged.values())),
        "damaged": {file: lines[:20] for file, lines in damaged.items()},
        "failed": failed,
        "by_meaning": _await_index(hub, progress),
    }


@method()
def await_index(hub: Hub, call: Call) -> bool:
    """Returns once every record is searchable: True if by meaning too."""
    return _await_index(hub, _Progress(hub, call))


@job(seconds=0.5)
def catch_up_from_transcripts(hub: Hub) -> None:
    if hub.db.recording_stopped():  # hooks may have no room for their notes either
        members = list(hub.team.members.values())
        hub.behind.update(m.session.transcript for m in members if m.session.transcript)
        return
    due = hub.part(_rereading)
    while hub.behind:
        transcript = hub.behind.pop()
        due[transcript] = time.monotonic() + _SETTLE_SECONDS
        _catch_up(hub, transcript)
    for transcript in [name for name, at in due.items() if at < time.monotonic()]:
        del due[transcript]
        _catch_up(hub, transcript)


def _rereading(hub: Hub) -> dict[str, float]:
    return {}


def _catch_up(hub: Hub, transcript: str) -> None:
    importer = Importer(hub, missed=True)
    for file in transcript_rows.with_subagents([Path(transcript)]):
        try:
            for _ in importer.run(Rows(file)) if file.is_file() else ():
                if hub.stopping.is_set():
                    return
        except transcript_rows.Unreadable as error:
            log.info("not caught up: %s", error)
    if importer.added:
        hub.changed()


class _Progress:
    def __init__(self, hub: Hub, call: Call) -> None:
        self._hub, self._call, self._told = hub, call, 0.0

    def tell(self, step: str, done: int, total: int) -> None:
        if self._call.cancelled.is_set() or self._hub.stopping.is_set():
            raise HandoffError("The import was stopped. Run it again to go on from there.")
        if time.monotonic() - self._told > _PROGRESS_SECONDS:
            self._told = time.monotonic()
            self._call.progress({"step": step, "done": done, "total": total})
            self._hub.changed()


def _await_index(hub: Hub, progress: _Progress) -> bool:
    indexer, meaning, last = hub.indexer, hub.part(Meaning), hub.store.seq
    meaning.want()
    first = indexer.worded
    while indexer.worded < last and indexer.add_terms():
        progress.tell("Indexing words", indexer.worded - first, last - first)
    while not meaning.settled.wait(_PROGRESS_SECONDS):
        progress.tell("Loading the embedding model", 0, 0)
    first = indexer.embedded
    while indexer.refresh() or (indexer.embedded < last and indexer.add_vectors()):
        progress.tell("Embedding", indexer.embedded - first, last - first)
    return indexer.embedder is not None


def _worktrees(hub: Hub) -> list[Path]:
    command = ["git", "-C", str(hub.project.root), "worktree", "list", "--porcelain"]
    listing = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    others = [line[9:] for line in listing.splitlines() if line.startswith("worktree ")]
    ours = [
        Path(root) for root in others if hub.project.checkout_at(root) or not Path(root).exists()
    ]
    return [hub.project.root, *ours]
