"""What the demo's scenes are played with: scripted roles, a scripted model, and a pace."""

import json
import os
import shlex
import subprocess
import threading
from collections.abc import Callable
from typing import Any

from handoff_tui.clients import known
from handoff_tui.clients.claude.actor import Actor
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import note_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import starting

_PATIENCE_SECONDS = 60
_PATIENT = {"HANDOFF_HOOK_SECONDS": str(_PATIENCE_SECONDS)}  # a slow machine drops no scene


class Stopped(Exception):
    """The person has left."""


class Stage:
    def __init__(self, project: Project, narrate: Callable[[str], object], pace: float) -> None:
        """`pace` is the seconds that one step stays on the screen."""
        self.hub, self._narrate, self._pace = HubClient(project), narrate, pace
        self.actors: list[Actor] = []
        self.stopping = threading.Event()
        self._waiters: dict[Actor, subprocess.Popen[str]] = {}

    def answer_the_person(self) -> None:
        """After the story, a message still wakes a role, which says that it is only a script."""
        while not self.stopping.wait(0.2):
            for actor, waiter in list(self._waiters.items()):
                if waiter.poll() == 2:
                    actor.wake()
                    self.rest(actor, "I am a script. A real session would now act on that.")

    def close(self) -> None:
        for actor in self.actors:
            actor.close()

    def new(self, role: str, task: str) -> tuple[Actor, str]:
        """As `handoff new`, but for the client. Also returns what the session is first told."""
        place = starting.workplace(self.hub, task, role, known.DEFAULT, "", lambda news: None)
        with place as (_, worktree):
            self.actors.append(actor := Actor(role, worktree.folder, _PATIENT))
            told = actor.start()
            actor.connect()
            return actor, told + actor.prompt(task)

    def draw_note(self, note: dict[str, Any]) -> None:
        """The sessions are read for notes, by a model that always gives this one."""
        reply = shlex.quote(json.dumps({"notes": [note], "verdicts": []}))
        model = {"HANDOFF_NOTES": "model", "HANDOFF_MODEL_COMMAND": f"cat >/dev/null; echo {reply}"}
        reader = HubClient(self.hub.project, {"variables": model})
        reader.run(note_calls.read_for_notes(environment={"PATH": os.defpath}, idle_too=True))

    def decide(
        self, actor: Actor, text: str, reason: str, topic: str, path: str, **more: str
    ) -> None:
        actor.use(
            "record_decision", decision=text, reason=reason, topic=topic, files=[path], **more
        )
        self.beat(2)

    def write(self, actor: Actor, path: str, content: str) -> None:
        actor.write(path, content)
        if actor.held:  # it has heard why, and goes on
            actor.write(path, content)
        self.beat()

    def rest(self, actor: Actor, outcome: str) -> None:
        actor.stop(outcome)
        self.beat()
        self._waiters[actor] = actor.wait()

    def woken(self, actor: Actor, by: str) -> None:
        try:
            self._waiters[actor].wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise HandoffError(f"The demo failed: {actor.name} was not woken.") from None
        expect(actor.wake(), by)
        self.beat()

    def scene(self, caption: str) -> None:
        self._narrate(caption)
        self.beat()

    def beat(self, steps: int = 1) -> None:
        if self.stopping.wait(self._pace * steps):
            raise Stopped


def expect(told: str, words: str) -> None:
    if words not in told:
        raise HandoffError(f"The demo failed: a session should have been told {words!r}: {told!r}")
