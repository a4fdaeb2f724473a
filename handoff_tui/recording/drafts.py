"""The record that each kind of event makes, with its text redacted and bounded."""

from handoff_tui import events
from handoff_tui.events import derive_id
from handoff_tui.graph import writes
from handoff_tui.records import Edit, Message, Request
from handoff_tui.redaction.intake import captured, captured_prompt


def blank_request(event: events.Event, author: str) -> Request:
    """It holds a turn's edits while the prompt is unknown. Catching up fills it in."""
    return Request(
        id=writes.unseen_request_id(event.session, event.turn),
        at=event.at,
        text="",
        author=author,
        session=event.session,
        turn=event.turn,
        origin="system",
    )


def request_record(event: events.Prompted, author: str) -> Request:
    return Request(
        id=event.id,
        at=event.at,
        text=captured_prompt(event.text),
        author=author,
        session=event.session,
        turn=event.turn,
        origin=event.origin,
    )


def edit_record(
    event: events.ToolEvent, change: events.Change, *, path: str, author: str, request: str
) -> Edit:
    """`path` is the change's path as the graph has it. Its patch must be redacted."""
    return Edit(
        id=derive_id("edit", event.call, change.path),
        at=event.at,
        text=path,
        author=author,
        session=event.session,
        request=request,
        path=path,
        tool=event.tool,
        op=change.op,
        patch=change.patch,
        branch=event.branch,
    )


def native_message_record(
    event: events.ToolFinished, text: str, *, author: str, recipient: str, request: str
) -> Message:
    return Message(
        id=derive_id("message", event.call),
        subkind="message",
        at=event.at,
        text=captured(text),
        author=author,
        session=event.session,
        request=request,
        recipient=recipient,
        status="delivered",
        via="native",
    )
