"""What hooks add in Codex and Gemini CLI, against what they add in Claude Code."""

import contextlib
import itertools
import json
import subprocess
import time
import uuid

from benchmarks import hooks
from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms
from handoff_tui.clients import known
from tests.conftest import MODEL_CACHE
from tests.support import codex, gemini
from tests.support.client import Claude, client_environment
from tests.support.endpoint import Endpoint, use
from tests.support.world import BIN, make_repository

_ROUNDS, _EDITS, _PROMPTS = 4, 20, 60
_OTHERS = ("codex", "gemini")


class Desk:
    """A home with the three real clients, each with a scripted model."""

    def __init__(self, stack, home, root, **variables):
        endpoint = stack.enter_context(contextlib.closing(Endpoint()))
        self.root, self.env = root, client_environment(home, endpoint, root) | variables
        self.clients = {
            "claude": Claude(root, self.env, None),
            "codex": stack.enter_context(contextlib.closing(codex.Codex(self.env, root))),
            "gemini": stack.enter_context(contextlib.closing(gemini.Gemini(self.env, root))),
        }
        self.models = {"claude": endpoint} | {name: self.clients[name].model for name in _OTHERS}
        self.gaps = {name: [] for name in self.clients}

    def edit(self, name, number):
        """The gap between two requests to the model holds one edit and its hooks."""
        write = {
            "claude": lambda path: use("Write", file_path=path, content="text\n"),
            "codex": lambda path: codex.patch(f"*** Add File: {path}", "+text"),
            "gemini": lambda path: gemini.tool("write_file", file_path=path, content="text\n"),
        }[name]
        model, cue = self.models[name], f"round {number} go"
        first, files = len(model.times), (f"{name}-{number}-{n}.txt" for n in range(_EDITS))
        model.script(cue, *(write(str(self.root / file)) for file in files))
        self.clients[name].headless(cue)
        self.gaps[name] += [b - a for a, b in itertools.pairwise(model.times[first + 2 :])]

    def prompt_commands(self):
        """The prompt hooks of Codex and Gemini CLI as `init` wrote them. A shell runs them."""
        home = self.env["HOME"]
        files = {
            "codex": f"{home}/.codex/hooks.json",
            "gemini": f"{home}/.gemini/extensions/handoff/hooks/hooks.json",
        }
        for name, path in files.items():
            event = "BeforeAgent" if name == "gemini" else "UserPromptSubmit"
            with open(path) as file:
                hook = json.load(file)["hooks"][event][0]["hooks"][0]
            yield name, event, ["bash", "-c", hook["command"]]


def compare():
    with scratch_world() as world, contextlib.ExitStack() as stack:
        base = world.root.parent
        homes = {"HANDOFF_HOME": str(base / "home"), "HF_HOME": MODEL_CACHE, "HF_HUB_OFFLINE": "1"}
        bare = Desk(stack, base / "bare home", make_repository(base / "bare"))
        ours = Desk(stack, base / "our home", world.root, HANDOFF_HOOK_SECONDS="30", **homes)
        init = [BIN / "handoff", "init", *(f"--client={name}" for name in ours.clients)]
        subprocess.run(
            init, cwd=world.root, env=ours.env, input=b"", capture_output=True, check=True
        )
        for number, name, desk in itertools.product(range(_ROUNDS), ours.clients, (bare, ours)):
            desk.edit(name, number)
        assert len(world.hub.call("log", kind="edit", limit=1000)) == 3 * _ROUNDS * _EDITS
        prompts = _prompt_times(world, ours, stack.enter_context(hooks.as_installed(world)))
    added = {name: median_ms(ours.gaps[name]) - median_ms(bare.gaps[name]) for name in ours.gaps}
    for name in _OTHERS:
        title, alone = known.named(name).title, median_ms(bare.gaps[name])
        figures = f"{added[name]:.1f} ms against {added['claude']:.1f} ms, "
        figures += f"over {alone:.0f} ms with no hooks"
        yield Row(
            f"Time added to one edit in {title}, against Claude Code",
            figures,
            added[name] / added["claude"],
        )
        figures = f"{prompts[name]:.1f} ms against {prompts['claude']:.1f} ms"
        yield Row(
            f"Prompt hook of {title}, against Claude Code's",
            figures,
            prompts[name] / prompts["claude"],
        )


def _prompt_times(world, desk, in_claude):
    times = {name: [] for name in desk.clients}
    commands = [("claude", "UserPromptSubmit", None), *desk.prompt_commands()]
    for number, (name, event, command) in itertools.product(range(_PROMPTS), commands):
        turn = uuid.uuid4().hex
        payload = {"hook_event_name": event, "session_id": name, "cwd": str(world.root)}
        payload |= {
            "prompt": f"Round the price of item {number}",
            "prompt_id": turn,
            "turn_id": turn,
        }
        sent = json.dumps(payload).encode()
        times[name].append(hooks.timed(command, sent, desk.env) if command else in_claude(sent))
        time.sleep(0.05)
    assert len(world.hub.call("log", kind="request", limit=1000)) == 3 * (_ROUNDS + _PROMPTS)
    return {name: median_ms(taken) for name, taken in times.items()}
