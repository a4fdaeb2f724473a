"""Opening the full-screen app, and the commands that put it beside sessions."""

import sys
from pathlib import Path

import click

from handoff_tui import locate, settings
from handoff_tui.cli.common import say
from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls
from handoff_tui.protocol.client import HubClient


def open_screen() -> None:
    if not has_terminal():
        raise HandoffError(
            "The screen needs a terminal. Over SSH, use `ssh -t`. "
            "In a script, use `handoff status` or `handoff log`."
        )
    chosen, folder = settings.load(), Path.cwd()
    is_project = bool(locate.find_checkout(str(folder)))
    ready = is_project and known.DEFAULT.is_installed(Project.find())
    if not ready and click.confirm("handoff is not set up here. Set it up now?", is_project):
        _set_up(Project.find_or_make(folder))
        ready = True
    client = HubClient(Project.find())

    from handoff_tui.ui.app import HandoffApp

    greeting = "" if ready else "New sessions are not recorded until you run `handoff init`."
    app = HandoffApp(client, chosen, greeting=greeting)
    app.run()
    sys.exit(app.return_code)


@click.command()
@click.argument("roles", metavar="ROLE...", nargs=-1)
@click.option("--worktrees", "-w", is_flag=True, help="Give each role its own git worktree.")
@click.option("--detach", "-d", is_flag=True, help="Start the panes, and do not go there.")
def up(roles: tuple[str, ...], worktrees: bool, detach: bool) -> None:
    """Open a Claude Code session for each role in tmux, with the screen beside them.

    Run again, it starts whatever is missing and attaches.
    """
    from handoff_tui.panes import tmux

    tmux.check()
    names = [tmux.role_name(name) for role in roles for name in role.split(",") if name]
    project = Project.find()
    if len(names) > tmux.MOST_ROLES:
        raise HandoffError(f"One window holds at most {tmux.MOST_ROLES} roles. Name fewer.")
    if not names and not tmux.is_up(project):
        raise HandoffError("Name the roles to start, such as `handoff up frontend backend`.")
    if not known.DEFAULT.is_installed(project):
        _set_up(project)
    team = HubClient(project).run(reading_calls.status())["roles"]
    running = [role["name"] for role in team if role["name"] in names and role["state"] != "ended"]
    if running:
        say(f"Already running: {', '.join(running)}.")
    place = tmux.up(project, [name for name in names if name not in running], worktrees=worktrees)
    if detach or not (has_terminal() or tmux.own_socket()):
        say("The panes are open in tmux. Run `handoff up` in a terminal to go there.")
    elif not tmux.select(place):
        tmux.attach(place)


@click.command()
@click.option(
    "--live", is_flag=True, help="Three real Claude Code sessions in tmux, on your login."
)
@click.option("--headless", is_flag=True, help="Play it fast with no screen, and check the graph.")
def demo(live: bool, headless: bool) -> None:
    """Watch three roles build a small shop, in a temporary repository."""
    from handoff_tui.demo import show

    if live and (headless or not has_terminal()):
        raise HandoffError("--live needs a terminal. Without one, use `handoff demo --headless`.")
    if live:
        show.live(say)
    elif headless or not has_terminal():
        show.headless(say)
    else:
        show.on_screen()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _set_up(project: Project) -> None:
    from handoff_tui.cli.setup import set_up

    set_up(project)
