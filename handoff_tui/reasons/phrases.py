"""What a change does to code, whatever its layout: the runs of three tokens that come and go.

Reindenting, wrapping or moving code within a file changes none, so a reformat hides no reason.
"""

import re
from collections import Counter
from typing import NamedTuple

from handoff_tui.history import hunks

_TOKEN = re.compile(r"\w+|[^\w\s,;]")

Phrase = int


class Difference(NamedTuple):
    added: frozenset[Phrase]
    removed: frozenset[Phrase]
    touched: frozenset[Phrase]
    """All that the changed lines had."""
    words: frozenset[str]
    """The tokens of which there are fewer afterwards."""


def phrases_in(code: str) -> Counter[Phrase]:
    tokens = _TOKEN.findall(code)
    return Counter(map(hash, zip(tokens, tokens[1:], tokens[2:], strict=False)))


def difference(patch: str) -> Difference:
    before: Counter[Phrase] = Counter()
    after: Counter[Phrase] = Counter()
    words: Counter[str] = Counter()
    touched: set[Phrase] = set()
    for hunk in hunks.parse(patch):
        for block in hunk.blocks:
            touched.update(phrases_in("\n".join(hunk.old[block.old.start : block.old.stop])))
        old, new = "\n".join(hunk.old), "\n".join(hunk.new)
        before.update(phrases_in(old))
        after.update(phrases_in(new))
        words.update(_TOKEN.findall(old))
        words.subtract(_TOKEN.findall(new))
    added, removed = frozenset(after - before), frozenset(before - after)
    return Difference(added, removed, frozenset(touched), frozenset(+words))
