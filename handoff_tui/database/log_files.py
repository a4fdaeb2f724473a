"""Reading the server's append-only log: which files make it up, and their whole commands."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

from handoff_tui import locate

MANIFEST = "appendonly.aof.manifest"
_NAME = r"appendonly\.aof\.\d+\.(?:base\.rdb|incr\.aof)"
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


def is_complete(logs: Path) -> bool:
    """Whether the manifest names a snapshot and all later files of commands, and each is there."""
    snapshots, listed = _named(logs, "b"), _named(logs, "i")
    if not (snapshots and listed and is_snapshot(snapshots[0]) and all(map(Path.exists, listed))):
        return False
    later = (part for part in on_disk(logs, "incr") if number(part) > number(listed[-1]))
    return not any(part.stat().st_size for part in later)


def is_snapshot(path: Path) -> bool:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(5) == b"REDIS"
    return False


def on_disk(logs: Path, kind: str) -> list[Path]:
    """The `base` or `incr` files, oldest first, whatever the manifest says."""
    named = (path for path in logs.glob("*") if re.fullmatch(_NAME, path.name))
    return sorted((path for path in named if f".{kind}." in path.name), key=number)


def number(path: Path) -> int:
    return int(path.name.split(".")[2])


def manifest_of(files: list[Path]) -> bytes:
    """The snapshot comes first."""
    kinds = "b" + "i" * (len(files) - 1)
    lines = (f"file {f.name} seq {number(f)} type {k}\n" for f, k in zip(files, kinds, strict=True))
    return "".join(lines).encode()


def _listed(logs: Path, kinds: str) -> list[Path]:
    return list(filter(Path.exists, _named(logs, kinds)))


def _named(logs: Path, kinds: str) -> list[Path]:
    manifest = locate.read(str(logs / MANIFEST))
    names = re.findall(rf"^file ({_NAME}) seq \d+ type {kinds}", manifest, re.MULTILINE)
    return [logs / name for name in names]


def blank_end_offset(logs: Path) -> None:
    """A clean stop notes this for replicas. To remove it at its start, the server would write a
    new manifest, and give up on a full disk. Overwriting it needs no room.
    """
    with contextlib.suppress(FileNotFoundError), (logs / MANIFEST).open("r+b") as file:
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


def whole_start(log: bytes) -> bytes:
    """As far as there is no damage."""
    end = 0
    while command := _parse(log, end)[0]:
        end = command.end
    return log[:end]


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
