"""Where a checkout stands, read without starting git."""

import os

from handoff_tui import locate


def branch_of(checkout: locate.Checkout) -> str:
    """Empty when detached."""
    head = _head(checkout)
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def commit_of(checkout: locate.Checkout) -> str:
    """Read without starting git."""
    head = _head(checkout)
    if not head.startswith("ref: "):
        return head
    ref, common = head.removeprefix("ref: "), locate.common_dir(checkout.git_dir)
    commit = locate.read(os.path.join(common, ref))
    if not commit:
        before, found, _ = (locate.read(f"{common}/packed-refs") + "\n").partition(f" {ref}\n")
        commit = before.rpartition("\n")[2] if found else ""
    return commit


def _head(checkout: locate.Checkout) -> str:
    return locate.read(os.path.join(checkout.git_dir, "HEAD")) if checkout.git_dir else ""
