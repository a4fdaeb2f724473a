"""Copying, so that the text reaches the person's own machine through tmux and SSH."""

from textual.app import App

from handoff_tui.text import count
from handoff_tui.ui.desk import Desk


def copy(app: App[None], desk: Desk, text: str) -> None:
    from handoff_tui.panes import tmux

    if not text:
        return desk.complain("Nothing is selected.")
    app.copy_to_clipboard(text)  # OSC 52, which tmux by default lets no program send
    done = f"Copied {count(len(text), 'character')}."
    return desk.link.work(lambda: tmux.copy(text), lambda _: desk.say(done))
