"""Which branch a branch is meant to go into."""

from pathlib import Path

from handoff_tui.git.running import output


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


def base_of(main_checkout: str | Path, branch: str) -> str:
    """The one it was made from, or else the nearer of the main checkout's and the default one.

    The default branch is its own base.
    """
    root, here = main_checkout, current(main_checkout)
    local = output(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    remote = output(root, "symbolic-ref", "-q", "refs/remotes/origin/HEAD").strip()
    usual = (remote.removeprefix("refs/remotes/origin/"), "main", "master", "trunk")
    default = next((name for name in usual if name in local), "")
    if branch == default:
        return branch
    log = output(root, "reflog", "--format=%gs", f"refs/heads/{branch}", "--").splitlines()
    origin = "".join(log[-1:]).removeprefix("branch: Created from ").removeprefix("refs/heads/")
    if origin in local and origin != branch:
        return origin
    others = [name for name in dict.fromkeys((here, default)) if name in local and name != branch]
    if not branch:
        return others[0] if others else ""
    return min(others, key=lambda name: ahead(root, name, branch), default=branch)


def ahead(root: str | Path, base: str, branch: str) -> int:
    """How many commits the branch has that the base lacks. With none, the checkout's own."""
    span = f"refs/heads/{base}..{f'refs/heads/{branch}' if branch else 'HEAD'}"
    return int(output(root, "rev-list", "--count", span, "--") or 0)


def fork_point(checkout: str | Path, base: str, commit: str = "HEAD") -> str:
    """What to compare the checkout with: where it left the base, or else its own last commit."""
    return (
        (base and output(checkout, "merge-base", f"refs/heads/{base}", commit))
        or output(checkout, "rev-parse", "-q", "--verify", commit)
        or output(checkout, "hash-object", "-t", "tree", "--stdin")
    ).strip()


def committed_at(checkout: str | Path) -> int:
    """When its last commit was made, or 0."""
    return int(output(checkout, "show", "-s", "--no-show-signature", "--format=%ct") or 0) * 1000
