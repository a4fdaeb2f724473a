"""What a branch's reviewer should know: what was asked, decided, dropped and left open."""

from dataclasses import dataclass

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.git import commits as git
from handoff_tui.git import refs
from handoff_tui.git.commits import Commit
from handoff_tui.git.head import branch_of, commit_of
from handoff_tui.graph import branches, commits, reads, renames
from handoff_tui.history import dropping
from handoff_tui.history.containing import SHELL_SLACK
from handoff_tui.history.reasons import reason_for
from handoff_tui.history.standing import Standing, piece_of
from handoff_tui.records import Record
from handoff_tui.text import one_line

_MOST_COMMITS = 1_000


@dataclass(frozen=True)
class Story:
    branch: str
    base: str
    commits: list[Commit]
    """Oldest first, as is all else here."""
    asked: list[tuple[Record, list[str]]]
    """Each request, with the files that were changed for it."""
    decisions: list[Record]
    dropped: list[tuple[Record, Record | None]]
    """Closed decisions with what replaced them, and requests whose changes were undone."""
    needs: list[Record]
    tied: set[str]
    """The commits that recorded edits explain."""
    uncommitted: int
    """How many of the requests have changes that no commit holds yet."""


def gather(standing: Standing, checkout: locate.Checkout | None, base: str) -> Story:
    if not checkout or not checkout.git_dir:
        raise HandoffError("This project is not a git repository, so it has no branch to describe.")
    store, root = standing.store, checkout.root
    branch, head = branch_of(checkout), commit_of(checkout)
    base, bases = _base(root, base, branch, head)
    own = git.listed(root, [head, *(f"^{sha}" for sha in bases)], f"-n{_MOST_COMMITS}")[::-1]
    held = commits.contained_in(store, [commit.sha for commit in own])
    made_here = [r for r in branches.made_on(store, branch) if not r.dropped_at] if branch else []
    since = min((record.at for record in (*held, *made_here)), default=0)
    in_base = set(git.reachable(root, bases, since - SHELL_SLACK)) if since else set()
    # The name may have been used before, or the branch merged once and carried on.
    pieces = {piece_of(record).request: piece_of(record) for record in made_here}
    unmerged = {key for key, p in pieces.items() if in_base.isdisjoint(standing.holders(p))}
    made_here = [record for record in made_here if piece_of(record).request in unmerged]
    if not own and not made_here:
        raise HandoffError(
            f"{branch or 'HEAD'} has nothing that {base} lacks. "
            "Switch to the branch to describe, or name its base: handoff pr BASE"
        )
    committed = {edit.request for edit in held}
    loose = {e.request for e in made_here if e.kind == "edit" and e.request not in committed}
    loose = {key for key in loose if key in pieces and branches.patches_of(store, pieces[key])}
    pending = {key for key in loose if _is_applied(standing, root, pieces[key])}
    differing = git.differing(root, git.fork_point(root, head, bases[0]), head)
    undone = loose - pending
    undone |= {key for key in committed if _came_to_nothing(standing, held, key, differing)}
    edits = [e for e in (*held, *made_here) if e.kind == "edit" and not e.path.startswith("/")]
    asked = _requests(standing, [e for e in edits if e.request in (committed | pending) - undone])
    tried = _requests(standing, [edit for edit in edits if edit.request in undone])
    led = [r for r in branches.led_to(store, committed) if r.branch in ("", *_branches(held))]
    said = sorted({r.id: r for r in (*led, *made_here)}.values(), key=lambda r: (r.at, r.seq))
    decisions = [record for record in said if record.kind == "decision"]
    kept = {request.id for request, _ in asked}
    dropped = [(d, reads.successor(store, d)) for d in decisions if d.closed]
    dropped += [(request, None) for request, _ in tried if request.id not in kept]
    return Story(
        branch,
        base,
        [commit for commit in own if len(commit.parents) < 2],
        asked,
        [decision for decision in decisions if not decision.closed],
        sorted(dropped, key=lambda pair: pair[0].at),
        [record for record in said if record.kind == "need" and not record.closed],
        commits.holding(store, [edit.id for edit in held]),
        len(pending),
    )


def _base(root: str, typed: str, branch: str, head: str) -> tuple[str, list[str]]:
    """Its name, and its tips here and on remotes: any of them may be the one that is ahead."""
    found = refs.read(root)
    if found is None or not head:
        raise HandoffError(
            f"git has no commits to describe in {root}. `handoff doctor` checks git."
        )
    name = typed or found.base
    tips = found.tips_of(name) or list(filter(None, [git.resolve(root, name) if name else ""]))
    if not tips:
        cause = f"git knows no {one_line(typed, 80)!r}" if typed else "There is no main branch"
        raise HandoffError(f"{cause}. Name the branch that this one goes into: handoff pr BASE")
    if name == branch and len(tips) == 1:
        raise HandoffError(
            f"You are on {name}, the base itself. "
            "Switch to the branch to describe, or name its base: handoff pr BASE"
        )
    return name, tips[1:] if name == branch else tips


def _branches(edits: list[Record]) -> set[str]:
    return {edit.branch for edit in edits}


def _is_applied(standing: Standing, root: str, piece: branches.Piece) -> bool:
    return dropping.is_in_checkout(standing.store, root, branches.patches_of(standing.store, piece))


def _came_to_nothing(
    standing: Standing, held: list[Record], request: str, differing: set[str]
) -> bool:
    """None of its files differs from the base in the end, as after a revert."""
    paths = {edit.path for edit in held if edit.request == request}
    later = (name for path in paths for name in renames.later(standing.store, path))
    return differing.isdisjoint(paths) and differing.isdisjoint(later)


def _requests(standing: Standing, edits: list[Record]) -> list[tuple[Record, list[str]]]:
    behind = {e.request: e for e in edits}
    requests = {key: reason_for(standing.store, edit).request for key, edit in behind.items()}
    found: dict[str, tuple[Record, list[str]]] = {}
    for edit in sorted(edits, key=lambda edit: (edit.at, edit.seq)):
        if (request := requests[edit.request]) and request.text:
            paths = found.setdefault(request.id, (request, []))[1]
            paths += [edit.path] * (edit.path not in paths)
    return list(found.values())
