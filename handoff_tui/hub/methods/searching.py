"""Search, why and timeline, and the background work that keeps records searchable."""

import contextlib
import os
import re
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from handoff_tui.capture.redact import redact
from handoff_tui.coordination import roles
from handoff_tui.database.connection import DatabaseUnavailable
from handoff_tui.errors import HandoffError
from handoff_tui.graph import past, reads, search_reads
from handoff_tui.graph.search_reads import Filter
from handoff_tui.hub.core import Hub
from handoff_tui.hub.meaning import Meaning
from handoff_tui.hub.registry import Call, job, method
from handoff_tui.memory import blame
from handoff_tui.memory import search as searching
from handoff_tui.memory import timeline as timelines
from handoff_tui.memory.embeddings import Embedder
from handoff_tui.memory.reasons import reason_for
from handoff_tui.records import REF_LETTERS, Kind, Record
from handoff_tui.text import count, one_line

_QUERY_LIMIT = 8_000
_MOST_HITS = 1_000
_FRESHEN_SECONDS = 1.0
_WORTH_A_MODEL = 50  # records without a vector
_EDITS_SEARCHED = 500
_FILE_LIMIT = 8 << 20
_WITH_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[:-]\d+)?:?", re.DOTALL)


@job(seconds=1)
def index_records(hub: Hub) -> None:
    indexer, store = hub.indexer, hub.store
    if (
        store.last_number("decision")
        or store.seq - indexer.embedded >= _WORTH_A_MODEL
        or indexer.embedder
    ):
        hub.part(Meaning).want()
    while not hub.stopping.is_set() and (
        hub.relevance.catch_up() or indexer.add_terms() or indexer.add_vectors()
    ):
        pass


@job(seconds=5)
def index_changed_records(hub: Hub) -> None:
    while not hub.stopping.is_set() and hub.indexer.refresh():
        pass


@method()
def search(
    hub: Hub,
    call: Call,
    *,
    query: str,
    limit: int = 10,
    role: str = "",
    kinds: Sequence[Kind] = (),
    file: str = "",
    since: int = 0,
    until: int = 0,
) -> dict[str, Any]:
    """`hits` are records with a `score` and `closed`; `note` says what limited the search."""
    _check_length(query)
    if unknown := set(kinds) - set(REF_LETTERS):
        raise HandoffError(f"{min(unknown)!r} is not a kind. Use one of {', '.join(REF_LETTERS)}.")
    if Path(hub.project.worktree, file) == hub.project.worktree:  # the whole project
        file = ""
    paths = _paths(hub, call, file) if file else []
    only = Filter(
        kinds=tuple(kinds),
        author=roles.require(hub.store, role).id if role else "",
        since=since,
        until=until,
        paths=tuple(paths or filter(None, [file])),
        requests=tuple(search_reads.requests_that_changed(hub.store, paths) if paths else ()),
    )
    hits = searching.search(hub.store, _ready(hub), query, max(min(limit, _MOST_HITS), 1), only)
    return {
        "hits": [
            asdict(hit.record) | {"score": round(hit.score, 4), "closed": hit.record.closed}
            for hit in hits
        ],
        "note": hub.part(Meaning).shortfall(),
    }


@method()
def timeline(hub: Hub, call: Call, *, topic: str, at: int = 0) -> list[dict[str, Any]]:
    """Decisions, oldest first. A replaced one has the ref of the next in `replaced_by`."""
    _check_length(topic)
    if not topic.strip():
        raise HandoffError("Name a topic, such as `prices`, or a decision's ref.")
    decisions = timelines.decisions_on(hub.store, _ready(hub), topic, at)
    later = {d.replaces: d.ref for d in past.chains_of(hub.store, decisions)}
    return [asdict(d) | {"replaced_by": later.get(d.id, "")} for d in decisions]


