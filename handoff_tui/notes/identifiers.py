"""The identifiers that a note names, and whether the code has them."""

import re
from collections.abc import Collection, Iterable

from handoff_tui.git.running import run

_MOST = 6
_SECONDS = 20
_IDENTIFIER = re.compile(
    r"\b(?:[A-Za-z][a-z\d]+[A-Z]\w+|[A-Za-z][A-Za-z\d]*_\w*[A-Za-z\d])\b", re.ASCII
)


def named_in(text: str) -> list[str]:
    return list(dict.fromkeys(_IDENTIFIER.findall(text)))[:_MOST]


def present(roots: Iterable[str], names: Collection[str]) -> set[str]:
    """In any of the checkouts. Where git cannot say, all count as present."""
    found: set[str] = set()
    for root in roots:
        if missing := "\n".join(sorted(set(names) - found)):
            options = ("--no-color", "--no-line-number", "--no-column", "--untracked", "-IFwoh")
            done = run(root, "grep", *options, "-f", "-", stdin=missing, seconds=_SECONDS)
            found |= set(names) if done.errors else set(done.output.split())
    return found
