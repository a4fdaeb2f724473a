"""Putting back files of the database that are missing, empty or cut, before the server sees them.

The server takes a missing manifest or an empty snapshot for a new graph, and writes over the rest.
"""

import shutil
import time
from pathlib import Path

from handoff_tui.database import log_files, repair


def restore(logs: Path, backup: Path) -> bool:
    """Returns whether it had anything to report."""
    is_new = not any(path.stat().st_size for path in logs.glob("appendonly.aof.*"))
    if is_new and not log_files.is_complete(backup):
        shutil.rmtree(logs, ignore_errors=True)
        return False
    is_complete = log_files.is_complete(logs)
    if is_complete and not _mended_parts(logs, backup):
        return False
    logs.mkdir(mode=0o700, parents=True, exist_ok=True)
    snapshots = log_files.on_disk(logs, "base")
    is_readable = bool(snapshots) and all(map(log_files.is_snapshot, snapshots))
    copy = None if is_new else repair.copy_aside(logs, required=not is_readable)
    outcome = _from_backup(backup) if is_complete else _reassemble(logs, backup)
    for part, content in _mended_parts(logs, backup).items():
        repair.replace(part, content)
    repair.report(logs, outcome or _begin_again(logs, backup, copy), copy)
    return True


def mend_fatal(logs: Path, backup: Path, loads: repair.Trial) -> None:
    """For damage that shows only when the server loads the files."""
    copy, outcome = repair.drop_fatal(logs, loads)
    if not outcome:  # it is in the snapshot
        shutil.rmtree(logs)
        shutil.copytree(copy, logs, ignore=shutil.ignore_patterns("*.base.*"))
        if not ((outcome := _reassemble(logs, backup)) and loads()):
            outcome = _begin_again(logs, backup, copy)
    repair.report(logs, outcome, copy)


def _reassemble(logs: Path, backup: Path) -> str:
    """Write a manifest for the best files at hand. Says what was lost; nothing if it failed."""
    own = list(filter(log_files.is_snapshot, log_files.on_disk(logs, "base")))
    saved = log_files.with_snapshot(backup) if log_files.is_complete(backup) else []
    if not own and not saved:
        return ""
    snapshot = own[-1] if own else logs / saved[0].name
    outcome = "Its list of files was written again, and no record was lost."
    for file in saved if saved and saved[0].name == snapshot.name else ():
        if not (own if file == saved[0] else (logs / file.name).exists()):
            repair.replace(logs / file.name, file.read_bytes())
            outcome = _from_backup(backup)
    # Two snapshots mean that a rewrite had just ended, and the newer holds the earlier commands.
    parts = log_files.on_disk(logs, "incr")[-1 if len(own) > 1 else 0 :]
    if not parts:
        parts = [logs / f"appendonly.aof.{log_files.number(snapshot)}.incr.aof"]
        repair.replace(parts[0], b"")
        outcome = f"The records made after {_written(snapshot)} were in a file that is gone."
    repair.replace(logs / log_files.MANIFEST, log_files.manifest_of([snapshot, *parts]))
    return outcome


def _mended_parts(logs: Path, backup: Path) -> dict[Path, bytes]:
    """The files of commands that are cut or garbled where the backup's are whole."""
    mended = {}
    for part in log_files.parts(logs):
        if (backup / part.name).exists():
            content, saved = part.read_bytes(), (backup / part.name).read_bytes()
            if content.startswith(saved):
                continue
            saved, sound = log_files.whole_start(saved), log_files.whole_start(content)
            if len(saved) > len(sound) and saved.startswith(sound):
                mended[part] = saved + content[len(saved) :]
    return mended


def _begin_again(logs: Path, backup: Path, copy: Path | None) -> str:
    if copy and backup.exists():
        backup.rename(copy / backup.name)
    shutil.rmtree(logs)
    return "None of it could be read, so every record was lost and the graph began again."


def _from_backup(backup: Path) -> str:
    newest = max(backup.iterdir(), key=lambda file: file.stat().st_mtime)
    return f"It was put back from the backup, which has all records up to {_written(newest)}."


def _written(file: Path) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(file.stat().st_mtime))
