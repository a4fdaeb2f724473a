"""What the shape of recent work says, in sentences with their evidence."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import Any

from handoff_tui.graph import analysis, insight_reads, reads
from handoff_tui.graph.store import Store
from handoff_tui.prose.headlines import headline
from handoff_tui.prose.terms import terms
from handoff_tui.protocol.shapes import Insight
from handoff_tui.recall.naming import is_noise
from handoff_tui.records import Record
from handoff_tui.text import count, one_line

_SHOWN = 3
_EVIDENCE = 5
_THINGS_PER_REQUEST = 8
_MOST_PAIRS = 10_000
_LEAST_TERMS = 2


def listed(names: Iterable[str], most: int = 6) -> str:
    shown = [one_line(name, 80) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _who(store: Store, names: list[str]) -> str:
    """A past session's made-up name says nothing, so those are counted."""
    made_up = {role.name for role in store.roles.values() if not role.named}
    past = [name for name in names if name in made_up and name.startswith("past-")]
    counted = "a past session" if len(past) == 1 else count(len(past), "past session")
    return listed([*(name for name in names if name not in past), *[counted] * bool(past)])


def _says_something(record: Record) -> bool:
    """Not a bare "yes, do that"."""
    return record.kind != "request" or len(terms(record.text[:400])) >= _LEAST_TERMS


def revisited(store: Store, edits: list[list[Any]]) -> list[Insight]:
    """The files that most past sessions came back to."""
    past = insight_reads.past_roles(store)
    editors: dict[str, list[str]] = defaultdict(list)
    for _, author, path, _ in edits:
        editors[path] += [author] * (author in past)
    paths = sorted(editors, key=lambda path: (-len(set(editors[path])), path))[:_EVIDENCE]
    if not (paths := [path for path in paths if len(set(editors[path])) > 2]):
        return []
    evidence = [
        f"{path}: {count(len(editors[path]), 'edit')} in {len(set(editors[path]))} sessions"
        for path in paths
    ]
    text = f"Past sessions kept coming back to {listed(paths[:_SHOWN])}."
    return [Insight("revisited", text, evidence, things=paths)]


def entangled(store: Store, edits: list[list[Any]]) -> list[Insight]:
    """Groups of roles joined, perhaps through others, by files that they both changed."""
    editors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    past = insight_reads.past_roles(store)  # they are over, and in nobody's way
    for _, author, path, _ in edits:
        if author not in past:
            editors[path][store.name_of(author)] += 1
    shared = {path: roles for path, roles in editors.items() if len(roles) > 1}
    pairs = [(("role", role), ("file", path)) for path, roles in shared.items() for role in roles]
    found = []
    for group in analysis.components(store.db, pairs):
        roles = sorted(name for kind, name in group if kind == "role")
        paths = [name for kind, name in group if kind == "file"]
        paths.sort(key=lambda path: (-len(shared[path]), -shared[path].total(), path))
        text = f"{listed(roles)} are entangled through {count(len(paths), 'shared file')}."
        evidence = [
            f"{path}: " + listed(f"{count(n, 'edit')} by {r}" for r, n in shared[path].items())
            for path in paths[:_EVIDENCE]
        ]
        found.append(Insight("entangled", text, evidence, roles, things=paths[:_EVIDENCE]))
    return sorted(found, key=lambda insight: (-len(insight.roles), insight.roles))[: 2 * _SHOWN]


