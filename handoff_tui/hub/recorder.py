"""Turning a live session's events into records."""

import os
from dataclasses import replace

from handoff_tui import events, locate
from handoff_tui.capture import intake
from handoff_tui.coordination import coordinator, roles
from handoff_tui.coordination.team import Member
from handoff_tui.graph import past, reads, writes
from handoff_tui.hub.core import Hub
from handoff_tui.project import branch_of, commit_of
from handoff_tui.records import Record
from handoff_tui.text import one_line

_AGENTS_KEPT = 30


def record_request(hub: Hub, member: Member, event: events.Prompted) -> Record:
    session = member.session
    draft = intake.request_record(event, session.role)
    if event.wake and (mail := hub.mailbox.waiting_for(session.role)):
        gist = "; ".join(f"{r.ref} from {r.role}: {one_line(r.text, 200)}" for r in mail[:5])
        draft = replace(draft, text=f"Woken by {gist}")
    elif event.origin == "system":
        draft = replace(draft, request=session.intent)
    blank = writes.unseen_request_id(session.id, event.turn)
    if session.request == blank:
        writes.fill_unseen_requests(hub.store, [draft])
    writes.add(hub.store, [draft])
    # A machine's prompt in mid-turn does not take over the turn's edits.
    if event.origin != "system" or event.turn != session.turn or session.request == blank:
        session.request = draft.id
        if not draft.request:
            session.intent, session.doing = draft.id, one_line(draft.text, 200)
    session.turn = event.turn
    return draft


def follow_queue(hub: Hub, member: Member, event: events.Event) -> None:
    """A prompt typed mid-turn joins it after a tool call, or else opens the next with no hook."""
    session, queued = member.session, hub.part(_queued_prompts)
    if event.agent or not event.turn:
        return
    if isinstance(event, events.Prompted) and event.origin == "command":
        return  # it may have been ahead of them in the queue
    if event.turn != session.turn:
        waiting = queued.pop(session.id, None)
        if waiting and isinstance(event, events.ToolEvent | events.Stopped):
            past.move_to_turn(hub.store, waiting, event.turn)
            session.turn, session.request = event.turn, waiting[-1]
    elif isinstance(event, events.Prompted) and event.origin == "person":
        queued.setdefault(session.id, []).append(event.id)
    elif isinstance(event, events.ToolFinished):
        queued.pop(session.id, None)


def _queued_prompts(hub: Hub) -> dict[str, list[str]]:
    return {}


def request_for(hub: Hub, member: Member, event: events.Event) -> str:
    """The request that an event belongs to. A subagent keeps the one that started it."""
    session = member.session
    for agent, started_by in session.agents:
        if agent == event.agent:
            return started_by
    request = session.request
    if not request or (event.turn and event.turn != session.turn):
        earlier = reads.requests_in_turn(hub.store, session.id, event.turn) if event.turn else []
        chosen = [r for r in earlier if r.origin != "system"] or earlier
        request = chosen[-1].id if chosen else _unseen_request(hub, member, event)
    if event.agent:
        session.agents = [*session.agents[-_AGENTS_KEPT:], [event.agent, request]]
    return request


def record_read(hub: Hub, member: Member, event: events.ToolFinished) -> str:
    """Returns the path as the graph has it, or nothing for a file outside the project."""
    path = hub.project.relative(event.read, event.cwd)
    if os.path.isabs(path):
        return ""
    member.files.add(path)
    writes.add_reads(hub.store, [(request_for(hub, member, event), path)])
    return path


def record_edits(
    hub: Hub, member: Member, event: events.ToolFinished, request: str, *, inferred: bool = False
) -> list[Record]:
    drafts = []
    for change in event.changes:
        path = hub.project.relative(change.path, event.cwd)
        checkout = checkout_of(hub, member, change.path, event.cwd)
        branch, head = (branch_of(checkout), commit_of(checkout)) if checkout else ("", "")
        draft = intake.edit_record(
            event, change, path=path, author=member.session.role, request=request
        )
        worktree = checkout.root if checkout else ""
        drafts.append(
            replace(draft, branch=branch, head=head, worktree=worktree, inferred=inferred)
        )
        member.files.add(path)
    edits = writes.add(hub.store, drafts)
    for edit in edits[:20]:
        coordinator.note_overlap(hub.mailbox, edit, hub.settings)
    return edits


def record_native_message(hub: Hub, member: Member, event: events.ToolFinished) -> None:
    """The client has delivered it, so it is only written down."""
    name, text = event.sent or ("", "")
    name = name.partition(" [")[0]  # the client may add the session's short id
    titled = (m.session.role for m in hub.team.members.values() if m.session.title == name)
    role = roles.find(hub.store, name)
    recipient = next(titled, role.id if role else "")
    request = request_for(hub, member, event)
    author = member.session.role
    draft = intake.native_message_record(
        event, text, author=author, recipient=recipient, request=request
    )
    writes.add(hub.store, [draft])


def checkout_of(hub: Hub, member: Member, path: str, cwd: str) -> locate.Checkout | None:
    folder = os.path.dirname(os.path.join(cwd or member.session.worktree, path))
    return hub.project.checkout_at(folder) or hub.project.checkout_at(member.session.worktree)


def _unseen_request(hub: Hub, member: Member, event: events.Event) -> str:
    """The prompt's hook was missed; catching up from the transcript fills this blank in."""
    session = member.session
    blank = Record(
        id=writes.unseen_request_id(session.id, event.turn),
        kind="request",
        at=event.at,
        text="",
        author=session.role,
        session=session.id,
        turn=event.turn,
        origin="system",
    )
    writes.add(hub.store, [blank])
    if not event.agent:
        session.turn, session.request = event.turn, blank.id
    return blank.id
