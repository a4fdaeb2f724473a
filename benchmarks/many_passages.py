"""The prompt hook and memory with 100,000 passages."""

import random

import numpy as np

from benchmarks import big_graph, hooks
from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms
from handoff_tui.graph import passages
from handoff_tui.prose.sources import SOURCES
from handoff_tui.recall import embeddings, packing
from handoff_tui.records import Passage
from tests.support.graph import opened_store

_PASSAGES = 100_000
_EDGES = 10_000


def fill(world):
    """Each vector is a real one with noise, so that prompts find passages and are told them."""
    chance, noise = random.Random(4), np.random.default_rng(4)
    model = embeddings.load(embeddings.DEFAULT_MODEL, download=True)
    subjects = [big_graph.sentence(chance, 6) for _ in range(500)]
    vectors = model.embed(subjects)
    with opened_store(world) as store:
        requests = store.records("MATCH (n:Request)")
        for first in range(0, _PASSAGES, 500):
            drafts, more = [], {}
            for number in range(first, first + 500):
                request = requests[number * len(requests) // _PASSAGES]
                subject = chance.randrange(len(subjects))
                rest = " ".join(f"word{int(20_000 ** chance.random())}" for _ in range(14))
                text = f"{subjects[subject]} because {rest}."
                drafts.append(_passage(number, text, request, chance))
                vector = vectors[subject] + noise.normal(size=model.dim) / model.dim**0.5 * 0.6
                more[drafts[-1].id] = {
                    "position": number % 8,
                    "words": packing.pack_words(text, number % 8),
                    "meaning": packing.pack_vector(vector / np.linalg.norm(vector)),
                }
            passages.add(store, drafts, more)
            store.db.tidy()
        store.set_meta(passage_model=model.name, cut_seq=store.seq)
        store.db.rewrite_log()


def _passage(number, text, request, chance):
    return Passage(
        id=f"p{number}",
        at=request.at + number % 100,
        text=text,
        source=chance.choice(SOURCES),
        author=request.author,
        session=request.session,
        request=request.id,
        files=(big_graph.path(chance.randrange(3_000)),),
    )


def measure():
    with scratch_world() as world:
        big_graph.fill(world, _EDGES)
        fill(world)
        processes = hooks.settle(world)
        with hooks.as_installed(world) as in_claude:
            bare, hook = map(median_ms, hooks.prompt_times(world, [hooks.BARE, in_claude], 100))
        told = world.query("MATCH (:Session)-[:LEARNED]->(p:Passage) RETURN count(p)")[0][0]
        assert told > 100, "the prompts were told too few passages to measure anything"
        figures = f"{hook:.1f} ms against {bare:.1f} ms"
        yield Row(
            f"Prompt hook with {_PASSAGES:,} passages, against bare Python", figures, hook / bare, 3
        )
        hub, database = (process.memory_info().rss / 1e6 for process in processes)
        figures = f"hub {hub:.0f} MB, database {database:.0f} MB"
        yield Row(f"Memory with {_PASSAGES:,} passages", figures, hub + database, 550, "MB")
