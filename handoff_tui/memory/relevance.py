"""Which standing decisions bear on a prompt, or look like a new decision."""

import re
from collections.abc import Set

from handoff_tui.graph import reads
from handoff_tui.graph.store import Store
from handoff_tui.records import Record


class Relevance:
    """Called on the hub's lane, in the path of every prompt."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def bearing_on(self, prompt: str, files: Set[str]) -> list[Record]:
        """Standing decisions worth telling, the best first. `files` are the session's own."""
        return self._sharing(prompt, 1)

    def resembling(self, decision: Record) -> list[Record]:
        """Other standing decisions that this one may be meant to replace."""
        return [d for d in self._sharing(decision.text, 3) if d.id != decision.id]

    def _sharing(self, text: str, least: int) -> list[Record]:
        words = _words(text)
        standing = [d for d in reads.latest(self.store, "decision", 200) if not d.closed]
        shared = {d.id: len(words & _words(f"{d.text} {d.topic}")) for d in standing}
        ranked = sorted(standing, key=lambda d: -shared[d.id])
        return [d for d in ranked if shared[d.id] >= least][:6]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{5,}", text[:4000].lower()))
