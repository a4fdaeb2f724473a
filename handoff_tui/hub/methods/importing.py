"""Importing transcripts."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from handoff_tui.hub.core import Hub
from handoff_tui.hub.progress import Progress
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import archiving_calls as calls
from handoff_tui.recording import past_sessions
from handoff_tui.recording.importer import Importer

_INDEXING_PAUSE = 0.05
_MOST_UNCUT = 500  # what was said waits in memory until it is cut into passages


@serves(calls.find_transcripts)
def find_transcripts(hub: Hub, call: Call, *, folder: str, client: str = "") -> calls.Found:
    return past_sessions.find(hub.project, hub.store, Path(folder), client)


@serves(calls.import_transcripts)
def import_transcripts(hub: Hub, call: Call, *, paths: list[str]) -> calls.Imported:
    hub.meaning.want()
    importer, tell = Importer(hub.recorder, hub.lane_work), Progress(hub, call).tell

    def after_batch(step: str, done: int, total: int) -> None:
        tell(step, done, total)
        while hub.passages.maker.left > _MOST_UNCUT and hub.passages.step():
            pass

    def read() -> calls.Imported:
        imported = past_sessions.read(importer, [*map(Path, paths)], after_batch)
        hub.changed()
        hub.meaning.await_model(tell)
        hub.passages.await_ready(tell)
        return imported

    with hub.follower.resting, ThreadPoolExecutor(1) as beside:
        reading = beside.submit(read)
        while not reading.done():  # embedding keeps a second core busy
            if not (hub.memory.decisions.catch_up() or hub.indexer.step()):
                wait([reading], _INDEXING_PAUSE)
        imported = reading.result()
        imported["by_meaning"] = hub.searcher.await_index(tell)
    hub.follower.look()
    return imported


@serves(calls.await_index)
def await_index(hub: Hub, call: Call) -> bool:
    by_meaning = hub.searcher.await_index(tell := Progress(hub, call).tell)
    hub.passages.await_ready(tell)
    hub.indexes.now()
    return by_meaning
