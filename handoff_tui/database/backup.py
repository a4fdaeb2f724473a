"""A second copy of the database's files, kept about a second behind, for repair to fall back on."""

import contextlib
import shutil
import threading
from pathlib import Path

from handoff_tui.database import log_files, space

FOLDER = "backup"
_ROOM_TO_SPARE = 16 << 20


class Backup:
    def __init__(self, logs: Path) -> None:
        self._logs, self.folder = logs, logs.parent.parent / FOLDER
        self._lock = threading.Lock()
        self.is_checked = False
        """False from each start of the server, before which a repair may have changed the log."""

    def refresh(self) -> None:
        """It only adds to what it has of a file, so damage to the original does not spread."""
        with self._lock, contextlib.suppress(OSError):  # a rewrite removed a file; next time, then
            if not log_files.is_complete(self._logs):
                return
            files = log_files.with_snapshot(self._logs)
            lacking = sum(max(f.stat().st_size - _size(self.folder / f.name), 0) for f in files)
            if space.free(self.folder.parent) < lacking + _ROOM_TO_SPARE:
                shutil.rmtree(self.folder)  # recording comes first
                return
            self.folder.mkdir(mode=0o700, exist_ok=True)
            for file in files:
                self._extend(file, anew=not self.is_checked and file != files[0])
            self.is_checked = True
            manifest, listing = self.folder / log_files.MANIFEST, log_files.manifest_of(files)
            if not manifest.exists() or manifest.read_bytes() != listing:
                manifest.write_bytes(listing)
            for name in {path.name for path in self.folder.iterdir()} - {f.name for f in files}:
                if name != manifest.name:
                    (self.folder / name).unlink()

    def renew(self) -> None:
        """After `forget`: nothing of the earlier copy may stay, even if no new one can be made."""
        with self._lock:
            shutil.rmtree(self.folder, ignore_errors=True)
        self.refresh()

    def _extend(self, file: Path, *, anew: bool) -> None:
        with file.open("rb") as source, (self.folder / file.name).open("ab") as copy:
            if anew:
                copy.truncate(copy.seek(0))
            source.seek(copy.tell())
            shutil.copyfileobj(source, copy)


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0
