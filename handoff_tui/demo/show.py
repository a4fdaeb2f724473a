"""The three ways to run the demo."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any

from handoff_tui import settings
from handoff_tui.clients import known
from handoff_tui.demo import shop
from handoff_tui.demo.story import ROUNDING, Stopped, Story
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, reviewing_calls, searching_calls, showing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import crew, landing

Say = Callable[[str], object]

ENDING = "Your turn: u goes to whoever needs you. On backend, R reviews and L lands. q quits."
_PACE = 1.2
_TASKS = {
    "backend": "You own api/. Give every product a price and add a cart total with tax. "
    "Record the decisions that the others must follow.",
    "frontend": "You own web/. Show the products with their prices, and a cart. "
    "If you need something from backend, raise a need.",
    "deploy": "Write a Dockerfile for this shop, but do not run docker. "
    "Record the decisions that the others must follow.",
}


def on_screen() -> None:
    from handoff_tui.ui.app import HandoffApp

    chosen = settings.load()
    with shop.temporary() as project:
        app = HandoffApp(HubClient(project), chosen)
        story = Story(project, lambda caption: app.narrate(f"Demo: {caption}"), _PACE)

        def play() -> None:
            try:
                story.play()
                app.narrate(ENDING)
                story.answer_the_person()
            except HandoffError as error:
                app.narrate(str(error))
            except Stopped:
                pass

        player = threading.Thread(target=play, daemon=True)
        app.when_ready = player.start
        try:
            app.run()
        finally:
            story.stopping.set()
            if player.is_alive():
                player.join(10)  # a step that is under way would start the hub again
            story.close()


def headless(say: Say) -> None:
    with shop.temporary() as project, contextlib.closing(Story(project, say, 0)) as story:
        story.play()
        say("")
        for claim, holds in _checks(story.hub).items():
            say(f"{'ok' if holds else 'FAILED':<6} {claim}")
            if not holds:
                raise HandoffError("The demo's graph is wrong. `handoff doctor` may say why.")


def live(say: Say) -> None:
    from handoff_tui.panes import tmux

    tmux.check()
    with shop.temporary() as project:
        known.DEFAULT.setup.install(project)
        hub, options = HubClient(project), ["--permission-mode", "acceptEdits"]
        seats = crew.seats_for(hub, list(_TASKS), own_worktrees=False, arguments=options)
        try:
            crew.start(hub, seats, prompts=_TASKS)
            place = tmux.place_of(project)
            if tmux.select(place):
                say("The demo is in a new window. Close it, or press Ctrl+C here, to end the demo.")
                _wait_until_closed(project)
            else:
                tmux.attach(place)
        finally:
            pids = [role["pid"] for role in HubClient(project).run(reading_calls.status())["roles"]]
            tmux.down(project)
            _wait_for(pids)
    say("The demo has ended, and its repository is removed.")


def _wait_until_closed(project: Project) -> None:
    from handoff_tui.panes import tmux

    with contextlib.suppress(KeyboardInterrupt):
        while tmux.is_up(project):
            time.sleep(1)


def _wait_for(pids: list[int]) -> None:
    """A closing session's last hook would start the hub again."""
    import psutil

    psutil.wait_procs([p for p in psutil.process_iter() if p.pid in pids], timeout=10)


def _checks(hub: HubClient) -> dict[str, bool]:
    def handoffs(view: str) -> list[Any]:
        return hub.run(showing_calls.handoffs(view=view))

    learned = {
        (lesson["learner"], lesson["record"]["ref"], lesson["via"])
        for lesson in handoffs("learned")
    }
    needs = {need["ref"]: need["status"] for need in handoffs("needs")}
    noticed = {m["to"] for m in handoffs("messages") if m["subkind"] == "overlap"}
    states = {role["name"]: role["state"] for role in hub.run(reading_calls.status())["roles"]}
    why = hub.run(searching_calls.why(path="api/products.py"))["edits"]
    calling = {role["name"] for role in hub.run(reading_calls.status())["roles"] if role["unseen"]}
    review = hub.run(reviewing_calls.review(role="backend"))
    reasons = [decision["reason"] for each in review["reasons"] for decision in each["decisions"]]
    landing.land(hub, landing.prepare(hub, "backend"))
    return {
        "frontend learned backend's decision": ("frontend", "d1", "prompt") in learned,
        "one need is resolved and one is open": needs == {"n1": "resolved", "n2": "open"},
        "deploy's edit was held": any((who, via) == ("deploy", "hold") for who, _, via in learned),
        "the coordinator told both roles": noticed == {"backend", "deploy"},
        "frontend was corrected": ("frontend", "d1", "correction") in learned,
        "each edit has its reason": [e["decisions"][0]["ref"] for e in why] == ["d3", "d1"],
        "deploy waits for the person": states["deploy"] == "waiting",
        "backend has an answer that nobody has seen": "backend" in calling,
        "its review has the reason": ROUNDING in reasons,
        "its branch lands": (hub.project.root / "api/discounts.py").exists(),
    }
