"""Transcripts that may hold what hooks missed. The list is in the graph, so a kill loses none."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from handoff_tui.clients import known
from handoff_tui.clients.interface import Unreadable
from handoff_tui.lane import Lane
from handoff_tui.protocol import wire
from handoff_tui.recording.importer import Importer
from handoff_tui.recording.recorder import Recorder

log = logging.getLogger(__name__)

_SETTLE_SECONDS = 3  # the client writes a row some time after the hook for it has run


class Missed(NamedTuple):
    event: str
    session: str
    transcript: str
    at: int


class Backlog:
    def __init__(
        self, recorder: Recorder, lane: Lane, changed: Callable[[], None], stopping: threading.Event
    ) -> None:
        self._recorder, self._store, self._lane = recorder, recorder.store, lane
        self._changed, self._stopping = changed, stopping
        self._unrecorded: set[str] = set()
        self._times_full = 0
        self._due = {path: self._twice() for path in self._store.meta.get("behind", [])}

    def add(self, transcript: str) -> None:
        """On the lane."""
        if transcript:
            is_new = transcript not in self._due
            self._due = self._due | {transcript: self._twice()}
            if is_new:
                self._store.set_meta(behind=list(self._due))

    def missed_events(self) -> Iterator[Missed]:
        """On the lane. Hooks that could not reach the hub left ids and a path, never text."""
        notes = self._recorder.project.data / wire.MISSED
        taken = notes.with_suffix(".taken")
        if not taken.exists():
            if not notes.exists():
                return
            notes.rename(taken)
        for line in taken.read_text(errors="replace").splitlines():
            try:
                note = json.loads(line)
                missed = Missed(*(note[key] for key in Missed._fields))
            except (ValueError, KeyError, TypeError):
                continue  # cut short by a full disk
            self.add(missed.transcript)
            yield missed
        taken.unlink()

    def read_due(self) -> None:
        """Off the lane."""
        db = self._store.db
        # Hooks may have had no room for their notes either.
        if db.recording_stopped() or db.times_full != self._times_full:
            self._times_full = db.times_full
            self._unrecorded.update(
                m.session.process.transcript for m in [*self._recorder.roster.members.values()]
            )
            return
        while self._unrecorded:
            self._lane(self.add, self._unrecorded.pop())
        for transcript, times in self._due.items():
            if times[0] <= time.monotonic() and self._read(Path(transcript)):
                self._lane(self._was_read, transcript, times)

    def _was_read(self, transcript: str, times: list[float]) -> None:
        del times[0]
        if not self._due[transcript]:  # else it is due again, or was added anew meanwhile
            self._due = {path: left for path, left in self._due.items() if left}
            self._store.set_meta(behind=list(self._due))

    def _read(self, transcript: Path) -> bool:
        importer = Importer(self._recorder, self._lane, missed=True)
        transcripts = known.of_transcript(transcript).transcripts
        for file in transcripts.with_subagents([transcript]):
            try:
                for _ in importer.run(transcripts.open(file)) if transcripts.size(file) else ():
                    if self._stopping.is_set():
                        return False
            except Unreadable as error:
                log.info("not caught up: %s", error)
        if importer.added:
            self._changed()
        return True

    def _twice(self) -> list[float]:
        return [0.0, time.monotonic() + _SETTLE_SECONDS]
