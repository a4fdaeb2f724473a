"""What a branch's reviewer should know: what was done, decided, dropped and left open."""

from dataclasses import dataclass

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.git import commits as git
from handoff_tui.git import positions, refs, status
from handoff_tui.git.bases import Branches, tip
from handoff_tui.git.commits import Commit
from handoff_tui.git.head import branch_of, commit_of
from handoff_tui.graph import branches, commits, reads, renames
from handoff_tui.history import dropping
from handoff_tui.history.branching import Branching, piece_of
from handoff_tui.history.containing import SHELL_SLACK
from handoff_tui.records import Decision, Need
from handoff_tui.tasks import asked
from handoff_tui.tasks.asked import Outcome
from handoff_tui.text import one_line

_MOST_COMMITS = 1_000


@dataclass(frozen=True)
class Story:
    branch: str
    base: str
    commits: list[Commit]
    """Oldest first, as is all else here."""
    paths: list[str]
    outcomes: list[Outcome]
    decisions: list[Decision]
    dropped: list[tuple[Decision, Decision | None]]
    """Closed decisions, with what replaced them."""
    undone: list[Outcome]
    needs: list[Need]
    tied: set[str]
    """The commits that recorded edits explain."""
    uncommitted: int
    """How many of the requests have changes that no commit holds yet."""
    folders: list[str]
    """Where the work was done, which is no business of a reader's."""


def gather(
    branching: Branching, checkout: locate.Checkout | None, branch: str | None, base: str
) -> Story:
    """Of the branch, or else of the checkout's own."""
    if not checkout or not checkout.git_dir:
        raise HandoffError("This project is not a git repository, so it has no branch to describe.")
    store, root = branching.store, checkout.root
    branch, head = (
        (branch, tip(root, branch)) if branch else (branch_of(checkout), commit_of(checkout))
    )
    base, bases = _base(root, base, branch, head)
    own = git.listed(root, [head, *(f"^{sha}" for sha in bases)], f"-n{_MOST_COMMITS}")[::-1]
    held = commits.contained_in(store, [commit.sha for commit in own])
    names = [branch, *refs.former_names(root, branch)] if branch else []
    made_here = [r for name in names for r in branches.made_on(store, name) if not r.dropped_at]
    since = min((record.at for record in (*held, *made_here)), default=0)
    in_base = set(git.reachable(root, bases, since - SHELL_SLACK)) if since else set()
    # The name may have been used before, or the branch merged once and carried on.
    pieces = {piece_of(record).request: piece_of(record) for record in made_here}
    committed: dict[str, set[str]] = {}
    for edit in held:
        committed.setdefault(edit.request, set()).add(edit.path)
    unmerged = {
        key
        for key, p in pieces.items()
        if key in committed or in_base.isdisjoint(branching.holders(p))
    }
    made_here = [record for record in made_here if piece_of(record).request in unmerged]
    if not own and not made_here:
        raise HandoffError(
            f"{branch or 'HEAD'} has nothing that {base} lacks: its work has landed, or not begun. "
            "For another branch or base: handoff pr [--role ROLE] BASE"
        )
    loose = {e.request for e in made_here if e.kind == "edit" and e.request not in committed}
    loose = {key for key in loose if key in pieces and branches.patches_of(store, pieces[key])}
    pending = {key for key in loose if _is_applied(branching, root, pieces[key])}
    differing = git.differing(root, git.fork_point(root, head, bases[0]), head)
    undone = loose - pending
    undone |= {
        key for key, paths in committed.items() if _came_to_nothing(branching, paths, differing)
    }
    edits = [e for e in (*held, *made_here) if e.kind == "edit" and not e.path.startswith("/")]
    # A session often decides on the base, and only then makes the branch.
    began_there = committed.keys() - branches.requests_with_edits(store, committed, base)
    ours = {"", *(edit.branch for edit in held)}
    led = [
        record
        for record in branches.led_to(store, committed)
        if record.branch in ours or (record.branch == base and record.request in began_there)
    ]
    said = sorted({r.id: r for r in (*led, *made_here)}.values(), key=lambda r: (r.at, r.seq))
    decisions = [record for record in said if record.kind == "decision"]
    decided, standing_work = {d.request for d in decisions}, (committed.keys() | pending) - undone
    kept = asked.behind(store, (e for e in edits if e.request in standing_work), decided)
    tried = asked.behind(store, (edit for edit in edits if edit.request in undone), decided)
    dirty = status.dirty(root) if pending else {}
    return Story(
        branch,
        base,
        [commit for commit in own if len(commit.parents) < 2],
        sorted(differing | {edit.path for edit in edits if edit.request in pending}),
        kept,
        [decision for decision in decisions if not (decision.closed or decision.muted)],
        [(d, reads.successor(store, d)) for d in decisions if d.closed],
        tried,
        [record for record in said if record.kind == "need" and not record.closed],
        commits.holding(store, [edit.id for edit in held]),
        len({edit.request for edit in edits if edit.request in pending and edit.path in dirty}),
        sorted(
            {root, *branching.views, *(e.worktree for e in edits)} - {""}, key=len, reverse=True
        ),
    )


def _base(root: str, typed: str, branch: str, head: str) -> tuple[str, list[str]]:
    """Its name, and its tips here and on remotes: any of them may be the one that is ahead."""
    if not head:
        raise HandoffError(
            f"{branch or 'HEAD'} is gone or has no commit, so there is nothing to describe. "
            "`handoff why COMMIT` explains what has landed."
        )
    known = Branches(root)
    is_branch = typed in known.refs.local or known.refs.tips_of(typed)
    found = known.named(typed) if is_branch else known.base_of(branch)
    name, tips = found.name, list(found.tips)
    if typed and not is_branch:
        name, tips = typed, list(filter(None, [git.resolve(root, typed)]))
    elif tips and name != branch:
        tips += filter(None, [positions.of(known, branch, found, head).squashed])
    if not tips:
        cause = f"git knows no {one_line(typed, 80)!r}" if typed else "There is no main branch"
        raise HandoffError(
            f"{cause}. Name the branch that this one goes into: handoff pr BASE"
            + ". A role goes after --role." * bool(typed)
        )
    if name == branch and len(tips) == 1:
        raise HandoffError(
            f"You are on {name}, the base itself. "
            "Switch to the branch to describe, or name its base: handoff pr BASE"
        )
    return name, tips[1:] if name == branch else tips


def _is_applied(branching: Branching, root: str, piece: branches.Piece) -> bool:
    return dropping.is_in_checkout(
        branching.store, root, branches.patches_of(branching.store, piece)
    )


def _came_to_nothing(branching: Branching, paths: set[str], differing: set[str]) -> bool:
    """None of a request's files differs from the base in the end, as after a revert."""
    later = (name for path in paths for name in renames.later(branching.store, path))
    return differing.isdisjoint(paths) and differing.isdisjoint(later)
