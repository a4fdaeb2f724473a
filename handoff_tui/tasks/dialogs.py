"""Reading and answering a role's dialog. Only the person's own process does; the hub never can."""

from handoff_tui.errors import HandoffError
from handoff_tui.panes import typing, window
from handoff_tui.panes.choices import Dialog
from handoff_tui.panes.tmux import Place
from handoff_tui.protocol import reading_calls
from handoff_tui.protocol.client import HubClient


def read(hub: HubClient, role: str) -> Dialog | None:
    place = _place(hub, role)
    return typing.dialog_in(place) if place else None


def answer(hub: HubClient, role: str, dialog: Dialog, key: str) -> str:
    """`key` is one of the dialog's choices, or `escape`."""
    if not (place := _place(hub, role)):
        raise HandoffError(f"{role} has ended. Nothing was pressed.")
    typing.answer(place, dialog, key)
    return f"Answered {role}: {dialog.choices.get(key, 'cancelled')}"


def _place(hub: HubClient, name: str) -> Place | None:
    roles = hub.run(reading_calls.status())["roles"]
    live = [role for role in roles if role["pane"] and role["state"] != "ended"]
    for pane in window.panes_of(hub.project):  # one that `switch` has opened, and no hook has named
        if pane.role == name and not pane.dead and all(role["pane"] != pane.id for role in live):
            return Place(pane.socket, pane.id)
    for role in live:
        if role["name"] == name:
            place = Place(role["tmux_socket"], role["pane"])
            return place if not role["session"] or typing.runs_in(place, role["pid"]) else None
    return None
