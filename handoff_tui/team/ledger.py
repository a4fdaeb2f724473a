"""How far the exchange has got. It is kept in the graph, so a killed hub goes on from there."""

import os
from dataclasses import asdict, dataclass, field, fields, replace

from handoff_tui import __version__
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane


@dataclass(frozen=True)
class Entries:
    machine: str = ""
    round: int = 0
    """See `graph/team_records.py`."""
    read: int = 0
    """The place in the team's log up to which it has been applied."""
    stamp: str = ""
    sent: int = 0
    """The `seq` here up to which records have been sent."""
    refill: int = 0
    """Up to this `seq`, teammates' records are sent too: the server may have lost them."""
    passages: int = 0
    """The number up to which passages have been sent."""
    passage_refill: int = 0
    skipped: int = 0
    version: str = ""
    """Of the release that skipped them. A newer one reads the log again."""
    members: list[str] = field(default_factory=list)
    """Each is the round in which the server had it, a space, and a `Member` as JSON."""
    graph: str = ""
    person: str = ""
    """Empty once it has left."""
    share: str = ""
    letter: str = ""
    site: str = ""
    """Of the state folder that `machine` stands for."""
    remotes: list[str] = field(default_factory=list)


class Ledger:
    def __init__(self, store: Store, lane: Lane) -> None:
        self._store, self._lane = store, lane
        stored = {f.name: store.meta.get(f"team_{f.name}") for f in fields(Entries)}
        self.now = Entries(**{name: value for name, value in stored.items() if value is not None})

    def note(self, **entries: object) -> None:
        changed = {k: v for k, v in entries.items() if v != asdict(self.now)[k]}
        if changed:
            self._lane(self._store.set_meta, **{f"team_{k}": v for k, v in changed.items()})
            self.now = replace(self.now, **changed)  # type: ignore[arg-type]

    def begin_round(self, **entries: object) -> None:
        fresh = {
            "machine": self.now.machine or os.urandom(8).hex(),
            "round": self.now.round + 1,
            "refill": self._store.seq,
            "passage_refill": self._store.last_number("passage"),
            "version": __version__,
        }
        self.note(
            **fresh | {"read": 0, "stamp": "", "sent": 0, "passages": 0, "skipped": 0} | entries
        )

    def settle_at(self, site: str) -> None:
        """A copy of the state folder is another machine, or both would issue the same refs."""
        if self.now.machine and self.now.site not in ("", site):
            self.begin_round(machine=os.urandom(8).hex(), letter="", site=site)
        elif self.now.machine:
            self.note(site=site)
