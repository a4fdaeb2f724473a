"""Merging on trial. What git writes for that goes to a scratch folder, not to the repository."""

import contextlib
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from handoff_tui.git import running

_NOBODY = ("-c", "user.name=handoff", "-c", "user.email=handoff@localhost")


class Trial:
    def __init__(self, root: str, scratch: str) -> None:
        self._root, self._scratch = root, scratch
        objects = _git_path(root, "objects").replace("\\", "\\\\").replace('"', '\\"')
        self._aside = {
            "GIT_OBJECT_DIRECTORY": scratch,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{objects}"',
        }

    def snapshot(self, checkout: str, also: Collection[str] = ()) -> str:
        """A commit of the checkout's tracked files as they are now, and new ones in `also`."""
        index = Path(self._scratch, "index")
        aside = self._aside | {"GIT_INDEX_FILE": str(index)}

        def git(*arguments: str, stdin: str = "") -> str:
            own = ("-c", "core.splitIndex=false", *_NOBODY)
            return running.run(checkout, *own, *arguments, stdin=stdin, more=aside).output.strip()

        head = git("rev-parse", "-q", "--verify", "HEAD")
        try:
            shutil.copy2(_git_path(checkout, "index"), index)
        except OSError:
            return head
        git("add", "--update")
        others = git("ls-files", "-z", "-o", "--exclude-standard").split("\0") if also else []
        if new := [path for path in others if path in also]:
            git("update-index", "--add", "-z", "--stdin", stdin="\0".join([*new, ""]))
        return git("commit-tree", "-p", head, "-m", "trial", git("write-tree")) or head

    def conflicts(self, one: str, other: str) -> list[str]:
        """The files that would conflict. A git before 2.38 cannot tell, and finds none."""
        asked = ("--write-tree", "--name-only", "--no-messages", "-z", one, other)
        done = running.run(self._root, "merge-tree", *asked, more=self._aside)
        return [] if done.ok else list(dict.fromkeys(filter(None, done.output.split("\0")[1:])))


@contextlib.contextmanager
def trial(root: str | Path) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="handoff-merge-") as scratch:
        yield Trial(str(root), scratch)


def _git_path(checkout: str, name: str) -> str:
    return str(Path(checkout, running.output(checkout, "rev-parse", "--git-path", name).strip()))
