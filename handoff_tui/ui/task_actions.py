"""A task's life from the screen. What is slow runs in the background, and opens no window when
it ends, since the person may be typing by then. tmux and git load only when needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.app import App

from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.events import BUSY
from handoff_tui.protocol import task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.text import one_line
from handoff_tui.ui.choices import Choice, Choices
from handoff_tui.ui.desk import Desk
from handoff_tui.ui.state import Role

if TYPE_CHECKING:
    from handoff_tui.clients.interface import Client
    from handoff_tui.tasks.finishing import Finishing


def new(app: App[None], desk: Desk, task: str) -> None:
    def begin(client: Client) -> None:
        def run(hub: HubClient) -> str:
            from handoff_tui.tasks import arguments, starting

            given = arguments.of_last(hub, client.name)
            return starting.new(hub, task, client=client.name, arguments=given)["note"]

        desk.in_background(f"Starting “{one_line(task, 60)}”…", run)

    clients = known.installed(desk.project)
    if len(clients) > 1:
        choices = [Choice(str(n), c.title, partial(begin, c)) for n, c in enumerate(clients, 1)]
        app.push_screen(Choices("New task", one_line(task, 300), choices))
    else:
        begin(known.usual(desk.project))


def check(desk: Desk, role: str) -> None:
    def run(hub: HubClient) -> str:
        from handoff_tui.tasks import checks, planning

        try:
            checked = checks.check(hub, role)
        except planning.Conflicting:
            raise HandoffError(f"{role} conflicts with its base. b sends that back.") from None
        if checked["state"] in ("failed", "timed_out"):
            raise HandoffError(f"{checked['note']} O shows its output, and b sends it back.")
        return checked["note"]

    desk.in_background(f"Checking {role}. O shows the output, and cancels.", run)


def send_back(desk: Desk, role: str) -> None:
    desk.link.run(task_calls.send_back(role=role), desk.report)


def finish(app: App[None], desk: Desk, role: str, land: Callable[[], object]) -> None:
    def prepare() -> Finishing:
        from handoff_tui.tasks import finishing

        return finishing.prepare(desk.link.client, role, discard=True)

    def ask(plan: Finishing) -> None:
        def run(hub: HubClient) -> str:
            from handoff_tui.tasks import finishing

            return finishing.finish(hub, role, discard=bool(plan.unlanded))["note"]

        go = partial(desk.in_background, f"Finishing {role}…", run)
        choices = [Choice("y", "Finish it. The why stays.", go)]
        if plan.unlanded:
            choices = [
                Choice("L", "Land it first", land),
                Choice("d", "Discard it, and finish", go),
            ]
        app.push_screen(Choices(f"Finish {role}", plan.question, choices))

    desk.link.work(prepare, ask)


def switch(app: App[None], desk: Desk, role: Role) -> None:
    def to(client: Client) -> None:
        def run(hub: HubClient) -> str:
            from handoff_tui.tasks import switching

            def asks(_: object) -> None:
                desk.switch_asks.add(role.name)
                news = f"{client.title} has a question before it starts. m on {role.name} shows it."
                desk.link.later(desk.insist, news)

            try:
                return switching.switch(hub, role.name, client.name, asks=asks)["note"]
            finally:
                desk.switch_asks.discard(role.name)

        desk.in_background(f"Moving {role.name} to {client.title}…", run)

    own = known.named(role.client)
    others = [client for client in known.installed(desk.project) if client is not own]
    titles = [(c, c.title) for c in others] + [(own, f"{own.title}, with a fresh context")]
    choices = [Choice(str(n), title, partial(to, c)) for n, (c, title) in enumerate(titles, 1)]
    text = f"{role.name} is still working. " * (role.state in BUSY)
    text += "A new session goes on in the same worktree, and is told the task and how far it is."
    text += "\n\n`handoff init --client NAME` adds another client to choose from." * (not others)
    app.push_screen(Choices(f"Switch {role.name}", text, choices))
