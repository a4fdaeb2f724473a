"""Importing transcripts."""

from pathlib import Path

from handoff_tui.hub.core import Hub
from handoff_tui.hub.progress import Progress
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import archiving_calls as calls
from handoff_tui.recording import past_sessions
from handoff_tui.recording.importer import Importer


@serves(calls.find_transcripts)
def find_transcripts(hub: Hub, call: Call, *, folder: str, client: str = "") -> calls.Found:
    return past_sessions.find(hub.project, hub.store, Path(folder), client)


@serves(calls.import_transcripts)
def import_transcripts(hub: Hub, call: Call, *, paths: list[str]) -> calls.Imported:
    hub.meaning.want()
    importer, progress = Importer(hub.recorder, hub.lane_work), Progress(hub, call)
    with hub.follower.resting:
        imported = past_sessions.read(importer, [*map(Path, paths)], progress.tell)
        hub.changed()
        imported["by_meaning"] = _await_all(hub, progress)
    hub.follower.look()
    return imported


@serves(calls.await_index)
def await_index(hub: Hub, call: Call) -> bool:
    by_meaning = _await_all(hub, Progress(hub, call))
    hub.indexes.now()
    return by_meaning


def _await_all(hub: Hub, progress: Progress) -> bool:
    """Passages first: meanwhile the background embeds the records, on another core."""
    hub.meaning.await_model(progress.tell)
    hub.passages.await_ready(progress.tell)
    return hub.searcher.await_index(progress.tell)
