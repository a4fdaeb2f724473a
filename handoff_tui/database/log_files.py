"""Reading the server's append-only log: which files make it up, and their whole commands."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

from handoff_tui import locate

_MANIFEST = "appendonly.aof.manifest"
_START = re.compile(rb"\*([1-9]\d{0,3})\r\n(?=\$\d\d?\r\n([A-Za-z][A-Za-z._]+)\r\n)")
_LENGTH = re.compile(rb"\$(\d{1,10})\r\n")
_CONVINCING_RUN = 20  # a garbled length can claim the whole rest of the log


@dataclass(frozen=True)
class Command:
    name: bytes
    start: int
    end: int


def parts(logs: Path) -> list[Path]:
    """The files of commands that follow the snapshot, oldest first."""
    return _listed(logs, "i")


def snapshot_size(logs: Path) -> int:
    return sum(path.stat().st_size for path in _listed(logs, "b"))


def with_snapshot(logs: Path) -> list[Path]:
    return _listed(logs, "[bi]")


def _listed(logs: Path, kinds: str) -> list[Path]:
    manifest = locate.read(str(logs / _MANIFEST))
    names = re.findall(rf"^file (\S+) seq \d+ type {kinds}", manifest, re.MULTILINE)
    return [logs / name for name in names if (logs / name).exists()]


def blank_end_offset(logs: Path) -> None:
    """A clean stop notes this for replicas. To remove it at its start, the server would write a
    new manifest, and give up on a full disk. Overwriting it needs no room.
    """
    with contextlib.suppress(FileNotFoundError), (logs / _MANIFEST).open("r+b") as file:
        for found in re.finditer(rb" endoffset \d+", file.read()):
            file.seek(found.start())
            file.write(b" " * len(found[0]))


def whole_commands(log: bytes) -> list[Command]:
    """Every command that is intact, before and beyond any damage."""
    found: list[Command] = []
    position = claimed = 0
    while start := _START.search(log, position):
        run, end = [], start.start()
        while (parsed := _parse(log, end))[0]:
            run.append(parsed[0])
            end = parsed[1]
        # Stored text can look like commands, but they end inside the broken one that holds them.
        if end >= claimed or end == len(log) or len(run) >= _CONVINCING_RUN:
            found += run
            claimed = parsed[1]
        position = end + 1
    return found


def _parse(log: bytes, at: int) -> tuple[Command | None, int]:
    """The command that starts here if it is intact, and how far it claims to reach."""
    if not (start := _START.match(log, at)):
        return None, at
    end = start.end()
    for _ in range(int(start[1])):
        if not (length := _LENGTH.match(log, end)):
            return None, end
        end = length.end() + int(length[1]) + 2
        if log[end - 2 : end] != b"\r\n":
            return None, end
    name = start[2].upper()
    if name == b"GRAPH.QUERY" and not _is_text(log[at:end]):
        return None, end
    return Command(name, at, end), end


def _is_text(query: bytes) -> bool:
    """The server would skip a garbled query without a word."""
    try:
        return "\0" not in query.decode()
    except UnicodeDecodeError:
        return False
