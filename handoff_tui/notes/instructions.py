"""Whether a client's own instruction file has a rule already, so that it need not be told."""

import contextlib
import os
import re
from functools import lru_cache
from pathlib import Path

from handoff_tui.clients.interface import Client
from handoff_tui.prose.terms import terms
from handoff_tui.records import Decision

_LONGEST = 200_000
_SHARE = 0.7
_ITEM = re.compile(r"\n\s*\n|\n\s*(?:[-*#]|\d+\.)")
_INCLUDED = re.compile(r"(?m)^@([\w./-]+\.md)\s*$")


def is_written_down(rule: Decision, root: str, client: Client) -> bool:
    """One paragraph or item has nearly all the words of the rule, or of its quote."""
    found = [item for name in client.setup.instruction_files for item in _items(Path(root, name))]
    worded = (set(terms(text)) for text in (rule.text, rule.quote))
    return any(
        len(words & item) >= max(_SHARE * len(words), 2) for words in worded for item in found
    )


def _items(file: Path) -> tuple[frozenset[str], ...]:
    with contextlib.suppress(OSError):
        own, included = _read(file, os.stat(file).st_mtime_ns)
        others = (other for name in included if (other := file.parent / name).is_file())
        return own + tuple(
            i for other in others for i in _read(other, os.stat(other).st_mtime_ns)[0]
        )
    return ()


@lru_cache(maxsize=32)
def _read(file: Path, changed_at: int) -> tuple[tuple[frozenset[str], ...], list[str]]:
    text = file.read_text(errors="replace")[:_LONGEST]
    return tuple(frozenset(terms(item)) for item in _ITEM.split(text)), _INCLUDED.findall(text)
