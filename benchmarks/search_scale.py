"""How search, import and memory grow with the number of records.

python -m benchmarks.search_scale [SIZE ...]
"""

import itertools
import json
import random
import sys
import time
from statistics import median

import psutil

from benchmarks.relevance_cases import DECISIONS, TUNED_ON
from benchmarks.scratch import scratch_world
from handoff_tui.prose.terms import words
from tests.support.transcripts import Transcript

PROMPTS_PER_SESSION = 25
EDITS_PER_PROMPT = 3


class Language:
    """A shop's words and then made-up ones, each as rare as Zipf's law has it."""

    def __init__(self):
        self.chance = random.Random(1)
        real = dict.fromkeys(words(" ".join(" ".join(row) for row in DECISIONS + TUNED_ON)))
        syllables = [a + b for a in "bdklmnprst" for b in "aeiou"]
        self.words = [*real, *map("".join, itertools.product(syllables, repeat=3))][:20_000]
        self.shares = list(itertools.accumulate(1 / rank for rank in range(1, 20_001)))
        self.paths = [f"src/{self.text(2).replace(' ', '/')}.py" for _ in range(1_000)]

    def text(self, length):
        return " ".join(self.chance.choices(self.words, cum_weights=self.shares, k=length))

    def session(self):
        transcript = Transcript()
        for _ in range(PROMPTS_PER_SESSION):
            transcript.prompt(self.text(10))
            for path in self.chance.sample(self.paths, EDITS_PER_PROMPT):
                transcript.write(path, self.text(20))
        return transcript


def processes(world):
    status = world.hub.call("status")
    return [psutil.Process(status[name]) for name in ("hub_pid", "database_pid")]


def grow(world, language, size):
    """Import up to that many records; returns the processor milliseconds that each took."""
    more, folder = size - world.hub.call("status")["records"], world.root.parent / str(size)
    for _ in range(more // (PROMPTS_PER_SESSION * (1 + EDITS_PER_PROMPT))):
        language.session().save(folder)
    before = sum(sum(process.cpu_times()[:2]) for process in processes(world))
    world.run("import", folder)
    return (sum(sum(process.cpu_times()[:2]) for process in processes(world)) - before) / more * 1e3


def query_milliseconds(worlds, queries):
    """Each query goes to each project in turn, so that other load on the machine hits both."""
    times = [[] for _ in worlds]
    for query in queries:
        for world, taken in zip(worlds, times, strict=True):
            began = time.perf_counter()
            world.hub.call("search", query=query)
            taken.append(time.perf_counter() - began)
    return [round(median(taken) * 1000, 1) for taken in times]


def report(small, large, importing, queries):
    few, many = query_milliseconds([small, large], queries)
    figures = {
        "records": large.hub.call("status")["records"],
        "edges": large.query("MATCH ()-[e]->() RETURN count(e)")[0][0],
        "import processor ms a record": round(importing, 2),
        "query ms, at 1,000 and now": [few, many],
        "ratio": round(many / few, 2),
        "hub and database MB": [process.memory_info().rss >> 20 for process in processes(large)],
    }
    print(json.dumps(figures), flush=True)


def main():
    language = Language()
    queries = [language.text(5) for _ in range(100)]
    with scratch_world() as small:
        grow(small, language, 1_000)
        with scratch_world() as large:
            large.hub.call("await_index")
            for size in map(int, sys.argv[1:] or (10_000, 57_000, 100_000)):
                report(small, large, grow(large, language, size), queries)


if __name__ == "__main__":
    main()
