"""Adding an export to a graph. An empty one ends up the same; in any other, refs may move up."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from handoff_tui.capture.redact import redact
from handoff_tui.coordination import roles
from handoff_tui.graph import archive
from handoff_tui.graph.archive import KEYS, RECORD_LABELS, Line
from handoff_tui.hub.core import Hub
from handoff_tui.records import REF_LETTERS

_AT_ONCE = 100
_LETTERS = {kind.title(): letter for kind, letter in REF_LETTERS.items()}
_FREE_TEXT = ("text", "outcome", "patch", "reason", "resolution", "closed_why", "doing", "detail")
_ROLE_IDS = ("author", "recipient", "role")


class Restorer:
    def __init__(self, hub: Hub, *, revive: bool) -> None:
        self.hub, self.store, self._revive = hub, hub.store, revive
        self.into_empty = not hub.store.seq
        self.added: Counter[str] = Counter()
        self.known = 0
        self.forgotten = 0
        self._role_ids: dict[str, str] = {}

    def run(self, lines: Iterable[Line]) -> Iterator[int]:
        """Yields the size of each batch; stopping there loses nothing, and a rerun goes on."""
        stream = iter(lines)
        while batch := list(islice(stream, _AT_ONCE)):
            nodes = [self._prepared(line) for line in batch if "node" in line]
            if nodes:
                self.hub.on_lane(self._add_nodes, nodes)
            edges = sorted((self._rewired(line) for line in batch if "edge" in line), key=_shape)
            for shape, group in groupby(edges, _shape):
                self.hub.on_lane(archive.add_edges, self.store, *shape, list(group))
            yield len(batch)

    def _prepared(self, line: Line) -> tuple[str, Line]:
        label, row = line["node"], dict(line["properties"])
        row |= {name: redact(row[name]) for name in _FREE_TEXT if isinstance(row.get(name), str)}
        if label == "Role" and (same := roles.find(self.store, row["name"])):
            self._role_ids[row["id"]], row["id"] = same.id, same.id
        if label == "Session" and row.get("state") != "ended":  # its process is not ours to watch
            row |= {"state": "ended", "ended_at": row.get("last_at", 0), "in_turn": False}
        if label in RECORD_LABELS and not self.into_empty:
            row["imported"] = True  # so that it is not news to the sessions here
        return label, row

    def _add_nodes(self, nodes: list[tuple[str, Line]]) -> None:
        store, fresh = self.store, self._not_there(nodes)
        counters = {"seq": store.seq}
        for label, row in fresh:
            row |= {k: self._role_ids[row[k]] for k in _ROLE_IDS if row.get(k) in self._role_ids}
            if label in RECORD_LABELS:
                counter = f"last_{label.lower()}"
                last = counters.get(counter, int(store.meta.get(counter, 0)))
                counters[counter] = max(last + 1, int(row["ref"][1:]))
                counters["seq"] = row["seq"] = max(counters["seq"] + 1, row["seq"])
                row["ref"] = f"{_LETTERS[label]}{counters[counter]}"
            self.added[label.lower()] += 1
        try:
            for label in dict.fromkeys(label for label, _ in fresh):
                archive.add_nodes(
                    store, label, [row for each, row in fresh if each == label], counters
                )
        finally:
            store.meta |= counters

    def _not_there(self, nodes: list[tuple[str, Line]]) -> list[tuple[str, Line]]:
        ids = [row["id"] for label, row in nodes if label in (*RECORD_LABELS, "Briefing")]
        if self._revive:
            archive.unmark_forgotten(self.store, ids)
        gone = archive.present(self.store, "Forgotten", ids)
        there = {
            label: archive.present(
                self.store, label, [r[KEYS[label]] for e, r in nodes if e == label]
            )
            for label in {label for label, _ in nodes}
        }
        fresh = []
        for label, row in nodes:
            if row[KEYS[label]] in there[label]:
                self.known += label in RECORD_LABELS
            elif row.get("id") not in gone:
                there[label].add(row[KEYS[label]])
                fresh.append((label, row))
            elif label in RECORD_LABELS:
                self.forgotten += 1
        return fresh

    def _rewired(self, line: Line) -> Line:
        def end(label: str, key: str) -> list[str]:
            return [label, self._role_ids.get(key, key) if label == "Role" else key]

        return line | {"from": end(*line["from"]), "to": end(*line["to"])}


def _shape(line: Line) -> tuple[Any, Any, Any]:
    return line["edge"], line["from"][0], line["to"][0]
