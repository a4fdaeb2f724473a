"""Mending a cut or damaged database log: keep a copy, drop the bad part, report the loss."""

import bisect
import contextlib
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from handoff_tui.database import log_files, space
from handoff_tui.errors import HandoffError

log = logging.getLogger(__name__)

REPORT = "repair-report.txt"
COPIES = "damaged-*"
Trial = Callable[[], bool]
"""Says whether the server loads the files, and leaves none running."""
_NOT_DAMAGE = (
    "ready to accept",
    "can't handle rdb format",
    "no space left",
    "quota",
    "file too large",
)
_FATAL_COMMANDS = 3
_EFFECT = b"GRAPH.EFFECT"
"""Names nodes by their numbers, which shift when an earlier command is lost."""


def is_damage(server_log: str) -> bool:
    """The server gave up on its files, and not for want of room or because they are newer."""
    said = server_log.lower()
    was_loading = "reading rdb base file" in said or "aof manifest" in said
    return was_loading and not any(words in said for words in _NOT_DAMAGE)


def drop_broken(logs: Path, *, expect_holes: bool = False) -> bool:
    """Leave only whole commands in the log. Returns whether a loss was reported.

    `expect_holes` says that the server has skipped bytes, which then never held a record.
    """
    mended: dict[Path, bytes] = {}
    lost = holes = False
    for part in log_files.parts(logs):
        content, kept, position = part.read_bytes(), [], 0
        for command in log_files.whole_commands(content):
            gap = command.start - position
            holes |= gap > 0
            lost |= content.count(0, position, command.start) < gap
            if not (lost and command.name == _EFFECT):
                kept.append(content[command.start : command.end])
            position = command.end
        lost |= position < len(content)
        if sum(map(len, kept)) < len(content):
            mended[part] = b"".join(kept)
    if not mended:
        return False
    is_loss = lost or (holes and not expect_holes)
    data, before = logs.parent.parent, _size(logs)
    space.release_reserve(data)
    only_cut = all(part.read_bytes().startswith(content) for part, content in mended.items())
    copy = copy_aside(logs, required=not only_cut) if is_loss else None
    for part, content in mended.items():
        if only_cut:
            os.truncate(part, len(content))  # which needs no room
        else:
            replace(part, content)
    if is_loss:
        report(logs, _dropped(before - _size(logs)), copy)
    return is_loss


def drop_fatal(logs: Path, loads: Trial) -> tuple[Path, str]:
    """Drop commands that the server dies on. Returns the copy, and the loss if that was enough."""
    before = _size(logs)
    if space.free(logs) < 2 * before + space.MARGIN:  # or a trial could fail for want of room
        raise _no_room(logs)
    copy = copy_aside(logs, required=True)
    assert copy
    return copy, _dropped(before - _size(logs)) if _keep_what_loads(logs, loads) else ""


def note(data: Path, line: str) -> None:
    log.warning("%s", line)
    with contextlib.suppress(OSError), (data / REPORT).open("a") as file:
        print(line, file=file)


def _keep_what_loads(logs: Path, loads: Trial) -> bool:
    contents = {part: part.read_bytes() for part in log_files.parts(logs)}
    commands = [
        (p, c) for p, content in contents.items() for c in log_files.whole_commands(content)
    ]

    def fails_with(count: int) -> bool:
        for part, content in contents.items():
            kept = (content[c.start : c.end] for owner, c in commands[:count] if owner == part)
            replace(part, b"".join(kept))
        return not loads()

    if fails_with(0):
        return False
    for _ in range(_FATAL_COMMANDS):
        good = bisect.bisect_left(range(1, len(commands) + 1), True, key=fails_with)
        commands[good:] = [each for each in commands[good + 1 :] if each[1].name != _EFFECT]
        if not fails_with(len(commands)):
            return True
    return not fails_with(good)


def copy_aside(logs: Path, *, required: bool) -> Path | None:
    stamp, copy = time.strftime("damaged-%Y%m%d-%H%M%S-"), None
    try:
        copy = Path(tempfile.mkdtemp(prefix=stamp, dir=logs.parent.parent))
        shutil.copytree(logs, copy, dirs_exist_ok=True)
    except OSError as error:
        if copy:
            shutil.rmtree(copy)
        if required:
            raise _no_room(logs) from error
        return None
    return copy


def replace(part: Path, content: bytes) -> None:
    draft = part.with_name("mending")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file)
        draft.replace(part)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise _no_room(part.parent) from error


def _no_room(logs: Path) -> HandoffError:
    return HandoffError(
        "The database's log is damaged, and the disk is too full to mend it. "
        f"Free {(2 * _size(logs) >> 20) + 2} MB at {logs.parent.parent}."
    )


def _dropped(size: int) -> str:
    return f"{size:,} bytes were dropped, with any records in them."


def report(logs: Path, loss: str, copy: Path | None) -> None:
    kept = f" A copy from before is in {copy}." if copy else ""
    note(
        logs.parent.parent,
        f"{time.strftime('%Y-%m-%d %H:%M')}: the database's files were damaged. {loss}{kept} "
        "`handoff import` restores what transcripts hold.",
    )


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir() if file.suffix != ".manifest")