@method()
def why(hub: Hub, call: Call, *, path: str, cwd: str = "", limit: int = 10) -> dict[str, Any]:
    """`edits` each have an `edit`, its `request` and `decisions`; `note` says what is unknown."""
    _check_length(path)
    folder = cwd or call.caller.get("folder") or str(hub.project.worktree)
    path, line = path.strip().replace("\0", ""), None
    if (numbered := _WITH_LINE.fullmatch(path)) and not os.path.exists(os.path.join(folder, path)):
        path, line = numbered[1], int(numbered[2])
    if not path:
        raise HandoffError("Name a file, such as src/cart.py, or a line, such as src/cart.py:42.")
    file = Path(folder, os.path.expanduser(path))
    stored = hub.project.relative(str(file), folder)
    if not os.path.isfile(file) and not past.count_edits(hub.store, stored):
        stored, file = _only_match(hub, folder, path, stored, file)
    total = past.count_edits(hub.store, stored)
    if not total:
        edits, note = [], f"handoff does not know: no edit to {stored} is recorded."
    elif line is None:
        edits = past.edits_of(hub.store, stored, limit)
        note = f"{count(total - limit, 'older edit')} not shown." if total > limit else ""
    else:
        edits, note = _edit_behind(hub, stored, file, line)
    explained = [{"edit": edit, **reason_for(hub.store, edit)._asdict()} for edit in edits]
    shown = {d.id for each in explained for d in each["decisions"]}
    others = [d for d in reads.decisions_on(hub.store, [stored], 5) if d.id not in shown]
    others = others if line is None else []
    return {"path": stored, "line": line, "edits": explained, "decisions": others, "note": note}


def _edit_behind(hub: Hub, path: str, file: Path, line: int) -> tuple[list[Record], str]:
    unknown = f"handoff does not know who wrote line {line} of {path}"
    instead = "Ask without the line for the file's edits."
    try:
        if not file.is_file() or file.stat().st_size > _FILE_LIMIT:
            return [], f"{unknown}: the file is not here, or is over 8 MB. {instead}"
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise HandoffError(f"Cannot read {file}: {error.strerror}. {instead}") from error
    edits = past.edits_of(hub.store, path, _EDITS_SEARCHED, patches=True)
    if any("[redacted]" in edit.patch for edit in edits):
        text = redact(text)
    lines = text.removesuffix("\n").split("\n")
    if not 1 <= line <= len(lines):
        raise HandoffError(f"{path} has {count(len(lines), 'line')}, so there is no line {line}.")
    if edit := blame.author_of(lines, line - 1, edits):
        return [edit], ""
    return [], f"{unknown}: it is older than the recorded edits, or was written by hand. {instead}"


def _only_match(hub: Hub, folder: str, typed: str, stored: str, file: Path) -> tuple[str, Path]:
    """The recorded file that a path from the root, or only the end of one, names."""
    matches = search_reads.paths_like(hub.store, stored) or search_reads.paths_like(
        hub.store, typed
    )
    if len(matches) > 1 or (matches and os.path.isdir(file)):
        listed = one_line(", ".join(matches), 400)
        raise HandoffError(f"{one_line(typed, 100)} is not one file. Name one of: {listed}")
    checkout = hub.project.checkout_at(folder)
    root = checkout.root if checkout else hub.project.worktree
    return (matches[0], Path(root, matches[0])) if matches else (stored, file)


def _paths(hub: Hub, call: Call, typed: str) -> list[str]:
    stored = hub.project.relative(typed.replace("\0", ""), call.caller.get("folder", ""))
    return search_reads.paths_like(hub.store, stored)


def _ready(hub: Hub) -> Embedder | None:
    """The model, once what was recorded a moment ago can be found too."""
    embedder = hub.part(Meaning).embedder()
    deadline = time.monotonic() + _FRESHEN_SECONDS
    with contextlib.suppress(DatabaseUnavailable):  # a full disk must not stop a read
        while time.monotonic() < deadline and hub.indexer.step():
            pass
    return embedder


def _check_length(text: str) -> None:
    if len(text) > _QUERY_LIMIT:
        raise HandoffError(
            f"That has {len(text):,} characters and the limit is {_QUERY_LIMIT:,}. Use fewer words."
        )
