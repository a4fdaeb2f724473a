"""Insights as callers ask for them. Those that are slow to work out are kept for a while."""

import threading
import time
from collections.abc import Sequence

from handoff_tui.errors import HandoffError
from handoff_tui.graph import entities, insight_reads, search_reads
from handoff_tui.graph.store import Role, Store
from handoff_tui.knowledge.insights import entangled, leaned_on, revisited, themes
from handoff_tui.knowledge.insights_connection import connection
from handoff_tui.knowledge.insights_waiting import waited_on
from handoff_tui.project import Project
from handoff_tui.protocol.shapes import Insight
from handoff_tui.text import one_line

_NOTHING = "Nothing stands out yet. Insights come from shared files, needs and decisions."
_SLOW_SECONDS = 1.0
_REST = 10  # times as long as it took, so that an open screen cannot keep the hub busy


class InsightFinder:
    def __init__(self, store: Store, project: Project) -> None:
        self._store, self._project = store, project
        self._lock = threading.Lock()
        self._kept: list[Insight] = []
        self._until = 0.0

    def reload(self) -> None:
        self._until = 0.0

    def standing_out(self) -> tuple[list[Insight], str]:
        """With a note on what they cover."""
        store, recent = self._store, insight_reads.RECENT
        with self._lock:
            needs = list(insight_reads.closed_needs(store))
            if (started := time.monotonic()) > self._until:
                edits = list(insight_reads.edits(store))
                self._kept = [
                    *entangled(store, edits),
                    *revisited(store, edits),
                    *leaned_on(store, edits, needs),
                    *themes(store, edits),
                ]
                took = time.monotonic() - started
                is_slow = store.seq > recent // 10 and took > _SLOW_SECONDS
                self._until = started + _REST * took if is_slow else 0.0
            found = [*waited_on(store, needs), *self._kept]
        part = f"From the latest {recent:,} records." if store.seq > recent else ""
        return found, part if found else _NOTHING

    def between(self, names: Sequence[str], roles: Sequence[Role | None], folder: str) -> Insight:
        """`roles` has, for each name, the role that is so called."""
        if len(names) != 2:
            raise HandoffError("Name two things, or none.")
        ends = (self._nodes(name, role, folder) for name, role in zip(names, roles, strict=True))
        return connection(self._store, list(names), *ends)

    def _nodes(self, typed: str, role: Role | None, folder: str) -> set[int]:
        """A role, else a ref, else a file and the entity of that name."""
        store, name = self._store, typed.replace("\0", "").strip()[:1_000]
        if role:
            return insight_reads.node_ids(store, "Role", [role.id])
        if name and (record := insight_reads.node_ids(store, "Record", [name.lower()])):
            return record
        path = self._project.relative(name, folder) if name else ""
        paths = search_reads.paths_like(store, path)[:200] if path else []
        named = entities.find(store, [name, *paths]).values()
        nodes = insight_reads.node_ids(store, "File", paths)
        if nodes := nodes | insight_reads.node_ids(
            store, "Entity", [entity.id for entity in named]
        ):
            return nodes
        raise HandoffError(
            f"There is no role, ref, file or entity {one_line(name, 80)!r}. "
            "`handoff status`, `log` and `knowledge` list them."
        )
