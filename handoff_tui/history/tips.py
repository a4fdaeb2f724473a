"""Remembering where branches stood, since git forgets a deleted one."""

from collections.abc import Container, Iterable, Mapping
from functools import partial

from handoff_tui.git import commits as git
from handoff_tui.git.refs import Refs
from handoff_tui.graph import branches
from handoff_tui.graph.branches import Kept
from handoff_tui.graph.store import Store
from handoff_tui.history.dropping import are_applied

_FILES_COMPARED = 20


def keep(
    store: Store,
    root: str,
    refs: Refs,
    recorded: Iterable[str],
    seen: Container[str],
    left: Mapping[str, str],
) -> dict[str, Kept]:
    """For the branches that have records. `seen` has those that a hook found a session on.

    `left` says where newly deleted ones were left: their last commits may never have been seen.
    """
    kept, fresh = branches.kept(store), {}
    for name in recorded:
        new = old = kept.get(name, Kept())
        tip = next(iter(refs.tips_of(name)), old.tip)
        last = left.get(name, "") if name in kept or name in seen else ""
        if last and (not tip or git.contains(root, last, tip)):
            tip = last
        if tip != old.tip:
            new = Kept(tip)
        if tip and not new.landed and name != refs.base and not branches.has_edits(store, name):
            new = _by_hand(root, new, refs.tips_of(refs.base))
        if new != old or (name in seen and name not in kept):
            fresh[name] = new
    if fresh:
        branches.keep(store, fresh)
    return kept | fresh


def _by_hand(root: str, branch: Kept, bases: list[str]) -> Kept:
    """Commits made by hand have no edits to be known by after a squash, so compare the files."""
    for base in bases:
        fork = git.fork_point(root, base, branch.tip)
        if fork == branch.tip:
            return branch._replace(landed=base if branch.was_ahead else "")
        changes = git.patches(root, fork, branch.tip)[:_FILES_COMPARED] if fork else []
        if are_applied(((f.path, f.patch) for f in changes), partial(git.text_at, root, base)):
            return Kept(branch.tip, base, was_ahead=True)
    return branch._replace(was_ahead=bool(bases))
