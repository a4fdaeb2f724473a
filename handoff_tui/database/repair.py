"""Mending a cut or damaged database log: keep a copy, drop the bad part, report the loss."""

import logging
import shutil
import subprocess
import time
from pathlib import Path

log = logging.getLogger(__name__)

REPORT = "repair-report.txt"
COPIES = "damaged-*"
_SIGNS = ("append only file", "aof file", "rdb", "protocol error")
_TROUBLE = ("unexpected end", "bad file format", "unknown command", "error", "short read")


def is_damage(last_words: str) -> bool:
    lines = last_words.lower().splitlines()
    return any(
        any(sign in line for sign in _SIGNS) and any(word in line for word in _TROUBLE)
        for line in lines
    )


def mend(folder: Path, server: str) -> None:
    logs = folder / "appendonlydir"
    copy = folder.parent / f"damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    shutil.copytree(logs, copy, dirs_exist_ok=True)
    before = _size(logs)
    # The server is also the checker, when it runs under that name.
    subprocess.run(
        ["redis-check-aof", "--fix", logs / "appendonly.aof.manifest"],
        executable=server,
        input=b"y\n",
        capture_output=True,
        check=False,
    )
    report = (
        f"{time.strftime('%Y-%m-%d %H:%M')}: the database's log was damaged. "
        f"Its last {before - _size(logs):,} bytes were dropped, with the records in them. "
        f"A copy from before is in {copy}. `handoff import` restores what transcripts hold."
    )
    log.warning("%s", report)
    with (folder.parent / REPORT).open("a") as file:
        print(report, file=file)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())
