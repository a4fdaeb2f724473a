"""Whether the code has the identifiers that notes name."""

from collections.abc import Collection, Iterable

from handoff_tui.git.running import run

_SECONDS = 20


def present(roots: Iterable[str], names: Collection[str]) -> set[str]:
    """In any of the checkouts. Where git cannot say, all count as present."""
    found: set[str] = set()
    for root in roots:
        if missing := "\n".join(sorted(set(names) - found)):
            options = ("--no-color", "--no-line-number", "--no-column", "--untracked", "-IFwoh")
            done = run(root, "grep", *options, "-f", "-", stdin=missing, seconds=_SECONDS)
            found |= set(names) if done.errors else set(done.output.split())
    return found
