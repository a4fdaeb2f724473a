"""Where a checkout stands, read without starting git wherever that can be done."""

import os
from functools import lru_cache

from handoff_tui import locate
from handoff_tui.git import refs
from handoff_tui.git.running import output

_BRANCH = "refs/heads/"
_REFTABLE_STUB = "ref: refs/heads/.invalid"
_UNDER_WAY = ("rebase-merge/head-name", "rebase-apply/head-name")


def branch_of(checkout: locate.Checkout) -> str:
    """Empty when detached. A rebase or bisection detaches HEAD, but stays on its branch."""
    if not checkout.git_dir:
        return ""
    head = _head(checkout)
    if head == _REFTABLE_STUB:
        head = "ref: " + _ask(checkout, "symbolic-ref", "-q", "HEAD")
    if head.startswith(f"ref: {_BRANCH}"):
        return head.removeprefix(f"ref: {_BRANCH}")
    for name in _UNDER_WAY:
        if (ref := locate.read(os.path.join(checkout.git_dir, name))).startswith(_BRANCH):
            return ref.removeprefix(_BRANCH)
    start = locate.read(os.path.join(checkout.git_dir, "BISECT_START"))
    return "" if len(start) in (40, 64) and start.isalnum() else start


def commit_of(checkout: locate.Checkout) -> str:
    head = _head(checkout)
    if head == _REFTABLE_STUB:
        return _ask(checkout, "rev-parse", "-q", "--verify", "HEAD")
    if not head.startswith("ref: "):
        return head
    ref, common = head.removeprefix("ref: "), locate.common_dir(checkout.git_dir)
    commit = locate.read(os.path.join(common, ref))
    if not commit:
        before, found, _ = (locate.read(f"{common}/packed-refs") + "\n").partition(f" {ref}\n")
        commit = before.rpartition("\n")[2] if found else ""
    return commit


def is_main_checkout(root: str) -> bool:
    """As against a linked worktree."""
    checkout = locate.find_repository(root)
    return checkout is not None and not os.path.exists(f"{checkout.git_dir}/commondir")


def _head(checkout: locate.Checkout) -> str:
    return locate.read(os.path.join(checkout.git_dir, "HEAD")) if checkout.git_dir else ""


def _ask(checkout: locate.Checkout, *arguments: str) -> str:
    """Only git can read a reftable, so its answer is kept until the tables change."""
    folders = (checkout.git_dir, locate.common_dir(checkout.git_dir))
    stamp = refs.stamp(f"{folder}/reftable/tables.list" for folder in folders)
    return _answer(checkout.root, arguments, stamp)


@lru_cache(maxsize=128)
def _answer(root: str, arguments: tuple[str, ...], stamp: int) -> str:
    return output(root, *arguments).strip()
