"""Which branch a branch is meant to go into: its base."""

import os
from pathlib import Path
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.git import refs
from handoff_tui.git.running import output, run
from handoff_tui.text import one_line

_BASE, _BASE_ID, _ID = "handoffbase", "handoffbaseid", "handoffid"
LANDED = "handofflanded"
"""In a branch's git config: its tip when it last landed, and the base's commit that took it."""


class Base(NamedTuple):
    name: str
    tips: tuple[str, ...]
    """Here, and then on its remote. Either may be ahead, and with neither the base is gone."""
    guessed: bool = False


class Branches:
    """A repository's branches at one moment, with what their git config says of them."""

    def __init__(self, root: str | Path) -> None:
        self.root = str(root)
        self.refs = refs.read(self.root) or refs.Refs()
        listing = output(root, "config", "-z", "--get-regexp", r"^branch\.")
        self._config = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))

    def mark(self) -> object:
        """It differs once any branch has moved, or its config has changed."""
        return self.refs, self._config

    def noted(self, branch: str, key: str) -> str:
        return self._config.get(f"branch.{branch}.{key}", "")

    def note(self, branch: str, key: str, value: str) -> None:
        if not (done := run(self.root, "config", f"branch.{branch}.{key}", value)).ok:
            raise HandoffError(f"git could not write its config: {one_line(done.errors, 300)}")
        self._config[f"branch.{branch}.{key}"] = value

    def stored_base(self, branch: str) -> str:
        """git moves a branch's config when it is renamed, so a mark there follows the base."""
        name, mark = self.noted(branch, _BASE), self.noted(branch, _BASE_ID)
        marked = [each for each in self.refs.local if mark and self.noted(each, _ID) == mark]
        return name if name in marked or not marked else marked[0]

    def store_base(self, branch: str, base: str) -> None:
        if base in self.refs.local and not self.noted(base, _ID):
            self.note(base, _ID, os.urandom(6).hex())
        self.note(branch, _BASE, base)
        self.note(branch, _BASE_ID, self.noted(base, _ID))

    def drop_unused_marks(self) -> None:
        used = {self.noted(branch, _BASE_ID) for branch in self.refs.local}
        for branch in self.refs.local:
            if self.noted(branch, _ID) not in ("", *used):
                run(self.root, "config", "--unset", f"branch.{branch}.{_ID}")

    def named(self, typed: str) -> Base:
        """`origin/main` stands for `main` too, since nothing is ever pushed."""
        on_remote = "" if typed in self.refs.local else self.refs.remote.get(typed, "")
        name, tips, _ = self._base(typed.partition("/")[2] if on_remote else typed)
        if not tips and not on_remote:
            raise HandoffError(f"There is no branch {one_line(typed, 80)!r}. Name one with --base.")
        return Base(name, tuple(dict.fromkeys(filter(None, (*tips, on_remote)))))

    def base_of(self, branch: str) -> Base:
        """The stored one, or else the one it was made from, or else a guess.

        The default branch is its own base.
        """
        if stored := self.stored_base(branch):
            return self._base(stored)
        default, local = self.refs.base, self.refs.local
        if branch and branch == default:
            return self._base(branch)
        log = output(self.root, "reflog", "--format=%gs", f"refs/heads/{branch}", "--")
        origin = "".join(log.splitlines()[-1:]).removeprefix("branch: Created from ")
        if (origin := origin.removeprefix("refs/heads/")) in local and origin != branch:
            return self._base(origin)
        others = [self._base(name) for name in (current(self.root), default) if name != branch]
        nearest = min(
            (base for base in others if base.tips),
            key=lambda base: len(commits(self.root, local.get(branch, "HEAD"), base.tips)),
            default=self._base(branch),
        )
        return nearest._replace(guessed=True)

    def _base(self, name: str) -> Base:
        merge = self.noted(name, "merge").removeprefix("refs/heads/")
        upstream = f"{self.noted(name, 'remote')}/{merge}" if merge == name else f"origin/{name}"
        tips = self.refs.local.get(name), self.refs.remote.get(upstream)
        return Base(name, tuple(dict.fromkeys(filter(None, tips))))


def tip(root: str | Path, branch: str) -> str:
    return output(root, "show-ref", "--hash", "--verify", f"refs/heads/{branch}").strip()


def current(root: str | Path) -> str:
    """Empty when detached."""
    return output(root, "symbolic-ref", "-q", "HEAD").strip().removeprefix("refs/heads/")


def checkouts(root: str | Path) -> dict[str, str]:
    """The folder of each branch that is checked out, the main checkout's first."""
    found, folder = {}, ""
    for line in output(root, "worktree", "list", "--porcelain").split("\n"):
        if line.startswith("worktree "):
            folder = line.removeprefix("worktree ")
        elif line.startswith("branch refs/heads/") and Path(folder).is_dir():
            found[line.removeprefix("branch refs/heads/")] = folder
    return found


def commits(root: str | Path, commit: str, others: tuple[str, ...]) -> list[str]:
    """Those up to the commit that none of the others has, newest first."""
    return output(root, "rev-list", "--topo-order", commit, "--not", *others, "--").split()


def is_ancestor(root: str | Path, older: str, newer: str) -> bool:
    return run(root, "merge-base", "--is-ancestor", older, newer).ok


def committed_at(checkout: str | Path) -> int:
    """When its last commit was made, or 0."""
    return int(output(checkout, "show", "-s", "--no-show-signature", "--format=%ct") or 0) * 1000
