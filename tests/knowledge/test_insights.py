import random

import networkx
import pytest

from benchmarks import shop_history
from handoff_tui.errors import HandoffError
from handoff_tui.graph import analysis, writes
from handoff_tui.knowledge import insights
from handoff_tui.knowledge.insights_connection import MOST_STEPS, shortest_path
from handoff_tui.knowledge.insights_waiting import waited_on
from handoff_tui.records import Need
from handoff_tui.sessions import roles
from tests.support.graph import opened_store


@pytest.fixture
def store(world):
    world.hub.call("status")
    with opened_store(world) as store:
        yield store


def without_loners(graph):
    graph.remove_nodes_from(list(networkx.isolates(graph)))
    return graph


def page_rank(graph):
    """networkx's own, in the form that needs no SciPy."""
    from networkx.algorithms.link_analysis.pagerank_alg import _pagerank_python

    return _pagerank_python(graph, tol=1e-9, max_iter=500)


def as_sets(groups):
    return set(map(frozenset, groups))


def test_the_algorithms_agree_with_networkx(store):
    for seed in range(5):
        sparse = without_loners(networkx.gnm_random_graph(300, 200, seed, directed=True))
        expected = networkx.weakly_connected_components(sparse)
        assert as_sets(analysis.components(store.db, sparse.edges)) == as_sets(expected)
        assert analysis.ranks(store.db, sparse.edges) == pytest.approx(page_rank(sparse), abs=1e-4)

        planted = networkx.planted_partition_graph(5, 15, 0.9, 0.005, seed)
        planted.add_edge("one", "other")
        expected = networkx.community.label_propagation_communities(planted)
        assert as_sets(analysis.communities(store.db, planted.edges)) == as_sets(expected)
    assert store.db.redis.execute_command("GRAPH.LIST") == [store.db.graph.name]


def test_entangled_roles_agree_with_networkx(store):
    ids = [roles.ensure(store, f"role-{number}").id for number in range(12)]
    for seed in range(5):
        chance = random.Random(seed)
        edits = [[seq, chance.choice(ids), f"f{chance.randrange(60)}", ""] for seq in range(30)]
        touched = networkx.Graph((store.name_of(role), path) for _, role, path, _ in edits)
        groups = [{n for n in c if "role" in n} for c in networkx.connected_components(touched)]
        told = [insight.roles for insight in insights.entangled(store, edits)]
        assert as_sets(told) == as_sets(group for group in groups if len(group) > 1)


def test_the_role_waited_on_has_the_most_roles_behind_it(store):
    ids = [roles.ensure(store, f"role-{number}").id for number in range(10)]
    for seed in range(5):
        waits = networkx.gnm_random_graph(10, 9 + seed, seed, directed=True)
        need = {"at": 1, "text": "x", "status": "open"}
        store.db.write("MATCH (n:Need) DETACH DELETE n")
        writes.add(
            store,
            [Need(id=f"{a}-{b}", author=ids[a], recipient=ids[b], **need) for a, b in waits.edges],
        )
        first, *others = waited_on(store, [])
        behind = networkx.transitive_closure(waits, reflexive=None).in_degree
        assert behind[int(first.roles[0][5:])] == max(number for _, number in behind)
        circles = [insight for insight in others if "each other" in insight.text]
        assert bool(circles) != networkx.is_directed_acyclic_graph(waits)


def test_connections_are_as_short_as_networkx_finds(store):
    graph = networkx.gnm_random_graph(150, 170, 1)
    query = "UNWIND range(0, 149) AS n CREATE (e:Entity {name: n}) RETURN n, id(e)"
    graph = networkx.relabel_nodes(graph, dict(map(tuple, store.db.write(query))))
    store.db.write(
        "UNWIND $edges AS e MATCH (a), (b) WHERE id(a) = e[0] AND id(b) = e[1] "
        "CREATE (a)-[:FACT]->(b)",
        edges=list(graph.edges),
    )
    chance = random.Random(1)
    for one, other in (chance.sample(list(graph), 2) for _ in range(40)):
        near = networkx.single_source_shortest_path_length(graph, one, MOST_STEPS)
        path, _ = shortest_path(store, {one}, {other})
        assert len(path) - 1 == near.get(other, -1)
        assert not path or (networkx.is_path(graph, path) and (path[0], path[-1]) == (one, other))


def test_insights_are_sentences_with_evidence(world):
    assert "Nothing stands out" in world.run("insights").stdout
    world.sessions += shop_history.play(world.root)
    shown = world.sessions[0].use("insights")
    for expected in (
        "backend waits on deploy, which also holds up frontend.\n  n2, open for",
        "backend is in the middle",
        "backend and frontend are entangled through 1 shared file.\n"
        "  shared/types.ts: 1 edit by backend and 1 edit by frontend",
        "deploy, docs and frontend lean on decision d3 of backend: Prices are integer cents",
        "  docs read api/cart.py",
        "One theme is api/cart.py",
    ):
        assert expected in shown
    assert "lean on decision d1" not in shown
    joined = world.run("insights", "Deploy", "Dockerfile").stdout
    assert "2 steps: deploy wrote d4; d4 " in joined and "Images are built on Alpine" in joined
    with pytest.raises(HandoffError, match="no role, ref, file or entity 'moon'"):
        world.hub.call("insights", between=["d3", "moon"])
