"""The model's mid-turn words, which no hook carries: read from transcripts once a turn is over."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path

from handoff_tui.clients import known
from handoff_tui.clients.interface import Unreadable
from handoff_tui.graph import passages
from handoff_tui.graph.session import Session
from handoff_tui.notes import sayings
from handoff_tui.notes.passage_maker import Maker
from handoff_tui.recording.recorder import Recorder

log = logging.getLogger(__name__)

_REST = 50  # times as long as a reading took, so that a huge transcript is seldom read


@dataclass
class _Reading:
    size: int = 0
    at: int = 0
    """The time of the last words taken."""
    due: float = 0.0


class Remarks:
    """Off the lane. A session's end is left to the backlog, which reads all that hooks missed."""

    def __init__(self, recorder: Recorder, maker: Maker) -> None:
        self._recorder, self._store, self._maker = recorder, recorder.store, maker
        self._readings: dict[str, _Reading] = {}

    def follow(self, *, at_once: bool = False) -> None:
        live = [member.session for member in list(self._recorder.roster.members.values())]
        readings = {each.id: self._readings.get(each.id, _Reading()) for each in live}
        self._readings = readings
        for session in live if self._maker.is_on else ():
            reading, path = readings[session.id], Path(session.process.transcript)
            is_due = at_once or (session.state != "working" and reading.due <= time.monotonic())
            size = known.named(session.client).transcripts.size(path) if is_due else 0
            if size and size != reading.size:
                started = time.monotonic()
                reading.size, reading.at = size, self._read(session.client, path, reading.at)
                reading.due = started + _REST * (time.monotonic() - started)

    def finish(self) -> None:
        """Store all that has been said by now."""
        self.follow(at_once=True)
        while self._maker.cut_heard():
            pass

    def read_earlier(self) -> bool:
        """One more of the sessions that were stored before there were passages, if any is left."""
        if not self._maker.is_on or not (before := self._store.meta.get("unheard_before")):
            return False
        at, client, transcript = passages.transcript_before(self._store, before) or (0, "", "")
        if known.named(client).transcripts.size(Path(transcript)):
            self._read(client, Path(transcript), 0)
            self.finish()
        self._store.set_meta(unheard_before=at)
        return True

    def _read(self, stored_as: str, path: Path, since: int) -> int:
        client, said = known.named(stored_as), []
        try:
            for event in client.transcripts.read(client.transcripts.open(path)):
                if event.at >= since and sayings.may_say(event):
                    place = Session(event.session, "", event.at)
                    said.append((event, self._recorder.request_for(place, event, live=False)))
        except Unreadable as error:
            log.info("no remarks: %s", error)
        self._maker.hear(said)
        return max((event.at for event, _ in said), default=since)
