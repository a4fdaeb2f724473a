"""Reading and checking an export: a header, lines for nodes and edges, and a line for the end."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeGuard

from handoff_tui import refs
from handoff_tui.errors import HandoffError
from handoff_tui.graph.export_lines import KEYS, RECORD_LABELS, Line
from handoff_tui.graph.session import Session
from handoff_tui.records import BLANK

FORMAT = 2
MARK = "handoff_export"
QUOTING = ("Passage", "Briefing")
_LINE_LIMIT = 4 << 20
_WITH_REFS = (*RECORD_LABELS, "Passage")
_USUAL = dict.fromkeys(_WITH_REFS, BLANK) | {"Session": Session("", "", 0).values()}
_TYPES = {
    label: {
        name: list if isinstance(value, tuple) else type(value)
        for name, value in usual.items()
        if isinstance(value, str | int | tuple | list)
    }
    | dict.fromkeys(("valid_to", "closed_at", "dropped_at", "ended_at"), int)
    for label, usual in _USUAL.items()
}
_RECORD_NEEDS: dict[str, type] = {"ref": str, "seq": int, "at": int, "text": str}
_NEEDS: dict[str, dict[str, type]] = dict.fromkeys(RECORD_LABELS, _RECORD_NEEDS) | {
    "Role": {"name": str, "aliases": list},
    "Session": {"role": str, "started_at": int},
    "Passage": dict.fromkeys(("ref", "text", "source", "session", "request"), str) | {"at": int},
    "Briefing": {"text": str, "at": int},
}


def is_export(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return f'"{MARK}"'.encode() in file.read(4096).lstrip().partition(b"\n")[0][:100]
    except OSError:
        return False


def check(path: Path) -> Line:
    """Read it all before anything is written. Returns the header, `lines` and `titles`."""
    stream = _parsed(path)
    header = next(stream)[1]
    if not isinstance(version := header.get(MARK), int):
        raise _damaged(path, "its first line does not give the format as a whole number")
    if version > FORMAT:
        raise HandoffError(
            f"{path} is an export in format {version}, from a newer handoff; this one reads up to "
            f"{FORMAT}. Nothing was imported. Upgrade: `uv tool upgrade handoff-tui`."
        )
    seen, promised, titles = 0, None, []
    for number, line in stream:
        if "end" in line:
            promised = line["end"]
        elif _is_node(line) or _is_edge(line):
            seen += 1
            if line.get("node") == "Session":
                titles.append(str(line["properties"].get("title", "")))
        else:
            raise _damaged(
                path, f"line {number} is neither a whole node nor an edge with plain values"
            )
    if promised != seen:
        raise _damaged(
            path, "it is cut short" if promised is None else "lines are missing or extra"
        )
    return header | {"lines": seen, "titles": titles}


def lines(path: Path) -> Iterator[Line]:
    """Nodes, then the nodes that quote them, then edges. An export has its edges last."""
    nodes = (line for _, line in _parsed(path) if "node" in line)
    yield from (line for line in nodes if line["node"] not in QUOTING)
    yield from (line for _, line in _parsed(path) if "edge" in line or line.get("node") in QUOTING)


def _parsed(path: Path) -> Iterator[tuple[int, Line]]:
    with path.open("rb") as file:
        for number, raw in enumerate(iter(lambda: file.readline(_LINE_LIMIT), b""), start=1):
            if raw.strip():
                line = None
                with contextlib.suppress(ValueError, RecursionError):
                    line = json.loads(raw)
                if not isinstance(line, dict):
                    raise _damaged(path, f"line {number} is not a JSON object")
                yield number, line


def _is_node(line: Line) -> bool:
    label, given = line.get("node"), line.get("properties")
    if not isinstance(label, str) or label not in KEYS or not _are_properties(given):
        return False
    needs = {KEYS[label]: str} | _NEEDS.get(label, {})
    types = {name: kind for name, kind in _TYPES.get(label, {}).items() if name in given} | needs
    if not all(isinstance(given.get(name), kind) for name, kind in types.items()):
        return False
    if label not in _WITH_REFS:
        return True
    listed = (each for name, kind in types.items() if kind is list for each in given[name])
    is_its_ref = str(refs.kind_of(given["ref"])).title() == label
    return is_its_ref and all(isinstance(each, str) for each in listed)


def _is_edge(line: Line) -> bool:
    def is_end(end: Any) -> bool:
        return isinstance(end, list) and list(map(type, end)) == [str, str] and end[0] in KEYS

    kind = line.get("edge")
    is_name = isinstance(kind, str) and kind.isascii() and kind.isidentifier()
    ends = is_end(line.get("from")) and is_end(line.get("to"))
    return is_name and ends and _are_properties(line.get("properties"))


def _are_properties(given: Any) -> TypeGuard[Line]:
    def is_plain(value: Any) -> bool:
        if isinstance(value, list):
            return all(map(is_plain, value))
        # NaN and infinity fail this test too.
        return abs(value) < 2**63 if isinstance(value, int | float) else isinstance(value, str)

    return isinstance(given, dict) and all(
        k.isidentifier() and is_plain(v) for k, v in given.items()
    )


def _damaged(path: Path, how: str) -> HandoffError:
    return HandoffError(
        f"{path} is damaged: {how}. Nothing was imported. Run `handoff export` again."
    )
