"""Mending a cut or damaged database log: keep a copy, drop the bad part, report the loss."""

import logging
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from handoff_tui.errors import HandoffError

log = logging.getLogger(__name__)

REPORT = "repair-report.txt"
COPIES = "damaged-*"
_HALVINGS = 10


def is_damage(server_log: str) -> bool:
    """The server gave up on its files, and not because a newer one wrote them."""
    said = server_log.lower()
    was_loading = "reading rdb base file" in said or "aof manifest" in said
    return was_loading and "ready to accept" not in said and "can't handle rdb format" not in said


def mend(folder: Path, server: str, loads: Callable[[], bool]) -> None:
    """`loads` tries the files as they are now, and leaves no server running."""
    logs = folder / "appendonlydir"
    stamp = time.strftime("damaged-%Y%m%d-%H%M%S-")
    copy = Path(tempfile.mkdtemp(prefix=stamp, dir=folder.parent))
    try:
        shutil.copytree(logs, copy, dirs_exist_ok=True)
    except OSError as error:
        shutil.rmtree(copy)
        raise HandoffError(
            "The database's log is damaged, and there is no room to keep a copy before mending it. "
            "Free some disk space."
        ) from error
    if _keep_what_loads(logs, copy, server, loads):
        loss = (
            f"Its last {_size(copy) - _size(logs):,} bytes were dropped, with the records in them."
        )
    else:
        shutil.rmtree(logs)
        loss = "None of it could be read, so every record was lost and the graph began again."
    note(
        folder.parent,
        f"{time.strftime('%Y-%m-%d %H:%M')}: the database's log was damaged. {loss} "
        f"A copy from before is in {copy}. `handoff import` restores what transcripts hold.",
    )


def note(data: Path, line: str) -> None:
    log.warning("%s", line)
    with (data / REPORT).open("a") as file:
        print(line, file=file)


def _keep_what_loads(logs: Path, copy: Path, server: str, loads: Callable[[], bool]) -> bool:
    """The checker finds broken framing. Damage inside a write shows only when it is replayed."""
    parts = sorted(copy.glob("*.incr.aof"), key=lambda part: int(part.name.split(".")[2]))
    whole = [(part.name, part.read_bytes()) for part in parts]

    def try_first(length: int) -> bool:
        for name, content in whole:
            (logs / name).write_bytes(content[: max(length, 0)])
            length -= len(content)
            # The server is also the checker, when it runs under that name.
            check = ["redis-check-aof", "--fix", str(logs / name)]
            subprocess.run(check, executable=server, input=b"y\n", capture_output=True)
        return loads()

    good, bad = 0, sum(len(content) for _, content in whole)
    if try_first(bad):
        return True
    if not try_first(good):
        return False
    for _ in range(_HALVINGS):
        middle = (good + bad) // 2
        good, bad = (middle, bad) if try_first(middle) else (good, middle)
    return try_first(good)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())
