"""Adding an export to a graph. An empty one ends up the same; in any other, refs may move up."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from handoff_tui import refs
from handoff_tui.archive.scrubbing import Scrubber
from handoff_tui.events import derive_id
from handoff_tui.graph import export_lines, team_records
from handoff_tui.graph.export_lines import KEYS, RECORD_LABELS, Line
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.notes.sayings import passage_id
from handoff_tui.recall import packing
from handoff_tui.sessions import roles

_AT_ONCE = 100
CARRIED = ("digest_seq", "wakes_paused", "knowledge_links")
"""The keys of `Meta` that an export takes along."""
_ROLE_IDS = ("author", "recipient", "role")


class Restorer:
    def __init__(self, store: Store, lane: Lane, scrubber: Scrubber, *, revive: bool) -> None:
        self.store, self._lane, self._revive = store, lane, revive
        self.into_empty = not store.seq
        self.added: Counter[str] = Counter()
        self.known = 0
        self.forgotten = 0
        self._scrubber = scrubber
        self._role_ids: dict[str, str] = {}
        self._new_ids = _ids_to_revive(store) if revive else {}
        self._passages_before = store.last_number("passage")

    def run(self, lines: Iterable[Line]) -> Iterator[int]:
        """Yields the size of each batch; stopping there loses nothing, and a rerun goes on."""
        stream = iter(lines)
        while batch := list(islice(stream, _AT_ONCE)):
            nodes = [node for line in batch if "node" in line for node in self._prepared(line)]
            if nodes:
                self._lane(self._add_nodes, nodes)
            rewired = (self._rewired(line) for line in batch if "edge" in line)
            edges = sorted(filter(self._scrubber.keeps, rewired), key=_shape)
            for shape, group in groupby(edges, _shape):
                self._lane(export_lines.add_edges, self.store, *shape, list(group))
            yield len(batch)

    def carry_over(self, header: Line) -> None:
        if self.into_empty and isinstance(meta := header.get("meta"), dict):
            carried = {key: meta[key] for key in CARRIED if isinstance(meta.get(key), int)}
            self._lane(self.store.set_meta, **carried)
        elif not self.into_empty:  # the export may have brought facts or merged names
            self._lane(self.store.set_meta, knowledge_links=True)

    def _prepared(self, line: Line) -> Iterator[tuple[str, Line]]:
        label, row = line["node"], self._renamed(line["properties"])
        if label == "Forgotten":
            yield label, dict(line["properties"])
            return
        if row.get("id") != line["properties"].get("id"):
            row.pop("team", None)  # a teammate's own must not return to them
        row = self._scrubber.redacted(label, row)
        same = roles.find(self.store, row["name"]) if label == "Role" else None
        if same and same.person == row.get("person", ""):
            self._role_ids[row["id"]], row["id"] = same.id, same.id
        if label == "Session" and row.get("state") != "ended":  # its process is not ours to watch
            row |= {"state": "ended", "ended_at": row.get("last_at", 0), "in_turn": False}
        if label in RECORD_LABELS and not self.into_empty:
            row["imported"] = True  # so that it is not news to the sessions here
        if label == "Passage" and (ref := refs.parse(row["ref"])):
            # They come in any order, so all move up alike.
            row |= packing.restored(row, self._passages_before + ref.number)
            if row["text"] != line["properties"]["text"]:
                # Or it would be cut from its record again, as a second one that is not retracted.
                yield "Forgotten", {"id": passage_id(row["session"], row["text"])}
        yield label, row

    def _add_nodes(self, nodes: list[tuple[str, Line]]) -> None:
        store, fresh = self.store, self._not_there(nodes)
        counters = {"seq": store.seq}
        for label, row in fresh:
            row |= {k: self._role_ids[row[k]] for k in _ROLE_IDS if row.get(k) in self._role_ids}
            if label in RECORD_LABELS:
                ref = refs.parse(row["ref"])
                assert ref, "the export was checked"
                counter = f"last_{ref.kind}"
                last = counters.get(counter, int(store.meta.get(counter, 0)))
                was = refs.parse(str(row.get("serial", ""))) if ref.machine else ref
                counters[counter] = max(last + 1, was.number if was else 0)
                counters["seq"] = row["seq"] = max(counters["seq"] + 1, row["seq"])
                # A team's ref is the same everywhere.
                row["serial" if ref.machine else "ref"] = str(refs.Ref(ref.kind, counters[counter]))
            elif label == "Passage":
                last = counters.get("last_passage", store.last_number("passage"))
                counters["last_passage"] = max(last, row["number"])
            self.added[label.lower()] += 1
        try:
            for label in dict.fromkeys(label for label, _ in fresh):
                export_lines.add_nodes(
                    store, label, [row for each, row in fresh if each == label], counters
                )
        finally:
            store.meta |= counters

    def _not_there(self, nodes: list[tuple[str, Line]]) -> list[tuple[str, Line]]:
        forgettable = (*RECORD_LABELS, "Briefing", "Passage")
        ids = [row["id"] for label, row in nodes if label in forgettable]
        if self._revive:
            export_lines.unmark_forgotten(self.store, ids)
        gone = export_lines.present(self.store, "Forgotten", ids)
        there = {
            label: export_lines.present(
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
            return [label, (self._role_ids if label == "Role" else self._new_ids).get(key, key)]

        ends = {"from": end(*line["from"]), "to": end(*line["to"])}
        return line | ends | {"properties": self._renamed(line["properties"])}

    def _renamed(self, properties: Line) -> Line:
        def new(value: Any) -> Any:
            return [*map(new, value)] if isinstance(value, list) else ids.get(value, value)

        ids = self._new_ids
        return {name: new(value) for name, value in properties.items()} if ids else dict(properties)


def _ids_to_revive(store: Store) -> dict[str, str]:
    """A team refuses a forgotten id for good, so such a record returns under a new one."""
    gone, new_ids = team_records.forgotten(store), {}
    for key in gone:
        new_ids[key] = key
        while new_ids[key] in gone:
            new_ids[key] = derive_id("revived", new_ids[key])
    return new_ids


def _shape(line: Line) -> tuple[Any, Any, Any]:
    return line["edge"], line["from"][0], line["to"][0]
