"""Which checkout a store belongs to, when checkouts are moved, copied and deleted.

The store keeps a hard link to its marker. That shows whether the original still exists anywhere,
which a path cannot. Where the two are on different disks, the inode has to do.
"""

import contextlib
import fcntl
import os

from handoff_tui import locate

COPIED_FROM = "copied-from"


def settle(marker: str) -> str:
    """The id for a marker that is new, moved or copied."""
    with open(os.open(marker, os.O_RDWR | os.O_CREAT, 0o644), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        known, _, home = os.fsdecode(file.read()).partition("\n")
        origin = known if known.isalnum() and _is_copy(marker, known, home) else ""
        if origin or not known.isalnum():
            known = os.urandom(8).hex()
        file.seek(0)
        file.write(os.fsencode(f"{known}\n{marker}"))
        file.truncate()
        file.flush()
        with contextlib.suppress(OSError):
            if origin:
                _write(locate.private_folder(locate.data_folder(known)), COPIED_FROM, origin)
        note(known, marker)
    return known


def note(project: str, marker: str) -> None:
    data = locate.data_folder(project)
    link = _link(project)
    with contextlib.suppress(OSError):
        if _owner(project) != (_file(marker), marker):
            _write(data, locate.OWNER, f"{_inode(data)} {_file(marker)}\n{marker}")
        if _file(link) != _file(marker):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(link)
            locate.private_folder(os.path.dirname(link))
            os.link(marker, link)


def is_orphan(project: str) -> bool:
    """Whether its checkout is not where it was, and is not known to be anywhere else."""
    path = _owner(project)[1]
    return bool(path) and not _holds(path, project) and _links(project) < 2


def is_deleted(project: str) -> bool:
    return is_orphan(project) and _links(project) == 1


def hand_over(project: str, marker: str) -> None:
    with open(marker, "wb") as file:
        file.write(os.fsencode(f"{project}\n{marker}"))
    note(project, marker)


def _is_copy(marker: str, project: str, home: str) -> bool:
    file, path = _owner(project)
    if any(_holds(other, project) and _file(other) != _file(marker) for other in (home, path)):
        return True
    if file in ("", _file(marker)) or home == marker:
        return False
    if links := _links(project):
        return links > 1 and _file(_link(project)) != _file(marker)
    return file.split()[0] == _file(marker).split()[0]  # a move on one disk keeps the inode


def _owner(project: str) -> tuple[str, str]:
    """The marker's file and path. What a copy of the state folder says of them does not count."""
    data = locate.data_folder(project)
    numbers, _, path = locate.read(os.path.join(data, locate.OWNER)).partition("\n")
    store, _, file = numbers.partition(" ")
    return (file, path) if store == _inode(data) else ("", "")


def _inode(path: str) -> str:
    return _file(path).partition(" ")[2]


def _holds(marker: str, project: str) -> bool:
    return locate.read(marker).partition("\n")[0] == project


def _link(project: str) -> str:
    return os.path.join(locate.home_folder(), "markers", project)


def _links(project: str) -> int:
    return os.stat(_link(project)).st_nlink if _holds(_link(project), project) else 0


def _file(path: str) -> str:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        return f"{status.st_dev} {status.st_ino}"
    return ""


def _write(folder: str, name: str, text: str) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    with open(os.open(os.path.join(folder, name), flags, 0o600), "wb") as file:
        file.write(os.fsencode(text))
