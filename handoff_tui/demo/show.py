"""The three ways to run the demo."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any

import psutil

from handoff_tui import settings
from handoff_tui.clients import known
from handoff_tui.demo import shop
from handoff_tui.demo.stage import Stopped
from handoff_tui.demo.story import PORT, ROUNDING, YEN, Story
from handoff_tui.errors import HandoffError
from handoff_tui.git import running
from handoff_tui.panes import server, tmux
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, reviewing_calls, searching_calls, showing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.tasks import crew

Say = Callable[[str], object]

ENDING = "Your turn: on discounts, R reviews, L lands and F finishes. q quits."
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
                story.land_everything()
                story.leave_a_task()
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
        claims = _while_working(story.hub)
        story.land_everything()
        claims |= _afterwards(story.hub)
        story.leave_a_task()
        review = story.hub.run(reviewing_calls.review(role="discounts"))
        reasons = [d["reason"] for each in review["reasons"] for d in each["decisions"]]
        claims["the last task's review has its reason"] = ROUNDING in reasons
        say("")
        for claim, holds in claims.items():
            say(f"{'ok' if holds else 'FAILED':<6} {claim}")
            if not holds:
                raise HandoffError("The demo's graph is wrong. `handoff doctor` may say why.")


def live(say: Say) -> None:
    server.check()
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
    with contextlib.suppress(KeyboardInterrupt):
        while tmux.is_up(project):
            time.sleep(1)


def _wait_for(pids: list[int]) -> None:
    """A closing session's last hook would start the hub again."""
    psutil.wait_procs([p for p in psutil.process_iter() if p.pid in pids], timeout=10)


def _while_working(hub: HubClient) -> dict[str, bool]:
    def handoffs(view: str) -> list[Any]:
        return hub.run(showing_calls.handoffs(view=view))

    heard = [each for each in handoffs("learned") if each["learner"] == "frontend"]
    needs = {need["ref"]: need["status"] for need in handoffs("needs")}
    roles = {role["name"]: role for role in hub.run(reading_calls.status(afresh=True))["roles"]}
    check = roles["backend"]["check"]
    of_d1 = {each["via"] for each in heard if each["record"]["ref"] == "d1"}
    return {
        "frontend learned backend's decision": bool(of_d1 - {"correction"}),
        "one need is resolved and one is open": needs == {"n1": "resolved", "n2": "open"},
        "frontend was corrected": "correction" in of_d1,
        "a note reached frontend": any(each["record"]["drawn"] for each in heard),
        "frontend's question is flagged": roles["frontend"]["attention"] == "asks",
        "backend's check has passed": bool(check and check["state"] == "passed"),
    }


def _afterwards(hub: HubClient) -> dict[str, bool]:
    def git(*arguments: str) -> str:
        return running.output(hub.project.root, *arguments)

    messages = " ".join(git("log", "--format=%B").split())
    why = hub.run(searching_calls.why(path="api/products.py"))["edits"]
    left = git("branch") + git("worktree", "list") + git("status", "--porcelain")
    return {
        "three tasks are three commits": git("rev-list", "--count", "main") == "4\n",
        "those commits have the why": YEN in messages and PORT in messages,
        "only main and its checkout are left": len(left.splitlines()) == 2,
        "no card is left": not hub.run(reading_calls.status())["roles"],
        "each edit still has its reason": [e["decisions"][0]["ref"] for e in why] == ["d3", "d1"],
    }
