"""Who changed a file or wrote a line, and why."""

import os
import re
from pathlib import Path

from handoff_tui.errors import HandoffError
from handoff_tui.graph import past, reads, search_reads
from handoff_tui.graph.store import Store
from handoff_tui.history import blame
from handoff_tui.history.reasons import reason_for
from handoff_tui.project import Project
from handoff_tui.protocol.calls import pack, pack_all, pack_any
from handoff_tui.protocol.searching_calls import Why
from handoff_tui.records import Record
from handoff_tui.redaction.redact import redact
from handoff_tui.text import check_query, count, one_line

_EDITS_SEARCHED = 500
_FILE_LIMIT = 8 << 20
_WITH_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[:-]\d+)?:?", re.DOTALL)


def explain(store: Store, project: Project, path: str, folder: str, limit: int) -> Why:
    check_query(path)
    path, line = path.strip().replace("\0", ""), None
    if (numbered := _WITH_LINE.fullmatch(path)) and not os.path.exists(os.path.join(folder, path)):
        path, line = numbered[1], int(numbered[2])
    if not path:
        raise HandoffError("Name a file, such as src/cart.py, or a line, such as src/cart.py:42.")
    file = Path(folder, os.path.expanduser(path))
    stored = project.relative(str(file), folder)
    if not os.path.isfile(file) and not past.count_edits(store, stored):
        stored, file = _only_match(store, project, folder, path, stored, file)
    total = past.count_edits(store, stored)
    if not total:
        edits, note = [], f"handoff does not know: no edit to {stored} is recorded."
    elif line is None:
        edits = past.edits_of(store, stored, limit)
        note = f"{count(total - limit, 'older edit')} not shown." if total > limit else ""
    else:
        edits, note = _edit_behind(store, stored, file, line)
    reasons = [reason_for(store, edit) for edit in edits]
    shown = {decision.id for reason in reasons for decision in reason.decisions}
    others = reads.decisions_on(store, [stored], 5) if line is None else []
    return {
        "path": stored,
        "line": line,
        "edits": [
            {"edit": pack(edit), "request": pack_any(request), "decisions": pack_all(decisions)}
            for edit, (request, decisions) in zip(edits, reasons, strict=True)
        ],
        "decisions": pack_all(d for d in others if d.id not in shown),
        "note": note,
    }


def _edit_behind(store: Store, path: str, file: Path, line: int) -> tuple[list[Record], str]:
    unknown = f"handoff does not know who wrote line {line} of {path}"
    instead = "Ask without the line for the file's edits."
    try:
        if not file.is_file() or file.stat().st_size > _FILE_LIMIT:
            return [], f"{unknown}: the file is not here, or is over 8 MB. {instead}"
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise HandoffError(f"Cannot read {file}: {error.strerror}. {instead}") from error
    edits = past.edits_of(store, path, _EDITS_SEARCHED, patches=True)
    if any("[redacted]" in edit.patch for edit in edits):
        text = redact(text)
    lines = text.removesuffix("\n").split("\n")
    if not 1 <= line <= len(lines):
        raise HandoffError(f"{path} has {count(len(lines), 'line')}, so there is no line {line}.")
    if edit := blame.author_of(lines, line - 1, edits):
        return [edit], ""
    return [], f"{unknown}: it is older than the recorded edits, or was written by hand. {instead}"


def _only_match(
    store: Store, project: Project, folder: str, typed: str, stored: str, file: Path
) -> tuple[str, Path]:
    """The recorded file that a path from the root, or only the end of one, names."""
    matches = search_reads.paths_like(store, stored) or search_reads.paths_like(store, typed)
    if len(matches) > 1 or (matches and os.path.isdir(file)):
        listed = one_line(", ".join(matches), 400)
        raise HandoffError(f"{one_line(typed, 100)} is not one file. Name one of: {listed}")
    checkout = project.checkout_at(folder)
    root = checkout.root if checkout else project.worktree
    return (matches[0], Path(root, matches[0])) if matches else (stored, file)
