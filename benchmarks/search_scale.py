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

from benchmarks.histories import scratch_world
from benchmarks.relevance_cases import DECISIONS, TUNED_ON
from handoff_tui.memory.terms import words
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


def timed(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def main():
    language, stored, first = Language(), 0, None
    queries = [language.text(5) for _ in range(100)]
    with scratch_world() as world:
        world.hub.call("await_index")
        for size in map(int, sys.argv[1:] or (1_000, 10_000, 50_000, 100_000)):
            folder = world.root.parent / str(size)
            for _ in range((size - stored) // (PROMPTS_PER_SESSION * (1 + EDITS_PER_PROMPT))):
                language.session().save(folder)
            importing = timed(world.run, "import", folder) / (size - stored)
            stored, status = size, world.hub.call("status")
            querying = median(timed(world.hub.call, "search", query=query) for query in queries)
            first = first or querying
            processes = [psutil.Process(status[name]) for name in ("hub_pid", "database_pid")]
            figures = {
                "records": status["records"],
                "edges": world.query("MATCH ()-[e]->() RETURN count(e)")[0][0],
                "import ms a record": round(importing * 1000, 2),
                "query ms": round(querying * 1000, 1),
                "times the first": round(querying / first, 2),
                "hub and database MB": [process.memory_info().rss >> 20 for process in processes],
            }
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
