"""The person's data: forgetting it, exporting and restoring it, and keeping it bounded."""

from collections import Counter
from pathlib import Path
from typing import Any

from handoff_tui import __version__
from handoff_tui.capture import exports
from handoff_tui.coordination import roles
from handoff_tui.database import space
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph import archive, erasing, reads
from handoff_tui.graph.erasing import Selection
from handoff_tui.hub import forgetting
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods.knowing import freshen
from handoff_tui.hub.registry import Call, job, method
from handoff_tui.hub.restorer import Restorer
from handoff_tui.records import REF_LETTERS

_DAY = 86_400_000
_SAMPLE = 8
_CARRIED = ("digest_seq", "wakes_paused", "knowledge_links")
_ON_A_SHARED_SERVER = (
    "It is gone from the graph, but handoff does not administer this server. The text stays in "
    "the server's logs, snapshots and backups until its administrator runs BGREWRITEAOF, "
    "BGSAVE and SLOWLOG RESET, and clears the backups."
)


@method()
def plan_forgetting(
    hub: Hub, call: Call, *, text: str = "", role: str = "", before: int = 0
) -> dict[str, Any]:
    """What `forget` would remove. With no condition, that is everything."""
    selection = _selection(hub, hub.store.seq, text, role, before)
    doomed = erasing.selected(hub.store, selection)
    letters = Counter(record.ref[0] for record in doomed)
    return {
        "through": selection.through,
        "counts": {kind: letters[letter] for kind, letter in REF_LETTERS.items()},
        "sample": reads.by_ids(hub.store, [record.id for record in doomed[-_SAMPLE:]]),
    }


@method(writes=True)
def forget(
    hub: Hub, call: Call, *, through: int, text: str = "", role: str = "", before: int = 0
) -> dict[str, Any]:
    selection = _selection(hub, through, text, role, before)
    doomed = erasing.selected(hub.store, selection)
    with hub.db.using_reserve():
        forgetting.erase(hub, selection, doomed, for_good=True)
        forgetting.purge_files(hub)
    return {"removed": len(doomed), "caveat": "" if hub.db.server else _ON_A_SHARED_SERVER}


@job(seconds=1)
def apply_retention(hub: Hub) -> None:
    if days := hub.settings.retention_days:
        selection = Selection(
            hub.store.seq, before=max(now() - int(days * _DAY), 1), spare_standing=True
        )
        if doomed := erasing.selected(hub.store, selection):
            forgetting.erase(hub, selection, doomed, for_good=False)
            hub.db.rewrite_log()
        hub.stopping.wait(min(days * 3600, 86_400))  # a 24th of the period


@method()
def size(hub: Hub, call: Call) -> dict[str, Any]:
    files = [p for p in hub.project.data.rglob("*") if p.is_file() and p.name != space.RESERVE]
    return {
        "folder": str(hub.project.data),
        "bytes": sum(path.stat().st_size for path in files if path.exists()),
        "external": not hub.db.server,
        "counts": {label.lower(): number for label, number in erasing.counts(hub.store).items()},
        "retention_days": hub.settings.retention_days,
    }


@method()
def export_header(hub: Hub, call: Call) -> dict[str, Any]:
    freshen(hub)
    meta = {key: hub.store.meta[key] for key in _CARRIED if key in hub.store.meta}
    about = {"version": __version__, "project": hub.project.name, "at": now(), "meta": meta}
    return {exports.MARK: exports.FORMAT} | about


@method()
def export_page(hub: Hub, call: Call, *, part: str, start: int) -> dict[str, Any]:
    lines, following = archive.page(hub.store, part, start)
    return {"lines": lines, "next": following}


@method(writes=True)
def restore(hub: Hub, call: Call, *, path: str, revive: bool = False) -> dict[str, Any]:
    header, restorer, done = exports.check(Path(path)), Restorer(hub, revive=revive), 0
    try:
        for lines in restorer.run(exports.lines(Path(path))):
            if call.cancelled.is_set():
                raise HandoffError("The import was stopped. Run it again to go on from there.")
            call.progress(
                {"step": "Restoring", "done": (done := done + lines), "total": header["lines"]}
            )
        if restorer.into_empty and isinstance(meta := header.get("meta"), dict):
            carried = {key: meta[key] for key in _CARRIED if isinstance(meta.get(key), int)}
            hub.on_lane(hub.store.set_meta, **carried)
        elif not restorer.into_empty:  # the export may have brought facts or merged names
            hub.on_lane(hub.store.set_meta, knowledge_links=True)
        if restorer.forgotten:
            forgetting.sweep(hub)  # of their files and entities, which come first in an export
            forgetting.purge_files(hub)
    finally:
        hub.on_lane(hub.reload)
    added = {f"{kind}s": restorer.added[kind] for kind in ("session", *REF_LETTERS)}
    return added | {"already_there": restorer.known, "forgotten": restorer.forgotten}


def _selection(hub: Hub, through: int, text: str, role: str, before: int) -> Selection:
    return Selection(through, text, roles.require(hub.store, role).id if role else "", before)
