"""How two things connect: a shortest path, searched from both ends in short reads."""

from collections.abc import Set
from itertools import pairwise
from typing import Any

from handoff_tui.graph import insight_reads, reads
from handoff_tui.graph.store import Store
from handoff_tui.protocol.shapes import Insight
from handoff_tui.text import count, one_line

MOST_STEPS = 8
_MOST_READS = 60
_NODES_PER_READ = 50
_WORDS = {"TO": "was sent to", "FOR": "is for", "ABOUT": "is about", "AUTHORED": "wrote"}


def connection(store: Store, names: list[str], starts: Set[int], goals: Set[int]) -> Insight:
    one, other = (one_line(name, 80) for name in names)
    path, is_whole = shortest_path(store, starts, goals)
    if not path:
        reach = "" if is_whole else " in the part of the graph around them"
        text = f"No connection of up to {MOST_STEPS} steps joins {one} and {other}{reach}."
        return Insight("connection", text, [])
    if len(path) == 1:
        return Insight("connection", f"{one} and {other} are the same thing.", [])
    steps = [step for pair in pairwise(path) if (step := insight_reads.step(store, *pair))]
    refs = list(dict.fromkeys(end[1] for _, ends in steps for end in ends if end[1]))
    said = [
        f"{_name(store, start)} {_WORDS.get(edge, edge.lower().replace('_', ' '))} "
        f"{'a session' if edge == 'RAN' else _name(store, end)}"
        for edge, (start, end) in steps
    ]
    text = f"{one} and {other} connect in {count(len(steps), 'step')}: {'; '.join(said)}."
    evidence = [f"{r.ref} ({r.role}) {one_line(r.text, 160)}" for r in reads.by_refs(store, refs)]
    return Insight("connection", text, evidence, refs=refs)


def shortest_path(store: Store, starts: Set[int], goals: Set[int]) -> tuple[list[int], bool]:
    """The nodes on it, and whether no node was too well connected to be followed in full."""
    if common := starts & goals:
        return [min(common)], True
    parents: list[dict[int, int | None]] = [dict.fromkeys(starts), dict.fromkeys(goals)]
    fronts, is_whole = [sorted(starts), sorted(goals)], True
    for _ in range(MOST_STEPS):
        side = int(len(fronts[1]) < len(fronts[0]))
        front, fronts[side] = fronts[side], []
        most = _NODES_PER_READ * _MOST_READS // MOST_STEPS
        is_whole &= len(front) <= most
        for start in range(0, min(len(front), most), _NODES_PER_READ):
            pairs = insight_reads.neighbours(store, front[start : start + _NODES_PER_READ])
            is_whole &= len(pairs) < insight_reads.FAN_OUT
            for near, far in pairs:
                if far not in parents[side]:
                    parents[side][far] = near
                    fronts[side].append(far)
                    if far in parents[1 - side]:
                        return _back(parents[0], far)[::-1] + _back(parents[1], far)[1:], is_whole
    return [], is_whole


def _back(parents: dict[int, int | None], node: int) -> list[int]:
    path = [node]
    while (parent := parents[path[-1]]) is not None:
        path.append(parent)
    return path


def _name(store: Store, end: list[Any]) -> str:
    name, _, role = end
    return f"a session of {store.name_of(role)}" if role else one_line(name, 120)
