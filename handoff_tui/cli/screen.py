"""Opening the full-screen app, and the demo."""

import contextlib
import sys
import threading
from pathlib import Path

import click

from handoff_tui import locate, settings
from handoff_tui.cli.common import has_terminal, say
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol.client import HubClient

_WAS_SET_UP = "was-set-up"
_NOT_SET_UP = "New sessions are not recorded until you run `handoff init`."


def open_screen() -> None:
    if not has_terminal():
        raise HandoffError(
            "The screen needs a terminal. Over SSH, use `ssh -t`. "
            "In a script, use `handoff status` or `handoff log`."
        )
    (chosen, mistakes), folder = settings.read(), Path.cwd()
    is_project = bool(locate.find_checkout(str(folder)))
    # Loading the clients takes a fifth of the first frame, so the last answer serves until then.
    was_ready = is_project and (Project.find().data / _WAS_SET_UP).exists()
    ready = was_ready or (is_project and _is_set_up(Project.find()))
    if not ready and click.confirm("handoff is not set up here. Set it up now?", is_project):
        _set_up(Project.find_or_make(folder))
        ready = True
    client = HubClient(Project.find())

    from handoff_tui.ui.app import HandoffApp

    app = HandoffApp(client, chosen, greeting=" ".join(mistakes) if ready else _NOT_SET_UP)

    def look_again() -> None:
        try:
            trouble = "" if _is_set_up(client.project) else _NOT_SET_UP
        except HandoffError as error:
            trouble = str(error)
        if trouble:
            app.call_later(app.main.say, trouble, stays=True)

    if was_ready:
        later = threading.Timer(1, look_again)
        later.daemon, app.when_ready = True, later.start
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


def _is_set_up(project: Project) -> bool:
    from handoff_tui.clients import known

    is_set_up, note = bool(known.installed(project)), project.data / _WAS_SET_UP
    with contextlib.suppress(OSError):
        note.touch() if is_set_up else note.unlink()
    return is_set_up


def _set_up(project: Project) -> None:
    from handoff_tui.cli.setup import set_up
    from handoff_tui.clients import known

    set_up(project, clients=[known.usual(project).name])
