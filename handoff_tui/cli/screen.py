"""Opening the full-screen app, and the demo."""

import sys
from pathlib import Path

import click

from handoff_tui import locate, settings
from handoff_tui.cli.common import has_terminal, say
from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol.client import HubClient

_NOT_SET_UP = "New sessions are not recorded until you run `handoff init`."


def open_screen() -> None:
    if not has_terminal():
        raise HandoffError(
            "The screen needs a terminal. Over SSH, use `ssh -t`. "
            "In a script, use `handoff status` or `handoff log`."
        )
    (chosen, mistakes), folder = settings.read(), Path.cwd()
    is_project = bool(locate.find_checkout(str(folder)))
    greeting = " ".join(mistakes)
    try:
        is_ready = is_project and bool(known.installed(Project.find()))
    except HandoffError as error:  # a client's broken settings need not keep the screen shut
        is_ready, greeting = True, str(error)
    if not is_ready and click.confirm("handoff is not set up here. Set it up now?", is_project):
        from handoff_tui.cli.setup import set_up

        project = Project.find_or_make(folder)
        set_up(project, clients=[known.usual(project).name])
    elif not is_ready:
        greeting = _NOT_SET_UP
    client = HubClient(Project.find())

    from handoff_tui.ui.app import HandoffApp

    app = HandoffApp(client, chosen, greeting=greeting)
    app.run()
    sys.exit(app.return_code)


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