def leaned_on(store: Store, edits: list[list[Any]], needs: list[list[Any]]) -> list[Insight]:
    """PageRank, over what each role read or changed next, was told, or had done for it."""
    edges: list[tuple[str, str]] = []
    uses: defaultdict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    changes: defaultdict[str, list[list[Any]]] = defaultdict(list)
    for edit in edits:
        changes[edit[2]].append(edit)
    for verb, touches in (("read", insight_reads.reads(store)), ("went on with", edits)):
        for seq, role, path, request in touches:
            if before := bisect_left(changes[path], seq, key=lambda edit: edit[0]):
                _, author, _, earlier = changes[path][before - 1]
                if author != role and request and earlier:
                    edges.append((request, earlier))
                    uses[earlier][role, f"{verb} {path}"] = path
    for ref, asker, _, _, request, helper in needs:
        if request and asker != helper:
            edges.append((asker, request))
            uses[request][asker, f"had its need {ref} met by it"] = ""
    for decision, author, request, files, told in insight_reads.standing_decisions(store):
        if heirs := {u: p for u, p in uses[request].items() if p and (not files or p in files)}:
            edges.append((request, decision))
            uses[decision] |= heirs
        for role in set(told) - {author}:
            edges.append((role, decision))
            uses[decision][role, "was told it"] = ""
    scores = analysis.ranks(store.db, sorted(edges))
    past = insight_reads.past_roles(store)  # each of those merely came after the one before
    used = (key for key in scores if any(role not in past for role, _ in uses[key]))
    best = sorted(used, key=lambda key: -scores[key])[: 4 * _SHOWN]
    records = [record for record in reads.by_ids(store, best) if _says_something(record)]
    found = []
    for record in sorted(records, key=lambda r: (-round(scores[r.id], 6), -r.seq))[:_SHOWN]:
        hows = sorted((store.name_of(role), how) for role, how in uses[record.id])
        roles = sorted({role for role, _ in hows})
        text = (
            f"{_who(store, roles)} {'leans' if len(roles) == 1 else 'lean'} on {record.kind} "
            f"{record.ref} of {_who(store, [record.role])}: {one_line(headline(record), 160)}"
        )
        evidence = [f"{_who(store, [role])} {how}" for role, how in hows[:_EVIDENCE]]
        found.append(Insight("leaned_on", text, evidence, roles, [record.ref]))
    return found


def themes(store: Store, edits: list[list[Any]]) -> list[Insight]:
    """Communities of the files and entities that turn up in the same requests."""
    things: defaultdict[str, dict[str, None]] = defaultdict(dict)
    authors = {}
    changed = ((request, path, author) for _, author, path, request in edits if request)
    for request, name, author in (*insight_reads.things_named(store), *changed):
        if not is_noise(name):
            things[request][name], authors[request] = None, author
    together = Counter(
        pair
        for names in things.values()
        for pair in combinations(sorted([*names][:_THINGS_PER_REQUEST]), 2)
    )
    pairs = sorted(pair for pair, _ in together.most_common(_MOST_PAIRS))
    groups = [group for group in analysis.communities(store.db, pairs) if len(group) > 1]
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    requests: defaultdict[int, list[str]] = defaultdict(list)
    for request, names in things.items():
        if votes := Counter(group_of[name] for name in names if name in group_of):
            requests[votes.most_common(1)[0][0]].append(request)
    found = []
    for number in sorted(requests, key=lambda number: -len(requests[number]))[: 2 * _SHOWN]:
        if len(ids := requests[number]) < 2:
            continue
        uses = Counter(
            name for request in ids for name in things[request] if name in groups[number]
        )
        ranked = sorted(uses, key=lambda name: (-uses[name], name))
        roles = sorted({store.name_of(authors[request]) for request in ids})
        central = sorted(ids, key=lambda key: len(things[key].keys() & ranked[:_EVIDENCE]))
        telling = [r for r in reads.by_ids(store, central[-4 * _SHOWN :]) if _says_something(r)]
        examples = sorted(telling[-_SHOWN:], key=lambda record: record.seq)
        whose = f"{count(len(ids), 'request')} of {_who(store, roles)}"
        text = f"One theme is {listed(ranked[:4])}: {whose}."
        evidence = [f"{record.ref} {one_line(headline(record), 120)}" for record in examples]
        found.append(
            Insight("theme", text, evidence, roles, [r.ref for r in examples], ranked[:20])
        )
    return found
