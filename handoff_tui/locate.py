"""Which project a folder is in, and where that project's files are.

Every hook runs this, so it imports nothing but `os`.
"""

import os

_GIT_MARKER = "handoff-project"
FOLDER_MARKER = ".claude/handoff-project"
OWNER = "owner"
_WRITTEN = ("hub.lock", "hub.log", "database", "database.log", "database.pid")
_SOCKET_FOLDER_LIMIT = 90  # a socket's whole path must stay under 104 bytes on macOS


class Checkout:
    """One worktree of a repository, or a plain folder where `init` ran."""

    def __init__(self, root: str, git_dir: str, marker: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.marker = marker
        """The file that holds the project's id. All worktrees share it, and it moves with them."""


def find_checkout(folder: str) -> Checkout | None:
    """A submodule belongs to the project around it, unless it is a project itself."""
    checkout = _nearest(folder)
    if checkout and not os.path.exists(checkout.marker):
        outer = _nearest(os.path.dirname(checkout.root))
        if outer and outer.root != checkout.root:
            line = f"path = {os.path.relpath(checkout.root, outer.root)}\n"
            if line in read(os.path.join(outer.root, ".gitmodules")).replace("\r", "") + "\n":
                project = find_checkout(outer.root)
                return project if project and os.path.exists(project.marker) else checkout
    return checkout


def find_repository(folder: str) -> Checkout | None:
    """The innermost git checkout, which may be a submodule."""
    checkout = _nearest(folder)
    return checkout if checkout and checkout.git_dir else None


def _nearest(folder: str) -> Checkout | None:
    folder = os.path.realpath(folder)
    while True:
        git_dir = _git_dir(folder)
        if os.path.isfile(marker := os.path.join(folder, FOLDER_MARKER)):
            return Checkout(folder, git_dir, marker)
        if git_dir:
            return Checkout(folder, git_dir, _marker_of(git_dir))
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent


def common_dir(git_dir: str) -> str:
    return os.path.realpath(os.path.join(git_dir, read(os.path.join(git_dir, "commondir"))))


def project_id(marker: str) -> str:
    """The id in the marker, made on first use. A move keeps it; a copy gets its own."""
    known, _, home = read(marker).partition("\n")
    if home == marker and known.isalnum():
        owner = read(os.path.join(data_folder(known), OWNER)).partition("\n")[2]
        if owner in ("", marker):
            return known

    from handoff_tui import ownership

    return ownership.settle(marker)


def home_folder() -> str:
    if chosen := os.environ.get("HANDOFF_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.path.join(state, "handoff")


def data_folder(project: str) -> str:
    return os.path.join(home_folder(), "projects", project)


def socket_folder(data: str) -> str:
    """The data folder itself, unless its path is too long for a socket."""
    if len(os.fsencode(data)) <= _SOCKET_FOLDER_LIMIT:
        return data

    import zlib

    name = f"{os.path.basename(data)}-{zlib.crc32(os.fsencode(data)):08x}"
    return os.path.join(private_folder(runtime_folder()), name)


def runtime_folder() -> str:
    """For what belongs to this user's running processes, and to no project."""
    return f"/tmp/handoff-{os.getuid()}"


def private_folder(path: str) -> str:
    """Make a folder that only this user can enter, and refuse one that somebody else made."""
    os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.lstat(path)
    if status.st_uid != os.getuid():
        raise PermissionError(f"{path} belongs to another user; remove it or set HANDOFF_HOME")
    if status.st_mode & 0o077:
        os.chmod(path, 0o700)
    return path


def read_only(data: str) -> str:
    """The first path that a hub must write and cannot, by its modes or its mount; or nothing."""
    if not os.path.exists(data):
        parent = os.path.dirname(data)
        while not os.path.exists(parent):
            parent = os.path.dirname(parent)
        return "" if os.access(parent, os.W_OK) else parent
    logs = os.path.join(data, "database", "appendonlydir")
    paths = [data, *(os.path.join(data, name) for name in _WRITTEN), logs]
    if os.access(logs, os.R_OK):
        paths += [os.path.join(logs, name) for name in os.listdir(logs) if name.endswith(".aof")]
    return next((p for p in paths if not os.access(p, os.W_OK) and os.path.exists(p)), "")


def read(path: str) -> str:
    """A small file's text, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).rstrip("\r\n")
    except OSError:
        return ""


def write(path: str | os.PathLike[str], text: str) -> None:
    """All at once, so that no reader sees a part of it, and for this user alone."""
    draft = f"{path}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
    os.replace(draft, path)


def _git_dir(folder: str) -> str:
    entry = os.path.join(folder, ".git")
    if os.path.isfile(os.path.join(entry, "HEAD")):
        return entry
    pointer = read(entry)
    return os.path.join(folder, pointer[8:]) if pointer.startswith("gitdir: ") else ""


def _marker_of(git_dir: str) -> str:
    """A folder that became a repository after `init` keeps its first marker, in worktrees too."""
    common = common_dir(git_dir)
    earlier = os.path.join(os.path.dirname(common), FOLDER_MARKER)
    is_earlier = os.path.basename(common) == ".git" and os.path.isfile(earlier)
    return earlier if is_earlier else os.path.join(common, _GIT_MARKER)
