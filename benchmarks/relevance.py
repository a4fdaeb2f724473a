"""Does a prompt bring the standing decision that it needs? Through the real hook.

python -m benchmarks.relevance
"""

import json
import re
import time
from statistics import mean, median

from benchmarks.relevance_cases import DECISIONS, HELD_OUT, SMALL_TALK, TUNED_ON
from benchmarks.scratch import scratch_world


def briefed(world, prompt):
    """What a new session is told at its start and at this prompt, and how long that hook took."""
    session = world.session()
    began = time.perf_counter()
    briefing = session.prompt(prompt)
    seconds = time.perf_counter() - began
    session.hook("SessionEnd", reason="other")
    return session.briefing, briefing, seconds


def decisions_in(briefing):
    return set(re.findall(r"\b(d\d+) \(decision", briefing))


def measure(world, cases):
    reasons = {topic: reason for topic, _, reason in DECISIONS}
    found, others, sizes, times = [], [], [], []
    for topic, prompt in cases:
        start, briefing, seconds = briefed(world, prompt)
        assert reasons[topic] not in start, "the start of the session gave it away"
        found.append(reasons[topic] in briefing)
        others.append(len(decisions_in(briefing)) - found[-1])
        sizes.append(len(briefing))
        times.append(seconds)
    return {
        "prompts": len(cases),
        "with the needed decision": round(mean(found), 3),
        "others on average": round(mean(others), 1),
        "longest briefing": max(sizes),
        "median hook ms": round(median(times) * 1000, 1),
    }


def main():
    with scratch_world() as world:
        author = world.session("architect")
        for topic, text, reason in DECISIONS:
            author.decide(text, reason, topic)
        for number in range(10):  # a session is told the newest at its start, whatever it asks
            author.decide(f"Sprint {number} is closed", "Its goals were met", f"sprint {number}")
        assert world.hub.call("await_index"), "the embedding model is missing"
        print("tuned on", json.dumps(measure(world, TUNED_ON)))
        print("held out", json.dumps(measure(world, HELD_OUT)))
        small_talk = [briefed(world, prompt) for prompt in SMALL_TALK]
        told = sum(len(decisions_in(briefing)) for _, briefing, _ in small_talk)
        milliseconds = round(median(seconds for *_, seconds in small_talk) * 1000, 1)
        print("small talk", json.dumps({"decisions": told, "median hook ms": milliseconds}))


if __name__ == "__main__":
    main()
