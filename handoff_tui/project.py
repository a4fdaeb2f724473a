"""A project: a repository with all its worktrees, and the files that handoff keeps for it."""

import contextlib
import os
import time
import zlib
from functools import lru_cache
from pathlib import Path

from handoff_tui import locate, ownership
from handoff_tui.errors import HandoffError

_CHECKOUTS = "checkouts"


class Project:
    def __init__(self, checkout: locate.Checkout) -> None:
        self._place(checkout)
        try:
            self.id = locate.project_id(checkout.marker)
            data = locate.data_folder(self.id)
            if path := locate.read_only(data):
                raise HandoffError(
                    f"Cannot keep this project's data: {path} is read-only. Make it writable "
                    "(`chmod -R u+w`, or mount its disk for writing), "
                    "or set HANDOFF_HOME to a folder that is."
                )
            self.data = Path(locate.private_folder(data))
            self.sockets = Path(locate.private_folder(locate.socket_folder(str(self.data))))
            self._note_checkout()
            ownership.note(self.id, checkout.marker)
        except OSError as error:
            raise HandoffError(
                f"Cannot keep this project's data: {error}. "
                "Make that path writable, or set HANDOFF_HOME to a folder that is."
            ) from error

    @classmethod
    def find(cls, folder: Path | None = None) -> "Project":
        folder = folder or Path.cwd()
        if checkout := locate.find_checkout(str(folder)):
            return cls(checkout)
        raise HandoffError(
            f"{folder} is not in a git repository or a handoff project. "
            "Go to your project's folder, or run `handoff init` here."
        )

    @classmethod
    def find_or_make(cls, folder: Path) -> "Project":
        if repository := locate.find_repository(str(folder)):  # which may be a submodule
            return cls(repository)
        if not locate.find_checkout(str(folder)):
            marker = folder / locate.FOLDER_MARKER
            marker.parent.mkdir(exist_ok=True)
            marker.touch()
        return cls.find(folder)

    def follow_move(self, folder: str) -> None:
        """If the repository has been moved and the folder is in it, go there."""
        if os.path.isabs(folder) and not os.path.exists(self.marker):
            checkout = locate.find_checkout(folder)
            if checkout and locate.read(checkout.marker).startswith(self.id):
                self._place(checkout)

    def site(self) -> str:
        """Differs in a copy of the state folder, on this machine or another."""
        here = f"{locate.read('/etc/machine-id')} {self.data.stat().st_ino}"
        return f"{zlib.crc32(here.encode()):08x}"

    def checkouts_seen(self) -> list[str]:
        """Wherever a command has run, though the repository may have moved since."""
        return locate.read(str(self.data / _CHECKOUTS)).splitlines()

    def _note_checkout(self) -> None:
        if str(self.worktree) not in self.checkouts_seen():
            with contextlib.suppress(OSError):
                (self.data / _CHECKOUTS).touch(0o600)
                with open(self.data / _CHECKOUTS, "ab") as file:
                    file.write(os.fsencode(f"{self.worktree}\n"))

    def _place(self, checkout: locate.Checkout) -> None:
        self.marker = checkout.marker
        self.worktree = Path(checkout.root)
        """The root of the worktree that this project was found from."""
        self.root = _main_worktree(checkout)
        self.name = self.root.name

    def checkout_at(self, path: str) -> locate.Checkout | None:
        """The worktree of this project that holds the path, looking through submodules."""
        return _checkout_at(path, self.marker, int(time.monotonic()))

    def relative(self, path: str, cwd: str = "") -> str:
        """The path as the graph has it: from its worktree's root, or absolute if outside."""
        base = cwd or str(self.worktree)
        whole = os.path.normpath(os.path.join(base, path))
        folder, name = os.path.split(whole)
        if checkout := self.checkout_at(folder):
            return os.path.relpath(os.path.join(os.path.realpath(folder), name), checkout.root)
        if whole.startswith(base + os.sep) and not self.checkout_at(base):
            return os.path.relpath(whole, base)  # recorded in a checkout that is not here
        return whole


@lru_cache(maxsize=256)
def _checkout_at(path: str, marker: str, second: int) -> locate.Checkout | None:
    """One hook asks several times, so an answer is kept for the rest of its second."""
    checkout = locate.find_checkout(path) if os.path.isabs(path) else None
    while checkout and checkout.marker != marker and checkout.root != os.sep:
        checkout = locate.find_checkout(os.path.dirname(checkout.root))
    return checkout if checkout and checkout.marker == marker else None


def _main_worktree(checkout: locate.Checkout) -> Path:
    common = Path(locate.common_dir(checkout.git_dir)) if checkout.git_dir else None
    return common.parent if common and common.name == ".git" else Path(checkout.root)
