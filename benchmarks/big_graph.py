"""A made-up history of a given number of edges, written through the product's own writer."""

import random

import numpy as np

from handoff_tui.events import now
from handoff_tui.graph import search_index, sessions, writes
from handoff_tui.graph.session import Session
from handoff_tui.recall import embeddings
from handoff_tui.recall.indexing import Indexer
from handoff_tui.records import Decision, Edit, Request
from handoff_tui.sessions import roles
from tests.support.graph import opened_store

EDGES_PER_TURN = 12.5  # a request, 3 edits, 5 reads, and a decision every 8 turns
_TURNS_PER_SESSION = 40
_FILES = 3_000
_WORDS = (  # noqa: SIM905
    "cart order price tax refund invoice avatar login token cache queue worker search index "
    "image upload email coupon stock shipping address review rating seller payout ledger audit "
    "report export retry timeout schema migration logging metrics locale currency session"
).split()


def sentence(chance, words):
    return " ".join(chance.choices(_WORDS, k=words))


def path(number):
    return f"src/{_WORDS[number % len(_WORDS)]}/part_{number}.py"


def fill(world, edges):
    """Words are indexed as usual. Vectors are random, since a million real ones take hours."""
    chance, turns = random.Random(1), int(edges / EDGES_PER_TURN)
    start = now() - 86_400_000 - turns * 60_000
    with opened_store(world) as store:
        for first in range(0, turns, _TURNS_PER_SESSION):
            role = roles.ensure(store, f"role-{first // _TURNS_PER_SESSION % 12}").id
            at = start + first * 60_000
            session = Session(f"old-{first}", role, at, state="ended", last_at=at, ended_at=at)
            sessions.create(store, session)
            numbers = range(first, first + _TURNS_PER_SESSION)
            writes.add(store, [r for n in numbers for r in _turn(chance, session, n, start)])
            read = [(f"r{n}", path(chance.randrange(_FILES))) for n in numbers for _ in range(5)]
            writes.add_reads(store, read)
            store.db.tidy()
        indexer = Indexer(store)
        while indexer.add_terms():
            store.db.tidy()
        _add_vectors(store)
        store.set_meta(digest_seq=store.seq, knowledge_seq=store.seq)
        store.db.rewrite_log()
        return store.db.read("MATCH ()-[e]->() RETURN count(e)")[0][0]


def _turn(chance, session, number, start):
    common = {"at": start + number * 60_000, "author": session.role, "session": session.id}
    request = {"turn": f"t{number}", "origin": "person", "outcome": sentence(chance, 25)}
    yield Request(id=f"r{number}", text=sentence(chance, 15), **request, **common)
    common["request"] = f"r{number}"
    paths = [path(chance.randrange(_FILES)) for _ in range(3)]
    for step, file in enumerate(paths):
        edit = {"path": file, "op": "update", "patch": f"@@\n+{sentence(chance, 20)}"}
        yield Edit(id=f"e{number}-{step}", text=file, **edit, **common)
    if number % 8 == 0:
        why = {"reason": sentence(chance, 12), "topic": sentence(chance, 2), "files": (paths[0],)}
        text = sentence(chance, 10)
        yield Decision(id=f"d{number}", subkind="decision", text=text, **why, **common)


def _add_vectors(store):
    store.set_meta(embedding_model=embeddings.DEFAULT_MODEL, dim=384, embedded_seq=store.seq)
    query = "MATCH (n:Record) WHERE NOT n:Edit RETURN n.seq"
    numbers, chance = [row[0] for row in store.db.read(query)], np.random.default_rng(1)
    for first in range(0, len(numbers), 200):
        batch = numbers[first : first + 200]
        vectors = (chance.normal(size=(len(batch), 384)) / 384**0.5).round(3).tolist()
        search_index.write_vectors(store, dict(zip(batch, vectors, strict=True)), [], {})
        store.db.tidy()
