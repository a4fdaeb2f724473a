"""Each limit on size, at its edge and past it, with the hub and the hook under a cap on memory."""

import json
import resource
import subprocess

import psutil
import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.protocol import wire
from tests.support.world import BIN

MEGABYTE = 1 << 20


def capped_hook(world, size, turn):
    """Sends a prompt whose payload has exactly that many bytes."""
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt_id": turn}
    padding = size - len(json.dumps(payload | {"prompt": ""}))
    done = subprocess.run(
        [BIN / "handoff-hook"],
        input=json.dumps(payload | {"prompt": ("word " * (padding // 5 + 1))[:padding]}).encode(),
        cwd=world.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 * MEGABYTE,) * 2),
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_every_size_limit_at_and_past_its_edge(world):
    session = world.session("backend")
    session.decide("Load the model first", "so that the cap is on top of it")
    hub = psutil.Process(world.hub.call("status")["hub_pid"])
    hub.rlimit(psutil.RLIMIT_DATA, (hub.memory_info().data + 700 * MEGABYTE,) * 2)

    def text(length):
        return ("word " * (length // 5 + 1))[: length - 1] + "."

    for method, parameters in {
        "send": {"role": "backend"},
        "need": {"role": "backend"},
        "decide": {"reason": "long"},
    }.items():
        world.hub.call(method, text=text(8_000), **parameters)
        for length in (8_001, 20 * MEGABYTE):
            with pytest.raises(HandoffError, match="the limit is 8,000"):
                world.hub.call(method, text=text(length), **parameters)
    assert [len(record["text"]) for record in world.hub.call("log")[-3:]] == [8_000] * 3

    assert len(session.prompt(text(32_000))) <= 10_000
    session.prompt(text(32_001))
    capped_hook(world, wire.PAYLOAD_LIMIT, "at the edge")
    capped_hook(world, wire.PAYLOAD_LIMIT + 1, "past it")
    prompts = [record["text"] for record in world.hub.call("log", kind="request")]
    assert [len(prompt) for prompt in prompts] == [32_000] * 3
    assert ["[cut by handoff]" in prompt for prompt in prompts] == [False, True, True]
    assert "1 payload over the limit" in world.run("doctor", check=False).stdout
    assert world.hub.call("status")["hub_pid"] == hub.pid
