"""Merging on trial. What git writes for that goes to a scratch folder, not to the repository."""

import contextlib
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.git import running
from handoff_tui.text import one_line

NOBODY = ("-c", "user.name=handoff", "-c", "user.email=handoff@localhost")


class Merged(NamedTuple):
    tree: str
    conflicts: list[str]


class Trial:
    def __init__(self, root: str, scratch: str, *, keeps: bool) -> None:
        self._root, self._scratch = root, scratch
        self._variables: dict[str, str] = {}
        self._options: tuple[str, ...] = ("-c", "core.splitIndex=false", *NOBODY)
        if not keeps:
            objects = git_path(root, "objects").replace("\\", "\\\\").replace('"', '\\"')
            self._variables["GIT_OBJECT_DIRECTORY"] = scratch
            self._variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{objects}"'
            self._options += ("-c", f"lfs.storage={scratch}/lfs")

    def snapshot(self, checkout: str, also: Collection[str] = (), *, strict: bool = False) -> str:
        """A commit of the checkout's tracked files as they are now, and new ones in `also`."""
        index = Path(self._scratch, "index")

        def git(*arguments: str, stdin: str = "") -> str:
            more = self._variables | {"GIT_INDEX_FILE": str(index)}
            done = running.run(checkout, *self._options, *arguments, stdin=stdin, more=more)
            if strict and not done.ok:
                raise HandoffError(f"git cannot store {checkout}: {one_line(done.errors, 300)}")
            return done.output.strip()

        head = git("rev-parse", "-q", "--verify", "HEAD")
        try:
            shutil.copy2(git_path(checkout, "index"), index)
        except OSError:
            git("read-tree", "HEAD")
        git("add", "--update")
        others = git("ls-files", "-z", "-o", "--exclude-standard").split("\0") if also else []
        if new := [path for path in others if path in also and path[-1] != "/"]:
            git("update-index", "--add", "-z", "--stdin", stdin="\0".join([*new, ""]))
        return git("commit-tree", "-p", head, "-m", "Uncommitted work", git("write-tree")) or head

    def having(self, base: str, squashed: str) -> str:
        """The base as git must see it, so as not to merge again what it took by a squash."""
        if not squashed:
            return base
        parents = ("-p", base, "-p", squashed)
        return self._git("commit-tree", *parents, "-m", "trial", f"{base}^{{tree}}")

    def merge(self, one: str, other: str) -> Merged:
        """A git before 2.38 cannot tell, and gives no tree and no conflict."""
        asked = ("--write-tree", "--name-only", "--no-messages", "-z", one, other)
        tree, *files = self._git("merge-tree", *asked).split("\0")
        return Merged(tree, list(dict.fromkeys(filter(None, files))))

    def _git(self, *arguments: str) -> str:
        return running.run(
            self._root, *self._options, *arguments, more=self._variables
        ).output.strip()


@contextlib.contextmanager
def trial(root: str | Path, *, keeps: bool = False) -> Iterator[Trial]:
    """With `keeps`, its commits do go into the repository, for use after the trial."""
    with tempfile.TemporaryDirectory(prefix="handoff-trial-") as scratch:
        yield Trial(str(root), scratch, keeps=keeps)


def git_path(checkout: str, name: str) -> str:
    return str(Path(checkout, running.output(checkout, "rev-parse", "--git-path", name).strip()))
