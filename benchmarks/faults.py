"""Kill and freeze the hub and the database under writers: `python -m benchmarks.faults [ROUNDS]`.

Half the writers call the hub as the tools do, and a record is acknowledged when the call returns.
The others send prompts through the real hook, and one is acknowledged unless the hook left a note
that it had missed the hub.
"""

import contextlib
import itertools
import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass

from benchmarks.scratch import scratch_world
from handoff_hooks.relay import Event
from handoff_tui.errors import HandoffError

FAULTS = list(itertools.product(("hub_pid", "database_pid"), (signal.SIGKILL, signal.SIGSTOP)))


@dataclass
class Result:
    acknowledged: int
    lost: int
    doubled: int
    longest_hook: float


def storm(world, rounds, writers, seed=0):
    chance, over = random.Random(seed), threading.Event()
    acknowledged, hook_seconds = [], [0.0]
    world.hub.call("status")

    def call(number):
        for step in itertools.count():
            with contextlib.suppress(HandoffError):
                world.hub.call("send", role="inbox", text=f"call {number} {step}")
                acknowledged.append(f"call {number} {step}")
            if over.wait(0.2):
                return

    def prompt(number):
        variables = {"CLAUDE_PROJECT_DIR": str(world.root)}
        for step in itertools.count():
            text = f"prompt {number} {step}"
            payload = (
                f'{{"hook_event_name": "UserPromptSubmit", "session_id": "s{number}", '
                f'"prompt_id": "{text}", "prompt": "{text}"}}'
            )
            started = time.perf_counter()
            if Event(payload.encode(), variables).relay(lambda output: None):
                acknowledged.append(text)
            hook_seconds.append(time.perf_counter() - started)
            if over.wait(0.2):
                return

    threads = [threading.Thread(target=(call, prompt)[n % 2], args=(n,)) for n in range(writers)]
    for thread in threads:
        thread.start()
    try:
        for victim, fault in itertools.islice(itertools.cycle(FAULTS), rounds):
            time.sleep(chance.uniform(0.3, 0.9))
            pid = world.hub.call("health")[victim]
            os.kill(pid, fault)
            if fault == signal.SIGSTOP:
                time.sleep(chance.uniform(0.6, 1.2))
                os.kill(pid, chance.choice([signal.SIGCONT, signal.SIGKILL]))
    finally:
        over.set()
        for thread in threads:
            thread.join()
    stored = Counter(record["text"] for record in world.hub.call("log", limit=1_000_000))
    lost = sum(not stored[text] for text in acknowledged)
    doubled = sum(copies > 1 for copies in stored.values())
    return Result(len(acknowledged), lost, doubled, max(hook_seconds))


if __name__ == "__main__":
    with scratch_world() as scratch:
        print(storm(scratch, rounds=int(sys.argv[1]) if sys.argv[1:] else 100, writers=20))
