"""The role that others wait on."""

from collections import Counter
from typing import Any

from handoff_tui.events import now
from handoff_tui.graph import reads
from handoff_tui.graph.store import Store
from handoff_tui.knowledge.insights import listed
from handoff_tui.protocol.shapes import Insight
from handoff_tui.records import Need
from handoff_tui.text import age, count, one_line

_EVIDENCE = 5


def waited_on(store: Store, met: list[list[Any]]) -> list[Insight]:
    """From the open needs; with none, from those that were met."""
    import networkx  # a fifth of a second, which the hub's start must not pay

    if not (needs := reads.open_needs(store)):
        return _in_the_past(store, met)
    waits = networkx.DiGraph([(need.role, need.to) for need in needs])
    behind = {role: networkx.ancestors(waits, role) - {role} for role in waits}
    role = min(waits, key=lambda each: (-len(behind[each]), -waits.in_degree(each), each))
    direct = sorted(waits.predecessors(role))
    through = sorted(behind[role] - set(direct))
    text = f"{listed(direct)} {'waits' if len(direct) == 1 else 'wait'} on {role}"
    text += f", which also holds up {listed(through)}." if through else "."
    found = [_insight(text, [role], [n for n in needs if n.to in {role, *behind[role]}])]

    between = networkx.betweenness_centrality(waits)
    middle = min(waits, key=lambda each: (-between[each], each))
    circles = [group for group in networkx.strongly_connected_components(waits) if len(group) > 1]
    if between[middle] and not any(middle in circle for circle in circles):
        text = f"{middle} is in the middle: it is waited on, and itself waits on "
        text += f"{listed(sorted(waits.successors(middle)))}."
        found.append(_insight(text, [middle], [n for n in needs if middle in (n.role, n.to)]))
    for circle in sorted(map(sorted, circles)):
        text = f"{listed(circle)} wait on each other, so one of them must go first."
        found.append(_insight(text, circle, [n for n in needs if {n.role, n.to} <= set(circle)]))
    return found


def _insight(text: str, roles: list[str], needs: list[Need]) -> Insight:
    shown = needs[:_EVIDENCE]
    evidence = [
        f"{n.ref}, open for {age(now() - n.at)}: {n.role} needs from {n.to}: "
        f"{one_line(n.text, 120)}"
        for n in shown
    ]
    return Insight("waited_on", text, evidence, roles, [need.ref for need in shown])


def _in_the_past(store: Store, met: list[list[Any]]) -> list[Insight]:
    if not met:
        return []
    owner, number = Counter(need[2] for need in met).most_common(1)[0]
    name, own = store.name_of(owner), [need for need in met if need[2] == owner][-_EVIDENCE:]
    text = f"No need is open. {name} was waited on most, for {count(number, 'need')}."
    evidence = [f"{ref}: {store.name_of(by)} waited {age(time)}" for ref, by, _, time, *_ in own]
    return [Insight("waited_on", text, evidence, [name], [need[0] for need in own])]
