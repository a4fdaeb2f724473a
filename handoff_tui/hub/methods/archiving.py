"""The person's data: forgetting, exporting and restoring it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from handoff_tui import __version__
from handoff_tui.archive import exports
from handoff_tui.archive.restorer import CARRIED, Restorer
from handoff_tui.archive.scrubbing import Scrubber
from handoff_tui.database import space
from handoff_tui.events import now
from handoff_tui.graph import erasing, export_lines
from handoff_tui.graph.erasing import Selection
from handoff_tui.hub.core import Hub
from handoff_tui.hub.progress import Progress
from handoff_tui.hub.registry import Call, serves
from handoff_tui.protocol import archiving_calls as calls
from handoff_tui.records import KINDS
from handoff_tui.sessions import roles
from handoff_tui.team import joining


@serves(calls.plan_forgetting)
def plan_forgetting(
    hub: Hub, call: Call, *, text: str = "", role: str = "", before: int = 0
) -> calls.Plan:
    with _passages_at_rest(hub):
        role = roles.id_of(hub.store, role)
        return hub.forgetting.plan(Selection(hub.store.seq, text, role, before))


@serves(calls.forget, writes=True)
def forget(
    hub: Hub, call: Call, *, through: int, text: str = "", role: str = "", before: int = 0
) -> calls.Forgotten:
    with _passages_at_rest(hub):
        done = hub.forgetting.forget(Selection(through, text, roles.id_of(hub.store, role), before))
    caveats = done["caveat"], joining.spread_forgetting(hub.link) if done["removed"] else ""
    return {**done, "caveat": " ".join(filter(None, caveats))}


@contextlib.contextmanager
def _passages_at_rest(hub: Hub) -> Iterator[None]:
    """Words that only wait to become passages are stored first, or they would outlast `forget`."""
    with hub.passages.maker.lock:
        with hub.db.using_reserve():
            hub.remarks.finish()
        yield


@serves(calls.size)
def size(hub: Hub, call: Call) -> calls.Size:
    files = [p for p in hub.project.data.rglob("*") if p.is_file() and p.name != space.RESERVE]
    return {
        "folder": str(hub.project.data),
        "bytes": sum(path.stat().st_size for path in files if path.exists()),
        "external": not hub.db.server,
        "counts": {label.lower(): number for label, number in erasing.counts(hub.store).items()},
        "retention_days": hub.settings.retention_days,
    }


@serves(calls.export_header)
def export_header(hub: Hub, call: Call) -> dict[str, Any]:
    hub.learner.freshen()
    hub.follower.look(seconds=60)
    meta = {key: hub.store.meta[key] for key in CARRIED if key in hub.store.meta}
    about = {"version": __version__, "project": hub.project.name, "at": now(), "meta": meta}
    return {exports.MARK: exports.FORMAT} | about


@serves(calls.export_page)
def export_page(hub: Hub, call: Call, *, part: str, start: int) -> calls.ExportPage:
    lines, following = export_lines.page(hub.store, part, start)
    return {"lines": lines, "next": following}


@serves(calls.restore, writes=True)
def restore(hub: Hub, call: Call, *, path: str, revive: bool = False) -> dict[str, int]:
    header, progress, done = exports.check(Path(path)), Progress(hub, call), 0
    scrubber = Scrubber(header["titles"])
    hub.passages.maker.lock.acquire()  # or restored records would be cut anew, under other refs
    restorer = Restorer(hub.store, hub.lane_work, scrubber, revive=revive)
    try:
        for lines in restorer.run(exports.lines(Path(path))):
            progress.tell("Restoring", done := done + lines, header["lines"])
        restorer.carry_over(header)
        if restorer.forgotten or scrubber.has_cut_links:
            # Files and entities come first in an export, before the records that hold them up.
            hub.forgetting.sweep(only_names=not restorer.forgotten)
            hub.forgetting.purge_files()
    finally:
        hub.passages.maker.lock.release()
        hub.on_lane(hub.reload)
    hub.private_text.remove()
    added = {f"{kind}s": restorer.added[kind] for kind in ("session", *KINDS)}
    return added | {"already_there": restorer.known, "forgotten": restorer.forgotten}
